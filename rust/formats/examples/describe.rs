//! Prints what a height file holds: `cargo run -p terrain_formats --example describe FILE`.

use std::process::ExitCode;

use terrain_formats::{Disk, Options, load};

fn main() -> ExitCode {
    let path = std::env::args().nth(1).unwrap_or_default();
    match load(&Disk, &path, &Options::default()) {
        Ok(map) => {
            let checksum = crc32fast::hash(map.raster.samples().bytes());
            println!("{map:.3?}, checksum {checksum:08x}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{path}: {error}.");
            ExitCode::FAILURE
        }
    }
}

//! Prints what height files hold: `cargo run -p terrain_formats --example describe FILE...`.

use std::process::ExitCode;

use terrain_formats::{Disk, Options, load};

fn main() -> ExitCode {
    let mut code = ExitCode::SUCCESS;
    for path in std::env::args().skip(1) {
        match load(&Disk, &path, &Options::default()) {
            Ok(map) => {
                let checksum = crc32fast::hash(map.raster.samples().bytes());
                println!("{map:.4?}, checksum {checksum:08x}");
            }
            Err(error) => {
                eprintln!("{path}: {error}.");
                code = ExitCode::FAILURE;
            }
        }
    }
    code
}

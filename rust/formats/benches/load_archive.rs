//! Loading a zipped and a gzipped SRTM tile, against only unpacking the same file.

#![allow(clippy::disallowed_methods, reason = "benchmarks may use system maths")]

mod support;

use std::fs::File;
use std::io::{BufReader, Read, Write};

use support::seconds;
use terrain_formats::{Disk, Options};

const SIDE: usize = 3601;

/// Whole metres with a little roughness, which compress to about a third, as SRTM does.
fn tile() -> Vec<u8> {
    let wave: Vec<f32> = (0..SIDE)
        .map(|it| (it as f32 * 0.01).sin() + 0.2 * (it as f32 * 0.07).cos())
        .collect();
    let metres = |index: usize| {
        let mixed = (index as u64)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29);
        let roughness = mixed.wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 62;
        (900.0 + 500.0 * wave[index % SIDE] * wave[index / SIDE]) as i16 + roughness as i16
    };
    (0..SIDE * SIDE)
        .map(metres)
        .flat_map(i16::to_be_bytes)
        .collect()
}

fn unpacked(mut stream: impl Read) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(SIDE * SIDE * 2);
    stream.read_to_end(&mut bytes).unwrap();
    bytes
}

fn compare(name: &str, path: &str, unpack: impl Fn(BufReader<File>) -> Vec<u8>) {
    let (mut ours, mut bare) = (f64::MAX, f64::MAX);
    let open = || BufReader::with_capacity(1 << 16, File::open(path).unwrap());
    for _ in 0..7 {
        ours = ours.min(seconds(|| {
            terrain_formats::load(&Disk, path, &Options::default()).unwrap()
        }));
        bare = bare.min(seconds(|| unpack(open())));
    }
    println!("{SIDE}² {name} HGT, load: {:.1} ms", ours * 1000.0);
    let ratio = ours / bare;
    println!("{SIDE}² {name} HGT, time against the bare decoder: {ratio:.2} x (target <= 1.3)");
    std::fs::remove_file(path).unwrap();
}

fn main() {
    let (tile, folder) = (tile(), env!("CARGO_TARGET_TMPDIR"));

    let path = format!("{folder}/N44W072.hgt.zip");
    let mut archive = zip::ZipWriter::new(File::create(&path).unwrap());
    let options = zip::write::SimpleFileOptions::default();
    archive.start_file("N44W072.hgt", options).unwrap();
    archive.write_all(&tile).unwrap();
    archive.finish().unwrap();
    compare("zipped", &path, |file| {
        unpacked(zip::ZipArchive::new(file).unwrap().by_index(0).unwrap())
    });

    let path = format!("{folder}/N44W072.hgt.gz");
    let mut encoder =
        flate2::write::GzEncoder::new(File::create(&path).unwrap(), Default::default());
    encoder.write_all(&tile).unwrap();
    encoder.finish().unwrap();
    compare("gzipped", &path, |file| {
        unpacked(flate2::bufread::GzDecoder::new(file))
    });
}

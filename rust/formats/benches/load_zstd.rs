//! Loading a ZSTD TIFF, against the bare decoder on the same file.
//!
//! "Bare" reads the file on one thread, decompresses its strips or tiles into one buffer and undoes
//! their predictor, as a PNG decoder undoes its filters. It puts no tile in its place, looks for no
//! void and measures no range. Loading does all of that, and decodes on several threads.

#![allow(clippy::disallowed_methods, reason = "benchmarks may use system maths")]

#[expect(dead_code, reason = "the tests write more kinds of file")]
#[path = "../tests/tiff/writer.rs"]
mod writer;

mod support;

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};

use support::seconds;
use terrain_formats::{Disk, Options};
use tiff::decoder::{ChunkType, Decoder};
use tiff::tags::Tag;
use writer::{Format, Page};

const SIDE: usize = 4096;
const TILE_SIDE: usize = 512;

/// Hills in metres with a little roughness, which compress about as well as surveyed land does.
fn hills() -> impl Iterator<Item = f32> {
    let wave = |it: usize| (it as f32 * 0.004).sin() + 0.2 * (it as f32 * 0.03).cos();
    let wave: Vec<f32> = (0..SIDE).map(wave).collect();
    (0..SIDE * SIDE).map(move |index| {
        let roughness = (index as u64)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
            .wrapping_mul(0xbf58_476d_1ce4_e5b9)
            >> 60;
        2000.0 + 1000.0 * wave[index % SIDE] * wave[index / SIDE] + roughness as f32 * 0.25
    })
}

fn undo_predictor(predictor: u16, tile: &mut [u8]) {
    if predictor == 2 {
        for row in tile.chunks_exact_mut(TILE_SIDE * 2) {
            let mut sum = 0u16;
            for sample in row.as_chunks_mut().0 {
                sum = sum.wrapping_add(u16::from_le_bytes(*sample));
                *sample = sum.to_le_bytes();
            }
        }
    } else if predictor == 3 {
        for row in tile.as_chunks_mut::<{ TILE_SIDE * 4 }>().0 {
            let (mut planes, mut sum) = (*row, 0u8);
            for byte in &mut planes {
                sum = sum.wrapping_add(*byte);
                *byte = sum;
            }
            for (index, sample) in row.as_chunks_mut().0.iter_mut().enumerate() {
                *sample = [3, 2, 1, 0].map(|plane| planes[plane * TILE_SIDE + index]);
            }
        }
    }
}

fn decode(path: &str, sample_size: usize, predictor: u16) -> Vec<u8> {
    let mut tiff = Decoder::new(BufReader::new(File::open(path).unwrap())).unwrap();
    let tags = match tiff.get_chunk_type() {
        ChunkType::Strip => [Tag::StripOffsets, Tag::StripByteCounts],
        ChunkType::Tile => [Tag::TileOffsets, Tag::TileByteCounts],
    };
    let [offsets, lengths] = tags.map(|tag| tiff.get_tag_u64_vec(tag).unwrap());
    // The chunks follow one another.
    let file = tiff.inner();
    file.seek(SeekFrom::Start(offsets[0])).unwrap();
    let mut bytes = vec![0; SIDE * SIDE * sample_size];
    let (mut decoder, mut stored, mut filled) = (zrip::DecompressContext::new(), Vec::new(), 0);
    for length in lengths {
        stored.resize(length as usize, 0);
        file.read_exact(&mut stored).unwrap();
        let room = &mut bytes[filled..];
        let size = decoder.decompress_to_slice(&stored, room).unwrap();
        undo_predictor(predictor, &mut room[..size]);
        filled += size;
    }
    assert_eq!(filled, bytes.len());
    bytes
}

fn main() {
    let path = &format!("{}/load_zstd.tif", env!("CARGO_TARGET_TMPDIR"));
    for (name, format, predictor, tile_side) in [
        ("16-bit ZSTD strips", Format::Signed, 1, None),
        (
            "16-bit ZSTD tiles with a predictor",
            Format::Signed,
            2,
            Some(TILE_SIDE),
        ),
        ("float ZSTD strips", Format::Float, 1, None),
        (
            "float ZSTD tiles with a predictor",
            Format::Float,
            3,
            Some(TILE_SIDE),
        ),
    ] {
        let (bits, samples) = match format {
            Format::Float => (32, hills().map(|it| it.to_bits().into()).collect()),
            _ => (16, hills().map(|it| it as u64).collect()),
        };
        let mut page = Page::new(SIDE, format, bits, samples);
        (page.predictor, page.layout.tile_side, page.rows_per_strip) = (predictor, tile_side, 1);
        std::fs::write(path, page.file()).unwrap();
        drop(page);

        let load = || terrain_formats::load(&Disk, path, &Options::default()).unwrap();
        let (mut ours, mut bare) = (f64::MAX, f64::MAX);
        for _ in 0..7 {
            ours = ours.min(seconds(load));
            bare = bare.min(seconds(|| decode(path, bits / 8, predictor)));
        }
        println!("{SIDE}² {name}, load: {:.1} ms", ours * 1000.0);
        println!(
            "{SIDE}² {name}, time against the bare decoder: {:.2} x (target <= 1.3)",
            ours / bare
        );
    }
    std::fs::remove_file(path).unwrap();
}

//! Loading a 16-bit PNG, against the bare decoder on the same file.

#![allow(clippy::disallowed_methods, reason = "benchmarks may use system maths")]

mod support;

use std::alloc::{GlobalAlloc, Layout, System};
use std::fs::File;
use std::io::{BufReader, BufWriter};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use support::seconds;
use terrain_core::raster::Raster;
use terrain_formats::{Disk, Options, Output, Samples};

static LIVE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

struct Counting;

fn count(bytes: usize) {
    PEAK.fetch_max(LIVE.fetch_add(bytes, Relaxed) + bytes, Relaxed);
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    // Or the bare decoder would pay for clearing pages that the system hands out clear.
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size());
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Hills with a few bits of roughness, which compress about as well as eroded terrain does.
fn write_hills(path: &str, side: usize) {
    let wave: Vec<f32> = (0..side)
        .map(|it| (it as f32 * 0.004).sin() + 0.2 * (it as f32 * 0.03).cos())
        .collect();
    let level = |index: usize| {
        let roughness = (index as u64)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
            .wrapping_mul(0xbf58_476d_1ce4_e5b9)
            >> 60;
        (32000.0 + 20000.0 * wave[index % side] * wave[index / side]) as u16 + roughness as u16
    };
    let raster = Raster::new(
        side,
        side,
        Samples::Unit16((0..side * side).map(level).collect()),
    );
    let file = BufWriter::new(File::create(path).unwrap());
    Output::Png.write(&raster.unwrap(), file).unwrap();
}

fn decode(path: &str) -> Vec<u8> {
    let file = BufReader::with_capacity(1 << 16, File::open(path).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut bytes).unwrap();
    bytes
}

fn main() {
    let path = &format!("{}/load_png.png", env!("CARGO_TARGET_TMPDIR"));
    let mut first = None;
    for side in [2049, 4097, 8193] {
        write_hills(path, side);
        let load = || terrain_formats::load(&Disk, path, &Options::default()).unwrap();
        let before = LIVE.load(Relaxed);
        PEAK.store(before, Relaxed);
        load();
        let memory = (PEAK.load(Relaxed) - before) as f64 / (side * side * 2) as f64;
        let (mut ours, mut bare) = (f64::MAX, f64::MAX);
        for _ in 0..3 {
            ours = ours.min(seconds(load));
            bare = bare.min(seconds(|| decode(path)));
        }
        let per_sample = ours / (side * side) as f64;
        let growth = per_sample / *first.get_or_insert(per_sample);
        let name = format!("{side}² 16-bit PNG");
        println!("{name}, load: {:.1} ms", ours * 1000.0);
        println!(
            "{name}, time against the bare decoder: {:.2} x (target <= 1.3)",
            ours / bare
        );
        println!("{name}, peak memory against its samples: {memory:.3} x (target <= 1.5)");
        println!("{name}, time a sample against 2049²: {growth:.2} x (target about 1)");
    }
    std::fs::remove_file(path).unwrap();
}

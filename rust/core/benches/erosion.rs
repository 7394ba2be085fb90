//! What erosion costs one thread: a first height, and the tiles of a default terrain's view.

use std::hint::black_box;
use std::time::Instant;

use glam::DVec2;
use terrain_core::clipmap::{Channels, HeightTile, Samples, TileKey};
use terrain_core::erosion::Erosion;
use terrain_core::field::{Field, Layer, Source};
use terrain_core::ground::Cover;
use terrain_core::math::Area;

fn milliseconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1e3
}

fn view(field: &Field) {
    let channels = Channels::of(field, &Cover::default());
    let samples = Samples::new(field.clone(), 176);
    for level in (0..8).rev() {
        let tiles = Area::around(DVec2::ZERO, if level == 7 { 0.9 } else { 1.45 }).squares(1.0);
        for index in tiles.iter() {
            black_box(HeightTile::new(&samples, TileKey { level, index }));
            if let Some(level) = level.checked_sub(1) {
                black_box(channels.tile(&samples, TileKey { level, index }));
            }
        }
    }
}

fn main() {
    let eroded = || {
        let erosion = Layer::new(Source::Erosion(Erosion::default()));
        Field::new(1.0, [&Field::hills().layers[..1], &[erosion]].concat())
    };
    let best = |work: &dyn Fn() -> f64| (0..3).map(|_| work()).fold(f64::MAX, f64::min);
    let first = best(&|| milliseconds(|| _ = black_box(eroded().height(DVec2::splat(1e6)))));
    let (plain, warm) = (
        Field::new(1.0, Field::hills().layers[..1].to_vec()),
        eroded(),
    );
    println!("erosion, a first height: {first:.0} ms");
    println!(
        "erosion, an 8 km view on one thread: {:.0} ms",
        best(&|| milliseconds(|| view(&eroded())))
    );
    println!(
        "erosion, the same with its grids made: {:.0} ms",
        best(&|| milliseconds(|| view(&warm)))
    );
    println!(
        "erosion, the same view without it: {:.0} ms",
        best(&|| milliseconds(|| view(&plain)))
    );
}

//! A small shaded picture of a height map.

use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use terrain_core::raster::Raster;

/// The longer side of the picture, in pixels.
const SIDE: f32 = 256.0;

/// The map lit from the north-west and tinted by height, in the proportions of `extent`.
pub fn shaded(raster: &Raster, extent: Vector2) -> Option<Gd<Image>> {
    let size = extent / extent.x.max(extent.y) * SIDE;
    let (columns, rows) = ((size.x as usize).max(2), (size.y as usize).max(2));
    let (low, high) = raster.range();
    let shares: Vec<f32> = (0..columns * rows)
        .map(|index| {
            let x = (index % columns * (raster.width() - 1)) as f32 / (columns - 1) as f32;
            let y = (index / columns * (raster.height() - 1)) as f32 / (rows - 1) as f32;
            (between(raster, x, y) - low) / (high - low).max(f32::MIN_POSITIVE)
        })
        .collect();
    let towards_sun = |index: usize| shares[index] - shares[index.saturating_sub(columns + 1)];
    let slope = |index: usize| {
        let (x, y) = ((index % columns).max(1), (index / columns).max(1));
        towards_sun(y * columns + x)
    };
    // Scaled by the map's own slopes, so that plains and peaks both show their shape.
    let usual = (0..shares.len()).map(|it| slope(it).abs()).sum::<f32>() / shares.len() as f32;
    let (valley, summit) = (
        Color::from_rgb(0.36, 0.5, 0.3),
        Color::from_rgb(0.95, 0.88, 0.78),
    );
    let pixels: Vec<[u8; 3]> = (0..shares.len())
        .map(|index| {
            let light = 0.8 + 0.4 * (0.5 * slope(index) / usual.max(1e-9)).tanh();
            let colour = valley.lerp(summit, shares[index].into()) * light;
            [colour.r, colour.g, colour.b].map(|channel| (channel * 255.0) as u8)
        })
        .collect();
    let bytes = PackedByteArray::from(pixels.as_flattened());
    Image::create_from_data(columns as i32, rows as i32, false, Format::RGB8, &bytes)
}

fn between(raster: &Raster, x: f32, y: f32) -> f32 {
    let at = |x: f32, y: f32| {
        raster.value(
            (x as usize).min(raster.width() - 1),
            (y as usize).min(raster.height() - 1),
        )
    };
    let row = |y| at(x, y) + (at(x + 1.0, y) - at(x, y)) * x.fract();
    row(y) + (row(y + 1.0) - row(y)) * y.fract()
}

//! Images of a field.

use glam::DVec2;
use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use terrain_core::field::Field;
use terrain_core::math::in_reach;

use crate::platform::workers;

/// Pixels along a side.
const MAX_SIDE: i32 = 16_384;
/// Pixels that each worker makes before other work gets a turn.
const SHARE: usize = 1 << 18;

/// Where the pixels of an image lie in a field.
#[derive(Clone, Copy)]
pub struct BakeArea {
    pub origin: DVec2,
    pub size: Vector2i,
    pub step: f64,
}

impl BakeArea {
    /// `None` after logging why `method` cannot make it.
    pub fn checked(method: &str, origin: DVec2, size: Vector2i, step: f64) -> Option<Self> {
        let far = origin + step * DVec2::new(size.x.into(), size.y.into());
        let refusal = if size.x.min(size.y) < 1 || size.x.max(size.y) > MAX_SIDE {
            format!("size is {size}, but each side must be from 1 to {MAX_SIDE}")
        } else if !in_reach(origin) {
            format!("origin {origin} is not a place in the field")
        } else if !(step > 0.0 && in_reach(far)) {
            format!("step is {step:?}, but must be above 0 and keep the image inside the field")
        } else {
            return Some(Self { origin, size, step });
        };
        godot_error!("{method}: {refusal}.");
        None
    }

    /// An image of four bytes a pixel. `fill` runs in the workers' pool, with a row's index and the
    /// bytes of some rows from there on.
    pub fn image(
        self,
        format: Format,
        fill: impl Fn(usize, &mut [u8]) + Sync,
    ) -> Option<Gd<Image>> {
        let (pool, columns) = (workers::pool(), self.size.x as usize);
        let rows = (SHARE * pool.current_num_threads()).div_ceil(columns);
        let mut bytes = PackedByteArray::new();
        bytes.resize(4 * columns * self.size.y as usize);
        for (band, bytes) in bytes
            .as_mut_slice()
            .chunks_mut(4 * columns * rows)
            .enumerate()
        {
            pool.install(|| fill(band * rows, bytes));
        }
        Image::create_from_data(self.size.x, self.size.y, false, format, &bytes)
    }

    /// With `offset` added to each.
    pub fn heights(self, field: &Field, offset: f64) -> Option<Gd<Image>> {
        self.image(Format::RF, |row, bytes| {
            let heights: &mut [f32] = bytemuck::cast_slice_mut(bytes);
            field.bake_from_row(row, self.origin, self.step, self.size.x as usize, heights);
            if offset != 0.0 {
                heights
                    .iter_mut()
                    .for_each(|it| *it = (f64::from(*it) + offset) as f32);
            }
        })
    }
}

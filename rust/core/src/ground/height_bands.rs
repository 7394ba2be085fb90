//! The heights of the built-in sand and snow, which are chosen from the land itself.

use glam::DVec2;

use crate::field::{Field, Layer};
use crate::math::{Area, Bounds, coordinates};

/// The rectangle of the field's first height map.
pub fn mapped_area(field: &Field) -> Option<Area> {
    field.layers.iter().find_map(Layer::pixel_area)
}

/// Where the built-in sand ends and the built-in snow begins, for a terrain with no layers of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct HeightBands {
    pub sand: Option<f32>,
    pub snow: Option<f32>,
}

impl HeightBands {
    /// Sand takes the beach or else the lowest uneroded land, and snow the highest where that is far above it.
    pub fn of(field: &Field) -> Self {
        let mut heights = Self::survey(field);
        heights.sort_by(f32::total_cmp);
        let sunk = heights.partition_point(|&it| Some(it) < field.layers.sea_level());
        let heights = &heights[sunk.min(heights.len() - 1)..];
        let share = |percent: usize| heights[heights.len() * percent / 100];
        let relief = Bounds::of([share(1), share(99)]);
        let range = relief.high - relief.low;
        Self {
            sand: match field.layers.sea_level() {
                Some(sea) => Some(sea + 1.5),
                None => (range > 10.0 && !field.layers.has_erosion()).then(|| share(2) + 2.0),
            },
            snow: (range > 300.0).then(|| share(85).max(relief.low + 0.65 * range)),
        }
    }

    /// Heights from all over the field's maps, or else from 60 km around its origin.
    fn survey(field: &Field) -> Vec<f32> {
        const SIDE: usize = 32;
        let area = mapped_area(field).unwrap_or(Area::around(DVec2::ZERO, 30_000.0));
        let place = |index: usize| {
            (DVec2::new((index % SIDE) as f64, (index / SIDE) as f64) + 0.5) / SIDE as f64
        };
        let (xs, zs) =
            coordinates((0..SIDE * SIDE).map(|it| area.min + (area.max - area.min) * place(it)));
        let mut heights = vec![0.0; xs.len()];
        // Without edits, which would move the bands at the next load, and without erosion, which is slow.
        let unedited = Field::new(field.cell_size, field.layers.clone());
        unedited.for_stride(i64::MAX).sample(&xs, &zs, &mut heights);
        heights
    }
}

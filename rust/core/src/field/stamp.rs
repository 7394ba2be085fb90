//! A height map placed, turned and scaled on the ground.

use std::sync::Arc;

use glam::{DAffine2, DVec2};

use super::tile_tree::Summary;
use super::{Blend, Edge, Interpolation, PlacedMap};
use crate::math::{Area, Bounds, ease};
use crate::raster::Raster;

#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    /// Laid out from -1 to 1 along both axes.
    map: PlacedMap,
    from_field: DAffine2,
    area: Area,
    blend: Blend,
    softness: f64,
}

impl Stamp {
    /// `place` takes the map, as a square from -1 to 1, into the field. A value of the map counts
    /// as `value * scale + offset`. `softness` is the part of the way from the edge to the centre
    /// that fades. `None` if `place` leaves it no area.
    pub fn new(
        raster: Arc<Raster>,
        place: DAffine2,
        [scale, offset]: [f32; 2],
        blend: Blend,
        softness: f64,
    ) -> Option<Self> {
        let pixels = DVec2::new(raster.width() as f64, raster.height() as f64);
        let reach = place.matrix2.x_axis.abs() + place.matrix2.y_axis.abs();
        (place.is_finite() && place.matrix2.determinant().abs() > 1e-9).then(|| Self {
            map: PlacedMap {
                raster,
                scale,
                offset,
                pixel_size: 2.0 / (pixels - 1.0).max(DVec2::ONE),
                position: DVec2::NEG_ONE,
                place: None,
                voids: Default::default(),
                edge: Edge::Clamp,
                interpolation: Interpolation::Cubic,
            },
            from_field: place.inverse(),
            area: Area {
                min: place.translation - reach,
                max: place.translation + reach,
            },
            blend,
            softness,
        })
    }

    pub fn area(&self) -> Area {
        self.area
    }

    pub(super) fn over(&self, point: DVec2, below: f32) -> f32 {
        let local = self.from_field.transform_point2(point);
        let inward = 1.0 - local.abs();
        if inward.min_element() < 0.0 {
            return below;
        }
        let fade = |inward: f64| match inward < self.softness {
            true => ease((inward / self.softness) as f32),
            false => 1.0,
        };
        let weight = fade(inward.x) * fade(inward.y);
        let mut value = [0.0];
        self.map.sample(&[local.x], &[local.y], &mut value);
        super::toward(below, self.blend.of(below, value[0]), weight)
    }

    pub(super) fn summary(&self) -> Summary {
        Summary::of_blend(self.blend, self.map.bounds())
    }
}

impl Summary {
    /// For `values` that meet the ground by `blend`, in full or in part.
    pub(super) fn of_blend(blend: Blend, values: Bounds) -> Self {
        let mut summary = Self::NOTHING;
        match blend {
            Blend::Add => summary.rise = summary.rise.union(values),
            Blend::Multiply => summary.gain = values.high.max(-values.low).max(1.0),
            Blend::Min | Blend::Max | Blend::Replace => summary.level = values,
        }
        summary
    }
}

//! A height map or a level, placed, turned and scaled on the ground.

use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3};

use super::summary::Summary;
use crate::field::{Blend, Edge, Interpolation, PlacedMap};
use crate::math::{Area, Bounds, ease};
use crate::raster::Raster;

#[derive(Clone, Debug, PartialEq)]
pub struct Stamp {
    relief: Relief,
    from_field: DAffine2,
    pub(crate) area: Area,
    blend: Blend,
    softness: f64,
    /// Whether it fills the circle in its square, and not all of that.
    pub is_round: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Relief {
    /// Laid out from -1 to 1 along both axes.
    Map(PlacedMap),
    Level(f32),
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
        let map = PlacedMap {
            raster,
            scale,
            offset,
            pixel_size: 2.0 / (pixels - 1.0).max(DVec2::ONE),
            position: DVec2::NEG_ONE,
            place: None,
            voids: Default::default(),
            edge: Edge::Clamp,
            interpolation: Interpolation::Cubic,
        };
        Some(Self {
            relief: Relief::Map(map),
            ..Self::level(place, 0.0, blend, softness)?
        })
    }

    /// Like [`Self::new`], with one height all over.
    pub fn level(place: DAffine2, height: f32, blend: Blend, softness: f64) -> Option<Self> {
        let reach = place.matrix2.x_axis.abs() + place.matrix2.y_axis.abs();
        (place.is_finite() && place.matrix2.determinant().abs() > 1e-9).then(|| Self {
            relief: Relief::Level(height),
            from_field: place.inverse(),
            area: Area {
                min: place.translation - reach,
                max: place.translation + reach,
            },
            blend,
            softness,
            is_round: false,
        })
    }

    pub fn area(&self) -> Area {
        self.area
    }

    /// The corners of its square, at height 0.
    pub fn corners(&self) -> [DVec3; 4] {
        let place = self.from_field.inverse();
        [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)]
            .map(|it| place.transform_point2(it.into()))
            .map(|it| DVec3::new(it.x, 0.0, it.y))
    }

    /// A point's place in its square, and how much it counts there. `None` beyond its edge.
    fn find(&self, point: DVec2) -> Option<(DVec2, f32)> {
        let local = self.from_field.transform_point2(point);
        let inward = match self.is_round {
            true => DVec2::new(1.0 - local.length(), 1.0),
            false => 1.0 - local.abs(),
        };
        let fade = |inward: f64| match inward < self.softness {
            true => ease((inward / self.softness) as f32),
            false => 1.0,
        };
        (inward.min_element() >= 0.0).then(|| (local, fade(inward.x) * fade(inward.y)))
    }

    pub(crate) fn reaches(&self, point: DVec2) -> bool {
        self.find(point).is_some()
    }

    pub(crate) fn over(&self, point: DVec2, below: f32) -> f32 {
        let Some((local, weight)) = self.find(point) else {
            return below;
        };
        let mut value = [0.0];
        match &self.relief {
            Relief::Map(map) => map.sample(&[local.x], &[local.y], &mut value),
            Relief::Level(height) => value = [*height],
        }
        crate::field::toward(below, self.blend.of(below, value[0]), weight)
    }

    pub(crate) fn summary(&self) -> Summary {
        let values = match &self.relief {
            Relief::Map(map) => map.bounds_in(Area::EVERYWHERE),
            Relief::Level(height) => Bounds::of([*height]),
        };
        Summary::of_blend(self.blend, values)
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

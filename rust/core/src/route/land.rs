//! The ground that a road is laid on.

use glam::DVec2;

use super::MAX_EARTHWORK;
use crate::field::{Feature, Field};
use crate::math::coordinates;

pub struct Land {
    /// With every other path.
    pub(super) field: Field,
    /// With no path and no hole.
    pub(super) bare: Field,
    /// The names of the roads that it need not meet.
    passed: Vec<u64>,
}

/// What a road should lie on at one place.
#[derive(Clone, Copy)]
pub(super) struct Ground {
    pub height: f64,
    /// Whether that is another road.
    pub is_road: bool,
}

impl Land {
    /// `field` must not have the road itself.
    pub fn new(field: Field) -> Self {
        let mut bare = field.clone();
        bare.edits.lift_paths();
        let passed = Vec::new();
        Self {
            field,
            bare,
            passed,
        }
    }

    /// For new heights of a path that lies there already. Its side roads will follow it.
    pub fn under(mut self, path: Option<&Feature>) -> Self {
        self.passed = path.map(Feature::roads_not_met).unwrap_or_default();
        self
    }

    /// The bare land, or another road within `margin` of its edge.
    pub(super) fn grounds(&self, places: &[DVec2], margin: f64) -> Vec<Ground> {
        let roads = self
            .field
            .edits
            .paths
            .road_heights(places, margin, &self.passed);
        let ground = |(bare, road): (f64, Option<f64>)| {
            // One that is far off the land has not been snapped yet.
            let road = road.filter(|it| (it - bare).abs() < 1.5 * MAX_EARTHWORK);
            Ground {
                height: road.unwrap_or(bare),
                is_road: road.is_some(),
            }
        };
        Vec::from_iter(
            heights_of(&self.bare, places)
                .into_iter()
                .zip(roads)
                .map(ground),
        )
    }

    /// The level of the water that would lie at each place if the ground were low enough, or minus
    /// infinity.
    pub(super) fn water_levels(&self, places: &[DVec2]) -> Vec<f64> {
        let (xs, zs) = coordinates(places.iter().copied());
        let mut surfaces = vec![None; places.len()];
        self.field.water_surfaces(&xs, &zs, &mut surfaces);
        Vec::from_iter(
            surfaces
                .iter()
                .map(|it| it.map_or(f64::NEG_INFINITY, |it| it.level.into())),
        )
    }

    /// Those of `places` that lie in water or in a hole.
    pub(super) fn obstacles(&self, places: &[DVec2]) -> Vec<DVec2> {
        let (heights, levels) = (heights_of(&self.field, places), self.water_levels(places));
        let is_obstacle = |&at: &usize| heights[at].is_nan() || heights[at] < levels[at];
        Vec::from_iter((0..places.len()).filter(is_obstacle).map(|at| places[at]))
    }

    /// Whether a straight line is clear of water and holes.
    pub(super) fn is_clear(&self, from: DVec2, to: DVec2) -> bool {
        let count = from.distance(to).ceil().max(1.0);
        let line = Vec::from_iter((0..=count as usize).map(|at| from.lerp(to, at as f64 / count)));
        self.obstacles(&line).is_empty()
    }
}

pub(super) fn heights_of(field: &Field, places: &[DVec2]) -> Vec<f64> {
    let mut heights = vec![0.0; places.len()];
    field.heights(|at| places[at], &mut heights);
    Vec::from_iter(heights.into_iter().map(f64::from))
}

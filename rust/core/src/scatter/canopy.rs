//! How dense a scatter is from afar, where the ground's shading stands in for its copies.

use glam::{DVec2, I64Vec2};

use super::pattern::Point;
use super::{NO_ID, Rules, footprint};
use crate::field::{Field, Grid};
use crate::math::Area;

/// Canopy is sampled no closer than this many metres, and at every other vertex at most.
const FINEST: f64 = 8.0;
const MAX_STEP: usize = 16;

impl Rules {
    /// How far from a vertex its canopy can read the ground, besides two of a grid's own steps.
    pub fn canopy_reach(&self, cell_size: f64) -> f64 {
        self.reach(cell_size) + cell_size + 2.0 * FINEST
    }

    /// The share of `density` that stands around each vertex of a square grid, row by row. A side
    /// has one more than a multiple of 16.
    pub fn canopy(&self, field: &Field, grid: Grid) -> Vec<f32> {
        let spacing = grid.stride as f64 * field.cell_size;
        let step = ((FINEST / spacing) as usize)
            .next_power_of_two()
            .clamp(2, MAX_STEP);
        let (side, apart) = ((grid.columns - 1) / step + 1, spacing * step as f64);
        let first = field.position(grid.first);
        let place = |at: usize| first + DVec2::new((at % side) as f64, (at / side) as f64) * apart;
        let area = Area::holding([first, place(side * side - 1)]);
        // Inside a triangle, so that neighbouring tiles read the same one.
        let point = |at: usize| Point {
            position: place(at) + 0.3 * field.cell_size,
            rank: 0,
            id: NO_ID,
            bits: at as u64,
        };
        let mut points = Vec::from_iter((0..side * side).map(point));
        let read = area.grown(apart);
        footprint::remove_covered(&self.exclusions.near(read), read, &mut points);
        let unsculpted = self.unsculpted(field, read);
        let judged = unsculpted.as_ref().unwrap_or(field).for_stride(grid.stride);
        let mut shares = vec![0.0; side * side];
        for site in self.sites(&judged, &points, |_| 0.0) {
            shares[points[site.index].bits as usize] = site.chance;
        }

        let (pattern, one) = (
            self.pattern(),
            (self.density * apart * apart).recip() as f32,
        );
        for edit in field.copy_edits(read) {
            let change = match edit.added {
                None if edit.owner == pattern => -REMOVED * one,
                Some(_) if edit.owner == self.name && !edit.is_removed => one,
                _ => continue,
            };
            for (at, weight) in corners((edit.position - first) / apart, side) {
                shares[at] += change * weight;
            }
        }
        let vertex = |at: usize| {
            let at = DVec2::new((at % grid.columns) as f64, (at / grid.columns) as f64);
            let corners = corners(at / step as f64, side);
            corners
                .map(|(at, weight)| shares[at].clamp(0.0, 1.0) * weight)
                .sum()
        };
        (0..grid.columns * grid.rows).map(vertex).collect()
    }
}

/// A removed copy counts for more, or the unevenness of the pattern would leave stubble in a clearing.
const REMOVED: f32 = 1.25;

/// The samples of a square around a place, and their bilinear weights.
fn corners(at: DVec2, side: usize) -> impl Iterator<Item = (usize, f32)> {
    let steps = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE].into_iter();
    let corners = steps.map(move |step| at.floor().as_i64vec2() + step);
    let inside = corners.filter(move |it| it.min_element() >= 0 && it.max_element() < side as i64);
    inside.map(move |corner| {
        let weight = (1.0 - (corner.as_dvec2() - at).abs()).element_product();
        (corner.y as usize * side + corner.x as usize, weight as f32)
    })
}

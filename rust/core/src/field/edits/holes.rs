//! Where brushes have opened the ground.

use crate::field::{Edits, Field, Grid};
use crate::math::Area;

impl Edits {
    /// Makes the heights at hole vertices NaN.
    #[inline]
    fn open_holes(&self, xs: &[f64], zs: &[f64], heights: &mut [f32]) {
        for sculpt in self.sculpts().filter(|_| !self.holes_closed) {
            if sculpt.tiles.summary().holes && sculpt.any(Area::of_points(xs, zs), |it| it.holes) {
                sculpt.holes(xs, zs, |point| heights[point] = f32::NAN);
            }
        }
    }
}

impl Field {
    /// [`Self::sample_grid`] with NaN at hole vertices. One opens the six triangles around it.
    pub fn sample_solid_grid(&self, grid: Grid) -> Vec<f32> {
        self.map_grid(grid, 0.0, |xs, zs, out| self.sample_solid(xs, zs, out))
    }

    /// [`Self::sample`] with NaN where the nearest vertex is a hole.
    #[inline]
    pub(crate) fn sample_solid(&self, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        self.sample(xs, zs, out);
        self.edits.open_holes(xs, zs, out);
    }

    /// Which vertices of `grid` are holes, row by row. `None` if none is.
    pub fn holes(&self, grid: Grid) -> Option<Vec<bool>> {
        let area = self.grid_area(grid);
        let holed = || (self.edits.sculpts()).filter(|sculpt| sculpt.any(area, |it| it.holes));
        holed().next()?;
        let holes = self.map_grid(grid, false, |xs, zs, out| {
            holed().for_each(|sculpt| sculpt.holes(xs, zs, |point| out[point] = true));
        });
        holes.contains(&true).then_some(holes)
    }

    /// False if there is no hole in `area`. It samples nothing, so a hole nearby may count.
    pub fn may_have_holes_in(&self, area: Area) -> bool {
        (self.edits.sculpts()).any(|sculpt| sculpt.any(area, |it| it.holes))
    }

    /// Whether there is a hole anywhere.
    pub fn has_holes(&self) -> bool {
        self.edits.summary().holes
    }
}

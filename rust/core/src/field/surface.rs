//! The ground itself: grid samples joined by triangles.

use glam::{DVec2, I64Vec2, Vec2, Vec3};
use rayon::prelude::*;

use super::{BATCH, Field, Grid};
use crate::math::{Area, Span, in_reach, split};

/// The triangle under a point.
#[derive(Clone, Copy, Default)]
pub(super) struct Facet {
    /// The right-angled corner.
    corner: I64Vec2,
    /// The way to the other two corners along both axes: 1 or -1.
    toward: i64,
    /// The point's distance from `corner` along those two sides, in cells.
    along: Vec2,
}

impl Facet {
    /// Cells are split from (x+1, z) to (x, z+1), because both physics engines split them so.
    #[inline]
    pub(super) fn under(cells: DVec2) -> Self {
        let ((x, u), (z, v)) = (split(cells.x), split(cells.y));
        let far = u + v > 1.0;
        // Without a branch, which scattered points would mispredict half of the time.
        let along = (DVec2::new(u, v) - f64::from(u8::from(far))).abs();
        Self {
            corner: I64Vec2::new(x, z) + i64::from(far),
            toward: 1 - 2 * i64::from(far),
            along: along.as_vec2(),
        }
    }

    pub(super) fn corners(&self) -> [I64Vec2; 3] {
        [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y].map(|side| self.corner + side * self.toward)
    }

    #[inline]
    pub(super) fn height(&self, [corner, x, z]: [f32; 3]) -> f32 {
        corner + (x - corner) * self.along.x + (z - corner) * self.along.y
    }

    fn normal(&self, [corner, x, z]: [f32; 3], cell_size: f64) -> Vec3 {
        let run = self.toward as f32 * cell_size as f32;
        Vec3::new((corner - x) / run, 1.0, (corner - z) / run).normalize()
    }
}

impl Field {
    /// NaN in a hole and out of reach.
    pub fn height(&self, position: DVec2) -> f32 {
        self.one_height::<true>(position)
    }

    /// [`Self::height`], as if there were no holes.
    pub fn closed_height(&self, position: DVec2) -> f32 {
        self.one_height::<false>(position)
    }

    #[inline]
    fn one_height<const HOLES: bool>(&self, position: DVec2) -> f32 {
        let mut found = f32::NAN;
        self.visit::<1, HOLES>(
            1,
            |_| position,
            |_, facet, corners| found = facet.height(corners),
        );
        found
    }

    /// The height and the triangle's normal; NaN in a hole and out of reach.
    pub fn height_and_normal(&self, position: DVec2) -> (f32, Vec3) {
        let mut found = (f32::NAN, Vec3::NAN);
        self.visit::<1, true>(
            1,
            |_| position,
            |_, facet, corners| {
                found = (facet.height(corners), facet.normal(corners, self.cell_size));
            },
        );
        found
    }

    /// Fills `out` with the height at `position` of each index.
    #[inline]
    pub fn heights(&self, position: impl Fn(usize) -> DVec2, out: &mut [f32]) {
        self.visit_many(out.len(), position, |index, facet, corners| {
            out[index] = facet.height(corners);
        });
    }

    /// Like [`Self::heights`], with the triangles' normals.
    pub fn heights_and_normals(&self, position: impl Fn(usize) -> DVec2, out: &mut [(f32, Vec3)]) {
        self.visit_many(out.len(), position, |index, facet, corners| {
            out[index] = (facet.height(corners), facet.normal(corners, self.cell_size));
        });
    }

    /// Where the points lie close together, each vertex is sampled once for all of them.
    #[inline]
    fn visit_many(
        &self,
        count: usize,
        position: impl Fn(usize) -> DVec2,
        mut found: impl FnMut(usize, &Facet, [f32; 3]),
    ) {
        let nowhere = Area {
            min: DVec2::INFINITY,
            max: DVec2::NEG_INFINITY,
        };
        let area = (0..count).map(&position).try_fold(nowhere, |area, at| {
            in_reach(at).then(|| area.union(Area { min: at, max: at }))
        });
        let vertices = area.filter(|_| count > 0).map(|area| {
            let cells = area.squares(self.cell_size);
            Span {
                min: cells.min,
                max: cells.max + 1,
            }
        });
        let Some(vertices) = vertices.filter(|vertices| vertices.count() <= 3 * count as u64)
        else {
            return self.visit::<{ BATCH / 4 }, true>(count, position, found);
        };
        let size = vertices.max - vertices.min + 1;
        let heights = self.sample_solid_grid(Grid::of(vertices));
        for index in 0..count {
            let facet = Facet::under(position(index) / self.cell_size);
            let at = facet.corner - vertices.min;
            let corners = [0, facet.toward, facet.toward * size.x]
                .map(|step| heights[(at.y * size.x + at.x + step) as usize]);
            found(index, &facet, corners);
        }
    }

    /// Finds the triangles under `count` points, `N` at a time.
    fn visit<const N: usize, const HOLES: bool>(
        &self,
        count: usize,
        position: impl Fn(usize) -> DVec2,
        mut found: impl FnMut(usize, &Facet, [f32; 3]),
    ) {
        let mut facets = [None; N];
        let (mut xs, mut zs, mut corners) = ([[0.0; 3]; N], [[0.0; 3]; N], [[0.0; 3]; N]);
        for first in (0..count).step_by(N) {
            let run = N.min(count - first);
            for point in 0..run {
                let position = position(first + point);
                facets[point] = in_reach(position).then(|| Facet::under(position / self.cell_size));
                let facet: Facet = facets[point].unwrap_or_default();
                let near = self.position(facet.corner);
                let far = self.position(facet.corner + facet.toward);
                xs[point] = [near.x, far.x, near.x];
                zs[point] = [near.y, near.y, far.y];
            }
            let (xs, zs) = (xs[..run].as_flattened(), zs[..run].as_flattened());
            let heights = corners[..run].as_flattened_mut();
            match HOLES {
                true => self.sample_solid(xs, zs, heights),
                false => self.sample(xs, zs, heights),
            }
            for point in 0..run {
                match &facets[point] {
                    Some(facet) => found(first + point, facet, corners[point]),
                    None => found(first + point, &Facet::default(), [f32::NAN; 3]),
                }
            }
        }
    }

    /// Fills rows of `columns` heights, `step` metres apart, on the current thread pool. Holes are
    /// left closed, as an image of heights has no use for NaN.
    pub fn bake(&self, origin: DVec2, step: f64, columns: usize, out: &mut [f32]) {
        self.bake_from_row(0, origin, step, columns, out);
    }

    /// A part of what [`Self::bake`] makes.
    pub fn bake_from_row(
        &self,
        first_row: usize,
        origin: DVec2,
        step: f64,
        columns: usize,
        out: &mut [f32],
    ) {
        let (first, stride) = (origin / self.cell_size, step / self.cell_size);
        // Points on grid vertices need one sample each instead of three.
        let on_grid = first.fract() == DVec2::ZERO && stride.fract() == 0.0;
        let band_rows = (16 * BATCH).div_ceil(columns);
        let bands = out.par_chunks_mut(columns * band_rows).enumerate();
        bands.for_each(|(band, out)| {
            let top = first_row + band * band_rows;
            if on_grid {
                let grid = Grid {
                    first: (first + DVec2::Y * top as f64 * stride).as_i64vec2(),
                    stride: stride as i64,
                    columns,
                    rows: out.len() / columns,
                };
                self.fill_grid(grid, out, |xs, zs, out| self.sample(xs, zs, out));
            } else {
                let pixel =
                    |at: usize| DVec2::new((at % columns) as f64, (top + at / columns) as f64);
                let position = |at| origin + pixel(at) * step;
                self.visit::<{ BATCH / 4 }, false>(out.len(), position, |at, facet, corners| {
                    out[at] = facet.height(corners);
                });
            }
        });
    }
}

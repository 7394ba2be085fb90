//! The paint of brushes and paths: at vertices, and as it is seen from afar.

use glam::{DVec2, I64Vec2, Vec2};

use super::summary::Summary;
use crate::field::{BATCH, Field, Grid, PAINT_LAYERS, Paint, Sculpt, UNPAINTED, members};
use crate::math::{Area, Span, coordinates, smoothstep, split};

/// About the most that one grid takes.
const SAMPLES: usize = 60_000;

/// Samples in a square, and the step that spreads them evenly along any line: Fibonacci lattices.
const LATTICES: [(usize, usize); 9] = [
    (2, 1),
    (5, 3),
    (8, 5),
    (13, 8),
    (21, 13),
    (34, 21),
    (55, 34),
    (89, 55),
    (144, 89),
];

impl Field {
    /// One more than the highest ground layer that is painted anywhere, or 0.
    pub fn painted_layers(&self) -> usize {
        (u32::BITS - self.painted_set().leading_zeros()) as usize
    }

    /// A bit for each ground layer that is painted anywhere.
    pub fn painted_set(&self) -> u32 {
        let brushed = self.edits.sculpts().map(Sculpt::painted_layers);
        brushed.fold(self.edits.summary().painted, |all, it| all | it)
    }

    /// The paint of brushes and paths at the vertex nearest to each point.
    pub fn sample_paint(&self, xs: &[f64], zs: &[f64], out: &mut [Paint]) {
        out.fill(UNPAINTED);
        let points = xs.chunks(BATCH).zip(zs.chunks(BATCH));
        for ((xs, zs), out) in points.zip(out.chunks_mut(BATCH)) {
            if !self.may_be_painted(Area::of_points(xs, zs).grown(self.cell_size)) {
                continue;
            }
            let snapped = |values: &[f64]| {
                let mut snapped = [0.0; BATCH];
                for (snapped, value) in snapped.iter_mut().zip(values) {
                    let vertex = split(value / self.cell_size + 0.5).0;
                    *snapped = vertex as f64 * self.cell_size;
                }
                snapped
            };
            let (xs, zs) = (&snapped(xs)[..out.len()], &snapped(zs)[..out.len()]);
            self.edits.paint(xs, zs, out);
        }
    }

    /// The paint of `grid`, row by row. `None` if it has none.
    pub fn paint_grid(&self, grid: Grid) -> Option<Vec<Paint>> {
        if !self.may_be_painted(self.grid_area(grid)) {
            return None;
        }
        let paint = self.map_grid(grid, UNPAINTED, |xs, zs, out| {
            self.sample_paint(xs, zs, out);
        });
        paint.iter().any(|it| *it != UNPAINTED).then_some(paint)
    }

    fn may_be_painted(&self, area: Area) -> bool {
        let painted = |summary: &Summary| summary.painted > 0;
        self.edits.paths.any(area, painted) || self.edits.sculpts().any(|it| it.any(area, painted))
    }

    /// [`Self::paint_grid`], but on a coarse grid the share of the ground around each vertex on which
    /// a layer shows, since plain samples would miss a narrow road. It reads one step beyond the grid.
    pub fn paint_coverage(&self, grid: Grid) -> Option<Vec<Paint>> {
        if grid.stride == 1 {
            return self.paint_grid(grid);
        }
        let vertices = grid.indices();
        let place = |at: DVec2| (grid.first.as_dvec2() + at * grid.stride as f64) * self.cell_size;
        let mut squares = Vec::new();
        let min = I64Vec2::NEG_ONE;
        self.find_painted(Span { min, ..vertices }, &place, &mut squares);
        let most = (SAMPLES / squares.len().max(1)).min(2 * grid.stride.pow(2) as usize);
        let (count, step) = *LATTICES.iter().rfind(|it| it.0 <= most.max(2))?;
        let way =
            |at: usize| (DVec2::new(at as f64, (at * step % count) as f64) + 0.5) / count as f64;
        let ways = Vec::from_iter((0..count).map(way));
        let samples = || {
            squares
                .iter()
                .flat_map(|&square| ways.iter().map(move |&way| (square, way)))
        };
        let (xs, zs) = coordinates(samples().map(|(square, way)| place(square.as_dvec2() + way)));
        let mut paint = vec![[0; PAINT_LAYERS]; xs.len()];
        self.sample_paint(&xs, &zs, &mut paint);

        let (mut shares, layers) = (Vec::new(), Vec::from_iter(members(self.painted_set())));
        for ((square, way), paint) in samples().zip(&paint) {
            for (index, &layer) in layers.iter().enumerate().filter(|it| paint[*it.1] > 0) {
                shares.resize(vertices.count() as usize * layers.len(), Vec2::ZERO);
                // How much of it shows nearby, and that it is there at all.
                let sample = Vec2::new(smoothstep(25.0, 230.0, paint[layer].into()), 1.0);
                for corner in [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y, I64Vec2::ONE] {
                    if vertices.contains(square + corner) {
                        let weight = (1.0 - (corner.as_dvec2() - way).abs()).element_product();
                        shares[vertices.index_of(square + corner) * layers.len() + index] +=
                            sample * weight as f32;
                    }
                }
            }
        }
        let vertex = |shares: &[Vec2]| {
            let mut paint = [0; PAINT_LAYERS];
            for (&layer, sums) in layers.iter().zip(shares) {
                let [shown, covered] = (sums / count as f32).to_array();
                // A thin line is spread over several pixels, and would be lost at its true strength.
                let bare = (1.0 - covered).max(0.0);
                let emphasis = 1.0 + 2.5 * ((bare * bare) * (bare * bare));
                paint[layer] = (shown * emphasis * 255.0 + 0.5) as u8;
            }
            paint
        };
        (!shares.is_empty()).then(|| shares.chunks(layers.len()).map(vertex).collect())
    }

    /// Adds those of `squares` that may have paint.
    fn find_painted(
        &self,
        squares: Span,
        place: &impl Fn(DVec2) -> DVec2,
        found: &mut Vec<I64Vec2>,
    ) {
        let [min, max] = [squares.min, squares.max + 1].map(|it| place(it.as_dvec2()));
        if !self.may_be_painted(Area { min, max }.grown(self.cell_size)) {
            return;
        }
        if squares.min == squares.max {
            return found.push(squares.min);
        }
        for half in squares.halves() {
            self.find_painted(half, place, found);
        }
    }
}

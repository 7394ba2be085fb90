//! Paint as it is seen from afar. Plain samples would miss a road that is narrower than their spacing.

use glam::{DVec2, I64Vec2, Vec2};

use super::{Field, Grid, PAINT_LAYERS, Paint, members};
use crate::math::{Area, Span, smoothstep};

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
    /// [`Self::paint_grid`], but on a coarse grid the share of the ground around each vertex on which
    /// a layer shows. It reads one step beyond the grid.
    pub fn paint_coverage(&self, grid: Grid) -> Option<Vec<Paint>> {
        if grid.stride == 1 {
            return self.paint_grid(grid);
        }
        let size = I64Vec2::new(grid.columns as i64, grid.rows as i64);
        let vertices = Span {
            min: I64Vec2::ZERO,
            max: size - 1,
        };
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
        let (xs, zs): (Vec<f64>, Vec<f64>) = samples()
            .map(|(square, way)| <(f64, f64)>::from(place(square.as_dvec2() + way)))
            .unzip();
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
        let size = squares.max - squares.min + 1;
        if size == I64Vec2::ONE {
            return found.push(squares.min);
        }
        let (axis, mut halves) = (usize::from(size.y > size.x), [squares; 2]);
        halves[1].min[axis] += size[axis] / 2;
        halves[0].max[axis] = halves[1].min[axis] - 1;
        halves
            .into_iter()
            .for_each(|it| self.find_painted(it, place, found));
    }
}

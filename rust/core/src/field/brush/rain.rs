//! Erosion by drops of water, which take soil from steep ground and leave it where they slow down.

use glam::{DVec2, I64Vec2, Vec2};

use crate::field::{Field, Grid};
use crate::math::{Span, catmull_rom, mix_bits, unit};

/// A larger brush is worked on a coarser grid, so it cuts larger gullies at the same cost.
const MOST_SAMPLES_ACROSS: u64 = 72;
/// Drops on each sample at full strength, and the steps of one sample that each takes.
const RAINFALL: f64 = 0.25;
const LIFE: usize = 48;
/// How much of its direction a drop keeps in a step.
const INERTIA: f32 = 0.3;
/// The soil that a new drop can carry, in heights lost in its last step.
const CAPACITY: f32 = 3.0;
/// The shares of the gap to that which are dug up, or dropped, in a step.
const DIGGING: f32 = 0.08;
const SETTLING: f32 = 0.12;
/// At full strength: how much of the way a sample moves to its neighbours' mean, which keeps ridges
/// from becoming spikes, and how much more beside a slope that is steeper than loose soil can lie.
const CREEP: f32 = 0.13;
const SLIDING: f32 = 0.7;
const TALUS: f32 = 0.8;

struct Soil {
    columns: usize,
    heights: Vec<f32>,
}

impl Soil {
    /// Calls `found` with the index of each of the nine samples around a place, and their weights
    /// along X and Z in a quadratic B-spline, each with its derivative.
    #[inline]
    fn around(columns: usize, at: Vec2, mut found: impl FnMut(usize, Vec2, Vec2)) {
        let middle = (at + 0.5).as_usizevec2();
        let [xs, zs] = (at - middle.as_vec2()).to_array().map(|t| {
            [
                Vec2::new(0.5 * (0.5 - t) * (0.5 - t), t - 0.5),
                Vec2::new(0.75 - t * t, -2.0 * t),
                Vec2::new(0.5 * (0.5 + t) * (0.5 + t), t + 0.5),
            ]
        });
        for (row, z) in zs.into_iter().enumerate() {
            for (column, x) in xs.into_iter().enumerate() {
                found((middle.y + row - 1) * columns + middle.x + column - 1, x, z);
            }
        }
    }

    fn height_and_gradient(&self, at: Vec2) -> (f32, Vec2) {
        let (mut height, mut gradient) = (0.0, Vec2::ZERO);
        Self::around(self.columns, at, |index, x, z| {
            height += self.heights[index] * x.x * z.x;
            gradient += self.heights[index] * Vec2::new(x.y * z.x, x.x * z.y);
        });
        (height, gradient)
    }

    fn add(&mut self, at: Vec2, amount: f32) {
        Self::around(self.columns, at, |index, x, z| {
            self.heights[index] += amount * x.x * z.x;
        });
    }

    /// Moves soil down between neighbours, which lie `spacing` metres apart.
    fn slump(&mut self, spacing: f32, strength: f32) {
        let (old, row) = (self.heights.clone(), self.columns);
        let is_inside = |index: &usize| (1..row - 1).contains(&(index % row));
        for index in (row..old.len() - row).filter(is_inside) {
            for (step, aside) in [(1, row), (row, 1)] {
                let (fall, next) = (old[index] - old[index + step], index + step);
                // The whole slope counts, or ridges would follow the grid.
                let across =
                    old[index + aside] - old[index - aside] + old[next + aside] - old[next - aside];
                let steepness = Vec2::new(fall, across / 4.0).length() / spacing;
                let excess = 1.0 - TALUS / steepness.max(TALUS);
                let moved = fall * (CREEP + SLIDING * excess) * strength / 4.0;
                self.heights[index] -= moved;
                self.heights[next] += moved;
            }
        }
    }

    /// Follows one drop until it dries up or passes `last`, the far corner.
    fn run(&mut self, mut at: Vec2, last: Vec2) {
        let (mut way, mut load) = (Vec2::ZERO, 0.0);
        for age in 0..LIFE {
            let (height, gradient) = self.height_and_gradient(at);
            way = (way * INERTIA - gradient.normalize_or_zero()).normalize_or_zero();
            let next = at + way;
            if next.cmplt(Vec2::ONE).any() || next.cmpgt(last).any() {
                return;
            }
            let fall = height - self.height_and_gradient(next).0;
            let room = CAPACITY * fall * (1.0 - age as f32 / LIFE as f32) - load;
            let taken = match (fall < 0.0, room < 0.0) {
                (true, _) => fall.max(-load),
                (false, true) => room * SETTLING,
                (false, false) => room * DIGGING,
            };
            self.add(at, -taken);
            (at, load) = (next, load + taken);
        }
    }
}

/// The change of height at each vertex.
pub(super) fn erosion(field: &Field, vertices: Span, strength: f64) -> Vec<f32> {
    let across = (vertices.max - vertices.min + 1).max_element() as u64;
    let stride = across.div_ceil(MOST_SAMPLES_ACROSS) as i64;
    let coarse = |vertex: I64Vec2| vertex.div_euclid(I64Vec2::splat(stride));
    let [min, max] = [vertices.min, vertices.max].map(coarse);
    let samples = Span { min, max }.grown(3);
    let grid = Grid {
        first: samples.min * stride,
        stride,
        ..Grid::of(samples)
    };
    let mut before = field.sample_grid(grid);
    // Each dab has other rain, since the last has changed the ground.
    let seed = (before.iter()).fold(0, |seed, it| mix_bits(seed ^ u64::from(it.to_bits())));
    // Small numbers keep the digits that a drop changes.
    let base = before[before.len() / 2];
    before.iter_mut().for_each(|it| *it -= base);
    let mut soil = Soil {
        columns: grid.columns,
        heights: before.clone(),
    };
    let last = (samples.max - samples.min - 1).as_vec2();
    for drop in 0..(before.len() as f64 * RAINFALL * strength).ceil() as u64 {
        let bits = mix_bits(seed.wrapping_add(drop));
        let place = Vec2::new(unit(bits, 0), unit(bits, 1));
        soil.run(1.0 + place * (last - 1.0), last);
    }
    soil.slump((stride as f64 * field.cell_size) as f32, strength as f32);
    let change = |vertex: I64Vec2| {
        let cell = coarse(vertex);
        let way: DVec2 = (vertex - cell * stride).as_dvec2() / stride as f64;
        let [xs, zs] = way.as_vec2().to_array().map(catmull_rom);
        let row = |(row, weight): (i64, f32)| {
            let first = samples.index_of(cell + I64Vec2::new(-1, row));
            let part = |(at, weight): (usize, f32)| (soil.heights[at] - before[at]) * weight;
            (first..).zip(xs).map(part).sum::<f32>() * weight
        };
        (-1..).zip(zs).map(row).sum()
    };
    vertices.iter().map(change).collect()
}

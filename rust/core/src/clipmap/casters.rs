//! A second, coarser clipmap that is drawn only into shadow maps.
//!
//! It has a quarter of the resolution, and so two more levels. Its level covers the same ground as
//! the drawn one that is two finer, whose tiles hold its heights. Those lie under the drawn ground,
//! which would otherwise be shaded wherever a large triangle bridges a hollow.

use std::iter::zip;

use super::blocks::raise;
use super::samples::Square;
use super::{Layout, MAX_LEVELS, Shape};
use crate::math::{Span, greater, lesser, on_triangles};

/// Drawn cells to one of a caster. `clipmap.gdshaderinc` agrees.
pub(super) const STRIDE: usize = 4;
const EXTRA_LEVELS: usize = STRIDE.ilog2() as usize;
/// A smaller clipmap has no room for its morph.
const LEAST_RESOLUTION: i64 = 32;

/// The casters of a drawn clipmap, unless that is coarse already.
pub fn shape(drawn: Shape) -> Option<Shape> {
    let shape = Shape {
        resolution: drawn.resolution / STRIDE as i64,
        levels: (drawn.levels + EXTRA_LEVELS).min(MAX_LEVELS),
    };
    (shape.resolution >= LEAST_RESOLUTION).then_some(shape)
}

/// The finest level that has its heights, when that of the drawn clipmap is `drawn`.
pub fn finest(drawn: usize) -> usize {
    drawn + EXTRA_LEVELS * usize::from(drawn > 0)
}

/// The drawn level that holds a caster level's `vertices`, and the same in its own cells.
pub fn source(level: usize, vertices: Span) -> (usize, Span) {
    let finer = level.min(EXTRA_LEVELS);
    let [min, max] = [vertices.min, vertices.max].map(|at| at * (1 << finer));
    (level - finer, Span { min, max })
}

/// The vertices of a drawn level that the casters of this layout read.
pub fn read_from(layout: &Layout, drawn: usize) -> Span {
    let level = drawn + EXTRA_LEVELS;
    source(level, layout.vertices(level)).1
}

/// For every other vertex of a tile, its height in a caster of every second one and of every fourth.
/// The squares reach [`STRIDE`] cells beyond the tile, and `finer` has twice the vertices.
pub(super) fn texels(own: &Square, next: &Square, finer: Option<&Square>) -> Vec<[f32; 2]> {
    let mut floor =
        Vec::from_iter(zip(&own.heights, &next.heights).map(|(own, next)| lesser(*own, *next)));
    if let Some(finer) = finer {
        lower_to_hollows(&mut floor, own, finer);
    }
    // Only the finest level has casters of every second vertex.
    let halves = finer.is_none().then(|| sunk::<2>(own, &floor));
    let quarters = sunk::<STRIDE>(own, &floor);
    let side = own.side - 1 - 2 * STRIDE;
    let rows = (STRIDE..STRIDE + side).step_by(2);
    let vertices = rows.clone().flat_map(|z| rows.clone().map(move |x| (x, z)));
    let texel = |(x, z): (usize, usize)| {
        let at = |it: &Square, stride: usize| it.heights[z / stride * it.side + x / stride];
        [
            halves.as_ref().map_or(0.0, |it| at(it, 2)),
            at(&quarters, STRIDE),
        ]
    };
    vertices.map(texel).collect()
}

/// The level inside is still drawn where a caster begins to take over, and has deeper hollows.
fn lower_to_hollows(floor: &mut [f32], own: &Square, finer: &Square) {
    let (doubled, row) = (own.doubled(), finer.side);
    let depths = zip(&doubled.heights, &finer.heights).map(|(own, finer)| own - finer);
    let (depths, mut deepest) = (Vec::from_iter(depths), vec![0.0; row - 4]);
    for z in 1..own.side - 1 {
        let at = 2 * (z * row + 1);
        deepest.fill(0.0);
        for from in [0, 1, row, row - 1]
            .into_iter()
            .flat_map(|step| [at - step, at + step])
        {
            raise(&mut deepest, depths[from..].iter().copied());
        }
        let first = z * own.side + 1;
        for ((floor, own), depth) in zip(
            zip(&mut floor[first..], &own.heights[first..]),
            deepest.iter().step_by(2),
        ) {
            *floor = lesser(*floor, own - depth);
        }
    }
}

/// Every `STEP`th vertex, lowered until the cells around it lie under `floor`.
fn sunk<const STEP: usize>(own: &Square, floor: &[f32]) -> Square {
    let (row, side) = (own.side, own.side.div_ceil(STEP));
    let mut heights = Vec::from_iter(
        (0..side * side).map(|at| own.heights[(at / side * row + at % side) * STEP]),
    );
    for (x, z) in (0..side - 1).flat_map(|z| (0..side - 1).map(move |x| (x, z))) {
        let corners = [(x, z), (x + 1, z), (x, z + 1), (x + 1, z + 1)];
        let tops = corners.map(|(x, z)| own.heights[(z * row + x) * STEP]);
        let mut excess = 0.0;
        for down in 0..=STEP {
            let floor = &floor[(z * STEP + down) * row + x * STEP..][..=STEP];
            for (right, floor) in floor.iter().enumerate() {
                excess = greater(excess, on_triangles(tops, [right, down], STEP) - floor);
            }
        }
        for ((x, z), height) in zip(corners, tops) {
            heights[z * side + x] = heights[z * side + x].min(height - excess);
        }
    }
    Square { side, heights }
}

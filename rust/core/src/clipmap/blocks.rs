//! What is known of the tiles on the GPU: how high their ground lies, and how much it bends.

use std::iter::zip;

use glam::I64Vec2;

use super::TileKey;
use super::samples::Square;
use crate::math::{Bounds, Span, greater};

/// Blocks across a tile.
const ACROSS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Block {
    /// At any stage of the morph.
    pub heights: Bounds,
    /// A mesh of every nth vertex misses the ground by at most n² times this. Infinite near holes.
    pub bend: f32,
}

impl Block {
    const EMPTY: Self = Self {
        heights: Bounds::EMPTY,
        bend: 0.0,
    };

    /// Whether the ground folds as sharply as at a wall's top, which coarse shadow casters sink under.
    pub fn has_crease(self, cell_size: f64) -> bool {
        f64::from(self.bend) > 0.5 * cell_size
    }

    fn union(self, other: Self) -> Self {
        Self {
            heights: self.heights.union(other.heights),
            bend: self.bend.max(other.bend),
        }
    }
}

pub type Blocks = [Block; ACROSS * ACROSS];

/// From a tile's own and next level, with one more vertex on every side.
pub(super) fn measure(own: &Square, next: &Square, has_holes: bool) -> Blocks {
    let (row, side) = (own.side, (own.side - 3) / ACROSS);
    let mut blocks = [Block::EMPTY; ACROSS * ACROSS];
    for (down, blocks) in blocks.chunks_mut(ACROSS).enumerate() {
        // The extremes of each column first, in whole rows that the compiler vectorises.
        let mut columns = [(); 4].map(|()| vec![f32::MIN; row - 2]);
        let [highest, deepest, curved, morphed] = &mut columns;
        for at in (0..=side).map(|z| (down * side + z + 1) * row + 1) {
            let heights = &own.heights[at..][..row - 2];
            let both = || zip(heights, &next.heights[at..]);
            raise(highest, both().map(|(&own, &next)| greater(own, next)));
            raise(deepest, both().map(|(own, next)| greater(-own, -next)));
            raise(morphed, both().map(|(own, next)| (own - next).abs()));
            for step in [1, row - 1, row, row + 1] {
                let ends = zip(&own.heights[at - step..], &own.heights[at + step..]);
                raise(
                    curved,
                    zip(heights, ends).map(|(middle, (a, b))| ((a - middle) + (b - middle)).abs()),
                );
            }
        }
        for (right, block) in blocks.iter_mut().enumerate() {
            let most = |it: &Vec<f32>| {
                it[right * side..][..=side]
                    .iter()
                    .copied()
                    .fold(f32::MIN, greater)
            };
            let [high, deep, curved, morphed] = columns.each_ref().map(most);
            block.heights = Bounds { low: -deep, high };
            // The morph may move a vertex one way and the mesh around it the other, and n is at least 2.
            block.bend = match has_holes {
                true => f32::INFINITY,
                false => curved / 4.0 + morphed / 2.0,
            };
        }
    }
    blocks
}

/// Raises each of `most` to its counterpart in `values`.
pub(super) fn raise(most: &mut [f32], values: impl Iterator<Item = f32>) {
    zip(most, values).for_each(|(most, value)| *most = greater(*most, value));
}

pub struct HeightBlocks {
    tile_cells: i64,
    layers: Vec<Blocks>,
}

impl HeightBlocks {
    pub fn new(layers: usize, tile_cells: i64) -> Self {
        Self {
            tile_cells,
            layers: vec![[Block::EMPTY; ACROSS * ACROSS]; layers],
        }
    }

    pub fn store(&mut self, key: TileKey, blocks: Blocks) {
        self.layers[key.layer()] = blocks;
    }

    /// All the blocks that hold a level's `vertices`, as one.
    pub fn over(&self, level: usize, vertices: Span) -> Block {
        let across = I64Vec2::splat(ACROSS as i64);
        let blocks = vertices.groups(self.tile_cells / across.x).iter();
        let blocks = blocks.map(|block| {
            let (index, within) = (block.div_euclid(across), block.rem_euclid(across));
            self.layers[TileKey { level, index }.layer()][(within.y * across.x + within.x) as usize]
        });
        blocks.fold(Block::EMPTY, Block::union)
    }
}

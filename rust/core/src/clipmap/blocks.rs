//! What is known of the tiles on the GPU: how high their ground lies, and how much it bends.

use glam::I64Vec2;

use super::TileKey;
use super::samples::Square;
use crate::math::{Bounds, Span};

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
    std::array::from_fn(|block| {
        let corner = (block / ACROSS * side + 1) * row + block % ACROSS * side + 1;
        let starts = || (0..=side).map(|z| corner + z * row);
        let vertices = || starts().flat_map(|start| start..=start + side);
        let curvature = |at: usize| {
            let heights = &own.heights;
            let along = |step: usize| {
                (heights[at - step] - heights[at]) + (heights[at + step] - heights[at])
            };
            larger(
                larger(along(1).abs(), along(row).abs()),
                larger(along(row - 1).abs(), along(row + 1).abs()),
            )
        };
        let curved = vertices().map(curvature).fold(0.0, larger);
        let morphed = vertices().map(|at| (own.heights[at] - next.heights[at]).abs());
        let rows = starts().flat_map(|at| [own, next].map(|it| &it.heights[at..=at + side]));
        Block {
            heights: Bounds::of(rows.flatten().copied()),
            // The morph may move a vertex one way and the mesh around it the other, and n is at least 2.
            bend: match has_holes {
                true => f32::INFINITY,
                false => curved / 4.0 + morphed.fold(0.0, larger) / 2.0,
            },
        }
    })
}

/// Several times quicker than `f32::max`, which looks out for NaN.
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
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

//! Nested square levels around a viewer, each with cells twice the size of the one inside.
//!
//! The meshes sit on the grid and move only when the clipmap snaps. What is drawn depends on the
//! viewer's position alone: a level has fully become the next one before its mesh ends, wherever
//! the viewer is between two snaps. Distances here are in cells of the finest level.

mod blocks;
pub mod casters;
mod cells;
mod channels;
mod lamps;
mod mesh;
mod pyramid;
mod recapture;
mod samples;
mod shadow_range;
mod tiles;

use glam::I64Vec2;

pub use blocks::{Block, Blocks, HeightBlocks};
pub use cells::{CellArea, CellPoint};
pub use channels::{ChannelChange, Channels};
pub use lamps::{Lamps, MAX_CUTS};
pub use mesh::{Piece, THINNED_STRIDES, THINNING_PIXELS};
pub use pyramid::{Pyramid, TileKey};
pub use recapture::Recapture;
pub use samples::Samples;
pub use shadow_range::{Eye, ShadowRange};
pub use tiles::{HOLE, HeightTile};

use crate::math::Span;

/// Sixteen tiles a level then fill the 256 array layers that every GPU has.
pub const MAX_LEVELS: usize = 16;

/// Tile bounds are kept for blocks of an eighth of a level, which must start on even cells.
pub const RESOLUTION_STEP: i64 = 16;

pub const MAX_RESOLUTION: i64 = 512;

/// How far from the viewer a level's normals are used, in tiles. `clipmap.gdshaderinc` agrees.
pub const NORMAL_REACH: f64 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    /// Cells across a level, a multiple of [`RESOLUTION_STEP`] unless it is that of [`casters`].
    pub resolution: i64,
    pub levels: usize,
}

impl Shape {
    /// The fewest levels that show `view_cells` in every direction, or as many as there can be.
    pub fn reaching(resolution: i64, view_cells: f64) -> Self {
        let mut shape = Self {
            resolution,
            levels: 1,
        };
        while shape.levels < MAX_LEVELS && shape.reach() < view_cells {
            shape.levels += 1;
        }
        shape
    }

    /// For an orthographic view of `radius` cells, whose edges are as large in the picture as its
    /// middle: twice the resolution, if the finest level would not fill it.
    pub fn widened_for(self, radius: f64) -> Option<Self> {
        let resolution = 2 * self.resolution;
        let needs_it = self.levels > 1 && radius > self.morph(0).0;
        (needs_it && resolution <= MAX_RESOLUTION).then(|| Self::reaching(resolution, self.reach()))
    }

    /// Ground is always drawn this far from the viewer.
    pub fn reach(self) -> f64 {
        // The shader drops the last level's triangles that reach past the end of its morph.
        (self.morph(self.levels - 1).1 - 1.0) * spacing(self.levels - 1)
    }

    /// Cells from a level's centre to its edge.
    pub fn half(self) -> i64 {
        self.resolution / 2
    }

    /// How far the viewer may stray from the last snap, along either axis.
    pub fn slack(self) -> f64 {
        self.half() as f64 / 8.0
    }

    /// Normals reach twice as far as the mesh of the same level, so they need one level less.
    pub fn normal_levels(self) -> usize {
        (self.levels - 1).max(1)
    }

    /// The distances from the viewer, in the level's own cells, over which it becomes the next.
    pub fn morph(self, level: usize) -> (f64, f64) {
        let half = self.half() as f64;
        let stray = self.slack() / spacing(level) + 1.0;
        // The last two cells are spare: the shader folds the edge's odd vertices into them.
        let end = half - stray - 2.0;
        let hole = if level == 0 { 0.0 } else { half / 2.0 + stray };
        (hole.max(end - half / 10.0), end)
    }
}

/// Finest cells to one cell of `level`.
pub fn spacing(level: usize) -> f64 {
    (1_u32 << level) as f64
}

/// Where the levels lie from one snap to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub shape: Shape,
    /// Where the viewer was at the snap.
    pub snapped_at: CellPoint,
}

impl Layout {
    /// In the level's own cells. It is even, so that the level's edge lies on the next one's grid.
    pub fn center(&self, level: usize) -> I64Vec2 {
        (self.snapped_at.0 / spacing(level + 1))
            .round()
            .as_i64vec2()
            * 2
    }

    /// From a level's centre to that of the hole in it: at most one of its cells each way.
    pub fn hole_offset(&self, level: usize) -> I64Vec2 {
        match level {
            0 => I64Vec2::ZERO,
            _ => self.center(level - 1) / 2 - self.center(level),
        }
    }

    /// All of a level's vertices, in its own cells.
    pub fn vertices(&self, level: usize) -> Span {
        Span::around(self.center(level), self.shape.half())
    }

    /// Where the shader puts a piece's vertices: around the hole, and cut off at the level's edge.
    pub fn place(&self, level: usize, piece: Piece) -> Span {
        let hole = self.center(level) + self.hole_offset(level);
        let edge = self.vertices(level);
        Span {
            min: (hole + piece.0.min).max(edge.min),
            max: (hole + piece.0.max).min(edge.max),
        }
    }

    /// The levels that draw the nearest and the farthest place of `cells`.
    pub fn levels_in(&self, CellArea(cells): CellArea) -> [usize; 2] {
        let viewer = self.snapped_at.0;
        let (before, after) = (cells.min - viewer, viewer - cells.max);
        [before.max(after), -before.min(after)].map(|away| {
            let has_ended =
                |&level: &usize| self.shape.morph(level).0 * spacing(level) < away.max_element();
            (0..self.shape.levels).take_while(has_ended).count()
        })
    }

    pub fn strayed(&self, viewer: CellPoint) -> f64 {
        (viewer.0 - self.snapped_at.0).abs().max_element()
    }
}

//! Normals and paint on the GPU. They share an array, because shaders are short of samplers.

use godot::prelude::*;
use terrain_core::clipmap::{CellPoint, NORMAL_REACH, Pyramid, Shape};

use crate::platform::workers;
use crate::servers::texture_array::{Texel, TextureArray};

pub struct Shading {
    pub tiles: Pyramid<Vec<[u8; 4]>>,
    pub texture: TextureArray,
    /// Each has room for the paint of four ground layers.
    pub groups: usize,
}

impl Shading {
    pub fn new(shape: Shape, groups: usize) -> Self {
        let tiles = Pyramid::new(
            &workers::streamer(),
            shape.normal_levels(),
            shape.resolution,
        );
        let side = shape.resolution as i32 + 1;
        let size = Vector2i::new(side * (groups as i32 + 1), side);
        Self {
            texture: TextureArray::empty(size, tiles.layers(), Texel::FourBytes),
            tiles,
            groups,
        }
    }

    pub fn finest(&self, viewer: CellPoint) -> Option<usize> {
        (self.tiles).finest(|level| self.tiles.tiles_near(level, viewer, NORMAL_REACH))
    }
}

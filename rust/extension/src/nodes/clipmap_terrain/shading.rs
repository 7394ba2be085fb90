//! Normals and paint on the GPU. They share an array, because shaders are short of samplers.

use glam::DVec2;
use godot::prelude::*;
use terrain_core::clipmap::{NORMAL_REACH, Pyramid, Shape};

use crate::servers::texture_array::{Texel, TextureArray};

pub struct Shading {
    pub tiles: Pyramid,
    pub texture: TextureArray,
    /// Each has room for the paint of four ground layers.
    pub groups: usize,
}

impl Shading {
    pub fn new(shape: Shape, groups: usize) -> Self {
        let tiles = Pyramid::new(shape.normal_levels(), shape.resolution);
        let side = shape.resolution as i32 + 1;
        let size = Vector2i::new(side * (groups as i32 + 1), side);
        Self {
            texture: TextureArray::empty(size, tiles.layers(), Texel::FourBytes),
            tiles,
            groups,
        }
    }

    pub fn finest(&self, viewer: DVec2) -> Option<usize> {
        (self.tiles).finest(|level| self.tiles.tiles_near(level, viewer, NORMAL_REACH))
    }
}

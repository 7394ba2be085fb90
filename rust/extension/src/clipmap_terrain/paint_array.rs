//! Painted ground on the GPU. A terrain with no paint has no such texture.

use godot::prelude::*;

use crate::texture_array::{Texel, TextureArray};

pub struct PaintArray {
    texture: TextureArray,
    groups: usize,
    /// The layers that are not blank, so that blank tiles need no upload.
    painted: Vec<bool>,
    blank: Vec<[u8; 4]>,
}

impl PaintArray {
    /// With room for four ground layers in each of `groups`.
    pub fn new(side: i64, layers: usize, groups: usize) -> Self {
        let size = Vector2i::new(side as i32 * groups as i32, side as i32);
        Self {
            texture: TextureArray::blank(size, layers, Texel::FourBytes),
            groups,
            painted: vec![false; layers],
            blank: vec![[0; 4]; (size.x * size.y) as usize],
        }
    }

    pub fn groups(&self) -> usize {
        self.groups
    }

    pub fn rid(&self) -> Rid {
        self.texture.rid()
    }

    pub fn store(&mut self, layer: usize, texels: Option<Vec<[u8; 4]>>) {
        // A tile made for a narrower array is outdated, and has been asked for again.
        let texels = texels.filter(|texels| texels.len() == self.blank.len());
        if std::mem::replace(&mut self.painted[layer], texels.is_some()) || texels.is_some() {
            self.texture
                .store(layer, texels.as_ref().unwrap_or(&self.blank).as_flattened());
        }
    }
}

//! One layer's textures, on their way from the user's files to two packed pictures.

use godot::classes::Texture2D;
use godot::prelude::*;
use terrain_core::ground::textures::bc3::Content;
use terrain_core::ground::textures::{BUILT_IN_SIDE, BuiltIn, Maps, Packed, Picture};

use crate::servers::pixels::Pixels;

/// The properties that `TextureSet::maps` come from.
pub const MAP_NAMES: [&str; 5] = [
    "albedo_texture",
    "normal_texture",
    "roughness_texture",
    "ao_texture",
    "height_texture",
];

/// Larger textures are scaled down. A packed layer of this size takes 11 MB of video memory, or
/// 45 MB uncompressed.
const MAX_SIDE: usize = 2048;

/// How a set is packed, which is the same for all in an array.
#[derive(Clone, Copy, PartialEq)]
pub struct Packing {
    pub side: usize,
    pub is_compressed: bool,
}

#[derive(Clone, Default, PartialEq)]
pub struct TextureSet {
    pub built_in: Option<BuiltIn>,
    pub maps: [Option<Gd<Texture2D>>; 5],
    pub directx_normals: bool,
}

impl TextureSet {
    pub fn is_empty(&self) -> bool {
        self.built_in.is_none() && self.maps.iter().all(Option::is_none)
    }

    /// The side of a square that loses no detail of these textures.
    pub fn side(&self) -> usize {
        let sides = self
            .maps
            .iter()
            .flatten()
            .map(|map| map.get_width().max(map.get_height()).max(0) as usize);
        let largest = sides.chain(self.built_in.map(|_| BUILT_IN_SIDE)).max();
        largest
            .unwrap_or_default()
            .clamp(4, MAX_SIDE)
            .next_power_of_two()
    }

    /// Fetches the textures' pixels. Gives the rest of the work, for a worker, and the properties
    /// whose textures have none.
    pub fn prepare(
        &self,
        Packing {
            side,
            is_compressed,
        }: Packing,
    ) -> (
        impl FnOnce() -> [Pixels; 2] + Send + use<>,
        Vec<&'static str>,
    ) {
        let sources = self.maps.each_ref().map(|map| Pixels::of(map.as_ref()?));
        let missing = (0..MAP_NAMES.len())
            .filter(|&map| {
                sources[map].is_none() && self.maps[map].as_ref().is_some_and(is_overdue)
            })
            .map(|map| MAP_NAMES[map])
            .collect();
        let (built_in, directx_normals) = (self.built_in, self.directx_normals);
        let work = move || {
            let resized = |pixels: Pixels| pixels.picture(Some(side));
            let base = built_in
                .map(BuiltIn::generate)
                .and_then(|Packed { albedo, surface }| {
                    Some(Packed {
                        albedo: resized(albedo.into())?,
                        surface: resized(surface.into())?,
                    })
                });
            let [albedo, normal, roughness, occlusion, height] =
                sources.map(|source| resized(source?));
            let maps = Maps {
                albedo,
                normal,
                roughness,
                occlusion,
                height,
                directx_normals,
            };
            let packed = base.unwrap_or_else(|| Packed::plain(side)).with(&maps);
            let finish = |picture: Picture, content| {
                let pixels = Pixels::from(picture).with_mipmaps();
                match is_compressed {
                    true => pixels.compressed(content),
                    false => pixels,
                }
            };
            [
                finish(packed.albedo, Content::Albedo),
                finish(packed.surface, Content::Surface),
            ]
        };
        (work, missing)
    }
}

/// Whether a texture should have its pixels by now. A noise texture makes them on a thread.
pub fn is_overdue(texture: &Gd<Texture2D>) -> bool {
    texture.get_class() != "NoiseTexture2D"
}

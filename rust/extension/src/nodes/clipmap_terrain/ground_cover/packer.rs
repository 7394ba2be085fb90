//! The two texture arrays that hold every layer, repacked on workers when a texture changes.

use std::iter::zip;

use godot::prelude::*;
use terrain_core::ground::textures::Compression;

use crate::binding::freshness::Freshness;
use crate::platform::workers::Jobs;
use crate::resources::ground_layer::{Packing, TextureSet};
use crate::servers::pixels::Pixels;
use crate::servers::renderer::{Adapter, Renderer};
use crate::servers::texture_array::{Layer, Texel, TextureArray};

struct PackedSet {
    set: TextureSet,
    packing: Packing,
    freshness: Freshness,
    missing: Vec<&'static str>,
    job: Jobs<[Pixels; 2]>,
    /// Kept, so that changing one layer does not repack the others.
    packed: Option<[Pixels; 2]>,
}

#[derive(Default)]
pub struct Packer {
    entries: Vec<PackedSet>,
    /// The set in each layer of `arrays`. They stay until their successors are complete.
    shown: Vec<TextureSet>,
    arrays: [Option<TextureArray>; 2],
    stacking: Jobs<[Vec<Layer>; 2]>,
    outdated: bool,
}

impl Packer {
    /// Works toward arrays of these sets. True when `arrays` and `slot` have changed.
    pub fn update<'a>(
        &mut self,
        sets: impl Iterator<Item = &'a TextureSet>,
        compression: Compression,
    ) -> bool {
        let mut wanted: Vec<&TextureSet> = Vec::new();
        for set in sets.filter(|set| !set.is_empty()) {
            if !wanted.contains(&set) {
                wanted.push(set);
            }
        }
        let side = wanted
            .iter()
            .map(|set| set.side())
            .max()
            .unwrap_or_default();
        let adapter = Adapter::current();
        let packing = Packing {
            side,
            is_compressed: adapter.has_s3tc && compression.applies(side, adapter.is_software),
        };
        let before = self.entries.len();
        self.entries.retain_mut(|entry| {
            let is_sound = !entry.freshness.is_stale() && !entry.job.has_failed();
            is_sound && entry.packing == packing && wanted.contains(&&entry.set)
        });
        self.outdated |= self.entries.len() != wanted.len() || before != wanted.len();
        self.outdated |= self.stacking.has_failed();
        for &set in &wanted {
            if !self.entries.iter().any(|entry| entry.set == *set) {
                self.entries.push(PackedSet::start(set.clone(), packing));
                // Reading a texture back waits for the GPU, so the next set has the next frame.
                if set.maps.iter().any(Option::is_some) {
                    break;
                }
            }
        }
        for entry in &mut self.entries {
            entry.packed = entry.packed.take().or_else(|| entry.job.take());
        }
        let complete = self.entries.len() == wanted.len()
            && self.entries.iter().all(|entry| entry.packed.is_some());
        if self.outdated {
            self.stacking = Jobs::default();
            if complete {
                self.outdated = false;
                self.start_stacking();
            }
        }
        let Some([albedo, surface]) = self.stacking.take() else {
            return false;
        };
        self.arrays = if is_one_array() {
            let both: Vec<_> = zip(albedo, surface).flat_map(<[_; 2]>::from).collect();
            [TextureArray::of(&both, Texel::Color), None]
        } else {
            [
                TextureArray::of(&albedo, Texel::Color),
                TextureArray::of(&surface, Texel::FourBytes),
            ]
        };
        self.shown = self.entries.iter().map(|entry| entry.set.clone()).collect();
        true
    }

    fn start_stacking(&mut self) {
        let packed = self.entries.iter().filter_map(|entry| entry.packed.clone());
        let (albedo, surface): (Vec<_>, Vec<_>) = packed.map(<(Pixels, Pixels)>::from).unzip();
        let layer = |pixels: Pixels| Layer::new(pixels.into_image());
        self.stacking
            .spawn(move || [albedo, surface].map(|all| all.into_iter().map(layer).collect()));
    }

    pub fn is_settled(&self) -> bool {
        !self.outdated && self.stacking.outstanding() == 0
    }

    /// Albedo with height, and normal with roughness and occlusion.
    pub fn arrays(&self) -> [Rid; 2] {
        let arrays = self.arrays.each_ref();
        arrays.map(|array| array.as_ref().map_or(Rid::Invalid, TextureArray::rid))
    }

    /// The width of the arrays, in texels.
    pub fn side(&self) -> i32 {
        self.arrays[0].as_ref().map_or(1, |it| it.size().x)
    }

    /// The layer of the arrays that holds `set`.
    pub fn slot(&self, set: &TextureSet) -> Option<usize> {
        let index = self.shown.iter().position(|shown| shown == set)?;
        Some(if is_one_array() { 2 * index } else { index })
    }

    /// The properties of `set` whose textures had no pixels.
    pub fn missing(&self, set: &TextureSet) -> &[&'static str] {
        self.entries
            .iter()
            .find(|entry| entry.set == *set)
            .map_or(&[], |entry| &entry.missing)
    }
}

/// Compatibility is short of samplers and decodes no sRGB, so there the two take turns in one array.
fn is_one_array() -> bool {
    Renderer::current() == Renderer::Compatibility
}

impl PackedSet {
    fn start(set: TextureSet, packing: Packing) -> Self {
        let (work, missing) = set.prepare(packing);
        let mut freshness = Freshness::default();
        set.maps
            .iter()
            .flatten()
            .for_each(|texture| freshness.watch(texture));
        let mut job = Jobs::default();
        job.spawn(work);
        Self {
            set,
            packing,
            freshness,
            missing,
            job,
            packed: None,
        }
    }
}

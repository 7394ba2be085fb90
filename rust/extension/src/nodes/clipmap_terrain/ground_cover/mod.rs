//! What covers the ground: a terrain's layers and maps, turned into the ground shader's uniforms.

mod packer;

use std::sync::{Arc, LazyLock};

use godot::classes::ImageTexture;
use godot::prelude::*;
use terrain_core::ground::textures::{Compression, variation_noise};
use terrain_core::ground::{MAX_GROUND_LAYERS, Rule, RuleIndex};

use crate::binding::problems::Problems;
use crate::binding::threads::Portable;
use crate::platform::workers::Jobs;
use crate::resources::ground_layer::{LayerSettings, built_in};
use crate::servers::pixels::Pixels;
use crate::servers::rid::rid_of;
use crate::servers::uniforms::Uniforms;
use crate::state::cover::{Covering, splat_layers};
use crate::state::viewer;
use packer::Packer;

pub struct GroundCover {
    /// What the uniforms were last set from.
    shown: Option<Arc<Portable<Covering>>>,
    /// Decodes the splat map before the first query or plant needs it.
    decoding: Jobs<()>,
    /// `None` on a server.
    packer: Option<Packer>,
    noise_job: Jobs<Pixels>,
    noise: Option<Gd<ImageTexture>>,
}

fn noise_pixels() -> Pixels {
    Pixels::from(variation_noise()).with_mipmaps()
}

impl Default for GroundCover {
    fn default() -> Self {
        let packer = (!viewer::is_headless()).then(Packer::default);
        let mut noise_job = Jobs::default();
        if packer.is_some() {
            noise_job.spawn(noise_pixels);
        }
        Self {
            shown: None,
            decoding: Jobs::default(),
            packer,
            noise_job,
            noise: None,
        }
    }
}

impl GroundCover {
    pub fn is_settled(&self) -> bool {
        self.noise_job.outstanding() == 0 && self.packer.as_ref().is_none_or(Packer::is_settled)
    }

    /// True when the ground looks different from now on.
    pub fn update(
        &mut self,
        covering: Arc<Portable<Covering>>,
        compression: i32,
        uniforms: &mut Uniforms,
        problems: &mut Problems,
    ) -> bool {
        let compression = problems.choice("texture_compression", compression, &Compression::ALL);
        problems.0.extend_from_slice(&covering.problems.0);
        let layers = &covering.layers;
        let mut repacked = false;
        if let Some(packer) = &mut self.packer {
            repacked = packer.update(layers.iter().map(|layer| &layer.textures), compression);
            for (index, layer) in layers.iter().enumerate() {
                for map in packer.missing(&layer.textures) {
                    problems.add(format!("ground_layers[{index}].{map} has no pixels, and is left out. Check its file."));
                }
            }
        }
        if self.noise_job.has_failed() {
            self.noise_job.spawn(noise_pixels);
        }
        if let Some(noise) = self.noise_job.take() {
            self.noise = ImageTexture::create_from_image(&noise.into_image());
            uniforms.set("_ground_noise", rid_of(self.noise.as_ref()));
        }
        let last = self.shown.replace(covering.clone());
        let last = last.as_ref().map(|it| &it.0);
        if let Some(splat) = &covering.cover.splat
            && last.is_none_or(|it| !Arc::ptr_eq(&it.cover, &covering.cover))
        {
            let picture = splat.picture.clone();
            self.decoding = Jobs::default();
            self.decoding.spawn(move || _ = LazyLock::force(&picture));
        }
        let has_changed = repacked || last.is_none_or(|it| !looks_alike(it, &covering));
        if has_changed {
            publish_maps(&covering, uniforms);
            publish_rule_index(&covering.cover.rules, uniforms);
            self.publish(&covering, uniforms);
        }
        has_changed
    }

    fn publish(&self, covering: &Covering, uniforms: &mut Uniforms) {
        let (layers, cover, is_debug) =
            (&covering.layers, &covering.cover, covering.debug.is_some());
        let Some(packer) = &self.packer else {
            return;
        };
        let absent = LayerSettings::absent();
        let all = || {
            layers
                .iter()
                .chain(std::iter::repeat(&absent))
                .take(MAX_GROUND_LAYERS)
        };
        let vectors = |entry: &dyn Fn(&LayerSettings) -> [f32; 4]| {
            all()
                .map(entry)
                .map(Vector4::from_array)
                .collect::<PackedVector4Array>()
        };
        let color = |layer: &LayerSettings| {
            let waiting = !is_debug && packer.slot(&layer.textures).is_none();
            let stand_in = match (layer.textures.built_in, &layer.textures.maps[0]) {
                (_, Some(_)) if waiting => Color::from_rgb(0.4, 0.4, 0.4),
                (Some(kind), None) if waiting => built_in::average_color(kind),
                _ => Color::WHITE,
            };
            (layer.color * stand_in).with_alpha(layer.roughness)
        };
        let [albedo, surface] = packer.arrays();
        uniforms.set("_ground_albedo", albedo);
        uniforms.set("_ground_surface", surface);
        uniforms.set("_ground_side", packer.side());
        let is_few = cover.rules.len() <= 4 && cover.rules.len() == cover.own_layers();
        uniforms.set("_has_few_layers", is_few);
        let listed = cover.own_layers() * usize::from(covering.debug != Some(false));
        uniforms.set("_listed_layers", (1_i64 << listed) - 1);
        uniforms.set("_debug_weights", is_debug);
        let rules =
            || (0..MAX_GROUND_LAYERS).map(|it| cover.rules.get(it).unwrap_or(&Rule::NOWHERE));
        for (name, part) in [("_rule_scales", 0), ("_rule_biases", 1)] {
            let entries =
                rules().map(|it| Vector4::from_array([it.scale, it.bias][part].to_array()));
            uniforms.set(name, entries.collect::<PackedVector4Array>());
        }
        let strata = all().map(|it| it.strata);
        uniforms.set("_layer_strata", strata.collect::<PackedVector2Array>());
        uniforms.set(
            "_layer_colors",
            all().map(color).collect::<PackedColorArray>(),
        );
        uniforms.set(
            "_layer_textures",
            vectors(&|layer| {
                let slot = packer
                    .slot(&layer.textures)
                    .filter(|_| !is_debug)
                    .map_or(-1.0, |slot| slot as f32);
                let rate = if layer.break_tiling { 1.0 } else { -1.0 } / layer.tile_size;
                [slot, rate, layer.normal_strength, layer.color_variation]
            }),
        );
        let channels = splat_layers(&layers[..cover.own_layers()])
            .map(|layer| layer.map_or(-1, |layer| layer as i32));
        uniforms.set("_splat_layers", Vector4i::from_array(channels));
    }
}

fn looks_alike(one: &Covering, other: &Covering) -> bool {
    std::ptr::eq(one, other)
        || Arc::ptr_eq(&one.cover, &other.cover)
            && (&one.layers, &one.splat_map, &one.color_map)
                == (&other.layers, &other.splat_map, &other.color_map)
            && (one.color_map_strength, one.map_area, one.debug)
                == (other.color_map_strength, other.map_area, other.debug)
}

fn publish_rule_index(rules: &[Rule], uniforms: &mut Uniforms) {
    let RuleIndex { bands, scale, bias } = RuleIndex::of(rules);
    let sets = bands.as_flattened().iter().map(|set| set.cast_signed());
    uniforms.set("_rule_bands", sets.collect::<PackedInt32Array>());
    let place = Vector4::new(scale.x, scale.y, bias.x, bias.y);
    uniforms.set("_rule_band_place", place);
}

fn publish_maps(covering: &Covering, uniforms: &mut Uniforms) {
    let (splat, color) = (covering.splat_map.as_ref(), covering.color_map.as_ref());
    uniforms.set("_splat_map", rid_of(splat));
    uniforms.set("_color_map", rid_of(color));
    let color_strength = color.map_or(0.0, |_| covering.color_map_strength as f32);
    uniforms.set(
        "_map_strengths",
        Vector2::new(splat.is_some().into(), color_strength),
    );
    if let Some(area) = covering.map_area {
        let (corner, rate) = (area.min.as_vec2(), (area.max - area.min).recip().as_vec2());
        uniforms.set(
            "_map_place",
            Vector4::new(corner.x, corner.y, rate.x, rate.y),
        );
    }
}

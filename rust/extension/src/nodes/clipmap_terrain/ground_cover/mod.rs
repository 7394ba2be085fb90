//! What covers the ground: a terrain's layers and maps, turned into the ground shader's uniforms.

mod defaults;
mod maps;
mod packer;

use std::sync::Arc;

use godot::classes::ImageTexture;
use godot::prelude::*;
use terrain_core::field::Field;
use terrain_core::ground::textures::variation_noise;
use terrain_core::ground::{Cover, HeightBands, MAX_GROUND_LAYERS};

use crate::binding::problems::Problems;
use crate::binding::settings::ObjectList;
use crate::platform::workers::Jobs;
use crate::resources::ground_layer::{GroundLayer, LayerSettings};
use crate::servers::pixels::Pixels;
use crate::servers::rid::rid_of;
use crate::servers::uniforms::Uniforms;
use crate::state::viewer;
pub use maps::MapSettings;
use maps::Maps;
use packer::Packer;

pub struct GroundCover {
    layers: Vec<LayerSettings>,
    bands: Option<HeightBands>,
    maps: Maps,
    cover: Arc<Cover>,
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
            layers: Vec::new(),
            bands: None,
            maps: Maps::default(),
            cover: Arc::default(),
            packer,
            noise_job,
            noise: None,
        }
    }
}

impl GroundCover {
    /// The same `Arc` until a rule or the splat map changes.
    pub fn cover(&self) -> Arc<Cover> {
        self.cover.clone()
    }

    pub fn is_settled(&self) -> bool {
        self.noise_job.outstanding() == 0
            && self.maps.is_settled()
            && self.packer.as_ref().is_none_or(Packer::is_settled)
    }

    /// The land as a whole has changed, and the built-in sand and snow may belong elsewhere.
    pub fn survey_again(&mut self) {
        self.bands = None;
    }

    /// True when the ground looks different from now on.
    pub fn update(
        &mut self,
        list: &ObjectList,
        maps: MapSettings,
        flat_shading: bool,
        field: &Field,
        uniforms: &mut Uniforms,
        problems: &mut Problems,
    ) -> bool {
        let mut layers = read_layers(list, problems);
        if layers.is_empty() {
            layers = defaults::layers(
                *self.bands.get_or_insert_with(|| HeightBands::of(field)),
                field.painted_layers(),
                flat_shading,
            );
        }
        let remapped = self.maps.update(maps, field, uniforms, problems);
        let mut repacked = false;
        if let Some(packer) = &mut self.packer {
            repacked = packer.update(layers.iter().map(|layer| &layer.textures));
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
        let has_changed = remapped || repacked || layers != self.layers;
        if has_changed {
            let replaced = splat_layers(&layers) != splat_layers(&self.layers);
            self.layers = layers;
            self.publish(uniforms);
            let rules: Vec<_> = self.layers.iter().map(|layer| layer.rule).collect();
            if remapped || replaced || rules != self.cover.rules {
                self.cover = Arc::new(Cover {
                    masks: vec![None; rules.len()],
                    rules,
                    splat: self.maps.splat(splat_layers(&self.layers)),
                });
            }
        }
        has_changed
    }

    fn publish(&self, uniforms: &mut Uniforms) {
        let Some(packer) = &self.packer else {
            return;
        };
        let absent = LayerSettings::absent();
        let all = || {
            self.layers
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
            let waiting = packer.slot(&layer.textures).is_none();
            let stand_in = match (layer.textures.built_in, &layer.textures.maps[0]) {
                (_, Some(_)) if waiting => Color::from_rgb(0.4, 0.4, 0.4),
                (Some(kind), None) if waiting => defaults::average_color(kind),
                _ => Color::WHITE,
            };
            (layer.color * stand_in).with_alpha(layer.roughness)
        };
        let [albedo, surface] = packer.arrays();
        uniforms.set("_ground_albedo", albedo);
        uniforms.set("_ground_surface", surface);
        uniforms.set("_layer_count", self.layers.len() as i64);
        uniforms.set(
            "_rule_scales",
            vectors(&|layer| layer.rule.scale.to_array()),
        );
        uniforms.set("_rule_biases", vectors(&|layer| layer.rule.bias.to_array()));
        uniforms.set(
            "_layer_colors",
            all().map(color).collect::<PackedColorArray>(),
        );
        uniforms.set(
            "_layer_textures",
            vectors(&|layer| {
                let slot = packer
                    .slot(&layer.textures)
                    .map_or(-1.0, |slot| slot as f32);
                let rate = if layer.break_tiling { 1.0 } else { -1.0 } / layer.tile_size;
                [slot, rate, layer.normal_strength, layer.color_variation]
            }),
        );
        let channels =
            splat_layers(&self.layers).map(|layer| layer.map_or(-1.0, |layer| layer as f32));
        uniforms.set("_splat_layers", Vector4::from_array(channels));
    }
}

fn read_layers(list: &ObjectList, problems: &mut Problems) -> Vec<LayerSettings> {
    let mut layers = Vec::new();
    let mut any = false;
    for (index, layer) in list.items::<GroundLayer>().enumerate() {
        if index == MAX_GROUND_LAYERS {
            problems.add(format!(
                "ground_layers has more than {MAX_GROUND_LAYERS} entries. The rest are left out."
            ));
            break;
        }
        any |= layer.is_some();
        layers.push(match layer {
            Some(layer) => problems.within(
                || format!("ground_layers[{index}]"),
                |problems| layer.bind().read(problems),
            ),
            None => {
                problems.add(format!(
                    "ground_layers[{index}] is not a GroundLayer. Fill it or remove it."
                ));
                LayerSettings::absent()
            }
        });
    }
    if any { layers } else { Vec::new() }
}

/// The layer that each channel of the splat map places.
fn splat_layers(layers: &[LayerSettings]) -> [Option<usize>; 4] {
    let named = layers.iter().any(|layer| layer.splat_channel.is_some());
    std::array::from_fn(|channel| match named {
        true => layers
            .iter()
            .rposition(|layer| layer.splat_channel == Some(channel)),
        // Not alpha, which is 1 all over a picture that has none.
        false => (channel < layers.len().min(3)).then_some(channel),
    })
}

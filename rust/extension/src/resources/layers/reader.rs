//! Turns layers and masks into plain data. It holds one at a time, as they may lead in a circle.

use godot::obj::{Bounds, bounds};
use godot::prelude::*;
use terrain_core::field::{
    Biome, Layer, MAX_SAMPLES_A_POINT, Mask, Measure, Source, Stack, join_tiles,
    sums_unjoined_tiles,
};

use super::curve_layer::CurveLayer;
use super::erosion_layer::ErosionLayer;
use super::height_map_layer::HeightMapLayer;
use super::layer_group::LayerGroup;
use super::terrain_mask::TerrainMask;
use super::{Common, LAYER_CLASSES, LayerClass, NoiseComponent, blend};
use crate::binding::problems::{FILL_IT, Problems};
use crate::binding::settings::ObjectList;
use crate::binding::threads::peek;

/// Masks of masks, and groups in groups. It also ends a mask that leads back to its own layer.
const MAX_DEPTH: usize = 8;
/// Each use of a group counts, as a few that hold one another twice would make millions.
const MAX_GROUPS: usize = 1024;
/// An erosion layer needs the one before it over a wide area, so a third would take minutes to
/// start.
const MAX_EROSIONS: usize = 2;

/// Reads the `mask` property of something that is not a layer.
pub fn read_mask(mask: Option<Gd<Resource>>, problems: &mut Problems) -> Option<Mask> {
    Reader::new(1.0).mask(mask, problems)
}

pub struct Reader {
    cell_size: f64,
    mask_depth: usize,
    /// The groups around what is being read.
    open_groups: Vec<InstanceId>,
    groups_read: usize,
    erosions_read: usize,
    is_in_biome: bool,
}

impl Reader {
    pub fn new(cell_size: f64) -> Self {
        Self {
            cell_size,
            mask_depth: 0,
            open_groups: Vec::new(),
            groups_read: 0,
            erosions_read: 0,
            is_in_biome: false,
        }
    }

    /// Reads a biome's `mask` and `height_layers`.
    pub fn biome(mask: Option<Gd<Resource>>, list: &ObjectList, problems: &mut Problems) -> Biome {
        let (mut reader, mut found) = (Self::new(1.0), Problems::default());
        reader.is_in_biome = true;
        let layers = reader.list(list, &mut found, |_| false);
        for message in found.0 {
            problems.add(match message.starts_with("layers[") {
                true => format!("height_{message}"),
                false => format!("height_layers: {message}"),
            });
        }
        let mask = reader.mask(mask, problems);
        Biome { mask, layers }
    }

    /// Reads a `layers` property. The caller sees to the entries that it `skips`.
    pub fn list(
        &mut self,
        list: &ObjectList,
        problems: &mut Problems,
        skips: impl Fn(&Gd<Resource>) -> bool,
    ) -> Vec<Layer> {
        let mut layers = Vec::new();
        for (index, entry) in list.items::<Resource>().enumerate() {
            let Some(entry) = entry else {
                problems.add(format!("layers[{index}] is empty. {FILL_IT}"));
                continue;
            };
            if skips(&entry) {
                continue;
            }
            let read = |problems: &mut Problems| self.layer(&entry, problems);
            let Some(layer) = problems.within(|| format!("layers[{index}]"), read) else {
                continue;
            };
            let is_plain = layer.mask.is_none() && !matches!(layer.source, Source::Group(_));
            layers.push(layer);
            if !is_plain && Stack::samples_a_point(&layers, self.cell_size) > MAX_SAMPLES_A_POINT {
                problems.add(format!(
                    "layers[{index}] is left out: with its masks of slope, curvature or facing, one height would take over {MAX_SAMPLES_A_POINT} samples. Give such masks one radius, or put their layers into a LayerGroup with one mask."
                ));
                layers.pop();
            }
        }
        let layers = join_tiles(layers);
        if sums_unjoined_tiles(&layers) {
            problems.add(
                "two layers of real land lie on top of each other, so their heights are added. Tiles \
                 lie side by side if they touch, have one coordinate system and have the same \
                 position.",
            );
        }
        layers
    }

    /// `None` for a layer that is disabled or unusable.
    fn layer(&mut self, resource: &Gd<Resource>, problems: &mut Problems) -> Option<Layer> {
        let (source, common) = match_class! { resource.clone(),
            noise @ NoiseComponent => self.source(&noise, problems),
            map @ HeightMapLayer => self.source(&map, problems),
            curve @ CurveLayer => self.source(&curve, problems),
            erosion @ ErosionLayer => self.erosion(&erosion, problems),
            group @ LayerGroup => self.group(&group, problems),
            other => {
                let class = other.get_class();
                problems.add(match class.to_string().as_str() {
                    "SculptLayer" => "SculptLayer cannot be a mask or lie in a group or a biome, and is ignored.".into(),
                    _ => format!("{class} is not a layer. Use one of {LAYER_CLASSES}."),
                });
                None
            }
        }?;
        Some(Layer {
            source,
            blend: blend(common.blend_mode, problems),
            mask: self.mask(common.mask, problems),
        })
    }

    fn source<T>(&self, layer: &Gd<T>, problems: &mut Problems) -> Option<(Source, Common)>
    where
        T: LayerClass + GodotClass + Bounds<Declarer = bounds::DeclUser>,
    {
        peek(layer, |layer| {
            let common = Some(layer.common()).filter(|it| it.enabled)?;
            let source = layer.source(problems)?;
            if self.mask_depth == 0 {
                layer.advise(&source, problems);
            }
            Some((source, common))
        })
    }

    fn erosion(
        &mut self,
        layer: &Gd<ErosionLayer>,
        problems: &mut Problems,
    ) -> Option<(Source, Common)> {
        let (mut source, common) = self.source(layer, problems)?;
        self.erosions_read += 1;
        if self.mask_depth > 0 {
            problems.add("ErosionLayer cannot be in a mask, and is ignored. Use a TerrainMask of flow or sediment.");
            return None;
        } else if self.is_in_biome {
            problems.add("ErosionLayer cannot be in a biome, and is ignored. Put it in the terrain's height_field, with a mask.");
            return None;
        } else if self.erosions_read > MAX_EROSIONS {
            problems.add(format!(
                "ErosionLayer is past the limit of {MAX_EROSIONS} in a field, and is ignored."
            ));
            return None;
        }
        // A group is blended with other ground, on which its rivers would not run downhill.
        if let (Source::Erosion(erosion), [_, ..]) = (&mut source, &self.open_groups[..]) {
            erosion.river_density = 0.0;
        }
        Some((source, common))
    }

    fn group(
        &mut self,
        group: &Gd<LayerGroup>,
        problems: &mut Problems,
    ) -> Option<(Source, Common)> {
        let (list, common) = Some(peek(group, LayerGroup::read)).filter(|it| it.1.enabled)?;
        self.groups_read += 1;
        if self.open_groups.contains(&group.instance_id()) {
            problems.add("LayerGroup contains itself, and is ignored there.");
            return None;
        } else if self.open_groups.len() == MAX_DEPTH || self.groups_read > MAX_GROUPS {
            problems.add(format!(
                "LayerGroup is past the limit of {MAX_DEPTH} deep or {MAX_GROUPS} in all, and is ignored."
            ));
            return None;
        }
        self.open_groups.push(group.instance_id());
        let layers = self.list(&list, problems, |_| false);
        self.open_groups.pop();
        (!layers.is_empty()).then(|| (Source::Group(layers.into()), common))
    }

    fn mask(&mut self, mask: Option<Gd<Resource>>, problems: &mut Problems) -> Option<Mask> {
        let mask = mask?;
        if self.mask_depth == MAX_DEPTH {
            problems.add(format!(
                "mask is nested over {MAX_DEPTH} deep or masks itself, and is ignored."
            ));
            return None;
        }
        self.mask_depth += 1;
        let read = |problems: &mut Problems| match mask.try_cast::<TerrainMask>() {
            Ok(mask) => self.terrain_mask(&mask, problems),
            Err(layer) => self.layer(&layer, problems).map(Mask::of_layer),
        };
        let mask = problems.within(|| "mask".into(), read);
        self.mask_depth -= 1;
        mask
    }

    fn terrain_mask(&mut self, mask: &Gd<TerrainMask>, problems: &mut Problems) -> Option<Mask> {
        let settings = peek(mask, |it| it.read(problems));
        let measure = settings.measure.or_else(|| {
            let layer = settings.layer?;
            let read = |problems: &mut Problems| self.layer(&layer, problems);
            problems.within(|| "layer".into(), read).map(Measure::Layer)
        });
        let own = measure.map(|measure| Mask::new(measure, settings.band));
        own.into_iter()
            .chain(self.mask(settings.mask, problems))
            .reduce(Mask::times)
    }
}

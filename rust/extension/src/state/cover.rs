//! What covers a terrain's ground, as its settings are at this moment.

use std::sync::{Arc, OnceLock};

use godot::classes::Texture2D;
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::field::{Field, Stack};
use terrain_core::ground::{
    ColorMap, Colors, Cover, HeightBands, MAX_GROUND_LAYERS, Splat, mapped_area,
};
use terrain_core::math::{Area, in_reach};
use terrain_core::memo::Memo;

use super::average_colors::AverageColors;
use super::debug_view::DebugView;
use super::map_property::MapProperty;
use super::terrain::TerrainState;
use crate::binding::convert::precise_xz;
use crate::binding::problems::{FILL_IT, Problems};
use crate::binding::settings::{ObjectList, Shared};
use crate::binding::threads::{Portable, peek};
use crate::resources::ground_layer::{GroundLayer, LayerSettings, built_in};

/// A terrain's properties that shape its cover, beside its layers, and what is made of them.
pub struct CoverState {
    pub flat_shading: Shared<bool>,
    pub splat_map: MapProperty,
    pub color_map: MapProperty,
    pub color_map_strength: Shared<f64>,
    pub map_area: Shared<Rect2>,
    reading: Memo<Arc<Portable<Covering>>>,
    /// The heights of the sand and the snow, with the layers that they were found for.
    bands: Mutex<Option<(Stack, HeightBands)>>,
    built_in: OnceLock<Portable<Vec<Gd<GroundLayer>>>>,
    averages: AverageColors,
    pub debug: DebugView,
}

impl Default for CoverState {
    fn default() -> Self {
        Self {
            flat_shading: Shared::default(),
            splat_map: MapProperty::eager(),
            color_map: MapProperty::default(),
            color_map_strength: Shared::new(1.0),
            map_area: Shared::default(),
            reading: Memo::default(),
            bands: Mutex::default(),
            built_in: OnceLock::new(),
            averages: AverageColors::default(),
            debug: DebugView::default(),
        }
    }
}

/// The settings, checked.
#[derive(Clone)]
pub struct Covering {
    /// The terrain's own, or the built-in ones if it has none. Then those of its biomes.
    pub layers: Vec<LayerSettings>,
    /// Empty with the built-in layers.
    resources: Vec<Option<Gd<GroundLayer>>>,
    biome_resources: Vec<Option<Gd<GroundLayer>>>,
    /// The same `Arc` until the places of the layers change.
    pub cover: Arc<Cover>,
    /// The maps that can be used, and the area that they cover.
    pub splat_map: Option<Gd<Texture2D>>,
    pub color_map: Option<Gd<Texture2D>>,
    pub color_map_strength: f64,
    pub map_area: Option<Area>,
    pub problems: Problems,
    /// `Some` in a debug view: whether it shows paint.
    pub debug: Option<bool>,
}

impl CoverState {
    pub(super) fn poll(&self) {
        self.reading.poll();
    }

    /// Whether there is a splat map, and a colour map.
    pub fn has_maps(&self) -> [bool; 2] {
        [&self.splat_map, &self.color_map].map(|it| it.get().is_some())
    }

    pub fn colors(&self, covering: &Covering) -> Colors {
        self.color_map.catch_up();
        let area = covering.color_map.as_ref().and(covering.map_area);
        Colors {
            layers: (covering.layers.iter())
                .map(|it| self.averages.of(it))
                .collect(),
            map: area.and_then(|area| {
                Some(ColorMap {
                    picture: self.color_map.picture()?,
                    area,
                    strength: covering.color_map_strength as f32,
                })
            }),
        }
    }

    /// What stands for the built-in layers.
    pub(super) fn built_in(&self) -> &[Gd<GroundLayer>] {
        &(self
            .built_in
            .get_or_init(|| Portable(built_in::resources(false))))
        .0
    }

    fn bands(&self, field: &Field) -> HeightBands {
        let mut known = self.bands.lock();
        known.take_if(|(layers, _)| *layers != field.layers);
        known
            .get_or_insert_with(|| (field.layers.clone(), HeightBands::of(field)))
            .1
    }

    fn read(&self, terrain: &TerrainState, last: Option<&Arc<Cover>>) -> Covering {
        let (field, listed) = (&terrain.field(), terrain.world.listed());
        let (mut problems, seed) = (
            listed.problems.clone(),
            terrain.world.seed.get().cast_unsigned(),
        );
        let place = |layer: &mut LayerSettings| built_in::place(layer, || self.bands(field), field);
        let (resources, mut layers) = read_layers(&terrain.ground_layers, 0, seed, &mut problems);
        layers.iter_mut().for_each(place);
        if layers.is_empty() {
            layers = built_in::layers(self.bands(field), field, self.flat_shading.get());
        }
        let splat_map = self.splat_map.usable("splat_map", &mut problems);
        let color_map = self.color_map.usable("color_map", &mut problems);
        let has_map = splat_map.is_some() || color_map.is_some();
        let map_area = has_map
            .then(|| read_area(self.map_area.get(), field, &mut problems))
            .flatten();
        let [splat_map, color_map] =
            [splat_map, color_map].map(|it| it.filter(|_| map_area.is_some()));
        let splat = splat_map.as_ref().zip(map_area).and_then(|(_, area)| {
            Some(Splat {
                picture: self.splat_map.picture_at_once()?,
                area,
                layers: splat_layers(&layers),
            })
        });
        let mut cover = Cover {
            rules: layers.iter().map(|it| it.rule).collect(),
            masks: layers.iter().map(|it| it.mask.clone()).collect(),
            biomes: Vec::new(),
            splat,
            is_flat_shaded: self.flat_shading.get(),
        };
        let mut biome_resources = Vec::new();
        for (index, biome) in listed.biomes.iter().enumerate() {
            let read = |found: &mut _| read_layers(&biome.ground_layers, layers.len(), seed, found);
            let (resources, mut own) = biome.within(&mut problems, read);
            own.iter_mut().for_each(place);
            own.iter()
                .for_each(|it| cover.add_to_biome(index, it.rule, it.mask.clone()));
            biome_resources.extend(resources);
            layers.extend(own);
        }
        let strength = self.color_map_strength.get();
        Covering {
            cover: last
                .filter(|it| is_same(it, &cover))
                .cloned()
                .unwrap_or_else(|| Arc::new(cover)),
            color_map_strength: problems.number("color_map_strength", strength, 0.0..=1.0, 1.0),
            layers,
            resources,
            biome_resources,
            splat_map,
            color_map,
            map_area,
            problems,
            debug: None,
        }
    }
}

pub(super) fn is_same(one: &Cover, other: &Cover) -> bool {
    let splat = |it: &Cover| {
        it.splat
            .as_ref()
            .map(|it| (Arc::as_ptr(&it.picture), it.area, it.layers))
    };
    (&one.rules, &one.masks, &one.biomes, one.is_flat_shaded)
        == (
            &other.rules,
            &other.masks,
            &other.biomes,
            other.is_flat_shaded,
        )
        && splat(one) == splat(other)
}

impl TerrainState {
    /// The same `Arc` until a setting or the ground changes.
    pub fn covering(&self) -> Arc<Portable<Covering>> {
        self.covering.splat_map.fetch_if_unknown();
        self.covering.reading.get(|last| {
            let last = last.as_ref().map(|it| &it.cover);
            Arc::new(Portable(self.covering.read(self, last)))
        })
    }

    /// [`Self::covering`] for those who sample it.
    pub fn queried_covering(&self) -> Arc<Portable<Covering>> {
        self.covering.splat_map.catch_up();
        self.covering()
    }

    /// Which ground layer shows where. The same `Arc` until that changes.
    pub fn cover(&self) -> Arc<Cover> {
        self.covering().cover.clone()
    }

    /// The resource for an index of `covering`. `None` for an empty entry of the list.
    pub fn ground_layer(&self, covering: &Covering, index: usize) -> Option<Gd<GroundLayer>> {
        if let Some(index) = index.checked_sub(covering.cover.own_layers()) {
            return covering.biome_resources.get(index)?.clone();
        } else if !covering.resources.is_empty() {
            return covering.resources.get(index)?.clone();
        }
        self.covering.built_in().get(index).cloned()
    }
}

/// Both are empty if the list has no layer. `before` layers have been read from other lists.
fn read_layers(
    list: &ObjectList,
    before: usize,
    seed: u64,
    problems: &mut Problems,
) -> (Vec<Option<Gd<GroundLayer>>>, Vec<LayerSettings>) {
    let mut resources: Vec<_> = list.items::<GroundLayer>().collect();
    if before + resources.len() > MAX_GROUND_LAYERS {
        resources.truncate(MAX_GROUND_LAYERS - before);
        problems.add(match before {
            0 => format!("ground_layers has more than {MAX_GROUND_LAYERS} entries. The rest are left out."),
            _ => format!("ground_layers takes the terrain past {MAX_GROUND_LAYERS} layers in all. The rest are left out."),
        });
    }
    let read = |(index, layer): (usize, &Option<Gd<GroundLayer>>)| match layer {
        Some(layer) => problems.within(
            || format!("ground_layers[{index}]"),
            |problems| peek(layer, |it| it.read(problems)),
        ),
        None => {
            problems.add(format!(
                "ground_layers[{index}] is not a GroundLayer. {FILL_IT}"
            ));
            LayerSettings::absent()
        }
    };
    let mut layers: Vec<LayerSettings> = resources.iter().enumerate().map(read).collect();
    layers
        .iter_mut()
        .flat_map(|it| &mut it.mask)
        .for_each(|it| it.reseed(seed));
    match resources.iter().any(Option::is_some) {
        true => (resources, layers),
        false => Default::default(),
    }
}

/// The layer that each channel of the splat map places.
pub fn splat_layers(layers: &[LayerSettings]) -> [Option<usize>; 4] {
    let named = layers.iter().any(|layer| layer.splat_channel.is_some());
    std::array::from_fn(|channel| match named {
        true => layers
            .iter()
            .rposition(|layer| layer.splat_channel == Some(channel)),
        // Not alpha, which is 1 all over a picture that has none.
        false => (channel < layers.len().min(3)).then_some(channel),
    })
}

fn read_area(rect: Rect2, field: &Field, problems: &mut Problems) -> Option<Area> {
    let [min, max] = [rect.position, rect.end()].map(precise_xz);
    let area = if rect.size == Vector2::ZERO {
        mapped_area(field)
    } else {
        Some(Area { min, max })
    };
    let area = area
        .filter(|area| in_reach(area.min) && in_reach(area.max) && area.min.cmplt(area.max).all());
    if area.is_none() {
        problems.add("map_area must be the rectangle that splat_map and color_map cover, unless the field has a HeightMapLayer.");
    }
    area
}

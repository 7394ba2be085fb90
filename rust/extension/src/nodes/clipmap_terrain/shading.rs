//! Normals, canopies, masks, paint and tint on the GPU. They share an array, because shaders are short of samplers.

use std::sync::Arc;

use godot::prelude::*;
use terrain_core::clipmap::{
    CellArea, CellPoint, ChannelChange, Channels, NORMAL_REACH, Pyramid, Samples, Shape,
};
use terrain_core::field::Field;
use terrain_core::ground::Cover;

use crate::platform::workers;
use crate::servers::pixels::Pixels;
use crate::servers::texture_array::{Texel, TextureArray};
use crate::servers::uniforms::Uniforms;
use crate::state::scatters::{CANOPY_UNIFORMS, Canopy, MAX_CANOPIES};

pub struct Shading {
    shape: Shape,
    /// What the channels were last chosen for, with what the field had painted.
    chosen_for: Option<(Arc<Cover>, Painted)>,
    canopies: Vec<Canopy>,
    current: Tiles,
    /// Shown until `current`, whose channels lie otherwise, is as fine.
    outgrown: Option<Tiles>,
    is_published: bool,
}

/// A bit for each ground layer that is painted, and whether there is tint and wetness.
#[derive(Clone, Copy, Default, PartialEq)]
struct Painted(u32, [bool; 2]);

impl Painted {
    fn of(field: &Field) -> Self {
        Self(field.painted_set(), [field.has_tint(), field.has_wetness()])
    }
}

struct Tiles {
    channels: Arc<Channels>,
    pyramid: Pyramid<Pixels>,
    texture: TextureArray,
}

impl Tiles {
    fn new(shape: Shape, channels: Channels) -> Self {
        let (levels, side) = (shape.normal_levels(), shape.resolution as i32 + 1);
        let pyramid = Pyramid::new(&workers::streamer(), levels, shape.resolution).seen_in(shape);
        let size = Vector2i::new(side * channels.squares() as i32, side);
        Self {
            texture: TextureArray::empty(size, pyramid.layers(), Texel::FourBytes),
            channels: Arc::new(channels),
            pyramid,
        }
    }

    fn finest(&self, viewer: CellPoint) -> Option<usize> {
        (self.pyramid).finest(viewer, |level| {
            self.pyramid.tiles_near(level, viewer, NORMAL_REACH)
        })
    }
}

impl Shading {
    pub fn new(shape: Shape, field: &Field, cover: &Cover) -> Self {
        Self {
            shape,
            chosen_for: None,
            canopies: Vec::new(),
            current: Tiles::new(shape, Channels::of(field, cover)),
            outgrown: None,
            is_published: false,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.current.pyramid.is_settled()
    }

    /// Whether every level has its tiles with the newest channels.
    pub fn has_all_tiles(&self, viewer: CellPoint) -> bool {
        self.current.finest(viewer) == Some(0)
    }

    /// For a change of the ground in `cells`, after which it is `field`.
    pub fn invalidate(&mut self, cells: CellArea, field: &Field) {
        let is_painted = Painted::of(field) != Painted::default();
        self.make_again(cells, field.cell_size, is_painted);
    }

    fn make_again(&mut self, cells: CellArea, cell_size: f64, is_painted: bool) {
        let reach = self.current.channels.reach(cell_size) / cell_size;
        let has_paint = is_painted || self.current.channels.has_means();
        (self.current.pyramid).invalidate(
            CellArea(cells.0.grown(reach)),
            2 + usize::from(!self.canopies.is_empty()),
            has_paint,
        );
    }

    pub fn set_canopies(&mut self, canopies: &[Canopy], cell_size: f64) {
        let old = std::mem::replace(&mut self.canopies, canopies.to_vec());
        self.chosen_for.take_if(|_| old.len() != canopies.len());
        for (new, old) in canopies
            .iter()
            .zip(old)
            .filter(|it| !Arc::ptr_eq(&it.0.rules, &it.1.rules))
        {
            self.chosen_for = None;
            for area in new.rules.changes_since(&old.rules, &[], cell_size) {
                self.make_again(CellArea::from_metres(area, cell_size), cell_size, false);
            }
        }
    }

    pub fn follow(&mut self, samples: &Arc<Samples>, cover: &Arc<Cover>, viewer: CellPoint) {
        self.choose_channels(&samples.field, cover);
        let (size, tiles) = (self.current.texture.size(), &mut self.current);
        tiles.pyramid.follow(
            viewer,
            |key, pixels| tiles.texture.store(key.layer(), pixels),
            |key| {
                let (samples, channels) = (samples.clone(), tiles.channels.clone());
                move || Texel::FourBytes.pixels(size, channels.tile(&samples, key).as_flattened())
            },
        );
    }

    fn choose_channels(&mut self, field: &Field, cover: &Arc<Cover>) {
        let painted = Painted::of(field);
        if (self.chosen_for.as_ref()).is_some_and(|it| Arc::ptr_eq(&it.0, cover) && it.1 == painted)
        {
            return;
        }
        (self.chosen_for, self.is_published) = (Some((cover.clone(), painted)), false);
        let canopies = Vec::from_iter(self.canopies.iter().map(|it| it.rules.clone()));
        let (channels, change) = self.current.channels.next(field, cover, &canopies);
        if change == ChannelChange::Unreadable {
            let mut old = std::mem::replace(&mut self.current, Tiles::new(self.shape, channels));
            old.pyramid.stop();
            self.outgrown.get_or_insert(old);
            return;
        }
        self.current.channels = Arc::new(channels);
        if change == ChannelChange::Outdated {
            self.current
                .pyramid
                .invalidate(CellArea::EVERYWHERE, 0, false);
        }
    }

    /// Hands the shader the best tiles that there are, and gives their finest level.
    pub fn show(&mut self, viewer: CellPoint, uniforms: &mut Uniforms) -> Option<usize> {
        let fineness = |it: &Tiles| it.finest(viewer).map(std::cmp::Reverse);
        let replaced = (self.outgrown).take_if(|old| fineness(old) <= fineness(&self.current));
        let shown = self.outgrown.as_ref().unwrap_or(&self.current);
        if !std::mem::replace(&mut self.is_published, true) || replaced.is_some() {
            let channels = &shown.channels;
            let table = channels.table().into_iter().flatten();
            let wanted = &self.current.channels;
            let awaited = wanted.masked_set() & !channels.masked_set()
                | wanted.biome_set() & !channels.biome_set();
            uniforms.set("_normals", shown.texture.rid());
            uniforms.set("_shading_squares", channels.squares() as i64);
            uniforms.set("_layer_channels", table.collect::<PackedInt32Array>());
            uniforms.set("_masked_layers", channels.masked_set());
            uniforms.set("_painted_layers", channels.painted_set());
            uniforms.set("_layers_awaiting_masks", awaited);
            let [tint, wetness] = channels
                .tint_channels()
                .map(|it| it.map_or(-1, |it| it as i32));
            uniforms.set("_tint_channels", Vector2i::new(tint, wetness));
        }
        let count = Some(self.canopies.len()).filter(|&it| it == shown.channels.canopies.len());
        uniforms.set("_canopy_count", count.unwrap_or(0) as i64);
        if let Some(start) = self.canopies.iter().map(|it| it.start).reduce(f32::min) {
            uniforms.set("_canopy_start", start);
            for (index, name) in CANOPY_UNIFORMS.into_iter().enumerate() {
                let entry = |at: usize| {
                    self.canopies
                        .get(at)
                        .map_or(Vector4::ZERO, |it| it.look[index])
                };
                uniforms.set(
                    name,
                    (0..MAX_CANOPIES).map(entry).collect::<PackedVector4Array>(),
                );
            }
        }
        shown.finest(viewer)
    }
}

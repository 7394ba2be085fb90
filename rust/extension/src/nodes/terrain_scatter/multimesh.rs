//! One batch of plants in the rendering server, and the pool that its MultiMesh returns to.

use glam::{DVec3, Vec2, Vec3};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::{MultimeshTransformFormat, ShadowCastingSetting};
use godot::prelude::*;
use terrain_core::orthographic::{Eye, Spread};
use terrain_core::plants::fern::level_at;
use terrain_core::scatter::{BAND, Batch, Form, Format};

use super::design::Look;
use crate::binding::convert::engine;
use crate::servers::rid::rid_of;
use crate::state::ground::Ground;

/// Spare MultiMeshes that are kept, and the most numbers in them all. The engine holds each five times.
const MAX_SPARES: usize = 256;
const MAX_SPARE_FLOATS: usize = 2 << 20;

/// A batch whose buffer a worker has moved into the engine's form, which spares the main thread a copy.
pub struct Packed {
    pub batch: Batch,
    buffer: PackedFloat32Array,
}

// SAFETY: each value holds the only reference to its array, and arrays belong to no thread.
unsafe impl Send for Packed {}

impl Packed {
    pub fn new(mut batch: Batch) -> Self {
        Self {
            buffer: std::mem::take(&mut batch.buffer)[..].into(),
            batch,
        }
    }
}

/// A MultiMesh of a fixed size, and the instance that shows it.
struct Slot {
    multimesh: Rid,
    instance: Rid,
    format: Format,
    floats: usize,
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut server = RenderingServer::singleton();
        server.free_rid(self.instance);
        server.free_rid(self.multimesh);
    }
}

impl Slot {
    /// Up to twice the size, as padding a buffer is far quicker than making a MultiMesh.
    fn fits(&self, packed: &Packed) -> bool {
        let floats = packed.buffer.len();
        self.format == packed.batch.format && (floats..=2 * floats).contains(&self.floats)
    }

    fn new(packed: &Packed, scenario: Rid) -> Self {
        let (format, floats) = (packed.batch.format, packed.buffer.len());
        let mut server = RenderingServer::singleton();
        let (multimesh, count) = (server.multimesh_create(), floats / format.floats());
        server
            .multimesh_allocate_data_ex(
                multimesh,
                count as i32,
                MultimeshTransformFormat::TRANSFORM_3D,
            )
            .color_format(format == Format::Colored)
            .custom_data_format(format != Format::Plain)
            .done();
        // This makes the server keep a copy of the buffer. Without one, each change of mesh would
        // stall to read it back from the graphics card.
        if format != Format::Card {
            server.multimesh_instance_set_transform(multimesh, 0, Transform3D::IDENTITY);
        }
        let instance = server.instance_create2(multimesh, scenario);
        server.instance_set_visible(instance, false);
        Self {
            multimesh,
            instance,
            format,
            floats,
        }
    }

    /// The server wants a mesh even for a MultiMesh that is not shown yet.
    fn set_mesh(&self, look: &Look, level: usize) {
        RenderingServer::singleton()
            .multimesh_set_mesh(self.multimesh, look.levels[level].get_rid());
    }
}

#[derive(Default)]
pub struct Pool {
    spares: Vec<Slot>,
    floats: usize,
    /// Batches that spares have been made for.
    stocked: usize,
}

impl Pool {
    /// Makes spares during the first load. Travel needs nearly twice the MultiMeshes, and making
    /// one can take 1 ms.
    fn stock(&mut self, packed: &Packed, look: &Look, scenario: Rid) {
        if self.stocked < MAX_SPARES && self.floats + 2 * packed.buffer.len() <= MAX_SPARE_FLOATS {
            self.stocked += 1;
            for _ in 0..2 {
                let slot = Slot::new(packed, scenario);
                slot.set_mesh(look, 0);
                self.keep(slot);
            }
        }
    }

    pub fn end_stocking(&mut self) {
        self.stocked = MAX_SPARES;
    }

    pub fn clear(&mut self) {
        (self.spares, self.floats) = Default::default();
    }

    fn take(&mut self, packed: &Packed, scenario: Rid) -> Slot {
        let spares = self.spares.iter().enumerate().rev();
        let fitting = spares.filter(|(_, slot)| slot.fits(packed));
        match fitting.min_by_key(|(_, slot)| slot.floats) {
            Some((index, _)) => self.remove(index),
            None => Slot::new(packed, scenario),
        }
    }

    pub fn give(&mut self, mut drawn: Drawn) {
        drawn.hide();
        if drawn.slot.floats <= MAX_SPARE_FLOATS / 64 {
            self.keep(drawn.slot);
        }
    }

    fn keep(&mut self, slot: Slot) {
        self.floats += slot.floats;
        self.spares.push(slot);
        while self.spares.len() > MAX_SPARES || self.floats > MAX_SPARE_FLOATS {
            self.remove(0);
        }
    }

    fn remove(&mut self, index: usize) -> Slot {
        self.floats -= self.spares[index].floats;
        self.spares.remove(index)
    }
}

/// What the server was last told, for the things that follow the viewer.
#[derive(Clone, Copy, Default)]
struct Shown {
    count: usize,
    level: Option<usize>,
    casts: Option<bool>,
}

/// What all batches are shown for.
pub struct View<'a> {
    pub forms: &'a [Form],
    pub looks: &'a [Look],
    pub ground: &'a Ground,
    pub viewers: &'a [DVec3],
    /// How far the viewers may be by the time that batches are next shown.
    pub slack: f32,
    pub spread: Option<Spread>,
    /// False while plain batches cannot be faded in time.
    pub fades: bool,
}

pub struct Drawn {
    pub batch: Batch,
    /// Of whole plants. Empty for those that a shader fades.
    buffer: PackedFloat32Array,
    slot: Slot,
    shown: Shown,
    /// Whether the server has the current look and place.
    styled: bool,
    /// Whether the server has the batch's transforms.
    filled: bool,
    /// The viewer that a plain batch was last shrunk for, unless all of it is whole.
    shrunk_for: Option<Eye>,
    /// Whether that faded its plants, or only kept them to their range.
    faded: bool,
}

impl Drawn {
    pub fn new(mut packed: Packed, looks: &[Look], scenario: Rid, pool: &mut Pool) -> Self {
        let look = &looks[packed.batch.form];
        // Chunks of impostors are large, and seldom change.
        if packed.batch.format != Format::Card {
            pool.stock(&packed, look, scenario);
        }
        let slot = pool.take(&packed, scenario);
        let floats = packed.buffer.len();
        if floats < slot.floats {
            packed.buffer.resize(slot.floats);
            packed.buffer.as_mut_slice()[floats..].fill(0.0);
        }
        let mut drawn = Self {
            slot,
            filled: packed.batch.format != Format::Plain,
            batch: packed.batch,
            buffer: packed.buffer,
            shown: Shown::default(),
            styled: false,
            shrunk_for: None,
            faded: false,
        };
        // First, as a new mesh makes the server read a buffer back that it has no copy of.
        drawn.restyle(look);
        if drawn.filled {
            let buffer = std::mem::take(&mut drawn.buffer);
            // A box of ours spares the server a pass over every transform.
            drawn.bound(Vec2::ZERO);
            RenderingServer::singleton().multimesh_set_buffer(drawn.slot.multimesh, &buffer);
        }
        drawn
    }

    pub fn count(&self) -> usize {
        self.shown.count
    }

    /// Lets go of the old look's mesh at once, as that is about to be freed.
    pub fn restyle(&mut self, look: &Look) {
        self.slot.set_mesh(look, 0);
        self.styled = false;
    }

    pub fn hide(&mut self) {
        if std::mem::take(&mut self.shown.count) > 0 {
            RenderingServer::singleton().instance_set_visible(self.slot.instance, false);
        }
    }

    /// The nearest viewer, relative to the batch's anchor.
    pub fn eye(&self, view: &View) -> Eye {
        let eye = |it: &DVec3| Eye {
            position: (it - self.batch.anchor).as_vec3(),
            spread: view.spread,
        };
        let eyes = view.viewers.iter().map(eye);
        let nearest = eyes.min_by(|&a, &b| self.batch.nearest(a).total_cmp(&self.batch.nearest(b)));
        nearest.unwrap_or(Vec3::INFINITY.into())
    }

    pub fn show(&mut self, view: &View) {
        let (form, look) = (&view.forms[self.batch.form], &view.looks[self.batch.form]);
        let viewer = self.eye(view);
        let (nearest, slack) = (self.batch.nearest(viewer), view.slack);
        let casts = nearest < look.shadow_distance * (1.0 + BAND);
        let is_in_range = form.is_near
            || form.shows_between(nearest - slack, self.batch.farthest(viewer) + slack);
        let count = if is_in_range && (casts || !form.is_shadow) {
            self.batch.showing(nearest)
        } else {
            0
        };
        if count == 0 {
            return self.hide();
        }
        if !self.styled {
            self.style(look, view.ground);
        }
        if !self.filled || self.shrunk_for.is_some() && self.faded && !view.fades {
            self.shrink(view);
        }
        // Most batches have nothing to tell it in a frame.
        let (server, slot) = (RenderingServer::singleton, &self.slot);
        let level = level_at(nearest, look.detail_distance).min(look.levels.len() - 1);
        if self.shown.level.replace(level) != Some(level) {
            slot.set_mesh(look, level);
        }
        if self.shown.casts.replace(casts) != Some(casts) {
            let setting = match casts {
                true => ShadowCastingSetting::from_ord(look.shadows.ord()),
                false => ShadowCastingSetting::OFF,
            };
            server().instance_geometry_set_cast_shadows_setting(slot.instance, setting);
        }
        if self.shown.count == 0 {
            server().instance_set_visible(slot.instance, true);
        }
        if std::mem::replace(&mut self.shown.count, count) != count {
            server().multimesh_set_visible_instances(slot.multimesh, count as i32);
        }
    }

    fn bound(&self, reach: Vec2) {
        let [low, high] = self.batch.bounds(reach).map(engine);
        let bounds = Aabb::new(low, high - low).abs();
        RenderingServer::singleton().multimesh_set_custom_aabb(self.slot.multimesh, bounds);
    }

    fn style(&mut self, look: &Look, ground: &Ground) {
        let (mut server, instance) = (RenderingServer::singleton(), self.slot.instance);

        self.bound(look.reach);
        let place = Transform3D::new(
            Basis::from_scale(engine(self.batch.mirror())),
            ground.to_world(self.batch.anchor),
        );
        server.instance_set_transform(instance, place);
        server.instance_teleport(instance);
        server.instance_set_layer_mask(instance, look.layers);
        server.instance_geometry_set_lod_bias(instance, look.lod_bias);
        server.instance_geometry_set_material_override(instance, rid_of(look.material.as_ref()));
        server.instance_geometry_set_material_overlay(instance, rid_of(look.overlay.as_ref()));
        (self.styled, self.shown.level, self.shown.casts) = (true, None, None);
    }

    /// How far the viewer has moved since this was shrunk, if that changes any plant.
    pub fn lag(&self, view: &View) -> f32 {
        if self.slot.format != Format::Plain || self.shown.count == 0 {
            return 0.0;
        }
        let (form, viewer) = (&view.forms[self.batch.form], self.eye(view));
        match self.shrunk_for {
            _ if !view.fades && form.range == [0.0, f32::INFINITY] => 0.0,
            Some(then) if self.faded == view.fades => self.batch.shift(then, viewer),
            None if self.batch.is_whole(form, viewer) => 0.0,
            _ => f32::INFINITY,
        }
    }

    /// Fades a plain mesh by its transforms, which works with any material.
    pub fn shrink(&mut self, view: &View) {
        let (mut buffer, form) = (self.buffer.clone(), &view.forms[self.batch.form]);
        self.shrunk_for = Some(self.eye(view)).filter(|&it| !self.batch.is_whole(form, it));
        if let Some(viewer) = self.shrunk_for {
            self.batch
                .shrink(form, viewer, view.fades, buffer.as_mut_slice());
        }
        RenderingServer::singleton().multimesh_set_buffer(self.slot.multimesh, &buffer);
        (self.filled, self.faded) = (true, view.fades);
    }
}

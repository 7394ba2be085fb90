//! One batch of plants in the rendering server.

use glam::{DVec3, Vec2, Vec3};
use godot::classes::RenderingServer;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::prelude::*;
use terrain_core::orthographic::{Eye, Spread};
use terrain_core::plants::fern::level_at;
use terrain_core::scatter::{BAND, Batch, Form, Format};

use super::design::Look;
use super::pool::{Packed, Pool, Slot};
use crate::binding::convert::engine;
use crate::servers::rid::rid_of;
use crate::state::ground::Ground;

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
    /// The transforms at full size. Empty for a batch that a shader fades.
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

    pub fn return_to(mut self, pool: &mut Pool) {
        self.hide();
        pool.give(self.slot);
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

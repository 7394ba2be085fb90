//! The shadows of mountains and the sky light of valleys, on their way to `light.gdshaderinc`.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3};
use godot::classes::Engine;
use godot::prelude::*;
use terrain_core::light::{MAX_CASCADES, Outlook, Place, Relief, SIDE, strides};

use super::surroundings::Sun;
use crate::binding::convert::engine;
use crate::platform::workers::Jobs;
use crate::servers::pixels::Pixels;
use crate::servers::texture_array::{Texel, TextureArray};
use crate::servers::uniforms::Uniforms;
use crate::state::ground::Ground;

/// The radians that the sun moves before its shadows follow. Their edges are many times as wide.
const SUN_STEP: f32 = 0.001_5;
/// A sun that moves farther in one frame has been set somewhere else.
const SUN_JUMP: f32 = 0.015;
/// While the shadows lag behind the sun by less than this, a cascade is uploaded only once in
/// `EASY_FRAMES`.
const SUN_LAG: f32 = 0.04;
const EASY_FRAMES: u64 = 3;

type Pictures = VecDeque<(usize, Place, Pixels)>;

pub struct Settings {
    pub sun: Option<Sun>,
    pub sky_occlusion: f32,
    /// Metres of ground that are drawn around the viewer.
    pub reach: f64,
}

#[derive(Default)]
pub struct FarLight {
    relief: Relief,
    /// What the last job was for.
    asked: Option<Outlook>,
    job: Jobs<(Relief, Pictures)>,
    /// At most one is uploaded in a frame.
    waiting: Pictures,
    uploaded_in: u64,
    /// With the place of each layer that is filled.
    texture: Option<(TextureArray, Vec<Option<Place>>)>,
    /// Whether work is outstanding, other than for a sun that is on its way across the sky.
    is_behind: bool,
    /// Whether the sun has jumped since the last job began.
    has_sun_jumped: bool,
    /// The direction to the sun as it was last seen. `jumped_in` is the frame of its last jump,
    /// while it keeps jumping.
    seen: Option<Vec3>,
    jumped_in: Option<u64>,
    /// What the shader's uniforms were last set from.
    published: Option<(DVec3, Vec<Option<Place>>)>,
    shown_sun: Vec3,
}

fn differ(one: Option<Vec3>, other: Option<Vec3>, radians: f32) -> bool {
    one.zip(other)
        .map_or(one != other, |(a, b)| a.distance(b) > radians)
}

impl FarLight {
    pub fn is_settled(&self) -> bool {
        !self.is_behind && !self.has_sun_jumped
    }

    pub fn follow(
        &mut self,
        ground: &Ground,
        viewer: DVec2,
        settings: Settings,
        uniforms: &mut Uniforms,
    ) {
        let sun = settings.sun.map(|it| it.direction);
        if sun.is_none() && settings.sky_occlusion == 0.0 {
            uniforms.set("_light_cascades", 0);
            uniforms.set("_light_map", Rid::Invalid);
            return *self = Self::default();
        }
        let frame = Engine::singleton().get_process_frames();
        if self.job.has_failed() {
            self.asked = None;
        }
        if let Some((relief, pictures)) = self.job.take() {
            (self.relief, self.waiting) = (relief, pictures);
        }
        let lags = (self.asked.as_ref()).is_some_and(|it| differ(it.sun, sun, SUN_LAG));
        let is_urgent = lags || !self.is_settled();
        let interval = if is_urgent { 1 } else { EASY_FRAMES };
        if frame >= self.uploaded_in + interval {
            self.uploaded_in = frame;
            self.upload();
        }
        self.notice_jumps(sun, frame);

        let outlook = Outlook {
            field: ground.field.clone(),
            strides: strides(settings.reach, ground.field.cell_size),
            viewer,
            sun,
        };
        let is_busy = self.job.outstanding() > 0 || !self.waiting.is_empty();
        let has_new_land = !self.asked.as_ref().is_some_and(|it| {
            Arc::ptr_eq(&it.field, &outlook.field)
                && it.strides == outlook.strides
                && (is_busy || self.relief.suits(viewer))
        });
        let has_new_sun = (self.asked.as_ref()).is_some_and(|it| differ(it.sun, sun, SUN_STEP));
        if !is_busy {
            self.is_behind = std::mem::take(&mut self.has_sun_jumped) && has_new_sun;
            if has_new_land || has_new_sun {
                self.start(outlook);
            }
        }
        self.is_behind |= has_new_land;
        self.publish(ground, viewer, &settings, uniforms);
    }

    /// The shadows never catch up with a sun that jumps in every frame. So only its first jump and
    /// its coming to rest make the terrain unsettled.
    fn notice_jumps(&mut self, sun: Option<Vec3>, frame: u64) {
        if differ(std::mem::replace(&mut self.seen, sun), sun, SUN_JUMP) {
            self.has_sun_jumped |= self.jumped_in.replace(frame).is_none_or(|it| it == frame);
        } else if self.jumped_in.take_if(|it| *it + 1 < frame).is_some() {
            self.has_sun_jumped |=
                (self.asked.as_ref()).is_some_and(|it| differ(it.sun, sun, SUN_JUMP));
        }
    }

    fn start(&mut self, outlook: Outlook) {
        self.asked = Some(outlook.clone());
        let mut relief = self.relief.clone();
        self.job.spawn(move || {
            let pictures = relief.update(&outlook).into_iter().map(|it| {
                let size = Vector2i::splat(SIDE as i32);
                (
                    it.cascade,
                    it.place,
                    Texel::FourHalves.pixels(size, bytemuck::cast_slice(&it.texels)),
                )
            });
            let pictures = pictures.collect();
            (relief, pictures)
        });
    }

    fn upload(&mut self) {
        let Some((cascade, place, pixels)) = self.waiting.pop_front() else {
            return;
        };
        let count = self.relief.cascades();
        self.texture.take_if(|it| it.1.len() != count);
        let (texture, places) = self.texture.get_or_insert_with(|| {
            let size = Vector2i::splat(SIDE as i32);
            (
                TextureArray::empty(size, count, Texel::FourHalves),
                vec![None; count],
            )
        });
        texture.store(cascade, pixels);
        places[cascade] = Some(place);
    }

    fn publish(
        &mut self,
        ground: &Ground,
        viewer: DVec2,
        settings: &Settings,
        uniforms: &mut Uniforms,
    ) {
        let Some((texture, places)) = &self.texture else {
            return;
        };

        let finest = places[0].filter(|_| places.iter().all(Option::is_some));
        if self
            .published
            .as_ref()
            .is_none_or(|it| (it.0, &it.1) != (ground.origin, places))
        {
            self.published = Some((ground.origin, places.clone()));
            let entry = |at: usize| {
                let place = places.get(at).copied().flatten().unwrap_or_default();
                let Vector3 { x, y, z } = ground.to_world_at(place.middle, place.height);
                Vector4::new(x, y, z, place.spacing as f32)
            };
            uniforms.set("_light_map", texture.rid());
            uniforms.set("_light_cascades", finest.map_or(0, |_| places.len() as i64));
            uniforms.set(
                "_light_places",
                (0..MAX_CASCADES).map(entry).collect::<PackedVector4Array>(),
            );
        }
        // Both move in steps, as each change touches every material.
        if let Some(finest) = finest {
            let center = finest.held((viewer / finest.spacing).round() * finest.spacing);
            uniforms.set("_light_center", ground.to_world_at(center, 0.0));
        }
        let sun = settings.sun.unwrap_or_default();
        if sun.direction.distance(self.shown_sun) > SUN_JUMP {
            self.shown_sun = sun.direction;
        }
        uniforms.set("_light_sun", engine(self.shown_sun));
        uniforms.set(
            "_light_strengths",
            Vector2::new(sun.shadow_opacity, settings.sky_occlusion),
        );
    }
}

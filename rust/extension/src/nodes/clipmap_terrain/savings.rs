//! What a piece may leave out in this frame, as it would not show.

use glam::{DVec2, DVec3};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{Material, MeshInstance3D};
use godot::prelude::*;
use terrain_core::clipmap::{ShadowRange, THINNING_PIXELS};
use terrain_core::math::Area;

use super::look::Look;
use super::materials::Materials;
use super::piece::{Measure, Style};
use super::surroundings::{Surroundings, Views};
use crate::binding::convert::plain;
use crate::servers::rid::rid_of;
use crate::state::ground::Ground;

/// The LOD biases of a piece that is always thinned and of one that never is. Zero and infinity
/// could give NaN.
const LOD_BIASES: [f32; 2] = [1e-9, 1e20];
/// Metres around the viewer in which a hole may lead to a tunnel, through which casters would sink.
const TUNNEL_REACH: f64 = 500.0;

/// The savings that the terrain's settings allow.
#[derive(Clone, Copy)]
pub struct Allowed {
    pub thinning: bool,
    pub casters: bool,
}

pub struct Savings {
    /// Whether coarser meshes stand in for the ground in shadow maps.
    pub has_casters: bool,
    /// The greatest `mesh_lod_threshold` of the views, unless every triangle must stay.
    lod_threshold: Option<f32>,
    is_orthographic: bool,
    /// As a global height.
    sea_level: Option<f32>,
    /// Where the suns' shadow maps end, and the material for ground that no shadow map reaches.
    distant: Option<(ShadowRange, Rid, Gd<Material>)>,
    /// What lamps and probes with shadows reach. Ground there casts and takes shadows in full.
    local_shadows: Vec<Aabb>,
}

impl Savings {
    pub fn new(
        node: &Gd<MeshInstance3D>,
        look: &Look,
        allowed: Allowed,
        (ground, viewer): (&Ground, DVec2),
        surroundings: &Surroundings,
        materials: &mut Materials,
    ) -> Self {
        let (views, depths) = (Views::of(node), surroundings.suns.shadow_depths(node));
        let is_built_in = look.material.is_none();
        let depth = depths.iter().copied().reduce(f32::max);
        let range = (views.eyes).zip(depth.filter(|it| is_built_in && it.is_finite()));
        // A margin says that the user's shader moves vertices.
        let is_in_place = look.cull_margin <= 0.0;
        let is_thinned = allowed.thinning && is_built_in && is_in_place;
        let sea_level = ground.field.layers.sea_level();
        Self {
            has_casters: allowed.casters
                && is_in_place
                && look.shadows == ShadowCastingSetting::ON
                && depths.len() == 1
                && !(ground.field).may_have_holes_in(Area::around(viewer, TUNNEL_REACH)),
            lod_threshold: is_thinned.then_some(views.lod_threshold),
            is_orthographic: views.is_orthographic,
            sea_level: sea_level.map(|it| ground.to_world(DVec3::Y * f64::from(it)).y),
            distant: range.map(|(eyes, depth)| {
                let material = materials.distant();
                (ShadowRange { eyes, depth }, material.get_rid(), material)
            }),
            local_shadows: surroundings.local_shadows(),
        }
    }

    pub fn distant_material(&self) -> Option<Gd<Material>> {
        self.distant.as_ref().map(|it| it.2.clone())
    }

    pub fn style(&self, look: &Look, measure: Measure) -> Style {
        let Measure { bounds, bend, .. } = measure;
        let is_local = self.local_shadows.iter().any(|it| it.intersects(bounds));
        let (min, max) = (plain(bounds.position), plain(bounds.end()));
        let distant = (self.distant.as_ref()).filter(|it| !is_local && !it.0.reaches(min, max));
        let shadows = match self.has_casters && !is_local && !measure.has_crease {
            true => ShadowCastingSetting::OFF,
            false => look.shadows,
        };
        // On a gentle beach the least change of height moves the shore far.
        let has_shore = self
            .sea_level
            .is_some_and(|it| (min.y..=max.y).contains(&it));
        // Shadow passes choose their meshes as if the camera had perspective, and so far too coarsely.
        let is_misjudged = self.is_orthographic && shadows != ShadowCastingSetting::OFF;
        let threshold = self.lod_threshold.filter(|_| !has_shore && !is_misjudged);
        let lod_bias = threshold.map_or(f32::INFINITY, |it| bend * it.max(1.0) / THINNING_PIXELS);
        Style {
            material: distant.map_or_else(|| rid_of(look.material.as_ref()), |it| it.1),
            shadows,
            lod_bias: lod_bias.clamp(LOD_BIASES[0], LOD_BIASES[1]),
        }
    }
}

pub fn caster_style(look: &Look) -> Style {
    Style {
        material: rid_of(look.material.as_ref()),
        shadows: look.shadows,
        lod_bias: LOD_BIASES[1],
    }
}

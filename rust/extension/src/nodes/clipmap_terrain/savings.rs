//! What a piece may leave out in this frame, as it would not show.

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::prelude::*;
use terrain_core::clipmap::{ShadowRange, THINNING_PIXELS};

use super::look::Look;
use super::piece::Style;
use crate::binding::convert::plain;
use crate::servers::rid::rid_of;

/// For a piece that is always thinned, and one that never is. Zero and infinity would give NaN at some distances.
const LOD_BIASES: [f32; 2] = [1e-9, 1e20];

pub struct Savings<'a> {
    /// The greatest `mesh_lod_threshold` of the views, unless every triangle must stay.
    pub lod_threshold: Option<f32>,
    /// Whether coarser meshes stand in for the ground in shadow maps.
    pub has_casters: bool,
    /// Where the suns' shadow maps end, and the material for ground that no shadow map reaches.
    pub distant: Option<(ShadowRange, Rid)>,
    /// What lamps and probes with shadows reach. Ground there is drawn in full.
    pub local_shadows: &'a [Aabb],
}

impl Savings<'_> {
    pub fn style(&self, look: &Look, bounds: Aabb, bend: f32) -> Style {
        let is_local = self.local_shadows.iter().any(|it| it.intersects(bounds));
        let (min, max) = (plain(bounds.position), plain(bounds.end()));
        let distant = (self.distant.as_ref()).filter(|it| !is_local && !it.0.reaches(min, max));
        let lod_bias = self
            .lod_threshold
            .map_or(f32::INFINITY, |it| bend * it.max(1.0) / THINNING_PIXELS);
        Style {
            material: distant.map_or_else(|| rid_of(look.material.as_ref()), |it| it.1),
            shadows: match self.has_casters && !is_local {
                true => ShadowCastingSetting::OFF,
                false => look.shadows,
            },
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

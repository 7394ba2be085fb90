//! Where the lamps are: those with shadows, and all for the renderers that light a mesh with only a few.

use std::collections::BTreeSet;

use godot::classes::{Light3D, MeshInstance3D, ProjectSettings, ReflectionProbe, VisualInstance3D};
use godot::prelude::*;
use terrain_core::clipmap::Lamps;

use super::{cells, is_beside};
use crate::servers::renderer::Renderer;
use crate::state::ground::Ground;

const KINDS: [&str; 2] = ["OmniLight3D", "SpotLight3D"];
/// Seconds between two looks at the lamps, which do not signal that they have moved.
const INTERVAL: f64 = 0.5;
/// Metres that a lamp with shadows may move in that time.
const STRAYING: f32 = 15.0;

pub struct LampList {
    known: BTreeSet<InstanceId>,
    /// Of each kind, for one mesh. Forward+ has none.
    limit: Option<usize>,
    /// What those with shadows reach, and the probes that capture shadows.
    pub shadowed: Vec<Aabb>,
    /// In seconds.
    pub until_read: f64,
}

impl Default for LampList {
    fn default() -> Self {
        let setting = "rendering/limits/opengl/max_lights_per_object";
        let setting = ProjectSettings::singleton().get_setting_with_override(setting);
        Self {
            known: BTreeSet::new(),
            limit: match Renderer::current() {
                Renderer::ForwardPlus => None,
                Renderer::Mobile => Some(8),
                Renderer::Compatibility => setting.try_to::<u32>().ok().map(|it| it as usize),
            },
            shadowed: Vec::new(),
            until_read: 0.0,
        }
    }
}

impl LampList {
    pub fn consider(&mut self, node: &Gd<Node>) {
        if KINDS.iter().any(|&class| node.is_class(class)) || node.is_class("ReflectionProbe") {
            self.known.insert(node.instance_id());
            self.until_read = 0.0;
        }
    }

    /// `None` when it is not yet time to look again.
    pub fn read(
        &mut self,
        terrain: &Gd<MeshInstance3D>,
        ground: &Ground,
        delta: f64,
    ) -> Option<Lamps> {
        self.until_read -= delta;
        if self.until_read > 0.0 {
            return None;
        }
        self.until_read = INTERVAL;
        self.known.retain(|id| id.lookup_validity());
        self.shadowed.clear();
        let (mut kinds, limit) = ([Vec::new(), Vec::new()], self.limit.unwrap_or(usize::MAX));
        for &id in &self.known {
            let node = Gd::<VisualInstance3D>::from_instance_id(id);
            let has_shadows = match node.clone().try_cast::<Light3D>() {
                Ok(light) => light.has_shadow(),
                Err(other) => other
                    .try_cast::<ReflectionProbe>()
                    .is_ok_and(|it| it.are_shadows_enabled()),
            };
            let is_counted = self.known.len() > limit;
            if !((has_shadows || is_counted)
                && is_beside(&node, terrain)
                && node.is_visible_in_tree())
            {
                continue;
            }
            let bounds = node.get_global_transform() * node.get_aabb();
            self.shadowed
                .extend(has_shadows.then(|| bounds.grow(STRAYING)));
            if let Some(kind) = KINDS.iter().position(|&class| node.is_class(class)) {
                // The centre's box is a metre larger than its mesh.
                kinds[kind].push(cells(bounds.grow(1.0), ground));
            }
        }
        for lamps in kinds.iter_mut().filter(|lamps| lamps.len() <= limit) {
            lamps.clear();
        }
        Some(Lamps { kinds, limit })
    }
}

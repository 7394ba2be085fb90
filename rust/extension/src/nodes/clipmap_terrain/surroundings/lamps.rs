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

pub struct LampList {
    known: BTreeSet<InstanceId>,
    /// The most lamps of each kind that can light one mesh. Forward+ has no limit.
    limit: Option<usize>,
    /// Those with shadows, and the probes that capture shadows. They are looked at in every frame.
    shadowed: Vec<InstanceId>,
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

    pub fn local_shadows(&self) -> Vec<Aabb> {
        let nodes = self
            .shadowed
            .iter()
            .filter_map(|&id| Gd::try_from_instance_id(id).ok());
        Vec::from_iter(nodes.filter_map(|it| reach(&it)))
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
            self.shadowed
                .extend((has_shadows && is_beside(&node, terrain)).then_some(id));
            if self.known.len() > limit
                && let Some(kind) = KINDS.iter().position(|&class| node.is_class(class))
                && is_beside(&node, terrain)
                && let Some(bounds) = reach(&node)
            {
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

fn reach(node: &Gd<VisualInstance3D>) -> Option<Aabb> {
    let is_shown = node.is_inside_tree() && node.is_visible_in_tree();
    is_shown.then(|| node.get_global_transform() * node.get_aabb())
}

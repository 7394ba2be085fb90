//! Where the lamps are, for the renderers that light a mesh with only a few.

use std::collections::BTreeSet;

use godot::classes::{Light3D, MeshInstance3D, ProjectSettings};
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
    /// Of each kind, for one mesh. Forward+ has none.
    limit: Option<usize>,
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
            until_read: 0.0,
        }
    }
}

impl LampList {
    pub fn consider(&mut self, node: &Gd<Node>) {
        if self.limit.is_some() && node.clone().try_cast::<Light3D>().is_ok() {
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
        let limit = self.limit.filter(|_| self.until_read <= 0.0)?;
        self.until_read = INTERVAL;
        self.known.retain(|id| id.lookup_validity());
        let mut kinds = [Vec::new(), Vec::new()];
        for &id in self.known.iter().filter(|_| self.known.len() > limit) {
            let light = Gd::<Light3D>::from_instance_id(id);
            if let Some(kind) = KINDS.iter().position(|&class| light.is_class(class))
                && is_beside(&light, terrain)
                && light.is_visible_in_tree()
            {
                let bounds = light.get_global_transform() * light.get_aabb();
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

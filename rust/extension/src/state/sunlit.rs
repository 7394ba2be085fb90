//! A plant's own material, in the far light of whichever terrain shares its world.

use std::sync::{Arc, Weak};

use glam::DVec3;
use godot::classes::ShaderMaterial;
use godot::prelude::*;

use super::scatters;
use super::terrain::{Terrain, TerrainState};

/// Reset it on leaving the tree.
#[derive(Default)]
pub struct Sunlit(Option<(Weak<TerrainState>, InstanceId)>);

impl Sunlit {
    /// Call it in every frame. Gives where that terrain lies in the world.
    pub fn follow(&mut self, node: &Node3D, material: &Gd<ShaderMaterial>) -> Option<DVec3> {
        let id = material.instance_id_unchecked();
        let known = self
            .0
            .as_ref()
            .filter(|it| it.1 == id)
            .and_then(|it| it.0.upgrade());
        let terrain = known.filter(|it| it.is_in_tree()).or_else(|| {
            let found = Self::find(node);
            *self = Self(found.as_ref().map(|it| (Arc::downgrade(it), id)));
            found
        })?;
        terrain.supply_light(material);
        Some(terrain.origin(&terrain.node()))
    }

    fn find(node: &Node3D) -> Option<Terrain> {
        // In split screen a world has several, and a scatter supplies its children from its own.
        let terrains = match scatters::above(node) {
            Some(scatter) => Vec::from_iter(scatters::terrain_of(scatter)),
            None => TerrainState::all(),
        };
        let mut terrains = terrains
            .into_iter()
            .filter(|it| it.is_in_tree() && node.is_inside_tree());
        terrains.find(|it| it.node().get_world_3d() == node.get_world_3d())
    }
}

impl Drop for Sunlit {
    fn drop(&mut self) {
        if let Some((terrain, material)) = self.0.take() {
            terrain
                .upgrade()
                .filter(|it| it.is_in_tree())
                .inspect(|it| it.release(material));
        }
    }
}

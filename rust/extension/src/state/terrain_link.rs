//! How a node with a `terrain` property finds its terrain.

use std::sync::{Arc, Weak};

use godot::classes::MeshInstance3D;
use godot::meta::ClassId;
use godot::meta::shape::{ClassHeritage, GodotShape};
use godot::prelude::*;
use godot::register::property::{Export, Var};

use super::biomes::BiomeState;
use super::terrain::{Terrain, TerrainState};
use crate::binding::settings::{NodeRef, var_through_accessors};
use crate::binding::tree::ancestors;

pub const NO_TERRAIN: &str = "terrain is empty, and no ancestor or sibling is a ClipmapTerrain. Set it, or move this node below one.";

/// An exported `ClipmapTerrain`. It names that class to Godot, so that no node has to import it.
#[derive(Default)]
pub struct TerrainRef(NodeRef<MeshInstance3D>);

fn terrain_class() -> ClassId {
    ClassId::new_dynamic("ClipmapTerrain")
}

impl TerrainRef {
    pub fn get(&self) -> Option<Gd<MeshInstance3D>> {
        self.0.get()
    }

    pub fn set(&mut self, node: Option<Gd<MeshInstance3D>>) {
        match node {
            Some(node) if !node.is_class("ClipmapTerrain") => {
                godot_error!("terrain must be a ClipmapTerrain, not {node}. It stays as it was.");
            }
            node => self.0.set(node),
        }
    }

    /// The state of the chosen terrain, even if that is in no tree.
    pub fn state(&self) -> Option<Terrain> {
        TerrainState::of(self.get()?.instance_id())
    }

    /// [`Self::state`], or else the nearest to `node`.
    pub fn or_nearest(&self, node: &Node) -> Option<Terrain> {
        self.state().or_else(|| nearest(node))
    }
}

impl GodotConvert for TerrainRef {
    type Via = Option<Gd<MeshInstance3D>>;

    fn godot_shape() -> GodotShape {
        GodotShape::Class {
            class_id: terrain_class(),
            heritage: ClassHeritage::Node,
            is_nullable: true,
        }
    }
}

impl Var for TerrainRef {
    var_through_accessors!();
}

impl Export for TerrainRef {
    fn as_node_class() -> Option<ClassId> {
        Some(terrain_class())
    }
}

/// Remembers what it found, and the biome around the node, whose terrain may change. Reset it on leaving the tree.
#[derive(Default)]
pub struct TerrainLink(Weak<TerrainState>, Option<Weak<BiomeState>>);

impl TerrainLink {
    /// `chosen`, or else the nearest terrain among the ancestors of `node`, or else its siblings.
    pub fn resolve(&mut self, node: &Node, chosen: &TerrainRef) -> Option<Terrain> {
        let usable = |terrain: &Terrain| terrain.is_in_tree();
        if let Some(terrain) = chosen.state() {
            return Some(terrain).filter(usable);
        }
        let biome = self.1.as_ref().and_then(Weak::upgrade);
        let known = biome.map_or_else(|| self.0.upgrade(), |it| it.terrain());
        known.filter(usable).or_else(|| {
            self.1 = BiomeState::around(node).as_ref().map(Arc::downgrade);
            let terrain = nearest(node).filter(usable)?;
            self.0 = Arc::downgrade(&terrain);
            Some(terrain)
        })
    }

    /// [`Self::resolve`], or else a sibling of an ancestor: a house may stand anywhere in its level.
    pub fn resolve_in_level(&mut self, node: &Node, chosen: &TerrainRef) -> Option<Terrain> {
        self.resolve(node, chosen).or_else(|| {
            let mut above = ancestors(node).take_while(|it| !it.is_class("Viewport"));
            above.find_map(|it| self.resolve(&it, chosen))
        })
    }
}

fn nearest(node: &Node) -> Option<Terrain> {
    let parent = node.get_parent()?;
    ancestors(node)
        .map(|it| it.instance_id())
        .find_map(|id| TerrainState::of(id).or_else(|| BiomeState::of(id)?.terrain()))
        .or_else(|| {
            // There are few terrains, and a node may have thousands of siblings.
            let terrains = TerrainState::all().into_iter().filter(|it| it.is_in_tree());
            let siblings = terrains.filter(|it| it.node().get_parent().as_ref() == Some(&parent));
            siblings.min_by_key(|it| it.node().get_index())
        })
}

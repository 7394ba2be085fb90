//! How a node with a `terrain` property finds its terrain.

use godot::prelude::*;

use crate::binding::settings::NodeRef;
use crate::nodes::clipmap_terrain::ClipmapTerrain;

use super::terrain::Terrain;

pub type TerrainRef = NodeRef<ClipmapTerrain>;

pub const NO_TERRAIN: &str = "terrain is empty, and no ancestor or sibling is a ClipmapTerrain. Set it, or move this node below one.";

/// Remembers what it found, as a node may have thousands of siblings. Reset it on leaving the tree.
#[derive(Default)]
pub struct TerrainLink(NodeRef<ClipmapTerrain>);

impl TerrainLink {
    /// `chosen`, or else the nearest terrain among the ancestors of `node`, or else its siblings.
    pub fn resolve(&mut self, node: &Node, chosen: &TerrainRef) -> Option<Terrain> {
        let usable = |terrain: &Gd<ClipmapTerrain>| terrain.is_inside_tree();
        if let Some(terrain) = chosen.get() {
            return Some(terrain).filter(usable).map(Terrain);
        }
        if !self.0.get().as_ref().is_some_and(usable) {
            self.0.set(nearest(node));
        }
        self.0.get().filter(usable).map(Terrain)
    }
}

fn nearest(node: &Node) -> Option<Gd<ClipmapTerrain>> {
    let parent = node.get_parent()?;
    let siblings = (0..parent.get_child_count()).filter_map(|index| parent.get_child(index));
    let ancestors = std::iter::successors(Some(parent.clone()), |node| node.get_parent());
    ancestors
        .chain(siblings)
        .find_map(|node| node.try_cast().ok())
}

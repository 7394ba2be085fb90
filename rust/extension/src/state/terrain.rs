//! A terrain as other nodes hold it.

use std::sync::Arc;

use godot::classes::{MeshInstance3D, ShaderMaterial};
use godot::prelude::*;
use terrain_core::ground::Cover;

use super::ground::Ground;
use crate::nodes::clipmap_terrain::ClipmapTerrain;

#[derive(Clone, PartialEq)]
pub struct Terrain(pub Gd<ClipmapTerrain>);

impl Terrain {
    pub fn of(node: InstanceId) -> Option<Self> {
        Gd::try_from_instance_id(node).ok().map(Self)
    }
    pub fn id(&self) -> InstanceId {
        self.0.instance_id()
    }
    pub fn node(&self) -> Gd<MeshInstance3D> {
        self.0.clone().upcast()
    }
    pub fn ground(&self) -> Ground {
        self.0.bind().ground()
    }
    pub fn cover(&self) -> Arc<Cover> {
        self.0.bind().cover()
    }
    pub fn has_maps(&self) -> [bool; 2] {
        self.0.bind().has_maps()
    }
    pub fn supply(&self, material: &Gd<ShaderMaterial>) {
        self.0.clone().bind_mut().supply(material)
    }
    pub fn release(&self, material: InstanceId) {
        self.0.clone().bind_mut().release(material)
    }
    pub fn delay_captures(&self) {
        self.0.clone().bind_mut().delay_captures()
    }
}

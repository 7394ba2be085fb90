//! A mesh node that the renderer draws with other materials than the node has, so that nothing in
//! the scene changes and nothing of the blend is saved.

use godot::classes::{
    GeometryInstance3D, Material, Mesh, MeshInstance3D, MultiMesh, MultiMeshInstance3D,
    RenderingServer,
};
use godot::prelude::*;

use super::multimesh::MeshOverride;
use super::outsiders::Outsiders;
use crate::blending::Blender;
use crate::servers::rid::rid_of;

/// What a node draws by itself.
#[derive(Default, PartialEq)]
struct Own {
    mesh: Option<Gd<Mesh>>,
    multimesh: Option<Gd<MultiMesh>>,
    /// The material in effect on each surface.
    materials: Vec<Option<Gd<Material>>>,
    overridden: bool,
    /// Whether it needs another mesh in a MultiMesh that is drawn outside the blend too.
    is_shared: bool,
}

impl Own {
    fn of(node: &Gd<GeometryInstance3D>, outsiders: &mut Outsiders) -> Self {
        let single = node.clone().try_cast::<MeshInstance3D>().ok();
        let multimesh = node
            .clone()
            .try_cast::<MultiMeshInstance3D>()
            .ok()
            .and_then(|node| node.get_multimesh());
        let mesh = single
            .as_ref()
            .and_then(|node| node.get_mesh())
            .or_else(|| multimesh.as_ref()?.get_mesh());
        let whole = node.get_material_override();
        let material = |surface| match &single {
            Some(node) => node.get_active_material(surface),
            None => whole
                .clone()
                .or_else(|| mesh.as_ref()?.surface_get_material(surface)),
        };
        let materials = (0..mesh.as_ref().map_or(0, |mesh| mesh.get_surface_count()))
            .map(material)
            .collect();
        let mut own = Self {
            mesh,
            multimesh,
            materials,
            overridden: whole.is_some(),
            is_shared: false,
        };
        own.is_shared = !own.is_uniform() && own.multimesh.iter().any(|it| outsiders.draw(it));
        own
    }

    /// Whether one material for the whole node will do.
    fn is_uniform(&self) -> bool {
        self.overridden || self.materials.len() == 1
    }
}

pub struct MaterialOverride {
    node: Gd<GeometryInstance3D>,
    own: Own,
    mesh: Option<MeshOverride>,
    /// Held for as long as the renderer uses them.
    materials: Vec<Gd<Material>>,
}

impl MaterialOverride {
    pub fn new(node: Gd<GeometryInstance3D>) -> Self {
        Self {
            node,
            own: Own::default(),
            materials: Vec::new(),
            mesh: None,
        }
    }

    /// Catches up with the node's mesh and materials.
    pub fn update(&mut self, blender: &mut Blender, outsiders: &mut Outsiders) {
        let own = Own::of(&self.node, outsiders);
        if own != self.own {
            self.replace(own, blender);
        }
        self.mesh.iter_mut().for_each(MeshOverride::follow);
    }

    fn replace(&mut self, own: Own, blender: &mut Blender) {
        self.restore();
        self.materials = own
            .materials
            .iter()
            .map(|material| blender.material(material.clone()))
            .collect();
        let (mut server, instance) = (RenderingServer::singleton(), self.node.get_instance());
        match (&own.mesh, &own.multimesh, self.materials.first()) {
            (_, _, Some(material)) if own.is_uniform() => {
                server.instance_geometry_set_material_override(instance, material.get_rid())
            }
            (Some(mesh), Some(multimesh), _) => {
                let (node, mesh) = (self.node.clone(), Blender::mesh_with(mesh, &self.materials));
                self.mesh = Some(MeshOverride::new(
                    node,
                    multimesh.clone(),
                    mesh,
                    own.is_shared,
                ));
            }
            _ => {
                for (surface, material) in (0..).zip(&self.materials) {
                    server.instance_set_surface_override_material(
                        instance,
                        surface,
                        material.get_rid(),
                    );
                }
            }
        }
        self.own = own;
    }

    fn restore(&mut self) {
        let mut server = RenderingServer::singleton();
        self.mesh = None;
        if !self.node.is_instance_valid() || self.materials.is_empty() {
            return;
        }

        let instance = self.node.get_instance();
        server.instance_geometry_set_material_override(
            instance,
            rid_of(self.node.get_material_override().as_ref()),
        );
        if let Ok(node) = self.node.clone().try_cast::<MeshInstance3D>() {
            for surface in 0..node.get_surface_override_material_count() {
                server.instance_set_surface_override_material(
                    instance,
                    surface,
                    rid_of(node.get_surface_override_material(surface).as_ref()),
                );
            }
        }
    }
}

impl Drop for MaterialOverride {
    fn drop(&mut self) {
        self.restore();
    }
}

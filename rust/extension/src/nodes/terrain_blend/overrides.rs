//! A mesh node that the renderer draws with other materials than the node has, so that nothing in
//! the scene changes and nothing of the blend is saved.

use godot::classes::{
    ArrayMesh, GeometryInstance3D, Material, Mesh, MeshInstance3D, MultiMesh, MultiMeshInstance3D,
    RenderingServer,
};
use godot::prelude::*;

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
}

impl Own {
    fn of(node: &Gd<GeometryInstance3D>) -> Self {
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
        Self {
            mesh,
            multimesh,
            materials,
            overridden: whole.is_some(),
        }
    }

    /// Whether one material for the whole node will do.
    fn is_uniform(&self) -> bool {
        self.overridden || self.materials.len() == 1
    }
}

pub struct MaterialOverride {
    node: Gd<GeometryInstance3D>,
    own: Own,
    /// Held for as long as the renderer uses them.
    materials: Vec<Gd<Material>>,
    mesh: Option<Gd<ArrayMesh>>,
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
    pub fn update(&mut self, blender: &mut Blender) {
        let own = Own::of(&self.node);
        if own == self.own {
            return;
        }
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
                let copy = self.mesh.insert(Blender::mesh_with(mesh, &self.materials));
                server.multimesh_set_mesh(multimesh.get_rid(), copy.get_rid());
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
        if let (Some(_copy), Some(multimesh)) = (self.mesh.take(), &self.own.multimesh) {
            server.multimesh_set_mesh(multimesh.get_rid(), rid_of(multimesh.get_mesh().as_ref()));
        }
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

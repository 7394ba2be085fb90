//! The children that a scatter copies, and how each is drawn.

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{
    CollisionObject3D, CollisionShape3D, Material, Mesh, MeshInstance3D, PhysicsBody3D,
    PhysicsServer3D, RenderingServer, Shape3D,
};
use godot::prelude::*;
use terrain_core::scatter::Format;

use super::exclusions::within;
use crate::blending::Blender;
use crate::state::scattered::{Scattered, ShaderPlant};

/// A kind is numbered in 16 bits, and each costs draw calls.
const MAX_KINDS: usize = 256;

pub fn children(scatter: &Node3D) -> Vec<Gd<MeshInstance3D>> {
    let meshes = scatter.get_children();
    let meshes = meshes
        .iter_shared()
        .filter_map(|it| it.try_cast::<MeshInstance3D>().ok());
    meshes
        .filter(|it| it.get_mesh().is_some())
        .take(MAX_KINDS)
        .collect()
}

/// A child's collision shapes, placed in its own space.
pub fn shapes(child: &Gd<MeshInstance3D>) -> Vec<(Gd<Shape3D>, Transform3D)> {
    let place = |shape: &Gd<CollisionShape3D>| {
        let chain = std::iter::successors(Some(shape.clone().upcast::<Node3D>()), |it| {
            it.get_parent_node_3d()
        });
        let chain = chain.take_while(|it| it.instance_id() != child.instance_id());
        chain.fold(Transform3D::IDENTITY, |below, it| {
            it.get_transform() * below
        })
    };
    let shapes = within::<CollisionShape3D>(child.clone().upcast());
    let enabled = shapes.iter().filter(|it| !it.is_disabled());
    enabled
        .filter_map(|it| Some((it.get_shape()?, place(it))))
        .collect()
}

/// The radius of ground that a child takes up: a tree's trunk if it has a shape, or else its mesh.
pub fn girth(child: &Gd<MeshInstance3D>) -> f32 {
    let bounds = shapes(child)
        .into_iter()
        .filter_map(|(shape, place)| Some(place * shape.get_debug_mesh()?.get_aabb()))
        .reduce(|all, one| all.merge(one));
    let turned = Transform3D::new(child.get_basis(), Vector3::ZERO);
    let bounds = turned * bounds.unwrap_or_else(|| child.get_aabb());
    let far = bounds.position.abs().coord_max(bounds.end().abs());
    far.x.max(far.z).min(1000.0)
}

/// How the copies of a child are drawn.
#[derive(Clone, PartialEq)]
pub struct Look {
    /// A mesh for each level of detail.
    pub levels: Vec<Gd<Mesh>>,
    pub detail_distance: f32,
    /// From a copy's origin to the end of its mesh, at the largest scale.
    pub reach: f32,
    pub material: Option<Gd<Material>>,
    pub overlay: Option<Gd<Material>>,
    pub layers: u32,
    pub shadows: ShadowCastingSetting,
    pub lod_bias: f32,
}

type Surfaces = Vec<Option<Gd<Material>>>;

/// A child that is kept from being drawn or solid itself, until this is dropped.
pub struct Template {
    node: Gd<MeshInstance3D>,
    fern: Option<DynGd<MeshInstance3D, dyn ShaderPlant>>,
    /// A copy of a mesh with other materials, since a MultiMesh cannot override single surfaces.
    overridden_mesh: Option<(Gd<Mesh>, Surfaces, Gd<Mesh>)>,
}

impl Template {
    pub fn new(node: Gd<MeshInstance3D>) -> Self {
        Self {
            fern: node.clone().try_dynify().ok(),
            node,
            overridden_mesh: None,
        }
    }

    pub fn node(&self) -> &Gd<MeshInstance3D> {
        &self.node
    }

    pub fn format(&self) -> Format {
        match self.fern {
            Some(_) => Format::Fern,
            None => Format::Plain,
        }
    }

    /// The names of the meshes below the child, which its copies lack.
    pub fn meshes_left_out(&self) -> Vec<StringName> {
        if self.node.get_child_count() == 0 {
            return Vec::new();
        }
        let meshes = within::<MeshInstance3D>(self.node.clone().upcast());
        meshes[1..].iter().map(|it| it.get_name()).collect()
    }

    /// In the servers only, so that nothing about the node changes or is saved.
    pub fn withdraw(&self, withdrawn: bool) {
        let visible = !withdrawn && self.node.is_visible_in_tree();
        RenderingServer::singleton().instance_set_visible(self.node.get_instance(), visible);
        if self.node.get_child_count() == 0 {
            return;
        }
        for body in within::<PhysicsBody3D>(self.node.clone().upcast()) {
            let body: Gd<CollisionObject3D> = body.upcast();
            let [layer, mask] = [body.get_collision_layer(), body.get_collision_mask()]
                .map(|bits| if withdrawn { 0 } else { bits });
            let mut server = PhysicsServer3D::singleton();
            // Asking first would wait for a physics thread.
            server.body_set_collision_layer(body.get_rid(), layer);
            server.body_set_collision_mask(body.get_rid(), mask);
        }
    }

    /// A plant with a shader of its own gets its meshes from [`Self::follow_shader`].
    pub fn look(&mut self, largest_scale: f32, blender: Option<&mut Blender>) -> Option<Look> {
        let node = self.node.clone();
        let mut surfaces: Surfaces = (0..node.get_surface_override_material_count())
            .map(|surface| node.get_surface_override_material(surface))
            .collect();
        let mut material = node.get_material_override();
        if let Some(blender) = blender.filter(|_| self.fern.is_none()) {
            material = None;
            for (surface, entry) in surfaces.iter_mut().enumerate() {
                *entry = Some(blender.material(node.get_active_material(surface as i32)));
            }
        }
        if let [only] = &surfaces[..] {
            material = material.or(only.clone());
        }
        let levels = match self.fern {
            Some(_) => Vec::new(),
            None if material.is_some() => vec![node.get_mesh()?],
            None => vec![self.with_materials(node.get_mesh()?, surfaces)],
        };
        Some(Look {
            levels,
            detail_distance: f32::INFINITY,
            reach: self.reach(largest_scale) + node.get_extra_cull_margin(),
            material,
            overlay: node.get_material_overlay(),
            layers: node.get_layer_mask(),
            shadows: node.get_cast_shadows_setting(),
            lod_bias: node.get_lod_bias(),
        })
    }

    /// For every frame, as such a plant fades by the viewer's place.
    pub fn follow_shader(&mut self, mut look: Look, scattered: &Scattered) -> Option<Look> {
        if let Some(fern) = &mut self.fern {
            let mut fern = fern.dyn_bind_mut();
            fern.set_scattered(Some(scattered));
            (look.levels, look.detail_distance) = fern.levels()?;
        }
        Some(look)
    }

    /// From a copy's origin to the end of its mesh.
    pub fn reach(&self, largest_scale: f32) -> f32 {
        let (bounds, scale) = (self.node.get_aabb(), self.node.get_scale().abs());
        let corner = bounds.position.abs().coord_max(bounds.end().abs());
        corner.length() * scale.x.max(scale.y).max(scale.z) * largest_scale
    }

    fn with_materials(&mut self, mesh: Gd<Mesh>, surfaces: Surfaces) -> Gd<Mesh> {
        if surfaces.iter().all(Option::is_none) {
            return mesh;
        }
        self.overridden_mesh
            .take_if(|(of, with, _)| *of != mesh || *with != surfaces);
        let (_, _, copy) = self.overridden_mesh.get_or_insert_with(|| {
            let mut copy = mesh.duplicate_resource();
            for (surface, material) in surfaces.iter().enumerate().filter(|it| it.1.is_some()) {
                copy.surface_set_material(surface as i32, material.as_ref());
            }
            (mesh, surfaces, copy)
        });
        copy.clone()
    }
}

impl Drop for Template {
    fn drop(&mut self) {
        if self.node.is_instance_valid() {
            self.withdraw(false);
            // A reload may have freed the fern's Rust half first, and left only the engine's node.
            if let Some(fern) = &mut self.fern
                && self.node.is_class("ProceduralFern")
            {
                fern.dyn_bind_mut().set_scattered(None);
            }
        }
    }
}

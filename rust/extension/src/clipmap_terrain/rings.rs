//! The meshes of a clipmap. The node draws the centre; each piece of a ring is an instance in the
//! rendering server, so that the camera and every shadow cascade cull it alone.

use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::rendering_server::{self as server, InstanceFlags};
use godot::classes::{ArrayMesh, Material, MeshInstance3D, RenderingServer};
use godot::prelude::*;
use terrain_core::clipmap::{HeightBlocks, Layout, Piece, Shape};
use terrain_core::space::Area;

use crate::bare_mesh::bare_mesh;
use crate::ground::Ground;
use crate::rid::rid_of;

/// A vertex's y is its level. This one stands for the finest level that has its heights.
const CENTER_LEVEL: f32 = -1.0;

/// The node's settings that the rings follow.
#[derive(Clone, PartialEq)]
pub struct Look {
    scenario: Rid,
    visible: bool,
    layers: u32,
    shadows: ShadowCastingSetting,
    gi_mode: GiMode,
    transparency: f32,
    cull_margin: f32,
    pub material: Option<Gd<Material>>,
    pub overlay: Option<Gd<Material>>,
}

impl Look {
    pub fn of(node: &Gd<MeshInstance3D>) -> Self {
        let surface = || {
            (node.get_surface_override_material_count() > 0)
                .then(|| node.get_surface_override_material(0))?
        };
        Self {
            scenario: node
                .get_world_3d()
                .map_or(Rid::Invalid, |world| world.get_scenario()),
            visible: node.is_visible_in_tree(),
            layers: node.get_layer_mask(),
            shadows: node.get_cast_shadows_setting(),
            gi_mode: node.get_gi_mode(),
            transparency: node.get_transparency(),
            cull_margin: node.get_extra_cull_margin(),
            material: node.get_material_override().or_else(surface),
            overlay: node.get_material_overlay(),
        }
    }

    fn apply(&self, instance: Rid) {
        let mut server = RenderingServer::singleton();
        server.instance_set_scenario(instance, self.scenario);
        server.instance_set_layer_mask(instance, self.layers);
        let shadows = server::ShadowCastingSetting::from_ord(self.shadows.ord());
        server.instance_geometry_set_cast_shadows_setting(instance, shadows);
        server.instance_geometry_set_flag(
            instance,
            InstanceFlags::USE_BAKED_LIGHT,
            self.gi_mode == GiMode::STATIC,
        );
        server.instance_geometry_set_flag(
            instance,
            InstanceFlags::USE_DYNAMIC_GI,
            self.gi_mode == GiMode::DYNAMIC,
        );
        server.instance_geometry_set_transparency(instance, self.transparency);
        server.instance_set_extra_visibility_margin(instance, self.cull_margin);
        server.instance_geometry_set_material_override(instance, rid_of(self.material.as_ref()));
        server.instance_geometry_set_material_overlay(instance, rid_of(self.overlay.as_ref()));
    }
}

pub fn center_mesh(shape: Shape, material: &Gd<Material>) -> Gd<ArrayMesh> {
    piece_mesh(Piece::center(shape), CENTER_LEVEL, material)
}

fn piece_mesh(piece: Piece, level: f32, material: &Gd<Material>) -> Gd<ArrayMesh> {
    let flat = piece.mesh();
    let vertices: PackedVector3Array = flat
        .vertices
        .iter()
        .map(|at| Vector3::new(at.x as f32, level, at.y as f32))
        .collect();
    bare_mesh(vertices, flat.indices, material)
}

struct Instance {
    piece: Piece,
    rid: Rid,
    _mesh: Gd<ArrayMesh>,
}

impl Drop for Instance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}

/// What a level's bounding boxes were made from.
#[derive(Clone, Copy, PartialEq)]
struct Placement {
    center: glam::I64Vec2,
    hole: glam::I64Vec2,
    origin: glam::DVec3,
}

struct Ring {
    instances: Vec<Instance>,
    visible: bool,
    placed: Option<Placement>,
}

pub struct Rings {
    material: Gd<Material>,
    /// Built when first shown, by which time the workers are busy with the heights.
    levels: Vec<Ring>,
    look: Option<Look>,
}

impl Rings {
    pub fn new(material: &Gd<Material>) -> Self {
        Self {
            material: material.clone(),
            levels: Vec::new(),
            look: None,
        }
    }

    fn build(&mut self, shape: Shape) {
        let mut server = RenderingServer::singleton();
        let mut instance = |piece: Piece, level: usize| {
            let mesh = piece_mesh(piece, level as f32, &self.material);
            let rid = server.instance_create();
            server.instance_set_base(rid, mesh.get_rid());
            server.instance_set_visible(rid, false);
            Instance {
                piece,
                rid,
                _mesh: mesh,
            }
        };
        let ring = |level| Ring {
            instances: Piece::ring(shape)
                .map(|piece| instance(piece, level))
                .collect(),
            visible: false,
            placed: None,
        };
        self.levels = (0..shape.levels).map(ring).collect();
    }

    /// A level's heights have changed, and its bounding boxes with them.
    pub fn outdate(&mut self, level: usize) {
        if let Some(ring) = self.levels.get_mut(level) {
            ring.placed = None;
        }
    }

    /// Shows the levels from `finest` outward.
    pub fn show(
        &mut self,
        node: &Gd<MeshInstance3D>,
        look: Look,
        ground: &Ground,
        layout: Layout,
        finest: Option<usize>,
        blocks: &HeightBlocks,
    ) {
        if self.levels.is_empty() {
            self.build(layout.shape);
        }
        let mut server = RenderingServer::singleton();
        let world_box = |level: usize, piece: Piece| {
            let vertices = layout.place(level, piece);
            let heights = blocks.bounds(level, vertices);
            let [min, max] =
                [vertices.min, vertices.max].map(|at| ground.field.position(at * (1 << level)));
            ground.world_box(Area { min, max }, heights.low, heights.high)
        };
        let restyled = self.look.as_ref() != Some(&look);
        for (level, ring) in self.levels.iter_mut().enumerate() {
            let visible = look.visible && finest.is_some_and(|finest| level >= finest);
            let placement = Some(Placement {
                center: layout.center(level),
                hole: layout.hole_offset(level),
                origin: ground.origin,
            });
            for instance in &ring.instances {
                if restyled {
                    look.apply(instance.rid);
                }
                if visible != ring.visible {
                    server.instance_set_visible(instance.rid, visible);
                }
                if visible && placement != ring.placed {
                    server.instance_set_custom_aabb(instance.rid, world_box(level, instance.piece));
                }
            }
            ring.visible = visible;
            ring.placed = placement.filter(|_| visible);
        }
        self.look = Some(look);

        // The renderer puts this box through the node's drawn transform, which the shader ignores.
        let transform = node.clone().get_global_transform_interpolated();
        if let Some(finest) = finest.filter(|_| transform.basis.determinant() != 0.0) {
            // A metre covers the rounding of a node that is thousands of kilometres away.
            let center = world_box(finest, Piece::center(layout.shape)).grow(1.0);
            server
                .instance_set_custom_aabb(node.get_instance(), transform.affine_inverse() * center);
        }
    }
}

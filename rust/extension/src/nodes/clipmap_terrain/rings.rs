//! The meshes of a clipmap. The node draws the centre; each piece of a ring is an instance in the
//! rendering server, so that the camera and every shadow cascade cull it alone.

use godot::classes::geometry_instance_3d::{GiMode, ShadowCastingSetting};
use godot::classes::rendering_server::{self as server, InstanceFlags};
use godot::classes::{ArrayMesh, Material, MeshInstance3D, RenderingServer};
use godot::prelude::*;
use terrain_core::clipmap::{HeightBlocks, Lamps, Layout, Piece, Shape};
use terrain_core::math::Area;

use crate::servers::bare_mesh::bare_mesh;
use crate::servers::rid::rid_of;
use crate::state::ground::Ground;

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
    /// Setting it replaces the centre's box.
    custom_aabb: Aabb,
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
            custom_aabb: node.get_custom_aabb(),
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
    is_shown: bool,
    _mesh: Gd<ArrayMesh>,
}

impl Instance {
    fn new(piece: Piece, level: f32, material: &Gd<Material>, look: &Look) -> Self {
        let mut server = RenderingServer::singleton();
        let (mesh, rid) = (piece_mesh(piece, level, material), server.instance_create());
        server.instance_set_base(rid, mesh.get_rid());
        server.instance_set_visible(rid, false);
        look.apply(rid);
        Self {
            piece,
            rid,
            is_shown: false,
            _mesh: mesh,
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.rid);
    }
}

/// What a level's bounding boxes were made from.
#[derive(Clone, Copy, PartialEq)]
struct Placement {
    level: usize,
    center: glam::I64Vec2,
    hole: glam::I64Vec2,
    origin: glam::DVec3,
}

/// The instances of one level's ring, or of the parts that lamps cut the centre into.
#[derive(Default)]
struct Ring {
    /// Parts that lamps no longer need stay, hidden, as the next snap may need them again.
    instances: Vec<Instance>,
    is_placed: bool,
    /// `None` while it is hidden.
    placement: Option<Placement>,
}

impl Ring {
    /// Whether it must be shown anew.
    fn move_to(&mut self, placement: Option<Placement>) -> bool {
        let has_moved = std::mem::replace(&mut self.placement, placement) != placement;
        !std::mem::replace(&mut self.is_placed, true) || has_moved
    }

    fn add(&mut self, pieces: impl IntoIterator<Item = Piece>, make: impl Fn(Piece) -> Instance) {
        for piece in pieces {
            if !self.instances.iter().any(|it| it.piece == piece) {
                self.instances.push(make(piece));
            }
        }
    }

    /// Setting a box also makes the lamps that reach it redraw their shadows.
    fn show(&mut self, pieces: &[Piece], world_box: impl Fn(Piece) -> Aabb) {
        let mut server = RenderingServer::singleton();
        for instance in &mut self.instances {
            let is_shown = pieces.contains(&instance.piece);
            if std::mem::replace(&mut instance.is_shown, is_shown) != is_shown {
                server.instance_set_visible(instance.rid, is_shown);
            }
            if is_shown {
                server.instance_set_custom_aabb(instance.rid, world_box(instance.piece));
            }
        }
    }
}

pub struct Rings {
    material: Gd<Material>,
    /// Built when first shown, by which time the workers are busy with the heights.
    levels: Vec<Ring>,
    center: Ring,
    /// The node's drawn transform that its box was made for.
    transform: Transform3D,
    look: Option<Look>,
    lamps: Lamps,
}

impl Rings {
    pub fn new(material: &Gd<Material>) -> Self {
        Self {
            material: material.clone(),
            levels: Vec::new(),
            center: Ring::default(),
            transform: Transform3D::IDENTITY,
            look: None,
            lamps: Lamps::default(),
        }
    }

    fn all(&mut self) -> impl Iterator<Item = &mut Ring> {
        self.levels.iter_mut().chain([&mut self.center])
    }

    /// A level's heights have changed, and its bounding boxes with them.
    pub fn outdate(&mut self, level: usize) {
        for ring in self.all() {
            ring.is_placed &= ring.placement.is_none_or(|it| it.level != level);
        }
    }

    pub fn set_lamps(&mut self, lamps: Lamps) {
        if lamps != self.lamps {
            self.lamps = lamps;
            self.all().for_each(|ring| ring.is_placed = false);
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
        let transform = node.clone().get_global_transform_interpolated();
        self.center.is_placed &= std::mem::replace(&mut self.transform, transform) == transform;
        if self.look.as_ref() != Some(&look) {
            let instances = self.all().flat_map(|ring| &ring.instances);
            instances.for_each(|instance| look.apply(instance.rid));
            self.center.is_placed = false;
        }
        let (shape, look) = (layout.shape, &*self.look.insert(look));
        let finest = finest.filter(|_| look.visible);
        let placement = |level| Placement {
            level,
            center: layout.center(level),
            hole: layout.hole_offset(level),
            origin: ground.origin,
        };
        let world_box = |level: usize, piece: Piece| {
            let vertices = layout.place(level, piece);
            let heights = blocks.bounds(level, vertices);
            let [min, max] =
                [vertices.min, vertices.max].map(|at| ground.field.position(at * (1 << level)));
            ground.world_box(Area { min, max }, heights.low, heights.high)
        };
        let instance = |piece, level| Instance::new(piece, level, &self.material, look);

        self.levels.resize_with(shape.levels, Ring::default);
        for (level, ring) in self.levels.iter_mut().enumerate() {
            let is_shown = finest.is_some_and(|finest| level >= finest);
            if ring.move_to(is_shown.then(|| placement(level))) {
                let mut parts = Vec::new();
                if is_shown {
                    parts = self.lamps.cut(&layout, level, Piece::ring(shape));
                }
                let pieces = Piece::ring(shape).chain(parts.iter().copied());
                ring.add(pieces, |piece| instance(piece, level as f32));
                ring.show(&parts, |piece| world_box(level, piece));
            }
        }

        let (mut server, whole) = (RenderingServer::singleton(), Piece::center(shape));
        let has_moved = self.center.move_to(finest.map(placement));
        if has_moved {
            let level = finest.unwrap_or_default();
            let mut parts = self.lamps.cut(&layout, level, finest.map(|_| whole));
            parts.retain(|&part| part != whole);
            (self.center).add(parts.iter().copied(), |part| instance(part, CENTER_LEVEL));
            self.center.show(&parts, |part| world_box(level, part));
            server.instance_set_visible(node.get_instance(), look.visible && parts.is_empty());
        }
        // The renderer puts this box through the node's drawn transform, which the shader ignores.
        if let Some(finest) = finest.filter(|_| has_moved && transform.basis.determinant() != 0.0) {
            // A metre covers the rounding of a node that is thousands of kilometres away.
            let center = transform.affine_inverse() * world_box(finest, whole).grow(1.0);
            server.instance_set_custom_aabb(node.get_instance(), center);
        }
    }
}

//! The ground as input to Godot's navigation baker.
//!
//! The binding leaves out the navigation classes, which Godot marks as experimental, so they are
//! called by name.

use glam::{DAffine3, DVec3, I64Vec2, Vec3};
use godot::classes::{ClassDb, Engine};
use godot::prelude::*;
use terrain_core::field::Field;
use terrain_core::math::{Area, Span, in_reach};
use terrain_core::meshes::{self, MAX_MESH_SIDE, Triangles};

use crate::binding::convert::precise;

pub fn server() -> Option<Gd<Object>> {
    let (engine, name) = (Engine::singleton(), "NavigationServer3D");
    engine
        .has_singleton(name)
        .then(|| engine.get_singleton(name))?
}

pub fn instantiate<T: GodotClass>(class: &str) -> Gd<T> {
    ClassDb::singleton().instantiate(class).to()
}

/// The vertices of a field that a bake needs.
#[derive(Clone, Copy)]
pub struct Coverage {
    vertices: Span,
    stride: i64,
}

impl Coverage {
    /// For a baker whose voxels are `voxel` metres wide. The error continues a property's name.
    pub fn of(field: &Field, area: Area, voxel: f64) -> Result<Self, String> {
        if !(in_reach(area.min) && in_reach(area.max)) {
            return Err("is NaN or beyond the field.".into());
        }
        // The baker cannot see detail that is finer than a voxel.
        let stride = ((voxel / field.cell_size) as i64).clamp(1, 1024);
        let side = stride as f64 * field.cell_size;
        let vertices = Span {
            min: area.squares(side).min,
            max: (area.max / side).ceil().as_i64vec2(),
        };
        let max = vertices.max.max(vertices.min + 1);
        let vertices = Span { max, ..vertices };
        if vertices.count() > MAX_MESH_SIDE.pow(2) {
            let most = (MAX_MESH_SIDE - 1) as f64 * side;
            return Err(format!(
                "covers more ground than the limit of {most} by {most} m. Shrink it, or bake several regions."
            ));
        }
        Ok(Self { vertices, stride })
    }

    /// With positions that count from the field's vertex `anchor`.
    pub fn triangles(self, field: &Field, anchor: I64Vec2) -> Triangles {
        let mut triangles = meshes::surface(field, self.vertices, self.stride, anchor);
        triangles.turn_over();
        triangles
    }
}

/// A `NavigationMeshSourceGeometryData3D`. Its triangles are counter-clockwise.
pub struct Source(pub Gd<Object>);

impl Source {
    pub fn append(&mut self, triangles: &Triangles) {
        let vertices = PackedFloat32Array::from(&triangles.coordinates()[..]);
        let indices = PackedInt32Array::from(&triangles.indices[..]);
        self.0.call("append_arrays", vslice![vertices, indices]);
    }

    /// Removes the last `vertices` and `indices`, and gives those vertices.
    pub fn pop(&mut self, vertices: usize, indices: usize) -> Vec<DVec3> {
        let mut kept_floats: PackedFloat32Array = self.0.call("get_vertices", &[]).to();
        let mut kept_indices: PackedInt32Array = self.0.call("get_indices", &[]).to();
        let first = kept_floats.len().saturating_sub(3 * vertices);
        let popped = kept_floats.as_slice()[first..]
            .chunks_exact(3)
            .map(|at| Vec3::from_slice(at).as_dvec3())
            .collect();
        // `set_indices` refuses more indices than coordinates, which any grid has.
        self.0.call("set_indices", vslice![PackedInt32Array::new()]);
        self.0
            .call("set_vertices", vslice![PackedFloat32Array::new()]);
        kept_floats.resize(first);
        kept_indices.resize(kept_indices.len().saturating_sub(indices));
        self.0
            .call("append_arrays", vslice![kept_floats, kept_indices]);
        popped
    }

    /// From the world to the space of the node that is being baked. Parsers are not told that
    /// node, so this sees where the source puts some known points.
    pub fn world_to_root(&mut self) -> DAffine3 {
        const FAR: f32 = 65536.0;
        let [x, y, z] = [Vector3::RIGHT, Vector3::UP, Vector3::BACK].map(|axis| axis * FAR);
        let probes = PackedVector3Array::from([Vector3::ZERO, x, y, z, z, z]);
        self.0
            .call("add_faces", vslice![probes, Transform3D::IDENTITY]);
        let placed = self.pop(6, 6);
        let axis = |probe: usize| (placed[probe] - placed[0]) / f64::from(FAR);
        DAffine3::from_cols(axis(1), axis(2), axis(3), placed[0])
    }
}

/// A `NavigationMesh`, as the settings of a bake.
pub struct Settings(pub Gd<Object>);

impl Settings {
    /// Marks a bake that has its ground already.
    pub const HAS_GROUND: &str = "_has_terrain";

    /// Values of `geometry_parsed_geometry_type`.
    pub const MESHES: i32 = 0;
    pub const COLLIDERS: i32 = 1;

    /// Values of `geometry_source_geometry_mode`.
    pub const ROOT_CHILDREN: i32 = 0;
    pub const GROUP_WITH_CHILDREN: i32 = 1;
    pub const GROUP_ONLY: i32 = 2;

    pub fn parses(&self, kind: i32) -> bool {
        let parsed: i32 = self.0.get("geometry_parsed_geometry_type").to();
        parsed == kind || ![Self::MESHES, Self::COLLIDERS].contains(&parsed)
    }

    pub fn source_mode(&self) -> i32 {
        self.0.get("geometry_source_geometry_mode").to()
    }

    pub fn voxel(&self) -> f64 {
        self.0.get("cell_size").to()
    }

    /// Removes slivers and overlaps from the baked mesh. With either, the server finds more than
    /// two triangles on an edge, warns, and may leave neighbours unconnected.
    pub fn repair(&mut self) {
        let vertices: PackedVector3Array = self.0.get("vertices").to();
        let polygons: VarArray = self.0.get("polygons").to();
        let mut triangles = Triangles::default();
        let places = vertices.as_slice().iter();
        (triangles.vertices).extend(places.map(|at| Vec3::from_array(at.to_array())));
        for polygon in polygons.iter_shared() {
            // The baker makes only triangles.
            triangles
                .indices
                .extend(polygon.to::<PackedInt32Array>().as_slice());
        }
        let (width, height) = (self.voxel() as f32, self.0.get("cell_height").to());
        triangles.weld(Vec3::new(width, height, width) * 0.999);
        triangles.drop_overlaps();
        if triangles.indices.len() < 3 * polygons.len() {
            let polygon = |corners: &[i32]| PackedInt32Array::from(corners).to_variant();
            let polygons: VarArray = triangles.indices.chunks(3).map(polygon).collect();
            self.0.set("polygons", &polygons.to_variant());
        }
    }

    /// Two opposite corners of the box to bake, if one is set.
    pub fn baking_box(&self) -> Option<[DVec3; 2]> {
        let bounds: Aabb = self.0.get("filter_baking_aabb").to();
        let offset = precise(self.0.get("filter_baking_aabb_offset").to());
        let corners = [bounds.position, bounds.end()].map(|corner| precise(corner) + offset);
        bounds.has_volume().then_some(corners)
    }
}

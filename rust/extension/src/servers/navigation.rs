//! The ground as input to Godot's navigation baker.

use glam::{DAffine3, DVec3, I64Vec2, Vec3};
use godot::classes::navigation_mesh::ParsedGeometryType;
use godot::classes::{
    Engine, NavigationMesh, NavigationMeshSourceGeometryData3D, NavigationServer3D,
};
use godot::prelude::*;
use terrain_core::field::Field;
use terrain_core::math::{Area, Span, in_reach};
use terrain_core::meshes::{self, MAX_MESH_SIDE, Triangles};

use crate::binding::convert::{plain, precise};

/// `None` in a game without navigation, and while the engine starts or ends.
pub fn server() -> Option<Gd<NavigationServer3D>> {
    let (engine, name) = (Engine::singleton(), "NavigationServer3D");
    let server = engine
        .has_singleton(name)
        .then(|| engine.get_singleton(name));
    server??.try_cast().ok()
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

    /// With positions that count from the field's vertex `anchor`. Ground under more than `wading_depth`
    /// of water is left out.
    pub fn triangles(self, field: &Field, anchor: I64Vec2, wading_depth: f32) -> Triangles {
        let mut triangles =
            meshes::surface(field, self.vertices, self.stride, anchor, wading_depth);
        triangles.turn_over();
        triangles
    }
}

/// What a bake is made from. Its triangles are counter-clockwise.
pub struct Source(pub Gd<NavigationMeshSourceGeometryData3D>);

// SAFETY: the engine locks its arrays and counts references atomically, and it emits no signal.
unsafe impl Send for Source {}

impl Source {
    pub fn append(&mut self, triangles: &Triangles) {
        let vertices = PackedFloat32Array::from(&triangles.coordinates()[..]);
        let indices = PackedInt32Array::from(&triangles.indices[..]);
        self.0.append_arrays(&vertices, &indices);
    }

    /// Removes the last `vertices` and `indices`, and gives those vertices.
    pub fn pop(&mut self, vertices: usize, indices: usize) -> Vec<DVec3> {
        let mut kept_floats = self.0.get_vertices();
        let mut kept_indices = self.0.get_indices();
        let first = kept_floats.len().saturating_sub(3 * vertices);
        let popped = kept_floats.as_slice()[first..]
            .chunks_exact(3)
            .map(|at| Vec3::from_slice(at).as_dvec3())
            .collect();
        // `set_indices` refuses more indices than coordinates, which any grid has.
        self.0.set_indices(&PackedInt32Array::new());
        self.0.set_vertices(&PackedFloat32Array::new());
        kept_floats.resize(first);
        kept_indices.resize(kept_indices.len().saturating_sub(indices));
        self.0.append_arrays(&kept_floats, &kept_indices);
        popped
    }

    /// From the world to the space of the node that is being baked. Parsers are not told that
    /// node, so this sees where the source puts some known points.
    pub fn world_to_root(&mut self) -> DAffine3 {
        const FAR: f32 = 65536.0;
        let [x, y, z] = [Vector3::RIGHT, Vector3::UP, Vector3::BACK].map(|axis| axis * FAR);
        let probes = PackedVector3Array::from([Vector3::ZERO, x, y, z, z, z]);
        self.0.add_faces(&probes, Transform3D::IDENTITY);
        let placed = self.pop(6, 6);
        let axis = |probe: usize| (placed[probe] - placed[0]) / f64::from(FAR);
        DAffine3::from_cols(axis(1), axis(2), axis(3), placed[0])
    }
}

/// A `NavigationMesh`, as the settings of a bake.
pub struct Settings(pub Gd<NavigationMesh>);

// SAFETY: only a bake's own copy goes to a worker, and nothing else writes to it or shows it until
// the worker has finished. The engine counts references atomically.
unsafe impl Send for Settings {}

impl Settings {
    /// Marks a bake that has its ground already.
    pub const HAS_GROUND: &str = "_has_terrain";

    pub fn parses(&self, kind: ParsedGeometryType) -> bool {
        [kind, ParsedGeometryType::BOTH].contains(&self.0.get_parsed_geometry_type())
    }

    pub fn collides_with(&self, layer: u32) -> bool {
        self.0.get_collision_mask() & layer != 0
    }

    pub fn voxel(&self) -> f64 {
        self.0.get_cell_size().into()
    }

    /// Removes slivers and overlaps from the baked mesh. With either, the server finds more than
    /// two triangles on an edge, warns, and may leave neighbours unconnected.
    pub fn repair(&mut self) {
        let (vertices, polygons) = (self.0.get_vertices(), self.0.get_polygon_count());
        let mut triangles = Triangles::default();
        let places = vertices.as_slice().iter();
        (triangles.vertices).extend(places.copied().map(plain));
        for polygon in 0..polygons {
            // The baker makes only triangles.
            (triangles.indices).extend(self.0.get_polygon(polygon).as_slice());
        }
        let (width, height) = (self.0.get_cell_size(), self.0.get_cell_height());
        triangles.weld(Vec3::new(width, height, width) * 0.999);
        triangles.drop_overlaps();
        if triangles.indices.len() < 3 * polygons as usize {
            self.0.clear_polygons();
            for corners in triangles.indices.chunks(3) {
                self.0.add_polygon(&corners.into());
            }
        }
    }

    /// Two opposite corners of the box to bake, if one is set.
    pub fn baking_box(&self) -> Option<[DVec3; 2]> {
        let bounds = self.0.get_filter_baking_aabb();
        let offset = precise(self.0.get_filter_baking_aabb_offset());
        let corners = [bounds.position, bounds.end()].map(|corner| precise(corner) + offset);
        bounds.has_volume().then_some(corners)
    }
}

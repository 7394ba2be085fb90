//! One navigation mesh on its way: sampled on a worker, then baked on one of Godot's threads.

use glam::{DVec2, DVec3, I64Vec2};
use godot::prelude::*;
use terrain_core::math::{Area, Bounds};
use terrain_core::meshes::Triangles;

use crate::platform::workers::Jobs;
use crate::servers::navigation::{Coverage, Settings, Source, instantiate};
use crate::state::ground::Ground;

/// Metres below the lowest and above the highest ground in which floors and bridges are baked.
const HEADROOM: f32 = 64.0;

/// The square of ground that a mesh is for.
#[derive(Clone)]
pub struct Plot {
    pub ground: Ground,
    /// The vertex in its middle, which is the mesh's origin.
    anchor: I64Vec2,
    pub center: DVec2,
    pub radius: f64,
}

impl Plot {
    pub fn around(ground: Ground, target: DVec2, radius: f64) -> Self {
        let anchor = (target / ground.field.cell_size).round().as_i64vec2();
        Self {
            center: ground.field.position(anchor),
            ground,
            anchor,
            radius,
        }
    }

    pub fn area(&self) -> Area {
        Area::around(self.center, self.radius)
    }

    /// The world position of the mesh's origin, with the field placed as in `ground`.
    pub fn position(&self, ground: &Ground) -> Vector3 {
        ground.to_world(DVec3::new(self.center.x, 0.0, self.center.y))
    }
}

pub struct Bake {
    pub plot: Plot,
    pub mesh: Settings,
    sampling: Jobs<(Triangles, Bounds)>,
}

impl Bake {
    /// `mesh` holds the settings, and gets the result.
    pub fn start(plot: Plot, mesh: Settings) -> Result<Self, String> {
        let (field, anchor) = (plot.ground.field.clone(), plot.anchor);
        let coverage = Coverage::of(&field, plot.area(), mesh.voxel())?;
        let mut sampling = Jobs::default();
        sampling.spawn(move || {
            let triangles = coverage.triangles(&field, anchor);
            let heights = Bounds::of(triangles.vertices.iter().map(|vertex| vertex.y));
            (triangles, heights)
        });
        Ok(Self {
            plot,
            mesh,
            sampling,
        })
    }

    /// Moves on, and tells whether the mesh is done. Obstacles are the nodes in `own_group` unless
    /// the settings name a group; `root` is a node that this may move for a moment.
    pub fn poll(
        &mut self,
        server: &mut Gd<Object>,
        ground: &Ground,
        root: &mut Gd<Node3D>,
        own_group: &str,
    ) -> bool {
        if let Some((triangles, heights)) = self.sampling.take() {
            self.confine(heights);
            let mesh = &mut self.mesh;
            if mesh.source_mode() == Settings::ROOT_CHILDREN {
                let mode = Settings::GROUP_WITH_CHILDREN.to_variant();
                mesh.0.set("geometry_source_geometry_mode", &mode);
                mesh.0
                    .set("geometry_source_group_name", &own_group.to_variant());
            }
            mesh.0.set_meta(Settings::HAS_GROUND, &true.to_variant());
            let mut source = Source(instantiate("NavigationMeshSourceGeometryData3D"));
            // Godot gives obstacles in the root's space, which must be that of the new mesh.
            let before = root.get_position();
            root.set_position(self.plot.position(ground));
            server.call(
                "parse_source_geometry_data",
                vslice![mesh.0, source.0, *root],
            );
            root.set_position(before);
            source.append(&triangles);
            server.call(
                "bake_from_source_geometry_data_async",
                vslice![mesh.0, source.0],
            );
        }
        self.sampling.outstanding() == 0
            && !server
                .call("is_baking_navigation_mesh", vslice![self.mesh.0])
                .to::<bool>()
    }

    pub fn has_failed(&mut self) -> bool {
        self.sampling.has_failed()
    }

    fn confine(&mut self, heights: Bounds) {
        // Ground that is all hole has no heights.
        let (low, high) = match heights.low <= heights.high {
            true => (heights.low.floor() - HEADROOM, heights.high + HEADROOM),
            false => (-HEADROOM, HEADROOM),
        };
        let reach = self.plot.radius as f32;
        let corner = Vector3::new(-reach, low, -reach);
        let bounds = Aabb::new(corner, Vector3::new(reach, high, reach) - corner);
        self.mesh.0.set("filter_baking_aabb", &bounds.to_variant());
        self.mesh
            .0
            .set("filter_baking_aabb_offset", &Vector3::ZERO.to_variant());
    }
}

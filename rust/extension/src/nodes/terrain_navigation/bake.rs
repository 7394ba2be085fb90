//! Navigation meshes on their way: sampled on a worker, baked on one of Godot's threads, and
//! repaired on a worker. The main thread only finds the obstacles.

use glam::{DVec2, DVec3, I64Vec2};
use godot::classes::navigation_mesh::{ParsedGeometryType, SourceGeometryMode};
use godot::classes::{
    ConcavePolygonShape3D, NavigationMesh, NavigationMeshSourceGeometryData3D, NavigationServer3D,
};
use godot::prelude::*;
use terrain_core::math::{Area, Bounds};
use terrain_core::stream::{Class, Client, Priority};

use super::solids::Solids;
use crate::binding::tree::descendants;
use crate::platform::workers;
use crate::servers::navigation::{Coverage, Settings, Source};
use crate::state::ground::Ground;
use crate::state::scatters::Obstacles;

/// Metres below the lowest and above the highest ground in which floors and bridges are baked.
const HEADROOM: f32 = 64.0;
/// The part of the radius that the target may stray before the next bake.
const STRAY: f64 = 0.25;
const PRIORITY: Priority = Class::Navigation.ranked(0);

/// The square of ground that a mesh is for.
#[derive(Clone)]
pub struct Plot {
    ground: Ground,
    /// The vertex in its middle, which is the mesh's origin.
    anchor: I64Vec2,
    center: DVec2,
    radius: f64,
    wading_depth: f32,
    obstacles: Vec<Obstacles>,
}

impl Plot {
    pub fn around(
        ground: Ground,
        target: DVec2,
        radius: f64,
        wading_depth: f32,
        obstacles: Vec<Obstacles>,
    ) -> Self {
        let anchor = (target / ground.field.cell_size).round().as_i64vec2();
        Self {
            center: ground.field.position(anchor),
            ground,
            anchor,
            radius,
            wading_depth,
            obstacles,
        }
    }

    fn area(&self) -> Area {
        Area::around(self.center, self.radius)
    }

    /// Where the ground, or what stands on it, differs from that of `older`.
    fn changes_since(&self, older: &Self) -> Vec<Area> {
        let (field, pairs) = (
            &self.ground.field,
            self.obstacles.iter().zip(&older.obstacles),
        );
        let are_alike = |(new, old): (&Obstacles, &Obstacles)| {
            (&new.models, new.layer) == (&old.models, old.layer)
        };
        if self.obstacles.len() != older.obstacles.len() || !pairs.clone().all(are_alike) {
            return vec![Area::EVERYWHERE];
        }
        let mut changes = self.ground.shape_changes_since(&older.ground);
        for (new, old) in pairs {
            let ground = self.ground.changes_since(&older.ground);
            let areas = new
                .rules
                .changes_since(&old.rules, &ground, field.cell_size);
            changes.extend(
                areas
                    .iter()
                    .map(|it| it.grown(new.rules.model_reach(field, &new.models))),
            );
        }
        changes
    }

    /// The world position of the mesh's origin, with the field placed as in `ground`.
    pub fn position(&self, ground: &Ground) -> Vector3 {
        ground.to_world_at(self.center, 0.0)
    }

    /// The box to bake, around ground that has these heights.
    fn bounds(&self, heights: Bounds) -> Aabb {
        // Ground that is all hole has no heights.
        let (low, high) = match heights.low <= heights.high {
            true => (heights.low.floor() - HEADROOM, heights.high + HEADROOM),
            false => (-HEADROOM, HEADROOM),
        };
        let reach = self.radius as f32;
        let corner = Vector3::new(-reach, low, -reach);
        Aabb::new(corner, Vector3::new(reach, high, reach) - corner)
    }
}

/// Where obstacles come from.
pub struct Scene<'a> {
    pub navigation: &'a Gd<Node3D>,
    pub solids: &'a mut Solids,
    /// A node that may be moved for a moment.
    pub root: Gd<Node3D>,
    /// Holds only `navigation`, between bakes.
    pub group: &'a StringName,
}

pub struct Baker {
    server: Gd<NavigationServer3D>,
    sampling: Client<(), (Plot, Settings, Source)>,
    /// With Godot's baker, and then being repaired.
    baking: Option<(Plot, Settings)>,
    repairing: Client<(), ()>,
    /// The newest bake's plot, with the ground as it was last seen.
    latest: Option<Plot>,
}

impl Baker {
    pub fn new(server: Gd<NavigationServer3D>) -> Self {
        let streamer = workers::streamer();
        let mut sampling = Client::new(&streamer, 1);
        sampling.want((), PRIORITY);
        Self {
            server,
            sampling,
            baking: None,
            repairing: Client::new(&streamer, 1),
            latest: None,
        }
    }

    pub fn is_settled(&self) -> bool {
        self.sampling.is_settled() && self.baking.is_none()
    }

    pub fn outdate(&mut self) {
        self.sampling.outdate(());
    }

    /// Starts a bake of `wanted`, unless the newest will do or has yet to finish.
    pub fn follow(
        &mut self,
        wanted: Plot,
        settings: Option<Gd<NavigationMesh>>,
        scene: Scene,
    ) -> Result<(), String> {
        let field = &wanted.ground.field;
        if let Some(plot) = &mut self.latest {
            for change in wanted.changes_since(plot) {
                // A vertex moves the triangles around it.
                (self.sampling).invalidate(change, field.cell_size, |()| Some(plot.area()));
            }
            (plot.ground, plot.obstacles) = (wanted.ground.clone(), wanted.obstacles.clone());
            let strayed = (plot.center - wanted.center).abs().max_element();
            if (plot.radius, plot.wading_depth) != (wanted.radius, wanted.wading_depth)
                || strayed > STRAY * plot.radius
            {
                self.sampling.outdate(());
            }
        }
        if self.baking.is_some() || !self.sampling.can_dispatch() {
            return Ok(());
        }
        let mut mesh =
            Settings(settings.map_or_else(default_settings, |it| it.duplicate_resource()));
        let coverage = Coverage::of(field, wanted.area(), mesh.voxel())?;
        if !self.sampling.has_time() {
            return Ok(());
        }
        let _timer = self.sampling.timer();
        let mut source = self.find_obstacles(&mut mesh, &wanted, scene);
        self.latest = Some(wanted.clone());
        self.sampling.dispatch_one(move || {
            let triangles =
                coverage.triangles(&wanted.ground.field, wanted.anchor, wanted.wading_depth);
            let heights = Bounds::of(triangles.vertices.iter().map(|vertex| vertex.y));
            source.append(&triangles);
            let origin = DVec3::new(wanted.center.x, 0.0, wanted.center.y);
            for obstacles in wanted
                .obstacles
                .iter()
                .filter(|it| mesh.collides_with(it.layer))
            {
                source.append(&obstacles.triangles(&wanted.ground.field, wanted.area(), origin));
            }
            mesh.0.set_filter_baking_aabb(wanted.bounds(heights));
            mesh.0.set_filter_baking_aabb_offset(Vector3::ZERO);
            (wanted, mesh, source)
        });
        Ok(())
    }

    fn find_obstacles(&mut self, mesh: &mut Settings, plot: &Plot, mut scene: Scene) -> Source {
        let is_default =
            mesh.0.get_source_geometry_mode() == SourceGeometryMode::ROOT_NODE_CHILDREN;
        if is_default {
            (mesh.0).set_source_geometry_mode(SourceGeometryMode::GROUPS_WITH_CHILDREN);
            mesh.0.set_source_group_name(scene.group);
        }
        mesh.0.set_meta(Settings::HAS_GROUND, &true.to_variant());
        // Godot gives obstacles in the root's space, which must be that of the new mesh.
        let before = scene.root.get_position();
        scene.root.set_position(plot.position(&plot.ground));
        let mut source = self.parse(&mesh.0, &scene);
        if is_default
            && mesh.parses(ParsedGeometryType::STATIC_COLLIDERS)
            && descendants::<Node>(scene.navigation, "StaticBody3D").is_empty()
        {
            source.0.merge(&self.parse_world(mesh, plot, &mut scene).0);
        }
        scene.root.set_position(before);
        source
    }

    fn parse(&mut self, mesh: &Gd<NavigationMesh>, scene: &Scene) -> Source {
        let source = NavigationMeshSourceGeometryData3D::new_gd();
        (self.server).parse_source_geometry_data(mesh, &source, &scene.root);
        Source(source)
    }

    /// The colliders near the plot, wherever they are in the scene tree.
    fn parse_world(&mut self, settings: &Settings, plot: &Plot, scene: &mut Scene) -> Source {
        let (ground, area) = (&plot.ground, plot.area());
        let mut near = scene.solids.near(scene.navigation, ground, area);
        // Godot's parser would read their meshes back from the GPU, and warn of it.
        let csg: Vec<_> = near
            .extract_if(.., |it| it.is_class("CSGShape3D"))
            .collect();
        let mut mesh = settings.0.duplicate_resource();
        mesh.set_source_geometry_mode(SourceGeometryMode::GROUPS_EXPLICIT);
        mesh.set_parsed_geometry_type(ParsedGeometryType::STATIC_COLLIDERS);
        near.iter_mut().for_each(|it| it.add_to_group(scene.group));
        let mut source = self.parse(&mesh, scene);
        near.iter_mut()
            .for_each(|it| it.remove_from_group(scene.group));
        for mut node in csg {
            if settings.collides_with(node.get("collision_layer").to())
                && let Ok(shape) =
                    (node.call("bake_collision_shape", &[])).try_to::<Gd<ConcavePolygonShape3D>>()
                && !shape.get_faces().is_empty()
            {
                source
                    .0
                    .add_faces(&shape.get_faces(), node.get_global_transform());
            }
        }
        source
    }

    /// Moves the bake on, and hands `show` its mesh when that is done.
    pub fn advance(&mut self, mut show: impl FnMut(Plot, Gd<NavigationMesh>)) {
        self.sampling.receive(|sampled| {
            let (plot, mesh, source) = sampled.value;
            (self.server).bake_from_source_geometry_data_async(&mesh.0, &source.0);
            self.baking = Some((plot, mesh));
        });
        let Some((_, mesh)) = &self.baking else {
            return;
        };
        if !self.server.is_baking_navigation_mesh(&mesh.0) {
            self.repairing.want((), PRIORITY);
            self.repairing.dispatch(|()| {
                let mut mesh = Settings(mesh.0.clone());
                move || mesh.repair()
            });
        }
        self.repairing.receive(|_| {
            if let Some((plot, mesh)) = self.baking.take() {
                show(plot, mesh.0);
            }
        });
        if self.baking.is_none() {
            self.repairing.release(());
        }
    }
}

fn default_settings() -> Gd<NavigationMesh> {
    let mut mesh = NavigationMesh::new_gd();
    // Meshes would have to be read back from the GPU.
    mesh.set_parsed_geometry_type(ParsedGeometryType::STATIC_COLLIDERS);
    // With Godot's one voxel, rounding breaks up slopes that are well under `agent_max_slope`.
    mesh.set_agent_max_climb(0.5);
    mesh
}

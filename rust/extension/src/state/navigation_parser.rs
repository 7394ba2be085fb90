//! Shows the ground to any navigation bake that comes across a terrain.

use std::cell::{Cell, RefCell};

use glam::{BVec3, DAffine3, DVec3, Vec3Swizzles};
use godot::classes::navigation_mesh::{ParsedGeometryType, SourceGeometryMode};
use godot::classes::{ArrayMesh, Engine, Mesh, MeshInstance3D, StaticBody3D};
use godot::prelude::*;
use terrain_core::math::Area;

use crate::platform::workers;
use crate::resources::height_field::HeightField;
use crate::servers::navigation::{Coverage, Settings, Source, server};
use crate::state::ground::Ground;
use crate::state::scatters::{self, Obstacles, Scatter};
use crate::state::terrain::TerrainState;

/// Metres of ground on each side of the baked node, when the bake names no box.
const DEFAULT_REACH: f64 = 128.0;

// Godot parses only on the main thread.
thread_local! {
    static PARSER: Cell<Option<Rid>> = const { Cell::new(None) };
    /// Terrains whose turn in this parse is yet to come, and the meshes that they then get back.
    static LIFTED: RefCell<Vec<(InstanceId, Gd<Mesh>)>> = const { RefCell::new(Vec::new()) };
}

/// For a node that enters the tree. The server cannot be reached yet when the library loads.
pub fn register() {
    if let Some(mut server) = server().filter(|_| PARSER.get().is_none()) {
        let parser = server.source_geometry_parser_create();
        let callback = Callable::from_fn("parse_terrain", |arguments| {
            let (settings, source) = (Settings(arguments[0].to()), Source(arguments[1].to()));
            parse(&settings, source, arguments[2].to());
        });
        server.source_geometry_parser_set_callback(parser, &callback);
        PARSER.set(Some(parser));
    }
}

pub fn unregister() {
    if let Some(parser) = PARSER.take()
        && let Some(mut server) = server()
    {
        // The server frees later, when a reload has taken away the code that drops the callback.
        server.source_geometry_parser_set_callback(parser, &Callable::invalid());
        server.free_rid(parser);
    }
}

/// Called for each node, after Godot's own parsers and before the node's children.
fn parse(settings: &Settings, mut source: Source, node: Gd<Node>) {
    let ground = match TerrainState::of(node.instance_id()) {
        Some(terrain) => {
            forget_flat_mesh(settings, &mut source, terrain.node());
            Some(terrain.ground())
        }
        None => node
            .clone()
            .try_cast()
            .ok()
            .filter(|body: &Gd<StaticBody3D>| body.is_class("HeightCollision"))
            .and_then(|body| own_ground(settings, &body)),
    };
    let added = match ground {
        _ if settings.0.has_meta(Settings::HAS_GROUND) => Ok(()),
        Some(ground) => add(settings, &mut source, &ground, None),
        None => add_scatter(settings, &mut source, &node),
    };
    if let Err(problem) = added {
        let name = node.get_name();
        godot_error!("{name} is left out of the navigation mesh: filter_baking_aabb {problem}");
    }
    lift_flat_meshes(settings, &node);
}

/// The ground of a collision body that has no terrain to stand for it.
fn own_ground(settings: &Settings, body: &Gd<StaticBody3D>) -> Option<Ground> {
    let field: Gd<HeightField> = body.get("height_field").try_to().ok()?;
    let parsed = settings.parses(ParsedGeometryType::STATIC_COLLIDERS)
        && settings.collides_with(body.get_collision_layer());
    parsed.then(|| Ground::at(body, HeightField::state_of(&field).snapshot()))
}

fn add_scatter(settings: &Settings, source: &mut Source, node: &Gd<Node>) -> Result<(), String> {
    let Ok(mut scatter) = node.clone().try_dynify::<dyn Scatter>() else {
        return Ok(());
    };
    let obstacles = scatter.dyn_bind_mut().obstacles();
    let obstacles = obstacles.filter(|it| settings.collides_with(it.layer));
    match (scatters::terrain_of(node.instance_id()), obstacles) {
        (Some(terrain), Some(obstacles)) => {
            add(settings, source, &terrain.ground(), Some(obstacles))
        }
        _ => Ok(()),
    }
}

/// Adds the `obstacles` that stand on the ground, or else the ground.
fn add(
    settings: &Settings,
    source: &mut Source,
    ground: &Ground,
    obstacles: Option<Obstacles>,
) -> Result<(), String> {
    let to_root = source.world_to_root() * DAffine3::from_translation(ground.origin);
    let to_field = to_root.inverse();
    let area = match settings.baking_box() {
        None => Area::around(to_field.translation.xz(), DEFAULT_REACH),
        Some([min, max]) => Area::holding(
            (0..8)
                .map(|bits| BVec3::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0))
                .map(|far| to_field.transform_point3(DVec3::select(far, max, min)))
                .map(|corner| corner.xz()),
        ),
    };
    let field = &*ground.field;
    let coverage = Coverage::of(field, area, settings.voxel())?;
    let anchor = area.squares(field.cell_size).min;
    let start = field.position(anchor);
    let start = DVec3::new(start.x, 0.0, start.y);
    let place = to_root * DAffine3::from_translation(start);
    source.append(&workers::pool().install(|| {
        let mut triangles = match obstacles {
            Some(obstacles) => obstacles.triangles(field, area, start),
            None => coverage.triangles(field, anchor, 0.0),
        };
        triangles.transform(place);
        triangles
    }));
    Ok(())
}

/// Keeps the flat meshes of child terrains from Godot's mesh parser. In a game that parser would
/// stall to read them back from the GPU, and warn of it.
fn lift_flat_meshes(settings: &Settings, parent: &Gd<Node>) {
    if parent.get_child_count() == 0
        || settings.0.get_source_geometry_mode() == SourceGeometryMode::GROUPS_EXPLICIT
        || Engine::singleton().is_editor_hint()
    {
        return;
    }
    for child in parent.get_children().iter_shared() {
        if let Some(mut terrain) = TerrainState::of(child.instance_id()).map(|it| it.node())
            && let Some(mesh) = terrain.get_mesh()
        {
            terrain.set_mesh(Gd::<Mesh>::null_arg());
            LIFTED.with_borrow_mut(|lifted| lifted.push((terrain.instance_id(), mesh)));
        }
    }
}

/// Gives a lifted mesh back, or else takes back what Godot's mesh parser has just added.
fn forget_flat_mesh(settings: &Settings, source: &mut Source, mut terrain: Gd<MeshInstance3D>) {
    let id = terrain.instance_id();
    let lifted = LIFTED.with_borrow_mut(|lifted| lifted.extract_if(.., |it| it.0 == id).last());
    if let Some((_, mesh)) = lifted {
        terrain.set_mesh(&mesh);
    } else if let Some(Ok(mesh)) = terrain.get_mesh().map(Gd::try_cast::<ArrayMesh>)
        && settings.parses(ParsedGeometryType::MESH_INSTANCES)
    {
        let indices = mesh.surface_get_array_index_len(0);
        source.pop(mesh.surface_get_array_len(0) as usize, indices as usize);
    }
}

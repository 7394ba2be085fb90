//! Adding a plant, in a scatter of its own that grows nothing until it is planted.

use std::hash::{BuildHasher, RandomState};

use godot::classes::packed_scene::GenEditState;
use godot::classes::{ClassDb, Mesh, MeshInstance3D};
use godot::prelude::*;

use super::begin_action;
use crate::editor::scene::scene_root;
use crate::nodes::terrain_scatter::{TerrainScatter, sources};
use crate::state::terrain::TerrainState;

/// A name, a class, its preset, and about how many metres tall that is.
pub const GENERATED: [(&str, &str, i32, f32); 9] = [
    ("Spruce", "ProceduralTree", 0, 20.0),
    ("Pine", "ProceduralTree", 1, 20.0),
    ("Oak", "ProceduralTree", 2, 15.0),
    ("Birch", "ProceduralTree", 3, 15.0),
    ("Bush", "ProceduralTree", 4, 1.4),
    ("Dead Tree", "ProceduralTree", 5, 10.0),
    ("Boulder", "ProceduralRock", 0, 1.5),
    ("Fern", "ProceduralFern", 0, 0.7),
    ("Grass", "ProceduralFern", 1, 0.4),
];

/// A copy is drawn up to this many times its size away, where it is a few pixels.
const SIZES_AWAY: f32 = 150.0;
/// Plants that are smaller than this many metres get no collision.
const SOLID_SIZE: f32 = 1.5;

fn scatter_of(plant: &Gd<Node3D>) -> Gd<Node3D> {
    let mut scatter = TerrainScatter::new_alloc().upcast::<Node3D>();
    scatter.set_name(&format!("Planted{}", plant.get_name().to_pascal_case()));
    // A deleted scatter may have had the same node name, and its copies are still in the edits.
    let unique = RandomState::new().hash_one(scatter.instance_id()) as u32;
    scatter.set(
        "edit_name",
        &format!("{} {unique:08x}", plant.get_name()).to_variant(),
    );
    scatter.add_child(plant);
    scatter
}

fn suit(mut scatter: Gd<Node3D>, size: f32) -> Gd<Node3D> {
    let radius = (size * SIZES_AWAY).clamp(50.0, 2000.0).round();
    let settings = [
        ("density", 0.0.to_variant()),
        ("radius", radius.to_variant()),
        ("far_density", 1.0.to_variant()),
        ("canopy_enabled", false.to_variant()),
        ("collision_enabled", (size >= SOLID_SIZE).to_variant()),
    ];
    settings
        .iter()
        .for_each(|(name, value)| scatter.set(*name, value));
    scatter
}

/// A scatter with an entry of [`GENERATED`].
pub fn generated(index: usize) -> Gd<Node3D> {
    let (name, class, preset, size) = GENERATED[index];
    let mut plant: Gd<Node3D> = ClassDb::singleton().instantiate(class).to();
    plant.set_name(name);
    plant.set("preset", &preset.to_variant());
    suit(scatter_of(&plant), size)
}

/// A scatter with a scene or a mesh.
pub fn of_resource(resource: Gd<Resource>) -> Result<Gd<Node3D>, String> {
    let path = resource.get_path();
    if scene_root().is_some_and(|it| it.get_scene_file_path() == path) {
        return Err(format!(
            "{path} is the open scene, which cannot be planted in itself."
        ));
    }
    let node = match_class! { resource,
        scene @ PackedScene => scene.instantiate_ex().edit_state(GenEditState::INSTANCE).done(),
        mesh @ Mesh => {
            let mut node = MeshInstance3D::new_alloc();
            node.set_mesh(&mesh);
            Some(node.upcast())
        },
        _ => None,
    };
    let refusal = || format!("{path} has no 3D mesh to plant.");
    let mut plant = node
        .ok_or_else(refusal)?
        .try_cast::<Node3D>()
        .map_err(|node| {
            node.free();
            refusal()
        })?;
    plant.set_name(&path.get_file().get_basename().to_pascal_case().to_string());
    let scatter = scatter_of(&plant);
    let Some(source) = sources::all(&scatter).into_iter().next() else {
        scatter.free();
        return Err(refusal());
    };
    let bounds = source
        .parts()
        .into_iter()
        .map(|it| it.bounds)
        .reduce(Aabb::merge);
    // Generated plants have no mesh until they are in a tree.
    let size = bounds.map_or(GENERATED[0].3, |it| {
        (it.size * source.basis().get_scale()).y.abs()
    });
    Ok(suit(scatter, size))
}

/// One undo step. Gives the plant.
pub fn add(terrain: &TerrainState, scatter: Gd<Node3D>) -> Result<InstanceId, String> {
    let mut undo = begin_action("Add Plant", terrain).inspect_err(|_| scatter.clone().free())?;
    let (parent, root) = (terrain.node(), scene_root());
    let plant = scatter.get_children().at(0);
    undo.add_do_method(&parent, "add_child", vslice![scatter, true]);
    undo.add_do_method(&scatter, "set_owner", vslice![root]);
    undo.add_do_method(&plant, "set_owner", vslice![root]);
    undo.add_do_reference(&scatter);
    undo.add_undo_method(&parent, "remove_child", vslice![scatter]);
    undo.commit_action();
    Ok(plant.instance_id())
}

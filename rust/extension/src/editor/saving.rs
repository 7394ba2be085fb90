//! Whether the open scene would save a change to a terrain.

use crate::editor::scene::scene_root;
use crate::state::terrain::TerrainState;

/// A scene saves nothing of the nodes inside an instance that is not editable.
pub fn check_node(terrain: &TerrainState) -> Result<(), String> {
    let root = scene_root();
    let owners = std::iter::successors(terrain.node().get_owner(), |it| it.get_owner());
    let is_closed = |owner: &_| {
        (root.as_ref())
            .is_some_and(|it| it.is_ancestor_of(owner) && !it.is_editable_instance(owner))
    };
    { owners }.find(is_closed).map_or(Ok(()), |owner| {
        Err(format!(
            "This terrain is part of {}, so changes made here would not be saved. Open that scene, or turn on Editable Children.",
            owner.get_scene_file_path()
        ))
    })
}

/// The editor never writes back a resource that is built into another scene.
pub fn check_field(terrain: &TerrainState) -> Result<(), String> {
    let field = terrain.height_field.get();
    let path = field.map_or(String::new(), |field| field.get_path().to_string());
    let scene = scene_root();
    let scene = scene.map_or(String::new(), |root| root.get_scene_file_path().to_string());
    match path.split_once("::") {
        Some((file, _)) if file != scene && file.ends_with("scn") => Err(format!(
            "This terrain's height_field is part of {file}, so edits made here would not be saved. Open that scene, or make the field unique."
        )),
        None if path.is_empty() => check_node(terrain),
        _ => Ok(()),
    }
}

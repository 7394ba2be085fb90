//! Files that are dropped on the palette.

use godot::classes::{DirAccess, EditorInterface, ResourceLoader};
use godot::prelude::*;
use terrain_core::ground::textures::sort_into_sets;

use super::{layers, plants};
use crate::binding::problems::warn;
use crate::editor::choice::Choice;
use crate::editor::files::loads_as;
use crate::resources::ground_layer::GroundLayer;
use crate::state::terrain::TerrainState;

/// So that a whole project, dropped by mistake, is not read.
const MAX_FILES: usize = 1024;

/// Where the editor copies files that are dropped from the desktop.
pub fn copies_of(files: &PackedStringArray) -> Vec<String> {
    let folder = EditorInterface::singleton().get_current_directory();
    let copy = |file: &GString| {
        folder
            .path_join(&file.replace("\\", "/").get_file())
            .to_string()
    };
    files.as_slice().iter().map(copy).collect()
}

fn files_in(paths: &[String]) -> Result<Vec<String>, String> {
    let (mut waiting, mut files) = (paths.to_vec(), Vec::new());
    while let Some(path) = waiting.pop() {
        match DirAccess::open(&path) {
            Some(folder) => {
                let names = [folder.get_files(), folder.get_directories()];
                let names = names.iter().flat_map(PackedStringArray::as_slice);
                waiting.extend(names.map(|it| GString::from(&path).path_join(it).to_string()));
            }
            None => files.push(path),
        }
        if files.len() + waiting.len() > MAX_FILES {
            return Err(format!(
                "That is over {MAX_FILES} files. Drop the folder of one set."
            ));
        }
    }
    Ok(files)
}

/// Makes layers and plants of `paths`, and gives the first. It warns of each that it cannot use.
pub fn add(terrain: &TerrainState, paths: &[String]) -> Result<Choice, String> {
    let files = files_in(paths)?;
    let of_class = |class| Vec::from_iter(files.iter().filter(|it| loads_as(it, class)).cloned());
    let load = |path: &String| ResourceLoader::singleton().load(path);
    let (mut scenes, mut problems) = (of_class("PackedScene"), Vec::new());
    scenes.extend(of_class("Mesh"));
    // A model that was picked lies beside its textures, and a set's folder may hold a sample scene.
    let is_model = scenes.iter().any(|it| paths.contains(it));
    let sets = sort_into_sets(&of_class("Texture2D"));
    let made = sets.iter().filter(|_| !is_model).map(layers::of_files);
    let mut made = Vec::from_iter(made.filter_map(|it| it.map_err(|why| problems.push(why)).ok()));
    let saved = of_class("GroundLayer");
    made.extend(
        saved
            .iter()
            .filter_map(|it| load(it)?.try_cast::<GroundLayer>().ok()),
    );
    let mut first = None;
    if !made.is_empty() {
        first = Some(Choice::Layer(layers::add(terrain, &made)? as i64));
    }
    for resource in scenes
        .iter()
        .filter(|_| is_model || made.is_empty())
        .filter_map(load)
    {
        match plants::of_resource(resource).and_then(|it| plants::add(terrain, it)) {
            Ok(plant) => _ = first.get_or_insert(Choice::Plant(plant)),
            Err(why) => problems.push(why),
        }
    }
    let first = first.ok_or_else(|| {
        problems.pop().unwrap_or(
            "The palette takes colour maps with their other textures, ground layers, scenes and meshes. Unpack an archive first.".into(),
        )
    });
    problems.iter().for_each(|it| warn(it));
    first
}

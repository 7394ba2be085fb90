//! Keeps the pixels of splat maps and brush shapes in a dedicated server's export.
//!
//! Godot puts a placeholder in each texture's file, and in each scene or resource that uses it.
//! This plug-in keeps the uses, and [`super::files`] keeps the files.

use std::collections::HashSet;
use std::hash::BuildHasher;

use godot::classes::{EditorExportPlatform, EditorExportPlugin, IEditorExportPlugin, PackedScene};
use godot::prelude::*;
use rustc_hash::FxBuildHasher;

use super::patterns::files_in;
use super::saved::resources_in;
use crate::editor::splat_import::is_imported_exactly;
use crate::resources::height_map::imported::Record;

const SPLAT_MAP: &str = "splat_map";
const BRUSH: &str = "TerrainBrush";

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorExportPlugin)]
pub struct TerrainServerExportPlugin {
    /// Godot shows a plug-in the user of a texture before the texture.
    kept: HashSet<InstanceId>,
    base: Base<EditorExportPlugin>,
}

#[godot_api]
impl IEditorExportPlugin for TerrainServerExportPlugin {
    /// Plug-ins are sorted by name, and this must answer before "DedicatedServer".
    fn get_name(&self) -> GString {
        "AWanderingTerrainServer".into()
    }

    fn begin_customize_resources(
        &self,
        _: Option<Gd<EditorExportPlatform>>,
        _features: PackedStringArray,
    ) -> bool {
        self.is_for_server()
    }

    fn begin_customize_scenes(
        &self,
        _: Option<Gd<EditorExportPlatform>>,
        _features: PackedStringArray,
    ) -> bool {
        self.is_for_server()
    }

    fn customize_scene(&mut self, root: Gd<Node>, _path: GString) -> Option<Gd<Node>> {
        let below = root.find_children_ex("*").type_("ClipmapTerrain").done();
        for node in below.iter_shared().chain([root]) {
            self.kept.extend(node.get(SPLAT_MAP).object_id());
        }
        None
    }

    fn customize_resource(&mut self, resource: Gd<Resource>, _: GString) -> Option<Gd<Resource>> {
        self.kept.extend(shape_of(&resource).object_id());
        let is_kept = self.kept.contains(&resource.instance_id())
            || is_imported_as_weights(&resource.get_path().to_string());
        is_kept.then_some(resource)
    }

    /// Godot keeps a customized scene until that or this changes.
    fn get_customization_configuration_hash(&self) -> u64 {
        let mut files = files_in("res://");
        files.retain(|it| is_imported_as_weights(it));
        FxBuildHasher.hash_one(files)
    }

    fn export_end(&mut self) {
        self.kept.clear();
    }
}

impl TerrainServerExportPlugin {
    fn is_for_server(&self) -> bool {
        (self.base().get_export_preset()).is_some_and(|it| it.is_dedicated_server())
    }
}

fn shape_of(resource: &Gd<Resource>) -> Variant {
    match resource.is_class(BRUSH) {
        true => resource.get("shape"),
        false => Variant::nil(),
    }
}

/// All that tells of a texture which only a script gives to a terrain or a brush.
fn is_imported_as_weights(path: &str) -> bool {
    Record::of(path).is_some_and(|it| is_imported_exactly(&it))
}

/// The files of the project's splat maps and brush shapes.
pub fn texture_files() -> HashSet<String> {
    let mut found = HashSet::new();
    for path in files_in("res://") {
        for resource in resources_in(&path, &[SPLAT_MAP, BRUSH]) {
            let textures = match resource.try_cast::<PackedScene>() {
                Ok(scene) => splat_maps_in(&scene),
                Err(other) => vec![shape_of(&other)],
            };
            let textures = textures.iter().flat_map(Variant::try_to::<Gd<Resource>>);
            found.extend(textures.map(|it| it.get_path().to_string()));
        }
        if is_imported_as_weights(&path) {
            found.insert(path);
        }
    }
    found
}

fn splat_maps_in(scene: &Gd<PackedScene>) -> Vec<Variant> {
    let Some(state) = scene.get_state() else {
        return Vec::new();
    };
    (0..state.get_node_count())
        .flat_map(|node| (0..state.get_node_property_count(node)).map(move |it| (node, it)))
        .filter(|&(node, index)| state.get_node_property_name(node, index) == SPLAT_MAP)
        .map(|(node, index)| state.get_node_property_value(node, index))
        .collect()
}

//! Makes layers of the height files that were dropped on a terrain.

use godot::classes::image::Format;
use godot::classes::{EditorInterface, Texture2D};
use godot::prelude::*;
use terrain_core::raster::Fit;
use terrain_formats::{Options, is_deep_grey, is_height_file};

use crate::binding::problems::warn;
use crate::editor::files::loads_as;
use crate::editor::saving;
use crate::resources::height_field::HeightField;
use crate::resources::height_map::files::GodotFiles;
use crate::resources::height_map::{HeightMap, Heights};
use crate::resources::layers::HeightMapLayer;
use crate::state::terrain::Terrain;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Heights,
    /// It may hold heights, which only its pixels tell.
    Picture,
    /// The editor makes a node of it.
    Prop,
    Other,
}

impl Kind {
    pub fn of(path: &str) -> Self {
        if loads_as(path, "HeightMap") || is_deep_grey(&GodotFiles, path) {
            Self::Heights
        } else if loads_as(path, "Texture2D") {
            Self::Picture
        } else if loads_as(path, "PackedScene") || loads_as(path, "Mesh") {
            Self::Prop
        } else {
            Self::Other
        }
    }
}

/// As one undo step. If one of the files holds no heights, it says so and changes nothing.
pub fn add_layers(terrain: &Terrain, paths: &[String]) {
    let maps =
        saving::check_field(terrain).and_then(|()| paths.iter().map(|it| read(it)).collect());
    match maps {
        Ok(maps) => drop(commit(terrain, maps)),
        Err(why) => warn(&why),
    }
}

fn read(path: &str) -> Result<Gd<HeightMap>, String> {
    let map = if loads_as(path, "HeightMap") {
        try_load(path).ok()
    } else if Kind::of(path) == Kind::Heights || (is_height_file(path) && is_grey(path)) {
        let mut map = HeightMap::new_gd();
        map.set("file", &path.to_variant());
        Some(map)
    } else {
        return read_encoded(path).ok_or_else(|| format!(
            "{path} is not a height file. To paint the ground with it, drop it on the Terrain panel."
        ));
    };
    map.filter(|it| it.bind().raster().is_some())
        .ok_or_else(|| format!("{path} cannot be read. The Output panel says why."))
}

fn is_grey(path: &str) -> bool {
    const SIDE: i32 = 16;
    let image = try_load::<Texture2D>(path)
        .ok()
        .and_then(|it| it.get_image());
    image.is_some_and(|image| {
        let mut image = image.duplicate_resource();
        image.decompress();
        image.resize(SIDE, SIDE);
        image.convert(Format::RGB8);
        let pixels = image.get_data();
        let mut pixels = pixels.as_slice().chunks_exact(3);
        // A compressed texture has lost a little.
        pixels.all(|it| it[0].abs_diff(it[1]).max(it[1].abs_diff(it[2])) <= 4)
    })
}

/// A map that follows a picture whose colours encode elevation.
fn read_encoded(path: &str) -> Option<Gd<HeightMap>> {
    let loaded = terrain_formats::load(&GodotFiles, path, &Options::default()).ok()?;
    let file = vdict! { "path" => path, "encoding" => loaded.likely_encoding? };
    let mut map = HeightMap::new_gd();
    map.set("_file", &file.to_variant());
    Some(map)
}

fn commit(terrain: &Terrain, maps: Vec<Gd<HeightMap>>) -> Option<()> {
    let (node, known) = (terrain.node(), terrain.height_field.get());
    let field = known.clone().unwrap_or_else(HeightField::new_gd);
    let before: godot::builtin::AnyArray = field.get("layers").to();
    let after = before.duplicate_shallow();
    let is_of = |layer: &Variant, class: &str| {
        (layer.try_to::<Gd<Object>>()).is_ok_and(|it| it.is_class(class))
    };
    // Erosion and edits stay on top.
    let is_covered = |it: &Variant| !is_of(it, "ErosionLayer") && !is_of(it, "SculptLayer");
    let layers: Vec<Variant> = before.iter_shared().collect();
    let first = layers.iter().rposition(is_covered).map_or(0, |it| it + 1);
    // Tiles of a survey join where their layers have one position.
    let mut survey = layers.iter().rev().find_map(survey_position);
    for (index, map) in (first..).zip(maps) {
        let heights = HeightMap::read(&map)?;
        let layer = fitted(&map, &heights, terrain.field().cell_size, survey);
        survey = survey_position(&layer).or(survey);
        after
            .to_variant()
            .call("insert", vslice![index as i64, layer]);
    }
    let mut undo = EditorInterface::singleton().get_editor_undo_redo()?;
    let action = undo.create_action_ex("Add Height Map");
    action.custom_context(&node).done();
    // A field in a file of its own would go to the editor's global history.
    undo.force_fixed_history();
    undo.add_do_property(&field, "layers", &after.to_variant());
    undo.add_undo_property(&field, "layers", &before.duplicate_shallow().to_variant());
    undo.add_do_property(&node, "height_field", &field.to_variant());
    undo.add_undo_property(&node, "height_field", &known.to_variant());
    undo.commit_action();
    Some(())
}

/// The `position` of a layer, if its map is georeferenced.
fn survey_position(layer: &Variant) -> Option<Vector2> {
    let layer = layer.try_to::<Gd<HeightMapLayer>>().ok()?;
    HeightMap::read(&layer.get("height_map").try_to().ok()?)?.place?;
    layer.get("position").try_to().ok()
}

/// A layer that shows the map around the origin, in place of the layers before it.
fn fitted(
    map: &Gd<HeightMap>,
    heights: &Heights,
    cell_size: f64,
    survey: Option<Vector2>,
) -> Variant {
    let (raster, own) = (&heights.raster, heights.pixel_size);
    let is_placed = heights.place.is_some();
    let fit = Fit::of(
        raster,
        (is_placed || own != Vector2::ONE).then_some(own.x.into()),
    );
    let chosen = fit.pixel_size.map(|it| Vector2::splat(it as f32));
    let pixel_size = chosen.unwrap_or(own);
    let extent = Vector2::new(raster.width() as f32 - 1.0, raster.height() as f32 - 1.0);
    let centred = (extent * pixel_size / -2.0).round();
    let is_coarse = f64::from(pixel_size.x) > cell_size;

    let mut layer = HeightMapLayer::new_gd();
    for (property, value) in [
        ("height_map", map.to_variant()),
        ("height_scale", fit.height_scale.to_variant()),
        ("pixel_size", chosen.unwrap_or_default().to_variant()),
        (
            "position",
            survey.filter(|_| is_placed).unwrap_or(centred).to_variant(),
        ),
        ("edge", HeightMapLayer::EDGE_MIRROR.to_variant()),
        ("interpolation", i32::from(is_coarse).to_variant()),
        ("blend_mode", HeightMapLayer::BLEND_REPLACE.to_variant()),
    ] {
        layer.set(property, &value);
    }
    layer.to_variant()
}

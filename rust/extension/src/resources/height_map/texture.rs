//! Lets a `height_map` property take a texture.

use godot::classes::{FileAccess, Texture2D};
use godot::prelude::*;

use super::options::OptionsArgument;
use super::{HeightMap, image};

/// For the `on_set` of a class with a `height_map`: Godot asks there before it calls the setter,
/// which takes a `HeightMap` only. Returns whether `value` was a texture for that property.
pub fn take_texture(
    property: &StringName,
    value: &Variant,
    assign: impl FnOnce(Gd<HeightMap>),
) -> bool {
    let texture = (*property == "height_map").then(|| value.try_to::<Gd<Texture2D>>());
    let Some(Ok(texture)) = texture else {
        return false;
    };
    if let Some(map) = map_of(&texture) {
        assign(map);
    }
    true
}

/// A map that follows the file that a texture was imported from, whose own pixels may have been
/// cut to 8 bits, compressed or stripped. Other textures give their pixels.
fn map_of(texture: &Gd<Texture2D>) -> Option<Gd<HeightMap>> {
    let path = texture.get_path().to_string();
    let is_picture = image::is_picture(&path) && FileAccess::file_exists(&path);
    if !is_picture && !terrain_formats::is_height_file(&path) {
        return HeightMap::create_from_image(texture.get_image(), OptionsArgument::default());
    }
    let mut map = HeightMap::new_gd();
    map.bind_mut().set_file(texture.get_path());
    Some(map).filter(|map| map.bind().raster().is_some())
}

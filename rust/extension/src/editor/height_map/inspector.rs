//! Shows a height map in the inspector: a shaded picture, its size and its range.

use godot::classes::text_server::AutowrapMode;
use godot::classes::texture_rect::{ExpandMode, StretchMode};
use godot::classes::{
    EditorInspectorPlugin, EditorInterface, IEditorInspectorPlugin, ImageTexture, Label,
    TextureRect, VBoxContainer,
};
use godot::global::HorizontalAlignment;
use godot::prelude::*;
use terrain_core::raster::{Raster, Samples};

use super::relief::shaded;
use crate::resources::height_map::HeightMap;

/// Older versions copied a texture into its map, and stored the path in this metadata.
const COPIED_FROM: &str = "_copied_from";

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorInspectorPlugin)]
pub struct HeightMapInspectorPlugin {
    base: Base<EditorInspectorPlugin>,
}

#[godot_api]
impl IEditorInspectorPlugin for HeightMapInspectorPlugin {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| object.try_cast::<HeightMap>().is_ok())
    }

    fn parse_begin(&mut self, object: Option<Gd<Object>>) {
        if let Some(map) = object.and_then(|object| object.try_cast::<HeightMap>().ok()) {
            self.base_mut()
                .add_custom_control(&HeightMapPreview::of(map));
        }
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = VBoxContainer)]
struct HeightMapPreview {
    map: Option<Gd<HeightMap>>,
    picture: Option<Gd<TextureRect>>,
    caption: Option<Gd<Label>>,
    base: Base<VBoxContainer>,
}

#[godot_api]
impl HeightMapPreview {
    fn of(mut map: Gd<HeightMap>) -> Gd<Self> {
        let mut picture = TextureRect::new_alloc();
        picture.set_expand_mode(ExpandMode::IGNORE_SIZE);
        picture.set_stretch_mode(StretchMode::KEEP_ASPECT_CENTERED);
        let height = 200.0 * EditorInterface::singleton().get_editor_scale();
        picture.set_custom_minimum_size(Vector2::new(0.0, height));
        let mut caption = Label::new_alloc();
        caption.set_horizontal_alignment(HorizontalAlignment::CENTER);
        caption.set_autowrap_mode(AutowrapMode::WORD_SMART);

        let mut preview = Self::new_alloc();
        preview.add_child(&picture);
        preview.add_child(&caption);
        map.connect("changed", &preview.callable("refresh"));
        let mut fields = preview.bind_mut();
        (fields.map, fields.picture, fields.caption) = (Some(map), Some(picture), Some(caption));
        fields.refresh();
        drop(fields);
        preview
    }

    #[func]
    fn refresh(&mut self) {
        let (Some(map), Some(picture), Some(caption)) =
            (&self.map, &mut self.picture, &mut self.caption)
        else {
            return;
        };
        let (raster, pixel_size) = (map.bind().raster(), map.bind().own_pixel_size());
        picture.set_visible(raster.is_some());
        let followed = map.bind().followed_path();
        let Some(raster) = raster else {
            caption.set_text(&match followed {
                Some(path) => format!("Follows {path}, which cannot be read."),
                None => {
                    "Empty. Choose a file below, or drag one here from the FileSystem dock.".into()
                }
            });
            return;
        };
        let extent = Vector2::new(raster.width() as f32, raster.height() as f32) * pixel_size;
        let texture = shaded(&raster, extent).and_then(|it| ImageTexture::create_from_image(&it));
        picture.set_texture(texture.as_ref());
        let mut text = describe(&raster, pixel_size);
        if let Some(path) = followed {
            text += &format!("\nFollows {path}");
        } else if map.has_meta(COPIED_FROM) {
            text += &format!(
                "\nA copy of {}. To follow changes to that file, assign it again.",
                map.get_meta(COPIED_FROM)
            );
        }
        caption.set_text(&text);
    }
}

fn describe(raster: &Raster, pixel_size: Vector2) -> String {
    let kind = match raster.samples() {
        Samples::Unit8(_) => "8-bit",
        Samples::Unit16(_) | Samples::U16(_) | Samples::I16(_) => "16-bit",
        Samples::F16(_) => "half float",
        Samples::F32(_) => "float",
    };
    let (width, height, (low, high)) = (raster.width(), raster.height(), raster.range());
    let short = |value: f32| (f64::from(value) * 1000.0).round() / 1000.0;
    let mut text = format!(
        "{width} × {height}, {kind}\nValues {} to {}",
        short(low),
        short(high)
    );
    if pixel_size != Vector2::ONE {
        let span = Vector2::new(width as f32 - 1.0, height as f32 - 1.0) * pixel_size;
        text += &format!("\n{:.0} × {:.0} m", span.x, span.y);
    }
    text
}

//! The `HeightMap` resource.

pub mod files;
mod image;
pub mod imported;
pub mod options;

use std::sync::Arc;

use godot::classes::{Image, Texture2D};
use godot::prelude::*;
use terrain_core::raster::Raster;
use terrain_formats::{Error, Loaded, stored};

use self::options::OptionsArgument;

/// The metadata that names the file of a map made by [`HeightMap::from_texture`].
pub const COPIED_FROM: &str = "_copied_from";

/// A grid of heights at full precision, from a file or an image.
///
/// Godot's own loaders cut a 16-bit PNG to 8 bits and may compress an EXR, which makes terraces.
/// A height map keeps every level, also on a dedicated server. Give it to a [HeightMapLayer] to
/// shape the ground.
///
/// ```gdscript
/// var layer := HeightMapLayer.new()
/// layer.height_map = HeightMap.load_from_file("res://island.png")
/// layer.height_scale = 300.0
/// terrain.height_field.add_layer(layer)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct HeightMap {
    /// Metres from one column to the next (x) and from one row to the next (y). Georeferenced files
    /// give their own; for others it is 1.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    #[init(val = Vector2::ONE)]
    pixel_size: Vector2,

    /// The samples, as scenes and resources store them. Not for scripts.
    #[var(get = stored_data, set = restore_data, usage_flags = [STORAGE, INTERNAL])]
    _data: PhantomVar<PackedByteArray>,

    content: Content,
    base: Base<Resource>,
}

#[derive(Default)]
enum Content {
    #[default]
    Empty,
    Samples(Arc<Raster>),
    /// Stored data that is damaged or too new, kept so that saving loses nothing.
    Unread(PackedByteArray),
}

#[godot_api]
impl HeightMap {
    /// Reads a height file from a `res://`, `user://` or absolute path: PNG, EXR, TIFF, GeoTIFF,
    /// RAW, R8, R16, R32, HGT, ASC or XYZ. A file named `_x0_y0` brings its whole set of tiles. On
    /// failure it logs one error that names the cause, and returns `null`. Any thread may call it.
    ///
    /// Values are 0 to 1 for pictures and RAW files of unsigned integers. Floats and elevation data
    /// keep theirs. The `options`, or without them those of the Import dock, are:
    ///
    /// - `encoding`: `"terrain_rgb"` or `"terrarium"` for elevation in colours, or `"grey"`.
    /// - `sample_type` of a RAW file: `"u8"`, `"u16"`, `"i16"`, `"f16"` or `"f32"`.
    /// - `big_endian`: the byte order of a RAW file.
    /// - `width`: the samples in a row of a RAW file that is not square.
    /// - `flip_y`: puts the last row first.
    /// - `single_tile`: reads `_x0_y0` without its set.
    #[func]
    fn load_from_file(
        path: GString,
        #[opt(default = OptionsArgument::default())] options: OptionsArgument,
    ) -> Option<Gd<Self>> {
        let path = files::resolve(&path);
        Self::reported(&path, imported::load(&path, &options.0))
    }

    /// Makes a map of an image's red or grey channel. Integer formats give values from 0 to 1, and
    /// float formats keep theirs. Of the options of [method load_from_file], `encoding` and
    /// `flip_y` apply. On failure it logs an error and returns `null`.
    #[func]
    fn create_from_image(
        image: Option<Gd<Image>>,
        #[opt(default = OptionsArgument::default())] options: OptionsArgument,
    ) -> Option<Gd<Self>> {
        let loaded = options::parse(&options.0).and_then(|options| image::read(image, &options));
        let source = "HeightMap.create_from_image";
        Self::reported(source, loaded.map(|loaded| Self::create(source, loaded)))
    }

    /// Writes the map for other tools, as its extension says: a 16-bit `.png`, `.r16` or `.raw`, or
    /// a float `.exr` or `.r32`. Floats keep every value. 16-bit files hold 0 to 1, so a map with
    /// values outside that is stretched until [method get_range] fills it.
    #[func]
    fn save_to_file(&self, path: GString) -> godot::global::Error {
        let saved = match self.raster() {
            Some(raster) => files::save(&raster, &path),
            None => Err(Error::Invalid("the height map is empty".into())),
        };
        let Err(error) = saved else {
            return godot::global::Error::OK;
        };
        godot_error!("{path} was not saved: {error}.");
        match error {
            Error::Invalid(_) => godot::global::Error::ERR_INVALID_PARAMETER,
            _ => godot::global::Error::ERR_FILE_CANT_WRITE,
        }
    }

    /// The number of columns and rows. It is zero for an empty map.
    #[func]
    fn get_size(&self) -> Vector2i {
        self.raster().map_or(Vector2i::ZERO, |raster| {
            Vector2i::new(raster.width() as i32, raster.height() as i32)
        })
    }

    /// The value in column `x` and row `y`. Outside the map it logs an error and returns `NAN`.
    #[func]
    fn get_value(&self, x: i64, y: i64) -> f32 {
        if let Content::Samples(raster) = &self.content
            && (0..raster.width() as i64).contains(&x)
            && (0..raster.height() as i64).contains(&y)
        {
            return raster.value(x as usize, y as usize);
        }
        let Vector2i {
            x: width,
            y: height,
        } = self.get_size();
        godot_error!("HeightMap.get_value: ({x}, {y}) is outside the map of {width} x {height}.");
        f32::NAN
    }

    /// The lowest value (x) and the highest (y).
    #[func]
    fn get_range(&self) -> Vector2 {
        let (low, high) = self.raster().map_or((0.0, 0.0), |raster| raster.range());
        Vector2::new(low, high)
    }

    /// Sets [member pixel_size], whose sides must be above zero.
    #[func]
    fn set_pixel_size(&mut self, size: Vector2) {
        if size.is_finite() && size.x > 0.0 && size.y > 0.0 {
            self.pixel_size = size;
            self.announce_change();
        } else {
            let kept = self.pixel_size;
            godot_warn!("HeightMap.pixel_size must be above zero, not {size}. It stays {kept}.");
        }
    }

    #[func(rename = _get_data)]
    fn stored_data(&self) -> PackedByteArray {
        let mut bytes = PackedByteArray::new();
        match &self.content {
            Content::Empty => {}
            Content::Unread(kept) => bytes = kept.clone(),
            Content::Samples(raster) => {
                bytes.resize(stored::length(raster));
                stored::encode(raster, bytes.as_mut_slice());
            }
        }
        bytes
    }

    #[func(rename = _set_data)]
    fn restore_data(&mut self, bytes: PackedByteArray) {
        self.content = match stored::decode(bytes.as_slice()) {
            Ok(raster) => Content::Samples(Arc::new(raster)),
            Err(_) if bytes.is_empty() => Content::Empty,
            Err(error) => {
                let path = self.base().get_path();
                godot_error!(
                    "HeightMap {path}: {error}. It reads as empty, and saving keeps the data as it is."
                );
                Content::Unread(bytes)
            }
        };
        self.announce_change();
    }
}

impl HeightMap {
    /// The samples, unless the map is empty.
    pub fn raster(&self) -> Option<Arc<Raster>> {
        match &self.content {
            Content::Samples(raster) => Some(raster.clone()),
            Content::Empty | Content::Unread(_) => None,
        }
    }

    /// The `pixel_size` property, which is always finite and above zero.
    pub fn own_pixel_size(&self) -> Vector2 {
        self.pixel_size
    }

    /// A map of the file that a texture was imported from, whose own pixels may have been cut to 8
    /// bits, compressed or stripped. Other textures give their pixels.
    pub fn from_texture(texture: &Gd<Texture2D>) -> Option<Gd<Self>> {
        let path = texture.get_path();
        if !terrain_formats::is_height_file(&path.to_string()) {
            return Self::create_from_image(texture.get_image(), OptionsArgument::default());
        }
        let mut map = Self::load_from_file(path.clone(), OptionsArgument::default())?;
        map.set_meta(COPIED_FROM, &path.to_variant());
        Some(map)
    }

    /// The map, or `None` after logging why `source` gave none.
    pub fn reported(source: &str, map: terrain_formats::Result<Gd<Self>>) -> Option<Gd<Self>> {
        map.inspect_err(|error| godot_error!("{source}: {error}."))
            .ok()
    }

    /// The map that was read from `source`. Its warnings go to the log.
    pub fn create(source: &str, loaded: Loaded) -> Gd<Self> {
        for warning in &loaded.warnings {
            godot_warn!("{source}: {warning}.");
        }
        let mut map = Self::new_gd();
        let mut fields = map.bind_mut();
        fields.content = Content::Samples(Arc::new(loaded.raster));
        if let Some([x, y]) = loaded.pixel_size {
            fields.pixel_size = Vector2::new(x as f32, y as f32);
        }
        drop(fields);
        map
    }

    fn announce_change(&mut self) {
        crate::settings::touch();
        self.base_mut().emit_changed();
    }
}

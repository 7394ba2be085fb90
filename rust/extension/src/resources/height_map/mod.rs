//! The `HeightMap` resource.

pub mod files;
pub mod followed;
pub mod image;
pub mod imported;
pub mod options;
pub mod shipping;
mod texture;

use std::sync::{Arc, OnceLock};

use godot::classes::Image;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use terrain_core::raster::{Place, Raster, Voids};
use terrain_formats::{Error, Loaded, stored};

use self::followed::Followed;
use self::options::OptionsArgument;
use crate::binding::settings::Shared;
use crate::binding::threads::{Directory, Listing, peek};
pub use texture::take_texture;

/// A map is borrowed while it emits `changed`, whose handlers may wait for a thread that reads it.
static HEIGHTS: Directory<Shared<Option<Heights>>> = Directory::new();

/// A grid of heights at full precision, from a file or an image.
///
/// Godot's own loaders reduce a 16-bit PNG to 8 bits and may compress an EXR, which shows as
/// terraces. A height map keeps every level, also on a dedicated server. Give it to a
/// [HeightMapLayer] to shape the ground.
///
/// If you assign a texture to such a layer or to a [TerrainStamp], it becomes a height map that is
/// linked to the texture's file and follows changes to it. Scenes then save only the link, and
/// exports include the file.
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
    /// A height file that the map is linked to. The map reads that file instead of storing its own
    /// samples. Use this for an archive such as `N44W072.hgt.zip`, which Godot does not import. If
    /// the file cannot be read, an error is logged and nothing changes. Clearing this brings back
    /// what the map held before.
    #[var(
        get, set, usage_flags = [EDITOR], hint = FILE, hint_string = &files::dialog_filter()
    )]
    file: PhantomVar<GString>,

    /// The distance in metres from one column to the next (x) and from one row to the next (y). It
    /// is read from georeferenced files, and is 1 for others.
    #[export]
    #[var(set, hint = NONE, hint_string = "suffix:m")]
    #[init(val = Vector2::ONE)]
    pixel_size: Vector2,

    /// The samples, as scenes and resources store them. Not for scripts.
    #[var(get = stored_data, set = restore_data, usage_flags = [STORAGE, INTERNAL])]
    _data: PhantomVar<PackedByteArray>,

    /// The file that the map follows, as scenes and resources store it. Not for scripts.
    #[var(get = stored_file, set = restore_file, usage_flags = [STORAGE, INTERNAL])]
    _file: PhantomVar<VarDictionary>,

    /// Where a georeferenced map lies, as scenes and resources store it. Not for scripts.
    #[var(get = stored_place, set = restore_place, usage_flags = [STORAGE, INTERNAL])]
    _place: PhantomVar<PackedByteArray>,

    content: Content,
    place: Option<Survey>,
    followed: Option<Followed>,
    /// What the map held before `file` was set, so that the editor can undo that.
    replaced: Option<(Content, Vector2, Option<Survey>)>,
    shared: OnceLock<Listing<Shared<Option<Heights>>>>,
    base: Base<Resource>,
}

/// Where a georeferenced map lies, and which of its samples were filled in.
type Survey = (Place, Voids);

/// All that a map takes from a file that it follows.
#[derive(Clone)]
pub struct Heights {
    pub raster: Arc<Raster>,
    pub pixel_size: Vector2,
    pub place: Option<Survey>,
}

/// The properties that hold [`Heights`], which a map that follows a file does not save.
const FROM_FILE: [&str; 3] = ["_data", "_place", "pixel_size"];

#[derive(Default)]
enum Content {
    #[default]
    Empty,
    Samples(Arc<Raster>),
    /// Stored data that is damaged or too new, kept so that saving loses nothing.
    Unread(PackedByteArray),
}

#[godot_api]
impl IResource for HeightMap {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if self.followed.is_some() && FROM_FILE.iter().any(|it| property.property_name == *it) {
            let others = property.usage.ord() & !PropertyUsageFlags::STORAGE.ord();
            property.usage = PropertyUsageFlags::from_ord(others);
        }
    }
}

#[godot_api]
impl HeightMap {
    /// Reads a height file from a `res://`, `user://` or absolute path: PNG, WebP, EXR, TIFF,
    /// GeoTIFF, RAW, R8, R16, R32, HGT, BIL, FLT, ASC or XYZ, also in a `.zip` or `.gz`. Sidecars
    /// such as `.prj`, `.tfw` and `.hdr` are read too. A file named `_x0_y0` brings its whole set of
    /// tiles. On failure it logs one error that names the cause, and returns `null`. Any thread may
    /// call it.
    ///
    /// An exported game holds files as they were imported. List any that it must read as they are
    /// in the project setting `wandering_terrain/export/height_files`.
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

    /// Writes the map to a file for other tools. The extension chooses the format: `.png`, `.r16`
    /// and `.raw` have 16 bits, and `.exr` and `.r32` have floats, which keep every value. A 16-bit
    /// file holds values from 0 to 1, so a map with other values is scaled until its
    /// [method get_range] fills that range.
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

    /// Returns the number of columns (x) and rows (y). Both are zero for an empty map.
    #[func]
    fn get_size(&self) -> Vector2i {
        self.raster().map_or(Vector2i::ZERO, |raster| {
            Vector2i::new(raster.width() as i32, raster.height() as i32)
        })
    }

    /// Returns the value in column `x` and row `y`. Outside the map it logs an error and returns
    /// `NAN`.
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

    /// Returns the lowest value (x) and the highest value (y) in the map.
    #[func]
    fn get_range(&self) -> Vector2 {
        let (low, high) = self.raster().map_or((0.0, 0.0), |raster| raster.range());
        Vector2::new(low, high)
    }

    /// Sets [member pixel_size], whose sides must be above zero.
    #[func]
    fn set_pixel_size(&mut self, size: Vector2) {
        if is_pixel_size(size) {
            self.pixel_size = size;
            if let Some(followed) = &mut self.followed {
                followed.set_pixel_size(size);
            }
            self.announce_change();
        } else {
            let kept = self.pixel_size;
            godot_warn!("HeightMap.pixel_size must be above zero, not {size}. It stays {kept}.");
        }
    }

    /// The path of [member file], or an empty one.
    #[func]
    fn get_file(&self) -> GString {
        GString::from(&self.followed_path().unwrap_or_default())
    }

    /// Sets [member file], and reads it.
    #[func]
    fn set_file(&mut self, path: GString) {
        if path.is_empty() {
            return self.stop_following();
        }
        let stored = vdict! { "path" => files::resolve(&path) };
        let mut followed = Followed::new(self.base().instance_id(), &stored);
        if let Some(heights) = followed.read_if_changed() {
            if self.followed.replace(followed).is_none() {
                let content = std::mem::take(&mut self.content);
                self.replaced = Some((content, self.pixel_size, self.place.take()));
            }
            self.take(&heights);
        }
    }

    #[func(rename = _get_place)]
    fn stored_place(&self) -> PackedByteArray {
        (self
            .place
            .iter()
            .flat_map(|(place, voids)| stored::encode_place(place, voids)))
        .collect()
    }

    #[func(rename = _set_place)]
    fn restore_place(&mut self, bytes: PackedByteArray) {
        self.place = stored::decode_place(bytes.as_slice());
        self.announce_change();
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
        self.followed = None;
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

    #[func(rename = _get_file)]
    fn stored_file(&self) -> VarDictionary {
        (self.followed.as_ref()).map_or_else(VarDictionary::new, Followed::stored)
    }

    #[func(rename = _set_file)]
    fn restore_file(&mut self, stored: VarDictionary) {
        let id = self.base().instance_id();
        self.followed = (!stored.is_empty()).then(|| Followed::new(id, &stored));
        if let Some(followed) = &self.followed {
            self.pixel_size = followed.pixel_size().unwrap_or(Vector2::ONE);
            self.refresh();
            self.share();
        }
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

    /// `None` if it is empty. A memo that reads this follows the map.
    pub fn read(map: &Gd<Self>) -> Option<Heights> {
        let id = map.instance_id_unchecked();
        let share = |map: &Self| {
            let list = || HEIGHTS.add(id, Arc::new(Shared::new(map.heights())));
            Arc::clone(map.shared.get_or_init(list))
        };
        HEIGHTS.get(id).unwrap_or_else(|| peek(map, share)).get()
    }

    /// The `pixel_size` property, which is always finite and above zero.
    pub fn own_pixel_size(&self) -> Vector2 {
        self.pixel_size
    }

    /// The file that the map follows, if it does.
    pub fn followed_path(&self) -> Option<String> {
        self.followed.as_ref().map(Followed::path)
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
        fields.place = loaded.place.zip(Some(loaded.voids));
        if let Some([x, y]) = loaded.pixel_size {
            fields.pixel_size = Vector2::new(x as f32, y as f32);
        }
        drop(fields);
        map
    }

    fn heights(&self) -> Option<Heights> {
        Some(Heights {
            raster: self.raster()?,
            pixel_size: self.pixel_size,
            place: self.place.clone(),
        })
    }

    /// Catches up with the file that the map follows. If that fails it keeps what it has.
    fn refresh(&mut self) {
        if let Some(heights) = self.followed.as_mut().and_then(Followed::read_if_changed) {
            self.take(&heights);
        }
    }

    fn stop_following(&mut self) {
        if self.followed.take().is_some() {
            let empty = (Content::Empty, Vector2::ONE, None);
            (self.content, self.pixel_size, self.place) = self.replaced.take().unwrap_or(empty);
            self.announce_change();
        }
    }

    fn take(&mut self, heights: &Heights) {
        let chosen = self.followed.as_ref().and_then(Followed::pixel_size);
        self.content = Content::Samples(heights.raster.clone());
        self.pixel_size = chosen.unwrap_or(heights.pixel_size);
        self.place = heights.place.clone();
        self.announce_change();
    }

    fn announce_change(&mut self) {
        self.share();
        self.base_mut().emit_changed();
    }

    fn share(&self) {
        if let Some(shared) = self.shared.get() {
            shared.set(self.heights());
        }
    }
}

fn is_pixel_size(size: Vector2) -> bool {
    size.is_finite() && size.x > 0.0 && size.y > 0.0
}

//! Loads a path that an importer may have taken. An exported game holds what was imported, and
//! the file itself only where the export plug-in has added it.

use godot::classes::resource_loader::CacheMode;
use godot::classes::{ConfigFile, FileAccess, ResourceLoader, Texture2D};
use godot::prelude::*;
use terrain_formats::{Error, Options, Result};

use super::files::GodotFiles;
use super::{HeightMap, image, options, shipping};

/// The importer's name in `.import` files.
pub const IMPORTER: &str = "wandering_terrain.height_map";
/// The metadata in which an imported map keeps its options, as exports drop them from `.import`.
pub const IMPORT_OPTIONS: &str = "_import_options";

/// A file's `.import` record.
pub struct Record(Gd<ConfigFile>);

impl Record {
    pub fn of(path: &str) -> Option<Self> {
        let (path, mut config) = (format!("{path}.import"), ConfigFile::new_gd());
        let found =
            FileAccess::file_exists(&path) && config.load(&path) == godot::global::Error::OK;
        found.then_some(Self(config))
    }

    pub fn importer(&self) -> String {
        self.value("remap", "importer")
            .map(|it| it.to_string())
            .unwrap_or_default()
    }

    pub fn version(&self) -> i32 {
        let version = self.value("remap", "importer_version");
        version.and_then(|it| it.try_to().ok()).unwrap_or(0)
    }

    /// The file that importing made, unless that failed.
    pub fn product(&self) -> Option<String> {
        Some(self.value("remap", "path")?.to_string())
    }

    /// The files that importing made. A compressed texture has one for each kind of GPU.
    pub fn products(&self) -> Vec<String> {
        let keys = self.0.get_section_keys("remap");
        let paths = keys.as_slice().iter().filter(|it| it.begins_with("path"));
        Vec::from_iter(paths.map(|it| self.0.get_value("remap", it).to_string()))
    }

    pub fn option(&self, name: &str) -> Option<Variant> {
        self.value("params", name)
    }

    /// The record as Godot would export it.
    pub fn exported(mut self) -> PackedByteArray {
        for section in ["deps", "params"] {
            if self.0.has_section(section) {
                self.0.erase_section(section);
            }
        }
        self.0.encode_to_text().to_utf8_buffer()
    }

    /// The options of the Import dock, which only the project has.
    pub fn options(&self) -> Option<AnyDictionary> {
        let mut options = VarDictionary::new();
        for name in options::NAMES {
            if let Some(value) = self.option(name) {
                options.set(name, &value);
            }
        }
        (!options.is_empty()).then(|| options.upcast_any_dictionary())
    }

    fn value(&self, section: &str, key: &str) -> Option<Variant> {
        let present = self.0.has_section_key(section, key);
        present.then(|| self.0.get_value(section, key))
    }
}

pub fn load(path: &str, given: &AnyDictionary) -> Result<Gd<HeightMap>> {
    let mut options = options::parse(given)?;
    let record = Record::of(path);
    let is_stripped = record.is_some() && shipping::is_left_out(path);
    match record.filter(|record| record.importer() == IMPORTER) {
        Some(record) if given.is_empty() => match record.options() {
            Some(chosen) => options = options::parse(&chosen)?,
            None if record.product().is_some() => return imported_map(path, None),
            None => {}
        },
        Some(_) if is_stripped => return imported_map(path, Some(&options)),
        None if is_stripped && ResourceLoader::singleton().exists(path) => {
            return imported_texture(path, &options);
        }
        _ => {}
    }
    let loaded = terrain_formats::load(&GodotFiles, path, &options)?;
    Ok(HeightMap::create(path, loaded))
}

/// A copy of its own for each call, as reading the file would give.
fn load_uncached<T: Inherits<Resource>>(path: &str) -> Option<Gd<T>> {
    let mut loader = ResourceLoader::singleton();
    let resource = loader.load_ex(path).cache_mode(CacheMode::IGNORE).done()?;
    resource.try_cast().ok()
}

fn imported_map(path: &str, wanted: Option<&Options>) -> Result<Gd<HeightMap>> {
    let map = load_uncached::<HeightMap>(path).filter(|map| map.bind().raster().is_some());
    let map = map.ok_or_else(|| Error::Invalid("it was not imported successfully".into()))?;
    let used = map
        .get_meta_ex(IMPORT_OPTIONS)
        .default(&false.to_variant())
        .done();
    let used = used
        .try_to()
        .ok()
        .and_then(|used| options::parse(&used).ok());
    if wanted.is_some_and(|wanted| used.as_ref() != Some(wanted)) {
        return Err(Error::Invalid(format!(
            "this game holds it only as it was imported, with other options. {}, or set these \
             options in the Import dock",
            shipping::remedy()
        )));
    }
    Ok(map)
}

fn imported_texture(path: &str, options: &Options) -> Result<Gd<HeightMap>> {
    let remedy = shipping::remedy();
    let pixels = load_uncached::<Texture2D>(path).and_then(|texture| texture.get_image());
    if pixels.is_none() {
        return Err(Error::Invalid(format!(
            "this game holds no pixels of it. {remedy}"
        )));
    }
    let mut loaded = image::read(pixels, options)?;
    loaded.warnings.push(format!(
        "this game holds it only as a texture, which may have lost precision. {remedy}"
    ));
    Ok(HeightMap::create(path, loaded))
}

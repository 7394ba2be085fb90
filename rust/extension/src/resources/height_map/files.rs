//! Height files through Godot's file system, which also reaches into an exported game's pack.

use std::io;

use godot::classes::file_access::ModeFlags;
use godot::classes::{DirAccess, FileAccess, ResourceUid};
use godot::prelude::*;
use godot::tools::GFile;
use terrain_core::raster::Raster;
use terrain_formats::{Files, Output, Result, Source};

use super::shipping;
use crate::binding::saving::replace_file;

pub struct GodotFiles;

impl Files for GodotFiles {
    fn open(&self, path: &str) -> io::Result<Box<dyn Source + '_>> {
        if !FileAccess::file_exists(path) {
            return Err(no_such_file(path));
        }
        Ok(Box::new(GFile::open(path, ModeFlags::READ)?))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let names = DirAccess::open(folder).map(|folder| folder.get_files());
        let names = names.unwrap_or_default();
        names.as_slice().iter().map(GString::to_string).collect()
    }
}

pub fn no_such_file(path: &str) -> io::Error {
    if shipping::is_left_out(path) {
        let remedy = shipping::remedy();
        return io::Error::other(format!("there is no such file in this game. {remedy}"));
    }
    io::Error::other("there is no such file")
}

/// What a file dialog offers.
pub fn dialog_filter() -> String {
    let extensions = terrain_formats::extensions().chain(["zip", "gz"]);
    let patterns: Vec<String> = extensions.map(|it| format!("*.{it}")).collect();
    patterns.join(",")
}

/// The path itself, or the one that a `uid://` stands for, as `@export_file` stores them.
pub fn resolve(path: &GString) -> String {
    let uids = ResourceUid::singleton();
    match uids.text_to_id(path) {
        id if uids.has_id(id) => uids.get_id_path(id).to_string(),
        _ => path.to_string(),
    }
}

pub fn save(raster: &Raster, path: &GString) -> Result<()> {
    let output = Output::for_path(&path.to_string())?;
    replace_file(path, |file| output.write(raster, file))
}

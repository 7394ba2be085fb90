//! Builds the add-on in place, inside `godot_project`.

use std::env::consts::{ARCH, DLL_PREFIX, DLL_SUFFIX, OS};
use std::path::PathBuf;

use anyhow::Result;

use crate::workspace::{self, Profile};
use crate::{files, process};

/// Where the add-on lies in any Godot project.
pub const FOLDER: &str = "addons/wandering_terrain";
pub const CRATE: &str = "wandering_terrain";

pub fn source() -> PathBuf {
    workspace::root().join("godot_project").join(FOLDER)
}

/// This system's library.
pub fn library() -> String {
    library_of(OS, ARCH)
}

/// A library's path in the add-on, as the `.gdextension` file gives it.
pub fn library_of(os: &str, arch: &str) -> String {
    let arch = arch.replace("aarch64", "arm64");
    match os {
        "windows" => format!("bin/{CRATE}.windows.{arch}.dll"),
        "macos" => format!("bin/lib{CRATE}.macos.dylib"),
        _ => format!("bin/lib{CRATE}.{os}.{arch}.so"),
    }
}

pub fn build(profile: Profile) -> Result<()> {
    process::run(&mut workspace::cargo_on("build", CRATE, profile))?;
    let built = format!("{DLL_PREFIX}{CRATE}{DLL_SUFFIX}");
    let built = workspace::target().join(profile.folder()).join(built);
    files::copy(&built, &source().join(library()))?;
    copy_shaders()
}

pub fn copy_shaders() -> Result<()> {
    files::mirror(
        &workspace::root().join("shaders"),
        &source().join("shaders"),
    )
}

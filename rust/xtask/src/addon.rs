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

/// This platform's library, as the `.gdextension` file names it.
pub fn library() -> String {
    let platform = match (OS, ARCH) {
        ("macos", _) => "macos".to_owned(),
        (os, "aarch64") => format!("{os}.arm64"),
        (os, arch) => format!("{os}.{arch}"),
    };
    format!("bin/{DLL_PREFIX}{CRATE}.{platform}{DLL_SUFFIX}")
}

pub fn build(profile: Profile) -> Result<()> {
    process::run(&mut workspace::cargo_on("build", CRATE, profile))?;
    let built = format!("{DLL_PREFIX}{CRATE}{DLL_SUFFIX}");
    files::copy(&profile.output().join(built), &source().join(library()))?;
    files::mirror(
        &workspace::root().join("shaders"),
        &source().join("shaders"),
    )
}

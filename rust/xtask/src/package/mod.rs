//! `cargo xtask package` and `install`: the add-on as users get it.

mod notices;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::cross::{self, toolchain::Toolchain};
use crate::workspace::{self, Profile};
use crate::{addon, archive, files, project};

/// Files, by their paths.
type Files = Vec<(String, Vec<u8>)>;

/// The libraries in a copy of the add-on, by their paths in it.
fn libraries_in(folder: &Path) -> Result<Files> {
    let names = files::list(&folder.join("bin"))?.into_iter();
    let names = names.map(|file| format!("bin/{}", files::slashed(&file)));
    // On Windows the editor loads a copy of the library, whose name starts with a tilde.
    let names = names.filter(|name| !name.starts_with("bin/~"));
    let read = |name: String| Ok((name.clone(), files::read(&folder.join(name))?));
    names.map(read).collect()
}

/// The add-on with these libraries, by paths in a project.
fn contents(libraries: Files) -> Result<Files> {
    let licence = files::read(&workspace::root().join("LICENSE"))?;
    let mut contents = vec![
        ("LICENSE.txt".to_owned(), licence),
        ("THIRD_PARTY.txt".to_owned(), notices::text()?.into()),
    ];
    let source = addon::source();
    for file in files::list(&source)? {
        let (name, path) = (files::slashed(&file), source.join(file));
        if name.ends_with(".gdextension") {
            let text = listing_only(&libraries, &files::read_text(&path)?);
            contents.push((name, text.into()));
        } else if !name.starts_with("bin/") {
            contents.push((name, files::read(&path)?));
        }
    }
    let in_project = |(name, bytes)| (format!("{}/{name}", addon::FOLDER), bytes);
    Ok(contents
        .into_iter()
        .chain(libraries)
        .map(in_project)
        .collect())
}

/// Drops the other libraries from a `.gdextension` file, so that Godot names a system that has none.
fn listing_only(libraries: &Files, text: &str) -> String {
    let is_kept = |line: &&str| match line.split('"').nth(1) {
        Some(path) if path.starts_with("bin/") => libraries.iter().any(|(name, _)| name == path),
        _ => true,
    };
    text.split_inclusive('\n').filter(is_kept).collect()
}

/// With a toolchain the zip is for every system, and otherwise for this one.
pub fn write_zip(profile: Profile, toolchain: Option<&Toolchain>) -> Result<PathBuf> {
    let libraries = if let Some(toolchain) = toolchain {
        addon::copy_shaders()?;
        cross::libraries(toolchain, profile)?
    } else {
        addon::build(profile)?;
        libraries_in(&addon::source())?
    };
    let path = workspace::target().join("dist/wandering_terrain.zip");
    files::write(&path, archive::pack(contents(libraries)?)?)?;
    println!("Wrote {}", path.display());
    Ok(path)
}

pub fn install(profile: Profile, path: &Path) -> Result<()> {
    let project = project_folder(path)?;
    addon::build(profile)?;
    copy_into(project)?;
    println!("Installed {}", project.join(addon::FOLDER).display());
    Ok(())
}

fn project_folder(path: &Path) -> Result<&Path> {
    let folder = path.parent().filter(|_| path.ends_with("project.godot"));
    let folder = folder.unwrap_or(path);
    ensure!(
        folder.join("project.godot").is_file(),
        "{} is not a Godot project: it has no project.godot",
        folder.display()
    );
    Ok(folder)
}

/// Removes nothing: the user may keep other systems' libraries in the add-on's folder.
fn copy_into(project: &Path) -> Result<()> {
    let built = libraries_in(&addon::source())?;
    let mut libraries = libraries_in(&project.join(addon::FOLDER))?;
    libraries.retain(|(name, _)| built.iter().all(|(new, _)| new != name));
    libraries.extend(built);
    for (name, bytes) in contents(libraries)? {
        files::write(&project.join(name), bytes)?;
    }
    project::list_extension(project)
}

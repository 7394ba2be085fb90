//! `cargo xtask package` and `install`: the add-on as users get it.

mod notices;
#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Result, ensure};

use crate::workspace::{self, Profile};
use crate::{addon, archive, files, project};

/// Each file of the add-on as last built, by its path in a project.
fn contents() -> Result<Vec<(String, Vec<u8>)>> {
    let licence = files::read(&workspace::root().join("LICENSE"))?;
    let mut contents = vec![
        ("LICENSE.txt".to_owned(), licence),
        ("THIRD_PARTY.txt".to_owned(), notices::text()?.into()),
    ];
    let source = addon::source();
    for file in files::list(&source)? {
        let name = files::slashed(&file);
        // On Windows the editor loads a copy of the library, whose name starts with a tilde.
        if !name.starts_with("bin/~") {
            contents.push((name, files::read(&source.join(file))?));
        }
    }
    let in_project = |(name, bytes)| (format!("{}/{name}", addon::FOLDER), bytes);
    Ok(contents.into_iter().map(in_project).collect())
}

pub fn write_zip(profile: Profile) -> Result<()> {
    addon::build(profile)?;
    let path = workspace::target().join("dist/wandering_terrain.zip");
    files::write(&path, archive::pack(contents()?)?)?;
    println!("Wrote {}", path.display());
    Ok(())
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

/// Removes nothing: the user may keep other platforms' libraries in the add-on's folder.
fn copy_into(project: &Path) -> Result<()> {
    for (name, bytes) in contents()? {
        files::write(&project.join(name), bytes)?;
    }
    project::list_extension(project)
}

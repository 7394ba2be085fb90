//! File chores, with errors that name the file.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use walkdir::WalkDir;

use crate::process;

/// Every file below `folder`, relative to it and sorted. A missing folder has none.
pub fn list(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    if folder.exists() {
        for entry in WalkDir::new(folder).sort_by_file_name() {
            let entry = entry?;
            if entry.file_type().is_file() {
                files.push(entry.path().strip_prefix(folder)?.to_owned());
            }
        }
    }
    Ok(files)
}

/// A relative path as Godot and zip files spell it.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

pub fn read_text(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Leaves a file that is already right alone, so that an open editor does not reload it.
/// Otherwise it is replaced whole: a running engine may have the old library mapped.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents.as_ref()) {
        return Ok(());
    }
    let partial = path.with_added_extension("partial");
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::write(&partial, contents))
        .and_then(|()| fs::rename(&partial, path))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn write_script(path: &Path, text: &str) -> Result<()> {
    write(path, text)?;
    process::run(Command::new("chmod").arg("+x").arg(path))
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    write(to, read(from)?)
}

/// Makes `to` hold what `from` holds, keeping the side files that Godot writes beside them.
pub fn mirror(from: &Path, to: &Path) -> Result<()> {
    for file in list(from)? {
        copy(&from.join(&file), &to.join(&file))?;
    }
    for file in list(to)? {
        let is_side_file = file
            .extension()
            .is_some_and(|e| e == "uid" || e == "import");
        let is_kept = is_side_file && from.join(file.with_extension("")).exists();
        if !is_kept && !from.join(&file).exists() {
            fs::remove_file(to.join(file))?;
        }
    }
    Ok(())
}

/// Leaves `folder` existing and empty.
pub fn empty(folder: &Path) -> Result<()> {
    let context = || format!("cannot empty {}", folder.display());
    if folder.exists() {
        fs::remove_dir_all(folder).with_context(context)?;
    }
    fs::create_dir_all(folder).with_context(context)
}

/// Has `make` fill `folder`, unless it has done so to the end before.
pub fn make_once(folder: &Path, make: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let _lock = lock(folder)?;
    let done = folder.join(".complete");
    if !done.exists() {
        empty(folder)?;
        make(folder)?;
        write(&done, "")?;
    }
    Ok(())
}

/// Waits for sole use of `folder`, which lasts until the result is dropped.
pub fn lock(folder: &Path) -> Result<fs::File> {
    fs::create_dir_all(folder.parent().unwrap_or(folder))?;
    let file = fs::File::create(folder.with_added_extension("lock"))?;
    if file.try_lock().is_err() {
        eprintln!("Waiting for another command that uses {}", folder.display());
        file.lock()?;
    }
    Ok(file)
}

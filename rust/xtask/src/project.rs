//! Scratch Godot projects under `target`, so that tests never write into the checkout.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::godot::Godot;
use crate::{addon, archive, files, process, workspace};

/// Names the extension before Godot first sees the project: a game loads only what this file
/// lists, and a headless import that discovers an extension by itself aborts on its way out.
pub fn list_extension(project: &Path) -> Result<()> {
    let entry = format!("res://{}/{}.gdextension", addon::FOLDER, addon::CRATE);
    let path = project.join(".godot/extension_list.cfg");
    let listed = files::read_text(&path).unwrap_or_default();
    let others = listed.lines().filter(|line| *line != entry);
    let lines: Vec<&str> = others.chain([entry.as_str()]).collect();
    files::write(&path, lines.join("\n") + "\n")
}

/// A hash of what was last imported.
const STAMP: &str = ".godot/imported.stamp";

pub struct Project {
    pub folder: PathBuf,
    pub godot: Godot,
    _lock: File,
}

impl Project {
    /// The project of this name, as the last command left it.
    pub fn open(name: &str) -> Result<Self> {
        let folder = workspace::target().join("projects").join(name);
        Ok(Self {
            godot: Godot::find()?,
            _lock: files::lock(&folder)?,
            folder,
        })
    }

    /// A project with the add-on as last built, the demo and the tests.
    pub fn with_everything(name: &str) -> Result<Self> {
        Self::open(name)?.filled()
    }

    /// Adds the add-on, the demo and the tests to what the project holds.
    pub fn filled(self) -> Result<Self> {
        self.filled_from(&addon::source())
    }

    /// A project with the add-on of a zip, the demo and the tests.
    pub fn with_zip(name: &str, zip: &Path) -> Result<Self> {
        let project = Self::open(name)?;
        let unpacked = project.folder.with_added_extension("unpacked");
        files::empty(&unpacked)?;
        archive::unpack(&files::read(zip)?, &unpacked)?;
        let addon = unpacked.join(addon::FOLDER);
        ensure!(addon.exists(), "{} has no {}", zip.display(), addon::FOLDER);
        project.filled_from(&addon)
    }

    fn filled_from(self, addon: &Path) -> Result<Self> {
        files::mirror(addon, &self.folder.join(addon::FOLDER))?;
        let demo = workspace::root().join("godot_project/demo");
        files::mirror(&demo, &self.folder.join("demo"))?;
        self.add_tests()?;
        list_extension(&self.folder)?;
        self.configure("")?;
        self.import_if_stale()?;
        Ok(self)
    }

    pub fn add_tests(&self) -> Result<()> {
        let tests = self.folder.join("tests");
        files::mirror(&workspace::root().join("tests"), &tests)?;
        // Unscanned, a test file that does not parse troubles only its own run.
        files::write(&tests.join(".gdignore"), "")
    }

    pub fn configure(&self, settings: &str) -> Result<()> {
        let head = "config_version=5\n[application]\nconfig/name=\"Scratch\"\n";
        let text = format!("{head}run/flush_stdout_on_print=true\n{settings}");
        files::write(&self.folder.join("project.godot"), text)
    }

    /// Godot on this project, silent and apart from the user's own settings and saves.
    pub fn command(&self) -> Command {
        let home = self.folder.with_added_extension("user");
        let mut command = self.godot.command();
        command.arg("--path").arg(&self.folder);
        command.args(["--audio-driver", "Dummy"]);
        command.env("XDG_CONFIG_HOME", &home);
        command.env("XDG_DATA_HOME", &home).env("APPDATA", &home);
        // There Godot reads no other variable. Elsewhere the display and drivers need the real one.
        if cfg!(target_os = "macos") {
            command.env("HOME", &home);
        }
        command
    }

    /// Spares the editor a race at its start, which the script describes.
    pub fn seed_doc_cache(&self) -> Result<()> {
        let mut command = self.command();
        command.args(["--headless", "--script"]);
        command.arg(workspace::root().join("tests/support/seed_doc_cache.gd"));
        process::log_of(command, Duration::from_secs(120)).map(drop)
    }

    /// For after `.import` files have been overwritten.
    pub fn forget_imports(&self) -> Result<()> {
        files::write(&self.folder.join(STAMP), "")
    }

    /// An import takes seconds, and a game needs one only for global classes and for assets.
    fn import_if_stale(&self) -> Result<()> {
        let mut hasher = DefaultHasher::new();
        for part in ["addons", "demo"].map(|part| self.folder.join(part)) {
            for file in files::list(&part)? {
                let path = part.join(&file);
                match file.extension().and_then(|e| e.to_str()).unwrap_or("") {
                    "gd" => files::read_text(&path)?
                        .lines()
                        .filter(|line| line.starts_with("class_name"))
                        .for_each(|line| (&file, line).hash(&mut hasher)),
                    "svg" | "png" | "jpg" | "exr" | "glb" => files::read(&path)?.hash(&mut hasher),
                    _ => {}
                }
            }
        }
        let stamp = self.folder.join(STAMP);
        let wanted = hasher.finish().to_string();
        if files::read_text(&stamp).ok().as_ref() != Some(&wanted) {
            let mut command = self.command();
            command.args(["--headless", "--import"]);
            process::log_of(command, Duration::from_secs(300))?;
            files::write(&stamp, wanted)?;
        }
        Ok(())
    }
}

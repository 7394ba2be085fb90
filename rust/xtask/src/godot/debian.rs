//! Godot 4 for Debian 12 and 13, which package only Godot 3.
//!
//! The next release's package needs a newer C library than the host's. So it is unpacked into a
//! private folder with everything that it depends on, Mesa included, and pointed at that folder.
//! The host's own packages are not touched, and root is not needed.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{files, host, process};

pub const SUITE: &str = "forky";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";
const PROGRAMS: [&str; 3] = ["godot", "godot-template-debug", "godot-template-release"];
const DRIVERS: [&str; 5] = [
    "libgl1",
    "libgl1-mesa-dri",
    "libglx-mesa0",
    "libvulkan1",
    "mesa-vulkan-drivers",
];

/// With no graphics card, only the software driver is tried: the others complain as they fail.
const LAUNCHER: &str = r#"#!/bin/sh
prefix=$(dirname "$(dirname "$(readlink -f "$0")")")
drivers=$prefix/usr/share/vulkan/icd.d
if [ -e /dev/dri ] || [ -e /dev/nvidiactl ]; then
  export VK_ADD_DRIVER_FILES="$drivers"
else
  export VK_DRIVER_FILES="$(ls "$drivers"/lvp_icd*.json)"
fi
export LIBGL_DRIVERS_PATH="$prefix/usr/lib/$(uname -m)-linux-gnu/dri"
exec "$prefix/usr/bin/godot" "$@"
"#;

pub fn provision(prefix: &Path) -> Result<PathBuf> {
    let launcher = prefix.join("bin/godot");
    if launcher.exists() {
        return Ok(launcher);
    }
    eprintln!("Unpacking Debian's Godot 4 into {}", prefix.display());
    files::empty(prefix)?;
    let state = prefix.join("apt");
    for package in download(&state)? {
        let mut unpack = Command::new("dpkg-deb");
        process::run(unpack.arg("--extract").arg(package).arg(prefix))?;
    }
    fs::remove_dir_all(state)?;
    relink(prefix)?;
    // The launcher appears last, so that an interrupted run starts again.
    let draft = prefix.join("bin/draft");
    files::write(&draft, LAUNCHER)?;
    process::run(Command::new("chmod").arg("+x").arg(&draft))?;
    fs::rename(draft, &launcher)?;
    Ok(launcher)
}

fn mirror() -> Result<String> {
    let configured = || {
        let mut command = Command::new("apt-get");
        command.args(["indextargets", "--format", "$(REPO_URI)"]);
        let mirrors = process::read(command.args(["Origin: Debian", "Label: Debian"])).ok()?;
        mirrors.lines().next().map(str::to_owned)
    };
    if configured().is_none() && host::is_root_with_apt() {
        host::update_package_lists();
    }
    configured().context("apt knows no Debian mirror: run `sudo apt-get update` first")
}

/// Apt is given a state in which nothing is installed, so it fetches every dependency.
fn download(state: &Path) -> Result<Vec<PathBuf>> {
    let source = format!("deb [signed-by={KEYRING}] {} {SUITE} main\n", mirror()?);
    files::write(&state.join("sources.list"), source)?;
    files::write(&state.join("status"), "")?;
    for folder in ["sources.d", "lists/partial", "archives/partial"] {
        fs::create_dir_all(state.join(folder))?;
    }
    let apt = || {
        let mut command = host::apt_get();
        for (option, path) in [
            ("Dir::Etc::SourceList", "sources.list"),
            ("Dir::Etc::SourceParts", "sources.d"),
            ("Dir::State::Lists", "lists"),
            ("Dir::State::status", "status"),
            ("Dir::Cache", ""),
        ] {
            command.arg(format!("-o{option}={}", state.join(path).display()));
        }
        command
    };
    process::read(apt().arg("update"))?;
    let mut install = apt();
    install.args(["install", "--download-only"]);
    process::read(install.args(PROGRAMS).args(DRIVERS))?;
    named(&state.join("archives"), |name| name.ends_with(".deb"))
}

/// Sets search paths in the files rather than in the environment, so that programs which Godot
/// starts keep the host's libraries.
fn relink(prefix: &Path) -> Result<()> {
    let libraries = prefix.join(format!("usr/lib/{ARCH}-linux-gnu"));
    let loaders = named(&libraries, |name| name.starts_with("ld-linux"))?;
    let loader = loaders.first().context("the C library has no loader")?;
    let search = format!("{0}:{0}/pulseaudio", libraries.display());
    let patchelf = |file: &Path| {
        let mut command = Command::new("patchelf");
        command.arg(file);
        command
    };
    for program in PROGRAMS.map(|name| prefix.join("usr/bin").join(name)) {
        process::run(patchelf(&program).arg("--set-interpreter").arg(loader))?;
        process::run(patchelf(&program).args(["--force-rpath", "--set-rpath", &search]))?;
    }
    // These have a search path of their own, which would hide the program's from them.
    let has_own_path = |name: &str| name.starts_with("libpulse") || name.starts_with("libLLVM");
    for library in named(&libraries, has_own_path)? {
        process::run(patchelf(&library).arg("--remove-rpath"))?;
    }
    Ok(())
}

/// The plain files directly in `folder` whose name is wanted.
fn named(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let found = files::list(folder)?.into_iter();
    let found = found.filter(|file| file.iter().count() == 1 && is_wanted(&files::slashed(file)));
    Ok(found.map(|file| folder.join(file)).collect())
}

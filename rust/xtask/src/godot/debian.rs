//! Godot 4 for Debian 12 and 13, which package only Godot 3: the next release's, with its Mesa.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::{debian, files, process};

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
    files::make_once(prefix, |_| {
        debian::unpack(
            prefix,
            debian::DEBIAN_14,
            ARCH,
            &[PROGRAMS.as_slice(), &DRIVERS].concat(),
        )?;
        relink(prefix)?;
        files::write_script(&launcher, LAUNCHER)
    })?;
    Ok(launcher)
}

fn relink(prefix: &Path) -> Result<()> {
    let libraries = debian::libraries(prefix);
    let (source, wrapper) = (prefix.join("embree_mask.rs"), "libembree_mask.so");
    files::write(&source, include_str!("embree_mask.rs"))?;
    process::compile_library(&source, &libraries.join(wrapper))?;
    for program in PROGRAMS.map(|name| prefix.join("usr/bin").join(name)) {
        debian::relink(prefix, &program)?;
        // It comes first in the list, and so is found before Embree.
        process::run(debian::patchelf(&program).args(["--add-needed", wrapper]))?;
    }
    // These have a search path of their own, which would hide the program's from them.
    let has_own_path = |name: &str| name.starts_with("libpulse") || name.starts_with("libLLVM");
    for library in debian::named(&libraries, has_own_path)? {
        process::run(debian::patchelf(&library).arg("--remove-rpath"))?;
    }
    Ok(())
}

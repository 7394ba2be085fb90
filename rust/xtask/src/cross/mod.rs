//! The libraries of every desktop, linked on Linux.

mod inspect;
pub mod toolchain;
mod universal;

use anyhow::{Context, Result};

use self::toolchain::{LINUX, LINUX_ARM, MAC_ARM, MAC_INTEL, System, Target, Toolchain, WINDOWS};
use crate::addon::{self, CRATE};
use crate::workspace::Profile;
use crate::{files, process};

/// Each library, by its path in the add-on.
pub fn libraries(toolchain: &Toolchain, profile: Profile) -> Result<Vec<(String, Vec<u8>)>> {
    let built = |target| build(toolchain, target, profile);
    let mac = || universal::join(&[built(MAC_INTEL)?, built(MAC_ARM)?]);
    Ok(vec![
        (addon::library_of("windows", "x86_64"), built(WINDOWS)?),
        (addon::library_of("linux", "aarch64"), built(LINUX_ARM)?),
        (addon::library_of("linux", "x86_64"), built(LINUX)?),
        (addon::library_of("macos", ""), mac()?),
    ])
}

fn build(toolchain: &Toolchain, target: Target, profile: Profile) -> Result<Vec<u8>> {
    eprintln!("Building for {}", target.triple);
    let mut cargo = toolchain.cargo("rustc", target, profile);
    cargo.args(["--package", CRATE, "--"]);
    let file = match target.system {
        System::Linux => format!("lib{CRATE}.so"),
        System::Windows => format!("{CRATE}.dll"),
        System::MacOs => {
            // Without a name, the library would hold its path on this machine.
            let name = addon::library_of("macos", "").replace("bin/", "@rpath/");
            // The linker drops local symbols, as `.cargo/config.toml` forbids a later strip.
            let options = ["-install_name", &name, "-adhoc_codesign", "-x"];
            cargo.args(options.map(|option| format!("-Clink-arg={option}")));
            format!("lib{CRATE}.dylib")
        }
    };
    process::run(&mut cargo)?;
    let path = target.output(profile).join(file);
    inspect::check(toolchain, target.system, &path)
        .with_context(|| format!("{} would not load for all users", path.display()))?;
    files::read(&path)
}

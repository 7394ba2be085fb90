//! Windows programs, under Debian 13's Wine 10. Debian 12's lacks a DLL that Rust imports.

use std::env::consts::ARCH;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::cross::toolchain::WINDOWS;
use crate::{debian, files, host, process, workspace};

const LAUNCHER: &str = r#"#!/bin/sh
prefix=$(dirname "$0")
export WINEPREFIX="$prefix/home" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
export WINESERVER="$prefix/usr/lib/wine/wineserver64"
exec "$prefix/usr/lib/wine/wine64" "$@"
"#;

pub struct Wine {
    prefix: PathBuf,
}

impl Wine {
    pub fn set_up() -> Result<Self> {
        host::require(&[host::PATCHELF])?;
        let prefix = host::cache()?.join("wine");
        let wine = Self { prefix };
        files::make_once(&wine.prefix, |prefix| {
            debian::unpack(prefix, debian::DEBIAN_13, ARCH, &["wine64"])?;
            for program in ["wine64", "wineserver64"] {
                debian::relink(prefix, &prefix.join("usr/lib/wine").join(program))?;
            }
            files::write_script(&wine.launcher(), LAUNCHER)
        })?;
        Ok(wine)
    }

    /// Runs the program and arguments that it is given.
    pub fn launcher(&self) -> PathBuf {
        self.prefix.join("run")
    }

    /// Loads, calls and unloads the library as Godot would, since no Godot for Windows is at hand.
    pub fn load(&self, library: &Path) -> Result<()> {
        let program = workspace::target()
            .join(WINDOWS.triple)
            .join("load_library.exe");
        let mut rustc = Command::new("rustc");
        rustc.args(["--edition=2024", "--target", WINDOWS.triple]);
        rustc.arg(workspace::root().join("rust/xtask/src/systems/load_library.rs"));
        process::run(rustc.arg("-o").arg(&program))?;
        let mut wine = Command::new(self.launcher());
        wine.arg(program).arg(library);
        let log = process::log_of(wine, Duration::from_secs(300))?.join("\n");
        println!("{log}");
        ensure!(log.contains("The library works."), "{log}");
        Ok(())
    }
}

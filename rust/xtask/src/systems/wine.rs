//! Windows programs, under Debian 13's Wine 10. Debian 12's lacks a DLL that Rust imports.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::cross::toolchain::WINDOWS;
use crate::{debian, files, host, process, workspace};

const LAUNCHER: &str = r#"#!/bin/sh
prefix=$(dirname "$0")
export WINEPREFIX="$prefix/home" WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml="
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
            relocate(prefix)?;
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

/// Does in the private folder what Debian's scripts would do in the host's.
fn relocate(prefix: &Path) -> Result<()> {
    let programs = prefix.join("usr/lib/wine");
    fs::rename(programs.join("wineserver64"), programs.join("wineserver"))?;
    for program in ["wine64", "wineserver"] {
        debian::relink(prefix, &programs.join(program))?;
    }
    // A server that has been moved looks for its locales there.
    let data = prefix.join("usr/share/wine");
    files::mirror(&data.join("nls"), &data.join("wine/nls"))?;
    // Wine takes a DLL from its own folder only with this mark after the DOS header.
    let mut zlib = files::read(&prefix.join("usr/x86_64-w64-mingw32/lib/zlib1.dll"))?;
    zlib.splice(64..81, *b"Wine builtin DLL\0");
    let dlls = debian::libraries(prefix).join("wine/x86_64-windows");
    files::write(&dlls.join("zlib1.dll"), zlib)
}

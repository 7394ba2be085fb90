//! Linux on arm64: qemu, and Debian's Godot for that processor with its libraries.

use std::env::consts::ARCH;
use std::path::PathBuf;

use anyhow::Result;

use crate::debian::{self, DEBIAN_14};
use crate::{files, host};

/// Debian's qemu is linked statically, so it runs where it is unpacked.
const LAUNCHER: &str = r#"#!/bin/sh
prefix=$(dirname "$0")
exec "$prefix/host/usr/bin/qemu-aarch64" -cpu neoverse-n1 -L "$prefix/guest" "$@"
"#;

pub struct Qemu {
    prefix: PathBuf,
}

impl Qemu {
    pub fn set_up() -> Result<Self> {
        let prefix = host::cache()?.join("qemu");
        let qemu = Self { prefix };
        files::make_once(&qemu.prefix, |prefix| {
            debian::unpack(&prefix.join("host"), DEBIAN_14, ARCH, &["qemu-user"])?;
            debian::unpack(&prefix.join("guest"), DEBIAN_14, "aarch64", &["godot"])?;
            // Programs name their loader by this path, which no package makes.
            let loader = "lib/ld-linux-aarch64.so.1";
            let (from, to) = (prefix.join("guest/usr"), prefix.join("guest"));
            files::copy(&from.join(loader), &to.join(loader))?;
            files::write_script(&qemu.launcher(), LAUNCHER)
        })?;
        Ok(qemu)
    }

    /// Runs the program and arguments that it is given.
    pub fn launcher(&self) -> PathBuf {
        self.prefix.join("run")
    }

    pub fn godot(&self) -> PathBuf {
        self.prefix.join("guest/usr/bin/godot")
    }
}

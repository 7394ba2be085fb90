//! Finds a Godot that can load the add-on: `$GODOT`, `$GODOT_RELEASE`, then PATH, then a copy of our own.

mod debian;
// Built apart, and named here so that rustfmt and clippy see it.
#[cfg(clippy)]
mod embree_mask;
mod official;

use std::env;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Error, Result, ensure};

use crate::{display, host, process};

const OLDEST: (u32, u32) = (4, 5);

pub struct Godot {
    program: PathBuf,
    /// What comes before Godot's own arguments, where `program` is an emulator.
    arguments: Vec<OsString>,
}

impl Godot {
    pub fn find() -> Result<Self> {
        if let Some(program) = env::var_os("GODOT").filter(|value| !value.is_empty()) {
            return Self::at(program.into()).context("$GODOT cannot be used");
        }
        if let Some(release) = env::var("GODOT_RELEASE").ok().filter(|it| !it.is_empty()) {
            return Self::at(provision(Some(&release))?);
        }
        let on_path = ["godot", "godot4"].into_iter().filter_map(host::on_path);
        let usable = on_path.map(Self::at).find_map(Result::ok);
        usable.map_or_else(|| Self::at(provision(None)?), Ok)
    }

    fn at(program: PathBuf) -> Result<Self> {
        Self::started_by(program, Vec::new())
    }

    pub fn started_by(program: PathBuf, arguments: Vec<OsString>) -> Result<Self> {
        let godot = Self { program, arguments };
        let version = process::read(godot.command().arg("--version"))?;
        let (program, (major, minor)) = (godot.program.display(), OLDEST);
        ensure!(
            is_supported(&version),
            "{program} is version \"{version}\", but Godot {major}.{minor} or later is needed"
        );
        Ok(godot)
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments);
        command.env("GODOT_SILENCE_ROOT_WARNING", "1");
        // With AVX-512 FP16, Mesa's software driver lights even plain materials wrongly under
        // Mobile. This turns off AVX-512 alone.
        command.env("GALLIUM_OVERRIDE_CPU_CAPS", "avx");
        command
    }

    /// The "debug" or "release" export template, which only Debian's packages come with.
    #[cfg(test)]
    pub fn template(&self, kind: &str) -> Option<PathBuf> {
        let prefix = self.program.parent()?.parent()?;
        Some(prefix.join(format!("usr/bin/godot-template-{kind}"))).filter(|path| path.exists())
    }
}

fn is_supported(version_output: &str) -> bool {
    let version = version_output.lines().last().unwrap_or_default();
    let mut numbers = version.split('.').map_while(|part| part.parse().ok());
    numbers.next().zip(numbers.next()) >= Some(OLDEST)
}

/// `release` asks for that official build, even on Debian.
fn provision(release: Option<&str>) -> Result<PathBuf> {
    let from_debian = release.is_none() && crate::debian::is_host();
    let mut tools = vec![if from_debian {
        host::PATCHELF
    } else {
        host::CURL
    }];
    tools.extend((!display::has_desktop()).then_some(host::XVFB));
    host::require(&tools)?;
    let folder = |name| Ok::<_, Error>(host::cache()?.join(format!("godot-{name}")));
    let program = if from_debian {
        debian::provision(&folder("debian")?)
    } else {
        let release = release.unwrap_or(official::RELEASE);
        official::provision(official::DOWNLOADS, release, &folder(release)?)
    };
    program.context("cannot fetch Godot. Install 4.5 or later yourself and set $GODOT to it")
}

#[cfg(test)]
mod tests {
    use super::is_supported;

    #[test]
    fn versions_compare_as_numbers() {
        for good in ["4.5.stable.official", "4.10.1.rc1", "a notice\n5.0.dev"] {
            assert!(is_supported(good), "{good}");
        }
        for bad in ["3.6.stable", "4.4.1.stable.mono", "", "4", "Usage: godot"] {
            assert!(!is_supported(bad), "{bad}");
        }
    }
}

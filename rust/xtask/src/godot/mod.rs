//! Finds a Godot that can load the add-on: `$GODOT`, then PATH, then a copy of our own.

mod debian;
mod official;

use std::env;
use std::path::{self, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{display, files, host, process};

const OLDEST: (u32, u32) = (4, 5);

pub struct Godot {
    program: PathBuf,
}

impl Godot {
    pub fn find() -> Result<Self> {
        if let Some(program) = env::var_os("GODOT").filter(|value| !value.is_empty()) {
            return Self::at(program.into()).context("$GODOT cannot be used");
        }
        let on_path = ["godot", "godot4"].into_iter().filter_map(host::on_path);
        let usable = on_path.map(Self::at).find_map(Result::ok);
        usable.map_or_else(|| Self::at(provision()?), Ok)
    }

    fn at(program: PathBuf) -> Result<Self> {
        let godot = Self { program };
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

fn cache() -> Result<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").or_else(|| env::var_os("LOCALAPPDATA"));
    let folder = named.filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = folder.or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder = folder.context("there is no home folder to keep Godot in: set $GODOT")?;
    Ok(path::absolute(folder.join("wandering_terrain"))?)
}

fn provision() -> Result<PathBuf> {
    let release = files::read_text(Path::new("/etc/os-release")).unwrap_or_default();
    let is_debian = release.lines().any(|line| line == "ID=debian");
    let (name, tool) = if is_debian {
        (debian::SUITE, host::PATCHELF)
    } else {
        (official::RELEASE, host::CURL)
    };
    let folder = cache()?.join(format!("godot-{name}"));
    let _lock = files::lock(&folder)?;
    let mut tools = vec![tool];
    tools.extend((!display::has_desktop()).then_some(host::XVFB));
    host::require(&tools)?;
    let program = if is_debian {
        debian::provision(&folder)
    } else {
        official::provision(official::DOWNLOADS, &folder)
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

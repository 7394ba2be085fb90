//! Programs that the host must have, and where fetched ones are kept.

use std::env;
use std::path::{self, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process;

#[derive(Clone, Copy)]
pub struct Tool {
    program: &'static str,
    package: &'static str,
}

const fn tool(program: &'static str, package: &'static str) -> Tool {
    Tool { program, package }
}

pub const CURL: Tool = tool("curl", "curl");
pub const MINGW: Tool = tool("x86_64-w64-mingw32-gcc", "gcc-mingw-w64-x86-64-win32");
pub const PATCHELF: Tool = tool("patchelf", "patchelf");
pub const PIP: Tool = tool("pip3", "python3-pip");
pub const XVFB: Tool = tool("Xvfb", "xvfb");

pub fn on_path(program: &str) -> Option<PathBuf> {
    let file = format!("{program}{}", env::consts::EXE_SUFFIX);
    let folders = env::var_os("PATH")?;
    let mut paths = env::split_paths(&folders).map(|folder| folder.join(&file));
    paths.find(|path| path.is_file())
}

/// Where fetched programs are kept.
pub fn cache() -> Result<PathBuf> {
    let named = env::var_os("XDG_CACHE_HOME").or_else(|| env::var_os("LOCALAPPDATA"));
    let folder = named.filter(|value| !value.is_empty()).map(PathBuf::from);
    let folder = folder.or_else(|| Some(env::home_dir()?.join(".cache")));
    let folder =
        folder.context("there is no home folder to keep programs in: set $XDG_CACHE_HOME")?;
    Ok(path::absolute(folder.join("wandering_terrain"))?)
}

/// Whether packages can be installed without asking anyone.
pub fn is_root_with_apt() -> bool {
    let user = || process::read(Command::new("id").arg("-u"));
    on_path("apt-get").is_some() && user().is_ok_and(|id| id == "0")
}

pub fn apt_get() -> Command {
    let mut command = Command::new("apt-get");
    command.args(["-qq", "--yes", "--no-install-recommends"]);
    command.args(["-o", "Acquire::Retries=3"]);
    command.env("DEBIAN_FRONTEND", "noninteractive");
    command
}

pub fn update_package_lists() {
    // One unreachable source fails the update, though the others may have all that is needed.
    if let Err(error) = process::read(apt_get().arg("update")) {
        eprintln!("warning: {error}");
    }
}

/// Installs what is missing when run as root, and otherwise names all of it in one message.
pub fn require(tools: &[Tool]) -> Result<()> {
    require_with(tools, is_root_with_apt)
}

fn require_with(tools: &[Tool], may_install: fn() -> bool) -> Result<()> {
    let missing = tools.iter().filter(|tool| on_path(tool.program).is_none());
    let packages: Vec<&str> = missing.map(|tool| tool.package).collect();
    if packages.is_empty() {
        return Ok(());
    }
    let names = packages.join(" ");
    ensure!(
        may_install(),
        "some programs are missing. Install them, on Debian with: sudo apt-get install {names}"
    );
    eprintln!("Installing {names}");
    update_package_lists();
    process::read(apt_get().arg("install").args(packages)).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn missing_programs_are_named_in_one_message() {
        let present = tool("cargo", "present");
        let tools = [tool("absent-a", "one"), present, tool("absent-b", "two")];
        let error = require_with(&tools, || false).unwrap_err().to_string();
        assert!(error.ends_with("apt-get install one two"), "{error}");
        require_with(&[present], || false).unwrap();
    }
}

//! Packages of a newer Debian, unpacked into a private folder with all that they depend on.
//! The host's own packages are not touched, and root is not needed.

use std::env::consts::ARCH;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{files, host, process};

pub const DEBIAN_13: &str = "trixie";
pub const DEBIAN_14: &str = "forky";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

pub fn is_host() -> bool {
    let release = files::read_text(Path::new("/etc/os-release")).unwrap_or_default();
    release.lines().any(|line| line == "ID=debian")
}

/// `arch` is Rust's name for the processor.
pub fn unpack(prefix: &Path, suite: &str, arch: &str, packages: &[&str]) -> Result<()> {
    eprintln!(
        "Unpacking Debian's {} into {}",
        packages[0],
        prefix.display()
    );
    let state = prefix.join("apt");
    for package in download(&state, suite, arch, packages)? {
        let mut unpack = Command::new("dpkg-deb");
        process::run(unpack.arg("--extract").arg(package).arg(prefix))?;
    }
    Ok(fs::remove_dir_all(state)?)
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
fn download(state: &Path, suite: &str, arch: &str, packages: &[&str]) -> Result<Vec<PathBuf>> {
    let source = format!("deb [signed-by={KEYRING}] {} {suite} main\n", mirror()?);
    files::write(&state.join("sources.list"), source)?;
    files::write(&state.join("status"), "")?;
    for folder in ["sources.d", "lists/partial", "archives/partial"] {
        fs::create_dir_all(state.join(folder))?;
    }
    let arch = arch.replace("x86_64", "amd64").replace("aarch64", "arm64");
    let apt = || {
        let mut command = host::apt_get();
        command.args(["Architecture", "Architectures"].map(|it| format!("-oAPT::{it}={arch}")));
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
    process::read(install.args(packages))?;
    named(&state.join("archives"), |name| name.ends_with(".deb"))
}

pub fn libraries(prefix: &Path) -> PathBuf {
    prefix.join(format!("usr/lib/{ARCH}-linux-gnu"))
}

pub fn patchelf(file: &Path) -> Command {
    let mut command = Command::new("patchelf");
    command.arg(file);
    command
}

/// Points a program at the folder's libraries, as it needs a newer C library than the host's. The
/// paths go into the file and not the environment, so programs that it starts keep the host's.
pub fn relink(prefix: &Path, program: &Path) -> Result<()> {
    let libraries = libraries(prefix);
    let loaders = named(&libraries, |name| name.starts_with("ld-linux"))?;
    let loader = loaders.first().context("the C library has no loader")?;
    let search = format!("{0}:{0}/pulseaudio", libraries.display());
    process::run(patchelf(program).arg("--set-interpreter").arg(loader))?;
    process::run(patchelf(program).args(["--force-rpath", "--set-rpath", &search]))
}

/// The plain files directly in `folder` whose name is wanted.
pub fn named(folder: &Path, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<PathBuf>> {
    let found = files::list(folder)?.into_iter();
    let found = found.filter(|file| file.iter().count() == 1 && is_wanted(&files::slashed(file)));
    Ok(found.map(|file| folder.join(file)).collect())
}

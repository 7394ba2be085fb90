//! Linkers for every desktop, on Linux. Only `package --all` and `test-systems` need them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::workspace::{self, Profile};
use crate::{files, host, process};

/// The oldest C library that the Linux libraries load with.
pub const GLIBC: [u32; 2] = [2, 28];
/// Zig has stubs of every old glibc and of macOS's system library.
const PYTHON_PACKAGES: [&str; 2] = ["cargo-zigbuild==0.24.1", "ziglang==0.17.1"];

#[derive(Clone, Copy, PartialEq)]
pub enum System {
    Linux,
    Windows,
    MacOs,
}

#[derive(Clone, Copy)]
pub struct Target {
    pub triple: &'static str,
    pub system: System,
}

const fn target(triple: &'static str, system: System) -> Target {
    Target { triple, system }
}

pub const LINUX: Target = target("x86_64-unknown-linux-gnu", System::Linux);
pub const LINUX_ARM: Target = target("aarch64-unknown-linux-gnu", System::Linux);
pub const WINDOWS: Target = target("x86_64-pc-windows-gnu", System::Windows);
pub const MAC_INTEL: Target = target("x86_64-apple-darwin", System::MacOs);
pub const MAC_ARM: Target = target("aarch64-apple-darwin", System::MacOs);
pub const TARGETS: [Target; 5] = [LINUX, LINUX_ARM, WINDOWS, MAC_INTEL, MAC_ARM];

impl Target {
    /// The name of one of cargo's settings for this target, in the environment.
    pub fn variable(self, setting: &str) -> String {
        let triple = self.triple.to_uppercase().replace('-', "_");
        format!("CARGO_TARGET_{triple}_{setting}")
    }

    pub fn output(self, profile: Profile) -> PathBuf {
        workspace::target().join(self.triple).join(profile.folder())
    }
}

pub struct Toolchain {
    folder: PathBuf,
    /// Where Rust keeps its linker and LLVM's tools.
    llvm: PathBuf,
}

impl Toolchain {
    pub fn set_up() -> Result<Self> {
        ensure!(
            cfg!(target_os = "linux"),
            "the libraries of all systems are built on Linux. `cargo xtask package` builds this system's"
        );
        host::require(&[host::MINGW, host::PIP])?;
        let add = |kind: &str, names: &[&str]| {
            process::read(Command::new("rustup").args([kind, "add"]).args(names))
                .with_context(|| format!("rustup is needed to add {}", names.join(", ")))
        };
        add("target", &TARGETS.map(|target| target.triple))?;
        add("component", &["llvm-tools"])?;
        let libraries = process::read(Command::new("rustc").args(["--print", "target-libdir"]))?;
        let folder = host::cache()?.join(PYTHON_PACKAGES.join("-").replace("==", "-"));
        files::make_once(&folder, install)?;
        let llvm = Path::new(&libraries).with_file_name("bin");
        Ok(Self { folder, llvm })
    }

    /// `cargo rustc` or `cargo test`, with the linker for `target`.
    pub fn cargo(&self, verb: &str, target: Target, profile: Profile) -> Command {
        let mut triple = target.triple.to_owned();
        let mut cargo = workspace::cargo();
        match target.system {
            // Cargo finds MinGW by itself.
            System::Windows => {}
            System::Linux => {
                cargo = Command::new(self.folder.join("bin/cargo-zigbuild"));
                cargo.current_dir(workspace::root());
                cargo.env("PYTHONPATH", &self.folder);
                triple += &format!(".{}.{}", GLIBC[0], GLIBC[1]);
            }
            // Zig's own linker would demand macOS 13, and leave the Intel half unsigned.
            System::MacOs => {
                cargo.env(target.variable("LINKER"), self.llvm.join("rust-lld"));
                cargo.env("SDKROOT", self.folder.join("MacOSX.sdk"));
            }
        }
        cargo.args([verb, "--locked", "--profile", profile.name()]);
        cargo.args(["--target", &triple]);
        cargo
    }

    pub fn llvm(&self, tool: &str) -> Command {
        Command::new(self.llvm.join(format!("llvm-{tool}")))
    }
}

fn install(folder: &Path) -> Result<()> {
    eprintln!("Installing Zig into {}", folder.display());
    let mut pip = Command::new("pip3");
    pip.args(["install", "--quiet", "--target"]).arg(folder);
    process::read(pip.args(PYTHON_PACKAGES))?;
    let stub = files::read_text(&folder.join("ziglang/lib/libc/darwin/libSystem.tbd"))?;
    // Rust's linker rejects a stub that names this new kind of processor.
    let stub = stub.replace("arm64e.x1", "arm64");
    // On macOS the first three are one library. The `libc` crate names iconv, which we never call.
    for name in ["System", "c", "m", "iconv"] {
        files::write(
            &folder.join(format!("MacOSX.sdk/usr/lib/lib{name}.tbd")),
            &stub,
        )?;
    }
    Ok(())
}

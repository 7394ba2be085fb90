//! `cargo xtask test-systems`: the zip and the engine-free crates, on all that Linux can emulate.

// Built apart, and named here so that rustfmt and clippy see it.
#[cfg(clippy)]
#[expect(dead_code)]
mod load_library;
mod qemu;
mod wine;

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};

use self::qemu::Qemu;
use self::wine::Wine;
use crate::cross::toolchain::{LINUX_ARM, System, Target, Toolchain, WINDOWS};
use crate::engine::{Clock, RunKind, Runner, Selection, Tally};
use crate::godot::Godot;
use crate::project::Project;
use crate::test::{ENGINE_FREE, cargo_test};
use crate::workspace::Profile;
use crate::{addon, debian, package};

const SYSTEMS: [&str; 3] = ["linux", "windows", "arm64"];
/// Headless tests that start no other program, and are quick enough for an emulator.
const ENGINE_TESTS: &str = "tests/bits/,tests/api/,tests/heights/,tests/biomes/,test_loading.gd,\
    test_fixtures.gd,test_height_map.gd,test_elevation.gd,test_instances.gd,test_queries.gd";
/// The editor unloads and loads the library, which another linker could spoil.
const RELOAD_TEST: &str = "test_reloading_the_extension";

pub fn test(only: Option<&str>) -> Result<ExitCode> {
    ensure!(
        only.is_none_or(|name| SYSTEMS.contains(&name)),
        "the systems are: {}",
        SYSTEMS.join(", ")
    );
    ensure!(
        debian::is_host() && cfg!(target_arch = "x86_64"),
        "this needs Debian on x86-64, whose packages hold Wine and a Godot for arm64"
    );
    let is_chosen = |name| only.is_none_or(|only| only == name);
    let toolchain = Toolchain::set_up()?;
    let zip = package::write_zip(Profile::Release, Some(&toolchain))?;
    let mut project = Project::with_zip("zip", &zip)?;
    let mut tally = Tally::default();
    if is_chosen("linux") {
        println!("== Linux x86-64");
        engine_tests(&project, ENGINE_TESTS, RunKind::Headless, &mut tally)?;
        engine_tests(&project, RELOAD_TEST, RunKind::Editor, &mut tally)?;
    }
    if is_chosen("windows") {
        println!("== Windows, under Wine");
        let wine = Wine::set_up()?;
        let library = addon::library_of("windows", "x86_64");
        match wine.load(&project.folder.join(addon::FOLDER).join(library)) {
            Ok(()) => tally.passed += 1,
            Err(error) => tally
                .failed
                .push(format!("[wine] the DLL loads: {error:#}")),
        }
        crate_tests(&toolchain, WINDOWS, &wine.launcher(), &mut tally)?;
    }
    if is_chosen("arm64") {
        println!("== Linux arm64, under qemu");
        let qemu = Qemu::set_up()?;
        project.godot = Godot::started_by(qemu.launcher(), vec![qemu.godot().into()])?;
        engine_tests(&project, ENGINE_TESTS, RunKind::Headless, &mut tally)?;
        crate_tests(&toolchain, LINUX_ARM, &qemu.launcher(), &mut tally)?;
    }
    Ok(tally.finish())
}

fn engine_tests(project: &Project, filter: &str, kind: RunKind, tally: &mut Tally) -> Result<()> {
    let selection = Selection {
        filter: Some(filter.to_owned()),
        only: Some(kind),
        timeout: Duration::from_secs(30 * 60),
    };
    let cases = selection.discover("test_")?;
    ensure!(!cases.is_empty(), "no engine test matches {filter}");
    tally.add(&Runner::new(project, Clock::Fixed, selection.timeout).run(&cases)?);
    Ok(())
}

fn crate_tests(
    toolchain: &Toolchain,
    target: Target,
    launcher: &Path,
    tally: &mut Tally,
) -> Result<()> {
    // Optimised as the zip's libraries are, since that could change a result.
    let mut cargo = toolchain.cargo("test", target, Profile::Release);
    cargo.env(target.variable("RUNNER"), launcher);
    cargo.args(ENGINE_FREE).arg("--tests");
    let options = match target.system {
        // Wine has no Git to start.
        System::Windows => ["--skip", "merging::git_"].as_slice(),
        _ => &[],
    };
    cargo_test(cargo, options, target.triple, tally)
}

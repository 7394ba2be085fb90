//! `cargo xtask test`, and `soak`, `api` and `editor-pictures`, which each run one script with options.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::addon;
use crate::engine::{Clock, RunKind, Runner, Selection, Tally};
use crate::process::{Output, Watched};
use crate::project::Project;
use crate::workspace::{self, Profile};

/// Cargo's arguments for the crates that need no engine.
pub const ENGINE_FREE: [&str; 5] = [
    "--workspace",
    "--exclude",
    addon::CRATE,
    "--exclude",
    "xtask",
];
/// How long a test may overrun before it counts as hung.
const GRACE_SECONDS: u64 = 180;

/// With a zip, its add-on is tested and nothing is built.
pub fn run(profile: Profile, zip: Option<&Path>, selection: &Selection) -> Result<ExitCode> {
    let cases = selection.discover("test_")?;
    ensure!(!cases.is_empty(), "no engine test matches");
    let project = if let Some(zip) = zip {
        Project::with_zip("zip", zip)?
    } else {
        addon::build(profile)?;
        Project::with_everything("tests")?
    };

    let mut tally = Tally::default();
    if selection.is_everything() && zip.is_none() {
        let mut engine_free = workspace::cargo();
        engine_free
            .args(["test", "--profile", profile.name()])
            .args(ENGINE_FREE);
        cargo_test(engine_free, &[], "cargo", &mut tally)?;
        // This program was itself built in the development profile.
        let xtask = workspace::cargo_on("test", "xtask", Profile::Dev);
        cargo_test(xtask, &[], "xtask", &mut tally)?;
    }
    tally.add(&Runner::new(&project, Clock::Fixed, selection.timeout).run(&cases)?);
    Ok(tally.finish())
}

pub fn soak(profile: Profile, kind: RunKind, seconds: u64) -> Result<ExitCode> {
    let selection = Selection {
        filter: Some("tests/soak/".into()),
        only: Some(RunKind::Headless),
        timeout: Duration::from_secs(seconds + GRACE_SECONDS),
    };
    ensure!(kind != RunKind::Editor, "the soak runs in a game");
    run_with(
        profile,
        &selection,
        "test_",
        kind,
        json!({ "seconds": seconds }),
    )
}

/// Adds what is new to the listing of the public API.
pub fn extend_api() -> Result<ExitCode> {
    let selection = Selection {
        filter: Some("tests/api/test_listing".into()),
        only: None,
        timeout: Duration::from_secs(GRACE_SECONDS),
    };
    let options = json!({ "add": true });
    run_with(
        Profile::Dev,
        &selection,
        "test_",
        RunKind::Headless,
        options,
    )
}

/// Remakes the manual's pictures of the editor.
pub fn editor_pictures() -> Result<ExitCode> {
    let selection = Selection {
        filter: None,
        only: None,
        timeout: Duration::from_secs(5 * GRACE_SECONDS),
    };
    run_with(
        Profile::Dev,
        &selection,
        "picture_",
        RunKind::Editor,
        json!({}),
    )
}

fn run_with(
    profile: Profile,
    selection: &Selection,
    prefix: &str,
    kind: RunKind,
    options: Value,
) -> Result<ExitCode> {
    let mut cases = selection.discover(prefix)?;
    cases.iter_mut().for_each(|case| case.kind = kind);
    addon::build(profile)?;
    let project = Project::with_everything("tests")?;
    let runner = Runner::new(&project, Clock::Fixed, selection.timeout);
    let mut tally = Tally::default();
    tally.add(&runner.with_options(options).run(&cases)?);
    Ok(tally.finish())
}

/// `options` go to each test program.
pub fn cargo_test(
    mut command: Command,
    options: &[&str],
    package: &str,
    tally: &mut Tally,
) -> Result<()> {
    command.args(["--no-fail-fast", "--"]).args(options);
    let mut cargo = Watched::start(command)?;
    let failed_before = tally.failed.len();
    let succeeded = loop {
        let line = match cargo.next(Instant::now() + Duration::from_secs(30 * 60))? {
            Output::Line(line) => line,
            Output::Exited(status) => break status.success(),
            Output::TimedOut => break false,
        };
        println!("{line}");
        match line
            .strip_prefix("test ")
            .and_then(|l| l.split_once(" ... "))
        {
            Some((_, "ok")) => tally.passed += 1,
            Some((name, "FAILED")) => tally.failed.push(format!("[{package}] {name}")),
            Some((_, result)) if result.starts_with("ignored") => tally.skipped += 1,
            _ => {}
        }
    };
    if !succeeded && tally.failed.len() == failed_before {
        tally.failed.push(format!("[{package}] cargo test"));
    }
    Ok(())
}

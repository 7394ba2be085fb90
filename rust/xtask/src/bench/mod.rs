//! `cargo xtask bench`: one table of figures, and the same as JSON with where they were taken.

mod chart;
mod peers;

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use crate::engine::{Clock, RunKind, Runner, Selection, Tally};
use crate::project::Project;
use crate::workspace::{self, Profile};
use crate::{addon, files, process};

pub fn run(profile: Profile, selection: &Selection) -> Result<ExitCode> {
    let cases = selection.discover("bench_")?;
    let rust_benches = rust_benches(selection)?;
    ensure!(cases.len() + rust_benches.len() > 0, "no benchmark matches");

    let mut tally = Tally::default();
    let (mut figures, mut engines, mut peers) = (Vec::new(), json!({}), json!({}));
    for (folder, name) in rust_benches {
        figures.extend(run_rust_bench(&folder, &name, profile)?);
        tally.passed += 1;
    }
    if !cases.is_empty() {
        addon::build(profile)?;
        let project = Project::open("bench")?;
        peers = peers::install(&project.folder)?;
        if peers.as_object().is_some_and(|it| !it.is_empty()) {
            project.forget_imports()?;
        }
        let project = project.filled()?;
        let mut outcomes = Vec::new();
        // A process for each, so that none finds the memory and caches that another left.
        for case in cases.chunks(1) {
            // The editor would load the peers' tools, and their warnings would fail the run.
            let alone = (case[0].kind == RunKind::Editor)
                .then(|| Project::with_everything("bench-editor"))
                .transpose()?;
            let project = alone.as_ref().unwrap_or(&project);
            outcomes.extend(Runner::new(project, Clock::Real, selection.timeout).run(case)?);
        }
        tally.add(&outcomes);
        for outcome in &outcomes {
            let run = outcome.kind.name();
            for engine in outcome.events("engine") {
                for (name, fact) in engine["facts"].as_object().into_iter().flatten() {
                    engines[run][name] = fact.clone();
                }
            }
            for report in outcome.events("report") {
                let mut figure = report["figure"].clone();
                figure["run"] = run.into();
                figures.push(figure);
            }
        }
    }

    // The rows with a target come last, together.
    figures.sort_by_key(|figure| figure["target"] != "");
    print_table(&figures);
    if let Some(chart) = chart::svg(&figures) {
        files::write(&workspace::target().join("bench.svg"), chart)?;
    }
    let results = json!({
        "format": 1,
        "version": env!("CARGO_PKG_VERSION"),
        "profile": profile.name(),
        "rustc": process::read(Command::new("rustc").arg("--version"))?,
        "os": std::env::consts::OS,
        "architecture": std::env::consts::ARCH,
        "threads": std::thread::available_parallelism()?.get(),
        "engines": engines,
        "peers": peers,
        "figures": figures,
    });
    let path = workspace::target().join("bench.json");
    files::write(&path, format!("{results:#}\n"))?;
    println!("\nWrote {}", path.display());
    Ok(tally.finish())
}

/// The chosen `rust/<crate>/benches/<name>.rs`, as the crate's folder and the name.
fn rust_benches(selection: &Selection) -> Result<Vec<(PathBuf, String)>> {
    let crates = workspace::root().join("rust");
    let mut benches = Vec::new();
    for file in files::list(&crates)? {
        let file = files::slashed(&file);
        if let [folder, "benches", name] = file.split('/').collect::<Vec<_>>()[..]
            && let Some(name) = name.strip_suffix(".rs")
            && selection.only.is_none()
            && selection.matches(&format!("rust/{file}"))
        {
            benches.push((crates.join(folder), name.to_owned()));
        }
    }
    Ok(benches)
}

fn run_rust_bench(folder: &Path, name: &str, profile: Profile) -> Result<Vec<Value>> {
    let mut command = workspace::cargo();
    command.args(["bench", "--profile", profile.name(), "--bench", name]);
    command
        .arg("--manifest-path")
        .arg(folder.join("Cargo.toml"));
    let output = process::read(command.stderr(std::process::Stdio::inherit()))?;
    let mut figures = Vec::new();
    for line in output.lines() {
        match parse_figure(line) {
            Some(figure) => figures.push(figure),
            None => println!("{line}"),
        }
    }
    Ok(figures)
}

/// Reads `NAME: VALUE UNIT`, which may end with `(target TEXT)`.
fn parse_figure(line: &str) -> Option<Value> {
    let (line, target) = line.split_once("(target ").unwrap_or((line, ""));
    let (name, rest) = line.split_once(": ")?;
    let (value, unit) = rest.trim().split_once(' ')?;
    Some(json!({
        "run": "rust",
        "name": name.trim(),
        "value": value.parse::<f64>().ok()?,
        "unit": unit.trim(),
        "target": target.strip_suffix(')').unwrap_or(target),
    }))
}

fn print_table(figures: &[Value]) {
    let columns = ["run", "name", "value", "unit", "target"];
    let cell = |value: &Value| match value.as_f64() {
        Some(number) if number.abs() >= 1000.0 || number.fract() == 0.0 => format!("{number:.0}"),
        Some(number) if number.abs() >= 10.0 => format!("{number:.1}"),
        Some(number) => format!("{number:.3}"),
        None => value.as_str().unwrap_or("?").to_owned(),
    };
    let mut rows = vec![columns.map(str::to_uppercase)];
    rows.extend(figures.iter().map(|f| columns.map(|name| cell(&f[name]))));
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let [a, b, c, d] = [0, 1, 2, 3].map(|column| width(column).unwrap_or(0));
    println!();
    for [run, name, value, unit, target] in &rows {
        println!("{run:a$}  {name:b$}  {value:>c$} {unit:d$}  {target}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rust_benchmarks_figures_are_told_from_its_remarks() {
        let figure = parse_figure("load, 4k: 1.25 x (target <= 1.3)").unwrap();
        let fields = ["name", "value", "unit", "target"].map(|name| &figure[name]);
        assert_eq!(json!(fields), json!(["load, 4k", 1.25, "x", "<= 1.3"]));
        assert_eq!(parse_figure("noise: the peer is left out"), None);
    }
}

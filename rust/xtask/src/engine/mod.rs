//! Runs GDScript tests and benchmarks in the real engine, one process for each kind of run.

mod discover;
mod driver_memory;
mod kind;
pub mod log;
#[cfg(test)]
mod self_test;
// Built apart, and named here so that rustfmt and clippy see it.
#[cfg(clippy)]
mod trim_heap;

use std::collections::VecDeque;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

pub use self::discover::{Case, Selection};
pub use self::kind::RunKind;
use crate::display::Display;
use crate::process::{Output, Watched};
use crate::project::Project;
use crate::{files, workspace};

/// How long the engine may take to start or to stop.
const START_LIMIT: Duration = Duration::from_secs(180);
/// How many lines of a failure's reasons and log are printed. The log file has them all.
const SHOWN_LINES: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Clock {
    /// Every frame is 1/60 s of game time, and frames run as fast as they can.
    Fixed,
    Real,
}

/// What became of one case, or of the engine's own start and exit.
pub struct Outcome {
    pub kind: RunKind,
    pub name: String,
    pub failures: Vec<String>,
    pub events: Vec<Value>,
}

impl Outcome {
    fn judge(kind: RunKind, name: String, log: &[String], ending: Option<String>) -> Self {
        Self {
            kind,
            name,
            failures: ending.into_iter().chain(log::failures(log)).collect(),
            events: log.iter().filter_map(|line| log::event(line)).collect(),
        }
    }

    pub fn events(&self, name: &str) -> impl Iterator<Item = &Value> {
        self.events.iter().filter(move |e| e["event"] == name)
    }

    fn skipped(&self) -> Option<&str> {
        let skip = self.events("skip").next();
        skip.filter(|_| self.failures.is_empty())?["text"].as_str()
    }

    fn print(&self, log: &[String], took: Duration) {
        let title = format!("[{}] {}", self.kind.name(), self.name);
        match (self.failures.is_empty(), self.skipped()) {
            (_, Some(why)) => println!("skip  {title}: {why}"),
            (true, _) => println!("ok    {title} ({:.1} s)", took.as_secs_f32()),
            (false, _) => println!("FAIL  {title}"),
        }
        for failure in self.failures.iter().take(SHOWN_LINES / 4) {
            println!("      - {failure}");
        }
        // A passing test's complaints were expected, but what it printed is for the reader.
        let is_quiet = self.failures.is_empty() && self.events("expect").next().is_some();
        let lines = log.iter().filter(|l| !is_quiet && log::event(l).is_none());
        lines
            .take(SHOWN_LINES)
            .for_each(|l| println!("      | {l}"));
    }
}

#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: Vec<String>,
    pub skipped: usize,
}

impl Tally {
    pub fn add(&mut self, outcomes: &[Outcome]) {
        for Outcome { kind, name, .. } in outcomes.iter().filter(|o| !o.failures.is_empty()) {
            self.failed.push(format!("[{}] {name}", kind.name()));
        }
        for outcome in outcomes.iter().filter(|o| o.failures.is_empty()) {
            match outcome.skipped() {
                Some(_) => self.skipped += 1,
                None => self.passed += 1,
            }
        }
    }

    pub fn finish(self) -> ExitCode {
        println!();
        self.failed.iter().for_each(|name| println!("FAIL  {name}"));
        let (passed, failed, skipped) = (self.passed, self.failed.len(), self.skipped);
        println!("{passed} passed, {failed} failed, {skipped} skipped");
        ExitCode::from(u8::from(failed > 0))
    }
}

pub struct Runner<'a> {
    project: &'a Project,
    display: Display,
    clock: Clock,
    timeout: Duration,
    options: Value,
}

impl<'a> Runner<'a> {
    pub fn new(project: &'a Project, clock: Clock, timeout: Duration) -> Self {
        Self {
            project,
            display: Display::default(),
            clock,
            timeout,
            options: json!({}),
        }
    }

    /// What the cases see as `plan.options`.
    pub fn with_options(self, options: Value) -> Self {
        Self { options, ..self }
    }

    pub fn run(mut self, cases: &[Case]) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::new();
        for kind in RunKind::ALL {
            let mut queue: VecDeque<&Case> = cases.iter().filter(|c| c.kind == kind).collect();
            let mut whole_log = Vec::new();
            // A crash or a hang costs one test: the rest go on in a new process.
            while !queue.is_empty() {
                outcomes.extend(self.run_process(kind, &mut queue, &mut whole_log)?);
                let path = self.project.folder.with_added_extension("logs");
                let path = path.join(kind.name()).with_extension("log");
                files::write(&path, whole_log.join("\n"))?;
            }
        }
        Ok(outcomes)
    }

    fn command(&mut self, kind: RunKind, queue: &VecDeque<&Case>) -> Result<Command> {
        let scratch = self.project.folder.join("scratch");
        files::empty(&scratch)?;
        let cases = queue.iter().map(|case| json!([case.file, case.function]));
        let plan = json!({
            "run": kind.name(),
            "renderer": kind.renderer(),
            "cases": cases.collect::<Value>(),
            "scratch": scratch,
            "checkout": workspace::root(),
            "options": self.options,
            "pictures": workspace::target().join("pictures"),
            "shared": workspace::root().with_file_name("shared").join("heightmaps"),
        });
        files::write(&self.project.folder.join(".plan.json"), plan.to_string())?;
        self.project.configure(&kind.settings())?;

        let mut command = self.project.command();
        if let Some(renderer) = kind.renderer() {
            self.display.attach(&mut command)?;
            command.args(["--rendering-method", renderer]);
            if self.options.get("seconds").is_some() {
                driver_memory::release_unused(&mut command, &scratch)?;
            }
        } else {
            command.arg("--headless");
        }
        if self.clock == Clock::Fixed {
            // Tests draw few frames with many shaders, so the software drivers' optimiser only costs time.
            command.env("GALLIVM_PERF", "nopt");
            // So glibc gives large buffers back, and resident memory tells what is in use.
            command.env("MALLOC_MMAP_THRESHOLD_", "262144");
        }
        if kind == RunKind::Editor {
            // The editor would reopen the scenes of its last run, which are gone.
            files::empty(&self.project.folder.join(".godot/editor"))?;
            self.project.seed_doc_cache()?;
            // And it warns of shaders that a driver with other settings has compiled.
            files::empty(&self.project.folder.join(".godot/shader_cache"))?;
            command.args(["--editor", "--resolution", "1280x720", "--position", "0,0"]);
        } else if self.clock == Clock::Fixed {
            command.args(["--fixed-fps", "60"]);
        }
        Ok(command)
    }

    /// Runs the queue until it is empty or the engine dies.
    fn run_process(
        &mut self,
        kind: RunKind,
        queue: &mut VecDeque<&Case>,
        whole_log: &mut Vec<String>,
    ) -> Result<Vec<Outcome>> {
        let mut engine = Watched::start(self.command(kind, queue)?)?;
        let mut outcomes = Vec::new();
        let mut between_tests = Vec::new();
        let mut ending = read_until(&mut engine, "begin", START_LIMIT, &mut between_tests)?;
        while ending.is_none()
            && let Some(case) = queue.pop_front()
        {
            let (started, mut log) = (Instant::now(), Vec::new());
            let death = read_until(&mut engine, "end", self.timeout, &mut log)?;
            let name = format!("{} {}", case.file, case.function);
            let reason = death.as_ref().map(|death| death.describe(self.timeout));
            let outcome = Outcome::judge(kind, name.clone(), &log, reason);
            outcome.print(&log, started.elapsed());
            outcomes.push(outcome);
            whole_log.push(format!("== {name}"));
            whole_log.append(&mut log);
            if death.is_some() {
                break;
            }
            ending = read_until(&mut engine, "begin", START_LIMIT, &mut between_tests)?;
        }

        let is_clean = |e: &Ending| matches!(e, Ending::Exited(s) if s.success());
        let ending = ending.filter(|ending| !is_clean(ending) || !queue.is_empty());
        if ending.is_some() {
            queue.clear();
        }
        let reason = ending.map(|ending| ending.describe(START_LIMIT));
        let name = "the engine's start and exit".to_owned();
        let outcome = Outcome::judge(kind, name, &between_tests, reason);
        if !outcome.failures.is_empty() {
            outcome.print(&between_tests, Duration::ZERO);
            outcomes.push(outcome);
        }
        whole_log.push("== start and exit".to_owned());
        whole_log.append(&mut between_tests);
        Ok(outcomes)
    }
}

enum Ending {
    Exited(std::process::ExitStatus),
    Hung,
}

impl Ending {
    fn describe(&self, limit: Duration) -> String {
        match self {
            Self::Exited(status) => format!("the engine stopped ({status})"),
            Self::Hung => format!("hung: no end after {} s", limit.as_secs()),
        }
    }
}

/// Adds to `log` up to the event `name`, or says what became of the engine instead.
fn read_until(
    engine: &mut Watched,
    name: &str,
    limit: Duration,
    log: &mut Vec<String>,
) -> Result<Option<Ending>> {
    let deadline = Instant::now() + limit;
    loop {
        match engine.next(deadline)? {
            Output::Line(line) if log::event(&line).is_some_and(|e| e["event"] == name) => {
                return Ok(None);
            }
            Output::Line(line) => log.push(line),
            Output::Exited(status) => return Ok(Some(Ending::Exited(status))),
            Output::TimedOut => return Ok(Some(Ending::Hung)),
        }
    }
}

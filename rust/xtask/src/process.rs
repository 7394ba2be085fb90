//! Running other programs.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

fn name(command: &Command) -> String {
    command.get_program().display().to_string()
}

/// Runs a command on this terminal, and fails if it does.
pub fn run(command: &mut Command) -> Result<()> {
    let name = name(command);
    let status = command.status();
    let status = status.with_context(|| format!("cannot start {name}"))?;
    ensure!(status.success(), "{name} failed ({status})");
    Ok(())
}

/// Makes a shared library of one Rust file that uses no crate.
pub fn compile_library(source: &Path, library: &Path) -> Result<()> {
    let mut rustc = Command::new("rustc");
    rustc.args(["--edition=2024", "--crate-type=cdylib", "-O"]);
    run(rustc.arg(source).arg("-o").arg(library))
}

/// What a command prints. If it fails, the error holds its complaint.
pub fn read(command: &mut Command) -> Result<String> {
    let name = name(command);
    let output = command.output();
    let output = output.with_context(|| format!("cannot start {name}"))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    let (status, complaint) = (output.status, complaint.trim());
    ensure!(status.success(), "{name} failed ({status}): {complaint}");
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

pub enum Output {
    Line(String),
    Exited(ExitStatus),
    TimedOut,
}

/// A running program whose two output streams are read as one, in order. Dropping it kills it.
pub struct Watched {
    child: Child,
    lines: Receiver<String>,
}

impl Watched {
    pub fn start(mut command: Command) -> Result<Self> {
        let (reader, writer) = std::io::pipe()?;
        command.stdin(Stdio::null());
        let child = command.stdout(writer.try_clone()?).stderr(writer).spawn();
        let child = child.with_context(|| format!("cannot start {}", name(&command)))?;
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || {
            for line in BufReader::new(reader).split(b'\n').map_while(Result::ok) {
                // Reading goes on with nobody listening, or the program would block.
                let _ = sender.send(String::from_utf8_lossy(&line).trim_end().to_owned());
            }
        });
        Ok(Self { child, lines })
    }

    pub fn next(&mut self, deadline: Instant) -> Result<Output> {
        // The deadline comes first, so that a program that loops while printing also times out.
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            match self.lines.recv_timeout(left) {
                Ok(line) => return Ok(Output::Line(line)),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => match self.child.try_wait()? {
                    Some(status) => return Ok(Output::Exited(status)),
                    None => thread::sleep(Duration::from_millis(5)),
                },
            }
        }
        Ok(Output::TimedOut)
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// Every line that a command prints, provided that it ends well and in time.
pub fn log_of(command: Command, limit: Duration) -> Result<Vec<String>> {
    let name = name(&command);
    let deadline = Instant::now() + limit;
    let mut program = Watched::start(command)?;
    let mut log = Vec::new();
    let ending = loop {
        match program.next(deadline)? {
            Output::Line(line) => log.push(line),
            Output::Exited(status) if status.success() => return Ok(log),
            Output::Exited(status) => break format!("failed ({status})"),
            Output::TimedOut => break format!("did not end in {} s", limit.as_secs()),
        }
    };
    anyhow::bail!("{name} {ending}:\n{}", log.join("\n"))
}

//! Somewhere for Godot to draw: the user's desktop, or else a virtual X server.

use std::env;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use crate::host;
use crate::process::{Output, Watched};

pub fn has_desktop() -> bool {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Starts its server on first use, and stops it when dropped.
#[derive(Default)]
pub struct Display {
    server: Option<(Watched, u32)>,
}

impl Display {
    pub fn attach(&mut self, command: &mut Command) -> Result<()> {
        if self.server.is_none() && !has_desktop() {
            self.server = Some(start_server()?);
        }
        if let Some((_, number)) = &self.server {
            command.env("DISPLAY", format!(":{number}"));
        }
        Ok(())
    }
}

fn start_server() -> Result<(Watched, u32)> {
    host::require(&[host::XVFB])?;
    let mut command = Command::new("Xvfb");
    // With -displayfd the server picks a free number and prints it once it is ready.
    command.args("-displayfd 1 -screen 0 1920x1080x24 -nolisten tcp -noreset".split(' '));
    let mut server = Watched::start(command)?;
    let deadline = Instant::now() + Duration::from_secs(60);
    let mut log = Vec::new();
    while let Output::Line(line) = server.next(deadline)? {
        match line.parse() {
            Ok(number) => return Ok((server, number)),
            Err(_) => log.push(line),
        }
    }
    bail!("Xvfb did not start:\n{}", log.join("\n"))
}

//! `cargo xtask demo`, `editor`, `pictures` and `worlds`.

use std::collections::BTreeMap;
use std::path::{self, PathBuf};
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::display::{self, Display};
use crate::engine::log;
use crate::godot::Godot;
use crate::project::{self, Project};
use crate::workspace::{self, Profile};
use crate::{addon, files, process};

pub struct Options {
    pub profile: Profile,
    /// Godot's name for it. The project's own setting holds when there is none.
    pub renderer: Option<String>,
}

fn source() -> PathBuf {
    workspace::root().join("godot_project")
}

impl Options {
    fn apply(&self, mut command: Command) -> Command {
        if let Some(renderer) = &self.renderer {
            command.args(["--rendering-method", renderer]);
        }
        command
    }

    /// A copy of `godot_project`, so that playing leaves the checkout as it is.
    fn project(&self) -> Result<Project> {
        addon::build(self.profile)?;
        let project = Project::with_everything("demo")?;
        let settings = "project.godot";
        files::copy(&source().join(settings), &project.folder.join(settings))?;
        Ok(project)
    }

    /// Runs the demo with arguments that make it take pictures and quit. Gives its log.
    fn photograph(&self, project: &Project, arguments: &[String]) -> Result<Vec<String>> {
        let mut display = Display::default();
        let mut command = self.apply(project.command());
        display.attach(&mut command)?;
        command.args(["--resolution", "960x540", "--fixed-fps", "60", "--"]);
        command.args(arguments);
        let lines = process::log_of(command, Duration::from_secs(20 * 60))?;
        let is_clean = log::failures(&lines).is_empty();
        ensure!(is_clean, "the demo complained:\n{}", lines.join("\n"));
        let written = lines.iter().filter(|line| line.starts_with("Wrote "));
        written.for_each(|line| println!("{line}"));
        Ok(lines)
    }
}

pub fn play(options: &Options, scene: Option<String>, heightmap: Option<PathBuf>) -> Result<()> {
    let mut arguments = Vec::new();
    if let Some(scene) = scene {
        let folder = source().join("demo/scenes");
        let scenes: Vec<String> = files::list(&folder)?
            .iter()
            .filter_map(|file| Some(file.to_str()?.strip_suffix(".tscn")?.to_owned()))
            .collect();
        let names = scenes.join(", ");
        ensure!(
            scenes.contains(&scene),
            "no scene is called `{scene}`. They are: {names}"
        );
        arguments.push(format!("--scene={scene}"));
    }
    if let Some(file) = heightmap {
        ensure!(file.is_file(), "there is no file {}", file.display());
        arguments.push(format!("--heightmap={}", path::absolute(file)?.display()));
    }
    let project = options.project()?;
    if display::has_desktop() {
        let mut command = options.apply(project.godot.command());
        command.arg("--path").arg(&project.folder);
        command.args(["--audio-driver", "Dummy"]);
        return process::run(command.arg("--").args(arguments));
    }
    let folder = workspace::target().join("flight");
    files::empty(&folder)?;
    println!(
        "There is no display, so a short flight is drawn into {}",
        folder.display()
    );
    arguments.push(format!("--flight={}", folder.display()));
    options.photograph(&project, &arguments).map(drop)
}

pub fn pictures(options: &Options, filter: Option<String>) -> Result<()> {
    let list = workspace::root().join("docs/pictures/shots.cfg");
    let arguments = [
        format!("--shots={}", list.display()),
        format!("--only={}", filter.unwrap_or_default()),
    ];
    options
        .photograph(&options.project()?, &arguments)
        .map(drop)
}

/// Draws the worlds in every renderer, and fails where their brightness differs by over 15 %.
pub fn worlds(options: &Options, filter: Option<String>) -> Result<()> {
    const RENDERERS: [&str; 3] = ["forward_plus", "mobile", "gl_compatibility"];
    let (project, list) = (
        options.project()?,
        workspace::root().join("docs/pictures/worlds.cfg"),
    );
    let mut shots = BTreeMap::<String, Vec<f64>>::new();
    let is_chosen = |it: &&str| options.renderer.as_deref().is_none_or(|own| own == *it);
    for renderer in RENDERERS.into_iter().filter(is_chosen) {
        let folder = workspace::target().join("worlds").join(renderer);
        files::empty(&folder)?;
        let arguments = [
            format!("--shots={}", list.display()),
            format!("--only={}", filter.as_deref().unwrap_or_default()),
            format!("--into={}", folder.display()),
        ];
        let options = Options {
            renderer: Some(renderer.into()),
            ..*options
        };
        for line in options.photograph(&project, &arguments)? {
            if let Some((shot, value)) = line
                .strip_prefix("Brightness of ")
                .and_then(|it| it.split_once(": "))
            {
                shots.entry(shot.into()).or_default().push(value.parse()?);
            }
        }
    }
    ensure!(!shots.is_empty(), "no shot or renderer matches");
    let mut worst = 0.0_f64;
    for (shot, values) in shots {
        let [least, most] =
            [f64::min, f64::max].map(|pick| values.iter().copied().fold(values[0], pick));
        worst = worst.max(most / least - 1.0);
        println!(
            "{shot:20} {values:.3?}  {:.0} %",
            100.0 * (most / least - 1.0)
        );
    }
    ensure!(
        worst <= 0.15,
        "the renderers differ in brightness by over 15 %"
    );
    Ok(())
}

pub fn edit(options: &Options) -> Result<()> {
    ensure!(
        display::has_desktop(),
        "the editor needs a display, and $DISPLAY is not set"
    );
    addon::build(options.profile)?;
    project::list_extension(&source())?;
    let mut command = options.apply(Godot::find()?.command());
    command.arg("--editor").arg("--path").arg(source());
    process::run(command.arg("res://demo/scenes/alpine.tscn"))
}

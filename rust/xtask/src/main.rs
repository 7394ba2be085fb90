//! Builds, tests and packages Wandering Terrain. Each command does all of its own set-up.

mod addon;
mod archive;
mod bench;
mod cross;
mod debian;
mod demo;
mod display;
mod engine;
mod files;
mod godot;
mod host;
#[cfg(test)]
mod layering;
mod package;
mod process;
mod project;
mod systems;
mod test;
mod workspace;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, bail};
use pico_args::Arguments;

use crate::cross::toolchain::Toolchain;
use crate::engine::{RunKind, Selection};
use crate::workspace::Profile;

const USAGE: &str = "\
cargo xtask COMMAND

  demo [SCENE]      Play the demo or, with no display, draw a short flight into PNG files
      --heightmap FILE  Walk on this height map
  editor            Open the demo in the editor
  pictures [FILTER] Remake the manual's pictures from docs/pictures/shots.cfg
  worlds [FILTER]   Draw the worlds into target/worlds, and compare the renderers
                    These four take --release, and --renderer forward_plus, mobile or
                    gl_compatibility
  editor-pictures   Remake the manual's pictures of the editor
  package           Write target/dist/wandering_terrain.zip
      --all             With the libraries of Windows, macOS and Linux; run this on Linux
  install PATH      Put the add-on into the Godot project at PATH
                    These two make a release build, or with --dev a development build
  test [FILTER]     Run every test, or the engine tests whose path or name contains FILTER
      --only RUN        Keep one kind of run: headless, godot_physics, jolt, forward_plus,
                        mobile, gl_compatibility or editor
      --timeout SECS    Call a test hung after this long (180)
      --release         Test a release build
      --zip FILE        Test the add-on in this zip, and build nothing
  test-systems [linux|windows|arm64]
                    Package for all systems, and test what Linux, Wine and qemu can run
  soak              Fly, teleport, edit and reload, then check memory and the log
      --seconds SECS    For this long (300)
      --only RUN        In this kind of run (gl_compatibility); also takes --release
  api               Add new classes, members, uniforms and files to tests/api/listing.txt
  bench [FILTER]    Run benchmarks on a release build; takes --only and --timeout (900)
      --dev             Use the development build
";

fn main() -> ExitCode {
    match run(Arguments::from_env()) {
        Ok(code) => code,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(mut args: Arguments) -> Result<ExitCode> {
    let help = args.contains(["-h", "--help"]);
    match args.subcommand()?.as_deref().filter(|_| !help) {
        Some("test") => {
            let profile = Profile::release_if(args.contains("--release"));
            let zip: Option<PathBuf> = args.opt_value_from_str("--zip")?;
            return test::run(profile, zip.as_deref(), &selection(args, 180)?);
        }
        Some("test-systems") => return systems::test(operand(args)?.as_deref()),
        Some("bench") => {
            let profile = Profile::release_if(!args.contains("--dev"));
            return bench::run(profile, &selection(args, 900)?);
        }
        Some("soak") => {
            let profile = Profile::release_if(args.contains("--release"));
            let seconds = args.opt_value_from_str("--seconds")?.unwrap_or(300u32);
            let kind = args.opt_value_from_str("--only")?;
            finish(args)?;
            return test::soak(
                profile,
                kind.unwrap_or(RunKind::Compatibility),
                seconds.into(),
            );
        }
        Some("api") => {
            finish(args)?;
            return test::extend_api();
        }
        Some("editor-pictures") => {
            finish(args)?;
            return test::editor_pictures();
        }
        Some("demo") => {
            let options = demo_options(&mut args)?;
            let heightmap = args.opt_value_from_str("--heightmap")?;
            demo::play(&options, operand(args)?, heightmap)?;
        }
        Some("editor") => {
            let options = demo_options(&mut args)?;
            finish(args)?;
            demo::edit(&options)?;
        }
        Some("pictures") => demo::pictures(&demo_options(&mut args)?, operand(args)?)?,
        Some("worlds") => demo::worlds(&demo_options(&mut args)?, operand(args)?)?,
        Some("package") => {
            let profile = Profile::release_if(!args.contains("--dev"));
            let all = args.contains("--all");
            finish(args)?;
            package::write_zip(profile, all.then(Toolchain::set_up).transpose()?.as_ref())?;
        }
        Some("install") => {
            let profile = Profile::release_if(!args.contains("--dev"));
            let path = operand(args)?.context("install needs the path of a Godot project")?;
            package::install(profile, path.as_ref())?;
        }
        None | Some("help") => print!("{USAGE}"),
        Some(other) => bail!("there is no command `{other}`\n\n{USAGE}"),
    }
    Ok(ExitCode::SUCCESS)
}

fn demo_options(args: &mut Arguments) -> Result<demo::Options> {
    Ok(demo::Options {
        profile: Profile::release_if(args.contains("--release")),
        renderer: args.opt_value_from_str("--renderer")?,
    })
}

fn selection(mut args: Arguments, default_timeout: u64) -> Result<Selection> {
    let seconds = args.opt_value_from_str("--timeout")?;
    Ok(Selection {
        only: args.opt_value_from_str("--only")?,
        timeout: std::time::Duration::from_secs(seconds.unwrap_or(default_timeout)),
        filter: operand(args)?,
    })
}

/// The one word that may be left once a command has taken its options.
fn operand(mut args: Arguments) -> Result<Option<String>> {
    let word: Option<String> = args.opt_free_from_str()?;
    if let Some(option) = word.as_ref().filter(|word| word.starts_with('-')) {
        bail!("there is no option `{option}`\n\n{USAGE}");
    }
    finish(args)?;
    Ok(word)
}

fn finish(args: Arguments) -> Result<()> {
    match args.finish().first() {
        Some(extra) => bail!("unexpected argument `{}`\n\n{USAGE}", extra.display()),
        None => Ok(()),
    }
}

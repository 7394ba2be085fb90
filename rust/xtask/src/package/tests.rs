//! What a user does with the add-on, in a project that has nothing else.

use std::process::Command;
use std::sync::Once;
use std::time::Duration;

use super::*;
use crate::display::Display;
use crate::engine::log;
use crate::process;
use crate::project::Project;

/// An empty project but for one scene that uses the add-on. The library is whichever was built
/// last, so that a test run needs only one build.
fn users_project(name: &str) -> Project {
    static BUILT: Once = Once::new();
    BUILT.call_once(|| {
        if !addon::source().join(addon::library()).exists() {
            addon::build(Profile::Dev).unwrap();
        }
    });
    let project = Project::open(name).unwrap();
    let scene = workspace::root().join("tests/addon/first_scene");
    files::empty(&project.folder).unwrap();
    files::mirror(&scene, &project.folder).unwrap();
    project
        .configure("run/main_scene=\"res://main.tscn\"\n")
        .unwrap();
    project
}

#[track_caller]
fn run_cleanly(command: Command) -> String {
    let lines = process::log_of(command, Duration::from_secs(180)).unwrap();
    assert!(log::failures(&lines).is_empty(), "{}", lines.join("\n"));
    lines.join("\n")
}

#[track_caller]
fn assert_scene_works(command: Command) {
    let log = run_cleanly(command);
    assert!(log.contains("The terrain works."), "{log}");
}

fn headless(mut command: Command) -> Command {
    command.arg("--headless");
    command
}

/// Like a fresh clone: the add-on is there, and the editor has yet to find it.
fn unzipped(name: &str) -> Project {
    let project = users_project(name);
    project.seed_doc_cache().unwrap();
    let zip = archive::pack(contents(libraries_in(&addon::source()).unwrap()).unwrap()).unwrap();
    archive::unpack(&zip, &project.folder).unwrap();
    project
}

#[test]
fn the_scan_that_finds_the_addon_imports_height_files() {
    let project = unzipped("cloned");
    let write = |name, text| files::write(&project.folder.join(name), text).unwrap();
    write("text.asc", "ncols 2\nnrows 2\ncellsize 10\n1 2\n3 4\n");
    write("binary.bil", "abcd");
    write("binary.hdr", "nrows 2\nncols 2\nnbits 8\nxdim 5\nydim 5\n");
    write(
        "load.gd",
        "extends SceneTree\nfunc _init():\n\tquit()\n\
         \tprint(load('text.asc').pixel_size, load('binary.bil').pixel_size)\n",
    );
    // Godot aborts at the end of an `--import` that finds a new extension.
    let mut editor = headless(project.command());
    editor.args(["--editor", "res://main.tscn"]);
    assert_scene_works(editor);
    let mut game = headless(project.command());
    game.args(["--script", "load.gd"]);
    let log = run_cleanly(game);
    assert!(log.contains("(10.0, 10.0)(5.0, 5.0)"), "{log}");
}

#[test]
fn the_zip_works_in_the_editor_in_a_game_and_in_exports() {
    let project = unzipped("unzipped");
    let mut display = Display::default();
    let mut editor = project.command();
    display.attach(&mut editor).unwrap();
    editor.args(["--editor", "--rendering-method", "gl_compatibility"]);
    editor.args(["--resolution", "1024x600", "res://main.tscn"]);
    assert_scene_works(editor);
    assert_scene_works(headless(project.command()));

    for kind in ["debug", "release"] {
        let Some(template) = project.godot.template(kind) else {
            eprintln!("The {kind} export was not tried: this Godot has no template beside it.");
            continue;
        };
        let architecture = std::env::consts::ARCH.replace("aarch", "arm");
        let preset = format!(
            "[preset.0]\nname=\"Linux\"\nplatform=\"Linux\"\nrunnable=true\n\
             export_filter=\"all_resources\"\ninclude_filter=\"\"\nexclude_filter=\"\"\n\
             [preset.0.options]\ncustom_template/{kind}={template:?}\n\
             binary_format/architecture=\"{architecture}\"\n"
        );
        files::write(&project.folder.join("export_presets.cfg"), preset).unwrap();
        let exported = project.folder.with_added_extension("export");
        files::empty(&exported).unwrap();
        let mut export = headless(project.command());
        export.args([&format!("--export-{kind}"), "Linux"]);
        export.arg(exported.join("game"));
        run_cleanly(export);
        let mut game = Command::new(exported.join("game"));
        game.env("GODOT_SILENCE_ROOT_WARNING", "1");
        game.env("XDG_DATA_HOME", &exported);
        assert_scene_works(headless(game));
    }
}

#[test]
fn an_installed_addon_works_at_once_and_keeps_other_extensions() {
    let project = users_project("installed");
    copy_into(project_folder(&project.folder.join("project.godot")).unwrap()).unwrap();
    assert_scene_works(headless(project.command()));

    let list = project.folder.join(".godot/extension_list.cfg");
    files::write(&list, "res://other.gdextension").unwrap();
    let theirs = addon::library_of("windows", "aarch64");
    files::write(&project.folder.join(addon::FOLDER).join(&theirs), "").unwrap();
    for _ in 0..2 {
        copy_into(&project.folder).unwrap();
    }
    let listed = files::read_text(&list).unwrap();
    assert!(listed.starts_with("res://other.gdextension\nres://addons/"));
    assert_eq!(listed.lines().count(), 2);

    let read = |name| files::read_text(&project.folder.join(addon::FOLDER).join(name)).unwrap();
    assert!(read("wandering_terrain.gdextension").contains(&theirs));
    assert!(read("LICENSE.txt").starts_with("MIT License"));
    let notices = read("THIRD_PARTY.txt");
    for expected in ["\ngodot-core ", "(MPL-2.0)", "\nrayon ", "Apache License"] {
        assert!(notices.contains(expected), "{expected}");
    }
    assert!(notices.contains("FastNoiseLite's") && notices.ends_with("SOFTWARE.\n"));
    assert!(!notices.contains("proptest") && !notices.contains("godot-codegen"));
}

#[test]
fn a_folder_without_a_project_is_refused() {
    let error = install(Profile::Dev, &workspace::target()).unwrap_err();
    assert!(error.to_string().contains("no project.godot"));
}

#[test]
fn only_the_libraries_in_the_zip_are_listed() {
    let systems = [
        ("linux", "x86_64", "linux.x86_64"),
        ("linux", "aarch64", "linux.arm64"),
        ("windows", "x86_64", "windows.x86_64"),
        ("windows", "aarch64", "windows.arm64"),
        ("macos", "aarch64", "macos"),
    ];
    let whole = files::read_text(&addon::source().join("wandering_terrain.gdextension")).unwrap();
    for (os, arch, key) in systems {
        let library = addon::library_of(os, arch);
        let text = listing_only(&vec![(library.clone(), Vec::new())], &whole);
        let listed: Vec<&str> = text.lines().filter(|it| it.contains("bin/")).collect();
        assert_eq!(listed, [format!("{key} = \"{library}\"")]);
        assert_eq!(text.lines().count(), whole.lines().count() - 4);
    }
}

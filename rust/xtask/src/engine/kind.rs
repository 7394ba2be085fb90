//! The ways in which the engine is started for a test.

use std::str::FromStr;

use anyhow::{Context, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RunKind {
    Headless,
    GodotPhysics,
    Jolt,
    Compatibility,
    Mobile,
    ForwardPlus,
    Editor,
}

impl RunKind {
    /// Quickest first.
    pub const ALL: [Self; 7] = [
        Self::Headless,
        Self::GodotPhysics,
        Self::Jolt,
        Self::Compatibility,
        Self::Mobile,
        Self::ForwardPlus,
        Self::Editor,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Headless => "headless",
            Self::GodotPhysics => "godot_physics",
            Self::Jolt => "jolt",
            Self::Compatibility => "gl_compatibility",
            Self::Mobile => "mobile",
            Self::ForwardPlus => "forward_plus",
            Self::Editor => "editor",
        }
    }

    pub fn renderer(self) -> Option<&'static str> {
        match self {
            Self::Headless | Self::GodotPhysics | Self::Jolt => None,
            Self::Compatibility | Self::Mobile | Self::ForwardPlus => Some(self.name()),
            Self::Editor => Self::Compatibility.renderer(),
        }
    }

    /// The body of `project.godot`. Jolt is the default, as in a new project.
    pub fn settings(self) -> String {
        let physics = match self {
            Self::GodotPhysics => "GodotPhysics3D",
            _ => "Jolt Physics",
        };
        let start = match self {
            Self::Editor => "[editor_plugins]\nenabled=[\"res://tests/support/plugin.cfg\"]",
            _ => "[application]\nrun/main_scene=\"res://tests/support/runner.tscn\"",
        };
        format!(
            "{start}\n\
             [display]\n\
             window/size/viewport_width=320\n\
             window/size/viewport_height=180\n\
             window/vsync/vsync_mode=0\n\
             [physics]\n\
             3d/physics_engine=\"{physics}\"\n"
        )
    }
}

impl FromStr for RunKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let kind = Self::ALL.into_iter().find(|kind| kind.name() == name);
        let names = Self::ALL.map(Self::name).join(", ");
        kind.with_context(|| format!("\"{name}\" is not a kind of run. They are: {names}"))
    }
}

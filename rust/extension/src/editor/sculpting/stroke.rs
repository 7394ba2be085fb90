//! One drag of the brush, which is one step of undo.

use godot::classes::{EditorInterface, EditorUndoRedoManager};
use godot::prelude::*;
use terrain_core::field::Tool;

use super::toolbar::Mode;
use crate::nodes::clipmap_terrain::ClipmapTerrain;
use crate::resources::height_field::SculptLayer;
use crate::state::ground::Ground;

/// Dabs along a drag lie this many radii apart, up to a number in one frame.
const SPACING: f64 = 0.25;
const MAX_DABS: f64 = 24.0;
/// What a click or a dab on the way counts as, in seconds of holding still.
const DAB_SECONDS: f64 = 0.06;
/// At full strength: radii of height in a second, and how fast the other tools near their goal.
const RAISE_RATE: f64 = 0.8;
const BLEND_RATE: f64 = 12.0;

#[derive(Clone, Copy)]
pub struct Settings {
    pub mode: Mode,
    pub inverted: bool,
    pub radius: f64,
    pub strength: f64,
    pub layer: i64,
}

pub struct Stroke {
    /// The pointer is cast on the ground as it was. Else a rising hill would creep toward the camera.
    pub ground: Ground,
    name: String,
    layer: Gd<SculptLayer>,
    /// The edits at the start.
    before: Gd<SculptLayer>,
    /// In the field, where the stroke began.
    height: f64,
    last: Vector3,
}

impl Stroke {
    pub fn begin(
        terrain: &mut Gd<ClipmapTerrain>,
        ground: Ground,
        at: Vector3,
        settings: Settings,
    ) -> Result<Self, String> {
        check_saved_here(terrain)?;
        let layer = ClipmapTerrain::state_of(terrain).sculpt_layer();
        let mut stroke = Self {
            name: format!("Terrain: {:?}", settings.mode),
            before: SculptLayer::snapshot(layer.clone()),
            layer,
            height: ground.to_field(at).y,
            last: at,
            ground,
        };
        stroke.drag(terrain, at, settings, DAB_SECONDS);
        Ok(stroke)
    }

    pub fn drag(
        &mut self,
        terrain: &mut Gd<ClipmapTerrain>,
        to: Vector3,
        settings: Settings,
        seconds: f64,
    ) {
        let way = to - self.last;
        let spacings = f64::from(Vector2::new(way.x, way.z).length()) / (SPACING * settings.radius);
        let dabs = spacings.ceil().clamp(1.0, MAX_DABS);
        // A slow frame must not throw up a spike.
        let seconds = seconds.min(0.1).max(spacings.min(dabs) * DAB_SECONDS);
        let tool = self.tool(settings, settings.strength * seconds / dabs);
        for dab in 1..=dabs as u32 {
            let center = self.last + way * (f64::from(dab) / dabs) as f32;
            ClipmapTerrain::state_of(terrain).edit("brush", center, settings.radius, tool);
        }
        self.last = to;
    }

    fn tool(&self, settings: Settings, dose: f64) -> Tool {
        let amount = dose * RAISE_RATE * settings.radius;
        let (height, strength) = (self.height, (dose * BLEND_RATE).min(1.0));
        match (settings.mode, settings.inverted) {
            (Mode::Raise, false) | (Mode::Lower, true) => Tool::Raise { amount },
            (Mode::Raise | Mode::Lower, _) => Tool::Raise { amount: -amount },
            (Mode::Smooth, _) => Tool::Smooth { strength },
            (Mode::Flatten, _) => Tool::Flatten { height, strength },
            (Mode::Hole, closes) => Tool::Hole { open: !closes },
            (Mode::Paint, erases) => Tool::Paint {
                layer: if erases { -1 } else { settings.layer },
                strength,
            },
        }
    }

    pub fn finish(self, terrain: &Gd<ClipmapTerrain>, mut undo: Gd<EditorUndoRedoManager>) {
        (undo.create_action_ex(&self.name).custom_context(terrain)).done();
        // A field in a file of its own would go to the editor's global history.
        undo.force_fixed_history();
        let after = SculptLayer::snapshot(self.layer.clone());
        undo.add_do_method(&self.layer, "restore", vslice![after]);
        undo.add_undo_method(&self.layer, "restore", vslice![self.before]);
        // The editor saves a file only if an action touched it, and a new layer is in none yet.
        let field = ClipmapTerrain::state_of(terrain).height_field.get();
        let layers = ClipmapTerrain::state_of(terrain)
            .open_sculpt_layers()
            .into_iter();
        for touched in layers
            .map(Gd::upcast::<Resource>)
            .chain(field.map(Gd::upcast))
        {
            undo.add_do_method(&touched, "emit_changed", &[]);
            undo.add_undo_method(&touched, "emit_changed", &[]);
        }
        undo.commit_action();
    }
}

/// The editor never writes back a resource that is built into another scene.
fn check_saved_here(terrain: &Gd<ClipmapTerrain>) -> Result<(), String> {
    let field = ClipmapTerrain::state_of(terrain).height_field.get();
    let path = field.map_or(String::new(), |field| field.get_path().to_string());
    let scene = EditorInterface::singleton().get_edited_scene_root();
    let scene = scene.map_or(String::new(), |root| root.get_scene_file_path().to_string());
    match path.split_once("::") {
        Some((file, _)) if file != scene && file.ends_with("scn") => Err(format!(
            "This terrain's height_field is part of {file}, so edits made here would not be saved. Open that scene, or make the field unique."
        )),
        _ => Ok(()),
    }
}

//! Sculpting, painting and planting the selected terrain in the editor's 3D view.

mod choosers;
mod cursor;
mod errand;
mod mode;
mod outline;
mod pointer;
mod settings;
mod stamp_outline;
mod stroke;
mod tip_menu;
mod toolbar;
mod trail;
mod widgets;

use godot::classes::editor_plugin::{AfterGuiInput, CustomControlContainer};
use godot::classes::{
    Camera3D, Control, EditorPlugin, IEditorPlugin, Input, InputEvent, InputEventKey,
    InputEventMouseButton, InputEventWithModifiers,
};
use godot::global::{Key, MouseButton};
use godot::prelude::*;

use super::choice::Choice;
use crate::binding::problems::warn;
use crate::binding::settings::NodeRef;
use crate::state::scatters;
use crate::state::terrain::{Terrain, TerrainState};
use cursor::{Aim, Cursor};
use mode::Mode;
use outline::Screen;
use pointer::Pointer;
use settings::SettingsBar;
use stroke::Strokes;
use toolbar::Toolbar;
use trail::{DAB_SECONDS, Sample, Trail, meet};

const SIDE: CustomControlContainer = CustomControlContainer::SPATIAL_EDITOR_SIDE_LEFT;
const MENU: CustomControlContainer = CustomControlContainer::SPATIAL_EDITOR_MENU;

/// A group that holds only the plug-in, so that other code can call it.
const GROUP: &str = "_terrain_sculpting";

/// Call it before the ground layers change, as waiting dabs know their layer only by its index.
pub fn finish_strokes(terrain: &TerrainState) {
    if terrain.is_in_tree() {
        (terrain.node().get_tree()).call_group(GROUP, "finish_strokes", &[]);
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainSculptingPlugin {
    /// A terrain or a scatter.
    selected: NodeRef<Node>,
    bars: Option<(Toolbar, SettingsBar)>,
    pointer: Pointer,
    cursor: Cursor,
    strokes: Strokes,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TerrainSculptingPlugin {
    fn enter_tree(&mut self) {
        let (toolbar, bar) = (Toolbar::new(), SettingsBar::new());
        self.base_mut()
            .add_control_to_container(SIDE, &toolbar.root);
        self.base_mut().add_control_to_container(MENU, &bar.root);
        self.bars = Some((toolbar, bar));
        self.base_mut().add_to_group(GROUP);
    }

    fn exit_tree(&mut self) {
        self.strokes.finish();
        if let Some((toolbar, bar)) = self.bars.take() {
            self.base_mut()
                .remove_control_from_container(SIDE, &toolbar.root);
            self.base_mut()
                .remove_control_from_container(MENU, &bar.root);
            toolbar.root.free();
            bar.root.free();
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.is_class("ClipmapTerrain") || object.is_class("TerrainScatter")
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        let node = object.and_then(|object| object.try_cast::<Node>().ok());
        if node != self.selected.get() {
            self.end_stroke();
            if let (Some((_, bar)), Some(node)) = (&mut self.bars, &node) {
                bar.show_plants_of(node);
            }
            self.selected.set(node);
        }
    }

    fn make_visible(&mut self, visible: bool) {
        if let Some((toolbar, bar)) = &mut self.bars {
            toolbar.root.set_visible(visible);
            bar.set_visible(visible);
        }
    }

    /// The editor is about to save.
    fn apply_changes(&mut self) {
        self.end_stroke();
        self.strokes.finish();
    }

    /// The editor is about to take the scene out of the tree, and its stamps and paths with it.
    #[func(gd_self)]
    fn get_state(mut this: Gd<Self>) -> AnyDictionary {
        this.bind_mut().strokes.finish();
        VarDictionary::new().upcast_any_dictionary()
    }

    fn forward_3d_gui_input(
        &mut self,
        camera: Option<Gd<Camera3D>>,
        event: Option<Gd<InputEvent>>,
    ) -> i32 {
        let event = event.and_then(|event| event.try_cast().ok());
        if !event.is_some_and(|event| self.take_input(camera, event)) {
            return AfterGuiInput::PASS.ord();
        }
        // Else the number keys would go on to the shortcuts that turn the view.
        if let Some(mut window) = self.base().get_viewport() {
            window.set_input_as_handled();
        }
        AfterGuiInput::STOP.ord()
    }

    fn process(&mut self, delta: f64) {
        self.take_choice();
        // Lists are not read during a stroke.
        self.follow_toolbar(if self.strokes.is_empty() { delta } else { 0.0 });
        if self.strokes.held().is_some() {
            // A dialog or another window may have taken the release.
            match Input::singleton().is_mouse_button_pressed(MouseButton::LEFT) {
                true => self.drag(delta, false),
                false => self.end_stroke(),
            }
        }
        self.strokes.advance();
        if self.cursor.follow(self.aim()) {
            self.base().update_overlays();
        }
    }

    fn forward_3d_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        if let Some(mut screen) = overlay.as_ref().and_then(Screen::of) {
            self.cursor.draw(&mut screen);
        }
    }
}

#[godot_api]
impl TerrainSculptingPlugin {
    /// Before an undo, which must find the stroke whole.
    #[func]
    fn finish_strokes(&mut self) {
        self.strokes.abandon();
        self.strokes.finish();
    }

    /// What the view says of the ground under the pointer.
    #[func]
    fn get_readout(&self) -> GString {
        self.cursor.text().into()
    }

    /// Whether the ground or the cursor still lags behind the pointer.
    #[func]
    fn is_busy(&self) -> bool {
        !self.strokes.is_empty() || self.cursor.is_busy()
    }
}

impl TerrainSculptingPlugin {
    fn terrain(&self) -> Option<Terrain> {
        let id = self.selected.get()?.instance_id();
        let terrain = TerrainState::of(id).or_else(|| scatters::terrain_of(id));
        terrain.filter(|it| it.is_in_tree())
    }

    fn mode(&self) -> Option<Mode> {
        self.bars.as_ref()?.0.mode()
    }

    fn follow_toolbar(&mut self, seconds: f64) {
        if let (Some(terrain), Some((toolbar, bar))) = (self.terrain(), &mut self.bars) {
            bar.follow(toolbar.mode(), &terrain, seconds);
        }
    }

    fn take_choice(&mut self) {
        let (Some(choice), Some((toolbar, bar))) = (Choice::take(), &mut self.bars) else {
            return;
        };
        match choice {
            Choice::Layer(index) => {
                bar.layer.choose(index);
                toolbar.take_up(Mode::Paint);
            }
            Choice::Plant(child) => {
                bar.plant.choose(child);
                let mode = toolbar.mode().filter(|it| it.acts_on_plants());
                toolbar.take_up(mode.unwrap_or(Mode::Plant));
            }
        }
        bar.list_again();
    }

    /// Whether the event was for the brush.
    fn take_input(
        &mut self,
        camera: Option<Gd<Camera3D>>,
        event: Gd<InputEventWithModifiers>,
    ) -> bool {
        self.pointer.follow(camera, &event);
        // With these the editor turns and flies the camera.
        let navigating = event.is_alt_pressed()
            || Input::singleton().is_mouse_button_pressed(MouseButton::RIGHT);
        if let Ok(key) = event.clone().try_cast::<InputEventKey>() {
            let is_modifier = [Key::SHIFT, Key::CTRL, Key::META].contains(&key.get_keycode());
            // It may be an undo, which must find this stroke in the history.
            if self.pointer.control && !is_modifier {
                self.end_stroke();
            }
            let is_plain = key.is_pressed() && !self.pointer.control && !navigating;
            return is_plain && self.press(key.get_physical_keycode());
        }
        let is_stroking = self.strokes.held().is_some();
        match event.try_cast::<InputEventMouseButton>() {
            Ok(button) if button.get_button_index() != MouseButton::LEFT => false,
            Ok(button) if button.is_pressed() => !navigating && self.click(),
            Ok(_) => {
                self.drag(0.0, true);
                self.end_stroke();
                is_stroking
            }
            Err(_) => is_stroking,
        }
    }

    /// Whether the key is one of the brush's.
    fn press(&mut self, key: Key) -> bool {
        let Some((toolbar, bar)) = &mut self.bars else {
            return false;
        };
        if toolbar.press(key) {
            self.end_stroke();
            self.follow_toolbar(0.0);
            return true;
        }
        toolbar.mode().is_some() && bar.press(key, self.pointer.shift)
    }

    /// Whether a tool is chosen. A click beside the ground must then not deselect the terrain.
    fn click(&mut self) -> bool {
        self.end_stroke();
        self.follow_toolbar(0.0);
        self.pointer.begin_stroke();
        let (Some(terrain), Some(sample)) = (self.terrain(), self.sample(DAB_SECONDS, false))
        else {
            return false;
        };
        let (ground, Some((_, bar))) = (terrain.ground().closed(), &mut self.bars) else {
            return false;
        };
        let mode = sample.settings.mode;
        if mode == Mode::Flatten && sample.settings.inverted {
            let picked = meet(&ground.field, sample.ray);
            picked.inspect(|it| bar.fix_height(it.y + ground.origin.y));
            return true;
        }
        let planter = mode
            .acts_on_plants()
            .then(|| choosers::planter(bar.plant.chosen()));
        let begun = planter.transpose().and_then(|planter| {
            (self.strokes).begin(&terrain, Trail::new(ground.field, planter), sample)
        });
        begun.unwrap_or_else(|why| warn(&why));
        true
    }

    fn drag(&mut self, seconds: f64, is_last: bool) {
        if let Some(sample) = self.sample(seconds, is_last) {
            self.strokes.drag(sample);
        }
    }

    fn end_stroke(&mut self) {
        self.pointer.end_stroke();
        if let Some(step) = self.strokes.release()
            && let Some(undo) = self.base().get_undo_redo()
        {
            let this = self.to_gd().upcast();
            // Committing reaches other plug-ins, and through the inspector this one.
            let _reentrant = self.base_mut();
            step.commit(undo, &this);
        }
    }

    /// `None` while the brush is put down.
    fn sample(&self, seconds: f64, is_last: bool) -> Option<Sample> {
        let Aim { ray, settings, .. } = self.aim()?;
        Some(Sample {
            ray,
            seconds,
            settings: settings?,
            is_last,
        })
    }

    fn aim(&self) -> Option<Aim> {
        let (ground, pointer) = (self.terrain()?.ground(), &self.pointer);
        let (bar, trail) = (
            &self.bars.as_ref()?.1,
            self.strokes.held().map(|it| &it.trail),
        );
        let mode = self
            .mode()
            .map(|it| if pointer.shift { Mode::Smooth } else { it });
        // A ramp is made when the pen has left the tablet.
        let is_ramp = mode == Some(Mode::Ramp);
        let pressure = if is_ramp {
            pointer.peak_pressure()
        } else {
            pointer.pressure()
        };
        Some(Aim {
            ray: pointer.ray(&ground)?,
            stroke_field: trail.map(|it| it.field.clone()),
            settings: mode.map(|it| bar.read(it, pointer.control, pressure, &ground)),
            start: trail
                .and_then(|it| it.ends)
                .filter(|_| is_ramp)
                .map(|it| it[0]),
            ground,
        })
    }
}

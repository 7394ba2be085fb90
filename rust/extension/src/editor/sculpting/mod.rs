//! Sculpting and painting the selected terrain in the editor's 3D view.

mod outline;
mod stamp_outline;
mod stroke;
mod toolbar;

use godot::classes::editor_plugin::{AfterGuiInput, CustomControlContainer};
use godot::classes::{
    Camera3D, Control, EditorPlugin, IEditorPlugin, Input, InputEvent, InputEventKey,
    InputEventMouse, InputEventMouseButton, InputEventWithModifiers,
};
use godot::global::{Key, MouseButton};
use godot::prelude::*;
use terrain_core::field::MAX_RADIUS_CELLS;

use super::view::{closed_ground, pick, warn};
use crate::binding::settings::NodeRef;
use crate::nodes::clipmap_terrain::ClipmapTerrain;
use stroke::{Settings, Stroke};
use toolbar::{Mode, Toolbar};

const MENU: CustomControlContainer = CustomControlContainer::SPATIAL_EDITOR_MENU;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainSculptingPlugin {
    terrain: NodeRef<ClipmapTerrain>,
    toolbar: Option<Toolbar>,
    /// The view that the pointer was last in, and where.
    camera: NodeRef<Camera3D>,
    pointer: Vector2,
    shift: bool,
    control: bool,
    stroke: Option<Stroke>,
    /// The ring as it is drawn.
    ring: Option<Ring>,
    base: Base<EditorPlugin>,
}

#[derive(Clone, Copy, PartialEq)]
struct Ring {
    center: Vector3,
    radius: f32,
    color: Color,
}

#[godot_api]
impl IEditorPlugin for TerrainSculptingPlugin {
    fn enter_tree(&mut self) {
        let root = self.toolbar.insert(Toolbar::new()).root.clone();
        self.base_mut().add_control_to_container(MENU, &root);
    }

    fn exit_tree(&mut self) {
        if let Some(Toolbar { root, .. }) = self.toolbar.take() {
            self.base_mut().remove_control_from_container(MENU, &root);
            root.free();
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.try_cast::<ClipmapTerrain>().is_ok()
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        let terrain = object.and_then(|object| object.try_cast().ok());
        if terrain != self.terrain.get() {
            self.finish_stroke();
            self.terrain.set(terrain);
        }
    }

    fn make_visible(&mut self, visible: bool) {
        if let Some(toolbar) = &mut self.toolbar {
            toolbar.root.set_visible(visible);
        }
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
        if let (Some(toolbar), Some(terrain)) = (&mut self.toolbar, self.terrain.get()) {
            toolbar.offer_layers(|| ClipmapTerrain::state_of(&terrain).ground_layer_names());
        }
        // A dialog or another window may have taken the release.
        if !Input::singleton().is_mouse_button_pressed(MouseButton::LEFT) {
            self.finish_stroke();
        }
        let aim = self.aim();
        if let (Some(stroke), Some((terrain, at, settings))) = (&mut self.stroke, &mut aim.clone())
        {
            stroke.drag(terrain, *at, *settings, delta);
        }
        let ring = aim.map(|(_, center, settings)| Ring {
            center,
            radius: settings.radius as f32,
            color: match (settings.mode, settings.inverted) {
                (Mode::Raise, true) | (Mode::Lower, false) => Color::ORANGE,
                (Mode::Paint | Mode::Hole, true) => Color::ORANGE,
                (Mode::Smooth, _) => Color::SKY_BLUE,
                _ => Color::WHITE,
            },
        });
        if std::mem::replace(&mut self.ring, ring) != ring || self.stroke.is_some() {
            self.base().update_overlays();
        }
    }

    fn forward_3d_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        let (Some(mut overlay), Some(ring), Some(terrain)) =
            (overlay, self.ring, self.terrain.get())
        else {
            return;
        };
        let ground = closed_ground(&ClipmapTerrain::state_of(&terrain));
        for (part, alpha) in [(1.0, 1.0), (0.5, 0.35), (0.02, 1.0)] {
            outline::draw(
                &mut overlay,
                &ground,
                ring.color.with_alpha(alpha),
                |turn| {
                    let way =
                        Vector2::from_angle(turn * std::f32::consts::TAU) * ring.radius * part;
                    ring.center + Vector3::new(way.x, 0.0, way.y)
                },
            );
        }
    }
}

impl TerrainSculptingPlugin {
    /// Whether the event was for the brush.
    fn take_input(
        &mut self,
        camera: Option<Gd<Camera3D>>,
        event: Gd<InputEventWithModifiers>,
    ) -> bool {
        (self.shift, self.control) = (
            event.is_shift_pressed(),
            event.is_command_or_control_pressed(),
        );
        // With these the editor turns and flies the camera.
        let navigating = event.is_alt_pressed()
            || Input::singleton().is_mouse_button_pressed(MouseButton::RIGHT);
        if let Ok(key) = event.clone().try_cast::<InputEventKey>() {
            match key.get_keycode() {
                Key::SHIFT => self.shift = key.is_pressed(),
                Key::CTRL | Key::META => self.control = key.is_pressed(),
                // Undo in the middle of a stroke would be overwritten by the stroke's own step.
                _ if self.control => self.finish_stroke(),
                _ => {}
            }
            let is_plain = key.is_pressed() && !self.control && !navigating;
            let toolbar = self.toolbar.as_mut().filter(|_| is_plain);
            return toolbar.is_some_and(|it| it.press(key.get_physical_keycode(), self.shift));
        }
        if let Ok(mouse) = event.clone().try_cast::<InputEventMouse>() {
            self.camera.set(camera);
            self.pointer = mouse.get_position();
        }
        match event.try_cast::<InputEventMouseButton>() {
            Ok(button) if button.get_button_index() != MouseButton::LEFT => false,
            Ok(button) if button.is_pressed() => !navigating && self.begin_stroke(),
            Ok(_) => {
                // The pointer may have moved since the last frame.
                if let (Some((mut terrain, at, settings)), Some(stroke)) =
                    (self.aim(), &mut self.stroke)
                {
                    stroke.drag(&mut terrain, at, settings, 0.0);
                }
                let was_stroking = self.stroke.is_some();
                self.finish_stroke();
                was_stroking
            }
            Err(_) => self.stroke.is_some(),
        }
    }

    /// Whether a tool is chosen. A click beside the ground must then not deselect the terrain.
    fn begin_stroke(&mut self) -> bool {
        self.finish_stroke();
        if let Some((mut terrain, at, settings)) = self.aim() {
            let ground = closed_ground(&ClipmapTerrain::state_of(&terrain));
            match Stroke::begin(&mut terrain, ground, at, settings) {
                Ok(stroke) => self.stroke = Some(stroke),
                Err(why) => warn(&why),
            }
        }
        self.toolbar.as_ref().and_then(Toolbar::mode).is_some()
    }

    fn finish_stroke(&mut self) {
        if let Some(stroke) = self.stroke.take()
            && let (Some(terrain), Some(undo)) = (self.terrain.get(), self.base().get_undo_redo())
        {
            // Committing reaches other plug-ins, and through the inspector this one.
            let _reentrant = self.base_mut();
            stroke.finish(&terrain, undo);
        }
    }

    /// The terrain, the place on it that the pointer is over, and the brush.
    fn aim(&self) -> Option<(Gd<ClipmapTerrain>, Vector3, Settings)> {
        let terrain = self.terrain.get().filter(|it| it.is_inside_tree())?;
        let (toolbar, camera) = (self.toolbar.as_ref()?, self.camera.get()?);
        let mode = toolbar.mode()?;
        let ground = match &self.stroke {
            Some(stroke) => stroke.ground.clone(),
            None => closed_ground(&ClipmapTerrain::state_of(&terrain)),
        };
        let cell_size = ground.field.cell_size;
        let settings = Settings {
            mode: if self.shift { Mode::Smooth } else { mode },
            inverted: self.control,
            radius: toolbar.radius().min(MAX_RADIUS_CELLS * cell_size),
            strength: toolbar.strength(),
            layer: toolbar.layer(),
        };
        Some((terrain, pick(&ground, &camera, self.pointer)?, settings))
    }
}

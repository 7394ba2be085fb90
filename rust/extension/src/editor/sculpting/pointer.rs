//! The mouse or pen, and the keys that are held with it.

use godot::classes::{
    Camera3D, InputEventKey, InputEventMouse, InputEventMouseMotion, InputEventWithModifiers,
};
use godot::global::Key;
use godot::prelude::*;

use super::trail::Ray;
use crate::binding::settings::NodeRef;
use crate::editor::{keys, view};
use crate::state::ground::Ground;

#[derive(Default)]
pub struct Pointer {
    /// The view that it was last in, and where.
    camera: NodeRef<Camera3D>,
    position: Vector2,
    pub shift: bool,
    pub control: bool,
    /// The pressure of the last motion. A mouse gives 0 or 1.
    reported: f32,
    is_stroking: bool,
    /// The greatest pressure in this stroke. `None` until a value between 0 and 1 shows that it is
    /// a pen.
    peak: Option<f32>,
}

impl Pointer {
    pub fn follow(&mut self, camera: Option<Gd<Camera3D>>, event: &Gd<InputEventWithModifiers>) {
        self.shift = event.is_shift_pressed();
        self.control = event.is_command_or_control_pressed();
        if let Ok(key) = event.clone().try_cast::<InputEventKey>() {
            match key.get_keycode() {
                Key::SHIFT => self.shift = key.is_pressed(),
                code if code == keys::COMMAND.0 => self.control = key.is_pressed(),
                _ => {}
            }
        } else if let Ok(mouse) = event.clone().try_cast::<InputEventMouse>() {
            self.camera.set(camera);
            self.position = mouse.get_position();
            if let Ok(motion) = mouse.try_cast::<InputEventMouseMotion>() {
                self.reported = motion.get_pressure().clamp(0.0, 1.0);
                self.note_pressure();
            }
        }
    }

    fn note_pressure(&mut self) {
        let is_pen = self.peak.is_some() || 0.0 < self.reported && self.reported < 1.0;
        if self.is_stroking && is_pen {
            self.peak = Some(self.reported.max(self.peak.unwrap_or(0.0)));
        }
    }

    pub fn begin_stroke(&mut self) {
        self.is_stroking = true;
        self.note_pressure();
    }

    pub fn end_stroke(&mut self) {
        (self.is_stroking, self.peak) = (false, None);
    }

    /// From 0 to 1. It is 1 for a mouse, and between strokes.
    pub fn pressure(&self) -> f64 {
        self.peak.map_or(1.0, |_| self.reported.into())
    }

    pub fn peak_pressure(&self) -> f64 {
        self.peak.map_or(1.0, f64::from)
    }

    pub fn ray(&self, ground: &Ground) -> Option<Ray> {
        let (from, to) = view::ray(&self.camera.get()?, self.position)?;
        Some([from, to].map(|it| ground.to_field(it)))
    }
}

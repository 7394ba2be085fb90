//! The inspector's button that shows a mask or a ground layer's weight on the ground.

use godot::classes::{Button, EditorInspectorPlugin, IButton, IEditorInspectorPlugin};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyUsageFlags};

use super::current_terrain;
use crate::state::debug_view::Shown;

/// The classes that can be shown on the ground. For any other object the button shows its `mask`.
const SUBJECTS: [&str; 2] = ["TerrainMask", "GroundLayer"];

fn is_subject(object: &Gd<Object>) -> bool {
    SUBJECTS.into_iter().any(|it| object.is_class(it))
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorInspectorPlugin)]
pub struct TerrainViewInspectorPlugin {
    base: Base<EditorInspectorPlugin>,
}

#[godot_api]
impl IEditorInspectorPlugin for TerrainViewInspectorPlugin {
    fn can_handle(&self, _: Option<Gd<Object>>) -> bool {
        true
    }

    fn parse_begin(&mut self, object: Option<Gd<Object>>) {
        if let Some(subject) = object.filter(is_subject) {
            self.offer(subject.cast(), "Show on Ground");
        }
    }

    fn parse_property(
        &mut self,
        object: Option<Gd<Object>>,
        _: VariantType,
        name: GString,
        _: PropertyHint,
        classes: GString,
        _: PropertyUsageFlags,
        _: bool,
    ) -> bool {
        if name == "mask"
            && classes == crate::resources::layers::MASK_CLASSES
            && let Some(mask) = object.and_then(|it| it.get("mask").try_to::<Gd<Resource>>().ok())
        {
            self.offer(mask, "Show Mask on Ground");
        }
        false
    }
}

impl TerrainViewInspectorPlugin {
    fn offer(&mut self, subject: Gd<Resource>, text: &str) {
        let mut button = TerrainViewButton::new_alloc();
        button.bind_mut().subject = Some(subject);
        button.set_text(text);
        button
            .set_tooltip_text("Blue is 0 and yellow 1. It follows your changes, and is not saved.");
        button.set_toggle_mode(true);
        self.base_mut().add_custom_control(&button);
    }
}

#[derive(GodotClass)]
#[class(tool, init, internal, base = Button)]
struct TerrainViewButton {
    subject: Option<Gd<Resource>>,
    base: Base<Button>,
}

#[godot_api]
impl IButton for TerrainViewButton {
    fn process(&mut self, _delta: f64) {
        let terrain = current_terrain();
        let is_shown = terrain.as_ref().is_some_and(|it| {
            let view = &it.covering.debug;
            view.shown.get() == Shown::Subject as i32 && view.subject.get() == self.subject
        });
        self.base_mut().set_pressed_no_signal(is_shown);
        self.base_mut().set_disabled(terrain.is_none());
    }

    fn toggled(&mut self, is_on: bool) {
        if let Some(terrain) = current_terrain() {
            terrain
                .covering
                .debug
                .show(self.subject.clone().filter(|_| is_on));
        }
    }
}

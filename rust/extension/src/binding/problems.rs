//! Bad settings: kept as the user typed them, worked around, and reported once.

use std::ops::RangeInclusive;

use godot::classes::editor_toaster::Severity;
use godot::classes::{EditorInterface, Engine};
use godot::prelude::*;

/// Ends the message for an empty entry of a list. The inspector's Add Element makes such entries, so
/// the editor shows it on the node but does not log it.
pub const FILL_IT: &str = "Fill it or remove it.";

/// What is wrong with the settings being read. Each message names its property.
#[derive(Clone, Default, PartialEq)]
pub struct Problems(pub Vec<String>);

impl Problems {
    pub fn add(&mut self, message: impl Into<String>) {
        self.0.push(message.into());
    }

    /// `value` if it is `allowed`, and otherwise `fallback`.
    pub fn number(
        &mut self,
        property: &str,
        value: f64,
        allowed: RangeInclusive<f64>,
        fallback: f64,
    ) -> f64 {
        if allowed.contains(&value) {
            return value;
        }
        let (min, max) = allowed.into_inner();
        self.add(format!(
            "{property} is {value:?}, but must be from {min} to {max}. Using {fallback}."
        ));
        fallback
    }

    /// Like [`Self::number`], but a value that is too large becomes the most that is allowed.
    pub fn capped(
        &mut self,
        property: &str,
        value: f64,
        allowed: RangeInclusive<f64>,
        fallback: f64,
    ) -> f64 {
        let most = *allowed.end();
        let fallback = if value > most {
            most
        } else {
            fallback.min(most)
        };
        self.number(property, value, allowed, fallback)
    }

    /// The option that an enum property names, or else the first.
    pub fn choice<T: Clone>(&mut self, property: &str, value: i32, options: &[T]) -> T {
        let last = options.len() as f64 - 1.0;
        options[self.number(property, value.into(), 0.0..=last, 0.0) as usize].clone()
    }

    /// Runs `read`, and puts `path` before the property names in the problems that it finds.
    pub fn within<T>(&mut self, path: impl Fn() -> String, read: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.0.len();
        let result = read(self);
        for message in &mut self.0[before..] {
            *message = format!("{}.{message}", path());
        }
        result
    }

    /// Replaces these problems with `current`, and logs the new ones. True if anything changed.
    pub fn report(&mut self, current: Self, owner: impl Fn() -> String) -> bool {
        for message in current.0.iter().filter(|message| !self.0.contains(message)) {
            if !(message.ends_with(FILL_IT) && Engine::singleton().is_editor_hint()) {
                godot_warn!("{}: {message}", owner());
            }
        }
        let changed = *self != current;
        *self = current;
        changed
    }

    /// [`Self::report`] for a node, which also has the editor ask for its warnings again.
    pub fn report_on(&mut self, current: Self, node: &Gd<impl Inherits<Node>>) {
        let mut node = node.clone().upcast::<Node>();
        if self.report(current, || node.get_name().to_string()) {
            // Deferred, as the node is borrowed now.
            node.call_deferred("update_configuration_warnings", &[]);
        }
    }

    pub fn lines(&self) -> impl Iterator<Item = GString> {
        self.0.iter().map(GString::from)
    }
}

/// Tells the user of the editor why something was not done.
pub fn warn(why: &str) {
    if let Some(mut toaster) = EditorInterface::singleton().get_editor_toaster() {
        let toast = toaster.push_toast_ex(why).severity(Severity::WARNING);
        toast.done();
    }
}

//! Which properties a scene saves.

use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};

/// The names of the properties of `resource` that are saved.
pub fn stored_properties(resource: &Resource) -> Vec<StringName> {
    let properties = resource.get_property_list();
    let stored = properties.iter_shared().filter(|property| {
        let usage: PropertyUsageFlags = property.at("usage").to();
        usage.is_set(PropertyUsageFlags::STORAGE)
    });
    stored
        .map(|property| StringName::from(&property.at("name").to::<GString>()))
        .collect()
}

/// For a node that generates its `mesh`, which is then neither saved nor shown in the inspector.
pub fn hide_mesh(property: &mut PropertyInfo) {
    if property.property_name == "mesh" {
        property.usage = PropertyUsageFlags::NONE;
    }
}

//! The point at which a prop touches the ground.

use godot::classes::{CollisionShape3D, GeometryInstance3D};
use godot::prelude::*;

/// The share of a prop's height that may lie below its origin as a foundation, or as roots.
const BURIED_SHARE: f32 = 0.3;
/// The bounds of these classes are for culling, and say nothing of where they touch the ground.
const SHAPELESS: [&str; 3] = ["GPUParticles3D", "CPUParticles3D", "ClipmapTerrain"];

/// Its origin, if that lies in the lower part of its bounds, and else the middle of their bottom.
pub fn foot(prop: &Gd<Node3D>) -> Vector3 {
    let origin = prop.get_global_position();
    let Some(bounds) = bounds(prop, drawn).or_else(|| bounds(prop, solid)) else {
        return origin;
    };
    let base = Aabb::new(
        bounds.position,
        bounds.size * Vector3::new(1.0, BURIED_SHARE, 1.0),
    );
    match base.grow(0.01).contains_point(origin) {
        true => origin,
        false => bounds.position + bounds.size * Vector3::new(0.5, 0.0, 0.5),
    }
}

fn bounds(node: &Gd<Node3D>, own: fn(Gd<Node3D>) -> Option<Aabb>) -> Option<Aabb> {
    let children = node.get_children();
    let parts = children.iter_shared().flat_map(Gd::try_cast::<Node3D>);
    (parts.filter(|it| it.is_visible() && !it.is_set_as_top_level()))
        .filter_map(|it| bounds(&it, own))
        .chain(own(node.clone()).map(|it| node.get_global_transform() * it))
        .filter(|it| it.is_finite() && it.has_surface())
        .reduce(Aabb::merge)
}

fn drawn(node: Gd<Node3D>) -> Option<Aabb> {
    let geometry = node.try_cast::<GeometryInstance3D>().ok()?;
    (!SHAPELESS.iter().any(|&it| geometry.is_class(it))).then(|| geometry.get_aabb())
}

fn solid(node: Gd<Node3D>) -> Option<Aabb> {
    let shape = node.try_cast::<CollisionShape3D>().ok()?.get_shape()?;
    Some(shape.get_debug_mesh()?.get_aabb())
}

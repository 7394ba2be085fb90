//! One tile of solid ground in the physics server.
//!
//! Each is a body of its own that reports the node as its collider. As shapes of one body, every
//! new tile would rebuild all the others in Jolt and wake every sleeping body in GodotPhysics.

use glam::{DVec3, I64Vec2};
use godot::classes::physics_server_3d::{BodyMode, BodyParameter, BodyState};
use godot::classes::{PhysicsServer3D, StaticBody3D};
use godot::prelude::*;
use terrain_core::collision::{SHAPE_CELLS, ShapeHeights, SolidKey};
use terrain_core::space::Bounds;

use crate::ground::Ground;

/// The node's settings that its tiles follow.
#[derive(Clone, Copy, PartialEq)]
pub struct Surface {
    owner: InstanceId,
    space: Rid,
    layer: u32,
    mask: u32,
    priority: f32,
    friction: f32,
    bounce: f32,
    pickable: bool,
    linear_velocity: Vector3,
}

impl Surface {
    pub fn of(node: &Gd<StaticBody3D>) -> Self {
        // Negative values are how the server spells rough and absorbent.
        let signed = |value: f32, negative: bool| if negative { -value } else { value };
        let (friction, bounce) = node
            .get_physics_material_override()
            .map_or((1.0, 0.0), |it| {
                (
                    signed(it.get_friction(), it.is_rough()),
                    signed(it.get_bounce(), it.is_absorbent()),
                )
            });
        Self {
            owner: node.instance_id(),
            space: node
                .get_world_3d()
                .map_or(Rid::Invalid, |world| world.get_space()),
            layer: node.get_collision_layer(),
            mask: node.get_collision_mask(),
            priority: node.get_collision_priority(),
            friction,
            bounce,
            pickable: node.is_ray_pickable(),
            linear_velocity: node.get_constant_linear_velocity(),
        }
    }
}

pub struct Tile {
    body: Rid,
    /// In the order of the key's shapes.
    shapes: Vec<(Kind, Rid)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    HeightMap,
    /// For ground with holes. GodotPhysics logs a warning for each NaN of a height map that it meets.
    Triangles,
    /// All hole, and so without a shape.
    Open,
}

/// What the server needs for a shape, in cells: only uniform scale is safe in both engines.
fn shape_data(mut heights: ShapeHeights, cell_size: f32) -> (Kind, Variant) {
    heights.0.iter_mut().for_each(|height| *height /= cell_size);
    if heights.has_holes() {
        let corners = heights.triangles().flatten().map(Vector3::from_array);
        let faces = PackedVector3Array::from(corners.collect::<Vec<_>>());
        if faces.is_empty() {
            return (Kind::Open, Variant::nil());
        }
        let data = vdict! { "faces" => &faces, "backface_collision" => true };
        return (Kind::Triangles, data.to_variant());
    }
    let bounds = Bounds::of(heights.0.iter().copied());
    let data = vdict! {
        "width" => SHAPE_CELLS + 1,
        "depth" => SHAPE_CELLS + 1,
        "heights" => &PackedFloat32Array::from(heights.0),
        "min_height" => bounds.low,
        "max_height" => bounds.high,
    };
    (Kind::HeightMap, data.to_variant())
}

impl Tile {
    pub fn new(
        key: SolidKey,
        shapes: Vec<ShapeHeights>,
        ground: &Ground,
        surface: Surface,
    ) -> Self {
        let mut server = PhysicsServer3D::singleton();
        let body = server.body_create();
        server.body_set_mode(body, BodyMode::STATIC);
        server.body_attach_object_instance_id(body, surface.owner.to_i64() as u64);
        let (scale, span) = (ground.field.cell_size as f32, key.shape_span());
        let shapes = span.iter().zip(shapes).map(|(index, heights)| {
            let (kind, data) = shape_data(heights, scale);
            let shape = match kind {
                Kind::HeightMap => server.heightmap_shape_create(),
                Kind::Triangles => server.concave_polygon_shape_create(),
                Kind::Open => return (kind, Rid::Invalid),
            };
            server.shape_set_data(shape, &data);
            let center = ((index - span.min).as_vec2() + 0.5) * SHAPE_CELLS as f32;
            let place = Transform3D::new(
                Basis::from_scale(Vector3::splat(scale)),
                Vector3::new(center.x, 0.0, center.y) * scale,
            );
            server
                .body_add_shape_ex(body, shape)
                .transform(place)
                .done();
            (kind, shape)
        });
        let tile = Self {
            body,
            shapes: shapes.collect(),
        };
        tile.place(key, ground);
        tile.follow(surface);
        tile
    }

    /// Gives one of its shapes new heights. False if it must be made anew, as holes came or went.
    pub fn reshape(&self, key: SolidKey, index: I64Vec2, ground: &Ground) -> bool {
        let (kind, shape) = self.shapes[key.shape_span().index_of(index)];
        let heights = ShapeHeights::new(&ground.field, index);
        let (new_kind, data) = shape_data(heights, ground.field.cell_size as f32);
        if kind == new_kind && kind != Kind::Open {
            PhysicsServer3D::singleton().shape_set_data(shape, &data);
        }
        kind == new_kind
    }

    pub fn place(&self, key: SolidKey, ground: &Ground) {
        let corner = ground.field.position(key.first_vertex());
        let place = Transform3D::new(
            Basis::IDENTITY,
            ground.to_world(DVec3::new(corner.x, 0.0, corner.y)),
        );
        PhysicsServer3D::singleton().body_set_state(
            self.body,
            BodyState::TRANSFORM,
            &place.to_variant(),
        );
    }

    pub fn follow(&self, surface: Surface) {
        let mut server = PhysicsServer3D::singleton();
        server.body_set_collision_layer(self.body, surface.layer);
        server.body_set_collision_mask(self.body, surface.mask);
        server.body_set_collision_priority(self.body, surface.priority);
        server.body_set_param(
            self.body,
            BodyParameter::FRICTION,
            &surface.friction.to_variant(),
        );
        server.body_set_param(
            self.body,
            BodyParameter::BOUNCE,
            &surface.bounce.to_variant(),
        );
        server.body_set_ray_pickable(self.body, surface.pickable);
        server.body_set_state(
            self.body,
            BodyState::LINEAR_VELOCITY,
            &surface.linear_velocity.to_variant(),
        );
        // Last, so that Jolt builds the body once.
        server.body_set_space(self.body, surface.space);
    }
}

impl Drop for Tile {
    fn drop(&mut self) {
        let mut server = PhysicsServer3D::singleton();
        server.free_rid(self.body);
        for &(_, shape) in self.shapes.iter().filter(|it| it.0 != Kind::Open) {
            server.free_rid(shape);
        }
    }
}

//! The brushes, as scripts call them. Like the queries, they never borrow the node.

use godot::prelude::*;
use terrain_core::field::Tool;

use super::ClipmapTerrain;
use crate::resources::height_field::SculptLayer;

#[godot_api(secondary)]
impl ClipmapTerrain {
    /// Raises the ground at a global position by `amount` metres, and less and less out to `radius`.
    /// A negative amount digs. Like every brush, it reaches at most 512 cells, and any thread may use it.
    #[func(gd_self)]
    fn raise(this: Gd<Self>, center: Vector3, radius: f64, amount: f64) {
        Self::state_of(&this).edit("raise", center, radius, Tool::Raise { amount });
    }

    /// Levels the ground to the height of `center`, fully within half of `radius` and less and less
    /// beyond. A `strength` below 1 goes only that part of the way.
    #[func(gd_self)]
    fn flatten(this: Gd<Self>, center: Vector3, radius: f64, #[opt(default = 1.0)] strength: f64) {
        let height = Self::state_of(&this).ground().to_field(center).y;
        Self::state_of(&this).edit(
            "flatten",
            center,
            radius,
            Tool::Flatten { height, strength },
        );
    }

    /// Evens out bumps that are small beside `radius`. `strength` is from 0 to 1.
    #[func(gd_self)]
    fn smooth(this: Gd<Self>, center: Vector3, radius: f64, #[opt(default = 1.0)] strength: f64) {
        Self::state_of(&this).edit("smooth", center, radius, Tool::Smooth { strength });
    }

    /// Opens or closes the ground around every vertex within `radius`. A hole is not drawn, bodies
    /// and rays pass through it, and [method get_height] is `NAN` in it.
    #[func(gd_self)]
    fn set_hole(this: Gd<Self>, center: Vector3, radius: f64, #[opt(default = true)] open: bool) {
        Self::state_of(&this).edit("set_hole", center, radius, Tool::Hole { open });
    }

    /// Paints one of the [member ground_layers], fully within half of `radius` and less and
    /// less beyond. `strength` is from 0 to 1. Layer -1 takes paint away.
    #[func(gd_self)]
    fn paint(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        layer: i64,
        #[opt(default = 1.0)] strength: f64,
    ) {
        Self::state_of(&this).edit("paint", center, radius, Tool::Paint { layer, strength });
    }

    /// The layer that edits go to. It is added to [member height_field] if that has none, and a
    /// terrain without a field is first given one that holds its hills. It saves and loads all the
    /// field's edits, also those in other layers.
    #[func(gd_self)]
    fn get_sculpt_layer(this: Gd<Self>) -> Gd<SculptLayer> {
        Self::state_of(&this).sculpt_layer()
    }
}

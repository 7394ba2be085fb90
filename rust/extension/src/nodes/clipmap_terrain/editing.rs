//! The brushes, as scripts call them. Like the queries, they never borrow the node.

use godot::prelude::*;
use terrain_core::field::{Tint, Tool};

use super::ClipmapTerrain;
use crate::resources::height_field::SculptLayer;
use crate::resources::terrain_brush::BrushArgument;

#[godot_api(secondary)]
impl ClipmapTerrain {
    /// Raises the ground at a global position by `amount` metres, and less and less out to `radius`.
    /// A negative amount digs. Like every brush, it reaches at most 512 cells, any thread may use it,
    /// and a [TerrainBrush] gives it a falloff, a shape and a slope filter.
    #[func(gd_self)]
    fn raise(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        amount: f64,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) {
        Self::state_of(&this).edit("raise", center, radius, Tool::Raise { amount }, brush);
    }

    /// Levels the ground to the height of `center`, fully within half of `radius` and less and less
    /// beyond. A `strength` below 1 goes only that part of the way.
    #[func(gd_self)]
    fn flatten(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) {
        let height = Self::state_of(&this).ground().to_field(center).y;
        Self::state_of(&this).edit(
            "flatten",
            center,
            radius,
            Tool::Flatten { height, strength },
            brush,
        );
    }

    /// Evens out bumps that are small beside `radius`. `strength` is from 0 to 1.
    #[func(gd_self)]
    fn smooth(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) {
        Self::state_of(&this).edit("smooth", center, radius, Tool::Smooth { strength }, brush);
    }

    /// Opens or closes the ground around every vertex within `radius`. A hole is not drawn, bodies
    /// and rays pass through it, and [method get_height] is `NAN` in it.
    #[func(gd_self)]
    fn set_hole(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        #[opt(default = true)] open: bool,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) {
        Self::state_of(&this).edit("set_hole", center, radius, Tool::Hole { open }, brush);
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
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) {
        Self::state_of(&this).edit(
            "paint",
            center,
            radius,
            Tool::Paint { layer, strength },
            brush,
        );
    }

    /// Makes an even slope between two global positions, fully within half of `radius` from the line
    /// between them and less and less beyond. They may be up to 4,096 cells apart.
    #[func(gd_self)]
    fn ramp(
        this: Gd<Self>,
        from: Vector3,
        to: Vector3,
        radius: f64,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) {
        let state = Self::state_of(&this);
        let ground = state.ground();
        let tool = Tool::Ramp {
            to: ground.to_field_xz(to),
            heights: [from, to].map(|it| ground.to_field(it).y),
            strength,
        };
        state.edit("ramp", from, radius, tool, brush);
    }

    /// Cuts slopes into level steps, which lie at the multiples of `step` metres above this node.
    /// `strength` is from 0 to 1.
    #[func(gd_self)]
    fn terrace(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        step: f64,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) {
        let tool = Tool::Terrace { step, strength };
        Self::state_of(&this).edit("terrace", center, radius, tool, brush);
    }

    /// Adds bumps and hollows that are about `size` metres wide, and up to `amount` high and deep.
    /// They are fixed in the world, so the opposite amount takes them away again.
    #[func(gd_self)]
    fn roughen(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        amount: f64,
        #[opt(default = 6.0)] size: f64,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) {
        let tool = Tool::Roughen { amount, size };
        Self::state_of(&this).edit("roughen", center, radius, tool, brush);
    }

    /// Lets rain cut gullies into slopes, and leave the soil at their feet. `strength` is from 0 to 1,
    /// and each call cuts deeper.
    #[func(gd_self)]
    fn erode(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) {
        Self::state_of(&this).edit("erode", center, radius, Tool::Erode { strength }, brush);
    }

    /// Colours the ground, whatever layers show there, as far as the alpha of `color` says. An alpha
    /// of 0 takes tint away. `strength` is from 0 to 1.
    #[func(gd_self)]
    fn tint(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        color: Color,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) {
        let tint = Tint::Color([color.r, color.g, color.b, color.a]);
        Self::state_of(&this).edit("tint", center, radius, Tool::Tint { tint, strength }, brush);
    }

    /// Makes the ground darker and glossier, up to a `wetness` of 1. At 0 it dries it. `strength` is
    /// from 0 to 1.
    #[func(gd_self)]
    fn wet(
        this: Gd<Self>,
        center: Vector3,
        radius: f64,
        #[opt(default = 1.0)] wetness: f32,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) {
        let tint = Tint::Wetness(wetness);
        Self::state_of(&this).edit("wet", center, radius, Tool::Tint { tint, strength }, brush);
    }

    /// The layer that edits go to. It is added to [member height_field] if that has none, and a
    /// terrain without a field is first given one that holds its hills. It saves and loads all the
    /// field's edits, also those in other layers.
    #[func(gd_self)]
    fn get_sculpt_layer(this: Gd<Self>) -> Gd<SculptLayer> {
        Self::state_of(&this).sculpt_layer()
    }
}

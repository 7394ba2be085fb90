//! The brushes, as scripts call them. Like the queries, they never borrow the node.

use godot::prelude::*;
use terrain_core::field::{Tint, Tool};

use super::ClipmapTerrain;
use crate::resources::height_field::SculptLayer;
use crate::resources::terrain_brush::BrushArgument;

#[godot_api(secondary)]
impl ClipmapTerrain {
    /// Raises the ground at the global position `center` by `amount` metres, fading out toward
    /// `radius`. A negative amount digs.
    ///
    /// As with every brush method, `radius` can be up to 512 cells, any thread may call it, and an
    /// optional [TerrainBrush] sets the falloff, the shape and a slope filter.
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

    /// Levels the ground to the height of `center`. It acts fully within half of `radius`, and
    /// fades out beyond that. A `strength` below 1 moves the ground only that fraction of the way.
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

    /// Evens out bumps that are small compared with `radius`. `strength` is from 0 to 1.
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

    /// Cuts a hole around every vertex within `radius`, or closes holes there if `open` is `false`.
    /// A hole is not drawn, bodies and rays pass through it, and [method get_height] returns `NAN`
    /// in it.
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

    /// Paints the ground with the entry of [member ground_layers] that has the index `layer`. It
    /// acts fully within half of `radius`, and fades out beyond that. `strength` is from 0 to 1. A
    /// `layer` of -1 erases paint.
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

    /// Makes an even slope between two global positions, which may be up to 4,096 cells apart. It
    /// acts fully within half of `radius` from the line between them, and fades out beyond that.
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

    /// Adds bumps and hollows that are about `size` metres wide, and up to `amount` metres high or
    /// deep. The pattern is fixed in the world, so calling it again with the opposite amount
    /// removes them.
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

    /// Tints the ground with `color`, whichever layers show there. The colour's alpha is how much
    /// the tint covers, and an alpha of 0 erases tint. `strength` is from 0 to 1.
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

    /// Makes the ground darker and glossier. A `wetness` of 1 is fully wet, and 0 dries the ground.
    /// `strength` is from 0 to 1.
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

    /// Returns the [SculptLayer] that stores the brush edits. Use it to save and load all edits of
    /// the field, including those in other sculpt layers. If [member height_field] has no such
    /// layer, one is added. A terrain without a field first gets one with the default hills.
    #[func(gd_self)]
    fn get_sculpt_layer(this: Gd<Self>) -> Gd<SculptLayer> {
        Self::state_of(&this).sculpt_layer()
    }
}

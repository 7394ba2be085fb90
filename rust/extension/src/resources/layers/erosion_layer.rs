use godot::prelude::*;
use terrain_core::erosion::Erosion;
use terrain_core::field::{Blend, Source};

use super::{Common, LayerClass};
use crate::binding::problems::Problems;
use crate::binding::settings::Tracked;

/// A layer of a [HeightField] that erodes the layers before it into ridges, valleys and gullies,
/// with rivers and lakes. It works across the whole endless terrain.
///
/// The land keeps its large shapes. Later layers are added to the result. Brush edits, stamps and
/// paths lie on top of it, and do not move any river. Add a [TerrainWater] to draw the water.
///
/// ```gdscript
/// var erosion := ErosionLayer.new()
/// erosion.river_density = 1.5
/// field.add_layer(erosion)
/// terrain.add_child(TerrainWater.new())
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct ErosionLayer {
    /// How deeply water cuts. At 0 the layer changes nothing.
    #[export(range = (0.0, 3.0, 0.01))]
    #[init(val = Tracked::new(1.0))]
    strength: Tracked<f64>,
    /// The size of the largest valleys. Shapes that are larger than this are kept. For a map of
    /// real land, about 200 m adds gullies and leaves the mountains as they are.
    #[export(range = (100.0, 16000.0, 1.0, exp, suffix = "m"))]
    #[init(val = Tracked::new(2000.0))]
    scale: Tracked<f64>,
    /// Steeper slopes crumble toward this angle.
    #[export(range = (10.0, 80.0, 0.1, degrees))]
    #[init(val = Tracked::new(38.0))]
    talus_angle: Tracked<f64>,
    /// How many rivers there are. At 1, a river starts in about every one or two square kilometres.
    /// At 2 the total length of the rivers doubles, and at 0 the valleys are dry.
    #[export(range = (0.0, 3.0, 0.01))]
    #[init(val = Tracked::new(1.0))]
    river_density: Tracked<f64>,
    /// Another seed gives other valleys in the same land.
    #[export]
    seed: Tracked<i64>,

    #[export_group(name = "Blending")]
    /// A disabled layer has no effect.
    #[export]
    #[init(val = Tracked::new(true))]
    enabled: Tracked<bool>,
    /// Limits where this layer applies. It is a [TerrainMask], or another layer whose height is
    /// clamped to 0..1. Rivers avoid the places where it is below 0.5.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = super::MASK_CLASSES)]
    mask: Tracked<Option<Gd<Resource>>>,
}

impl LayerClass for ErosionLayer {
    fn common(&self) -> Common {
        Common {
            enabled: *self.enabled,
            blend_mode: Blend::Replace as i32,
            mask: self.mask.clone(),
        }
    }

    fn source(&self, problems: &mut Problems) -> Option<Source> {
        let usual = Erosion::default();
        let erosion = Erosion {
            strength: problems.capped("strength", *self.strength, 0.0..=3.0, 1.0) as f32,
            scale: problems.capped("scale", *self.scale, 100.0..=16_000.0, usual.scale),
            talus_angle: problems.capped(
                "talus_angle",
                *self.talus_angle,
                10.0..=80.0,
                usual.talus_angle.into(),
            ) as f32,
            river_density: problems.capped("river_density", *self.river_density, 0.0..=3.0, 1.0)
                as f32,
            seed: *self.seed as u64,
            ..usual
        };
        if erosion.strength == 0.0 {
            problems.add("strength is 0, so there are no valleys and no rivers. Raise it, or turn enabled off.");
            return None;
        }
        Some(Source::Erosion(erosion))
    }
}

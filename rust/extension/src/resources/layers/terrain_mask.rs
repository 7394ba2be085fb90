use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyInfo, PropertyUsageFlags};
use terrain_core::field::{Band, Measure, SNOW_RADIUS};

use crate::binding::problems::Problems;
use crate::binding::settings::Tracked;

/// A limit that is left at this, or at its negative, is open. The inspector cannot edit infinity.
const OPEN: f64 = 100_000.0;

/// Limits where something applies: by the ground's height, slope, curvature or facing, by water and
/// erosion, or by a noise or a map.
///
/// You can assign it to any `mask` property. It is 1 where its [member source] lies between
/// [member min_value] and [member max_value], and 0 elsewhere. On a height layer it measures the
/// ground as the layers before that one have made it. On a [GroundLayer] or a [TerrainScatter] it
/// measures the finished ground, with stamps, paths and edits.
///
/// ```gdscript
/// var steep := TerrainMask.new()
/// steep.source = TerrainMask.SOURCE_SLOPE
/// steep.min_value = 25.0
///
/// var crags := NoiseComponent.new()
/// crags.noise = FastNoiseLite.new()
/// crags.frequency = 4.0
/// crags.amplitude = 3.0
/// crags.mask = steep
/// field.add_layer(crags)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct TerrainMask {
    /// What is measured.
    #[export(enum = (Height, Slope, Curvature, Facing, Layer, Flow, Sediment, WaterDistance, SnowHeight))]
    #[var(set)]
    source: Tracked<i32>,
    /// For [constant SOURCE_LAYER], the noise or map whose height is measured.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = super::LAYER_CLASSES)]
    layer: Tracked<Option<Gd<Resource>>>,
    /// The lower limit, in the unit of [member source]. The default means that there is none.
    #[export]
    #[init(val = Tracked::new(-OPEN))]
    min_value: Tracked<f64>,
    /// The upper limit, in the unit of [member source]. The default means that there is none.
    #[export]
    #[init(val = Tracked::new(OPEN))]
    max_value: Tracked<f64>,
    /// The width of the fade around each limit, in the unit of the limits. At 0 the border is hard.
    /// A negative value chooses a width that suits the source: 4 m of height or water distance, 8°
    /// of slope, 0.01 of curvature, 30° of facing, 30 m of snow height, or 0.1 of a layer, of flow
    /// or of sediment.
    #[export]
    #[init(val = Tracked::new(-1.0))]
    softness: Tracked<f64>,
    /// The distance to each side over which slope, curvature, facing and snow height are measured.
    /// Smaller bumps are ignored. At 0 it is one cell, except that it is 8 m for curvature and 24 m
    /// for snow height.
    #[export(range = (0.0, 100.0, 0.1, or_greater, suffix = "m"))]
    radius: Tracked<f64>,
    /// Makes the mask apply outside the limits instead of between them. It does not invert
    /// [member mask].
    #[export]
    invert: Tracked<bool>,
    /// Another mask that this one is multiplied by, so that both must hold.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = super::MASK_CLASSES)]
    mask: Tracked<Option<Gd<Resource>>>,

    base: Base<Resource>,
}

/// A mask's own settings, checked.
pub(super) struct MaskSettings {
    /// `None` if it measures `layer`.
    pub measure: Option<Measure>,
    pub layer: Option<Gd<Resource>>,
    pub band: Band,
    pub mask: Option<Gd<Resource>>,
}

#[godot_api]
impl IResource for TerrainMask {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let source = *self.source;
        let is_unused = match property.property_name.to_string().as_str() {
            "layer" => source != Self::SOURCE_LAYER,
            "radius" => {
                !(Self::SOURCE_SLOPE..=Self::SOURCE_FACING).contains(&source)
                    && source != Self::SOURCE_SNOW_HEIGHT
            }
            "min_value" | "max_value" | "softness" => {
                let unit = match source {
                    Self::SOURCE_HEIGHT
                    | Self::SOURCE_WATER_DISTANCE
                    | Self::SOURCE_SNOW_HEIGHT => "m",
                    Self::SOURCE_SLOPE | Self::SOURCE_FACING => "°",
                    Self::SOURCE_CURVATURE => "/m",
                    _ => "",
                };
                property.hint_info.hint = PropertyHint::NONE;
                property.hint_info.hint_string = GString::from(&format!("suffix:{unit}"));
                false
            }
            _ => false,
        };
        if is_unused {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }
}

#[godot_api]
impl TerrainMask {
    /// The ground's height in metres, from the field's origin.
    #[constant]
    const SOURCE_HEIGHT: i32 = 0;
    /// The ground's slope in degrees.
    #[constant]
    const SOURCE_SLOPE: i32 = 1;
    /// How much the ground curves. It is above 0 on ridges and below 0 in hollows. A dome with a
    /// radius of 100 m has 0.01.
    #[constant]
    const SOURCE_CURVATURE: i32 = 2;
    /// The direction that a slope faces, in degrees: 0 is toward -Z and 90 toward +X. The limits
    /// run clockwise, so 315 to 45 is north. Level ground faces no direction.
    #[constant]
    const SOURCE_FACING: i32 = 3;
    /// The height that [member layer] would give flat ground.
    #[constant]
    const SOURCE_LAYER: i32 = 4;
    /// How much water runs over the ground after an [ErosionLayer]. It is 0 on ridges, about 0.2 in
    /// small gullies, and 1 in the beds of streams and rivers.
    #[constant]
    const SOURCE_FLOW: i32 = 5;
    /// How much sediment an [ErosionLayer] has left on the ground. It is 0 on bare rock, about 0.4
    /// on scree and alluvial fans, and 1 on valley floors and beaches.
    #[constant]
    const SOURCE_SEDIMENT: i32 = 6;
    /// The distance in metres to the nearest river, lake or sea. It is 0 in the water, and at most
    /// 100.
    #[constant]
    const SOURCE_WATER_DISTANCE: i32 = 7;
    /// The ground's height, adjusted to give a natural snow line. It is up to 150 m more in hollows
    /// and on slopes that face north (-Z), and up to 150 m less on ridges and sunny slopes.
    #[constant]
    const SOURCE_SNOW_HEIGHT: i32 = 8;

    #[func]
    fn set_source(&mut self, source: i32) {
        self.source.set(source);
        if godot::init::is_main_thread() {
            self.base_mut().notify_property_list_changed();
        }
    }
}

impl TerrainMask {
    pub(super) fn read(&self, problems: &mut Problems) -> MaskSettings {
        let radius = problems.capped("radius", *self.radius, 0.0..=10_000.0, 0.0);
        let bend_radius = if radius > 0.0 { radius } else { 8.0 };
        let sources = [
            (Some(Measure::Height), 4.0),
            (Some(Measure::Slope { radius }), 8.0),
            (
                Some(Measure::Curvature {
                    radius: bend_radius,
                }),
                0.01,
            ),
            (Some(Measure::Facing { radius }), 30.0),
            (None, 0.1),
            (Some(Measure::Flow), 0.1),
            (Some(Measure::Sediment), 0.1),
            (Some(Measure::WaterDistance { counts_sea: true }), 4.0),
            (
                Some(Measure::SnowHeight {
                    radius: if radius > 0.0 { radius } else { SNOW_RADIUS },
                }),
                30.0,
            ),
        ];
        let (measure, usual_softness) = problems.choice("source", *self.source, &sources);
        let mut limit = |property: &str, value: f64, open: f64| {
            let value = problems.number(property, value, f64::NEG_INFINITY..=f64::INFINITY, open);
            (if value == open {
                open * f64::INFINITY
            } else {
                value
            }) as f32
        };
        let min = limit("min_value", *self.min_value, -OPEN);
        let max = limit("max_value", *self.max_value, OPEN);
        if min > max && *self.source != Self::SOURCE_FACING {
            problems.add("min_value is above max_value, so nothing lies between them. Swap them.");
        }
        let softness = match *self.softness < 0.0 {
            true => usual_softness,
            false => problems.capped("softness", *self.softness, 0.0..=1e6, usual_softness),
        };
        if measure.is_none() && self.layer.is_none() {
            problems.add("layer is empty, so this mask is ignored. Give it a noise or a map.");
        }
        MaskSettings {
            measure,
            layer: self.layer.clone(),
            band: Band {
                min,
                max,
                softness: softness as f32,
                invert: *self.invert,
            },
            mask: self.mask.clone(),
        }
    }
}

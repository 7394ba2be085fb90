use godot::classes::Curve;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use terrain_core::field::{Blend, CurvePoint, Remap, Source};

use super::{Common, LayerClass};
use crate::binding::connection::Connection;
use crate::binding::problems::Problems;
use crate::binding::settings::{Shared, Tracked};

/// A layer of a [HeightField] that reshapes the heights of the layers before it with a [Curve], for
/// terraces, plateaus and beaches.
///
/// The curve's horizontal axis is the old height and its vertical axis is the new one. On both
/// axes, 0 stands for [member min_height] and 1 for [member max_height], so a diagonal line changes
/// nothing. Ground that is lower or higher keeps its shape, and moves with that end of the curve.
///
/// ```gdscript
/// var terraces := CurveLayer.new()
/// terraces.curve = Curve.new()
/// terraces.curve.add_point(Vector2(0.0, 0.0))
/// terraces.curve.add_point(Vector2(0.7, 0.1))
/// terraces.curve.add_point(Vector2(1.0, 1.0))
/// terraces.max_height = 120.0
/// terraces.repeats = 10
/// field.add_layer(terraces)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct CurveLayer {
    /// The new height for each old one.
    #[export]
    #[var(set)]
    curve: Option<Gd<Curve>>,
    /// The height at the curve's left end, and for its value 0.
    #[export(range = (-1000.0, 4000.0, 0.01, or_greater, or_less, suffix = "m"))]
    min_height: Tracked<f64>,
    /// The height at the curve's right end, and for its value 1.
    #[export(range = (-1000.0, 4000.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[init(val = Tracked::new(100.0))]
    max_height: Tracked<f64>,
    /// Divides the range of heights into this many equal steps and applies the whole curve to each,
    /// which makes terraces.
    #[export(range = (1.0, 64.0, 1.0, or_greater))]
    #[init(val = Tracked::new(1))]
    repeats: Tracked<i64>,

    #[export_group(name = "Blending")]
    /// A disabled layer has no effect.
    #[export]
    #[init(val = Tracked::new(true))]
    enabled: Tracked<bool>,
    /// Limits where this layer applies. It is a [TerrainMask], or another layer whose height is
    /// clamped to 0..1.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = super::MASK_CLASSES)]
    mask: Tracked<Option<Gd<Resource>>>,

    /// Copied at each change, as a curve cannot be read while another thread adds to it.
    points: Shared<Vec<CurvePoint>>,
    watch: Option<Connection>,
}

#[godot_api]
impl IResource for CurveLayer {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "curve" {
            property.usage |= PropertyUsageFlags::EDITOR_INSTANTIATE_OBJECT;
        }
    }
}

#[godot_api]
impl CurveLayer {
    #[func]
    fn set_curve(&mut self, curve: Option<Gd<Curve>>) {
        let (points, id) = (self.points.clone(), curve.as_ref().map(Gd::instance_id));
        let copy = move || {
            let curve = id.and_then(|id| Gd::try_from_instance_id(id).ok());
            points.set(curve.as_ref().map(points_of).unwrap_or_default());
        };
        copy();
        Connection::follow(&mut self.watch, curve.as_ref(), "changed", move |_| copy());
        self.curve = curve;
    }
}

fn points_of(curve: &Gd<Curve>) -> Vec<CurvePoint> {
    let (left, width) = (curve.get_min_domain(), curve.get_domain_range());
    let point = |index: i32| {
        let Vector2 { x, y } = curve.get_point_position(index);
        let tangents = [
            curve.get_point_left_tangent(index),
            curve.get_point_right_tangent(index),
        ];
        CurvePoint {
            x: (x - left) / width,
            y,
            tangents: tangents.map(|it| it * width),
        }
    };
    (0..curve.get_point_count()).map(point).collect()
}

impl LayerClass for CurveLayer {
    fn common(&self) -> Common {
        Common {
            enabled: *self.enabled,
            blend_mode: Blend::Replace as i32,
            mask: self.mask.clone(),
        }
    }

    fn source(&self, problems: &mut Problems) -> Option<Source> {
        let heights = [
            super::height("min_height", *self.min_height, problems),
            super::height("max_height", *self.max_height, problems),
        ];
        let repeats = problems.capped("repeats", *self.repeats as f64, 1.0..=100_000.0, 1.0);
        let points = self.points.get();
        let problem = match points.is_empty() {
            true => "curve is empty. Give it a Curve with points from 0, 0 to 1, 1.",
            false if heights[0] >= heights[1] => {
                "min_height must be below max_height, so the layer is passed over."
            }
            false => {
                "curve has a point or a tangent that is not finite, so the layer is passed over."
            }
        };
        let remap = Remap::new(points, heights, repeats as u32);
        if remap.is_none() {
            problems.add(problem);
        }
        remap.map(Source::Remap)
    }
}

use glam::DVec2;
use godot::prelude::*;
use terrain_core::field::{Edge, Interpolation, PlacedMap, Source};
use terrain_core::math::MAX_DISTANCE;

use super::{Common, LayerClass};
use crate::binding::problems::Problems;
use crate::binding::settings::Tracked;
use crate::resources::height_map::{HeightMap, Heights, take_texture};

/// A layer of a [HeightField] that takes its heights from a [HeightMap].
///
/// Its height at a pixel is `value * height_scale + height_offset`.
///
/// If several layers have the same [member position] and their maps are neighbouring georeferenced
/// tiles, they are joined into one map. The first layer's placement and blending then apply to all,
/// and each keeps its own scale and offset.
///
/// ```gdscript
/// var island := HeightMapLayer.new()
/// island.height_map = HeightMap.load_from_file("res://island.r16")
/// island.height_scale = 300.0
/// island.edge = HeightMapLayer.EDGE_NONE
/// field.add_layer(island)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct HeightMapLayer {
    /// The map of heights. You can also assign a texture. It becomes a [HeightMap] that reads the
    /// texture's file at full precision and follows changes to it. If the texture has no file, its
    /// pixels are copied. In a script, assign a variable that is typed as a texture with
    /// [method Object.set].
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = "HeightMap,CompressedTexture2D")]
    height_map: Tracked<Option<Gd<HeightMap>>>,
    /// The height in metres of a map value of 1. Leave it at 1 for elevation data, which is already
    /// in metres.
    #[export(range = (0.0, 4000.0, 0.001, or_greater, or_less))]
    #[init(val = Tracked::new(1.0))]
    height_scale: Tracked<f64>,
    /// Added to every height.
    #[export(range = (-1000.0, 1000.0, 0.001, or_greater, or_less, suffix = "m"))]
    height_offset: Tracked<f64>,

    #[export_group(name = "Placement")]
    /// The distance in metres from one pixel to the next. At zero, [member HeightMap.pixel_size] is
    /// used.
    #[export]
    #[var(hint = NONE, hint_string = "suffix:m")]
    pixel_size: Tracked<Vector2>,
    /// Where pixel 0,0 lies in the field. Columns run to +X and rows to +Z.
    #[export]
    #[var(hint = NONE, hint_string = "suffix:m")]
    position: Tracked<Vector2>,
    /// What the layer does beyond the edges of the map.
    #[export(enum = (Repeat, Mirror, Clamp, None))]
    edge: Tracked<i32>,
    /// With [constant EDGE_NONE], the distance beyond the map over which its edge fades away.
    #[export(range = (0.0, 1000.0, 0.01, or_greater, suffix = "m"))]
    fade_width: Tracked<f64>,
    /// How heights between pixels are found.
    #[export(enum = (Linear, Cubic))]
    interpolation: Tracked<i32>,

    #[export_group(name = "Blending")]
    /// A disabled layer has no effect.
    #[export]
    #[init(val = Tracked::new(true))]
    enabled: Tracked<bool>,
    /// How this layer is combined with the layers before it.
    #[export(enum = (Add, Multiply, Min, Max, Replace))]
    blend_mode: Tracked<i32>,
    /// Limits where this layer applies. It is a [TerrainMask], or another layer whose height is
    /// clamped to 0..1.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = super::MASK_CLASSES)]
    mask: Tracked<Option<Gd<Resource>>>,
}

#[godot_api]
impl IResource for HeightMapLayer {
    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        take_texture(&property, &value, |map| self.height_map.set(Some(map)))
    }
}

#[godot_api]
impl HeightMapLayer {
    /// The map tiles without end. Its opposite edges should match.
    #[constant]
    const EDGE_REPEAT: i32 = 0;
    /// The map tiles without end, flipped each time, so that any map is seamless.
    #[constant]
    pub const EDGE_MIRROR: i32 = 1;
    /// The edge pixels go on without end.
    #[constant]
    const EDGE_CLAMP: i32 = 2;
    /// The layer ends with the map, as for an island.
    #[constant]
    const EDGE_NONE: i32 = 3;
    /// Heights follow straight lines between pixels.
    #[constant]
    const INTERPOLATION_LINEAR: i32 = 0;
    /// Heights follow smooth curves between pixels. Use it when a pixel spans several cells.
    #[constant]
    const INTERPOLATION_CUBIC: i32 = 1;
}

super::blend_constants!(HeightMapLayer);

impl LayerClass for HeightMapLayer {
    fn common(&self) -> Common {
        Common {
            enabled: *self.enabled,
            blend_mode: *self.blend_mode,
            mask: self.mask.clone(),
        }
    }

    fn source(&self, problems: &mut Problems) -> Option<Source> {
        let Some(Heights {
            raster,
            pixel_size: own_size,
            place,
        }) = self.height_map.as_ref().and_then(HeightMap::read)
        else {
            problems.add("height_map is empty. Give it a HeightMap.");
            return None;
        };
        let (place, voids) = place.unzip();
        let size = |set: f32, own: f32| f64::from(if set == 0.0 { own } else { set });
        let pixel_size = [
            size(self.pixel_size.x, own_size.x),
            size(self.pixel_size.y, own_size.y),
        ]
        .map(|size| problems.number("pixel_size", size, 1e-4..=1e6, 1.0));
        let position = [self.position.x, self.position.y]
            .map(|at| problems.number("position", at.into(), -MAX_DISTANCE..=MAX_DISTANCE, 0.0));
        let fade_width = problems.number("fade_width", *self.fade_width, 0.0..=1e6, 0.0);
        let edges = [
            Edge::Repeat,
            Edge::Mirror,
            Edge::Clamp,
            Edge::None { fade_width },
        ];
        let interpolations = [Interpolation::Linear, Interpolation::Cubic];
        Some(Source::Map(PlacedMap {
            raster,
            scale: super::height("height_scale", *self.height_scale, problems),
            offset: super::height("height_offset", *self.height_offset, problems),
            pixel_size: DVec2::from(pixel_size),
            position: DVec2::from(position),
            place,
            voids: voids.unwrap_or_default(),
            edge: problems.choice("edge", *self.edge, &edges),
            interpolation: problems.choice("interpolation", *self.interpolation, &interpolations),
        }))
    }

    fn advise(&self, source: &Source, problems: &mut Problems) {
        if let Source::Map(map) = source
            && *self.blend_mode != Self::BLEND_MULTIPLY
        {
            problems.0.extend(unmeant_look(map));
        }
    }
}

/// Metres from the lowest ground on Mars to the highest, and a little more.
const TALLEST_LAND: f32 = 30_000.0;

/// What is surely not meant about ground of this map, with the remedy.
fn unmeant_look(map: &PlacedMap) -> Option<String> {
    let (raster, (low, high)) = (&map.raster, map.raster.range());
    let (width, height) = (raster.width(), raster.height());
    // A few pixels are a pattern or a step, not a landscape.
    if width.min(height) < 16 || low == high {
        return None;
    }
    let pixel = map.pixel_size.min_element() as f32;
    if map.scale == 1.0 && low >= 0.0 && high <= 1.0 && pixel * width.max(height) as f32 >= 32.0 {
        return Some(
            "height_scale is 1 and the map's values are 0 to 1, so the ground will look flat. Set \
             it to the height of the highest point in metres."
                .into(),
        );
    }
    if high - low > 2.0 && (high - low) * map.scale.abs() > TALLEST_LAND {
        return Some(format!(
            "the map's values are not 0 to 1 but {low} to {high}, so at this height_scale the \
             ground is taller than any land. Set it to the metres in one step of the values."
        ));
    }
    let step = map.scale.abs() / 255.0;
    let has_slopes = || {
        let mut diagonal = (0..256).map(|at| raster.value(at * width / 256, at * height / 256));
        diagonal.any(|value| low < value && value < high)
    };
    let shows = step >= 0.25 && step / pixel >= 0.02;
    (raster.is_eight_bit() && shows && has_slopes()).then(|| {
        "height_map has only 256 levels, which show as terraces at this height_scale. Export it \
         again as a 16-bit PNG or an EXR."
            .into()
    })
}

//! The falloff, shape and slope filter of a script's brush.

use std::sync::Arc;

use godot::classes::Texture2D;
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::field::{Shape, Tip, check_number};

use crate::binding::freshness::Freshness;
use crate::binding::optional::Optional;
use crate::binding::threads::{Portable, peek};
use crate::servers::pixels::Pixels;

/// Pixels across a shape as it is used.
const SHAPE_SIDE: usize = 256;

pub type BrushArgument = Optional<TerrainBrush>;

/// The falloff, shape and slope filter of a brush. Pass it to a brush method such as
/// [method ClipmapTerrain.raise] or [method TerrainScatter.plant].
///
/// ```gdscript
/// var cliffs := TerrainBrush.new()
/// cliffs.falloff = 0.2
/// cliffs.min_slope = 35.0
/// terrain.paint(Vector3.ZERO, 30.0, 1, 1.0, cliffs)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct TerrainBrush {
    /// The fraction of the radius over which the brush fades out at its edge. At 0 the edge is
    /// hard. Holes always have a hard edge.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 0.5)]
    falloff: f64,
    /// A texture that gives the brush its shape. The brush acts fully where it is white and opaque.
    /// It covers the square around the brush's circle, with its top toward -Z, and the falloff then
    /// follows that square.
    #[export]
    shape: Option<Gd<Texture2D>>,
    /// Turns the [member shape], as a node's rotation about Y would.
    #[export(range = (-180.0, 180.0, 0.1, or_greater, or_less, degrees))]
    rotation: f64,
    /// Flatter ground is left alone. The brush fades out over 3 degrees below it.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    min_slope: f64,
    /// Steeper ground is left alone. The brush fades out over 3 degrees above it.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[init(val = 90.0)]
    max_slope: f64,

    read_shape: Arc<ShapeCache>,
}

/// The shape of the texture that was last asked for.
#[derive(Default)]
pub struct ShapeCache(Mutex<Option<ReadShape>>);

struct ReadShape {
    texture: InstanceId,
    freshness: Portable<Freshness>,
    shape: Arc<Shape>,
}

impl ShapeCache {
    /// `None` if the texture has no pixels.
    pub fn get(&self, texture: &Gd<Texture2D>) -> Option<Arc<Shape>> {
        let id = texture.instance_id();
        let holds = |it: &&ReadShape| it.texture == id && !it.freshness.is_stale();
        if let Some(known) = self.0.lock().as_ref().filter(holds) {
            return Some(known.shape.clone());
        }
        // Unlocked, as another thread waits for the main one here.
        let pixels = Pixels::fetch(texture)?.picture(Some(SHAPE_SIDE))?.pixels;
        let shape = Shape::new(SHAPE_SIDE, |x, z| {
            let [red, green, blue, alpha] = pixels[z * SHAPE_SIDE + x].map(f32::from);
            red.max(green).max(blue) * alpha / (255.0 * 255.0)
        });
        let mut freshness = Freshness::default();
        freshness.watch(texture);
        *self.0.lock() = Some(ReadShape {
            texture: id,
            freshness: Portable(freshness),
            shape: shape.clone(),
        });
        Some(shape)
    }
}

impl TerrainBrush {
    /// A plain round one for null.
    pub fn tip_of(brush: BrushArgument) -> Result<Tip, String> {
        let Some(brush) = brush.0 else {
            return Ok(Tip::default());
        };
        let (tip, texture, cache) = peek(&brush, |it| {
            (it.read(), it.shape.clone(), it.read_shape.clone())
        });
        let shape = texture.map(|it| {
            cache.get(&it).ok_or(
                "brush.shape has no pixels. Wait for a generated texture, and keep its pixels in a server's export",
            )
        });
        Ok(Tip {
            shape: shape.transpose()?,
            ..tip?
        })
    }

    /// Without its shape.
    fn read(&self) -> Result<Tip, String> {
        let number = |name, value, min, max| {
            check_number(name, value, min, max).map_err(|it| it.to_string())
        };
        number("brush.falloff", self.falloff, 0.0, 1.0)?;
        number("brush.rotation", self.rotation, -1e9, 1e9)?;
        number("brush.min_slope", self.min_slope, 0.0, 90.0)?;
        number("brush.max_slope", self.max_slope, self.min_slope, 90.0)?;
        Ok(Tip {
            falloff: Some(self.falloff as f32),
            shape: None,
            facing: Tip::facing_of(self.rotation),
            slopes: [self.min_slope as f32, self.max_slope as f32],
        })
    }
}

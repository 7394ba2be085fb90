//! The resources that a `HeightField` stacks, and how they become `terrain_core` layers.

mod curve_layer;
mod erosion_layer;
mod height_map_layer;
mod layer_group;
mod noise_component;
mod reader;
mod terrain_mask;

use godot::prelude::*;
use terrain_core::field::{Blend, MAX_HEIGHT, Source};

use crate::binding::problems::Problems;
pub use height_map_layer::HeightMapLayer;
pub use noise_component::NoiseComponent;
pub use reader::{Reader, read_mask};

/// What the inspector offers for a layer. Extension classes cannot share a base of their own.
pub const LAYER_CLASSES: &str = "NoiseComponent,HeightMapLayer,CurveLayer,ErosionLayer,LayerGroup";

/// What it offers for a mask.
pub const MASK_CLASSES: &str = "TerrainMask,NoiseComponent,HeightMapLayer,CurveLayer,LayerGroup";

/// The properties that every layer class has.
pub struct Common {
    pub enabled: bool,
    pub blend_mode: i32,
    pub mask: Option<Gd<Resource>>,
}

trait LayerClass {
    fn common(&self) -> Common;

    /// `None`, with a problem, if the layer has nothing to give.
    fn source(&self, problems: &mut Problems) -> Option<Source>;

    /// Warns of what is valid but will look wrong as ground. A mask is not asked.
    fn advise(&self, _source: &Source, _problems: &mut Problems) {}
}

/// Reads a `blend_mode` property.
pub fn blend(mode: i32, problems: &mut Problems) -> Blend {
    problems.choice("blend_mode", mode, &Blend::ALL)
}

/// Reads a property that is a height in metres.
pub fn height(property: &str, value: f64, problems: &mut Problems) -> f32 {
    let limit = f64::from(MAX_HEIGHT);
    problems.number(property, value, -limit..=limit, 0.0) as f32
}

/// Gives a class the constants for its `blend_mode`.
macro_rules! blend_constants {
    ($class:ident) => {
        #[godot_api(secondary)]
        impl $class {
            /// Adds this layer's height to the ground below.
            #[constant]
            const BLEND_ADD: i32 = 0;
            /// Multiplies the ground below by this layer's height.
            #[constant]
            const BLEND_MULTIPLY: i32 = 1;
            /// Keeps the lower of the two.
            #[constant]
            const BLEND_MIN: i32 = 2;
            /// Keeps the higher of the two.
            #[constant]
            const BLEND_MAX: i32 = 3;
            /// Keeps this layer's height alone.
            #[constant]
            pub const BLEND_REPLACE: i32 = 4;
        }
    };
}
pub(crate) use blend_constants;

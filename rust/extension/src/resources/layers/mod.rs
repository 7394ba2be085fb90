//! The resources that a `HeightField` stacks, and how they become `terrain_core` layers.

mod height_map_layer;
mod noise_component;
mod sculpt_layer;
mod stack;
mod transfer;

use godot::prelude::*;
use terrain_core::field::{Blend, Layer, MAX_HEIGHT, Mask, Source};

use crate::binding::problems::Problems;
use height_map_layer::HeightMapLayer;
pub use noise_component::NoiseComponent;
pub use sculpt_layer::SculptLayer;

/// What the inspector offers for a layer. Extension classes cannot share a base of their own.
pub const LAYER_CLASSES: &str = "NoiseComponent,HeightMapLayer";

/// What it offers for a mask.
pub const MASK_CLASSES: &str = "NoiseComponent,HeightMapLayer";

/// Masks of masks. The limit also ends a mask that leads back to its own layer.
const MAX_MASK_DEPTH: usize = 8;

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

/// `None` for a layer that is disabled or unusable.
pub fn read(resource: &Gd<Resource>, problems: &mut Problems) -> Option<Layer> {
    read_nested(resource, problems, 0)
}

fn read_nested(resource: &Gd<Resource>, problems: &mut Problems, depth: usize) -> Option<Layer> {
    if let Ok(noise) = resource.clone().try_cast::<NoiseComponent>() {
        read_class(&*noise.bind(), problems, depth)
    } else if let Ok(map) = resource.clone().try_cast::<HeightMapLayer>() {
        read_class(&*map.bind(), problems, depth)
    } else if resource.clone().try_cast::<SculptLayer>().is_ok() {
        problems.add("SculptLayer cannot be a mask, and is ignored.");
        None
    } else {
        let class = resource.get_class();
        problems.add(format!(
            "{class} is not a layer. Use one of {LAYER_CLASSES}."
        ));
        None
    }
}

fn read_class(class: &impl LayerClass, problems: &mut Problems, depth: usize) -> Option<Layer> {
    let common = class.common();
    if !common.enabled {
        return None;
    }
    let source = class.source(problems)?;
    if depth == 0 {
        class.advise(&source, problems);
    }
    Some(Layer {
        source,
        blend: blend(common.blend_mode, problems),
        mask: read_mask(common.mask, problems, depth),
    })
}

/// Reads a `mask` property, whose owner lies `depth` masks deep.
pub fn read_mask(
    mask: Option<Gd<Resource>>,
    problems: &mut Problems,
    depth: usize,
) -> Option<Mask> {
    let mask = mask?;
    if depth == MAX_MASK_DEPTH {
        problems.add(format!(
            "mask is nested over {MAX_MASK_DEPTH} deep or masks itself, and is ignored."
        ));
        return None;
    }
    problems.within(
        || "mask".into(),
        |problems| read_nested(&mask, problems, depth + 1).map(Mask::of_layer),
    )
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
            const BLEND_REPLACE: i32 = 4;
        }
    };
}
pub(crate) use blend_constants;

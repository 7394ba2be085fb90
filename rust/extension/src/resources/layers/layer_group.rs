use godot::prelude::*;

use super::Common;
use crate::binding::settings::{ObjectList, Tracked};

/// Several layers of a [HeightField] that are blended and masked as one.
///
/// The layers in a group start from flat ground of their own, and their curves and masks see only
/// that ground. The group's result is then combined with the layers before the group.
///
/// ```gdscript
/// var mountains := LayerGroup.new()
/// for frequency: float in [0.05, 0.4]:
///     var ridges := NoiseComponent.new()
///     ridges.noise = FastNoiseLite.new()
///     ridges.frequency = frequency
///     ridges.amplitude = 10.0 / frequency
///     mountains.add_layer(ridges)
/// mountains.blend_mode = LayerGroup.BLEND_MAX
/// field.add_layer(mountains)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct LayerGroup {
    /// The layers, applied from first to last. An empty group has no effect.
    #[export]
    #[var(hint = TYPE_STRING, hint_string = &format!("24/17:{}", super::LAYER_CLASSES))]
    layers: ObjectList,

    #[export_group(name = "Blending")]
    /// A disabled group has no effect.
    #[export]
    #[init(val = Tracked::new(true))]
    enabled: Tracked<bool>,
    /// How the group is combined with the layers before it.
    #[export(enum = (Add, Multiply, Min, Max, Replace))]
    blend_mode: Tracked<i32>,
    /// Limits where the group applies. It is a [TerrainMask], or another layer whose height is
    /// clamped to 0..1.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = super::MASK_CLASSES)]
    mask: Tracked<Option<Gd<Resource>>>,
}

#[godot_api]
impl LayerGroup {
    /// Appends a layer to [member layers].
    #[func]
    fn add_layer(&mut self, layer: Option<Gd<Resource>>) {
        self.layers.push(&layer.to_variant());
    }
}

super::blend_constants!(LayerGroup);

impl LayerGroup {
    pub(super) fn read(&self) -> (ObjectList, Common) {
        let common = Common {
            enabled: *self.enabled,
            blend_mode: *self.blend_mode,
            mask: self.mask.clone(),
        };
        (self.layers.clone(), common)
    }
}

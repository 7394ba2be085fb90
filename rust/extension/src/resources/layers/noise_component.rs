use std::sync::Arc;

use godot::classes::{FastNoiseLite, Noise};
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use parking_lot::Mutex;
use terrain_core::field::Source;
use terrain_core::memo::Notifier;

use super::{Common, LayerClass};
use crate::binding::connection::Connection;
use crate::binding::problems::Problems;
use crate::binding::settings::Tracked;
use crate::resources::fast_noise;

/// A layer of a [HeightField] made from a [FastNoiseLite].
///
/// Its height is `noise.get_noise_2dv(xz * frequency) * amplitude + height_offset`.
///
/// ```gdscript
/// var hills := NoiseComponent.new()
/// hills.noise = FastNoiseLite.new()
/// hills.frequency = 0.1
/// hills.amplitude = 80.0
/// field.add_layer(hills)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct NoiseComponent {
    /// The noise to use. It must be a [FastNoiseLite], because the add-on computes the noise
    /// itself, on other threads, from its settings.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = "FastNoiseLite")]
    noise: Tracked<Option<Gd<Noise>>>,
    /// The height where the noise is 1.
    #[export(range = (0.0, 1000.0, 0.001, or_greater, or_less, suffix = "m"))]
    #[init(val = Tracked::new(10.0))]
    amplitude: Tracked<f64>,
    /// Scales positions before the noise reads them. Smaller values give wider features.
    #[export(range = (0.001, 10.0, 0.0001, or_greater, or_less, exp))]
    #[init(val = Tracked::new(1.0))]
    frequency: Tracked<f64>,
    /// Added to the height. When this layer is used as a mask, an offset of 0.5 lets the masked
    /// layer apply at half strength on average.
    #[export(range = (-1000.0, 1000.0, 0.001, or_greater, or_less, suffix = "m"))]
    height_offset: Tracked<f64>,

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

    watch: Mutex<Option<Connection>>,
    /// Tells memos of changes inside `noise`.
    notifier: Arc<Notifier>,
}

#[godot_api]
impl IResource for NoiseComponent {
    /// A layer that is made in the inspector gets its noise at once, and so shows hills.
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "noise" {
            property.class_name = "FastNoiseLite".into();
            property.usage |= PropertyUsageFlags::EDITOR_INSTANTIATE_OBJECT;
        }
    }
}

#[godot_api]
impl NoiseComponent {}

super::blend_constants!(NoiseComponent);

impl LayerClass for NoiseComponent {
    fn common(&self) -> Common {
        Common {
            enabled: *self.enabled,
            blend_mode: *self.blend_mode,
            mask: self.mask.clone(),
        }
    }

    fn source(&self, problems: &mut Problems) -> Option<Source> {
        let noise = match self.noise.clone().map(Gd::try_cast::<FastNoiseLite>) {
            Some(Ok(noise)) => noise,
            Some(Err(other)) => {
                let class = other.get_class();
                problems.add(format!(
                    "noise is a {class}, but only a FastNoiseLite can be used."
                ));
                return None;
            }
            None => {
                problems.add("noise is empty. Give it a FastNoiseLite.");
                return None;
            }
        };
        let notifier = self.notifier.clone();
        let notify = move |_: &[&Variant]| notifier.notify();
        Connection::follow(&mut self.watch.lock(), Some(&noise), "changed", notify);
        self.notifier.subscribe();
        let settings = problems.within(
            || "noise".into(),
            |problems| fast_noise::read_settings(&noise, &mut problems.0),
        );
        let frequency = problems.number("frequency", *self.frequency, 1e-9..=1e6, 1.0);
        Some(Source::Noise {
            noise: terrain_core::noise::Noise::new(settings, frequency),
            amplitude: super::height("amplitude", *self.amplitude, problems),
            offset: super::height("height_offset", *self.height_offset, problems),
        })
    }
}

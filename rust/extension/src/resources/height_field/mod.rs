//! The `HeightField` resource, and the `SculptLayer`s that hold its edits.

mod bake;
mod edit_stack;
mod prepack;
mod sculpt_layer;
mod spare;
mod state;
mod transfer;
mod weak_list;

use std::sync::{Arc, LazyLock, OnceLock};

use godot::builtin::AnyArray;
use godot::classes::{FastNoiseLite, Image};
use godot::prelude::*;
use terrain_core::field::{Field, HILLS};

use super::layers::{self, NoiseComponent};
use crate::binding::convert::precise_xz;
use crate::binding::settings::{ObjectList, Shared};
use crate::binding::threads::{Directory, Listing, peek};
pub use bake::BakeArea;
pub use edit_stack::in_turn;
pub use sculpt_layer::SculptLayer;
pub use spare::SpareLayer;
pub use state::{FieldState, FieldUser};

static FIELDS: Directory<FieldState> = Directory::new();

/// The shape of the ground: layers of noise and height maps, applied in order.
///
/// The field is sampled every [member cell_size] metres, and the ground is those samples joined by
/// triangles. Drawing, collision and queries all mean that one surface.
///
/// ```gdscript
/// var field := HeightField.new()
/// var hills := NoiseComponent.new()
/// hills.noise = FastNoiseLite.new()
/// field.add_layer(hills)
/// terrain.height_field = field
/// print(field.get_height(Vector2(100, 250)))
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct HeightField {
    /// The layers that make up the heights. The ground starts flat at height 0, and they are
    /// applied from first to last. A [SculptLayer] always lies on top of the others, wherever it is
    /// in the list.
    #[export]
    #[var(set, hint = TYPE_STRING, hint_string = &format!("24/17:{},SculptLayer", layers::LAYER_CLASSES))]
    layers: ObjectList,
    /// The distance between samples, and so the finest detail of the ground.
    #[export(range = (0.05, 16.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Shared::new(1.0))]
    cell_size: Shared<f64>,
    /// The height of the sea. All ground below it is under water, which a [TerrainWater] draws. The
    /// default of -100,000 means that there is no sea.
    #[export(range = (-500.0, 2000.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[init(val = Shared::new(state::NO_SEA))]
    sea_level: Shared<f64>,

    /// An empty [SculptLayer] that reserves lines in the file, so that Git can merge the first
    /// edits of two branches. Not for scripts.
    #[var(get = stored_spare, set = restore_spare, usage_flags = [STORAGE, INTERNAL])]
    _spare_layer: PhantomVar<Option<Gd<Resource>>>,
    /// Tells a duplicate of this field to take its own copy of the edits. It is never saved. Not
    /// for scripts.
    #[var(get = before_duplicating, set = after_duplicating, usage_flags = [STORAGE, INTERNAL])]
    _duplicated: PhantomVar<bool>,

    state: OnceLock<Listing<FieldState>>,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for HeightField {
    /// A reload, as after a change of branch, sets only what the file has.
    fn reset_state(&mut self) {
        self.layers.set(VarArray::new().upcast_any_array());
        self.cell_size.set(1.0);
        self.sea_level.set(state::NO_SEA);
        self.state().spare.set(None);
    }
}

#[godot_api]
impl HeightField {
    /// Appends a layer to [member layers].
    #[func]
    pub fn add_layer(&mut self, layer: Option<Gd<Resource>>) {
        self.layers.push(&layer.to_variant());
        self.state().sculpt_layers();
    }

    #[func]
    fn set_layers(&mut self, layers: AnyArray) {
        self.layers.set(layers);
        self.state().sculpt_layers();
    }

    #[func(rename = _get_spare_layer)]
    fn stored_spare(&self) -> Option<Gd<Resource>> {
        self.state().spare_to_save().map(Gd::upcast)
    }

    #[func(rename = _set_spare_layer)]
    fn restore_spare(&mut self, layer: Option<Gd<Resource>>) {
        if let Some(edited) = self.state().spare.load(layer) {
            self.state().add_layer(&edited);
        }
    }

    #[func(rename = _get_duplicated)]
    fn before_duplicating(&self) -> bool {
        self.state().sculpt_layers();
        false
    }

    /// A shallow or local-to-scene duplicate has the other field's layers, and would dig into those.
    #[func(rename = _set_duplicated)]
    fn after_duplicating(&mut self, _value: bool) {
        // One that has a path is being reloaded.
        if !self.base().get_path().is_empty() {
            return;
        }
        let own = self.base().instance_id();
        let layers: Vec<_> = self.layers.items::<SculptLayer>().collect();
        for (index, layer) in layers.iter().enumerate() {
            if let Some(layer) = layer
                && peek(layer, |it| it.fields().any(|field| field.id != own))
            {
                let copy = SculptLayer::copy_of(layer);
                self.layers.replace(index, &copy.to_variant());
            }
        }
        self.state().sculpt_layers();
    }

    /// Returns the height of the ground at `xz`, in the field's own space. Any thread may call it.
    #[func(gd_self)]
    fn get_height(this: Gd<Self>, xz: Vector2) -> f32 {
        Self::state_of(&this).snapshot().height(precise_xz(xz))
    }

    /// Returns the heights as an image in [constant Image.FORMAT_RF], using all cores. The pixel at
    /// x, y holds the height at `origin + Vector2(x, y) * step`. Each side can have up to 16,384
    /// pixels. Stamps and paths are left out. Use [method ClipmapTerrain.bake_image] to include
    /// them.
    #[func(gd_self)]
    fn bake_image(this: Gd<Self>, origin: Vector2, size: Vector2i, step: f64) -> Option<Gd<Image>> {
        let area = BakeArea::checked("HeightField.bake_image", precise_xz(origin), size, step)?;
        area.heights(&Self::state_of(&this).snapshot(), 0.0)
    }
}

impl HeightField {
    /// [`default_hills`] as a resource that can be changed and saved.
    pub fn hills(spare: &SpareLayer) -> Gd<Self> {
        let mut field = Self::new_gd();
        Self::state_of(&field).spare.set(spare.get());
        // Fixed ids, so that two branches that each make it write the same lines.
        field.set_scene_unique_id("HeightField_hills");
        for (seed, frequency, amplitude) in HILLS {
            let mut noise = FastNoiseLite::new_gd();
            noise.set_scene_unique_id(&format!("FastNoiseLite_hills{seed}"));
            noise.set_seed(seed);
            noise.set_frequency(frequency);
            let mut layer = NoiseComponent::new_gd();
            layer.set_scene_unique_id(&format!("NoiseComponent_hills{seed}"));
            layer.set("noise", &noise.to_variant());
            layer.set("amplitude", &amplitude.to_variant());
            field.bind_mut().add_layer(Some(layer.upcast()));
        }
        field
    }

    pub fn state_of(field: &Gd<Self>) -> Arc<FieldState> {
        let known = FIELDS.get(field.instance_id_unchecked());
        known.unwrap_or_else(|| peek(field, |it| it.state().clone()))
    }

    fn state(&self) -> &Arc<FieldState> {
        self.state.get_or_init(|| {
            let id = self.base().instance_id_unchecked();
            FIELDS.add(
                id,
                FieldState::new(
                    id,
                    self.layers.clone(),
                    self.cell_size.clone(),
                    self.sea_level.clone(),
                ),
            )
        })
    }
}

/// The ground of a terrain without a `height_field`.
pub fn default_hills() -> Arc<Field> {
    static HILLS: LazyLock<Arc<Field>> = LazyLock::new(|| Arc::new(Field::hills()));
    HILLS.clone()
}

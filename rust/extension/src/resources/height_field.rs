//! The `HeightField` resource, and the snapshots that everything else reads from it.

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use glam::DVec2;
use godot::builtin::AnyArray;
use godot::classes::image::Format;
use godot::classes::{Engine, FastNoiseLite, Image};
use godot::prelude::*;
use terrain_core::field::{Field, HILLS, Packet, Section, join_tiles, sums_unjoined_tiles};
use terrain_core::math::in_reach;

use crate::binding::convert::precise_xz;
use crate::binding::problems::Problems;
use crate::binding::settings::{self, ObjectList, Tracked};
use crate::platform::workers;
use crate::resources::layers;
use crate::resources::layers::{NoiseComponent, SculptLayer};

/// Pixels along a side of a baked image.
const MAX_BAKE_SIDE: i32 = 16_384;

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
    /// The layers, applied first to last over flat ground at height 0. A [SculptLayer] lies on top
    /// of all the others.
    #[export]
    #[var(set, hint = TYPE_STRING, hint_string = &format!("24/17:{},SculptLayer", layers::LAYER_CLASSES))]
    layers: ObjectList,
    /// The distance between samples, and so the finest detail of the ground.
    #[export(range = (0.05, 16.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = Tracked(1.0))]
    cell_size: Tracked<f64>,

    /// Never saved, as it is always false, but set on every duplicate. Not for scripts.
    #[var(get = before_duplicating, set = after_duplicating, usage_flags = [STORAGE, INTERNAL])]
    _duplicated: PhantomVar<bool>,

    /// One more than the frame in which a script may make the paths that format 1 edits lie on.
    old_paths_frame: AtomicU64,
    reading: Mutex<Option<Reading>>,
    list_seen: AtomicU32,
    base: Base<Resource>,
}

/// The settings as they were last read.
struct Reading {
    epoch: u64,
    field: Arc<Field>,
    problems: Problems,
}

#[godot_api]
impl HeightField {
    /// Appends a layer to [member layers].
    #[func]
    pub fn add_layer(&mut self, layer: Option<Gd<Resource>>) {
        self.layers.push(&layer.to_variant());
        self.sculpt_layers();
    }

    #[func]
    fn set_layers(&mut self, layers: AnyArray) {
        self.layers.set(layers);
        self.sculpt_layers();
    }

    #[func(rename = _get_duplicated)]
    fn before_duplicating(&self) -> bool {
        self.sculpt_layers();
        false
    }

    /// A shallow or local-to-scene duplicate has the other field's layers, and would dig into those.
    #[func(rename = _set_duplicated)]
    fn after_duplicating(&mut self, _value: bool) {
        // One that has a path is being reloaded.
        if !self.base().get_path().is_empty() {
            return;
        }
        let own = Some(self.base().instance_id());
        let layers: Vec<_> = self.layers.items::<SculptLayer>().collect();
        for (index, layer) in layers.iter().enumerate() {
            if let Some(layer) = layer
                && layer.bind().field_besides(own).is_some()
            {
                let copy = SculptLayer::copy_of(layer);
                self.layers.replace(index, &copy.to_variant());
            }
        }
        self.sculpt_layers();
    }

    /// The height of the ground at `xz`, in the field's own space. Any thread may call it.
    #[func]
    fn get_height(&self, xz: Vector2) -> f32 {
        self.snapshot().height(precise_xz(xz))
    }

    /// Heights as an image in [constant Image.FORMAT_RF], made on all cores. Pixel x, y holds the
    /// height at `origin + Vector2(x, y) * step`. A side has at most 16,384 pixels.
    #[func]
    fn bake_image(&self, origin: Vector2, size: Vector2i, step: f64) -> Option<Gd<Image>> {
        let origin = precise_xz(origin);
        let refusal = if size.x.min(size.y) < 1 || size.x.max(size.y) > MAX_BAKE_SIDE {
            Some(format!(
                "size is {size}, but each side must be from 1 to {MAX_BAKE_SIDE}"
            ))
        } else if !in_reach(origin) {
            Some(format!("origin {origin} is not a place in the field"))
        } else if !(step > 0.0
            && in_reach(origin + step * DVec2::new(size.x.into(), size.y.into())))
        {
            Some(format!(
                "step is {step:?}, but must be above 0 and keep the image inside the field"
            ))
        } else {
            None
        };
        if let Some(refusal) = refusal {
            godot_error!("HeightField.bake_image: {refusal}.");
            return None;
        }
        let field = self.snapshot();
        let mut bytes = PackedByteArray::new();
        bytes.resize(size.x as usize * size.y as usize * size_of::<f32>());
        let heights = bytemuck::cast_slice_mut(bytes.as_mut_slice());
        workers::pool().install(|| field.bake(origin, step, size.x as usize, heights));
        Image::create_from_data(size.x, size.y, false, Format::RF, &bytes)
    }
}

impl HeightField {
    /// [`default_hills`] as a resource that can be changed and saved.
    pub fn hills() -> Gd<Self> {
        let mut field = Self::new_gd();
        for (seed, frequency, amplitude) in HILLS {
            let mut noise = FastNoiseLite::new_gd();
            noise.set_seed(seed);
            noise.set_frequency(frequency);
            let mut layer = NoiseComponent::new_gd();
            layer.set("noise", &noise.to_variant());
            layer.set("amplitude", &amplitude.to_variant());
            field.bind_mut().add_layer(Some(layer.upcast()));
        }
        field
    }

    pub fn has_layer(&self, layer: InstanceId) -> bool {
        (self.layers.items::<SculptLayer>().flatten()).any(|it| it.instance_id() == layer)
    }

    /// Every layer whose edits could be read, once each has been told that it is in this field.
    pub fn sculpt_layers(&self) -> Vec<Gd<SculptLayer>> {
        let mut layers: Vec<_> = self.layers.items::<SculptLayer>().flatten().collect();
        let own = self.base().instance_id_unchecked();
        let mut is_settled = true;
        layers.retain(|layer| {
            let layer = layer.bind();
            layer.join(own, false);
            is_settled &= !layer.holds_a_field();
            layer.is_readable()
        });
        if is_settled {
            return layers;
        }
        // A save that was loaded before its layer was added has the edits of the others too.
        let mut held = Vec::new();
        for layer in layers.iter_mut().filter(|it| it.bind().holds_a_field()) {
            held = layer.bind_mut().take_held();
        }
        let packet = Packet::whole(held);
        let sections = layers.iter().flat_map(|it| it.bind().sections()).collect();
        (packet.apply(sections, 0).into_iter()).for_each(|sections| self.set_sections(sections));
        self.sculpt_layers()
    }

    /// Gives each of [`Self::sculpt_layers`] its section, and adds layers for the rest.
    pub fn set_sections(&self, sections: Vec<Section>) {
        let added = std::iter::repeat_with(|| self.add_sculpt_layer());
        for (section, mut layer) in sections
            .into_iter()
            .zip(self.sculpt_layers().into_iter().chain(added))
        {
            layer.bind_mut().set_sections(vec![section]);
        }
    }

    fn add_sculpt_layer(&self) -> Gd<SculptLayer> {
        let layer = SculptLayer::automatic();
        layer.bind().join(self.base().instance_id(), true);
        self.layers.push(&layer.to_variant());
        layer
    }

    /// Every layer that a brush may change.
    pub fn open_sculpt_layers(&self) -> Vec<Gd<SculptLayer>> {
        let layers = self.sculpt_layers().into_iter();
        layers.filter(|layer| layer.bind().is_open()).collect()
    }

    /// The layer for new edits. Those made at another cell size keep their own, and lose nothing.
    pub fn sculpt_layer(&self) -> Gd<SculptLayer> {
        let cell_size = self.read_cell_size(&mut Problems::default());
        let found = self.sculpt_layers().into_iter().rfind(|layer| {
            let layer = layer.bind();
            layer.is_open() && layer.sculpt().suits(cell_size)
        });
        let layer = found.unwrap_or_else(|| self.add_sculpt_layer());
        layer.bind().join(self.base().instance_id(), true);
        layer
    }

    /// Format 1 does not say which paths its edits lie on. Those made in this frame may be.
    pub fn expect_old_paths(&self) {
        let frame = Engine::singleton().get_process_frames();
        self.old_paths_frame.store(frame + 1, Ordering::Relaxed);
    }

    pub fn expects_old_paths(&self) -> bool {
        self.old_paths_frame.load(Ordering::Relaxed) == Engine::singleton().get_process_frames() + 1
    }

    /// The field as its settings are now. It is the same `Arc` for as long as they stay the same.
    pub fn snapshot(&self) -> Arc<Field> {
        let mut reading = self.lock();
        match &*reading {
            Some(current) if current.epoch == settings::epoch() => current.field.clone(),
            _ => self.read_into(&mut reading),
        }
    }

    /// Like [`Self::snapshot`], but also finds the one change that no setter sees: one made
    /// through a reference to `layers` that a script has kept. For once a frame.
    pub fn refresh(&self) -> Arc<Field> {
        let list = self.layers.fingerprint();
        if self.list_seen.swap(list, Ordering::Relaxed) != list {
            settings::touch();
        }
        self.snapshot()
    }

    /// What was wrong at the last reading. It has been logged.
    pub fn problems(&self) -> Problems {
        self.lock()
            .as_ref()
            .map(|reading| reading.problems.clone())
            .unwrap_or_default()
    }

    fn lock(&self) -> MutexGuard<'_, Option<Reading>> {
        self.reading.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn read_into(&self, reading: &mut Option<Reading>) -> Arc<Field> {
        let epoch = settings::epoch();
        let mut found = Problems::default();
        let field = self.read(&mut found);
        let (old, problems) = reading.take().map(|old| (old.field, old.problems)).unzip();
        let field = old
            .filter(|old| **old == field)
            .unwrap_or_else(|| Arc::new(field));
        let mut problems = problems.unwrap_or_default();
        problems.report(found, || {
            format!("HeightField {}", self.base().get_path())
                .trim()
                .into()
        });
        *reading = Some(Reading {
            epoch,
            field: field.clone(),
            problems,
        });
        field
    }

    fn read_cell_size(&self, problems: &mut Problems) -> f64 {
        problems.number("cell_size", *self.cell_size, 0.01..=1000.0, 1.0)
    }

    fn read(&self, problems: &mut Problems) -> Field {
        let mut field = Field::new(self.read_cell_size(problems), Vec::new());
        let (own, mut is_settled) = (self.base().instance_id_unchecked(), true);
        for (index, layer) in self.layers.items::<Resource>().enumerate() {
            let Some(layer) = layer else {
                problems.add(format!("layers[{index}] is empty. Fill it or remove it."));
                continue;
            };
            problems.within(
                || format!("layers[{index}]"),
                |problems| match layer.try_cast::<SculptLayer>() {
                    Ok(edits) => {
                        // A script may have put it straight into the array.
                        let edits = edits.bind();
                        edits.join(own, false);
                        is_settled &= !edits.holds_a_field();
                        field.edits.sculpts.extend(edits.read(problems));
                    }
                    Err(layer) => field.layers.extend(layers::read(&layer, problems)),
                },
            );
        }
        if !is_settled {
            self.sculpt_layers();
            problems.0.clear();
            return self.read(problems);
        }
        field.layers = join_tiles(field.layers);
        if sums_unjoined_tiles(&field.layers) {
            problems.add(
                "two layers of real land lie on top of each other, so their heights are added. Tiles \
                 lie side by side if they touch, have one coordinate system and have the same \
                 position.",
            );
        }
        field
    }
}

/// The ground of a terrain without a `height_field`.
pub fn default_hills() -> Arc<Field> {
    static HILLS: LazyLock<Arc<Field>> = LazyLock::new(|| Arc::new(Field::hills()));
    HILLS.clone()
}

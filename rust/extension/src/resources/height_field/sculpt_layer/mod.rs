//! The `SculptLayer` resource.

mod stored;

use std::io::Write;
use std::sync::Arc;

use godot::classes::FileAccess;
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use terrain_core::field::{self, Anchors, Features, Packet, Sculpt, Section, StoredError};
use terrain_core::memo::Notifier;

use super::FieldState;
use super::edit_stack::EditStack;
use super::transfer::{WHOLE_FIELD, decode, encode, error_code, read_area};
use super::weak_list::WeakList;
use crate::binding::problems::Problems;
use crate::binding::properties::stored_properties;
use crate::binding::saving::replace_file;
use crate::binding::settings::Tracked;
use crate::binding::threads::peek;
use crate::resources::layers;
use stored::{BYTES, TEXT, Unread};

/// Stores the edits that brushes make to a [HeightField]: height changes, holes, paint, tint and
/// plants.
///
/// One is added to the field when you first use a brush, in the editor or with a method such as
/// [method ClipmapTerrain.raise]. It stores only the tiles that were touched. It lies on top of the
/// maps and noise wherever it is in [member HeightField.layers], so you can still change those.
///
/// A field may have several sculpt layers. The methods of any one of them act on the edits of them
/// all, and any thread may call them. Scenes store the edits as lines of text, so Git can merge
/// edits that were made in different places.
///
/// ```gdscript
/// var edits: SculptLayer = terrain.get_sculpt_layer()
/// terrain.raise(Vector3(40, 0, 25), 6.0, -2.0)
/// edits.save_to_file("user://craters.edits")
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct SculptLayer {
    #[export_group(name = "Blending")]
    /// A disabled layer has no effect, and takes no new edits.
    #[export]
    #[init(val = Tracked::new(true))]
    enabled: Tracked<bool>,
    /// How the height changes are combined with the ground, in the places that have any. Brushes
    /// expect [constant BLEND_ADD].
    #[export(enum = (Add, Multiply, Min, Max, Replace))]
    blend_mode: Tracked<i32>,
    /// Limits where the height changes apply. It is a [TerrainMask], which measures the ground
    /// before any edit, or another layer whose height is clamped to 0..1.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = layers::MASK_CLASSES)]
    mask: Tracked<Option<Gd<Resource>>>,

    /// The edits, as scenes and resources store them. Not for scripts.
    #[var(get = stored_text, set = restore_text, usage_flags = [STORAGE, INTERNAL])]
    _edits: PhantomVar<GString>,
    /// The edits, as older scenes and snapshots of several layers store them. Not for scripts.
    #[var(get = stored_data, set = restore_data, usage_flags = [STORAGE, INTERNAL])]
    _data: PhantomVar<PackedByteArray>,

    sculpt: Sculpt,
    #[init(val = stored::random_anchors())]
    pub(super) anchors: Anchors,
    unread: Option<Unread>,
    /// The layers of a whole field, which wait here until this one is added to a field.
    held: Vec<Section>,
    /// Whether `held` is only this layer's own edits, which a Git merge has made too many for one
    /// layer.
    is_overfull: bool,
    /// For a snapshot, the paths of that moment.
    pub(super) paths: Features,
    /// The fields that it has been in, the one that last edited it first.
    fields: WeakList<FieldState>,
    /// Tells memos of changes to the edits.
    notifier: Notifier,
    is_automatic: bool,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for SculptLayer {
    /// A reload, as after a change of branch, sets only what the file has.
    fn reset_state(&mut self) {
        self.enabled.set(true);
        self.blend_mode.set(0);
        self.mask.set(None);
        self.read_bytes(PackedByteArray::new());
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let name = &property.property_name;
        if (*name == BYTES || *name == TEXT) && *name != self.stored_property() {
            property.usage = PropertyUsageFlags::INTERNAL;
        }
    }
}

#[godot_api]
impl SculptLayer {
    /// Returns the edits in `area` as compressed bytes with a checksum, for a saved game or the
    /// network. `area` is in the field's own space. Leave it out to get all edits.
    #[func(gd_self)]
    fn to_bytes(this: Gd<Self>, #[opt(default = WHOLE_FIELD)] area: Rect2) -> PackedByteArray {
        let unread = peek(&this, |it| it.unread.as_ref().map(|it| it.bytes.clone()));
        match (unread, read_area("to_bytes", area)) {
            (_, Err(())) => PackedByteArray::new(),
            (Some(kept), _) => kept,
            (None, Ok(area)) => {
                let (packet, paths) = EditStack::with(&this, |it| (it.packet(area), it.paths()));
                encode(packet, &paths)
            }
        }
    }

    /// Applies bytes from [method to_bytes]. They replace the edits in the area that they were
    /// taken from. If the data is damaged or from a newer version, it logs an error and changes
    /// nothing.
    #[func(gd_self)]
    fn apply_bytes(this: Gd<Self>, bytes: PackedByteArray) -> Error {
        Self::apply(&this, "SculptLayer.apply_bytes", || decode(&bytes))
    }

    /// Writes all edits to a file. The file is replaced in one step, so a failed save leaves the
    /// old one intact. If a file exists there that [method load_from_file] could not read, it is
    /// kept and an error is returned.
    #[func(gd_self)]
    fn save_to_file(this: Gd<Self>, path: GString) -> Error {
        let old = FileAccess::file_exists(&path).then(|| FileAccess::get_file_as_bytes(&path));
        if let Some(old) = old.filter(|old| !old.is_empty())
            && let Err(error) = Packet::check_bytes(old.as_slice())
        {
            godot_error!(
                "{path} was not overwritten, because {error}. Or save under another name."
            );
            return error_code(&error);
        }
        let bytes = Self::to_bytes(this, WHOLE_FIELD);
        match replace_file(&path, |file| file.write_all(bytes.as_slice())) {
            Ok(()) => Error::OK,
            Err(error) => {
                godot_error!("{path} cannot be written: {error}.");
                Error::ERR_FILE_CANT_WRITE
            }
        }
    }

    /// Replaces the edits with those that [method save_to_file] wrote. On failure it logs an error
    /// and changes nothing.
    #[func(gd_self)]
    fn load_from_file(this: Gd<Self>, path: GString) -> Error {
        if !FileAccess::file_exists(&path) {
            godot_error!("{path}: there is no such file.");
            return Error::ERR_FILE_NOT_FOUND;
        }
        let bytes = FileAccess::get_file_as_bytes(&path);
        Self::apply(&this, &path.to_string(), || decode(&bytes))
    }

    /// Removes the edits in `area`, which is in the field's own space. Leave it out to remove all
    /// edits.
    #[func(gd_self)]
    fn clear(mut this: Gd<Self>, #[opt(default = WHOLE_FIELD)] area: Rect2) {
        let Ok(area) = read_area("clear", area) else {
            return;
        };
        if peek(&this, Self::is_readable) {
            Self::apply(&this, "SculptLayer.clear", || Ok(Packet::of(&[], area)));
        } else if area.is_none() {
            let mut this = this.bind_mut();
            this.unread = None;
            this.notifier.notify();
        }
    }

    /// Returns a copy of the edits as they are now. Pass it to [method restore] to undo later
    /// changes. It is instant, and takes extra memory only for the tiles that change afterwards.
    #[func(gd_self)]
    pub fn snapshot(this: Gd<Self>) -> Gd<Self> {
        let (packet, paths) = EditStack::with(&this, |it| (it.packet(None), it.paths()));
        let mut copy = Self::new_gd();
        copy.bind_mut().set_sections(packet.sections);
        copy.bind_mut().paths = paths;
        copy
    }

    /// Replaces the edits with those of another layer, such as a [method snapshot].
    #[func(gd_self)]
    fn restore(this: Gd<Self>, snapshot: Gd<Self>) {
        let packet = EditStack::with(&snapshot, |it| it.packet(None));
        Self::apply(&this, "SculptLayer.restore", || Ok(packet));
    }

    /// Returns the number of tiles that hold edits. A tile has 32 by 32 vertices.
    #[func(gd_self)]
    fn get_tile_count(this: Gd<Self>) -> i64 {
        let sections = EditStack::with(&this, EditStack::sections);
        sections
            .iter()
            .map(|it| it.sculpt.tile_count() as i64)
            .sum()
    }

    #[func(rename = _get_edits)]
    fn stored_text(&self) -> GString {
        self.write_text()
    }

    #[func(rename = _set_edits)]
    fn restore_text(&mut self, text: GString) {
        self.read_text(&text);
    }

    #[func(rename = _get_data)]
    fn stored_data(&self) -> PackedByteArray {
        self.write_bytes()
    }

    #[func(rename = _set_data)]
    fn restore_data(&mut self, bytes: PackedByteArray) {
        self.read_bytes(bytes);
    }
}

layers::blend_constants!(SculptLayer);

impl SculptLayer {
    /// For edits that no layer of a field can take.
    pub fn automatic() -> Gd<Self> {
        let mut layer = Self::new_gd();
        layer.bind_mut().is_automatic = true;
        layer
    }

    /// Like `duplicate`, without packing and unpacking the edits.
    pub fn copy_of(layer: &Gd<Self>) -> Gd<Self> {
        let mut copy = Self::new_gd();
        copy.set("script", &layer.get("script"));
        for name in stored_properties(layer) {
            if name != BYTES && name != TEXT && name != "script" {
                copy.set(&name, &layer.get(&name));
            }
        }
        peek(layer, |source| {
            let mut own = copy.bind_mut();
            (own.sculpt, own.unread) = (source.sculpt.clone(), source.unread.clone());
            (own.held, own.is_overfull) = (source.held.clone(), source.is_overfull);
            (own.is_automatic, own.anchors) = (source.is_automatic, source.anchors);
        });
        copy
    }

    pub fn sculpt(&self) -> &Sculpt {
        &self.sculpt
    }

    pub fn set_sculpt(&mut self, sculpt: Sculpt) {
        self.sculpt = sculpt;
        self.notifier.notify();
    }

    /// One section, unless it holds the layers of a whole field.
    pub fn sections(&self) -> Vec<Section> {
        if self.holds_a_field() {
            return self.held.clone();
        }
        vec![Section {
            sculpt: self.sculpt.clone(),
            enabled: *self.enabled,
            blend: layers::blend(*self.blend_mode, &mut Problems::default()),
            is_masked: self.mask.is_some(),
            is_automatic: self.is_automatic,
        }]
    }

    pub fn set_sections(&mut self, sections: Vec<Section>) {
        (self.sculpt, self.held, self.is_overfull) = (Sculpt::default(), Vec::new(), false);
        match <[Section; 1]>::try_from(sections) {
            Ok([only]) => {
                if only.blend != layers::blend(*self.blend_mode, &mut Problems::default()) {
                    self.blend_mode.set(only.blend as i32);
                }
                self.sculpt = only.sculpt;
                self.enabled.set(only.enabled);
            }
            Err(sections) => self.held = sections,
        }
        self.notifier.notify();
    }

    pub fn holds_a_field(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn take_held(&mut self) -> Option<Vec<Section>> {
        self.holds_a_field().then(|| std::mem::take(&mut self.held))
    }

    /// Notes that it is in `field`, and with `first` that its methods are to act on that one.
    pub(super) fn join(&self, field: &Arc<FieldState>, first: bool) {
        self.fields.add(Arc::downgrade(field), first);
    }

    /// The fields that it is in.
    pub(super) fn fields(&self) -> impl Iterator<Item = Arc<FieldState>> + use<> {
        let own = self.base().instance_id_unchecked();
        self.fields.living().filter(move |it| it.has_layer(own))
    }

    /// False if it holds data that is damaged or too new.
    pub fn is_readable(&self) -> bool {
        self.unread.is_none()
    }

    /// Whether brushes may change it.
    pub fn is_open(&self) -> bool {
        *self.enabled && self.unread.is_none()
    }

    /// `None` if it is disabled or holds nothing.
    pub fn read(&self, problems: &mut Problems) -> Option<field::SculptLayer> {
        self.notifier.subscribe();
        if let Some(Unread { why, .. }) = self.unread.as_ref().filter(|_| *self.enabled) {
            problems.add(format!("data is passed over, because {why}."));
        }
        (self.is_open() && !self.sculpt.is_empty()).then(|| field::SculptLayer {
            sculpt: self.sculpt.clone(),
            blend: layers::blend(*self.blend_mode, problems),
            mask: layers::read_mask(self.mask.clone(), problems),
        })
    }

    fn apply(
        this: &Gd<Self>,
        source: &str,
        packet: impl FnOnce() -> Result<Packet, StoredError>,
    ) -> Error {
        if !peek(this, Self::is_readable) {
            godot_error!(
                "{source}: this layer holds data that it could not read. Call clear() to give that up."
            );
            return Error::ERR_LOCKED;
        }
        match packet().and_then(|packet| EditStack::with(this, |it| it.apply(packet))) {
            Ok(()) => Error::OK,
            Err(error) => {
                godot_error!("{source}: {error}. Nothing was changed.");
                error_code(&error)
            }
        }
    }
}

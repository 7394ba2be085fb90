use std::io::Write;
use std::path::PathBuf;

use godot::classes::{FileAccess, ProjectSettings};
use godot::global::Error;
use godot::prelude::*;
use terrain_core::field::{self, Sculpt, StoredError};
use terrain_core::space::{Area, MAX_DISTANCE};

use crate::ground::precise_xz;
use crate::problems::Problems;
use crate::settings::{self, Tracked};
use crate::workers;

/// An area that is left out. Not the empty rectangle, which `Rect2.intersection` gives for a miss.
const WHOLE_FIELD: Rect2 = Rect2::new(
    Vector2::splat(-MAX_DISTANCE as f32),
    Vector2::splat(2.0 * MAX_DISTANCE as f32),
);

/// The edits made to a [HeightField] with brushes: height changes, holes and painted ground.
///
/// [method ClipmapTerrain.raise], its like and the editor's toolbar add one on first use. It stores
/// only the tiles that were touched, and lies on top of the maps and noise wherever it stands in
/// [member HeightField.layers], so those can still be changed.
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
    /// A disabled layer is passed over, and takes no new edits.
    #[export]
    #[init(val = Tracked(true))]
    enabled: Tracked<bool>,
    /// How the height changes meet the ground, where there are any. Brushes expect
    /// [constant BLEND_ADD].
    #[export(enum = (Add, Multiply, Min, Max, Replace))]
    blend_mode: Tracked<i32>,
    /// Another layer. Its height, clamped to 0..1, is how much the height changes count.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = super::LAYER_CLASSES)]
    mask: Tracked<Option<Gd<Resource>>>,

    /// The edits, as scenes and resources store them. Not for scripts.
    #[var(get = stored_data, set = restore_data, usage_flags = [STORAGE, INTERNAL])]
    _data: PhantomVar<PackedByteArray>,

    sculpt: Sculpt,
    /// Stored data that is damaged or too new, kept so that saving loses nothing.
    unread: Option<(PackedByteArray, StoredError)>,
    base: Base<Resource>,
}

#[godot_api]
impl SculptLayer {
    /// The edits in `area`, which is in the field's own space, or all of them if it is left out.
    /// They are compressed and checksummed, for a save game or for the network.
    #[func]
    fn to_bytes(&self, #[opt(default = WHOLE_FIELD)] area: Rect2) -> PackedByteArray {
        match (&self.unread, read_area("to_bytes", area)) {
            (_, Err(())) => PackedByteArray::new(),
            (Some((kept, _)), _) => kept.clone(),
            (None, Ok(area)) => {
                let sculpt = &self.sculpt;
                workers::pool().install(|| sculpt.to_bytes(area)).into()
            }
        }
    }

    /// Replaces the edits in the area that [method to_bytes] took `bytes` from. Damaged or newer
    /// data logs an error and changes nothing.
    #[func]
    fn apply_bytes(&mut self, bytes: PackedByteArray) -> Error {
        self.apply("SculptLayer.apply_bytes", bytes.as_slice())
    }

    /// Writes all edits to a file, which is replaced in one step or not at all. An existing file
    /// that [method load_from_file] would refuse is left as it is, with an error.
    #[func]
    fn save_to_file(&self, path: GString) -> Error {
        let old = FileAccess::file_exists(&path).then(|| FileAccess::get_file_as_bytes(&path));
        if let Some(old) = old.filter(|old| !old.is_empty())
            && let Err(error) = Sculpt::check_bytes(old.as_slice())
        {
            godot_error!(
                "{path} was not overwritten, because {error}. Or save under another name."
            );
            return error_code(&error);
        }
        let file = ProjectSettings::singleton().globalize_path(&path);
        match replace_file(file.to_string().into(), self.stored_form().as_slice()) {
            Ok(()) => Error::OK,
            Err(error) => {
                godot_error!("{path} cannot be written: {error}.");
                Error::ERR_FILE_CANT_WRITE
            }
        }
    }

    /// Replaces the edits with those that [method save_to_file] wrote. On failure it logs an error
    /// and changes nothing.
    #[func]
    fn load_from_file(&mut self, path: GString) -> Error {
        if !FileAccess::file_exists(&path) {
            godot_error!("{path}: there is no such file.");
            return Error::ERR_FILE_NOT_FOUND;
        }
        let bytes = FileAccess::get_file_as_bytes(&path);
        self.apply(&path.to_string(), bytes.as_slice())
    }

    /// Removes the edits in `area`, which is in the field's own space, or all if it is left out.
    #[func]
    fn clear(&mut self, #[opt(default = WHOLE_FIELD)] area: Rect2) {
        match read_area("clear", area) {
            Ok(Some(area)) => self.sculpt.clear(area),
            Ok(None) => (self.sculpt, self.unread) = (Sculpt::default(), None),
            Err(()) => {}
        }
        settings::touch();
    }

    /// The edits as they are now, to give to [method restore] for an undo. It takes no time, and no
    /// memory beyond the tiles that are changed afterwards.
    #[func]
    pub fn snapshot(&self) -> Gd<Self> {
        let mut copy = Self::new_gd();
        copy.bind_mut().sculpt = self.sculpt.clone();
        copy
    }

    /// Replaces the edits with those of another layer, such as a [method snapshot].
    #[func(gd_self)]
    fn restore(mut this: Gd<Self>, snapshot: Gd<Self>) {
        let sculpt = snapshot.bind().sculpt.clone();
        this.bind_mut().set_sculpt(sculpt);
    }

    /// How many tiles of 32 by 32 vertices hold edits.
    #[func]
    fn get_tile_count(&self) -> i64 {
        self.sculpt.tile_count() as i64
    }

    #[func(rename = _get_data)]
    fn stored_data(&self) -> PackedByteArray {
        match self.sculpt.is_empty() && self.unread.is_none() {
            true => PackedByteArray::new(),
            false => self.stored_form(),
        }
    }

    #[func(rename = _set_data)]
    fn restore_data(&mut self, bytes: PackedByteArray) {
        (self.sculpt, self.unread) = (Sculpt::default(), None);
        if !bytes.is_empty()
            && let Err(error) = self.decode(bytes.as_slice())
        {
            let path = self.base().get_path();
            godot_error!(
                "SculptLayer {path}: {error}. It reads as empty, and saving keeps the data as it is."
            );
            self.unread = Some((bytes, error));
        }
        settings::touch();
    }
}

super::blend_constants!(SculptLayer);

impl SculptLayer {
    pub fn sculpt(&self) -> &Sculpt {
        &self.sculpt
    }

    pub fn set_sculpt(&mut self, sculpt: Sculpt) {
        self.sculpt = sculpt;
        settings::touch();
    }

    /// Whether brushes may change it.
    pub fn is_open(&self) -> bool {
        *self.enabled && self.unread.is_none()
    }

    /// `None` if it is disabled or holds nothing.
    pub fn read(&self, problems: &mut Problems) -> Option<field::SculptLayer> {
        if let Some((_, error)) = self.unread.as_ref().filter(|_| *self.enabled) {
            problems.add(format!("data is passed over, because {error}."));
        }
        (self.is_open() && !self.sculpt.is_empty()).then(|| field::SculptLayer {
            sculpt: self.sculpt.clone(),
            blend: super::blend(*self.blend_mode, problems),
            mask: super::read_mask(self.mask.clone(), problems, 0),
        })
    }

    fn stored_form(&self) -> PackedByteArray {
        self.to_bytes(WHOLE_FIELD)
    }

    fn decode(&mut self, bytes: &[u8]) -> Result<(), StoredError> {
        let sculpt = &mut self.sculpt;
        workers::pool().install(|| sculpt.apply_bytes(bytes))
    }

    fn apply(&mut self, source: &str, bytes: &[u8]) -> Error {
        if self.unread.is_some() {
            godot_error!(
                "{source}: this layer holds data that it could not read. Call clear() to give that up."
            );
            return Error::ERR_LOCKED;
        }
        if let Err(error) = self.decode(bytes) {
            godot_error!("{source}: {error}. Nothing was changed.");
            return error_code(&error);
        }
        settings::touch();
        Error::OK
    }
}

fn error_code(error: &StoredError) -> Error {
    match error {
        StoredError::Foreign | StoredError::Newer(_) => Error::ERR_FILE_UNRECOGNIZED,
        StoredError::Damaged => Error::ERR_FILE_CORRUPT,
        StoredError::OtherGrid { .. } | StoredError::Full => Error::ERR_INVALID_DATA,
    }
}

/// `None` stands for everything.
fn read_area(method: &str, area: Rect2) -> Result<Option<Area>, ()> {
    if !area.is_finite() {
        godot_error!("SculptLayer.{method}: area is {area}, but must be finite.");
        return Err(());
    }
    if area.size == Vector2::ZERO {
        return Ok(Some(Area::NOWHERE));
    }
    let [min, size] = [area.abs().position, area.abs().size].map(precise_xz);
    let max = min + size;
    Ok((area != WHOLE_FIELD).then_some(Area { min, max }))
}

fn replace_file(path: PathBuf, bytes: &[u8]) -> std::io::Result<()> {
    let draft = path.with_added_extension("tmp");
    let mut file = std::fs::File::create(&draft)?;
    let written = file.write_all(bytes).and_then(|()| file.sync_all());
    drop(file);
    written
        .and_then(|()| std::fs::rename(&draft, path))
        .inspect_err(|_| drop(std::fs::remove_file(&draft)))
}

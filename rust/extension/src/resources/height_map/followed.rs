//! The file that a map follows, in place of storing its samples.
//!
//! It is named by UID and path, not held as a texture. A texture would take video memory, and a
//! scene loses a dependency that is missing when it is saved.

use std::sync::{Arc, Weak};
use std::time::SystemTime;

use godot::classes::{Engine, FileAccess, ProjectSettings, ResourceLoader, ResourceUid};
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_formats::{Error, Result, sources};

use super::files::{self, GodotFiles};
use super::imported::{self, Record};
use super::{HeightMap, Heights, image};

static SHARED: Mutex<Shared> = Mutex::new(Shared {
    heights: Vec::new(),
    followers: Vec::new(),
});

struct Shared {
    /// So that a hundred stamps of one file read it once, and hold it once.
    heights: Vec<(Version, Weak<Heights>)>,
    /// Kept only in the editor.
    followers: Vec<InstanceId>,
}

/// Has every map in the editor read its file again if that has changed.
pub fn refresh_all() {
    let followers = {
        let followers = &mut SHARED.lock().followers;
        followers.retain(|map| map.lookup_validity());
        followers.clone()
    };
    for follower in followers {
        if let Ok(mut map) = Gd::<HeightMap>::try_from_instance_id(follower) {
            map.bind_mut().refresh();
        }
    }
}

pub struct Followed {
    /// As scenes store it: `path`, and where there is one, `uid`, a `pixel_size` that replaces the
    /// file's, and the `encoding` of a texture. Other keys are saved back as they came.
    stored: VarDictionary,
    /// The last version that was tried, so that each failure is reported once.
    version: Option<Version>,
    heights: Option<Arc<Heights>>,
}

impl Followed {
    pub fn new(follower: InstanceId, stored: &VarDictionary) -> Self {
        if Engine::singleton().is_editor_hint() {
            let followers = &mut SHARED.lock().followers;
            if !followers.contains(&follower) {
                followers.push(follower);
            }
        }
        Self {
            stored: stored.duplicate_shallow(),
            version: None,
            heights: None,
        }
    }

    pub fn stored(&self) -> VarDictionary {
        let mut stored = self.stored.duplicate_shallow();
        stored.set("path", self.path());
        stored
    }

    /// Where the file is now. Its UID finds it after a move.
    pub fn path(&self) -> String {
        let text = |key: &str| self.stored.get(key).unwrap_or_default().to_string();
        Some(files::resolve(&GString::from(&text("uid"))))
            .filter(|it| FileAccess::file_exists(it) || Record::of(it).is_some())
            .unwrap_or_else(|| text("path"))
    }

    pub fn pixel_size(&self) -> Option<Vector2> {
        let size: Vector2 = self.stored.get("pixel_size")?.try_to().ok()?;
        super::is_pixel_size(size).then_some(size)
    }

    pub fn set_pixel_size(&mut self, size: Vector2) {
        if (self.heights.as_ref()).is_some_and(|file| file.pixel_size == size) {
            self.stored.remove("pixel_size");
        } else {
            self.stored.set("pixel_size", size);
        }
    }

    /// The file's heights, if it has changed since the last call. A failure is logged.
    pub fn read_if_changed(&mut self) -> Option<Arc<Heights>> {
        let path = self.path();
        self.stored.set("path", path.as_str());
        if let Some(uid) = uid_of(&path) {
            self.stored.set("uid", &uid);
        }
        let version = Version::of(&path, self.stored.get("encoding"));
        if self.version.replace(version.clone()).as_ref() == Some(&version) {
            return None;
        }
        let heights = read_once(version).inspect_err(|error| {
            godot_error!(
                "{path}: {error}. A HeightMap follows this file. Restore it, or assign another."
            );
        });
        Some(self.heights.insert(heights.ok()?).clone())
    }
}

fn uid_of(path: &str) -> Option<GString> {
    let uid = ResourceLoader::singleton().get_resource_uid(path);
    (uid >= 0).then(|| ResourceUid::singleton().id_to_text(uid))
}

/// Differs when reading a path may give other heights.
#[derive(Clone, PartialEq)]
struct Version {
    path: String,
    options: Option<String>,
    encoding: Option<String>,
    /// Times and lengths, from the system because Godot's are whole seconds. A pack has none.
    files: Vec<Option<(SystemTime, u64)>>,
}

impl Version {
    fn of(path: &str, encoding: Option<Variant>) -> Self {
        let state = |source: &String| {
            let source = ProjectSettings::singleton().globalize_path(source);
            let file = std::fs::metadata(source.to_string()).ok()?;
            Some((file.modified().ok()?, file.len()))
        };
        let record = Record::of(path);
        let options = record.as_ref().and_then(Record::options);
        // The Import dock has the last word.
        let has_options = record.is_some_and(|it| it.importer() == imported::IMPORTER);
        Self {
            encoding: encoding.filter(|_| !has_options).map(|it| it.to_string()),
            path: path.into(),
            options: options.map(|options| options.to_variant().to_string()),
            files: sources(&GodotFiles, path).iter().map(state).collect(),
        }
    }
}

fn read_once(version: Version) -> Result<Arc<Heights>> {
    let known = {
        let known = &mut SHARED.lock().heights;
        known.retain(|(_, heights)| heights.strong_count() > 0);
        let same = known.iter().find(|(other, _)| *other == version);
        same.and_then(|(_, heights)| heights.upgrade())
    };
    if let Some(heights) = known {
        return Ok(heights);
    }
    let path = &version.path;
    let map = if image::is_picture(path) {
        HeightMap::create(path, image::read_picture(path)?)
    } else {
        let mut options = VarDictionary::new();
        if let Some(encoding) = &version.encoding {
            options.set("encoding", encoding.as_str());
        }
        imported::load(path, &options.upcast_any_dictionary())?
    };
    let heights = map.bind().heights().map(Arc::new).ok_or(Error::Empty)?;
    SHARED
        .lock()
        .heights
        .push((version, Arc::downgrade(&heights)));
    Ok(heights)
}

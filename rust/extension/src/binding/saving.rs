//! Replaces a file in one step or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

use godot::classes::ProjectSettings;
use godot::prelude::*;

/// Has `write` fill a file beside `path`, and renames that. It bypasses Godot, whose rename on
/// Windows first deletes the old file.
pub fn replace_file<E: From<io::Error>>(
    path: &GString,
    write: impl FnOnce(&mut BufWriter<File>) -> Result<(), E>,
) -> Result<(), E> {
    let path = PathBuf::from(
        ProjectSettings::singleton()
            .globalize_path(path)
            .to_string(),
    );
    // Threads and processes may save to one path at once.
    static SAVES: AtomicU64 = AtomicU64::new(0);
    let turn = SAVES.fetch_add(1, Ordering::Relaxed);
    let draft = path.with_added_extension(format!("{}-{turn}.tmp", std::process::id()));
    let file = File::create(&draft)
        .map_err(because("its folder does not exist or cannot be written to"))?;
    let finish = || {
        let mut file = BufWriter::with_capacity(1 << 18, file);
        write(&mut file)?;
        file.into_inner().map_err(io::Error::from)?.sync_all()?;
        let renamed = rename(&draft, &path);
        Ok(renamed.map_err(because("what is at that path cannot be replaced"))?)
    };
    finish().inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Windows refuses while another program has either file open, as a virus scanner or an indexer
/// does for a moment after each write. So there it tries again for about a second.
fn rename(from: &Path, to: &Path) -> io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let is_in_use = |error: &io::Error| {
        cfg!(windows)
            && matches!(
                error.raw_os_error(),
                Some(ACCESS_DENIED | SHARING_VIOLATION)
            )
    };
    for _ in 0..50 {
        match fs::rename(from, to) {
            Err(error) if is_in_use(&error) => thread::sleep(Duration::from_millis(20)),
            result => return result,
        }
    }
    fs::rename(from, to)
}

fn because(cause: &str) -> impl FnOnce(io::Error) -> io::Error {
    move |error| io::Error::other(format!("{cause} ({})", error.kind()))
}

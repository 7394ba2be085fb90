//! Zip files, in memory.

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::{Context, Result};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// No entry has a time of its own, so the same files give the same bytes.
pub fn pack(entries: impl IntoIterator<Item = (String, Vec<u8>)>) -> Result<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(name, SimpleFileOptions::default())?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

pub fn unpack(zip: &[u8], folder: &Path) -> Result<()> {
    let unpacked = ZipArchive::new(Cursor::new(zip)).and_then(|mut zip| zip.extract(folder));
    unpacked.with_context(|| format!("cannot unpack into {}", folder.display()))
}

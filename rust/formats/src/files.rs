//! Where files come from, and the parts of their paths.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use crate::error::Result;

/// An open file.
pub trait Source: Read + Seek {}

impl<T: Read + Seek> Source for T {}

/// Where files come from: a disk, a game's pack or memory. Paths are separated by `/`.
pub trait Files {
    fn open(&self, path: &str) -> io::Result<Box<dyn Source + '_>>;

    /// The names of the files in a folder, whose path is empty or ends in `/`.
    fn list(&self, folder: &str) -> Vec<String>;
}

/// The machine's own file system.
pub struct Disk;

impl Files for Disk {
    fn open(&self, path: &str) -> io::Result<Box<dyn Source + '_>> {
        Ok(Box::new(std::fs::File::open(path)?))
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(format!("{folder}."))
            .into_iter()
            .flatten();
        entries
            .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
            .collect()
    }
}

pub(crate) struct Input<'a> {
    pub reader: BufReader<Box<dyn Source + 'a>>,
    pub length: usize,
}

impl<'a> Input<'a> {
    pub fn open(files: &'a dyn Files, path: &str) -> Result<Self> {
        let mut source = files.open(path)?;
        let length = usize::try_from(source.seek(SeekFrom::End(0))?).unwrap_or(usize::MAX);
        source.rewind()?;
        Ok(Self::new(source, length))
    }

    pub fn new(source: Box<dyn Source + 'a>, length: usize) -> Self {
        let reader = BufReader::with_capacity(1 << 16, source);
        Self { reader, length }
    }
}

/// The extension of a path, in lower case.
pub fn extension_of(path: &str) -> String {
    let extension = split_path(path).1.rsplit_once('.').map(|(_, it)| it);
    extension.unwrap_or_default().to_ascii_lowercase()
}

/// The folder, with its last separator, and the name.
pub fn split_path(path: &str) -> (&str, &str) {
    path.split_at(path.rfind(['/', '\\']).map_or(0, |index| index + 1))
}

pub(crate) fn without_extension(path: &str) -> &str {
    let (folder, name) = split_path(path);
    &path[..folder.len() + name.rfind('.').unwrap_or(name.len())]
}

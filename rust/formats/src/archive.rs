//! A grid and its sidecars in a ZIP or gzip archive.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::error::{Error, Result, refuse};
use crate::files::{Files, Input, Source, split_path, without_extension};
use crate::grid::Grid;
use crate::kind::Kind;
use crate::options::Options;
use crate::{DEFLATE_RATIO, is_height_file, sidecar};

/// The most that a grid may unpack to.
const MAX_BYTES: u64 = 512 << 20;

/// An archive's grid in memory, as files that the other readers can open.
pub(crate) struct Unpacked<'a> {
    /// The grid is the first.
    members: Vec<(String, Vec<u8>)>,
    /// Where the sidecars of a gzip lie.
    around: Option<&'a dyn Files>,
}

impl Files for Unpacked<'_> {
    fn open(&self, path: &str) -> io::Result<Box<dyn Source + '_>> {
        match (self.members.iter().find(|it| it.0 == path), self.around) {
            (Some((_, bytes)), _) => Ok(Box::new(Cursor::new(bytes))),
            (None, Some(files)) => files.open(path),
            (None, None) => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }
}

impl From<ZipError> for Error {
    fn from(error: ZipError) -> Self {
        Self::Invalid(match error {
            ZipError::Io(error) => return error.into(),
            ZipError::InvalidArchive(why) => {
                format!("the ZIP archive is damaged or cut short ({why}). Download it again")
            }
            other => format!("the ZIP archive cannot be opened here ({other}). Unpack it first"),
        })
    }
}

impl<'a> Unpacked<'a> {
    pub fn zip(input: &mut Input) -> Result<Self> {
        let mut archive = ZipArchive::new(&mut input.reader)?;
        let names = archive.file_names().map(|name| Ok(name?.into_owned()));
        let names = names.collect::<Result<Vec<_>>>()?;
        let grid = only_grid(&names)?;
        let mut members = Vec::new();
        let sidecars = sidecar::names(grid).into_iter();
        for (wanted, limit) in [(grid.into(), MAX_BYTES)]
            .into_iter()
            .chain(sidecars.map(|name| (name, sidecar::MAX_BYTES)))
        {
            let Some(index) = names.iter().position(|it| it.eq_ignore_ascii_case(&wanted)) else {
                continue;
            };
            let member = archive.by_index(index)?;
            let size = member.size();
            if size > limit {
                return Err(too_large(&wanted, limit));
            }
            let bytes = inflate(member, size, size)?;
            let bytes = bytes.ok_or_else(|| damaged(format!("{wanted} is longer than it says")))?;
            members.push((wanted, bytes));
        }
        Ok(Self {
            members,
            around: None,
        })
    }

    pub fn gzip(input: &mut Input, files: &'a dyn Files, path: &str) -> Result<Self> {
        let inner = without_extension(path);
        if !is_height_file(inner) {
            refuse!(
                "its name does not say which kind of height file it holds, as N44W072.hgt.gz does. \
                 Rename or unpack it"
            );
        }
        // The last four bytes are the size, unless it is over 4 GiB or the file is cut or joined.
        let mut last = [0; 4];
        input
            .reader
            .seek(SeekFrom::Start(input.length.saturating_sub(4) as u64))?;
        input.reader.read_exact(&mut last)?;
        input.reader.rewind()?;
        let size = u64::from(u32::from_le_bytes(last));
        let likely = size.min(input.length.saturating_mul(DEFLATE_RATIO) as u64);
        let mut stream = MultiGzDecoder::new(&mut input.reader);
        let bytes = if size > MAX_BYTES {
            // Only to tell a cut file from a large one, so nothing is kept.
            io::copy(&mut stream.take(MAX_BYTES), &mut io::sink()).map_err(unreadable)?;
            None
        } else {
            inflate(&mut stream, likely, MAX_BYTES)?
        };
        let bytes = bytes.ok_or_else(|| too_large(split_path(inner).1, MAX_BYTES))?;
        Ok(Self {
            members: vec![(inner.into(), bytes)],
            around: Some(files),
        })
    }

    pub fn read(
        &self,
        options: &Options,
        read_file: fn(&dyn Files, &str, &Options) -> Result<Grid>,
    ) -> Result<Grid> {
        let path = &self.members[0].0;
        let name = split_path(path).1;
        read_file(self, path, options).map_err(|why| Error::Invalid(format!("{name} in it: {why}")))
    }
}

fn only_grid(names: &[String]) -> Result<&str> {
    // macOS adds a "._" file for each one.
    let is_grid = |name: &&str| is_height_file(name) && !split_path(name).1.starts_with("._");
    let mut grids: Vec<&str> = names.iter().map(String::as_str).filter(is_grid).collect();
    let is_preview = |name: &&str| matches!(Kind::of(name), Ok(Kind::Png | Kind::Webp));
    if !grids.iter().all(is_preview) {
        grids.retain(|name| !is_preview(name));
    }
    let listed = |names: &[&str]| match names {
        [a, b, c, _, ..] => format!("{a}, {b}, {c} and more"),
        _ => names.join(", "),
    };
    match grids[..] {
        [grid] => Ok(grid),
        [] => {
            let names: Vec<&str> = names.iter().map(String::as_str).take(4).collect();
            refuse!("the archive holds no height file, only {}", listed(&names))
        }
        _ => refuse!(
            "the archive holds {} height files ({}). Unpack it, and give each that you want a layer",
            grids.len(),
            listed(&grids)
        ),
    }
}

/// `None` if there is more than `limit`. Reading past the end makes the decoder check its sum.
fn inflate(mut stream: impl Read, likely: u64, limit: u64) -> Result<Option<Vec<u8>>> {
    let mut bytes = Vec::new();
    let reserved = bytes.try_reserve_exact(likely as usize);
    reserved.map_err(|error| unreadable(error.into()))?;
    let mut first = stream.by_ref().take(limit);
    first.read_to_end(&mut bytes).map_err(unreadable)?;
    let more = stream.read(&mut [0]).map_err(unreadable)?;
    Ok((more == 0).then_some(bytes))
}

fn too_large(name: &str, limit: u64) -> Error {
    Error::Invalid(format!(
        "{name} in it unpacks to more than the limit of {} MiB for an archive. Unpack it first",
        limit >> 20
    ))
}

fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof => Error::CutShort,
        io::ErrorKind::OutOfMemory => {
            Error::Invalid("there is not enough memory to unpack the archive".into())
        }
        _ => damaged(error),
    }
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("the archive is damaged ({why}). Download it again"))
}

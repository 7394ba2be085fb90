//! A grid and its sidecars in a ZIP or gzip archive.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;
use zip::result::ZipError;

use crate::error::{Error, Result, refuse};
use crate::files::{Files, Input, Source, extension_of, split_path, without_extension};
use crate::grid::Grid;
use crate::kind::Kind;
use crate::memory::reserved;
use crate::options::Options;
use crate::{DEFLATE_RATIO, is_height_file, sidecar};

/// The most that a grid may unpack to.
const MAX_BYTES: u64 = 512 << 20;

/// The extensions of what may lie beside a picture of heights: texts and sidecars.
const NOTES: [&str; 13] = [
    "", "txt", "md", "pdf", "html", "json", "xml", "prj", "wld", "pgw", "pngw", "wpw", "msk",
];

/// The sidecars in a zip.
struct Members(Vec<(String, Vec<u8>)>);

impl Files for Members {
    fn open(&self, path: &str) -> io::Result<Box<dyn Source + '_>> {
        let member = self.0.iter().find(|it| it.0 == path);
        Ok(Box::new(Cursor::new(
            &member.ok_or(io::ErrorKind::NotFound)?.1,
        )))
    }

    fn list(&self, _folder: &str) -> Vec<String> {
        Vec::new()
    }
}

/// A decoder as a source, for readers that never seek.
struct Stream<R>(R);

impl<R: Read> Read for Stream<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R> Seek for Stream<R> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::NotSeekable.into())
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

pub(crate) fn read_zip(input: &mut Input, options: &Options) -> Result<Grid> {
    let mut archive = ZipArchive::new(&mut input.reader)?;
    let names = archive.file_names().map(|name| Ok(name?.into_owned()));
    let names = names.collect::<Result<Vec<_>>>()?;
    let path = only_grid(&names)?;
    let mut sidecars = Members(Vec::new());
    for name in sidecar::names(path) {
        if let Some(index) = names.iter().position(|it| it.eq_ignore_ascii_case(&name)) {
            let bytes = inflate(archive.by_index(index)?, 0, sidecar::MAX_BYTES)?;
            let bytes = bytes.ok_or_else(|| too_large(&name, sidecar::MAX_BYTES))?;
            sidecars.0.push((name, bytes));
        }
    }
    let index = names.iter().position(|it| it == path);
    let member = archive.by_index(index.ok_or(ZipError::FileNotFound)?)?;
    let (size, files) = (member.size(), &sidecars);
    let grid = Member {
        path,
        files,
        options,
    };
    if size > MAX_BYTES {
        Err(too_large(path, MAX_BYTES))
    } else if grid.is_read_in_order() {
        grid.stream(member, size)
    } else {
        grid.read(inflate(member, size, size)?.ok_or_else(longer_than_declared)?)
    }
}

pub(crate) fn read_gzip(
    input: &mut Input,
    files: &dyn Files,
    path: &str,
    options: &Options,
) -> Result<Grid> {
    let path = without_extension(path);
    if !is_height_file(path) {
        refuse!(
            "its name does not say which kind of height file it holds, as N44W072.hgt.gz does. \
             Rename or unpack it"
        );
    }
    // The last four bytes are the size, unless it is over 4 GiB or the file is cut or joined.
    let (mut last, reader) = ([0; 4], &mut input.reader);
    reader.seek(SeekFrom::Start(input.length.saturating_sub(4) as u64))?;
    reader.read_exact(&mut last)?;
    reader.rewind()?;
    let size = u64::from(u32::from_le_bytes(last));
    if size > MAX_BYTES {
        // Only to tell a cut file from a large one, so nothing is kept.
        let mut start = MultiGzDecoder::new(reader).take(MAX_BYTES);
        io::copy(&mut start, &mut io::sink()).map_err(unreadable)?;
        return Err(too_large(path, MAX_BYTES));
    }
    let grid = Member {
        path,
        files,
        options,
    };
    let likely = size.min(input.length.saturating_mul(DEFLATE_RATIO) as u64);
    if grid.is_read_in_order()
        && let Ok(grid) = grid.stream(MultiGzDecoder::new(&mut *reader), likely)
    {
        return Ok(grid);
    }
    reader.rewind()?;
    let bytes = inflate(MultiGzDecoder::new(reader), likely, MAX_BYTES)?;
    grid.read(bytes.ok_or_else(|| too_large(path, MAX_BYTES))?)
}

/// The grid in an archive.
struct Member<'a> {
    path: &'a str,
    /// Where its sidecars are.
    files: &'a dyn Files,
    options: &'a Options,
}

impl Member<'_> {
    /// Whether its reader never seeks. Such a grid is streamed, and is not in memory twice.
    fn is_read_in_order(&self) -> bool {
        matches!(Kind::of(self.path), Ok(Kind::Hgt | Kind::Bands))
    }

    fn stream(&self, mut decoder: impl Read, size: u64) -> Result<Grid> {
        let source = Box::new(Stream(decoder.by_ref().take(size)));
        let mut input = Input::new(source, size as usize);
        let grid = self.read_from(&mut input)?;
        // The decoder checks its sum at the end.
        io::copy(&mut input.reader, &mut io::sink()).map_err(unreadable)?;
        drop(input);
        match decoder.read(&mut [0]).map_err(unreadable)? {
            0 => Ok(grid),
            _ => Err(longer_than_declared()),
        }
    }

    fn read(&self, bytes: Vec<u8>) -> Result<Grid> {
        let length = bytes.len();
        self.read_from(&mut Input::new(Box::new(Cursor::new(bytes)), length))
    }

    fn read_from(&self, input: &mut Input) -> Result<Grid> {
        crate::read_input(input, self.files, self.path, self.options).map_err(|why| match why {
            Error::Io(error) => unreadable(error),
            _ => Error::Invalid(format!("{} in it: {why}", split_path(self.path).1)),
        })
    }
}

fn only_grid(names: &[String]) -> Result<&str> {
    // macOS adds hidden files.
    let is_file =
        |name: &&str| !split_path(name).1.is_empty() && !split_path(name).1.starts_with('.');
    let names: Vec<&str> = names.iter().map(String::as_str).filter(is_file).collect();
    let mut grids: Vec<&str> = names
        .iter()
        .copied()
        .filter(|it| is_height_file(it))
        .collect();
    // A picture beside other data, even of a kind that cannot be read, is its preview.
    let is_picture = |name: &str| matches!(Kind::of(name), Ok(Kind::Png | Kind::Webp));
    let is_note = |name: &str| NOTES.contains(&extension_of(name).as_str());
    if !names.iter().all(|name| is_picture(name) || is_note(name)) {
        grids.retain(|name| !is_picture(name));
    }
    let listed = |names: &[&str]| match names {
        [a, b, c, _, ..] => format!("{a}, {b}, {c} and more"),
        _ => names.join(", "),
    };
    match grids[..] {
        [grid] => Ok(grid),
        [] => refuse!(
            "the archive holds no height file that can be read, only {}. Unpack it, and convert \
             its data with `gdal_translate FILE heights.tif`",
            listed(&names)
        ),
        _ => refuse!(
            "the archive holds {} height files ({}). Unpack it, and give each that you want a layer",
            grids.len(),
            listed(&grids)
        ),
    }
}

/// `None` if there is more than `limit`. Reading past the end makes the decoder check its sum.
fn inflate(mut stream: impl Read, likely: u64, limit: u64) -> Result<Option<Vec<u8>>> {
    let mut bytes = reserved(likely as usize)?;
    let mut first = stream.by_ref().take(limit);
    first.read_to_end(&mut bytes).map_err(unreadable)?;
    let more = stream.read(&mut [0]).map_err(unreadable)?;
    Ok((more == 0).then_some(bytes))
}

fn longer_than_declared() -> Error {
    damaged("it holds more than it declares")
}

fn too_large(path: &str, limit: u64) -> Error {
    let name = split_path(path).1;
    Error::Invalid(format!(
        "{name} in it unpacks to more than the limit of {} MiB for an archive. Unpack it first",
        limit >> 20
    ))
}

fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::UnexpectedEof | io::ErrorKind::OutOfMemory => error.into(),
        _ => damaged(error),
    }
}

fn damaged(why: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("the archive is damaged ({why}). Download it again"))
}

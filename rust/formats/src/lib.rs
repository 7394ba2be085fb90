//! Reads and writes height files, with no engine in sight.
//!
//! The crates that decode pictures are slow to build, so they are kept out of `terrain_core`.
//! Every reader checks a file's claims against the limits and its length before it allocates.

mod asc;
mod colour;
mod error;
mod exr_file;
mod geo;
mod geotiff;
mod grid;
mod options;
mod png_file;
mod raw;
mod save;
pub mod stored;
mod text;
mod tiff_file;
mod tiles;
mod voids;
mod xyz;

use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::panic::{AssertUnwindSafe, catch_unwind};

use error::refuse;
pub use error::{Error, Result};
use grid::Grid;
pub use grid::Loaded;
pub use options::{Encoding, Options, SampleType};
pub use save::Output;
pub use terrain_core::raster::Samples;
use terrain_core::raster::sample_count;
pub use tiles::is_first_tile;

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

/// The most that deflate can shrink data.
const DEFLATE_RATIO: usize = 1032;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Png,
    Exr,
    Tiff,
    Hgt,
    Asc,
    Xyz,
    Raw(SampleType),
}

const KINDS: [(&str, Kind); 11] = [
    ("png", Kind::Png),
    ("exr", Kind::Exr),
    ("tif", Kind::Tiff),
    ("tiff", Kind::Tiff),
    ("asc", Kind::Asc),
    ("xyz", Kind::Xyz),
    ("hgt", Kind::Hgt),
    ("raw", Kind::Raw(SampleType::Auto)),
    ("r8", Kind::Raw(SampleType::U8)),
    ("r16", Kind::Raw(SampleType::U16)),
    ("r32", Kind::Raw(SampleType::F32)),
];

const TIFF: &str = "a TIFF. Rename it to .tif";

/// How files begin, with what they then are and the kind that reads them.
const SIGNATURES: [(&[u8], &str, Option<Kind>); 9] = [
    (
        b"\x89PNG\r\n\x1a\n",
        "a PNG. Rename it to .png",
        Some(Kind::Png),
    ),
    (b"v/1\x01", "an EXR. Rename it to .exr", Some(Kind::Exr)),
    (b"II*\0", TIFF, Some(Kind::Tiff)),
    (b"MM\0*", TIFF, Some(Kind::Tiff)),
    (b"II+\0", TIFF, Some(Kind::Tiff)),
    (b"MM\0+", TIFF, Some(Kind::Tiff)),
    (
        b"\xff\xd8\xff\xe0",
        "a JPEG, which cannot hold heights well. Export a 16-bit PNG",
        None,
    ),
    (
        b"version https://git-lfs",
        "a Git LFS pointer. Run `git lfs pull`",
        None,
    ),
    (b"PK\x03\x04", "a ZIP archive. Unpack it", None),
];

/// The extensions that [`load`] knows, in lower case.
pub fn extensions() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|(extension, _)| *extension)
}

/// Whether [`load`] knows the extension of a path.
pub fn is_height_file(path: &str) -> bool {
    let extension = extension_of(path);
    extensions().any(|known| known == extension)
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

/// Reads the height file at `path`, of the kind that its extension names. The first tile of a
/// set brings the whole set.
pub fn load(files: &dyn Files, path: &str, options: &Options) -> Result<Loaded> {
    // The decoders are other people's code, fed with anybody's files.
    let read = AssertUnwindSafe(|| match tiles::set_of(files, path) {
        set if set.len() > 1 && !options.single_tile => {
            tiles::read(&set, |tile| read_file(files, tile, options))
        }
        _ => read_file(files, path, options),
    });
    catch_unwind(read)
        .unwrap_or(Err(Error::DecoderPanicked))?
        .finish(options)
}

/// Makes a map of 8-bit RGBA pixels that are already in memory, as [`load`] would of their file.
pub fn from_rgba(width: usize, pixels: &[u8], options: &Options) -> Result<Loaded> {
    let height = (pixels.len() / 4).checked_div(width).unwrap_or(0);
    let mut rows = colour::Rows::new(sample_count(width, height)?, 4, options.encoding)?;
    pixels
        .chunks_exact(width * 4)
        .for_each(|row| rows.push(row));
    rows.finish(width, height).finish(options)
}

/// Makes a map of samples that are already in memory, filling any that are not finite.
pub fn from_samples(
    width: usize,
    height: usize,
    samples: Samples,
    options: &Options,
) -> Result<Loaded> {
    colour::require_plain(options.encoding)?;
    Grid::new(width, height, samples).finish(options)
}

/// The files that [`load`] reads for `path`, itself included.
pub fn sources(files: &dyn Files, path: &str) -> Vec<String> {
    let mut paths: Vec<String> = tiles::set_of(files, path).into_values().collect();
    if paths.is_empty() {
        paths.push(path.into());
    }
    let projections = paths.iter().map(|path| projection_path(path));
    let projections: Vec<String> = projections.filter(|it| files.open(it).is_ok()).collect();
    paths.extend(projections);
    paths
}

/// Whether a picture is of a kind made for heights: a 16-bit grey PNG or a one-channel EXR.
pub fn is_deep_grey(files: &dyn Files, path: &str) -> bool {
    Input::open(files, path).is_ok_and(|mut input| match extension_of(path).as_str() {
        "png" => png_file::is_deep_grey(&mut input),
        "exr" => exr_file::is_one_channel(&mut input),
        _ => false,
    })
}

struct Input<'a> {
    reader: BufReader<Box<dyn Source + 'a>>,
    length: usize,
}

impl<'a> Input<'a> {
    fn open(files: &'a dyn Files, path: &str) -> Result<Self> {
        let mut source = files.open(path)?;
        let length = usize::try_from(source.seek(SeekFrom::End(0))?).unwrap_or(usize::MAX);
        source.rewind()?;
        let reader = BufReader::with_capacity(1 << 16, source);
        Ok(Self { reader, length })
    }
}

fn read_file(files: &dyn Files, path: &str, options: &Options) -> Result<Grid> {
    let extension = extension_of(path);
    let Some(&(_, kind)) = KINDS.iter().find(|(known, _)| *known == extension) else {
        let known = extensions().collect::<Vec<_>>().join(", ");
        refuse!("\".{extension}\" is not a kind of height file. These are: {known}");
    };
    let input = &mut Input::open(files, path)?;
    check_signature(input.reader.fill_buf()?, kind, &extension)?;
    if !matches!(kind, Kind::Png | Kind::Tiff) {
        colour::require_plain(options.encoding)?;
    }
    match kind {
        Kind::Png => png_file::read(input, options.encoding),
        Kind::Exr => exr_file::read(input),
        Kind::Tiff => tiff_file::read(input, options.encoding),
        Kind::Hgt => raw::read_hgt(input, split_path(path).1),
        Kind::Asc => asc::read(input, unit_beside(files, path)),
        Kind::Xyz => xyz::read(input, unit_beside(files, path)),
        Kind::Raw(usual) => raw::read(input, usual, options),
    }
}

fn projection_path(path: &str) -> String {
    format!(
        "{}.prj",
        path.rsplit_once('.').map_or(path, |(stem, _)| stem)
    )
}

fn unit_beside(files: &dyn Files, path: &str) -> geo::Unit {
    let text = files
        .open(&projection_path(path))
        .and_then(io::read_to_string);
    geo::Unit::from_projection(&text.unwrap_or_default())
}

fn check_signature(start: &[u8], kind: Kind, extension: &str) -> Result<()> {
    if start.is_empty() {
        return Err(Error::Empty);
    }
    let mut own = SIGNATURES.iter().filter(|it| it.2 == Some(kind)).peekable();
    match SIGNATURES.iter().find(|it| start.starts_with(it.0)) {
        Some(&(_, _, found)) if found == Some(kind) => Ok(()),
        Some((_, what, _)) => refuse!("it is named .{extension} but is {what}"),
        None if own.peek().is_none() => Ok(()),
        None if own.any(|it| it.0.starts_with(start)) => Err(Error::CutShort),
        None => refuse!("it is named .{extension} but does not begin as such a file does"),
    }
}

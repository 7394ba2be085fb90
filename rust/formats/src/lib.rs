//! Reads and writes height files, with no engine in sight.
//!
//! The crates that decode pictures are slow to build, so they are kept out of `terrain_core`.
//! Every reader checks a file's claims against the limits and its length before it allocates.

mod archive;
mod asc;
mod bands;
mod byte_order;
mod colour;
mod crs;
mod error;
mod exr_file;
mod files;
mod georeference;
mod geotiff;
mod grid;
mod hgt;
mod kind;
mod memory;
mod options;
mod png_file;
mod raw;
mod save;
mod sidecar;
pub mod stored;
mod text;
mod tiff_file;
mod tiles;
mod voids;
mod webp_file;
mod xyz;

use std::io::BufRead;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use error::{Error, Result};
use files::Input;
pub use files::{Disk, Files, Source, extension_of, split_path};
use georeference::Georeference;
use grid::Grid;
pub use grid::Loaded;
use kind::Kind;
pub use kind::{extensions, is_archive, is_height_file};
pub use options::{Encoding, Options, SampleType};
pub use save::Output;
use sidecar::Sidecars;
pub use sidecar::is_header;
pub use terrain_core::raster::Samples;
use terrain_core::raster::sample_count;
pub use tiles::is_first_tile;

/// The most that deflate can shrink data.
const DEFLATE_RATIO: usize = 1032;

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
    let sidecars = paths.iter().flat_map(|path| sidecar::paths(files, path));
    paths.extend(sidecars.collect::<Vec<_>>());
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

fn read_file(files: &dyn Files, path: &str, options: &Options) -> Result<Grid> {
    Kind::of(path)?;
    read_input(&mut Input::open(files, path)?, files, path, options)
}

/// `files` holds the sidecars of `path`.
fn read_input(input: &mut Input, files: &dyn Files, path: &str, options: &Options) -> Result<Grid> {
    let kind = Kind::of(path)?;
    kind.check_signature(input.reader.fill_buf()?, &extension_of(path))?;
    if !kind.is_archive() && !matches!(kind, Kind::Png | Kind::Webp | Kind::Tiff) {
        colour::require_plain(options.encoding)?;
    }
    let beside = &Sidecars::read(files, path)?;
    let picture = |mut grid: Grid| {
        let said = beside.around(Georeference::default());
        said.apply(&mut grid, options.encoding.is_elevation())?;
        Ok::<_, Error>(grid)
    };
    // Options that describe the samples overrule a header.
    let is_described =
        options.width.is_some() || options.sample_type != SampleType::Auto || options.big_endian;
    let mut grid = match (kind, &beside.header) {
        (Kind::Zip, _) => archive::read_zip(input, options)?,
        (Kind::Gzip, _) => archive::read_gzip(input, files, path, options)?,
        (Kind::Png, _) => picture(png_file::read(input, options.encoding)?)?,
        (Kind::Webp, _) => picture(webp_file::read(input, options.encoding)?)?,
        (Kind::Exr, _) => exr_file::read(input)?,
        (Kind::Tiff, _) => tiff_file::read(input, options.encoding, beside)?,
        (Kind::Hgt, _) => hgt::read(input, split_path(path).1)?,
        (Kind::Asc, _) => asc::read(input, beside)?,
        (Kind::Xyz, _) => xyz::read(input, beside)?,
        (Kind::Raw(usual), header) if header.is_none() || is_described => {
            raw::read(input, usual, options)?
        }
        (Kind::Raw(_) | Kind::Bands, _) => bands::read(input, path, beside)?,
    };
    beside.hide_masked(&mut grid)?;
    Ok(grid)
}

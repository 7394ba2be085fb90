//! Kinds of file, told by their extensions and checked against their first bytes.

use crate::error::{Error, Result, refuse};
use crate::files::extension_of;
use crate::options::SampleType;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Png,
    Webp,
    Exr,
    Tiff,
    Hgt,
    Asc,
    Xyz,
    /// With the sample type that the extension stands for.
    Raw(SampleType),
    /// Samples that only a `.hdr` file describes.
    Bands,
    Zip,
    Gzip,
}

const KINDS: [(&str, Kind); 18] = [
    ("png", Kind::Png),
    ("webp", Kind::Webp),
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
    ("bil", Kind::Bands),
    ("bip", Kind::Bands),
    ("bsq", Kind::Bands),
    ("flt", Kind::Bands),
    ("zip", Kind::Zip),
    ("gz", Kind::Gzip),
];

const TIFF: &str = "a TIFF. Rename it to .tif";

/// How files begin, with what they then are and the kind that reads them.
const SIGNATURES: [(&[u8], &str, Option<Kind>); 11] = [
    (
        b"\x89PNG\r\n\x1a\n",
        "a PNG. Rename it to .png",
        Some(Kind::Png),
    ),
    (b"RIFF", "a WebP. Rename it to .webp", Some(Kind::Webp)),
    (b"v/1\x01", "an EXR. Rename it to .exr", Some(Kind::Exr)),
    (b"II*\0", TIFF, Some(Kind::Tiff)),
    (b"MM\0*", TIFF, Some(Kind::Tiff)),
    (b"II+\0", TIFF, Some(Kind::Tiff)),
    (b"MM\0+", TIFF, Some(Kind::Tiff)),
    (
        b"PK\x03\x04",
        "a ZIP archive. Add .zip to its name",
        Some(Kind::Zip),
    ),
    (
        b"\x1f\x8b\x08",
        "a gzip archive. Add .gz to its name",
        Some(Kind::Gzip),
    ),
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
];

/// The extensions of height files, in lower case. Archives are not among them, as most hold
/// something else.
pub fn extensions() -> impl Iterator<Item = &'static str> {
    let grids = KINDS.iter().filter(|(_, kind)| !kind.is_archive());
    grids.map(|(extension, _)| *extension)
}

/// Whether a path has one of the [`extensions`].
pub fn is_height_file(path: &str) -> bool {
    Kind::of(path).is_ok_and(|kind| !kind.is_archive())
}

/// Whether a path has the extension of an archive that may hold a height file.
pub fn is_archive(path: &str) -> bool {
    Kind::of(path).is_ok_and(Kind::is_archive)
}

impl Kind {
    pub fn of(path: &str) -> Result<Self> {
        let extension = extension_of(path);
        let Some(&(_, kind)) = KINDS.iter().find(|(known, _)| *known == extension) else {
            let known = extensions().collect::<Vec<_>>().join(", ");
            refuse!(
                "\".{extension}\" is not a kind of height file. These are: {known}, also in a .zip \
                 or .gz. Convert other elevation data with `gdal_translate FILE heights.tif`"
            );
        };
        Ok(kind)
    }

    pub fn is_archive(self) -> bool {
        matches!(self, Self::Zip | Self::Gzip)
    }

    pub fn check_signature(self, start: &[u8], extension: &str) -> Result<()> {
        if start.is_empty() {
            return Err(Error::Empty);
        }
        let mut own = SIGNATURES.iter().filter(|it| it.2 == Some(self)).peekable();
        // Bare samples can begin with anything, and three bytes match now and then.
        let is_bare = matches!(self, Self::Raw(_) | Self::Bands | Self::Hgt);
        let is_sure = |magic: &[u8]| match magic {
            b"RIFF" => !is_bare || start.get(8..12) == Some(b"WEBP"),
            _ => !is_bare || magic.len() > 3,
        };
        match SIGNATURES
            .iter()
            .find(|it| start.starts_with(it.0) && is_sure(it.0))
        {
            Some(&(_, _, found)) if found == Some(self) => Ok(()),
            Some((_, what, _)) => refuse!("it is named .{extension} but is {what}"),
            None if own.peek().is_none() => Ok(()),
            None if own.any(|it| it.0.starts_with(start)) => Err(Error::CutShort),
            None => refuse!("it is named .{extension} but does not begin as such a file does"),
        }
    }
}

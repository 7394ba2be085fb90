//! The small files that GIS tools write beside a grid.

mod header;
mod pam;

use std::io::{self, Read};

use flate2::read::MultiGzDecoder;

pub(crate) use self::header::Header;
use crate::crs::Crs;
use crate::error::{Error, Result, refuse};
use crate::files::{Files, Input, extension_of, split_path, without_extension};
use crate::georeference::{Georeference, Transform};
use crate::grid::Grid;
use crate::kind::Kind;
use crate::options::Encoding;
use crate::{text, tiff_file};

/// The most that is read of a text, or unpacked of any sidecar.
pub(crate) const MAX_BYTES: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Header,
    World,
    Projection,
    /// GDAL's `.aux.xml`.
    Pam,
    Mask,
}

#[derive(Default)]
pub(crate) struct Sidecars {
    pub header: Option<Header>,
    world: Option<Result<Transform>>,
    projection: Crs,
    pam: Georeference,
    mask: Option<Grid>,
}

/// The names that a file's sidecars may have, the likelier first.
fn candidates(path: &str) -> Vec<(Role, String)> {
    let (stem, extension) = (without_extension(path), extension_of(path));
    let (has_header, has_world) = match Kind::of(path) {
        Ok(Kind::Gzip) if crate::is_height_file(stem) => return candidates(stem),
        Ok(Kind::Png | Kind::Webp | Kind::Tiff) => (false, true),
        Ok(Kind::Raw(_) | Kind::Bands) => (true, true),
        Ok(Kind::Asc | Kind::Xyz) => (false, false),
        _ => return Vec::new(),
    };
    let mut names = vec![
        (Role::Projection, format!("{stem}.prj")),
        (Role::Pam, format!("{path}.aux.xml")),
        (Role::Mask, format!("{path}.msk")),
    ];
    if has_header {
        names.extend([path, stem].map(|it| (Role::Header, format!("{it}.hdr"))));
    }
    if has_world {
        let (first, last) = (&extension[..1], &extension[extension.len() - 1..]);
        let endings = [
            format!("{first}{last}w"),
            format!("{extension}w"),
            "wld".into(),
        ];
        names.extend(endings.map(|it| (Role::World, format!("{stem}.{it}"))));
    }
    names
}

pub(crate) fn names(path: &str) -> Vec<String> {
    candidates(path).into_iter().map(|it| it.1).collect()
}

/// One file for each role at most. Older data has its extensions in capitals, and `gzip *` packs all.
fn present(files: &dyn Files, path: &str) -> Vec<(Role, String)> {
    let mut found: Vec<(Role, String)> = Vec::new();
    for (role, name) in candidates(path) {
        let capitals = format!(
            "{}.{}",
            without_extension(&name),
            extension_of(&name).to_uppercase()
        );
        if found.iter().all(|it| it.0 != role) {
            let packed = (role != Role::Mask).then(|| format!("{name}.gz"));
            let name = [name, capitals]
                .into_iter()
                .chain(packed)
                .find(|it| files.open(it).is_ok());
            found.extend(name.map(|name| (role, name)));
        }
    }
    found
}

pub(crate) fn paths(files: &dyn Files, path: &str) -> Vec<String> {
    present(files, path).into_iter().map(|it| it.1).collect()
}

/// Whether a `.hdr` file describes a grid. Others are pictures of light.
pub fn is_header(files: &dyn Files, path: &str) -> bool {
    read_text(files, path, 1 << 16).is_ok_and(|text| Header::parse(path, &text).is_some())
}

fn read_text(files: &dyn Files, path: &str, most: u64) -> io::Result<String> {
    let file = files.open(path)?;
    let bytes: Box<dyn Read> = match extension_of(path).as_str() {
        "gz" => Box::new(MultiGzDecoder::new(file)),
        _ => file,
    };
    io::read_to_string(text::decode(bytes.take(most)))
}

impl Sidecars {
    pub fn read(files: &dyn Files, path: &str) -> Result<Self> {
        let mut all = Self::default();
        if Kind::of(path)?.is_archive() {
            return Ok(all);
        }
        for (role, path) in present(files, path) {
            let name = split_path(&path).1;
            let text = || read_text(files, &path, MAX_BYTES);
            match role {
                Role::Header => all.header = Header::parse(name, &text()?),
                Role::World => all.world = Some(world_file(name, &text()?)),
                Role::Projection => all.projection = Crs::from_text(&text()?, name),
                Role::Pam => all.pam = pam::read(name, &text()?),
                Role::Mask => {
                    let input = &mut Input::open(files, &path)?;
                    let mask = tiff_file::read(input, Encoding::Grey, &Self::default());
                    let named = |why| Error::Invalid(format!("its mask, {name}: {why}"));
                    all.mask = Some(mask.map_err(named)?);
                }
            }
        }
        Ok(all)
    }

    /// What a file says itself, overruled and completed in GDAL's order.
    pub fn around(&self, own: Georeference) -> Georeference {
        let mut said = self.pam.clone().or(own);
        match &self.world {
            Some(Ok(transform)) => said.transform = said.transform.or(Some(*transform)),
            Some(Err(why)) if said.transform.is_none() => said.warnings.push(why.to_string()),
            _ => {}
        }
        // A .prj of the same name may be that of the file that this one was made from.
        if said.transform.is_some() && said.crs.plane.is_none() {
            said.crs = said.crs.or(self.projection.clone());
        }
        said
    }

    pub fn hide_masked(&self, grid: &mut Grid) -> Result<()> {
        let Some(mask) = &self.mask else {
            return Ok(());
        };
        let (width, height) = (grid.width, grid.height);
        if (mask.width, mask.height) != (width, height) {
            refuse!("the .msk file beside it has another size. Remove that, or export both again");
        }
        grid.masked.resize(width * height, false);
        let [flipped_x, flipped_y] = grid.flipped;
        for (index, masked) in grid.masked.iter_mut().enumerate() {
            let (x, y) = (index % width, index / width);
            let x = if flipped_x { width - 1 - x } else { x };
            let y = if flipped_y { height - 1 - y } else { y };
            *masked |= mask.samples.value(y * width + x) == 0.0;
        }
        Ok(())
    }
}

/// Six numbers: the step to the next column, that to the next row, and the middle of pixel 0,0.
fn world_file(name: &str, text: &str) -> Result<Transform> {
    let numbers: Option<Vec<f64>> = text.split_whitespace().take(6).map(text::number).collect();
    let Some(&[a, d, b, e, x, y]) = numbers.as_deref() else {
        refuse!(
            "{name} is not a world file of six numbers, so its scale is not known. Set pixel_size"
        );
    };
    let transform = Transform {
        corner: [x, y],
        steps: [[a, d], [b, e]],
    };
    Ok(transform.tied_at([0.5; 2]))
}

//! SRTM's HGT: a square degree of big-endian metres, whose name is its south-west corner.

use terrain_core::raster::sample_count;

use crate::Input;
use crate::crs::Plane;
use crate::error::{Result, refuse};
use crate::georeference::{Georeference, Transform};
use crate::grid::Grid;
use crate::options::SampleType;
use crate::raw::{read_samples, square_side};

pub(crate) fn read(input: &mut Input, name: &str) -> Result<Grid> {
    let length = input.length;
    let (width, height) = match square_side(length, 2) {
        Some(side) if side > 1 => (side, side),
        // Tiles beyond 50 degrees may have every second column only.
        _ if length == 1801 * 3601 * 2 => (1801, 3601),
        _ => refuse!(
            "{length} bytes is not a square of 16-bit samples, as an SRTM tile is. The file may be \
             cut short"
        ),
    };
    let count = sample_count(width, height)?;
    let samples = read_samples(&mut input.reader, SampleType::I16, count, true)?;
    let mut grid = Grid::new(width, height, samples);
    let step = [width, height].map(|side| 1.0 / (side - 1) as f64);
    let corner = corner_in(name);
    let [west, south] = corner.unwrap_or([0.0, -0.5]);
    let mut said = Georeference {
        transform: Some(Transform::north_up([west, south + 1.0], step).tied_at([0.5; 2])),
        ..Georeference::default()
    };
    said.crs.plane = Some(Plane::DEGREES);
    said.apply(&mut grid, false)?;
    if corner.is_none() {
        grid.place = None;
        grid.warnings.push(
            "its name does not hold its place, as N44W072.hgt does, so it is as wide as a tile at \
             the equator. Restore the name, or set pixel_size"
                .into(),
        );
    }
    Ok(grid)
}

/// The longitude and latitude in a name that holds a corner such as `N44W072`.
fn corner_in(name: &str) -> Option<[f64; 2]> {
    let name = name.to_ascii_uppercase();
    let degrees = |text: &str, [positive, negative]: [char; 2]| {
        let whole = f64::from(text.get(1..)?.parse::<u8>().ok()?);
        let signed = text.starts_with(positive).then_some(whole);
        signed.or(text.starts_with(negative).then_some(-whole))
    };
    (0..name.len()).find_map(|at| {
        let south =
            degrees(name.get(at..at + 3)?, ['N', 'S']).filter(|it| (-90.0..90.0).contains(it))?;
        Some([degrees(name.get(at + 3..at + 7)?, ['E', 'W'])?, south])
    })
}

//! Sets of files named `_x0_y0`, `_x1_y0` and so on, joined into one map.

use std::collections::BTreeMap;
use std::mem::discriminant;

use terrain_core::raster::{Place, sample_count};
use terrain_core::with_samples;

use crate::error::{Error, Result, refuse};
use crate::grid::Grid;
use crate::memory::{collected, zeroed};
use crate::{Files, split_path};

/// A tile's name: what it shares with its set, and its column and row.
fn parse(name: &str) -> Option<(String, [usize; 2])> {
    let name = name.to_lowercase();
    let (stem, extension) = name.rsplit_once('.')?;
    let mut parts = stem.rsplitn(3, '_');
    let (last, before) = (parts.next()?, parts.next()?);
    let index = |part: &str, axis| {
        part.strip_prefix(axis)?
            .parse::<u16>()
            .ok()
            .map(usize::from)
    };
    let x = index(before, 'x').or(index(last, 'x'))?;
    let y = index(last, 'y').or(index(before, 'y'))?;
    Some((
        format!("{}.{extension}", parts.next().unwrap_or_default()),
        [x, y],
    ))
}

/// Whether a path is named like the first tile of a set.
pub fn is_first_tile(path: &str) -> bool {
    matches!(parse(split_path(path).1), Some((_, [0, 0])))
}

/// The paths of the set that `path` is the first tile of, by row and column. Empty for other files.
pub(crate) fn set_of(files: &dyn Files, path: &str) -> BTreeMap<[usize; 2], String> {
    let (folder, name) = split_path(path);
    let Some((set, [0, 0])) = parse(name) else {
        return BTreeMap::new();
    };
    let member = |name: String| {
        let (_, [x, y]) = parse(&name).filter(|(other, _)| *other == set)?;
        Some(([y, x], format!("{folder}{name}")))
    };
    files.list(folder).into_iter().filter_map(member).collect()
}

pub(crate) fn read(
    paths: &BTreeMap<[usize; 2], String>,
    read_tile: impl Fn(&str) -> Result<Grid>,
) -> Result<Grid> {
    let extent = |axis: usize| paths.keys().map(|it| it[axis] + 1).max().unwrap_or(1);
    let (rows, columns) = (extent(0), extent(1));
    let mut places = (0..rows).flat_map(|y| (0..columns).map(move |x| [y, x]));
    if let Some([y, x]) = places.find(|place| !paths.contains_key(place)) {
        refuse!(
            "tile _x{x}_y{y} of its set of {columns} x {rows} is missing. Add it, or set the \
             single_tile option"
        );
    }
    let mut tiles: Vec<Grid> = Vec::new();
    for path in paths.values() {
        let name = split_path(path).1;
        let tile = read_tile(path).map_err(|why| Error::Invalid(format!("tile {name}: {why}")))?;
        let first = tiles.first().unwrap_or(&tile);
        sample_count((tile.width - 1) * columns + 1, (tile.height - 1) * rows + 1)?;
        if discriminant(&first.samples) != discriminant(&tile.samples) {
            refuse!("tile {name} differs from the first in the type of its samples");
        }
        tiles.push(tile);
    }
    if let Some((place, corners)) = surveyed_corners(&tiles) {
        let mut whole = join(tiles, &corners)?;
        whole.place = Some(place);
        return Ok(whole);
    }
    let (width, height) = (tiles[0].width, tiles[0].height);
    let mut named = paths.values().zip(&tiles);
    if let Some((path, _)) = named.find(|(_, it)| (it.width, it.height) != (width, height)) {
        refuse!("tile {} differs from the first in size", split_path(path).1);
    }

    // Exporters differ in whether y0 is the top or the bottom row. The seams tell.
    let seams_as_named = row_seams(&tiles, columns);
    let reverse_rows = |tiles: &mut [Grid]| {
        tiles.reverse();
        tiles.chunks_mut(columns).for_each(<[_]>::reverse);
    };
    reverse_rows(&mut tiles);
    if mismatch(&row_seams(&tiles, columns)) * 2.0 >= mismatch(&seams_as_named) {
        reverse_rows(&mut tiles);
    }
    let mut seams = row_seams(&tiles, columns);
    seams.extend(column_seams(&tiles, columns));
    // Level seams agree either way. Then only sides such as 2^n + 1 suggest a shared edge.
    let level = seams.iter().all(|pair| pair[0] == seams[0][0]);
    let shared = mismatch(&seams) == 0.0 && (!level || tiles[0].width % 2 == 1);
    let overlap = usize::from(shared);
    let corner = |it: usize| {
        [
            it % columns * (width - overlap),
            it / columns * (height - overlap),
        ]
    };
    let corners: Vec<_> = (0..tiles.len()).map(corner).collect();
    join(tiles, &corners)
}

/// The place of the whole and each tile's column and row in it, if the tiles' own coordinates lay
/// them side by side on one grid.
fn surveyed_corners(tiles: &[Grid]) -> Option<(Place, Vec<[usize; 2]>)> {
    let first = tiles[0].place?;
    let mut offsets = Vec::new();
    for tile in tiles {
        let (place, size) = (tile.place?, [tile.width as f64, tile.height as f64].into());
        let offset = first.offset_of(&place);
        let is_on_grid = offset == offset.round() && first.span_of(&place, size) == [1.0; 2].into();
        if !is_on_grid || offsets.contains(&offset) {
            return None;
        }
        offsets.push(offset);
    }
    let least = offsets.iter().fold(offsets[0], |least, it| least.min(*it));
    let corners = offsets.iter().map(|it| (*it - least).as_usizevec2().into());
    let corners: Vec<[usize; 2]> = corners.collect();
    let [width, height] = extent(tiles, &corners);
    let samples: usize = tiles.iter().map(|it| it.width * it.height).sum();
    (width.saturating_mul(height) <= samples).then(|| (first.moved(least), corners))
}

fn extent(tiles: &[Grid], corners: &[[usize; 2]]) -> [usize; 2] {
    tiles
        .iter()
        .zip(corners)
        .fold([0; 2], |[x, y], (tile, [left, top])| {
            [
                x.max(left.saturating_add(tile.width)),
                y.max(top.saturating_add(tile.height)),
            ]
        })
}

/// The pairs of values that face each other across the seams between rows of tiles.
fn row_seams(tiles: &[Grid], columns: usize) -> Vec<[f32; 2]> {
    let mut pairs = Vec::new();
    for (upper, lower) in tiles.iter().zip(&tiles[columns..]) {
        let last_row = (upper.height - 1) * upper.width;
        let facing = |x| [upper.samples.value(last_row + x), lower.samples.value(x)];
        pairs.extend((0..upper.width).map(facing));
    }
    pairs
}

fn column_seams(tiles: &[Grid], columns: usize) -> Vec<[f32; 2]> {
    let mut pairs = Vec::new();
    for pair in tiles.chunks(columns).flat_map(|row| row.windows(2)) {
        let (left, right, width) = (&pair[0].samples, &pair[1].samples, pair[0].width);
        let facing = |y| [left.value((y + 1) * width - 1), right.value(y * width)];
        pairs.extend((0..pair[0].height).map(facing));
    }
    pairs
}

fn mismatch(seams: &[[f32; 2]]) -> f64 {
    let steps = seams.iter().map(|[a, b]| f64::from((a - b).abs()));
    steps.filter(|step| step.is_finite()).sum()
}

fn join(mut tiles: Vec<Grid>, corners: &[[usize; 2]]) -> Result<Grid> {
    let [width, height] = extent(&tiles, corners);
    let count = sample_count(width, height)?;
    let mut samples = tiles[0].samples.clone();
    with_samples!(&mut samples, it => *it = zeroed(count)?);

    let mut whole = Grid::new(width, height, samples);
    whole.pixel_size = tiles[tiles.len() / 2].pixel_size;
    let warned = tiles.iter_mut().find(|tile| !tile.warnings.is_empty());
    whole.warnings = warned
        .map(|tile| std::mem::take(&mut tile.warnings))
        .unwrap_or_default();
    whole.masked = collected(std::iter::repeat_n(true, count))?;
    let bytes = whole.samples.bytes_mut();
    let size = bytes.len() / count;
    for (tile, [left, top]) in tiles.into_iter().zip(corners) {
        let voids = tile.voids();
        let rows = tile.samples.bytes().chunks_exact(tile.width * size);
        for (y, (row, voids)) in rows.zip(voids.chunks_exact(tile.width)).enumerate() {
            let start = (top + y) * width + left;
            // Where tiles overlap, one's void must not replace another's height.
            let mut x = 0;
            for run in voids.chunk_by(|a, b| a == b) {
                if !run[0] {
                    let source = &row[x * size..][..run.len() * size];
                    bytes[(start + x) * size..][..source.len()].copy_from_slice(source);
                    whole.masked[start + x..][..run.len()].fill(false);
                }
                x += run.len();
            }
        }
    }
    Ok(whole)
}

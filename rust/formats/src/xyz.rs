//! XYZ files: one point a line, in any order, that together lie on a grid.

use terrain_core::raster::{MAX_SAMPLES, Samples, sample_count};

use crate::Input;
use crate::error::{Error, Result, refuse};
use crate::georeference::{Georeference, Transform};
use crate::grid::Grid;
use crate::memory::collected;
use crate::sidecar::Sidecars;
use crate::text::{self, Numbers};

/// What the columns for east, north and height are called in a header row.
const COLUMN_NAMES: [&[&str]; 3] = [
    &[
        "x",
        "e",
        "east",
        "easting",
        "lon",
        "long",
        "lng",
        "longitude",
    ],
    &["y", "n", "north", "northing", "lat", "latitude"],
    &[
        "z",
        "h",
        "height",
        "elev",
        "elevation",
        "alt",
        "altitude",
        "value",
    ],
];

/// The format cannot declare a value for "no data", so tools leave their usual ones in.
const USUAL_NO_DATA: [f32; 5] = [-9999.0, -32767.0, -32768.0, -99999.0, -999_999.0];

/// A grid with fewer points than one in this many cells is taken for a point cloud.
const SPARSEST: usize = 20;

const NOT_A_GRID: &str = "its points do not lie on a regular grid. Make one of them first, for \
                          example with gdal_grid";

#[derive(Default)]
struct Points {
    places: [Vec<f64>; 2],
    heights: Vec<f32>,
    last_line_ended: bool,
}

pub(crate) fn read(input: &mut Input, beside: &Sidecars) -> Result<Grid> {
    let points = read_points(input)?;
    let (columns, rows) = (Axis::fit(&points.places[0])?, Axis::fit(&points.places[1])?);
    let (width, height) = (columns.count, rows.count);
    if width.saturating_mul(height) / SPARSEST > points.heights.len() {
        refuse!("{NOT_A_GRID}");
    }
    let mut values = collected(std::iter::repeat_n(f32::NAN, sample_count(width, height)?))?;
    let mut cell = 0;
    let mut in_order = true;
    for (index, &value) in points.heights.iter().enumerate() {
        let [x, y] = [0, 1].map(|axis| points.places[axis][index]);
        cell = (height - 1 - rows.index(y)) * width + columns.index(x);
        in_order &= cell % width == index % width;
        if values[cell].is_finite() && value.is_finite() && values[cell] != value {
            refuse!(
                "the point {x} {y} has two heights, {} and {value}. Remove one",
                values[cell]
            );
        }
        values[cell] = values[cell].max(value);
    }

    let mut grid = Grid::new(width, height, Samples::F32(values));
    if in_order && cell % width != width - 1 {
        if !points.last_line_ended {
            return Err(Error::CutShort);
        }
        grid.warnings.push(
            "its last row stops early and was filled in. If the file is cut short, copy or export \
             it again"
                .into(),
        );
    }
    let step = (columns.step.or(rows.step)).zip(rows.step.or(columns.step));
    let transform = step.map(|step| Transform::north_up([columns.first, rows.first], step.into()));
    let said = beside.around(Georeference {
        transform: transform.map(|it| it.tied_at([0.5, height as f64 - 0.5])),
        ..Georeference::default()
    });
    said.apply(&mut grid, false)?;
    Ok(grid)
}

fn read_points(input: &mut Input) -> Result<Points> {
    let (mut points, mut numbers) = (Points::default(), Numbers::default());
    let (mut columns, mut needed) = ([0, 1, 2], 0);
    points.last_line_ended = text::for_each_line(input, |number, line| {
        if points.heights.is_empty() {
            // A faulty first point must not pass for a title, whichever way its commas are meant.
            let holds_number = |column| {
                let fields = [text::fields(line).nth(column), line.split(',').nth(column)];
                fields.into_iter().flatten().any(is_numeric)
            };
            if !(holds_number(columns[0]) && holds_number(columns[1])) {
                columns = named_columns(line).unwrap_or(columns);
                return Ok(());
            }
            let last = columns[0].max(columns[1]).max(columns[2]);
            needed = text::fields(line).count().max(last + 1);
        }
        let (mut point, mut found) = ([f64::NAN; 3], 0);
        for (index, field) in text::fields(line).enumerate() {
            if let Some(axis) = columns.iter().position(|&column| column == index) {
                point[axis] = numbers.read(number, field)?;
                if index > 0 && needed > 3 && is_digit_group(field) {
                    refuse!(
                        "line {number}: \"{field}\" looks like the end of a number whose thousands \
                         are set apart. Separate the columns with semicolons, or write numbers \
                         like -1234.5"
                    );
                }
            }
            found += 1;
        }
        if found != needed {
            refuse!(
                "line {number} has {found} values, not {needed}. It has an empty or extra cell, or \
                 the file is cut short"
            );
        }
        if !(point[0].is_finite() && point[1].is_finite()) {
            refuse!("line {number}: x and y must be finite numbers");
        }
        if points.heights.len() == MAX_SAMPLES {
            refuse!("it has more than the limit of {MAX_SAMPLES} points");
        }
        let height = point[2] as f32;
        points.places[0].push(point[0]);
        points.places[1].push(point[1]);
        points.heights.push(if USUAL_NO_DATA.contains(&height) {
            f32::NAN
        } else {
            height
        });
        Ok(())
    })?;
    if points.heights.is_empty() {
        refuse!("it has no lines of x, y and z");
    }
    numbers.check_unambiguous()?;
    Ok(points)
}

/// Such as the `000` that is left of `312 000` when spaces also separate the columns.
fn is_digit_group(field: &str) -> bool {
    field.starts_with('0') && field.bytes().take_while(u8::is_ascii_digit).count() == 3
}

/// Whether a field is meant as a number, even if it is grouped in a way that will be refused.
fn is_numeric(field: &str) -> bool {
    let is_mark = |it| {
        matches!(it, ',' | '.' | char::REPLACEMENT_CHARACTER) || text::GROUP_MARKS.contains(&it)
    };
    text::number(&field.replace(is_mark, "")).is_some()
}

/// Where a header row such as `Lat, Lon, Elevation (m)` puts east, north and height.
fn named_columns(line: &str) -> Option<[usize; 3]> {
    let separator = [';', '\t', ',', '|']
        .into_iter()
        .find(|&it| line.contains(it));
    let names: Vec<String> = line
        .split(|it: char| separator.map_or(it.is_whitespace(), |separator| it == separator))
        .filter(|name| !name.is_empty() && !name.starts_with(['(', '[']))
        .map(|name| {
            let mut words = name.split(|it: char| !it.is_alphabetic());
            words
                .find(|word| !word.is_empty())
                .unwrap_or_default()
                .to_lowercase()
        })
        .collect();
    let find = |axis: usize| {
        names
            .iter()
            .position(|it| COLUMN_NAMES[axis].contains(&it.as_str()))
    };
    let (east, north) = (find(0)?, find(1)?);
    let after = (east.max(north) + 1..names.len()).next();
    Some([east, north, find(2).or(after)?])
}

/// Evenly spaced lines through the points' coordinates along one axis.
struct Axis {
    first: f64,
    /// `None` when there is one line only.
    step: Option<f64>,
    count: usize,
}

impl Axis {
    fn fit(places: &[f64]) -> Result<Self> {
        let mut lines = places.to_vec();
        lines.dedup();
        lines.sort_unstable_by(f64::total_cmp);
        let (first, span) = (lines[0], lines[lines.len() - 1] - lines[0]);
        lines.dedup_by(|next, kept| *next - *kept <= span * 1e-6);
        let mut gaps: Vec<f64> = lines.windows(2).map(|pair| pair[1] - pair[0]).collect();
        if gaps.is_empty() {
            return Ok(Self {
                first,
                step: None,
                count: 1,
            });
        }
        // Coordinates are rounded, so count steps gap by gap and measure the step over the span.
        gaps.sort_unstable_by(f64::total_cmp);
        let usual = gaps[(gaps.len() - 1) / 2];
        let steps: f64 = gaps.iter().map(|gap| (gap / usual).round()).sum();
        let step = span / steps;
        let on_a_line = |place: &f64| {
            let index = (place - first) / step;
            (index - index.round()).abs() < 0.2
        };
        if !lines.iter().all(on_a_line) {
            refuse!("{NOT_A_GRID}");
        }
        Ok(Self {
            first,
            step: Some(step),
            count: steps as usize + 1,
        })
    }

    fn index(&self, place: f64) -> usize {
        let index = self.step.map_or(0.0, |step| (place - self.first) / step);
        (index.round() as usize).min(self.count - 1)
    }
}

//! Esri ASCII grids: a header of keys and values, then the rows from north to south.

use std::collections::HashMap;

use terrain_core::raster::{Samples, sample_count};

use crate::Input;
use crate::error::{Error, Result, refuse};
use crate::georeference::{Georeference, Transform};
use crate::grid::Grid;
use crate::memory::reserved;
use crate::sidecar::Sidecars;
use crate::text::{self, Numbers};

const KEYS: [&str; 11] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "nodata",
];

/// What Esri's tools assume when the header names no value.
const USUAL_NO_DATA: f64 = -9999.0;

#[derive(Default)]
struct Header(HashMap<&'static str, f64>);

impl Header {
    fn get(&self, keys: &[&str]) -> Option<f64> {
        keys.iter().find_map(|key| self.0.get(key).copied())
    }

    fn size(&self) -> Result<(usize, usize)> {
        let side = |key| match self.get(&[key]) {
            Some(side) if side >= 1.0 && side.fract() == 0.0 => Ok(side as usize),
            Some(side) => refuse!("its {key} is {side}, which is not a number of cells"),
            None => refuse!(
                "it has no {key} line before its heights, so it is not an Esri ASCII grid. If it \
                 lists points, rename it to .xyz"
            ),
        };
        Ok((side("ncols")?, side("nrows")?))
    }

    fn transform(&self, rows: usize) -> Option<Transform> {
        let step = [
            self.get(&["dx", "cellsize"])?,
            self.get(&["dy", "cellsize"])?,
        ];
        Some(Transform::from_lower_left(step, rows, |key| {
            self.get(&[key])
        }))
    }

    /// Takes in a line of the header. Returns false at the first line of heights.
    fn read(&mut self, number: usize, line: &str) -> Result<bool> {
        let mut fields = text::fields(line);
        let first = fields.next().unwrap_or_default();
        let name = first.trim_end_matches(':');
        let Some(key) = KEYS.iter().find(|key| key.eq_ignore_ascii_case(name)) else {
            // Anything else is a title or a key that does not matter here.
            let is_number = |field| text::number(field).is_some();
            let is_height = if self.0.is_empty() {
                text::fields(line).all(is_number)
            } else {
                is_number(first) || !first.starts_with(char::is_alphabetic)
            };
            return Ok(!is_height);
        };
        let (mut numbers, field) = (Numbers::default(), fields.next().unwrap_or_default());
        self.0.insert(key, numbers.read(number, field)?);
        Ok(true)
    }
}

pub(crate) fn read(input: &mut Input, beside: &Sidecars) -> Result<Grid> {
    let length = input.length;
    let (mut header, mut numbers) = (Header::default(), Numbers::default());
    let (mut values, mut count) = (Vec::new(), 0);
    text::for_each_line(input, |number, line| {
        if count == 0 {
            if header.read(number, line)? {
                return Ok(());
            }
            let (width, height) = header.size()?;
            count = sample_count(width, height)?;
            // A height takes a digit and a separator at the least.
            if count > length / 2 {
                return Err(Error::CutShort);
            }
            values = reserved(count)?;
        }
        for field in text::fields(line) {
            let value = numbers.read(number, field)?;
            if values.len() == count {
                refuse!("line {number}: it has more than the {count} heights of ncols by nrows");
            }
            values.push(value as f32);
        }
        Ok(())
    })?;
    let (width, height) = header.size()?;
    let (count, found) = (sample_count(width, height)?, values.len());
    if found < count {
        refuse!(
            "it has {found} heights where ncols by nrows is {count}, so it is cut short or has \
             empty cells"
        );
    }
    numbers.check_unambiguous()?;

    let mut grid = Grid::new(width, height, Samples::F32(values));
    let no_data = header.get(&["nodata_value", "nodata"]);
    let said = beside.around(Georeference {
        transform: header.transform(height),
        no_data: no_data.or(Some(USUAL_NO_DATA)),
        ..Georeference::default()
    });
    said.apply(&mut grid, false)?;
    Ok(grid)
}

//! What GeoTIFF's and GDAL's tags say about a picture: spacing, direction, units and voids.

use std::io::{Read, Seek};

use terrain_core::raster::Samples;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use crate::geo::{self, FOOT};
use crate::grid::Grid;

const GDAL_METADATA: Tag = Tag::Unknown(42112);

const MODEL_TYPE_KEY: u16 = 1024;
const PROJECTION_KEY: u16 = 3072;
const LINEAR_UNIT_KEY: u16 = 3076;
const VERTICAL_UNIT_KEY: u16 = 4099;

const PROJECTED: u16 = 1;
const GEOGRAPHIC: u16 = 2;
const WEB_MERCATOR: u16 = 3857;

pub(crate) struct Georeference {
    /// Whether the file is elevation data, whose integers are heights and not shares of 0..1.
    pub is_survey: bool,
    pub no_data: Option<f32>,
    pixel_size: Option<[f64; 2]>,
    /// Whether columns run to the west, and rows to the north.
    reversed: [bool; 2],
    /// Metres are `sample * scale + offset`.
    scale: f64,
    offset: f64,
}

impl Georeference {
    pub fn read(tiff: &mut Decoder<impl Read + Seek>, width: usize, height: usize) -> Self {
        let mut numbers = |tag| tiff.get_tag_f64_vec(tag).unwrap_or_default();
        let matrix = numbers(Tag::ModelTransformationTag);
        let (spacing, tie) = (
            numbers(Tag::ModelPixelScaleTag),
            numbers(Tag::ModelTiepointTag),
        );
        let keys = tiff
            .get_tag_u16_vec(Tag::GeoKeyDirectoryTag)
            .unwrap_or_default();
        // After the header, each key is its number, where its value is, a count and the value.
        let key = |wanted: u16| {
            let mut entries = keys.as_chunks::<4>().0.iter().skip(1);
            entries
                .find(|it| it[0] == wanted && it[1] == 0)
                .map(|it| it[3])
        };
        // GeoTIFF 1.1 leaves units to the code of the system, but GDAL cites its name:
        // "NAD83 / Ohio North (ftUS) + NAVD88 height (ftUS)".
        let citation = tiff
            .get_tag_ascii_string(Tag::GeoAsciiParamsTag)
            .unwrap_or_default();
        let (across, upward) = citation.split_once(" + ").unwrap_or((&citation, ""));
        let metres_in = |unit, name: &str| match key(unit) {
            Some(9002) => FOOT,
            Some(9003) => geo::SURVEY_FOOT,
            None if name.contains("(ft)") => FOOT,
            None if name.contains("(ftUS)") => geo::SURVEY_FOOT,
            _ => 1.0,
        };

        // East per column and south per row, and the place of the middle of the picture.
        let (x, y) = (width as f64 / 2.0, height as f64 / 2.0);
        let layout = match (&spacing[..], &tie[..], &matrix[..]) {
            (&[east, south, ..], &[column, row, _, tie_x, tie_y, ..], _) => Some((
                [east, south],
                [tie_x + (x - column) * east, tie_y - (y - row) * south],
            )),
            (&[east, south, ..], ..) => Some(([east, south], [0.0; 2])),
            (_, _, &[a, b, _, d, e, f, _, h, ..]) => Some((
                [a.hypot(e).copysign(a), b.hypot(f).copysign(-f)],
                [a * x + b * y + d, e * x + f * y + h],
            )),
            _ => None,
        };
        let pixel_size = layout.map(|(step, centre)| {
            let step = step.map(f64::abs);
            match (key(MODEL_TYPE_KEY), key(PROJECTION_KEY)) {
                (Some(GEOGRAPHIC), _) => geo::degrees_to_metres(step, centre[1]),
                (_, Some(WEB_MERCATOR)) => geo::web_mercator_to_metres(step, centre[1]),
                (Some(PROJECTED), _) => step.map(|it| it * metres_in(LINEAR_UNIT_KEY, across)),
                _ => geo::unnamed_unit_to_metres(step, centre),
            }
        });

        let mut text = |tag| tiff.get_tag_ascii_string(tag).unwrap_or_default();
        let (no_data, metadata) = (text(Tag::GdalNodata), text(GDAL_METADATA));
        let number = |role| item(&metadata, role).and_then(|it| it.parse::<f64>().ok());
        let unit = match item(&metadata, "unittype") {
            Some("ft" | "foot" | "feet") => FOOT,
            Some("US survey foot") => geo::SURVEY_FOOT,
            _ => metres_in(VERTICAL_UNIT_KEY, upward),
        };
        let (scale, offset) = (
            number("scale").unwrap_or(1.0),
            number("offset").unwrap_or(0.0),
        );
        Self {
            is_survey: layout.is_some() || !tie.is_empty() || (scale, offset) != (1.0, 0.0),
            no_data: no_data.trim().parse::<f64>().ok().map(|it| it as f32),
            pixel_size,
            reversed: layout.map_or([false; 2], |(step, _)| step.map(|it| it < 0.0)),
            scale: scale * unit,
            offset: offset * unit,
        }
    }

    /// Turns the grid north up, in metres. What is said of samples does not hold for colours.
    pub fn apply(&self, grid: &mut Grid, is_colour: bool) {
        grid.pixel_size = self.pixel_size;
        if self.reversed[0] {
            grid.flip_x();
        }
        if self.reversed[1] {
            grid.flip_y();
        }
        if is_colour {
            return;
        }
        // SRTM's mark for a void often outlives the tag that declared it.
        let srtm_void = matches!(grid.samples, Samples::I16(_)).then_some(i16::MIN.into());
        grid.no_data = self.no_data.or(srtm_void);
        if (self.scale, self.offset) != (1.0, 0.0) {
            let no_data = grid.no_data.take();
            let metres = (0..grid.samples.count()).map(|index| match grid.samples.value(index) {
                void if Some(void) == no_data => f32::NAN,
                value => (f64::from(value) * self.scale + self.offset) as f32,
            });
            grid.samples = Samples::F32(metres.collect());
        }
    }
}

/// The first band's entry in GDAL's metadata: `<Item name="SCALE" sample="0" role="scale">2</Item>`.
fn item<'a>(metadata: &'a str, role: &str) -> Option<&'a str> {
    let (_, rest) = metadata.split_once(&format!("sample=\"0\" role=\"{role}\">"))?;
    Some(rest.split_once('<')?.0.trim())
}

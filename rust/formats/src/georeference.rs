//! What a file and its sidecars say about its samples: place, spacing, units and voids.

use terrain_core::raster::{Place, Samples};

use crate::crs::{Crs, Plane};
use crate::error::Result;
use crate::grid::Grid;

/// From pixels to coordinates, east and north.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transform {
    /// The outer corner of pixel 0,0.
    pub corner: [f64; 2],
    /// To the next column, and to the next row.
    pub steps: [[f64; 2]; 2],
}

impl Transform {
    pub fn north_up(corner: [f64; 2], [east, south]: [f64; 2]) -> Self {
        Self {
            corner,
            steps: [[east, 0.0], [0.0, -south]],
        }
    }

    /// From Esri's keys, which give the lower left pixel's corner or its middle.
    pub fn from_lower_left(step: [f64; 2], rows: usize, key: impl Fn(&str) -> Option<f64>) -> Self {
        let edge = |corner, middle, step: f64| {
            let from_middle = key(middle).map(|it| it - step / 2.0);
            key(corner).or(from_middle).unwrap_or(0.0)
        };
        let west = edge("xllcorner", "xllcenter", step[0]);
        let south = edge("yllcorner", "yllcenter", step[1]);
        Self::north_up([west, south], step).tied_at([0.0, rows as f64])
    }

    /// For a transform whose `corner` was given for another point of the picture.
    pub fn tied_at(self, [column, row]: [f64; 2]) -> Self {
        Self {
            corner: self.at(-column, -row),
            ..self
        }
    }

    fn at(&self, column: f64, row: f64) -> [f64; 2] {
        [0, 1].map(|it| self.corner[it] + self.steps[0][it] * column + self.steps[1][it] * row)
    }

    /// Where the map lies once it is turned north up. A rotated one has no such place.
    fn place(&self, width: f64, height: f64) -> Option<Place> {
        let [[east, rise], [lean, north]] = self.steps;
        let (first, last) = (self.at(0.5, 0.5), self.at(width - 0.5, height - 0.5));
        let origin = [first[0].min(last[0]), first[1].max(last[1])];
        let is_straight = (rise * width / north)
            .abs()
            .max((lean * height / east).abs())
            < 0.01;
        Place::new(origin, [east.abs(), north.abs()]).filter(|_| is_straight)
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Georeference {
    pub transform: Option<Transform>,
    pub crs: Crs,
    /// Heights are `(sample * scale + offset) * unit`.
    pub scale: Option<f64>,
    pub offset: Option<f64>,
    /// Metres in the band's own unit, which counts before the coordinate system's.
    pub unit: Option<f64>,
    pub no_data: Option<f64>,
    /// Whether it is tied to the Earth by scattered points, which give no spacing.
    pub has_control_points: bool,
    pub warnings: Vec<String>,
}

impl Georeference {
    /// This, with what it leaves open taken from `other`.
    pub fn or(self, other: Self) -> Self {
        Self {
            transform: self.transform.or(other.transform),
            crs: self.crs.or(other.crs),
            scale: self.scale.or(other.scale),
            offset: self.offset.or(other.offset),
            unit: self.unit.or(other.unit),
            no_data: self.no_data.or(other.no_data),
            has_control_points: self.has_control_points || other.has_control_points,
            warnings: [self.warnings, other.warnings].concat(),
        }
    }

    /// Whether the file is elevation data, whose integers are heights and not shares of 0..1.
    pub fn is_survey(&self) -> bool {
        self.transform.is_some() || self.has_control_points || self.is_scaled()
    }

    pub fn is_scaled(&self) -> bool {
        (self.scale.unwrap_or(1.0), self.offset.unwrap_or(0.0)) != (1.0, 0.0)
    }

    /// Turns the grid north up, in metres. What is said of samples does not hold for colours.
    pub fn apply(&self, grid: &mut Grid, is_colour: bool) -> Result<()> {
        grid.warnings.extend_from_slice(&self.warnings);
        match self.transform {
            Some(transform) => self.lay_out(grid, transform),
            None if self.has_control_points => grid.warnings.push(
                "it has control points in place of a pixel size. Set pixel_size, or make a grid of \
                 it with gdalwarp"
                    .into(),
            ),
            None => {}
        }
        if !is_colour {
            self.convert_heights(grid)?;
        }
        Ok(())
    }

    fn lay_out(&self, grid: &mut Grid, transform: Transform) {
        let (width, height, steps) = (grid.width as f64, grid.height as f64, transform.steps);
        grid.place = transform.place(width, height);
        if steps[0][0] < 0.0 {
            grid.flip_x();
        }
        if steps[1][1] > 0.0 {
            grid.flip_y();
        }
        let (plane, mut doubt) = match &self.crs.plane {
            Some(named @ Plane::Unknown { metres: None, .. }) => (
                unnamed(transform, width, height).0,
                named.measure(steps, [0.0; 2]).err(),
            ),
            Some(named) => (named.clone(), None),
            None => unnamed(transform, width, height),
        };
        let measured = plane.measure(steps, transform.at(width / 2.0, height / 2.0));
        let [x, y] = measured.unwrap_or_else(|why| {
            doubt = Some(why);
            plane.nominal(steps)
        });
        if [x, y].iter().all(|side| (1e-6..1e9).contains(side)) {
            grid.pixel_size = Some([x, y]);
        } else {
            doubt = Some("the size that it gives its pixels is impossible".into());
        }
        if let Some(doubt) = doubt {
            let [x, y] = grid.pixel_size.unwrap_or([1.0; 2]).map(|it| it as f32);
            grid.warnings.push(format!(
                "{doubt}, so its scale is not known. Its pixels are taken for {x} by {y} m. If \
                 that is wrong, set pixel_size"
            ));
        }
    }

    fn convert_heights(&self, grid: &mut Grid) -> Result<()> {
        let is_shares = matches!(grid.samples, Samples::Unit8(_) | Samples::Unit16(_));
        // SRTM's mark for a void often outlives the tag that declared it.
        let srtm_void = matches!(grid.samples, Samples::I16(_)).then_some(i16::MIN.into());
        let declared = self.no_data.map(|it| it as f32);
        grid.no_data = declared.or(grid.no_data).or(srtm_void);
        // A unit says nothing about shares of 0..1.
        let unit = self.unit.or(self.crs.vertical_unit);
        let unit = unit
            .filter(|_| !is_shares || self.is_scaled())
            .unwrap_or(1.0);
        let (scale, offset) = (
            self.scale.unwrap_or(1.0) * unit,
            self.offset.unwrap_or(0.0) * unit,
        );
        if (scale, offset) != (1.0, 0.0) {
            grid.convert(|level| (f64::from(level) * scale + offset) as f32)?;
        }
        Ok(())
    }
}

/// The plane of a grid that names none, and why it may be wrong. Steps far below any survey's in
/// metres, at a position that fits on the globe, are degrees.
fn unnamed(transform: Transform, width: f64, height: f64) -> (Plane, Option<String>) {
    let metres = Plane::Local { metres: 1.0 };
    let [across, down] = metres.nominal(transform.steps);
    let (step, [x, y]) = (across.max(down), transform.at(width / 2.0, height / 2.0));
    // A grid that starts at zero, by a pixel's corner or by its middle, is a local one.
    let starts_at_zero = [0.0, height].iter().any(|&row| {
        let corner = transform.at(0.0, row);
        corner.iter().all(|it| it.abs() <= step * 0.51)
    });
    match step {
        _ if starts_at_zero || x.abs() > 360.0 || y.abs() >= 90.0 => (metres, None),
        ..0.05 => (Plane::DEGREES, None),
        ..0.5 => {
            let doubt = "no .prj file says whether its coordinates are degrees or metres";
            (metres, Some(doubt.into()))
        }
        _ => (metres, None),
    }
}

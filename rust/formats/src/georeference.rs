//! Distances on the Earth.

pub(crate) const FOOT: f64 = 0.3048;
pub(crate) const SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// The equatorial radius of WGS 84, in metres.
const RADIUS: f64 = 6_378_137.0;
const ECCENTRICITY_SQUARED: f64 = 0.006_694_379_990_14;

/// The metres that steps of longitude and latitude span at a latitude, all in degrees.
pub(crate) fn degrees_to_metres(step: [f64; 2], latitude: f64) -> [f64; 2] {
    let (sin, cos) = latitude.to_radians().sin_cos();
    let squash = 1.0 - ECCENTRICITY_SQUARED * sin * sin;
    let parallel_radius = RADIUS / squash.sqrt() * cos;
    let meridian_radius = RADIUS * (1.0 - ECCENTRICITY_SQUARED) / squash.powf(1.5);
    [
        step[0].to_radians() * parallel_radius,
        step[1].to_radians() * meridian_radius,
    ]
}

/// The true size of a Web Mercator pixel, which that projection stretches towards the poles.
pub(crate) fn web_mercator_to_metres(step: [f64; 2], northing: f64) -> [f64; 2] {
    step.map(|side| side / (northing / RADIUS).cosh())
}

/// The pixel size of a grid that does not name its unit. Steps far below any survey's in metres,
/// at a position that fits on the globe, are degrees.
pub(crate) fn unnamed_unit_to_metres(step: [f64; 2], centre: [f64; 2]) -> [f64; 2] {
    let on_globe = centre[0].abs() <= 360.0 && centre[1].abs() < 90.0;
    if on_globe && step[0].max(step[1]) < 0.05 {
        degrees_to_metres(step, centre[1])
    } else {
        step
    }
}

/// The unit of a text grid's coordinates, which only a `.prj` file beside it can name.
#[derive(Clone, Copy)]
pub(crate) enum Unit {
    Unnamed,
    Degrees,
    Metres(f64),
}

impl Unit {
    /// From the well-known text in a `.prj` file, whose last unit is that of the coordinates.
    pub fn from_projection(text: &str) -> Self {
        let text = text.trim_start().to_ascii_uppercase();
        let unit = text.rsplit_once("UNIT[").and_then(|(_, unit)| {
            let metres = unit.split([',', ']']).nth(1)?;
            metres.trim().parse().ok()
        });
        match unit {
            _ if text.starts_with("GEOG") => Self::Degrees,
            Some(metres) if text.starts_with("PROJ") => Self::Metres(metres),
            _ => Self::Unnamed,
        }
    }

    /// The pixel size of a grid that reaches `depth` north of its south-west `corner`.
    pub fn to_metres(self, step: [f64; 2], corner: [f64; 2], depth: f64) -> [f64; 2] {
        let latitude = corner[1] + depth / 2.0;
        match self {
            Self::Degrees => degrees_to_metres(step, latitude),
            Self::Metres(metres) => step.map(|side| side * metres),
            // A grid that starts at zero is a local one.
            Self::Unnamed if corner == [0.0; 2] => step,
            Self::Unnamed => unnamed_unit_to_metres(step, [corner[0], latitude]),
        }
    }
}

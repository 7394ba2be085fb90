//! `.hdr` files, in Esri's dialect (`NCOLS 90`) and in ENVI's (`samples = 90`).

use std::collections::HashMap;

use crate::bands::{Interleave, Layout, Number};
use crate::crs::{Crs, Plane, metres_in};
use crate::error::{Error, Result, refuse};
use crate::files::extension_of;
use crate::georeference::{Georeference, Transform};
use crate::text;

pub(crate) struct Header {
    pub name: String,
    is_envi: bool,
    /// By keys in lower case.
    values: HashMap<String, String>,
}

impl Header {
    /// `None` for a file of neither dialect.
    pub fn parse(name: &str, text: &str) -> Option<Self> {
        let is_envi = text.trim_start().starts_with("ENVI");
        let (mut values, mut lines) = (HashMap::new(), text.split(['\n', '\r']).map(str::trim));
        while let Some(line) = lines.next() {
            let separates = |it: char| it == '=' || (!is_envi && it.is_whitespace());
            let Some((key, value)) = line.split_once(separates) else {
                continue;
            };
            let mut value = value.trim_start_matches([' ', '\t', '=']).to_owned();
            // Braces span lines.
            while value.starts_with('{')
                && !value.ends_with('}')
                && let Some(more) = lines.next()
            {
                value += more;
            }
            let value = value.trim_matches(['{', '}', ' ']).to_owned();
            values.insert(key.trim().to_lowercase(), value);
        }
        let name = name.into();
        (is_envi || values.contains_key("ncols") || values.contains_key("nrows")).then_some(Self {
            name,
            is_envi,
            values,
        })
    }

    /// For the file at `path`, of `length` bytes.
    pub fn layout(&self, path: &str, length: usize) -> Result<Layout> {
        match self.is_envi {
            true => self.envi(),
            false => self.esri(&extension_of(path), length),
        }
    }

    fn text(&self, key: &str) -> &str {
        self.values.get(key).map_or("", String::as_str)
    }

    /// The first of a list.
    fn number(&self, key: &str) -> Option<f64> {
        let text = self.text(key);
        let separates = |it: char| it.is_whitespace() || (self.is_envi && it == ',');
        text::number(text.split(separates).next()?)
    }

    fn count(&self, key: &str) -> Result<Option<usize>> {
        match self.number(key) {
            Some(count) if count >= 0.0 && count.fract() == 0.0 => Ok(Some(count as usize)),
            _ if self.text(key).is_empty() => Ok(None),
            _ => Err(self.wrong(key, "a whole number")),
        }
    }

    fn required(&self, key: &str) -> Result<usize> {
        let Some(count) = self.count(key)? else {
            refuse!(
                "{} has no \"{key}\" line. Export both files again",
                self.name
            );
        };
        Ok(count)
    }

    fn wrong(&self, key: &str, wanted: &str) -> Error {
        let value: String = self.text(key).chars().take(40).collect();
        let name = &self.name;
        Error::Invalid(format!(
            "in {name}, {key} is \"{value}\" but must be {wanted}"
        ))
    }

    fn interleave(&self, key: &str, usual: Interleave) -> Result<Interleave> {
        match self.text(key) {
            "" => Ok(usual),
            name => Interleave::named(name).ok_or_else(|| self.wrong(key, "bil, bip or bsq")),
        }
    }

    fn esri(&self, extension: &str, length: usize) -> Result<Layout> {
        let (width, height) = (self.required("ncols")?, self.required("nrows")?);
        let (bands, skip) = (self.count("nbands")?.unwrap_or(1), self.count("skipbytes")?);
        let no_data = self.number("nodata").or(self.number("nodata_value"));
        let initial = |key| {
            self.text(key)
                .chars()
                .next()
                .map(|it| it.to_ascii_uppercase())
        };
        let number = match initial("pixeltype") {
            Some('F') => Number::Float,
            Some('S') => Number::Signed,
            Some('U') => Number::Unsigned,
            Some(_) => return Err(self.wrong("pixeltype", "SIGNEDINT, UNSIGNEDINT or FLOAT")),
            None if extension == "flt" => Number::Float,
            None if no_data.is_some_and(|it| it < 0.0) => Number::Signed,
            None => Number::Unsigned,
        };
        let count = width.saturating_mul(height).saturating_mul(bands).max(1);
        let bits = match self.count("nbits")? {
            Some(bits) => bits,
            None if number == Number::Float => 32,
            None => (length.saturating_sub(skip.unwrap_or(0)) / count).max(1) * 8,
        };
        let usual = Interleave::named(extension).unwrap_or(Interleave::Line);
        let interleave = self.interleave("layout", usual)?;

        let side = |key| self.number(key).or(self.number("cellsize"));
        let transform = side("xdim").zip(side("ydim")).map(|step| {
            match self.number("ulxmap").zip(self.number("ulymap")) {
                Some(middle) => Transform::north_up(middle.into(), step.into()).tied_at([0.5; 2]),
                None => Transform::from_lower_left(step.into(), height, |key| self.number(key)),
            }
        });
        Ok(Layout {
            width,
            height,
            bands,
            number,
            bits,
            // As GDAL reads a header that does not say.
            big_endian: !matches!(initial("byteorder"), Some('I' | 'L')),
            interleave,
            skip: skip.unwrap_or(0),
            row_bytes: self
                .count("totalrowbytes")?
                .filter(|_| interleave != Interleave::Band),
            said: Georeference {
                transform,
                no_data,
                ..Georeference::default()
            },
        })
    }

    fn envi(&self) -> Result<Layout> {
        let (number, bits) = match self.required("data type")? {
            1 => (Number::Unsigned, 8),
            2 => (Number::Signed, 16),
            3 => (Number::Signed, 32),
            4 => (Number::Float, 32),
            5 => (Number::Float, 64),
            12 => (Number::Unsigned, 16),
            13 => (Number::Unsigned, 32),
            14 => (Number::Signed, 64),
            15 => (Number::Unsigned, 64),
            _ => return Err(self.wrong("data type", "a type of real numbers")),
        };
        if self.count("file compression")? > Some(0) {
            let name = &self.name;
            refuse!(
                "{name} says that it is compressed. Convert it with `gdal_translate FILE heights.tif`"
            );
        }
        let (transform, plane) = self.map_info().unzip();
        let named = Crs {
            plane: plane.flatten(),
            vertical_unit: None,
        };
        Ok(Layout {
            width: self.required("samples")?,
            height: self.required("lines")?,
            bands: self.count("bands")?.unwrap_or(1),
            number,
            bits,
            big_endian: self.count("byte order")? == Some(1),
            interleave: self.interleave("interleave", Interleave::Band)?,
            skip: self.count("header offset")?.unwrap_or(0),
            row_bytes: None,
            said: Georeference {
                transform,
                crs: Crs::from_text(self.text("coordinate system string"), &self.name).or(named),
                scale: self.number("data gain values"),
                offset: self.number("data offset values"),
                no_data: self.number("data ignore value"),
                ..Georeference::default()
            },
        })
    }

    /// A projection's name, a pixel counted from 1, its coordinates, the pixel size, and then
    /// such things as `units=Feet`.
    fn map_info(&self) -> Option<(Transform, Option<Plane>)> {
        let info = self.text("map info").to_lowercase();
        let parts: Vec<&str> = info.split(',').map(str::trim).collect();
        let numbers: Option<Vec<f64>> = parts.get(1..7)?.iter().map(|it| it.parse().ok()).collect();
        let &[column, row, x, y, east, south] = &numbers?[..] else {
            return None;
        };
        let named = |key| {
            let mut pairs = parts.iter().filter_map(|it| it.split_once('='));
            pairs.find(|it| it.0.trim() == key).map(|it| it.1.trim())
        };
        let metres = named("units").and_then(metres_in);
        let plane = match parts[0] {
            "arbitrary" | "pixel based" => metres.map(|metres| Plane::Local { metres }),
            name if name.starts_with("geographic") => Some(Plane::DEGREES),
            name if name.starts_with("utm") || name.starts_with("state plane") => {
                Some(Plane::Local {
                    metres: metres.unwrap_or(1.0),
                })
            }
            _ => Some(Plane::Unknown {
                name: format!("the projection in {}", self.name),
                metres,
            }),
        };
        let steps = match named("rotation").and_then(text::number).unwrap_or(0.0) {
            // GDAL's way to say that the first row is the southern one.
            180.0 | -180.0 => [[east, 0.0], [0.0, south]],
            degrees => {
                let (sin, cos) = libm::sincos(degrees.to_radians());
                [[east * cos, east * sin], [south * sin, -south * cos]]
            }
        };
        let corner = [x, y];
        Some((
            Transform { corner, steps }.tied_at([column - 1.0, row - 1.0]),
            plane,
        ))
    }
}

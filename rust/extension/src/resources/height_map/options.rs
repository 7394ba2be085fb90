//! The options of `HeightMap.load_from_file`, which the Import dock shares.

use godot::prelude::*;
use terrain_formats::{Encoding, Error, Options, Result, SampleType};

/// A dictionary that can be an optional argument, which the binding's own types cannot.
#[derive(Clone, Debug, GodotConvert)]
#[godot(transparent)]
pub struct OptionsArgument(pub AnyDictionary);

impl Default for OptionsArgument {
    fn default() -> Self {
        Self(VarDictionary::new().upcast_any_dictionary())
    }
}

// SAFETY: the default value is empty and read-only, so no clone of it can change it.
unsafe impl godot::meta::GodotImmutable for OptionsArgument {
    fn into_runtime_immutable(self) -> Self {
        Self(self.0.into_read_only())
    }
}

pub const NAMES: [&str; 6] = [
    "encoding",
    "sample_type",
    "big_endian",
    "width",
    "flip_y",
    "single_tile",
];

pub fn parse(dictionary: &AnyDictionary) -> Result<Options> {
    let mut options = Options::default();
    for (key, value) in dictionary.iter_shared() {
        let key = key.to_string();
        let wrong = |needed: &str| {
            Error::Invalid(format!(
                "the {key} option must be {needed}, not \"{value}\""
            ))
        };
        let flag = || value.try_to::<bool>().map_err(|_| wrong("true or false"));
        match key.as_str() {
            "encoding" => options.encoding = Encoding::named(&value.to_string())?,
            "sample_type" => options.sample_type = SampleType::named(&value.to_string())?,
            "big_endian" => options.big_endian = flag()?,
            "flip_y" => options.flip_y = flag()?,
            "single_tile" => options.single_tile = flag()?,
            "width" => {
                // Numbers that come from JSON are floats.
                let width = value.try_to_relaxed::<f64>().ok();
                let width = width.filter(|width| *width >= 0.0 && width.fract() == 0.0);
                let width = width.ok_or_else(|| wrong("a number of samples"))? as usize;
                options.width = (width > 0).then_some(width);
            }
            _ => {
                return Err(Error::Invalid(format!(
                    "there is no option \"{key}\". The options are {}",
                    NAMES.join(", ")
                )));
            }
        }
    }
    Ok(options)
}

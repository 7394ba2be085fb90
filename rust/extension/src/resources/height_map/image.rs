//! Heights from Godot's `Image`.

use godot::classes::image::Format;
use godot::classes::{FileAccess, Image};
use godot::prelude::*;
use terrain_formats::{Error, Loaded, Options, Result, Samples, extension_of};

use super::files;

/// `FORMAT_R16` to `FORMAT_RGBA16`, then the same four as plain integers. Godot 4.5 lacks them.
const SIXTEEN_BIT_FORMATS: std::ops::Range<i32> = 39..47;

type Decoder = fn(&mut Image, &PackedByteArray) -> godot::global::Error;

fn decoder(path: &str) -> Option<Decoder> {
    Some(match extension_of(path).as_str() {
        "jpg" | "jpeg" => |image, bytes| image.load_jpg_from_buffer(bytes),
        "bmp" => |image, bytes| image.load_bmp_from_buffer(bytes),
        "tga" => |image, bytes| image.load_tga_from_buffer(bytes),
        _ => return None,
    })
}

/// Whether a file is of an 8-bit kind that Godot decodes in every game, servers included.
pub fn is_picture(path: &str) -> bool {
    decoder(path).is_some()
}

pub fn read_picture(path: &str) -> Result<Loaded> {
    if !FileAccess::file_exists(path) {
        return Err(files::no_such_file(path).into());
    }
    let (mut image, bytes) = (Image::new_gd(), FileAccess::get_file_as_bytes(path));
    match decoder(path).map(|decode| decode(&mut image, &bytes)) {
        Some(godot::global::Error::OK) => read(Some(image), &Options::default()),
        _ => Err(Error::Invalid("it cannot be read as a picture".into())),
    }
}

pub fn read(image: Option<Gd<Image>>, options: &Options) -> Result<Loaded> {
    let Some(mut image) = image.filter(|image| !image.is_empty()) else {
        return Err(Error::Invalid("the image is null or empty".into()));
    };
    let (width, height) = (image.get_width() as usize, image.get_height() as usize);
    let count = width * height;
    if image.is_compressed() {
        image = image.duplicate_resource();
        if image.decompress() != godot::global::Error::OK {
            let cause = "the image is compressed in a way that Godot cannot undo here";
            return Err(Error::Invalid(cause.into()));
        }
    }
    if options.encoding.is_elevation() {
        let mut colours = image.duplicate_resource();
        colours.convert(Format::RGBA8);
        let pixels = colours.get_data();
        return terrain_formats::from_rgba(width, &pixels.as_slice()[..count * 4], options);
    }
    // As a number, because the binding panics at a format that is newer than Godot 4.5.
    let format: i32 = image.call("get_format", &[]).to();
    let samples = match Format::try_from_ord(format) {
        _ if SIXTEEN_BIT_FORMATS.contains(&format) => {
            let channels = (format - SIXTEEN_BIT_FORMATS.start) as usize % 4 + 1;
            Samples::Unit16(reds(&image, count, channels))
        }
        Some(Format::L8 | Format::R8) => Samples::Unit8(reds(&image, count, 1)),
        Some(Format::LA8 | Format::RG8) => Samples::Unit8(reds(&image, count, 2)),
        Some(Format::RGB8) => Samples::Unit8(reds(&image, count, 3)),
        Some(Format::RGBA8) => Samples::Unit8(reds(&image, count, 4)),
        Some(Format::RH) => Samples::F16(reds(&image, count, 1)),
        Some(Format::RGH) => Samples::F16(reds(&image, count, 2)),
        Some(Format::RGBH) => Samples::F16(reds(&image, count, 3)),
        Some(Format::RGBAH) => Samples::F16(reds(&image, count, 4)),
        Some(Format::RF) => Samples::F32(reds(&image, count, 1)),
        _ => {
            let mut floats = image.duplicate_resource();
            floats.convert(Format::RF);
            Samples::F32(reds(&floats, count, 1))
        }
    };
    terrain_formats::from_samples(width, height, samples, options)
}

/// The first channel of the first `count` pixels; mipmaps follow them.
fn reds<T: bytemuck::Pod>(image: &Gd<Image>, count: usize, channels: usize) -> Vec<T> {
    let data = image.get_data();
    let bytes = &data.as_slice()[..count * channels * size_of::<T>()];
    let mut reds = vec![T::zeroed(); count];
    if channels == 1 {
        bytemuck::cast_slice_mut(&mut reds).copy_from_slice(bytes);
    } else {
        for (red, pixel) in reds
            .iter_mut()
            .zip(bytes.chunks_exact(channels * size_of::<T>()))
        {
            *red = bytemuck::pod_read_unaligned(&pixel[..size_of::<T>()]);
        }
    }
    reds
}

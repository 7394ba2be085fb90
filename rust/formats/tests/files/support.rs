//! Files in memory, and writers for the formats that the crate only reads.

use std::io::{self, Cursor};

use proptest::test_runner::{Config, RngSeed};
use terrain_core::raster::Raster;
use terrain_formats::{Files, Loaded, Options, Output, Result, Source};
use tiff::encoder::{Compression, TiffEncoder, TiffValue, colortype::ColorType};
use tiff::tags::Tag;

pub struct Memory(pub Vec<(String, Vec<u8>)>);

impl Files for Memory {
    fn open(&self, path: &str) -> io::Result<Box<dyn Source + '_>> {
        let (_, bytes) = self
            .0
            .iter()
            .find(|it| it.0 == path)
            .ok_or(io::ErrorKind::NotFound)?;
        Ok(Box::new(Cursor::new(bytes)))
    }

    fn list(&self, _folder: &str) -> Vec<String> {
        self.0.iter().map(|(name, _)| name.clone()).collect()
    }
}

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn load_with(name: &str, bytes: impl AsRef<[u8]>, options: Options) -> Result<Loaded> {
    terrain_formats::load(
        &Memory(vec![(name.into(), bytes.as_ref().into())]),
        name,
        &options,
    )
}

pub fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Loaded> {
    load_with(name, bytes, Options::default())
}

pub fn memory(files: &[(&str, &[u8])]) -> Memory {
    Memory(files.iter().map(|it| (it.0.into(), it.1.into())).collect())
}

/// The first file, with the others beside it.
pub fn load_first(files: &[(&str, &[u8])]) -> Result<Loaded> {
    terrain_formats::load(&memory(files), files[0].0, &Options::default())
}

#[track_caller]
pub fn assert_refused(loaded: Result<Loaded>, cause: &str) {
    let message = loaded.expect_err(cause).to_string();
    assert!(
        message.contains(cause),
        "\"{message}\" does not say \"{cause}\""
    );
}

#[track_caller]
pub fn assert_pixel_size(map: &Loaded, expected: [f64; 2]) {
    let size = map.pixel_size.unwrap();
    assert!(
        (0..2).all(|it| (size[it] / expected[it] - 1.0).abs() < 0.002),
        "{size:?}"
    );
}

pub fn values(raster: &Raster) -> Vec<f32> {
    (0..raster.samples().count())
        .map(|index| raster.samples().value(index))
        .collect()
}

/// Smooth ground in 0..1.
pub fn hills(width: usize, height: usize) -> Vec<f32> {
    let at = |x: f32, y: f32| {
        0.5 + 0.3 * (x * 0.07).sin() * (y * 0.05).cos() + 0.15 * (y * 0.11 + x * 0.02).sin()
    };
    (0..width * height)
        .map(|it| at((it % width) as f32, (it / width) as f32))
        .collect()
}

pub fn saved(output: Output, raster: &Raster) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    output.write(raster, &mut file).unwrap();
    file.into_inner()
}

pub fn png(width: usize, colour: png::ColorType, depth: png::BitDepth, data: &[u8]) -> Vec<u8> {
    let height = data.len() * 8 / (width * colour.samples() * depth as usize);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(data)
        .unwrap();
    file
}

pub fn rgb_png(width: usize, codes: impl Iterator<Item = u32>) -> Vec<u8> {
    let data: Vec<u8> = codes
        .flat_map(|code| code.to_be_bytes().into_iter().skip(1))
        .collect();
    png(width, png::ColorType::Rgb, png::BitDepth::Eight, &data)
}

pub fn webp(width: usize, rgba: &[u8]) -> Vec<u8> {
    let (mut file, height) = (Vec::new(), rgba.len() / 4 / width);
    let encoder = image_webp::WebPEncoder::new(&mut file);
    let colour = image_webp::ColorType::Rgba8;
    (encoder.encode(rgba, width as u32, height as u32, colour)).unwrap();
    file
}

#[derive(Default)]
pub struct Geo<'a> {
    /// East per column, south per row, and the north-west corner.
    pub layout: Option<[f64; 4]>,
    pub keys: &'a [[u16; 2]],
    pub texts: &'a [(u16, &'a str)],
}

pub fn tiff<C: ColorType>(width: usize, samples: &[C::Inner], geo: &Geo) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let height = samples.len() / width / C::BITS_PER_SAMPLE.len();
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file)
        .unwrap()
        .with_compression(Compression::Lzw);
    let mut image = encoder.new_image::<C>(width as u32, height as u32).unwrap();
    image.rows_per_strip(5).unwrap();
    let tags = image.encoder();
    if let Some([east, south, x, y]) = geo.layout {
        tags.write_tag(Tag::ModelPixelScaleTag, &[east, south, 0.0][..])
            .unwrap();
        tags.write_tag(Tag::ModelTiepointTag, &[0.0, 0.0, 0.0, x, y, 0.0][..])
            .unwrap();
        let mut keys = vec![1, 1, 0, geo.keys.len() as u16];
        keys.extend(geo.keys.iter().flat_map(|&[key, value]| [key, 0, 1, value]));
        tags.write_tag::<&[u16]>(Tag::GeoKeyDirectoryTag, &keys)
            .unwrap();
    }
    for &(tag, text) in geo.texts {
        tags.write_tag(Tag::from_u16_exhaustive(tag), text).unwrap();
    }
    image.write_data(samples).unwrap();
    file.into_inner()
}

pub fn exr(width: usize, channels: Vec<(&str, exr::prelude::FlatSamples)>, tiled: bool) -> Vec<u8> {
    use exr::prelude::*;
    let size = (width, channels[0].1.len() / width);
    let channels = channels
        .into_iter()
        .map(|(name, samples)| AnyChannel::new(name, samples));
    let encoding = if tiled {
        Encoding::FAST_LOSSLESS
    } else {
        Encoding::SMALL_LOSSLESS
    };
    let image = Image::from_encoded_channels(size, encoding, AnyChannels::sort(channels.collect()));
    let mut file = Cursor::new(Vec::new());
    image.write().non_parallel().to_buffered(&mut file).unwrap();
    file.into_inner()
}

pub fn asc(width: usize, values: &[f32]) -> String {
    let height = values.len() / width;
    let mut text =
        format!("ncols {width}\nnrows {height}\nxllcorner 500\nyllcorner 900\ncellsize 2.5\n");
    for row in values.chunks(width) {
        text += &(row.iter().map(f32::to_string).collect::<Vec<_>>().join(" ") + "\n");
    }
    text
}

pub fn xyz(width: usize, values: &[f32]) -> String {
    let line = |(index, value)| {
        let (x, y) = ((index % width) as f32, (index / width) as f32);
        format!("{} {} {value}\n", 500.0 + 2.5 * x, 900.0 - 2.5 * y)
    };
    values.iter().enumerate().map(line).collect()
}

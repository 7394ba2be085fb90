//! One piece of ground, as pages of any kind.

use half::f16;
use terrain_formats::{Encoding, Options};

use crate::support::{hills, load_with, values};
use crate::writer::{Field, Format, Layout, Method, Page};

/// Neither fills its strips, its tiles or its last byte.
pub const WIDTH: usize = 37;
pub const HEIGHT: usize = 22;

pub const NEW_SUBFILE_TYPE: u16 = 254;
pub const PHOTOMETRIC: u16 = 262;
pub const EXTRA_SAMPLES: u16 = 338;

pub const STREAMS: [Method; 4] = [Method::Lzw, Method::Deflate, Method::Lzma, Method::Zstd];
pub const AFTER_LERC: [Method; 3] = [Method::None, Method::Deflate, Method::Zstd];

/// The types that LERC holds, and then the others.
pub const TYPES: [(Format, usize); 11] = [
    (Format::Unsigned, 8),
    (Format::Unsigned, 16),
    (Format::Unsigned, 32),
    (Format::Signed, 8),
    (Format::Signed, 16),
    (Format::Signed, 32),
    (Format::Float, 32),
    (Format::Float, 64),
    (Format::Float, 16),
    (Format::Unsigned, 64),
    (Format::Signed, 64),
];

pub fn layouts() -> impl Iterator<Item = Layout> + Clone {
    (0..16).map(|it| Layout {
        big_endian: it & 1 != 0,
        big_tiff: it & 2 != 0,
        tile_side: (it & 4 != 0).then_some(16),
        planar: it & 8 != 0,
    })
}

/// Whole metres within 10..110, which every type holds.
pub fn metres() -> Vec<f32> {
    let ground = hills(WIDTH, HEIGHT).into_iter();
    ground.map(|it| (10.0 + it * 100.0).round()).collect()
}

pub fn bits_of(value: f64, format: Format, bits: usize) -> u64 {
    match (format, bits) {
        (Format::Float, 16) => f16::from_f64(value).to_bits().into(),
        (Format::Float, 32) => (value as f32).to_bits().into(),
        (Format::Float, _) => value.to_bits(),
        (Format::Signed, _) => value as i64 as u64,
        (Format::Unsigned, _) => value as u64,
    }
}

pub fn picture(format: Format, bits: usize, heights: &[f32]) -> Page {
    let samples = heights.iter().map(|&it| bits_of(it.into(), format, bits));
    Page::new(WIDTH, format, bits, samples.collect())
}

pub fn survey(format: Format, bits: usize, heights: &[f32]) -> Page {
    picture(format, bits, heights).placed()
}

/// Terrarium's colours for these heights.
pub fn terrarium(heights: &[f32]) -> Page {
    let colour = |height: &f32| [128, *height as u64, (height.fract() * 256.0) as u64];
    let mut page = Page::new(
        WIDTH,
        Format::Unsigned,
        8,
        heights.iter().flat_map(colour).collect(),
    );
    page.bands = 3;
    page
}

/// A full-size mask that hides these pixels.
pub fn mask(bits: usize, hidden: &[usize]) -> Page {
    let levels = (0..WIDTH * HEIGHT).map(|it| u64::from(!hidden.contains(&it)));
    Page::new(WIDTH, Format::Unsigned, bits, levels.collect())
        .with_short(PHOTOMETRIC, 4)
        .with(NEW_SUBFILE_TYPE, Field::Longs(vec![4]))
}

impl Page {
    pub fn with_short(self, tag: u16, value: u16) -> Self {
        self.with(tag, Field::Shorts(vec![value]))
    }

    pub fn placed(self) -> Self {
        self.with(33550, Field::Doubles(vec![10.0, 10.0, 0.0]))
            .with(33922, Field::Doubles(vec![0.0, 0.0, 0.0, 5e5, 4e6, 0.0]))
    }

    pub fn with_no_data(self, text: &str) -> Self {
        self.with(42113, Field::Text(text.into()))
    }

    pub fn with_method(mut self, method: Method) -> Self {
        self.method = method;
        self
    }

    pub fn with_layout(mut self, layout: Layout) -> Self {
        self.layout = layout;
        self
    }

    pub fn with_band(mut self, value: impl Fn(usize) -> f64) -> Self {
        let pixels = self.samples.chunks(self.bands).enumerate();
        let added = |index| [bits_of(value(index), self.format, self.bits)];
        let pixels = pixels.map(|(index, pixel)| [pixel, &added(index)].concat());
        self.samples = pixels.flatten().collect();
        self.bands += 1;
        self
    }

    pub fn with_alpha(self, hidden: &[usize], opaque: f64) -> Self {
        self.with_band(|it| if hidden.contains(&it) { 0.0 } else { opaque })
            .with_short(EXTRA_SAMPLES, 2)
    }

    pub fn with_palette(self, colour: impl Fn(u16) -> [u16; 3]) -> Self {
        let band = |band: usize| {
            (0..1 << self.bits)
                .map(|it| colour(it)[band] * 257)
                .collect::<Vec<_>>()
        };
        let levels = (0..3).flat_map(band).collect();
        self.with_short(PHOTOMETRIC, 3)
            .with(320, Field::Shorts(levels))
    }
}

#[track_caller]
pub fn read(file: Vec<u8>) -> Vec<f32> {
    read_as(file, Encoding::Auto)
}

#[track_caller]
pub fn read_as(file: Vec<u8>, encoding: Encoding) -> Vec<f32> {
    let options = Options {
        encoding,
        ..Options::default()
    };
    values(&load_with("a.tif", file, options).unwrap().raster)
}

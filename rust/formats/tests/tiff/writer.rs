//! Writes the TIFFs that the `tiff` crate cannot, laid out as GDAL lays them out.

use std::collections::BTreeMap;
use std::io::Write;

use lerc::bitmask::BitMask;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Method {
    None = 1,
    Lzw = 5,
    Deflate = 8,
    PackBits = 32773,
    Lerc = 34887,
    Lzma = 34925,
    Zstd = 50000,
    WebP = 50001,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Unsigned = 1,
    Signed = 2,
    Float = 3,
}

#[derive(Debug, Clone)]
pub enum Field {
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Doubles(Vec<f64>),
    Text(String),
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Layout {
    pub big_endian: bool,
    pub big_tiff: bool,
    pub tile_side: Option<usize>,
    pub planar: bool,
}

#[derive(Debug, Clone)]
pub struct Page {
    pub width: usize,
    pub bands: usize,
    pub format: Format,
    pub bits: usize,
    /// The bits of each sample, with the bands interleaved.
    pub samples: Vec<u64>,
    pub method: Method,
    /// What compresses LERC's result.
    pub after_lerc: Method,
    /// The pixels that LERC's mask hides.
    pub invalid: Vec<usize>,
    pub predictor: u16,
    pub layout: Layout,
    pub rows_per_strip: usize,
    /// The strips or tiles that a sparse file leaves out.
    pub left_out: Vec<usize>,
    /// These replace the tags that describe the above.
    pub tags: BTreeMap<u16, Field>,
}

impl Page {
    pub fn new(width: usize, format: Format, bits: usize, samples: Vec<u64>) -> Self {
        Self {
            width,
            bands: 1,
            format,
            bits,
            samples,
            method: Method::Zstd,
            after_lerc: Method::None,
            invalid: Vec::new(),
            predictor: 1,
            layout: Layout::default(),
            rows_per_strip: 5,
            left_out: Vec::new(),
            tags: BTreeMap::new(),
        }
    }

    pub fn with(mut self, tag: u16, field: Field) -> Self {
        self.tags.insert(tag, field);
        self
    }

    pub fn file(&self) -> Vec<u8> {
        file(&[self])
    }

    fn height(&self) -> usize {
        self.samples.len() / self.width / self.bands
    }

    fn chunk_bands(&self) -> usize {
        if self.layout.planar { 1 } else { self.bands }
    }

    fn number(&self, value: u64, size: usize) -> impl Iterator<Item = u8> + use<> {
        let big_endian = self.layout.big_endian;
        let place = move |index| if big_endian { size - 1 - index } else { index };
        (0..size).map(move |index| value.to_le_bytes()[place(index)])
    }

    fn chunks(&self) -> Vec<Vec<u8>> {
        let (side, height) = (self.layout.tile_side, self.height());
        let (columns, rows) = side.map_or((self.width, self.rows_per_strip), |it| (it, it));
        let mut chunks = Vec::new();
        for band in (0..self.bands).step_by(self.chunk_bands()) {
            for top in (0..height).step_by(rows) {
                for left in (0..self.width).step_by(columns) {
                    let bottom = top + side.unwrap_or(rows.min(height - top));
                    // Tiles are padded with the picture's last row and column.
                    let pixel =
                        |x: usize, y: usize| y.min(height - 1) * self.width + x.min(self.width - 1);
                    let row = |y| (left..left + columns).map(move |x| pixel(x, y));
                    let pixels: Vec<usize> = (top..bottom).flat_map(row).collect();
                    chunks.push(self.chunk(&pixels, columns, band));
                }
            }
        }
        self.left_out.iter().for_each(|&it| chunks[it].clear());
        chunks
    }

    fn chunk(&self, pixels: &[usize], columns: usize, band: usize) -> Vec<u8> {
        let bands =
            |pixel: &usize| &self.samples[pixel * self.bands + band..][..self.chunk_bands()];
        let pack = |row: &[usize]| self.pack(row.iter().flat_map(bands).copied().collect());
        let bytes: Vec<u8> = pixels.chunks(columns).flat_map(pack).collect();
        let size = [columns as u32, (pixels.len() / columns) as u32];
        match self.method {
            Method::Lerc => compress(self.after_lerc, &self.lerc(&bytes, pixels, size)),
            Method::WebP => webp(&bytes, size, self.bands),
            method => compress(method, &bytes),
        }
    }

    fn pack(&self, mut row: Vec<u64>) -> Vec<u8> {
        let (size, step) = (self.bits / 8, self.chunk_bands());
        if self.predictor == 3 {
            let plane = |byte: usize| row.iter().map(move |it| it.to_le_bytes()[byte]);
            let mut bytes: Vec<u8> = (0..size).rev().flat_map(plane).collect();
            for index in (step..bytes.len()).rev() {
                bytes[index] = bytes[index].wrapping_sub(bytes[index - step]);
            }
            return bytes;
        }
        if self.predictor == 2 {
            for index in (step..row.len()).rev() {
                row[index] = row[index].wrapping_sub(row[index - step]);
            }
        }
        if (self.bits, self.format) == (24, Format::Unsigned) {
            // GDAL's 24-bit integers are in the opposite order to their file's.
            row.iter_mut().for_each(|it| *it = it.swap_bytes() >> 40);
        }
        if self.bits.is_multiple_of(8) {
            return row.iter().flat_map(|&it| self.number(it, size)).collect();
        }
        let digits = |level: &u64| {
            (0..self.bits)
                .rev()
                .map(|bit| (level >> bit) as u8 & 1)
                .collect::<Vec<_>>()
        };
        let digits: Vec<u8> = row.iter().flat_map(digits).collect();
        let byte = |digits: &[u8]| (0..8).rev().zip(digits).map(|(bit, it)| it << bit).sum();
        digits.chunks(8).map(byte).collect()
    }

    fn lerc(&self, bytes: &[u8], pixels: &[usize], [width, height]: [u32; 2]) -> Vec<u8> {
        let mut mask = BitMask::new(pixels.len());
        for index in (0..pixels.len()).filter(|&it| !self.invalid.contains(&pixels[it])) {
            mask.set_valid(index);
        }
        let (depth, masks) = (self.chunk_bands() as u32, &[mask]);
        macro_rules! encode {
            ($type:ty) => {{
                let samples: Vec<$type> = bytemuck::pod_collect_to_vec(bytes);
                let exact = lerc::Precision::Lossless;
                lerc::encode_borrowed(width, height, depth, 1, &samples, masks, None, exact)
            }};
        }
        let blob = match (self.format, self.bits) {
            (Format::Unsigned, 8) => encode!(u8),
            (Format::Unsigned, 16) => encode!(u16),
            (Format::Unsigned, _) => encode!(u32),
            (Format::Signed, 8) => encode!(i8),
            (Format::Signed, 16) => encode!(i16),
            (Format::Signed, _) => encode!(i32),
            (Format::Float, 32) => encode!(f32),
            (Format::Float, _) => encode!(f64),
        };
        blob.unwrap()
    }

    fn fields(&self, offsets: Vec<u32>, lengths: Vec<u32>) -> BTreeMap<u16, Field> {
        let long = |value: usize| Field::Longs(vec![value as u32]);
        let short = |value: u16| Field::Shorts(vec![value]);
        let (offsets, lengths) = (Field::Longs(offsets), Field::Longs(lengths));
        let mut fields = BTreeMap::from([
            (256, long(self.width)),
            (257, long(self.height())),
            (258, Field::Shorts(vec![self.bits as u16; self.bands])),
            (259, short(self.method as u16)),
            (262, short(if self.bands < 3 { 1 } else { 2 })),
            (277, short(self.bands as u16)),
            (284, short(1 + u16::from(self.layout.planar))),
            (317, short(self.predictor)),
            (339, Field::Shorts(vec![self.format as u16; self.bands])),
        ]);
        fields.extend(match self.layout.tile_side {
            Some(side) => vec![
                (322, long(side)),
                (323, long(side)),
                (324, offsets),
                (325, lengths),
            ],
            None => vec![
                (273, offsets),
                (278, long(self.rows_per_strip)),
                (279, lengths),
            ],
        });
        if self.method == Method::Lerc {
            let after = match self.after_lerc {
                Method::Deflate => 1,
                Method::Zstd => 2,
                _ => 0,
            };
            fields.insert(50674, Field::Longs(vec![4, after]));
        }
        fields.extend(self.tags.clone());
        fields
    }
}

/// The first page's layout decides the byte order and the size of offsets.
pub fn file(pages: &[&Page]) -> Vec<u8> {
    let number = |value: usize, size| pages[0].number(value as u64, size);
    let Layout {
        big_endian,
        big_tiff,
        ..
    } = pages[0].layout;
    let word = if big_tiff { 8 } else { 4 };
    let mut file = Vec::from(if big_endian { b"MM" } else { b"II" });
    let magic: &[usize] = if big_tiff { &[43, 8, 0] } else { &[42] };
    file.extend(magic.iter().flat_map(|&it| number(it, 2)));
    let mut link = file.len();
    file.extend(number(0, word));
    for page in pages {
        let (mut offsets, mut lengths) = (Vec::new(), Vec::new());
        for chunk in page.chunks() {
            offsets.push(if chunk.is_empty() {
                0
            } else {
                file.len() as u32
            });
            lengths.push(chunk.len() as u32);
            file.extend(chunk);
        }
        let fields = page.fields(offsets, lengths);
        let mut directory: Vec<u8> = number(fields.len(), if big_tiff { 8 } else { 2 }).collect();
        for (tag, field) in fields {
            let (kind, size, values): (_, _, Vec<u64>) = match field {
                Field::Text(it) => (2, 1, it.bytes().chain([0]).map(u64::from).collect()),
                Field::Shorts(it) => (3, 2, it.into_iter().map(u64::from).collect()),
                Field::Longs(it) => (4, 4, it.into_iter().map(u64::from).collect()),
                Field::Doubles(it) => (12, 8, it.into_iter().map(f64::to_bits).collect()),
            };
            let bytes = values.iter().flat_map(|&it| pages[0].number(it, size));
            let mut bytes: Vec<u8> = bytes.collect();
            if bytes.len() > word {
                let offset = file.len();
                file.append(&mut bytes);
                bytes.extend(number(offset, word));
            }
            bytes.resize(word, 0);
            directory.extend(number(tag.into(), 2).chain(number(kind, 2)));
            directory.extend(number(values.len(), word).chain(bytes));
        }
        file.splice(link..link + word, number(file.len(), word));
        file.extend(directory);
        link = file.len();
        file.extend(number(0, word));
    }
    file
}

fn compress(method: Method, bytes: &[u8]) -> Vec<u8> {
    match method {
        Method::Lzw => {
            let mut encoder =
                weezl::encode::Encoder::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
            encoder.encode(bytes).unwrap()
        }
        Method::Deflate => {
            let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), Default::default());
            encoder.write_all(bytes).unwrap();
            encoder.finish().unwrap()
        }
        Method::PackBits => {
            let packet = |run: &[u8]| match run {
                [first, _, ..] if run.iter().all(|it| it == first) => {
                    vec![(257 - run.len()) as u8, *first]
                }
                _ => [&[run.len() as u8 - 1], run].concat(),
            };
            bytes.chunks(3).flat_map(packet).collect()
        }
        Method::Lzma => {
            let options = lzma_rust2::XzOptions::with_preset(0);
            let mut encoder = lzma_rust2::XzWriter::new(Vec::new(), options).unwrap();
            encoder.write_all(bytes).unwrap();
            encoder.finish().unwrap()
        }
        Method::Zstd => zrip::compress(bytes, 3).unwrap(),
        Method::None | Method::Lerc | Method::WebP => bytes.into(),
    }
}

/// Like libwebp, this drops an alpha band that is opaque throughout.
fn webp(bytes: &[u8], [width, height]: [u32; 2], bands: usize) -> Vec<u8> {
    let pixels = bytes.chunks(bands);
    let (colour, kept) = if pixels
        .clone()
        .all(|it| matches!(it.get(3), None | Some(255)))
    {
        (image_webp::ColorType::Rgb8, 3)
    } else {
        (image_webp::ColorType::Rgba8, 4)
    };
    let bytes: Vec<u8> = pixels.flat_map(|it| &it[..kept]).copied().collect();
    let mut file = Vec::new();
    let encoder = image_webp::WebPEncoder::new(&mut file);
    encoder.encode(&bytes, width, height, colour).unwrap();
    file
}

//! The part of the result that a chunk is copied to, which one thread has to itself.

use bytemuck::{Pod, pod_read_unaligned};

use super::chunk::Chunk;
use super::picture::Picture;

/// For each chunk in turn, the parts of the rows that it covers.
pub(super) fn windows<'a, T>(
    picture: &'a Picture,
    samples: &'a mut [T],
    bands: usize,
) -> impl Iterator<Item = Vec<&'a mut [T]>> {
    let row_length = picture.width * bands;
    let strips = samples.chunks_mut(row_length * picture.chunk_height.min(picture.height));
    strips.flat_map(move |strip| {
        let split = |row: &'a mut [T]| row.chunks_mut(picture.chunk_width * bands);
        let mut rows: Vec<_> = strip.chunks_mut(row_length).map(split).collect();
        std::iter::from_fn(move || rows.iter_mut().map(Iterator::next).collect())
    })
}

/// The part of the result that one chunk of each plane covers, row by row.
pub(super) struct Window<'a, T> {
    pub samples: Vec<&'a mut [T]>,
    pub masked: Vec<&'a mut [bool]>,
}

impl<T: Pod> Window<'_, T> {
    /// Stands in for a chunk that was left out.
    pub fn fill<const BANDS: usize>(
        &mut self,
        picture: &Picture,
        first_band: usize,
        value: T,
        is_transparent: bool,
    ) {
        let bands = first_band..first_band + picture.chunk_bands;
        // Zero is there already, in pages that cost nothing while they are untouched.
        let is_zero = bytemuck::bytes_of(&value).iter().all(|&byte| byte == 0);
        for band in (bands.start..bands.end.min(BANDS)).filter(|_| !is_zero) {
            for row in &mut self.samples {
                (row.as_chunks_mut::<BANDS>().0.iter_mut()).for_each(|pixel| pixel[band] = value);
            }
        }
        if is_transparent && picture.alpha.is_some_and(|alpha| bands.contains(&alpha)) {
            self.masked.iter_mut().for_each(|row| row.fill(true));
        }
    }

    pub fn copy<const BANDS: usize, S: Pod>(
        &mut self,
        picture: &Picture,
        first_band: usize,
        chunk: &Chunk,
        convert: impl Fn(S) -> T,
    ) {
        let sources = chunk.samples.chunks_exact(picture.row_size());
        for (row, source) in self.samples.iter_mut().zip(sources) {
            if picture.chunk_bands == BANDS && first_band == 0 {
                for (target, bytes) in row.iter_mut().zip(source.chunks_exact(size_of::<S>())) {
                    *target = convert(pod_read_unaligned(bytes));
                }
                continue;
            }
            for band in first_band..BANDS.min(first_band + picture.chunk_bands) {
                let pixels = row.as_chunks_mut::<BANDS>().0.iter_mut();
                for (pixel, sample) in pixels.zip(band_of(picture, source, band - first_band)) {
                    pixel[band] = convert(sample);
                }
            }
        }
    }

    /// Marks the pixels that the chunk's alpha band or validity mask hides.
    pub fn hide<S: Pod + PartialEq>(
        &mut self,
        picture: &Picture,
        first_band: usize,
        chunk: &Chunk,
    ) {
        let alpha = picture.alpha.and_then(|band| band.checked_sub(first_band));
        let sources = chunk.samples.chunks_exact(picture.row_size());
        for (y, (row, source)) in self.masked.iter_mut().zip(sources).enumerate() {
            if let Some(alpha) = alpha.filter(|&band| band < picture.chunk_bands) {
                for (hidden, opacity) in row.iter_mut().zip(band_of::<S>(picture, source, alpha)) {
                    *hidden |= opacity == S::zeroed();
                }
            }
            if let Some(valid) = &chunk.valid {
                for (x, hidden) in row.iter_mut().enumerate() {
                    *hidden |= !valid.is_valid(y * picture.chunk_width + x);
                }
            }
        }
    }
}

/// One band of one row of a chunk.
fn band_of<S: Pod>(picture: &Picture, row: &[u8], band: usize) -> impl Iterator<Item = S> {
    let pixels = row.chunks_exact(picture.chunk_bands * size_of::<S>());
    pixels.map(move |it| pod_read_unaligned(&it[band * size_of::<S>()..][..size_of::<S>()]))
}

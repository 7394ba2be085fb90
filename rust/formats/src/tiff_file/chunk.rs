//! From the stored bytes of one strip or tile to its samples.

use lerc::bitmask::BitMask;

use super::compression::{Compression, Decompressor};
use super::picture::Picture;
use super::{bits, damaged, lerc_chunk, predictor, webp_chunk, zeroed};
use crate::error::Result;

pub(super) struct Chunk<'a> {
    /// Rows of [`Picture::row_size`], in the machine's byte order.
    pub samples: &'a [u8],
    /// Which pixels have a value, if not all do.
    pub valid: Option<BitMask>,
}

/// Keeps its buffers from chunk to chunk.
#[derive(Default)]
pub(super) struct ChunkDecoder {
    decompressor: Decompressor,
    packed: Vec<u8>,
    wide: Vec<u8>,
    blob: Vec<u8>,
    row: Vec<u8>,
}

impl ChunkDecoder {
    /// Decodes the first `rows`. The last chunks of a picture may or may not be padded with more.
    pub fn decode<'a>(
        &'a mut self,
        picture: &Picture,
        stored: &'a mut [u8],
        rows: usize,
    ) -> Result<Chunk<'a>> {
        if picture.has_reversed_bits {
            stored.iter_mut().for_each(|it| *it = it.reverse_bits());
        }
        let whole = picture.packed_row_size() * picture.chunk_height;
        let mut valid = None;
        let packed = match picture.compression {
            Compression::None => stored,
            Compression::Stream(stream) => {
                let packed = sized(&mut self.packed, whole)?;
                let length = self.decompressor.run(stream, stored, packed)?;
                &mut packed[..length]
            }
            Compression::Lerc(wrapper) => {
                let mut blob = &*stored;
                if let Some(stream) = wrapper {
                    let room = sized(&mut self.blob, lerc_chunk::largest_blob(whole))?;
                    let length = self.decompressor.run(stream, stored, room)?;
                    blob = &room[..length];
                }
                (self.packed, valid) = lerc_chunk::decode(picture, blob)?;
                &mut self.packed
            }
            Compression::WebP => {
                self.packed = webp_chunk::decode(picture, stored)?;
                &mut self.packed
            }
        };
        let Some(packed) = packed.get_mut(..picture.packed_row_size() * rows) else {
            return Err(damaged("a strip or tile has too few samples"));
        };
        predictor::undo(picture, packed, &mut self.row);
        if picture.bits == picture.number.size() * 8 {
            let samples = packed;
            return Ok(Chunk { samples, valid });
        }
        let samples = sized(&mut self.wide, picture.row_size() * rows)?;
        bits::widen(picture, packed, samples);
        Ok(Chunk { samples, valid })
    }
}

fn sized(buffer: &mut Vec<u8>, length: usize) -> Result<&mut [u8]> {
    if buffer.len() < length {
        *buffer = zeroed(length)?;
    }
    Ok(&mut buffer[..length])
}

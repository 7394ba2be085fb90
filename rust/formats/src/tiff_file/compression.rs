//! The compression methods, and the decoding of those that know only bytes.

use std::io::{self, Read};

use flate2::bufread::ZlibDecoder;
use lzma_rust2::XzReader;
use tiff::decoder::IfdDecoder;
use tiff::tags::Tag;
use weezl::{BitOrder, LzwStatus};

use super::{RECOMPRESS, damaged, unsupported};
use crate::error::{Error, Result};

const LERC_PARAMETERS: Tag = Tag::Unknown(50674);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Compression {
    None,
    Stream(Stream),
    /// LERC, whose result may be compressed again.
    Lerc(Option<Stream>),
    WebP,
}

/// A method that turns bytes into bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Stream {
    PackBits,
    Lzw,
    Deflate,
    Lzma,
    Zstd,
}

impl Compression {
    pub fn read(tags: &mut IfdDecoder) -> Result<Self> {
        let name = match tags.find_tag_unsigned::<u16>(Tag::Compression)? {
            None | Some(1) => return Ok(Self::None),
            Some(5) => return Ok(Self::Stream(Stream::Lzw)),
            Some(8 | 32946) => return Ok(Self::Stream(Stream::Deflate)),
            Some(32773) => return Ok(Self::Stream(Stream::PackBits)),
            Some(34887) => return Self::read_lerc(tags),
            Some(34925) => return Ok(Self::Stream(Stream::Lzma)),
            Some(50000) => return Ok(Self::Stream(Stream::Zstd)),
            Some(50001) => return Ok(Self::WebP),
            Some(2 | 32771) => "CCITT RLE fax",
            Some(3) => "CCITT Group 3 fax",
            Some(4) => "CCITT Group 4 fax",
            Some(6) => "old-style JPEG",
            Some(7 | 34892) => "JPEG",
            Some(9 | 10 | 34661) => "JBIG",
            Some(32766) => "NeXT",
            Some(32809) => "ThunderScan",
            Some(32908 | 32909) => "Pixar",
            Some(33003..=33005 | 34712) => "JPEG 2000",
            Some(34676 | 34677) => "SGI LogLuv",
            Some(22610 | 34934) => "JPEG XR",
            Some(34933) => "PNG",
            Some(50002 | 52546) => "JPEG XL",
            Some(code) => &format!("a private kind (number {code}) of"),
        };
        Err(unsupported(format!("{name} compression"), RECOMPRESS))
    }

    fn read_lerc(tags: &mut IfdDecoder) -> Result<Self> {
        let parameters = tags.find_tag_unsigned_vec::<u32>(LERC_PARAMETERS)?;
        match parameters.unwrap_or_default().get(1) {
            None | Some(0) => Ok(Self::Lerc(None)),
            Some(1) => Ok(Self::Lerc(Some(Stream::Deflate))),
            Some(2) => Ok(Self::Lerc(Some(Stream::Zstd))),
            Some(_) => Err(unsupported("a new kind of LERC compression", RECOMPRESS)),
        }
    }

    /// With the other methods, libtiff ignores the Predictor tag.
    pub fn has_predictor(self) -> bool {
        matches!(self, Self::Stream(stream) if stream != Stream::PackBits)
    }

    /// The most bytes that so many stored ones can become.
    pub fn most_from(self, stored: u64) -> u64 {
        stored.saturating_mul(match self {
            Self::None => 1,
            Self::Stream(Stream::PackBits) => 64,
            Self::Stream(Stream::Deflate) => crate::DEFLATE_RATIO as u64,
            Self::Stream(Stream::Lzw) => 2600,
            Self::Stream(Stream::Lzma) => 8192,
            Self::Stream(Stream::Zstd) => 32768,
            Self::Lerc(_) | Self::WebP => u64::MAX,
        })
    }
}

/// Keeps the decoders' tables from chunk to chunk.
#[derive(Default)]
pub(super) struct Decompressor {
    lzw: Option<weezl::decode::Decoder>,
    zstd: Option<zrip::DecompressContext>,
}

impl Decompressor {
    /// Fills `output` as far as `input` goes, and returns how far that is.
    pub fn run(&mut self, stream: Stream, input: &[u8], output: &mut [u8]) -> Result<usize> {
        match stream {
            Stream::PackBits => Ok(unpack_bits(input, output)),
            Stream::Lzw => self.lzw(input, output),
            Stream::Deflate => fill(ZlibDecoder::new(input), output).map_err(broken("Deflate")),
            // Its dictionary grows with the output, whatever size the header claims.
            Stream::Lzma => fill(XzReader::new(input, false), output).map_err(broken("LZMA")),
            Stream::Zstd => (self.zstd.get_or_insert_default())
                .decompress_to_slice(input, output)
                .map_err(broken("ZSTD")),
        }
    }

    fn lzw(&mut self, mut input: &[u8], output: &mut [u8]) -> Result<usize> {
        let decoder = self.lzw.get_or_insert_with(|| {
            weezl::decode::Configuration::with_tiff_size_switch(BitOrder::Msb, 8)
                .with_yield_on_full_buffer(true)
                .build()
        });
        decoder.reset();
        let mut filled = 0;
        while filled < output.len() {
            let step = decoder.decode_bytes(input, &mut output[filled..]);
            input = &input[step.consumed_in..];
            filled += step.consumed_out;
            if !matches!(step.status.map_err(broken("LZW"))?, LzwStatus::Ok) {
                break;
            }
        }
        Ok(filled)
    }
}

/// Words a decoder's complaint.
pub(super) fn broken<E: std::fmt::Display>(method: &str) -> impl Fn(E) -> Error {
    move |error| damaged(format!("its {method} data does not decode ({error})"))
}

fn fill(mut reader: impl Read, output: &mut [u8]) -> io::Result<usize> {
    let mut filled = 0;
    while filled < output.len() {
        match reader.read(&mut output[filled..])? {
            0 => break,
            count => filled += count,
        }
    }
    Ok(filled)
}

fn unpack_bits(mut input: &[u8], output: &mut [u8]) -> usize {
    let mut filled = 0;
    while let [header, rest @ ..] = input {
        let room = &mut output[filled..];
        let (count, used);
        match (*header as i8, rest) {
            (-128, _) | (_, []) => (count, used) = (0, 0),
            (run @ ..0, [byte, ..]) => {
                (count, used) = (room.len().min(usize::from(run.unsigned_abs()) + 1), 1);
                room[..count].fill(*byte);
            }
            (last, _) => {
                used = rest.len().min(last as usize + 1);
                count = room.len().min(used);
                room[..count].copy_from_slice(&rest[..count]);
            }
        }
        filled += count;
        input = &rest[used..];
    }
    filled
}

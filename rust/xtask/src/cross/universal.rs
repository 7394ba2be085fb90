//! One macOS library for both kinds of processor, laid out as `mach-o/fat.h` says.

use anyhow::{Context, Result};

const MAGIC: u32 = 0xcafe_babe;
/// Each half starts on one of Apple silicon's 16 KiB pages.
const PAGE_BITS: u32 = 14;

pub fn join(halves: &[Vec<u8>]) -> Result<Vec<u8>> {
    let mut header = vec![MAGIC, halves.len().try_into()?];
    let mut file = vec![0; 8 + 20 * halves.len()];
    for half in halves {
        // The processor and its model follow the half's own magic number.
        let words = half.get(4..12).context("a library is cut short")?;
        header.extend(words.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        file.resize(file.len().next_multiple_of(1 << PAGE_BITS), 0);
        header.extend([file.len().try_into()?, half.len().try_into()?, PAGE_BITS]);
        file.extend(half);
    }
    for (place, word) in file.as_chunks_mut().0.iter_mut().zip(header) {
        *place = word.to_be_bytes();
    }
    Ok(file)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_half_is_listed_and_lies_on_a_page() {
        let intel = b"\xcf\xfa\xed\xfe\x07\0\0\x01\x03\0\0\0intel".to_vec();
        let arm = b"\xcf\xfa\xed\xfe\x0c\0\0\x01\0\0\0\0arm".to_vec();
        let file = super::join(&[intel.clone(), arm.clone()]).unwrap();
        let words = file[..48].as_chunks().0.iter();
        let words: Vec<u32> = words.copied().map(u32::from_be_bytes).collect();
        assert_eq!(words[..2], [0xcafe_babe, 2]);
        assert_eq!(words[2..7], [0x0100_0007, 3, 16384, 17, 14]);
        assert_eq!(words[7..], [0x0100_000c, 0, 32768, 15, 14]);
        assert_eq!(file[16384..][..17], intel);
        assert_eq!(file[32768..], arm);
    }
}

//! What all stored bytes begin with: four letters, then as little-endian u32 the format number and
//! a CRC-32 of all that follows.

/// The bytes before the body.
pub const HEADER: usize = 12;

/// One kind of stored data.
pub struct Container {
    pub magic: [u8; 4],
    /// The format that is written. All from 1 up to it are opened.
    pub format: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The bytes are of another kind.
    Foreign,
    Newer(u32),
    Damaged,
}

impl Container {
    /// Fills in the first [`HEADER`] bytes. The body is already behind them, so it is not copied.
    pub fn seal(&self, bytes: &mut [u8]) {
        let (header, body) = bytes.split_at_mut(HEADER);
        let [format, checksum] = [self.format, crc32fast::hash(body)].map(u32::to_le_bytes);
        header.copy_from_slice([self.magic, format, checksum].as_flattened());
    }

    /// The format number and the body.
    pub fn open<'a>(&self, bytes: &'a [u8]) -> Result<(u32, &'a [u8]), Refusal> {
        if !bytes.starts_with(&self.magic) {
            return Err(Refusal::Foreign);
        }
        let word = |index: usize| Some(u32::from_le_bytes(*bytes.as_chunks().0.get(index)?));
        match (word(1), word(2)) {
            (Some(format), _) if format > self.format => Err(Refusal::Newer(format)),
            (Some(format @ 1..), Some(sum)) if sum == crc32fast::hash(&bytes[HEADER..]) => {
                Ok((format, &bytes[HEADER..]))
            }
            _ => Err(Refusal::Damaged),
        }
    }
}

//! Seeking that does not throw away what has been read.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

/// Every strip is sought, at which a plain `BufReader` would read its buffer again.
pub(super) struct KeepsBuffer<'a, R>(pub &'a mut BufReader<R>);

impl<R: Read> Read for KeepsBuffer<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<R: Seek> Seek for KeepsBuffer<'_, R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        let SeekFrom::Start(target) = position else {
            return self.0.seek(position);
        };
        let step = target.checked_signed_diff(self.0.stream_position()?);
        self.0
            .seek_relative(step.ok_or(io::ErrorKind::UnexpectedEof)?)?;
        Ok(target)
    }
}

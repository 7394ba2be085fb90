//! Puts the chunks of a picture together.

use std::io::{Read, Seek, SeekFrom};

use bytemuck::Pod;

use super::chunk::ChunkDecoder;
use super::compression::{Compression, Stream};
use super::picture::Picture;
use super::window::{Window, windows};
use super::{workers, zeroed};
use crate::error::Result;

/// The bytes that are worth handing to another thread.
const JOB_SIZE: usize = 1 << 18;
const MOST_WORKERS: usize = 7;
/// The bytes of chunks that the workers may work on between them.
const WORKERS_SHARE: usize = 64 << 20;

pub(super) struct Gathered<T> {
    pub samples: Vec<T>,
    /// For each pixel, whether its alpha or LERC's mask hides it. Empty if none is hidden.
    pub masked: Vec<bool>,
}

/// Reads the first `BANDS` bands, interleaved. `S` is the picture's number, and chunks that were
/// left out are full of `blank`.
pub(super) fn gather<const BANDS: usize, S: Pod + PartialEq + Sync, T: Pod + Send>(
    picture: &Picture,
    file: &mut (impl Read + Seek),
    blank: S,
    convert: impl Fn(S) -> T + Sync,
) -> Result<Gathered<T>> {
    let count = picture.width * picture.height;
    let may_hide = picture.alpha.is_some() || matches!(picture.compression, Compression::Lerc(_));
    let mut samples = zeroed(count * BANDS)?;
    let mut masked = zeroed(if may_hide { count } else { 0 })?;

    let mut planes: Vec<usize> = (0..BANDS).chain(picture.alpha).collect();
    planes.iter_mut().for_each(|it| *it /= picture.chunk_bands);
    planes.dedup();
    let mut windows = (windows(picture, &mut samples, BANDS))
        .zip(windows(picture, &mut masked, 1).chain(std::iter::repeat_with(Vec::new)))
        .enumerate();
    let most_workers = most_workers(picture);
    let job_size = if most_workers == 0 { 1 } else { JOB_SIZE };
    let next_job = || {
        let (mut job, mut size) = (Vec::new(), 0);
        while size < job_size
            && let Some((index, (samples, masked))) = windows.next()
        {
            let read = |&plane: &usize| read_chunk(picture, file, plane, index);
            let stored: Vec<_> = planes.iter().map(read).collect::<Result<_>>()?;
            let cost = |it: &Vec<u8>| it.len().max(picture.chunk_size());
            size += stored.iter().map(cost).sum::<usize>();
            job.push((Window { samples, masked }, stored));
        }
        Ok((size > 0).then_some(job))
    };
    let work = |decoder: &mut ChunkDecoder, job: Vec<(Window<T>, Vec<Vec<u8>>)>| {
        for (mut window, stored) in job {
            for (plane, mut stored) in planes.iter().zip(stored) {
                let first_band = plane * picture.chunk_bands;
                if stored.is_empty() {
                    window.fill::<BANDS>(picture, first_band, convert(blank), blank == S::zeroed());
                } else {
                    let chunk = decoder.decode(picture, &mut stored, window.samples.len())?;
                    window.copy::<BANDS, S>(picture, first_band, &chunk, &convert);
                    window.hide::<S>(picture, first_band, &chunk);
                }
            }
        }
        Ok(())
    };
    workers::run(most_workers, next_job, work)?;
    drop(windows);

    if !masked.contains(&true) {
        masked = Vec::new();
    }
    Ok(Gathered { samples, masked })
}

fn most_workers(picture: &Picture) -> usize {
    // Copying is quicker than handing over.
    if let Compression::None | Compression::Stream(Stream::PackBits) = picture.compression {
        return 0;
    }
    let jobs = picture.chunk_size() * picture.chunks_per_plane() / JOB_SIZE;
    (jobs / 4)
        .min(picture.chunks_per_plane() - 1)
        .min(WORKERS_SHARE / picture.chunk_size())
        .min(MOST_WORKERS)
}

fn read_chunk(
    picture: &Picture,
    file: &mut (impl Read + Seek),
    plane: usize,
    index: usize,
) -> Result<Vec<u8>> {
    let range = &picture.chunks[plane * picture.chunks_per_plane() + index];
    let mut stored = zeroed((range.end - range.start) as usize)?;
    if !stored.is_empty() {
        file.seek(SeekFrom::Start(range.start))?;
        file.read_exact(&mut stored)?;
    }
    Ok(stored)
}

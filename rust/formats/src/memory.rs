//! Room for a map's samples. A small file can ask for gigabytes, and a failed allocation aborts.

use crate::error::{Error, Result};

/// Pages are touched only as data proves to be there.
pub(crate) fn zeroed<T: bytemuck::Zeroable>(count: usize) -> Result<Vec<T>> {
    bytemuck::allocation::try_zeroed_vec(count).map_err(|()| Error::OutOfMemory)
}

pub(crate) fn reserved<T>(count: usize) -> Result<Vec<T>> {
    let mut empty = Vec::new();
    empty.try_reserve_exact(count).or(Err(Error::OutOfMemory))?;
    Ok(empty)
}

pub(crate) fn collected<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>> {
    let mut all = reserved(items.len())?;
    all.extend(items);
    Ok(all)
}

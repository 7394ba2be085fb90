//! Samples that are stored in the other byte order.

/// Reverses each sample of `size` bytes.
pub(crate) fn swap_bytes(bytes: &mut [u8], size: usize) {
    fn swap<const SIZE: usize>(bytes: &mut [u8]) {
        (bytes.as_chunks_mut::<SIZE>().0.iter_mut()).for_each(|sample| sample.reverse());
    }
    match size {
        2 => swap::<2>(bytes),
        3 => swap::<3>(bytes),
        4 => swap::<4>(bytes),
        8 => swap::<8>(bytes),
        _ => {}
    }
}

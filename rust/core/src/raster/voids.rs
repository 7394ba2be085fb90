//! Which samples of a map were missing in its file.

use std::sync::Arc;

/// The samples of a map that were filled in, where an overlapping tile may have real ones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Voids(Arc<[[u32; 2]]>);

impl Voids {
    /// From whether each sample is one.
    pub fn of(samples: impl Iterator<Item = bool>) -> Self {
        let mut runs: Vec<[u32; 2]> = Vec::new();
        for (index, _) in (0..).zip(samples).filter(|(_, is_void)| *is_void) {
            match runs.last_mut() {
                Some([_, end]) if *end == index => *end += 1,
                _ => runs.push([index, index + 1]),
            }
        }
        Self::from_runs(runs)
    }

    /// Each run is its first sample and the one after its last, and they are in order.
    pub fn from_runs(runs: Vec<[u32; 2]>) -> Self {
        Self(runs.into())
    }

    pub fn runs(&self) -> &[[u32; 2]] {
        &self.0
    }

    pub fn contains(&self, index: usize) -> bool {
        let next = self.0.partition_point(|&[_, end]| end as usize <= index);
        (self.0.get(next)).is_some_and(|&[start, _]| start as usize <= index)
    }
}

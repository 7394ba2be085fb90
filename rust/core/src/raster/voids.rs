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
        self.run_at(index).is_some()
    }

    /// The distance from a sample of a map to the nearest that is no void, up to `limit`.
    pub fn depth(&self, [x, y]: [usize; 2], [width, height]: [usize; 2], limit: usize) -> f64 {
        let along_row = |row: usize| {
            let (first, own) = (row * width, row * width + x);
            self.run_at(own).map_or(0, |[start, end]| {
                let left = if start > first {
                    own - start + 1
                } else {
                    limit
                };
                let right = if end < first + width {
                    end - own
                } else {
                    limit
                };
                left.min(right)
            })
        };
        let mut squared = limit * limit;
        for rows in 0..limit {
            if rows * rows >= squared {
                break;
            }
            let below = Some(y + rows).filter(|&it| it < height);
            for row in y.checked_sub(rows).into_iter().chain(below) {
                squared = squared.min(along_row(row).pow(2) + rows * rows);
            }
        }
        (squared as f64).sqrt()
    }

    fn run_at(&self, index: usize) -> Option<[usize; 2]> {
        let next = self.0.partition_point(|&[_, end]| end as usize <= index);
        let run = self.0.get(next)?.map(|it| it as usize);
        (run[0] <= index).then_some(run)
    }
}

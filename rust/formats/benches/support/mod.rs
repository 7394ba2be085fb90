//! What the benchmarks of loading share.

use std::hint::black_box;
use std::time::Instant;

/// Freeing the result is not counted.
pub fn seconds<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    let _result = black_box(work());
    start.elapsed().as_secs_f64()
}

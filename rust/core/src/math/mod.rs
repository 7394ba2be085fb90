//! Spaces and numbers.

mod convex;
mod numbers;
mod space;

pub use convex::Convex;
pub use numbers::{catmull_rom, ease, greater, lesser, mix_bits, seed_shift, smoothstep, unit};
pub use space::{Area, Bounds, MAX_DISTANCE, Span, in_reach, split};

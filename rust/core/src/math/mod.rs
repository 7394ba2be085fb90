//! Spaces and numbers.

mod convex;
mod numbers;
mod space;

pub use convex::Convex;
pub use numbers::{
    bilinear, catmull_rom, ease, greater, lesser, mix_bits, on_triangles, seed_shift, smoothstep,
    unit,
};
pub use space::{Area, Bounds, MAX_DISTANCE, Span, coordinates, in_reach, split, square_under};

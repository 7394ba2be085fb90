//! The textures of ground layers: generated ones, and the user's own, packed for two look-ups.

pub mod bc3;
mod built_in;
mod compression;
mod packed;
mod pattern;
mod picture;
mod sets;
mod soils;
mod stones;

pub use built_in::{BUILT_IN_SIDE, BuiltIn};
pub use compression::Compression;
pub use packed::{Maps, Packed};
pub use pattern::variation_noise;
pub(crate) use pattern::{Lattice, byte, fill};
pub use picture::Picture;
pub(crate) use picture::{coverage_gain, halved};
pub use sets::{FileSet, Map, sort_into_sets};

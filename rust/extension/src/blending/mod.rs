//! Twins of the user's materials. A twin is a `ShaderMaterial` that looks like its original, and
//! also melts into the ground, lies on it as a road, or fades as a scatter's copy.

mod blender;
mod listing;
mod packed_maps;
mod samplers;
mod standard;
mod twin;

pub use blender::{Blender, Fade};
pub use twin::Copies;

//! Materials that melt into the ground, for `TerrainBlend` and for scatters.

mod blender;
mod samplers;
mod standard;
mod twin;

pub use blender::{Blender, Fade};

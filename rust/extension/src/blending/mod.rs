//! Twins of the user's materials that melt into the ground, that lie on it as roads, or that fade as a scatter's copies.

mod blender;
mod listing;
mod packed_maps;
mod samplers;
mod standard;
mod twin;

pub use blender::{Blender, Fade};
pub use twin::Copies;

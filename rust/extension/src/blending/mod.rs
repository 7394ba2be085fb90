//! Twins of the user's materials that melt into the ground, or that fade as a scatter's copies.

mod blender;
mod samplers;
mod standard;
mod twin;

pub use blender::{Blender, Fade};
pub use twin::Copies;

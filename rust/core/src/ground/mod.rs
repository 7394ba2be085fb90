//! What covers the ground: which layer shows where, and the layers' textures.

mod cover;
pub mod textures;

pub use cover::{Cover, HeightBands, LazyPicture, MAX_GROUND_LAYERS, Rule, Splat, mapped_area};

//! Heights, noise, clipmap geometry and file formats, with no engine in sight.

pub mod clipmap;
pub mod collision;
pub mod container;
pub mod cover;
pub mod fern;
pub mod field;
pub mod meshes;
mod numbers;
pub mod orthographic;
pub mod place;
pub mod raster;
pub mod scatter;
pub mod space;
pub mod textures;

pub use terrain_noise as noise;

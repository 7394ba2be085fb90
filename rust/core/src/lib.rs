//! The world with no engine in sight. Each module imports only from those listed before it in
//! `docs/architecture.md`.

pub mod clipmap;
pub mod collision;
pub mod erosion;
pub mod field;
pub mod ground;
pub mod light;
pub mod math;
pub mod memo;
pub mod meshes;
pub mod orthographic;
pub mod plants;
pub mod raster;
pub mod route;
pub mod scatter;
pub mod stream;
pub mod water;

pub use terrain_noise as noise;

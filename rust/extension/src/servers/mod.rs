//! What is owned in the engine's rendering, physics and navigation servers.

pub mod bare_mesh;
pub mod claim;
pub mod generated;
pub mod instance;
pub mod navigation;
pub mod physics;
pub mod pixels;
pub mod renderer;
pub mod rid;
pub mod texture_array;
pub mod uniforms;

//! What is owned in the engine's rendering, physics and navigation servers.

pub mod claim;
pub mod instance;
pub mod mesh;
pub mod navigation;
pub mod physics;
pub mod pixels;
pub mod renderer;
pub mod rid;
pub mod shared_texture;
pub mod texture_array;
pub mod uniforms;

//! A folder or file for each `Resource`.

mod fast_noise;
pub mod ground_layer;
pub mod height_field;
pub mod height_map;
pub mod layers;
pub mod terrain_brush;

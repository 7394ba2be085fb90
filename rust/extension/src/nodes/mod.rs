//! A folder for each node. None imports another: they meet in `state`.

pub mod clipmap_terrain;
mod height_collision;
mod procedural_fern;
mod procedural_rock;
mod procedural_tree;
mod terrain_anchor;
mod terrain_biome;
mod terrain_blend;
mod terrain_navigation;
mod terrain_occluder;
// The getter that the binding makes for `_generate_button` has two underscores.
#[allow(non_snake_case)]
mod terrain_patch;
// And that for `_snap_button`.
#[allow(non_snake_case)]
mod terrain_path;
pub mod terrain_scatter;
pub mod terrain_stamp;
mod terrain_water;

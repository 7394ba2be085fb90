//! A terrain as the other nodes know it, and the tick that drives them.

mod average_colors;
pub mod biomes;
pub mod cover;
pub mod debug_view;
pub mod editing;
mod first_field;
pub mod ground;
pub mod habitat;
pub mod layer_choice;
pub mod layer_names;
mod layer_tracker;
mod map_property;
pub mod navigation_parser;
pub mod scattered;
pub mod scatters;
pub mod shapers;
pub mod sunlit;
pub mod terrain;
pub mod terrain_link;
pub mod tick;
pub mod viewer;
pub mod wind;

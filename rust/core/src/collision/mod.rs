//! Solid ground: which tiles are needed, their shapes, and what rising ground does to bodies.

mod cast;
mod demand;
mod lift;
mod regions;
mod tile;

pub use cast::Cast;
pub use demand::Demand;
pub use lift::{Hull, Rider, lifts};
pub use regions::region_level;
pub use tile::{Geometry, TileFormat, TileHeights, TileShape};

//! Solid ground: which tiles are needed, their shapes, and what rising ground does to bodies.

mod cast;
mod demand;
mod ground;
mod lift;
mod props;
mod regions;
mod tile;

pub use cast::Cast;
pub use demand::Demand;
pub use ground::{Batch, GroundTiles, MAX_SIDE};
pub use lift::{Hull, Rider, lifts};
pub use props::PropTiles;
pub use regions::region_level;
pub use tile::{Geometry, TileFormat, TileHeights, TileShape};

//! What covers the ground: which layer shows where, and the layers' textures.

mod colors;
mod cover;
mod placement;
mod rule_index;
pub mod textures;

pub use colors::{ColorMap, Colors, WET_DARKENING, linear_color};
pub use cover::{
    Cover, HeightBands, LazyPicture, MAX_GROUND_LAYERS, Rule, Splat, Weights, mapped_area,
};
pub use placement::{Filter, Placement};
pub use rule_index::{RULE_BANDS, RuleIndex};

//! What covers the ground: which layer shows where, and the layers' textures.

mod colors;
mod cover;
mod height_bands;
mod placement;
mod rule_index;
pub mod textures;

pub(crate) use colors::to_linear;
pub use colors::{ColorMap, Colors, WET_DARKENING, linear_color};
pub use cover::{Cover, LazyPicture, MAX_GROUND_LAYERS, Rule, Splat, Weights};
pub use height_bands::{HeightBands, mapped_area};
pub use placement::{Filter, Placement};
pub use rule_index::{RULE_BANDS, RuleIndex};

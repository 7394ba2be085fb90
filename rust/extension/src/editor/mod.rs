//! Plug-ins for the editor. The binding registers each by itself, so users enable nothing.

mod choice;
mod export;
mod files;
mod height_map;
mod keys;
mod palette;
mod placing;
mod saving;
mod scene;
mod sculpting;
mod splat_import;
mod view;

pub use height_map::register_importer;
pub use placing::register_keywords;

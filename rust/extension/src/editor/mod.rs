//! Plug-ins for the editor. The binding registers each by itself, so users enable nothing.

mod height_map;
mod sculpting;

pub use height_map::register_importer;

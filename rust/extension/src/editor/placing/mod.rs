//! Putting things on the ground in the editor.
//!
//! The editor finds floors with physics rays, which endless ground cannot answer at any distance.
//! So these plug-ins ask the terrains themselves.

mod camera;
mod file_drop;
mod floors;
mod foot;
mod height_file;
mod menu_item;
mod mesh_menu;
mod path_points;
mod path_tools;
mod scene_drop;
mod search;
mod snap;

pub use search::register_keywords;

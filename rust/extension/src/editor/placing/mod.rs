//! Putting things on the ground in the editor.
//!
//! The editor finds floors with physics rays, which endless ground cannot answer at any distance.
//! So these plug-ins ask the terrains themselves.

mod floors;
mod foot;
mod menu_item;
mod scene_drop;
mod snap;

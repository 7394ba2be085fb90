//! Seeded property tests. They are one program, as each would cost a link of its own.

mod clipmap;
mod collision;
mod edits;
mod field;
mod masks;
mod meshes;
mod mosaic;
mod packing;
mod rays;
mod saves;
mod scenery;
mod stages;
mod stream;

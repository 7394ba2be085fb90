//! Seeded property tests. They are one program, as each would cost a link of its own.

mod clipmap;
mod collision;
mod edits;
mod field;
mod meshes;
mod mosaic;
mod rays;
mod saves;
mod scenery;
mod stream;

//! Seeded property tests. They are one program, as each would cost a link of its own.

mod biomes;
mod buoyancy;
mod clipmap;
mod collision;
mod copies;
mod cover;
mod edits;
mod erosion;
mod field;
mod forests;
mod landforms;
mod light;
mod masks;
mod meshes;
mod mosaic;
mod packing;
mod rays;
mod rivers;
mod saves;
mod scenery;
mod shaders;
mod stages;
mod stream;

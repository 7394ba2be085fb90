//! Seeded property tests. They are one program, as each would cost a link of its own.

#![allow(clippy::disallowed_methods, reason = "tests may use system maths")]

mod biomes;
mod brushes;
mod buoyancy;
mod clipmap;
mod collision;
mod compression;
mod copies;
mod cover;
mod edits;
mod erosion;
mod field;
mod fitting;
mod forests;
mod landforms;
mod light;
mod masks;
mod merging;
mod meshes;
mod mosaic;
mod packing;
mod plants;
mod rays;
mod rivers;
mod roads;
mod routes;
mod saves;
mod scenery;
mod shaders;
mod splicing;
mod stages;
mod stream;
mod texture_sets;
mod tint;

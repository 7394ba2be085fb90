//! The generated ground: layers, their sources and masks, and the stack that runs them in order.

pub(super) mod biomes;
pub(super) mod eroded;
pub(super) mod joining;
pub(super) mod layer;
pub(super) mod map;
pub(super) mod mask;
pub(super) mod mosaic;
pub(super) mod remap;
pub(super) mod site;
pub(super) mod stack;

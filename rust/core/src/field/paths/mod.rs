//! Roads, river beds and pads: their shapes, and how they meet one another.

mod course;
mod junction;
pub(super) mod network;
mod overlap;
pub(super) mod path;
pub(super) mod ribbon;
mod roadways;

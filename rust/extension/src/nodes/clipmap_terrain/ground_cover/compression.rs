//! Whether ground textures are kept in compressed blocks.

use crate::resources::ground_layer::Packing;
use crate::servers::renderer::Adapter;

/// Smaller textures take next to no memory, and are often pixel art, which blocks would spoil.
const LEAST_SIDE: usize = 256;

#[derive(Clone, Copy)]
pub enum Compression {
    Auto,
    Always,
    Never,
}

impl Compression {
    pub const ALL: [Self; 3] = [Self::Auto, Self::Always, Self::Never];

    pub fn packing(self, side: usize) -> Packing {
        let adapter = Adapter::current();
        let is_wanted = match self {
            // A software rasteriser has no video memory to save, and decodes blocks slowly.
            Self::Auto => side >= LEAST_SIDE && !adapter.is_software,
            Self::Always => true,
            Self::Never => false,
        };
        Packing {
            side,
            is_compressed: is_wanted && adapter.has_s3tc,
        }
    }
}

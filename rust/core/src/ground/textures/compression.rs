//! Whether ground textures are kept in compressed blocks.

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

    /// For textures of this side, on a device that has S3TC.
    pub fn applies(self, side: usize, is_software: bool) -> bool {
        match self {
            // A software rasteriser has no video memory to save, and decodes blocks slowly.
            Self::Auto => side >= LEAST_SIDE && !is_software,
            Self::Always => true,
            Self::Never => false,
        }
    }
}

//! Pictures of bark that repeat both ways. They are pale, as the tree's colour tints them.

use glam::{FloatExt, Vec2, Vec3};

use crate::ground::textures::{Lattice, Picture, byte, fill};
use crate::math::smoothstep;

const SIDE: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bark {
    /// Long ridges, as of an oak.
    Furrowed,
    /// Plates, as of a conifer.
    Scaly,
    /// Smooth with dark dashes, as of a birch.
    Papery,
}

impl Bark {
    /// Alpha is the slope around the limb.
    pub fn picture(self) -> Picture {
        let texels = fill(SIDE, |uv| self.texel(uv));
        let pixel = |at: usize| {
            let height = |step: usize| texels[at / SIDE * SIDE + (at + step) % SIDE].1;
            let slope = 0.5 + 1.2 * (height(SIDE - 1) - height(1));
            texels[at].0.extend(slope).to_array().map(byte)
        };
        Picture {
            width: SIDE,
            height: SIDE,
            pixels: (0..SIDE * SIDE).map(pixel).collect(),
        }
    }

    /// The colour and the height.
    fn texel(self, uv: Vec2) -> (Vec3, f32) {
        let grain = Lattice::new(32, 16, 5).fractal(uv, 3, 0.7);
        let stain = Lattice::square(2, 6).fractal(uv, 3, 0.6);
        let bent = uv + Vec2::new(0.018, 0.03) * Lattice::new(8, 8, 7).fractal(uv, 3, 0.6);
        let (plates, depth) = match self {
            Self::Furrowed => (Lattice::new(16, 4, 1), 0.6),
            Self::Scaly => (Lattice::new(16, 16, 2), 0.3),
            Self::Papery => {
                let dashes =
                    smoothstep(0.38, 0.6, Lattice::new(8, 64, 3).perlin(bent) + 0.2 * grain);
                let scars = smoothstep(0.45, 0.6, Lattice::new(4, 8, 4).fractal(bent, 4, 0.65));
                let shade = (0.92 + 0.04 * grain + 0.06 * stain)
                    * (1.0 - 0.6 * dashes)
                    * (1.0 - 0.8 * scars);
                return (Vec3::splat(shade), 0.05 * grain - 0.2 * scars);
            }
        };
        let plate = plates.cell(bent);
        let height = smoothstep(0.0, depth, plate.inside);
        let shade =
            0.45.lerp(0.78 + 0.2 * plate.random[0], height) * (1.0 + 0.16 * grain + 0.1 * stain);
        let hue =
            Vec3::ONE + Vec3::new(0.06, 0.0, -0.05) * (2.0 * plate.random[1] - 1.0 - 1.5 * stain);
        (hue * shade, height + 0.2 * grain)
    }
}

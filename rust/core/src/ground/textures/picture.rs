//! Pictures of RGBA bytes: how they are sampled, and their mipmaps.

use glam::{DVec2, USizeVec2, Vec4};

use super::byte;

/// Red, green, blue and alpha, row by row.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    pub width: usize,
    pub height: usize,
    pub pixels: Vec<[u8; 4]>,
}

impl Picture {
    fn size(&self) -> DVec2 {
        DVec2::new(self.width as f64, self.height as f64)
    }

    fn pixel(&self, at: DVec2) -> Vec4 {
        let USizeVec2 { x, y } = at.min(self.size() - 1.0).as_usizevec2();
        Vec4::from(self.pixels[y * self.width + x].map(f32::from))
    }

    /// The pixel under `uv`, with channels from 0 to 255.
    pub(crate) fn nearest(&self, uv: DVec2) -> Vec4 {
        self.pixel(uv * self.size())
    }

    /// Like [`Self::nearest`], but mixed from the four pixels around, as a sampler does.
    pub(crate) fn linear(&self, uv: DVec2) -> Vec4 {
        let at = (uv * self.size() - 0.5).max(DVec2::ZERO);
        let way = at.fract().as_vec2();
        let row = |at: DVec2| self.pixel(at).lerp(self.pixel(at + DVec2::X), way.x);
        row(at).lerp(row(at + DVec2::Y), way.y)
    }

    /// The bytes of all mipmaps of a square whose side is a power of two. In each, a cut at an
    /// alpha of one half leaves the same area.
    pub fn cutout_mipmaps(&self) -> Vec<u8> {
        let mut level = Vec::from_iter(
            self.pixels
                .iter()
                .map(|it| Vec4::from(it.map(f32::from)) / 255.0),
        );
        let mut bytes = self.pixels.concat();
        while level.len() > 1 {
            level = halved(&level, |four| four.into_iter().sum::<Vec4>() / 4.0);
            let gain = coverage_gain(level.iter().map(|it| it.w).collect());
            bytes.extend(
                level
                    .iter()
                    .flat_map(|it| it.with_w(it.w * gain).to_array().map(byte)),
            );
        }
        bytes
    }

    /// Green, unless the picture has only red, as a one-channel texture does.
    pub(super) fn grey_channel(&self) -> usize {
        usize::from(self.pixels.iter().any(|pixel| pixel[1] != 0))
    }
}

/// The next mipmap of a square.
pub(crate) fn halved<T: Copy>(texels: &[T], mean: impl Fn([T; 4]) -> T) -> Vec<T> {
    let side = texels.len().isqrt();
    let texel = |at: usize| {
        let first = 2 * (at / (side / 2) * side + at % (side / 2));
        mean([0, 1, side, side + 1].map(|it| texels[first + it]))
    };
    (0..(side / 2).pow(2)).map(texel).collect()
}

/// What texels that are partly covered must be multiplied by, so that a cut at one half keeps their area.
pub(crate) fn coverage_gain(mut shares: Vec<f32>) -> f32 {
    let area = shares.iter().sum::<f32>().round() as usize;
    shares.sort_unstable_by(|a, b| b.total_cmp(a));
    let share = |at: usize| shares.get(at).copied().unwrap_or(0.0);
    (share(area.saturating_sub(1)) + share(area))
        .max(0.05)
        .recip()
}

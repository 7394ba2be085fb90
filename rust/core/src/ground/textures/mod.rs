//! The textures of ground layers: generated ones, and the user's own, packed for two look-ups.

pub mod bc3;
mod built_in;
mod compression;
mod pattern;
mod sets;
mod soils;
mod stones;

use glam::{DVec2, USizeVec2, Vec4};

pub use built_in::{BUILT_IN_SIDE, BuiltIn};
pub use compression::Compression;
pub use pattern::variation_noise;
pub(crate) use pattern::{Lattice, byte, fill};
pub use sets::{FileSet, Map, sort_into_sets};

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
    pub(super) fn nearest(&self, uv: DVec2) -> Vec4 {
        self.pixel(uv * self.size())
    }

    /// Like [`Self::nearest`], but mixed from the four pixels around, as a sampler does.
    pub(super) fn linear(&self, uv: DVec2) -> Vec4 {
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
    fn grey_channel(&self) -> usize {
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

/// A layer as the shader reads it.
pub struct Packed {
    /// sRGB colour, then height.
    pub albedo: Picture,
    /// Roughness, the normal's y (OpenGL's way up), ambient occlusion, the normal's x. Block
    /// compression keeps alpha best, and then green.
    pub surface: Picture,
}

/// The green of a flat normal, since a block's six bits cannot hold 128. `ground.gdshaderinc` agrees.
const FLAT_GREEN: u8 = 130;

/// The green of [`Packed::surface`] for that of a normal map.
fn normal_green(green: u8) -> u8 {
    green.saturating_add(FLAT_GREEN - 128)
}

/// A layer's maps as they were downloaded, all resized to one square.
#[derive(Default)]
pub struct Maps {
    pub albedo: Option<Picture>,
    pub normal: Option<Picture>,
    pub roughness: Option<Picture>,
    pub occlusion: Option<Picture>,
    pub height: Option<Picture>,
    pub directx_normals: bool,
}

impl Packed {
    /// White, level, rough and unshaded: what a missing map stands for.
    pub fn plain(side: usize) -> Self {
        let filled = |pixel| Picture {
            width: side,
            height: side,
            pixels: vec![pixel; side * side],
        };
        Self {
            albedo: filled([255, 255, 255, 128]),
            surface: filled([255, FLAT_GREEN, 255, 128]),
        }
    }

    /// Replaces the channels for which `maps` has a picture of the same size.
    pub fn with(mut self, maps: &Maps) -> Self {
        fn copy(to: &mut Picture, from: Option<&Picture>, write: impl Fn(&mut [u8; 4], [u8; 4])) {
            if let Some(from) = from {
                to.pixels
                    .iter_mut()
                    .zip(&from.pixels)
                    .for_each(|(to, &from)| write(to, from));
            }
        }
        copy(&mut self.albedo, maps.albedo.as_ref(), |to, from| {
            to[..3].copy_from_slice(&from[..3])
        });
        // Bright spots tend to be high ones, which serves where there is no height map.
        if let Some(height) = maps.height.as_ref().or(maps.albedo.as_ref()) {
            // Centred, so that no layer wins every border for having the brighter map.
            let channel = height.grey_channel();
            let sum: u64 = height
                .pixels
                .iter()
                .map(|pixel| u64::from(pixel[channel]))
                .sum();
            let shift = 128 - (sum / height.pixels.len() as u64) as i32;
            copy(&mut self.albedo, Some(height), |to, from| {
                to[3] = (i32::from(from[channel]) + shift).clamp(0, 255) as u8
            });
        }
        copy(&mut self.surface, maps.normal.as_ref(), |to, from| {
            let green = match maps.directx_normals {
                true => 255 - from[1],
                false => from[1],
            };
            (to[3], to[1]) = (from[0], normal_green(green));
        });
        // Green and red, so that one ORM or ARM picture can be given for both.
        let roughness = maps.roughness.as_ref().map_or(1, Picture::grey_channel);
        copy(&mut self.surface, maps.roughness.as_ref(), |to, from| {
            to[0] = from[roughness]
        });
        copy(&mut self.surface, maps.occlusion.as_ref(), |to, from| {
            to[2] = from[0]
        });
        self
    }
}

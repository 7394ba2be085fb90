//! A layer's maps, packed into the two pictures that the shader reads.

use super::Picture;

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
pub(super) fn normal_green(green: u8) -> u8 {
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

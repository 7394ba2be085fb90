//! The ground seen from far above and without light, for maps.

#![expect(clippy::disallowed_methods, reason = "only drawing reads this")]

use std::sync::Arc;

use glam::{DVec2, Vec3, Vec4Swizzles};
use rayon::prelude::*;

use super::cover::map_uv;
use super::textures::{Picture, byte};
use super::{Cover, Filter, LazyPicture, Placement};
use crate::field::{Field, TintSample};
use crate::math::{Area, coordinates};

/// Pixels that are placed together.
const BAND: usize = 4096;

/// The share of its sRGB colour that soaked ground loses. `ground.gdshaderinc` agrees.
pub const WET_DARKENING: f32 = 0.35;

/// A picture that replaces the layers' colours, by `strength` and by its own alpha.
#[derive(Clone)]
pub struct ColorMap {
    pub picture: Arc<LazyPicture>,
    pub area: Area,
    pub strength: f32,
}

#[derive(Clone, Default)]
pub struct Colors {
    /// The average colour of each layer, in linear light.
    pub layers: Vec<Vec3>,
    pub map: Option<ColorMap>,
}

/// From sRGB, with channels from 0 to 1.
pub fn linear_color(srgb: Vec3) -> Vec3 {
    srgb.map(to_linear)
}

pub(crate) fn to_linear(srgb: f32) -> f32 {
    match srgb > 0.04045 {
        true => ((srgb + 0.055) / 1.055).powf(2.4),
        false => srgb / 12.92,
    }
}

fn srgb_color(linear: Vec3) -> Vec3 {
    linear.map(|it| match it > 0.003_130_8 {
        true => 1.055 * it.powf(2.4_f32.recip()) - 0.055,
        false => it * 12.92,
    })
}

/// From linear light into sRGB, in which tint is mixed.
fn tinted(linear: Vec3, tint: TintSample) -> Vec3 {
    let srgb = srgb_color(linear) * (1.0 - tint.color.w) + tint.color.xyz();
    srgb * (1.0 - WET_DARKENING * tint.wetness)
}

impl Picture {
    /// In linear light, for sRGB pixels.
    pub fn average_color(&self) -> Vec3 {
        let table: [f32; 256] = std::array::from_fn(|byte| to_linear(byte as f32 / 255.0));
        let linear =
            |pixel: &[u8; 4]| Vec3::from([0, 1, 2].map(|it| table[usize::from(pixel[it])]));
        let sum: glam::DVec3 = self.pixels.iter().map(|it| linear(it).as_dvec3()).sum();
        (sum / self.pixels.len().max(1) as f64).as_vec3()
    }
}

impl ColorMap {
    fn over(&self, position: DVec2, below: Vec3) -> Vec3 {
        let (Some(uv), Some(picture)) = (map_uv(self.area, position), &**self.picture) else {
            return below;
        };
        let pixel = picture.linear(uv) / 255.0;
        below.lerp(linear_color(pixel.xyz()), pixel.w * self.strength)
    }
}

impl Colors {
    /// Fills sRGB pixels with the colour at `position` of each index, on the current thread pool.
    /// Those in holes are transparent.
    pub fn bake(
        &self,
        cover: &Cover,
        field: &Field,
        position: impl Fn(usize) -> DVec2 + Sync,
        out: &mut [[u8; 4]],
    ) {
        let bands = out.par_chunks_mut(BAND).enumerate();
        bands.for_each(|(band, out)| {
            self.bake_band(cover, field, |it| position(band * BAND + it), out)
        });
    }

    fn bake_band(
        &self,
        cover: &Cover,
        field: &Field,
        position: impl Fn(usize) -> DVec2,
        out: &mut [[u8; 4]],
    ) {
        let mut ground = vec![(0.0, Vec3::Y); out.len()];
        field.heights_and_normals(&position, &mut ground);
        let (xs, zs) = coordinates((0..out.len()).map(&position));
        let placement = Placement::new(cover, field, &xs, &zs, Filter::Linear);
        let tints = field.sample_tint(&xs, &zs).unwrap_or_default();
        for (index, (pixel, (height, normal))) in out.iter_mut().zip(ground).enumerate() {
            if height.is_nan() {
                *pixel = [0; 4];
                continue;
            }
            let weights = placement.weights(index, height, normal);
            let color: Vec3 = self
                .layers
                .iter()
                .zip(weights)
                .map(|(color, weight)| color * weight)
                .sum();
            let map = self.map.as_ref();
            let color = map.map_or(color, |map| map.over(position(index), color));
            let tint = tints.get(index).copied().unwrap_or_default();
            *pixel = tinted(color, tint).extend(1.0).to_array().map(byte);
        }
    }
}

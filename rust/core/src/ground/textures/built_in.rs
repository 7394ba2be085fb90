//! Ground that needs no imported art. Colours are sRGB, and heights are in widths of the tile.

use glam::{Vec2, Vec3, vec3};

use super::packed::normal_green;
use super::pattern::{byte, fill, random};
use super::{Packed, Picture, soils, stones};

pub const BUILT_IN_SIDE: usize = 512;
const SIDE: usize = BUILT_IN_SIDE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltIn {
    Grass,
    Rock,
    Sand,
    Snow,
    Dirt,
    ForestFloor,
    Gravel,
    Scree,
    Mud,
    Sandstone,
}

#[derive(Clone, Copy)]
pub(super) struct Texel {
    pub color: Vec3,
    pub height: f32,
    pub roughness: f32,
    pub occlusion: f32,
}

impl BuiltIn {
    /// The texture's average, which shows until it is made and under flat shading.
    pub fn color(self) -> Vec3 {
        match self {
            Self::Grass => vec3(0.32, 0.39, 0.17),
            Self::Rock => vec3(0.42, 0.41, 0.385),
            Self::Sand => vec3(0.64, 0.57, 0.43),
            Self::Snow => vec3(0.88, 0.90, 0.93),
            Self::Dirt => vec3(0.40, 0.33, 0.25),
            Self::ForestFloor => vec3(0.255, 0.265, 0.15),
            Self::Gravel => vec3(0.47, 0.45, 0.41),
            Self::Scree => vec3(0.46, 0.45, 0.43),
            Self::Mud => vec3(0.27, 0.23, 0.17),
            Self::Sandstone => vec3(0.60, 0.41, 0.29),
        }
    }

    pub fn generate(self) -> Packed {
        let (texels, relief) = match self {
            Self::Grass => (soils::grass(), 0.15),
            Self::Rock => (fill(SIDE, stones::rock), 1.0),
            Self::Sand => (fill(SIDE, soils::sand), 1.0),
            Self::Snow => (fill(SIDE, soils::snow), 1.0),
            Self::Dirt => (fill(SIDE, soils::dirt), 1.0),
            Self::ForestFloor => (soils::forest_floor(), 0.5),
            Self::Gravel => (fill(SIDE, stones::gravel), 1.0),
            Self::Scree => (fill(SIDE, stones::scree), 1.0),
            Self::Mud => (fill(SIDE, soils::mud), 1.0),
            Self::Sandstone => (fill(SIDE, stones::sandstone), 1.0),
        };
        pack(&texels, self.color(), relief)
    }
}

fn pack(texels: &[Texel], average: Vec3, relief: f32) -> Packed {
    let count = texels.len() as f32;
    let tint = average / (texels.iter().map(|texel| texel.color).sum::<Vec3>() / count);
    let middle = texels.iter().map(|texel| texel.height).sum::<f32>() / count;
    let spread = texels
        .iter()
        .map(|texel| (texel.height - middle).abs())
        .sum::<f32>()
        / count;
    let albedo = texels.iter().map(|texel| {
        let height = 0.5 + 0.16 * (texel.height - middle) / spread;
        (texel.color * tint).extend(height).to_array().map(byte)
    });
    let height = |x: usize, y: usize| texels[y % SIDE * SIDE + x % SIDE].height;
    let surface = texels.iter().enumerate().map(|(index, texel)| {
        let (x, y) = (index % SIDE + SIDE, index / SIDE + SIDE);
        let fall = Vec2::new(
            height(x - 1, y) - height(x + 1, y),
            height(x, y + 1) - height(x, y - 1),
        );
        let normal = (fall * relief * SIDE as f32 / 2.0)
            .clamp_length_max(1.6)
            .extend(1.0)
            .normalize()
            * 0.5
            + 0.5;
        let [x, y, roughness, occlusion] =
            [normal.x, normal.y, texel.roughness, texel.occlusion].map(byte);
        [roughness, normal_green(y), occlusion, x]
    });
    let picture = |pixels| Picture {
        width: SIDE,
        height: SIDE,
        pixels,
    };
    Packed {
        albedo: picture(albedo.collect()),
        surface: picture(surface.collect()),
    }
}

/// Noise with no size: a new value at every texel, from -1 to 1.
pub(super) fn grain(uv: Vec2) -> f32 {
    let texel = (uv * SIDE as f32).as_uvec2();
    random(texel.y * SIDE as u32 + texel.x)[0] * 2.0 - 1.0
}

//! Ground that needs no imported art. Colours are sRGB, and heights are in widths of the tile.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec3};

use super::pattern::{Lattice, byte, fill, random};
use super::{Packed, Picture};
use crate::math::smoothstep;

pub const BUILT_IN_SIDE: usize = 512;
const SIDE: usize = BUILT_IN_SIDE;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BuiltIn {
    Grass,
    Rock,
    Sand,
    Snow,
    Dirt,
}

#[derive(Clone, Copy)]
struct Texel {
    color: Vec3,
    height: f32,
    roughness: f32,
    occlusion: f32,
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
        }
    }

    pub fn generate(self) -> Packed {
        let (texels, relief) = match self {
            Self::Grass => (grass(), 0.15),
            Self::Rock => (fill(SIDE, rock), 1.0),
            Self::Sand => (fill(SIDE, sand), 1.0),
            Self::Snow => (fill(SIDE, snow), 1.0),
            Self::Dirt => (fill(SIDE, dirt), 1.0),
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
        [normal.x, normal.y, texel.roughness, texel.occlusion].map(byte)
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
fn grain(uv: Vec2) -> f32 {
    let texel = (uv * SIDE as f32).as_uvec2();
    random(texel.y * SIDE as u32 + texel.x)[0] * 2.0 - 1.0
}

/// Tufts of curved blades, each drawn where it is higher than what lies there.
fn grass() -> Vec<Texel> {
    let mut texels = fill(SIDE, |uv| Texel {
        color: vec3(0.21, 0.24, 0.10) * (1.0 + 0.25 * grain(uv)),
        height: 0.0,
        roughness: 1.0,
        occlusion: 0.75,
    });
    for tuft in 0..4200 {
        let [x, y, size, shade] = random(tuft);
        let root = Vec2::new(x, y);
        let lush = 0.5 + 0.35 * Lattice::square(4, 11).fractal(root, 3, 0.8);
        let lean = Lattice::square(4, 12).perlin(root) * 4.0;
        for blade in 0..11 {
            let key = 10_000 + 2 * (tuft * 11 + blade);
            let ([turn, length, curl, dry], [across, down, bright, _]) =
                (random(key), random(key + 1));
            let green = vec3(0.40, 0.44, 0.16).lerp(
                vec3(0.24, 0.38, 0.12),
                (0.6 * lush + 0.4 * shade).clamp(0.0, 1.0),
            );
            let color = if dry > 0.9 + 0.1 * lush {
                vec3(0.55, 0.51, 0.27)
            } else {
                green
            };
            let steps = (7.0 + 16.0 * length * (0.5 + size)) as usize;
            let mut heading =
                (Vec2::from_angle(turn * TAU) + 0.5 * Vec2::from_angle(lean)).normalize();
            let bend = Vec2::from_angle((curl - 0.5) * 0.1);
            let mut at = (root + 1.0) * SIDE as f32 + (Vec2::new(across, down) - 0.5) * 9.0;
            for step in 0..steps {
                let along = step as f32 / steps as f32;
                let rise = (0.3 + 0.7 * along * (2.0 - along)) * (0.35 + 0.35 * size + 0.3 * lush);
                let texel = &mut texels[at.y as usize % SIDE * SIDE + at.x as usize % SIDE];
                if rise * 0.02 > texel.height {
                    let color = color * (0.62 + 0.45 * rise + 0.22 * bright);
                    *texel = Texel {
                        color,
                        height: rise * 0.02,
                        roughness: 0.9,
                        occlusion: 0.8 + 0.3 * rise,
                    };
                }
                at += heading * 0.9;
                heading = bend.rotate(heading);
            }
        }
    }
    texels
}

/// Tilted slabs at three sizes, broken along some of their borders.
fn rock(uv: Vec2) -> Texel {
    let [wobble, sway] = [21, 22].map(|seed| Lattice::square(4, seed).fractal(uv, 6, 0.55));
    let warped = uv + Vec2::new(wobble, sway) * 0.02;
    let rough = Lattice::new(16, 32, 23).fractal(uv, 4, 0.65);
    let (mut height, mut shade, mut crack) = (rough * 0.0022, 1.0, 0.0_f32);
    for (columns, rows, seed) in [(4, 8, 24), (8, 16, 25), (32, 32, 26)] {
        let cell = Lattice::new(columns, rows, seed).cell(warped);
        let [across, down, lift, tone] = cell.random.map(|value| value - 0.5);
        let size = 1.0 / rows as f32;
        let slab = cell.offset.dot(Vec2::new(across * 1.3, down * 0.9)) + lift * 0.35;
        height += slab * smoothstep(0.0, 0.14, cell.inside) * size * 0.6;
        shade += tone * 0.13 * smoothstep(0.0, 0.1, cell.inside);
        let open = smoothstep(
            0.0,
            0.5,
            if seed % 2 == 0 { wobble } else { sway } + 0.3 * rough,
        );
        crack = crack
            .max(smoothstep(0.07, 0.0, cell.inside + 0.03 * rough) * open * (size * 8.0).sqrt());
    }
    let strata = Lattice::new(2, 16, 27).fractal(warped, 3, 0.7);
    let stone = vec3(0.41, 0.405, 0.39).lerp(
        vec3(0.44, 0.415, 0.375),
        smoothstep(-0.7, 0.7, strata + sway),
    );
    let lichen = smoothstep(0.45, 0.9, rough * 0.7 - wobble);
    Texel {
        color: stone.lerp(vec3(0.40, 0.42, 0.28), 0.3 * lichen)
            * (shade + 0.1 * rough + 0.08 * strata + 0.07 * grain(uv))
            * (1.0 - 0.3 * crack),
        height: height + strata * 0.003 - crack * 0.003,
        roughness: 0.88 + 0.08 * rough,
        occlusion: 1.0 - 0.5 * crack,
    }
}

/// Wind ripples that fork and die out.
fn sand(uv: Vec2) -> Texel {
    let drift = Lattice::square(4, 31).fractal(uv, 3, 0.5);
    let phase = (uv.dot(Vec2::new(7.0, 17.0)) + 1.3 * drift) * TAU;
    let ripple = (phase + 0.5 * phase.sin()).sin()
        * smoothstep(-0.7, 0.6, Lattice::square(4, 32).fractal(uv, 2, 0.6));
    Texel {
        color: Vec3::splat(1.0 + 0.018 * ripple + 0.03 * drift + 0.05 * grain(uv)),
        height: 0.0008 * ripple + 0.003 * drift + 0.000_15 * grain(uv),
        roughness: 0.95,
        occlusion: 0.95 + 0.05 * ripple,
    }
}

/// Soft drifts with a crust carved by the wind.
fn snow(uv: Vec2) -> Texel {
    let drifts = Lattice::square(4, 41).fractal(uv, 3, 0.4);
    let crust = Lattice::new(8, 16, 42)
        .fractal(uv + drifts * 0.04, 4, 0.5)
        .abs();
    Texel {
        color: Vec3::ONE + vec3(0.02, 0.015, 0.005) * (drifts - crust) + 0.01 * grain(uv),
        height: 0.014 * drifts - 0.003 * crust + 0.000_1 * grain(uv),
        roughness: 0.7 + 0.15 * grain(uv),
        occlusion: 1.0,
    }
}

/// Packed earth with pebbles of two sizes.
fn dirt(uv: Vec2) -> Texel {
    let lumps = Lattice::square(8, 51).fractal(uv, 5, 0.7);
    let mut texel = Texel {
        color: vec3(0.39, 0.31, 0.22) * (1.0 + 0.11 * lumps + 0.07 * grain(uv)),
        height: 0.002 * lumps,
        roughness: 0.97,
        occlusion: 0.9 + 0.1 * lumps,
    };
    for (cells, seed) in [(128, 52), (32, 53)] {
        let cell = Lattice::square(cells, seed).cell(uv + lumps * 0.002);
        let [size, tone, ..] = cell.random;
        let dome = (0.45 * smoothstep(0.55, 1.0, size) - cell.offset.length()).min(cell.inside);
        if dome > 0.0 {
            let stone = vec3(0.47, 0.43, 0.38) * (0.75 + 0.45 * tone);
            texel.color = texel.color.lerp(stone, smoothstep(0.0, 0.12, dome));
            texel.height += dome.sqrt() * 0.35 / cells as f32;
        }
    }
    texel
}

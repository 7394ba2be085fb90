//! The built-in ground that is soft.

#![expect(clippy::disallowed_methods, reason = "only drawing reads this")]

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, vec3};

use super::built_in::{BUILT_IN_SIDE as SIDE, Texel, grain};
use super::pattern::{Lattice, fill, random};
use crate::math::smoothstep;

/// Tufts of curved blades, each drawn where it is higher than what lies there.
pub(super) fn grass() -> Vec<Texel> {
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

/// Wind ripples that fork and die out.
pub(super) fn sand(uv: Vec2) -> Texel {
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
pub(super) fn snow(uv: Vec2) -> Texel {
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
pub(super) fn dirt(uv: Vec2) -> Texel {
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

/// Humus and cushions of moss, under needles, leaves and twigs.
pub(super) fn forest_floor() -> Vec<Texel> {
    let mut texels = fill(SIDE, |uv| {
        let lumps = Lattice::square(4, 61).fractal(uv, 6, 0.7);
        let moss = smoothstep(-0.1, 0.5, lumps + 0.2 * grain(uv));
        Texel {
            color: vec3(0.23, 0.18, 0.12).lerp(vec3(0.27, 0.35, 0.12), moss)
                * (1.0 + 0.2 * grain(uv)),
            height: moss * (0.006 + 0.001 * grain(uv)),
            roughness: 1.0,
            occlusion: 0.75 + 0.25 * moss,
        }
    });
    // How many, their length and half width in texels, and their two colours.
    let litter = [
        (
            16_000,
            9.0,
            0.5,
            [vec3(0.30, 0.21, 0.12), vec3(0.46, 0.35, 0.20)],
        ),
        (
            1_500,
            11.0,
            3.0,
            [vec3(0.30, 0.22, 0.12), vec3(0.48, 0.39, 0.20)],
        ),
        (
            70,
            70.0,
            1.2,
            [vec3(0.20, 0.16, 0.12), vec3(0.40, 0.35, 0.28)],
        ),
    ];
    for (kind, (count, length, width, [dark, light])) in (1..).zip(litter) {
        for piece in 0..count {
            let key = 100_000 * kind + 2 * piece;
            let ([x, y, turn, size], [shade, lift, dx, dy]) = (random(key), random(key + 1));
            let (heading, steps) = (Vec2::from_angle(turn * TAU), length * (0.8 + size));
            let start = (Vec2::new(x, y) + 1.0) * SIDE as f32 + 2.0 * Vec2::new(dx, dy);
            for step in 0..steps as i32 {
                let along = step as f32 / steps;
                let half = (width * (4.0 * along * (1.0 - along)).sqrt() * 1.4) as i32;
                for side in -half..=half {
                    let at = start + (heading * step as f32 + heading.perp() * side as f32) * 0.7;
                    let texel = &mut texels[at.y as usize % SIDE * SIDE + at.x as usize % SIDE];
                    let height = 0.002 * (kind as f32 + 1.5 * lift);
                    if height > texel.height {
                        (texel.color, texel.height, texel.occlusion) =
                            (dark.lerp(light, shade), height, 1.0);
                    }
                }
            }
        }
    }
    texels
}

/// Trodden silt, which shines where water stands in it.
pub(super) fn mud(uv: Vec2) -> Texel {
    let lumps = Lattice::square(4, 71).fractal(uv, 6, 0.6);
    let wet = smoothstep(-0.05, -0.45, lumps);
    let clod = Lattice::square(64, 72).cell(uv + 0.004 * lumps);
    let rise = smoothstep(0.6, 1.0, clod.random[0]) * smoothstep(0.5, 0.1, clod.offset.length());
    Texel {
        color: Vec3::splat(
            1.0 - 0.2 * wet + (0.1 * lumps + 0.1 * rise + 0.05 * grain(uv)) * (1.0 - wet),
        ),
        height: 0.007 * lumps.max(-0.45) + 0.001_5 * rise * (1.0 - wet),
        roughness: 0.75 - 0.45 * wet,
        occlusion: 1.0,
    }
}

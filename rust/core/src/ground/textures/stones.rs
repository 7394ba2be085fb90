//! The built-in ground that is stone.

use glam::{Vec2, Vec3, vec3};

use super::built_in::{Texel, grain};
use super::pattern::Lattice;
use crate::math::smoothstep;

/// Tilted slabs at three sizes, broken along some of their borders.
pub(super) fn rock(uv: Vec2) -> Texel {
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

/// Round pebbles of three sizes in coarse sand.
pub(super) fn gravel(uv: Vec2) -> Texel {
    let wobble = Lattice::square(16, 81).fractal(uv, 3, 0.5);
    let mut texel = Texel {
        color: vec3(0.36, 0.33, 0.28) * (1.0 + 0.2 * grain(uv)),
        height: 0.0,
        roughness: 0.95,
        occlusion: 0.7,
    };
    for (cells, least, seed) in [(128, 0.0, 82), (64, 0.25, 83), (16, 0.75, 84)] {
        let cell = Lattice::square(cells, seed).cell(uv + 0.004 * wobble);
        let [size, tone, warmth, _] = cell.random;
        let dome = (0.25 + 0.3 * size - cell.offset.length()).min(0.7 * cell.inside);
        let height = dome.max(0.0).sqrt() * 0.6 / cells as f32;
        if size >= least && height > texel.height {
            let stone = vec3(0.46, 0.46, 0.46).lerp(vec3(0.52, 0.46, 0.38), warmth);
            texel = Texel {
                color: stone
                    * (0.7 + 0.55 * tone + 0.06 * grain(uv))
                    * (0.75 + 0.25 * smoothstep(0.0, 0.12, dome)),
                height,
                roughness: 0.8,
                occlusion: 0.75 + dome,
            };
        }
    }
    texel
}

/// Sharp, tilted fragments that lie on one another.
pub(super) fn scree(uv: Vec2) -> Texel {
    let rough = Lattice::square(16, 91).fractal(uv, 4, 0.6);
    let mut texel = Texel {
        color: Vec3::splat(0.9 + 0.2 * grain(uv)),
        height: 0.0,
        roughness: 0.92,
        occlusion: 1.0,
    };
    for (cells, least, seed) in [(128, 0.0, 91), (64, 0.3, 92), (32, 0.55, 93), (16, 0.8, 94)] {
        let cell = Lattice::square(cells, seed).cell(uv + 0.003 * rough);
        let [size, tone, across, down] = cell.random;
        if size < least {
            continue;
        }
        // Gaps of uneven width, or the fragments would fit like paving.
        let gap = 0.3 * (1.0 - size) + 0.25 * across * f32::from(cells < 64);
        let face = smoothstep(gap, gap + 0.12, cell.inside);
        let rim = smoothstep(gap - 0.15, gap, cell.inside);
        let tilt = cell.offset.dot(Vec2::new(across, down) - 0.5);
        let shade = 0.85 + 0.35 * tone + 0.08 * rough + 0.07 * grain(uv);
        texel.color = (texel.color * (1.0 - 0.3 * rim)).lerp(
            vec3(1.0 + 0.06 * across, 1.0, 1.0 - 0.06 * across) * shade,
            face,
        );
        texel.height += (0.3 + 0.7 * tilt) * face * 0.6 / cells as f32;
        texel.occlusion = (texel.occlusion - 0.3 * rim).max(0.6 + 0.4 * face);
    }
    texel
}

/// Beds of different hardness, with a few upright joints.
pub(super) fn sandstone(uv: Vec2) -> Texel {
    let wobble = Lattice::square(4, 101).fractal(uv, 5, 0.55);
    let warped = uv + Vec2::new(0.01, 0.018) * wobble;
    let beds = Lattice::new(2, 16, 102).fractal(warped, 4, 0.7);
    let block = Lattice::new(4, 8, 103).cell(warped);
    let joint = smoothstep(0.06, 0.0, block.inside) * smoothstep(0.0, 0.5, wobble + 0.3 * beds);
    let face = (block.random[0] - 0.5) * smoothstep(0.0, 0.15, block.inside);
    let stain = Lattice::new(16, 2, 104).fractal(uv, 3, 0.6);
    Texel {
        color: vec3(0.57, 0.37, 0.26).lerp(vec3(0.65, 0.48, 0.35), smoothstep(-0.8, 0.8, beds))
            * (1.0 + 0.08 * face + 0.06 * stain + 0.05 * grain(uv) - 0.3 * joint),
        height: 0.004 * beds + 0.012 * face + 0.006 * wobble - 0.003 * joint,
        roughness: 0.95,
        occlusion: 1.0 - 0.4 * joint,
    }
}

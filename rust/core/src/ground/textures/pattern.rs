//! Noise that repeats over the unit square.

use glam::{IVec2, Vec2};
use noise::Vector2;
use noise::core::perlin::perlin_2d;
use noise::permutationtable::NoiseHasher;

use super::Picture;

/// A lattice that wraps after `cells`, which are powers of two.
#[derive(Clone, Copy)]
pub struct Lattice {
    cells: IVec2,
    seed: u32,
}

impl NoiseHasher for Lattice {
    #[inline]
    fn hash(&self, at: &[isize]) -> usize {
        self.bits(IVec2::new(at[0] as i32, at[1] as i32)) as usize >> 24
    }
}

/// The nearest of a lattice's scattered points.
pub struct Cell {
    /// From that point, in cells.
    pub offset: Vec2,
    /// 0 on the border with the next cell.
    pub inside: f32,
    /// Four numbers from 0 to 1 that belong to the cell.
    pub random: [f32; 4],
}

impl Lattice {
    pub fn new(columns: i32, rows: i32, seed: u32) -> Self {
        Self {
            cells: IVec2::new(columns, rows),
            seed,
        }
    }

    pub fn square(cells: i32, seed: u32) -> Self {
        Self::new(cells, cells, seed)
    }

    #[inline]
    fn bits(self, at: IVec2) -> u32 {
        let at = (at & (self.cells - 1)).as_uvec2();
        scramble(at.x ^ (at.y << 11) ^ self.seed.wrapping_mul(0x9e37_79b9))
    }

    /// About -1 to 1.
    pub fn perlin(self, uv: Vec2) -> f32 {
        // Perlin noise is zero on its lattice, so each seed's lies somewhere else.
        let at = (uv * self.cells.as_vec2()).as_dvec2() + f64::from(self.seed) * 0.37;
        perlin_2d(Vector2::new(at.x, at.y), &self) as f32
    }

    /// Each octave has half the size and `gain` times the strength of the one before.
    pub fn fractal(self, uv: Vec2, octaves: u32, gain: f32) -> f32 {
        let (mut sum, mut strength) = (0.0, 1.0);
        for octave in 0..octaves {
            let finer = Self {
                cells: self.cells << octave,
                seed: self.seed + 101 * octave,
            };
            sum += finer.perlin(uv) * strength;
            strength *= gain;
        }
        sum
    }

    pub fn cell(self, uv: Vec2) -> Cell {
        let at = (uv + 1.0) * self.cells.as_vec2();
        let home = at.as_ivec2();
        let (mut nearest, mut second, mut offset, mut bits) = (f32::MAX, f32::MAX, Vec2::ZERO, 0);
        for neighbour in 0..9 {
            let cell = home + IVec2::new(neighbour % 3 - 1, neighbour / 3 - 1);
            let own = self.bits(cell);
            let [x, y, ..] = fractions(own);
            let from = at - cell.as_vec2() - Vec2::new(x, y);
            let distance = from.length_squared();
            second = second.min(distance.max(nearest));
            if distance < nearest {
                (nearest, offset, bits) = (distance, from, own);
            }
        }
        Cell {
            offset,
            inside: second.sqrt() - nearest.sqrt(),
            random: random(bits),
        }
    }
}

fn scramble(mut bits: u32) -> u32 {
    bits = (bits ^ (bits >> 16)).wrapping_mul(0x85eb_ca6b);
    bits = (bits ^ (bits >> 13)).wrapping_mul(0xc2b2_ae35);
    bits ^ (bits >> 16)
}

fn fractions(bits: u32) -> [f32; 4] {
    bits.to_le_bytes().map(|byte| f32::from(byte) / 255.0)
}

/// Four numbers from 0 to 1.
pub fn random(key: u32) -> [f32; 4] {
    fractions(scramble(key.wrapping_add(0x6d2b_79f5)))
}

/// `value` at each pixel of a square, row by row.
pub fn fill<T>(side: usize, value: impl Fn(Vec2) -> T) -> Vec<T> {
    let uv = |index: usize| Vec2::new((index % side) as f32, (index / side) as f32) / side as f32;
    (0..side * side).map(|index| value(uv(index))).collect()
}

pub fn byte(fraction: f32) -> u8 {
    (fraction * 255.0 + 0.5) as u8
}

/// What the ground shader varies by. Red picks texture offsets, green roughens borders, blue
/// changes brightness and alpha hue.
pub fn variation_noise() -> Picture {
    const SIDE: usize = 256;
    let pixels = fill(SIDE, |uv| {
        [
            Lattice::square(16, 1).fractal(uv, 2, 0.3) * 0.9,
            Lattice::square(16, 2).fractal(uv, 4, 0.7) * 0.7,
            Lattice::square(8, 3).fractal(uv, 5, 0.7) * 0.7,
            Lattice::square(8, 4).fractal(uv, 4, 0.6) * 0.8,
        ]
        .map(|value| byte(0.5 + 0.5 * value))
    });
    Picture {
        width: SIDE,
        height: SIDE,
        pixels,
    }
}

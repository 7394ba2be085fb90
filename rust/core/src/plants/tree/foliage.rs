//! Pictures of leafy twigs, with the tip at the top. They are pale, as the tree's colour tints them.

#![expect(clippy::disallowed_methods, reason = "only drawing reads this")]

use glam::{FloatExt, Vec2, Vec3};

use crate::ground::textures::{Picture, byte};
use crate::math::smoothstep;
use crate::plants::Random;

const SIDE: usize = 512;
const WOOD: Vec3 = Vec3::new(1.0, 0.6, 0.62);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Foliage {
    /// A flat spray of short needles, as of a spruce.
    Needles,
    /// Brushes of long needles, as of a pine.
    Tufts,
    /// As of an oak.
    Lobed,
    /// As of a birch.
    Oval,
}

struct Canvas(Vec<[u8; 4]>);

impl Canvas {
    /// Paints a shape along a line. Given a place along it from 0 to 1 and one across it from 0 to
    /// 1, `shape` gives the share of `width` that is filled there, and the colour.
    fn paint(
        &mut self,
        from: Vec2,
        line: Vec2,
        width: f32,
        shape: impl Fn(f32, f32) -> (f32, Vec3),
    ) {
        let pixel = |at: Vec2| {
            (at * SIDE as f32)
                .as_usizevec2()
                .min(glam::USizeVec2::splat(SIDE - 1))
        };
        let (low, high) = (
            pixel(from.min(from + line) - width),
            pixel(from.max(from + line) + width),
        );
        let (length, way) = (line.length(), line.normalize());
        for (x, y) in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (x, y))) {
            let offset = Vec2::new(x as f32, y as f32) / SIDE as f32 - from;
            let (along, across) = (offset.dot(way) / length, offset.perp_dot(way) / width);
            if (0.0..=1.0).contains(&along) && across.abs() < 1.0 {
                let (filled, color) = shape(along, across);
                if across.abs() < filled {
                    self.0[(SIDE - 1 - y) * SIDE + x] = color.extend(1.0).to_array().map(byte);
                }
            }
        }
    }
}

impl Foliage {
    pub fn picture(self) -> Picture {
        let random = &mut Random::new(self as u64);
        // Filtering mixes this into the edges.
        let mut canvas = Canvas(vec![[200, 200, 200, 0]; SIDE * SIDE]);
        let shoots = self.shoots(random);
        for &(from, line) in &shoots {
            canvas.paint(from, line, 0.002 + 0.005 * line.length(), |along, _| {
                (1.0 - 0.5 * along, WOOD * 0.7)
            });
        }
        for (from, line) in shoots {
            let (spacing, bare) = match self {
                Self::Needles => (0.0036, 0.08),
                Self::Tufts => (0.0026, 1.0 - 0.1 / line.length()),
                Self::Lobed => (0.04, 0.35),
                Self::Oval => (0.036, 0.2),
            };
            let count = (line.length() * (1.0 - bare) / spacing) as usize + 1;
            let shade = random.between(0.85, 1.0);
            for index in 0..=count {
                let along = bare.lerp(1.0, index as f32 / count as f32);
                let side = if index % 2 == 0 { 1.0 } else { -1.0 }
                    * if index == count { 0.1 } else { 1.0 };
                let way =
                    Vec2::from_angle(side * random.between(0.3, 1.15)).rotate(line.normalize());
                let young = Vec3::ONE.lerp(Vec3::new(1.12, 1.1, 0.9), along * along);
                let hue = Vec3::ONE + Vec3::new(0.08, 0.0, -0.08) * random.signed();
                let color = young * hue * shade * random.between(0.68, 1.0);
                self.leaf(
                    &mut canvas,
                    from + line * along,
                    way * random.between(0.75, 1.1),
                    color,
                );
            }
        }
        Picture {
            width: SIDE,
            height: SIDE,
            pixels: canvas.0,
        }
    }

    /// The start and the line of each.
    fn shoots(self, random: &mut Random) -> Vec<(Vec2, Vec2)> {
        let (count, angle, reach, top) = match self {
            Self::Needles => (16, 0.75, 0.44, 0.95),
            Self::Tufts => (7, 0.75, 0.58, 0.86),
            Self::Lobed => (7, 0.85, 0.5, 0.88),
            Self::Oval => (8, 0.65, 0.58, 0.92),
        };
        let mut shoots = Vec::new();
        for index in 0..count {
            let up = (index as f32 + random.between(0.2, 0.8)) / count as f32;
            let side = if index % 2 == 0 { 1.0 } else { -1.0 };
            let length = reach
                * (0.6 + 2.0 * up).min(1.0)
                * (1.1 - 0.85 * up * up)
                * random.between(0.8, 1.0);
            let (from, way) = (
                Vec2::new(0.5, 0.03 + 0.8 * top * up),
                Vec2::from_angle(side * angle).perp(),
            );
            let forks = if self == Self::Needles {
                (length / 0.11) as usize
            } else {
                1
            };
            for fork in 0..forks {
                let along = (fork as f32 + 1.0) / (forks as f32 + 1.3);
                let turn = Vec2::from_angle(if fork % 2 == 0 { -0.65 } else { 0.65 } * side);
                shoots.push((
                    from + way * length * along,
                    turn.rotate(way) * length * 0.5 * (1.15 - along),
                ));
            }
            shoots.push((from, way * length));
        }
        shoots.push((Vec2::new(0.5, 0.0), Vec2::Y * top));
        shoots
    }

    fn leaf(self, canvas: &mut Canvas, from: Vec2, way: Vec2, color: Vec3) {
        let needle = |along: f32, _| (1.0 - 0.4 * along, color * (0.85 + 0.2 * along));
        let blade = |outline: f32, across: f32| {
            let rib = 1.0 - smoothstep(0.0, 0.14, across.abs());
            (outline, color * (1.0 + 0.06 * across.signum() + 0.12 * rib))
        };
        match self {
            Self::Needles => canvas.paint(from, way * 0.023, 0.0022, needle),
            Self::Tufts => canvas.paint(from, way * 0.1, 0.0019, needle),
            Self::Lobed => canvas.paint(from, way * 0.085, 0.028, |along, across| {
                let lobes = 0.72 + 0.28 * (along * 13.0).sin().abs();
                blade(
                    2.0 * (along.powf(1.5) * (1.0 - along.powf(1.5))).sqrt() * lobes,
                    across,
                )
            }),
            Self::Oval => canvas.paint(from, way * 0.055, 0.02, |along, across| {
                blade(2.6 * along.sqrt() * (1.0 - along), across)
            }),
        }
    }
}

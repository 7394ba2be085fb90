//! A rock: a ball that is cut by random planes, and worn at the edges.

use glam::{FloatExt, Vec3, Vec4};

use super::{LEVELS, Random, Surface};
use crate::math::smoothstep;

/// Quads along each side of the cube that is pressed onto the rock, for each level of detail.
const QUADS: [usize; LEVELS] = [12, 6, 3];
/// The share of the height that lies below the origin, so that no gap shows on a slope.
const BURIED: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RockShape {
    /// Above the origin, in metres.
    pub height: f32,
    /// As a multiple of the height.
    pub width: f32,
    /// From sharp edges at 0 to a pebble at 1.
    pub roundness: f32,
}

impl RockShape {
    pub fn surface(&self, seed: u64, level: usize) -> Surface {
        let random = &mut Random::new(seed);
        let axes = [Vec3::X, Vec3::Y, Vec3::Z].map(|it| [it, -it]);
        let mut planes = Vec::new();
        for axis in axes.into_iter().flatten() {
            planes.push((axis + 0.45 * random.vector()).normalize() / random.between(0.75, 1.0));
        }
        planes.extend(
            (0..14).map(|_| random.vector().normalize_or(Vec3::Y) / random.between(0.7, 1.05)),
        );
        let waves = [3.0, 4.0, 5.0, 7.0, 9.0, 11.0]
            .map(|rate| (random.vector() * rate, random.signed() * 3.0));
        let sharpness = 60.0.lerp(5.0, self.roundness.sqrt());
        let radius = |way: Vec3| {
            let sum: f32 = planes
                .iter()
                .map(|it| libm::powf(it.dot(way).max(0.0), sharpness))
                .sum();
            let lumps = waves
                .iter()
                .map(|(wave, phase)| libm::sinf(wave.dot(way) + phase));
            libm::powf(sum, -1.0 / sharpness)
                * (1.0 + lumps.sum::<f32>() * 0.014 * (1.2 - self.roundness))
        };
        let extent = |axis: Vec3| radius(axis) + radius(-axis);
        let size = Vec3::new(
            self.width,
            1.0 + BURIED,
            self.width * random.between(0.65, 0.95),
        ) * self.height;
        let scale = size / Vec3::from([Vec3::X, Vec3::Y, Vec3::Z].map(extent));
        let lift = Vec3::Y * (self.height - radius(Vec3::Y) * scale.y);
        let point = |way: Vec3| way.normalize() * radius(way.normalize()) * scale + lift;

        let (mut surface, quads) = (Surface::default(), QUADS[level]);
        for face in axes.into_iter().flatten() {
            let up = Vec3::new(face.z, face.x, face.y).abs();
            let right = up.cross(face);
            for at in 0..(quads + 1).pow(2) {
                let [x, y] = [at % (quads + 1), at / (quads + 1)]
                    .map(|it| 2.0 * it as f32 / quads as f32 - 1.0);
                let way = (face + right * x + up * y).normalize();
                // From the direction alone, so that two faces agree along their seam.
                let (one, other) = way.any_orthonormal_pair();
                let across = |step: Vec3| point(way + step * 0.04) - point(way - step * 0.04);
                let normal = across(one).cross(across(other)).normalize();
                let vertex = point(way);
                let shade = 0.6.lerp(1.0, smoothstep(-0.1, 0.45, vertex.y / self.height));
                surface.vertices.push(vertex);
                surface.normals.push(normal * normal.dot(way).signum());
                surface.colors.push(Vec4::new(shade, shade, shade, 1.0));
            }
            surface.join(quads + 1, quads + 1);
        }
        surface
    }
}

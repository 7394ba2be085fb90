//! Plants and rocks that are generated from a few numbers.

pub mod fern;
pub mod rock;
pub mod tree;
pub mod wind;

use glam::{Vec2, Vec3, Vec4};

use crate::math::mix_bits;

/// Trees and rocks have this many levels of detail.
pub const LEVELS: usize = 3;

/// A mesh's arrays. Those that it does not need are empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Surface {
    pub vertices: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    pub tangents: Vec<Vec3>,
    pub uvs: Vec<Vec2>,
    pub colors: Vec<Vec4>,
    /// Clockwise from the front.
    pub indices: Vec<i32>,
}

impl Surface {
    /// Joins the last `columns` by `rows` vertices. The front is where rows go right and follow upward.
    fn join(&mut self, columns: usize, rows: usize) {
        let (first, step) = (self.vertices.len() - columns * rows, columns as i32);
        for row in 0..rows - 1 {
            for at in (0..columns - 1).map(|it| (first + row * columns + it) as i32) {
                (self.indices).extend([at, at + step, at + 1, at + 1, at + step, at + step + 1]);
            }
        }
    }
}

/// The same numbers on every machine.
struct Random(u64);

impl Random {
    fn new(seed: u64) -> Self {
        Self(mix_bits(seed))
    }

    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = mix_bits(self.0);
        low + (high - low) * (self.0 >> 40) as f32 / (1 << 24) as f32
    }

    /// From -1 to 1.
    fn signed(&mut self) -> f32 {
        self.between(-1.0, 1.0)
    }

    fn vector(&mut self) -> Vec3 {
        Vec3::new(self.signed(), self.signed(), self.signed())
    }
}

/// A level direction, without the system's sine: rays and hulls must agree on every machine.
fn heading(angle: f32) -> Vec3 {
    Vec3::new(libm::cosf(angle), 0.0, libm::sinf(angle))
}

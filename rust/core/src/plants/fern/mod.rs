//! The buffers of a plant whose vertices `fern.gdshaderinc` places from their numbers.
//!
//! Vertex `(leaf * (segments + 1) + pair) * 2 + side` is one end of a pair. Coarser levels of detail
//! are shorter index lists over the same numbers, so one material draws them all.

mod leaf;

use std::f32::consts::TAU;

use glam::Vec3;

pub use leaf::LeafShape;

pub const MAX_LEAVES: u32 = 1024;
pub const MAX_SEGMENTS: u32 = 64;
/// Each level of detail starts twice as far away as the one before.
pub const LEVELS: u32 = 4;
/// How much wider a leaf grows each time that half of the leaves are dropped, as in the shader.
const WIDENING: f32 = 1.7;

/// How many strips a plant has, and how many quads each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Strips {
    pub leaves: u32,
    pub segments: u32,
}

impl Strips {
    /// How often the leaves may be halved: four or more stay.
    pub fn leaf_halvings(self) -> u32 {
        (self.leaves / 4).max(1).ilog2().min(2)
    }

    /// How often the segments may be halved: a long strip keeps two, for its arch.
    pub fn segment_halvings(self) -> u32 {
        let fewest = if self.segments > 4 { 2 } else { 1 };
        let halvings = self.segments.next_power_of_two().ilog2() + 1 - fewest;
        halvings.min(LEVELS - 1)
    }

    /// The triangles of a level of detail. None joins two leaves.
    pub fn indices(self, level: u32) -> Vec<i32> {
        let leaf_step = 1 << level.min(self.leaf_halvings());
        let pair_step = 1 << level.min(self.segment_halvings());
        let mut indices = Vec::new();
        for leaf in (0..self.leaves).step_by(leaf_step) {
            let vertex = |pair: u32| 2 * (leaf * (self.segments + 1) + pair) as i32;
            for pair in (0..self.segments).step_by(pair_step as usize) {
                let (near, far) = (vertex(pair), vertex(self.segments.min(pair + pair_step)));
                indices.extend([near, far, near + 1, near + 1, far, far + 1]);
            }
        }
        indices
    }
}

/// The level whose triangles suffice at `distance` and beyond. Detail is whole up to `whole`, and
/// by twice that the shader has folded away all that level 1 lacks.
pub fn level_at(distance: f32, whole: f32) -> usize {
    ((distance / whole) as u32).max(1).ilog2().min(LEVELS - 1) as usize
}

/// The measures of a plant, in metres and radians from straight up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FernGeometry {
    pub strips: Strips,
    pub length: f32,
    pub width: f32,
    pub pitch: f32,
    pub pitch_spread: f32,
    pub bend: f32,
    pub base_radius: f32,
}

impl FernGeometry {
    /// No vertex is farther from the plant's origin in any wind: leaves turn, and never stretch.
    pub fn reach(&self) -> f32 {
        let widening: f32 = (0..self.strips.leaf_halvings()).map(|_| WIDENING).product();
        let widest = self.width * widening;
        self.base_radius + self.length + widest / 2.0
    }

    /// The plant in calm and without variation. The shader ignores these; the editor picks by them.
    pub fn rest_pose(&self) -> Vec<Vec3> {
        let Strips { leaves, segments } = self.strips;
        let mut vertices = Vec::new();
        for leaf in 0..leaves {
            let (sin, cos) = libm::sincosf(TAU * leaf as f32 / leaves as f32);
            let (outward, across) = (Vec3::new(cos, 0.0, sin), Vec3::new(-sin, 0.0, cos));
            let tier = (0.5 + leaf as f32 * 0.381_966).fract() * 2.0 - 1.0;
            for pair in 0..=segments {
                let along = pair as f32 / segments as f32;
                let pitch = self.pitch + self.pitch_spread * tier + self.bend * along;
                let way = outward * libm::sinf(pitch) + Vec3::Y * libm::cosf(pitch);
                let spine = outward * self.base_radius + way * along * self.length;
                vertices.extend([-0.5, 0.5].map(|side| spine + across * side * self.width));
            }
        }
        vertices
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn every_level_keeps_whole_leaves_apart(leaves in 1..200u32, segments in 1..=MAX_SEGMENTS) {
            let (strips, per_leaf) = (Strips { leaves, segments }, 2 * (segments as i32 + 1));
            prop_assert_eq!(strips.indices(0).len() as u32, 6 * leaves * segments);
            for level in 0..LEVELS {
                let indices = strips.indices(level);
                for triangle in indices.chunks(3) {
                    prop_assert!(triangle.iter().all(|at| at / per_leaf == triangle[0] / per_leaf));
                }
                prop_assert!(indices.contains(&0) && indices.contains(&(per_leaf - 1)));
                prop_assert!(indices.iter().all(|&at| at < per_leaf * leaves as i32));
            }
        }
    }

    #[test]
    fn a_far_fern_has_a_small_part_of_the_triangles() {
        let strips = Strips {
            leaves: 20,
            segments: 8,
        };
        let triangles = [0, 1, 2].map(|level| strips.indices(level).len() / 3);
        assert_eq!(triangles, [320, 80, 20]);
        let levels = [0.0, 19.0, 21.0, 41.0, 1e9].map(|far| level_at(far, 10.0));
        assert_eq!(levels, [0, 0, 1, 2, 3]);
    }
}

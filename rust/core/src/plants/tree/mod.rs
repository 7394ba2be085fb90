//! A tree from a seed: limbs that fill the outline of a crown, and cards that each show a leafy twig.
//!
//! A vertex's colour tells `tree.gdshader` how much sky it sees, how far its branch sways, that
//! branch's phase, and 0 for wood or over 0.5 for a card.

mod bark;
mod foliage;
mod skeleton;

use std::f32::consts::TAU;

use glam::{FloatExt, Vec2, Vec3, Vec3Swizzles, Vec4};

pub use bark::Bark;
pub use foliage::Foliage;

use super::{LEVELS, Surface, heading};
use crate::math::smoothstep;
use skeleton::{Card, Limb};

pub const MAX_BRANCHES: u32 = 400;
pub const MAX_LEAF_CARDS: u32 = 20_000;
pub const MAX_STEMS: u32 = 16;

/// Metres of bark in one repeat of its picture, around and along.
const BARK_SIZE: Vec2 = Vec2::new(0.6, 1.1);

struct Detail {
    /// One card of so many is kept, and enlarged.
    thinning: usize,
    /// Of the trunk, of limbs that are over a fifth as thick, and of the rest.
    sides: [usize; 3],
    /// One joint of so many is kept.
    joints: usize,
    /// The most branches and twigs that are drawn, the thickest first.
    limbs: usize,
}

const DETAILS: [Detail; LEVELS] = [
    Detail {
        thinning: 1,
        sides: [9, 5, 3],
        joints: 1,
        limbs: 44,
    },
    Detail {
        thinning: 3,
        sides: [5, 3, 3],
        joints: 2,
        limbs: 10,
    },
    Detail {
        thinning: 10,
        sides: [4, 3, 3],
        joints: 4,
        limbs: 4,
    },
];

/// Lengths other than the height are shares of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TreeShape {
    pub height: f32,
    pub stems: u32,
    pub trunk_width: f32,
    pub crown_start: f32,
    pub crown_width: f32,
    /// From a cone at 0 to a dome at 1.
    pub crown_roundness: f32,
    pub branches: u32,
    /// Radians from straight up.
    pub branch_angle: f32,
    /// Above 0 branches sag and their tips rise, and below they arch.
    pub branch_curve: f32,
    pub crookedness: f32,
    pub cards: u32,
    pub card_size: f32,
    pub droop: f32,
}

pub struct Tree {
    shape: TreeShape,
    /// The thickest first.
    limbs: Vec<Limb>,
    /// Any number of the first are spread over the whole crown.
    cards: Vec<Card>,
}

impl TreeShape {
    /// The crown's radius, at a share of the way from its base to its top.
    fn crown_radius(&self, up: f32) -> f32 {
        let up = up.clamp(0.0, 1.0);
        let cone = (1.02 - up) * (0.7 + 3.0 * up).min(1.0);
        let dome = (1.0 - (up - 0.4) * (up - 0.4) / if up < 0.4 { 0.24 } else { 0.37 }).sqrt();
        0.5 * self.crown_width * cone.lerp(dome, self.crown_roundness)
    }

    fn crown_share(&self, y: f32) -> f32 {
        (y - self.crown_start) / (1.0 - self.crown_start)
    }

    /// How much of the sky a place sees.
    fn openness(&self, at: Vec3) -> f32 {
        let up = self.crown_share(at.y);
        let out = at.xz().length() / self.crown_radius(up).max(1e-3);
        let inside = 0.62.lerp(1.0, smoothstep(0.15, 1.0, out.max(up * up)))
            * 0.8.lerp(1.0, up.clamp(0.0, 1.0));
        match self.cards {
            0 => 1.0,
            _ => inside.lerp(0.9, smoothstep(0.0, -0.15, up)),
        }
    }
}

impl Tree {
    /// The radius and height of a cylinder that stands for the trunk. `None` for a shrub.
    pub fn trunk(&self) -> Option<(f32, f32)> {
        let TreeShape {
            height,
            trunk_width,
            ..
        } = self.shape;
        (self.shape.stems == 1).then_some((0.5 * trunk_width * height, 0.6 * height))
    }

    pub fn surface(&self, level: usize) -> Surface {
        let (mut surface, detail) = (Surface::default(), &DETAILS[level]);
        // Limbs are all that a bare tree has to show.
        let limbs = detail.limbs
            * if self.cards.is_empty() {
                4 + 4 * level
            } else {
                1
            };
        for limb in self.limbs.iter().take(self.shape.stems as usize + limbs) {
            self.add_limb(&mut surface, limb, detail);
        }
        let kept = &self.cards[..self.cards.len().div_ceil(detail.thinning)];
        let growth = (detail.thinning as f32).sqrt();
        kept.iter()
            .for_each(|card| self.add_card(&mut surface, card, growth));
        surface
            .vertices
            .iter_mut()
            .for_each(|it| *it *= self.shape.height);
        surface
    }

    fn add_limb(&self, surface: &mut Surface, limb: &Limb, detail: &Detail) {
        let is_thin = limb.joints[0].radius < 0.1 * self.shape.trunk_width;
        let sides = detail.sides[if is_thin { 2 } else { limb.order.min(1) }];
        let last = limb.joints.len() - 1;
        let kept = Vec::from_iter((0..=last).filter(|it| it % detail.joints == 0 || *it == last));
        let repeats = (TAU * limb.joints[0].radius * self.shape.height / BARK_SIZE.x)
            .round()
            .max(1.0);
        let (mut along, mut side) = (0.0, Vec3::new(0.8, 0.1, 0.6));
        for (index, &at) in kept.iter().enumerate() {
            let joint = &limb.joints[at];
            along += joint
                .at
                .distance(limb.joints[kept[index.saturating_sub(1)]].at);
            let way = limb.way(at as f32 / last as f32);
            side = side
                .reject_from(way)
                .normalize_or(way.any_orthonormal_vector());
            for corner in 0..=sides {
                let turn = heading(TAU * (corner % sides) as f32 / sides as f32);
                let normal = side * turn.x + way.cross(side) * turn.z;
                surface.vertices.push(joint.at + normal * joint.radius);
                surface.normals.push(normal);
                surface.tangents.push(way.cross(normal));
                let around = repeats * corner as f32 / sides as f32;
                surface
                    .uvs
                    .push(Vec2::new(around, along * self.shape.height / BARK_SIZE.y));
                surface.colors.push(Vec4::new(
                    self.shape.openness(joint.at),
                    joint.sway,
                    limb.phase,
                    0.0,
                ));
            }
        }
        surface.join(sides + 1, kept.len());
    }

    fn add_card(&self, surface: &mut Surface, card: &Card, growth: f32) {
        let size = card.size * growth;
        // An enlarged card grows mostly inward, which keeps the outline.
        let root = card.root - card.way * (size - card.size) * 0.62;
        let face = card.across.cross(card.way);
        for [x, y] in [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]] {
            let at = root + (card.across * (x - 0.5) + card.way * y) * size;
            // Lit mostly as a part of the crown, or the tree would be a heap of flickering plates.
            let up = self.shape.crown_share(at.y);
            let rise = 0.45 + self.shape.crown_roundness * (1.6 * up - 0.75);
            let outward =
                (at.with_y(0.0).normalize_or_zero() + Vec3::Y * rise).normalize_or(Vec3::Y);
            surface.vertices.push(at);
            surface
                .normals
                .push((outward + 0.45 * face * face.dot(outward).signum()).normalize());
            surface.tangents.push(card.across);
            surface.uvs.push(Vec2::new(x, 1.0 - y));
            surface.colors.push(Vec4::new(
                self.shape.openness(at),
                card.sway,
                card.phase,
                0.55 + 0.45 * card.random,
            ));
        }
        surface.join(2, 2);
    }
}

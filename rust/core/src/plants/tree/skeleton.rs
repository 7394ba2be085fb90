//! Grows the limbs of a tree of height 1, and sets cards on them.

use std::f32::consts::{PI, TAU};

use glam::{FloatExt, Vec3};

use super::{Tree, TreeShape};
use crate::plants::{Random, heading};

/// The golden angle, which leaves no two branches above one another.
const TURN: f32 = 2.399_963;
/// Twigs of all branches together, which bounds the work.
const TWIGS: u32 = 200;

pub struct Joint {
    pub at: Vec3,
    pub radius: f32,
    /// From 0 on the trunk to 1 at the end of a long branch.
    pub sway: f32,
}

pub struct Limb {
    /// 0 for a trunk, 1 for a branch and 2 for a twig.
    pub order: usize,
    pub joints: Vec<Joint>,
    pub phase: f32,
}

pub struct Card {
    pub root: Vec3,
    pub way: Vec3,
    pub across: Vec3,
    pub size: f32,
    pub sway: f32,
    pub phase: f32,
    pub random: f32,
}

impl Limb {
    fn around(&self, share: f32) -> (&Joint, &Joint, f32) {
        let place = share.clamp(0.0, 0.9999) * (self.joints.len() - 1) as f32;
        (
            &self.joints[place as usize],
            &self.joints[place as usize + 1],
            place.fract(),
        )
    }

    fn joint(&self, share: f32) -> Joint {
        let (from, to, way) = self.around(share);
        Joint {
            at: from.at.lerp(to.at, way),
            radius: from.radius.lerp(to.radius, way),
            sway: from.sway.lerp(to.sway, way),
        }
    }

    pub fn way(&self, share: f32) -> Vec3 {
        (self.joint(share + 0.05).at - self.joint(share - 0.05).at).normalize_or(Vec3::Y)
    }

    fn length(&self) -> f32 {
        self.joints[0].at.distance(self.joint(1.0).at)
    }

    /// The joint of a trunk at a height.
    fn at_height(&self, y: f32) -> Joint {
        let pairs = self.joints.windows(2).enumerate();
        let mut shares = pairs.map(|(at, it)| (at, (y - it[0].at.y) / (it[1].at.y - it[0].at.y)));
        let found = shares.find(|it| it.1 < 1.0);
        self.joint(found.map_or(1.0, |(at, way)| {
            (at as f32 + way) / (self.joints.len() - 1) as f32
        }))
    }
}

impl TreeShape {
    pub fn grow(mut self, seed: u64) -> Tree {
        let random = &mut Random::new(seed);
        self.crown_width *= random.between(0.88, 1.12);
        self.crown_start *= random.between(0.8, 1.1);
        let mut limbs = Vec::from_iter((0..self.stems).map(|it| self.stem(it, random)));
        let first = random.between(0.0, TAU);
        for index in 0..self.branches {
            let up = (index as f32 + random.between(0.0, 1.0)) / self.branches as f32;
            let angle = first + TURN * index as f32 + 0.4 * random.signed();
            let stem =
                &limbs[(angle / TAU * self.stems as f32 + 0.5) as usize % self.stems as usize];
            let branch = self.branch(stem, up, angle, random);
            let twigs = (TWIGS / self.branches).min(7);
            limbs.extend(Vec::from_iter(
                (0..twigs).map(|it| self.twig(&branch, it, twigs, random)),
            ));
            limbs.push(branch);
        }
        let thickness = |it: &Limb| {
            if it.order == 0 {
                f32::MAX
            } else {
                it.joints[0].radius
            }
        };
        limbs.sort_by(|a, b| thickness(b).total_cmp(&thickness(a)));
        Tree {
            cards: self.cards(&limbs, random),
            limbs,
            shape: self,
        }
    }

    fn stem(&self, index: u32, random: &mut Random) -> Limb {
        let spread = if self.stems > 1 {
            random.between(0.12, 0.3) * self.crown_width
        } else {
            0.0
        };
        let lean = heading(TAU * index as f32 / self.stems as f32) * spread;
        let top = 0.97 - 0.1 * self.crown_roundness - spread / 2.0;
        let (mut drift, mut stray) = (Vec3::ZERO, Vec3::ZERO);
        // It starts below the ground, so that no gap shows on a slope.
        let heights = [
            -0.04, 0.004, 0.025, 0.07, 0.15, 0.25, 0.36, 0.47, 0.58, 0.69, 0.8, 0.9, 1.0_f32,
        ];
        let joints = heights.map(|up| {
            if up > 0.1 {
                drift = 0.4 * drift
                    + random.vector().with_y(0.0) * 0.045 * self.crookedness * up.sqrt();
                stray += drift;
            }
            let foot = (1.0 - up / 0.05).clamp(0.0, 1.2);
            let flare = 1.0 + 0.45 * (foot * foot);
            let rest = (1.0 - up).min(1.0);
            let taper = rest.lerp(rest * rest * (3.0 - 2.0 * rest), self.crown_roundness);
            Joint {
                at: Vec3::Y * up * top + lean * (0.15 + up) + stray,
                radius: 0.5 * self.trunk_width * flare * taper.max(0.04),
                sway: 0.0,
            }
        });
        Limb {
            order: 0,
            joints: joints.into(),
            phase: 0.0,
        }
    }

    /// It ends near the crown's outline, `up` of the way to the top.
    fn branch(&self, stem: &Limb, up: f32, angle: f32, random: &mut Random) -> Limb {
        // Cards reach beyond the wood.
        let beyond = if self.cards > 0 {
            0.4 * self.card_size
        } else {
            0.0
        };
        let unevenness = 0.2 + 0.35 * self.crookedness;
        let radius =
            (self.crown_radius(up) * (1.08 - unevenness * random.between(0.0, 1.0))).max(0.004);
        let radius = (radius - beyond).max(0.45 * radius);
        let y = self
            .crown_start
            .lerp(0.98 - beyond * self.crown_roundness, up);
        let pitch =
            (self.branch_angle * (1.12 - 0.5 * up) + 0.12 * random.signed()).clamp(0.2, PI - 0.2);
        let start = stem.at_height(
            (y - radius / libm::tanf(pitch)).max((0.8 * self.crown_start).lerp(y, 0.35)),
        );
        let axis = if self.stems > 1 {
            Vec3::ZERO
        } else {
            stem.at_height(y).at.with_y(0.0)
        };
        let tip = axis + heading(angle) * radius + Vec3::Y * y;
        let width =
            (tip.distance(start.at) * (0.012 + 0.55 * self.trunk_width)).min(0.7 * start.radius);
        let phase = random.between(0.0, 1.0);
        self.limb(
            (1, phase),
            Joint {
                radius: width,
                ..start
            },
            tip,
            random,
        )
    }

    fn twig(&self, branch: &Limb, index: u32, count: u32, random: &mut Random) -> Limb {
        let share = 0.3.lerp(
            0.92,
            (index as f32 + random.between(0.0, 1.0)) / count as f32,
        );
        let (start, along) = (branch.joint(share), branch.way(share));
        let side = along.cross(Vec3::Y).normalize_or(Vec3::X)
            * if index.is_multiple_of(2) { 0.8 } else { -0.8 };
        let stray = random.vector() * (0.15 + 0.6 * self.crown_roundness);
        let length = branch.length().min(0.5 * self.crown_width)
            * (0.62 - 0.42 * share)
            * random.between(0.7, 1.2);
        let tip = start.at
            + (along + side + stray - Vec3::Y * 0.5 * self.droop).normalize_or(along) * length;
        self.limb(
            (2, branch.phase),
            Joint {
                radius: 0.55 * start.radius,
                ..start
            },
            tip,
            random,
        )
    }

    fn limb(
        &self,
        (order, phase): (usize, f32),
        start: Joint,
        tip: Vec3,
        random: &mut Random,
    ) -> Limb {
        let (segments, length) = (if order == 1 { 4 } else { 2 }, start.at.distance(tip));
        let joint = |index: usize| {
            let along = index as f32 / segments as f32;
            let bow = 4.0 * along * (1.0 - along) * length;
            let stray =
                random.vector() * 0.1 * self.crookedness - Vec3::Y * 0.15 * self.branch_curve;
            Joint {
                at: start.at.lerp(tip, along) + stray * bow,
                radius: start.radius * (1.0 - 0.85 * along),
                sway: (start.sway + 2.5 * length * along * along).min(1.0),
            }
        };
        Limb {
            order,
            joints: (0..=segments).map(joint).collect(),
            phase,
        }
    }

    fn cards(&self, limbs: &[Limb], random: &mut Random) -> Vec<Card> {
        let mut total = 0.0;
        let ends = Vec::from_iter(limbs.iter().map(|limb| {
            // Short limbs get more than their share, or the top of a cone would be bare.
            total += if limb.order == 0 {
                0.3
            } else {
                limb.length() + 0.7 * self.card_size
            };
            total
        }));
        let card = |index: u32| {
            let place = (index as f32 * 0.618_034).fract() * total;
            let limb = &limbs[ends
                .partition_point(|&end| end < place)
                .min(limbs.len() - 1)];
            let share = [0.9, 0.25, 0.1][limb.order].lerp(1.0, random.between(0.0, 1.0).sqrt());
            let (joint, along) = (limb.joint(share), limb.way(share));
            // Sprays of a conifer lie in tiers, and the twigs of a dome point anywhere.
            let stray = random.vector() * Vec3::new(0.7, 0.25 + 0.5 * self.crown_roundness, 0.7);
            let sag = if limb.order == 0 {
                0.0
            } else {
                self.droop * random.between(0.2, 1.5)
            };
            let stray = if limb.order == 0 { 0.3 * stray } else { stray };
            let way = (along + stray - Vec3::Y * sag).normalize_or(along);
            let level = way.cross(Vec3::Y).normalize_or(Vec3::X);
            let roll = heading(random.signed() * 1.25);
            let room = self.crown_radius(self.crown_share(joint.at.y))
                / (0.5 * self.crown_width).max(1e-3);
            Card {
                root: joint.at,
                way,
                across: level * roll.x + way.cross(level) * roll.z,
                size: self.card_size * random.between(0.75, 1.2) * (0.42 + 0.8 * room).min(1.0),
                sway: joint.sway,
                phase: limb.phase,
                random: (0.6 * (limb.phase * 37.0).fract() + random.between(0.0, 0.4)).min(1.0),
            }
        };
        (0..self.cards).map(card).collect()
    }
}

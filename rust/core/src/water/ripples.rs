//! The texture that gives water its waves and its foam.

#![expect(clippy::disallowed_methods, reason = "only drawing reads this")]

use glam::{Vec2, Vec3};

use crate::math::{mix_bits, unit};

pub const RIPPLE_SIDE: usize = 256;

/// It repeats. A texel has the slope along X and Z around 128, then a lace for foam, then the height.
pub fn ripples() -> Vec<[u8; 4]> {
    let angle = |step: usize| step as f32 / RIPPLE_SIDE as f32 * std::f32::consts::TAU;
    let turns = Vec::from_iter((0..RIPPLE_SIDE).map(|it| Vec2::from_angle(angle(it))));
    let mut sums = vec![Vec3::ZERO; RIPPLE_SIDE * RIPPLE_SIDE];
    for bits in (0..64).map(mix_bits) {
        // From 3 to 40 waves across the texture, as many in each octave.
        let count = 3.0 * 13.0_f32.powf(unit(bits, 0));
        let wave = (Vec2::from_angle(unit(bits, 1) * std::f32::consts::PI) * count).round();
        let share = 0.135 * (8.0 / count).powf(0.3);
        let (slope, height) = (wave.normalize() * share, share * 6.0 / count.max(6.0));
        for (index, sum) in sums.iter_mut().enumerate() {
            let [x, z] = [index % RIPPLE_SIDE, index / RIPPLE_SIDE].map(|it| it as i64);
            let step = x * wave.x as i64 + z * wave.y as i64 + (bits >> 56) as i64;
            let turn = turns[step as usize % RIPPLE_SIDE];
            *sum += (slope * turn.x).extend(height * turn.y);
        }
    }
    let byte = |value: f32| (128.0 + 90.0 * value) as u8;
    let texel = |sum: &Vec3| {
        let lace = 1.0 - (sum.z.abs() + 0.3 * sum.x.abs()).min(1.0);
        [
            byte(sum.x),
            byte(sum.y),
            (255.0 * lace * lace) as u8,
            byte(sum.z),
        ]
    };
    sums.iter().map(texel).collect()
}

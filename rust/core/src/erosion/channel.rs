//! Beds and banks. They are cut last, so that nothing can dam a river or let it out.

use std::sync::Arc;

use glam::DVec2;
use smallvec::SmallVec;

use super::Eroder;
use crate::math::{ease, smoothstep};
use crate::water::{Kind, Nearest, Reach};

/// Metres beyond the water's edge over which a channel shapes the ground.
pub(super) const CHANNEL_REACH: f32 = 30.0;

/// The height of a lake's rim above its water, where the ground has none of its own.
const RIM: f32 = 0.5;

/// The least and the most that the ground may be, and how much that counts.
struct Limits {
    low: f32,
    high: f32,
    weight: f32,
}

fn river_limits(near: &Nearest, overlap: f32) -> Limits {
    let (at, beyond) = (&near.at, near.beyond);
    let (low, high) = if beyond < 0.0 {
        let outward = 1.0 + beyond / at.half_width;
        let bed = -at.depth * (1.0 - outward * outward);
        (bed, bed)
    } else {
        let (height, width) = (0.3 + 0.25 * at.depth, 1.5 + 0.2 * at.half_width);
        let out = (beyond / width).min(1.0);
        let bank = height * out * (2.0 - out);
        let past = (beyond - width).max(0.0);
        (
            bank - 0.3 * (past - 1.5 * overlap).max(0.0),
            bank + past * (0.35 + 0.02 * past),
        )
    };
    Limits {
        low: at.level + low,
        high: at.level + high,
        weight: smoothstep(CHANNEL_REACH, 0.3 * CHANNEL_REACH, beyond),
    }
}

/// `height` between the rivers and lakes near a point.
fn carved(reaches: &[Arc<Reach>], point: DVec2, height: f32) -> f32 {
    let (mut raised, mut cuts) = (height, SmallVec::<[(f32, f32); 8]>::new());
    let mut lake: Option<Nearest> = None;
    for reach in reaches {
        let Some(near) = reach.nearest(point, CHANNEL_REACH) else {
            continue;
        };
        let cut = if reach.kind == Kind::Lake {
            lake = lake.filter(|it| it.beyond <= near.beyond).or(Some(near));
            // The middle of each arm is always under water.
            let aside = (near.beyond + near.at.half_width) / near.at.half_width;
            (near.at.level - 1.0, smoothstep(0.45, 0.1, aside))
        } else {
            let limits = river_limits(&near, reach.overlap);
            let weight = limits.weight * near.at.banks;
            raised = raised.max(height + (limits.low - height).max(0.0) * weight);
            (limits.high, limits.weight)
        };
        cuts.push(cut);
    }
    if let Some(Nearest { at, beyond, .. }) = lake {
        let weight = ease(1.2 - beyond.abs() * 1.2 / CHANNEL_REACH);
        raised = raised.max(height + (at.level + RIM - height).max(0.0) * weight);
    }
    // Beds go through the banks of other rivers.
    let cut = |&(high, weight): &(f32, f32)| raised - (raised - high).max(0.0) * weight;
    cuts.iter().map(cut).fold(raised, f32::min)
}

impl Eroder<'_> {
    /// Whether samples that are `spacing` metres apart can.
    pub fn shows_channels(&self, spacing: f64) -> bool {
        spacing <= self.erosion.lattice_cell() / 7.0
    }

    /// Cuts the channels into ground that lies `lift` above the input.
    pub fn carve(&self, xs: &[f64], zs: &[f64], spacing: f64, lift: f32, heights: &mut [f32]) {
        if !self.shows_channels(spacing) {
            return;
        }
        self.visit_reaches(xs, zs, true, |index, point, reaches| {
            let height = heights[index] - lift;
            heights[index] += carved(reaches, point, height) - height;
        });
    }
}

//! Beds and banks. They are cut last, so that nothing can dam a river or let it out.

use glam::DVec2;
use smallvec::SmallVec;

use super::Eroder;
use super::rivers::Nearby;
use crate::math::smoothstep;
use crate::water::{Kind, Nearest};

/// Metres beyond the water's edge over which a channel shapes the ground.
pub(super) const CHANNEL_REACH: f32 = 30.0;

/// The height of a lake's rim above its water, where the ground has none of its own.
const RIM: f32 = 0.5;

/// What one reach asks of the ground at a point.
struct Limits {
    /// Its valley's side is no higher.
    side: f32,
    /// Its banks are no lower.
    bank: f32,
    /// Nor may the banks of another rise above this.
    wall: f32,
    weight: f32,
    bank_weight: f32,
}

fn river_limits(&Nearest { at, beyond, .. }: &Nearest, overlap: f32) -> Limits {
    // A torrent falls far within one of the ground's triangles, so its banks are higher.
    let height = 0.2 + 0.25 * at.depth + 0.1 * at.speed * overlap;
    let width = 1.5 + 0.2 * at.half_width;
    let (outward, up) = (1.0 + beyond / at.half_width, (beyond / width).min(1.0));
    let section = at.level
        + match beyond < 0.0 {
            true => -at.depth * (1.0 - outward * outward),
            false => height * up * (2.0 - up),
        };
    let (past, weight) = (
        (beyond - width).max(0.0),
        smoothstep(CHANNEL_REACH, 0.3 * CHANNEL_REACH, beyond),
    );
    Limits {
        side: section + past * (0.35 + 0.02 * past),
        bank: section - 0.4 * (past - 1.5 * overlap).max(0.0),
        wall: section + 5.0 * past,
        weight,
        bank_weight: weight * at.banks,
    }
}

/// The middle of each arm is always under water.
fn lake_limits(&Nearest { at, beyond, .. }: &Nearest) -> Limits {
    Limits {
        side: at.level - 1.0,
        bank: at.level + RIM,
        wall: f32::INFINITY,
        weight: smoothstep(0.45, 0.1, 1.0 + beyond / at.half_width),
        bank_weight: 0.0,
    }
}

/// `height` between the rivers and lakes near a point.
fn carved(reaches: Nearby, point: DVec2, height: f32) -> f32 {
    let mut all = SmallVec::<[Limits; 8]>::new();
    // The arm whose edge is the lake's: its index, and the metres beyond it.
    let mut rim: Option<(usize, f32)> = None;
    for reach in reaches {
        let Some(near) = reach.nearest(point, CHANNEL_REACH) else {
            continue;
        };
        if reach.kind == Kind::Lake {
            rim = rim
                .filter(|it| it.1 <= near.beyond)
                .or(Some((all.len(), near.beyond)));
            all.push(lake_limits(&near));
        } else {
            all.push(river_limits(&near, reach.overlap));
        }
    }
    if all.is_empty() {
        return height;
    } else if let Some((arm, beyond)) = rim {
        all[arm].bank_weight = smoothstep(CHANNEL_REACH, 0.2 * CHANNEL_REACH, beyond.abs());
    }
    let lowered = |height: f32, limit: fn(&Limits) -> f32| {
        let each = all
            .iter()
            .map(|it| height - (height - limit(it)).max(0.0) * it.weight);
        each.fold(height, f32::min)
    };
    let height = lowered(height, |it| it.side);
    let raised = all
        .iter()
        .map(|it| height + (it.bank - height).max(0.0) * it.bank_weight);
    lowered(raised.fold(height, f32::max), |it| it.wall)
}

impl Eroder<'_> {
    /// Whether samples that are `spacing` metres apart can show a channel.
    pub fn shows_channels(&self, spacing: f64) -> bool {
        spacing <= self.erosion.lattice_cell() / 12.0
    }

    /// Cuts the channels into ground that lies `lift` above the input.
    pub fn carve(&self, xs: &[f64], zs: &[f64], spacing: f64, lift: f32, heights: &mut [f32]) {
        if !self.shows_channels(spacing) {
            return;
        }
        self.visit_reaches(xs, zs, CHANNEL_REACH, |index, point, reaches| {
            let height = heights[index] - lift;
            heights[index] += carved(reaches, point, height) - height;
        });
    }
}

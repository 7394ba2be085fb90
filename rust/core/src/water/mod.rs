//! Rivers and lakes as lines with a width, and the surface that they make.

mod buoyancy;
mod reach;
mod ripples;

use std::sync::Arc;

use glam::{DVec2, Vec2};

pub use buoyancy::{Body, Float};
pub use reach::{Kind, Nearest, Reach, Station};
pub use ripples::{RIPPLE_SIDE, ripples};

/// The top of some water, whether or not the ground lies below it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    pub level: f32,
    /// Metres a second along X and Z.
    pub flow: Vec2,
}

impl Surface {
    pub fn still(level: f32) -> Self {
        let flow = Vec2::ZERO;
        Self { level, flow }
    }
}

/// Where rivers overlap, the one that the others join counts. A river in its banks counts before a
/// lake, and comes to rest in its mouth.
pub fn surface_at<'a>(
    reaches: impl Iterator<Item = &'a Arc<Reach>>,
    point: DVec2,
) -> Option<Surface> {
    let (mut river, mut lake): (Option<(f32, Nearest)>, Option<f32>) = (None, None);
    for reach in reaches {
        let Some(near) = reach.nearest(point, reach.overlap) else {
            continue;
        };
        if reach.kind == Kind::Lake {
            lake = Some(lake.map_or(near.at.level, |it| it.min(near.at.level)));
            continue;
        }
        // Past its ends a reach gives way to its neighbours, and on its banks to any open water.
        let rank =
            1e3 * near.overshoot + 1e2 * near.beyond.max(0.0) + near.at.joined - near.at.half_width;
        if river.is_none_or(|it| rank < it.0) {
            river = Some((rank, near));
        }
    }
    match river {
        Some((_, near)) if near.at.banks > 0.0 => Some(near.surface()),
        _ => lake.or(river.map(|it| it.1.at.level)).map(Surface::still),
    }
}

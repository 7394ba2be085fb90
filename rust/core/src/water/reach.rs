//! A stretch of a river, or an arm of a lake.

use std::hint::select_unpredictable;

use glam::{DVec2, Vec2};

use super::Surface;
use crate::math::Area;

/// Segments that share a bounding circle.
const PIECE: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    River,
    /// Level water that may lie anywhere within its width. The ground gives it its shore.
    Lake,
}

/// A cross-section.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Station {
    /// From the origin of its reach.
    pub position: Vec2,
    /// The direction of the flow. Reaches that meet end to end have the same there.
    pub direction: Vec2,
    pub level: f32,
    pub half_width: f32,
    /// In the middle.
    pub depth: f32,
    /// Metres a second.
    pub speed: f32,
    /// 1, falling to 0 where the river opens into a lake or the sea.
    pub banks: f32,
    /// 0, rising to 1 where it has run into a larger river.
    pub joined: f32,
    /// The width of the flat ground on either side.
    pub floodplain: f32,
}

impl Station {
    /// The speed of water that falls at this slope.
    pub fn speed_at(slope: f32) -> f32 {
        (0.7 + 7.0 * slope.max(0.0).sqrt()).min(3.5)
    }

    fn toward(&self, to: &Self, share: f32) -> Self {
        let mix = |from: f32, to: f32| from + (to - from) * share;
        Self {
            position: self.position + (to.position - self.position) * share,
            direction: self.direction + (to.direction - self.direction) * share,
            level: mix(self.level, to.level),
            half_width: mix(self.half_width, to.half_width),
            depth: mix(self.depth, to.depth),
            speed: mix(self.speed, to.speed),
            banks: mix(self.banks, to.banks),
            joined: mix(self.joined, to.joined),
            floodplain: mix(self.floodplain, to.floodplain),
        }
    }
}

/// The place on a reach's middle line that is nearest to a point.
#[derive(Clone, Copy, Debug)]
pub struct Nearest {
    pub at: Station,
    /// Metres from the water's edge to the point, negative in the water.
    pub beyond: f32,
    /// How far the point lies before the reach's start or past its end.
    pub overshoot: f32,
    /// From the point to the middle line.
    inward: Vec2,
}

impl Nearest {
    pub(super) fn surface(&self) -> Surface {
        let along = self.at.direction.normalize_or_zero();
        // The current draws toward the middle, so that what drifts follows the bends.
        let across = (self.inward - along * self.inward.dot(along)) / self.at.half_width;
        let across = across.clamp_length_max(1.0);
        let slowing = 1.0 - 0.5 * across.length_squared();
        Surface {
            level: self.at.level,
            flow: (along + across * 0.8).normalize_or_zero() * self.at.speed * slowing,
        }
    }
}

#[derive(Debug, PartialEq)]
pub struct Reach {
    pub kind: Kind,
    pub origin: DVec2,
    /// Metres beyond its edges over which its surface goes on under the banks.
    pub overlap: f32,
    /// At least two, in the direction of the flow.
    stations: Vec<Station>,
    /// The middle and radius of a circle around each piece's middle line.
    pieces: Vec<(Vec2, f32)>,
    widest: f32,
}

impl Reach {
    pub fn new(kind: Kind, origin: DVec2, overlap: f32, stations: Vec<Station>) -> Self {
        let circle = |first: usize| {
            let piece = &stations[first..stations.len().min(first + PIECE + 1)];
            let middle = piece[0].position.midpoint(piece[piece.len() - 1].position);
            let distances = piece.iter().map(|it| it.position.distance(middle));
            (middle, distances.fold(0.0, f32::max))
        };
        Self {
            kind,
            origin,
            overlap,
            pieces: (0..stations.len() - 1).step_by(PIECE).map(circle).collect(),
            widest: stations
                .iter()
                .fold(0.0, |most, it| it.half_width.max(most)),
            stations,
        }
    }

    pub fn stations(&self) -> &[Station] {
        &self.stations
    }

    pub fn position(&self, station: &Station) -> DVec2 {
        self.origin + station.position.as_dvec2()
    }

    /// Together they hold all that lies within `margin` of its water.
    pub fn areas(&self, margin: f32) -> impl Iterator<Item = Area> {
        self.pieces.iter().map(move |&(middle, radius)| {
            let reach = radius + self.widest + margin;
            Area::around(self.origin + middle.as_dvec2(), reach.into())
        })
    }

    pub fn area(&self, margin: f32) -> Area {
        (self.areas(margin).reduce(Area::union)).unwrap_or(Area::NOWHERE)
    }

    /// How far along a segment a point lies, the segment, and the squared distance to it.
    #[inline]
    fn along(&self, first: usize, point: Vec2) -> (f32, Vec2, f32) {
        let from = self.stations[first].position;
        let (run, offset) = (self.stations[first + 1].position - from, point - from);
        let share = offset.dot(run) / (run.length_squared() + 1e-12);
        (
            share,
            run,
            offset.distance_squared(run * share.clamp(0.0, 1.0)),
        )
    }

    /// `None` if the point is over `margin` from its water.
    pub fn nearest(&self, point: DVec2, margin: f32) -> Option<Nearest> {
        let point = (point - self.origin).as_vec2();
        let (mut least, mut best) = ((self.widest + margin) * (self.widest + margin), usize::MAX);
        // A point on the line bounds the distance, which rules out most pieces.
        for station in self.stations.iter().step_by(PIECE) {
            let squared = point.distance_squared(station.position) * 1.001 + 1e-6;
            least = if squared < least { squared } else { least };
        }
        let mut limit = least.sqrt();
        for (piece, &(middle, radius)) in self.pieces.iter().enumerate() {
            if point.distance_squared(middle) > (radius + limit) * (radius + limit) {
                continue;
            }
            for first in piece * PIECE..((piece + 1) * PIECE).min(self.stations.len() - 1) {
                let squared = self.along(first, point).2;
                (least, best) =
                    select_unpredictable(squared < least, (squared, first), (least, best));
            }
            limit = least.sqrt();
        }
        let first = Some(best).filter(|&it| it != usize::MAX)?;
        let (share, run, _) = self.along(first, point);
        let at = self.stations[first].toward(&self.stations[first + 1], share.clamp(0.0, 1.0));
        let before = if first == 0 { -share } else { 0.0 };
        let past = if first + 2 == self.stations.len() {
            share - 1.0
        } else {
            0.0
        };
        let near = Nearest {
            at,
            beyond: limit - at.half_width,
            overshoot: before.max(past).max(0.0) * run.length(),
            inward: at.position - point,
        };
        (near.beyond <= margin).then_some(near)
    }
}

//! A road or a river bed along a curve.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::tile_tree::Summary;
use super::{Blend, MAX_HEIGHT};
use crate::math::{Area, Bounds, ease, in_reach, mix_bits};
use crate::water::{Kind, Reach, Station};

/// Metres along a path's control points and handles.
pub const MAX_PATH_LENGTH: f64 = 200_000.0;

/// What format 1 has in place of the name of the path that an edit was made on. The paths that may
/// be as old as such an edit answer to it.
pub const UNNAMED: u64 = 0;

/// Straight segments in a piece, which is what the spatial index holds.
const PIECE: usize = 8;

/// What a path does to the ground on either side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    pub width: f64,
    /// Metres beyond each edge over which it meets the ground.
    pub shoulder: f64,
    /// How far the middle lies below the edges.
    pub depth: f64,
    /// `None` leaves the heights alone.
    pub blend: Option<Blend>,
    pub ground_layer: Option<u8>,
    pub clears_plants: bool,
    /// Whether its bed holds a river.
    pub has_water: bool,
}

impl Profile {
    /// With a river, and the bed and the banks that hold it.
    pub fn with_water(self) -> Self {
        Self {
            depth: if self.depth > 0.0 {
                self.depth
            } else {
                0.4 + 0.1 * self.width
            },
            blend: Some(Blend::Replace),
            has_water: true,
            ..self
        }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PathError {
    #[error("needs at least two points")]
    TooShort,
    #[error("is over the limit of {MAX_PATH_LENGTH} m. Split it into several paths")]
    TooLong,
    #[error("has a point that is NaN or beyond the field")]
    OutOfReach,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// How the edits that are made on it name it: as it was first called, and by its course, which
    /// is the same for a path that another run or machine makes from the same points. Both start as
    /// the latter.
    pub names: [u64; 2],
    /// Earlier names, which edits still use, and those that rounding could have given it.
    pub other_names: Vec<u64>,
    profile: Profile,
    points: Vec<DVec3>,
    /// All that each piece can change.
    pieces: Vec<Area>,
    heights: Bounds,
    /// One for each piece, if it has water.
    water: Vec<Arc<Reach>>,
}

impl Path {
    /// `spans` are cubic Bézier curves, each starting where the last one ended.
    pub fn new(spans: &[[DVec3; 4]], profile: Profile) -> Result<Self, PathError> {
        let usable = |point: &DVec3| in_reach(point.xz()) && point.y.abs() <= MAX_HEIGHT.into();
        let length = |[a, b, c, d]: &[DVec3; 4]| a.distance(*b) + b.distance(*c) + c.distance(*d);
        if !spans.as_flattened().iter().all(usable) {
            return Err(PathError::OutOfReach);
        } else if spans.iter().map(length).sum::<f64>() > MAX_PATH_LENGTH {
            return Err(PathError::TooLong);
        }
        let reach = profile.width / 2.0 + profile.shoulder;
        let step = (reach / 4.0).max(1.5);
        let mut points = vec![spans.first().ok_or(PathError::TooShort)?[0]];
        for span @ &[a, b, c, d] in spans {
            let count = (length(span) / step).ceil().max(1.0);
            points.extend((1..=count as usize).map(|index| {
                let t = index as f64 / count;
                let mix = |from: DVec3, to: DVec3| from + (to - from) * t;
                let middle = mix(b, c);
                mix(mix(mix(a, b), middle), mix(middle, mix(c, d)))
            }));
        }
        let mut names = course_names(spans.as_flattened());
        let mut path = Self {
            names: [names.remove(0); 2],
            other_names: names,
            profile,
            heights: Bounds::of(points.iter().map(|point| point.y as f32)),
            pieces: Vec::new(),
            water: if profile.has_water {
                river(&points, profile)
            } else {
                Vec::new()
            },
            points,
        };
        let area = |piece| {
            let around = |point: &DVec3| Area::around(point.xz(), reach);
            path.piece(piece).iter().map(around).reduce(Area::union)
        };
        let count = (path.points.len() - 1).div_ceil(PIECE);
        path.pieces = (0..count).filter_map(area).collect();
        Ok(path)
    }

    /// The name that [`Self::new`] would give, without its work.
    pub fn course_of(spans: &[[DVec3; 4]]) -> u64 {
        course_names(spans.as_flattened())[0]
    }

    /// The names that paths on this course take, each the first that is free.
    pub fn names_for(course: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(course), |&name| Some(mix_bits(name)))
    }

    /// Whether one of `names`, which are in rising order, is its own.
    pub(super) fn is_among(&self, names: &[u64]) -> bool {
        let mut own = self.names.iter().chain(&self.other_names);
        own.any(|name| names.binary_search(name).is_ok())
    }

    pub(super) fn pieces(&self) -> &[Area] {
        &self.pieces
    }

    pub(super) fn reaches_of_water(&self) -> &[Arc<Reach>] {
        &self.water
    }

    fn piece(&self, piece: usize) -> &[DVec3] {
        &self.points[piece * PIECE..self.points.len().min((piece + 1) * PIECE + 1)]
    }

    /// The squared distance to each segment that may reach `point`, and the height at that place.
    fn segments(&self, pieces: &[u32], point: DVec2, mut found: impl FnMut(f64, f64)) {
        for &piece in pieces {
            if !self.pieces[piece as usize].overlaps(Area::around(point, 0.0)) {
                continue;
            }
            for ends in self.piece(piece as usize).windows(2) {
                let (run, offset) = (ends[1] - ends[0], point - ends[0].xz());
                let along = offset.dot(run.xz()) / run.xz().length_squared().max(1e-12);
                let nearest = run * along.clamp(0.0, 1.0);
                found(offset.distance_squared(nearest.xz()), ends[0].y + nearest.y);
            }
        }
    }

    /// Metres beyond the edge, negative on the path, and the curve's height. `None` past the shoulder.
    fn nearest(&self, pieces: &[u32], point: DVec2) -> Option<(f64, f64)> {
        let mut best = (f64::INFINITY, 0.0);
        self.segments(pieces, point, |squared, height| {
            if squared < best.0 {
                best = (squared, height);
            }
        });
        let beyond = best.0.sqrt() - self.profile.width / 2.0;
        (beyond <= self.profile.shoulder).then_some((beyond, best.1))
    }

    pub(super) fn reaches(&self, pieces: &[u32], point: DVec2) -> bool {
        self.nearest(pieces, point).is_some()
    }

    pub(super) fn over(&self, pieces: &[u32], point: DVec2, below: f32) -> f32 {
        let Profile {
            width,
            shoulder,
            depth,
            blend,
            ..
        } = self.profile;
        let Some((blend, (beyond, mut height))) =
            blend.and_then(|blend| Some((blend, self.nearest(pieces, point)?)))
        else {
            return below;
        };
        // Inside a bend the nearest place on the curve jumps, and alone would leave a step.
        let spread = beyond.min(shoulder - beyond) / 2.0;
        if spread > 1e-6 {
            let (mut sum, mut total) = (0.0, 0.0);
            self.segments(pieces, point, |squared, other| {
                let share = (1.0 - (squared.sqrt() - width / 2.0 - beyond) / spread).max(0.0);
                sum += (other - height) * share * share;
                total += share * share;
            });
            height += sum / total;
        } else if beyond < 0.0 {
            let outward = 1.0 + beyond / (width / 2.0);
            height -= depth * (1.0 - outward * outward);
        }
        let weight = fade(beyond, shoulder);
        super::toward(below, blend.of(below, height as f32), weight)
    }

    /// The ground layer that it paints at `point`, and how much.
    pub(super) fn paint(&self, pieces: &[u32], point: DVec2) -> Option<(u8, f32)> {
        let (layer, (beyond, _)) = (self.profile.ground_layer?, self.nearest(pieces, point)?);
        let verge = self.profile.shoulder.min(self.profile.width / 4.0);
        Some((layer, fade(beyond, verge)))
    }

    pub(super) fn clearing(&self, pieces: &[u32], point: DVec2) -> f32 {
        let nearest = (self.profile.clears_plants).then(|| self.nearest(pieces, point));
        (nearest.flatten()).map_or(0.0, |(beyond, _)| fade(beyond, self.profile.shoulder))
    }

    pub(super) fn summary(&self) -> Summary {
        let Bounds { low, high } = self.heights;
        let depth = self.profile.depth as f32;
        Summary {
            level: Bounds::of([low, high, low - depth, high - depth]),
            painted: self.profile.ground_layer.map_or(0, |layer| 1 << layer),
            clears: self.profile.clears_plants,
            water: self.profile.has_water,
            ..Summary::NOTHING
        }
    }
}

/// The water in each piece of a bed. It runs toward the lower end.
fn river(points: &[DVec3], profile: Profile) -> Vec<Arc<Reach>> {
    /// The share of the bed's depth that stays dry, as its banks.
    const FREEBOARD: f64 = 0.2;
    let last = points.len() - 1;
    let way = if points[last].y > points[0].y {
        -1.0
    } else {
        1.0
    };
    let reach = |first: usize| {
        let station = |index: usize| {
            let run = (points[last.min(index + 1)] - points[index.saturating_sub(1)]) * way;
            Station {
                position: (points[index] - points[first]).xz().as_vec2(),
                direction: run.xz().normalize_or_zero().as_vec2(),
                level: (points[index].y - FREEBOARD * profile.depth) as f32,
                half_width: (profile.width / 2.0) as f32,
                depth: ((1.0 - FREEBOARD) * profile.depth) as f32,
                speed: Station::speed_at((-run.y / run.xz().length().max(1e-6)) as f32),
                banks: 1.0,
                ..Station::default()
            }
        };
        let stations = (first..=last.min(first + PIECE)).map(station).collect();
        let overlap = (profile.shoulder / 8.0).min(1.5) as f32;
        Arc::new(Reach::new(
            Kind::River,
            points[first].xz(),
            overlap,
            stations,
        ))
    };
    (0..last).step_by(PIECE).map(reach).collect()
}

/// The name of a course, and then those that it would have with its points a few millimetres off,
/// as they are once a script has saved them through an origin shift. Heights do not count, since a
/// script may take them from the edited ground.
fn course_names(points: &[DVec3]) -> Vec<u64> {
    const STEPS_A_METRE: f64 = 16.0;
    const DOUBT: f64 = 0.1;
    let count = points.len() as f64;
    let moment = |weight: fn(f64) -> f64| {
        let weighted = (0..)
            .zip(points)
            .map(|(at, point)| point.xz() * weight(f64::from(at) / count));
        (weighted.sum::<DVec2>() / count * STEPS_A_METRE).to_array()
    };
    let moments = [
        moment(|_| 1.0),
        moment(|along| along),
        moment(|along| along * along),
    ];
    moments
        .as_flattened()
        .iter()
        .fold(vec![points.len() as u64], |names, &moment| {
            let nearest = moment.round();
            let next = nearest + (moment - nearest).signum();
            let steps = [nearest, next];
            let steps = &steps[..1 + usize::from((moment - nearest).abs() > 0.5 - DOUBT)];
            let with = |name: u64| {
                steps
                    .iter()
                    .map(move |&step| mix_bits(name ^ step as i64 as u64))
            };
            names.into_iter().flat_map(with).collect()
        })
}

/// 1 up to the edge, and 0 from `width` beyond it.
fn fade(beyond: f64, width: f64) -> f32 {
    match beyond > 0.0 {
        true => ease((1.0 - beyond / width) as f32),
        false => 1.0,
    }
}

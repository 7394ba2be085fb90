//! Where paths meet, which of them is the main road, and how the other is brought to it.

use std::cmp::Ordering;
use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::course::{Course, MAX_BANK, PIECE};
use crate::field::{Blend, Feature, Features, Path};
use crate::math::{Area, ease};

/// Ends that are no more metres apart may be one road that was drawn in two parts.
pub(super) const JOINT: f64 = 1.0;

/// A stretch of a path that overlaps another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Junction {
    /// The name of the other's course.
    pub other: u64,
    /// The indices of its first and its last point.
    pub stations: [usize; 2],
    /// Whether the other is the main road.
    pub gives_way: bool,
}

impl Junction {
    /// 1 within it, and 0 from a few points away.
    pub fn share_at(&self, station: f64) -> f32 {
        let [first, last] = self.stations.map(|it| it as f64);
        ease(1.0 - (first - station).max(station - last) as f32 / 4.0)
    }
}

/// A path that follows a curve, with its course as it was drawn, before any fitting.
#[derive(Clone, Copy)]
pub(super) struct Party<'a> {
    pub feature: &'a Arc<Feature>,
    pub path: &'a Path,
    pub course: &'a Arc<Course>,
}

pub(super) struct Meeting<'a> {
    pub junction: Junction,
    pub other: Party<'a>,
    /// The pieces of the other path that are near.
    pieces: Vec<u32>,
    /// Whether its own start and end lie on the other.
    ends: [bool; 2],
}

impl<'a> Party<'a> {
    pub fn of(feature: &'a Arc<Feature>) -> Option<Self> {
        let path = feature.path()?;
        Some(Self {
            feature,
            path,
            course: &path.way()?.drawn,
        })
    }

    /// The paths that reach into `area`, each with those of its pieces that do.
    pub fn near(paths: &'a Features, area: Area) -> Vec<(Self, Vec<u32>)> {
        let mut found: Vec<(Self, Vec<u32>)> = Vec::new();
        for part in paths.parts_near(area) {
            let Some(party) = Self::of(&part.feature) else {
                continue;
            };
            let reaches = |it: &&u32| party.course.pieces[**it as usize].overlaps(area);
            let pieces = Vec::from_iter(part.pieces.iter().filter(reaches).copied());
            match found.iter_mut().find(|it| it.0.is(party)) {
                Some(known) => known.1 = united(&known.1, &pieces),
                None if !pieces.is_empty() => found.push((party, pieces)),
                None => {}
            }
        }
        found
    }

    fn is(self, other: Self) -> bool {
        Arc::ptr_eq(self.feature, other.feature)
    }

    /// Whether a path `half_width` to each side of `point` overlaps these pieces. Gives the station.
    fn overlap(self, pieces: &[u32], point: DVec2, half_width: f64) -> Option<f64> {
        let foot = self.course.foot(pieces, point, half_width)?;
        (foot.beyond < half_width - 1e-3).then(|| foot.station())
    }

    /// Whether the road stops there, and is not carried straight on by another path.
    fn stops_at(self, end: usize, paths: &'a Features) -> bool {
        let (_, place, out) = self.course.end(end);
        let carries_on = |(other, _): &(Self, Vec<u32>)| {
            let is_next = |(_, at, way): (usize, DVec2, DVec2)| {
                at.distance(place) <= JOINT && way.dot(out) < -0.85
            };
            !other.is(self) && [0, 1].into_iter().any(|it| is_next(other.course.end(it)))
        };
        !self.course.is_closed()
            && !(Self::near(paths, Area::around(place, JOINT)).iter()).any(carries_on)
    }

    /// Of two paths that meet, the one with the greater rank is the main road.
    fn rank(self, stops: bool) -> impl PartialOrd + use<'a> {
        let profile = self.course.profile;
        let kind = match profile.blend {
            None => 0,
            Some(_) if profile.is_bed() => 1,
            Some(Blend::Replace) => 3,
            Some(_) => 2,
        };
        let length = self.path.way().map(|it| it.length);
        let (priority, name) = (self.feature.priority, self.path.names[1]);
        (priority, kind, !stops, profile.width, length, name)
    }

    /// Where it meets other paths, in an order that does not depend on which came first.
    pub fn meetings(self, paths: &'a Features) -> Vec<Meeting<'a>> {
        let mut meetings = self.overlaps(paths);
        let half_width = self.course.half_width();
        for meeting in &mut meetings {
            let ([first, last], other) = (meeting.junction.stations, meeting.other);
            meeting.ends = [0, 1].map(|end| {
                let (index, place, _) = self.course.end(end);
                (first..=last).contains(&index)
                    && other.overlap(&meeting.pieces, place, half_width).is_some()
            });
            let own = Vec::from_iter((first / PIECE..=(last - 1) / PIECE).map(|it| it as u32));
            let other_ends = [0, 1].map(|end| {
                (self.overlap(&own, other.course.end(end).1, other.course.half_width()))
                    .is_some_and(|station| meeting.junction.share_at(station) > 0.0)
            });
            let rank = |party: Self, ends: [bool; 2]| {
                party.rank((0..2).any(|end| ends[end] && party.stops_at(end, paths)))
            };
            let order = rank(self, meeting.ends).partial_cmp(&rank(other, other_ends));
            meeting.junction.gives_way = order == Some(Ordering::Less);
        }
        meetings.sort_by_key(|it| (it.junction.stations, it.junction.other));
        meetings
    }

    /// Each run of segments that overlap one other path.
    fn overlaps(self, paths: &'a Features) -> Vec<Meeting<'a>> {
        /// The most metres between the places that are tried.
        const STEP: f64 = 1.0;
        let (course, mut found) = (self.course, Vec::<Meeting>::new());
        for (first, &area) in (0..).step_by(PIECE).zip(&course.pieces) {
            let others = Self::near(paths, area).into_iter();
            for (other, pieces) in others.filter(|it| !it.0.is(self)) {
                let overlaps = |&segment: &usize| {
                    let [from, to] = [0, 1].map(|it| course.points[segment + it].xz());
                    let count = (from.distance(to) / STEP).ceil().clamp(1.0, 256.0);
                    (0..=count as u32).any(|step| {
                        let point = from.lerp(to, f64::from(step) / count);
                        other.overlap(&pieces, point, course.half_width()).is_some()
                    })
                };
                for segment in (first..course.last().min(first + PIECE)).filter(overlaps) {
                    let is_open = |it: &&mut Meeting| {
                        it.junction.stations[1] == segment && it.other.is(other)
                    };
                    match found.iter_mut().rfind(is_open) {
                        Some(open) => {
                            open.junction.stations[1] += 1;
                            open.pieces = united(&open.pieces, &pieces);
                        }
                        None => found.push(Meeting {
                            junction: Junction {
                                other: other.path.names[1],
                                stations: [segment, segment + 1],
                                gives_way: false,
                            },
                            other,
                            pieces: pieces.clone(),
                            ends: [false; 2],
                        }),
                    }
                }
            }
        }
        found
    }

    /// Its course in the plane of each main road where it overlaps that, and on ramps from there
    /// back to its curve. `surface_of` gives a main road's course.
    pub fn fitted(
        self,
        meetings: &[Meeting<'a>],
        mut surface_of: impl FnMut(Self) -> Arc<Course>,
    ) -> Arc<Course> {
        let shapes = |it: &&Meeting| it.other.course.profile.blend.is_some();
        let (meetings, profile) = (meetings.iter().filter(shapes), self.course.profile);
        // Water could not run over a ramp.
        if profile.is_bed() || profile.blend.is_none() || meetings.clone().next().is_none() {
            return self.course.clone();
        }
        let mut course = Course::clone(self.course);
        course.runs_on =
            [0, 1].map(|end| !course.is_closed() && meetings.clone().any(|it| it.ends[end]));
        let mut holds = vec![Hold::Free; course.points.len()];
        for meeting in meetings {
            let (other, [first, last]) = (meeting.other, meeting.junction.stations);
            let is_level = other.course.profile.blend == Some(Blend::Replace);
            if meeting.junction.gives_way && (is_level || other.course.profile.is_bed()) {
                let main = surface_of(other);
                for (index, hold) in (first..=last).zip(&mut holds[first..]) {
                    *hold = hold.or(meeting.hold(&course, index, &main));
                }
            } else if !meeting.junction.gives_way {
                (holds[first..=last].iter_mut()).for_each(|it| *it = it.or(Hold::Main));
            }
        }
        for (index, change) in ramps(&course, &holds).into_iter().enumerate() {
            let section = &mut course.sections[index];
            course.points[index].y += change.x;
            section.bank = (section.bank + change.y).clamp(-MAX_BANK, MAX_BANK);
            section.depth *= (1.0 + change.z).clamp(0.0, 1.0);
        }
        Arc::new(course)
    }

    /// The way on from its start and from its end, where a main road with a surface ends there too.
    pub fn onward(self, meetings: &[Meeting]) -> [Option<DVec2>; 2] {
        [0, 1].map(|end| {
            let (_, place, out) = self.course.end(end);
            let is_main = |it: &&Meeting| it.junction.gives_way && it.other.path.has_surface;
            let mains = meetings.iter().filter(is_main).filter(|it| it.ends[end]);
            let mut ends = mains.flat_map(|it| [0, 1].map(|end| it.other.course.end(end)));
            let (_, at, way) = ends.find(|(_, at, way)| {
                at.distance(place) <= self.course.half_width() && way.dot(out) < 0.5
            })?;
            Some(-way * ((place - at).dot(way).max(0.0) + 0.01))
        })
    }
}

fn united(a: &[u32], b: &[u32]) -> Vec<u32> {
    let mut all = [a, b].concat();
    all.sort_unstable();
    all.dedup();
    all
}

/// What a junction asks of one point of a path.
#[derive(Clone, Copy)]
enum Hold {
    Free,
    /// It is the main road here, so ramps should end before it.
    Main,
    /// The change to its height, its bank and its share of camber, for a main road `beyond` away.
    Side {
        change: DVec3,
        beyond: f64,
    },
}

impl Hold {
    /// The stronger of two holds: `Side` before `Main` before `Free`, and then the nearer main road.
    fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Side { beyond, .. }, Self::Side { beyond: new, .. }) if new < beyond => other,
            (Self::Side { .. }, _) | (_, Self::Free) => self,
            _ => other,
        }
    }

    fn change(self) -> Option<DVec3> {
        match self {
            Self::Side { change, .. } => Some(change),
            _ => None,
        }
    }
}

impl Meeting<'_> {
    fn hold(&self, own: &Course, index: usize, main: &Course) -> Hold {
        let (point, section) = (own.points[index], own.sections[index]);
        let plane = |side: f64| {
            let at = point.xz() + section.right * (side * own.half_width());
            // A margin spares a long overlap the search of all its segments.
            let within = |margin| main.foot(&self.pieces, at, margin);
            let foot = within(2.0 * own.profile.width).or_else(|| within(f64::MAX))?;
            Some((main.plane(foot, at, f64::MAX), foot.beyond))
        };
        let [Some((left, _)), Some((middle, beyond)), Some((right, _))] =
            [-1.0, 0.0, 1.0].map(plane)
        else {
            return Hold::Free;
        };
        let bank = (right - left) / own.profile.width;
        Hold::Side {
            change: DVec3::new(middle - point.y, bank - section.bank, -1.0),
            beyond,
        }
    }
}

/// The change at each point: as it is held, and dying away from there with no kink.
fn ramps(course: &Course, holds: &[Hold]) -> Vec<DVec3> {
    let mut changes = Vec::from_iter(holds.iter().map(|it| it.change().unwrap_or_default()));
    let apart = |a: usize, b: usize| course.points[a].xz().distance(course.points[b].xz());
    let forth = Vec::from_iter(0..holds.len());
    for order in [forth.iter().rev().copied().collect(), forth] {
        for at in 1..order.len() - 1 {
            let [before, edge, next] = [at - 1, at, at + 1].map(|it| holds[order[it]].change());
            let (Some(before), Some(edge), None) = (before, edge, next) else {
                continue;
            };
            let slope = (edge.x - before.x) / apart(order[at - 1], order[at]).max(1e-6);
            let slope = slope.clamp(-1.0, 1.0);
            // Long enough to add only a few per cent to the grade.
            let needs = DVec3::new(25.0 * edge.x, 160.0 * slope, 150.0 * edge.y);
            let wanted = needs.length().clamp(10.0, 300.0);
            let ahead = order[at..].windows(2).scan(0.0, |way, pair| {
                *way += apart(pair[0], pair[1]);
                Some((pair[1], *way))
            });
            let length = ahead.clone().take_while(|it| it.1 < wanted).fold(
                wanted,
                |length, (index, way)| match holds[index] {
                    Hold::Side { .. } => length.min(way),
                    Hold::Free if index != order[order.len() - 1] => length,
                    _ => length.min(way.max(wanted / 2.0)),
                },
            );
            for (index, way) in ahead.take_while(|it| it.1 < length) {
                let (t, rest) = (way / length, 1.0 - way / length);
                changes[index] += (edge * (1.0 + 2.0 * t) + DVec3::X * slope * way) * rest * rest;
            }
        }
    }
    changes
}

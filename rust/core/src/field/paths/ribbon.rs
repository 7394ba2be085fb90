//! The outline of a road's own surface, seen from above.

use std::ops::Range;

use glam::{DVec2, Vec3Swizzles};

use super::course::Course;
use crate::field::{Features, Path};
use crate::math::{Area, Convex};

/// How far the middle may stray from the curve, and the longest strip, in metres.
const TOLERANCE: f64 = 0.005;
const LONGEST: f64 = 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
struct Knot {
    place: DVec2,
    /// Metres from the start.
    along: f64,
    /// Its index in the course.
    station: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ribbon {
    pub half_width: f64,
    knots: Vec<Knot>,
    is_closed: bool,
}

/// A straight part of a ribbon, mitred to its neighbours.
pub struct Strip {
    pub outline: Convex,
    pub right: DVec2,
    knots: [Knot; 2],
    /// Square to the mitre at each end, pointing along the road.
    mitres: [DVec2; 2],
}

impl Strip {
    /// Metres to the right of the middle, and from the road's start.
    pub fn coordinates(&self, point: DVec2) -> DVec2 {
        let [from, to] = self.knots;
        let heading = -self.right.perp();
        let past = |end: usize| {
            let mitre = self.mitres[end];
            (point - self.knots[end].place).dot(mitre) / heading.dot(mitre).max(1e-3)
        };
        let way = (past(0) / (past(0) - past(1)).max(1e-9)).clamp(0.0, 1.0);
        let across = (point - from.place).dot(self.right);
        DVec2::new(across, from.along + (to.along - from.along) * way)
    }
}

impl Ribbon {
    /// `onward` carries it on from its start and from its end.
    pub(super) fn new(course: &Course, onward: [Option<DVec2>; 2]) -> Self {
        let place = |index: usize| course.points[index].xz();
        let mut along = 0.0;
        let mut knots = vec![Knot {
            place: place(0),
            along,
            station: 0,
        }];
        for station in 1..=course.last() {
            along += course.points[station].distance(course.points[station - 1]);
            let from = knots[knots.len() - 1];
            let can_go_on = station < course.last() && {
                let chord = place(station + 1) - from.place;
                let (length, heading) = (chord.length(), chord.normalize_or_zero());
                let is_near = |it: usize| {
                    let offset = place(it) - from.place;
                    offset.distance(heading * offset.dot(heading).clamp(0.0, length)) <= TOLERANCE
                };
                length <= LONGEST && (from.station + 1..=station).all(is_near)
            };
            if !can_go_on && place(station).distance(from.place) > TOLERANCE {
                knots.push(Knot {
                    place: place(station),
                    along,
                    station,
                });
            }
        }
        for (end, way) in onward.into_iter().enumerate() {
            let mut knot = knots[end * (knots.len() - 1)];
            if let Some(way) = way {
                knot.place += way;
                knot.along += way.length() * [-1.0, 1.0][end];
                knots.insert(end * knots.len(), knot);
            }
        }
        Self {
            half_width: course.half_width(),
            knots,
            is_closed: course.is_closed(),
        }
    }

    fn strip_count(&self) -> usize {
        self.knots.len() - 1
    }

    /// Its strips in runs of about `length` metres.
    pub fn runs(&self, length: f64) -> Vec<Range<usize>> {
        let mut runs: Vec<Range<usize>> = Vec::new();
        for index in 0..self.strip_count() {
            match runs.last_mut() {
                Some(run) if self.knots[index].along - self.knots[run.start].along < length => {
                    run.end += 1;
                }
                _ => runs.push(index..index + 1),
            }
        }
        runs
    }

    /// Holds these strips, with their mitres.
    pub fn area(&self, strips: Range<usize>) -> Area {
        let knots = self.knots[strips.start..=strips.end].iter();
        Area::holding(knots.map(|it| it.place)).grown(2.25 * self.half_width)
    }

    pub fn strip(&self, index: usize) -> Strip {
        let count = self.strip_count();
        let heading = |it: usize| (self.knots[it + 1].place - self.knots[it].place).normalize();
        let (own, knots) = (heading(index), [self.knots[index], self.knots[index + 1]]);
        let before = index.checked_sub(1).or(self.is_closed.then_some(count - 1));
        let after = (index + 1 < count)
            .then_some(index + 1)
            .or(self.is_closed.then_some(0));
        let mitres = [before, after].map(|it| (own + it.map_or(own, heading)).normalize_or(own));
        // The point of a mitre is cut off at twice the half width.
        let (side, extra) = (own.perp() * self.half_width, own * 2.0 * self.half_width);
        let [from, to] = [knots[0].place - extra, knots[1].place + extra];
        let outline = Convex::new([from - side, to - side, to + side, from + side])
            .clipped(knots[0].place, mitres[0])
            .clipped(knots[1].place, -mitres[1]);
        Strip {
            outline,
            right: own.perp(),
            knots,
            mitres,
        }
    }

    /// The outlines that reach into `area`, each with its strip's index.
    fn outlines_in(&self, area: Area) -> impl Iterator<Item = (usize, Convex)> {
        let near = (0..self.strip_count()).filter(move |&it| self.area(it..it + 1).overlaps(area));
        near.map(|it| (it, self.strip(it).outline))
    }
}

impl Path {
    /// Each of these strips of its ribbon, and the parts of it that show. Main roads among `paths`
    /// and its own earlier strips cut it, so no two surfaces lie on one another.
    pub fn bare_strips(&self, strips: Range<usize>, paths: &Features) -> Vec<(Strip, Vec<Convex>)> {
        let Some(ribbon) = self.ribbon() else {
            return Vec::new();
        };
        let area = ribbon.area(strips.clone());
        let mut mains = Vec::new();
        for junction in self.junctions().iter().filter(|it| it.gives_way) {
            let is_main = |it: &&Path| it.names[1] == junction.other;
            if let Some(main) = paths.paths_near(area).find(is_main).and_then(Path::ribbon) {
                mains.extend(main.outlines_in(area).map(|it| (junction.stations, it.1)));
            }
        }
        let own = Vec::from_iter(ribbon.outlines_in(area));
        let bare = |index: usize| {
            let strip = ribbon.strip(index);
            let [from, to] = strip.knots.map(|it| it.station);
            let mains = mains.iter().filter(|it| it.0[0] <= to && from <= it.0[1]);
            let earlier = own.iter().filter(|it| it.0 < index).map(|it| &it.1);
            let mut parts = vec![strip.outline.clone()];
            for cover in earlier.chain(mains.map(|it| &it.1)) {
                parts = parts.iter().flat_map(|it| it.without(cover)).collect();
            }
            (strip, parts)
        };
        strips.map(bare).collect()
    }
}

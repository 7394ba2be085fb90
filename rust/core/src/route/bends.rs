//! Turns a track of short steps into a few long curves.
//!
//! The track's B-spline has a knot at each step. Any run of those may give way to one span, and the
//! cheapest chain of spans is kept, with a price on each point.

use glam::{DVec2, Vec3Swizzles};

use super::curve::{ControlPoint, Curve, curvature, handle_on, hull_length, level, point_on};
use super::road::Level;
use super::steering::Waypoint;
use super::survey::Survey;
use super::{Land, Road};

/// The price of a control point, in steps.
const POINT: f64 = 4.0;
/// Metres by which a span may fall short of the heights that the track can reach.
const SLACK: f64 = 1.0;

#[derive(Clone, Copy)]
struct Knot {
    place: DVec2,
    /// The B-spline's own, out of it.
    handle: DVec2,
    level: Level,
    /// How far the road may move here before it could meet another of its legs.
    room: f64,
}

/// The best way to a knot.
#[derive(Clone, Copy)]
struct Arrival {
    from: usize,
    /// Out of that knot, and into this one.
    handles: [DVec2; 2],
    level: Level,
    cost: f64,
    /// The cost with that of getting back to the ground.
    rank: f64,
}

struct Fitting<'a> {
    land: &'a Land,
    survey: &'a Survey,
    road: Road,
    knots: Vec<Knot>,
}

/// A level curve along `track`, which has two waypoints or more.
pub fn fit(land: &Land, survey: &Survey, road: Road, track: &[Waypoint]) -> Curve {
    let fitting = Fitting {
        land,
        survey,
        road,
        knots: knots(road, track),
    };
    let last = track.len() - 1;
    let start = Arrival {
        from: 0,
        handles: [DVec2::ZERO; 2],
        level: track[0].level,
        cost: 0.0,
        rank: 0.0,
    };
    let mut best = vec![
        Arrival {
            rank: f64::INFINITY,
            ..start
        };
        track.len()
    ];
    best[0] = start;
    for from in 0..last {
        let strides = std::iter::successors(Some(1), |it| Some(it + 1 + it / 5));
        let stops = strides.map(|it| from + it).take_while(|&it| it < last);
        let mut misses = 0;
        for to in stops.chain([last]) {
            // Where several have failed, longer ones will too, unless the land is open all the way.
            if misses > 3 && to < last {
                continue;
            }
            let found = fitting.shortcut(from, to, best[from]);
            misses = if found.is_some() { 0 } else { misses + 1 };
            let found =
                found.or_else(|| (to == from + 1).then(|| fitting.own_span(from, best[from])));
            best[to] = found
                .filter(|it| it.rank < best[to].rank)
                .unwrap_or(best[to]);
        }
    }
    let point = |at: usize| ControlPoint {
        position: level(fitting.knots[at].place),
        ..ControlPoint::default()
    };
    let (mut points, mut at) = (Vec::new(), last);
    let mut next = point(last);
    while at > 0 {
        let Arrival { from, handles, .. } = best[at];
        next.handles[0] = level(handles[1]);
        points.push(std::mem::replace(&mut next, point(from)));
        (next.handles[1], at) = (level(handles[0]), from);
    }
    points.push(next);
    points.reverse();
    Curve {
        points,
        is_closed: false,
    }
}

fn knots(road: Road, track: &[Waypoint]) -> Vec<Knot> {
    let last = track.len() - 1;
    let knot = |at: usize| {
        let Waypoint { place, level } = track[at];
        let (before, after) = (
            track[at.saturating_sub(1)].place,
            track[last.min(at + 1)].place,
        );
        let (place, handle) = match at == 0 || at == last {
            true => (place, (after - before) / 3.0),
            false => (
                place + (before + after - 2.0 * place) / 6.0,
                (after - before) / 6.0,
            ),
        };
        Knot {
            place,
            handle,
            level,
            room: f64::INFINITY,
        }
    };
    let mut knots = Vec::from_iter((0..=last).map(knot));
    let step = road.step();
    for at in 0..=last {
        for other in at + 3..=last {
            let (squared, along) = (
                knots[at].place.distance_squared(knots[other].place),
                (other - at) as f64 * step,
            );
            if squared < 0.4 * along * along {
                let room =
                    ((squared.sqrt() - road.clearance()) / 2.0 - 0.05 * step).max(0.05 * step);
                (knots[at].room, knots[other].room) =
                    (knots[at].room.min(room), knots[other].room.min(room));
            }
        }
    }
    knots
}

impl Fitting<'_> {
    fn arrival(
        &self,
        from: usize,
        to: usize,
        handles: [DVec2; 2],
        level: Level,
        cost: f64,
    ) -> Arrival {
        let spot = self
            .survey
            .between(self.survey.around(self.knots[to].place));
        let cost = cost + POINT * self.road.step();
        let debt = 2.0 * (level.height - spot.height).abs() / self.road.max_grade;
        Arrival {
            from,
            handles,
            level,
            cost,
            rank: cost + debt,
        }
    }

    /// The B-spline's span to the next knot, which is dear but always allowed.
    fn own_span(&self, from: usize, before: Arrival) -> Arrival {
        let (start, end) = (self.knots[from], self.knots[from + 1]);
        let level = Level {
            height: before.level.height + end.level.height - start.level.height,
            ..end.level
        };
        let cost = before.cost + 100.0 * self.road.step();
        self.arrival(from, from + 1, [start.handle, -end.handle], level, cost)
    }

    /// The handles of a circular arc where the knots allow one. At the route's ends the direction
    /// is free.
    fn handles(&self, from: usize, to: usize) -> Option<[DVec2; 2]> {
        let (start, end) = (self.knots[from], self.knots[to]);
        let chord = end.place - start.place;
        let along = chord.try_normalize()?;
        let mirrored = |way: DVec2| 2.0 * way.dot(along) * along - way;
        let ways = [start, end].map(|it| it.handle.normalize_or_zero());
        let ways = match (from == 0, to + 1 == self.knots.len()) {
            (true, true) => [along; 2],
            (true, false) => [mirrored(ways[1]), ways[1]],
            (false, true) => [ways[0], mirrored(ways[0])],
            (false, false) => ways,
        };
        let handle = |way: DVec2| way * chord.length() / (1.5 + 1.5 * way.dot(along));
        (ways.iter().all(|it| it.dot(along) > 0.0)).then(|| [handle(ways[0]), -handle(ways[1])])
    }

    /// One span in place of several, if it can be driven.
    fn shortcut(&self, from: usize, to: usize, before: Arrival) -> Option<Arrival> {
        let (road, knots, handles) = (self.road, &self.knots, self.handles(from, to)?);
        let (start, end) = (knots[from].place, knots[to].place);
        let span = [start, start + handles[0], end + handles[1], end].map(level);
        let ends = [knots[0].place, knots[knots.len() - 1].place];
        let count = (1.5 * hull_length(span) / road.step()).ceil().max(8.0);
        let bend_at = |t: f64| {
            let [behind, ahead] = [t - 1e-3, t + 1e-3].map(|t| 6e-3 * handle_on(span, t).xz());
            curvature(behind, ahead)
        };
        let (mut place, mut reached, mut cost, mut near) = (start, before.level, before.cost, from);
        let mut last_bend = bend_at(0.0);
        for t in (1..=count as usize).map(|at| at as f64 / count) {
            let (next, bend) = (point_on(span, t).xz(), bend_at(t));
            while near + 1 < to && (next - knots[near + 1].place).dot(knots[near + 1].handle) > 0.0
            {
                near += 1;
            }
            let (a, b) = (knots[near], knots[near + 1]);
            let share = ((next - a.place).dot(b.place - a.place)
                / a.place.distance_squared(b.place))
            .clamp(0.0, 1.0);
            let own = [a.place, a.place + a.handle, b.place - b.handle, b.place].map(level);
            let strays = point_on(own, share).xz().distance(next) > a.room.min(b.room);
            if strays || bend.max(last_bend) * road.min_radius() > 0.97 {
                return None;
            }
            let spot = self.survey.arrive(self.land, road, ends, [place, next])?;
            let driven = road.drive(
                reached,
                place.distance(next),
                bend.midpoint(last_bend),
                spot,
            )?;
            (place, reached, cost, last_bend) = (next, driven.0, cost + driven.1, bend);
        }
        let wanted = knots[to].level;
        let keeps_up = reached.low <= wanted.low + SLACK && reached.high >= wanted.high - SLACK;
        keeps_up.then(|| self.arrival(from, to, handles, reached, cost))
    }
}

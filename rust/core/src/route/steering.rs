//! Steers a car along a guide in equal steps, by hybrid A*. It carries the heights that its road can
//! have, so a way that is too steep ends where no cut or fill is enough.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::f64::consts::TAU;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::curve::curvature;
use super::road::Level;
use super::survey::Survey;
use super::{Land, Road};
use crate::math::split;

const HEADINGS: i32 = 24;
/// In headings, at one step.
const SHARPEST: i32 = 4;
/// Of the cars in a cell whose headings lie in the same group of this many, only the best goes on.
const SECTOR: i32 = 3;
/// The width of a cell in steps, and its height in metres.
const CELL: f64 = 0.7;
const STOREY: f64 = 6.0;
/// How much more the way that is left counts than the cost so far, which hurries the search.
const HASTE: f64 = 4.0;
/// What a metre from the guide adds to the way that is left.
const ASIDE: f64 = 1.2;
/// Metres above or below the guide that add nothing.
const LEEWAY: f64 = 3.0;
/// Metres that a road which only follows the ground may lie off it at the goal.
const LAST_GAP: f64 = 6.0;
/// The search gives up after this many cars have come no nearer to the goal.
const PATIENCE: usize = 15_000;
/// Or once it has made this many, and a hundred for each mark.
const MOST_CARS: usize = 200_000;

#[derive(Clone, Copy)]
pub struct Waypoint {
    pub place: DVec2,
    pub level: Level,
}

#[derive(Clone, Copy)]
struct Car {
    at: Waypoint,
    heading: i32,
    /// The index of the mark that it makes for.
    mark: u32,
    cost: f64,
    /// Steps from the start.
    depth: u32,
    parent: u32,
    /// An ancestor, chosen so that any ancestor is a few leaps away (Myers 1983).
    leap: u32,
}

struct Search<'a> {
    land: &'a Land,
    survey: &'a Survey,
    marks: Vec<(DVec3, f64)>,
    road: Road,
    ends: [DVec2; 2],
    cars: Vec<Car>,
}

/// The track from end to end, or else the nearest to the goal that any came.
pub fn steer(
    land: &Land,
    survey: &Survey,
    road: Road,
    guide: &[DVec3],
) -> Result<Vec<Waypoint>, DVec2> {
    let ends = [guide[0], guide[guide.len() - 1]].map(DVec3::xz);
    let grounds = land.grounds(&ends, road.width / 2.0);
    let [start, goal] = [0, 1].map(|end| Waypoint {
        place: ends[end],
        level: Level::at(grounds[end].height),
    });
    let cars = vec![Car {
        at: start,
        heading: 0,
        mark: 0,
        cost: 0.0,
        depth: 0,
        parent: 0,
        leap: 0,
    }];
    let mut search = Search {
        land,
        survey,
        marks: marks(guide, road.step()),
        road,
        ends,
        cars,
    };
    let (step, ahead) = (road.step(), (ends[1] - ends[0]).normalize());
    let way = |heading: i32| {
        let (sine, cosine) = libm::sincos(TAU * f64::from(heading) / f64::from(HEADINGS));
        ahead.rotate(DVec2::new(cosine, sine)) * step
    };
    let ways = Vec::from_iter((0..HEADINGS).map(way));
    let bends = Vec::from_iter((0..=SHARPEST as usize).map(|it| curvature(ways[0], ways[it])));
    let cell_of = |at: Waypoint, heading: i32| {
        let (cell, storey) = (
            (at.place - ends[0]) / (CELL * step),
            at.level.height / STOREY,
        );
        [
            split(cell.x).0 as i32,
            split(cell.y).0 as i32,
            split(storey).0 as i32,
            heading / SECTOR,
        ]
    };

    // The rank of the best car in each cell. It is 0 once that has gone on.
    let mut best = FxHashMap::<_, f32>::default();
    let mut queue = BinaryHeap::from([Reverse((0_u32, 0_u32))]);
    let (mut nearest, mut waited) = ((f64::INFINITY, ends[0]), 0);
    while let Some(Reverse((rank, index))) = queue.pop() {
        let car = search.cars[index as usize];
        if index > 0 {
            let least = best.get_mut(&cell_of(car.at, car.heading));
            let Some(least) = least.filter(|it| it.to_bits() == rank) else {
                continue;
            };
            if !search.has_room(car.at.place, car.parent, 1) {
                *least = f32::INFINITY;
                continue;
            }
            *least = 0.0;
        }
        if let Some(track) = search.finish(index, ways[car.heading as usize], goal) {
            return Ok(track);
        }
        waited += 1;
        if waited > PATIENCE || search.cars.len() > MOST_CARS + 100 * search.marks.len() {
            break;
        }
        let turns = if index == 0 {
            0..HEADINGS
        } else {
            -SHARPEST..SHARPEST + 1
        };
        for turn in turns {
            let heading = (car.heading + turn).rem_euclid(HEADINGS);
            let place = car.at.place + ways[heading as usize];
            let bend = if index == 0 {
                0.0
            } else {
                bends[turn.unsigned_abs() as usize]
            };
            let Some((at, cost)) = search.drive(car.at, place, bend) else {
                continue;
            };
            let (cost, (mark, left)) = (car.cost + cost, search.aim(car.mark, at));
            let rank = (cost + HASTE * left) as f32;
            let least = best.entry(cell_of(at, heading)).or_insert(f32::INFINITY);
            if rank < *least {
                *least = rank;
                queue.push(Reverse((
                    rank.to_bits(),
                    search.add(
                        index,
                        Car {
                            at,
                            heading,
                            mark,
                            cost,
                            ..car
                        },
                    ),
                )));
                if left < nearest.0 - step {
                    (nearest, waited) = ((left, place), 0);
                }
            }
        }
    }
    Err(nearest.1)
}

/// Evenly spaced along a line that has been smoothed, each with the metres that are left.
fn marks(line: &[DVec3], spacing: f64) -> Vec<(DVec3, f64)> {
    let mut line = line.to_vec();
    for _ in 0..2 {
        let inner = Vec::from_iter(
            line.windows(3)
                .map(|it| it[1].midpoint(it[0].midpoint(it[2]))),
        );
        line[1..][..inner.len()].copy_from_slice(&inner);
    }
    let (mut marks, mut passed) = (Vec::new(), 0.0);
    for pair in line.windows(2).rev() {
        let run = pair[0].xz().distance(pair[1].xz());
        while marks.len() as f64 * spacing < passed + run {
            let left = marks.len() as f64 * spacing;
            marks.push((pair[1].lerp(pair[0], (left - passed) / run), left));
        }
        passed += run;
    }
    marks.push((line[0], passed));
    marks.reverse();
    marks
}

impl Search<'_> {
    /// The waypoint at `to` and the cost of getting there, if it can be driven.
    #[inline]
    fn drive(&self, from: Waypoint, to: DVec2, bend: f64) -> Option<(Waypoint, f64)> {
        let road = self.road;
        let spot = self
            .survey
            .arrive(self.land, road, self.ends, [from.place, to])?;
        // The curve will cut each corner.
        let shortened = 1.0 - 0.13 * (bend * road.step()) * (bend * road.step());
        let (level, cost) =
            road.drive(from.level, from.place.distance(to) * shortened, bend, spot)?;
        Some((Waypoint { place: to, level }, cost))
    }

    /// The best mark to make for, near the last, and the metres that are then left.
    #[inline]
    fn aim(&self, last: u32, car: Waypoint) -> (u32, f64) {
        let near = self.marks.iter().zip(0..).skip(last as usize).take(4);
        let by = near.map(|(&(mark, left), at)| {
            let behind =
                ((mark.y - car.level.height).abs() - LEEWAY).max(0.0) / self.road.max_grade;
            (at, left + ASIDE * mark.xz().distance(car.place) + behind)
        });
        by.fold(
            (last, f64::INFINITY),
            |best, it| if it.1 < best.1 { it } else { best },
        )
    }

    fn add(&mut self, parent: u32, car: Car) -> u32 {
        let last = self.cars[parent as usize];
        let once = self.cars[last.leap as usize];
        let is_even = last.depth - once.depth == once.depth - self.cars[once.leap as usize].depth;
        let leap = if is_even { once.leap } else { parent };
        self.cars.push(Car {
            depth: last.depth + 1,
            parent,
            leap,
            ..car
        });
        self.cars.len() as u32 - 1
    }

    /// Whether `place`, which comes `steps` after a car, is clear of that car's earlier track.
    fn has_room(&self, place: DVec2, car: u32, steps: u32) -> bool {
        let (step, mut car) = (self.road.step(), &self.cars[car as usize]);
        // The track is known only at its steps, and the curve will cut its corners.
        let (least, depth) = (self.road.clearance() + 0.25 * step, car.depth + steps);
        loop {
            let spare = car.at.place.distance(place) - least;
            if spare < 0.0 && depth - car.depth > 2 {
                return false;
            } else if car.depth == 0 {
                return true;
            }
            let far = &self.cars[car.leap as usize];
            let can_leap = f64::from(car.depth - far.depth) * step <= spare;
            car = if can_leap {
                far
            } else {
                &self.cars[car.parent as usize]
            };
        }
    }

    /// The whole track, if a car that is going `way` can run straight on to the goal.
    fn finish(&self, index: u32, way: DVec2, goal: Waypoint) -> Option<Vec<Waypoint>> {
        let (car, road) = (self.cars[index as usize], self.road);
        let rest = goal.place - car.at.place;
        let (run, step) = (rest.length(), road.step());
        let is_ahead = index == 0 || run > 0.8 * step && rest.dot(way) > 0.8 * run * step;
        if run > 3.0 * step || !is_ahead {
            return None;
        }
        let (count, mut track) = ((run / step).round().max(1.0), vec![car.at]);
        for at in 1..=count as u32 {
            let (last, share) = (track[at as usize - 1], f64::from(at) / count);
            let place = goal.place - rest * (1.0 - share);
            self.has_room(place, index, at).then_some(())?;
            track.push(self.drive(last, place, 0.0)?.0);
        }
        let (last, wanted) = (track[track.len() - 1].level, goal.level.height);
        if !(last.low..=last.high).contains(&wanted) || (last.height - wanted).abs() > LAST_GAP {
            return None;
        }
        let earlier = |car: &Car| (car.depth > 0).then(|| self.cars[car.parent as usize]);
        let mut before = Vec::from_iter(
            std::iter::successors(Some(car), earlier)
                .skip(1)
                .map(|it| it.at),
        );
        before.reverse();
        Some([before, track].concat())
    }
}

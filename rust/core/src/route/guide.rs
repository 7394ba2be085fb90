//! The cheapest way over a survey's nodes, by A*. It knows grades but not the shapes of bends.
//!
//! A way carries its height, which may lag behind the nodes' by as much as a step aside would make up.
//! So on a steep slope it runs along the contours. It also knows on which side the slope rises, and
//! pays for a hairpin when that changes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3, I64Vec2, Vec2};

use super::curve::level;
use super::road::Spot;
use super::survey::Survey;
use super::{Land, Road};
use crate::math::Area;

/// The cost of a hairpin on a slope of 45 degrees is about twice this. It falls fast with the slope.
const HAIRPIN: f64 = 4000.0;
/// A step that is too steep stands for switchbacks between the nodes, and costs this many times as much.
const SCRAMBLE: f64 = 4.0;
/// No switchback holds on to a slope that is steeper.
const CLIFF: f64 = 1.4;
/// The share of a car's grade that is used, so that a car that has fallen behind can catch up.
const PACE: f64 = 0.8;

/// Around the compass. Each odd one is a knight's move, which passes over its two neighbours.
#[rustfmt::skip]
const STEPS: [[i64; 2]; 16] = [
    [1, 0], [2, 1], [1, 1], [1, 2], [0, 1], [-1, 2], [-1, 1], [-2, 1],
    [-1, 0], [-2, -1], [-1, -1], [-1, -2], [0, -1], [1, -2], [1, -1], [2, -1],
];

/// The best way to a node with the slope on one side. A node's two are at twice its index.
#[derive(Clone, Copy)]
struct Label {
    cost: f32,
    height: f32,
    /// The one before, or itself at the start.
    from: u32,
    is_final: bool,
}

/// The open nodes that a straight road from `end` can reach, and their distances.
fn in_sight(land: &Land, survey: &Survey, road: Road, end: DVec2) -> Vec<(usize, f64)> {
    let reach = (2.0 * survey.pitch).max(2.0 * road.step());
    let seen = |node: I64Vec2| {
        let (index, place) = (survey.index(node), survey.position(node));
        (survey.node(index).toll.is_finite() && land.is_clear(end, place))
            .then(|| (index, place.distance(end)))
    };
    Vec::from_iter(
        Area::around(end, reach)
            .vertices(survey.pitch)
            .iter()
            .filter_map(seen),
    )
}

/// The cost of turning back, which is nothing on land that can be crossed in any direction.
fn hairpin(road: Road, uphill: Vec2, spot: Spot) -> f64 {
    let steepness = f64::from(uphill.length_squared()).midpoint(spot.slope * spot.slope);
    let need = (steepness / (road.max_grade * road.max_grade) - 0.5).clamp(0.0, 4.0);
    // The square of the height between its legs, as a share of what cuts and fills can span.
    let drop = steepness * (road.step() / 12.0) * (road.step() / 12.0);
    need * road.step() + need.min(1.0) * HAIRPIN * drop * drop * (1.0 + drop * drop)
}

/// The places of the way from end to end. `None` if there is none.
pub fn guide(land: &Land, survey: &Survey, road: Road, ends: [DVec2; 2]) -> Option<Vec<DVec3>> {
    let heights = ends.map(|it| survey.between(survey.around(it)).height);
    // How far the ground may be from a node's height without leaving its cell.
    let slack = |spot: Spot| spot.slope.min(1.3) * survey.pitch;
    let tolerance = |spot: Spot| slack(spot) + 5.0;
    let none = Label {
        cost: f32::INFINITY,
        height: 0.0,
        from: 0,
        is_final: false,
    };
    let (mut labels, mut queue) = (vec![none; 2 * survey.count()], BinaryHeap::new());
    let climb = PACE * road.searched_grade(0.0);
    // The bits of numbers that are not negative are in their order.
    let entry = |label: Label, at: usize, node: I64Vec2| {
        let left = (survey.position(node).distance(ends[1]))
            .max((f64::from(label.height) - heights[1]).abs() / climb);
        Reverse(u64::from((label.cost + left as f32).to_bits()) << 32 | at as u64)
    };
    for (index, distance) in in_sight(land, survey, road, ends[0]) {
        let spot = survey.node(index);
        for at in [2 * index, 2 * index + 1] {
            let excess = ((spot.height - heights[0]).abs() - tolerance(spot)).max(0.0);
            labels[at] = Label {
                cost: ((2.0 * distance + SCRAMBLE * excess / climb) * spot.toll) as f32,
                height: heights[0] as f32,
                from: at as u32,
                ..none
            };
            queue.push(entry(labels[at], at, survey.place(index)));
        }
    }
    let mut goals = in_sight(land, survey, road, ends[1]);
    goals.sort_by_key(|it| it.0);
    let ways = STEPS.map(|it| survey.position(it.into()).as_vec2());
    let runs = ways.map(|it| f64::from(it.length()));
    let mut best: Option<(f32, usize)> = None;
    while let Some(Reverse(popped)) = queue.pop() {
        let at = popped as u32 as usize;
        let label = labels[at];
        if best.is_some_and(|it| it.0 < f32::from_bits((popped >> 32) as u32)) {
            break;
        } else if std::mem::replace(&mut labels[at].is_final, true) {
            continue;
        }
        let (node, here, height) = (
            survey.place(at / 2),
            survey.node(at / 2),
            f64::from(label.height),
        );
        if let Ok(goal) = goals.binary_search_by_key(&(at / 2), |it| it.0) {
            let rest =
                (2.0 * goals[goal].1).max(3.0 * SCRAMBLE * (height - heights[1]).abs() / climb);
            let cost = label.cost + (rest * here.toll) as f32;
            best = best.filter(|it| it.0 <= cost).or(Some((cost, at)));
        }
        let mut offer = |to: usize, node: I64Vec2, cost: f64, height: f64| {
            let (cost, old) = (label.cost + cost as f32, &mut labels[to]);
            if cost < old.cost && !old.is_final {
                *old = Label {
                    cost,
                    height: height as f32,
                    from: at as u32,
                    is_final: false,
                };
                queue.push(entry(*old, to, node));
            }
        };
        let uphill = survey.gradient(at / 2);
        offer(at ^ 1, node, hairpin(road, uphill, here), height);

        let side = [1.0, -1.0][at % 2];
        let around = STEPS.map(|it| survey.index(node + I64Vec2::from(it)));
        let is_open = |step: usize| survey.node(around[step % 16]).toll.is_finite();
        for (step, &next) in around.iter().enumerate() {
            let spot = survey.node(next);
            let uphill: Vec2 = uphill.midpoint(survey.gradient(next));
            let along = side * ways[step].perp_dot(uphill);
            if along < 0.0
                || !is_open(step)
                || step % 2 == 1 && !(is_open(step - 1) && is_open(step + 1))
            {
                continue;
            }
            // Only the part of a step that runs along a steep slope gains height.
            let slope = f64::from(uphill.length()).max(1e-6);
            let most =
                climb * (f64::from(along) / slope).max(runs[step] * (2.0 * climb / slope).min(1.0));
            let (to, node) = (2 * next + at % 2, node + I64Vec2::from(STEPS[step]));
            let reached = spot.height.max(height - most).min(height + most);
            let (gap, toll) = ((reached - spot.height).abs(), spot.toll.midpoint(here.toll));
            if gap <= tolerance(spot) {
                let cost =
                    runs[step] * (toll + Road::earthwork((gap - 0.7 * slack(spot)).max(0.0)));
                offer(to, node, cost, reached);
            } else if (spot.height - here.height).abs() < CLIFF * runs[step] {
                let turns = hairpin(road, uphill, spot) / road.step();
                offer(
                    to,
                    node,
                    SCRAMBLE * (runs[step] + gap * (toll / climb + turns)),
                    spot.height,
                );
            }
        }
    }
    let earlier = |&at: &usize| Some(labels[at].from as usize).filter(|&it| it != at);
    // Where the ground is as high as the way.
    let place = |at: usize| {
        let (uphill, gap) = (
            survey.gradient(at / 2).as_dvec2(),
            f64::from(labels[at].height) - survey.node(at / 2).height,
        );
        let aside = uphill * gap / (uphill.length_squared() + 0.05);
        let place = survey.position(survey.place(at / 2)) + aside.clamp_length_max(survey.pitch);
        level(place).with_y(labels[at].height.into())
    };
    let places = std::iter::successors(Some(best?.1), earlier).map(place);
    let ends = [0, 1].map(|end| level(ends[end]).with_y(heights[end]));
    let mut line = Vec::from_iter([ends[1]].into_iter().chain(places).chain([ends[0]]));
    line.reverse();
    line.dedup();
    Some(line)
}

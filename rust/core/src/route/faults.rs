//! Checks a finished road on the ground itself, which the surveys only sample.

use glam::{DVec2, Vec3Swizzles};

use super::crossings::returns;
use super::{Curve, Land, MAX_EARTHWORK, Road};
use crate::field::Blend;

/// Metres that an end may lie off the ground, and a junction off the other road.
const MISFIT: f64 = 0.1;

/// The places where it breaks a promise, a step or more apart.
pub fn faults(land: &Land, road: Road, curve: &Curve) -> Vec<DVec2> {
    let points = Vec::from_iter(curve.samples(1.0).iter().map(|it| it.position));
    let line = Vec::from_iter(points.iter().map(|it| it.xz()));
    let (last, grounds, levels) = (
        line.len() - 1,
        land.grounds(&line, 0.0),
        land.water_levels(&line),
    );
    let is_faulty = |&at: &usize| {
        let must_fit =
            road.blend == Blend::Replace && (at == 0 || at == last || grounds[at].is_road);
        let most = if must_fit { MISFIT } else { MAX_EARTHWORK };
        (points[at].y - grounds[at].height).abs() > most || points[at].y < levels[at]
    };
    let mut found = Vec::from_iter((0..=last).filter(is_faulty).map(|at| line[at]));
    found.extend(land.obstacles(&line));
    for side in [-0.5, -0.25, 0.25, 0.5].map(|it| it * road.width) {
        let beside = |it: &[DVec2]| it[0] + (it[1] - it[0]).normalize_or_zero().perp() * side;
        let is_inland = |it: &DVec2| !road.is_approach(*it, [line[0], line[last]]);
        found.extend(land.obstacles(&Vec::from_iter(
            line.windows(2).map(beside).filter(is_inland),
        )));
    }
    let sparse = Vec::from_iter(line.iter().copied().step_by(3));
    let overlaps = returns(&sparse, road.clearance(), false)
        .into_iter()
        .flatten();
    found.extend(overlaps.map(|at| sparse[at]));
    found.dedup_by(|a, b| a.distance(*b) < road.step());
    found
}

//! Checks a finished road on the ground itself, which the surveys only sample.

use glam::{DVec2, Vec3Swizzles};

use super::crossings::returns;
use super::land::heights_of;
use super::{Curve, Land, MAX_EARTHWORK, Road};
use crate::field::{Blend, Features, Path, Profile};

/// Metres that an end may lie off the ground, and a junction off the other road.
const END_GAP: f64 = 0.1;
const JUNCTION_GAP: f64 = 0.3;

/// The places where it breaks a promise, a step or more apart.
pub fn faults(land: &Land, road: Road, curve: &Curve) -> Vec<DVec2> {
    let points = Vec::from_iter(curve.samples(1.0).iter().map(|it| it.position));
    let line = Vec::from_iter(points.iter().map(|it| it.xz()));
    let (last, levels) = (line.len() - 1, land.water_levels(&line));
    let mut grounds = land.grounds(&line, 0.0);
    let ends = land.grounds(&[line[0], line[last]], road.width / 2.0);
    (grounds[0], grounds[last]) = (ends[0], ends[1]);
    let is_faulty = |&at: &usize| {
        let most = match road.blend {
            Blend::Replace if at == 0 || at == last => END_GAP,
            Blend::Replace if grounds[at].is_road => JUNCTION_GAP,
            _ => MAX_EARTHWORK,
        };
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
    found.extend(steep_junctions(land, road, curve, &line));
    found.dedup_by(|a, b| a.distance(*b) < road.step());
    found
}

/// Where other paths make the ground along `line` too steep.
fn steep_junctions(land: &Land, road: Road, curve: &Curve, line: &[DVec2]) -> Vec<DVec2> {
    let profile = Profile {
        width: road.width,
        shoulder: road.shoulder,
        depth: 0.0,
        blend: Some(road.blend),
        ground_layer: None,
        clears_plants: false,
        has_water: false,
    };
    let others = &land.field.edits.paths;
    let path = (!others.is_empty()).then(|| Path::new(&curve.spans(), profile));
    let Some(Ok(path)) = path else {
        return Vec::new();
    };
    let [alone, among] = [&Features::default(), others].map(|others| {
        let mut field = land.bare.clone();
        field.edits.paths = others.around(path.clone());
        heights_of(&field, line)
    });
    let is_steep = |&at: &usize| {
        let [own, rise] = [&alone, &among].map(|it| (it[at] - it[at - 1]).abs());
        rise > own.max(road.max_grade * line[at].distance(line[at - 1])) + 1e-4
    };
    Vec::from_iter((1..line.len()).filter(is_steep).map(|at| line[at]))
}

//! The heights along a road: as near to the ground as its grade and its roundness allow.
//!
//! The unknowns are the height and the grade at each control point, so the limits hold for the
//! curve itself.

use glam::{DVec3, Vec3Swizzles};

use super::curve::{Curve, hull_length, point_on};
use super::solver::{Term, minimize};
use super::stations::Stations;
use super::{Land, Road};
use crate::field::{MAX_PATH_LENGTH, PathError};
use crate::math::in_reach;

/// No added point is nearer to the next than this, in metres.
const SHORTEST_SPAN: f64 = 32.0;
/// A point is added where that brings the road this many metres nearer to its best profile.
const TOLERANCE: f64 = 1.0;

/// `plan` as seen from above, with heights that can be driven. Long spans may get more points.
pub fn graded(land: &Land, road: Road, plan: &Curve) -> Result<Curve, PathError> {
    let spans = plan.spans();
    if spans.is_empty() {
        return Err(PathError::TooShort);
    } else if !spans.as_flattened().iter().all(|it| in_reach(it.xz())) {
        return Err(PathError::OutOfReach);
    } else if spans.iter().copied().map(hull_length).sum::<f64>() > MAX_PATH_LENGTH {
        return Err(PathError::TooLong);
    }
    let plan = with_handles(plan);
    let halvings = |span: &[DVec3; 4]| {
        ((hull_length(*span) / SHORTEST_SPAN) as usize)
            .max(1)
            .ilog2()
    };
    let cuts =
        |pieces: u32| Vec::from_iter((1..pieces).map(|at| f64::from(at) / f64::from(pieces)));
    let mut cuts = Vec::from_iter(spans.iter().map(|it| cuts(1 << halvings(it))));
    let best = fitted(land, road, plan.split(&cuts));
    let (pieces, mut first) = (best.spans(), 0);
    for cuts in &mut cuts {
        let own = &pieces[first..][..cuts.len() + 1];
        first += own.len();
        cuts.clear();
        needed_cuts(own, [0.0, 1.0], cuts);
    }
    let sparse = plan.split(&cuts);
    Ok(match sparse.points.len() == best.points.len() {
        true => best,
        false => fitted(land, road, sparse),
    })
}

/// Level, and with handles along each straight span that has none, by which its height can bend.
fn with_handles(plan: &Curve) -> Curve {
    let (mut plan, count) = (plan.clone(), plan.points.len());
    for point in &mut plan.points {
        (point.position.y, point.handles[0].y, point.handles[1].y) = (0.0, 0.0, 0.0);
    }
    for (index, [a, b, c, d]) in plan.spans().into_iter().enumerate() {
        if a.distance(b) + c.distance(d) < 1e-3 {
            plan.points[index].handles[1] = (d - a) / 3.0;
            plan.points[(index + 1) % count].handles[0] = (a - d) / 3.0;
        }
    }
    plan
}

/// Where one span must be cut to stay near `pieces`, which are its equal parts between two `ends`.
fn needed_cuts(pieces: &[[DVec3; 4]], ends: [f64; 2], cuts: &mut Vec<f64>) {
    let ([a, b, ..], [.., c, d], count) =
        (pieces[0], pieces[pieces.len() - 1], pieces.len() as f64);
    let whole = [a, a + (b - a) * count, d + (c - d) * count, d];
    let strays = |(at, piece): (usize, &[DVec3; 4])| {
        (point_on(whole, at as f64 / count).y - piece[0].y).abs() > TOLERANCE
    };
    if pieces.iter().enumerate().any(strays) {
        let (middle, (before, after)) =
            (ends[0].midpoint(ends[1]), pieces.split_at(pieces.len() / 2));
        needed_cuts(before, [ends[0], middle], cuts);
        cuts.push(middle);
        needed_cuts(after, [middle, ends[1]], cuts);
    }
}

/// Gives heights to the points and handles of a level curve.
fn fitted(land: &Land, road: Road, mut curve: Curve) -> Curve {
    let stations = Stations::of(&curve);
    let grounds = land.grounds(&stations.places, road.width / 2.0);
    let (shape, most_rise) = stations.shape_terms(road, &grounds);
    let mut heights = stations.height_terms(land, road, &grounds, most_rise);
    let solve = |heights: &[Term]| {
        // A level road is within every limit, if it is high or low enough.
        let mean = heights.iter().map(|it| it.target).sum::<f64>() / heights.len() as f64;
        let within =
            |height: f64, it: &Term| height.max(it.limits[0] + 1.0).min(it.limits[1] - 1.0);
        let start = [heights.iter().fold(mean, within), 0.0].repeat(curve.points.len());
        minimize(&[&shape, heights].concat(), start)
    };
    let mut solution = solve(&heights);
    if stations.level_crossings(road, &solution, &mut heights) {
        solution = solve(&heights);
    }
    for (point, &[height, grade]) in curve.points.iter_mut().zip(solution.as_chunks().0) {
        point.position.y = height;
        point.handles[0].y = -grade * point.handles[0].length();
        point.handles[1].y = grade * point.handles[1].length();
    }
    curve
}

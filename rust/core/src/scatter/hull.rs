//! The triangles around a set of points, as the engine gives none for a convex shape.

use glam::{DVec3, Vec3};
use rustc_hash::FxHashSet;

use super::Triangle;

/// Counter-clockwise from outside. Points in one plane give a very thin solid, and those in a line none.
pub fn convex_hull(points: &[Vec3]) -> Vec<Triangle> {
    let mut points = Vec::from_iter(
        points
            .iter()
            .filter(|it| it.is_finite())
            .map(|it| it.as_dvec3()),
    );
    let Some(&first) = points.first() else {
        return Vec::new();
    };
    let farthest = |by: &dyn Fn(DVec3) -> f64| {
        let by = |at: &usize| by(points[*at] - first);
        (0..points.len())
            .max_by(|a, b| by(a).total_cmp(&by(b)))
            .unwrap_or(0)
    };
    let second = farthest(&DVec3::length_squared);
    let line = points[second] - first;
    let third = farthest(&|it| it.cross(line).length_squared());
    let Some(normal) = line.cross(points[third] - first).try_normalize() else {
        return Vec::new();
    };
    let (fourth, tolerance) = (farthest(&|it| it.dot(normal).abs()), 1e-9 * line.length());
    let is_flat = (points[fourth] - first).dot(normal).abs() <= 1e3 * tolerance;
    let apex = if is_flat {
        first + normal * 1e5 * tolerance
    } else {
        points[fourth]
    };
    let [a, b, c, d] = match (apex - first).dot(normal) > 0.0 {
        true => [0, third, second, points.len()],
        false => [0, second, third, points.len()],
    };
    points.push(apex);
    let mut faces = vec![[a, b, c], [b, a, d], [c, b, d], [a, c, d]];
    for (index, &point) in points[..d].iter().enumerate() {
        let is_seen = |face: &mut [usize; 3]| {
            let [a, b, c] = face.map(|at| points[at]);
            (point - a).dot((b - a).cross(c - a).normalize_or_zero()) > tolerance
        };
        let seen = faces.extract_if(.., is_seen);
        let edges = Vec::from_iter(seen.flat_map(|[a, b, c]| [(a, b), (b, c), (c, a)]));
        let all: FxHashSet<_> = edges.iter().copied().collect();
        let rim = edges.into_iter().filter(|&(a, b)| !all.contains(&(b, a)));
        faces.extend(rim.map(|(a, b)| [a, b, index]));
    }
    Vec::from_iter(faces.iter().map(|face| face.map(|at| points[at].as_vec3())))
}

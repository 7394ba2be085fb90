//! Where a line comes back to itself.

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;

use crate::math::{Span, square_under};

/// For each place of a line, one that lies within `reach` of it but is over twice as far along it.
pub fn returns(line: &[DVec2], reach: f64, is_closed: bool) -> Vec<Option<usize>> {
    let mut passed = vec![0.0];
    for pair in line.windows(2) {
        passed.push(passed[passed.len() - 1] + pair[0].distance(pair[1]));
    }
    let last = line.len() - 1;
    let around = if is_closed {
        passed[last] + line[last].distance(line[0])
    } else {
        f64::INFINITY
    };
    // Only the first and the last in each square, so that a tangle costs no more than a straight line.
    let square = |place: DVec2| square_under(place, reach / 2.0);
    let mut squares = FxHashMap::<I64Vec2, [usize; 2]>::default();
    for (at, &place) in line.iter().enumerate() {
        squares.entry(square(place)).or_insert([at; 2])[1] = at;
    }
    let found = |(at, &place): (usize, &DVec2)| {
        let near = Span::around(square(place), 2)
            .iter()
            .filter_map(|it| squares.get(&it));
        near.flatten().copied().find(|&other| {
            let along = (passed[at] - passed[other]).abs();
            along.min(around - along) > 2.0 * reach && line[other].distance(place) < reach
        })
    };
    Vec::from_iter(line.iter().enumerate().map(found))
}

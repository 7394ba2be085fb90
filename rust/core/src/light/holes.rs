//! Takes out of a cascade the ground that a hole has cut away, so that it casts no shadow.

use std::iter::{successors, zip};

use glam::{DVec2, IVec2};

use super::SIDE;

const WAYS: [IVec2; 4] = [IVec2::X, IVec2::Y, IVec2::ONE, IVec2::new(-1, 1)];

fn index(texel: IVec2) -> Option<usize> {
    let is_inside = texel.min_element() >= 0 && texel.max_element() < SIDE as i32;
    is_inside.then(|| texel.y as usize * SIDE + texel.x as usize)
}

/// Lowers the heights in each hole to a lid that lies on its rim, and so casts no more than the rim.
/// Anything lower would darken the ground around, which shares texels with the hole.
pub(super) fn cut_out(samples: &[f32], holes: &[bool]) -> Vec<f32> {
    let hole = |texel: IVec2| index(texel).filter(|&it| holes[it]);
    // For each texel, the weighted heights of the lines across its hole, and the weights.
    let mut sums = vec![DVec2::ZERO; SIDE * SIDE];
    for at in (0..SIDE * SIDE).filter(|&it| holes[it]) {
        let first = IVec2::new((at % SIDE) as i32, (at / SIDE) as i32);
        for way in WAYS.into_iter().filter(|&it| hole(first - it).is_none()) {
            let line = successors(Some(first), |&it| Some(it + way)).map_while(hole);
            let length = line.clone().count() as i32;
            let ends = [-1, length].map(|it| index(first + it * way).map(|it| samples[it]));
            let Some(from) = ends[0].or(ends[1]) else {
                continue;
            };
            let rise = (ends[1].unwrap_or(from) - from) / (length + 1) as f32;
            // The short way across a crevasse counts, not the long way down it.
            let weight = 1.0 / f64::from((length * way).length_squared());
            for (step, own) in zip(1.., line) {
                let height = match length {
                    // A hole under one texel may be far smaller than it.
                    1 => samples[own],
                    _ => from + rise * step as f32,
                };
                sums[own] += DVec2::new(height.into(), 1.0) * weight;
            }
        }
    }
    let lowered = |(&height, sum): (&f32, DVec2)| match sum.y > 0.0 {
        true => height.min((sum.x / sum.y) as f32),
        false => height,
    };
    zip(samples, sums).map(lowered).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crevasse_over_a_hill_leaves_no_canyon() {
        let hill = |at: usize| (20.0 - 2.0 * (at % SIDE).abs_diff(100) as f32).max(0.0);
        let samples = Vec::from_iter((0..SIDE * SIDE).map(hill));
        for rows in [50..51, 50..52] {
            let is_hole = |at| rows.contains(&(at / SIDE)) && (90..=110).contains(&(at % SIDE));
            let heights = cut_out(&samples, &Vec::from_iter((0..SIDE * SIDE).map(is_hole)));
            assert!(zip(&samples, heights).all(|(&sample, height)| sample - height < 2.0));
        }
    }
}

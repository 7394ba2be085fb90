//! Takes out of a cascade the ground that a hole has cut away, so that it casts no shadow.

use super::SIDE;

const LAST: i32 = SIDE as i32 - 1;

/// Lowers the heights in each hole to a lid that lies on its rim, and so casts no more than the rim.
/// Anything lower would darken the ground around, which shares texels with the hole.
pub(super) fn cut_out(samples: &[f32], holes: &[bool]) -> Vec<f32> {
    let mut heights = samples.to_vec();
    let is_inside = |x: i32, z: i32| (0..=LAST).contains(&x) && (0..=LAST).contains(&z);
    let is_hole = |x: i32, z: i32| is_inside(x, z) && holes[(z * (LAST + 1) + x) as usize];
    let rim = |x, z| is_inside(x, z).then(|| samples[(z * (LAST + 1) + x) as usize]);
    for at in (0..SIDE * SIDE).filter(|&it| holes[it]) {
        let (x, z) = ((at % SIDE) as i32, (at / SIDE) as i32);
        for (right, down) in [(1, 0), (0, 1), (1, 1), (-1, 1)] {
            if is_hole(x - right, z - down) {
                continue;
            }
            let length = (1..)
                .take_while(|it| is_hole(x + it * right, z + it * down))
                .count() as i32
                + 1;
            let ends = [-1, length].map(|it| rim(x + it * right, z + it * down));
            // A hole under one texel may be far smaller than it.
            let Some(first) = ends[0].or(ends[1]).filter(|_| length > 1) else {
                continue;
            };
            let rise = (ends[1].unwrap_or(first) - first) / (length + 1) as f32;
            for step in 0..length {
                let own =
                    &mut heights[((z + step * down) * (LAST + 1) + x + step * right) as usize];
                *own = own.min(first + rise * (step + 1) as f32);
            }
        }
    }
    heights
}

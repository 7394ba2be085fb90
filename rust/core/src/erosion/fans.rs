//! The cones that steep streams build where they come out onto a valley's floor.

use glam::IVec2;

use super::stream_power::{Land, Runoff};
use crate::math::smoothstep;

/// The radius of the largest fan, in cells.
const RADIUS: i32 = 4;
const SLOPE: f32 = 0.13;

/// How thickly they cover each node, in cells.
pub(super) fn fans(land: &Land, runoff: &Runoff) -> Vec<f32> {
    let (heights, catchments) = (&land.heights, &runoff.catchments);
    // The catchment of the largest stream into each node, and its fall over the last few cells.
    let mut streams = vec![(0.0_f32, 0.0_f32); heights.len()];
    let mut fans = vec![0.0_f32; heights.len()];
    for node in runoff
        .order
        .iter()
        .map(|&it| it as usize)
        .filter(|&it| catchments[it] > 10.0)
    {
        let below = runoff.receivers[node] as usize;
        let fall = 0.85 * streams[node].1 + 0.15 * (heights[node] - heights[below]);
        if catchments[node] > streams[below].0 {
            streams[below] = (catchments[node], fall);
        }
        let size = smoothstep(0.0, 120.0, catchments[node]) * smoothstep(0.02, 0.12, fall);
        if !land.is_outlet[below] || size < 0.3 {
            continue;
        }
        for offset in
            (-RADIUS..=RADIUS).flat_map(|z| (-RADIUS..=RADIUS).map(move |x| IVec2::new(x, z)))
        {
            let at = node
                .wrapping_add_signed(offset.y as isize * land.side as isize + offset.x as isize);
            let thickness = SLOPE * (RADIUS as f32 * size - offset.as_vec2().length());
            if let Some(fan) = fans.get_mut(at) {
                *fan = fan.max(thickness - (heights[at] - heights[below]).max(0.0));
            }
        }
    }
    fans
}

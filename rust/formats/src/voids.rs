//! Fills the gaps in surveyed data from their rims.

use terrain_core::raster::Voids;

use crate::error::{Result, refuse};
use crate::memory::reserved;

/// About how many samples are smoothed in all, so that a sea of no-data stays quick.
const SMOOTHING_BUDGET: usize = 30_000_000;
const MOST_SMOOTHING_PASSES: usize = 200;

const UNREACHED: f32 = f32::NAN;
const QUEUED: f32 = f32::INFINITY;

/// Replaces every void. Each new value is a mean of neighbours, so none lies below its void's rim.
pub(crate) fn fill(
    values: &mut [f32],
    width: usize,
    is_void: impl Fn(f32) -> bool,
) -> Result<Voids> {
    let count = values.iter().filter(|&&value| is_void(value)).count();
    if count == 0 {
        return Ok(Voids::default());
    }
    if count == values.len() {
        refuse!("it holds no heights: every sample is marked as missing");
    }
    for value in values.iter_mut().filter(|value| is_void(**value)) {
        *value = UNREACHED;
    }
    let voids = Voids::of(values.iter().map(|value| value.is_nan()));
    let height = values.len() / width;
    // Past the border the sample stands in for its missing neighbour.
    let neighbours = |index: usize| {
        let (x, y) = (index % width, index / width);
        [
            index - usize::from(x > 0),
            index + usize::from(x + 1 < width),
            index - usize::from(y > 0) * width,
            index + usize::from(y + 1 < height) * width,
        ]
    };

    // Grow inwards from the rims, one ring at a time.
    let mut order: Vec<u32> = reserved(count)?;
    for index in 0..values.len() {
        if values[index].is_nan() && neighbours(index).iter().any(|&it| values[it].is_finite()) {
            values[index] = QUEUED;
            order.push(index as u32);
        }
    }
    let mut done = 0;
    while let Some(&index) = order.get(done) {
        let (mut sum, mut known) = (0.0, 0.0);
        for neighbour in neighbours(index as usize) {
            if values[neighbour].is_finite() {
                sum += f64::from(values[neighbour]);
                known += 1.0;
            } else if values[neighbour].is_nan() {
                values[neighbour] = QUEUED;
                order.push(neighbour as u32);
            }
        }
        values[index as usize] = (sum / known) as f32;
        done += 1;
    }

    // Relax the creases where rings from different sides met.
    for _ in 0..(SMOOTHING_BUDGET / count).min(MOST_SMOOTHING_PASSES) {
        for &index in &order {
            let [a, b, c, d] = neighbours(index as usize).map(|it| values[it]);
            values[index as usize] = ((a + b) + (c + d)) * 0.25;
        }
    }
    Ok(voids)
}

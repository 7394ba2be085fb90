//! The scale at which a map of unknown units looks like land.

use super::Raster;

/// The mean rise over run of hilly country.
const USUAL_SLOPE: f64 = 0.3;
/// The most that land rises, as a share of its width.
const MAX_RELIEF: f64 = 0.25;
/// Values that span more than this are no metres.
const TALLEST_LAND: f64 = 30_000.0;
/// Slopes are measured over this share of the map, which passes over the steps of 8-bit samples.
const STRIDES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fit {
    /// Metres for a value of 1.
    pub height_scale: f64,
    /// Metres between pixels, where the map's own will not do.
    pub pixel_size: Option<f64>,
}

impl Fit {
    /// Elevation in metres keeps its heights, and a map that knows its `pixel_size` keeps that.
    pub fn of(raster: &Raster, pixel_size: Option<f64>) -> Self {
        let (low, high) = raster.range();
        let relief = f64::from(high) - f64::from(low);
        let side = raster.width().max(raster.height()) as f64;
        // The metres between pixels at which a value is a metre.
        let natural = (mean_step(raster) / USUAL_SLOPE).max(relief / (side * MAX_RELIEF));
        let is_in_metres = (low < -1.0 || high > 1.0) && relief <= TALLEST_LAND;
        if natural == 0.0 || is_in_metres {
            return Self {
                height_scale: 1.0,
                pixel_size: (pixel_size.is_none() && natural > 1.5).then(|| rounded(natural)),
            };
        }
        Self {
            height_scale: rounded((pixel_size.unwrap_or(1.0) / natural).min(TALLEST_LAND / relief)),
            pixel_size: None,
        }
    }
}

/// How much the values change from pixel to pixel, down the slope.
fn mean_step(raster: &Raster) -> f64 {
    let (width, height) = (raster.width(), raster.height());
    let stride = (width.min(height) / STRIDES).max(1);
    let starts = |side: usize| (0..side - stride).step_by((side / STRIDES).max(1));
    let (mut sum, mut count) = (0.0, 0.0_f64);
    for (x, y) in starts(height).flat_map(|y| starts(width).map(move |x| (x, y))) {
        let rise = |to_x, to_y| f64::from(raster.value(to_x, to_y)) - f64::from(raster.value(x, y));
        sum += glam::DVec2::new(rise(x + stride, y), rise(x, y + stride)).length();
        count += 1.0;
    }
    sum / (count.max(1.0) * stride as f64)
}

/// To two digits, as someone would type it.
fn rounded(value: f64) -> f64 {
    format!("{value:.1e}").parse().unwrap_or(value)
}

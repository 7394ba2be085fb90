//! Eroded fields to test, and measures of how like real land they are.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use glam::DVec2;
use terrain_core::erosion::Erosion;
use terrain_core::field::{Edge, Field, Interpolation, Layer, PlacedMap, Source, Stack};
use terrain_core::noise::{Noise, NoiseSettings};
use terrain_core::raster::Raster;

pub const FAR: DVec2 = DVec2::new(5e6, -5e6);

pub fn noise(seed: i32, frequency: f32, amplitude: f32, offset: f32) -> Layer {
    let settings = NoiseSettings {
        seed,
        frequency,
        ..NoiseSettings::default()
    };
    Layer::new(Source::Noise {
        noise: Noise::new(settings, 1.0),
        amplitude,
        offset,
    })
}

pub fn mountains(seed: i32) -> Layer {
    noise(seed, 0.00015, 800.0, 0.0)
}

pub fn hills(seed: i32) -> Layer {
    noise(seed, 0.0005, 130.0, 0.0)
}

/// It goes from `heights[0]` to `heights[1]` along X, over `width` metres around the origin.
pub fn ramp(heights: [f32; 2], width: f64) -> Layer {
    let raster = Arc::new(Raster::from_f32(2, 1, heights.to_vec()).unwrap());
    Layer::new(Source::Map(PlacedMap {
        raster,
        place: None,
        voids: Default::default(),
        position: DVec2::new(-width / 2.0, 0.0),
        pixel_size: DVec2::splat(width),
        scale: 1.0,
        offset: 0.0,
        edge: Edge::Clamp,
        interpolation: Interpolation::Linear,
    }))
}

pub fn erosion() -> Layer {
    Layer::new(Source::Erosion(Erosion::default()))
}

pub fn eroded(below: Layer, sea_level: Option<f32>) -> Field {
    Field::new(1.0, Stack::new(vec![below, erosion()], sea_level, None))
}

/// A square of samples.
pub struct Survey {
    pub side: usize,
    pub heights: Vec<f32>,
    pub is_wet: Vec<bool>,
}

impl Survey {
    pub fn of(field: &Field, corner: DVec2, step: f64, side: usize) -> Self {
        let place = |at: usize| {
            (
                corner.x + (at % side) as f64 * step,
                corner.y + (at / side) as f64 * step,
            )
        };
        let (xs, zs): (Vec<f64>, Vec<f64>) = (0..side * side).map(place).unzip();
        let (mut heights, mut surfaces) = (vec![0.0; xs.len()], vec![None; xs.len()]);
        field.bake(corner, step, side, &mut heights);
        field.water_surfaces(&xs, &zs, &mut surfaces);
        let is_wet = (heights.iter().zip(surfaces))
            .map(|(&height, it)| it.is_some_and(|it| it.level > height));
        Self {
            side,
            is_wet: is_wet.collect(),
            heights,
        }
    }

    pub fn wet_share(&self) -> f64 {
        self.is_wet.iter().filter(|it| **it).count() as f64 / self.is_wet.len() as f64
    }

    /// From the first percentile to the last.
    pub fn relief(&self) -> f32 {
        let mut heights = self.heights.clone();
        heights.sort_by(f32::total_cmp);
        heights[heights.len() * 99 / 100] - heights[heights.len() / 100]
    }

    /// Each with its distance.
    fn neighbours(&self, at: usize) -> impl Iterator<Item = (usize, f64)> {
        let side = self.side;
        (0..9).filter(|&it| it != 4).filter_map(move |it| {
            let (x, z) = (
                (at % side + it % 3).checked_sub(1)?,
                (at / side + it / 3).checked_sub(1)?,
            );
            (x < side && z < side)
                .then_some((z * side + x, if it % 2 == 0 { 2.0_f64.sqrt() } else { 1.0 }))
        })
    }

    /// The heights with every pit full. Water and the edge are outlets.
    pub fn filled(&self) -> Vec<f64> {
        let mut levels = Vec::from_iter(self.heights.iter().map(|&it| f64::from(it) + 1e5));
        let is_outlet = |at: usize| self.is_wet[at] || self.neighbours(at).count() < 8;
        let mut is_seen = Vec::from_iter((0..levels.len()).map(is_outlet));
        let outlets = (0..levels.len()).filter(|&it| is_seen[it]);
        let mut queue =
            BinaryHeap::from_iter(outlets.map(|it| Reverse((levels[it].to_bits(), it))));
        while let Some(Reverse((_, at))) = queue.pop() {
            for (next, _) in self.neighbours(at) {
                if !std::mem::replace(&mut is_seen[next], true) {
                    levels[next] = levels[next].max(levels[at] + 1e-6);
                    queue.push(Reverse((levels[next].to_bits(), next)));
                }
            }
        }
        levels.iter().map(|it| it - 1e5).collect()
    }

    /// The share of land that `filled` puts under more than a metre of water.
    pub fn undrained(&self, filled: &[f64]) -> f64 {
        let land = Vec::from_iter((0..filled.len()).filter(|&it| !self.is_wet[it]));
        let drowned = land
            .iter()
            .filter(|&&it| filled[it] - f64::from(self.heights[it]) > 1.0);
        drowned.count() as f64 / land.len() as f64
    }

    /// The power of its catchment with which a stream's length grows.
    pub fn hack_exponent(&self, filled: &[f64]) -> f64 {
        let mut order = Vec::from_iter(0..filled.len());
        order.sort_by(|&a, &b| filled[b].total_cmp(&filled[a]));
        let mut streams = vec![[1.0, 0.0_f64]; filled.len()];
        for at in order {
            let fall = |(to, distance): &(usize, f64)| (filled[at] - filled[*to]) / distance;
            let steepest = self
                .neighbours(at)
                .max_by(|a, b| fall(a).total_cmp(&fall(b)));
            if let Some((to, distance)) = steepest.filter(|it| fall(it) > 0.0) {
                let [area, length] = streams[at];
                streams[to] = [streams[to][0] + area, streams[to][1].max(length + distance)];
            }
        }
        // The medians of ten classes of catchment, from 50 to 20,000 cells.
        let class = |class: i32| {
            let [low, high] =
                [class, class + 1].map(|it| 50.0 * 400.0_f64.powf(f64::from(it) / 10.0));
            let mut members =
                Vec::from_iter(streams.iter().filter(|it| (low..high).contains(&it[0])));
            let mut median = |which: usize| {
                members.sort_by(|a, b| a[which].total_cmp(&b[which]));
                members
                    .get(10)
                    .map(|_| members[members.len() / 2][which].ln())
            };
            Some(DVec2::new(median(0)?, median(1)?))
        };
        let points = Vec::from_iter((0..10).filter_map(class));
        let mean = points.iter().sum::<DVec2>() / points.len() as f64;
        let moments: DVec2 = points.iter().map(|it| (it - mean) * (it.x - mean.x)).sum();
        moments.y / moments.x
    }
}

pub fn correlation(a: &[f32], b: &[f32]) -> f64 {
    let centred = |values: &[f32]| {
        let mean = values.iter().map(|&it| f64::from(it)).sum::<f64>() / values.len() as f64;
        Vec::from_iter(values.iter().map(|&it| f64::from(it) - mean))
    };
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (a, b) = (centred(a), centred(b));
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

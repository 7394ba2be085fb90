//! How strongly a brush acts at each place under it.

use std::f64::consts::SQRT_2;
use std::sync::Arc;

use glam::{DVec2, FloatExt, Vec3};

use crate::field::Field;
use crate::math::{ease, smoothstep};
use crate::noise::{Noise, NoiseSettings};

/// Degrees beyond each end of a slope filter over which it fades out.
const SLOPE_SOFTNESS: f32 = 3.0;
const ALL_SLOPES: [f32; 2] = [0.0, 90.0];

/// A square of weights from 0 to 1, whose rows run toward +X and follow one another toward +Z.
#[derive(Debug)]
pub struct Shape {
    side: usize,
    weights: Vec<f32>,
}

/// By identity, which is quick enough for every frame.
impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Shape {
    /// `weight` is given a column and a row.
    pub fn new(side: usize, weight: impl Fn(usize, usize) -> f32) -> Arc<Self> {
        let side = side.max(1);
        let weights = (0..side * side).map(|at| weight(at % side, at / side).clamp(0.0, 1.0));
        let weights = weights.collect();
        Arc::new(Self { side, weights })
    }

    /// Ragged patches, for edges that look natural.
    pub fn blotches() -> Arc<Self> {
        let settings = NoiseSettings {
            frequency: 0.09,
            fractal_octaves: 3,
            ..NoiseSettings::default()
        };
        let noise = Noise::new(settings, 1.0);
        Self::new(64, |x, z| {
            let (at, mut value) = (DVec2::new(x as f64, z as f64) - 31.5, [0.0]);
            noise.sample(&[at.x], &[at.y], &mut value);
            let outward = at.length() as f32 / 32.0;
            smoothstep(-0.25, 0.3, value[0] + 0.15 - 0.4 * outward) * ease(5.0 - 5.0 * outward)
        })
    }

    /// It covers -1 to 1 on both axes.
    fn at(&self, place: DVec2) -> f32 {
        let last = self.side - 1;
        let texel = (place + 1.0) * (self.side as f64 / 2.0) - 0.5;
        let texel = texel.clamp(DVec2::ZERO, DVec2::splat(last as f64));
        let (first, way) = (texel.as_usizevec2(), texel.fract().as_vec2());
        let row = |z: usize| {
            let row = &self.weights[z.min(last) * self.side..];
            row[first.x].lerp(row[(first.x + 1).min(last)], way.x)
        };
        row(first.y).lerp(row(first.y + 1), way.y)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tip {
    /// The outer share of the radius, over which it fades. `None` leaves that to the tool.
    pub falloff: Option<f32>,
    /// Covers the square around the brush's circle.
    pub shape: Option<Arc<Shape>>,
    /// Where the shape's rows run, as a unit vector of X and Z.
    pub facing: DVec2,
    /// The flattest and the steepest ground that it acts on, in degrees.
    pub slopes: [f32; 2],
}

impl Default for Tip {
    fn default() -> Self {
        Self {
            falloff: None,
            shape: None,
            facing: DVec2::X,
            slopes: ALL_SLOPES,
        }
    }
}

impl Tip {
    /// The `facing` of a node that is rotated about Y by so many degrees.
    pub fn facing_of(degrees: f64) -> DVec2 {
        let (sin, cos) = libm::sincos(degrees.to_radians());
        DVec2::new(cos, -sin)
    }

    /// How many radii it reaches along X and Z.
    pub fn reach(&self) -> f64 {
        match self.shape {
            Some(_) => self.facing.abs().element_sum().min(SQRT_2),
            None => 1.0,
        }
    }

    pub fn filters_slopes(&self) -> bool {
        self.slopes != ALL_SLOPES
    }

    /// The weight from the falloff and the shape, at `offset` from the centre.
    #[inline]
    pub(super) fn weight(&self, offset: DVec2, radius: f64, falloff: f32) -> f32 {
        let Some(shape) = &self.shape else {
            return fade(offset.length() / radius, falloff);
        };
        let place = self.turned(offset / radius);
        fade(place.x.abs(), falloff) * fade(place.y.abs(), falloff) * shape.at(place)
    }

    /// The weight from the shape alone, at an offset in radii.
    pub(super) fn shape_at(&self, offset: DVec2) -> f32 {
        (self.shape.as_ref()).map_or(1.0, |it| it.at(self.turned(offset)))
    }

    fn turned(&self, offset: DVec2) -> DVec2 {
        DVec2::new(offset.dot(self.facing), offset.dot(self.facing.perp()))
    }

    /// The weight from the slope filter, on ground with this rise over run.
    pub(super) fn slope_weight(&self, steepness: f32) -> f32 {
        let ([flattest, steepest], slope) = (self.slopes, libm::atanf(steepness).to_degrees());
        smoothstep(flattest - SLOPE_SOFTNESS, flattest, slope)
            * smoothstep(steepest + SLOPE_SOFTNESS, steepest, slope)
    }

    /// Its whole weight at each of `places`. `falloff` is the tool's own.
    pub fn weights(
        &self,
        field: &Field,
        (center, radius): (DVec2, f64),
        falloff: f32,
        places: &[DVec2],
    ) -> Vec<f32> {
        let falloff = self.falloff.unwrap_or(falloff);
        let weight = |&at: &DVec2| self.weight(at - center, radius, falloff);
        let mut weights = Vec::from_iter(places.iter().map(weight));
        if self.filters_slopes() {
            let mut ground = vec![(0.0, Vec3::Y); places.len()];
            field.heights_and_normals(|at| places[at], &mut ground);
            for (weight, (_, normal)) in weights.iter_mut().zip(ground) {
                let normal = normal.normalize_or(Vec3::Y);
                *weight *= self.slope_weight(normal.with_y(0.0).length() / normal.y);
            }
        }
        weights
    }
}

/// `outward` is 0 at the centre and 1 at the rim.
#[inline]
pub(super) fn fade(outward: f64, falloff: f32) -> f32 {
    ease((1.0 - outward.min(1.0) as f32) / falloff.max(1e-6))
}

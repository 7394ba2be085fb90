//! A brush on a grid: the vertices under it, and its weight at each.

use glam::{DVec2, I64Vec2};

use super::landforms::Patch;
use super::tip::{Tip, fade};
use super::{Brush, Tool};
use crate::field::Field;
use crate::field::sculpt::tile::SIDE;
use crate::math::{Area, Span};

/// A smaller brush could fall between the vertices.
const MIN_RADIUS_CELLS: f64 = 1.0;

/// Vertices across the parts in which a ramp is made.
const BLOCK: i64 = 2 * SIDE;

/// A brush, measured in cells.
#[derive(Clone)]
pub(super) struct Disc<'a> {
    pub center: DVec2,
    /// From the centre to a ramp's other end.
    way: Option<DVec2>,
    pub radius: f64,
    pub vertices: Span,
    tip: &'a Tip,
    falloff: f32,
    /// For each vertex, or empty if the tip has no slope filter.
    slope_weights: Vec<f32>,
}

impl<'a> Disc<'a> {
    /// The brush as one disc. A ramp is cut into blocks, as the box around a slanting one is mostly
    /// empty.
    pub fn parts(brush: Brush, tip: &'a Tip, field: &Field, cell_size: f64) -> Vec<Self> {
        let center = brush.center / cell_size;
        let radius = (brush.radius / cell_size).max(MIN_RADIUS_CELLS);
        let disc = Self {
            center,
            way: None,
            radius,
            vertices: Area::around(center, radius * tip.reach()).vertices(1.0),
            tip,
            falloff: tip.falloff.unwrap_or(brush.tool.falloff()),
            slope_weights: Vec::new(),
        };
        let mut parts = match brush.tool {
            Tool::Ramp { to, .. } => disc.swept(to / cell_size),
            _ => vec![disc],
        };
        for part in parts.iter_mut().filter(|_| tip.filters_slopes()) {
            let ground = Patch::sample(field, part.vertices.grown(1), cell_size);
            let weight = |at| tip.slope_weight(ground.gradient(at).length() / cell_size as f32);
            part.slope_weights = part.vertices.iter().map(weight).collect();
        }
        parts
    }

    fn swept(mut self, end: DVec2) -> Vec<Self> {
        self.way = Some(end - self.center);
        let all = (Area::holding([self.center, end]).grown(self.radius)).vertices(1.0);
        let blocks = all.groups(BLOCK).iter().filter(|&key| {
            let middle = (key.as_dvec2() + 0.5) * BLOCK as f64;
            self.offset(middle).length() < self.radius + BLOCK as f64
        });
        let part = |key| Self {
            vertices: Span::group(key, BLOCK).within(all),
            ..self.clone()
        };
        blocks.map(part).collect()
    }

    /// How far along a ramp a place lies, from 0 to 1.
    pub fn along(&self, place: DVec2) -> f64 {
        let way = self.way.unwrap_or_default();
        ((place - self.center).dot(way) / way.length_squared().max(1e-12)).clamp(0.0, 1.0)
    }

    /// From the centre, or from the nearest place on a ramp's centre line.
    #[inline]
    fn offset(&self, place: DVec2) -> DVec2 {
        match self.way {
            Some(way) => place - self.center - way * self.along(place),
            None => place - self.center,
        }
    }

    /// The weight from the falloff alone, without the shape and the slope filter.
    pub fn fade(&self, vertex: I64Vec2) -> f32 {
        let outward = self.offset(vertex.as_dvec2()).length() / self.radius;
        fade(outward, self.falloff)
    }

    #[inline]
    pub fn slope_weight(&self, vertex: I64Vec2) -> f32 {
        match self.slope_weights.is_empty() {
            true => 1.0,
            false => self.slope_weights[self.vertices.index_of(vertex)],
        }
    }

    #[inline]
    pub fn weight(&self, vertex: I64Vec2) -> f32 {
        let offset = vertex.as_dvec2() - self.center;
        let weight = match self.way {
            None => self.tip.weight(offset, self.radius, self.falloff),
            // The shape is stretched over a ramp's length.
            Some(way) => {
                let (offset, ahead) = (offset - way / 2.0, way.normalize_or(DVec2::X));
                let place = DVec2::new(offset.dot(ahead), offset.dot(ahead.perp()));
                let half = DVec2::new(way.length() / 2.0 + self.radius, self.radius);
                self.fade(vertex) * self.tip.shape_at(place / half)
            }
        };
        weight * self.slope_weight(vertex)
    }
}

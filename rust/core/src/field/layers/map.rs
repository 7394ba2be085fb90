//! A height map laid out in a field.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use crate::math::{Area, Bounds, Span, catmull_rom, ease, split};
use crate::raster::{Place, Raster, Voids};

/// What lies beyond a map's last pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edge {
    Repeat,
    Mirror,
    Clamp,
    /// Nothing: the edge's heights fade out over this many metres.
    None {
        fade_width: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interpolation {
    Linear,
    /// Catmull-Rom, which passes through every pixel.
    Cubic,
}

/// What a map reads its values from.
pub trait Pixels {
    fn size(&self) -> [usize; 2];

    /// The values where these columns and rows cross, row by row.
    fn block<const N: usize>(&self, columns: [usize; N], rows: [usize; N]) -> [[f32; N]; N];

    fn range(&self) -> (f32, f32);

    /// Holds the values of these pixels, which are all its own.
    fn range_in(&self, pixels: Span) -> (f32, f32);

    /// Rectangles of pixels that together cover all that hold data.
    fn parts(&self) -> impl Iterator<Item = Area>;

    fn is_same(&self, other: &Self) -> bool;
}

impl Pixels for Raster {
    fn size(&self) -> [usize; 2] {
        [self.width(), self.height()]
    }

    #[inline]
    fn block<const N: usize>(&self, columns: [usize; N], rows: [usize; N]) -> [[f32; N]; N] {
        self.block(columns, rows)
    }

    fn range(&self) -> (f32, f32) {
        self.range()
    }

    fn range_in(&self, pixels: Span) -> (f32, f32) {
        self.range_in(pixels)
    }

    fn parts(&self) -> impl Iterator<Item = Area> {
        std::iter::once(Area::EVERYWHERE)
    }

    /// Rasters never change, so their identity stands for their millions of samples.
    fn is_same(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

#[derive(Debug)]
pub struct PlacedMap<P = Raster> {
    pub raster: Arc<P>,
    pub scale: f32,
    pub offset: f32,
    pub pixel_size: DVec2,
    /// Where pixel 0,0 lies.
    pub position: DVec2,
    /// Where a georeferenced map lies in its survey.
    pub place: Option<Place>,
    pub voids: Voids,
    pub edge: Edge,
    pub interpolation: Interpolation,
}

impl<P> Clone for PlacedMap<P> {
    fn clone(&self) -> Self {
        Self {
            raster: self.raster.clone(),
            voids: self.voids.clone(),
            ..*self
        }
    }
}

impl<P: Pixels> PartialEq for PlacedMap<P> {
    fn eq(&self, other: &Self) -> bool {
        let placement = |map: &Self| (map.scale, map.offset, map.pixel_size, map.position);
        self.raster.is_same(&other.raster)
            && (self.place, &self.voids) == (other.place, &other.voids)
            && placement(self) == placement(other)
            && (self.edge, self.interpolation) == (other.edge, other.interpolation)
    }
}

impl<P: Pixels> PlacedMap<P> {
    pub(crate) fn sample(&self, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        match self.interpolation {
            Interpolation::Linear => self.filter(xs, zs, out, |t| [1.0 - t, t]),
            Interpolation::Cubic => self.filter(xs, zs, out, catmull_rom),
        }
    }

    fn filter<const TAPS: usize>(
        &self,
        xs: &[f64],
        zs: &[f64],
        out: &mut [f32],
        kernel: impl Fn(f32) -> [f32; TAPS],
    ) {
        let [width, height] = self.raster.size();
        for ((x, z), out) in xs.iter().zip(zs).zip(out) {
            let pixel = (DVec2::new(*x, *z) - self.position) / self.pixel_size;
            let (columns, across) = self.taps(pixel.x, width);
            let (rows, down) = self.taps(pixel.y, height);
            let (across, down) = (kernel(across), kernel(down));
            let block = self.raster.block(columns, rows);
            let row_values = std::array::from_fn(|row| mix(block[row], across));
            *out = mix(row_values, down) * self.scale + self.offset;
        }
    }

    /// The stored pixels around a place on one axis, and how far it is between the middle two.
    #[inline(always)]
    fn taps<const TAPS: usize>(&self, pixel: f64, size: usize) -> ([usize; TAPS], f32) {
        let (whole, fraction) = split(pixel);
        (
            self.pixels(whole - (TAPS as i64 / 2 - 1), size),
            fraction as f32,
        )
    }

    /// The stored pixels that stand for `TAPS` in a row from `first`.
    #[inline(always)]
    fn pixels<const TAPS: usize>(&self, first: i64, size: usize) -> [usize; TAPS] {
        let size = size as i64;
        if first >= 0 && first + TAPS as i64 <= size {
            return std::array::from_fn(|tap| first as usize + tap);
        }
        self.pixels_past_edge(first, size)
    }

    fn pixels_past_edge<const TAPS: usize>(&self, first: i64, size: i64) -> [usize; TAPS] {
        std::array::from_fn(|tap| {
            let index = first + tap as i64;
            let stored = match self.edge {
                Edge::Repeat => index.rem_euclid(size),
                Edge::Mirror => {
                    let period = (2 * (size - 1)).max(1);
                    let along = index.rem_euclid(period);
                    along.min(period - along)
                }
                Edge::Clamp | Edge::None { .. } => index.clamp(0, size - 1),
            };
            stored as usize
        })
    }

    /// Lowers the weights of points beyond a map that ends.
    pub(crate) fn fade(&self, xs: &[f64], zs: &[f64], weights: &mut [f32]) {
        let Edge::None { fade_width } = self.edge else {
            return;
        };
        let pixels = self.pixel_area();
        for ((x, z), weight) in xs.iter().zip(zs).zip(weights) {
            let point = DVec2::new(*x, *z);
            let distances =
                (self.parts(pixels)).map(|it| point.distance(point.clamp(it.min, it.max)));
            let beyond = distances.fold(f64::MAX, f64::min);
            if beyond > 0.0 {
                *weight *= ease((1.0 - beyond / fade_width) as f32);
            }
        }
    }

    /// [`Pixels::parts`] in metres, as far as they lie in `within`.
    #[inline]
    fn parts(&self, within: Area) -> impl Iterator<Item = Area> {
        self.raster.parts().map(move |part| Area {
            min: (self.position + part.min * self.pixel_size).max(within.min),
            max: (self.position + part.max * self.pixel_size).min(within.max),
        })
    }

    /// Whether it fades nowhere in `area`.
    #[inline]
    pub(super) fn covers(&self, area: Area) -> bool {
        !matches!(self.edge, Edge::None { .. })
            || area != Area::EVERYWHERE
                && (self.parts(self.pixel_area())).any(|it| it.union(area) == it)
    }

    pub fn pixel_area(&self) -> Area {
        let size = DVec2::from(self.raster.size().map(|side| side as f64));
        Area {
            min: self.position,
            max: self.position + (size - 1.0) * self.pixel_size,
        }
    }

    pub(crate) fn area(&self) -> Area {
        match self.edge {
            Edge::None { fade_width } => self.pixel_area().grown(fade_width),
            _ => Area::EVERYWHERE,
        }
    }

    /// The stored pixels that samples in `area` read.
    fn pixels_under(&self, area: Area) -> Span {
        let ends =
            Area::holding([area.min, area.max].map(|it| (it - self.position) / self.pixel_size));
        let further = i64::from(self.interpolation == Interpolation::Cubic);
        let along = |axis: usize| {
            let size = self.raster.size()[axis];
            let first = split(ends.min[axis]).0.saturating_sub(further);
            let last = split(ends.max[axis]).0.saturating_add(1 + further);
            let turns =
                |every: usize| first.div_euclid(every as i64) != last.div_euclid(every as i64);
            let starts_anew = match self.edge {
                Edge::Repeat => turns(size),
                Edge::Mirror => turns((size - 1).max(1)),
                Edge::Clamp | Edge::None { .. } => false,
            };
            let [a, b] = match starts_anew {
                true => [0, size - 1],
                false => [first, last].map(|it| self.pixels::<1>(it.min(i64::MAX - 1), size)[0]),
            };
            (a.min(b) as i64, a.max(b) as i64)
        };
        let (x, z) = (along(0), along(1));
        Span {
            min: I64Vec2::new(x.0, z.0),
            max: I64Vec2::new(x.1, z.1),
        }
    }

    pub(crate) fn bounds_in(&self, area: Area) -> Bounds {
        let (low, high) = match area == Area::EVERYWHERE {
            true => self.raster.range(),
            false => self.raster.range_in(self.pixels_under(area)),
        };
        // In two dimensions Catmull-Rom's negative weights sum to 9/32 at most.
        let overshoot = match self.interpolation {
            Interpolation::Linear => 0.0,
            Interpolation::Cubic => (high - low) * 9.0 / 32.0,
        };
        Bounds::of(
            [low - overshoot, high + overshoot].map(|value| value * self.scale + self.offset),
        )
    }
}

#[inline]
fn mix<const TAPS: usize>(values: [f32; TAPS], weights: [f32; TAPS]) -> f32 {
    // Summed as differences from the nearest pixel before, so that level ground stays exactly level.
    let base = values[TAPS / 2 - 1];
    (0..TAPS).fold(base, |sum, tap| sum + (values[tap] - base) * weights[tap])
}

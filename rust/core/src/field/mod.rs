//! The one height field that drawing, collision and queries all read.

mod biomes;
mod brush;
mod copies;
mod course;
mod coverage;
mod edits;
mod eroded;
mod features;
mod junction;
mod layer;
mod map;
mod mask;
mod mosaic;
mod network;
mod overlap;
mod packet;
mod paint;
mod palette;
mod path;
mod paving;
mod ray;
mod ray_tiles;
mod recent;
mod registry;
mod remap;
mod ribbon;
mod roadways;
mod sculpt;
mod site;
mod stack;
mod stamp;
mod stored;
mod sublayers;
mod summary;
mod surface;
mod tile;
mod tile_tree;
mod tint;
mod walk;
mod waters;

use std::borrow::Cow;

use glam::{DVec2, I64Vec2};

pub use biomes::{Biome, Biomes, MAX_BIOMES};
pub use brush::*;
pub use copies::{
    AddedCopy, COPY_TILE, CopyEdit, CopyEdits, MAX_COPY_EDITS, MAX_COPY_SCALE, SourceName,
};
pub use edits::{Edits, SculptLayer};
pub use features::{Feature, Features, Form};
pub use layer::{Blend, Layer, Source};
pub use map::{Edge, Interpolation, Pixels, PlacedMap};
pub use mask::{Band, MAX_SHELTER, Mask, Measure, SNOW_RADIUS};
pub use mosaic::{Mosaic, join_tiles, sums_unjoined_tiles};
pub use network::Network;
pub use packet::{Packet, Section};
pub use paint::{PAINT_LAYERS, Paint, members};
pub use palette::{Label, Traits};
pub use path::*;
pub use ray::{MAX_RAY_CELLS, RayHit, RayTooLong};
pub use recent::Recent;
pub use registry::{LayerRegistry, Listed};
pub use remap::{CurvePoint, Remap};
pub use ribbon::{Ribbon, Strip};
pub use sculpt::{MAX_SCULPT_TILES, Sculpt};
pub(crate) use site::picked;
pub use stack::{MAX_SAMPLES_A_POINT, Stack};
pub use stamp::*;
pub use stored::{Anchors, StoredError, TextError};
pub use tint::{Tint, TintSample};
pub use waters::Water;

use crate::math::{Area, Bounds, Span};
use stack::{Below, Samples};

use crate::noise::{Noise, NoiseSettings};

/// Points that pass through the layers together; their buffers stay in the first-level cache.
const BATCH: usize = 256;

/// Heights are clamped to this many metres either way, so that no stack of layers overflows.
pub const MAX_HEIGHT: f32 = 1e6;

/// The seed, frequency and amplitude of each noise of [`Field::hills`].
pub const HILLS: [(i32, f32, f32); 2] = [(0, 0.0005, 130.0), (7, 0.009, 2.5)];

/// An immutable snapshot of the ground. Every result is a pure function of it and a position.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Metres between grid vertices.
    pub cell_size: f64,
    pub layers: Stack,
    /// On top of the layers.
    pub edits: Edits,
    /// Erosion leaves out what samples this many metres apart cannot show. 0 is the ground itself.
    spacing: f64,
}

/// The changes that a reader cares about.
#[derive(Clone, Copy, PartialEq)]
enum Aspect {
    Everything,
    /// Heights and holes.
    Shape,
}

/// Exactly `from` at weight 0, and exactly `to` at 1.
#[inline]
fn toward(from: f32, to: f32, weight: f32) -> f32 {
    match weight < 1.0 {
        true => from + (to - from) * weight,
        false => to,
    }
}

/// Evenly spaced vertices of a field's grid.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    pub first: I64Vec2,
    /// Cells from one to the next.
    pub stride: i64,
    pub columns: usize,
    pub rows: usize,
}

impl Grid {
    /// The x and the z of each vertex, row by row.
    pub fn positions(self, cell_size: f64) -> (Vec<f64>, Vec<f64>) {
        let metres = |first: i64, at: usize| (first + at as i64 * self.stride) as f64 * cell_size;
        let row =
            |z| (0..self.columns).map(move |x| (metres(self.first.x, x), metres(self.first.y, z)));
        (0..self.rows).flat_map(row).unzip()
    }

    /// Every vertex of a span.
    pub fn of(vertices: Span) -> Self {
        let size = (vertices.max - vertices.min + 1).as_usizevec2();
        Self {
            first: vertices.min,
            stride: 1,
            columns: size.x,
            rows: size.y,
        }
    }

    pub fn square(first: I64Vec2, stride: i64, side: usize) -> Self {
        Self {
            first,
            stride,
            columns: side,
            rows: side,
        }
    }
}

impl Field {
    /// Without edits.
    pub fn new(cell_size: f64, layers: impl Into<Stack>) -> Self {
        Self {
            cell_size,
            layers: layers.into(),
            edits: Edits::default(),
            spacing: 0.0,
        }
    }

    /// A cheaper likeness, to be drawn from afar with `stride` cells between samples. Only erosion differs.
    pub fn for_stride(&self, stride: i64) -> Cow<'_, Self> {
        match stride > 1 && self.layers.has_erosion() {
            true => Cow::Owned(Self {
                spacing: stride as f64 * self.cell_size,
                ..self.clone()
            }),
            false => Cow::Borrowed(self),
        }
    }

    /// The ground as if no brush had raised or lowered it. `None` if none has in `area`.
    pub fn unsculpted(&self, area: Area) -> Option<Self> {
        let is_sculpted = self.edits.sculpts.iter().any(|it| it.rises_in(area));
        is_sculpted.then(|| {
            let mut field = self.clone();
            field.edits.rises_ignored = true;
            field
        })
    }

    /// The same edits on other layers.
    pub fn on_layers(&self, layers: Stack) -> Self {
        Self {
            layers,
            ..self.clone()
        }
    }

    fn top<'a>(&'a self, samples: &'a Samples) -> Below<'a> {
        self.layers.top(self.cell_size, self.spacing, samples)
    }

    /// The ground of a terrain that was given none. Scenes stand on it, so it must never change.
    pub fn hills() -> Self {
        let layer = |(seed, frequency, amplitude)| {
            let settings = NoiseSettings {
                seed,
                frequency,
                ..NoiseSettings::default()
            };
            Layer::new(Source::Noise {
                noise: Noise::new(settings, 1.0),
                amplitude,
                offset: 0.0,
            })
        };
        Self::new(1.0, Vec::from(HILLS.map(layer)))
    }

    /// The height at each point, before it is joined into triangles. Never NaN, even in a hole.
    pub fn sample(&self, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        let points = xs.chunks(BATCH).zip(zs.chunks(BATCH));
        for ((xs, zs), out) in points.zip(out.chunks_mut(BATCH)) {
            let samples = Samples::default();
            let layers = self.top(&samples);
            layers.sample(xs, zs, out);
            if !self.edits.is_empty() {
                self.edits.apply(layers, xs, zs, out);
            }
        }
    }

    /// The heights of `grid`, row by row.
    pub fn sample_grid(&self, grid: Grid) -> Vec<f32> {
        self.map_grid(grid, 0.0, |xs, zs, out| self.sample(xs, zs, out))
    }

    fn map_grid<T: Copy>(
        &self,
        grid: Grid,
        blank: T,
        sample: impl FnMut(&[f64], &[f64], &mut [T]),
    ) -> Vec<T> {
        let mut values = vec![blank; grid.columns * grid.rows];
        self.fill_grid(grid, &mut values, sample);
        values
    }

    fn fill_grid<T>(
        &self,
        grid: Grid,
        out: &mut [T],
        mut sample: impl FnMut(&[f64], &[f64], &mut [T]),
    ) {
        let metres =
            |first: i64, steps: usize| (first + steps as i64 * grid.stride) as f64 * self.cell_size;
        let row_xs: Vec<f64> = (0..grid.columns).map(|x| metres(grid.first.x, x)).collect();
        let (mut xs, mut zs) = ([0.0; BATCH], [0.0; BATCH]);
        let (mut column, mut row) = (0, 0);
        // Batches run on across row ends, so that every vector is full.
        for out in out.chunks_mut(BATCH) {
            let mut filled = 0;
            while filled < out.len() {
                let run = (out.len() - filled).min(grid.columns - column);
                xs[filled..][..run].copy_from_slice(&row_xs[column..][..run]);
                zs[filled..][..run].fill(metres(grid.first.y, row));
                filled += run;
                column += run;
                if column == grid.columns {
                    (column, row) = (0, row + 1);
                }
            }
            sample(&xs[..filled], &zs[..filled], out);
        }
    }

    /// The position of a grid vertex.
    #[inline]
    pub fn position(&self, vertex: I64Vec2) -> DVec2 {
        vertex.as_dvec2() * self.cell_size
    }

    /// Heights that the ground never leaves.
    pub fn bounds(&self) -> Bounds {
        self.bounds_in(Area::EVERYWHERE)
    }

    /// Heights that samples in `area` never leave, but for rounding. It costs about one sample.
    pub fn bounds_in(&self, area: Area) -> Bounds {
        self.edits.bounds_over(self.layers.bounds_in(area), area)
    }

    /// Where heights, holes, paint, tint or clearing may differ from those of `older`.
    pub fn changes_since(&self, older: &Self) -> Vec<Area> {
        self.changes(older, Aspect::Everything)
    }

    /// Like [`Self::changes_since`], but passes over paint, tint and wetness.
    pub fn shape_changes_since(&self, older: &Self) -> Vec<Area> {
        self.changes(older, Aspect::Shape)
    }

    fn changes(&self, older: &Self, aspect: Aspect) -> Vec<Area> {
        if self.cell_size != older.cell_size {
            return vec![Area::EVERYWHERE];
        }
        let masks = self.edits.sculpts.iter().flat_map(|it| &it.mask);
        let reach = masks.fold(0.0, |most, it| it.reach(self.cell_size).max(most));
        let layers = self.layers.changes_since(&older.layers, self.cell_size);
        let layers = layers.map(|area| area.grown_in_field(reach));
        if layers == Some(Area::EVERYWHERE) {
            return vec![Area::EVERYWHERE];
        }
        let mut areas = self
            .edits
            .changes_since(&older.edits, aspect, self.cell_size);
        areas.extend(layers);
        areas
    }
}

//! The one height field that drawing, collision and queries all read.

mod brush;
mod edits;
mod grid;
mod layers;
mod paths;
mod ray;
mod recent;
mod registry;
mod sculpt;
mod stored;
mod surface;
mod waters;

use std::borrow::Cow;

use glam::{DVec2, I64Vec2};

pub use brush::*;
pub use edits::features::{Feature, Features, Form};
pub use edits::stamp::*;
pub use edits::{Edits, SculptLayer};
pub use grid::Grid;
pub use layers::biomes::{Biome, Biomes, MAX_BIOMES};
pub use layers::joining::{join_tiles, sums_unjoined_tiles};
pub use layers::layer::{Blend, Layer, Source};
pub use layers::map::{Edge, Interpolation, Pixels, PlacedMap};
pub use layers::mask::{Band, MAX_SHELTER, Mask, Measure, SNOW_RADIUS};
pub use layers::mosaic::Mosaic;
pub use layers::remap::{CurvePoint, Remap};
pub(crate) use layers::site::picked;
pub use layers::stack::{MAX_SAMPLES_A_POINT, Stack};
pub use paths::network::Network;
pub use paths::path::*;
pub use paths::ribbon::{Ribbon, Strip};
pub use ray::{MAX_RAY_CELLS, RayHit, RayTooLong};
pub use recent::Recent;
pub use registry::{LayerRegistry, Listed};
pub use sculpt::copies::{
    AddedCopy, COPY_TILE, CopyEdit, CopyEdits, MAX_COPY_EDITS, MAX_COPY_SCALE, SourceName,
};
pub use sculpt::packet::{Packet, Section};
pub(crate) use sculpt::paint::UNPAINTED;
pub use sculpt::paint::{PAINT_LAYERS, Paint, members};
pub use sculpt::palette::{Label, Traits};
pub use sculpt::tint::{Tint, TintSample};
pub use sculpt::{MAX_SCULPT_TILES, Sculpt};
pub use stored::{Anchors, StoredError, TextError};
pub use waters::Water;

use crate::math::{Area, Bounds};
use crate::noise::{Noise, NoiseSettings};
use layers::stack::{Below, Samples};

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
pub(crate) enum Aspect {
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

    /// A cheaper approximation, to be drawn from afar with `stride` cells between samples. Only
    /// erosion differs.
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

    /// A field with the same edits over other layers.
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

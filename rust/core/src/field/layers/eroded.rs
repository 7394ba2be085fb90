//! The erosion layers of a stack: what they read, what they keep, and where their rivers are cut.

use std::sync::Arc;

use smallvec::SmallVec;

use super::site::Site;
use super::stack::{Below, Samples, Shared};
use crate::erosion::{Eroded, Eroder, Erosion, Input, Tiles};
use crate::field::{BATCH, Blend, Field, Layer, Source};
use crate::math::{Area, Bounds, smoothstep};
use crate::memo::TileCache;
use crate::water::Kind;

struct Stage {
    /// The index of its layer.
    index: usize,
    erosion: Erosion,
    /// What the later layers add everywhere. The water rises with it.
    lift: f32,
    bounds: Bounds,
    /// By the bits of the cell size, on which masks and the width of streams depend.
    tiles: Arc<TileCache<u64, Tiles>>,
    room: usize,
}

pub(crate) struct Erosions(Vec<Stage>);

impl Erosions {
    pub fn of(
        layers: &[Layer],
        sea_level: Option<f32>,
        older: Option<&Shared>,
        room: usize,
    ) -> Self {
        let stage = |(index, layer): (usize, &Layer)| {
            let Source::Erosion(erosion) = layer.source else {
                return None;
            };
            let lift: f32 = layers[index + 1..].iter().map(offset).sum();
            let sea_level = sea_level.map(|it| it - lift);
            // Its valleys get the rivers of a later erosion that covers them all.
            let is_replaced = layers[index + 1..]
                .iter()
                .any(|it| it.has_rivers() && it.mask.is_none());
            let erosion = Erosion {
                sea_level,
                river_density: if is_replaced {
                    0.0
                } else {
                    erosion.river_density
                },
                ..erosion
            };
            let older = older.filter(|it| it.layers.get(..=index) == Some(&layers[..=index]));
            let mut stages = older.into_iter().flat_map(|it| &it.erosions.0);
            let same = stages.find(|it| it.index == index && it.erosion == erosion);
            Some(Stage {
                index,
                erosion,
                lift,
                bounds: erosion.bounds_over(Layer::bounds_of(&layers[..index], Area::EVERYWHERE)),
                tiles: same.map_or_else(|| Arc::new(TileCache::new(4)), |it| it.tiles.clone()),
                room,
            })
        };
        Self(layers.iter().enumerate().filter_map(stage).collect())
    }

    pub fn lifts(&self) -> impl Iterator<Item = f32> {
        self.0.iter().map(|it| it.lift)
    }

    pub fn bounds_with_channels(&self, layers: Bounds) -> Bounds {
        let lifted = |it: &Stage| Bounds::of([it.bounds.low + it.lift, it.bounds.high + it.lift]);
        self.0.iter().map(lifted).fold(layers, Bounds::union)
    }

    pub fn cached_tiles(&self) -> usize {
        let tiles = self.0.iter().flat_map(|it| it.tiles.all());
        tiles.map(|it| it.count()).sum()
    }
}

/// What a layer adds to all ground alike.
fn offset(layer: &Layer) -> f32 {
    match (&layer.source, layer.blend, &layer.mask) {
        (Source::Noise { offset, .. }, Blend::Add, None) => *offset,
        _ => 0.0,
    }
}

/// The layers below an erosion.
struct Bedrock<'a>(Below<'a>);

impl Bedrock<'_> {
    fn map(
        &self,
        xs: &[f64],
        zs: &[f64],
        spacing: f64,
        sample: impl Fn(Below, &[f64], &[f64], &mut [f32]),
    ) -> Vec<f32> {
        let mut values = vec![0.0; xs.len()];
        for ((xs, zs), out) in xs
            .chunks(BATCH)
            .zip(zs.chunks(BATCH))
            .zip(values.chunks_mut(BATCH))
        {
            let samples = &Samples::default();
            sample(
                Below {
                    spacing,
                    samples,
                    ..self.0
                },
                xs,
                zs,
                out,
            );
        }
        values
    }
}

impl Input for Bedrock<'_> {
    fn heights(&self, xs: &[f64], zs: &[f64], spacing: f64) -> Vec<f32> {
        self.map(xs, zs, spacing, |below, xs, zs, out| {
            below.sample(xs, zs, out)
        })
    }

    fn weights(&self, xs: &[f64], zs: &[f64], spacing: f64) -> Option<Vec<f32>> {
        let mask = self.0.stack.layers[self.0.count].mask.as_ref()?;
        Some(self.map(xs, zs, spacing, |below, xs, zs, out| {
            mask.over(&below.site(xs, zs), out)
        }))
    }
}

impl Below<'_> {
    fn with_eroder<T>(self, stage: &Stage, work: impl FnOnce(Eroder) -> T) -> T {
        let make = || Tiles::new(&stage.erosion, stage.room);
        work(Eroder {
            erosion: &stage.erosion,
            tiles: &stage.tiles.get_or_make(self.cell_size.to_bits(), make),
            input: &Bedrock(Self {
                count: stage.index,
                ..self
            }),
            grain: self.cell_size as f32,
        })
    }

    /// Calls `work` with each erosion among these layers, and how far its water is lifted.
    #[inline]
    pub fn each_eroder(self, mut work: impl FnMut(Eroder, f32)) {
        for stage in self
            .stack
            .erosions
            .0
            .iter()
            .filter(|it| it.index < self.count)
        {
            self.with_eroder(stage, |eroder| work(eroder, stage.lift));
        }
    }

    /// What the next layer, an erosion, makes of these layers' `heights`.
    pub fn erode(self, xs: &[f64], zs: &[f64], heights: &[f32], out: &mut [f32]) {
        let Some(stage) = self
            .stack
            .erosions
            .0
            .iter()
            .find(|it| it.index == self.count)
        else {
            return out.copy_from_slice(heights);
        };
        let mut grounds = SmallVec::<[Eroded; 4]>::with_capacity(heights.len());
        grounds.extend(heights.iter().copied().map(Eroded::bare));
        self.with_eroder(stage, |it| it.erode(xs, zs, self.spacing, &mut grounds));
        for (out, ground) in out.iter_mut().zip(grounds) {
            *out = ground.height.clamp(stage.bounds.low, stage.bounds.high);
        }
    }

    #[inline]
    pub fn carve(self, xs: &[f64], zs: &[f64], heights: &mut [f32]) {
        self.each_eroder(|eroder, lift| eroder.carve(xs, zs, self.spacing, lift, heights));
    }
}

impl Site<'_> {
    /// The most that any erosion below gives, as far as its mask lets it count.
    fn of_erosions(&self, out: &mut [f32], value: impl Fn(&Eroded) -> f32) {
        let (layers, xs, zs) = (self.layers(), self.xs, self.zs);
        out.fill(0.0);
        layers.each_eroder(|eroder, _| {
            let heights = eroder.input.heights(xs, zs, layers.spacing).into_iter();
            let mut grounds = Vec::from_iter(heights.map(Eroded::bare));
            eroder.erode(xs, zs, layers.spacing, &mut grounds);
            let weights = eroder.input.weights(xs, zs, layers.spacing);
            for (index, (out, ground)) in out.iter_mut().zip(&grounds).enumerate() {
                *out =
                    out.max(value(ground).min(1.0) * weights.as_ref().map_or(1.0, |it| it[index]));
            }
        });
    }

    pub fn sediments(&self, out: &mut [f32]) {
        self.of_erosions(out, |it| it.sediment);
    }

    pub fn flows(&self, out: &mut [f32]) {
        const BANK: f32 = 4.0;
        self.of_erosions(out, |it| it.flow);
        self.visit_waters(BANK, |index, kind, near, _| {
            if kind == Kind::River {
                out[index] = out[index].max(smoothstep(BANK, 0.0, near.beyond));
            }
        });
    }
}

impl Field {
    /// Does the work that a first query in `area` would otherwise wait for.
    pub fn prepare(&self, area: Area) {
        let samples = Samples::default();
        self.top(&samples)
            .each_eroder(|eroder, _| eroder.prepare(area));
        for group in self.groups() {
            group.prepare(area);
        }
    }

    /// The most that [`Self::prepare`] can keep ready, in metres around a point.
    pub fn preparable_radius(&self) -> f64 {
        let stages = self
            .top(&Samples::default())
            .stack
            .erosions
            .0
            .iter()
            .map(|it| it.erosion.preparable_radius())
            .fold(f64::INFINITY, f64::min);
        self.groups()
            .map(|it| it.preparable_radius())
            .fold(stages, f64::min)
    }

    fn groups(&self) -> impl Iterator<Item = Self> {
        self.layers.iter().filter_map(|layer| match &layer.source {
            Source::Group(stack) => Some(Self::new(self.cell_size, stack.clone())),
            _ => None,
        })
    }
}

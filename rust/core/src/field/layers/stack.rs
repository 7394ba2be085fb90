//! Layers in their order, as the stages of a field or of a group.
//!
//! A layer that reads one point needs only the height that has been reached there. One that reads a
//! neighbourhood asks for the ground below it, which is kept in tiles on the field's grid. A tile
//! holds what sampling gives, so no result depends on who asked first or on what is kept.

use std::cell::RefCell;
use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use glam::I64Vec2;
use rustc_hash::FxHashMap;

use super::eroded::Erosions;
use super::site::{Site, vertex_at};
use crate::erosion::Tiles;
use crate::field::ray::tiles::RayTiles;
use crate::field::{BATCH, Layer};
use crate::math::{Area, Bounds};
use crate::memo::TileCache;

/// Vertices across a tile, which is one batch.
const SIDE: i64 = 16;
/// 4 MB, and 19 MB for as many tiles of rays.
const CACHED_TILES: usize = 4096;
/// With fewer points to a tile, sampling just those costs less than the tile would save.
const DENSE_POINTS: usize = 8;
const DENSE_BATCH: usize = 32;

/// The limit for [`Stack::samples_a_point`].
pub const MAX_SAMPLES_A_POINT: u64 = 256;

/// It never changes, so clones share their cache.
#[derive(Clone)]
pub struct Stack(Arc<Shared>);

pub(crate) struct Shared {
    pub layers: Vec<Layer>,
    pub sea_level: Option<f32>,
    pub erosions: Erosions,
    /// An erosion in a group or a mask counts too.
    has_erosion: bool,
    /// Whether two layers read neighbourhoods, and so ask for the same scattered points.
    has_repeats: bool,
    /// By the number of layers, the bits of the cell size and the spacing, and the tile.
    cache: TileCache<(usize, [u64; 2], I64Vec2), [f32; BATCH]>,
    ray_tiles: RayTiles,
}

/// Scattered heights that one call has found, by the number of layers and the bits of the position.
#[derive(Default)]
pub(crate) struct Samples(RefCell<FxHashMap<(usize, u64, u64), f32>>);

/// The ground that a stack's first `count` layers make.
#[derive(Clone, Copy)]
pub(crate) struct Below<'a> {
    pub stack: &'a Shared,
    pub count: usize,
    pub cell_size: f64,
    /// See [`crate::field::Field::for_stride`].
    pub spacing: f64,
    pub samples: &'a Samples,
}

impl Stack {
    /// It shares what `older` has made of the erosions that they have in common.
    pub fn new(layers: Vec<Layer>, sea_level: Option<f32>, older: Option<&Self>) -> Self {
        Self::with_room(layers, sea_level, older, CACHED_TILES)
    }

    /// With room for about this many tiles, and for erosion's in proportion.
    pub fn with_cache(layers: Vec<Layer>, tiles: usize) -> Self {
        Self::with_room(layers, None, None, tiles)
    }

    fn with_room(
        layers: Vec<Layer>,
        sea_level: Option<f32>,
        older: Option<&Self>,
        tiles: usize,
    ) -> Self {
        let readers = layers.iter().filter(|it| !it.radii(1.0).is_empty());
        let room = Tiles::USUAL * tiles / CACHED_TILES;
        Self(Arc::new(Shared {
            has_repeats: readers.count() > 1,
            has_erosion: layers.iter().any(Layer::has_erosion),
            erosions: Erosions::of(&layers, sea_level, older.map(|it| &*it.0), room),
            layers,
            sea_level,
            cache: TileCache::new(tiles),
            ray_tiles: RayTiles::new(tiles),
        }))
    }

    pub fn sea_level(&self) -> Option<f32> {
        self.0.sea_level
    }

    pub fn has_erosion(&self) -> bool {
        self.0.has_erosion
    }

    pub fn cached_tiles(&self) -> usize {
        self.0.cache.count() + self.0.erosions.cached_tiles() + self.0.ray_tiles.count()
    }

    pub(crate) fn ray_tiles(&self) -> &RayTiles {
        &self.0.ray_tiles
    }

    #[inline]
    pub(crate) fn top<'a>(
        &'a self,
        cell_size: f64,
        spacing: f64,
        samples: &'a Samples,
    ) -> Below<'a> {
        Below {
            stack: &self.0,
            count: self.len(),
            cell_size,
            spacing,
            samples,
        }
    }

    pub(crate) fn bounds_in(&self, area: Area) -> Bounds {
        match self.has_erosion() {
            // Erosion reads ground from far away, so an area has no closer bounds than the whole.
            true => self
                .0
                .erosions
                .bounds_with_channels(Layer::bounds_of(self, Area::EVERYWHERE)),
            false => Layer::bounds_of(self, area),
        }
    }

    /// Where its ground may differ from that of `older`. Each later layer spreads a change by its reach.
    pub fn changes_since(&self, older: &Self, cell_size: f64) -> Option<Area> {
        if Arc::ptr_eq(&self.0, &older.0) {
            return None;
        } else if self.sea_level() != older.sea_level()
            || self.0.erosions.lifts().ne(older.0.erosions.lifts())
        {
            return Some(Area::EVERYWHERE);
        }
        // Biomes stay last, however many layers lie below them.
        let [(new, new_top), (old, old_top)] =
            [self, older].map(|it| it.split_at(it.len() - usize::from(!it.biomes().is_empty())));
        let pairs = (0..new.len().max(old.len())).map(|it| (new.get(it), old.get(it)));
        pairs.chain([(new_top.first(), old_top.first())]).fold(
            None,
            |below: Option<Area>, (new, old)| {
                let reach = new.map_or(0.0, |it| it.reach(cell_size));
                let changed = new.into_iter().chain(old).filter(|_| new != old);
                let spread = below.map(|area| area.grown_in_field(reach));
                changed.map(Layer::area).chain(spread).reduce(Area::union)
            },
        )
    }

    /// At most how many points of its lowest layer one scattered sample needs.
    pub fn samples_a_point(layers: &[Layer], cell_size: f64) -> u64 {
        let mut stages = BTreeMap::<i64, u64>::new();
        for layer in layers {
            let mut radii = layer.radii(cell_size);
            radii.sort_unstable();
            radii.dedup();
            radii
                .into_iter()
                .for_each(|it| *stages.entry(it).or_default() += 1);
        }
        let inner = layers.iter().map(|it| it.samples_a_point(cell_size)).max();
        // Steps of one length lead to a diamond of points.
        let diamonds = stages
            .into_values()
            .map(|steps| 2 * steps * (steps + 1) + 1);
        diamonds.fold(inner.unwrap_or(1), u64::saturating_mul)
    }
}

impl Below<'_> {
    /// At most `BATCH` heights.
    #[inline]
    pub fn sample(self, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        out.fill(0.0);
        let own = self.stack.layers.len() - usize::from(self.biomes().is_some());
        for (count, layer) in self.stack.layers[..self.count.min(own)].iter().enumerate() {
            layer.apply(Self { count, ..self }, xs, zs, out);
        }
        match self.count.cmp(&own) {
            Ordering::Less => {}
            Ordering::Equal => self.carve(xs, zs, out),
            Ordering::Greater => Self { count: own, ..self }.carve_in_biomes(xs, zs, out),
        }
    }

    /// Exactly [`Self::sample`], for points that others are likely to ask for too.
    pub fn recall(self, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        match self.dense_vertices(xs, zs) {
            Some(vertices) => self.read_tiles(&vertices, out),
            None if self.stack.has_repeats => self.read_samples(xs, zs, out),
            None => self.sample(xs, zs, out),
        }
    }

    fn dense_vertices(self, xs: &[f64], zs: &[f64]) -> Option<Vec<I64Vec2>> {
        if xs.len() < DENSE_BATCH {
            return None;
        }
        let along = |metres: f64| vertex_at(metres, self.cell_size);
        let vertex = |(&x, &z)| Some(I64Vec2::new(along(x)?, along(z)?));
        let vertices: Vec<I64Vec2> = xs.iter().zip(zs).map(vertex).collect::<Option<_>>()?;
        let runs = vertices.chunk_by(|&a, &b| tile_of(a) == tile_of(b)).count();
        (runs * DENSE_POINTS <= vertices.len()).then_some(vertices)
    }

    fn read_tiles(self, vertices: &[I64Vec2], out: &mut [f32]) {
        let mut out = out.iter_mut();
        for run in vertices.chunk_by(|&a, &b| tile_of(a) == tile_of(b)) {
            let key = tile_of(run[0]);
            let name = (
                self.count,
                [self.cell_size, self.spacing].map(f64::to_bits),
                key,
            );
            let tile = self.stack.cache.get_or_make(name, || self.tile(key));
            for (vertex, out) in run.iter().zip(&mut out) {
                let at = vertex - key * SIDE;
                *out = tile[(at.y * SIDE + at.x) as usize];
            }
        }
    }

    fn tile(self, key: I64Vec2) -> [f32; BATCH] {
        let metres = |tile: i64, at: i64| (tile * SIDE + at) as f64 * self.cell_size;
        let xs: [f64; BATCH] = std::array::from_fn(|at| metres(key.x, at as i64 % SIDE));
        let zs: [f64; BATCH] = std::array::from_fn(|at| metres(key.y, at as i64 / SIDE));
        let mut heights = [0.0; BATCH];
        self.sample(&xs, &zs, &mut heights);
        heights
    }

    fn read_samples(self, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        let name = |at: usize| (self.count, xs[at].to_bits(), zs[at].to_bits());
        let mut missing = Vec::new();
        for (at, out) in out.iter_mut().enumerate() {
            match self.samples.0.borrow().get(&name(at)) {
                Some(&height) => *out = height,
                None => missing.push(at),
            }
        }
        if missing.is_empty() {
            return;
        }
        let (xs, zs): (Vec<f64>, Vec<f64>) = missing.iter().map(|&at| (xs[at], zs[at])).unzip();
        let heights = &mut [0.0; BATCH][..missing.len()];
        self.sample(&xs, &zs, heights);
        let mut samples = self.samples.0.borrow_mut();
        for (&at, &height) in missing.iter().zip(&*heights) {
            out[at] = height;
            samples.insert(name(at), height);
        }
    }

    /// For a mask that reads this ground, whose heights at the points are not known.
    pub fn site<'a>(&'a self, xs: &'a [f64], zs: &'a [f64]) -> Site<'a> {
        Site::over(*self, xs, zs, None)
    }
}

#[inline]
fn tile_of(vertex: I64Vec2) -> I64Vec2 {
    vertex >> SIDE.ilog2()
}

impl From<Vec<Layer>> for Stack {
    fn from(layers: Vec<Layer>) -> Self {
        Self::with_cache(layers, CACHED_TILES)
    }
}

impl Deref for Stack {
    type Target = [Layer];

    #[inline]
    fn deref(&self) -> &[Layer] {
        &self.0.layers
    }
}

impl PartialEq for Stack {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other && self.sea_level() == other.sea_level()
    }
}

impl std::fmt::Debug for Stack {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.layers.fmt(formatter)
    }
}

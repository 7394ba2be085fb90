//! Erosion and rivers on a field without end. `docs/architecture.md` gives the method.
//!
//! Everything is made in tiles on fixed grids, from the input and from other such tiles alone. So no
//! result depends on who asked first or on what is kept.

mod breach;
mod channel;
mod course;
mod drainage;
mod fans;
mod frame;
mod ground;
mod gullies;
mod lattice;
mod levels;
mod meanders;
mod rivers;
mod stream_power;
mod valleys;

use glam::I64Vec2;

pub use frame::Frame;
pub use ground::Eroded;
pub use levels::pitch;
pub use rivers::MAX_WATER_DISTANCE;

use channel::CHANNEL_REACH;

use crate::math::{Bounds, mix_bits};
use crate::memo::TileCache;

/// The finest grid's cells are about this wide, in metres. Smaller gullies are a pattern.
const FINEST_CELL: f64 = 24.0;
/// Metres of water in a lake or a river, at most.
const DEEPEST_BED: f32 = 9.0;
const FEWEST_LEVELS: usize = 3;
/// Rivers are planned on no finer grid, in metres, or a small `scale` would fill a view with them.
const FINEST_LATTICE: f64 = 125.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Erosion {
    pub strength: f32,
    /// Metres across the largest valleys.
    pub scale: f64,
    /// In degrees.
    pub talus_angle: f32,
    /// 0 leaves the valleys dry.
    pub river_density: f32,
    pub seed: u64,
    /// In the heights of the input.
    pub sea_level: Option<f32>,
}

impl Default for Erosion {
    fn default() -> Self {
        Self {
            strength: 1.0,
            scale: 2000.0,
            talus_angle: 38.0,
            river_density: 1.0,
            seed: 0,
            sea_level: None,
        }
    }
}

impl Erosion {
    /// How far from a point the input can change the result, in metres.
    pub fn reach(&self) -> f64 {
        drainage::REACH as f64 * self.lattice_cell() + levels::REACH * self.cell(0)
    }

    /// Heights that ground and beds keep to, for an input that keeps to `input`.
    pub fn bounds_over(&self, input: Bounds) -> Bounds {
        Bounds {
            low: input.low - 2.0 * DEEPEST_BED,
            high: input.high + 0.25 * (input.high - input.low) + DEEPEST_BED,
        }
    }

    /// Metres between the nodes of a level. Level 0 is the coarsest.
    pub fn cell(&self, level: usize) -> f64 {
        self.scale * 0.75 / f64::from(8 << level)
    }

    pub fn levels(&self) -> usize {
        let coarse = (0..).take_while(|&level| self.cell(level) > FINEST_CELL);
        (coarse.count() + 1).max(FEWEST_LEVELS)
    }

    /// The lattice's cell, if it had no limit. Rivers cut in proportion to it.
    fn valley_cell(&self) -> f64 {
        self.scale / 8.0
    }

    fn lattice_cell(&self) -> f64 {
        self.valley_cell().max(FINEST_LATTICE)
    }

    fn talus_slope(&self) -> f32 {
        libm::tanf(self.talus_angle.to_radians())
    }

    fn sea(&self) -> f32 {
        self.sea_level.unwrap_or(f32::NEG_INFINITY)
    }

    /// Random bits for a node of a grid. `purpose` tells grids and uses apart.
    #[inline]
    fn bits(&self, purpose: u64, node: I64Vec2) -> u64 {
        let place = (node.x as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ (node.y as u64).wrapping_mul(0xc2b2_ae3d_27d4_eb4f);
        mix_bits(place.wrapping_add(mix_bits(mix_bits(self.seed) ^ purpose)))
    }
}

/// The ground that is eroded. Detail that is finer than `spacing` metres may be left out.
pub trait Input {
    fn heights(&self, xs: &[f64], zs: &[f64], spacing: f64) -> Vec<f32>;

    /// How much the erosion counts. `None` if fully everywhere.
    fn weights(&self, xs: &[f64], zs: &[f64], spacing: f64) -> Option<Vec<f32>>;
}

/// What has been made for one erosion of one input.
pub struct Tiles {
    nodes: TileCache<I64Vec2, lattice::NodeTile>,
    breaches: TileCache<I64Vec2, breach::Breaches>,
    basins: TileCache<I64Vec2, rivers::BasinTile>,
    rivers: TileCache<I64Vec2, rivers::RiverTile>,
    /// One for each level, so that much fine work does not push out the coarse.
    windows: Vec<TileCache<I64Vec2, levels::Window>>,
}

impl Tiles {
    /// Enough for a whole view at each level.
    pub const USUAL: usize = 96;

    /// With room for about `room` tiles of each kind.
    pub fn new(erosion: &Erosion, room: usize) -> Self {
        Self {
            nodes: TileCache::new(3 * room),
            breaches: TileCache::new(3 * room),
            basins: TileCache::new(room / 3),
            rivers: TileCache::new(room / 2),
            windows: Vec::from_iter((0..erosion.levels()).map(|_| TileCache::new(room))),
        }
    }

    pub fn count(&self) -> usize {
        let windows: usize = self.windows.iter().map(TileCache::count).sum();
        windows
            + self.nodes.count()
            + self.breaches.count()
            + self.basins.count()
            + self.rivers.count()
    }
}

/// An erosion at work. `tiles` must never have met another erosion or input.
#[derive(Clone, Copy)]
pub struct Eroder<'a> {
    pub erosion: &'a Erosion,
    pub tiles: &'a Tiles,
    pub input: &'a dyn Input,
    /// Metres between the field's vertices. No river is too narrow to show on them.
    pub grain: f32,
}

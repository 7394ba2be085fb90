//! The ground where rays often pass, with the highest point of each part of it.
//!
//! A tile is made once rays have spent longer in its place than making it takes, so rays that never
//! come back pay nothing. It holds exactly what sampling gives. Tiles stay with the layers, and each
//! knows the version of the edits in it, so an edit costs nothing here and outdates only its own.

use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use glam::I64Vec2;
use parking_lot::RwLock;

use super::walk::{Crossing, Hit, STRETCH, Walk, highest};
use crate::field::{Field, Grid};
use crate::math::Area;
use crate::memo::Digest;

/// A tile is 32 cells wide, and each of its parts 4.
const TILE_SHIFT: u32 = 5;
const PART_SHIFT: u32 = 2;
const VERTICES: usize = (1 << TILE_SHIFT) + 1;
const PARTS: usize = 1 << (TILE_SHIFT - PART_SHIFT);

/// In cells that could be walked in twice the time that making a tile takes.
const TILE_PRICE: usize = 16 * STRETCH;

pub(crate) struct RayTiles {
    /// A power of two.
    room: usize,
    /// Set aside only after rays have spent many times as long as that takes.
    slots: OnceLock<Box<[Slot]>>,
    spent: AtomicUsize,
}

#[derive(Default)]
struct Slot {
    /// No ray waits for it: one that finds it locked walks.
    tile: RwLock<Option<Box<Tile>>>,
    /// The key of the last tile that rays lacked here, and in the low 16 bits what they spent
    /// without it.
    missed: AtomicU64,
}

struct Tile {
    key: I64Vec2,
    /// The [`Field::version_in`] its area.
    version: u64,
    /// The version of the last whole field for which it was found to be right.
    checked: AtomicU64,
    top: f32,
    tops: [[f32; PARTS]; PARTS],
    heights: Vec<f32>,
}

/// One ray's use of the tiles.
pub(super) struct Reader<'a> {
    field: &'a Field,
    tiles: &'a RayTiles,
    version: Option<u64>,
    /// What it may still spend on making tiles: the price of one, plus all that it has spent walking.
    allowance: usize,
}

impl RayTiles {
    /// With room for about this many, of 4.7 kB each.
    pub fn new(room: usize) -> Self {
        Self {
            room: room.next_power_of_two(),
            slots: OnceLock::new(),
            spent: AtomicUsize::new(0),
        }
    }

    pub fn count(&self) -> usize {
        let slots = self.slots.get().into_iter().flatten();
        slots.filter(|it| it.tile.read().is_some()).count()
    }

    /// Tiles in a square never share one, and nor do those along an axis.
    #[inline]
    fn slot(&self, key: I64Vec2) -> Option<&Slot> {
        let row = (1 << (self.room.ilog2() / 2)) | 1;
        Some(&self.slots.get()?[(key.x + key.y * row) as usize & (self.room - 1)])
    }
}

impl<'a> Reader<'a> {
    pub fn new(field: &'a Field) -> Self {
        Self {
            field,
            tiles: field.layers.ray_tiles(),
            version: None,
            allowance: TILE_PRICE,
        }
    }

    /// Goes on to a hit or to the time `end`, or else fails with the key of the first missing tile.
    pub fn cross(&mut self, walk: &mut Walk, end: f64) -> Result<Option<Hit>, I64Vec2> {
        let mut squares = walk.line.squares::<TILE_SHIFT>(walk.time());
        while walk.time() < end {
            let crossing = squares.advance(&walk.line);
            let key = crossing.square;
            if crossing.since == crossing.until {
                continue;
            }
            let slot = self.tiles.slot(key).ok_or(key)?;
            let held = slot.tile.try_read().ok_or(key)?;
            let tile = held.as_deref().filter(|it| it.key == key && self.suits(it));
            if let Some(hit) = tile.ok_or(key)?.cross(walk, &crossing) {
                return Ok(Some(hit));
            }
            // Otherwise two places that share the slot would keep pushing each other out.
            if slot.missed.load(Relaxed) != 0 {
                slot.missed.store(0, Relaxed);
            }
        }
        Ok(None)
    }

    #[inline]
    fn suits(&mut self, tile: &Tile) -> bool {
        let field = self.field;
        let whole = *(self.version).get_or_insert_with(|| field.version_in(Area::EVERYWHERE));
        if tile.checked.load(Relaxed) != whole {
            if tile.version != field.version_in(field.grid_area(grid_of(tile.key))) {
                return false;
            }
            tile.checked.store(whole, Relaxed);
        }
        true
    }

    /// Counts the `cost` of doing without a tile, and makes it if that has added up.
    pub fn charge(&mut self, key: I64Vec2, cost: usize) {
        let tiles = self.tiles;
        self.allowance += cost;
        let Some(slot) = tiles.slot(key) else {
            if tiles.spent.fetch_add(cost, Relaxed) > 16 * tiles.room {
                let slots = || (0..tiles.room).map(|_| Slot::default()).collect();
                tiles.slots.get_or_init(slots);
            }
            return;
        };
        // Threads that lose one another's counts only make a tile later.
        let place = (key.x << 16 ^ key.y << 40) as u64;
        let missed = slot.missed.load(Relaxed) ^ place;
        let spent = cost
            + if missed >> 16 == 0 {
                missed as usize
            } else {
                0
            };
        if spent < TILE_PRICE || self.allowance < TILE_PRICE {
            return slot
                .missed
                .store(place | spent.min(TILE_PRICE) as u64, Relaxed);
        }
        self.allowance -= TILE_PRICE;
        slot.missed.store(0, Relaxed);
        let tile = Box::new(Tile::new(self.field, key));
        if let Some(mut held) = slot.tile.try_write() {
            *held = Some(tile);
        }
    }
}

fn grid_of(key: I64Vec2) -> Grid {
    Grid::square(key << TILE_SHIFT, 1, VERTICES)
}

impl Tile {
    fn new(field: &Field, key: I64Vec2) -> Self {
        let heights = field.sample_solid_grid(grid_of(key));
        let top_of = |x: usize, z: usize| {
            let first = (z * VERTICES + x) << PART_SHIFT;
            let row = |row: usize| &heights[first + row * VERTICES..][..=1 << PART_SHIFT];
            highest((0..=1 << PART_SHIFT).map(|it| highest(row(it).iter().copied())))
        };
        let tops = std::array::from_fn(|z| std::array::from_fn(|x| top_of(x, z)));
        Self {
            key,
            version: field.version_in(field.grid_area(grid_of(key))),
            checked: field.version_in(Area::EVERYWHERE).into(),
            top: highest(tops.into_iter().flatten()),
            tops,
            heights,
        }
    }

    #[inline]
    fn cross(&self, walk: &mut Walk, whole: &Crossing) -> Option<Hit> {
        if walk.line.stays_above(whole, self.top) {
            walk.skip_to(whole.until);
            return None;
        }
        let corners = |cell: I64Vec2| {
            let at = (cell - (self.key << TILE_SHIFT)).as_usizevec2();
            [0, 1, VERTICES, VERTICES + 1].map(|it| self.heights[at.y * VERTICES + at.x + it])
        };
        let mut parts = walk.line.squares::<PART_SHIFT>(walk.time());
        while walk.time() < whole.until {
            let part = parts.advance(&walk.line);
            let top = self.tops[part.square.y as usize % PARTS][part.square.x as usize % PARTS];
            if walk.line.stays_above(&part, top) {
                walk.skip_to(part.until);
            } else if let Some(hit) = walk.cross_known(part.until, corners) {
                return Some(hit);
            }
        }
        None
    }
}

impl Field {
    /// Fields on the same layers that agree in this have the same heights and holes in `area`.
    fn version_in(&self, area: Area) -> u64 {
        let mut digest = Digest::default();
        digest.add(self.cell_size.to_bits());
        digest.add(self.spacing.to_bits());
        self.edits.add_version_in(area, &mut digest);
        digest.value()
    }
}

//! Single copies that have been taken out of scatters or put into them.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{DVec2, I64Vec2, Mat3};

use crate::field::Field;
use crate::field::edits::summary::Summary;
use crate::field::edits::tile_tree::TileTree;
use crate::math::{Area, square_under};

/// The most in one layer.
pub const MAX_COPY_EDITS: usize = 2_000_000;
/// The most that an added copy may be enlarged along an axis.
pub const MAX_COPY_SCALE: f32 = 1000.0;
/// Metres across a tile.
pub const COPY_TILE: f64 = 16.0;

/// Which of a scatter's children a copy is made from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SourceName {
    /// A hash of its name, or 0 if it has none of its own.
    pub name: u64,
    /// Its index among `count` children, which finds it after it has been renamed. An added copy has
    /// its variant in the high byte.
    pub index: u16,
    pub count: u16,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AddedCopy {
    pub source: SourceName,
    /// Metres above the ground.
    pub lift: f32,
    pub basis: Mat3,
}

impl AddedCopy {
    pub fn scale(&self) -> f32 {
        let lengths = [0, 1, 2].map(|axis| self.basis.col(axis).length());
        lengths.into_iter().fold(0.0, f32::max)
    }

    pub fn is_sound(&self) -> bool {
        self.lift.is_finite() && self.basis.is_finite() && self.scale() <= MAX_COPY_SCALE
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CopyEdit {
    /// The pattern that has a generated copy, or the scatter that has an added one.
    pub owner: u64,
    pub id: i64,
    pub position: DVec2,
    pub is_removed: bool,
    pub added: Option<AddedCopy>,
}

impl CopyEdit {
    pub fn key(&self) -> (u64, i64) {
        (self.owner, self.id)
    }

    fn tile(&self) -> I64Vec2 {
        square_under(self.position, COPY_TILE)
    }

    /// `None` unless it is an added copy that stands. The scale is rounded up, so classes are few.
    fn size_class(&self) -> Option<SizeClass> {
        let added = self.added.filter(|_| !self.is_removed)?;
        let scale = added.scale().to_bits().next_multiple_of(1 << 20);
        Some((self.owner, added.source, scale))
    }

    fn is_in(&self, area: Area) -> bool {
        area.min.cmple(self.position).all() && self.position.cmple(area.max).all()
    }
}

/// The owner, the source and the scale.
type SizeClass = (u64, SourceName, u32);

/// A clone costs a pointer and is never changed by later edits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CopyEdits {
    /// Each is sorted by key.
    tiles: TileTree<Arc<[CopyEdit]>>,
    count: usize,
    /// How many added copies stand in each class.
    sizes: Arc<BTreeMap<SizeClass, usize>>,
}

impl CopyEdits {
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// Those in `area`, edges included, in an order that depends on them alone.
    pub fn within(&self, area: Area) -> impl Iterator<Item = &CopyEdit> {
        let tiles = self.tiles.within(area.squares(COPY_TILE)).into_iter();
        (tiles.flat_map(|(_, tile)| tile.iter())).filter(move |it| it.is_in(area))
    }

    /// Replaces any that have the same keys.
    pub fn insert(&mut self, edits: impl IntoIterator<Item = CopyEdit>) {
        let mut edits = Vec::from_iter(edits);
        edits.sort_by_key(|it| it.tile().to_array());
        for edits in edits.chunk_by(|one, other| one.tile() == other.tile()) {
            self.change_tile(edits[0].tile(), |tile| {
                tile.splice(..0, edits.iter().copied());
                tile.sort_by_key(CopyEdit::key);
                tile.dedup_by_key(|it| it.key());
            });
        }
    }

    /// Forgets those in `area` that are `unwanted`.
    pub fn forget(&mut self, area: Area, unwanted: impl Fn(&CopyEdit) -> bool) {
        let goes = |edit: &CopyEdit| edit.is_in(area) && unwanted(edit);
        for (key, tile) in self.tiles.clone().within(area.squares(COPY_TILE)) {
            if tile.iter().any(goes) {
                self.change_tile(key, |tile| tile.retain(|it| !goes(it)));
            }
        }
    }

    fn change_tile(&mut self, key: I64Vec2, change: impl FnOnce(&mut Vec<CopyEdit>)) {
        let mut tile = self.tiles.get(key).map_or(Vec::new(), |it| it.to_vec());
        self.count -= tile.len();
        for class in tile.iter().filter_map(CopyEdit::size_class) {
            let sizes = Arc::make_mut(&mut self.sizes);
            if let Some(count @ 2..) = sizes.remove(&class) {
                sizes.insert(class, count - 1);
            }
        }
        change(&mut tile);
        self.count += tile.len();
        for class in tile.iter().filter_map(CopyEdit::size_class) {
            *Arc::make_mut(&mut self.sizes).entry(class).or_default() += 1;
        }
        let tile = (!tile.is_empty()).then(|| (tile.into(), Summary::NOTHING));
        self.tiles.set(key, tile);
    }

    pub(crate) fn changes_since(&self, older: &Self, areas: &mut Vec<Area>) {
        self.tiles.differences(&older.tiles, |key, new, old| {
            areas.extend((new != old).then(|| Area::square(key, COPY_TILE)));
        });
    }
}

impl Field {
    /// The edits of copies in `area`, edges included, from all layers.
    pub fn copy_edits(&self, area: Area) -> impl Iterator<Item = &CopyEdit> {
        (self.edits.sculpts()).flat_map(move |it| it.copies.within(area))
    }

    /// Upper bounds on the scales of an owner's added copies, each with the source that it is for.
    pub fn added_scales(&self, owner: u64) -> impl Iterator<Item = (SourceName, f32)> {
        let classes = self.edits.sculpts().flat_map(|it| it.copies.sizes.keys());
        (classes.filter(move |it| it.0 == owner)).map(|it| (it.1, f32::from_bits(it.2)))
    }
}

//! Stamps or paths, indexed so that each costs only where it is.

use std::cmp::Ordering;
use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::summary::Summary;
use super::tile_tree::TileTree;
use crate::field::{Path, Stamp};
use crate::math::{Area, split};
use crate::memo::Digest;

/// Metres across a bucket of the finest grid. Each further grid's are four times as wide.
const BUCKET: f64 = 32.0;

#[derive(Debug, PartialEq)]
pub enum Form {
    Stamp(Stamp),
    Path(Path),
}

/// A stamp or a path, and its turn among those that it overlaps.
#[derive(Debug, PartialEq)]
pub struct Feature {
    pub form: Form,
    pub priority: i64,
    /// Settles equal priorities, in a way that does not depend on which was added first.
    pub position: DVec3,
    /// Settles what is still equal, so that a change to one of the two does not swap them.
    pub arrival: u64,
}

impl Feature {
    fn order(&self, other: &Self) -> Ordering {
        let key = |it: &Self| (it.priority, it.position.y, it.position.x, it.position.z);
        (key(self).partial_cmp(&key(other))).unwrap_or(Ordering::Equal)
    }

    /// Whether the two differ in nothing but how they are fitted to others.
    pub(crate) fn is_drawn_as(&self, other: &Self) -> bool {
        let turn = |it: &Self| (it.priority, it.position, it.arrival);
        match (self.path(), other.path()) {
            (Some(own), Some(path)) => turn(self) == turn(other) && own.is_drawn_as(path),
            _ => self == other,
        }
    }

    pub fn path(&self) -> Option<&Path> {
        match &self.form {
            Form::Stamp(_) => None,
            Form::Path(path) => Some(path),
        }
    }

    fn piece(&self, piece: u32) -> Area {
        match &self.form {
            Form::Stamp(stamp) => stamp.area(),
            Form::Path(path) => path.pieces()[piece as usize],
        }
    }

    fn summary(&self) -> Summary {
        match &self.form {
            Form::Stamp(stamp) => stamp.summary(),
            Form::Path(path) => path.summary(),
        }
    }

    /// The finest grid in which no piece spans over three buckets, and the pieces in each bucket.
    fn buckets(&self) -> (usize, FxHashMap<I64Vec2, Vec<u32>>) {
        let count = match &self.form {
            Form::Stamp(_) => 1,
            Form::Path(path) => path.pieces().len() as u32,
        };
        let size = |area: Area| (area.max - area.min).max_element();
        let widest = (0..count).fold(0.0, |widest, piece| size(self.piece(piece)).max(widest));
        let grid = (0..16).take_while(|&it| widest > 2.0 * side(it)).count();
        let mut buckets = FxHashMap::<_, Vec<_>>::default();
        for piece in 0..count {
            for key in self.piece(piece).squares(side(grid)).iter() {
                buckets.entry(key).or_default().push(piece);
            }
        }
        (grid, buckets)
    }
}

fn side(grid: usize) -> f64 {
    BUCKET * (1_u64 << (2 * grid)) as f64
}

/// The pieces of a feature that reach into a bucket.
#[derive(Clone)]
pub(crate) struct Part {
    pub feature: Arc<Feature>,
    pub pieces: Arc<[u32]>,
}

/// A clone is cheap, and is never changed by later changes.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Features {
    /// The last is never empty. A bucket's parts are in order.
    grids: Vec<TileTree<Vec<Part>>>,
}

impl Features {
    pub fn is_empty(&self) -> bool {
        self.grids.is_empty()
    }

    pub fn insert(&mut self, feature: &Arc<Feature>) {
        self.change(feature, |parts, pieces| {
            let at = parts.partition_point(|Part { feature: other, .. }| {
                (other
                    .order(feature)
                    .then(other.arrival.cmp(&feature.arrival)))
                .is_le()
            });
            let (feature, pieces) = (feature.clone(), pieces.into());
            parts.insert(at, Part { feature, pieces });
        });
    }

    pub fn remove(&mut self, feature: &Arc<Feature>) {
        self.change(feature, |parts, _| {
            parts.retain(|part| !Arc::ptr_eq(&part.feature, feature));
        });
    }

    fn change(&mut self, feature: &Feature, change: impl Fn(&mut Vec<Part>, Vec<u32>)) {
        let (grid, buckets) = feature.buckets();
        (self.grids).resize_with(self.grids.len().max(grid + 1), TileTree::default);
        for (key, pieces) in buckets {
            let mut parts = self.grids[grid].get(key).cloned().unwrap_or_default();
            change(&mut parts, pieces);
            let summaries = parts.iter().map(|part| part.feature.summary());
            let summary = summaries.reduce(Summary::upon);
            self.grids[grid].set(key, summary.map(|summary| (parts, summary)));
        }
        while self.grids.pop_if(|grid| grid.is_empty()).is_some() {}
    }

    pub(crate) fn summary(&self) -> Summary {
        let grids = self.grids.iter().map(TileTree::summary);
        grids.fold(Summary::NOTHING, Summary::upon)
    }

    /// The summary of the buckets that reach into `area`.
    pub(super) fn summary_in(&self, area: Area) -> Summary {
        let grids = self.grids.iter().enumerate();
        let summaries = grids.map(|(grid, tree)| tree.summary_in(area.squares(side(grid))));
        summaries.fold(Summary::NOTHING, Summary::upon)
    }

    /// Adds the versions of the buckets that reach into `area`.
    pub(crate) fn add_version_in(&self, area: Area, digest: &mut Digest) {
        for (grid, tree) in self.grids.iter().enumerate() {
            tree.outline(area.squares(side(grid)), &mut |_, it| {
                digest.add(it.number())
            });
        }
    }

    /// Whether a bucket that reaches into `area` has what is `wanted`.
    pub(crate) fn any(&self, area: Area, wanted: impl Fn(&Summary) -> bool + Copy) -> bool {
        let mut grids = self.grids.iter().enumerate();
        grids.any(|(grid, tree)| !tree.is_empty() && tree.any(area.squares(side(grid)), wanted))
    }

    /// The parts in the buckets that reach into `area`.
    pub(crate) fn parts_near(&self, area: Area) -> impl Iterator<Item = &Part> {
        let grids = self.grids.iter().enumerate();
        let buckets = grids.flat_map(move |(grid, tree)| tree.within(area.squares(side(grid))));
        buckets.flat_map(|(_, parts)| parts)
    }

    /// The paths that may reach into `area`, some of them more than once.
    pub(crate) fn paths_near(&self, area: Area) -> impl Iterator<Item = &Path> {
        self.parts_near(area).filter_map(|part| part.feature.path())
    }

    /// The pads alone.
    pub fn pads(&self) -> Self {
        let (mut pads, mut seen) = (Self::default(), FxHashSet::default());
        let buckets = self.grids.iter().flat_map(|it| it.select(|_, it| it.pads));
        for Part { feature, .. } in buckets.flat_map(|(_, parts)| parts) {
            if feature.summary().pads && seen.insert(Arc::as_ptr(feature)) {
                pads.insert(feature);
            }
        }
        pads
    }

    /// Like [`Self::visit`], with each path and its pieces.
    pub(crate) fn each_path<'a>(
        &'a self,
        xs: &[f64],
        zs: &[f64],
        mut found: impl FnMut(usize, DVec2, &'a Path, &'a [u32]),
    ) {
        self.visit(xs, zs, |index, point, part| {
            if let Some(path) = part.feature.path() {
                found(index, point, path, &part.pieces);
            }
        });
    }

    /// Calls `found` with each point's index and position, and in order each part that is near it.
    pub(crate) fn visit<'a>(
        &'a self,
        xs: &[f64],
        zs: &[f64],
        mut found: impl FnMut(usize, DVec2, &'a Part),
    ) {
        let Some(finest) = self.grids.iter().position(|grid| !grid.is_empty()) else {
            return;
        };
        let (mut bucket, mut parts, mut merged) = (Area::NOWHERE, &[][..], Vec::<&Part>::new());
        let per_metre = side(finest).recip();
        for (index, (&x, &z)) in xs.iter().zip(zs).enumerate() {
            let point = DVec2::new(x, z);
            // Both ways of finding a bucket are exact, as its side is a power of two.
            if !bucket.has(point) {
                let scaled = point * per_metre;
                let key = I64Vec2::new(split(scaled.x).0, split(scaled.y).0);
                (bucket, parts) = (Area::square(key, side(finest)), &[]);
                merged.clear();
                let grids = self.grids[finest..].iter().zip(0_u32..);
                for more in grids.filter_map(|(tree, up)| tree.get(key >> (2 * up))) {
                    // One bucket alone, the usual case, needs no allocation.
                    merged.extend(std::mem::replace(&mut parts, more));
                }
                if !merged.is_empty() {
                    merged.extend(std::mem::take(&mut parts));
                    merged.sort_by(|a, b| a.feature.order(&b.feature));
                }
            }
            for part in merged.iter().copied().chain(parts) {
                found(index, point, part);
            }
        }
    }

    /// Adds the areas of the features that only one of the two has.
    pub(crate) fn changes_since(&self, older: &Self, areas: &mut Vec<Area>) {
        let none = TileTree::default();
        let mut seen = FxHashSet::default();
        for grid in 0..self.grids.len().max(older.grids.len()) {
            let [new, old] = [self, older].map(|it| it.grids.get(grid).unwrap_or(&none));
            new.differences(old, |_, new, old| {
                let [new, old] = [new, old].map(|parts| parts.map_or(&[][..], Vec::as_slice));
                for (parts, others) in [(new, old), (old, new)] {
                    for Part { feature, pieces } in parts {
                        if others.iter().any(|it| Arc::ptr_eq(&it.feature, feature)) {
                            continue;
                        }
                        let unseen = |piece: &&u32| seen.insert((Arc::as_ptr(feature), **piece));
                        areas.extend(pieces.iter().filter(unseen).map(|&it| feature.piece(it)));
                    }
                }
            });
        }
    }
}

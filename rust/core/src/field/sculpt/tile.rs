//! What brushes have done to one square of vertices.

use std::sync::{Arc, OnceLock};

use glam::I64Vec2;

use super::paint::{BANK, Paint, UNPAINTED};
use super::tint::{self, TintBytes};
use crate::field::Aspect;
use crate::field::edits::summary::Summary;
use crate::field::paths::path::UNNAMED;
use crate::field::stored::TileLine;
use crate::math::{Bounds, Span};

/// Vertices across a tile. Stored data depends on it.
pub(crate) const SIDE: i64 = 32;
pub(crate) const VERTICES: usize = (SIDE * SIDE) as usize;

/// One value for each vertex of a tile, or `None` if all are the default.
pub(crate) type Plane<T> = Option<Arc<[T; VERTICES]>>;

/// The paint of each vertex of a tile, by slot of the sculpt's palette.
#[derive(Clone, Default)]
pub(crate) struct PaintPlanes(pub [Plane<[u8; BANK]>; 2]);

impl PaintPlanes {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.iter().all(Option::is_none)
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> Paint {
        bytemuck::cast([read(&self.0[0], index), read(&self.0[1], index)])
    }

    #[inline]
    pub(crate) fn set(&mut self, index: usize, paint: Paint) {
        for (plane, &bank) in self.0.iter_mut().zip(paint.as_chunks().0) {
            write(plane, index, bank);
        }
    }

    /// Drops the planes that hold nothing, and gives a bit for each slot that holds paint.
    fn summarise(&mut self) -> u32 {
        let used = self.0.each_mut().map(|plane| {
            let vertices = plane.iter().flat_map(|all| all.iter());
            let used = vertices.fold(0, |used, &bank| used | u128::from_le_bytes(bank));
            plane.take_if(|_| used == 0);
            used.to_le_bytes()
        });
        let slots = used.as_flattened().iter().rev();
        slots.fold(0, |bits, &weights| bits << 1 | u32::from(weights != 0))
    }
}

/// Edits that lie on top of the same paths. Any other path levels and paints over them.
#[derive(Clone, Default)]
pub(crate) struct Sublayer {
    /// A name of each of those paths, in rising order.
    pub paths: Vec<u64>,
    pub rise: Plane<f32>,
    pub paint: PaintPlanes,
}

#[derive(Clone, Default)]
pub(crate) struct Tile {
    /// The edits that were made on no path.
    pub under: Sublayer,
    /// The others, oldest first.
    pub over: Vec<Sublayer>,
    pub holes: Plane<bool>,
    pub tint: Plane<TintBytes>,
    pub packed: Cache<Box<[u8]>>,
    pub line: Cache<TileLine>,
}

/// A stored form of a tile, once it has been asked for. A tile is changed only as a copy, so a copy
/// starts without it.
pub(crate) struct Cache<T>(pub OnceLock<T>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T> Clone for Cache<T> {
    fn clone(&self) -> Self {
        Self::default()
    }
}

pub(crate) fn read<T: Copy + Default>(plane: &Plane<T>, index: usize) -> T {
    plane.as_ref().map_or_else(T::default, |all| all[index])
}

/// Copies a shared plane only if the value is new.
pub(crate) fn write<T: Copy + Default + PartialEq>(plane: &mut Plane<T>, index: usize, value: T) {
    if read(plane, index) != value {
        let values = plane.get_or_insert_with(|| Arc::new([T::default(); VERTICES]));
        Arc::make_mut(values)[index] = value;
    }
}

#[inline]
pub(crate) fn index_in_tile(vertex: I64Vec2) -> usize {
    ((vertex.y & (SIDE - 1)) * SIDE + (vertex.x & (SIDE - 1))) as usize
}

pub(crate) fn vertices_of(key: I64Vec2) -> Span {
    Span::group(key, SIDE)
}

impl Sublayer {
    pub(crate) fn on(mut paths: Vec<u64>) -> Self {
        paths.sort_unstable();
        paths.dedup();
        Self {
            paths,
            ..Self::default()
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.rise.is_none() && self.paint.is_empty()
    }

    pub(super) fn has_edit_at(&self, index: usize) -> bool {
        read(&self.rise, index) != 0.0 || self.paint.get(index) != UNPAINTED
    }

    /// Drops the planes that hold nothing.
    fn summarise(&mut self) -> Summary {
        let rise = Bounds::of(self.rise.iter().flat_map(|all| all.iter().copied()));
        let rise = rise.union(Summary::NOTHING.rise);
        self.rise.take_if(|_| rise.low == rise.high);
        Summary {
            rise,
            painted: self.paint.summarise(),
            unnamed_paths: !self.is_empty() && self.paths.contains(&UNNAMED),
            ..Summary::NOTHING
        }
    }

    fn copy_from(&mut self, source: &Self, vertices: Span) {
        for index in vertices.iter().map(index_in_tile) {
            write(&mut self.rise, index, read(&source.rise, index));
            self.paint.set(index, source.paint.get(index));
        }
    }

    fn mark_differences(&self, other: &Self, aspect: Aspect, rows: &mut [u32]) {
        mark_differences(&self.rise, &other.rise, rows);
        if aspect == Aspect::Everything {
            for (own, other) in self.paint.0.iter().zip(&other.paint.0) {
                mark_differences(own, other, rows);
            }
        }
    }
}

impl Tile {
    /// From the bottom up.
    pub(crate) fn sublayers(&self) -> impl Iterator<Item = &Sublayer> {
        std::iter::once(&self.under).chain(&self.over)
    }

    pub(crate) fn sublayers_mut(&mut self) -> impl Iterator<Item = &mut Sublayer> {
        std::iter::once(&mut self.under).chain(&mut self.over)
    }

    /// Drops what holds nothing. `None` if that is all of it.
    pub(crate) fn summarised(mut self) -> Option<(Self, Summary)> {
        let sublayers = self.sublayers_mut().map(Sublayer::summarise);
        let mut summary = sublayers.fold(Summary::NOTHING, Summary::upon);
        self.over.retain(|sublayer| !sublayer.is_empty());
        self.holes.take_if(|holes| !holes.contains(&true));
        summary.holes = self.holes.is_some();
        [summary.tinted, summary.wet] = tint::summarise(&mut self.tint);
        summary.over_paths = self.over.len() as u32;
        (summary != Summary::NOTHING).then_some((self, summary))
    }

    /// Takes on what `source` has at these vertices.
    pub(super) fn copy_from(&mut self, source: &Self, vertices: Span) {
        if vertices.count() == VERTICES as u64 {
            return self.clone_from(source);
        }
        self.under.copy_from(&source.under, vertices);
        for index in vertices.iter().map(index_in_tile) {
            write(&mut self.holes, index, read(&source.holes, index));
            write(&mut self.tint, index, read(&source.tint, index));
        }
        for sublayer in &mut self.over {
            sublayer.copy_from(&Sublayer::default(), vertices);
        }
        // No vertex now has sublayers of both tiles, so it is enough that each keeps its own order.
        let mut next = 0;
        for sublayer in &source.over {
            let alike = |own: &Sublayer| own.paths == sublayer.paths;
            match self.over[next..].iter().position(alike) {
                Some(further) => next += further,
                None => self.over.insert(next, Sublayer::on(sublayer.paths.clone())),
            }
            self.over[next].copy_from(sublayer, vertices);
            next += 1;
        }
    }

    /// The vertices at which the two differ, counted from the tile's first.
    pub(super) fn difference(&self, other: &Self, aspect: Aspect) -> Option<Span> {
        let (mut rows, blank) = ([0_u32; SIDE as usize], Sublayer::default());
        (self.under).mark_differences(&other.under, aspect, &mut rows);
        for index in 0..self.over.len().max(other.over.len()) {
            let [a, b] = [self, other].map(|tile| tile.over.get(index).unwrap_or(&blank));
            if a.paths == b.paths {
                a.mark_differences(b, aspect, &mut rows);
            } else {
                a.mark_differences(&blank, aspect, &mut rows);
                b.mark_differences(&blank, aspect, &mut rows);
            }
        }
        mark_differences(&self.holes, &other.holes, &mut rows);
        if aspect == Aspect::Everything {
            mark_differences(&self.tint, &other.tint, &mut rows);
        }
        let columns = rows.iter().fold(0, |all, row| all | row);
        let top = rows.iter().position(|&row| row != 0)?;
        let bottom = rows.iter().rposition(|&row| row != 0)?;
        Some(Span {
            min: I64Vec2::new(columns.trailing_zeros().into(), top as i64),
            max: I64Vec2::new(columns.ilog2().into(), bottom as i64),
        })
    }
}

fn mark_differences<T: Copy + Default + PartialEq>(a: &Plane<T>, b: &Plane<T>, rows: &mut [u32]) {
    if a.as_ref().map(Arc::as_ptr) == b.as_ref().map(Arc::as_ptr) {
        return;
    }
    let blank = [T::default(); VERTICES];
    let [a, b] = [a, b].map(|plane| plane.as_deref().unwrap_or(&blank));
    let pairs = a.chunks(SIDE as usize).zip(b.chunks(SIDE as usize));
    for ((a, b), row) in pairs.zip(rows) {
        for column in 0..SIDE as usize {
            *row |= u32::from(a[column] != b[column]) << column;
        }
    }
}

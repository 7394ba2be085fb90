//! Edits made with a brush: height changes, holes and paint, in the tiles that they touched.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use super::Aspect;
use super::paint::{self, Paint, UNPAINTED};
use super::tile_tree::{Summary, TileTree};
use crate::space::{Area, Bounds, Span, split};

/// Vertices across a tile. Stored data depends on it.
pub(super) const SIDE: i64 = 32;
pub(super) const VERTICES: usize = (SIDE * SIDE) as usize;

/// The most tiles in one layer, which is 16,384 by 16,384 vertices if they lie together.
pub const MAX_SCULPT_TILES: usize = 1 << 18;

/// A path levels and paints over the edits made before it came, but not over those made on it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coat {
    UnderPaths,
    OverPaths,
}

/// One value for each vertex of a tile, or `None` if all are the default.
pub(super) type Plane<T> = Option<Arc<[T; VERTICES]>>;

#[derive(Clone, Default)]
pub(super) struct Tile {
    /// By [`Coat`].
    pub rise: [Plane<f32>; 2],
    pub paint: [Plane<Paint>; 2],
    pub holes: Plane<bool>,
}

pub(super) fn read<T: Copy + Default>(plane: &Plane<T>, index: usize) -> T {
    plane.as_ref().map_or_else(T::default, |all| all[index])
}

/// Copies a shared plane only if the value is new.
pub(super) fn write<T: Copy + Default + PartialEq>(plane: &mut Plane<T>, index: usize, value: T) {
    if read(plane, index) != value {
        let values = plane.get_or_insert_with(|| Arc::new([T::default(); VERTICES]));
        Arc::make_mut(values)[index] = value;
    }
}

#[inline]
pub(super) fn index_in_tile(vertex: I64Vec2) -> usize {
    ((vertex.y & (SIDE - 1)) * SIDE + (vertex.x & (SIDE - 1))) as usize
}

/// Those of `vertices` that lie in a tile.
pub(super) fn part_in_tile(vertices: Span, key: I64Vec2) -> Span {
    let min = key * SIDE;
    vertices.within(Span {
        min,
        max: min + (SIDE - 1),
    })
}

impl Tile {
    /// Drops the planes that hold nothing. `None` if that is all of them.
    pub(super) fn summarised(mut self) -> Option<(Self, Summary)> {
        let mut summary = Summary::NOTHING;
        for plane in &mut self.rise {
            let rise = Bounds::of(plane.iter().flat_map(|all| all.iter().copied()));
            let rise = rise.union(Summary::NOTHING.rise);
            plane.take_if(|_| rise.low == rise.high);
            summary = summary.upon(Summary {
                rise,
                ..Summary::NOTHING
            });
        }
        for plane in &mut self.paint {
            let vertices = plane.iter().flat_map(|all| all.iter());
            let used = vertices.fold(0, |used, &paint| used | u128::from_le_bytes(paint));
            plane.take_if(|_| used == 0);
            summary.painted = summary.painted.max(16 - (used.leading_zeros() / 8) as u8);
        }
        self.holes.take_if(|holes| !holes.contains(&true));
        summary.holes = self.holes.is_some();
        summary.over_paths = self.rise[1].is_some() || self.paint[1].is_some();
        (summary != Summary::NOTHING).then_some((self, summary))
    }

    /// Takes on what `source` has at these vertices.
    pub(super) fn copy_from(&mut self, source: &Self, vertices: Span) {
        if vertices.count() == VERTICES as u64 {
            return self.clone_from(source);
        }
        for index in vertices.iter().map(index_in_tile) {
            for coat in 0..2 {
                write(&mut self.rise[coat], index, read(&source.rise[coat], index));
                let paint = read(&source.paint[coat], index);
                write(&mut self.paint[coat], index, paint);
            }
            write(&mut self.holes, index, read(&source.holes, index));
        }
    }

    /// The vertices at which the two differ, counted from the tile's first.
    fn difference(&self, other: &Self, aspect: Aspect) -> Option<Span> {
        let mut rows = [0_u32; SIDE as usize];
        for coat in 0..2 {
            mark_differences(&self.rise[coat], &other.rise[coat], &mut rows);
            if aspect == Aspect::Everything {
                mark_differences(&self.paint[coat], &other.paint[coat], &mut rows);
            }
        }
        mark_differences(&self.holes, &other.holes, &mut rows);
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

/// A set of edits. A clone costs one pointer and is never changed by later edits.
#[derive(Clone, Debug, PartialEq)]
pub struct Sculpt {
    /// That of the field when the edits were made, so that they stay in place if it changes.
    pub(super) cell_size: f64,
    pub(super) tiles: TileTree<Tile>,
}

impl Default for Sculpt {
    fn default() -> Self {
        Self {
            cell_size: 1.0,
            tiles: TileTree::default(),
        }
    }
}

/// Finds tiles, fastest for vertices that follow one another closely.
struct Cursor<'a> {
    tiles: &'a TileTree<Tile>,
    key: I64Vec2,
    tile: Option<&'a Tile>,
}

impl<'a> Cursor<'a> {
    #[inline]
    fn tile(&mut self, vertex: I64Vec2) -> Option<&'a Tile> {
        let key = vertex >> SIDE.ilog2();
        if key != self.key {
            (self.key, self.tile) = (key, self.tiles.get(key));
        }
        self.tile
    }

    #[inline]
    fn rise(&mut self, coat: Coat, vertex: I64Vec2) -> f32 {
        let plane = |tile: &Tile| read(&tile.rise[coat as usize], index_in_tile(vertex));
        self.tile(vertex).map_or(0.0, plane)
    }
}

#[inline]
pub(super) fn nearest_vertex(cells: DVec2) -> I64Vec2 {
    I64Vec2::new(split(cells.x + 0.5).0, split(cells.y + 0.5).0)
}

impl Sculpt {
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty()
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.count()
    }

    /// Whether more edits can be made on a grid of this size.
    pub fn suits(&self, cell_size: f64) -> bool {
        self.is_empty() || self.cell_size == cell_size
    }

    /// Removes the edits in `area`.
    pub fn clear(&mut self, area: Area) {
        let vertices = area.vertices(self.cell_size);
        for (key, _) in self.tiles.clone().within(vertices.groups(SIDE)) {
            self.change_tile(key, |tile| {
                tile.copy_from(&Tile::default(), part_in_tile(vertices, key));
            });
        }
    }

    pub(super) fn change_tile(&mut self, key: I64Vec2, change: impl FnOnce(&mut Tile)) {
        let mut tile = self.tiles.get(key).cloned().unwrap_or_default();
        change(&mut tile);
        self.tiles.set(key, tile.summarised());
    }

    /// Whether a tile that reaches into `area` has what is `wanted`.
    pub(super) fn any(&self, area: Area, wanted: impl Fn(&Summary) -> bool + Copy) -> bool {
        let side = self.cell_size * SIDE as f64;
        wanted(&self.tiles.summary())
            && (self.tiles).any(area.grown(self.cell_size).squares(side), wanted)
    }

    fn cursor(&self) -> Cursor<'_> {
        Cursor {
            tiles: &self.tiles,
            key: I64Vec2::MAX,
            tile: None,
        }
    }

    /// Calls `found` with the index and the height change of each point that has one.
    pub(super) fn rises(
        &self,
        coat: Coat,
        xs: &[f64],
        zs: &[f64],
        mut found: impl FnMut(usize, f32),
    ) {
        let (mut cursor, scale) = (self.cursor(), self.cell_size.recip());
        for (point, (&x, &z)) in xs.iter().zip(zs).enumerate() {
            let cells = DVec2::new(x, z) * scale;
            let vertex = nearest_vertex(cells);
            // Wide enough for the rounding of a vertex's position at the end of the field.
            let rise = if cells.abs_diff_eq(vertex.as_dvec2(), 1e-3) {
                cursor.rise(coat, vertex)
            } else {
                let ((x, u), (z, v)) = (split(cells.x), split(cells.y));
                let [a, b, c, d] = [(0, 0), (1, 0), (0, 1), (1, 1)].map(|corner| {
                    cursor.rise(coat, I64Vec2::new(x, z).wrapping_add(corner.into()))
                });
                let (near, far) = (a + (b - a) * u as f32, c + (d - c) * u as f32);
                near + (far - near) * v as f32
            };
            if rise != 0.0 {
                found(point, rise);
            }
        }
    }

    /// Calls `found` with the index of each point whose nearest vertex lies in a tile, the tile and
    /// the vertex's index there.
    fn visit(&self, xs: &[f64], zs: &[f64], mut found: impl FnMut(usize, &Tile, usize)) {
        let (mut cursor, scale) = (self.cursor(), self.cell_size.recip());
        for (point, (&x, &z)) in xs.iter().zip(zs).enumerate() {
            let vertex = nearest_vertex(DVec2::new(x, z) * scale);
            if let Some(tile) = cursor.tile(vertex) {
                found(point, tile, index_in_tile(vertex));
            }
        }
    }

    pub(super) fn holes(&self, xs: &[f64], zs: &[f64], mut open: impl FnMut(usize)) {
        self.visit(xs, zs, |point, tile, index| {
            if read(&tile.holes, index) {
                open(point);
            }
        });
    }

    pub(super) fn paint(&self, coat: Coat, xs: &[f64], zs: &[f64], out: &mut [Paint]) {
        self.visit(xs, zs, |point, tile, index| {
            let top = read(&tile.paint[coat as usize], index);
            if top != UNPAINTED {
                paint::cover(&mut out[point], &top);
            }
        });
    }

    /// Adds the areas in which the ground differs from that of `older`.
    pub(super) fn changes_since(&self, older: &Self, aspect: Aspect, areas: &mut Vec<Area>) {
        let blank = Tile::default();
        let cell_size = if self.is_empty() { older } else { self }.cell_size;
        if !older.suits(cell_size) {
            self.changes_since(&Self::default(), aspect, areas);
            return Self::default().changes_since(older, aspect, areas);
        }
        self.tiles.differences(&older.tiles, |key, new, old| {
            let changed = (new.unwrap_or(&blank)).difference(old.unwrap_or(&blank), aspect);
            // The triangles around a vertex move with it.
            areas.extend(changed.map(|span| Area {
                min: (key * SIDE + span.min - 1).as_dvec2() * cell_size,
                max: (key * SIDE + span.max + 1).as_dvec2() * cell_size,
            }));
        });
    }
}

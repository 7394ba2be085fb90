//! Edits made with a brush: height changes, holes, paint and tint, in the tiles that they touched.

pub(super) mod copies;
pub(super) mod packet;
pub(super) mod paint;
pub(super) mod palette;
pub(super) mod paving;
pub(super) mod tile;
pub(super) mod tint;

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use super::edits::summary::Summary;
use super::edits::tile_tree::TileTree;
use super::{Aspect, CopyEdits};
use crate::math::{Area, Span, bilinear, split};
use palette::Palette;
use tile::{SIDE, Sublayer, Tile, index_in_tile, read, vertices_of};

/// The most tiles in one layer, which is 16,384 by 16,384 vertices if they lie together.
pub const MAX_SCULPT_TILES: usize = 1 << 18;

/// A set of edits. A clone costs three pointers and is never changed by later edits.
#[derive(Clone, Debug, PartialEq)]
pub struct Sculpt {
    /// The field's cell size when the edits were made, so that they stay in place if it changes.
    pub(crate) cell_size: f64,
    pub(crate) tiles: TileTree<Tile>,
    pub(crate) palette: Arc<Palette>,
    pub copies: CopyEdits,
}

impl Default for Sculpt {
    fn default() -> Self {
        Self {
            cell_size: 1.0,
            tiles: TileTree::default(),
            palette: Arc::default(),
            copies: CopyEdits::default(),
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
    fn rise(&mut self, vertex: I64Vec2) -> f32 {
        let plane = |tile: &Tile| read(&tile.under.rise, index_in_tile(vertex));
        self.tile(vertex).map_or(0.0, plane)
    }

    #[inline]
    fn over(&mut self, vertex: I64Vec2) -> &'a [Sublayer] {
        self.tile(vertex).map_or(&[], |tile| &tile.over)
    }
}

/// Where a point lies on a sculpt's grid, which need not be that of the field.
enum Place {
    Vertex(I64Vec2),
    /// The corners of its cell, and how far across that it is.
    Between([I64Vec2; 4], [f32; 2]),
}

impl Place {
    #[inline]
    fn of(cells: DVec2) -> Self {
        let vertex = nearest_vertex(cells);
        // Wide enough for the rounding of a vertex's position at the end of the field.
        if cells.abs_diff_eq(vertex.as_dvec2(), 1e-3) {
            return Self::Vertex(vertex);
        }
        let ((x, u), (z, v)) = (split(cells.x), split(cells.y));
        let corners = [(0, 0), (1, 0), (0, 1), (1, 1)];
        let corners = corners.map(|corner| I64Vec2::new(x, z).wrapping_add(corner.into()));
        Self::Between(corners, [u as f32, v as f32])
    }
}

#[inline]
pub(crate) fn nearest_vertex(cells: DVec2) -> I64Vec2 {
    I64Vec2::new(split(cells.x + 0.5).0, split(cells.y + 0.5).0)
}

impl Sculpt {
    pub fn is_empty(&self) -> bool {
        self.tiles.is_empty() && self.copies.is_empty()
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.count()
    }

    /// Whether more edits can be made on a grid of this size.
    pub fn suits(&self, cell_size: f64) -> bool {
        self.tiles.is_empty() || self.cell_size == cell_size
    }

    /// The vertices that shape the ground in `area`: those in it, and the next ones all round.
    fn vertices_under(&self, area: Area) -> Span {
        match area.min.cmple(area.max).all() {
            true => Span {
                min: (area.min / self.cell_size).floor().as_i64vec2(),
                max: (area.max / self.cell_size).ceil().as_i64vec2(),
            },
            false => area.vertices(self.cell_size),
        }
    }

    /// Removes the edits that shape the ground in `area`, and those of the copies there.
    pub fn clear(&mut self, area: Area) {
        self.copies.forget(area, |_| true);
        self.clear_vertices(self.vertices_under(area));
    }

    fn clear_vertices(&mut self, vertices: Span) {
        for (key, _) in self.tiles.clone().within(vertices.groups(SIDE)) {
            self.change_tile(key, |tile| {
                tile.copy_from(&Tile::default(), vertices.within(vertices_of(key)));
            });
        }
    }

    /// The tiles that have what is `wanted`.
    pub(crate) fn tiles_with(&self, wanted: impl Fn(&Summary) -> bool) -> Vec<(I64Vec2, &Tile)> {
        self.tiles.select(|_, summary| wanted(summary))
    }

    /// All the ground that changes with these vertices, as the triangles around each move with it.
    fn area_around(&self, vertices: Span) -> Area {
        Area {
            min: (vertices.min - 1).as_dvec2() * self.cell_size,
            max: (vertices.max + 1).as_dvec2() * self.cell_size,
        }
    }

    pub(crate) fn change_tile(&mut self, key: I64Vec2, change: impl FnOnce(&mut Tile)) {
        let mut tile = self.tiles.get(key).cloned().unwrap_or_default();
        change(&mut tile);
        self.tiles.set(key, tile.summarised());
    }

    /// Whether a tile that reaches into `area` has what is `wanted`.
    pub(crate) fn any(&self, area: Area, wanted: impl Fn(&Summary) -> bool + Copy) -> bool {
        wanted(&self.tiles.summary()) && self.tiles.any(self.keys_under(area), wanted)
    }

    /// The keys of the tiles that samples in `area` may read.
    pub(crate) fn keys_under(&self, area: Area) -> Span {
        area.grown(self.cell_size)
            .squares(self.cell_size * SIDE as f64)
    }

    fn cursor(&self) -> Cursor<'_> {
        Cursor {
            tiles: &self.tiles,
            key: I64Vec2::MAX,
            tile: None,
        }
    }

    /// Calls `found` with the index and the height change under all paths of each point that has one.
    pub(crate) fn rises(&self, xs: &[f64], zs: &[f64], mut found: impl FnMut(usize, f32)) {
        let (mut cursor, scale) = (self.cursor(), self.cell_size.recip());
        for (point, (&x, &z)) in xs.iter().zip(zs).enumerate() {
            let rise = match Place::of(DVec2::new(x, z) * scale) {
                Place::Vertex(vertex) => cursor.rise(vertex),
                Place::Between(corners, way) => bilinear(corners.map(|it| cursor.rise(it)), way),
            };
            if rise != 0.0 {
                found(point, rise);
            }
        }
    }

    /// Like [`Self::rises`] for each sublayer on paths, whose names `found` is given too.
    pub(crate) fn rises_on_paths(
        &self,
        xs: &[f64],
        zs: &[f64],
        mut found: impl FnMut(usize, f32, &[u64]),
    ) {
        let (mut cursor, scale) = (self.cursor(), self.cell_size.recip());
        let mut sublayers: Vec<(&[u64], [f32; 4])> = Vec::new();
        for (point, (&x, &z)) in xs.iter().zip(zs).enumerate() {
            let mut offer = |rise: f32, paths: &[u64]| {
                if rise != 0.0 {
                    found(point, rise, paths);
                }
            };
            match Place::of(DVec2::new(x, z) * scale) {
                Place::Vertex(vertex) => {
                    for sublayer in cursor.over(vertex) {
                        offer(read(&sublayer.rise, index_in_tile(vertex)), &sublayer.paths);
                    }
                }
                Place::Between(corners, way) => {
                    // The corners may lie in different tiles.
                    for (corner, vertex) in corners.into_iter().enumerate() {
                        for sublayer in cursor.over(vertex) {
                            let known = sublayers.iter().position(|it| it.0 == sublayer.paths);
                            let at = known.unwrap_or_else(|| {
                                sublayers.push((&sublayer.paths, [0.0; 4]));
                                sublayers.len() - 1
                            });
                            sublayers[at].1[corner] += read(&sublayer.rise, index_in_tile(vertex));
                        }
                    }
                    for (paths, rises) in sublayers.drain(..) {
                        offer(bilinear(rises, way), paths);
                    }
                }
            }
        }
    }

    /// Calls `found` with the index of each point whose nearest vertex lies in a tile, the tile and
    /// the vertex's index there.
    pub(crate) fn visit(&self, xs: &[f64], zs: &[f64], mut found: impl FnMut(usize, &Tile, usize)) {
        let (mut cursor, scale) = (self.cursor(), self.cell_size.recip());
        for (point, (&x, &z)) in xs.iter().zip(zs).enumerate() {
            let vertex = nearest_vertex(DVec2::new(x, z) * scale);
            if let Some(tile) = cursor.tile(vertex) {
                found(point, tile, index_in_tile(vertex));
            }
        }
    }

    pub(crate) fn holes(&self, xs: &[f64], zs: &[f64], mut open: impl FnMut(usize)) {
        self.visit(xs, zs, |point, tile, index| {
            if read(&tile.holes, index) {
                open(point);
            }
        });
    }

    /// Adds the areas in which the ground differs from that of `older`.
    pub(crate) fn changes_since(&self, older: &Self, aspect: Aspect, areas: &mut Vec<Area>) {
        let blank = Tile::default();
        let grid = if self.tiles.is_empty() { older } else { self };
        if !older.suits(grid.cell_size) {
            self.changes_since(&Self::default(), aspect, areas);
            return Self::default().changes_since(older, aspect, areas);
        }
        self.tiles.differences(&older.tiles, |key, new, old| {
            let changed = (new.unwrap_or(&blank)).difference(old.unwrap_or(&blank), aspect);
            areas.extend(changed.map(|span| {
                let [min, max] = [span.min, span.max].map(|it| key * SIDE + it);
                grid.area_around(Span { min, max })
            }));
        });
        if aspect == Aspect::Everything {
            let moved = self.slots_moved_since(older);
            let tiles = self.tiles_with(|it| it.painted & moved != 0).into_iter();
            areas.extend(tiles.map(|(key, _)| self.area_around(vertices_of(key))));
        }
    }
}

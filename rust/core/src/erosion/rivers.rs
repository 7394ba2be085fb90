//! The valleys and rivers of each tile, and the way to those near a point.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};

use super::course::Courses;
use super::drainage::Drainage;
use super::frame::nearest_whole;
use super::{CHANNEL_REACH, Eroder};
use crate::math::{Area, Span};
use crate::water::Reach;

/// Cells across a tile of the drainage, and across one of rivers.
const BASIN_TILE: i64 = 64;
const TILE: i64 = 16;
/// No reach, with all that it shapes, lies farther from its node's unbent place, in cells.
pub(super) const OVERHANG: i64 = 5;
/// Squares across a cell, each of which has a bit that says whether a channel is near.
const SQUARES: i64 = 8;

/// Distances to water are known up to this, in metres.
pub const MAX_WATER_DISTANCE: f32 = 100.0;

pub(super) struct BasinTile {
    drainage: Drainage,
    /// The axes of those that start in this tile, dry ones too.
    valleys: Vec<(Area, Arc<Reach>)>,
}

/// For each cell, the reaches within `MAX_WATER_DISTANCE`, and the squares that each one's channel shapes.
pub(super) type RiverTile = Vec<Vec<(Arc<Reach>, u64)>>;

/// The reaches near a point.
pub struct Nearby<'a> {
    reaches: std::slice::Iter<'a, (Arc<Reach>, u64)>,
    /// The bit of the point's square, if only channels count.
    square: Option<u64>,
}

impl<'a> Iterator for Nearby<'a> {
    type Item = &'a Arc<Reach>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let is_near = |it: &&(Arc<Reach>, u64)| self.square.is_none_or(|square| it.1 & square != 0);
        self.reaches.find(is_near).map(|it| &it.0)
    }
}

impl Eroder<'_> {
    fn basin_tile(&self, key: I64Vec2) -> BasinTile {
        let own = Span::group(key, BASIN_TILE);
        // A course also looks at those that it meets, and they at the neighbours of their nodes.
        let drainage = self.drainage(own.grown(OVERHANG + 4));
        let courses = Courses::new(
            *self,
            &drainage,
            self.least_river().min(self.least_valley()),
        );
        let valleys = own.iter().filter_map(|place| courses.valley(place));
        let valleys = valleys.map(|it| (it.area(0.0), Arc::new(it))).collect();
        BasinTile { drainage, valleys }
    }

    fn river_tile(&self, key: I64Vec2) -> RiverTile {
        let (own, cell) = (Span::group(key, TILE), self.erosion.lattice_cell());
        let key = own.groups(BASIN_TILE).min;
        let basin = self.tiles.basins.get_or_make(key, || self.basin_tile(key));
        let courses = Courses::new(*self, &basin.drainage, self.least_river());
        let mut tile = vec![Vec::new(); own.count() as usize];
        let area = Area {
            min: own.min.as_dvec2() * cell,
            max: (own.max + 1).as_dvec2() * cell,
        };
        let may_reach = |it: &I64Vec2| {
            courses
                .area(*it)
                .grown(MAX_WATER_DISTANCE.into())
                .overlaps(area)
        };
        for reach in own
            .grown(OVERHANG)
            .iter()
            .filter(may_reach)
            .filter_map(|it| courses.reach(it))
            .map(Arc::new)
        {
            for at in reach
                .area(MAX_WATER_DISTANCE)
                .squares(cell)
                .within(own)
                .iter()
            {
                tile[own.index_of(at)].push((reach.clone(), 0));
            }
            for area in reach.areas(CHANNEL_REACH) {
                let squares = area.squares(cell / SQUARES as f64);
                for at in squares.groups(SQUARES).within(own).iter() {
                    let inside = Span::group(at, SQUARES);
                    let bits = squares
                        .within(inside)
                        .iter()
                        .map(|it| 1 << inside.index_of(it));
                    if let Some((_, squares)) = tile[own.index_of(at)].last_mut() {
                        *squares |= bits.sum::<u64>();
                    }
                }
            }
        }
        tile
    }

    /// The axes of the valleys and lakes that reach into `area`.
    pub(super) fn valleys(&self, area: Area) -> Vec<Arc<Reach>> {
        let cells = area.squares(self.erosion.lattice_cell()).grown(OVERHANG);
        let keys = cells.groups(BASIN_TILE).iter();
        let tiles = (self.tiles.basins).get_or_make_all(keys, |key| self.basin_tile(key));
        let valleys = tiles.iter().flat_map(|(_, tile)| &tile.valleys);
        Vec::from_iter(
            valleys
                .filter(|it| it.0.overlaps(area))
                .map(|it| it.1.clone()),
        )
    }

    /// The rivers and lakes that reach into `area`, each once.
    pub fn reaches(&self, area: Area) -> Vec<Arc<Reach>> {
        let cells = area.squares(self.erosion.lattice_cell());
        let keys = cells.groups(TILE).iter().filter(|_| self.has_rivers());
        let mut found = Vec::new();
        for (key, tile) in (self.tiles.rivers).get_or_make_all(keys, |key| self.river_tile(key)) {
            for (row, _) in Span::group(key, TILE).rows_shared_with(cells) {
                found.extend(tile[row].iter().flatten().map(|it| it.0.clone()));
            }
        }
        found.sort_by_key(|it| it.origin.to_array().map(f64::to_bits));
        found.dedup_by_key(|it| it.origin);
        found
    }

    fn has_rivers(&self) -> bool {
        self.erosion.river_density > 0.0
    }

    /// Calls `found` with each point's index and the reaches near it: at least those within `margin`.
    #[inline]
    pub fn visit_reaches(
        &self,
        xs: &[f64],
        zs: &[f64],
        margin: f32,
        mut found: impl FnMut(usize, DVec2, Nearby),
    ) {
        if !self.has_rivers() {
            return;
        }
        let per_metre = SQUARES as f64 / self.erosion.lattice_cell();
        let mut last: Option<(I64Vec2, Arc<RiverTile>)> = None;
        for (index, (&x, &z)) in xs.iter().zip(zs).enumerate() {
            let square = I64Vec2::new(
                nearest_whole(x * per_metre - 0.5).0,
                nearest_whole(z * per_metre - 0.5).0,
            );
            let (cell, key) = (
                square >> SQUARES.ilog2(),
                square >> (SQUARES * TILE).ilog2(),
            );
            last.take_if(|it| it.0 != key);
            let (_, tile) = last.get_or_insert_with(|| {
                (
                    key,
                    self.tiles.rivers.get_or_make(key, || self.river_tile(key)),
                )
            });
            let reaches = &tile[Span::group(key, TILE).index_of(cell)];
            if !reaches.is_empty() {
                let square = (margin <= CHANNEL_REACH)
                    .then(|| 1 << Span::group(cell, SQUARES).index_of(square));
                found(
                    index,
                    DVec2::new(x, z),
                    Nearby {
                        reaches: reaches.iter(),
                        square,
                    },
                );
            }
        }
    }
}

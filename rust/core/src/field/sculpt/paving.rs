//! Which paths an edit lies on. It names them, so that every other path counts as a later one.

use glam::I64Vec2;

use super::tile::{Sublayer, Tile, index_in_tile, vertices_of};
use crate::field::{Edits, Features, Field, Grid, Path, Sculpt, UNNAMED};
use crate::math::Area;

/// The paths under a brush.
pub(crate) struct Paving<'a> {
    /// Which vertices lie on one or on its shoulder, row by row.
    pub paved: Vec<bool>,
    paths: Vec<&'a Path>,
}

impl Field {
    /// `None` if no path reaches a vertex of `grid`.
    pub(crate) fn paving(&self, grid: Grid) -> Option<Paving<'_>> {
        if !self.edits.paths.any(self.grid_area(grid), |_| true) {
            return None;
        }
        let mut paths: Vec<&Path> = Vec::new();
        let paved = self.map_grid(grid, false, |xs, zs, out| {
            (self.edits.paths).each_path(xs, zs, |index, point, path, pieces| {
                if path.reaches(pieces, point) {
                    out[index] = true;
                    if !paths.iter().any(|&it| std::ptr::eq(it, path)) {
                        paths.push(path);
                    }
                }
            });
        });
        (!paths.is_empty()).then_some(Paving { paved, paths })
    }
}

impl Paving<'_> {
    /// Makes sure that the last sublayer of `tile` names these paths.
    pub(crate) fn prepare(&self, tile: &mut Tile) {
        let last = tile.over.last().filter(|it| !it.paths.contains(&UNNAMED));
        let older = last.map_or(&[][..], |sublayer| &sublayer.paths);
        if !self.paths.iter().all(|path| path.is_among(older)) {
            // With the last sublayer's paths, so that a tile gains a sublayer only when it gains a path.
            let names = self.paths.iter().flat_map(|path| path.names);
            let sublayer = Sublayer::on(names.chain(older.iter().copied()).collect());
            tile.over.push(sublayer);
        }
    }
}

impl Sculpt {
    /// Adds the names that `paths` have now, by which another run or machine can know them.
    pub fn name_paths(&mut self, paths: &Features) {
        if paths.is_empty() {
            return;
        }
        for (key, tile) in self.clone().tiles_with(|it| it.over_paths > 0) {
            let area = self.area_around(vertices_of(key));
            let named = |sublayer: &Sublayer| {
                let own = paths
                    .paths_near(area)
                    .filter(|it| it.is_among(&sublayer.paths));
                let mut names: Vec<u64> = own.flat_map(|path| path.names).collect();
                let is_known = sublayer.paths.contains(&UNNAMED)
                    && self.off_their_paths(key, sublayer, paths).next().is_none();
                names.extend((sublayer.paths.iter()).filter(|&&it| it != UNNAMED || !is_known));
                Sublayer::on(names).paths
            };
            let names: Vec<Vec<u64>> = tile.over.iter().map(named).collect();
            if !names
                .iter()
                .eq(tile.over.iter().map(|sublayer| &sublayer.paths))
            {
                self.change_tile(key, |tile| {
                    (tile.over.iter_mut().zip(names))
                        .for_each(|(sublayer, names)| sublayer.paths = names);
                });
            }
        }
    }

    /// The places at which `sublayer` has an edit but none of the paths that it names lies.
    fn off_their_paths(
        &self,
        key: I64Vec2,
        sublayer: &Sublayer,
        paths: &Features,
    ) -> impl Iterator<Item = glam::DVec2> {
        let edited =
            (vertices_of(key).iter()).filter(|&it| sublayer.has_edit_at(index_in_tile(it)));
        edited
            .map(|it| it.as_dvec2() * self.cell_size)
            .filter(|at| {
                let mut reached = false;
                paths.each_path(&[at.x], &[at.y], |_, point, path, pieces| {
                    reached =
                        reached || path.is_among(&sublayer.paths) && path.reaches(pieces, point);
                });
                !reached
            })
    }

    /// The sublayers on paths in the tiles that `area` reaches into.
    fn sublayers_in(&self, area: Area) -> impl Iterator<Item = (I64Vec2, &Sublayer)> {
        let keys = self.vertices_under(area).groups(super::tile::SIDE);
        let tiles = (self.tiles).select(|own, it| it.over_paths > 0 && own.overlaps(keys));
        (tiles.into_iter())
            .flat_map(|(key, tile)| tile.over.iter().map(move |sublayer| (key, sublayer)))
    }

    /// Whether any edit refers to a path by this name.
    pub fn uses_name(&self, name: u64) -> bool {
        (self.sublayers_in(Area::EVERYWHERE)).any(|(_, sublayer)| sublayer.paths.contains(&name))
    }
}

impl Edits {
    /// Whether there are edits that do not say which path they were made on.
    pub fn has_unnamed_paths(&self) -> bool {
        self.sculpts().any(|it| it.tiles.summary().unnamed_paths)
    }

    /// Whether `path` reaches an edit that names no path, at a place where none of `others` can be
    /// the one that the edit was made on.
    pub fn is_missing(&self, path: &Path, others: &Features) -> bool {
        let Some(area) = path.pieces().iter().copied().reduce(Area::union) else {
            return false;
        };
        self.sculpts().any(|sculpt| {
            let mut sublayers = sculpt.sublayers_in(area);
            sublayers.any(|(key, sublayer)| {
                let tile = sculpt.area_around(vertices_of(key));
                let near = (0..).zip(path.pieces()).filter(|it| it.1.overlaps(tile));
                let pieces: Vec<u32> = near.map(|it| it.0).collect();
                sublayer.paths.contains(&UNNAMED)
                    && !pieces.is_empty()
                    && (sculpt.off_their_paths(key, sublayer, others))
                        .any(|at| path.reaches(&pieces, at))
            })
        })
    }
}

//! All of a field's water: the sea, erosion's rivers and lakes, and paths that carry some.

use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::layers::site::Site;
use super::layers::stack::Samples;
use super::{Field, Grid, Layer, Path};
use crate::math::{Area, in_reach};
use crate::water::{Kind, Nearest, Reach, Surface, surface_at};

/// Water that lies above the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Water {
    pub level: f32,
    pub depth: f32,
    /// Metres a second along X and Z.
    pub flow: Vec2,
}

impl Field {
    pub fn has_water(&self) -> bool {
        self.layers.sea_level().is_some() || self.has_rivers()
    }

    pub fn has_rivers(&self) -> bool {
        self.layers.iter().any(Layer::has_rivers) || self.edits.paths.summary().water
    }

    /// `None` on dry land.
    pub fn water(&self, position: DVec2) -> Option<Water> {
        let Surface { level, flow } = self.water_surface(position)?;
        let depth = level - self.closed_height(position);
        (depth > 0.0).then_some(Water { level, depth, flow })
    }

    /// The highest water that would lie at a position if the ground were low enough.
    pub fn water_surface(&self, position: DVec2) -> Option<Surface> {
        let mut surface = [None];
        if in_reach(position) {
            self.water_surfaces(&[position.x], &[position.y], &mut surface);
        }
        surface[0]
    }

    /// [`Self::water_surface`] for many points.
    pub fn water_surfaces(&self, xs: &[f64], zs: &[f64], out: &mut [Option<Surface>]) {
        out.fill(self.layers.sea_level().map(Surface::still));
        let mut offer = |index: usize, found: Option<Surface>, lift: f32| {
            let found = found.map(|it| Surface {
                level: it.level + lift,
                ..it
            });
            // A river's mouth lies at the sea's level, but for rounding.
            let is_higher =
                |new: &Surface| out[index].is_none_or(|old| new.level + 1e-3 >= old.level);
            out[index] = found.filter(is_higher).or(out[index]);
        };
        self.top(&Samples::default()).each_eroder(|eroder, lift| {
            eroder.visit_reaches(xs, zs, 0.0, |index, point, reaches| {
                offer(index, surface_at(reaches, point), lift);
            });
        });
        let paths = &self.edits.paths;
        if !paths.is_empty() && paths.any(Area::of_points(xs, zs), |it| it.water) {
            paths.each_path(xs, zs, |index, point, path, pieces| {
                let reaches = pieces
                    .iter()
                    .filter_map(|&it| path.reaches_of_water().get(it as usize));
                offer(index, surface_at(reaches, point), 0.0);
            });
        }
    }

    /// [`Self::sample_solid_grid`] with NaN also under more than `depth` of water.
    pub fn sample_dry_grid(&self, grid: Grid, depth: f32) -> Vec<f32> {
        self.map_grid(grid, 0.0, |xs, zs, out| {
            self.sample_solid(xs, zs, out);
            self.drop_submerged(xs, zs, depth, out.iter_mut());
        })
    }

    /// Makes NaN of the ground's `heights` at those points that lie under more than `depth` of water.
    pub fn drop_submerged<'a>(
        &self,
        xs: &[f64],
        zs: &[f64],
        depth: f32,
        heights: impl Iterator<Item = &'a mut f32>,
    ) {
        if depth.is_finite() && self.has_water() {
            let mut surfaces = vec![None; xs.len()];
            self.water_surfaces(xs, zs, &mut surfaces);
            for (height, surface) in heights.zip(surfaces) {
                if surface.is_some_and(|it| it.level > *height + depth) {
                    *height = f32::NAN;
                }
            }
        }
    }

    /// The rivers and lakes that may reach into `area`, each with how far it is lifted.
    pub fn reaches(&self, area: Area) -> Vec<(Arc<Reach>, f32)> {
        let mut found = Vec::from_iter(self.drawn_reaches(area).map(|it| (it.clone(), 0.0)));
        self.top(&Samples::default()).each_eroder(|eroder, lift| {
            found.extend(eroder.reaches(area).into_iter().map(|it| (it, lift)));
        });
        found
    }

    /// The rivers of paths that reach into `area`.
    fn drawn_reaches(&self, area: Area) -> impl Iterator<Item = &Arc<Reach>> {
        let mut paths = Vec::<&Path>::new();
        if self.edits.paths.any(area, |it| it.water) {
            for path in self.edits.paths.paths_near(area) {
                if !path.reaches_of_water().is_empty()
                    && !paths.iter().any(|&it| std::ptr::eq(it, path))
                {
                    paths.push(path);
                }
            }
        }
        let reaches = paths.into_iter().flat_map(Path::reaches_of_water);
        reaches.filter(move |it| it.area(it.overlap).overlaps(area))
    }

    /// Where rivers and lakes may differ from those of `older`.
    pub fn water_changes_since(&self, older: &Self) -> Vec<Area> {
        if self.cell_size != older.cell_size {
            return vec![Area::EVERYWHERE];
        }
        let mut areas = Vec::from_iter(self.layers.changes_since(&older.layers, self.cell_size));
        self.edits
            .paths
            .changes_since(&older.edits.paths, &mut areas);
        areas
    }
}

impl Site<'_> {
    /// Calls `found` with the index of each point, each reach within `margin` of it, and its lift.
    pub fn visit_waters(&self, margin: f32, mut found: impl FnMut(usize, Kind, Nearest, f32)) {
        let (xs, zs) = (self.xs, self.zs);
        let mut try_reach = |index: usize, reach: &Reach, lift: f32| {
            if let Some(near) = reach.nearest(DVec2::new(xs[index], zs[index]), margin) {
                found(index, reach.kind, near, lift);
            }
        };
        self.layers().each_eroder(|eroder, lift| {
            let spacing = self.layers().spacing;
            if eroder.shows_channels(spacing) || spacing <= margin.into() {
                eroder.visit_reaches(xs, zs, margin, |index, _, reaches| {
                    reaches.for_each(|it| try_reach(index, it, lift));
                });
            }
        });
        let area = Area::of_points(xs, zs).grown(margin.into());
        for reach in self
            .finished()
            .into_iter()
            .flat_map(|it| it.drawn_reaches(area))
        {
            (0..xs.len()).for_each(|index| try_reach(index, reach, 0.0));
        }
    }

    /// The metres to water, up to `limit`. Lakes and the sea have no outline but the ground's, so the
    /// way to their shores is estimated from its slope over `radius` cells.
    pub fn water_distances(&self, radius: i64, limit: f32, counts_sea: bool, out: &mut [f32]) {
        const SLOPES: [f32; 2] = [0.03, 2.0];
        out.fill(limit);
        let sea = self.layers().stack.sea_level.filter(|_| counts_sea);
        let of_sea = |level: f32| (0..out.len()).map(move |it| (it, level, 0.0));
        let mut shores = Vec::from_iter(sea.into_iter().flat_map(of_sea));
        self.visit_waters(limit, |index, kind, near, lift| match kind {
            Kind::River => out[index] = out[index].min(near.beyond.max(0.0)),
            Kind::Lake => shores.push((index, near.at.level + lift, near.beyond.max(0.0))),
        });
        // Slopes take four more samples, so only where they can matter.
        let mut slopes = None;
        for (index, level, least) in shores {
            let above = self.heights()[index] - level;
            if above <= 0.0 {
                out[index] = out[index].min(least);
            } else if above < limit * SLOPES[1] {
                let slopes = slopes.get_or_insert_with(|| {
                    let mut slopes = vec![0.0; out.len()];
                    self.map_gradients(radius, &mut slopes, |it| Vec2::from(it).length());
                    slopes
                });
                out[index] =
                    out[index].min((above / slopes[index].clamp(SLOPES[0], SLOPES[1])).max(least));
            }
        }
    }
}

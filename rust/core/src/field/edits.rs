//! What people have done to the generated ground, and the order in which it counts: stamps, then
//! brush edits, then pads and paths, then the brush edits that were made on one of those, as far as
//! no later one covers them.

use glam::DVec2;

use super::features::Form;
use super::paint::{Paint, UNPAINTED};
use super::summary::Summary;
use super::{Aspect, BATCH, Below, Blend, Features, Field, Grid, Mask, Sculpt, toward};
use crate::math::Area;
use crate::memo::Digest;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits {
    pub sculpts: Vec<SculptLayer>,
    pub stamps: Features,
    /// With the pads.
    pub paths: Features,
    /// Makes heights and rays pass over the holes, for tools that must point at one.
    pub holes_closed: bool,
    /// Makes heights pass over what brushes have done to them.
    pub rises_ignored: bool,
    /// The same for what was done on a path or a pad alone.
    pub rises_on_paths_ignored: bool,
}

/// The blend and the mask act on the height changes, where there are any.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SculptLayer {
    pub sculpt: Sculpt,
    pub blend: Blend,
    pub mask: Option<Mask>,
}

impl SculptLayer {
    pub(super) fn rises_in(&self, area: Area) -> bool {
        self.sculpt.any(area, |it| it.rise.low < it.rise.high)
    }

    fn apply(&self, ground: Below, xs: &[f64], zs: &[f64], heights: &mut [f32]) {
        let Some(mask) = &self.mask else {
            return self.sculpt.rises(xs, zs, |point, rise| {
                heights[point] = self.blend.of(heights[point], rise);
            });
        };
        let weights = &mut [0.0; BATCH][..heights.len()];
        mask.over(&ground.site(xs, zs), weights);
        self.sculpt.rises(xs, zs, |point, rise| {
            let below = heights[point];
            heights[point] = toward(below, self.blend.of(below, rise), weights[point]);
        });
    }
}

/// Holds all the points.
pub(super) fn area_of(xs: &[f64], zs: &[f64]) -> Area {
    let range = |values: &[f64]| {
        values
            .iter()
            .fold((f64::MAX, f64::MIN), |(low, high), &it| {
                (
                    if it < low { it } else { low },
                    if it > high { it } else { high },
                )
            })
    };
    let (x, z) = (range(xs), range(zs));
    Area {
        min: DVec2::new(x.0, z.0),
        max: DVec2::new(x.1, z.1),
    }
}

impl Edits {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.sculpts.is_empty() && self.stamps.is_empty() && self.paths.is_empty()
    }

    /// Leaves the ground that a path is laid on: with pads, and with no path and no hole.
    pub fn lift_paths(&mut self) {
        (self.paths, self.holes_closed) = (self.paths.pads(), true);
    }

    pub(super) fn sculpts(&self) -> impl Iterator<Item = &Sculpt> {
        self.sculpts.iter().map(|layer| &layer.sculpt)
    }

    /// Adds all that the heights and holes in `area` depend on, and little that lies elsewhere.
    pub(super) fn add_version_in(&self, area: Area, digest: &mut Digest) {
        // Names each, so that a new one is not forgotten.
        let Self {
            sculpts,
            stamps,
            paths,
            holes_closed,
            rises_ignored,
            rises_on_paths_ignored,
        } = self;
        let flags = [holes_closed, rises_ignored, rises_on_paths_ignored];
        digest.add(flags.iter().fold(0, |bits, &&it| bits << 1 | u64::from(it)));
        stamps.add_version_in(area, digest);
        paths.add_version_in(area, digest);
        for SculptLayer {
            sculpt,
            blend,
            mask,
        } in sculpts
        {
            let before = *digest;
            (sculpt.tiles).outline(sculpt.keys_under(area), &mut |_, it| {
                digest.add(it.number())
            });
            if *digest != before {
                digest.add(sculpt.cell_size.to_bits());
                digest.add(*blend as u64);
                digest.add(mask.as_ref().map_or(0, |it| it.version().number()));
            }
        }
    }

    /// Changes at most `BATCH` heights.
    pub(super) fn apply(&self, ground: Below, xs: &[f64], zs: &[f64], heights: &mut [f32]) {
        let area = area_of(xs, zs);
        if self.stamps.any(area, |_| true) {
            self.stamps.visit(xs, zs, |index, point, part| {
                if let Form::Stamp(stamp) = &part.feature.form {
                    heights[index] = stamp.over(point, heights[index]);
                }
            });
        }
        if self.rises_ignored {
            return self.apply_paths(area, xs, zs, heights);
        }
        for layer in self.sculpts.iter().filter(|layer| layer.rises_in(area)) {
            layer.apply(ground, xs, zs, heights);
        }
        if !self.rises_on_paths_ignored
            && self
                .sculpts()
                .any(|it| it.any(area, |it| it.over_paths > 0))
        {
            self.apply_paths_and_sublayers(ground, area, xs, zs, heights);
        } else {
            self.apply_paths(area, xs, zs, heights);
        }
    }

    #[inline]
    pub(super) fn apply_paths(&self, area: Area, xs: &[f64], zs: &[f64], heights: &mut [f32]) {
        if self.paths.any(area, |_| true) {
            self.paths.lay(xs, zs, heights, |_| true);
        }
    }

    /// Makes the heights at hole vertices NaN.
    #[inline]
    pub(super) fn open_holes(&self, xs: &[f64], zs: &[f64], heights: &mut [f32]) {
        for sculpt in self.sculpts().filter(|_| !self.holes_closed) {
            if sculpt.tiles.summary().holes && sculpt.any(area_of(xs, zs), |it| it.holes) {
                sculpt.holes(xs, zs, |point| heights[point] = f32::NAN);
            }
        }
    }

    pub(super) fn changes_since(&self, older: &Self, aspect: Aspect, cell_size: f64) -> Vec<Area> {
        let mut areas = Vec::new();
        self.stamps.changes_since(&older.stamps, &mut areas);
        self.paths.changes_since(&older.paths, &mut areas);
        // The triangles around a vertex move with it.
        areas.iter_mut().for_each(|it| *it = it.grown(cell_size));
        let none = SculptLayer::default();
        for index in 0..self.sculpts.len().max(older.sculpts.len()) {
            let [new, old] = [self, older].map(|it| it.sculpts.get(index).unwrap_or(&none));
            if aspect == Aspect::Everything {
                (new.sculpt.copies).changes_since(&old.sculpt.copies, &mut areas);
            }
            if (new.blend, &new.mask) == (old.blend, &old.mask) {
                new.sculpt.changes_since(&old.sculpt, aspect, &mut areas);
            } else {
                new.sculpt.changes_since(&none.sculpt, aspect, &mut areas);
                old.sculpt.changes_since(&none.sculpt, aspect, &mut areas);
            }
        }
        joined(areas)
    }
}

/// Joins neighbours in the list that overlap and fill most of their common rectangle.
fn joined(areas: Vec<Area>) -> Vec<Area> {
    let size = |area: Area| (area.max - area.min).element_product();
    // Each with the size of its parts, or a slanting road would grow into one great square.
    let mut kept: Vec<(Area, f64)> = Vec::new();
    for mut area in areas {
        let mut filled = size(area);
        while let Some(last) = kept.pop_if(|&mut (last, parts)| {
            last.overlaps(area) && size(last.union(area)) <= 1.3 * (parts + filled)
        }) {
            (area, filled) = (area.union(last.0), filled + last.1);
        }
        kept.push((area, filled));
    }
    kept.into_iter().map(|(area, _)| area).collect()
}

impl Field {
    /// [`Self::sample_grid`] with NaN at hole vertices. One opens the six triangles around it.
    pub fn sample_solid_grid(&self, grid: Grid) -> Vec<f32> {
        self.map_grid(grid, 0.0, |xs, zs, out| self.sample_solid(xs, zs, out))
    }

    /// [`Self::sample`] with NaN where the nearest vertex is a hole.
    #[inline]
    pub(super) fn sample_solid(&self, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        self.sample(xs, zs, out);
        self.edits.open_holes(xs, zs, out);
    }

    /// Which vertices of `grid` are holes, row by row. `None` if none is.
    pub fn holes(&self, grid: Grid) -> Option<Vec<bool>> {
        let area = self.grid_area(grid);
        let holed = || (self.edits.sculpts()).filter(|sculpt| sculpt.any(area, |it| it.holes));
        holed().next()?;
        let holes = self.map_grid(grid, false, |xs, zs, out| {
            holed().for_each(|sculpt| sculpt.holes(xs, zs, |point| out[point] = true));
        });
        holes.contains(&true).then_some(holes)
    }

    /// False if there is no hole in `area`. It samples nothing, so a hole nearby may count.
    pub fn may_have_holes_in(&self, area: Area) -> bool {
        (self.edits.sculpts()).any(|sculpt| sculpt.any(area, |it| it.holes))
    }

    /// Whether there is a hole anywhere.
    pub fn has_holes(&self) -> bool {
        self.edits.summary().holes
    }

    /// One more than the highest ground layer that is painted anywhere, or 0.
    pub fn painted_layers(&self) -> usize {
        (u32::BITS - self.painted_set().leading_zeros()) as usize
    }

    /// A bit for each ground layer that is painted anywhere.
    pub fn painted_set(&self) -> u32 {
        let brushed = self.edits.sculpts().map(Sculpt::painted_layers);
        brushed.fold(self.edits.summary().painted, |all, it| all | it)
    }

    /// The paint of brushes and paths at the vertex nearest to each point.
    pub fn sample_paint(&self, xs: &[f64], zs: &[f64], out: &mut [Paint]) {
        out.fill(UNPAINTED);
        let points = xs.chunks(BATCH).zip(zs.chunks(BATCH));
        for ((xs, zs), out) in points.zip(out.chunks_mut(BATCH)) {
            if !self.may_be_painted(area_of(xs, zs).grown(self.cell_size)) {
                continue;
            }
            let snapped = |values: &[f64]| {
                let mut snapped = [0.0; BATCH];
                for (snapped, value) in snapped.iter_mut().zip(values) {
                    let vertex = crate::math::split(value / self.cell_size + 0.5).0;
                    *snapped = vertex as f64 * self.cell_size;
                }
                snapped
            };
            let (xs, zs) = (&snapped(xs)[..out.len()], &snapped(zs)[..out.len()]);
            self.edits.paint(xs, zs, out);
        }
    }

    /// The paint of `grid`, row by row. `None` if it has none.
    pub fn paint_grid(&self, grid: Grid) -> Option<Vec<Paint>> {
        if !self.may_be_painted(self.grid_area(grid)) {
            return None;
        }
        let paint = self.map_grid(grid, UNPAINTED, |xs, zs, out| {
            self.sample_paint(xs, zs, out);
        });
        paint.iter().any(|it| *it != UNPAINTED).then_some(paint)
    }

    pub(super) fn may_be_painted(&self, area: Area) -> bool {
        let painted = |summary: &Summary| summary.painted > 0;
        self.edits.paths.any(area, painted) || self.edits.sculpts().any(|it| it.any(area, painted))
    }

    /// How much paths have cleared the plants at each point, from 0 to 1.
    pub fn clearing(&self, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        out.fill(0.0);
        let paths = &self.edits.paths;
        if !paths.is_empty() && paths.any(area_of(xs, zs), |it| it.clears) {
            paths.each_path(xs, zs, |index, point, path, pieces| {
                out[index] = out[index].max(path.clearing(pieces, point));
            });
        }
    }

    pub(super) fn grid_area(&self, grid: Grid) -> Area {
        let size = glam::I64Vec2::new(grid.columns as i64, grid.rows as i64);
        Area {
            min: self.position(grid.first),
            max: self.position(grid.first + (size - 1) * grid.stride),
        }
    }
}

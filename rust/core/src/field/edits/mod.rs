//! What people have done to the generated ground, and the order in which it counts: stamps, then
//! brush edits, then pads and paths, then the brush edits that were made on one of those, as far as
//! no later one covers them.

pub(super) mod features;
mod holes;
mod painting;
pub(super) mod stamp;
mod sublayers;
pub(super) mod summary;
pub(super) mod tile_tree;

use super::{Aspect, BATCH, Below, Blend, Features, Field, Mask, Sculpt, toward};
use crate::math::Area;
use crate::memo::Digest;
use features::Form;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits {
    pub sculpts: Vec<SculptLayer>,
    pub stamps: Features,
    /// Paths and pads.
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
    pub(crate) fn rises_in(&self, area: Area) -> bool {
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

impl Edits {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.sculpts.is_empty() && self.stamps.is_empty() && self.paths.is_empty()
    }

    /// Leaves the ground that a path is laid on: with pads, and with no path and no hole.
    pub fn lift_paths(&mut self) {
        (self.paths, self.holes_closed) = (self.paths.pads(), true);
    }

    pub(crate) fn sculpts(&self) -> impl Iterator<Item = &Sculpt> {
        self.sculpts.iter().map(|layer| &layer.sculpt)
    }

    /// Adds all that the heights and holes in `area` depend on, and little that lies elsewhere.
    pub(crate) fn add_version_in(&self, area: Area, digest: &mut Digest) {
        // Destructured, so that a new field cannot be forgotten.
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
    pub(crate) fn apply(&self, ground: Below, xs: &[f64], zs: &[f64], heights: &mut [f32]) {
        let area = Area::of_points(xs, zs);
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
    fn apply_paths(&self, area: Area, xs: &[f64], zs: &[f64], heights: &mut [f32]) {
        if self.paths.any(area, |_| true) {
            self.paths.lay(xs, zs, heights, |_| true);
        }
    }

    pub(crate) fn changes_since(&self, older: &Self, aspect: Aspect, cell_size: f64) -> Vec<Area> {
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
    // Each keeps the summed size of its parts. Otherwise a slanting road would become one great square.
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
    /// How much paths have cleared the plants at each point, from 0 to 1.
    pub fn clearing(&self, xs: &[f64], zs: &[f64], out: &mut [f32]) {
        out.fill(0.0);
        let paths = &self.edits.paths;
        if !paths.is_empty() && paths.any(Area::of_points(xs, zs), |it| it.clears) {
            paths.each_path(xs, zs, |index, point, path, pieces| {
                out[index] = out[index].max(path.clearing(pieces, point));
            });
        }
    }
}

//! How paths and the edits around them in time lie on one another.

use glam::DVec2;

use crate::field::sculpt::paint::{self, Paint, UNPAINTED};
use crate::field::{BATCH, Below, Edits, toward};
use crate::math::Area;

impl Edits {
    /// Changes at most `BATCH` heights.
    pub(super) fn apply_paths_and_sublayers(
        &self,
        ground: Below,
        area: Area,
        xs: &[f64],
        zs: &[f64],
        heights: &mut [f32],
    ) {
        // For each point, its height under the paths and what sublayers have added to it so far.
        let mut history = [[0.0; 2]; BATCH];
        (history.iter_mut().zip(&*heights)).for_each(|(it, &height)| it[0] = height);
        self.apply_paths(area, xs, zs, heights);
        for layer in self.sculpts.iter().filter(|layer| layer.rises_in(area)) {
            let weights = &mut [1.0; BATCH][..heights.len()];
            if let Some(mask) = &layer.mask {
                mask.over(&ground.site(xs, zs), weights);
            }
            layer.sculpt.rises_on_paths(xs, zs, |index, rise, paths| {
                let edit = |below| toward(below, layer.blend.of(below, rise), weights[index]);
                let (point, before) = (DVec2::new(xs[index], zs[index]), heights[index]);
                let left = self.left_by_later_paths(point, paths, history[index], edit);
                let whole = edit(before);
                heights[index] = left.map_or(whole, |left| {
                    (before + left).clamp(before.min(whole), before.max(whole))
                });
                history[index][1] += whole - before;
            });
        }
    }

    /// How much of an edit on the paths called `names` the others leave. `None` if none reaches it.
    fn left_by_later_paths(
        &self,
        point: DVec2,
        names: &[u64],
        [height, added]: [f32; 2],
        edit: impl Fn(f32) -> f32,
    ) -> Option<f32> {
        let (xs, zs) = (&[point.x], &[point.y]);
        let mut reached = false;
        self.paths.each_path(xs, zs, |_, _, path, pieces| {
            reached |= !path.is_among(names) && path.reaches(pieces, point);
        });
        let over = |own: bool, below: f32| {
            let mut height = [below];
            (self.paths).lay(xs, zs, &mut height, |it| it.is_among(names) == own);
            height[0]
        };
        reached.then(|| {
            let height = over(true, height) + added;
            over(false, edit(height)) - over(false, height)
        })
    }

    /// Lays the paint of brushes and paths on `out`, for points that are vertices of the field.
    pub(crate) fn paint(&self, xs: &[f64], zs: &[f64], out: &mut [Paint]) {
        let painted = || self.sculpts().filter(|it| it.has_paint());
        for sculpt in painted() {
            sculpt.visit(xs, zs, |point, tile, index| {
                let top = tile.under.paint.get(index);
                if top != UNPAINTED {
                    paint::cover(&mut out[point], &sculpt.palette.by_layer(top));
                }
            });
        }
        self.paths.paint(xs, zs, out);
        for sculpt in painted().filter(|it| it.tiles.summary().over_paths > 0) {
            sculpt.visit(xs, zs, |point, tile, index| {
                for sublayer in tile
                    .over
                    .iter()
                    .filter(|it| it.paint.get(index) != UNPAINTED)
                {
                    let mut top = sculpt.palette.by_layer(sublayer.paint.get(index));
                    (self.paths).each_path(&[xs[point]], &[zs[point]], |_, at, path, pieces| {
                        if !path.is_among(&sublayer.paths)
                            && let Some(amount) = path.coat(pieces, at)
                        {
                            paint::mix(&mut top, None, amount);
                        }
                    });
                    paint::cover(&mut out[point], &top);
                }
            });
        }
    }
}

//! The copies that are near enough to be meshes, gathered around the viewers.
//!
//! Chunks would cost a draw call for each kind and level in each, and hold many copies that are out
//! of a level's range. These batches hold few more than show, and are made again as a viewer moves.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::{BAND, Batch, Chunks, Form, Plant, RANKS, Rules};
use crate::field::Field;
use crate::math::Area;
use crate::orthographic::Eye;

/// A form that ends sooner is one batch, as every part of it would reach the camera.
const LEAST_SPLIT: f32 = 45.0;

/// What the near batches are made for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Near {
    pub viewers: Vec<DVec3>,
    /// They are right for viewers within this distance of those.
    pub margin: f64,
    /// The ids of copies that are drawn otherwise.
    pub left_out: FxHashSet<i64>,
}

impl Near {
    /// The farthest that a near form shows. `None` if there is none.
    pub fn reach(forms: &[Form]) -> Option<f32> {
        let ends = forms.iter().filter(|it| it.is_near).map(|it| it.range[1]);
        ends.reduce(f32::max).map(|it| it * (1.0 + BAND))
    }

    /// The nearest places to `viewers` for which the batches are right.
    pub fn clamp(&self, viewers: &[DVec3]) -> Vec<DVec3> {
        let clamp = |(index, &own): (usize, &DVec3)| match viewers.get(index) {
            Some(&now) if now.distance(own) <= self.margin => now,
            Some(&now) => own.move_towards(now, self.margin),
            None => own,
        };
        self.viewers.iter().enumerate().map(clamp).collect()
    }

    /// The ground that is read around each viewer.
    pub fn areas(&self, chunks: &Chunks, forms: &[Form]) -> Vec<Area> {
        let reach = Self::reach(forms).unwrap_or(0.0);
        let reach = match chunks.spread {
            Some(spread) if spread.distance > reach => return Vec::new(),
            Some(spread) => spread.radius + reach - spread.distance,
            None => reach,
        };
        let around = |it: &DVec3| Area::around(it.xz(), f64::from(reach) + self.margin);
        self.viewers.iter().map(around).collect()
    }

    pub fn fill(
        &self,
        chunks: &Chunks,
        rules: &Rules,
        field: &Field,
        forms: &[Form],
    ) -> Vec<Batch> {
        let (areas, margin) = (self.areas(chunks, forms), self.margin as f32);
        let eye = Eye {
            position: glam::Vec3::ZERO,
            spread: chunks.spread,
        };
        // Each with its nearest viewer, and its distance from that one.
        let mut plants: Vec<(Plant, usize, f32)> = Vec::new();
        for (index, &area) in areas.iter().enumerate() {
            let is_new = |at: DVec2| !areas[..index].iter().any(|it| it.has(at));
            let placed = rules.place_where(field, area, RANKS, is_new).into_iter();
            plants.extend(
                placed
                    .filter(|it| !self.left_out.contains(&it.id))
                    .filter_map(|plant| {
                        let away = self
                            .viewers
                            .iter()
                            .map(|it| eye.distance((plant.position - it).as_vec3()));
                        let (viewer, away) = away.enumerate().min_by(|a, b| a.1.total_cmp(&b.1))?;
                        Some((plant, viewer, away))
                    }),
            );
        }
        plants.sort_by_key(|it| it.0.rank);
        let mut batches = Vec::new();
        for (index, form) in forms.iter().enumerate().filter(|it| it.1.is_near) {
            let mut cells = BTreeMap::<_, Vec<&Plant>>::new();
            for (plant, viewer, away) in &plants {
                if form.draws(plant) && form.shows_between(away - margin, away + margin) {
                    let offset = (plant.position - self.viewers[*viewer]).xz();
                    cells
                        .entry((viewer, cell(form, offset)))
                        .or_default()
                        .push(plant);
                }
            }
            let of = |plants| {
                Batch::of(
                    (index, form),
                    plants,
                    &chunks.vanishing,
                    chunks.radius as f32,
                )
            };
            batches.extend(cells.into_values().flat_map(of));
        }
        batches
    }
}

/// Three by three, so that the cells behind the camera are culled. The engine also picks a level of
/// an imported mesh by the distance to a batch's box.
fn cell(form: &Form, offset: DVec2) -> [i8; 2] {
    match form.is_shadow || form.range[1] < LEAST_SPLIT {
        true => [0; 2],
        false => (3.0 * offset / f64::from(form.range[1]))
            .to_array()
            .map(|it| (it as i8).signum()),
    }
}

//! Where plants stand: a pure function of the rules, the ground and a position.
//!
//! A server and its clients must agree, so placement uses only arithmetic that IEEE 754 fixes.

mod chunks;
mod footprint;
mod footprint_set;
mod pace;
mod pattern;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use glam::{DVec2, DVec3, FloatExt, Mat3, Vec2, Vec3, Vec3Swizzles};

pub use chunks::{Batch, ChunkKey, Chunks, Fade, Format, growth};
pub use footprint::Footprint;
pub use footprint_set::Footprints;
pub use pace::Pace;
pub use pattern::RANKS;

use crate::field::{Field, Mask};
use crate::ground::{Cover, Filter, Placement};
use crate::math::{Area, smoothstep, unit};
use crate::noise::{Noise, NoiseSettings};
use pattern::Point;

/// One of the things that a scatter chooses from.
#[derive(Clone, Debug, PartialEq)]
pub struct Kind {
    pub weight: f32,
    /// Its own rotation and scale.
    pub basis: Mat3,
}

/// Another scatter, whose plants this one keeps away from.
#[derive(Clone, PartialEq)]
pub struct AvoidedScatter {
    pub rules: Arc<Rules>,
    /// The radius that each of its kinds takes up at scale 1.
    pub radii: Vec<f32>,
    pub margin: f64,
}

impl AvoidedScatter {
    /// What it adds to [`Rules::effort`].
    pub fn effort(&self, area: Area) -> f64 {
        self.rules.effort(area.grown(self.reach()))
    }

    fn reach(&self) -> f64 {
        let widest = self.radii.iter().copied().fold(0.0, f32::max);
        f64::from(widest * self.rules.scale[1]) + self.margin.max(0.0)
    }
}

/// A terrain's cover, which is compared by its identity rather than by its splat map's pixels.
#[derive(Clone, Default)]
pub struct SharedCover(pub Arc<Cover>);

impl PartialEq for SharedCover {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.rules.is_empty() && other.0.rules.is_empty()
    }
}

#[derive(Clone, PartialEq)]
pub struct Rules {
    pub seed: u64,
    /// Plants to a square metre where nothing thins them.
    pub density: f64,
    /// The lowest and highest allowed, as are `heights` and `scale`. In degrees.
    pub slopes: [f64; 2],
    pub heights: [f32; 2],
    pub scale: [f32; 2],
    /// From upright (0) to square on the ground (1).
    pub align: f32,
    pub random_yaw: bool,
    pub avoids_water: bool,
    /// Metres above the ground at scale 1.
    pub lift: f32,
    /// How bare the ground between clumps is, from 0 to 1.
    pub clumping: f32,
    pub clump_size: f64,
    /// The share of plants that grow.
    pub mask: Option<Mask>,
    pub cover: SharedCover,
    /// The share of this layer in `cover` is the share of plants that grow.
    pub ground_layer: Option<usize>,
    pub exclusions: Footprints,
    pub avoided: Vec<AvoidedScatter>,
    pub kinds: Vec<Kind>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            seed: 0,
            density: 1.0,
            slopes: [0.0, 90.0],
            heights: [f32::MIN, f32::MAX],
            scale: [1.0, 1.0],
            align: 0.0,
            random_yaw: true,
            avoids_water: true,
            lift: 0.0,
            clumping: 0.0,
            clump_size: 10.0,
            mask: None,
            cover: SharedCover::default(),
            ground_layer: None,
            exclusions: Footprints::default(),
            avoided: Vec::new(),
            kinds: vec![Kind {
                weight: 1.0,
                basis: Mat3::IDENTITY,
            }],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plant {
    pub position: DVec3,
    /// Includes `scale` and the kind's own basis.
    pub basis: Mat3,
    pub scale: f32,
    /// The ground's.
    pub normal: Vec3,
    /// From 0 to 1, for a shader to tell plants apart.
    pub random: f32,
    pub kind: u16,
    /// The ground layer that shows most under it.
    pub layer: u8,
    /// Plants of low rank are seen from farther away.
    pub rank: u16,
}

impl Rules {
    /// The plants below rank `ranks` in `area`, without its upper edges.
    pub fn place(&self, field: &Field, area: Area, ranks: usize) -> Vec<Plant> {
        let total_weight: f32 = self.kinds.iter().map(|kind| kind.weight).sum();
        if total_weight <= 0.0 {
            return Vec::new();
        }
        let mut points = pattern::points(self.seed, self.density, area, ranks);
        self.exclude(field, area, &mut points);
        let chances = self.thin(field, &mut points);
        let mut ground = vec![(0.0, Vec3::Y); points.len()];
        field.heights_and_normals(|index| points[index].position, &mut ground);
        let (cover, (xs, zs)) = (&*self.cover.0, coordinates(&points));
        let placement = Placement::new(cover, field, &xs, &zs, self.filter());
        if self.avoids_water {
            field.drop_submerged(&xs, &zs, 0.0, ground.iter_mut().map(|it| &mut it.0));
        }

        // Rounding to f32 hides the last digit, in which systems' cosines differ.
        let [flattest, steepest] = self.slopes.map(|slope| slope.to_radians().cos() as f32);
        let mut plants = Vec::with_capacity(points.len());
        for (index, (point, (height, normal))) in points.iter().zip(ground).enumerate() {
            // NaN, a hole or water, is in no range.
            if !(self.heights[0]..=self.heights[1]).contains(&height)
                || !(steepest..=flattest).contains(&normal.y)
            {
                continue;
            }
            let shares = placement.weights(index, height, normal);
            let chance = chances[index] * self.ground_layer.map_or(1.0, |layer| shares[layer]);
            if unit(point.bits, 0) < chance {
                plants.push(Plant {
                    layer: cover.strongest(&shares) as u8,
                    ..self.plant(point, chance, height, normal, total_weight)
                });
            }
        }
        plants
    }

    /// Scenes without masks were planted with the coarser filter, and their plants must stay.
    fn filter(&self) -> Filter {
        match self.cover.0.masked_layers().next() {
            Some(_) => Filter::Linear,
            None => Filter::Nearest,
        }
    }

    /// About how many points [`Self::place`] would look at, to refuse an absurd area.
    pub fn effort(&self, area: Area) -> f64 {
        let square = (RANKS as f64 / self.density.max(1e-30)).sqrt();
        let own = ((area.max - area.min) / square + 1.0).element_product() * RANKS as f64;
        own + self.avoided.iter().map(|it| it.effort(area)).sum::<f64>()
    }

    fn exclude(&self, field: &Field, area: Area, points: &mut Vec<Point>) {
        let mut footprints = self.exclusions.near(area);
        for scatter in &self.avoided {
            let plants = scatter
                .rules
                .place(field, area.grown(scatter.reach()), RANKS);
            footprints.extend(plants.iter().map(|plant| {
                let radius = f64::from(scatter.radii[usize::from(plant.kind)] * plant.scale);
                Footprint::disc(plant.position.xz(), radius + scatter.margin)
            }));
        }
        footprint::remove_covered(&footprints, area, points);
    }

    /// Drops points by chance, and gives the chance that each of the others had.
    fn thin(&self, field: &Field, points: &mut Vec<Point>) -> Vec<f32> {
        let (xs, zs) = coordinates(points);
        let (mut chances, mut values) = (vec![1.0_f32; xs.len()], vec![0.0; xs.len()]);
        let mut weigh = |values: &[f32], share: &dyn Fn(f32) -> f32| {
            for (chance, &value) in chances.iter_mut().zip(values) {
                *chance *= share(value);
            }
        };
        if self.clumping > 0.0 {
            let settings = NoiseSettings {
                seed: self.seed as i32,
                frequency: 0.4,
                fractal_octaves: 2,
                ..NoiseSettings::default()
            };
            Noise::new(settings, 1.0 / self.clump_size).sample(&xs, &zs, &mut values);
            weigh(&values, &|noise| {
                1.0.lerp(smoothstep(-0.1, 0.25, noise), self.clumping)
            });
        }
        if let Some(mask) = &self.mask {
            mask.sample(field, &xs, &zs, &mut values);
            weigh(&values, &|share| share);
        }
        field.clearing(&xs, &zs, &mut values);
        weigh(&values, &|cleared| 1.0 - cleared);
        let mut kept = 0;
        for index in 0..points.len() {
            (points[kept], chances[kept]) = (points[index], chances[index]);
            kept += usize::from(unit(points[index].bits, 0) < chances[index]);
        }
        points.truncate(kept);
        chances
    }

    #[inline]
    fn plant(&self, point: &Point, chance: f32, height: f32, normal: Vec3, weights: f32) -> Plant {
        let mut left = unit(point.bits, 1) * weights;
        let chosen = self.kinds.iter().position(|kind| {
            left -= kind.weight;
            left < 0.0
        });
        let kind = chosen.unwrap_or(self.kinds.len() - 1);
        // Plants are smaller where they are sparse, which softens the edge of a clump.
        let size = unit(point.bits, 2) * (0.4 + 0.6 * chance);
        let scale = self.scale[0].lerp(self.scale[1], size);
        let facing = match self.random_yaw {
            true => direction(unit(point.bits, 3)),
            false => Vec2::X,
        };
        let up = Vec3::Y.lerp(normal, self.align).normalize();
        let back = Vec3::new(facing.x, 0.0, facing.y).cross(up).normalize();
        let DVec2 { x, y: z } = point.position;
        Plant {
            position: DVec3::new(x, f64::from(height + self.lift * scale), z),
            basis: Mat3::from_cols(up.cross(back), up, back) * scale * self.kinds[kind].basis,
            scale,
            normal,
            random: unit(point.bits, 4),
            kind: kind as u16,
            layer: 0,
            rank: point.rank,
        }
    }

    /// Where the plants differ from those of `older`, given where the ground has changed.
    pub fn changes_since(&self, older: &Self, ground: &[Area], cell_size: f64) -> Vec<Area> {
        let reach = self.reach(cell_size);
        let mut changes: Vec<Area> = ground.iter().map(|area| area.grown(reach)).collect();
        if self == older {
            return changes;
        }
        if self.without_exclusions() != older.without_exclusions() {
            return vec![Area::EVERYWHERE];
        }
        changes.extend(self.exclusion_changes(older));
        changes
    }

    fn without_exclusions(&self) -> Self {
        let mut rules = self.clone();
        rules.exclusions = Footprints::default();
        for scatter in &mut rules.avoided {
            scatter.rules = Arc::new(scatter.rules.without_exclusions());
        }
        rules
    }

    /// Also of the scatters that it avoids: grass grows back where a tree was felled.
    fn exclusion_changes(&self, older: &Self) -> Vec<Area> {
        let mut changes = self.exclusions.changes_since(&older.exclusions);
        for (scatter, was) in self.avoided.iter().zip(&older.avoided) {
            let areas = scatter.rules.exclusion_changes(&was.rules);
            changes.extend(areas.iter().map(|area| area.grown(scatter.reach())));
        }
        changes
    }

    /// How far a change of the ground can act, through masks and the plants of other scatters.
    fn reach(&self, cell_size: f64) -> f64 {
        let mask = self.mask.as_ref().map_or(0.0, |mask| mask.reach(cell_size));
        let cover = self.cover.0.reach(cell_size, self.filter());
        let avoided = (self.avoided.iter()).map(|it| it.reach() + it.rules.reach(cell_size));
        avoided.fold(mask.max(cover), f64::max)
    }
}

fn coordinates(points: &[Point]) -> (Vec<f64>, Vec<f64>) {
    points
        .iter()
        .map(|it| (it.position.x, it.position.y))
        .unzip()
}

/// A direction that goes round nearly evenly with `turn`, without the system's sine.
fn direction(turn: f32) -> Vec2 {
    let (sign, half) = match turn < 0.5 {
        true => (1.0, turn * 4.0 - 1.0),
        false => (-1.0, turn * 4.0 - 3.0),
    };
    let tangent = half * (0.78 + 0.22 * half * half);
    Vec2::new(1.0 - tangent * tangent, 2.0 * tangent) * (sign / (1.0 + tangent * tangent))
}

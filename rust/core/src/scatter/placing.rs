//! From the points of the pattern to the plants that grow on them.

use glam::{DVec2, DVec3, FloatExt, Mat3, Vec2, Vec3, Vec3Swizzles};

use super::pattern::{self, Point};
use super::{Footprint, Plant, RANKS, Rules, footprint};
use crate::field::Field;
use crate::ground::Placement;
use crate::math::{Area, coordinates, smoothstep, unit};
use crate::noise::{Noise, NoiseSettings};

/// What the rules make of the ground at a point.
pub(super) struct Site {
    /// Of the point among those that were judged.
    pub index: usize,
    /// The share of plants that grow there.
    pub chance: f32,
    height: f32,
    normal: Vec3,
    layer: u8,
}

impl Rules {
    /// The plants below rank `ranks` in `area`, without its upper edges.
    pub fn place(&self, field: &Field, area: Area, ranks: usize) -> Vec<Plant> {
        self.place_where(field, area, ranks, |_| true)
    }

    /// Like [`Self::place`], at the `wanted` positions only.
    pub fn place_where(
        &self,
        field: &Field,
        area: Area,
        ranks: usize,
        wanted: impl Fn(DVec2) -> bool,
    ) -> Vec<Plant> {
        let mut plants = self.generated(field, area, ranks, &wanted);
        plants.extend(
            self.added(field, area)
                .filter(|it| wanted(it.position.xz())),
        );
        plants
    }

    /// Like [`Self::place_where`], without the added ones.
    pub(super) fn generated(
        &self,
        field: &Field,
        area: Area,
        ranks: usize,
        wanted: impl Fn(DVec2) -> bool,
    ) -> Vec<Plant> {
        let mut points = pattern::points(self.seed, self.density, area, ranks);
        let removed = self.removed(field, area);
        points.retain(|it| wanted(it.position));
        if !removed.is_empty() {
            points.retain(|it| !removed.contains(&it.id));
        }
        self.grow(field, area, points)
    }

    /// `area` holds the points.
    pub(super) fn grow(&self, field: &Field, area: Area, mut points: Vec<Point>) -> Vec<Plant> {
        let total_weight: f32 = self.kinds.iter().map(|kind| kind.weight).sum();
        if total_weight <= 0.0 || points.is_empty() {
            return Vec::new();
        }
        self.exclude(field, area, &mut points);
        let grow = |points: &[Point], judged: &Field, rides: bool| {
            let mut sites = self.sites(judged, points, |it| unit(it.bits, 0));
            if rides {
                let mut ground = vec![(0.0, Vec3::Y); sites.len()];
                field.heights_and_normals(|at| points[sites[at].index].position, &mut ground);
                (sites.iter_mut().zip(ground)).for_each(|(it, now)| (it.height, it.normal) = now);
            }
            let plant = |site: &Site| {
                let point = &points[site.index];
                self.plant(point, self.kind(point, total_weight), site)
            };
            Vec::from_iter(sites.iter().map(plant))
        };
        let Some(unsculpted) = self.unsculpted(field, area) else {
            return grow(&points, field, false);
        };
        let rides = |point: &Point| self.kinds[self.kind(point, total_weight)].rides;
        let (riders, others): (Vec<_>, Vec<_>) = points.into_iter().partition(rides);
        let mut plants = [
            grow(&riders, &unsculpted, true),
            grow(&others, field, false),
        ]
        .concat();
        // Back into the order of the points, which is square by square.
        let square = |it: &Plant| pattern::square(self.density, it.position.xz());
        plants.sort_by_key(|it| (square(it).y, square(it).x, it.rank));
        plants
    }

    /// The ground that riders are judged by, if it differs from `field` for those in `area`.
    pub(super) fn unsculpted(&self, field: &Field, area: Area) -> Option<Field> {
        let read = area.grown(self.reach(field.cell_size) + field.cell_size);
        self.kinds
            .iter()
            .find(|it| it.rides)
            .and_then(|_| field.unsculpted(read))
    }

    /// The points at which a plant has more than their `threshold` of a chance.
    pub(super) fn sites(
        &self,
        field: &Field,
        points: &[Point],
        threshold: impl Fn(&Point) -> f32,
    ) -> Vec<Site> {
        let chances = self.chances(field, points).into_iter().enumerate();
        let kept = Vec::from_iter(chances.filter(|&(at, chance)| threshold(&points[at]) < chance));
        let position = |at: usize| points[kept[at].0].position;
        let mut ground = vec![(0.0, Vec3::Y); kept.len()];
        field.heights_and_normals(position, &mut ground);
        let (cover, (xs, zs)) = (&*self.cover.0, coordinates((0..kept.len()).map(position)));
        let placement = Placement::new(cover, field, &xs, &zs, self.filter());
        if self.avoids_water {
            field.drop_submerged(&xs, &zs, 0.0, ground.iter_mut().map(|it| &mut it.0));
        }

        let [flattest, steepest] = self
            .slopes
            .map(|slope| libm::cos(slope.to_radians()) as f32);
        let mut sites = Vec::with_capacity(kept.len());
        for (at, (&(index, chance), (height, normal))) in kept.iter().zip(ground).enumerate() {
            // NaN, a hole or water, is in no range.
            if !(self.heights[0]..=self.heights[1]).contains(&height)
                || !(steepest..=flattest).contains(&normal.y)
            {
                continue;
            }
            let shares = placement.weights(at, height, normal);
            let chance = chance * self.ground_layer.map_or(1.0, |layer| shares[layer]);
            if threshold(&points[index]) < chance {
                // Plants that stray across a biome's border keep the colour of their own ground.
                let own = self.ground_layer.filter(|&it| cover.biome_of(it).is_some());
                let layer = own.unwrap_or_else(|| cover.strongest(&shares)) as u8;
                sites.push(Site {
                    index,
                    chance,
                    height,
                    normal,
                    layer,
                });
            }
        }
        sites
    }

    pub(super) fn exclude(&self, field: &Field, area: Area, points: &mut Vec<Point>) {
        let mut footprints = self.exclusions.near(area);
        for scatter in &self.avoided {
            let (rules, area) = (&scatter.rules, area.grown(scatter.reach()));
            // A removed copy keeps its room, or felling a tree would make another plant appear.
            let points = pattern::points(rules.seed, rules.density, area, RANKS);
            let plants = rules.grow(field, area, points).into_iter();
            // An added one may be larger than the reach allows for.
            let scale = |plant: &Plant| plant.scale.min(rules.scale[0].max(rules.scale[1]));
            footprints.extend(plants.chain(rules.added(field, area)).map(|plant| {
                let radius = f64::from(scatter.radii[usize::from(plant.kind)] * scale(&plant));
                Footprint::disc(plant.position.xz(), radius + scatter.margin)
            }));
        }
        footprint::remove_covered(&footprints, area, points);
    }

    /// What clumps, the mask and paths leave of each point's chance.
    fn chances(&self, field: &Field, points: &[Point]) -> Vec<f32> {
        let (xs, zs) = coordinates(points.iter().map(|it| it.position));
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
        chances
    }

    #[inline]
    pub(super) fn kind(&self, point: &Point, total_weight: f32) -> usize {
        let mut left = unit(point.bits, 1) * total_weight;
        let chosen = self.kinds.iter().position(|kind| {
            left -= kind.weight;
            left < 0.0
        });
        chosen.unwrap_or(self.kinds.len() - 1)
    }

    /// The plant of a point at which nothing thins them.
    pub(super) fn posed(&self, point: &Point, kind: usize, height: f32, normal: Vec3) -> Plant {
        let site = Site {
            index: 0,
            chance: 1.0,
            height,
            normal,
            layer: 0,
        };
        self.plant(point, kind, &site)
    }

    #[inline]
    fn plant(&self, point: &Point, kind: usize, site: &Site) -> Plant {
        let &Site {
            chance,
            height,
            normal,
            layer,
            ..
        } = site;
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
            id: point.id,
            position: DVec3::new(x, f64::from(height + self.lift * scale), z),
            basis: Mat3::from_cols(up.cross(back), up, back) * scale * self.kinds[kind].basis,
            scale,
            lean: up.xz().length(),
            normal,
            random: unit(point.bits, 4),
            kind: kind as u16,
            layer,
            rank: point.rank,
        }
    }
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

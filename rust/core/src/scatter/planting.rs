//! The brushes that plant and erase copies.

use glam::{DVec2, I64Vec2, Vec3, Vec3Swizzles};
use rustc_hash::FxHashMap;

use super::id::NO_ID;
use super::named::{AddError, FreeIds};
use super::pattern::{self, Point};
use super::{RANKS, Rules};
use crate::field::{BrushError, CopyChanges, CopyEdit, Field, Tip, check_disc, check_number};
use crate::math::{Area, coordinates, mix_bits, square_under, unit};

/// Closer copies would pass the limit of one tile.
const MIN_SPACING: f64 = 0.25;
/// The most that one use may plant, and the most generated ones that it may look at.
const MAX_PLANTED: f64 = 250_000.0;
const MAX_EFFORT: f64 = 2e6;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PlantingError {
    #[error(transparent)]
    Brush(#[from] BrushError),
    #[error(transparent)]
    Add(#[from] AddError),
    #[error("the brush would cover over {0} copies, which is the limit. Use a smaller radius")]
    TooMany(f64),
}

#[derive(Clone, Copy)]
pub struct PlantBrush<'a> {
    pub center: DVec2,
    pub radius: f64,
    /// The share of the copies that it acts on.
    pub strength: f64,
    /// A kind, which stands for all variants of its child. `None` is any.
    pub kind: Option<usize>,
    pub tip: &'a Tip,
}

impl PlantBrush<'_> {
    /// The falloffs for a tip that sets none.
    pub const PLANTING_FALLOFF: f32 = 0.5;
    pub const ERASING_FALLOFF: f32 = 0.0;

    fn area(&self, field: &Field) -> Result<Area, BrushError> {
        check_disc(self.center, self.radius, field.cell_size)?;
        check_number("strength", self.strength, 0.0, 1.0)?;
        Ok(Area::around(self.center, self.radius * self.tip.reach()))
    }

    /// Keeps a share of `items`, each of which has a place and random bits.
    fn pick<T>(
        &self,
        field: &Field,
        falloff: f32,
        items: &mut Vec<T>,
        read: impl Fn(&T) -> (DVec2, u64),
    ) {
        let places = Vec::from_iter(items.iter().map(|it| read(it).0));
        let weights = (self.tip).weights(field, (self.center, self.radius), falloff, &places);
        let mut chances = weights.into_iter().map(|it| it * self.strength as f32);
        items.retain(|it| Some(unit(read(it).1, 0)) < chances.next());
    }
}

/// Places, by squares as wide as the room that each keeps.
struct Crowd {
    spacing: f64,
    squares: FxHashMap<I64Vec2, Vec<DVec2>>,
}

impl Crowd {
    fn add(&mut self, at: DVec2) {
        let square = square_under(at, self.spacing);
        self.squares.entry(square).or_default().push(at);
    }

    fn has_room(&self, at: DVec2) -> bool {
        let near = Area::around(at, self.spacing).squares(self.spacing).iter();
        let mut others = near.filter_map(|it| self.squares.get(&it)).flatten();
        others.all(|it| it.distance(at) >= self.spacing)
    }
}

impl Rules {
    /// Adds copies that lie `spacing` from one another and from those that stand. Of the rules it
    /// keeps only those that avoid something: water, paths and exclusions. Its places are fixed in
    /// the field, so going over them again adds nothing.
    pub fn planting(
        &self,
        field: &Field,
        brush: PlantBrush,
        spacing: f64,
    ) -> Result<CopyChanges, PlantingError> {
        let area = brush.area(field)?;
        check_number("spacing", spacing, MIN_SPACING, 1000.0)?;
        if ((area.max - area.min) / spacing).element_product() > MAX_PLANTED {
            return Err(PlantingError::TooMany(MAX_PLANTED));
        }
        let mut crowd = Crowd {
            spacing,
            squares: FxHashMap::default(),
        };
        let standing = self.standing(field, area.grown(spacing))?;
        standing.iter().for_each(|it| crowd.add(it.0.position));
        // Each scatter and child has its own places, so that thin plantings of several can be mixed.
        let child = brush.kind.map_or(0, |it| self.kinds[it].source.index + 1);
        let seed = mix_bits(self.seed ^ self.name) ^ u64::from(child);
        let mut points = pattern::points(seed, (spacing * spacing).recip(), area, RANKS);
        points.retain(|it| crowd.has_room(it.position));
        let read = |it: &Point| (it.position, it.bits);
        brush.pick(field, PlantBrush::PLANTING_FALLOFF, &mut points, read);
        self.exclude(field, area, &mut points);

        let mut ground = vec![(0.0, Vec3::Y); points.len()];
        field.heights_and_normals(|at| points[at].position, &mut ground);
        let (xs, zs) = coordinates(points.iter().map(|it| it.position));
        if self.avoids_water {
            field.drop_submerged(&xs, &zs, 0.0, ground.iter_mut().map(|it| &mut it.0));
        }
        let mut cleared = vec![0.0; points.len()];
        field.clearing(&xs, &zs, &mut cleared);

        let (mut changes, mut ids) = (CopyChanges::default(), FreeIds::default());
        for ((point, ground), cleared) in points.iter().zip(ground).zip(cleared) {
            if ground.0.is_finite()
                && cleared < unit(point.bits, 4)
                && crowd.has_room(point.position)
            {
                crowd.add(point.position);
                let made = self.planted(field, point, brush.kind, ground, &mut ids)?;
                changes.made.push(made);
            }
        }
        changes.forgotten.clone_from(&changes.made);
        Ok(changes)
    }

    /// Adds one copy on the ground, whatever the rules say.
    pub fn placing(
        &self,
        field: &Field,
        position: DVec2,
        kind: Option<usize>,
    ) -> Result<CopyChanges, AddError> {
        let point = Point {
            position,
            rank: 0,
            id: NO_ID,
            bits: mix_bits(mix_bits(self.seed ^ position.x.to_bits()) ^ position.y.to_bits()),
        };
        let normal = field.height_and_normal(position).1.normalize_or(Vec3::Y);
        let ground = (field.closed_height(position), normal);
        let made = self.planted(field, &point, kind, ground, &mut FreeIds::default())?;
        Ok(CopyChanges {
            forgotten: vec![made],
            made: vec![made],
        })
    }

    /// Removes generated copies, and forgets added ones.
    pub fn erasing(&self, field: &Field, brush: PlantBrush) -> Result<CopyChanges, PlantingError> {
        let mut copies = self.standing(field, brush.area(field)?)?;
        copies.retain(|it| it.0.id != NO_ID && self.is_variant(it.1, brush.kind));
        brush.pick(field, PlantBrush::ERASING_FALLOFF, &mut copies, |it| {
            (it.0.position, mix_bits(it.0.id as u64))
        });
        let removals = copies.into_iter().map(|it| it.0);
        let (forgotten, made) = removals.partition(|it| it.added.is_some());
        Ok(CopyChanges { forgotten, made })
    }

    /// Each copy in `area` with its kind: an added one as its edit, and another as its removal.
    fn standing(&self, field: &Field, area: Area) -> Result<Vec<(CopyEdit, usize)>, PlantingError> {
        if self.effort(area) > MAX_EFFORT {
            return Err(PlantingError::TooMany(MAX_EFFORT));
        }
        let generated = self.generated(field, area, RANKS, |_| true).into_iter();
        let generated = generated.map(|it| {
            let removal = self.generated_removal(it.id, it.position.xz());
            (removal, usize::from(it.kind))
        });
        let own = |it: &&CopyEdit| it.owner == self.name && !it.is_removed;
        let added = field.copy_edits(area).filter(own);
        let added = added.filter_map(|it| Some((*it, self.kind_of(it.added?.source)?)));
        Ok(generated.chain(added).collect())
    }

    fn is_variant(&self, kind: usize, of: Option<usize>) -> bool {
        of.is_none_or(|it| self.kinds[it].source == self.kinds[kind].source)
    }

    /// The edit that adds a copy with the scale, turn and lift that a generated one would have.
    fn planted(
        &self,
        field: &Field,
        point: &Point,
        kind: Option<usize>,
        (height, normal): (f32, Vec3),
        ids: &mut FreeIds,
    ) -> Result<CopyEdit, AddError> {
        let total_weight: f32 = self.kinds.iter().map(|it| it.weight).sum();
        let kind = if kind.is_none() && total_weight > 0.0 {
            self.kind(point, total_weight)
        } else {
            let all = Vec::from_iter((0..self.kinds.len()).filter(|&it| self.is_variant(it, kind)));
            all[(unit(point.bits, 1) * all.len() as f32) as usize]
        };
        let plant = self.posed(point, kind, height, normal);
        let lift = (plant.position.y - f64::from(height)) as f32;
        self.addition_among(field, kind, (point.position, lift), plant.basis, ids)
    }
}

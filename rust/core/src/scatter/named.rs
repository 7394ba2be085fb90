//! Single copies by their ids: finding, removing and adding them.

use glam::{DVec2, DVec3, I64Vec2, Mat3, Vec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

use super::id::{NO_ID, Name};
use super::{Plant, Rules, pattern};
use crate::field::{AddedCopy, COPY_TILE, CopyEdit, Field, MAX_COPY_SCALE, SourceName};
use crate::math::{Area, in_reach, mix_bits, square_under, unit};

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum AddError {
    #[error("transform must be finite, with a scale above 0 and at most {MAX_COPY_SCALE}")]
    Transform,
    #[error("transform is over 268,000 km from the terrain's origin")]
    TooFar,
    #[error(
        "{} copies have been added to that square of {COPY_TILE} m already, which is the limit",
        Name::PLACES
    )]
    Crowded,
}

/// For the squares that have been looked at: the ids that are taken, and those of removed copies.
#[derive(Default)]
pub(super) struct FreeIds(FxHashMap<I64Vec2, (FxHashSet<i64>, Vec<i64>)>);

impl Rules {
    /// The ids of the generated copies in `area` that are gone.
    pub(super) fn removed(&self, field: &Field, area: Area) -> FxHashSet<i64> {
        let pattern = self.pattern();
        let edits = field.copy_edits(area).filter(|it| it.owner == pattern);
        edits.map(|it| it.id).collect()
    }

    pub(super) fn added(&self, field: &Field, area: Area) -> impl Iterator<Item = Plant> {
        let stands = move |it: &&CopyEdit| it.owner == self.name && area.has(it.position);
        let edits = field.copy_edits(area).filter(stands);
        edits.filter_map(|it| self.added_plant(field, it))
    }

    fn added_plant(&self, field: &Field, edit: &CopyEdit) -> Option<Plant> {
        let added = edit.added.filter(|_| !edit.is_removed)?;
        let kind = self.kind_of(added.source)?;
        let (at, (_, normal)) = (edit.position, field.height_and_normal(edit.position));
        let weights = self.cover.0.weights_at(field, at);
        Some(Plant {
            id: edit.id,
            position: DVec3::new(
                at.x,
                f64::from(field.closed_height(at)) + f64::from(added.lift),
                at.y,
            ),
            basis: added.basis,
            scale: added.scale() / self.kinds[kind].least_scale(),
            lean: 1.0,
            normal: normal.normalize_or(Vec3::Y),
            random: unit(mix_bits(edit.id as u64), 0),
            kind: kind as u16,
            layer: weights.map_or(0, |it| self.cover.0.strongest(&it) as u8),
            rank: 0,
        })
    }

    /// Finds a kind by its name, or else by its index if the number of children is unchanged.
    pub(super) fn kind_of(&self, source: SourceName) -> Option<usize> {
        let [index, variant] = source.index.to_le_bytes().map(u16::from);
        let sources = || self.kinds.iter().map(|it| it.source);
        let named = sources().position(|it| it.name == source.name && it.name != 0);
        let may_count = |it: SourceName| it.count == source.count || source.name == 0;
        let first =
            named.or_else(|| sources().position(|it| it.index == index && may_count(it)))?;
        let own = self.kinds[first].source;
        let variants = sources().skip(first).take_while(|it| *it == own).count();
        Some(first + usize::from(variant) % variants)
    }

    /// How an added copy names a kind.
    fn source_of(&self, kind: usize) -> SourceName {
        let source = self.kinds[kind].source;
        let earlier = self.kinds[..kind].iter().filter(|it| it.source == source);
        SourceName {
            index: source.index | (earlier.count() as u16) << 8,
            ..source
        }
    }

    /// What the field's edits hold about a copy.
    pub fn edit_of(&self, field: &Field, id: i64) -> Option<CopyEdit> {
        let name = Name::of(id)?;
        let (owner, area) = match name.is_added {
            true => (self.name, Area::square(name.square, COPY_TILE)),
            false => {
                let point = pattern::point(self.seed, self.density, name)?;
                (self.pattern(), Area::around(point.position, 1.0))
            }
        };
        field
            .copy_edits(area)
            .find(|it| it.key() == (owner, id))
            .copied()
    }

    /// `None` unless such a copy stands.
    pub fn plant_of(&self, field: &Field, id: i64) -> Option<Plant> {
        if let Some(edit) = self.edit_of(field, id) {
            return self.added_plant(field, &edit);
        }
        let name = Name::of(id).filter(|it| !it.is_added)?;
        let point =
            pattern::point(self.seed, self.density, name).filter(|it| in_reach(it.position))?;
        self.grow(field, Area::around(point.position, 0.01), vec![point])
            .pop()
    }

    /// The edit that takes a copy away. `None` unless it stands.
    pub fn removal(&self, field: &Field, id: i64) -> Option<CopyEdit> {
        let position = self.plant_of(field, id)?.position.xz();
        let generated = self.generated_removal(id, position);
        let edit = self.edit_of(field, id).unwrap_or(generated);
        Some(CopyEdit {
            is_removed: true,
            ..edit
        })
    }

    pub(super) fn generated_removal(&self, id: i64, position: DVec2) -> CopyEdit {
        CopyEdit {
            owner: self.pattern(),
            id,
            position,
            is_removed: true,
            added: None,
        }
    }

    /// The edit that adds a copy of a kind. Peers that add the same one give it the same id.
    pub fn addition(
        &self,
        field: &Field,
        kind: usize,
        position: DVec3,
        basis: Mat3,
    ) -> Result<CopyEdit, AddError> {
        if !position.is_finite() || basis.determinant() == 0.0 {
            return Err(AddError::Transform);
        }
        let at = position.xz();
        let lift = (position.y - f64::from(field.closed_height(at))) as f32;
        self.addition_among(field, kind, (at, lift), basis, &mut FreeIds::default())
    }

    /// [`Self::addition`] at a height above the ground, for one of several that are not stored yet.
    pub(super) fn addition_among(
        &self,
        field: &Field,
        kind: usize,
        (at, lift): (DVec2, f32),
        basis: Mat3,
        ids: &mut FreeIds,
    ) -> Result<CopyEdit, AddError> {
        let square = square_under(at, COPY_TILE);
        let id = |place: u16| {
            Name {
                square,
                place: place % Name::PLACES,
                is_added: true,
            }
            .id()
        };
        if id(0) == NO_ID {
            return Err(AddError::TooFar);
        }
        let added = AddedCopy {
            source: self.source_of(kind),
            lift,
            basis,
        };
        let (taken, removed) = ids.0.entry(square).or_insert_with(|| {
            let area = Area::square(square, COPY_TILE);
            let is_own = |it: &&CopyEdit| it.owner == self.name && area.has(it.position);
            let own = || field.copy_edits(area).filter(is_own);
            let mut removed = Vec::from_iter(own().filter(|it| it.is_removed).map(|it| it.id));
            removed.reverse();
            (own().map(|it| it.id).collect(), removed)
        });
        let first = mix_bits(mix_bits(at.x.to_bits()) ^ at.y.to_bits()) as u16 % Name::PLACES;
        let free = (first..first + Name::PLACES)
            .map(id)
            .find(|it| !taken.contains(it));
        let id = free.or_else(|| removed.pop()).ok_or(AddError::Crowded)?;
        taken.insert(id);
        Ok(CopyEdit {
            owner: self.name,
            id,
            position: at,
            is_removed: false,
            added: Some(
                Some(added)
                    .filter(AddedCopy::is_sound)
                    .ok_or(AddError::Transform)?,
            ),
        })
    }
}

//! Single copies by their ids: finding, removing and adding them.

use glam::{DVec3, Mat3, Vec3, Vec3Swizzles};
use rustc_hash::FxHashSet;

use super::id::{NO_ID, Name};
use super::{Plant, Rules, pattern};
use crate::field::{AddedCopy, COPY_TILE, CopyEdit, Field, MAX_COPY_SCALE, SourceName};
use crate::math::{Area, in_reach, mix_bits, unit};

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

    /// By its name, or else by its place among as many children as there were.
    pub(super) fn kind_of(&self, source: SourceName) -> Option<usize> {
        let sources = || self.kinds.iter().map(|it| it.source);
        let named = sources().position(|it| it.name == source.name && it.name != 0);
        let may_count = |it: SourceName| it.count == source.count || source.name == 0;
        named.or_else(|| sources().position(|it| it.index == source.index && may_count(it)))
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
        let generated = CopyEdit {
            owner: self.pattern(),
            id,
            position,
            is_removed: true,
            added: None,
        };
        let edit = self.edit_of(field, id).unwrap_or(generated);
        Some(CopyEdit {
            is_removed: true,
            ..edit
        })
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
        let square = Area::around(at, 0.0).squares(COPY_TILE).min;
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
        let lift = (position.y - f64::from(field.closed_height(at))) as f32;
        let added = AddedCopy {
            source: self.kinds[kind].source,
            lift,
            basis,
        };
        let area = Area::square(square, COPY_TILE);
        let own = field
            .copy_edits(area)
            .filter(|it| it.owner == self.name && area.has(it.position));
        let (removed, standing): (Vec<&CopyEdit>, _) = own.partition(|it| it.is_removed);
        let taken: FxHashSet<i64> = removed.iter().chain(&standing).map(|it| it.id).collect();
        let first = mix_bits(mix_bits(at.x.to_bits()) ^ at.y.to_bits()) as u16 % Name::PLACES;
        let free = (first..first + Name::PLACES)
            .map(id)
            .find(|it| !taken.contains(it));
        let reused = || removed.first().map(|it| it.id);
        Ok(CopyEdit {
            owner: self.name,
            id: free.or_else(reused).ok_or(AddError::Crowded)?,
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

//! Single copies, as scripts ask for them and change them.

use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::prelude::*;
use terrain_core::field::{CopyChanges, CopyEdit};
use terrain_core::math::{Area, in_reach};
use terrain_core::scatter::{Model, NO_ID, Plant, RANKS, Rules};

use super::sources::{self, Source};
use super::{MAX_QUERY, TerrainScatter, world_transform};
use crate::binding::convert::{engine, plain_basis, precise_xz};
use crate::binding::problems::Problems;
use crate::resources::height_field::in_turn;
use crate::state::ground::Ground;
use crate::state::terrain::Terrain;
use crate::state::terrain_link::NO_TERRAIN;

/// The most points of the pattern that one ray may pass, which takes about a second.
const MAX_CAST: f64 = 5e8;

/// A scatter as it is at this moment.
pub(super) struct Query {
    pub terrain: Terrain,
    pub ground: Ground,
    pub rules: Rules,
    pub sources: Vec<Source>,
}

impl Query {
    fn describe(&self, plant: &Plant) -> VarDictionary {
        let source = self
            .sources
            .get(usize::from(plant.kind))
            .map(|it| it.node.clone());
        let mut entry = VarDictionary::new();
        entry.set("id", plant.id);
        entry.set("transform", world_transform(plant, &self.ground));
        entry.set("source", &source.to_variant());
        entry
    }

    fn plants_in(&self, rect: Rect2) -> Result<Vec<Plant>, String> {
        let origin = self.ground.origin.xz();
        let [min, max] = [rect.position, rect.end()].map(|at| precise_xz(at) - origin);
        if !(in_reach(min) && in_reach(max) && min.cmple(max).all()) {
            return Err(format!("{rect} needs a finite place and no negative size"));
        }
        let area = Area { min, max };
        if self.rules.effort(area) > MAX_QUERY {
            return Err(format!(
                "{rect} is over the limit of {MAX_QUERY} plants. Ask for it in parts"
            ));
        }
        Ok(self.rules.place(&self.ground.field, area, RANKS))
    }

    pub fn point(&self, name: &str, point: Vector3) -> Result<DVec3, String> {
        let at = Some(self.ground.to_field(point)).filter(|it| it.is_finite() && in_reach(it.xz()));
        at.ok_or_else(|| format!("{name} is {point}, but must be finite and in the field"))
    }

    pub fn kind_of(&self, child: &Gd<Node3D>) -> Result<usize, String> {
        let kind = self.sources.iter().position(|it| it.node == *child);
        kind.ok_or_else(|| format!("{child} is not a child with a mesh"))
    }

    /// `None` for one that is removed already.
    fn removal(&self, id: i64) -> Result<Option<CopyEdit>, String> {
        let field = &self.ground.field;
        match self.rules.removal(field, id) {
            None if !self
                .rules
                .edit_of(field, id)
                .is_some_and(|it| it.is_removed) =>
            {
                Err(no_copy(id))
            }
            removal => Ok(removal),
        }
    }

    pub fn store(&self, forgotten: &[CopyEdit], made: Vec<CopyEdit>) -> Result<(), String> {
        let forgotten = forgotten.to_vec();
        (self.terrain.edit_copies(&CopyChanges { forgotten, made }))
            .map_err(|it| format!("{it}. Nothing was changed"))
    }

    fn remove(&self, edits: Vec<CopyEdit>) -> Result<i64, String> {
        let (count, added) = (
            edits.len(),
            Vec::from_iter(edits.iter().copied().filter(|it| it.added.is_some())),
        );
        self.store(&added, edits).map(|()| count as i64)
    }
}

fn no_copy(id: i64) -> String {
    format!(
        "no copy of this scatter has the id {id}. Ids hold for one seed and density. Nothing was changed"
    )
}

#[godot_api(secondary)]
impl TerrainScatter {
    /// Returns the global transform of every copy in a global rectangle of X and Z. It works at any
    /// distance from the viewer, and on a server. A copy that is exactly on the rectangle's far
    /// edges belongs to the next rectangle.
    #[func]
    fn get_transforms(&mut self, area: Rect2) -> Array<Transform3D> {
        self.ask("get_transforms", |_, query| {
            Ok(query
                .plants_in(area)?
                .iter()
                .map(|it| world_transform(it, &query.ground))
                .collect())
        })
    }

    /// Like [method get_transforms], for the copies of one child.
    #[func]
    fn get_transforms_of(&mut self, child: Gd<Node3D>, area: Rect2) -> Array<Transform3D> {
        self.ask("get_transforms_of", |_, query| {
            let (_, plants) = (query.kind_of(&child)?, query.plants_in(area)?);
            let own = plants
                .iter()
                .filter(|it| query.sources[usize::from(it.kind)].node == child);
            Ok(own.map(|it| world_transform(it, &query.ground)).collect())
        })
    }

    /// Like [method get_transforms], but returns a dictionary for each copy. It holds the copy's
    /// `id`, its global `transform` and its `source`, which is the child that it is a copy of. An
    /// id is the same on every visit and every machine.
    #[func]
    fn get_instances(&mut self, area: Rect2) -> Array<VarDictionary> {
        self.ask("get_instances", |_, query| {
            Ok(query
                .plants_in(area)?
                .iter()
                .map(|it| query.describe(it))
                .collect())
        })
    }

    /// Returns the copy with this id, as a dictionary like those of [method get_instances]. The
    /// dictionary is empty if there is no such copy, or if it was removed.
    #[func]
    fn get_instance(&mut self, id: i64) -> VarDictionary {
        self.ask("get_instance", |_, query| {
            Ok(query
                .rules
                .plant_of(&query.ground.field, id)
                .map(|it| query.describe(&it))
                .unwrap_or_default())
        })
    }

    /// Returns the copy whose origin or collision surface is nearest to a global position, as a
    /// dictionary like those of [method get_instances]. The dictionary is empty if there is none
    /// within `max_distance`. Pass the position of a physics hit to learn which copy was hit.
    #[func]
    fn find_instance(&mut self, position: Vector3, max_distance: f64) -> VarDictionary {
        self.ask("find_instance", |this, query| {
            let (at, field) = (query.point("position", position)?, &query.ground.field);
            let models = Vec::from_iter(query.sources.iter().map(|it| this.models.solid(it)));
            let area = Area::around(DVec2::ZERO, max_distance + query.rules.model_reach(field, &models));
            if !(max_distance >= 0.0 && query.rules.effort(area) <= MAX_QUERY) {
                return Err(format!("max_distance is {max_distance}, but must be from 0 up to a distance that holds {MAX_QUERY} plants"));
            }
            let models = if models.is_empty() { vec![Model::default()] } else { models };
            Ok(query.rules.nearest(field, &models, at, max_distance).map(|it| query.describe(&it)).unwrap_or_default())
        })
    }

    /// Returns the first copy on the line between two global positions. It works at any distance
    /// and needs no physics. The dictionary has the keys of [method get_instances] and the
    /// `position` and `normal` of the hit, and is empty on a miss. The ray hits a child's collision
    /// shapes, or its meshes if it has no shape. It passes through the ground.
    #[func]
    fn intersect_ray(&mut self, from: Vector3, to: Vector3) -> VarDictionary {
        self.ask("intersect_ray", |this, query| {
            let (from, to, field) = (query.point("from", from)?, query.point("to", to)?, &query.ground.field);
            let models = Vec::from_iter(query.sources.iter().map(|it| this.models.target(it)));
            let (length, reach) = ((to - from).with_y(0.0).length(), query.rules.model_reach(field, &models));
            if query.rules.cast_effort(length, reach) > MAX_CAST {
                return Err(format!("a ray of {length:.0} m passes over the limit of {MAX_CAST} places. Cast it in parts"));
            }
            let entry = query.rules.cast(field, &models, from, to).map(|hit| {
                let mut entry = query.describe(&hit.plant);
                entry.set("position", query.ground.to_world(hit.position));
                entry.set("normal", engine(hit.normal));
                entry
            });
            Ok(entry.unwrap_or_default())
        })
    }

    /// Removes one copy, as when a tree is felled. No other copy changes. The removal is one of the
    /// terrain's edits, so its [SculptLayer] can save, send and undo it. Returns `false` if the
    /// copy had already been removed.
    #[func]
    fn remove_instance(&mut self, id: i64) -> bool {
        self.edit("remove_instance", |_, query| {
            query.remove(Vec::from_iter(query.removal(id)?))
        }) > 0
    }

    /// Removes many copies, much faster than [method remove_instance] in a loop. Returns how many
    /// of them were still there.
    #[func]
    fn remove_instances(&mut self, ids: PackedInt64Array) -> i64 {
        let mut ids = ids.to_vec();
        ids.sort_unstable();
        ids.dedup();
        self.edit("remove_instances", |_, query| {
            let edits = ids.iter().filter_map(|&id| query.removal(id).transpose());
            query.remove(edits.collect::<Result<_, _>>()?)
        })
    }

    /// Brings back a copy that was removed. Returns `false` if it had not been removed.
    #[func]
    fn restore_instance(&mut self, id: i64) -> bool {
        self.edit("restore_instance", |_, query| {
            let field = &query.ground.field;
            let Some(edit) = query.rules.edit_of(field, id).filter(|it| it.is_removed) else {
                return query
                    .rules
                    .plant_of(field, id)
                    .map(|_| false)
                    .ok_or_else(|| no_copy(id));
            };
            let standing = edit.added.map(|_| CopyEdit {
                is_removed: false,
                ..edit
            });
            query
                .store(&[edit], Vec::from_iter(standing))
                .map(|()| true)
        })
    }

    /// Adds a copy of the child `source` at a global transform, whatever the rules say. Returns its
    /// id, or -1 after an error. The copy moves up and down with the ground, and is saved with the
    /// terrain's edits.
    #[func]
    fn add_instance(&mut self, source: Gd<Node3D>, transform: Transform3D) -> i64 {
        let id = self.edit("add_instance", |this, query| {
            let (at, basis) = (
                query.ground.to_field(transform.origin),
                plain_basis(transform.basis),
            );
            let edit =
                query
                    .rules
                    .addition(&query.ground.field, query.kind_of(&source)?, at, basis);
            let edit = edit.map_err(|it| format!("{it}. Nothing was added"))?;
            query.store(&[edit], vec![edit])?;
            this.keep_edit_name(query);
            Ok(Some(edit.id))
        });
        id.unwrap_or(NO_ID)
    }

    /// Returns the node that stands for a copy while that is within [member live_radius], and
    /// otherwise `null`.
    #[func]
    fn get_instance_node(&self, id: i64) -> Option<Gd<Node3D>> {
        self.live.as_ref()?.spawned.node(id)
    }
}

impl TerrainScatter {
    pub(super) fn query(&mut self) -> Result<Query, String> {
        let terrain = (self.find_terrain()).ok_or(NO_TERRAIN.trim_end_matches('.'))?;
        let (ground, sources) = (terrain.ground(), sources::all(&self.base()));
        self.read_footprints_exactly(&ground, &mut Vec::new());
        let problems = &mut Problems::default();
        let kinds = self.kinds(&sources, problems);
        Ok(Query {
            rules: self.rules(&terrain, &ground, kinds, &mut Vec::new(), problems),
            terrain,
            ground,
            sources,
        })
    }

    /// So that the copies that are added stay with it when it is renamed.
    pub(super) fn keep_edit_name(&mut self, query: &Query) {
        self.edit_name = GString::from(&self.name_in_edits(&query.terrain));
    }

    /// Gives the default after it has logged an error.
    fn ask<T: Default>(
        &mut self,
        method: &str,
        act: impl FnOnce(&mut Self, &Query) -> Result<T, String>,
    ) -> T {
        let answer = self.query().and_then(|query| act(self, &query));
        answer.unwrap_or_else(|error| {
            godot_error!("TerrainScatter.{method}: {error}.");
            T::default()
        })
    }

    /// Like [`Self::ask`], with no other thread's edit in between.
    pub(super) fn edit<T: Default>(
        &mut self,
        method: &str,
        act: impl FnOnce(&mut Self, &Query) -> Result<T, String>,
    ) -> T {
        in_turn(|| self.ask(method, act))
    }

    /// For nodes that have freed themselves.
    pub(super) fn remove_standing(&mut self, ids: &[i64]) {
        self.edit("live_radius", |_, query| {
            query.remove(
                ids.iter()
                    .filter_map(|&id| query.rules.removal(&query.ground.field, id))
                    .collect(),
            )
        });
    }
}

//! The brushes that plant and erase copies, for scripts and the editor.

use glam::Vec3Swizzles;
use godot::prelude::*;
use terrain_core::field::{CopyChanges, Field, Tip};
use terrain_core::scatter::{NO_ID, PlantBrush, PlantingError, Rules};

use super::instances::Query;
use super::{TerrainScatter, sources};
use crate::binding::optional::Optional;
use crate::resources::terrain_brush::{BrushArgument, TerrainBrush};

type SourceArgument = Optional<Node3D>;

/// What a worker needs to plant and erase a scatter's copies.
pub struct Planter {
    pub rules: Rules,
    /// `None` for any child.
    pub kind: Option<usize>,
}

impl Query {
    fn chosen_kind(&self, source: Option<Gd<Node3D>>) -> Result<Option<usize>, String> {
        match self.sources.is_empty() {
            true => Err("it has no child with a mesh".into()),
            false => source.map(|it| self.kind_of(&it)).transpose(),
        }
    }
}

#[godot_api(secondary)]
impl TerrainScatter {
    /// Adds copies around a global position, and returns how many. They keep `spacing` metres from
    /// one another and from existing copies. They are copies of the child `source`, or of children
    /// chosen by [member weights], with this scatter's random scale and rotation. `strength` is the
    /// fraction that is planted within half of `radius`, and it fades out beyond that.
    ///
    /// The new copies keep out of water, paths and [member exclusions] as others do, but no other
    /// rule applies. Set [member density] to 0 for a scatter that has only what you plant.
    #[func]
    fn plant(
        &mut self,
        center: Vector3,
        radius: f64,
        spacing: f64,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = SourceArgument::NULL)] source: SourceArgument,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) -> i64 {
        let (dab, tip) = ((center, radius, strength), TerrainBrush::tip_of(brush));
        self.edit("plant", |this, query| {
            let changes = query.brushed(dab, source, tip, |field, brush| {
                query.rules.planting(field, brush, spacing)
            })?;
            this.keep_edit_name(query);
            Ok(changes.made.len() as i64)
        })
    }

    /// Removes the copies around a global position, or only those of the child `source`, and
    /// returns how many. `strength` is the fraction that is removed. [method restore_instance] can
    /// bring back a copy that the rules had placed, but not one that had been added.
    #[func]
    fn erase(
        &mut self,
        center: Vector3,
        radius: f64,
        #[opt(default = 1.0)] strength: f64,
        #[opt(default = SourceArgument::NULL)] source: SourceArgument,
        #[opt(default = BrushArgument::NULL)] brush: BrushArgument,
    ) -> i64 {
        let (dab, tip) = ((center, radius, strength), TerrainBrush::tip_of(brush));
        self.edit("erase", |_, query| {
            let changes = query.brushed(dab, source, tip, |field, brush| {
                query.rules.erasing(field, brush)
            })?;
            Ok((changes.forgotten.len() + changes.made.len()) as i64)
        })
    }

    /// Like [method add_instance], but stands the copy on the ground above or below a global
    /// position, with this scatter's random scale and rotation. Without a `source`, a child is
    /// chosen by [member weights].
    #[func]
    fn place(
        &mut self,
        position: Vector3,
        #[opt(default = SourceArgument::NULL)] source: SourceArgument,
    ) -> i64 {
        let id = self.edit("place", |this, query| {
            let (at, kind) = (
                query.point("position", position)?,
                query.chosen_kind(source.0)?,
            );
            let changes = query.rules.placing(&query.ground.field, at.xz(), kind);
            let changes = changes.map_err(|it| format!("{it}. Nothing was added"))?;
            query.store(&changes.forgotten, changes.made.clone())?;
            this.keep_edit_name(query);
            Ok(changes.made.first().map(|it| it.id))
        });
        id.unwrap_or(NO_ID)
    }
}

impl Query {
    /// Stores what `tool` does with a centre, a radius and a strength.
    fn brushed(
        &self,
        (center, radius, strength): (Vector3, f64, f64),
        source: SourceArgument,
        tip: Result<Tip, String>,
        tool: impl FnOnce(&Field, PlantBrush) -> Result<CopyChanges, PlantingError>,
    ) -> Result<CopyChanges, String> {
        let brush = PlantBrush {
            center: self.point("center", center)?.xz(),
            radius,
            strength,
            kind: self.chosen_kind(source.0)?,
            tip: &tip?,
        };
        let changes = tool(&self.ground.field, brush);
        let changes = changes.map_err(|it| format!("{it}. Nothing was changed"))?;
        self.store(&changes.forgotten, changes.made.clone())?;
        Ok(changes)
    }
}

impl TerrainScatter {
    /// The children that it copies.
    pub fn plantable(&self) -> Vec<Gd<Node3D>> {
        let sources = sources::all(&self.base()).into_iter();
        Vec::from_iter(sources.filter(|it| it.variant == 0).map(|it| it.node))
    }

    pub fn planter(&mut self, source: Option<Gd<Node3D>>) -> Result<Planter, String> {
        let query = self.query()?;
        let kind = query.chosen_kind(source)?;
        self.keep_edit_name(&query);
        Ok(Planter {
            rules: query.rules,
            kind,
        })
    }
}

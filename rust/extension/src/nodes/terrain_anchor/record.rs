//! What a saved scene says of the ground under a prop.
//!
//! It is metadata of the prop, so that Git merges it with the prop's own lines. Nodes have it only
//! during a save and until their anchor is ready, so it is never stale and never duplicated.

use glam::{DVec2, DVec3};
use godot::prelude::*;

use crate::binding::convert::{precise, rounded};
use crate::binding::tree::{is_within, owners};

const NAME: &str = "_ground_height";

#[derive(Clone, Copy)]
pub struct Record {
    /// The prop's place in the field.
    place: Vector3,
    pub ground: f32,
}

impl Record {
    pub fn new(place: DVec3, height: impl FnOnce(DVec2) -> f32) -> Self {
        let mut record = Self {
            place: rounded(place),
            ground: 0.0,
        };
        record.ground = height(record.xz());
        record
    }

    pub fn xz(self) -> DVec2 {
        DVec2::new(self.place.x.into(), self.place.z.into())
    }

    /// False if the prop has been put elsewhere since.
    pub fn is_for(self, place: DVec3) -> bool {
        precise(self.place).distance(place) < 0.01 + 1e-6 * place.length()
    }

    /// Removes those of `prop`, and gives them. That of the innermost scene comes first.
    pub fn take(prop: &Gd<Node3D>) -> Vec<Self> {
        let prop: Gd<Node> = prop.clone().upcast();
        let take = |mut holder: Gd<Node>| {
            let name = name_in(&holder, &prop);
            let value = holder.has_meta(&name).then(|| holder.get_meta(&name))?;
            holder.remove_meta(&name);
            let Vector4 { x, y, z, w: ground } = value.try_to().ok()?;
            Some(Self {
                place: Vector3::new(x, y, z),
                ground,
            })
        };
        let holders = std::iter::once(prop.clone()).chain(owners(&prop));
        holders.filter_map(take).collect()
    }

    pub fn write(self, prop: &Gd<Node3D>, terrain: Option<&Gd<Node>>) {
        let prop: Gd<Node> = prop.clone().upcast();
        let mut scenes: Vec<_> = owners(&prop).collect();
        let Some(root) = scenes.pop() else {
            return;
        };
        // Of an instance that is not editable, only the root is saved.
        let closed = scenes
            .into_iter()
            .rfind(|it| !root.is_editable_instance(it));
        // One that has the terrain too has its own records.
        if closed
            .as_ref()
            .zip(terrain)
            .is_some_and(|(scene, it)| is_within(it, scene))
        {
            return;
        }
        let (mut holder, Vector3 { x, y, z }) = (closed.unwrap_or(prop.clone()), self.place);
        let name = name_in(&holder, &prop);
        holder.set_meta(&name, &Vector4::new(x, y, z, self.ground).to_variant());
    }
}

/// The name has to be an identifier, which a path is not.
fn name_in(holder: &Gd<Node>, prop: &Gd<Node>) -> StringName {
    if holder == prop {
        return NAME.into();
    }
    let path = GString::from(&holder.get_path_to(prop));
    StringName::from(&format!("{NAME}_{}", path.md5_text().left(8)))
}

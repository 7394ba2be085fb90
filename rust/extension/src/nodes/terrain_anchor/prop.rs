//! One child of an anchor.

use std::cell::OnceCell;
use std::sync::Arc;

use glam::DVec2;
use godot::classes::{EditorInterface, Engine};
use godot::prelude::*;
use terrain_core::field::{Features, Field};
use terrain_core::math::Area;

use crate::binding::move_watch::MoveWatch;
use crate::binding::tree::{descendants, owners};
use crate::state::ground::Ground;

/// These lie all over the ground, or follow it by themselves.
const NO_PROPS: [&str; 5] = [
    "TerrainAnchor",
    "TerrainPath",
    "TerrainScatter",
    "TerrainBiome",
    "TerrainWater",
];
/// In a game, physics carries these.
const MOVING_BODIES: [&str; 2] = ["RigidBody3D", "CharacterBody3D"];

pub struct Change {
    ground: Ground,
    areas: Vec<Area>,
    /// Before and after.
    fields: [Arc<Field>; 2],
    bare: OnceCell<[Arc<Field>; 2]>,
}

impl Change {
    pub fn between(old: Ground, ground: Ground) -> Option<Self> {
        let cell_size = ground.field.cell_size;
        let areas = ground.shape_changes_since(&old).into_iter();
        let areas: Vec<_> = areas.map(|it| it.grown(cell_size)).collect();
        (!areas.is_empty()).then(|| Self {
            fields: [old.field, ground.field.clone()],
            ground,
            areas,
            bare: OnceCell::new(),
        })
    }

    /// By how much the ground under `node`, `at` a place in the field, has risen.
    fn rise(&self, node: &Gd<Node3D>, at: DVec2) -> Option<f64> {
        if !self.areas.iter().any(|it| it.has(at)) {
            return None;
        }
        let fields = match Footing::of(node)? {
            Footing::Bare => self.bare.get_or_init(|| self.fields.clone().map(bare)),
            Footing::Shaped => &self.fields,
        };
        let [before, after] = fields.each_ref().map(|it| f64::from(it.closed_height(at)));
        Some(after - before).filter(|it| it.is_finite() && *it != 0.0)
    }
}

/// The ground that a prop follows.
pub enum Footing {
    Shaped,
    /// A house on its own pad would climb without end.
    Bare,
}

impl Footing {
    pub fn of(node: &Gd<Node3D>) -> Option<Self> {
        let holds = |class| node.is_class(class) || !descendants::<Node>(node, class).is_empty();
        (!holds("ClipmapTerrain")).then(|| match holds("TerrainStamp") || holds("TerrainPath") {
            true => Self::Bare,
            false => Self::Shaped,
        })
    }
}

/// Without stamps, paths and the edits on those.
pub fn bare(mut field: Arc<Field>) -> Arc<Field> {
    let edits = &mut Arc::make_mut(&mut field).edits;
    (edits.stamps, edits.paths) = (Features::default(), Features::default());
    edits.rises_on_paths_ignored = true;
    field
}

pub struct Prop {
    node: InstanceId,
    /// Where the user put it, and how far the ground has risen since. Kept apart, so that an undo
    /// brings it back exactly.
    placed: Vector3,
    rise: f64,
    /// In the field.
    at: DVec2,
    /// Where it was last seen or put.
    position: Vector3,
    /// `None` for a body that physics carries.
    watch: Option<MoveWatch>,
}

impl Prop {
    pub fn of(node: &Gd<Node3D>, on_move: impl Fn() + Send + Sync + 'static) -> Option<Self> {
        let is_any = |classes: &[&str]| classes.iter().any(|&it| node.is_class(it));
        let is_carried = is_any(&MOVING_BODIES) && !Engine::singleton().is_editor_hint();
        (!is_any(&NO_PROPS)).then(|| Self {
            node: node.instance_id(),
            placed: node.get_position(),
            rise: 0.0,
            at: DVec2::INFINITY,
            position: Vector3::INF,
            watch: (!is_carried).then(|| MoveWatch::new(node.instance_id(), on_move)),
        })
    }

    /// If the prop is new or something else has moved it, takes its position as right for the
    /// present ground and gives `None`. Otherwise gives its node.
    pub fn settle(&mut self) -> Option<Gd<Node3D>> {
        let node = Gd::<Node3D>::try_from_instance_id(self.node).ok()?;
        let position = node.get_position();
        if position == self.position {
            return Some(node);
        }
        (self.placed, self.rise, self.position) = (position, 0.0, position);
        None
    }

    /// Its new position, if it has one.
    pub fn follow(&mut self, change: &Change) -> Option<Vector3> {
        self.watch.as_ref()?;
        let node = self.settle()?;
        let at = change.ground.to_field_xz(node.get_global_position());
        // Under a tilted parent, rounding moves it sideways too.
        if at.distance(self.at) > 0.001 {
            self.at = at;
        }
        Some(self.lift(&node, change.rise(&node, self.at)?))
    }

    /// Its position after a `rise` that it has missed, unless it is no longer `placed` there.
    pub fn catch_up(&mut self, placed: Vector3, rise: f64) -> Option<Vector3> {
        let node = self.settle().filter(|_| self.placed == placed)?;
        Some(self.lift(&node, rise))
    }

    fn lift(&mut self, node: &Gd<Node3D>, rise: f64) -> Vector3 {
        self.rise += rise;
        let parent = node.get_parent_node_3d().map(|it| it.get_global_basis());
        let up = parent.filter(|it| it.determinant() != 0.0);
        let up = up.map_or(Vector3::UP, |it| it.inverse() * Vector3::UP);
        self.position = self.placed + up * self.rise as f32;
        self.position
    }
}

pub fn put((node, position): (InstanceId, Vector3)) {
    let Ok(mut node) = Gd::<Node3D>::try_from_instance_id(node) else {
        return;
    };
    node.set_position(position);
    if Engine::singleton().is_editor_hint()
        && let Some(mut root) = EditorInterface::singleton().get_edited_scene_root()
    {
        // A scene saves what has moved inside an instance only if that is editable.
        for owner in owners(&node) {
            if root.is_ancestor_of(&owner) && !root.is_editable_instance(&owner) {
                root.set_editable_instance(&owner, true);
            }
        }
    }
}

//! The copies near a viewer that are real instances of their child.

use glam::{DVec2, DVec3, Vec3Swizzles};
use godot::classes::PhysicsBody3D;
use godot::classes::node::InternalMode;
use godot::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use terrain_core::math::Area;
use terrain_core::scatter::Plant;
use terrain_core::stream::{Backlog, Class, Client};

use super::frame::Live;
use super::sources::Source;
use super::templates::restart;
use super::{TerrainScatter, world_transform};
use crate::binding::problems::Problems;
use crate::binding::signals;
use crate::binding::tree::subtree;
use crate::platform::workers;
use crate::state::ground::Ground;
use crate::state::viewer;

/// These are multiples of `live_radius`. Nodes are chosen again when a viewer has moved by the
/// first. A copy stays a node up to the second, and is drawn as a copy again by the third.
const STEP_RADII: f64 = 0.05;
const KEPT_RADII: f64 = 1.2;
pub const LEFT_OUT_RADII: f64 = 1.5;
const MAX_NODES: usize = 2000;
/// The most nodes that are freed in one frame. The engine frees them later, where no timer sees it.
const MAX_DESPAWNS: usize = 100;

struct Instance {
    /// At the copy's place, so that its own node is free to move.
    holder: Gd<Node3D>,
    node: Gd<Node3D>,
    plant: Plant,
    source: Source,
    has_body: bool,
}

impl Instance {
    /// False once it has freed itself, or has been carried off.
    fn is_held(&self) -> bool {
        let has_holder = |it: Gd<Node>| it.instance_id() == self.holder.instance_id_unchecked();
        self.node.is_instance_valid()
            && !self.node.is_queued_for_deletion()
            && self.node.get_parent().is_some_and(has_holder)
    }

    fn place(&mut self, ground: &Ground) {
        if self.holder.is_instance_valid() {
            self.holder
                .set_position(ground.to_world(self.plant.position));
            self.holder.reset_physics_interpolation();
        }
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.holder.is_instance_valid() {
            self.holder.queue_free();
        }
    }
}

#[derive(Default)]
pub struct Spawned {
    /// Each gives the copies that may be nodes, with their distances.
    client: Option<Client<(), Vec<(Plant, f64)>>>,
    /// The viewers and the radius that were last asked for.
    asked: (Vec<DVec3>, f64),
    /// The nearest last.
    waiting: Vec<Plant>,
    nodes: FxHashMap<i64, Instance>,
    /// The nodes that are to stay. The others go once they are drawn otherwise.
    pub ids: FxHashSet<i64>,
    origin: DVec3,
    is_full: bool,
    /// Whether nodes may have been freed while the scatter was not listening.
    was_parked: bool,
}

impl Spawned {
    /// Keeps the nodes and drops all work, for a scatter that leaves the tree.
    pub fn parked(self) -> Self {
        Self {
            nodes: self.nodes,
            ids: self.ids,
            origin: self.origin,
            was_parked: true,
            ..Self::default()
        }
    }

    pub fn is_settled(&self) -> bool {
        self.client.as_ref().is_none_or(Client::is_settled)
            && self.waiting.is_empty()
            && self.ids.len() == self.nodes.len()
    }

    pub fn invalidate(&mut self, dirty: Area) {
        let (viewers, radius) = &self.asked;
        if viewers
            .iter()
            .any(|it| Area::around(it.xz(), KEPT_RADII * radius).overlaps(dirty))
        {
            self.client.iter_mut().for_each(|it| it.outdate(()));
        }
    }

    pub fn node(&self, id: i64) -> Option<Gd<Node3D>> {
        self.nodes
            .get(&id)
            .filter(|it| it.is_held())
            .map(|it| it.node.clone())
    }

    /// Those with bodies of their own, and where they stand.
    pub fn solid(&self) -> FxHashMap<i64, DVec2> {
        let solid = self.nodes.iter().filter(|it| it.1.has_body);
        solid
            .map(|(&id, it)| (id, it.plant.position.xz()))
            .collect()
    }

    pub fn follow_origin(&mut self, ground: &Ground) {
        if std::mem::replace(&mut self.origin, ground.origin) != ground.origin {
            self.nodes.values_mut().for_each(|it| it.place(ground));
        }
    }

    fn choose(&mut self, mut found: Vec<(Plant, f64)>, sources: &[Source], ground: &Ground) {
        found.retain(|it| {
            sources
                .get(usize::from(it.0.kind))
                .is_some_and(|it| !it.is_fern)
        });
        found.retain(|(it, away)| {
            *away <= (1.0 + STEP_RADII) * self.asked.1 || self.nodes.contains_key(&it.id)
        });
        self.is_full = found.len() > MAX_NODES;
        (self.ids, self.waiting) = Default::default();
        for (plant, _) in found.into_iter().take(MAX_NODES).rev() {
            // The child may have been freed.
            let make = |it: &Source, plant: &Plant| {
                (it.node.instance_id_unchecked(), it.variant, plant.basis)
            };
            let wanted = make(&sources[usize::from(plant.kind)], &plant);
            match self.nodes.get_mut(&plant.id) {
                Some(own) if make(&own.source, &own.plant) == wanted => {
                    self.ids.insert(plant.id);
                    // It rides with the ground.
                    if std::mem::replace(&mut own.plant.position, plant.position) != plant.position
                    {
                        own.place(ground);
                    }
                }
                _ => self.waiting.push(plant),
            }
        }
    }
}

impl Live {
    fn is_removed(&self, id: i64) -> bool {
        let edit = self.rules.edit_of(&self.ground.field, id);
        edit.is_some_and(|it| it.is_removed)
    }
}

impl TerrainScatter {
    pub(super) fn read_live_radius(&self, problems: &mut Problems) -> f64 {
        let radius = problems.capped("live_radius", self.live_radius, 0.0..=500.0, 0.0);
        if viewer::is_edited(&self.base()) {
            0.0
        } else {
            radius
        }
    }

    pub(super) fn plan_nodes(&mut self, live: &mut Live, problems: &mut Problems) {
        let radius = self.read_live_radius(&mut Problems::default());
        if radius == 0.0 {
            let spawned = &mut live.spawned;
            (spawned.client, spawned.waiting, spawned.ids) = Default::default();
            return;
        }
        let Some((_, viewers)) = self.viewers(live, problems) else {
            return;
        };
        let spawned = &mut live.spawned;
        spawned.follow_origin(&live.ground);
        let client = spawned
            .client
            .get_or_insert_with(|| Client::new(&workers::streamer(), 1));
        client.want((), Class::Resources.ranked(0));
        let is_near = |(then, now): (&DVec3, &DVec3)| then.distance(*now) <= STEP_RADII * radius;
        let (asked, asked_radius) = &spawned.asked;
        if (asked.len(), *asked_radius) != (viewers.len(), radius)
            || !asked.iter().zip(&viewers).all(is_near)
        {
            client.outdate(());
        }
        let found = client.take();
        client.dispatch(|()| {
            spawned.asked = (viewers.clone(), radius);
            let (rules, field, viewers) = (
                live.rules.clone(),
                live.ground.field.clone(),
                viewers.clone(),
            );
            move || rules.around(&field, &viewers, KEPT_RADII * radius, 2 * MAX_NODES)
        });
        found
            .into_iter()
            .for_each(|it| spawned.choose(it.value, &live.sources, &live.ground));
        if spawned.is_full {
            problems.add(format!("live_radius holds over {MAX_NODES} copies, so only the nearest are nodes. Lower it, or density."));
        }
    }

    /// Those of these nodes that have freed themselves or been carried off count as removed.
    fn note_lost(&mut self, mut ids: Vec<i64>) {
        let Some(Live { spawned, .. }) = &mut self.live else {
            return;
        };
        ids.retain(|id| spawned.nodes.get(id).is_some_and(|it| !it.is_held()));
        for id in &ids {
            (_, _) = (spawned.nodes.remove(id), spawned.ids.remove(id));
        }
        if !ids.is_empty() {
            self.remove_standing(&ids);
        }
    }

    /// The nodes that are to go now.
    fn take_leaving(&mut self) -> Vec<Instance> {
        let Some(live) = &mut self.live else {
            // It has lost its terrain.
            let is_shown = self.base().is_inside_tree();
            let parked = is_shown.then(|| std::mem::take(&mut self.parked).nodes.into_values());
            return parked
                .into_iter()
                .flatten()
                .filter(Instance::is_held)
                .collect();
        };
        let was_parked = std::mem::take(&mut live.spawned.was_parked);
        let (spawned, stream) = (
            &live.spawned,
            live.drawing.as_ref().and_then(|it| it.stream.as_ref()),
        );
        if spawned.ids.len() == spawned.nodes.len() && !was_parked {
            return Vec::new();
        }
        let is_due = |id: &i64| {
            !spawned.ids.contains(id)
                && (stream.is_none_or(|it| !it.leaves_out(*id)) || live.is_removed(*id))
        };
        let all = || spawned.nodes.keys().copied();
        let due = Vec::from_iter(all().filter(is_due).take(MAX_DESPAWNS));
        let doubtful = if was_parked {
            all().collect()
        } else {
            due.clone()
        };
        self.note_lost(doubtful);
        let take = |id| self.live.as_mut()?.spawned.nodes.remove(id);
        due.iter().filter_map(take).collect()
    }

    fn next_spawn(&mut self) -> Option<(Plant, Source)> {
        let live = self.live.as_mut()?;
        while live.is_removed(live.spawned.waiting.last()?.id) {
            live.spawned.waiting.pop();
        }
        let spawned = &mut live.spawned;
        let has_time = spawned.client.as_ref()?.share().allows(Backlog::Loading);
        let plant =
            (spawned.waiting).pop_if(|it| has_time && !spawned.nodes.contains_key(&it.id))?;
        let source = live
            .sources
            .get(usize::from(plant.kind))
            .filter(|it| it.node.is_instance_valid())?;
        Some((plant, source.clone()))
    }

    /// Adds and frees the nodes that this frame has time for. Nothing is borrowed while scripts hear of it.
    pub(super) fn spawn(mut this: Gd<Self>) {
        let id = this.instance_id();
        let leaving = this.bind_mut().take_leaving();
        for instance in leaving.iter().filter(|it| it.node.is_instance_valid()) {
            signals::emit(
                id,
                "instance_despawning",
                vslice![instance.plant.id, instance.node],
            );
        }
        while let Some((plant, source)) = this
            .is_instance_valid()
            .then(|| this.bind_mut().next_spawn())
            .flatten()
        {
            let _timer = (this.bind().live.as_ref())
                .and_then(|it| Some(it.spawned.client.as_ref()?.timer()));
            let mut node = source.node.duplicate_node();
            Self::add_node(&mut this, &mut node, plant, source);
            if node.is_instance_valid() {
                signals::emit(id, "instance_spawned", vslice![plant.id, node]);
            }
        }
    }

    fn add_node(this: &mut Gd<Self>, node: &mut Gd<Node3D>, plant: Plant, source: Source) {
        if source.variant > 0 {
            let seed = node
                .get("seed")
                .to::<i64>()
                .wrapping_add(source.variant as i64);
            node.set("seed", &seed.to_variant());
        }
        restart(node);
        node.set_visible(true);
        node.set_meta("instance_id", &plant.id.to_variant());
        let mut holder = Node3D::new_alloc();
        holder.set_as_top_level(true);
        holder.add_child(&*node);
        // At once, since a game may be paused or be about to save.
        let scatter = this.instance_id();
        let on_loss = Callable::from_fn("on_loss", move |_| {
            if let Ok(mut this) = Gd::<Self>::try_from_instance_id(scatter) {
                this.bind_mut().note_lost(vec![plant.id]);
            }
        });
        holder.connect("child_order_changed", &on_loss);
        let has_body = !subtree::<PhysicsBody3D>(node.clone().upcast()).is_empty();
        let mut instance = Instance {
            holder: holder.clone(),
            node: node.clone(),
            plant,
            source,
            has_body,
        };
        {
            let mut scatter = this.bind_mut();
            let Some(live) = &mut scatter.live else {
                return;
            };
            node.set_transform(Transform3D::new(
                world_transform(&plant, &live.ground).basis,
                Vector3::ZERO,
            ));
            instance.place(&live.ground);
            live.spawned.ids.insert(plant.id);
            live.spawned.nodes.insert(plant.id, instance);
        }
        this.add_child_ex(&holder)
            .internal(InternalMode::BACK)
            .done();
    }
}

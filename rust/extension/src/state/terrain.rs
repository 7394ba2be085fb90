//! One terrain's state, which its node, the nodes that depend on it and every thread share.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Weak};

use glam::{DVec2, DVec3};
use godot::classes::{Engine, MeshInstance3D, ShaderMaterial};
use godot::init::is_main_thread;
use godot::prelude::*;
use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;
use terrain_core::clipmap::Shape;
use terrain_core::field::{Features, Field, Recent, Sculpt};
use terrain_core::memo::Memo;

use super::biomes::World;
use super::cover::CoverState;
use super::ground::Ground;
use super::layer_tracker::LayerTracker;
use super::shapers::{self, Shapers};
use crate::binding::convert::precise;
use crate::binding::settings::{ObjectList, Shared};
use crate::binding::threads::{Directory, Listing};
use crate::resources::height_field::{self, FieldState, FieldUser, HeightField, SpareLayer};

static TERRAINS: Directory<TerrainState> = Directory::new();

/// What only the node can do, on the main thread.
pub trait DrawnTerrain {
    /// False while it is in no world. Without `with_ground` the material gets only far light.
    fn supply(&mut self, material: &Gd<ShaderMaterial>, with_ground: bool) -> bool;

    fn release(&mut self, material: InstanceId);
}

pub struct TerrainState {
    id: InstanceId,
    pub(super) this: Weak<Self>,
    pub height_field: Shared<Option<Gd<HeightField>>>,
    /// For the field that its first edit makes.
    pub(super) spare: SpareLayer,
    pub ground_layers: ObjectList,
    pub tracker: LayerTracker,
    pub shapers: Shapers,
    pub world: World,
    pub covering: CoverState,
    is_in_tree: AtomicBool,
    /// Where the main thread last saw the node. Godot lets no other ask a node in a tree.
    origin: RwLock<DVec3>,
    drawn_range: Mutex<Option<(DVec2, f64)>>,
    /// The levels in which the ground is drawn. An orthographic camera may get finer ones.
    pub drawn_shape: Mutex<Option<Shape>>,
    field: Memo<Arc<Field>>,
    recent: Mutex<Recent>,
    /// The materials that the node is supplying, and whether with its ground.
    supplied: Mutex<FxHashMap<InstanceId, bool>>,
    /// The last frame in which a scatter was not ready.
    plants_pending: Mutex<Option<u64>>,
    /// How often the ground's look has changed, and whether its textures are all made.
    pub look: Mutex<(u64, bool)>,
    /// Whether a shader of the user's draws it that has no canopy.
    pub lacks_canopy: Mutex<bool>,
}

/// Hold it only for a moment, as it keeps the resources of a freed terrain alive.
pub type Terrain = Arc<TerrainState>;

impl TerrainState {
    /// Makes the state of a new node, which keeps the listing for as long as it lives.
    pub fn register(id: InstanceId) -> Listing<Self> {
        let new = |this: &Weak<Self>| Self {
            id,
            this: this.clone(),
            height_field: Shared::default(),
            spare: SpareLayer::default(),
            ground_layers: ObjectList::default(),
            tracker: LayerTracker::default(),
            shapers: Shapers::default(),
            world: World::default(),
            covering: CoverState::default(),
            is_in_tree: AtomicBool::default(),
            origin: RwLock::default(),
            drawn_range: Mutex::default(),
            drawn_shape: Mutex::default(),
            field: Memo::default(),
            recent: Mutex::default(),
            supplied: Mutex::default(),
            plants_pending: Mutex::default(),
            look: Mutex::default(),
            lacks_canopy: Mutex::default(),
        };
        TERRAINS.add(id, Arc::new_cyclic(new))
    }

    /// `None` if that is not a terrain.
    #[inline]
    pub fn of(node: InstanceId) -> Option<Terrain> {
        TERRAINS.get(node)
    }

    pub fn all() -> Vec<Terrain> {
        TERRAINS.all()
    }

    pub fn id(&self) -> InstanceId {
        self.id
    }

    pub fn node(&self) -> Gd<MeshInstance3D> {
        Gd::from_instance_id(self.id)
    }

    pub fn is_in_tree(&self) -> bool {
        self.is_in_tree.load(Ordering::Acquire)
    }

    pub fn enter_tree(&self) {
        let node = self.node();
        *self.origin.write() = precise(node.get_global_position());
        self.is_in_tree.store(true, Ordering::Release);
        self.settle_ground_layers();
        shapers::publish_outsiders(&node);
    }

    pub fn exit_tree(&self) {
        self.is_in_tree.store(false, Ordering::Release);
    }

    /// The world position of the field's origin. On the main thread it is also noted for the others.
    #[inline]
    pub fn origin(&self, node: &Node3D) -> DVec3 {
        if !self.is_in_tree() {
            return precise(node.get_position());
        }
        let known = *self.origin.read();
        if !is_main_thread() {
            return known;
        }
        let origin = precise(node.get_global_position());
        if origin != known {
            *self.origin.write() = origin;
            shapers::publish_outsiders(node);
        }
        origin
    }

    /// The viewer's place in the field, and how many metres of ground are drawn to each side of it.
    pub fn drawn_range(&self) -> Option<(DVec2, f64)> {
        *self.drawn_range.lock()
    }

    pub fn set_drawn_range(&self, viewer: DVec2, reach: f64) {
        *self.drawn_range.lock() = Some((viewer, reach));
    }

    /// The ground as it is at this moment.
    pub fn ground(&self) -> Ground {
        self.ground_of(&self.node())
    }

    /// [`Self::ground`], for a caller that has the node at hand.
    #[inline]
    pub fn ground_of(&self, node: &Node3D) -> Ground {
        let origin = self.origin(node);
        Ground {
            field: self.field(),
            origin,
        }
    }

    /// The field with the terrain's seed, biomes, stamps and paths. It is the same `Arc` until
    /// something changes.
    #[inline]
    pub fn field(&self) -> Arc<Field> {
        self.field.get(|last| {
            let field = self.shapers.shape(self.world.of(self.own_field()), self);
            last.filter(|last| *last == field).unwrap_or(field)
        })
    }

    /// Finds changes to the lists that scripts have kept. For once a frame.
    pub fn poll(&self) {
        self.field.poll();
        self.covering.poll();
    }

    /// Exactly [`Field::height`]. Threads do not wait for one another.
    #[inline]
    pub fn height(&self, field: &Arc<Field>, position: DVec2) -> f32 {
        match self.recent.try_lock() {
            Some(mut recent) => recent.height(field, position),
            None => field.height(position),
        }
    }

    pub fn field_state(&self) -> Option<Arc<FieldState>> {
        let field = HeightField::state_of(&self.height_field.get()?);
        field.add_user(self.this.clone(), false);
        Some(field)
    }

    /// The field without the terrain's seed, biomes, stamps and paths.
    pub(super) fn own_field(&self) -> Arc<Field> {
        let field = self.field_state().map(|it| it.snapshot());
        self.with_own_indices(field.unwrap_or_else(height_field::default_hills))
    }

    fn drawn(&self) -> Option<DynGd<MeshInstance3D, dyn DrawnTerrain>> {
        self.node().try_dynify().ok()
    }

    /// Keeps a material that includes the terrain's shaders supplied. Call it in every frame.
    pub fn supply(&self, material: &Gd<ShaderMaterial>) {
        self.supply_with(material, true);
    }

    /// [`Self::supply`] for one that includes only `light.gdshaderinc`, whose uniforms seldom change.
    pub fn supply_light(&self, material: &Gd<ShaderMaterial>) {
        self.supply_with(material, false);
    }

    fn supply_with(&self, material: &Gd<ShaderMaterial>, with_ground: bool) {
        let id = material.instance_id_unchecked();
        let is_known = self.supplied.lock().get(&id) >= Some(&with_ground);
        if !is_known
            && self
                .drawn()
                .is_some_and(|mut it| it.dyn_bind_mut().supply(material, with_ground))
        {
            let mut supplied = self.supplied.lock();
            supplied.retain(|it, _| it.lookup_validity());
            supplied.insert(id, with_ground);
        }
    }

    pub fn release(&self, material: InstanceId) {
        self.supplied.lock().remove(&material);
        if let Some(mut node) = self.drawn() {
            node.dyn_bind_mut().release(material);
        }
    }

    /// Keeps probes and SDFGI from capturing the ground in this frame and the next.
    pub fn delay_captures(&self) {
        *self.plants_pending.lock() = Some(Engine::singleton().get_process_frames());
    }

    pub fn are_plants_pending(&self) -> bool {
        (self.plants_pending.lock())
            .is_some_and(|it| Engine::singleton().get_process_frames() <= it + 1)
    }

    /// For the node, when it has let go of all materials.
    pub fn forget_supplied(&self) {
        self.supplied.lock().clear();
    }
}

impl FieldUser for TerrainState {
    fn shows(&self, field: InstanceId) -> bool {
        (self.height_field.get()).is_some_and(|it| it.instance_id_unchecked() == field)
    }

    fn catch_up(&self) {
        self.read_ground_layers();
        match is_main_thread() {
            true => drop(self.ground()),
            false => drop(self.field()),
        }
    }

    fn relabel(&self, sculpt: &mut Sculpt) {
        self.tracker.relabel(sculpt);
    }

    fn paths(&self) -> Features {
        self.shapers.paths()
    }
}

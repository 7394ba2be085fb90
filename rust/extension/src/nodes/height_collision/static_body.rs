//! The node's own physics body, whose shapes are the tiles.
//!
//! Both engines go over all of a body's shapes when one changes, so changes come in batches. A
//! tile keeps its shape index for as long as it lives, and a dropped tile's index is used again.

use std::collections::BTreeSet;

use glam::{DVec3, I64Vec2};
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{BoxShape3D, PhysicsServer3D, StaticBody3D};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::collision::{Batch, Geometry, TileFormat, TileShape};

use crate::binding::convert::{precise, rounded};
use crate::state::ground::Ground;

/// Jolt's work for a batch is its changes times the body's shapes, unless the body leaves its
/// space meanwhile. This much is not worth leaving for.
const CHEAP_BATCH: usize = 400;
/// Leaving the space makes an `Area3D` see the body exit and enter. So while it is in one, it stays
/// for up to this much work, which is some 15 ms.
const DEAR_BATCH: usize = 60_000;
/// Unused shapes given back in one batch. Godot renumbers all the others for each.
const MAX_TRIMMED: usize = 64;

/// Where the tiles lie.
#[derive(Clone, Copy, PartialEq)]
pub struct Placement {
    /// The body's global position. It is never turned or scaled.
    body: Vector3,
    /// The global position of the field's origin.
    origin: DVec3,
    cell_size: f64,
}

impl Placement {
    pub fn new(body: Vector3, ground: &Ground) -> Self {
        Self {
            body,
            origin: ground.origin,
            cell_size: ground.field.cell_size,
        }
    }

    /// All that the shapes' own transforms depend on.
    fn local(self) -> (DVec3, f64) {
        (self.origin - precise(self.body), self.cell_size)
    }
}

/// The things that a batch could disturb.
pub trait Neighbours {
    fn sleeping_bodies(&self) -> Vec<Rid>;
    fn is_in_an_area(&self, ground: &Gd<StaticBody3D>) -> bool;
}

#[derive(Clone, Copy)]
struct Tile {
    /// `None` if it is all hole.
    slot: Option<usize>,
    base: f64,
}

pub struct StaticBody {
    node: Gd<StaticBody3D>,
    rid: Rid,
    format: TileFormat,
    /// Has a placeholder for each slot, since callers look up the shape that they hit. It is
    /// disabled, so that navigation bakes pass it over; the tiles are enabled in the server.
    owner: u32,
    placeholder: Gd<BoxShape3D>,
    /// The shape last put into each.
    slots: Vec<Rid>,
    free: BTreeSet<usize>,
    tiles: FxHashMap<I64Vec2, Tile>,
    placement: Option<Placement>,
}

impl StaticBody {
    pub fn new(mut node: Gd<StaticBody3D>, format: TileFormat) -> Self {
        let this = node.clone();
        let owner = node.create_shape_owner(&this);
        node.shape_owner_set_disabled(owner, true);
        Self {
            rid: node.get_rid(),
            node,
            format,
            owner,
            placeholder: BoxShape3D::new_gd(),
            slots: Vec::new(),
            free: BTreeSet::new(),
            tiles: FxHashMap::default(),
            placement: None,
        }
    }

    pub fn format(&self) -> TileFormat {
        self.format
    }

    pub fn tile_count(&self) -> usize {
        self.tiles.len()
    }

    pub fn tiles(&self) -> impl Iterator<Item = I64Vec2> {
        self.tiles.keys().copied()
    }

    pub fn is_at(&self, placement: Placement) -> bool {
        self.placement == Some(placement)
    }

    /// Whether a batch would give memory back.
    pub fn has_spare_slots(&self) -> bool {
        self.spare_slots() > 0
    }

    fn spare_slots(&self) -> usize {
        let last = (0..self.slots.len()).rev().take(MAX_TRIMMED);
        let unused = last.take_while(|slot| self.free.contains(slot)).count();
        if unused == MAX_TRIMMED { unused } else { 0 }
    }

    /// Godot moves the body whenever the node moves, which is not always where the tiles are.
    pub fn put_back(&self) {
        if let Some(placement) = self.placement {
            let place = Transform3D::new(Basis::IDENTITY, placement.body).to_variant();
            PhysicsServer3D::singleton().body_set_state(self.rid, BodyState::TRANSFORM, &place);
        }
    }

    pub fn apply(&mut self, batch: Batch, placement: Placement, neighbours: &impl Neighbours) {
        let mut server = PhysicsServer3D::singleton();
        let old = self.placement.replace(placement);
        let moved = match old.map(Placement::local) == Some(placement.local()) {
            true => Vec::new(),
            false => self.tiles().collect(),
        };
        let changes = 2 * batch.set.len() + batch.remove.len() + moved.len() + self.spare_slots();
        let work = changes * (self.slots.len() + batch.set.len());
        let (mut space, mut sleepers) = (None, Vec::new());
        match self.format {
            TileFormat::Jolt if changes <= 2 || work <= CHEAP_BATCH => {}
            TileFormat::Jolt if work <= DEAR_BATCH && neighbours.is_in_an_area(&self.node) => {}
            TileFormat::Jolt => space = Some(self.leave_space()),
            TileFormat::Plain => sleepers = neighbours.sleeping_bodies(),
        }

        let mut unused = Vec::new();
        for _ in 0..self.spare_slots() {
            unused.extend(self.pop_slot());
        }
        let mut released: Vec<usize> = (batch.remove.iter())
            .filter_map(|tile| self.tiles.remove(tile)?.slot)
            .collect();
        for (tile, shape) in batch.set {
            unused.extend(self.set(tile, shape, placement, &mut released));
        }
        for slot in released {
            server.body_set_shape_disabled(self.rid, self.index(slot), true);
            self.free.insert(slot);
        }
        moved.iter().for_each(|&tile| self.place(tile, placement));
        if old.map(|old| old.body) != Some(placement.body) {
            self.put_back();
        }

        if let Some(space) = space {
            server.body_set_space(self.rid, space);
        }
        if self.format == TileFormat::Plain {
            // This has GodotPhysics take on the shapes now, which wakes every body on any of them.
            server.body_apply_central_impulse(self.rid, Vector3::ZERO);
        }
        unused.into_iter().for_each(|shape| server.free_rid(shape));
        for body in sleepers {
            server.body_set_state(body, BodyState::SLEEPING, &true.to_variant());
        }
    }

    /// Gives the shape that it has replaced.
    fn set(
        &mut self,
        tile: I64Vec2,
        TileShape { geometry, base }: TileShape,
        placement: Placement,
        released: &mut Vec<usize>,
    ) -> Option<Rid> {
        let own = self.tiles.get(&tile).and_then(|tile| tile.slot);
        let is_mesh = matches!(geometry, Geometry::Triangles(_));
        let Some(data) = shape_data(geometry, self.format) else {
            released.extend(own);
            self.tiles.insert(tile, Tile { slot: None, base });
            return None;
        };
        let mut server = PhysicsServer3D::singleton();
        // One change less for Jolt. GodotPhysics would go over the body at once, for each tile.
        if let Some(slot) = own.filter(|_| self.format == TileFormat::Jolt) {
            server.shape_set_data(self.slots[slot], &data);
            self.tiles.insert(tile, Tile { slot: own, base });
            self.place(tile, placement);
            return None;
        }
        let shape = match is_mesh {
            true => server.concave_polygon_shape_create(),
            false => server.heightmap_shape_create(),
        };
        server.shape_set_data(shape, &data);
        let slot = (own.or_else(|| released.pop()))
            .or_else(|| self.free.pop_first())
            .unwrap_or_else(|| self.push_slot());
        let index = self.index(slot);
        server.body_set_shape(self.rid, index, shape);
        server.body_set_shape_disabled(self.rid, index, false);
        let old = std::mem::replace(&mut self.slots[slot], shape);
        let slot = Some(slot);
        self.tiles.insert(tile, Tile { slot, base });
        self.place(tile, placement);
        old.is_valid().then_some(old)
    }

    fn place(&self, tile: I64Vec2, placement: Placement) {
        if let Some(&Tile {
            slot: Some(slot),
            base,
        }) = self.tiles.get(&tile)
        {
            let (origin, cell_size) = placement.local();
            let [center, scale] = (self.format.place(tile, base, cell_size, origin)).map(rounded);
            let place = Transform3D::new(Basis::from_scale(scale), center);
            PhysicsServer3D::singleton().body_set_shape_transform(
                self.rid,
                self.index(slot),
                place,
            );
        }
    }

    /// Shapes of the user's own come and go among ours.
    fn index(&self, slot: usize) -> i32 {
        self.node
            .shape_owner_get_shape_index(self.owner, slot as i32)
    }

    fn push_slot(&mut self) -> usize {
        self.node
            .shape_owner_add_shape(self.owner, &self.placeholder);
        self.slots.push(Rid::Invalid);
        self.slots.len() - 1
    }

    fn pop_slot(&mut self) -> Option<Rid> {
        let shape = self.slots.pop()?;
        self.free.remove(&self.slots.len());
        self.node
            .shape_owner_remove_shape(self.owner, self.slots.len() as i32);
        Some(shape)
    }

    fn leave_space(&self) -> Rid {
        let mut server = PhysicsServer3D::singleton();
        let space = server.body_get_space(self.rid);
        server.body_set_space(self.rid, Rid::Invalid);
        space
    }

    /// For a node that is being freed. Godot would take a time that grows with the square of the
    /// number of shapes, in its node and in its server.
    pub fn discard(mut self) {
        let mut server = PhysicsServer3D::singleton();
        self.leave_space();
        let mut shapes = Vec::new();
        while let Some(last) = self.slots.len().checked_sub(1)
            && self.index(last) == server.body_get_shape_count(self.rid) - 1
        {
            server.body_remove_shape(self.rid, self.index(last));
            shapes.extend(self.slots.pop());
        }
        shapes.into_iter().for_each(|shape| server.free_rid(shape));
    }
}

impl Drop for StaticBody {
    fn drop(&mut self) {
        if self.slots.is_empty() {
            return;
        }
        let (mut server, space) = (PhysicsServer3D::singleton(), self.leave_space());
        let shapes: Vec<Rid> = std::iter::from_fn(|| self.pop_slot()).collect();
        shapes.into_iter().for_each(|shape| server.free_rid(shape));
        server.body_set_space(self.rid, space);
    }
}

/// `None` if there is no ground.
fn shape_data(geometry: Geometry, format: TileFormat) -> Option<Variant> {
    let data = match geometry {
        Geometry::Open => return None,
        Geometry::Triangles(corners) => {
            let faces: PackedVector3Array = corners.into_iter().map(Vector3::from_array).collect();
            vdict! { "faces" => &faces, "backface_collision" => true }
        }
        Geometry::Heights(heights, bounds) => vdict! {
            "width" => format.samples() as i64,
            "depth" => format.samples() as i64,
            "heights" => &PackedFloat32Array::from(heights.as_slice()),
            "min_height" => bounds.low,
            "max_height" => bounds.high,
        },
    };
    Some(data.to_variant())
}

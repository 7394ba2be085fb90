//! The ground that the nodes in `exclusions` cover.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};

use glam::{DVec2, Vec3Swizzles};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionShape3D, CylinderShape3D, Engine, GeometryInstance3D,
    RenderingServer, Shape3D, SphereShape3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::scatter::Footprint;

use super::TerrainScatter;
use crate::binding::convert::precise;
use crate::binding::settings::ObjectList;
use crate::state::ground::Ground;

/// Remembers each node's footprints, as a house may have hundreds of parts. They are read again
/// when the node moves, and otherwise one node at a time.
#[derive(Default)]
pub struct Footprints {
    known: FxHashMap<InstanceId, (Transform3D, Vec<Footprint>)>,
    origin: DVec2,
    turn: usize,
}

impl Footprints {
    pub fn read(&mut self, nodes: &ObjectList, ground: &Ground, margin: f64) -> Vec<Footprint> {
        let mut known = std::mem::take(&mut self.known);
        if std::mem::replace(&mut self.origin, ground.origin.xz()) != self.origin {
            known.clear();
        }
        self.turn = (self.turn + 1) % known.len().max(1);
        let mut all = Vec::new();
        let nodes = nodes.items::<Node3D>().flatten();
        for (index, node) in nodes.filter(|it| it.is_inside_tree()).enumerate() {
            let (id, place) = (node.instance_id(), node.get_global_transform());
            let entry = known
                .remove(&id)
                .filter(|(was, _)| *was == place && index != self.turn)
                .unwrap_or_else(|| (place, of_node(node, ground)));
            all.extend(entry.1.iter().map(|&it| Footprint {
                radius: it.radius + margin,
                ..it
            }));
            self.known.insert(id, entry);
        }
        all
    }
}

/// `node` and all below it that are a `T`, in tree order.
pub fn within<T: Inherits<Node>>(node: Gd<Node>) -> Vec<Gd<T>> {
    let below = node
        .get_children()
        .iter_shared()
        .flat_map(within)
        .collect::<Vec<_>>();
    node.try_cast().into_iter().chain(below).collect()
}

/// A MultiMesh asks the renderer for its box. Where that waits for a thread, answers are kept a while.
fn bounds_of(mesh: &Gd<GeometryInstance3D>) -> Aabb {
    const KEPT_FRAMES: u64 = 30;
    static KEPT: Mutex<BTreeMap<InstanceId, (u64, Aabb)>> = Mutex::new(BTreeMap::new());
    if !mesh.is_class("MultiMeshInstance3D") || RenderingServer::singleton().is_on_render_thread() {
        return mesh.get_aabb();
    }
    let period = Engine::singleton().get_process_frames() / KEPT_FRAMES;
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept.retain(|_, (asked, _)| *asked == period);
    kept.entry(mesh.instance_id())
        .or_insert_with(|| (period, mesh.get_aabb()))
        .1
}

fn of_node(node: Gd<Node3D>, ground: &Ground) -> Vec<Footprint> {
    if node.clone().try_cast::<TerrainScatter>().is_ok() {
        return Vec::new();
    }
    let shapes = within::<CollisionShape3D>(node.clone().upcast());
    let mut found: Vec<_> = shapes
        .iter()
        .filter_map(|it| of_shape(it.get_shape()?, it.get_global_transform(), ground))
        .collect();
    if found.is_empty() {
        let meshes = within::<GeometryInstance3D>(node.upcast());
        found.extend(
            meshes
                .iter()
                .map(|it| of_box(bounds_of(it), it.get_global_transform(), ground)),
        );
    }
    found.retain(|it| it.area().min.is_finite());
    found
}

fn of_shape(shape: Gd<Shape3D>, place: Transform3D, ground: &Ground) -> Option<Footprint> {
    let centered = |size: Vector3| of_box(Aabb::new(-size / 2.0, size), place, ground);
    let round = |radius: f32, spine: f32| Footprint {
        radius: (radius * place.basis.col_a().length()).into(),
        ..centered(Vector3::UP * spine)
    };
    Some(match_class! { shape,
        cuboid @ BoxShape3D => centered(cuboid.get_size()),
        sphere @ SphereShape3D => round(sphere.get_radius(), 0.0),
        cylinder @ CylinderShape3D => round(cylinder.get_radius(), cylinder.get_height()),
        capsule @ CapsuleShape3D => round(capsule.get_radius(), capsule.get_mid_height()),
        mut other => of_box(other.get_debug_mesh()?.get_aabb(), place, ground),
    })
}

fn of_box(bounds: Aabb, place: Transform3D, ground: &Ground) -> Footprint {
    let axes = (place.basis * Basis::from_scale(bounds.size / 2.0)).to_cols();
    Footprint {
        center: ground.to_field_xz(place.origin) + precise(place.basis * bounds.center()).xz(),
        axes: axes.map(|axis| precise(axis).xz()),
        radius: 0.0,
    }
}

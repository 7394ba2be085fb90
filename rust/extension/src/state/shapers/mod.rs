//! Nodes that shape their terrain without changing its field: `TerrainStamp` and `TerrainPath`.
//!
//! None of them does anything in a frame. A change puts the node on a list, and whoever next asks a
//! terrain for its ground reads the nodes on that list.

mod naming;
// The getter that the binding makes for `_snap_button` has two underscores.
#[allow(non_snake_case)]
mod path;
mod registry;
mod stamp;

use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DAffine3, DVec3};
use godot::classes::notify::Node3DNotification;
use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{BuiltinExport, Export, Var};
use terrain_core::field::{Feature, Form};

use crate::binding::connection::Connection;
use crate::binding::convert::{precise, precise_transform};
use crate::binding::problems::Problems;
use crate::state::terrain_link::{NO_TERRAIN, TerrainLink, TerrainRef};
pub use registry::{look_for_terrains, outdate_paths_of, paths_of, shaped};
pub use stamp::TerrainStamp;

static ARRIVALS: AtomicU64 = AtomicU64::new(1);

/// A property whose node is read again after it is set.
pub struct Watched<T> {
    value: T,
    node: InstanceId,
}

impl<T> std::ops::Deref for Watched<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: GodotConvert> GodotConvert for Watched<T> {
    type Via = T::Via;

    fn godot_shape() -> GodotShape {
        T::godot_shape()
    }
}

impl<T: Var> Var for Watched<T> {
    type PubType = T::PubType;

    fn var_get(field: &Self) -> T::Via {
        T::var_get(&field.value)
    }

    fn var_set(field: &mut Self, value: T::Via) {
        T::var_set(&mut field.value, value);
        registry::outdate(field.node);
    }

    fn var_pub_get(field: &Self) -> T::PubType {
        T::var_pub_get(&field.value)
    }

    fn var_pub_set(field: &mut Self, value: T::PubType) {
        T::var_pub_set(&mut field.value, value);
        registry::outdate(field.node);
    }
}

impl<T: Export> Export for Watched<T> {
    fn as_node_class() -> Option<godot::meta::ClassId> {
        T::as_node_class()
    }
}

impl<T: BuiltinExport> BuiltinExport for Watched<T> {}

/// What both classes keep beside their properties.
struct Shaper {
    node: InstanceId,
    /// Counts up as nodes first enter a tree.
    arrival: u64,
    link: TerrainLink,
    /// To the signal that tells of a change in its map or curve.
    source: Option<Connection>,
    problems: Problems,
}

/// The properties that both classes have.
struct Common<'a> {
    terrain: &'a TerrainRef,
    enabled: bool,
    priority: i64,
}

/// A node as it was just read.
struct Reading {
    terrain: Option<InstanceId>,
    feature: Option<Feature>,
}

impl Shaper {
    fn new(node: InstanceId) -> Self {
        Self {
            node,
            arrival: 0,
            link: TerrainLink::default(),
            source: None,
            problems: Problems::default(),
        }
    }

    fn watched<T>(&self, value: T) -> Watched<T> {
        let node = self.node;
        Watched { value, node }
    }

    fn notice(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED => {
                let mut node = Gd::<Node3D>::from_instance_id(self.node);
                if !node.is_inside_tree() {
                    return;
                }
                // The first comes at once. The second also tells of parents, but later in the frame.
                node.set_notify_local_transform(true);
                node.set_notify_transform(true);
                if self.arrival == 0 {
                    self.arrival = ARRIVALS.fetch_add(1, Ordering::Relaxed);
                }
                registry::enter(self.node);
            }
            N::EXIT_TREE => {
                self.link = TerrainLink::default();
                registry::leave(self.node);
            }
            N::TRANSFORM_CHANGED | N::LOCAL_TRANSFORM_CHANGED => registry::outdate(self.node),
            _ => {}
        }
    }

    fn watch(&mut self, source: Option<&Gd<impl Inherits<Object>>>, signal: &'static str) {
        let node = self.node;
        Connection::follow(&mut self.source, source, signal, move |_| {
            registry::outdate(node)
        });
    }

    /// `form` is given the node's place in the field, and its terrain.
    fn read(
        &mut self,
        node: &Gd<Node3D>,
        common: Common,
        form: impl FnOnce(DAffine3, InstanceId, &mut Problems) -> Option<Form>,
    ) -> Reading {
        let mut problems = Problems::default();
        let terrain = self.link.resolve(node, common.terrain);
        if terrain.is_none() {
            problems.add(NO_TERRAIN);
        }
        let usable = terrain.clone().filter(|_| common.enabled);
        let feature = usable.and_then(|terrain| {
            let id = terrain.id();
            let place = place_in_field(node, &terrain.node().upcast());
            Some(Feature {
                form: form(place, id, &mut problems)?,
                priority: common.priority,
                position: place.translation,
                arrival: self.arrival,
            })
        });
        self.problems.report_on(problems, node);
        Reading {
            terrain: terrain.map(|terrain| terrain.id()),
            feature,
        }
    }
}

/// Built from local transforms where it can be, so that an origin shift changes no bit of it.
fn place_in_field(node: &Gd<Node3D>, terrain: &Gd<Node3D>) -> DAffine3 {
    let from = |origin: Vector3| DAffine3::from_translation(DVec3::ZERO - precise(origin));
    let mut place = precise_transform(node.get_transform());
    for parent in std::iter::successors(node.get_parent_node_3d(), |it| it.get_parent_node_3d()) {
        if parent == *terrain {
            return place;
        } else if Some(&parent) == terrain.get_parent_node_3d().as_ref() {
            return from(terrain.get_position()) * place;
        }
        place = precise_transform(parent.get_transform()) * place;
    }
    from(terrain.get_global_position()) * place
}

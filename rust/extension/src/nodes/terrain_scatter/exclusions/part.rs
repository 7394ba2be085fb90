//! One collision shape or mesh of an exclusion, and its footprint.

use std::sync::Arc;

use glam::{DVec2, Vec3Swizzles};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionShape3D, CylinderShape3D, Engine, GeometryInstance3D,
    MeshInstance3D, RenderingServer, Shape3D, SphereShape3D,
};
use godot::prelude::*;
use terrain_core::scatter::Footprint;

use super::inbox::{Event, Inbox};
use crate::binding::connection::Connection;
use crate::binding::convert::precise;
use crate::binding::move_watch::MoveWatch;

/// A MultiMesh asks the renderer for its box. Where that waits for a thread, it is kept this long.
const KEPT_FRAMES: u64 = 30;

#[derive(Clone)]
pub enum Source {
    Shape(Gd<CollisionShape3D>),
    Mesh(Gd<GeometryInstance3D>),
}

impl Source {
    pub fn of(node: Gd<Node3D>) -> Option<Self> {
        let mesh = |node: Gd<Node3D>| node.try_cast().map(Self::Mesh);
        node.try_cast().map(Self::Shape).or_else(mesh).ok()
    }

    pub fn is_shape(&self) -> bool {
        matches!(self, Self::Shape(_))
    }
}

/// How a place in the world becomes a footprint.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Projection {
    /// The world's X and Z at the field's origin.
    pub origin: DVec2,
    pub margin: f64,
}

impl Projection {
    fn footprint(self, outline: Outline, place: Transform3D) -> Option<Footprint> {
        let Outline { bounds, radius } = outline;
        let axes = (place.basis * Basis::from_scale(bounds.size / 2.0)).to_cols();
        let offset = precise(place.basis * bounds.center()).xz();
        let footprint = Footprint {
            center: precise(place.origin).xz() - self.origin + offset,
            axes: axes.map(|axis| precise(axis).xz()),
            radius: f64::from(radius * place.basis.col_a().length()) + self.margin,
        };
        footprint.area().min.is_finite().then_some(footprint)
    }
}

/// A box in a node's own space, grown by `radius`.
#[derive(Clone, Copy, PartialEq)]
struct Outline {
    bounds: Aabb,
    radius: f32,
}

impl Outline {
    fn of_box(bounds: Aabb) -> Self {
        Self {
            bounds,
            radius: 0.0,
        }
    }

    fn of_shape(shape: Gd<Shape3D>) -> Option<Self> {
        let centered = |size: Vector3| Aabb::new(-size / 2.0, size);
        let round = |radius: f32, spine: f32| Self {
            bounds: centered(Vector3::UP * spine),
            radius,
        };
        Some(match_class! { shape,
            cuboid @ BoxShape3D => Self::of_box(centered(cuboid.get_size())),
            sphere @ SphereShape3D => round(sphere.get_radius(), 0.0),
            cylinder @ CylinderShape3D => round(cylinder.get_radius(), cylinder.get_height()),
            capsule @ CapsuleShape3D => round(capsule.get_radius(), capsule.get_mid_height()),
            mut other => Self::of_box(other.get_debug_mesh()?.get_aabb()),
        })
    }
}

/// What a part adds to its entry.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub footprint: Option<Footprint>,
    pub has_shape: bool,
}

pub struct Part {
    source: Source,
    watch: Watch,
    /// To the `changed` signal of its shape or mesh.
    resizes: Option<Connection>,
    /// The outline of the shape with this id.
    shape_outline: Option<(InstanceId, Outline)>,
    /// The box of a MultiMesh, and the period of [`KEPT_FRAMES`] in which it was read.
    kept_bounds: Option<(u64, Aabb)>,
    /// What `coverage` was made from.
    seen: Option<(Outline, Transform3D, Projection)>,
    coverage: Coverage,
}

struct Watch {
    node: InstanceId,
    inbox: Arc<Inbox>,
    _moves: MoveWatch,
}

impl Part {
    pub fn new(source: Source, node: InstanceId, inbox: &Arc<Inbox>) -> Self {
        let moves = inbox.clone();
        Self {
            source,
            watch: Watch {
                node,
                inbox: inbox.clone(),
                _moves: MoveWatch::new(node, move || moves.post(node, Event::Moved)),
            },
            resizes: None,
            shape_outline: None,
            kept_bounds: None,
            seen: None,
            coverage: Coverage::default(),
        }
    }

    /// As it was last read.
    pub fn coverage(&self) -> Coverage {
        self.coverage
    }

    /// A shape is otherwise measured only when it is another one.
    pub fn forget_size(&mut self) {
        self.shape_outline = None;
    }

    /// Gives what it covered before, unless nothing has changed.
    pub fn read(&mut self, projection: Projection) -> Option<Coverage> {
        let seen = (self.place()).and_then(|place| Some((self.outline()?, place, projection)));
        if seen == self.seen {
            return None;
        }
        self.seen = seen;
        let coverage = Coverage {
            footprint: seen.and_then(|(outline, place, _)| projection.footprint(outline, place)),
            has_shape: seen.is_some() && self.source.is_shape(),
        };
        Some(std::mem::replace(&mut self.coverage, coverage))
    }

    fn place(&self) -> Option<Transform3D> {
        let node: &Node3D = match &self.source {
            Source::Shape(node) => node.is_instance_valid().then(|| node.upcast_ref())?,
            Source::Mesh(node) => node.is_instance_valid().then(|| node.upcast_ref())?,
        };
        node.is_inside_tree().then(|| node.get_global_transform())
    }

    fn outline(&mut self) -> Option<Outline> {
        match &self.source {
            Source::Shape(node) => {
                let shape = node.get_shape()?;
                let id = shape.instance_id_unchecked();
                if self.shape_outline.is_none_or(|it| it.0 != id) {
                    follow(&mut self.resizes, Some(&shape), &self.watch);
                    self.shape_outline = Some((id, Outline::of_shape(shape)?));
                }
                self.shape_outline.map(|it| it.1)
            }
            Source::Mesh(node) => {
                if let Ok(node) = node.clone().try_cast::<MeshInstance3D>() {
                    follow(&mut self.resizes, node.get_mesh().as_ref(), &self.watch);
                } else if node.is_class("MultiMeshInstance3D")
                    && !RenderingServer::singleton().is_on_render_thread()
                {
                    let period = Engine::singleton().get_process_frames() / KEPT_FRAMES;
                    self.kept_bounds.take_if(|it| it.0 != period);
                    let ask = || (period, node.get_aabb());
                    return Some(Outline::of_box(self.kept_bounds.get_or_insert_with(ask).1));
                }
                Some(Outline::of_box(node.get_aabb()))
            }
        }
    }
}

fn follow(
    connection: &mut Option<Connection>,
    resource: Option<&Gd<impl Inherits<Object>>>,
    watch: &Watch,
) {
    let (node, inbox) = (watch.node, watch.inbox.clone());
    Connection::follow(connection, resource, "changed", move |_| {
        inbox.post(node, Event::Resized)
    });
}

//! The triangles of sources, for rays, searches and navigation.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use glam::Vec3;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CylinderShape3D, Mesh,
    Shape3D, SphereShape3D,
};
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::scatter::{Model, Triangle, convex_hull};

use super::sources::{Shapes, Source};
use crate::binding::convert::{plain, plain_transform};
use crate::binding::freshness::Freshness;

/// Points around a round shape.
const SIDES: usize = 16;

/// What has been made from a resource, until that changes or is freed.
struct Cache<T>(FxHashMap<InstanceId, (Freshness, T)>);

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T: Clone> Cache<T> {
    fn get(&mut self, resource: &Gd<impl Inherits<Object>>, make: impl FnOnce() -> T) -> T {
        if let Some((_, known)) = self
            .0
            .get(&resource.instance_id())
            .filter(|it| !it.0.is_stale())
        {
            return known.clone();
        }
        self.0.retain(|id, _| id.lookup_validity());
        let (made, mut freshness) = (make(), Freshness::default());
        freshness.watch(resource);
        self.0
            .insert(resource.instance_id(), (freshness, made.clone()));
        made
    }
}

#[derive(Default)]
pub struct Models {
    hulls: Cache<Option<Gd<Shape3D>>>,
    /// With the corners of their box.
    triangles: Cache<(Arc<[Triangle]>, [Vec3; 2])>,
}

impl Models {
    /// What is solid of a source.
    pub fn shapes(&mut self, source: &Source) -> Shapes {
        source.shapes(|mesh| {
            // A primitive mesh tells of a change only once it is asked for something.
            mesh.get_aabb();
            self.hulls
                .get(mesh, || mesh.create_convex_shape().map(Gd::upcast))
        })
    }

    pub fn solid(&mut self, source: &Source) -> Model {
        let shapes = self.shapes(source);
        self.of_shapes(shapes)
    }

    /// What a ray can meet: the shapes that a source was given, or else its meshes.
    pub fn target(&mut self, source: &Source) -> Model {
        let shapes = source.own_shapes();
        if !shapes.is_empty() {
            return self.of_shapes(shapes);
        }
        let (mut model, parts) = (Model::default(), source.parts());
        let nearest = parts.iter().map(|it| it.range[0]).fold(f32::MAX, f32::min);
        for part in parts.iter().filter(|it| it.shows_at(nearest)) {
            self.add(&mut model, &part.mesh, part.place, || faces_of(&part.mesh));
        }
        model
    }

    fn of_shapes(&mut self, shapes: Shapes) -> Model {
        let mut model = Model::default();
        for (shape, place) in shapes {
            self.add(&mut model, &shape, place, || triangles_of(&shape));
        }
        model
    }

    fn add(
        &mut self,
        model: &mut Model,
        of: &Gd<impl Inherits<Object>>,
        place: Transform3D,
        make: impl FnOnce() -> Vec<Triangle>,
    ) {
        let (triangles, corners) = self.triangles.get(of, || {
            let triangles = make();
            let corners = [Vec3::min, Vec3::max].map(|pick| {
                triangles
                    .iter()
                    .flatten()
                    .copied()
                    .reduce(pick)
                    .unwrap_or_default()
            });
            (triangles.into(), corners)
        });
        model.add(plain_transform(place), triangles, corners);
    }
}

/// Turns the engine's clockwise triangles into counter-clockwise ones.
fn turned(faces: &PackedVector3Array) -> Vec<Triangle> {
    faces
        .as_slice()
        .as_chunks()
        .0
        .iter()
        .map(|&[a, b, c]| [a, c, b].map(plain))
        .collect()
}

fn faces_of(mesh: &Gd<Mesh>) -> Vec<Triangle> {
    turned(&mesh.get_faces())
}

fn triangles_of(shape: &Gd<Shape3D>) -> Vec<Triangle> {
    // Rings of a radius at a height.
    let round = |rings: &[(f32, f32)]| {
        let ring = |&(radius, y): &(f32, f32)| {
            (0..SIDES).map(move |it| {
                Vec3::X.rotate_y(TAU * it as f32 / SIDES as f32) * radius + Vec3::Y * y
            })
        };
        convex_hull(&Vec::from_iter(rings.iter().flat_map(ring)))
    };
    let capsule = |radius: f32, height: f32| {
        let ring = |step: u8| {
            let (sin, cos) = (PI * f32::from(step) / 8.0).sin_cos();
            [-1.0, 1.0].map(|side| (radius * cos, side * (radius * sin + height / 2.0 - radius)))
        };
        round(&Vec::from_iter((0..=4).flat_map(ring)))
    };
    match_class! { shape.clone(),
        it @ ConcavePolygonShape3D => turned(&it.get_faces()),
        it @ ConvexPolygonShape3D => convex_hull(&Vec::from_iter(it.get_points().as_slice().iter().copied().map(plain))),
        it @ SphereShape3D => capsule(it.get_radius(), 2.0 * it.get_radius()),
        it @ CapsuleShape3D => capsule(it.get_radius(), it.get_height()),
        it @ CylinderShape3D => round(&[-0.5, 0.5].map(|end| (it.get_radius(), end * it.get_height()))),
        it @ BoxShape3D => {
            let corner = |bits: u8| Vec3::from([1, 2, 4].map(|bit| if bits & bit > 0 { 0.5 } else { -0.5 }));
            convex_hull(&Vec::from_iter((0..8).map(|bits| corner(bits) * plain(it.get_size()))))
        },
        _ => Vec::new(),
    }
}

//! The children that a scatter copies, and the meshes and shapes that each is made of.

use std::rc::Rc;

use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{CollisionShape3D, Material, Mesh, MeshInstance3D, Shape3D};
use godot::prelude::*;

use crate::binding::tree::subtree;
use crate::state::scattered::{Generated, ShaderPlant};

/// A kind is numbered in 16 bits, and each costs draw calls.
const MAX_KINDS: usize = 256;

pub type Fern = DynGd<MeshInstance3D, dyn ShaderPlant>;
pub type Shapes = Vec<(Gd<Shape3D>, Transform3D)>;

/// A kind: a child, or one of its variants.
#[derive(Clone, PartialEq)]
pub struct Source {
    pub node: Gd<Node3D>,
    pub variant: usize,
    /// The child's place among the scatter's.
    pub index: usize,
    pub is_fern: bool,
    pub is_rock: bool,
}

/// One mesh of a source.
#[derive(Clone, PartialEq)]
pub struct Part {
    pub mesh: Gd<Mesh>,
    /// For each surface.
    pub materials: Vec<Option<Gd<Material>>>,
    pub overlay: Option<Gd<Material>>,
    /// In the source's space, as is the box.
    pub place: Transform3D,
    pub bounds: Aabb,
    pub cull_margin: f32,
    /// The distances between which it shows.
    pub range: [f32; 2],
    pub layers: u32,
    pub shadows: ShadowCastingSetting,
    pub lod_bias: f32,
    pub maker: Maker,
}

/// Compared by identity, which is quick enough for every frame.
#[derive(Clone)]
pub struct Parts(pub Rc<[Part]>);

impl PartialEq for Parts {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, PartialEq)]
pub enum Maker {
    User,
    /// With the distance to which its finest level is used.
    Fern(Gd<MeshInstance3D>, f32),
    Generated(Gd<MeshInstance3D>),
}

impl Part {
    pub fn shows_at(&self, distance: f32) -> bool {
        self.range[0] <= distance
            && distance < self.range[1]
            && self.shadows != ShadowCastingSetting::SHADOWS_ONLY
    }
}

pub fn generated(node: &Gd<impl Inherits<Node>>) -> Option<DynGd<Node, dyn Generated>> {
    node.clone().upcast::<Node>().try_dynify().ok()
}

/// Each child that has a mesh, once for each of its variants.
pub fn all(scatter: &Node3D) -> Vec<Source> {
    let children = scatter.get_children();
    let children = children
        .iter_shared()
        .filter_map(|it| it.try_cast::<Node3D>().ok());
    let has_mesh = |node: &Gd<Node3D>| {
        let meshes = subtree::<MeshInstance3D>(node.clone().upcast());
        meshes
            .iter()
            .any(|it| it.get_mesh().is_some() || generated(it).is_some())
    };
    let children = children.filter(|it| !it.is_class("TerrainScatter") && has_mesh(it));
    let sources = children.enumerate().flat_map(|(index, node)| {
        let count = generated(&node).map_or(1, |it| it.dyn_bind().variant_count());
        let (is_fern, is_rock) = (
            node.is_class("ProceduralFern"),
            node.is_class("ProceduralRock"),
        );
        (0..count).map(move |variant| Source {
            node: node.clone(),
            variant,
            index,
            is_fern,
            is_rock,
        })
    });
    sources.take(MAX_KINDS).collect()
}

impl Source {
    /// Its own rotation and scale.
    pub fn basis(&self) -> Basis {
        Some(self.node.get_basis())
            .filter(Basis::is_finite)
            .unwrap_or_default()
    }

    /// From a node up to the child, which is left out.
    fn chain(&self, node: Gd<Node3D>) -> impl Iterator<Item = Gd<Node3D>> {
        let parent = |it: &Gd<Node3D>| it.get_parent()?.try_cast().ok();
        std::iter::successors(Some(node), parent).take_while(|it| *it != self.node)
    }

    fn place_of(&self, node: &Gd<impl Inherits<Node3D>>) -> Transform3D {
        let chain = self.chain(node.clone().upcast());
        chain.fold(Transform3D::IDENTITY, |below, it| {
            it.get_transform() * below
        })
    }

    fn meshes(&self) -> impl Iterator<Item = Gd<MeshInstance3D>> {
        let meshes = subtree::<MeshInstance3D>(self.node.clone().upcast()).into_iter();
        meshes.filter(|it| self.chain(it.clone().upcast()).all(|it| it.is_visible()))
    }

    pub fn parts(&self) -> Vec<Part> {
        let parts = self.meshes().flat_map(|node| self.parts_of(node));
        parts
            .filter(|it| it.place.is_finite() && it.place.basis.determinant() != 0.0)
            .collect()
    }

    fn parts_of(&self, node: Gd<MeshInstance3D>) -> Vec<Part> {
        let variety = generated(&node).map(|mut it| it.dyn_bind_mut().variety(self.variant));
        let Some(mesh) = node.get_mesh().filter(|it| it.get_surface_count() > 0) else {
            return Vec::new();
        };
        let fern: Option<Fern> = node.clone().try_dynify().ok();
        let detail = fern.and_then(|mut it| it.dyn_bind_mut().levels());
        let (place, end) = (self.place_of(&node), node.get_visibility_range_end());
        let whole = Part {
            materials: (0..mesh.get_surface_count())
                .map(|it| node.get_active_material(it))
                .collect(),
            overlay: node.get_material_overlay(),
            place,
            bounds: place * node.get_aabb(),
            cull_margin: node.get_extra_cull_margin(),
            range: [
                node.get_visibility_range_begin().max(0.0),
                if end > 0.0 { end } else { f32::INFINITY },
            ],
            layers: node.get_layer_mask(),
            shadows: node.get_cast_shadows_setting(),
            lod_bias: node.get_lod_bias(),
            maker: detail.map_or(Maker::User, |it| Maker::Fern(node.clone(), it.1)),
            mesh,
        };
        let Some(levels) = variety.map(|it| it.levels) else {
            return vec![whole];
        };
        let part = |mesh: &Gd<Mesh>, [begin, end]: [f32; 2], shadows| Part {
            mesh: mesh.clone(),
            bounds: place * mesh.get_aabb(),
            range: [
                whole.range[0].max(begin * whole.lod_bias),
                whole.range[1].min(end * whole.lod_bias),
            ],
            shadows,
            maker: Maker::Generated(node.clone()),
            ..whole.clone()
        };
        let ends = levels.iter().skip(1).map(|it| it.1).chain([f32::INFINITY]);
        let drawn = levels
            .iter()
            .zip(ends)
            .filter(|_| whole.shadows != ShadowCastingSetting::SHADOWS_ONLY);
        let drawn =
            drawn.map(|((mesh, begin), end)| part(mesh, [*begin, end], ShadowCastingSetting::OFF));
        // Shadows are drawn several times, and need less detail.
        let casts = whole.shadows != ShadowCastingSetting::OFF;
        let shadow = casts.then(|| {
            part(
                &levels[levels.len() - 1].0,
                [0.0, f32::INFINITY],
                ShadowCastingSetting::SHADOWS_ONLY,
            )
        });
        drawn
            .chain(shadow)
            .filter(|it| it.range[0] < it.range[1])
            .collect()
    }

    /// Those that it was given, in its own space. An area's are not solid.
    pub fn own_shapes(&self) -> Shapes {
        let shapes = subtree::<CollisionShape3D>(self.node.clone().upcast());
        let is_solid = |it: &&Gd<CollisionShape3D>| {
            !it.is_disabled() && it.get_parent().is_some_and(|it| !it.is_class("Area3D"))
        };
        let solid = shapes.iter().filter(is_solid);
        solid
            .filter_map(|it| Some((it.get_shape()?, self.place_of(it))))
            .collect()
    }

    /// Its own shapes, or else a tree's trunk and the `hull` of each other mesh. Ferns are soft.
    pub fn shapes(&self, mut hull: impl FnMut(&Gd<Mesh>) -> Option<Gd<Shape3D>>) -> Shapes {
        let mut shapes = self.own_shapes();
        if !shapes.is_empty() {
            return shapes;
        }
        let is_first_level = |it: &Gd<MeshInstance3D>| it.get_visibility_range_begin() <= 0.0;
        for node in self
            .meshes()
            .filter(|it| !it.is_class("ProceduralFern") && is_first_level(it))
        {
            let (mesh, own) =
                match generated(&node).map(|mut it| it.dyn_bind_mut().variety(self.variant)) {
                    Some(variety) => (Some(variety.levels[1].0.clone()), variety.shapes),
                    None => (node.get_mesh(), None),
                };
            let hull = || {
                Vec::from_iter(
                    mesh.and_then(|it| hull(&it))
                        .map(|it| (it, Transform3D::IDENTITY)),
                )
            };
            let place = self.place_of(&node);
            shapes.extend(
                own.unwrap_or_else(hull)
                    .into_iter()
                    .map(|(shape, own)| (shape, place * own)),
            );
        }
        shapes
    }

    /// The radius of ground that it takes up: a tree's trunk if it has a shape, or else its meshes.
    pub fn girth(&self) -> f32 {
        let shapes = self.shapes(|_| None).into_iter();
        let shapes =
            shapes.filter_map(|(shape, place)| Some(place * shape.get_debug_mesh()?.get_aabb()));
        let bounds = shapes.reduce(Aabb::merge).or_else(|| {
            self.meshes()
                .map(|it| self.place_of(&it) * it.get_aabb())
                .reduce(Aabb::merge)
        });
        let far =
            far_corner(Transform3D::new(self.basis(), Vector3::ZERO) * bounds.unwrap_or_default());
        far.x.max(far.z).min(1000.0)
    }
}

/// How far a box reaches from the origin along each axis.
pub fn far_corner(bounds: Aabb) -> Vector3 {
    bounds.position.abs().coord_max(bounds.end().abs())
}

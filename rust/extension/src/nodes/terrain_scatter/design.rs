//! The forms that a scatter's copies take, and the meshes and materials of each.

use glam::Vec2;
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::{ArrayMesh, Material, Mesh, ShaderMaterial};
use godot::prelude::*;
use terrain_core::scatter::{Bulk, Distances, Form, Format, Kind, Subject};

use super::impostors::{self, Impostors, MAX_IMPOSTORS};
use super::sources::{Fern, Maker, Part, Parts, far_corner};
use crate::binding::convert::{engine, engine_basis, plain_transform};
use crate::binding::freshness::Freshness;
use crate::blending::{Blender, Copies};
use crate::state::scattered::ShaderPlant;

/// How a form is drawn.
#[derive(Clone, PartialEq)]
pub struct Look {
    /// A mesh for each of a fern's levels of detail. Others have one.
    pub levels: Vec<Gd<Mesh>>,
    pub detail_distance: f32,
    /// From a copy's origin to the end of its mesh, sideways and up or down, at scale 1.
    pub reach: Vec2,
    pub material: Option<Gd<Material>>,
    pub overlay: Option<Gd<Material>>,
    pub layers: u32,
    pub shadows: ShadowCastingSetting,
    pub shadow_distance: f32,
    pub lod_bias: f32,
    /// The twins that it needs, or that tell of its materials' changes.
    pub twins: Vec<Gd<ShaderMaterial>>,
}

/// All that a design is made from.
#[derive(Clone, PartialEq)]
pub struct Brief {
    /// Each with its parts, and whether it is a fern.
    pub kinds: Vec<(Kind, Parts, bool)>,
    pub mean_scale: f32,
    pub distances: Distances,
    pub impostor_shadow_distance: f32,
    pub blends: bool,
}

pub struct Design {
    pub brief: Brief,
    pub forms: Vec<Form>,
    /// One for each form.
    pub looks: Vec<Look>,
    /// The kinds of which pictures are needed, for impostors or for canopy.
    pub portraits: Vec<impostors::Portrait>,
    /// Whether more kinds need one than there is room for.
    pub lacks_impostors: bool,
    pub canopy_distance: Option<f32>,
    /// Each with what is particular to its mesh.
    pub ferns: Vec<(Fern, Copies)>,
    /// Watches the meshes.
    pub freshness: Freshness,
}

/// How far a box reaches sideways and up or down, with a little more for wind.
fn reach_of(bounds: Aabb) -> Vec2 {
    let far = far_corner(bounds);
    Vec2::new(far.x.hypot(far.z), far.y) + 0.05 * far.length()
}

fn triangle_count(mesh: &Gd<Mesh>) -> usize {
    let Ok(mesh) = mesh.clone().try_cast::<ArrayMesh>() else {
        return mesh.get_faces().len() / 3;
    };
    let corners = |it| {
        mesh.surface_get_array_index_len(it)
            .max(mesh.surface_get_array_len(it))
    };
    (0..mesh.get_surface_count()).map(corners).sum::<i32>() as usize / 3
}

impl Design {
    pub fn new(brief: Brief, blender: &mut Blender, impostors: &mut Impostors) -> Self {
        let mut design = Self {
            brief: brief.clone(),
            forms: Vec::new(),
            looks: Vec::new(),
            portraits: Vec::new(),
            canopy_distance: None,
            lacks_impostors: false,
            ferns: Vec::new(),
            freshness: Freshness::default(),
        };
        let distances = brief.distances;
        let bulks = Vec::from_iter((0..brief.kinds.len()).map(|it| brief.bulk(it)));
        let is_canopy = |bulk: &Bulk| bulk.last_level[1] >= distances.radius as f32;
        design.canopy_distance = distances.canopy(&Vec::from_iter(
            bulks.iter().flatten().copied().filter(is_canopy),
        ));
        let mut layers = vec![None; bulks.len()];
        for (index, (kind, Parts(parts), is_fern)) in brief.kinds.iter().enumerate() {
            let bulk = bulks[index];
            let last = |bulk: Bulk| {
                parts
                    .iter()
                    .filter(move |it| it.shows_at(bulk.last_level[0]))
            };
            let triangles = |bulk| last(bulk).map(|it| triangle_count(&it.mesh)).sum();
            let change = bulk.and_then(|bulk| distances.impostor(bulk, || triangles(bulk)));
            let has_room = design.portraits.len() < MAX_IMPOSTORS;
            design.lacks_impostors |= change.is_some() && !has_room;
            let (bulk, change) = (bulk.filter(|_| has_room), change.filter(|_| has_room));
            let in_canopy =
                design.canopy_distance.is_some() && bulk.as_ref().is_some_and(is_canopy);
            if let Some(bulk) = bulk.filter(|_| change.is_some() || in_canopy) {
                layers[index] =
                    change.map(|_| (design.portraits.len() as u8, kind.basis.inverse()));
                let turned = Transform3D::new(engine_basis(kind.basis), Vector3::ZERO);
                let seen_at = change.filter(|&at| parts.iter().any(|it| it.shows_at(at)));
                let shown = parts
                    .iter()
                    .filter(|it| it.shows_at(seen_at.unwrap_or(bulk.last_level[0])));
                let casts = parts
                    .iter()
                    .any(|it| it.shadows != ShadowCastingSetting::OFF);
                design.portraits.push(impostors::Portrait {
                    parts: shown.map(|it| (turned, it.clone())).collect(),
                    range: [change.unwrap_or(f32::INFINITY), bulk.last_level[1]],
                    shadow_start: change
                        .filter(|_| casts)
                        .map_or(f32::INFINITY, |it| distances.impostor_shadow(it)),
                    canopy_share: if in_canopy { bulk.share } else { 0.0 },
                });
            }
            let live = if *is_fern { 0.0 } else { distances.live };
            for part in parts.iter() {
                design.freshness.watch(&part.mesh);
                design.add_part(index, part, change, live, blender);
            }
        }
        if layers.iter().any(Option::is_some) {
            design.add_impostors(Subject::Impostors(layers), impostors);
        }
        design
    }

    /// `change` is where an impostor takes over, and `live` how far copies may be nodes.
    fn add_part(
        &mut self,
        kind: usize,
        part: &Part,
        change: Option<f32>,
        live: f32,
        blender: &mut Blender,
    ) {
        use ShadowCastingSetting as Cast;
        let (distances, is_fern) = (self.brief.distances, matches!(part.maker, Maker::Fern(..)));
        // Each form's range, whether it is near, and its shadows. A fern has one material, and so one form.
        let forms = match change {
            Some(end) if !is_fern => vec![
                (
                    [
                        0.0,
                        if part.shadows == Cast::SHADOWS_ONLY {
                            0.0
                        } else {
                            end
                        },
                    ],
                    true,
                    Cast::OFF,
                ),
                (
                    [
                        0.0,
                        if part.shadows == Cast::OFF {
                            0.0
                        } else {
                            distances.impostor_shadow(end)
                        },
                    ],
                    true,
                    Cast::SHADOWS_ONLY,
                ),
            ],
            Some(end) => vec![([0.0, end], true, part.shadows)],
            None if is_fern && live > 0.0 => {
                vec![([0.0, distances.radius as f32], true, part.shadows)]
            }
            None => vec![
                ([0.0, live], true, part.shadows),
                ([live, f32::INFINITY], false, part.shadows),
            ],
        };
        for ([begin, end], is_near, shadows) in forms {
            let is_shadow = shadows == Cast::SHADOWS_ONLY;
            let mut form = Form {
                subject: Subject::Part {
                    kind,
                    offset: plain_transform(part.place),
                },
                format: Format::Colored,
                range: [begin.max(part.range[0]), end.min(part.range[1])],
                is_near,
                is_shadow,
            };
            let shows = form.range[0] < form.range[1].min(distances.radius as f32);
            if shows && (!is_shadow || form.range[0] < distances.shadows) {
                let look = self.look(&mut form, part, blender);
                self.looks.push(Look { shadows, ..look });
                self.forms.push(form);
            }
        }
    }

    /// It also settles the form's format.
    fn look(&mut self, form: &mut Form, part: &Part, blender: &mut Blender) -> Look {
        let Subject::Part { kind, .. } = form.subject else {
            unreachable!("it is a part's")
        };
        let turned = Transform3D::new(engine_basis(self.brief.kinds[kind].0.basis), Vector3::ZERO);
        let mut look = Look {
            levels: vec![part.mesh.clone()],
            detail_distance: f32::INFINITY,
            reach: reach_of(turned * part.bounds) + part.cull_margin,
            material: None,
            overlay: part.overlay.clone(),
            layers: part.layers,
            shadows: part.shadows,
            shadow_distance: self.brief.distances.shadows,
            lod_bias: part.lod_bias,
            twins: Vec::new(),
        };
        let blends = self.brief.blends && part.maker == Maker::User;
        let copies = Copies {
            blends,
            origin: engine(form.origin()),
            range: form.range,
        };
        if let Maker::Fern(node, _) = &part.maker
            && let Ok(mut fern) = node.clone().try_dynify::<dyn ShaderPlant>()
        {
            let levels = fern.dyn_bind_mut().levels();
            (look.levels, look.detail_distance) = levels.unwrap_or((look.levels, f32::INFINITY));
            (form.format, look.material) = (Format::Custom, part.materials[0].clone());
            self.ferns.push((fern, copies));
            return look;
        }
        let twins = Vec::from_iter(
            part.materials
                .iter()
                .map(|it| blender.twin(it.clone(), Some(copies))),
        );
        let fades =
            part.overlay.is_none() && twins.iter().all(|it| it.as_ref().is_some_and(|it| it.1));
        form.format = if fades {
            Format::Colored
        } else {
            Format::Plain
        };
        // Without custom data a twin fades nothing, and still blends.
        let material = |(twin, own): (&Option<(Gd<_>, bool)>, &Option<Gd<Material>>)| {
            let twin = twin
                .as_ref()
                .map(|it: &(Gd<ShaderMaterial>, _)| it.0.clone().upcast());
            if fades || blends {
                twin.or(own.clone())
            } else {
                own.clone().or(twin)
            }
        };
        let materials = Vec::from_iter(twins.iter().zip(&part.materials).filter_map(material));
        match &materials[..] {
            [first, rest @ ..] if rest.iter().all(|it| it == first) => {
                look.material = Some(first.clone())
            }
            _ => look.levels = vec![Blender::mesh_with(&part.mesh, &materials).upcast()],
        }
        look.twins
            .extend(twins.into_iter().flatten().map(|it| it.0));
        look
    }

    fn add_impostors(&mut self, subject: Subject, impostors: &mut Impostors) {
        let portraits = || self.portraits.iter().filter(|it| it.range[0].is_finite());
        let parts = || portraits().flat_map(|it| &it.parts);
        let reach = parts().map(|(turned, it)| reach_of(*turned * it.bounds));
        let casts = self.brief.distances.shadows > 0.0;
        let (mesh, material) = impostors.card();
        self.looks.push(Look {
            levels: vec![mesh],
            detail_distance: f32::INFINITY,
            // A card that is seen from above lies flat.
            reach: Vec2::splat(reach.fold(Vec2::ZERO, Vec2::max).length()),
            material: Some(material.clone().upcast()),
            overlay: None,
            layers: parts().fold(0, |all, it| all | it.1.layers),
            shadows: ShadowCastingSetting::ON,
            shadow_distance: if casts {
                self.brief
                    .impostor_shadow_distance
                    .max(self.brief.distances.shadows)
            } else {
                0.0
            },
            lod_bias: 1.0,
            twins: vec![material],
        });
        let start = portraits()
            .map(|it| it.range[0].min(it.shadow_start))
            .fold(f32::MAX, f32::min);
        let end = portraits().map(|it| it.range[1]).fold(0.0, f32::max);
        self.forms.push(Form {
            subject,
            format: Format::Card,
            range: [start, end],
            is_near: false,
            is_shadow: false,
        });
    }
}

impl Brief {
    /// Whether all that differs is how children and their parts are posed.
    pub fn is_a_pose_of(&self, other: &Self) -> bool {
        let rest = |it: &Self| {
            (
                it.kinds.len(),
                it.mean_scale,
                it.distances,
                it.impostor_shadow_distance,
                it.blends,
            )
        };
        let is_same_part = |(own, other): (&Part, &Part)| {
            Part {
                place: other.place,
                bounds: other.bounds,
                ..own.clone()
            } == *other
        };
        rest(self) == rest(other)
            && self.kinds.iter().zip(&other.kinds).all(
                |((kind, Parts(own), _), (other, Parts(parts), _))| {
                    Kind {
                        basis: other.basis,
                        ..kind.clone()
                    } == *other
                        && own.len() == parts.len()
                        && own.iter().zip(&**parts).all(is_same_part)
                },
            )
    }

    /// `None` for a kind that can have no impostor.
    fn bulk(&self, index: usize) -> Option<Bulk> {
        let (kind, Parts(parts), is_fern) = &self.kinds[index];
        let shown = || parts.iter().filter(|it| it.shows_at(it.range[0]));
        let bounds = shown().map(|it| it.bounds).reduce(Aabb::merge)?;
        let size = (Transform3D::new(engine_basis(kind.basis), Vector3::ZERO) * bounds).size
            * self.mean_scale;
        let total: f32 = self.kinds.iter().map(|it| it.0.weight).sum();
        (!is_fern && kind.basis.determinant() != 0.0).then(|| Bulk {
            height: size.y,
            width: size.x.max(size.z),
            share: kind.weight / total.max(1e-30),
            last_level: [0, 1].map(|end| shown().map(|it| it.range[end]).fold(0.0, f32::max)),
        })
    }
}

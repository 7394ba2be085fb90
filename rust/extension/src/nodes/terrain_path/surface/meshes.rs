//! The meshes of the roads in view, which workers make.

use std::ops::Range;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use godot::classes::mesh::ArrayType;
use godot::prelude::*;
use rustc_hash::FxHashMap;
use terrain_core::field::Feature;
use terrain_core::math::{Area, in_reach};
use terrain_core::meshes::RoadMesh;
use terrain_core::stream::{Class, Client};

use crate::platform::workers;
use crate::servers::instance::{Instance, Setting};
use crate::state::ground::Ground;
use crate::state::terrain::Terrain;

/// How many cells the viewer may move before the meshes are chosen again.
const STRAY: f64 = 8.0;

/// A path, and the index of one of its runs.
type Key = (InstanceId, usize);

#[derive(Default)]
struct Road {
    feature: Option<Arc<Feature>>,
    runs: Vec<(Range<usize>, Area)>,
}

/// What the meshes were chosen for.
#[derive(Clone, Copy)]
struct View {
    viewer: DVec2,
    reach: f64,
    resolution: i64,
}

pub struct Meshes {
    roads: FxHashMap<InstanceId, Road>,
    /// The stride of each mesh that is wanted.
    strides: FxHashMap<Key, i64>,
    /// Gives each mesh with the metres by which the drawn ground may miss it.
    client: Client<Key, (RoadMesh, f32)>,
    /// With their places in the field.
    shown: FxHashMap<Key, (Instance, DVec2)>,
    /// What the meshes were last updated for. Setting one of these three to `None` forces an
    /// update.
    ground: Option<Ground>,
    view: Option<View>,
    placed: Option<(Setting, DVec3)>,
}

impl Default for Meshes {
    fn default() -> Self {
        Self {
            roads: FxHashMap::default(),
            strides: FxHashMap::default(),
            client: Client::new(&workers::streamer(), 32),
            shown: FxHashMap::default(),
            ground: None,
            view: None,
            placed: None,
        }
    }
}

impl Meshes {
    /// For a path that is new, or has a new look.
    pub fn touch(&mut self, path: InstanceId) {
        self.roads.entry(path).or_default();
        (self.view, self.placed) = (None, None);
    }

    pub fn remove(&mut self, path: InstanceId) {
        let road = self.roads.remove(&path).unwrap_or_default();
        (0..road.runs.len()).for_each(|run| self.release((path, run)));
    }

    /// Drops all meshes, until there is a terrain again.
    pub fn clear(&mut self) {
        (Vec::from_iter(self.strides.keys().copied()).into_iter()).for_each(|it| self.release(it));
        (self.ground, self.view) = (None, None);
    }

    fn release(&mut self, key: Key) {
        self.client.release(key);
        self.strides.remove(&key);
        self.shown.remove(&key);
    }

    /// True if no mesh is missing or outdated. `setting_of` a path differs only as `common` does,
    /// unless that path has been touched.
    pub fn follow(
        &mut self,
        terrain: &Terrain,
        common: Setting,
        setting_of: impl Fn(InstanceId) -> Setting,
    ) -> bool {
        let Some((viewer, reach)) = terrain.drawn_range().filter(|it| in_reach(it.0)) else {
            return false;
        };
        let ground = terrain.ground();
        let resolution = terrain.node().get("resolution").try_to::<i64>();
        let view = View {
            viewer,
            reach,
            resolution: resolution.unwrap_or_default().clamp(32, 512),
        };
        self.follow_ground(terrain, &ground);
        let (field, stray) = (&ground.field, STRAY * ground.field.cell_size);
        if self.view.is_none_or(|it| {
            (it.reach, it.resolution) != (reach, view.resolution)
                || it.viewer.distance(viewer) > stray
        }) {
            self.choose(view, field.cell_size);
        }
        self.client.receive(|finished| {
            let (key, (mesh, margin)) = (finished.key, finished.value);
            if mesh.triangles.indices.is_empty() {
                self.shown.remove(&key);
            } else {
                let mut instance = instance_of(&mesh, margin);
                instance.show(setting_of(key.0), ground.to_world_at(mesh.origin, 0.0));
                self.shown.insert(key, (instance, mesh.origin));
            }
        });
        self.client.dispatch(|key| {
            let (road, field, stride) = (&self.roads[&key.0], field.clone(), self.strides[&key]);
            let (feature, strips) = (road.feature.clone(), road.runs[key.1].0.clone());
            move || {
                let path = feature.as_deref().and_then(Feature::path);
                let mesh = path.map(|it| RoadMesh::new(&field, it, strips, stride));
                (
                    mesh.unwrap_or_default(),
                    4.0 * (stride as f64 * field.cell_size) as f32,
                )
            }
        });
        let placed = Some((common, ground.origin));
        if std::mem::replace(&mut self.placed, placed) != placed {
            for (key, (instance, origin)) in &mut self.shown {
                instance.show(setting_of(key.0), ground.to_world_at(*origin, 0.0));
            }
        }
        self.client.is_settled()
    }

    fn follow_ground(&mut self, terrain: &Terrain, ground: &Ground) {
        let old = self.ground.replace(ground.clone());
        let changes = old.map_or_else(
            || vec![Area::EVERYWHERE],
            |it| ground.shape_changes_since(&it),
        );
        if changes.is_empty() && self.view.is_some() {
            return;
        }
        let mut ended = Vec::new();
        for (&path, road) in &mut self.roads {
            let feature = terrain.shapers.path_of(path);
            let is_same =
                feature.as_ref().map(Arc::as_ptr) == road.feature.as_ref().map(Arc::as_ptr);
            if !is_same || changes.contains(&Area::EVERYWHERE) {
                let ribbon = feature.as_deref().and_then(|it| it.path()?.ribbon());
                let runs = ribbon.map(|it| RoadMesh::runs(it, ground.field.cell_size));
                let runs = runs.unwrap_or_default();
                ended.extend((runs.len()..road.runs.len()).map(|run| (path, run)));
                (0..runs.len()).for_each(|run| self.client.outdate((path, run)));
                (*road, self.view) = (Road { feature, runs }, None);
            }
        }
        ended.into_iter().for_each(|it| self.release(it));
        for change in Area::fewer(changes) {
            (self.client).invalidate(change, 0.0, |(path, run)| {
                Some(self.roads[&path].runs[run].1)
            });
        }
    }

    fn choose(&mut self, view: View, cell_size: f64) {
        self.view = Some(view);
        // The last level of the clipmap goes a little past its reach.
        let (seen, mut unseen) = (Area::around(view.viewer, 1.1 * view.reach), Vec::new());
        for (&path, road) in &self.roads {
            for (run, &(_, area)) in road.runs.iter().enumerate() {
                let key = (path, run);
                if !area.overlaps(seen) {
                    unseen.extend(self.strides.contains_key(&key).then_some(key));
                    continue;
                }
                let stride = RoadMesh::stride(area, view.viewer, cell_size, view.resolution);
                if self.strides.insert(key, stride) != Some(stride) {
                    self.client
                        .want(key, Class::Resources.ranked(stride as u32));
                    self.client.outdate(key);
                }
            }
        }
        unseen.into_iter().for_each(|it| self.release(it));
    }
}

/// With the arrays that `road.gdshaderinc` describes.
fn instance_of(mesh: &RoadMesh, margin: f32) -> Instance {
    let (half, count) = (mesh.half_width, mesh.coordinates.len());
    let metres = mesh.coordinates.iter().map(|it| Vector2::new(it.x, it.y));
    let widths = metres
        .clone()
        .map(|it| it / (2.0 * half) + Vector2::new(0.5, 0.0));
    let shapes = mesh.rights.iter().zip(&mesh.coordinates);
    let shapes = Vec::from_iter(shapes.map(|(right, at)| [right.x, right.y, at.x, half]));
    // The shader replaces these, but the engine passes none on for a mesh that has none.
    let normals = PackedVector3Array::from(vec![Vector3::UP; count]);
    let tangents = PackedFloat32Array::from([1.0, 0.0, 0.0, 1.0].repeat(count));
    let arrays = [
        (ArrayType::NORMAL, normals.to_variant()),
        (ArrayType::TANGENT, tangents.to_variant()),
        (
            ArrayType::TEX_UV,
            PackedVector2Array::from_iter(widths).to_variant(),
        ),
        (
            ArrayType::TEX_UV2,
            PackedVector2Array::from_iter(metres).to_variant(),
        ),
    ];
    Instance::new(&mesh.triangles, &[&shapes], &arrays, margin)
}

//! Draws the paths that have a `surface_material`. Those of one terrain share one turn in a frame, and
//! the twins of their materials.

mod meshes;

use std::sync::{Arc, Weak};

use godot::classes::{Engine, Material, Path3D};
use godot::prelude::*;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use crate::binding::problems::Problems;
use crate::binding::threads::Portable;
use crate::blending::{Blender, Fade};
use crate::servers::instance::Setting;
use crate::servers::rid::scenario_of;
use crate::state::terrain::{Terrain, TerrainState};
use crate::state::viewer;
use meshes::Meshes;

/// Only the main thread locks it.
type Shared = Mutex<Portable<Surfaces>>;

/// The surfaces of each terrain, for as long as a path holds them.
static ALL: Mutex<Vec<(InstanceId, Weak<Shared>)>> = Mutex::new(Vec::new());

/// A path's part in its terrain's surfaces.
pub struct Surface {
    node: InstanceId,
    terrain: InstanceId,
    shared: Arc<Shared>,
}

#[derive(Clone, PartialEq)]
struct Look {
    material: Gd<Material>,
    is_visible: bool,
}

/// Meshes come before their materials, so that they are dropped first.
struct Surfaces {
    terrain: Weak<TerrainState>,
    meshes: Meshes,
    /// For each path, with the twin of its material.
    looks: FxHashMap<InstanceId, (Look, Gd<Material>)>,
    blender: Blender,
    problems: Problems,
    /// The last frame in which a path asked for a turn.
    frame: Option<u64>,
}

impl Surface {
    /// Makes `own` draw `node` with `material`. Without that or a terrain, or on a server, it is `None`.
    pub fn follow(
        own: &mut Option<Self>,
        node: &Gd<Path3D>,
        terrain: Option<Terrain>,
        material: Option<Gd<Material>>,
    ) {
        let Some((terrain, material)) = terrain.zip(material).filter(|_| !viewer::is_headless())
        else {
            *own = None;
            return;
        };
        own.take_if(|it| it.terrain != terrain.id());
        let own = own.get_or_insert_with(|| Self {
            node: node.instance_id(),
            terrain: terrain.id(),
            shared: Surfaces::of(&terrain),
        });
        let look = Look {
            material,
            is_visible: node.is_visible_in_tree(),
        };
        let surfaces = &mut own.shared.lock().0;
        if surfaces.looks.get(&own.node).is_none_or(|it| it.0 != look) {
            let twin = surfaces.blender.material(Some(look.material.clone()));
            surfaces.looks.insert(own.node, (look, twin));
            surfaces.meshes.touch(own.node);
        }
    }

    /// True for the first path that asks in a frame.
    pub fn claim_turn(&self) -> bool {
        let frame = Some(Engine::singleton().get_process_frames());
        std::mem::replace(&mut self.shared.lock().0.frame, frame) != frame
    }

    /// Brings all of the terrain's surfaces up to date. True if no mesh is missing or outdated.
    pub fn advance(&self) -> bool {
        self.shared.lock().0.advance()
    }
}

impl Drop for Surface {
    fn drop(&mut self) {
        let surfaces = &mut self.shared.lock().0;
        surfaces.meshes.remove(self.node);
        surfaces.looks.remove(&self.node);
    }
}

impl Surfaces {
    fn of(terrain: &Terrain) -> Arc<Shared> {
        let mut all = ALL.lock();
        all.retain(|it| it.1.strong_count() > 0);
        let known = all.iter().find(|it| it.0 == terrain.id());
        known.and_then(|it| it.1.upgrade()).unwrap_or_else(|| {
            let new = Arc::new(Mutex::new(Portable(Self {
                terrain: Arc::downgrade(terrain),
                meshes: Meshes::default(),
                looks: FxHashMap::default(),
                blender: Blender::for_roads(),
                problems: Problems::default(),
                frame: None,
            })));
            all.push((terrain.id(), Arc::downgrade(&new)));
            new
        })
    }

    fn advance(&mut self) -> bool {
        let Some(terrain) = self.terrain.upgrade().filter(|it| it.is_in_tree()) else {
            self.meshes.clear();
            return true;
        };
        let (node, mut problems) = (terrain.node(), Problems::default());
        (self.blender).update(Some(terrain.clone()), &Fade::default(), &mut problems);
        self.problems.report(problems, || "TerrainPath".into());
        let common = Setting {
            scenario: scenario_of(&node),
            layers: node.get_layer_mask(),
            is_visible: node.is_visible_in_tree(),
            material: Rid::Invalid,
        };
        self.meshes.follow(&terrain, common, |path| {
            let (look, twin) = &self.looks[&path];
            Setting {
                is_visible: common.is_visible && look.is_visible,
                material: twin.get_rid(),
                ..common
            }
        })
    }
}

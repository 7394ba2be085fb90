//! The twins of the materials below one node, and what they share.

use godot::classes::{ArrayMesh, Material, Mesh, RenderingServer, ShaderMaterial, Texture2D};
use godot::prelude::*;
use rustc_hash::FxHashMap;

use super::listing::{SPLICED, Shaders};
use super::packed_maps::PackedMaps;
use super::samplers::Extras;
use super::twin::{Copies, Twin};
use crate::binding::problems::Problems;
use crate::servers::rid::rid_of;
use crate::servers::uniforms::Uniforms;
use crate::state::terrain::{Terrain, TerrainState};

/// How objects fade into the ground.
#[derive(Clone)]
pub struct Fade {
    pub size: f32,
    pub offset: f32,
    pub mask: Option<Gd<Texture2D>>,
    /// Metres across one repeat of the mask.
    pub mask_size: f32,
}

impl Fade {
    /// Far below any ground, so that nothing is blended.
    pub const OFF: f32 = -1e12;
}

impl Default for Fade {
    fn default() -> Self {
        Self {
            size: 0.5,
            offset: 0.0,
            mask: None,
            mask_size: 4.0,
        }
    }
}

const TURNS: usize = 4;

#[derive(Default)]
pub struct Blender {
    /// By the original's identity; `None` stands for a surface with no material.
    twins: FxHashMap<(Option<InstanceId>, Option<[u32; 6]>), Twin>,
    /// Goes up whenever the look of a twin changes.
    pub revision: u64,
    /// Set when a twin gains or loses the ability to fade a scatter's copies.
    pub has_fading_changed: bool,
    shaders: Shaders,
    extras: Extras,
    packs: Vec<PackedMaps>,
    uniforms: Uniforms,
    terrain: Option<InstanceId>,
    turn: usize,
    /// The number of distinct originals in the last frame.
    originals: usize,
    /// Whether its twins lie on the ground as roads, in place of melting into it.
    drapes: bool,
}

impl Blender {
    pub fn for_roads() -> Self {
        Self {
            drapes: true,
            ..Self::default()
        }
    }

    /// What to draw in place of `original`. It follows the original for as long as it is held.
    pub fn material(&mut self, original: Option<Gd<Material>>) -> Gd<Material> {
        let twin = self.twin(original.clone(), None).map(|it| it.0.upcast());
        twin.or(original)
            .expect("a surface with no material has a twin")
    }

    /// Like [`Self::material`], and whether it fades a scatter's copies. `None` for a material
    /// that is not for meshes.
    pub fn twin(
        &mut self,
        original: Option<Gd<Material>>,
        copies: Option<Copies>,
    ) -> Option<(Gd<ShaderMaterial>, bool)> {
        let is_known =
            |it: &Gd<Material>| it.is_class("BaseMaterial3D") || it.is_class("ShaderMaterial");
        if !original.as_ref().is_none_or(is_known) {
            return None;
        }
        let bits =
            |Copies {
                 blends,
                 origin: Vector3 { x, y, z },
                 range: [begin, end],
             }| { [blends.into(), x, y, z, begin, end].map(f32::to_bits) };
        let key = (original.as_ref().map(Gd::instance_id), copies.map(bits));
        let twin = self.twins.entry(key).or_insert_with(|| {
            let mut twin = Twin::new(original, copies, self.drapes);
            twin.copy(&mut self.shaders, &self.extras);
            twin
        });
        Some((twin.blended.clone(), twin.fades))
    }

    /// A copy of `mesh` with these materials, for a MultiMesh, which has no surface overrides.
    pub fn mesh_with(mesh: &Gd<Mesh>, materials: &[Gd<Material>]) -> Gd<ArrayMesh> {
        let mut copy = ArrayMesh::new_gd();
        let mut server = RenderingServer::singleton();
        for (surface, material) in (0..mesh.get_surface_count()).zip(materials) {
            let mut data = server.mesh_get_surface(mesh.get_rid(), surface);
            data.set("material", material.get_rid());
            server.mesh_add_surface(copy.get_rid(), &data);
        }
        copy.set_custom_aabb(mesh.get_aabb());
        copy
    }

    /// Call once a frame. Without a terrain, the twins look like their originals.
    pub fn update(&mut self, terrain: Option<Terrain>, fade: &Fade, problems: &mut Problems) {
        self.twins
            .retain(|_, twin| twin.blended.get_reference_count() > 1);
        (self.shaders)
            .retain(|code, it| it.get_reference_count() > 1 || !code.starts_with(SPLICED));
        // Materials do not signal most changes. Each is read in one frame of a few, or of many
        // where there are many.
        let turns = self.originals.div_ceil(2).max(TURNS);
        self.turn = (self.turn + 1) % turns;
        let maps = terrain.as_ref().map(|it| it.covering.has_maps());
        let [has_splat_map, has_color_map] = maps.unwrap_or_default();
        let extras = Extras {
            has_splat_map,
            has_color_map,
            mask: fade.mask.clone(),
        };
        let are_all_due = std::mem::replace(&mut self.extras, extras) != self.extras;
        let mut changes = FxHashMap::default();
        for ((original, _), twin) in &mut self.twins {
            // Only one twin of each original polls it.
            let is_turn = changes.len() % turns == self.turn;
            let has_changed = *changes
                .entry(*original)
                .or_insert_with(|| is_turn && twin.poll());
            if are_all_due || has_changed || twin.is_urgent() {
                twin.poll();
                let faded = twin.fades;
                self.revision += u64::from(twin.copy(&mut self.shaders, &self.extras));
                self.has_fading_changed |= twin.fades != faded;
            }
        }
        self.originals = changes.len();
        if self.drapes {
            self.chain_passes();
        }
        self.pack();

        let old = std::mem::replace(&mut self.terrain, terrain.as_ref().map(|it| it.id()));
        if let Some(old) = old
            .filter(|&old| Some(old) != self.terrain)
            .and_then(TerrainState::of)
        {
            self.twins
                .values()
                .for_each(|twin| old.release(twin.blended.instance_id()));
        }
        let mask = fade.mask.as_ref();
        self.uniforms.set("_blend_mask", rid_of(mask));
        self.uniforms.set(
            "_blend_fade",
            Vector4::new(
                fade.size,
                fade.offset,
                fade.mask_size,
                mask.map_or(0.0, |_| 1.0),
            ),
        );
        for twin in self.twins.values() {
            self.uniforms.supply(&twin.blended);
            match (&terrain, twin.blends || self.drapes) {
                (Some(terrain), true) => terrain.supply(&twin.blended),
                (Some(terrain), false) => terrain.supply_light(&twin.blended),
                (None, _) => {}
            }
            twin.report(problems);
        }
    }

    /// A further pass must lie on the ground too.
    fn chain_passes(&mut self) {
        let passes = self
            .twins
            .values()
            .map(|it| (it.blended.clone(), it.next_pass()));
        for (mut twin, next) in Vec::from_iter(passes) {
            let next = next.map(|it| self.material(Some(it)));
            if twin.get_next_pass() != next {
                twin.set_next_pass(next.as_ref());
            }
        }
    }

    /// Twins with the same textures share an array.
    fn pack(&mut self) {
        let mut unused = std::mem::take(&mut self.packs);
        for twin in self.twins.values_mut().filter(|it| !it.packed.is_empty()) {
            let fits = |pack: &PackedMaps| pack.textures == twin.packed;
            let index = self.packs.iter().position(fits).unwrap_or_else(|| {
                let known = unused
                    .iter()
                    .position(fits)
                    .map(|at| unused.swap_remove(at));
                let mut pack = known.unwrap_or_else(|| PackedMaps::new(twin.packed.clone()));
                pack.update();
                self.packs.push(pack);
                self.packs.len() - 1
            });
            twin.set_packed(self.packs[index].rid());
        }
    }
}

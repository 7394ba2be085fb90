//! The `TerrainScatter` node. Placement is in `terrain_core::scatter`.

mod design;
mod drawing;
mod exclusions;
mod frame;
mod impostors;
mod instances;
mod models;
mod multimesh;
mod near;
pub mod planting;
mod pool;
mod rules;
mod seed;
mod solids;
pub mod sources;
mod spawning;
mod stream;
mod templates;

use std::cell::RefCell;
use std::sync::Arc;

use godot::classes::Gradient;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use terrain_core::field::Mask;
use terrain_core::memo::Memo;
use terrain_core::scatter::Plant;

use crate::binding::convert::engine_basis;
use crate::binding::pause;
use crate::binding::problems::Problems;
use crate::binding::settings::{NodeRef, ObjectList, Shared, Tracked};
use crate::servers::physics::Ticks;
use crate::state::biomes::BiomeState;
use crate::state::ground::Ground;
use crate::state::layer_choice::LayerChoice;
use crate::state::scatters;
use crate::state::terrain::Terrain;
use crate::state::terrain_link::{TerrainLink, TerrainRef};
use crate::state::tick::{self, Phase};

/// The most plants that one query may ask for.
const MAX_QUERY: f64 = 2e6;

const DELETED_LAYER: &str =
    "ground_layer names a layer that was deleted, so nothing grows. Set it again.";

/// Covers the endless ground with copies of its children: grass, rocks, trees or any 3D scene.
///
/// Add it as a child of a [ClipmapTerrain], and give it a child to copy. That child is not drawn
/// itself. Where each copy stands depends only on the settings and the ground, so it is the same on
/// every visit and every machine, and the scene saves no copies. Each copy has an id, by which you
/// can remove it.
///
/// Far copies are drawn as impostors, which are flat cards with a picture of the child. Still
/// farther away a forest is drawn as canopy, which is part of the ground's shading.
///
/// ```gdscript
/// var meadow := TerrainScatter.new()
/// meadow.density = 0.5
/// meadow.add_child(ProceduralFern.new())
/// terrain.add_child(meadow)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct TerrainScatter {
    /// The terrain to grow on. If it is empty, the nearest [ClipmapTerrain] among this node's
    /// ancestors is used, or else one among its siblings.
    #[export]
    terrain: TerrainRef,
    /// The number of copies for each square metre, before the rules thin them out.
    #[export(range = (0.0, 50.0, 0.0001, or_greater, exp, suffix = "/m²"))]
    #[var(set)]
    #[init(val = 0.5)]
    density: f64,
    /// No copy is drawn farther than this from the viewer.
    #[export(range = (1.0, 2000.0, 0.1, or_greater, exp, suffix = "m"))]
    #[init(val = 100.0)]
    radius: f64,
    /// Change this number to put the copies in other places. Scatters with the same seed and
    /// [member density] share their places. So a scatter that is added with a seed of 0 takes
    /// another if it would share them, and so does one that you duplicate in the editor.
    #[export]
    seed: i64,
    /// How often each child is chosen compared with the others, in the order of the children that
    /// have a mesh. A child with no entry has a weight of 1.
    #[export]
    weights: PackedFloat32Array,
    /// Copies within this distance of a viewer become real nodes: duplicates of their child, with
    /// its scripts. If such a node frees itself, its copy counts as removed. Ferns never become
    /// nodes, and nothing does in the editor.
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m"))]
    live_radius: f64,
    /// The name under which the terrain's edits store the copies that you add to this scatter. The
    /// first call of [method add_instance] sets it to this node's path from its terrain. If saved
    /// games have added copies to a scatter and you rename it, set this to its old path.
    #[export]
    edit_name: GString,

    #[export_group(name = "Rules")]
    /// Nothing grows on flatter ground.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    min_slope: f64,
    /// Nothing grows on steeper ground.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[init(val = 90.0)]
    max_slope: f64,
    /// Nothing grows below this height, which is measured from the terrain node.
    #[export(range = (-1000.0, 1000.0, 0.1, or_greater, or_less, suffix = "m"))]
    #[init(val = -100000.0)]
    min_height: f64,
    /// Nothing grows above this height, which is measured from the terrain node.
    #[export(range = (-1000.0, 1000.0, 0.1, or_greater, or_less, suffix = "m"))]
    #[init(val = 100000.0)]
    max_height: f64,
    /// Limits where copies grow. Its value, from 0 to 1, is the fraction of copies that are kept.
    /// It is a [TerrainMask], or a height layer whose height is clamped to 0..1.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = crate::resources::layers::MASK_CLASSES)]
    mask: Tracked<Option<Gd<Resource>>>,
    /// Limits the copies to the places where this entry of [member ClipmapTerrain.ground_layers]
    /// shows, whether by its rules, the splat map or paint. At -1 they grow on every layer.
    ///
    /// The index follows its layer when the list is reordered. If that layer is deleted, this reads
    /// -1 and nothing grows until you set it again. Inside a [TerrainBiome] the index never changes
    /// by itself, and it refers to the biome's ground layers if the biome has any.
    #[export(range = (-1.0, 31.0, 1.0))]
    #[var(get, set)]
    ground_layer: PhantomVar<i64>,
    /// Keeps plants out of rivers, lakes and the sea. Turn it off for reeds, weed and stones.
    #[export]
    #[init(val = true)]
    avoid_water: bool,
    /// Applies the rules to the sculpted ground, so that digging can add and remove copies. Ferns
    /// always work this way. If it is off, the rules ignore sculpting and copies only move up and
    /// down with the ground.
    #[export]
    replant_after_sculpting: bool,
    /// Gathers the copies in patches. At 1, over half of the ground lies bare between them.
    #[export(range = (0.0, 1.0, 0.01))]
    clumping: f64,
    /// About how wide a patch is.
    #[export(range = (0.5, 500.0, 0.1, or_greater, exp, suffix = "m"))]
    #[init(val = 12.0)]
    clump_size: f64,
    /// Nothing grows above or below these nodes. Each counts by its collision shapes, or by its
    /// meshes if it has no shape. List another [TerrainScatter] to keep clear of all its copies.
    #[export]
    #[var(hint = TYPE_STRING, hint_string = "24/34:Node3D")]
    exclusions: ObjectList,
    /// Extra distance to keep clear around each of [member exclusions].
    #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
    exclusion_margin: f64,

    #[export_group(name = "Pose")]
    /// The smallest size, as a multiple of the child's own.
    #[export(range = (0.01, 5.0, 0.01, or_greater))]
    #[init(val = 0.8)]
    min_scale: f64,
    /// The largest size, as a multiple of the child's own.
    #[export(range = (0.01, 5.0, 0.01, or_greater))]
    #[init(val = 1.2)]
    max_scale: f64,
    /// How much copies lean with the slope. At 0 they stand upright, as trees do. At 1 they are
    /// perpendicular to the ground, which suits rocks.
    #[export(range = (0.0, 1.0, 0.01))]
    align_to_normal: f64,
    /// Turns each copy by a random angle around its vertical axis.
    #[export]
    #[init(val = true)]
    random_yaw: bool,
    /// Moves each copy up by this distance, multiplied by the copy's scale. A negative value sinks
    /// roots and rocks into a slope.
    #[export(range = (-5.0, 5.0, 0.01, or_greater, or_less, suffix = "m"))]
    height_offset: f64,
    /// Each copy's colour is multiplied by a random colour from this gradient.
    #[export]
    tints: Option<Gd<Gradient>>,

    #[export_group(name = "Drawing")]
    /// The node around which copies are drawn. If it is empty, they follow the camera that draws
    /// them, or every player's camera in split screen.
    #[export]
    target: NodeRef<Node3D>,
    /// More nodes to draw copies around. Copies are drawn around four viewers at most, but
    /// [member live_radius] applies to any number.
    #[export]
    #[var(hint = TYPE_STRING, hint_string = "24/34:Node3D")]
    extra_targets: ObjectList,
    /// The fraction of [member radius] within which every copy is drawn. Beyond it they thin out.
    #[export(range = (0.0, 0.5, 0.01))]
    #[init(val = 0.25)]
    full_density_range: f64,
    /// The fraction of copies that are still drawn at 0.7 of [member radius], where the last ones
    /// start to fade.
    #[export(range = (0.01, 1.0, 0.01))]
    #[init(val = 0.25)]
    far_density: f64,
    /// Meshes cast shadows up to this far from the viewer. At 0 the scatter casts no shadows, not
    /// even from impostors.
    #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = 30.0)]
    shadow_distance: f64,
    /// The height over which meshes fade into the ground, as they do with a [TerrainBlend]. At 0
    /// they do not.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "m"))]
    blend_size: f64,
    /// The most copies that may be drawn at once. If there could be more, [member radius] is
    /// reduced, with a warning.
    #[export(range = (1000.0, 8000000.0, 1.0, exp))]
    #[init(val = 1000000)]
    max_instances: i64,

    #[export_group(name = "Far copies")]
    /// Draws far copies as impostors: flat cards with pictures of their child, which are taken in
    /// the background.
    #[export]
    #[init(val = true)]
    impostors_enabled: bool,
    /// The distance at which copies become impostors. At 0 it is chosen from their size, and
    /// children with fewer than about 100 triangles stay meshes.
    #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "m"))]
    impostor_distance: f64,
    /// Impostors cast shadows up to this far from the viewer, provided that the sun's shadows reach
    /// as far.
    #[export(range = (0.0, 2000.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = 300.0)]
    impostor_shadow_distance: f64,
    /// Draws a forest as part of the ground's shading where its copies thin out or end, so that it
    /// reaches the horizon.
    #[export]
    #[init(val = true)]
    canopy_enabled: bool,
    /// The distance at which a forest's copies start to give way to canopy. This limits their cost
    /// however large [member radius] is. At 0 it starts beyond the nearest 6,000 copies.
    #[export(range = (0.0, 4000.0, 0.1, or_greater, suffix = "m"))]
    canopy_distance: f64,

    #[export_group(name = "Collision")]
    /// Makes the copies near moving bodies solid. They use the [CollisionShape3D] nodes inside
    /// their child. If it has none, a [ProceduralTree] uses its trunk and any other mesh its convex
    /// hull. Navigation meshes go around solid copies.
    #[export]
    collision_enabled: bool,
    /// How far copies are solid around each body, beyond the body's own size.
    #[export(range = (0.0, 100.0, 0.1, suffix = "m"))]
    #[init(val = 8.0)]
    collision_radius: f64,
    /// The physics layers that the copies are in.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,

    /// Identifies the layer that [member ground_layer] refers to. Not for scripts.
    #[var(get = stored_label, set = restore_label, usage_flags = [STORAGE, INTERNAL])]
    _label: PhantomVar<PackedInt64Array>,

    layer: LayerChoice,
    seeding: seed::Seeding,
    /// The terrain's seed that the mask was read with.
    world_seed: Shared<u64>,
    link: TerrainLink,
    read_list: Memo<Vec<InstanceId>>,
    read_mask: Memo<Arc<(Option<Mask>, Problems)>>,
    /// In a cell, because scatters read the rules of those that they keep out of.
    footprints: RefCell<exclusions::Exclusions>,
    live: Option<frame::Live>,
    /// The nodes that it had when `live` ended.
    parked: spawning::Spawned,
    impostors: impostors::Impostors,
    models: models::Models,
    are_children_stale: bool,
    ticks: Option<Ticks>,
    problems: Problems,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TerrainScatter {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        pause::work_through(self, what);
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED if self.base().is_inside_tree() => {
                self.base_mut().set_process_internal(true);
                let end = |mut this: Gd<Self>| this.bind_mut().end_tick();
                self.ticks = Some(Ticks::new(&self.to_gd(), drop, end));
                let id = self.base().instance_id();
                self.footprints.get_mut().on_move(move || {
                    if let Ok(this) = Gd::<Self>::try_from_instance_id(id) {
                        tick::schedule(Phase::Dependants, &this, Self::end_frame);
                    }
                });
            }
            N::CHILD_ORDER_CHANGED => self.are_children_stale = true,
            N::POST_ENTER_TREE => self.find_layer(),
            N::READY => self.part_from_twins(),
            N::EXIT_WORLD => {
                scatters::leave(self.base().instance_id());
                self.end_live();
                self.link = TerrainLink::default();
            }
            // After every script that moves the camera. The first two come also while it is disabled.
            N::ENTER_WORLD | N::VISIBILITY_CHANGED | N::INTERNAL_PROCESS => {
                tick::schedule(Phase::Dependants, &self.to_gd(), Self::end_frame);
            }
            N::EXIT_TREE => self.ticks = None,
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        LayerChoice::name_habitat(property, &self.base(), &self.terrain, "Any");
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let deleted = self.layer.is_deleted().then(|| DELETED_LAYER.into());
        self.problems.lines().chain(deleted).collect()
    }
}

#[godot_api]
impl TerrainScatter {
    #[func]
    fn set_density(&mut self, density: f64) {
        if std::mem::replace(&mut self.density, density) != density {
            self.part_from_new_twins();
        }
    }

    /// Emitted when a copy has come within [member live_radius], and `node` has been added to the
    /// tree in its place.
    #[signal]
    fn instance_spawned(id: i64, node: Gd<Node3D>);

    /// Emitted just before `node` is freed, because its copy has left [member live_radius] or was
    /// removed. Store any state that you need under `id`.
    #[signal]
    fn instance_despawning(id: i64, node: Gd<Node3D>);

    #[func]
    fn get_ground_layer(&self) -> i64 {
        self.find_layer();
        self.layer.index()
    }

    #[func]
    fn set_ground_layer(&mut self, index: i64) {
        self.layer = LayerChoice::of(index);
        self.find_layer();
    }

    #[func(rename = _get_label)]
    fn stored_label(&self) -> PackedInt64Array {
        self.find_layer();
        self.layer.stored()
    }

    #[func(rename = _set_label)]
    fn restore_label(&mut self, stored: PackedInt64Array) {
        self.layer.restore(&stored);
    }

    /// Returns `true` if all copies in range are drawn with the current settings and ground.
    #[func]
    fn is_settled(&mut self) -> bool {
        if self.base().is_inside_tree()
            && let Some(terrain) = self.find_terrain()
        {
            self.read_footprints_exactly(&terrain.ground(), &mut Vec::new());
        }
        self.advance(true);
        self.end_tick();
        let has_pictures = |it: &frame::Live| it.drawing.is_none() || self.impostors.is_settled();
        (self.live.as_ref()).is_some_and(|it| it.is_settled() && has_pictures(it))
    }

    /// Returns the number of copies that the renderer has, including those behind the camera. It is
    /// 0 on a server.
    #[func]
    fn get_instance_count(&self) -> i64 {
        self.live.as_ref().map_or(0, frame::Live::instance_count) as i64
    }
}

impl TerrainScatter {
    fn find_layer(&self) {
        if self.layer.is_made()
            && BiomeState::around(&self.base()).is_none()
            && let Some(terrain) = LayerChoice::current_terrain(&self.base(), &self.terrain)
        {
            self.layer.follow(&terrain);
        }
    }

    fn find_terrain(&mut self) -> Option<Terrain> {
        let node = self.base().clone();
        self.link.resolve(&node, &self.terrain)
    }
}

fn world_transform(plant: &Plant, ground: &Ground) -> Transform3D {
    Transform3D::new(engine_basis(plant.basis), ground.to_world(plant.position))
}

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

/// Covers endless ground with copies of its children: grass, rocks, trees, or any 3D scene.
///
/// Add it below a [ClipmapTerrain] and give it a child. The child itself is not drawn. Where each
/// copy stands depends only on the settings and the ground, so it is the same on every visit and
/// every machine, and the scene saves none of them. Far copies become impostors, and a forest goes
/// on as canopy. Each copy has an id, by which it can be removed.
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
    /// The ground to grow on. Without one it is the nearest ancestor, or else sibling.
    #[export]
    terrain: TerrainRef,
    /// Plants to a square metre, where no rule thins them.
    #[export(range = (0.0, 50.0, 0.0001, or_greater, exp, suffix = "/m²"))]
    #[init(val = 0.5)]
    density: f64,
    /// No copy is drawn farther than this from the viewer.
    #[export(range = (1.0, 2000.0, 0.1, or_greater, exp, suffix = "m"))]
    #[init(val = 100.0)]
    radius: f64,
    /// Chooses the places. Give each scatter on a terrain its own.
    #[export]
    seed: i64,
    /// How often each child with a mesh is chosen, in their order. A child with no entry has 1.
    #[export]
    weights: PackedFloat32Array,
    /// Copies within this distance of a viewer are real instances of their child, with its scripts.
    /// One that frees itself counts as removed. Ferns never are, and nothing is in the editor.
    #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m"))]
    live_radius: f64,
    /// The name under which the terrain's edits store the copies that are added to this scatter. The
    /// first [method add_instance] sets it to the node's path from its terrain. If you rename a scatter
    /// that saved games have added to, set this to its old path.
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
    /// Nothing grows lower. It is measured from the terrain node.
    #[export(range = (-1000.0, 1000.0, 0.1, or_greater, or_less, suffix = "m"))]
    #[init(val = -100000.0)]
    min_height: f64,
    /// Nothing grows higher. It is measured from the terrain node.
    #[export(range = (-1000.0, 1000.0, 0.1, or_greater, or_less, suffix = "m"))]
    #[init(val = 100000.0)]
    max_height: f64,
    /// The share of plants that grow: a [TerrainMask], or a height layer, whose height is clamped to 0..1.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = crate::resources::layers::MASK_CLASSES)]
    mask: Tracked<Option<Gd<Resource>>>,
    /// Plants grow only as far as this entry of [member ClipmapTerrain.ground_layers] shows, by its
    /// rules, the splat map or paint. At -1 they grow on every layer. It follows its layer when that
    /// is moved. While that is deleted it reads -1, and nothing grows until it is set again. Below a
    /// [TerrainBiome] it follows no layer, and counts the biome's own if that has any.
    #[export(range = (-1.0, 31.0, 1.0))]
    #[var(get, set)]
    ground_layer: PhantomVar<i64>,
    /// Keeps plants out of rivers, lakes and the sea. Turn it off for reeds, weed and stones.
    #[export]
    #[init(val = true)]
    avoid_water: bool,
    /// Applies the rules to the ground as brushes have shaped it, as is always done for ferns. While
    /// it is off, digging never adds or deletes a copy: they ride up and down with the ground.
    #[export]
    replant_after_sculpting: bool,
    /// Gathers plants in patches. At 1 the ground between them, over half of it, is bare.
    #[export(range = (0.0, 1.0, 0.01))]
    clumping: f64,
    /// About how wide a patch is.
    #[export(range = (0.5, 500.0, 0.1, or_greater, exp, suffix = "m"))]
    #[init(val = 12.0)]
    clump_size: f64,
    /// Nothing grows above or below these nodes: their collision shapes or, if they have none, their
    /// meshes. Naming another [TerrainScatter] keeps plants out of everything that it places.
    #[export]
    #[var(hint = TYPE_STRING, hint_string = "24/34:Node3D")]
    exclusions: ObjectList,
    /// More room around each of [member exclusions].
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
    /// From upright at 0, for trees, to square on the ground at 1, for rocks.
    #[export(range = (0.0, 1.0, 0.01))]
    align_to_normal: f64,
    /// Turns each copy its own way.
    #[export]
    #[init(val = true)]
    random_yaw: bool,
    /// Lifts each copy, times its scale. Below 0 it sinks roots and rocks into a slope.
    #[export(range = (-5.0, 5.0, 0.01, or_greater, or_less, suffix = "m"))]
    height_offset: f64,
    /// Each copy's colour is multiplied by one from a random place in this gradient.
    #[export]
    tints: Option<Gd<Gradient>>,

    #[export_group(name = "Drawing")]
    /// Plants are drawn around this node. Without one they follow the camera that draws them, or
    /// in split screen each of those cameras.
    #[export]
    target: NodeRef<Node3D>,
    /// More nodes to draw plants around, up to four in all, and any number for [member live_radius].
    #[export]
    #[var(hint = TYPE_STRING, hint_string = "24/34:Node3D")]
    extra_targets: ObjectList,
    /// The share of [member radius] within which every plant is drawn.
    #[export(range = (0.0, 0.5, 0.01))]
    #[init(val = 0.25)]
    full_density_range: f64,
    /// The share of plants left at 0.7 of [member radius], where the last ones start to fade.
    #[export(range = (0.01, 1.0, 0.01))]
    #[init(val = 0.25)]
    far_density: f64,
    /// Meshes cast shadows up to this far from the viewer. At 0 no impostor does either.
    #[export(range = (0.0, 500.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = 30.0)]
    shadow_distance: f64,
    /// The height over which meshes fade into the ground, as below a [TerrainBlend]. 0 turns it off.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "m"))]
    blend_size: f64,
    /// If more plants than this could be drawn at once, [member radius] is cut, with a warning.
    #[export(range = (1000.0, 8000000.0, 1.0, exp))]
    #[init(val = 1000000)]
    max_instances: i64,

    #[export_group(name = "Far copies")]
    /// Draws far copies as cards, with pictures of their child that are taken in the background.
    #[export]
    #[init(val = true)]
    impostors_enabled: bool,
    /// Where copies become impostors. At 0 that is four times their size, and those of under about
    /// 100 triangles stay meshes.
    #[export(range = (0.0, 1000.0, 0.1, or_greater, suffix = "m"))]
    impostor_distance: f64,
    /// Impostors cast shadows up to this far from the viewer, if the sun's reach so far.
    #[export(range = (0.0, 2000.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = 300.0)]
    impostor_shadow_distance: f64,
    /// Where a forest's copies thin out or end, it goes on in the ground's shading.
    #[export]
    #[init(val = true)]
    canopy_enabled: bool,
    /// Where a forest's copies start to give way to canopy, which bounds their cost at any
    /// [member radius]. At 0 that is beyond the nearest 6,000.
    #[export(range = (0.0, 4000.0, 0.1, or_greater, suffix = "m"))]
    canopy_distance: f64,

    #[export_group(name = "Collision")]
    /// Makes the copies near moving bodies solid, with the [CollisionShape3D] nodes below each
    /// child, or else with a tree's trunk and the convex hull of each other mesh. Navigation goes
    /// around them.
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

    /// Which layer [member ground_layer] means. Not for scripts.
    #[var(get = stored_label, set = restore_label, usage_flags = [STORAGE, INTERNAL])]
    _label: PhantomVar<PackedInt64Array>,

    layer: LayerChoice,
    /// Its terrain's, as the mask was read for it.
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
            N::EXIT_WORLD => {
                scatters::leave(self.base().instance_id());
                self.end_live();
                self.link = TerrainLink::default();
            }
            // After every script that moves the camera. The first two come also during a pause.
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
    /// A copy has come within [member live_radius], and `node` is now in the tree in its place.
    #[signal]
    fn instance_spawned(id: i64, node: Gd<Node3D>);

    /// A copy has left [member live_radius] or was removed, and `node` is about to be freed. Keep
    /// its state by `id`.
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

    /// Whether everything in range is drawn, from the current settings and ground.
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

    /// How many copies are handed to the renderer, in every direction. It is 0 on a server.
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

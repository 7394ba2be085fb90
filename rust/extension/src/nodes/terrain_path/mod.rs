//! The `TerrainPath` node.

mod routing;
mod surface;

use std::sync::Arc;

use godot::classes::notify::Node3DNotification;
use godot::classes::{IPath3D, Material, MeshInstance3D, Path3D};
use godot::init::is_main_thread;
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use parking_lot::Mutex;
use terrain_core::field::{Blend, PAINT_LAYERS, Profile};

use crate::binding::convert::{pack_words, unpack_words};
use crate::binding::pause;
use crate::binding::problems::Problems;
use crate::state::layer_choice::LayerChoice;
use crate::state::shapers::{Common, Draft, PathDraft, PathRecord, Shaper, Shaping};
use crate::state::terrain_link::TerrainRef;
use crate::state::tick::{self, Phase};
use surface::Surface;

/// Levels a road or cuts a river bed along its [member Path3D.curve]. It can also paint the ground
/// there and keep plants off it.
///
/// The ground is brought to the height of the curve, and the tilt of the curve's points banks it.
/// Where paths meet, the side road adapts to the main road. The path is never written into the
/// [HeightField], so moving or deleting it restores the ground.
///
/// ```gdscript
/// var road := TerrainPath.new()
/// road.curve = Curve3D.new()
/// road.curve.add_point(Vector3(0, 0, 0))
/// road.curve.add_point(Vector3(80, 0, 30))
/// road.surface_material = load("res://addons/wandering_terrain/materials/asphalt.tres")
/// terrain.add_child(road)
/// road.snap_to_ground()
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Path3D)]
pub struct TerrainPath {
    /// The terrain to shape. If it is empty, the nearest [ClipmapTerrain] among this node's
    /// ancestors is used, or else one that is a sibling of this node or of an ancestor.
    #[export]
    #[var(set)]
    terrain: TerrainRef,
    /// The width of the path from edge to edge. The node's scale does not change it.
    #[export(range = (0.1, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 6.0)]
    width: f64,
    /// The width of the strip beside each edge in which the ground returns to its own height.
    #[export(range = (0.0, 100.0, 0.01, or_greater, suffix = "m"))]
    #[var(set)]
    #[init(val = 6.0)]
    shoulder: f64,
    /// How far the middle lies below the edges. Use a few metres for a river bed, or a little below
    /// zero for a cambered road.
    #[export(range = (-1.0, 20.0, 0.01, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    depth: f64,
    /// Whether the path may lower the ground, raise it, do both or do neither.
    #[export(enum = (Level, Cut, Fill, Surface))]
    #[var(set)]
    mode: i32,
    /// The index in [member ClipmapTerrain.ground_layers] of the layer to paint the path with, or
    /// -1 for none. The index follows its layer when the list is reordered, and is -1 while that
    /// layer is missing from the list.
    #[export(range = (-1.0, 31.0, 1.0))]
    #[var(get, set)]
    ground_layer: PhantomVar<i64>,
    /// A material that is drawn on the ground from edge to edge, such as the add-on's
    /// `materials/asphalt.tres` with its lane markings. `UV.x` runs from 0 at the left edge to 1 at
    /// the right, and `UV.y` is the distance from the start in widths of the path. `UV2` is the
    /// distance in metres from the middle and from the start.
    #[export]
    #[var(set, hint = RESOURCE_TYPE, hint_string = "BaseMaterial3D,ShaderMaterial")]
    surface_material: Option<Gd<Material>>,
    /// Keeps scattered plants off it, and thins them on its shoulders.
    #[export]
    #[var(set)]
    #[init(val = true)]
    clear_plants: bool,
    /// Makes the path a river, which a [TerrainWater] draws. It flows toward the lower end of the
    /// curve. A river gets a bed and banks in every [member mode], and a default depth if
    /// [member depth] gives it none.
    #[export]
    #[var(set)]
    water: bool,
    /// The steepest slope that [method snap_to_ground] and [method route] give the path, as rise
    /// over run: 0.1 is 10 %. At 0, snapping has no limit and routing uses 0.1.
    #[export(range = (0.0, 1.0, 0.001))]
    max_grade: f64,
    /// Calls [method snap_to_ground].
    #[export_tool_button(fn = Self::snap_later, name = "Snap Points to Ground", icon = "Snap")]
    _snap_button: PhantomVar<Callable>,
    /// Calls [method route] from the curve's first point to its last.
    #[export_tool_button(fn = Self::route_later, name = "Route Between Ends", icon = "Path3D")]
    _route_button: PhantomVar<Callable>,

    #[export_group(name = "Blending")]
    /// A disabled path leaves the ground alone.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,
    /// Where paths meet, the one with the higher priority is the main road, which keeps the height
    /// of its curve. With equal priorities, the main road is the one that runs through the
    /// junction, then the wider one, then the longer one.
    #[export]
    #[var(set)]
    priority: i64,

    /// Identifies the layer that [member ground_layer] refers to. Not for scripts.
    #[var(get = stored_label, set = restore_label, usage_flags = [STORAGE, INTERNAL])]
    _label: PhantomVar<PackedInt64Array>,
    /// Identifies this path to the brush edits that were made on it. Not for scripts.
    #[var(get = stored_names, set = restore_names, usage_flags = [STORAGE, INTERNAL])]
    _names: PhantomVar<PackedInt64Array>,

    record: Arc<Mutex<PathRecord>>,
    surface: Option<Surface>,
    #[init(val = Shaper::new(base.to_init_gd().instance_id()))]
    shaper: Shaper,
    base: Base<Path3D>,
}

#[godot_api]
impl IPath3D for TerrainPath {
    fn on_notification(&mut self, what: Node3DNotification) {
        pause::work_through(self, what);
        match what {
            Node3DNotification::ENTER_TREE => self.record.lock().naming.enter(&self.base()),
            Node3DNotification::POST_ENTER_TREE => self.find_layer(),
            Node3DNotification::EXIT_TREE => {
                self.surface = None;
                self.record.lock().naming.release(self.base().instance_id())
            }
            Node3DNotification::VISIBILITY_CHANGED => self.follow_surface(),
            Node3DNotification::INTERNAL_PROCESS
                if self.surface.as_ref().is_some_and(Surface::claim_turn) =>
            {
                tick::schedule(Phase::Dependants, &self.to_gd(), |this| {
                    this.bind().is_settled();
                });
            }
            _ => {}
        }
        if self.shaper.notice(what) {
            self.publish();
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name == "ground_layer" {
            LayerChoice::name_layers(property, &self.base(), &self.terrain);
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.shaper.findings.warnings()
    }
}

#[godot_api]
impl TerrainPath {
    /// Cuts through higher ground and banks up lower ground, as for a road.
    #[constant]
    const MODE_LEVEL: i32 = 0;
    /// Only lowers the ground, as for a river.
    #[constant]
    const MODE_CUT: i32 = 1;
    /// Only raises the ground, as for a dyke.
    #[constant]
    const MODE_FILL: i32 = 2;
    /// Leaves the heights alone and only paints and clears plants, as for a footpath.
    #[constant]
    const MODE_SURFACE: i32 = 3;

    /// Returns `true` if the [member surface_material] of every path on this terrain is drawn with
    /// the current settings.
    #[func]
    fn is_settled(&self) -> bool {
        self.surface.as_ref().is_none_or(Surface::advance)
    }

    #[func]
    fn set_surface_material(&mut self, surface_material: Option<Gd<Material>>) {
        self.surface_material = surface_material;
        self.publish();
    }

    #[func]
    fn set_terrain(&mut self, terrain: Option<Gd<MeshInstance3D>>) {
        self.terrain.set(terrain);
        self.publish();
    }

    #[func]
    fn set_width(&mut self, width: f64) {
        self.width = width;
        self.publish();
    }

    #[func]
    fn set_shoulder(&mut self, shoulder: f64) {
        self.shoulder = shoulder;
        self.publish();
    }

    #[func]
    fn set_depth(&mut self, depth: f64) {
        self.depth = depth;
        self.publish();
    }

    #[func]
    fn set_mode(&mut self, mode: i32) {
        self.mode = mode;
        self.publish();
    }

    #[func]
    fn set_clear_plants(&mut self, clear_plants: bool) {
        self.clear_plants = clear_plants;
        self.publish();
    }

    #[func]
    fn set_water(&mut self, water: bool) {
        self.water = water;
        self.publish();
    }

    #[func]
    fn set_enabled(&mut self, enabled: bool) {
        self.enabled = enabled;
        self.publish();
    }

    #[func]
    fn set_priority(&mut self, priority: i64) {
        self.priority = priority;
        self.publish();
    }

    #[func]
    fn get_ground_layer(&self) -> i64 {
        self.find_layer();
        self.record.lock().layer.index()
    }

    #[func]
    fn set_ground_layer(&mut self, index: i64) {
        self.record.lock().layer = LayerChoice::of(index);
        self.find_layer();
        self.publish();
    }

    #[func(rename = _get_label)]
    fn stored_label(&self) -> PackedInt64Array {
        self.find_layer();
        self.record.lock().layer.stored()
    }

    #[func(rename = _set_label)]
    fn restore_label(&mut self, stored: PackedInt64Array) {
        self.record.lock().layer.restore(&stored);
        self.publish();
    }

    #[func(rename = _get_names)]
    fn stored_names(&self) -> PackedInt64Array {
        pack_words(self.record.lock().naming.words())
    }

    #[func(rename = _set_names)]
    fn restore_names(&mut self, stored: PackedInt64Array) {
        self.record
            .lock()
            .naming
            .set_words(unpack_words(&stored), self.base().instance_id());
        self.publish();
    }
}

impl TerrainPath {
    fn follow_surface(&mut self) {
        if is_main_thread() && (self.surface.is_some() || self.surface_material.is_some()) {
            let mut node = self.base().clone();
            let material = self.surface_material.clone().filter(|_| self.enabled);
            Surface::follow(&mut self.surface, &node, self.shaper.terrain(), material);
            node.set_process_internal(self.surface.is_some());
        }
    }

    fn profile(&self, problems: &mut Problems) -> Profile {
        let blends = [
            Some(Blend::Replace),
            Some(Blend::Min),
            Some(Blend::Max),
            None,
        ];
        let profile = Profile {
            width: problems.number("width", self.width, 0.01..=1e4, 6.0),
            shoulder: problems.number("shoulder", self.shoulder, 0.0..=1e4, 6.0),
            depth: problems.number("depth", self.depth, -1e4..=1e4, 0.0),
            blend: problems.choice("mode", self.mode, &blends),
            ground_layer: None,
            clears_plants: self.clear_plants,
            has_water: false,
        };
        if self.water {
            profile.with_water()
        } else {
            profile
        }
    }

    fn find_layer(&self) {
        let is_made = self.record.lock().layer.is_made();
        if is_made && let Some(terrain) = LayerChoice::current_terrain(&self.base(), &self.terrain)
        {
            self.record.lock().layer.follow(&terrain);
        }
    }
}

#[godot_dyn]
impl Shaping for TerrainPath {
    fn publish(&mut self) {
        let node = self.base().clone();
        self.shaper.watch(Some(&node), "curve_changed");
        let common = Common {
            terrain: &self.terrain,
            enabled: self.enabled,
            priority: self.priority,
        };
        let mut found = Problems::default();
        let profile = self.profile(&mut found);
        self.shaper.publish(common, |placement, problems| {
            let layer = self.record.lock().layer.index() as f64;
            problems.number(
                "ground_layer",
                layer,
                -1.0..=PAINT_LAYERS as f64 - 1.0,
                -1.0,
            );
            problems.0.extend(found.0);
            let (record, curve) = (self.record.clone(), node.get_curve()?);
            let has_surface = self.surface_material.is_some();
            let draft = PathDraft::of_curve(record, placement, profile, &curve, has_surface);
            Some(Draft::Path(Arc::new(draft)))
        });
        self.follow_surface();
    }
}

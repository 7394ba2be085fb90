//! The `ClipmapTerrain` node. Its geometry is in `terrain_core::clipmap`.

mod editing;
mod far_light;
mod frame;
mod ground_cover;
mod ground_queries;
mod look;
mod materials;
mod piece;
mod preparing;
mod queries;
mod rings;
mod savings;
mod shading;
mod surroundings;
mod view;

use godot::builtin::AnyArray;
use godot::classes::notify::Node3DNotification;
use godot::classes::{
    DirectionalLight3D, IMeshInstance3D, MeshInstance3D, ShaderMaterial, Texture2D,
};
use godot::prelude::*;
use godot::register::info::PropertyInfo;
use terrain_core::ground::textures::Compression;

use crate::binding::convert::{pack_words, unpack_words};
use crate::binding::pause;
use crate::binding::problems::Problems;
use crate::binding::properties::hide_mesh;
use crate::binding::settings::{NodeRef, ObjectList};
use crate::binding::threads::Listing;
use crate::resources::ground_layer::GroundLayer;
use crate::resources::height_field::HeightField;
use crate::state::debug_view::Shown;
use crate::state::terrain::{DrawnTerrain, Terrain, TerrainState};
use crate::state::tick::{self, Phase};

/// An endless terrain. It is drawn in full detail near the camera, and more coarsely farther away.
///
/// It shows hills as soon as you add it. Give it a [HeightField] to shape the ground yourself, and
/// add a [HeightCollision] to make the ground solid. The node's position is the origin of the
/// field, and the node never moves by itself. Its rotation and scale are ignored.
///
/// ```gdscript
/// var terrain := ClipmapTerrain.new()
/// terrain.add_child(HeightCollision.new())
/// add_child(terrain)
/// player.position.y = terrain.get_height(player.position) + 1.0
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = MeshInstance3D)]
pub struct ClipmapTerrain {
    // It holds the properties that other nodes and threads need, and so is made first.
    #[init(val = TerrainState::register(base.to_init_gd().instance_id()))]
    state: Listing<TerrainState>,

    /// The shape of the ground. Without one, the terrain shows rolling hills.
    #[export]
    #[var(get, set)]
    height_field: PhantomVar<Option<Gd<HeightField>>>,
    /// Change this number to get a different world. It shifts the seed of every noise, erosion
    /// layer and scatter on this terrain. At 0 each of them uses its own seed as it is. Height
    /// maps, stamps, paths and edits stay where they are.
    #[export]
    #[var(get, set)]
    seed: PhantomVar<i64>,
    /// The node around which the terrain has the most detail. If it is empty, the terrain follows
    /// the camera that draws it.
    #[export]
    target: NodeRef<Node3D>,
    /// Ground is drawn at least this far. The camera's [member Camera3D.far] must reach as far.
    #[export(range = (100.0, 100000.0, 1.0, or_greater, or_less, exp, suffix = "m"))]
    #[init(val = 8000.0)]
    view_distance: f64,
    /// The number of cells across each level of detail, rounded up to a multiple of 16. Doubling it
    /// keeps detail twice as far away, but takes nearly four times the triangles and memory.
    #[export(range = (32.0, 512.0, 16.0))]
    #[init(val = frame::DEFAULT_RESOLUTION)]
    resolution: i64,
    /// Lights each triangle as one face, for a low-poly look.
    #[export]
    #[var(get, set)]
    flat_shading: PhantomVar<bool>,
    /// Tints each level of detail and draws its cells.
    #[export]
    debug_levels: bool,
    /// Shows layer weights, water flow or a mask on the ground instead of its textures. This
    /// setting is never saved, and it does not affect queries or plants.
    #[var(get = shown_view, set = show_view, hint = ENUM, hint_string = "Off,Layers,Flow,Sediment,Subject", usage_flags = [EDITOR])]
    debug_view: PhantomVar<i32>,
    /// What [constant DEBUG_VIEW_SUBJECT] shows: a [GroundLayer], or anything that can be a `mask`.
    #[var(get = shown_subject, set = show_subject, usage_flags = [NONE])]
    debug_subject: PhantomVar<Option<Gd<Resource>>>,

    #[export_group(name = "Ground")]
    /// The materials of the ground, such as grass and rock. There can be up to 32, and each lies on
    /// top of those before it. If the list is empty, the terrain uses its built-in grass, rock,
    /// sand, snow and dirt. When you reorder the list, paint, paths and scatters keep the layer
    /// that they had.
    #[export]
    #[var(get, set, hint = TYPE_STRING, hint_string = "24/17:GroundLayer")]
    #[init(val = list_of(base.to_init_gd().instance_id()))]
    ground_layers: ObjectList,
    /// A texture whose colour channels say where ground layers show inside [member map_area]. See
    /// [member GroundLayer.splat_channel]. Where the channels add up to less than 1, the layers'
    /// slope and height rules fill the rest.
    #[export]
    #[var(get, set)]
    splat_map: PhantomVar<Option<Gd<Texture2D>>>,
    /// A picture that gives the ground its colour inside [member map_area].
    #[export]
    #[var(get, set)]
    color_map: PhantomVar<Option<Gd<Texture2D>>>,
    /// How much [member color_map] replaces the layers' own colours.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(get, set)]
    color_map_strength: PhantomVar<f64>,
    /// The rectangle in X and Z that [member splat_map] and [member color_map] cover, measured from
    /// this node. If it is empty, they cover the same area as the field's first [HeightMapLayer].
    #[export]
    #[var(get, set, hint = NONE, hint_string = "suffix:m")]
    map_area: PhantomVar<Rect2>,
    /// Whether the textures of the ground layers are compressed, which takes a quarter of the video
    /// memory. Their import settings do not matter. Devices without S3TC, such as phones, never
    /// compress them.
    #[export(enum = (Auto, Always, Never))]
    texture_compression: i32,

    #[export_group(name = "Light")]
    /// Lets mountains cast shadows as far as the ground is drawn, beyond the range of the sun's
    /// shadow maps. The shadows fall on the ground, water, plants and blended objects, and dim only
    /// the sun. Turning this off also turns off [member sky_occlusion].
    #[export]
    #[init(val = true)]
    far_shadows: bool,
    /// Draws the ground into the sun's shadow maps with coarser meshes, which is faster. It applies
    /// only while [member far_shadows] is on. Walls and other sharp edges still cast in full. Turn
    /// it off for the exact shadows of small bumps far from the camera.
    #[export]
    #[init(val = true)]
    coarse_shadows: bool,
    /// The light that casts [member far_shadows]. If it is empty, the brightest directional light
    /// with shadows is used. A light that you assign here casts far shadows even if its own shadows
    /// are off.
    #[export]
    sun: NodeRef<DirectionalLight3D>,
    /// How much less ambient light valleys and hollows get than ridges.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = 1.0)]
    sky_occlusion: f64,

    #[export_group(name = "Snapping")]
    /// The seconds between two moves of the terrain's meshes toward the target. They move sooner if
    /// the target would otherwise leave the detailed area.
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "s"))]
    #[init(val = 1.0)]
    snap_interval: f64,
    /// How far the target must have moved before the meshes are centred on it again.
    #[export(range = (0.0, 32.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 4.0)]
    snap_step: f64,

    /// A record of the ground layers that this terrain has had, which keeps paint with the right
    /// layer. Not for scripts.
    #[var(get = stored_registry, set = restore_registry, usage_flags = [STORAGE, INTERNAL])]
    _roster: PhantomVar<PackedInt64Array>,
    /// An empty [SculptLayer] that reserves lines in the scene file, so that Git can merge the
    /// first edits of two branches. Not for scripts.
    #[var(get = stored_spare, set = restore_spare, usage_flags = [STORAGE, INTERNAL])]
    _spare_layer: PhantomVar<Option<Gd<Resource>>>,

    /// Everything that exists only while the node is in a world.
    live: Option<frame::Live>,
    preparations: Vec<preparing::Preparation>,
    problems: Problems,
    field_problems: Problems,
    base: Base<MeshInstance3D>,
}

#[godot_api]
impl IMeshInstance3D for ClipmapTerrain {
    // Notifications, not `process` and its like: a script on the node would replace those.
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        pause::work_through(self, what);
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED if self.base().is_inside_tree() => {
                crate::state::navigation_parser::register();
                self.base_mut().set_process_internal(true);
                self.base_mut().set_notify_local_transform(true);
                self.state.enter_tree();
                self.advance(0.0);
            }
            N::EXIT_TREE => self.state.exit_tree(),
            // The first comes at once. The second also tells of parents, but later in the frame.
            N::LOCAL_TRANSFORM_CHANGED | N::TRANSFORM_CHANGED => {
                _ = self.state.origin(&self.base())
            }
            N::EXIT_WORLD => self.leave_world(),
            // These come also while the node is disabled.
            N::ENTER_WORLD | N::VISIBILITY_CHANGED => {
                tick::schedule(Phase::Terrain, &self.to_gd(), |mut this| {
                    this.bind_mut().advance(0.0)
                });
            }
            // Deferred, to come after every script that moves the camera in this frame.
            N::INTERNAL_PROCESS => tick::schedule(Phase::Terrain, &self.to_gd(), Self::end_frame),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        hide_mesh(property);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems
            .lines()
            .chain(self.field_problems.lines())
            .collect()
    }
}

#[godot_api]
impl ClipmapTerrain {
    /// Emitted when the ground around the target has been drawn in full detail with the current
    /// settings. Await it to end a loading screen.
    #[signal]
    fn settled();

    /// Emitted at the end of a frame in which the ground inside `area`, a box in global space, has
    /// changed.
    #[signal]
    fn terrain_changed(area: Aabb);

    /// The ground as it is.
    #[constant]
    const DEBUG_VIEW_OFF: i32 = Shown::Ground as i32;
    /// Each ground layer in a colour of its own.
    #[constant]
    const DEBUG_VIEW_LAYERS: i32 = Shown::Layers as i32;
    /// How much water runs over the ground, from blue at 0 to yellow at 1.
    #[constant]
    const DEBUG_VIEW_FLOW: i32 = Shown::Flow as i32;
    /// How deeply erosion has buried the ground, in the same colours.
    #[constant]
    const DEBUG_VIEW_SEDIMENT: i32 = Shown::Sediment as i32;
    /// The weight of [member debug_subject], in the same colours.
    #[constant]
    const DEBUG_VIEW_SUBJECT: i32 = Shown::Subject as i32;

    /// Compresses, unless all textures are 128 pixels wide or less, or a software rasteriser draws them.
    #[constant]
    const TEXTURE_COMPRESSION_AUTO: i32 = Compression::Auto as i32;
    /// Compresses wherever the device can.
    #[constant]
    const TEXTURE_COMPRESSION_ALWAYS: i32 = Compression::Always as i32;
    /// Keeps every pixel exact, for four times the video memory.
    #[constant]
    const TEXTURE_COMPRESSION_NEVER: i32 = Compression::Never as i32;

    #[func(rename = get_debug_view)]
    fn shown_view(&self) -> i32 {
        self.state.covering.debug.shown.get()
    }

    #[func(rename = set_debug_view)]
    fn show_view(&self, view: i32) {
        self.state.covering.debug.shown.set(view);
    }

    #[func(rename = get_debug_subject)]
    fn shown_subject(&self) -> Option<Gd<Resource>> {
        self.state.covering.debug.subject.get()
    }

    #[func(rename = set_debug_subject)]
    fn show_subject(&self, subject: Option<Gd<Resource>>) {
        self.state.covering.debug.subject.set(subject);
    }

    /// Appends a layer to [member ground_layers].
    #[func]
    fn add_ground_layer(&mut self, layer: Option<Gd<GroundLayer>>) {
        self.state.tie_to_ground_layers();
        self.ground_layers.push(&layer.to_variant());
        self.state.tie_to_ground_layers();
    }

    #[func]
    fn get_height_field(&self) -> Option<Gd<HeightField>> {
        self.state.height_field.get()
    }

    #[func]
    fn set_height_field(&mut self, field: Option<Gd<HeightField>>) {
        self.state.height_field.set(field);
    }

    #[func]
    fn get_seed(&self) -> i64 {
        self.state.world.seed.get()
    }

    #[func]
    fn set_seed(&mut self, seed: i64) {
        self.state.world.seed.set(seed);
    }

    #[func]
    fn get_flat_shading(&self) -> bool {
        self.state.covering.flat_shading.get()
    }

    #[func]
    fn set_flat_shading(&mut self, is_flat: bool) {
        self.state.covering.flat_shading.set(is_flat);
    }

    #[func]
    fn get_splat_map(&self) -> Option<Gd<Texture2D>> {
        self.state.covering.splat_map.get()
    }

    #[func]
    fn set_splat_map(&mut self, map: Option<Gd<Texture2D>>) {
        self.state.covering.splat_map.set(map);
    }

    #[func]
    fn get_color_map(&self) -> Option<Gd<Texture2D>> {
        self.state.covering.color_map.get()
    }

    #[func]
    fn set_color_map(&mut self, map: Option<Gd<Texture2D>>) {
        self.state.covering.color_map.set(map);
    }

    #[func]
    fn get_color_map_strength(&self) -> f64 {
        self.state.covering.color_map_strength.get()
    }

    #[func]
    fn set_color_map_strength(&mut self, strength: f64) {
        self.state.covering.color_map_strength.set(strength);
    }

    #[func]
    fn get_map_area(&self) -> Rect2 {
        self.state.covering.map_area.get()
    }

    #[func]
    fn set_map_area(&mut self, area: Rect2) {
        self.state.covering.map_area.set(area);
    }

    #[func]
    fn get_ground_layers(&self) -> AnyArray {
        self.state.tie_to_ground_layers();
        self.ground_layers.get()
    }

    #[func]
    fn set_ground_layers(&mut self, layers: AnyArray) {
        self.state.tie_to_ground_layers();
        self.ground_layers.set(layers);
        self.state.tie_to_ground_layers();
    }

    #[func(rename = _get_spare_layer)]
    fn stored_spare(&self) -> Option<Gd<Resource>> {
        self.state
            .spare_to_save(&self.base().get_name())
            .map(Gd::upcast)
    }

    #[func(rename = _set_spare_layer)]
    fn restore_spare(&self, layer: Option<Gd<Resource>>) {
        self.state.load_spare(layer);
    }

    #[func(rename = _get_roster)]
    fn stored_registry(&self) -> PackedInt64Array {
        self.state.read_ground_layers();
        self.state.tie_to_ground_layers();
        self.state.keep_first_order();
        pack_words(self.state.tracker.words())
    }

    #[func(rename = _set_roster)]
    fn restore_registry(&mut self, stored: PackedInt64Array) {
        if !self.state.tracker.set_words(unpack_words(&stored)) {
            godot_error!(
                "ClipmapTerrain: its record of ground_layers is damaged or from a newer version, so paint may show as other layers. Saving keeps the record as it is."
            );
        }
        self.state.tie_to_ground_layers();
    }

    /// Centres the meshes on the target now, instead of after [member snap_interval].
    #[func]
    fn snap(&mut self) {
        if let Some(live) = &mut self.live {
            live.snap();
        }
        self.advance(0.0);
    }

    /// Returns `true` if the ground around the target is drawn in full detail with the current
    /// settings.
    #[func]
    fn is_settled(&mut self) -> bool {
        self.advance(0.0);
        self.live.as_ref().is_some_and(frame::Live::is_settled)
    }
}

fn list_of(terrain: InstanceId) -> ObjectList {
    TerrainState::of(terrain)
        .map(|it| it.ground_layers.clone())
        .unwrap_or_default()
}

impl ClipmapTerrain {
    #[inline]
    pub fn state_of(terrain: &Gd<Self>) -> Terrain {
        TerrainState::of(terrain.instance_id_unchecked()).expect("a terrain is listed for life")
    }
}

#[godot_dyn]
impl DrawnTerrain for ClipmapTerrain {
    fn supply(&mut self, material: &Gd<ShaderMaterial>, with_ground: bool) -> bool {
        let live = self.live.as_mut();
        live.map(|it| it.materials.supply(material, with_ground))
            .is_some()
    }

    fn release(&mut self, material: InstanceId) {
        if let Some(live) = &mut self.live {
            live.materials.release(material);
        }
    }
}

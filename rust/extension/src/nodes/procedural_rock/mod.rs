//! The `ProceduralRock` node. Its shape comes from `terrain_core::plants`.

mod frame;
mod presets;

use godot::classes::notify::Node3DNotification;
use godot::classes::{IMeshInstance3D, MeshInstance3D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use crate::binding::pause;
use crate::binding::problems::Problems;
use crate::binding::properties::hide_mesh;
use crate::state::layer_choice::LayerChoice;
use crate::state::terrain_link::TerrainRef;
use presets::{BOULDER, Form};

/// A boulder or a stone that needs no model. It uses the same material as the cliffs of its
/// terrain.
///
/// As a child of a [TerrainScatter] it has levels of detail, and its convex hull is used for
/// collision.
///
/// ```gdscript
/// var rock := ProceduralRock.new()
/// rock.preset = ProceduralRock.PRESET_SLAB
/// terrain.add_child(rock)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = MeshInstance3D)]
pub struct ProceduralRock {
    /// Sets the other properties to a ready-made shape and look. It shows Custom once you change
    /// any of them except [member height].
    #[var(get, set, hint = ENUM, hint_string = "Boulder,Stone,Slab,Crag,Custom", usage_flags = [EDITOR])]
    preset: PhantomVar<i32>,
    /// Change this number to get a different shape with the same settings.
    #[export]
    seed: i64,
    /// How many different shapes a [TerrainScatter] makes of this node when it is the scatter's
    /// child. They use [member seed] and the numbers after it. Each variant adds draw calls and an
    /// impostor.
    #[export(range = (1.0, 16.0, 1.0))]
    #[init(val = 3)]
    variants: i64,

    #[export_group(name = "Shape")]
    /// The height from the ground to the top. A little more of the rock lies below the ground.
    #[export(range = (0.02, 10.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = BOULDER.height)]
    height: f64,
    /// The width, as a multiple of [member height].
    #[export(range = (0.3, 8.0, 0.01))]
    #[init(val = BOULDER.width)]
    width: f64,
    /// How worn the edges are, from sharp at 0 to a smooth pebble at 1.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = BOULDER.roundness)]
    roundness: f64,

    #[export_group(name = "Surface")]
    /// The terrain whose material the rock uses. If it is empty, the rock uses the terrain of its
    /// scatter, or else the nearest among its ancestors or siblings. With no terrain at all it is
    /// plain grey.
    #[export]
    terrain: TerrainRef,
    /// The index in [member ClipmapTerrain.ground_layers] of the material to use. At -1 it is the
    /// layer that covers cliffs. Inside a [TerrainBiome] that has ground layers, it is an index
    /// into those instead.
    #[export(range = (-1.0, 31.0, 1.0))]
    #[init(val = -1)]
    ground_layer: i64,
    /// Multiplies the layer's colour.
    #[export(color_no_alpha)]
    #[init(val = Color::WHITE)]
    color: Color,

    live: Option<frame::Live>,
    problems: Problems,
    base: Base<MeshInstance3D>,
}

#[godot_api]
impl IMeshInstance3D for ProceduralRock {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        pause::work_through(self, what);
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED if self.base().is_inside_tree() => {
                self.base_mut().set_process_internal(true);
                self.advance();
            }
            N::INTERNAL_PROCESS => self.advance(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        hide_mesh(property);
        LayerChoice::name_habitat(property, &self.base(), &self.terrain, "Of Cliffs");
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.lines().collect()
    }
}

#[godot_api]
impl ProceduralRock {
    /// Waist-high, with worn edges. This is the default.
    #[constant]
    const PRESET_BOULDER: i32 = 0;
    /// Small and round.
    #[constant]
    const PRESET_STONE: i32 = 1;
    /// Low and wide.
    #[constant]
    const PRESET_SLAB: i32 = 2;
    /// Tall and sharp.
    #[constant]
    const PRESET_CRAG: i32 = 3;
    /// The properties match none of the presets. Setting this changes nothing.
    #[constant]
    const PRESET_CUSTOM: i32 = 4;

    /// The preset that the properties match.
    #[func]
    fn get_preset(&self) -> i32 {
        let matches = |it| {
            Form {
                height: self.height,
                ..it
            } == Form::of(self)
        };
        Form::find(matches).unwrap_or(Self::PRESET_CUSTOM)
    }

    /// Sets every property that a preset has, [member height] too.
    #[func]
    fn set_preset(&mut self, preset: i32) {
        Form::apply(preset, Self::PRESET_CUSTOM, self);
    }

    #[func(rename = _get_linked_undo_properties)]
    fn linked_undo_properties(&self, property: GString, _value: Variant) -> PackedStringArray {
        Form::linked_to(&property)
    }
}

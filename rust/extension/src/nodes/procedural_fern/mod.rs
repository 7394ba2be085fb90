//! The `ProceduralFern` node. Its buffers and pictures are in `terrain_core::plants::fern`.

mod frame;
mod meshes;
mod presets;

use godot::classes::notify::Node3DNotification;
use godot::classes::{IMeshInstance3D, MeshInstance3D, Texture2D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use crate::binding::pause;
use crate::binding::problems::Problems;
use crate::binding::properties::hide_mesh;
use crate::binding::settings::ObjectList;
use crate::state::sunlit::Sunlit;
use presets::{FERN, Form};

/// A plant that needs no model and no texture: a fern, a tuft of grass, a palm's crown or an agave.
///
/// It is one draw call, sways in the wind and gives way to the nodes that you name. Put it below a
/// [TerrainScatter] to cover the ground with it.
///
/// ```gdscript
/// var grass := ProceduralFern.new()
/// grass.preset = ProceduralFern.PRESET_GRASS
/// grass.pushers = [player]
/// add_child(grass)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = MeshInstance3D)]
pub struct ProceduralFern {
    /// Sets the shape, colours and flexibility to those of a ready-made species. It shows Custom
    /// once you change any of them.
    #[var(get, set, hint = ENUM, hint_string = "Fern:0,Grass:1,Meadow:5,Palm:2,Agave:3,Custom:4", usage_flags = [EDITOR])]
    preset: PhantomVar<i32>,
    /// Change this number to give the leaves different random lengths, angles and tints.
    #[export]
    seed: i64,

    #[export_group(name = "Shape")]
    /// The number of leaves, which are spread evenly around the plant. The first points along +X.
    #[export(range = (1.0, 200.0, 1.0, or_greater))]
    #[init(val = FERN.leaf_count)]
    leaf_count: i64,
    /// The number of quads along each leaf. More of them make a smoother arch.
    #[export(range = (1.0, 64.0, 1.0))]
    #[init(val = FERN.segments)]
    segments: i64,
    /// The length of the longest leaf, in a straight line from its base to its tip.
    #[export(range = (0.01, 8.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = FERN.leaf_length)]
    leaf_length: f64,
    /// The width of a leaf's strip, which its texture fills.
    #[export(range = (0.001, 2.0, 0.001, or_greater, suffix = "m"))]
    #[init(val = FERN.leaf_width)]
    leaf_width: f64,
    /// Narrows the strip towards the tip. At 1 it ends in a point.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = FERN.leaf_taper)]
    leaf_taper: f64,
    /// The angle from straight up at which a leaf starts.
    #[export(range = (-180.0, 180.0, 0.1, degrees))]
    #[init(val = FERN.pitch)]
    pitch: f64,
    /// Leaves start up to this much steeper or flatter than [member pitch].
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[init(val = FERN.pitch_spread)]
    pitch_spread: f64,
    /// Arches the leaves: the pitch grows by this many radians from base to tip.
    #[export(range = (-2.0, 2.0, 0.01, or_greater, or_less))]
    #[init(val = FERN.bend_strength)]
    bend_strength: f64,
    /// How far from the centre of the plant the leaves may start.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = FERN.base_radius)]
    base_radius: f64,
    /// How much leaves differ by chance. At 0 they are all alike.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = FERN.variation)]
    variation: f64,
    /// In a [TerrainScatter], copies that are farther away than this are drawn with fewer segments
    /// and leaves.
    #[export(range = (1.0, 200.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = FERN.detail_distance)]
    detail_distance: f64,

    #[export_group(name = "Surface")]
    /// Which generated texture the leaves have when [member leaf_texture] is empty.
    #[export(enum = (Frond = 0, Blade = 1, Palm = 2, Succulent = 3, Tuft = 4))]
    leaf_shape: i32,
    /// Your own leaf texture, with the tip at the top and the outline in the alpha channel. It is
    /// not tinted by [member leaf_color] or [member tip_color].
    #[export]
    leaf_texture: Option<Gd<Texture2D>>,
    /// The colour of a generated leaf.
    #[export(color_no_alpha)]
    #[init(val = FERN.leaf_color)]
    leaf_color: Color,
    /// The colour that a generated leaf turns towards its tip.
    #[export(color_no_alpha)]
    #[init(val = FERN.tip_color)]
    tip_color: Color,
    /// The fraction of plants that have a flower instead of their first leaf. Flowers grow in
    /// patches.
    #[export(range = (0.0, 1.0, 0.01))]
    flower_share: f64,
    /// The colour of most petals. The others are white.
    #[export(color_no_alpha)]
    #[init(val = Color::from_rgb(0.95, 0.8, 0.15))]
    flower_color: Color,
    /// How much the plant takes on the colour and lighting of the ground, near its roots and when
    /// it is far away.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = FERN.ground_blend)]
    ground_blend: f64,
    /// The ground colour that [member ground_blend] uses for a plant that stands alone. In a
    /// [TerrainScatter] the terrain's colour is used instead.
    #[export(color_no_alpha)]
    #[init(val = Color::from_rgb(0.3, 0.38, 0.14))]
    ground_color: Color,
    /// How much light passes through a leaf.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = FERN.translucency)]
    translucency: f64,
    /// The roughness of the leaves, from glossy at 0 to matt at 1.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = FERN.roughness)]
    roughness: f64,

    #[export_group(name = "Motion")]
    /// How strong the wind is. At 0 the plant is still, and 1 is a strong wind.
    #[export(range = (0.0, 3.0, 0.01))]
    #[init(val = 0.35)]
    wind_strength: f64,
    /// How fast leaves sway and gusts travel. At 1, gusts move about 5 m a second.
    #[export(range = (0.0, 5.0, 0.01, or_greater))]
    #[init(val = 1.0)]
    wind_speed: f64,
    /// The direction that the wind blows toward, in global X and Z. Its length does not matter.
    #[export]
    #[init(val = Vector2::RIGHT)]
    wind_direction: Vector2,
    /// Multiplies [member wind_strength], so that stiff and soft species can share one wind.
    #[export(range = (0.0, 3.0, 0.01))]
    #[init(val = FERN.flexibility)]
    flexibility: f64,
    /// Up to 8 nodes, such as the player, that the leaves bend away from.
    #[export]
    #[var(hint = TYPE_STRING, hint_string = "24/34:Node3D")]
    pushers: ObjectList,
    /// The distance within which the leaves bend away from each of [member pushers].
    #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = 0.7)]
    push_radius: f64,

    live: Option<frame::Live>,
    sunlit: Sunlit,
    problems: Problems,
    base: Base<MeshInstance3D>,
}

#[godot_api]
impl IMeshInstance3D for ProceduralFern {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        pause::work_through(self, what);
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED if self.base().is_inside_tree() => {
                self.base_mut().set_process_internal(true);
                self.advance();
            }
            // Pushers are read after the scripts that move them.
            N::INTERNAL_PROCESS if self.pushers.items::<Node3D>().next().is_some() => {
                self.advance_last();
            }
            N::INTERNAL_PROCESS => self.advance(),
            // An origin shift may come after this node's turn.
            N::TRANSFORM_CHANGED => self.advance_last(),
            N::EXIT_TREE => self.give_up_material(),
            _ => {}
        }
    }

    fn on_validate_property(&self, property: &mut PropertyInfo) {
        hide_mesh(property);
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.problems.lines().collect()
    }
}

#[godot_api]
impl ProceduralFern {
    /// Arching fronds, a metre long. This is the default.
    #[constant]
    const PRESET_FERN: i32 = 0;
    /// A tuft of grass blades that takes on the colour of the ground.
    #[constant]
    const PRESET_GRASS: i32 = 1;
    /// A palm's crown, to put on a trunk.
    #[constant]
    const PRESET_PALM: i32 = 2;
    /// A stiff blue-green rosette.
    #[constant]
    const PRESET_AGAVE: i32 = 3;
    /// The properties match none of the presets. Setting this changes nothing.
    #[constant]
    const PRESET_CUSTOM: i32 = 4;
    /// A patch of grass with flowers. Six of them to a square metre hide the ground.
    #[constant]
    const PRESET_MEADOW: i32 = 5;

    /// A fern's frond: a stalk with rows of lobed leaflets.
    #[constant]
    const LEAF_FROND: i32 = 0;
    /// A plain strip, to be shaped by [member leaf_taper].
    #[constant]
    const LEAF_BLADE: i32 = 1;
    /// A stalk with long narrow leaflets.
    #[constant]
    const LEAF_PALM: i32 = 2;
    /// A thick leaf with teeth and a spine, to be shaped by [member leaf_taper].
    #[constant]
    const LEAF_SUCCULENT: i32 = 3;
    /// Several blades of grass.
    #[constant]
    const LEAF_TUFT: i32 = 4;

    /// The preset that the properties match.
    #[func]
    fn get_preset(&self) -> i32 {
        Form::find(|it| it == Form::of(self)).unwrap_or(Self::PRESET_CUSTOM)
    }

    /// Sets every property that makes up a species.
    #[func]
    fn set_preset(&mut self, preset: i32) {
        Form::apply(preset, Self::PRESET_CUSTOM, self);
    }

    #[func(rename = _get_linked_undo_properties)]
    fn linked_undo_properties(&self, property: GString, _value: Variant) -> PackedStringArray {
        Form::linked_to(&property)
    }
}

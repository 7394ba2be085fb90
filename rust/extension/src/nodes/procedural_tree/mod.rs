//! The `ProceduralTree` node. Its shape comes from `terrain_core::plants`.

mod frame;
mod presets;

use godot::classes::notify::Node3DNotification;
use godot::classes::{IMeshInstance3D, MeshInstance3D, Texture2D};
use godot::prelude::*;
use godot::register::info::PropertyInfo;

use crate::binding::pause;
use crate::binding::problems::Problems;
use crate::binding::properties::hide_mesh;
use crate::state::sunlit::Sunlit;
use crate::state::tick::{self, Phase};
use presets::{Form, SPRUCE};

/// A tree that needs no model and no texture: a spruce, a pine, an oak, a birch, a bush or a dead one.
///
/// It is one draw call and sways in the same gusts as a [ProceduralFern]. Below a [TerrainScatter]
/// it makes a forest, with levels of detail and a solid trunk.
///
/// ```gdscript
/// var oak := ProceduralTree.new()
/// oak.preset = ProceduralTree.PRESET_OAK
/// oak.height = 12.0
/// add_child(oak)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = MeshInstance3D)]
pub struct ProceduralTree {
    /// Sets the other properties to a ready-made shape and look. It shows Custom once you change
    /// any of them except [member height].
    #[var(get, set, hint = ENUM, hint_string = "Spruce,Pine,Oak,Birch,Bush,Dead,Custom", usage_flags = [EDITOR])]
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
    /// The height from the ground to the top. The other lengths are fractions of it.
    #[export(range = (0.2, 60.0, 0.01, or_greater, suffix = "m"))]
    #[init(val = SPRUCE.height)]
    height: f64,
    /// The number of trunks. With more than one the tree is a shrub, which has no collision.
    #[export(range = (1.0, 16.0, 1.0))]
    #[init(val = SPRUCE.stems)]
    stems: i64,
    /// The diameter of a trunk near the ground, as a fraction of [member height].
    #[export(range = (0.002, 0.15, 0.001))]
    #[init(val = SPRUCE.trunk_width)]
    trunk_width: f64,
    /// The height of the lowest branches, as a fraction of [member height].
    #[export(range = (0.0, 0.9, 0.01))]
    #[init(val = SPRUCE.crown_start)]
    crown_start: f64,
    /// The diameter of the crown at its widest, as a fraction of [member height].
    #[export(range = (0.05, 2.0, 0.01))]
    #[init(val = SPRUCE.crown_width)]
    crown_width: f64,
    /// The outline of the crown, from a cone at 0 to a dome at 1.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = SPRUCE.crown_roundness)]
    crown_roundness: f64,
    /// The number of branches on the trunks. Each has twigs of its own.
    #[export(range = (0.0, 400.0, 1.0))]
    #[init(val = SPRUCE.branch_count)]
    branch_count: i64,
    /// The angle between the low branches and straight up. Higher branches are steeper.
    #[export(range = (10.0, 130.0, 0.1, degrees))]
    #[init(val = SPRUCE.branch_angle)]
    branch_angle: f64,
    /// Above 0 branches sag and their tips rise. Below 0 they arch.
    #[export(range = (-1.0, 1.0, 0.01))]
    #[init(val = SPRUCE.branch_curve)]
    branch_curve: f64,
    /// How much trunks and branches wander.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = SPRUCE.crookedness)]
    crookedness: f64,

    #[export_group(name = "Surface")]
    /// The number of leaf cards. Each is two triangles that show a leafy twig. At 0 the tree is
    /// bare.
    #[export(range = (0.0, 5000.0, 1.0, or_greater))]
    #[init(val = SPRUCE.leaf_count)]
    leaf_count: i64,
    /// The length of a leaf card, as a fraction of [member height].
    #[export(range = (0.01, 0.5, 0.001))]
    #[init(val = SPRUCE.leaf_size)]
    leaf_size: f64,
    /// How much twigs hang.
    #[export(range = (0.0, 2.0, 0.01))]
    #[init(val = SPRUCE.leaf_droop)]
    leaf_droop: f64,
    /// Which generated texture the leaf cards have when [member leaf_texture] is empty.
    #[export(enum = (Needles = 0, Tufts = 1, Lobed = 2, Oval = 3))]
    #[init(val = SPRUCE.leaf_shape)]
    leaf_shape: i32,
    /// The colour of generated leaves.
    #[export(color_no_alpha)]
    #[init(val = SPRUCE.leaf_color)]
    leaf_color: Color,
    /// How much light passes through leaves.
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = SPRUCE.translucency)]
    translucency: f64,
    /// Which generated texture the wood has when [member bark_texture] is empty.
    #[export(enum = (Furrowed = 0, Scaly = 1, Papery = 2))]
    #[init(val = SPRUCE.bark)]
    bark: i32,
    /// The colour of generated bark.
    #[export(color_no_alpha)]
    #[init(val = SPRUCE.bark_color)]
    bark_color: Color,
    /// Your own texture of a leafy twig, with the tip at the top and the outline in the alpha
    /// channel. It is not tinted by [member leaf_color].
    #[export]
    leaf_texture: Option<Gd<Texture2D>>,
    /// Your own bark texture, which repeats about every metre. It is not tinted by
    /// [member bark_color].
    #[export]
    bark_texture: Option<Gd<Texture2D>>,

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
    #[init(val = SPRUCE.flexibility)]
    flexibility: f64,

    live: Option<frame::Live>,
    sunlit: Sunlit,
    problems: Problems,
    base: Base<MeshInstance3D>,
}

#[godot_api]
impl IMeshInstance3D for ProceduralTree {
    fn on_notification(&mut self, what: Node3DNotification) {
        use Node3DNotification as N;
        pause::work_through(self, what);
        match what {
            N::ENTER_TREE | N::EXTENSION_RELOADED if self.base().is_inside_tree() => {
                self.base_mut().set_process_internal(true);
                self.advance();
            }
            N::INTERNAL_PROCESS => self.advance(),
            // An origin shift may come after this node's turn.
            N::TRANSFORM_CHANGED => tick::schedule(Phase::Dependants, &self.to_gd(), |mut this| {
                this.bind_mut().advance()
            }),
            N::EXIT_TREE => self.sunlit = Sunlit::default(),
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
impl ProceduralTree {
    /// A dark cone of needles. This is the default.
    #[constant]
    const PRESET_SPRUCE: i32 = 0;
    /// A tall bare trunk under a loose crown.
    #[constant]
    const PRESET_PINE: i32 = 1;
    /// A broad dome on crooked limbs.
    #[constant]
    const PRESET_OAK: i32 = 2;
    /// A slender white trunk with hanging twigs.
    #[constant]
    const PRESET_BIRCH: i32 = 3;
    /// A leafy shrub, as tall as a person.
    #[constant]
    const PRESET_BUSH: i32 = 4;
    /// Bare grey limbs.
    #[constant]
    const PRESET_DEAD: i32 = 5;
    /// The properties match none of the presets. Setting this changes nothing.
    #[constant]
    const PRESET_CUSTOM: i32 = 6;
    /// A flat spray of short needles.
    #[constant]
    const LEAF_NEEDLES: i32 = 0;
    /// Brushes of long needles.
    #[constant]
    const LEAF_TUFTS: i32 = 1;
    /// Large leaves with lobes.
    #[constant]
    const LEAF_LOBED: i32 = 2;
    /// Small pointed leaves.
    #[constant]
    const LEAF_OVAL: i32 = 3;
    /// Long ridges.
    #[constant]
    const BARK_FURROWED: i32 = 0;
    /// Small plates.
    #[constant]
    const BARK_SCALY: i32 = 1;
    /// Smooth, with dark dashes.
    #[constant]
    const BARK_PAPERY: i32 = 2;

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

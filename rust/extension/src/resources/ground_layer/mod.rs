pub mod built_in;
mod settings;
mod texture_set;

use std::hash::{BuildHasher, RandomState};
use std::sync::atomic::{AtomicU64, Ordering};

use godot::classes::Texture2D;
use godot::prelude::*;
use godot::register::info::{PropertyInfo, PropertyUsageFlags};
use terrain_core::field::{Listed, Traits};

use super::layers;
use crate::binding::settings::Tracked;
pub use settings::LayerSettings;
pub use texture_set::{MAP_NAMES, Packing, TextureSet, is_overdue};

/// The default limits of height, which no real ground passes.
pub const ANY_HEIGHT: f64 = 100_000.0;

/// One material of the ground, such as grass or rock: how it looks and where it shows.
///
/// Assign textures as you downloaded them, in any size and compression. A layer covers the layers
/// before it wherever the ground is within its limits of slope and height. The first layer shows
/// wherever no other does.
///
/// ```gdscript
/// var cliffs := GroundLayer.new()
/// cliffs.albedo_texture = load("res://rock_color.jpg")
/// cliffs.normal_texture = load("res://rock_normal.jpg")
/// cliffs.min_slope = 35.0
/// terrain.add_ground_layer(cliffs)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct GroundLayer {
    /// A set of generated textures. They are used for each texture property that you leave empty.
    #[export(enum = (None, Grass, Rock, Sand, Snow, Dirt, ForestFloor, Gravel, Scree, Mud, Sandstone))]
    built_in: Tracked<i32>,
    /// Multiplies the texture. Without any texture it is the layer's colour.
    #[export(color_no_alpha)]
    #[init(val = Tracked::new(Color::WHITE))]
    albedo_color: Tracked<Color>,
    /// The colour map.
    #[export]
    albedo_texture: Tracked<Option<Gd<Texture2D>>>,
    /// The width of one repeat of the textures.
    #[export(range = (0.1, 100.0, 0.01, or_greater, exp, suffix = "m"))]
    #[init(val = Tracked::new(4.0))]
    tile_size: Tracked<f64>,

    #[export_group(name = "Surface")]
    /// The normal map.
    #[export]
    normal_texture: Tracked<Option<Gd<Texture2D>>>,
    /// Turn on for a normal map made for DirectX, whose green channel points down.
    #[export]
    directx_normals: Tracked<bool>,
    /// Scales the normal map's bumps.
    #[export(range = (0.0, 4.0, 0.01))]
    #[init(val = Tracked::new(1.0))]
    normal_strength: Tracked<f64>,
    /// Multiplies [member roughness_texture].
    #[export(range = (0.0, 1.0, 0.01))]
    #[init(val = Tracked::new(1.0))]
    roughness: Tracked<f64>,
    /// The roughness map. Green is read, so an ORM or ARM texture works too.
    #[export]
    roughness_texture: Tracked<Option<Gd<Texture2D>>>,
    /// The ambient occlusion map. Red is read, so an ORM or ARM texture works too.
    #[export]
    ao_texture: Tracked<Option<Gd<Texture2D>>>,
    /// The height or displacement map. Where two layers meet, the one whose map is higher shows.
    #[export]
    height_texture: Tracked<Option<Gd<Texture2D>>>,
    /// Shifts the textures from patch to patch and enlarges them far away, so that no repeat shows.
    /// Turn it off for regular patterns such as paving.
    #[export]
    #[init(val = Tracked::new(true))]
    break_tiling: Tracked<bool>,
    /// How much the textures' brightness and hue drift across the land.
    #[export(range = (0.0, 2.0, 0.01))]
    #[init(val = Tracked::new(0.5))]
    color_variation: Tracked<f64>,
    /// How strongly bands of rock show in the textures. They can be seen from kilometres away.
    #[export(range = (0.0, 2.0, 0.01))]
    strata: Tracked<f64>,
    /// How steeply the bands of [member strata] slope down toward +X. It is rounded to steps of
    /// about 7°.
    #[export(range = (-60.0, 60.0, 1.0, degrees))]
    strata_dip: Tracked<f64>,

    #[export_group(name = "Placement")]
    /// Places this layer by its slope, height and mask settings. Turn it off for a layer that only
    /// paint or the splat map should place.
    #[export]
    #[var(set)]
    #[init(val = Tracked::new(true))]
    automatic: Tracked<bool>,
    /// Places the layer where the built-in sand, snow or dirt would be, which adapts when the land
    /// changes. The slope and height limits and the mask are then ignored.
    #[export(enum = (None, Shore, Snow, Beds))]
    #[var(set)]
    zone: Tracked<i32>,
    /// The least slope that the layer lies on.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    min_slope: Tracked<f64>,
    /// The greatest slope that the layer lies on.
    #[export(range = (0.0, 90.0, 0.1, degrees))]
    #[init(val = Tracked::new(90.0))]
    max_slope: Tracked<f64>,
    /// How wide the ragged border at each slope limit is.
    #[export(range = (0.1, 45.0, 0.1, degrees))]
    #[init(val = Tracked::new(8.0))]
    slope_blend: Tracked<f64>,
    /// The least height that the layer lies at, above the terrain node.
    #[export(range = (-1000.0, 4000.0, 0.1, or_less, or_greater, suffix = "m"))]
    #[init(val = Tracked::new(-ANY_HEIGHT))]
    min_height: Tracked<f64>,
    /// The greatest height that the layer lies at, above the terrain node.
    #[export(range = (-1000.0, 4000.0, 0.1, or_less, or_greater, suffix = "m"))]
    #[init(val = Tracked::new(ANY_HEIGHT))]
    max_height: Tracked<f64>,
    /// How tall the ragged border at each height limit is.
    #[export(range = (0.1, 200.0, 0.1, or_greater, suffix = "m"))]
    #[init(val = Tracked::new(4.0))]
    height_blend: Tracked<f64>,
    /// Further limits where the slope and height settings place this layer. It is a [TerrainMask],
    /// or a height layer whose height is clamped to 0..1. It does not affect paint or the splat
    /// map. It has no effect on the first layer, which shows wherever no other does.
    #[export]
    #[var(hint = RESOURCE_TYPE, hint_string = layers::MASK_CLASSES)]
    mask: Tracked<Option<Gd<Resource>>>,
    /// The channel of [member ClipmapTerrain.splat_map] that places this layer. If no layer names
    /// one, red, green and blue place the first three layers.
    #[export(enum = (None, Red, Green, Blue, Alpha))]
    splat_channel: Tracked<i32>,

    /// Identifies this layer to paint, paths and scatters. Not for scripts.
    #[var(get = stored_id, set = restore_id, usage_flags = [STORAGE, INTERNAL])]
    _id: PhantomVar<i64>,

    /// 0 until a terrain asks.
    id: AtomicU64,
    base: Base<Resource>,
}

#[godot_api]
impl IResource for GroundLayer {
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let is_unused = match property.property_name.to_string().as_str() {
            "zone" => !*self.automatic,
            "min_slope" | "max_slope" | "slope_blend" | "min_height" | "max_height"
            | "height_blend" | "mask" => !self.has_own_rule(),
            _ => false,
        };
        if is_unused {
            property.usage = PropertyUsageFlags::STORAGE;
        }
    }
}

#[godot_api]
impl GroundLayer {
    /// No generated textures.
    #[constant]
    const BUILT_IN_NONE: i32 = 0;
    /// Meadow grass.
    #[constant]
    const BUILT_IN_GRASS: i32 = 1;
    /// Cracked grey stone.
    #[constant]
    const BUILT_IN_ROCK: i32 = 2;
    /// Rippled sand.
    #[constant]
    const BUILT_IN_SAND: i32 = 3;
    /// Drifted snow.
    #[constant]
    const BUILT_IN_SNOW: i32 = 4;
    /// Earth with pebbles, for tracks.
    #[constant]
    const BUILT_IN_DIRT: i32 = 5;
    /// Moss, needles and fallen leaves.
    #[constant]
    const BUILT_IN_FOREST_FLOOR: i32 = 6;
    /// Round pebbles, for shores and river beds.
    #[constant]
    const BUILT_IN_GRAVEL: i32 = 7;
    /// Sharp fragments of rock, for the slopes below cliffs.
    #[constant]
    const BUILT_IN_SCREE: i32 = 8;
    /// Wet silt.
    #[constant]
    const BUILT_IN_MUD: i32 = 9;
    /// Red, bedded stone.
    #[constant]
    const BUILT_IN_SANDSTONE: i32 = 10;
    /// The splat map does not place this layer.
    #[constant]
    const SPLAT_NONE: i32 = 0;
    /// The splat map's red channel.
    #[constant]
    const SPLAT_RED: i32 = 1;
    /// The splat map's green channel.
    #[constant]
    const SPLAT_GREEN: i32 = 2;
    /// The splat map's blue channel.
    #[constant]
    const SPLAT_BLUE: i32 = 3;
    /// The splat map's alpha channel.
    #[constant]
    const SPLAT_ALPHA: i32 = 4;

    /// The layer is placed by its own limits and mask.
    #[constant]
    const ZONE_NONE: i32 = 0;
    /// The beach. If there is no sea, it is the lowest land, unless the land is eroded.
    #[constant]
    const ZONE_SHORE: i32 = 1;
    /// The highest land, provided that the heights span more than 300 m.
    #[constant]
    const ZONE_SNOW: i32 = 2;
    /// The beds of rivers and lakes.
    #[constant]
    const ZONE_BEDS: i32 = 3;

    #[func]
    fn set_automatic(&mut self, automatic: bool) {
        self.automatic.set(automatic);
        self.list_properties_again();
    }

    #[func]
    fn set_zone(&mut self, zone: i32) {
        self.zone.set(zone);
        self.list_properties_again();
    }

    #[func(rename = _get_id)]
    fn stored_id(&self) -> i64 {
        self.id.load(Ordering::Relaxed).cast_signed()
    }

    #[func(rename = _set_id)]
    fn restore_id(&self, id: i64) {
        self.set_id(id.cast_unsigned());
    }
}

impl GroundLayer {
    fn list_properties_again(&mut self) {
        if godot::init::is_main_thread() {
            self.base_mut().notify_property_list_changed();
        }
    }

    fn has_own_rule(&self) -> bool {
        *self.automatic && *self.zone == Self::ZONE_NONE
    }

    /// Whether it would hide every layer before it.
    pub fn covers_all(&self) -> bool {
        self.has_own_rule()
            && self.mask.is_none()
            && (*self.min_slope, *self.max_slope) == (0.0, 90.0)
            && (*self.min_height, *self.max_height) == (-ANY_HEIGHT, ANY_HEIGHT)
    }

    /// What the editor calls it.
    pub fn title(&self) -> String {
        let file = |path: GString| (!path.contains("::")).then(|| path.get_file().get_basename());
        let kind = usize::try_from(*self.built_in - 1).ok();
        let names = [
            Some(self.base().get_name()),
            file(self.base().get_path()),
            (self.albedo_texture.as_ref()).and_then(|it| file(it.get_path())),
            kind.and_then(|it| built_in::KINDS.get(it))
                .map(|it| it.0.into()),
        ];
        let name = names.into_iter().flatten().find(|name| !name.is_empty());
        name.map_or("Layer".into(), |it| it.to_string())
    }

    pub fn set_id(&self, id: u64) {
        self.id.store(id, Ordering::Relaxed);
    }

    /// The id, name and look by which a terrain recognises this layer.
    pub fn listed(&self) -> Listed {
        let file = |path: GString| {
            Some(path.to_string()).filter(|it| !it.is_empty() && !it.contains("::"))
        };
        let (object, own_file) = (self.base().instance_id(), file(self.base().get_path()));
        if self.id.load(Ordering::Relaxed) == 0 {
            // The editor may never save a layer's own file again, so that one's id must not be random.
            let from_file = own_file.as_ref().map(|it| Traits::hash(it.as_bytes()));
            self.set_id(from_file.unwrap_or_else(|| RandomState::new().hash_one(object)));
        }
        let name = Some(self.base().get_name().to_string()).filter(|it| !it.is_empty());
        let texture = (self.albedo_texture.as_ref()).and_then(|it| file(it.get_path()));
        let mut look = texture.unwrap_or_default().into_bytes();
        if (*self.built_in, *self.albedo_color) != (Self::BUILT_IN_NONE, Color::WHITE) {
            let Color { r, g, b, .. } = *self.albedo_color;
            look.extend(
                [*self.built_in as f32, r, g, b]
                    .map(|it| ((it * 255.0).round() as i32).to_le_bytes())
                    .as_flattened(),
            );
        }
        Listed {
            object: object.to_i64().cast_unsigned(),
            traits: Traits {
                id: self.id.load(Ordering::Relaxed),
                name: Traits::hash(own_file.or(name).unwrap_or_default().as_bytes()),
                look: Traits::hash(&look),
            },
        }
    }
}

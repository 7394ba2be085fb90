//! The `TerrainStamp` node.

use glam::{DAffine2, DVec2, Vec3Swizzles};
use godot::classes::MeshInstance3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use terrain_core::field::{Blend, Form, Stamp};
use terrain_core::math::in_reach;

use crate::resources::height_map::{HeightMap, take_texture};
use crate::resources::layers;
use crate::state::shapers::{Common, Draft, Shaper, Shaping};
use crate::state::terrain::Terrain;
use crate::state::terrain_link::TerrainRef;

/// Presses a [HeightMap] into a terrain. Move, turn and scale it like any node.
///
/// It is never written into the [HeightField], so moving or deleting it restores the ground. It lies
/// on top of the field's maps and noise, and under brush edits and paths.
///
/// ```gdscript
/// var volcano := TerrainStamp.new()
/// volcano.height_map = HeightMap.load_from_file("res://volcano.png")
/// volcano.size = Vector2(800, 800)
/// volcano.height_scale = 250.0
/// terrain.add_child(volcano)
/// ```
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct TerrainStamp {
    /// The terrain to shape. Without one it is the nearest ancestor, or else sibling.
    #[export]
    #[var(set)]
    terrain: TerrainRef,
    /// The shape. Its columns run along this node's X and its rows along Z. A texture may be given
    /// too, as for [member HeightMapLayer.height_map].
    #[export]
    #[var(set, hint = RESOURCE_TYPE, hint_string = "HeightMap,CompressedTexture2D")]
    height_map: Option<Gd<HeightMap>>,
    /// The map's extent in X and Z, centred on this node, before the node's scale.
    #[export]
    #[var(set, hint = LINK, hint_string = "suffix:m")]
    #[init(val = Vector2::splat(100.0))]
    size: Vector2,
    /// Metres for a map value of 1, before the node's scale in Y. Below zero it digs.
    #[export(range = (-500.0, 500.0, 0.001, or_greater, or_less))]
    #[var(set)]
    #[init(val = 30.0)]
    height_scale: f64,
    /// Added to every height of the map.
    #[export(range = (-500.0, 500.0, 0.001, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    height_offset: f64,

    #[export_group(name = "Blending")]
    /// A disabled stamp leaves the ground alone.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,
    /// How the map meets the ground. For Min, Max and Replace its heights count from this node's
    /// own. Add and Multiply ignore the node's height.
    #[export(enum = (Add, Multiply, Min, Max, Replace))]
    #[var(set)]
    blend_mode: i32,
    /// The part of the way from the map's edge to its centre over which it fades in.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.3)]
    edge_softness: f64,
    /// Where stamps overlap, one with a higher priority is applied later. Among equals, the higher
    /// node is.
    #[export]
    #[var(set)]
    priority: i64,

    #[init(val = Shaper::new(base.to_init_gd().instance_id()))]
    shaper: Shaper,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TerrainStamp {
    fn on_notification(&mut self, what: Node3DNotification) {
        if self.shaper.notice(what) {
            self.publish();
        }
    }

    fn on_set(&mut self, property: StringName, value: Variant) -> bool {
        take_texture(&property, &value, |map| self.set_height_map(Some(map)))
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        self.shaper.findings.warnings()
    }
}

#[godot_api]
impl TerrainStamp {
    #[func]
    fn set_terrain(&mut self, terrain: Option<Gd<MeshInstance3D>>) {
        self.terrain.set(terrain);
        self.publish();
    }

    #[func]
    fn set_height_map(&mut self, height_map: Option<Gd<HeightMap>>) {
        self.height_map = height_map;
        self.publish();
    }

    #[func]
    fn set_size(&mut self, size: Vector2) {
        self.size = size;
        self.publish();
    }

    #[func]
    fn set_height_scale(&mut self, height_scale: f64) {
        self.height_scale = height_scale;
        self.publish();
    }

    #[func]
    fn set_height_offset(&mut self, height_offset: f64) {
        self.height_offset = height_offset;
        self.publish();
    }

    #[func]
    fn set_enabled(&mut self, enabled: bool) {
        self.enabled = enabled;
        self.publish();
    }

    #[func]
    fn set_blend_mode(&mut self, blend_mode: i32) {
        self.blend_mode = blend_mode;
        self.publish();
    }

    #[func]
    fn set_edge_softness(&mut self, edge_softness: f64) {
        self.edge_softness = edge_softness;
        self.publish();
    }

    #[func]
    fn set_priority(&mut self, priority: i64) {
        self.priority = priority;
        self.publish();
    }
}

layers::blend_constants!(TerrainStamp);

impl TerrainStamp {
    /// Its terrain as last found, and its `size`.
    pub fn footprint(&mut self) -> Option<(Terrain, Vector2)> {
        let node = self.base().clone();
        Some((self.shaper.link.resolve(&node, &self.terrain)?, self.size))
    }
}

#[godot_dyn]
impl Shaping for TerrainStamp {
    fn publish(&mut self) {
        let map = self.height_map.clone();
        self.shaper.watch(map.as_ref(), "changed");
        let common = Common {
            terrain: &self.terrain,
            enabled: self.enabled,
            priority: self.priority,
        };
        self.shaper.publish(common, |placement, problems| {
            let place = placement.transform;
            let Some(raster) = map.as_ref().and_then(HeightMap::read).map(|it| it.raster) else {
                problems.add("height_map is empty. Give it a HeightMap.");
                return None;
            };
            let size = (self.size.to_array())
                .map(|side| problems.number("size", side.into(), 0.001..=1e7, 100.0));
            let half = DVec2::from(size) / 2.0;
            let square = DAffine2::from_cols(
                place.x_axis.xz() * half.x,
                place.z_axis.xz() * half.y,
                place.translation.xz(),
            );
            let blend = layers::blend(self.blend_mode, problems);
            let floor = match blend {
                Blend::Add | Blend::Multiply => 0.0,
                Blend::Min | Blend::Max | Blend::Replace => place.translation.y,
            };
            let stretch = place.y_axis.length().copysign(place.y_axis.y);
            let heights = [
                layers::height("height_scale", self.height_scale * stretch, problems),
                layers::height(
                    "height_offset",
                    self.height_offset * stretch + floor,
                    problems,
                ),
            ];
            let softness = problems.number("edge_softness", self.edge_softness, 0.0..=1.0, 0.3);
            let stamp = Stamp::new(raster, square, heights, blend, softness)
                .filter(|stamp| in_reach(stamp.area().min) && in_reach(stamp.area().max));
            if stamp.is_none() {
                problems.add("transform leaves it no area, or puts it beyond the field. Reset it.");
            }
            stamp.map(|it| Draft::Stamp(placement.feature(Form::Stamp(it)).into()))
        });
    }
}

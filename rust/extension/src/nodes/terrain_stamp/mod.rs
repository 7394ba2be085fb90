//! The `TerrainStamp` node.

mod normalizing;

use std::sync::Arc;

use glam::{DAffine2, DVec2, Vec3Swizzles};
use godot::classes::MeshInstance3D;
use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::field::{Blend, Form, Stamp};
use terrain_core::math::in_reach;

use crate::binding::convert::{pack_words, unpack_words};
use crate::resources::height_map::{HeightMap, take_texture};
use crate::resources::layers;
use crate::state::shapers::{Common, Draft, PathDraft, PathRecord, Shaper, Shaping};
use crate::state::terrain::Terrain;
use crate::state::terrain_link::TerrainRef;

/// Presses a [HeightMap] into a terrain, such as a mountain or a crater. With no map it makes a
/// level pad at its own height, for a building. Move, rotate and scale it like any node.
///
/// The stamp is never written into the [HeightField], so moving or deleting it restores the ground.
/// A stamp with a map is applied after the field's layers, and before brush edits, pads and paths.
/// A pad flattens the brush edits that were there before it, and you can still sculpt on top of it.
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
    /// The terrain to shape. If it is empty, the nearest [ClipmapTerrain] among this node's
    /// ancestors is used, or else one that is a sibling of this node or of an ancestor.
    #[export]
    #[var(set)]
    terrain: TerrainRef,
    /// The shape to press into the ground. Its columns run along this node's X axis and its rows
    /// along Z. You can also assign a texture, as for [member HeightMapLayer.height_map]. If it is
    /// empty, the stamp is a level pad.
    #[export]
    #[var(set, hint = RESOURCE_TYPE, hint_string = "HeightMap,CompressedTexture2D")]
    height_map: Option<Gd<HeightMap>>,
    /// The outline of the stamp, seen from above.
    #[export(enum = (Square, Round))]
    #[var(set)]
    shape: i32,
    /// The size of the stamp in X and Z, including its soft edge. It is centred on this node and
    /// multiplied by the node's scale.
    #[export]
    #[var(set, hint = LINK, hint_string = "suffix:m")]
    #[init(val = Vector2::splat(100.0))]
    size: Vector2,
    /// The height in metres of a map value of 1. It is multiplied by the node's scale in Y. A
    /// negative value digs.
    #[export(range = (-500.0, 500.0, 0.001, or_greater, or_less))]
    #[var(set)]
    #[init(val = 30.0)]
    height_scale: f64,
    /// Added to every height of the map, or to that of the pad.
    #[export(range = (-500.0, 500.0, 0.001, or_greater, or_less, suffix = "m"))]
    #[var(set)]
    height_offset: f64,
    /// Treats the map's lowest value as 0 and its highest as 1, so that the stamp starts at the
    /// ground and is [member height_scale] tall. It turns on by itself for a map whose values are
    /// in metres, unless a script sets [member height_scale].
    #[export]
    #[var(get, set)]
    normalize_map: PhantomVar<bool>,

    #[export_group(name = "Blending")]
    /// A disabled stamp leaves the ground alone.
    #[export]
    #[var(set)]
    #[init(val = true)]
    enabled: bool,
    /// How the map is combined with the ground. For Min, Max and Replace, its heights are measured
    /// from this node's height. Add and Multiply ignore the node's height. A pad only lowers the
    /// ground with Min and only raises it with Max, and does both in the other modes.
    #[export(enum = (Add, Multiply, Min, Max, Replace))]
    #[var(set)]
    blend_mode: i32,
    /// The width of the fade at the edge, as a fraction of the distance from the edge to the
    /// centre.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    #[init(val = 0.3)]
    edge_softness: f64,
    /// Where stamps overlap, the one with the higher priority is applied later. With equal
    /// priorities, the node with the higher position is applied later. Pads are applied after all
    /// stamps that have a map.
    #[export]
    #[var(set)]
    priority: i64,

    /// Identifies a pad to the brush edits that were made on it. Not for scripts.
    #[var(get = stored_names, set = restore_names, usage_flags = [STORAGE, INTERNAL])]
    _names: PhantomVar<PackedInt64Array>,

    /// `None` leaves `normalize_map` to the map.
    normalizing: Option<bool>,
    has_own_scale: bool,
    has_had_metres: bool,
    has_entered: bool,
    record: Arc<Mutex<PathRecord>>,
    #[init(val = Shaper::new(base.to_init_gd().instance_id()))]
    shaper: Shaper,
    base: Base<Node3D>,
}

#[godot_api]
impl INode3D for TerrainStamp {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => self.keep_stored_relief(),
            Node3DNotification::EXTENSION_RELOADED => self.has_entered = true,
            Node3DNotification::EXIT_TREE => {
                self.record.lock().naming.release(self.base().instance_id())
            }
            _ => {}
        }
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
    /// The stamp fills the whole rectangle of its [member size].
    #[constant]
    const SHAPE_SQUARE: i32 = 0;
    /// The stamp fills the circle or the ellipse that fits into its [member size].
    #[constant]
    const SHAPE_ROUND: i32 = 1;

    #[func]
    fn set_terrain(&mut self, terrain: Option<Gd<MeshInstance3D>>) {
        self.terrain.set(terrain);
        self.publish();
    }

    #[func]
    fn set_height_map(&mut self, height_map: Option<Gd<HeightMap>>) {
        self.take_map(height_map);
        self.publish();
    }

    #[func]
    fn set_shape(&mut self, shape: i32) {
        self.shape = shape;
        self.publish();
    }

    #[func]
    fn get_normalize_map(&self) -> bool {
        self.normalizes()
    }

    #[func]
    fn set_normalize_map(&mut self, normalize_map: bool) {
        self.normalizing = Some(normalize_map);
        self.publish();
    }

    #[func]
    fn set_size(&mut self, size: Vector2) {
        self.size = size;
        self.publish();
    }

    #[func]
    fn set_height_scale(&mut self, height_scale: f64) {
        (self.height_scale, self.has_own_scale) = (height_scale, true);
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

    #[func(rename = _get_names)]
    fn stored_names(&self) -> PackedInt64Array {
        pack_words(self.record.lock().naming.words())
    }

    #[func(rename = _set_names)]
    fn restore_names(&mut self, stored: PackedInt64Array) {
        let node = self.base().instance_id();
        self.record
            .lock()
            .naming
            .set_words(unpack_words(&stored), node);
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

    pub fn is_round(&self) -> bool {
        self.shape == Self::SHAPE_ROUND
    }
}

#[godot_dyn]
impl Shaping for TerrainStamp {
    fn publish(&mut self) {
        let (map, normalizes) = (self.height_map.clone(), self.normalizes());
        self.shaper.watch(map.as_ref(), "changed");
        let common = Common {
            terrain: &self.terrain,
            enabled: self.enabled,
            priority: self.priority,
        };
        self.shaper.publish(common, |placement, problems| {
            let place = placement.transform;
            let raster = map.as_ref().and_then(HeightMap::read).map(|it| it.raster);
            if raster.is_none() && map.is_some() {
                problems.add("height_map has no samples. Give it some, or clear it to make a pad.");
                return None;
            }
            let size = (self.size.to_array())
                .map(|side| problems.number("size", side.into(), 0.001..=1e7, 100.0));
            let half = DVec2::from(size) / 2.0;
            let square = DAffine2::from_cols(
                place.x_axis.xz() * half.x,
                place.z_axis.xz() * half.y,
                place.translation.xz(),
            );
            let blend = match layers::blend(self.blend_mode, problems) {
                Blend::Add | Blend::Multiply if raster.is_none() => Blend::Replace,
                blend => blend,
            };
            let floor = match blend {
                Blend::Add | Blend::Multiply => 0.0,
                Blend::Min | Blend::Max | Blend::Replace => place.translation.y,
            };
            let stretch = place.y_axis.length().copysign(place.y_axis.y);
            let normal = raster.as_deref().filter(|_| normalizes);
            let [gain, lift] = normal.map_or([1.0, 0.0], normalizing::stretch_of);
            let scale = layers::height("height_scale", self.height_scale * stretch, problems);
            let offset = self.height_offset * stretch + floor;
            let offset = layers::height("height_offset", offset, problems);
            let heights = [scale * gain as f32, offset + scale * lift as f32];
            let softness = problems.number("edge_softness", self.edge_softness, 0.0..=1.0, 0.3);
            let is_round = problems.choice("shape", self.shape, &[false, true]);
            let stamp = match raster {
                Some(raster) => Stamp::new(raster, square, heights, blend, softness),
                None => Stamp::level(square, offset, blend, softness),
            };
            let stamp = stamp.filter(|it| in_reach(it.area().min) && in_reach(it.area().max));
            if stamp.is_none() {
                problems.add("transform leaves it no area, or puts it beyond the field. Reset it.");
            }
            let mut stamp = stamp?;
            stamp.is_round = is_round;
            Some(match map {
                Some(_) => Draft::Stamp(placement.feature(Form::Stamp(stamp)).into()),
                None => {
                    Draft::Path(PathDraft::of_pad(self.record.clone(), placement, stamp).into())
                }
            })
        });
    }
}

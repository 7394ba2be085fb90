//! Shows how far the selected stamp reaches.

use std::sync::Arc;

use godot::classes::{Control, EditorPlugin, IEditorPlugin};
use godot::prelude::*;
use terrain_core::field::Field;

use super::outline;
use crate::binding::settings::NodeRef;
use crate::nodes::terrain_stamp::TerrainStamp;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainStampEditorPlugin {
    stamp: NodeRef<TerrainStamp>,
    /// As the outline was last drawn.
    field: Option<Arc<Field>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for TerrainStampEditorPlugin {
    fn handles(&self, object: Gd<Object>) -> bool {
        object.try_cast::<TerrainStamp>().is_ok()
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        self.stamp.set(object.and_then(|it| it.try_cast().ok()));
        self.base().update_overlays();
    }

    fn process(&mut self, _delta: f64) {
        let stamp = self.stamp.get().filter(|stamp| stamp.is_inside_tree());
        let terrain = stamp.and_then(|mut stamp| stamp.bind_mut().footprint());
        let field = terrain.map(|(terrain, _)| terrain.ground().field);
        // The editor redraws the overlay when the camera moves, but not when the ground does.
        if std::mem::replace(&mut self.field, field) != self.field {
            self.base().update_overlays();
        }
    }

    fn forward_3d_draw_over_viewport(&mut self, overlay: Option<Gd<Control>>) {
        let stamp = self.stamp.get().filter(|stamp| stamp.is_inside_tree());
        let (Some(mut overlay), Some(mut stamp)) = (overlay, stamp) else {
            return;
        };
        let Some((terrain, size)) = stamp.bind_mut().footprint() else {
            return;
        };
        let (place, ground) = (stamp.get_global_transform(), terrain.ground().closed());
        let is_round = stamp.bind().is_round();
        outline::draw(&mut overlay, &ground, Color::ORANGE, |turn| {
            let way = Vector2::from_angle(turn * std::f32::consts::TAU);
            let reach = if is_round {
                1.0
            } else {
                way.x.abs().max(way.y.abs())
            };
            let edge = way / reach * size / 2.0;
            place * Vector3::new(edge.x, 0.0, edge.y)
        });
    }
}

//! Fitting a path's curve to the land.

use std::sync::Arc;

use glam::Vec3Swizzles;
use godot::classes::{EditorInterface, Path3D};
use godot::prelude::*;

use super::TerrainPath;
use crate::binding::convert::precise;
use crate::binding::deferred;

#[godot_api(secondary)]
impl TerrainPath {
    /// Moves each point of the curve up or down to the ground, as that would be without any path,
    /// and tilts its handles to the slope between its neighbours.
    #[func(gd_self)]
    fn snap_to_ground(mut this: Gd<Self>) {
        let node = this.clone().upcast::<Path3D>();
        let terrain = node.is_inside_tree().then(|| {
            let path = &mut *this.bind_mut();
            path.shaper.link.resolve(&node, &path.terrain)
        });
        let (Some(terrain), Some(mut curve)) = (terrain.flatten(), node.get_curve()) else {
            godot_error!(
                "TerrainPath.snap_to_ground: it needs a curve, and a terrain in the same scene tree."
            );
            return;
        };
        let mut ground = terrain.ground();
        let edits = &mut Arc::make_mut(&mut ground.field).edits;
        (edits.paths, edits.holes_closed) = (edits.paths.pads(), true);
        let (place, count) = (node.get_global_transform(), curve.get_point_count());
        let on_ground = |index| {
            let at = place * curve.get_point_position(index);
            let height = ground.world_height(ground.field.height(ground.to_field_xz(at)));
            Vector3::new(at.x, if height.is_nan() { at.y } else { height }, at.z)
        };
        let points: Vec<Vector3> = (0..count).map(on_ground).collect();
        let (back, closed) = (place.affine_inverse(), curve.is_closed());
        let point = |index: i32| match closed {
            true => points[index.rem_euclid(count) as usize],
            false => points[index.clamp(0, count - 1) as usize],
        };
        for index in 0..count {
            let run = precise(point(index + 1) - point(index - 1));
            let slope = run.xz() * run.y / run.xz().length_squared().max(1e-9);
            let tilted = |handle: Vector3| {
                let mut handle = place.basis * handle;
                handle.y = precise(handle).xz().dot(slope) as f32;
                back.basis * handle
            };
            let handles = [curve.get_point_in(index), curve.get_point_out(index)].map(tilted);
            curve.set_point_position(index, back * point(index));
            curve.set_point_in(index, handles[0]);
            curve.set_point_out(index, handles[1]);
        }
    }
}

impl TerrainPath {
    pub(super) fn snap_later(&mut self) {
        deferred::call(&self.to_gd(), |this| {
            let undo = EditorInterface::singleton().get_editor_undo_redo();
            if let (Some(mut undo), Some(curve)) = (undo, this.get_curve()) {
                let action = undo.create_action_ex("Snap Points to Ground");
                action.custom_context(&this).done();
                undo.force_fixed_history();
                undo.add_undo_property(&curve, "_data", &curve.get("_data"));
                Self::snap_to_ground(this);
                undo.add_do_property(&curve, "_data", &curve.get("_data"));
                undo.commit_action();
            }
        });
    }
}

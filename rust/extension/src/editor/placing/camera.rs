//! Brings the editor's cameras to the ground when a change of its layers has taken it from them.

use glam::DVec2;
use godot::classes::camera_3d::ProjectionType;
use godot::classes::{Camera3D, Control, EditorPlugin, IEditorPlugin};
use godot::prelude::*;
use terrain_core::stream::{Class, Client};

use super::floors;
use crate::platform::workers;
use crate::state::ground::Ground;
use crate::state::viewer::editor::viewports;

/// The least and the most metres above the ground that a camera is put.
const CLEARANCE: (f32, f32) = (20.0, 150.0);
/// A camera that was underground before, as in a cave, stays until the ground rises by this much.
const LARGE_RISE: f32 = 50.0;

#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct TerrainCameraPlugin {
    seen: Vec<(InstanceId, Ground)>,
    /// The job that samples the ground, which is slow where it is eroded. Beside it are the terrain
    /// and its ground before the change.
    sampling: Option<(Client<(), Vec<Sounding>>, InstanceId, Ground)>,
    base: Base<EditorPlugin>,
}

/// The ground's global height at a camera.
struct Sounding {
    camera: InstanceId,
    before: f32,
    after: f32,
    /// The highest ground near the camera.
    around: f32,
}

#[godot_api]
impl IEditorPlugin for TerrainCameraPlugin {
    fn process(&mut self, _delta: f64) {
        let terrains = floors::terrains();
        let now: Vec<_> = terrains.iter().map(|it| (it.id(), it.ground())).collect();
        for (id, old) in std::mem::replace(&mut self.seen, now.clone()) {
            if now
                .iter()
                .any(|(same, new)| *same == id && has_other_layers(new, &old))
            {
                let mut client = Client::new(&workers::streamer(), 1);
                client.want((), Class::Collision.ranked(0));
                let waiting = self.sampling.take().filter(|it| it.1 == id);
                self.sampling = Some((client, id, waiting.map_or(old, |it| it.2)));
            }
        }
        self.sampling.take_if(|(client, id, old)| {
            let Some((_, new)) = now.iter().find(|it| it.0 == *id) else {
                return true;
            };
            client.receive(|finished| finished.value.into_iter().for_each(bring));
            client.dispatch(|()| {
                let (old, new, places) = (old.clone(), new.clone(), places());
                move || Vec::from_iter(places.iter().map(|it| Sounding::of(*it, &old, &new)))
            });
            client.is_settled()
        });
    }

    fn exit_tree(&mut self) {
        (self.seen, self.sampling) = Default::default();
    }
}

fn has_other_layers(new: &Ground, old: &Ground) -> bool {
    let (new, old) = (&new.field, &old.field);
    !std::sync::Arc::ptr_eq(new, old)
        && new
            .layers
            .changes_since(&old.layers, new.cell_size)
            .is_some()
}

/// The camera of each view that is shown, and its [`eye`].
fn places() -> Vec<(InstanceId, Vector3)> {
    let shown = viewports().filter(|view| {
        let panel = view.get_parent().and_then(|it| it.get_parent());
        (panel.and_then(|it| it.try_cast::<Control>().ok())).is_some_and(|it| it.is_visible())
    });
    let cameras = shown.filter_map(|it| it.get_camera_3d());
    cameras.map(|it| (it.instance_id(), eye(&it))).collect()
}

/// The camera's position. The editor keeps an orthographic one half of its range from its focus.
fn eye(camera: &Camera3D) -> Vector3 {
    let ahead = match camera.get_projection() {
        ProjectionType::ORTHOGONAL => (camera.get_far() - camera.get_near()) / 2.0,
        _ => 0.0,
    };
    camera.to_global(Vector3::FORWARD * ahead)
}

impl Sounding {
    fn of((camera, at): (InstanceId, Vector3), old: &Ground, new: &Ground) -> Self {
        let height = |ground: &Ground, offset: DVec2| {
            ground.world_height(ground.field.closed_height(ground.to_field_xz(at) + offset))
        };
        let ring = [DVec2::ZERO, DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y];
        let ring = ring.map(|way| height(new, way * f64::from(CLEARANCE.0)));
        Self {
            camera,
            before: height(old, DVec2::ZERO),
            after: ring[0],
            around: ring.into_iter().fold(f32::MIN, f32::max),
        }
    }
}

fn bring(ground: Sounding) {
    let Ok(mut camera) = Gd::<Camera3D>::try_from_instance_id(ground.camera) else {
        return;
    };
    let (height, rise) = (eye(&camera).y, ground.after - ground.before);
    let (was_over, is_over) = (height - ground.before, height - ground.after);
    let is_buried = is_over < 0.0 && (was_over >= 0.0 || rise > LARGE_RISE);
    let is_left_behind = -rise > camera.get_far() / 2.0 && is_over > camera.get_far() / 2.0;
    let lift = if camera.get_projection() == ProjectionType::ORTHOGONAL {
        let reach = camera.get_size() / 2.0;
        (rise.abs() > reach && is_over.abs() > reach).then_some(-is_over)
    } else {
        let clearance = (rise.abs() / 4.0).clamp(CLEARANCE.0, CLEARANCE.1);
        (is_buried || is_left_behind).then_some(ground.around + clearance.max(was_over) - height)
    };
    if let Some(lift) = lift.filter(|it| it.is_finite()) {
        // The editor notices, and moves the point that it orbits.
        camera.global_translate(Vector3::UP * lift);
    }
}

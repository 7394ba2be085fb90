//! Whose surroundings are shown in detail.

mod camera;
pub mod editor;

use std::sync::{Arc, Weak};

use glam::DVec3;
use godot::classes::camera_3d::ProjectionType;
use godot::classes::{Camera3D, DisplayServer, Engine};
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::field::Field;
use terrain_core::orthographic::Orthographic;

use crate::binding::convert::precise;
use crate::state::ground::Ground;
pub use camera::{beside as cameras_beside, cameras_in, viewports};

pub struct Viewer {
    /// Where detail is finest.
    pub position: Vector3,
    /// What the camera shows, unless it has perspective.
    pub orthographic: Option<Orthographic>,
}

impl Viewer {
    /// At `target`, or else where the camera that draws the render `layers` of `node`'s world needs
    /// detail, or else at `node`. The editor passes over `target`.
    pub fn of(node: &Gd<Node3D>, layers: u32, target: Option<Gd<Node3D>>, ground: &Ground) -> Self {
        let camera = camera::of(node, layers);
        let orthographic = camera.as_ref().and_then(|it| orthographic(it, ground));
        let target = target.filter(|target| target.is_inside_tree() && !is_edited(node));
        let position = match (target, &orthographic) {
            (None, Some(view)) => ground.to_world(focus(view, &ground.field)),
            (target, _) => {
                let viewer = target.or(camera.map(Gd::upcast));
                let mut viewer = viewer.unwrap_or_else(|| node.clone());
                viewer.get_global_transform_interpolated().origin
            }
        };
        Self {
            position,
            orthographic,
        }
    }
}

fn orthographic(camera: &Gd<Camera3D>, ground: &Ground) -> Option<Orthographic> {
    if camera.get_projection() != ProjectionType::ORTHOGONAL {
        return None;
    }
    let (place, projection) = (
        camera.get_camera_transform(),
        camera.get_camera_projection(),
    );
    let (back, near) = (precise(place.basis.col_c()), f64::from(camera.get_near()));
    let up = precise(place.basis.col_b() / projection.cols[1].y);
    let view = Orthographic {
        start: ground.to_field(place.origin) - back * near,
        right: precise(place.basis.col_a() / projection.cols[0].x),
        up,
        forward: back * (near - f64::from(camera.get_far())),
        pixel: 2.0 * up.length() / f64::from(camera::pixels(&camera.get_viewport()?).y.max(1)),
    };
    // A viewport with no size has no projection.
    (view.start.is_finite() && view.radius().is_finite()).then_some(view)
}

/// Remembered, as a terrain and its scatters all ask, in every frame.
fn focus(view: &Orthographic, field: &Arc<Field>) -> DVec3 {
    static LAST: Mutex<Option<(Orthographic, Weak<Field>, DVec3)>> = Mutex::new(None);
    let mut last = LAST.lock();
    last.take_if(|(seen, of, _)| seen != view || of.as_ptr() != Arc::as_ptr(field));
    let found = last.get_or_insert_with(|| (*view, Arc::downgrade(field), view.focus(field)));
    found.2
}

/// Whether `node` is in the scene that the editor shows, where nothing plays.
pub fn is_edited(node: &Node) -> bool {
    Engine::singleton().is_editor_hint() && node.is_part_of_edited_scene()
}

/// True on a server, where nothing needs to be drawn.
pub fn is_headless() -> bool {
    DisplayServer::singleton().get_name() == "headless"
}

//! The cameras that may draw a terrain in this frame.

use godot::classes::camera_3d::ProjectionType;
use godot::classes::{Camera3D, MeshInstance3D};
use godot::prelude::*;
use terrain_core::clipmap::Eye;

use crate::binding::convert::plain;
use crate::state::viewer;

pub struct Views {
    /// `None` where shadow maps may reach any distance: an orthographic camera's have no limit, and
    /// the editor previews cameras without making them current.
    pub eyes: Option<Vec<Eye>>,
    /// Whether any of the cameras is orthographic.
    pub is_orthographic: bool,
    /// The greatest `mesh_lod_threshold` of their viewports, in pixels.
    pub lod_threshold: f32,
}

impl Views {
    pub fn of(terrain: &Gd<MeshInstance3D>) -> Self {
        let node = terrain.clone().upcast();
        let cameras = viewer::cameras_in(&node);
        let cameras =
            Vec::from_iter(cameras.filter(|it| it.get_cull_mask() & terrain.get_layer_mask() != 0));
        let viewports = cameras.iter().filter_map(|it| it.get_viewport());
        let eyes = cameras.iter().map(eye).collect::<Option<Vec<_>>>();
        Self {
            is_orthographic: eyes.is_none(),
            eyes: eyes.filter(|it| !it.is_empty() && !viewer::is_edited(terrain)),
            lod_threshold: viewports
                .map(|it| it.get_mesh_lod_threshold())
                .fold(0.0, f32::max),
        }
    }
}

fn eye(camera: &Gd<Camera3D>) -> Option<Eye> {
    let (place, [x, y, z, _]) = (
        camera.get_camera_transform(),
        camera.get_camera_projection().cols,
    );
    let corner = Vector3::new((1.0 + z.x.abs()) / x.x, (1.0 + z.y.abs()) / y.y, 1.0);
    (camera.get_projection() != ProjectionType::ORTHOGONAL && corner.is_finite()).then(|| Eye {
        position: plain(place.origin),
        forward: -plain(place.basis.col_c()),
        corner_cosine: corner.length().recip(),
    })
}

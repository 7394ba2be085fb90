//! A `NavigationRegion3D` that lies on a field, and whether its map has caught up with it.
//!
//! After a change the server rebuilds the region and then the map, both in the background, and
//! tells only that each has a new version.

use glam::DVec3;
use godot::classes::node::PhysicsInterpolationMode;
use godot::classes::{NavigationMesh, NavigationRegion3D, NavigationServer3D};
use godot::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Awaiting {
    /// The server overlooks a change that comes during a rebuild, so that must be sent `again`.
    Region {
        again: bool,
    },
    Map,
    Nothing,
}

pub struct Region {
    pub node: Gd<NavigationRegion3D>,
    server: Gd<NavigationServer3D>,
    /// The position and the layers that the server has been given.
    sent: Option<(Vector3, u32)>,
    /// A vertex of the mesh.
    landmark: Option<Vector3>,
    awaiting: Awaiting,
    /// The iteration ids of the region and the map at the last look.
    versions: [u32; 2],
    /// The field's origin as the map has it, and as it will have it.
    mapped_origin: Option<DVec3>,
    origin: Option<DVec3>,
}

impl Region {
    /// The caller must add its node to the tree next.
    pub fn new(server: Gd<NavigationServer3D>) -> Self {
        let mut node = NavigationRegion3D::new_alloc();
        node.set_as_top_level(true);
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        Self {
            versions: [server.region_get_iteration_id(node.get_rid()), 0],
            node,
            server,
            sent: None,
            landmark: None,
            awaiting: Awaiting::Region { again: false },
            mapped_origin: None,
            origin: None,
        }
    }

    /// Puts the mesh, or a `new_mesh`, where it belongs while the field's origin is at `origin`.
    pub fn show(
        &mut self,
        new_mesh: Option<Gd<NavigationMesh>>,
        at: Vector3,
        origin: DVec3,
        layers: u32,
    ) {
        self.origin = Some(origin);
        let transform = Transform3D::new(Basis::IDENTITY, at);
        if self.node.get_transform() != transform {
            self.node.set_transform(transform);
        }
        if self.sent.replace((at, layers)) == Some((at, layers)) && new_mesh.is_none() {
            if self.is_settled() {
                self.mapped_origin = self.origin;
            }
            return;
        }
        if let Some(mesh) = new_mesh {
            self.landmark = (mesh.get_polygon_count() > 0)
                .then(|| mesh.get_vertices()[mesh.get_polygon(0)[0] as usize]);
            self.node.set_navigation_mesh(&mesh);
        }
        self.node.set_navigation_layers(layers);
        // The node would tell the server a tick later, leaving a new mesh in the old place.
        (self.server).region_set_transform(self.node.get_rid(), transform);
        let again = matches!(self.awaiting, Awaiting::Region { .. });
        self.awaiting = Awaiting::Region { again };
    }

    /// True once for each change, when path queries have come to see it. Call it before `show`.
    pub fn has_just_arrived(&mut self) -> bool {
        let versions = [
            self.server.region_get_iteration_id(self.node.get_rid()),
            (self.server).map_get_iteration_id(self.node.get_navigation_map()),
        ];
        let [region, map] = std::mem::replace(&mut self.versions, versions);
        match self.awaiting {
            Awaiting::Region { again: true } if versions[0] != region => {
                let mesh = self.node.get_navigation_mesh();
                (self.server).region_set_navigation_mesh(self.node.get_rid(), mesh.as_ref());
                self.awaiting = Awaiting::Region { again: false };
            }
            Awaiting::Region { .. } if versions[0] != region => self.awaiting = Awaiting::Map,
            _ => {}
        }
        let arrived = self.awaiting == Awaiting::Map && versions[1] != map && self.has_landmark();
        if arrived {
            (self.awaiting, self.mapped_origin) = (Awaiting::Nothing, self.origin);
        }
        arrived && self.origin.is_some()
    }

    pub fn is_settled(&self) -> bool {
        self.awaiting == Awaiting::Nothing
    }

    pub fn is_in_place(&self) -> bool {
        self.origin.is_some() && self.mapped_origin == self.origin
    }

    /// Whether the map has this mesh. A new version of the map may still be an older one that was
    /// on its way.
    fn has_landmark(&self) -> bool {
        let Some((landmark, (position, _))) = self.landmark.zip(self.sent) else {
            return true;
        };
        let point = position + landmark;
        let nearest = (self.server).map_get_closest_point(self.node.get_navigation_map(), point);
        nearest.distance_to(point) <= 0.05 + 1e-6 * point.length()
    }
}

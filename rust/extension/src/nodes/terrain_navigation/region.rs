//! A `NavigationRegion3D` that lies on a field, and whether its map has caught up with it.
//!
//! After a change the server rebuilds the region and then the map, both in the background, and
//! tells only that each has a new version.

use glam::DVec3;
use godot::classes::node::PhysicsInterpolationMode;
use godot::prelude::*;

use crate::servers::navigation::instantiate;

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
    pub node: Gd<Node3D>,
    server: Gd<Object>,
    /// The position and the layers that the server has been given.
    sent: Option<(Vector3, u32)>,
    /// A vertex of the mesh.
    landmark: Option<Vector3>,
    awaiting: Awaiting,
    /// Those of the region and the map at the last look.
    versions: [i64; 2],
    /// The field's origin as the map has it, and as it will have it.
    mapped_origin: Option<DVec3>,
    origin: Option<DVec3>,
}

impl Region {
    /// Its node must enter the tree next.
    pub fn new(server: Gd<Object>) -> Self {
        let mut node: Gd<Node3D> = instantiate("NavigationRegion3D");
        node.set_as_top_level(true);
        node.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        let mut region = Self {
            node,
            server,
            sent: None,
            landmark: None,
            awaiting: Awaiting::Region { again: false },
            versions: [0; 2],
            mapped_origin: None,
            origin: None,
        };
        region.versions[0] = region.version("get_rid", "region_get_iteration_id");
        region
    }

    /// Puts the mesh, or a `new_mesh`, where it belongs while the field's origin is at `origin`.
    pub fn show(&mut self, new_mesh: Option<Gd<Object>>, at: Vector3, origin: DVec3, layers: u32) {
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
        if let Some(mut mesh) = new_mesh {
            let vertices: PackedVector3Array = mesh.get("vertices").to();
            let is_empty = mesh.call("get_polygon_count", &[]).to::<i32>() == 0;
            self.landmark = (!is_empty).then(|| {
                let corners: PackedInt32Array = mesh.call("get_polygon", vslice![0]).to();
                vertices[corners[0] as usize]
            });
            self.node.set("navigation_mesh", &mesh.to_variant());
        }
        self.node.set("navigation_layers", &layers.to_variant());
        // The node would tell the server a tick later, leaving a new mesh in the old place.
        self.send("region_set_transform", transform.to_variant());
        let again = matches!(self.awaiting, Awaiting::Region { .. });
        self.awaiting = Awaiting::Region { again };
    }

    /// True once for each change, when path queries have come to see it. Call it before `show`.
    pub fn has_just_arrived(&mut self) -> bool {
        let versions = [
            self.version("get_rid", "region_get_iteration_id"),
            self.version("get_navigation_map", "map_get_iteration_id"),
        ];
        let [region, map] = std::mem::replace(&mut self.versions, versions);
        match self.awaiting {
            Awaiting::Region { again: true } if versions[0] != region => {
                self.send(
                    "region_set_navigation_mesh",
                    self.node.get("navigation_mesh"),
                );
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

    /// Tells the map that is awaited from an older one that was on its way.
    fn has_landmark(&mut self) -> bool {
        let Some((landmark, (position, _))) = self.landmark.zip(self.sent) else {
            return true;
        };
        let (map, point) = (
            self.node.call("get_navigation_map", &[]),
            position + landmark,
        );
        let nearest = self
            .server
            .call("map_get_closest_point", vslice![map, point]);
        nearest.to::<Vector3>().distance_to(point) <= 0.05 + 1e-6 * point.length()
    }

    fn send(&mut self, setter: &str, value: Variant) {
        self.server
            .call(setter, &[self.node.call("get_rid", &[]), value]);
    }

    fn version(&mut self, rid: &str, getter: &str) -> i64 {
        self.server.call(getter, &[self.node.call(rid, &[])]).to()
    }
}

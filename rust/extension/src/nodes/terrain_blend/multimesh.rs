//! Draws a MultiMesh with another mesh. The renderer has no override for one of its surfaces.

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::{ArrayMesh, GeometryInstance3D, MultiMesh, RenderingServer};
use godot::prelude::*;

use crate::servers::rid::rid_of;

/// Everything is put back when it is dropped.
pub struct MeshOverride {
    node: Gd<GeometryInstance3D>,
    original: Gd<MultiMesh>,
    mesh: Gd<ArrayMesh>,
    /// Where other nodes must keep the original as it is: a copy, and the buffer that it was given.
    copy: Option<(Gd<MultiMesh>, PackedFloat32Array)>,
}

impl MeshOverride {
    pub fn new(
        node: Gd<GeometryInstance3D>,
        original: Gd<MultiMesh>,
        mesh: Gd<ArrayMesh>,
        is_shared: bool,
    ) -> Self {
        let copy = is_shared.then(|| {
            let mut copy = MultiMesh::new_gd();
            copy.set_mesh(&mesh);
            RenderingServer::singleton().instance_set_base(node.get_instance(), copy.get_rid());
            (copy, PackedFloat32Array::new())
        });
        Self {
            node,
            original,
            mesh,
            copy,
        }
    }

    /// Catches up with the original, which signals no change.
    pub fn follow(&mut self) {
        let (original, mut server) = (&self.original, RenderingServer::singleton());
        let Some((copy, given)) = &mut self.copy else {
            // Another node of the same MultiMesh puts the mesh back when it leaves the blend.
            if server.multimesh_get_mesh(original.get_rid()) == rid_of(original.get_mesh().as_ref())
            {
                server.multimesh_set_mesh(original.get_rid(), self.mesh.get_rid());
            }
            return;
        };
        let layout = |it: &MultiMesh| {
            let extras = (it.is_using_colors(), it.is_using_custom_data());
            (it.get_instance_count(), it.get_transform_format(), extras)
        };
        let (count, format, (has_colors, has_custom_data)) = layout(original);
        if layout(copy) != layout(original) {
            copy.set_visible_instance_count(-1);
            copy.set_instance_count(0);
            copy.set_transform_format(format);
            copy.set_use_colors(has_colors);
            copy.set_use_custom_data(has_custom_data);
            copy.set_instance_count(count);
            given.clear();
        }
        if count > 0 {
            // After this read the renderer keeps the buffer on the CPU, so the next does not stall.
            match format {
                TransformFormat::TRANSFORM_3D => _ = original.get_instance_transform(0),
                _ => _ = original.get_instance_transform_2d(0),
            }
            let buffer = original.get_buffer();
            if buffer.as_slice() != given.as_slice() {
                copy.set_buffer(&buffer);
                *given = buffer;
            }
        }
        let visible = original.get_visible_instance_count().min(count);
        if copy.get_visible_instance_count() != visible {
            copy.set_visible_instance_count(visible);
        }
        if copy.get_custom_aabb() != original.get_custom_aabb() {
            copy.set_custom_aabb(original.get_custom_aabb());
        }
    }
}

impl Drop for MeshOverride {
    fn drop(&mut self) {
        let (original, mut server) = (&self.original, RenderingServer::singleton());
        if self.copy.is_none() {
            server.multimesh_set_mesh(original.get_rid(), rid_of(original.get_mesh().as_ref()));
        } else if self.node.is_instance_valid() {
            server.instance_set_base(self.node.get_instance(), self.node.get_base());
        }
    }
}

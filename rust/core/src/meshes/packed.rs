//! A patch in the bytes that Godot stores and draws. Godot would pack them on the main thread.

use glam::{Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::PatchMesh;

/// Vertices that make a worker's turn worthwhile.
const RUN: usize = 4096;

impl PatchMesh {
    /// The sizes in bytes of the vertex, attribute and index buffers.
    pub fn packed_sizes(&self) -> [usize; 3] {
        let count = self.vertices.len();
        let index_size = if self.has_short_indices() { 2 } else { 4 };
        [20 * count, 16 * count, index_size * self.indices.len()]
    }

    /// Fills buffers of [`Self::packed_sizes`] in version 2 of Godot's surface format, with a
    /// normal, a tangent and two equal UVs for each vertex. Runs on the current thread pool.
    pub fn pack(&self, [vertices, attributes, indices]: [&mut [u8]; 3]) {
        let (positions, frames) = vertices.split_at_mut(12 * self.vertices.len());
        fill(positions, |at| self.vertices[at].to_array());
        fill(frames, |at| frame(self.normals[at], self.tangents[at]));
        fill(attributes, |at| [self.uvs[at].to_array(); 2]);
        match self.has_short_indices() {
            true => fill(indices, |at| self.indices[at] as u16),
            false => fill(indices, |at| self.indices[at]),
        }
    }

    /// The lowest and the highest corner of the box around the vertices.
    pub fn extent(&self) -> [Vec3; 2] {
        let widen = |[min, max]: [Vec3; 2], at: &Vec3| [min.min(*at), max.max(*at)];
        self.vertices.iter().fold([Vec3::MAX, Vec3::MIN], widen)
    }

    fn has_short_indices(&self) -> bool {
        self.vertices.len() <= 1 << 16
    }
}

fn fill<T: bytemuck::Pod>(bytes: &mut [u8], value: impl Fn(usize) -> T + Sync) {
    let slots = bytes.par_chunks_exact_mut(size_of::<T>()).with_min_len(RUN);
    slots
        .enumerate()
        .for_each(|(at, slot)| slot.copy_from_slice(bytemuck::bytes_of(&value(at))));
}

/// The upper half of the tangent's second number stands for a binormal like that of a `PlaneMesh`.
fn frame(normal: Vec3, tangent: Vec3) -> [u16; 4] {
    let (normal, tangent) = (octahedral(normal), octahedral(tangent));
    let signed = tangent.y.max(1.0 / 32767.0) * 0.5 + 0.5;
    [normal.x, normal.y, tangent.x, signed].map(|part| (part * 65535.0) as u16)
}

/// A direction as a point of the unit square, with the half behind z = 0 folded to its corners.
fn octahedral(direction: Vec3) -> Vec2 {
    let on_diamond = direction.xy() / direction.abs().element_sum();
    let unfolded = match direction.z < 0.0 {
        true => (1.0 - on_diamond.yx().abs()).copysign(on_diamond),
        false => on_diamond,
    };
    unfolded * 0.5 + 0.5
}

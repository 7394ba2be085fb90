//! MultiMeshes, and the pool in which spare ones wait for another batch.

use godot::classes::RenderingServer;
use godot::classes::rendering_server::MultimeshTransformFormat;
use godot::prelude::*;
use terrain_core::scatter::{Batch, Format};

use super::design::Look;

/// Spare MultiMeshes that are kept, and the most numbers in them all. The engine holds each five times.
const MAX_SPARES: usize = 256;
const MAX_SPARE_FLOATS: usize = 2 << 20;

/// A batch whose buffer a worker has moved into the engine's form, which spares the main thread a copy.
pub struct Packed {
    pub batch: Batch,
    pub buffer: PackedFloat32Array,
}

// SAFETY: each value holds the only reference to its array, and arrays belong to no thread.
unsafe impl Send for Packed {}

impl Packed {
    pub fn new(mut batch: Batch) -> Self {
        Self {
            buffer: std::mem::take(&mut batch.buffer)[..].into(),
            batch,
        }
    }
}

/// A MultiMesh of a fixed size, and the instance that shows it.
pub struct Slot {
    pub multimesh: Rid,
    pub instance: Rid,
    pub format: Format,
    pub floats: usize,
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut server = RenderingServer::singleton();
        server.free_rid(self.instance);
        server.free_rid(self.multimesh);
    }
}

impl Slot {
    /// Up to twice the size, as padding a buffer is far quicker than making a MultiMesh.
    fn fits(&self, packed: &Packed) -> bool {
        let floats = packed.buffer.len();
        self.format == packed.batch.format && (floats..=2 * floats).contains(&self.floats)
    }

    fn new(packed: &Packed, scenario: Rid) -> Self {
        let (format, floats) = (packed.batch.format, packed.buffer.len());
        let mut server = RenderingServer::singleton();
        let (multimesh, count) = (server.multimesh_create(), floats / format.floats());
        server
            .multimesh_allocate_data_ex(
                multimesh,
                count as i32,
                MultimeshTransformFormat::TRANSFORM_3D,
            )
            .color_format(format == Format::Colored)
            .custom_data_format(format != Format::Plain)
            .done();
        // This makes the server keep a copy of the buffer. Without one, each change of mesh would
        // stall to read it back from the graphics card.
        if format != Format::Card {
            server.multimesh_instance_set_transform(multimesh, 0, Transform3D::IDENTITY);
        }
        let instance = server.instance_create2(multimesh, scenario);
        server.instance_set_visible(instance, false);
        Self {
            multimesh,
            instance,
            format,
            floats,
        }
    }

    /// The server wants a mesh even for a MultiMesh that is not shown yet.
    pub fn set_mesh(&self, look: &Look, level: usize) {
        RenderingServer::singleton()
            .multimesh_set_mesh(self.multimesh, look.levels[level].get_rid());
    }
}

#[derive(Default)]
pub struct Pool {
    spares: Vec<Slot>,
    floats: usize,
    /// Batches that spares have been made for.
    stocked: usize,
}

impl Pool {
    /// Makes spares during the first load. Travel needs nearly twice the MultiMeshes, and making
    /// one can take 1 ms.
    pub fn stock(&mut self, packed: &Packed, look: &Look, scenario: Rid) {
        if self.stocked < MAX_SPARES && self.floats + 2 * packed.buffer.len() <= MAX_SPARE_FLOATS {
            self.stocked += 1;
            for _ in 0..2 {
                let slot = Slot::new(packed, scenario);
                slot.set_mesh(look, 0);
                self.keep(slot);
            }
        }
    }

    pub fn end_stocking(&mut self) {
        self.stocked = MAX_SPARES;
    }

    pub fn clear(&mut self) {
        (self.spares, self.floats) = Default::default();
    }

    pub fn take(&mut self, packed: &Packed, scenario: Rid) -> Slot {
        let spares = self.spares.iter().enumerate().rev();
        let fitting = spares.filter(|(_, slot)| slot.fits(packed));
        match fitting.min_by_key(|(_, slot)| slot.floats) {
            Some((index, _)) => self.remove(index),
            None => Slot::new(packed, scenario),
        }
    }

    /// The slot must be hidden. A large one is freed instead.
    pub fn give(&mut self, slot: Slot) {
        if slot.floats <= MAX_SPARE_FLOATS / 64 {
            self.keep(slot);
        }
    }

    fn keep(&mut self, slot: Slot) {
        self.floats += slot.floats;
        self.spares.push(slot);
        while self.spares.len() > MAX_SPARES || self.floats > MAX_SPARE_FLOATS {
            self.remove(0);
        }
    }

    fn remove(&mut self, index: usize) -> Slot {
        self.floats -= self.spares[index].floats;
        self.spares.remove(index)
    }
}

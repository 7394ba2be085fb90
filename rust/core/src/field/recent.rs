//! Heights for a caller that asks about the same few places again and again, as a game does.

use std::sync::{Arc, Weak};

use glam::{DVec2, I64Vec2};

use super::Field;
use super::surface::Facet;
use crate::math::in_reach;

/// Vertices this many cells apart share an entry.
const SIDE: i64 = 64;

#[derive(Clone, Copy, Default)]
struct CachedHeight {
    vertex: I64Vec2,
    generation: u64,
    height: f32,
}

/// The vertices that were last sampled.
#[derive(Default)]
pub struct Recent {
    /// Weak, so that old maps are freed but no other field can get this address.
    field: Weak<Field>,
    /// Counts fields, so that an edit need not clear the entries.
    generation: u64,
    entries: Vec<CachedHeight>,
}

impl Recent {
    /// Exactly [`Field::height`].
    pub fn height(&mut self, field: &Arc<Field>, position: DVec2) -> f32 {
        if !in_reach(position) {
            return f32::NAN;
        }
        if self.field.as_ptr() != Arc::as_ptr(field) {
            (self.field, self.generation) = (Arc::downgrade(field), self.generation + 1);
            self.entries
                .resize(SIDE.pow(2) as usize, CachedHeight::default());
        }
        let facet = Facet::under(position / field.cell_size);
        let (vertices, generation) = (facet.corners(), self.generation);
        let slots = vertices.map(|it| ((it.y & (SIDE - 1)) * SIDE + (it.x & (SIDE - 1))) as usize);
        let known = |(slot, vertex): (&usize, I64Vec2)| {
            let entry = &self.entries[*slot];
            entry.generation == generation && entry.vertex == vertex
        };
        if slots.iter().zip(vertices).all(known) {
            return facet.height(slots.map(|slot| self.entries[slot].height));
        }
        let (places, mut heights) = (vertices.map(|it| field.position(it)), [0.0; 3]);
        field.sample_solid(&places.map(|it| it.x), &places.map(|it| it.y), &mut heights);
        for ((slot, vertex), height) in slots.into_iter().zip(vertices).zip(heights) {
            self.entries[slot] = CachedHeight {
                vertex,
                generation,
                height,
            };
        }
        facet.height(heights)
    }
}

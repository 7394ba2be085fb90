//! Keeps a new scatter out of the very places of another.

use godot::classes::{EditorInterface, Engine};
use godot::prelude::*;
use terrain_core::math::mix_bits;

use super::TerrainScatter;
use crate::binding::deferred;
use crate::state::scatters;

#[derive(Default)]
pub struct Seeding {
    /// The frame in which the scatter became ready, and its density then.
    ready: Option<(u64, f64)>,
    /// The seed that it has taken for every other density.
    taken: Option<i64>,
}

impl TerrainScatter {
    /// Call when it is ready. A game replaces only the default seed of a twin, so no other
    /// scatter's places depend on which scatters a peer has.
    pub(super) fn part_from_twins(&mut self) {
        self.seeding.ready = Some((Engine::singleton().get_process_frames(), self.density));
        if self.seed == 0 {
            self.take_free_seed(false);
        }
        // The editor gives a new, duplicated or pasted node its owner later.
        if Engine::singleton().is_editor_hint() && self.base().get_owner().is_none() {
            deferred::call(&self.to_gd(), |mut this| {
                let root = EditorInterface::singleton().get_edited_scene_root();
                if root.is_some() && this.get_owner() == root && this.is_inside_tree() {
                    // A new one has yet to be given its density.
                    let is_new = this.bind().seed == 0;
                    this.bind_mut().take_free_seed(is_new);
                }
            });
        }
    }

    /// Call when its density has changed. A script may set that just after `add_child`. A later
    /// change, as by a graphics option, must find the same plants again when it is undone.
    pub(super) fn part_from_new_twins(&mut self) {
        let Some((frame, first_density)) = self.seeding.ready else {
            return;
        };
        if self.seed != 0 && Some(self.seed) != self.seeding.taken {
            return;
        }
        let is_new = frame == Engine::singleton().get_process_frames();
        if self.density == first_density {
            self.seed = 0;
        } else if let Some(taken) = self.seeding.taken {
            self.seed = taken;
        } else if is_new && self.density > 0.0 && self.base().is_inside_tree() {
            self.take_free_seed(false);
            self.seeding.taken = Some(self.seed).filter(|&it| it != 0);
        }
    }

    fn take_free_seed(&mut self, at_any_density: bool) {
        let Some(terrain) = self.find_terrain() else {
            return;
        };
        let id = self.base().instance_id();
        let others: Vec<_> = (scatters::growing_on(terrain.id()).into_iter())
            .filter(|it| it.instance_id() != id && !it.is_queued_for_deletion())
            .flat_map(Gd::try_cast::<Self>)
            .map(|it| (it.bind().seed, it.bind().density as f32))
            .collect();
        let is_twin = |&(seed, density): &(i64, f32)| {
            seed == self.seed && (at_any_density || density == self.density as f32)
        };
        if others.iter().any(is_twin) {
            // Far from the small numbers that people type.
            let mut seeds = (1..).map(|turn| 100_000 + (mix_bits(turn) % 900_000) as i64);
            let free = seeds.find(|&seed| others.iter().all(|it| it.0 != seed));
            self.seed = free.unwrap_or(self.seed);
        }
        scatters::enter(id, terrain.id());
    }
}

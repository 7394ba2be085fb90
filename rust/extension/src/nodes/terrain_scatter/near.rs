//! The batches that are gathered around the viewers, and their successors.

use std::sync::Arc;

use glam::DVec3;
use godot::classes::Engine;
use godot::prelude::*;
use rustc_hash::FxHashSet;
use terrain_core::math::Area;
use terrain_core::orthographic::Spread;
use terrain_core::scatter::{Chunks, Form, Near, Rules};
use terrain_core::stream::{Backlog, Class, Client, Share};

use super::design::Look;
use super::multimesh::Drawn;
use super::pool::{Packed, Pool};
use crate::platform::workers;
use crate::state::ground::Ground;

/// How far a viewer may go before the batches are wrong, as a share of their reach. The next ones
/// are made when the viewer is half way.
const MARGIN: f64 = 0.06;
/// A MultiMesh has the motion vectors of what it held before, for this many frames.
const SETTLING_FRAMES: u64 = 2;

struct Arrival {
    near: Near,
    waiting: Vec<Packed>,
    ready: Vec<Drawn>,
    /// The frame in which the last batch was made ready.
    frame: u64,
}

pub struct NearBatches {
    client: Client<(), (Near, Vec<Packed>)>,
    uploads: Share,
    /// What was last asked for, and the ground that it reads.
    asked: Option<(Near, Option<Spread>, Vec<Area>)>,
    arrival: Option<Arrival>,
    pub shown: Option<Near>,
    pub batches: Vec<Drawn>,
}

impl NearBatches {
    pub fn new() -> Self {
        let streamer = workers::streamer();
        let mut client = Client::new(&streamer, 1);
        // Ahead of all chunks.
        client.want((), Class::Resources.ranked(0));
        Self {
            client,
            uploads: Share::new(&streamer),
            asked: None,
            arrival: None,
            shown: None,
            batches: Vec::new(),
        }
    }

    pub fn is_settled(&self) -> bool {
        self.client.is_settled() && self.arrival.is_none()
    }

    pub fn invalidate(&mut self, dirty: Area) {
        if self
            .asked
            .iter()
            .flat_map(|it| &it.2)
            .any(|it| it.overlaps(dirty))
        {
            self.client.outdate(());
        }
    }

    /// Also those that are not shown yet.
    pub fn all(&mut self) -> impl Iterator<Item = &mut Drawn> {
        self.batches
            .iter_mut()
            .chain(self.arrival.iter_mut().flat_map(|it| &mut it.ready))
    }

    pub fn ask(
        &mut self,
        viewers: &[DVec3],
        left_out: &FxHashSet<i64>,
        grid: &Chunks,
        forms: &Arc<[Form]>,
        (rules, ground): (&Arc<Rules>, &Ground),
    ) {
        let margin = MARGIN * f64::from(Near::reach(forms).unwrap_or(0.0));
        let will_do = |(near, spread, _): &(Near, _, _)| {
            let is_near = |(then, now): (&DVec3, &DVec3)| then.distance(*now) <= margin / 2.0;
            (near.viewers.len(), *spread, &near.left_out) == (viewers.len(), grid.spread, left_out)
                && near.viewers.iter().zip(viewers).all(is_near)
        };
        if !self.asked.as_ref().is_some_and(will_do) {
            self.client.outdate(());
        }
        if self.arrival.is_some() {
            return;
        }
        self.client.dispatch(|()| {
            let near = Near {
                viewers: viewers.to_vec(),
                margin,
                left_out: left_out.clone(),
            };
            self.asked = Some((near.clone(), grid.spread, near.areas(grid, forms)));
            let (grid, forms, rules, field) = (
                grid.clone(),
                forms.clone(),
                rules.clone(),
                ground.field.clone(),
            );
            move || {
                let batches = near.fill(&grid, &rules, &field, &forms);
                (near, batches.into_iter().map(Packed::new).collect())
            }
        });
    }

    /// True when new batches have taken the place of the old, all in one frame.
    pub fn receive(&mut self, looks: &[Look], scenario: Rid, pool: &mut Pool) -> bool {
        let frame = Engine::singleton().get_process_frames();
        if let Some((near, waiting)) = self.client.take().map(|it| it.value) {
            self.arrival = Some(Arrival {
                near,
                waiting,
                ready: Vec::new(),
                frame,
            });
        }
        let Some(arrival) = &mut self.arrival else {
            return false;
        };
        // All of them are due within a few frames.
        let backlog = |count: usize| {
            if self.shown.is_some() {
                Backlog::Steps(16 * count)
            } else {
                Backlog::Loading
            }
        };
        while !arrival.waiting.is_empty() && self.uploads.allows(backlog(arrival.waiting.len())) {
            let _timer = self.uploads.timer();
            arrival.ready.extend(
                arrival
                    .waiting
                    .pop()
                    .map(|it| Drawn::new(it, looks, scenario, pool)),
            );
            arrival.frame = frame;
        }
        let is_due =
            |it: &mut Arrival| it.waiting.is_empty() && frame >= it.frame + SETTLING_FRAMES;
        let Some(arrival) = self.arrival.take_if(is_due) else {
            return false;
        };
        std::mem::replace(&mut self.batches, arrival.ready)
            .into_iter()
            .for_each(|it| it.return_to(pool));
        self.shown = Some(arrival.near);
        true
    }
}

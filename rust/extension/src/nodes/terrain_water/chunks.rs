//! The rivers and lakes around the viewer, in squares that workers make.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use rustc_hash::FxHashMap;
use terrain_core::field::Field;
use terrain_core::math::{Area, Span};
use terrain_core::meshes::WaterMesh;
use terrain_core::stream::{Class, Client};

use super::instance::instance_of;
use crate::platform::workers;
use crate::servers::instance::{Instance, Setting};
use crate::state::ground::Ground;

/// Rivers and lakes are drawn no farther, in metres. One pixel is wider than a river there.
const MAX_DISTANCE: f64 = 32_768.0;
/// Chunks this near the viewer have all their vertices, in metres.
const NEAR: f64 = 1024.0;

pub struct Chunks {
    /// Metres across one.
    side: f64,
    field: Arc<Field>,
    /// Those that are wanted, and those among them that are near.
    spans: [Span; 2],
    client: Client<I64Vec2, WaterMesh>,
    shown: FxHashMap<I64Vec2, Instance>,
}

impl Chunks {
    /// Few enough for their draw calls not to count.
    pub fn side_for(view_distance: f64) -> f64 {
        ((view_distance.min(MAX_DISTANCE) / 4.0) as u64)
            .clamp(1024, 4096)
            .next_power_of_two() as f64
    }

    pub fn new(side: f64, field: Arc<Field>) -> Self {
        Self {
            side,
            field,
            spans: [Span::EMPTY; 2],
            client: Client::new(&workers::streamer(), 64),
            shown: FxHashMap::default(),
        }
    }

    pub fn side(&self) -> f64 {
        self.side
    }

    pub fn is_settled(&self) -> bool {
        self.client.is_settled()
    }

    /// Whether asking for the water at a place would find its rivers made.
    pub fn is_ready_at(&self, place: DVec2) -> bool {
        self.client
            .is_current(Area::around(place, 0.0).squares(self.side).min)
    }

    pub fn follow(&mut self, ground: &Ground, viewer: DVec2, view_distance: f64, setting: Setting) {
        let side = self.side;
        let area = move |key: I64Vec2| Area {
            min: key.as_dvec2() * side,
            max: (key + 1).as_dvec2() * side,
        };
        if !Arc::ptr_eq(&self.field, &ground.field) {
            for change in ground.field.water_changes_since(&self.field) {
                self.client.invalidate(change, 0.0, |key| Some(area(key)));
            }
            self.field = ground.field.clone();
        }
        let spans = [view_distance.min(MAX_DISTANCE), NEAR]
            .map(|it| Area::around(viewer, it).squares(side));
        let ([wanted, near], old) = (spans, std::mem::replace(&mut self.spans, spans));
        if spans != old {
            for key in self.client.evict(|key| wanted.contains(key)) {
                self.shown.remove(&key);
            }
            for key in wanted.iter() {
                let distance = area(key).min.midpoint(area(key).max).distance(viewer);
                self.client
                    .want(key, Class::Resources.ranked(distance as u32));
                if near.contains(key) != old[1].contains(key) {
                    self.client.outdate(key);
                }
            }
        }
        self.client.receive(|chunk| {
            // A far river is laid on the drawn ground, which may lie well above or below it.
            match chunk.value.triangles.indices.is_empty() {
                true => self.shown.remove(&chunk.key),
                false => self
                    .shown
                    .insert(chunk.key, instance_of(&chunk.value, 100.0)),
            };
        });
        self.client.dispatch(|key| {
            let field = ground.field.clone();
            move || WaterMesh::of_chunk(&field, area(key), !near.contains(key))
        });
        for (&key, instance) in &mut self.shown {
            instance.show(setting, ground.to_world_at(area(key).min, 0.0));
        }
    }
}

//! The ground's tiles, and their way into the node's body.

use godot::prelude::*;
use terrain_core::collision::{GroundTiles, TileFormat};
use terrain_core::math::Area;

use super::static_body::{Neighbours, Placement, StaticBody};
use crate::platform::workers;
use crate::state::ground::Ground;

pub struct Solid {
    ground: Ground,
    pub tiles: GroundTiles<InstanceId>,
    format: TileFormat,
    /// The body's tiles are of another grid.
    starts_anew: bool,
}

impl Solid {
    pub fn new(ground: Ground, format: TileFormat) -> Self {
        Self {
            tiles: GroundTiles::new(&workers::streamer(), ground.field.clone(), format),
            ground,
            format,
            starts_anew: true,
        }
    }

    pub fn ground(&self) -> &Ground {
        &self.ground
    }

    /// Takes on `ground`, whose heights or holes have changed in `changes`.
    pub fn follow(&mut self, ground: Ground, changes: &[Area]) {
        if ground.field.cell_size != self.ground.field.cell_size {
            *self = Self::new(ground, self.format);
            return;
        }
        self.tiles.follow(&ground.field, changes);
        self.ground = ground;
    }

    /// Gives the body what cannot wait. At the end of a tick it also does a share of the rest.
    pub fn commit(
        &mut self,
        body: &mut StaticBody,
        position: Vector3,
        ends_tick: bool,
        neighbours: &impl Neighbours,
    ) {
        let _timer = self.tiles.timer();
        let mut batch = self.tiles.urgent_batch();
        let trims = ends_tick && self.tiles.end_tick(&mut batch) && body.has_spare_slots();
        if std::mem::take(&mut self.starts_anew) {
            batch.remove.extend(body.tiles());
        }
        let placement = Placement::new(position, &self.ground);
        if trims || !batch.is_empty() || !body.is_at(placement) {
            body.apply(batch, placement, neighbours);
        }
    }
}

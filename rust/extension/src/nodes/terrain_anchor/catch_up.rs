//! Finds how far the ground under props has risen since their scene was saved.

use std::sync::Arc;

use godot::prelude::*;
use terrain_core::field::Field;
use terrain_core::stream::{Class, Client};

use super::record::Record;
use crate::platform::workers;

/// Metres. A text scene may round its numbers.
const LEAST_RISE: f64 = 0.001;

#[derive(Clone)]
pub struct Probe {
    pub prop: InstanceId,
    /// The prop's own position.
    pub placed: Vector3,
    pub record: Record,
    pub field: Arc<Field>,
}

pub type Rises = Vec<(Probe, f64)>;

pub struct CatchUp {
    pub probes: Arc<[Probe]>,
    /// Eroded ground is too slow to be sampled on the main thread.
    client: Option<Client<(), Rises>>,
}

impl CatchUp {
    pub fn new(probes: Arc<[Probe]>) -> Self {
        let is_slow = probes.iter().any(|it| it.field.layers.has_erosion());
        let client = is_slow.then(|| {
            let mut client = Client::new(&workers::streamer(), 1);
            client.want((), Class::Resources.ranked(0));
            client
        });
        Self { probes, client }
    }

    /// `None` until it has finished.
    pub fn advance(&mut self) -> Option<Rises> {
        let Some(client) = &mut self.client else {
            return Some(measure(&self.probes));
        };
        client.dispatch(|()| {
            let probes = self.probes.clone();
            move || measure(&probes)
        });
        client.take().map(|it| it.value)
    }
}

fn measure(probes: &[Probe]) -> Rises {
    let rise = |probe: &Probe| {
        let ground = probe.field.closed_height(probe.record.xz());
        let rise = f64::from(ground) - f64::from(probe.record.ground);
        (rise.is_finite() && rise.abs() > LEAST_RISE).then(|| (probe.clone(), rise))
    };
    probes.iter().filter_map(rise).collect()
}

//! A path as its node last was. Its course is worked out only when the ground is next asked for.

use std::sync::Arc;

use glam::DVec3;
use godot::classes::Curve3D;
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::field::{Feature, Form, Path, PathError, Profile};

use super::Placement;
use super::naming::{Holders, Naming, Surroundings};
use crate::binding::convert::precise;
use crate::state::layer_choice::LayerChoice;
use crate::state::terrain::TerrainState;

/// What the node and its drafts both change.
#[derive(Default)]
pub struct PathRecord {
    pub layer: LayerChoice,
    pub naming: Naming,
}

pub struct PathDraft {
    record: Arc<Mutex<PathRecord>>,
    placement: Placement,
    /// Without its ground layer.
    profile: Profile,
    /// For each point of the curve: the handle in, the handle out and the position. The engine's
    /// baked points may differ from one machine to the next.
    points: Vec<[Vector3; 3]>,
    is_closed: bool,
}

impl PathDraft {
    pub fn new(
        record: Arc<Mutex<PathRecord>>,
        placement: Placement,
        profile: Profile,
        curve: &Gd<Curve3D>,
    ) -> Self {
        // As scenes store them, in one call: a script that adds points comes here after each.
        let points: PackedVector3Array = curve.get("_data").to::<VarDictionary>().at("points").to();
        Self {
            record,
            placement,
            profile,
            points: points.as_slice().as_chunks().0.to_vec(),
            is_closed: curve.is_closed(),
        }
    }

    fn spans(&self) -> Vec<[DVec3; 4]> {
        let count = self.points.len();
        let span = |from: usize| {
            let [[_, out, start], [into, _, end]] =
                [from, (from + 1) % count].map(|it| self.points[it].map(precise));
            [start, start + out, end + into, end]
                .map(|it| self.placement.transform.transform_point3(it))
        };
        let closes = self.is_closed && count > 1;
        (0..count.saturating_sub(usize::from(!closes)))
            .map(span)
            .collect()
    }

    pub(super) fn make_room(&self, holders: &Holders) {
        let course = Path::course_of(&self.spans());
        self.record.lock().naming.make_room(course, holders);
    }

    pub(super) fn feature(
        &self,
        node: InstanceId,
        terrain: &TerrainState,
        surroundings: &Surroundings,
    ) -> Result<Option<Feature>, PathError> {
        let mut record = self.record.lock();
        record.layer.follow(terrain);
        let ground_layer = record.layer.valid_index();
        let mut path = match Path::new(
            &self.spans(),
            Profile {
                ground_layer,
                ..self.profile
            },
        ) {
            // Every curve is, while its first points are being placed.
            Err(PathError::TooShort) => return Ok(None),
            path => path?,
        };
        record.naming.name(&mut path, node, surroundings);
        Ok(Some(self.placement.feature(Form::Path(path))))
    }
}

//! A path or a pad as its node last was. Its course is worked out only when the ground is next asked for.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use godot::classes::Curve3D;
use godot::prelude::*;
use parking_lot::Mutex;
use terrain_core::field::{Feature, Form, Path, PathError, Profile, Stamp};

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
    shape: Shape,
}

enum Shape {
    Curve(Curve),
    Pad(Stamp),
}

struct Curve {
    /// Without its ground layer.
    profile: Profile,
    /// For each point: the handle in, the handle out and the position. The engine's baked points may
    /// differ from one machine to the next.
    points: Vec<[Vector3; 3]>,
    tilts: Vec<f32>,
    is_closed: bool,
    has_surface: bool,
}

impl Curve {
    fn spans(&self, transform: DAffine3) -> Vec<[DVec3; 4]> {
        let count = self.points.len();
        let span = |from: usize| {
            let [[_, out, start], [into, _, end]] =
                [from, (from + 1) % count].map(|it| self.points[it].map(precise));
            [start, start + out, end + into, end].map(|it| transform.transform_point3(it))
        };
        let closes = self.is_closed && count > 1;
        (0..count.saturating_sub(usize::from(!closes)))
            .map(span)
            .collect()
    }

    fn path(&self, transform: DAffine3, ground_layer: Option<u8>) -> Result<Path, PathError> {
        // A mirror swaps left and right.
        let turn = transform.matrix3.determinant().signum();
        let tilts = self.tilts.iter().chain(self.tilts.first());
        let tilts = Vec::from_iter(tilts.map(|&it| f64::from(it) * turn));
        let profile = Profile {
            ground_layer,
            ..self.profile
        };
        let mut path = Path::tilted(&self.spans(transform), &tilts, profile)?;
        path.has_surface = self.has_surface;
        Ok(path)
    }
}

impl PathDraft {
    pub fn of_curve(
        record: Arc<Mutex<PathRecord>>,
        placement: Placement,
        profile: Profile,
        curve: &Gd<Curve3D>,
        has_surface: bool,
    ) -> Self {
        // As scenes store them, in one call: a script that adds points comes here after each.
        let data: VarDictionary = curve.get("_data").to();
        let points: PackedVector3Array = data.at("points").to();
        let curve = Curve {
            profile,
            points: points.as_slice().as_chunks().0.to_vec(),
            tilts: data.at("tilts").to::<PackedFloat32Array>().to_vec(),
            is_closed: curve.is_closed(),
            has_surface,
        };
        Self {
            record,
            placement,
            shape: Shape::Curve(curve),
        }
    }

    pub fn of_pad(record: Arc<Mutex<PathRecord>>, placement: Placement, stamp: Stamp) -> Self {
        Self {
            record,
            placement,
            shape: Shape::Pad(stamp),
        }
    }

    pub(super) fn make_room(&self, holders: &Holders) {
        let course = match &self.shape {
            Shape::Curve(curve) => Path::course_of(&curve.spans(self.placement.transform)),
            Shape::Pad(stamp) => Path::course_of(&[stamp.corners()]),
        };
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
        let path = match &self.shape {
            Shape::Curve(curve) => curve.path(self.placement.transform, ground_layer),
            Shape::Pad(stamp) => Ok(Path::of_pad(stamp.clone())),
        };
        let mut path = match path {
            // Every curve is too short while its first points are being placed.
            Err(PathError::TooShort) => return Ok(None),
            path => path?,
        };
        record.naming.name(&mut path, node, surroundings);
        Ok(Some(self.placement.feature(Form::Path(path))))
    }
}

//! The roads that a new one must meet at their own height.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use rustc_hash::FxHashSet;

use crate::field::{Blend, Feature, Features, Form, Network, Path};
use crate::math::coordinates;

impl Features {
    /// `path` and those that are near it, fitted to one another.
    pub fn around(&self, path: Path) -> Self {
        let (mut network, mut seen) = (Network::default(), FxHashSet::default());
        for part in path.pieces().iter().flat_map(|&it| self.parts_near(it)) {
            if let Some(other) = part.feature.path()
                && seen.insert(Arc::as_ptr(&part.feature))
            {
                network.set(
                    seen.len(),
                    Some(Feature {
                        form: Form::Path(other.clone()),
                        ..*part.feature
                    }),
                );
            }
        }
        let (form, position) = (Form::Path(path), DVec3::ZERO);
        network.set(
            0,
            Some(Feature {
                form,
                priority: 0,
                position,
                arrival: u64::MAX,
            }),
        );
        network.fitted()
    }

    /// For each place within `margin` of a road's edge, the height of the nearest road as it was drawn.
    /// Those with a name among `passed` do not count.
    pub fn road_heights(&self, places: &[DVec2], margin: f64, passed: &[u64]) -> Vec<Option<f64>> {
        let (xs, zs) = coordinates(places.iter().copied());
        let mut nearest = vec![(margin, None); places.len()];
        self.each_path(&xs, &zs, |index, point, path, pieces| {
            let course = path.way().map(|it| &it.drawn);
            let road = course
                .filter(|it| it.profile.blend == Some(Blend::Replace) && !it.profile.is_bed());
            if let Some(road) = road.filter(|_| !passed.contains(&path.names[1]))
                && let Some(foot) = road.foot(pieces, point, margin)
                && foot.beyond < nearest[index].0
            {
                nearest[index] = (foot.beyond, Some(road.plane(foot, point, margin)));
            }
        });
        Vec::from_iter(nearest.into_iter().map(|it| it.1))
    }
}

impl Feature {
    /// The names of the paths on it whose heights it need not meet: its side roads, or for a river bed all.
    pub fn roads_not_met(&self) -> Vec<u64> {
        let Some(path) = self.path() else {
            return Vec::new();
        };
        let is_bed = path.way().is_some_and(|it| it.drawn.profile.is_bed());
        let passed = path.junctions().iter().filter(|it| is_bed || !it.gives_way);
        passed.map(|it| it.other).collect()
    }
}

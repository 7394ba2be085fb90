//! Places that count in cells of the finest level, as types apart from those in metres.

use glam::DVec2;

use super::spacing;
use crate::math::{Area, Span};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CellPoint(pub DVec2);

impl CellPoint {
    pub fn from_metres(position: DVec2, cell_size: f64) -> Self {
        Self(position / cell_size)
    }
}

/// A rectangle, edges included.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CellArea(pub Area);

impl CellArea {
    pub const EVERYWHERE: Self = Self(Area {
        min: DVec2::MIN,
        max: DVec2::MAX,
    });

    pub fn from_metres(area: Area, cell_size: f64) -> Self {
        Self(Area {
            min: area.min / cell_size,
            max: area.max / cell_size,
        })
    }

    /// What lies between the outermost `vertices` of a level.
    pub fn of_level(vertices: Span, level: usize) -> Self {
        let [min, max] = [vertices.min, vertices.max].map(|at| at.as_dvec2() * spacing(level));
        Self(Area { min, max })
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.0.overlaps(other.0)
    }

    pub fn covers(self, other: Self) -> bool {
        self.0.min.cmple(other.0.min).all() && self.0.max.cmpge(other.0.max).all()
    }
}

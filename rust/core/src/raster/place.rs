//! Where a georeferenced map lies, and which maps are tiles of one survey.

use glam::DVec2;

/// An unrotated grid in the coordinates of its survey, east and north, in whatever unit those have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    origin: DVec2,
    step: DVec2,
}

/// Files round their coordinates. Offsets this near to whole pixels are whole.
const ROUNDING: f64 = 0.02;

impl Place {
    /// `origin` is the middle of pixel 0,0. `step` is east to the next column and south to the
    /// next row, and must be above zero.
    pub fn new(origin: [f64; 2], step: [f64; 2]) -> Option<Self> {
        let (origin, step) = (DVec2::from(origin), DVec2::from(step));
        let is_sound = origin.is_finite() && step.is_finite() && step.min_element() > 0.0;
        is_sound.then_some(Self { origin, step })
    }

    pub fn origin(&self) -> DVec2 {
        self.origin
    }

    pub fn step(&self) -> DVec2 {
        self.step
    }

    /// The column and row of this grid in which pixel 0,0 of `other` lies.
    pub fn offset_of(&self, other: &Self) -> DVec2 {
        let offset = (other.origin - self.origin) / self.step * DVec2::new(1.0, -1.0);
        offset.map(|it| match it.round() {
            whole if (whole - it).abs() < ROUNDING => whole,
            _ => it,
        })
    }

    /// How many pixels of this grid one of `other` spans, for a map of `size` pixels.
    pub fn span_of(&self, other: &Self, size: DVec2) -> DVec2 {
        let span = other.step / self.step;
        let is_whole = ((span.round() - span).abs() * size).cmplt(DVec2::splat(ROUNDING));
        DVec2::select(is_whole & span.cmpgt(DVec2::splat(0.5)), span.round(), span)
    }

    /// The same grid, counted from another pixel.
    pub fn moved(&self, pixels: DVec2) -> Self {
        Self {
            origin: self.origin + pixels * self.step * DVec2::new(1.0, -1.0),
            step: self.step,
        }
    }

    /// How two maps of these sizes lie to each other.
    pub fn contact(&self, size: DVec2, other: &Self, other_size: DVec2) -> Contact {
        let span = self.span_of(other, other_size);
        let (start, extent) = (self.offset_of(other) + 0.5 - span / 2.0, other_size * span);
        let overlap = size.min(start + extent) - start.max(DVec2::ZERO);
        if !overlap.cmpgt(-span.max(DVec2::ONE) * 0.75).all() {
            Contact::Apart
        } else if overlap.cmpgt(size.min(extent) / 2.0).all() {
            Contact::Stacked
        } else {
            Contact::Neighbours
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contact {
    Apart,
    /// They meet at an edge or a corner, or overlap by a margin.
    Neighbours,
    /// One covers most of the other.
    Stacked,
}

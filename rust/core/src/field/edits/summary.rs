//! The most that edits do to the ground, known without sampling them.

use crate::field::{Edits, MAX_HEIGHT, SculptLayer};
use crate::math::{Area, Bounds};

/// What some tiles do to the ground, at most.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Summary {
    /// What they add to a height. It includes zero.
    pub rise: Bounds,
    /// Heights that they pull the ground toward.
    pub level: Bounds,
    /// The largest factor that they multiply by, or zero if they never do.
    pub gain: f32,
    /// A bit for each ground layer that they paint, or in a sculpt for each slot of its palette.
    pub painted: u32,
    pub holes: bool,
    pub tinted: bool,
    pub wet: bool,
    pub clears: bool,
    pub water: bool,
    pub pads: bool,
    /// The most sublayers of edits on paths that one of them holds.
    pub over_paths: u32,
    /// Whether they hold edits that do not say which path they were made on.
    pub unnamed_paths: bool,
}

impl Summary {
    pub const NOTHING: Self = Self {
        rise: Bounds {
            low: 0.0,
            high: 0.0,
        },
        level: Bounds::EMPTY,
        gain: 0.0,
        painted: 0,
        holes: false,
        tinted: false,
        wet: false,
        clears: false,
        water: false,
        pads: false,
        over_paths: 0,
        unnamed_paths: false,
    };

    /// The summary of two things in different places.
    pub fn beside(self, other: Self) -> Self {
        Self {
            rise: self.rise.union(other.rise),
            level: self.level.union(other.level),
            gain: self.gain.max(other.gain),
            painted: self.painted | other.painted,
            holes: self.holes || other.holes,
            tinted: self.tinted || other.tinted,
            wet: self.wet || other.wet,
            clears: self.clears || other.clears,
            water: self.water || other.water,
            pads: self.pads || other.pads,
            over_paths: self.over_paths.max(other.over_paths),
            unnamed_paths: self.unnamed_paths || other.unnamed_paths,
        }
    }

    /// The summary of two things that may lie on one another.
    pub fn upon(self, other: Self) -> Self {
        Self {
            rise: Bounds {
                low: self.rise.low + other.rise.low,
                high: self.rise.high + other.rise.high,
            },
            gain: (self.gain * other.gain).max(self.gain.max(other.gain)),
            ..self.beside(other)
        }
    }
}

impl SculptLayer {
    /// What tiles with this summary do to heights and holes.
    fn blended(&self, own: Summary) -> Summary {
        let once = Summary::of_blend(self.blend, own.rise);
        Summary {
            // Each sublayer multiplies.
            gain: (0..own.over_paths.max(1)).fold(once.gain, |gain, _| gain * once.gain),
            holes: own.holes,
            ..once
        }
    }
}

impl Edits {
    /// What all edits do. Its `painted` leaves out the paint of brushes.
    pub(crate) fn summary(&self) -> Summary {
        let features = self.stamps.summary().upon(self.paths.summary());
        let sculpts = self
            .sculpts
            .iter()
            .map(|it| it.blended(it.sculpt.tiles.summary()));
        sculpts.fold(features, Summary::upon)
    }

    /// What they do to the heights in `area`.
    fn summary_in(&self, area: Area) -> Summary {
        let mut all = Summary::NOTHING;
        for features in [&self.stamps, &self.paths]
            .into_iter()
            .filter(|it| !it.is_empty())
        {
            all = all.upon(features.summary_in(area));
        }
        for layer in &self.sculpts {
            let own = layer.sculpt.tiles.summary_in(layer.sculpt.keys_under(area));
            if own.rise.low < own.rise.high {
                all = all.upon(layer.blended(own));
            }
        }
        all
    }

    pub(crate) fn bounds_over(&self, below: Bounds, area: Area) -> Bounds {
        if self.is_empty() {
            return below;
        }
        let summary = match area == Area::EVERYWHERE {
            true => self.summary(),
            false => self.summary_in(area),
        };
        let pulled = below.union(summary.level);
        let mut ends = [
            pulled.low + summary.rise.low,
            pulled.high + summary.rise.high,
        ];
        if summary.gain > 0.0 {
            let most = pulled.high.max(-pulled.low) + summary.rise.high - summary.rise.low;
            ends = [-1.0, 1.0].map(|sign| sign * most * summary.gain.min(f32::MAX));
        }
        Bounds::of(ends.map(|end| end.clamp(-MAX_HEIGHT, MAX_HEIGHT)))
    }
}

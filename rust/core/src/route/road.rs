//! What a road may do, and what that costs. Costs are in metres of straight road on level land.

use glam::DVec2;

use crate::field::Blend;

/// The grade of a route whose path sets none.
pub const DEFAULT_GRADE: f64 = 0.1;

/// Metres that the middle of a route lies above or below the land, at most.
pub const MAX_EARTHWORK: f64 = 15.0;

/// The share of the grade that a search uses. The rest lets the profile round and balance it.
const SEARCHED_GRADE: f64 = 0.88;
/// The same for the earthwork. The rest is for what a survey misses.
const SEARCHED_EARTHWORK: f64 = 10.0;
/// The cost of a metre that lies a metre off the ground. It grows with the square of that.
const EARTHWORK: f64 = 0.05;
/// The cost of turning by a radian in one step, in steps. It grows with the square of the angle.
const TURNING: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub struct Road {
    /// Rise over run, above 0.
    pub max_grade: f64,
    pub width: f64,
    pub shoulder: f64,
    /// Which way the ground may move.
    pub blend: Blend,
    /// False for a river's bed.
    pub stays_dry: bool,
}

/// What a survey knows of a place.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub height: f64,
    pub slope: f64,
    /// The cost of a metre of road that lies on the ground.
    pub toll: f64,
}

/// How high a road can be at some place on its way.
#[derive(Clone, Copy)]
pub(super) struct Level {
    /// If it has followed the ground as closely as it could, without looking ahead.
    pub height: f64,
    /// The least and the most, with cuts and fills on the way.
    pub low: f64,
    pub high: f64,
}

impl Level {
    pub fn at(height: f64) -> Self {
        Self {
            height,
            low: height,
            high: height,
        }
    }
}

impl Road {
    /// Metres between the middles of two legs of a switchback, at least.
    pub(super) fn clearance(self) -> f64 {
        self.width + 2.0 * self.shoulder.clamp(3.0, self.width.max(6.0))
    }

    /// Metres from one turn of the wheel to the next. Three of the sharpest make a hairpin.
    pub(super) fn step(self) -> f64 {
        (0.78 * self.clearance()).max(14.0)
    }

    /// The radius of the middle of the tightest bend, in metres.
    pub(super) fn min_radius(self) -> f64 {
        self.step() / 1.4
    }

    /// Whether `place` is so near an end that the road may have to touch the water's edge.
    pub(super) fn is_approach(self, place: DVec2, ends: [DVec2; 2]) -> bool {
        ends.iter().any(|it| it.distance(place) < 3.0 * self.step())
    }

    /// The grade in the middle of a bend, whose inner edge is shorter and so steeper.
    pub(super) fn grade_in(self, curvature: f64) -> f64 {
        self.max_grade * (1.0 - curvature * (self.width / 2.0).max(2.0)).max(0.25)
    }

    #[inline]
    pub(super) fn searched_grade(self, curvature: f64) -> f64 {
        SEARCHED_GRADE * self.grade_in(curvature)
    }

    /// What it adds to the cost of a metre to lie `gap` metres off the ground.
    #[inline]
    pub(super) fn earthwork(gap: f64) -> f64 {
        EARTHWORK * gap * gap
    }

    /// Drives `run` metres to `spot`. Gives the new level and the cost, or `None` if no profile can
    /// stay near enough to the ground.
    #[inline]
    pub(super) fn drive(
        self,
        from: Level,
        run: f64,
        curvature: f64,
        spot: Spot,
    ) -> Option<(Level, f64)> {
        let climb = self.searched_grade(curvature) * run;
        let level = Level {
            height: spot
                .height
                .max(from.height - climb)
                .min(from.height + climb),
            low: (from.low - climb).max(spot.height - SEARCHED_EARTHWORK),
            high: (from.high + climb).min(spot.height + SEARCHED_EARTHWORK),
        };
        let (gap, turn) = (level.height - spot.height, curvature * self.step());
        let cost = run * (spot.toll + Self::earthwork(gap) + TURNING * turn * turn);
        (level.low <= level.high).then_some((level, cost))
    }
}

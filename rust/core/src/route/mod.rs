//! Ways over the land that can be driven.
//!
//! A route is found from coarse to fine. A [`guide`] over a coarse [`survey`] picks the valleys and
//! passes, and another over a fine survey of that corridor picks the places for hairpins. A car is
//! steered along it ([`steering`]), and its track becomes a few [`bends`]. Last, the [`profile`] is
//! fitted to the ground itself, and the road is checked for [`faults`].

mod bends;
mod crossings;
mod curve;
mod faults;
mod guide;
mod land;
mod profile;
mod road;
mod solver;
mod stations;
mod steering;
mod survey;

use glam::DVec2;

pub use curve::{ControlPoint, Curve};
pub use land::Land;
pub use profile::graded;
pub use road::{DEFAULT_GRADE, MAX_EARTHWORK, Road};

use crate::math::in_reach;
use faults::faults;
use guide::guide;
use survey::Survey;

/// Metres between a route's ends, as seen from above.
pub const MAX_ROUTE_DISTANCE: f64 = 20_000.0;
pub const MAX_ROUTE_WIDTH: f64 = 50.0;

/// How often a search starts again, around the place where the last one failed.
const ATTEMPTS: u32 = 4;
/// Cells of the coarse survey between the ends.
const COARSE_CELLS: f64 = 110.0;
/// How far from the straight line a way is first looked for, and then at most, in those cells.
const NEAR_DETOUR: f64 = 60.0;
const FAR_DETOUR: f64 = 165.0;
/// Metres across the cells of a last look, which finds a long way round for ends that are near.
const WIDE_PITCH: f64 = 45.0;
/// How far from the coarse way the road may go, in those cells.
const ROOM: f64 = 6.0;

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum RouteError {
    #[error("an end is NaN or beyond the field")]
    OutOfReach,
    #[error("both ends are in the same place")]
    SamePlace,
    #[error(
        "the ends are {0:.0} m apart, which is over the limit of {MAX_ROUTE_DISTANCE} m. Route it in several paths"
    )]
    TooFar(f64),
    #[error("width is {0} m, which is over the limit of {MAX_ROUTE_WIDTH} m for a route")]
    TooWide(f64),
    #[error("an end lies in water or in a hole")]
    EndNotOnLand,
    #[error("water, holes or cliffs lie between the ends, with no way around them nearby")]
    CutOff,
    #[error("the land is too steep for this max_grade and width")]
    TooSteep,
}

impl RouteError {
    /// Whether the call was wrong, and not the land in the way.
    pub fn is_misuse(self) -> bool {
        matches!(
            self,
            Self::OutOfReach | Self::SamePlace | Self::TooFar(_) | Self::TooWide(_)
        )
    }
}

/// A road from the ground at one end to the ground at the other. It works on the current thread pool.
pub fn route(land: &Land, road: Road, ends: [DVec2; 2]) -> Result<Curve, RouteError> {
    let distance = ends[0].distance(ends[1]);
    if !ends.into_iter().all(in_reach) {
        return Err(RouteError::OutOfReach);
    } else if distance < 0.01 {
        return Err(RouteError::SamePlace);
    } else if distance > MAX_ROUTE_DISTANCE {
        return Err(RouteError::TooFar(distance));
    } else if road.width > MAX_ROUTE_WIDTH {
        return Err(RouteError::TooWide(road.width));
    } else if !land.obstacles(&ends).is_empty() {
        return Err(RouteError::EndNotOnLand);
    }
    let pitch = (distance / COARSE_CELLS).max(road.step());
    let regions = [
        (pitch, NEAR_DETOUR),
        (pitch, FAR_DETOUR),
        (WIDE_PITCH, FAR_DETOUR),
    ];
    let search = |(pitch, detour): (f64, f64)| {
        let survey = Survey::coarse(land, road, pitch, ends, detour * pitch);
        Some((guide(land, &survey, road, ends)?, survey))
    };
    let mut regions = regions
        .into_iter()
        .filter(|it| it.0 == pitch || it.0 > 1.1 * pitch);
    let (mut line, mut coarse) = regions.find_map(search).ok_or(RouteError::CutOff)?;
    let room = (ROOM * coarse.pitch).clamp(12.0 * road.step(), 30.0 * road.step());
    let (mut avoided, mut error) = (Vec::new(), RouteError::CutOff);
    for attempt in 0..ATTEMPTS {
        let mut fine = Survey::fine(land, road, &line, room * (1.0 + 0.5 * f64::from(attempt)));
        avoided.iter().for_each(|&it| fine.avoid(it));
        let Some(way) = guide(land, &fine, road, ends) else {
            continue;
        };
        error = RouteError::TooSteep;
        let track = match steering::steer(land, &fine, road, &way) {
            Ok(track) => track,
            Err(place) => {
                avoided.push(place);
                coarse.avoid(place);
                line = guide(land, &coarse, road, ends).unwrap_or(line);
                continue;
            }
        };
        let plan = bends::fit(land, &fine, road, &track);
        let curve = graded(land, road, &plan).map_err(|_| RouteError::TooSteep)?;
        let faults = faults(land, road, &curve);
        if faults.is_empty() {
            return Ok(curve);
        }
        avoided.extend(faults);
    }
    Err(error)
}

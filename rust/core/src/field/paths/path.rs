//! A road or a river bed along a curve, or a level pad. Each covers the brush edits before it.

use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::course::{Course, MAX_BANK, PIECE, fade};
use super::junction::Junction;
use crate::field::edits::summary::Summary;
use crate::field::{Blend, MAX_HEIGHT, Ribbon, Stamp};
use crate::math::{Area, Bounds, in_reach, mix_bits};
use crate::water::{Kind, Reach, Station};

/// Metres along a path's control points and handles.
pub const MAX_PATH_LENGTH: f64 = 200_000.0;

/// What format 1 has in place of the name of the path that an edit was made on. The paths that may
/// be as old as such an edit answer to it.
pub const UNNAMED: u64 = 0;

/// What a path does to the ground on either side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Profile {
    pub width: f64,
    /// Metres beyond each edge over which it meets the ground.
    pub shoulder: f64,
    /// How far the middle lies below the edges.
    pub depth: f64,
    /// `None` leaves the heights alone.
    pub blend: Option<Blend>,
    pub ground_layer: Option<u8>,
    pub clears_plants: bool,
    /// Whether its bed holds a river.
    pub has_water: bool,
}

impl Profile {
    /// Metres from the middle to the end of a shoulder.
    pub(crate) fn reach(self) -> f64 {
        self.width / 2.0 + self.shoulder
    }

    /// Whether it is a river's bed, and no road.
    pub(super) fn is_bed(self) -> bool {
        self.depth > 0.0
    }

    /// With a river, and the bed and the banks that hold it.
    pub fn with_water(self) -> Self {
        Self {
            depth: if self.depth > 0.0 {
                self.depth
            } else {
                0.4 + 0.1 * self.width
            },
            blend: Some(Blend::Replace),
            has_water: true,
            ..self
        }
    }
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum PathError {
    #[error("needs at least two points")]
    TooShort,
    #[error("is over the limit of {MAX_PATH_LENGTH} m. Split it into several paths")]
    TooLong,
    #[error("has a point or a tilt that is NaN, or a point beyond the field")]
    OutOfReach,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The two names by which edits that are made on it refer to it: the one that it first had, and
    /// a hash of its present course, which another run or machine gets from the same points. A new
    /// path has that hash for both.
    pub names: [u64; 2],
    /// Earlier names, which edits still use, and those that rounding could have given it.
    pub other_names: Vec<u64>,
    /// Whether it is drawn with a material of its own, and so gets a [`Ribbon`] when it is fitted.
    pub has_surface: bool,
    body: Body,
}

#[derive(Clone, Debug, PartialEq)]
enum Body {
    Way(Way),
    Pad(Box<Stamp>),
}

/// What follows a curve.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Way {
    pub drawn: Arc<Course>,
    pub length: f64,
    /// One for each piece, if it has water.
    water: Vec<Arc<Reach>>,
    /// The course after fitting to other paths. The fields below depend on that fitting too.
    pub built: Arc<Course>,
    heights: Bounds,
    junctions: Vec<Junction>,
    ribbon: Option<Ribbon>,
}

impl Path {
    /// `spans` are cubic Bézier curves, each starting where the last one ended.
    pub fn new(spans: &[[DVec3; 4]], profile: Profile) -> Result<Self, PathError> {
        Self::tilted(spans, &vec![0.0; spans.len() + 1], profile)
    }

    /// `tilts` has the radians by which its right side is lowered at each end of a span.
    pub fn tilted(
        spans: &[[DVec3; 4]],
        tilts: &[f64],
        profile: Profile,
    ) -> Result<Self, PathError> {
        let usable = |point: &DVec3| in_reach(point.xz()) && point.y.abs() <= MAX_HEIGHT.into();
        let length = |[a, b, c, d]: &[DVec3; 4]| a.distance(*b) + b.distance(*c) + c.distance(*d);
        if !spans.as_flattened().iter().all(usable) || !tilts.iter().all(|it| it.is_finite()) {
            return Err(PathError::OutOfReach);
        } else if spans.iter().map(length).sum::<f64>() > MAX_PATH_LENGTH {
            return Err(PathError::TooLong);
        }
        let step = (profile.reach() / 4.0).max(1.5);
        let bank = |tilt: f64| match profile.has_water {
            true => 0.0,
            false => (-libm::tan(tilt)).clamp(-MAX_BANK, MAX_BANK),
        };
        let mut points = vec![spans.first().ok_or(PathError::TooShort)?[0]];
        let mut banks = vec![bank(tilts[0])];
        for (span @ &[a, b, c, d], tilts) in spans.iter().zip(tilts.windows(2)) {
            let count = (length(span) / step).ceil().max(1.0);
            for t in (1..=count as usize).map(|index| index as f64 / count) {
                let mix = |from: DVec3, to: DVec3| from + (to - from) * t;
                let middle = mix(b, c);
                points.push(mix(mix(mix(a, b), middle), mix(middle, mix(c, d))));
                banks.push(bank(tilts[0] + (tilts[1] - tilts[0]) * t));
            }
        }
        let course = Arc::new(Course::new(profile, points, banks));
        let way = Way {
            length: (course.points.windows(2).map(|it| it[0].distance(it[1]))).sum(),
            water: match profile.has_water {
                true => river(&course.points, profile),
                false => Vec::new(),
            },
            heights: course.bounds(),
            drawn: course.clone(),
            built: course,
            junctions: Vec::new(),
            ribbon: None,
        };
        Ok(Self::on(spans.as_flattened(), Body::Way(way)))
    }

    /// A stamp that takes its turn as a path does, and whose course is its corners.
    pub fn of_pad(stamp: Stamp) -> Self {
        Self::on(&stamp.corners(), Body::Pad(stamp.into()))
    }

    fn on(course: &[DVec3], body: Body) -> Self {
        let mut names = course_names(course);
        Self {
            names: [names.remove(0); 2],
            other_names: names,
            has_surface: false,
            body,
        }
    }

    /// The name that [`Self::new`] would give, without its work.
    pub fn course_of(spans: &[[DVec3; 4]]) -> u64 {
        course_names(spans.as_flattened())[0]
    }

    /// The names that paths on this course take, each the first that is free.
    pub fn names_for(course: u64) -> impl Iterator<Item = u64> {
        std::iter::successors(Some(course), |&name| Some(mix_bits(name)))
    }

    /// Whether one of `names`, which are in rising order, is its own.
    pub(crate) fn is_among(&self, names: &[u64]) -> bool {
        let mut own = self.names.iter().chain(&self.other_names);
        own.any(|name| names.binary_search(name).is_ok())
    }

    pub fn pad(&self) -> Option<&Stamp> {
        match &self.body {
            Body::Pad(stamp) => Some(stamp),
            Body::Way(_) => None,
        }
    }

    pub(super) fn way(&self) -> Option<&Way> {
        match &self.body {
            Body::Way(way) => Some(way),
            Body::Pad(_) => None,
        }
    }

    pub(super) fn junctions(&self) -> &[Junction] {
        self.way().map_or(&[], |it| &it.junctions)
    }

    pub fn ribbon(&self) -> Option<&Ribbon> {
        self.way()?.ribbon.as_ref()
    }

    pub(super) fn fitted(
        &self,
        built: Arc<Course>,
        junctions: Vec<Junction>,
        ribbon: Option<Ribbon>,
    ) -> Self {
        let mut path = self.clone();
        if let Body::Way(way) = &mut path.body {
            (way.heights, way.built) = (built.bounds(), built);
            (way.junctions, way.ribbon) = (junctions, ribbon);
        }
        path
    }

    /// Whether the two differ in nothing but how they are fitted.
    pub(crate) fn is_drawn_as(&self, other: &Self) -> bool {
        let names = |it: &Self| (it.names, it.has_surface);
        (names(self), &self.other_names, self.pad())
            == (names(other), &other.other_names, other.pad())
            && self.way().map(|it| &it.drawn) == other.way().map(|it| &it.drawn)
    }

    /// All that each piece can change.
    pub(crate) fn pieces(&self) -> &[Area] {
        match &self.body {
            Body::Way(way) => &way.drawn.pieces,
            Body::Pad(stamp) => std::slice::from_ref(&stamp.area),
        }
    }

    pub(crate) fn reaches_of_water(&self) -> &[Arc<Reach>] {
        self.way().map_or(&[], |it| &it.water)
    }

    pub(crate) fn reaches(&self, pieces: &[u32], point: DVec2) -> bool {
        match &self.body {
            Body::Way(way) => way.drawn.foot(pieces, point, 0.0).is_some(),
            Body::Pad(stamp) => stamp.reaches(point),
        }
    }

    pub(crate) fn clearing(&self, pieces: &[u32], point: DVec2) -> f32 {
        let course = self.way().map(|it| &it.drawn);
        let course = course.filter(|it| it.profile.clears_plants);
        let share = |it: &Course| {
            Some(fade(
                it.foot(pieces, point, 0.0)?.beyond,
                it.profile.shoulder,
            ))
        };
        course.and_then(|it| share(it)).unwrap_or(0.0)
    }

    pub(crate) fn summary(&self) -> Summary {
        match &self.body {
            Body::Way(Way { drawn, heights, .. }) => Summary {
                level: *heights,
                painted: drawn.profile.ground_layer.map_or(0, |layer| 1 << layer),
                clears: drawn.profile.clears_plants,
                water: drawn.profile.has_water,
                ..Summary::NOTHING
            },
            Body::Pad(stamp) => Summary {
                pads: true,
                ..stamp.summary()
            },
        }
    }
}

/// The water in each piece of a bed. It runs toward the lower end.
fn river(points: &[DVec3], profile: Profile) -> Vec<Arc<Reach>> {
    /// The share of the bed's depth that stays dry, as its banks.
    const FREEBOARD: f64 = 0.2;
    let last = points.len() - 1;
    let way = if points[last].y > points[0].y {
        -1.0
    } else {
        1.0
    };
    let reach = |first: usize| {
        let station = |index: usize| {
            let run = (points[last.min(index + 1)] - points[index.saturating_sub(1)]) * way;
            Station {
                position: (points[index] - points[first]).xz().as_vec2(),
                direction: run.xz().normalize_or_zero().as_vec2(),
                level: (points[index].y - FREEBOARD * profile.depth) as f32,
                half_width: (profile.width / 2.0) as f32,
                depth: ((1.0 - FREEBOARD) * profile.depth) as f32,
                speed: Station::speed_at((-run.y / run.xz().length().max(1e-6)) as f32),
                banks: 1.0,
                ..Station::default()
            }
        };
        let stations = (first..=last.min(first + PIECE)).map(station).collect();
        let overlap = (profile.shoulder / 8.0).min(1.5) as f32;
        Arc::new(Reach::new(
            Kind::River,
            points[first].xz(),
            overlap,
            stations,
        ))
    };
    (0..last).step_by(PIECE).map(reach).collect()
}

/// The name of a course, and then those that it would have with its points a few millimetres off,
/// as they are once a script has saved them through an origin shift. Heights do not count, since a
/// script may take them from the edited ground.
fn course_names(points: &[DVec3]) -> Vec<u64> {
    const STEPS_A_METRE: f64 = 16.0;
    const DOUBT: f64 = 0.1;
    let count = points.len() as f64;
    let moment = |weight: fn(f64) -> f64| {
        let weighted = (0..)
            .zip(points)
            .map(|(at, point)| point.xz() * weight(f64::from(at) / count));
        (weighted.sum::<DVec2>() / count * STEPS_A_METRE).to_array()
    };
    let moments = [
        moment(|_| 1.0),
        moment(|along| along),
        moment(|along| along * along),
    ];
    moments
        .as_flattened()
        .iter()
        .fold(vec![points.len() as u64], |names, &moment| {
            let nearest = moment.round();
            let next = nearest + (moment - nearest).signum();
            let steps = [nearest, next];
            let steps = &steps[..1 + usize::from((moment - nearest).abs() > 0.5 - DOUBT)];
            let with = |name: u64| {
                steps
                    .iter()
                    .map(move |&step| mix_bits(name ^ step as i64 as u64))
            };
            names.into_iter().flat_map(with).collect()
        })
}

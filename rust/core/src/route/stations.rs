//! What a road's profile should do and what it may not, as terms for the solver.

use glam::{DVec2, DVec3, Vec3Swizzles};

use super::crossings::returns;
use super::curve::{Curve, Sample, bernstein, curvature, handle_on};
use super::land::Ground;
use super::solver::{BAND, Sum, Term, ring};
use super::{Land, Road};
use crate::field::Blend;

/// Metres between stations.
const SPACING: f64 = 3.0;
/// The share of the grade that is used. The rest is for the ground's triangles, and rounding.
const USED_GRADE: f64 = 0.98;
/// The share of that beside a junction, where the ramp that joins the two roads adds its own.
const RAMP_GRADE: f64 = 0.8;
/// The least radius of a crest or a dip, in metres. A car at 25 m/s takes off below 64.
const VERTICAL_RADIUS: f64 = 150.0;
/// A steep track may be less round than that: it can go from level to its grade in this many metres.
const TRANSITION: f64 = 25.0;
/// Bumps of about six times this many metres are halved, and shorter ones go.
const SMOOTHING: f64 = 6.0;
/// Metres that a road keeps above water.
const FREEBOARD: f64 = 0.5;
/// A cut or a fill of more metres is avoided even if that takes much more earthwork elsewhere.
const DEEP: f64 = 6.0;
/// The weights of the height at an end and in a junction. That of a metre of road is 1.
const END: f64 = 1e9;
const JUNCTION: f64 = 1e7;

/// The places along a level curve where the ground is read and the limits are kept.
pub struct Stations {
    spans: Vec<[DVec3; 4]>,
    samples: Vec<Sample>,
    pub places: Vec<DVec2>,
    /// From each to the next.
    runs: Vec<DVec2>,
    is_closed: bool,
}

impl Stations {
    pub fn of(curve: &Curve) -> Self {
        let (samples, is_closed) = (curve.samples(SPACING), curve.is_closed);
        let places = Vec::from_iter(samples.iter().map(|it| it.position.xz()));
        let nexts = places
            .iter()
            .skip(1)
            .chain(places.first().filter(|_| is_closed));
        let runs = Vec::from_iter(nexts.zip(&places).map(|(next, place)| next - place));
        Self {
            spans: curve.spans(),
            samples,
            places,
            runs,
            is_closed,
        }
    }

    /// The station before one, and the one after it.
    fn neighbours(&self, at: usize) -> [usize; 2] {
        let count = self.places.len();
        [(at + count - 1) % count, (at + 1) % count]
    }

    /// The run into a station, and the one out of it.
    fn runs_at(&self, at: usize) -> [Option<DVec2>; 2] {
        [self.neighbours(at)[0], at].map(|it| self.runs.get(it).copied())
    }

    /// The stations, each moved by some metres ahead and aside.
    fn beside(&self, offset: DVec2) -> Vec<DVec2> {
        let ahead = |it: &Sample| {
            handle_on(self.spans[it.span], it.t)
                .xz()
                .normalize_or_zero()
        };
        Vec::from_iter(
            self.samples
                .iter()
                .map(|it| it.position.xz() + ahead(it).rotate(offset)),
        )
    }

    /// A weighted sum of the heights at stations that follow one another.
    fn sum(&self, parts: &[(usize, f64)]) -> Sum {
        let (first, mut weights) = (self.samples[parts[0].0].span, [0.0; BAND]);
        for &(at, scale) in parts {
            let Sample { span, t, .. } = self.samples[at];
            let ([a, b, c, d], shares) = (self.spans[span], bernstein(t));
            let own = [
                shares[0] + shares[1],
                shares[1] * a.distance(b),
                shares[2] + shares[3],
                -shares[2] * c.distance(d),
            ];
            let offset = if span == first { 0 } else { 2 };
            (weights[offset..].iter_mut().zip(own)).for_each(|(sum, it)| *sum += it * scale);
        }
        Sum {
            first: 2 * first,
            weights,
        }
    }

    /// The rise and the run of the blossom of a span's derivative, which is that itself if `a` is `b`.
    fn slope(&self, span: usize, [a, b]: [f64; 2]) -> (Sum, f64) {
        let points = self.spans[span];
        let [out, between, into] = [0, 1, 2].map(|at| points[at + 1] - points[at]);
        let (first, last) = ((1.0 - a) * (1.0 - b), a * b);
        let middle = 1.0 - first - last;
        let weights = [
            -middle,
            (first - middle) * out.length(),
            middle,
            (last - middle) * into.length(),
            0.0,
            0.0,
        ];
        (
            Sum {
                first: 2 * span,
                weights,
            },
            (out * first + between * middle + into * last).length(),
        )
    }

    /// The terms that keep it gentle and round, and the most that it can then rise from end to end.
    pub fn shape_terms(&self, road: Road, grounds: &[Ground]) -> (Vec<Term>, f64) {
        let grade = |at: usize| {
            let [Some(before), Some(after)] = self.runs_at(at) else {
                return USED_GRADE * road.max_grade;
            };
            // The triangles under a corner lie on both of its sides.
            let (last, own) = (self.samples[self.neighbours(at)[0]], self.samples[at]);
            let way = |span: usize, t: f64| handle_on(self.spans[span], t).xz().normalize_or_zero();
            let corner = match own.t == 0.0 {
                true => way(last.span, 1.0 - 1e-6).distance(way(own.span, 1e-6)),
                false => 0.0,
            };
            USED_GRADE * road.grade_in(curvature(before, after) + corner / 2.0)
        };
        let is_road = |at: usize, reach: usize| {
            let near = at.saturating_sub(reach)..grounds.len().min(at + reach + 1);
            grounds[near].iter().any(|it| it.is_road)
        };
        let share = |at: usize| {
            if is_road(at, 8) && !is_road(at, 2) {
                RAMP_GRADE
            } else {
                1.0
            }
        };
        let grades = Vec::from_iter((0..grounds.len()).map(|at| grade(at) * share(at)));
        let within = |sum: Sum, most: f64, weight: f64| Term {
            sum,
            target: 0.0,
            weight,
            tolerance: f64::INFINITY,
            limits: [-most, most],
        };
        let (mut terms, mut most_rise) = (Vec::new(), 0.0);
        for (at, &Sample { span, t, .. }) in self.samples.iter().enumerate() {
            let ([before, next], [into, out]) = (self.neighbours(at), self.runs_at(at));
            let Some(out) = out.map(DVec2::length) else {
                continue;
            };
            // The grade from here to the next station lies between the control points of its parabola.
            let (grade, end) = (grades[at].min(grades[next]), self.samples[next].t);
            let end = if end == 0.0 { 1.0 } else { end };
            for pair in [[t, t], [t, end]]
                .into_iter()
                .chain((end == 1.0).then_some([end; 2]))
            {
                let (rise, run) = self.slope(span, pair);
                terms.push(within(rise, grade * run.max(1e-4), 0.0));
            }
            most_rise += grade * out;
            if let Some(into) = into.map(DVec2::length).filter(|it| it.min(out) > 0.02) {
                let change = [
                    (before, 1.0 / into),
                    (at, -1.0 / into - 1.0 / out),
                    (next, 1.0 / out),
                ];
                let (length, squared) = (into.midpoint(out), SMOOTHING * SMOOTHING);
                let most = length * (road.max_grade / TRANSITION).max(1.0 / VERTICAL_RADIUS);
                terms.push(within(self.sum(&change), most, squared * squared / length));
            }
        }
        (terms, most_rise)
    }

    /// A term for each station, which draws it to the ground.
    pub fn height_terms(
        &self,
        land: &Land,
        road: Road,
        grounds: &[Ground],
        most_rise: f64,
    ) -> Vec<Term> {
        let last = grounds.len() - 1;
        let floors = self.floors(land, road, grounds);
        // Ground that cannot move to the curve would keep its own grade.
        let mut stays = Vec::from_iter(grounds.iter().map(|it| it.height as f32));
        if road.blend != Blend::Replace {
            let edge = road.width / 2.0;
            for offset in [-edge, 0.0, edge]
                .into_iter()
                .flat_map(|side| [-1.0, 0.0, 1.0].map(|ahead| DVec2::new(ahead, side)))
            {
                for (stay, ground) in stays
                    .iter_mut()
                    .zip(land.grounds(&self.beside(offset), edge))
                {
                    *stay = road.blend.of(*stay, ground.height as f32);
                }
            }
        }
        let joins_ends =
            !self.is_closed && (grounds[0].height - grounds[last].height).abs() < most_rise;
        let term = |(at, &Ground { height, is_road }): (usize, &Ground)| {
            let length: f64 = self
                .runs_at(at)
                .into_iter()
                .flatten()
                .map(|it| it.length() / 2.0)
                .sum();
            let (weight, tolerance) = match joins_ends && (at == 0 || at == last) {
                true => (END, f64::INFINITY),
                false if is_road => (JUNCTION, f64::INFINITY),
                false => (length.max(1e-3), DEEP),
            };
            let limits = match road.blend {
                Blend::Min => [f64::NEG_INFINITY, stays[at].into()],
                Blend::Max => [floors[at].max(stays[at].into()), f64::INFINITY],
                _ => [floors[at], f64::INFINITY],
            };
            Term {
                sum: self.sum(&[(at, 1.0)]),
                target: height.max(floors[at]),
                weight,
                tolerance,
                limits,
            }
        };
        Vec::from_iter(grounds.iter().enumerate().map(term))
    }

    /// How low the road may lie at each station, so that no water covers it or runs into its cuts.
    fn floors(&self, land: &Land, road: Road, grounds: &[Ground]) -> Vec<f64> {
        let mut floors = vec![f64::NEG_INFINITY; grounds.len()];
        if !road.stays_dry || !land.field.has_water() {
            return floors;
        }
        let (edge, foot) = (road.width / 2.0, road.width / 2.0 + road.shoulder / 2.0);
        for offset in [0.0, edge, -edge, foot, -foot] {
            for (at, level) in land
                .water_levels(&self.beside(DVec2::Y * offset))
                .into_iter()
                .enumerate()
            {
                // Dry ground need not be raised, however near to the water's level it is.
                let is_flooded = grounds[at].height < level && offset.abs() <= edge;
                let most = if is_flooded {
                    f64::INFINITY
                } else {
                    grounds[at].height
                };
                floors[at] = floors[at].max((level + FREEBOARD).min(most));
            }
        }
        floors
    }

    /// Where the road crosses itself, holds both parts level, between the heights that `solution`
    /// gives them. False if it never does.
    pub fn level_crossings(&self, road: Road, solution: &[f64], heights: &mut [Term]) -> bool {
        let others = returns(&self.places, road.width + SPACING, self.is_closed);
        let solution = ring(solution);
        let (mut means, mut first) = (vec![None; others.len()], 0);
        for run in others.chunk_by(|a, b| a.is_some() == b.is_some()) {
            let own = first..first + run.len();
            first = own.end;
            // A longer one lies beside the other part, on the same ground.
            if run[0].is_some() && (run.len() as f64) < 12.0 * (road.width / SPACING + 1.0) {
                let sum: f64 = heights[own.clone()]
                    .iter()
                    .map(|it| it.sum.of(&solution))
                    .sum();
                means[own].fill(Some(sum / run.len() as f64));
            }
        }
        let mut crosses = false;
        for (at, term) in heights.iter_mut().enumerate() {
            if let (Some(own), Some(other)) = (means[at], others[at].and_then(|it| means[it])) {
                *term = Term {
                    target: own.midpoint(other),
                    weight: JUNCTION,
                    tolerance: f64::INFINITY,
                    ..*term
                };
                crosses = true;
            }
        }
        crosses
    }
}

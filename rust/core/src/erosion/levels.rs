//! The eroded ground on grids from coarse to fine. Each is solved in overlapping windows, which are
//! cross-faded, and starts from the grid above it.

use std::iter::zip;
use std::sync::Arc;

use glam::{DVec2, I64Vec2, Vec2, Vec4};

use super::fans::fans;
use super::frame::Frame;
use super::stream_power::{Forces, Land, blur};
use super::{Eroder, Erosion};
use crate::math::{Area, Span, catmull_rom, coordinates, ease, smoothstep, split, unit};

/// Nodes from one window to the next. Coarse windows are small, so that a first query needs little.
pub fn pitch(level: usize) -> i64 {
    [32, 32].get(level).copied().unwrap_or(64)
}
/// A window fades out over this many nodes on either side of its border.
pub(super) const FADE: i64 = 4;
/// It is solved this far beyond its border, so that its edge has little say in what is kept.
const MARGIN: i64 = 10;
/// It is stored this far beyond its border, with zeros past the fade.
pub(super) const KEPT: i64 = FADE + 2;

/// Ground with less slope is left alone, such as that around a map.
const DEAD_LEVEL: f32 = 1e-4;

/// How far the input and the rivers can change the ground, in cells of the coarsest level.
pub(super) const REACH: f64 = (2 * (64 + MARGIN + KEPT + 4)) as f64;

/// For each node: the eroded height, the input's height, flow and sediment, all times the window's
/// weight there. Where windows overlap, they add up.
pub(super) type Window = Vec<Vec4>;

impl Eroder<'_> {
    pub(super) fn window(&self, level: usize, key: I64Vec2) -> Arc<Window> {
        self.tiles.windows[level].get_or_make(key, || self.solve(level, key))
    }

    /// A level's nodes, cross-faded.
    fn nodes(&self, level: usize, span: Span) -> Vec<Vec4> {
        let pitch = pitch(level);
        let mut nodes = vec![Vec4::ZERO; span.count() as usize];
        let keys = span.grown(FADE).groups(pitch).iter();
        for (key, window) in
            self.tiles.windows[level].get_or_make_all(keys, |key| self.solve(level, key))
        {
            for (from, to) in Span::group(key, pitch).grown(KEPT).rows_shared_with(span) {
                (nodes[to].iter_mut().zip(&window[from])).for_each(|(sum, part)| *sum += *part);
            }
        }
        nodes
    }

    /// A level at each of `places`, by Catmull-Rom splines, which keep its crests.
    fn enlarged(&self, level: usize, places: &[DVec2]) -> Vec<Vec4> {
        let frame = Frame::of_level(self.erosion.cell(level));
        let cells = Vec::from_iter(places.iter().map(|&it| frame.to_cells(it)));
        let span = Area::holding(cells.iter().copied()).squares(1.0).grown(2);
        let (nodes, row) = (
            self.nodes(level, span),
            (span.max.x - span.min.x + 1) as usize,
        );
        let value = |cells: &DVec2| {
            let ((x, u), (z, v)) = (split(cells.x), split(cells.y));
            let (first, along) = (span.index_of(I64Vec2::new(x, z) - 1), catmull_rom(u as f32));
            let line = |line: usize| {
                let nodes = &nodes[first + line * row..][..4];
                nodes[0] * along[0]
                    + nodes[1] * along[1]
                    + nodes[2] * along[2]
                    + nodes[3] * along[3]
            };
            let down = catmull_rom(v as f32);
            line(0) * down[0] + line(1) * down[1] + line(2) * down[2] + line(3) * down[3]
        };
        cells.iter().map(value).collect()
    }

    fn solve(&self, level: usize, key: I64Vec2) -> Window {
        let (erosion, own) = (self.erosion, Span::group(key, pitch(level)));
        let (span, frame) = (own.grown(MARGIN), Frame::of_level(erosion.cell(level)));
        let places = Vec::from_iter(span.iter().map(|it| frame.to_metres(it.as_dvec2())));
        let (xs, zs) = coordinates(places.iter().copied());
        let input = self.input.heights(&xs, &zs, frame.cell);
        let above = match level {
            0 => Vec::from_iter(input.iter().map(|&it| Vec4::new(it, it, 0.0, 0.0))),
            _ => self.enlarged(level - 1, &places),
        };
        let starts = zip(&above, &input).map(|(&above, &input)| erosion.with_detail(above, input));
        let mut heights = Vec::from_iter(starts);
        let cell = frame.cell as f32;
        let side = (pitch(level) + 2 * MARGIN) as usize;
        let mut steepness = slopes(&heights, side, cell);
        let floors = self.valley_floors(frame, span, &places, &heights);

        // Around a height of its own, so that slopes keep their precision on high ground.
        let (base, inner) = (heights[heights.len() / 2], span.grown(-1));
        let bits = Vec::from_iter(span.iter().map(|it| erosion.bits(16 + level as u64, it)));
        let mut is_outlet = Vec::from_iter(span.iter().map(|it| !inner.contains(it)));
        for (node, height) in heights.iter_mut().enumerate() {
            let (pin, slope) = (floors[node].height, steepness[node]);
            is_outlet[node] |= pin.is_finite() || *height < erosion.sea() || slope < DEAD_LEVEL;
            // Streams start from bumps, which smooth ground lacks.
            let bump = (unit(bits[node], 3) - 0.5) * 0.4 * erosion.strength.min(1.0);
            *height = (if pin.is_finite() { pin } else { *height } - base) / cell;
            *height += if is_outlet[node] {
                0.0
            } else {
                bump * slope.min(1.0)
            };
        }
        let mut land = Land {
            side,
            places: [xs, zs].map(|all| {
                all.iter()
                    .map(|it| ((it - all[0]) / frame.cell) as f32)
                    .collect()
            }),
            heights,
            is_outlet,
            bits,
        };
        blur(&mut steepness, side, 4);
        let runoff = land.erode(&self.forces(level, &steepness));
        // A finer grid would level them again.
        let fans = (level + 1 == erosion.levels()).then(|| fans(&land, &runoff));

        let (steepness, mut around) = (slopes(&land.heights, side, 1.0), land.heights.clone());
        blur(&mut around, side, 5);
        let talus = erosion.talus_slope();
        let fade = |inside: i64| ease((inside as f32 + 0.5 + FADE as f32) / (2 * FADE) as f32);
        let stored = |place: I64Vec2| {
            let (node, inside) = (span.index_of(place), (place - own.min).min(own.max - place));
            let flow = smoothstep(1.0, 14.0, runoff.catchments[node].sqrt()).max(floors[node].flow);
            // What slopes shed comes to rest in hollows and at their feet.
            let hollow = smoothstep(0.0, 0.16, around[node] - land.heights[node]);
            let rest = smoothstep(1.1 * talus, 0.2 * talus, steepness[node]);
            let sediment = ((0.55 * hollow + 0.6 * above[node].w.max(0.0)) * rest).min(1.0);
            let fan = fans.as_ref().map_or(0.0, |it| it[node]);
            // Water spreads out over a fan.
            let cover = 0.7 * smoothstep(0.0, 0.1, fan);
            let (flow, sediment) = (flow * (1.0 - cover), sediment.max(cover));
            let height = (land.heights[node] + fan) * cell + base - floors[node].depth;
            let values = Vec4::new(
                height,
                input[node],
                flow,
                sediment.max(floors[node].sediment),
            );
            values * (fade(inside.x) * fade(inside.y))
        };
        own.grown(KEPT).iter().map(stored).collect()
    }

    fn forces(&self, level: usize, slopes: &[f32]) -> Forces {
        const STEPS: [(usize, f32); 4] = [(8, 0.13), (5, 0.105), (3, 0.095), (3, 0.085)];
        let (erosion, (steps, erodibility)) = (self.erosion, STEPS[level.min(STEPS.len() - 1)]);
        // Gentle land is cut more for its slope, or it would show no valleys.
        let erodibility = |slope: &f32| erosion.strength * erodibility / (slope + 0.05).sqrt();
        // Coarse slopes stay below the talus angle, which leaves room for gullies in them.
        let finer = (erosion.levels() - 1 - level).min(3) as f32;
        Forces {
            steps,
            erodibilities: slopes.iter().map(erodibility).collect(),
            talus_slope: erosion.talus_slope() * (1.08 - 0.12 * finer),
        }
    }

    /// Makes all that sampling `area` in full detail needs.
    pub fn prepare(&self, area: Area) {
        let level = self.tiles.windows.len() - 1;
        let nodes = Frame::of_level(self.erosion.cell(level))
            .nodes_in(area)
            .grown(KEPT);
        for key in nodes.groups(pitch(level)).iter() {
            self.window(level, key);
        }
        self.reaches(area);
    }
}

impl Erosion {
    /// The height for a level's `values` and the input's height at the same place, which has detail
    /// that the level lacks. Sediment buries that.
    #[inline]
    pub(super) fn with_detail(&self, values: Vec4, input: f32) -> f32 {
        let share = (1.0 - 0.9 * values.w) * (1.0 / (1.0 + 2.0 * self.strength));
        values.x + (input - values.y) * share
    }

    /// The most that [`Eroder::prepare`] can keep ready, in metres around a point.
    pub fn preparable_radius(&self) -> f64 {
        let level = self.levels() - 1;
        (2 * pitch(level)) as f64 * self.cell(level)
    }
}

/// The steepness at each node.
fn slopes(heights: &[f32], side: usize, cell: f32) -> Vec<f32> {
    let mut slopes = vec![0.0; heights.len()];
    for node in side..heights.len() - side {
        let rise = |step: usize| heights[node + step] - heights[node - step];
        slopes[node] = Vec2::new(rise(1), rise(side)).length() / (2.0 * cell);
    }
    slopes
}

//! The eroded ground at any point: a level's grid, the input's own detail, gullies and beaches.

use std::iter::zip;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::{Level, dispatch};
use glam::{DVec2, I64Vec2, Vec4};

use super::Eroder;
use super::frame::{Frame, nearest_whole};
use super::gullies::Gullies;
use super::levels::{FADE, KEPT, Window, pitch};
use crate::math::{Span, ease};

/// Metres above and below the sea over which waves have flattened the shore.
const BEACH: f32 = 7.0;
const RUN: usize = 32;

/// What erosion has made of one place.
#[derive(Clone, Copy, Debug, Default)]
pub struct Eroded {
    pub height: f32,
    /// From 0 on a ridge to 1 in the bed of a stream.
    pub flow: f32,
    /// From 0 on bare rock to 1 on a valley floor.
    pub sediment: f32,
}

impl Eroded {
    pub fn bare(height: f32) -> Self {
        Self {
            height,
            ..Self::default()
        }
    }
}

/// Points that pass through each step together.
#[derive(Default)]
pub(super) struct Run {
    count: usize,
    pub xs: [f64; RUN],
    pub zs: [f64; RUN],
    pub heights: [f32; RUN],
    pub flows: [f32; RUN],
    pub sediments: [f32; RUN],
    /// In a metre along X and along Z.
    pub rises: [[f32; RUN]; 2],
}

impl Run {
    /// Its points, and enough others to fill a vector, which is faster than to work a few alone.
    #[inline(always)]
    pub fn lanes(&self) -> Range<usize> {
        0..self.count.next_multiple_of(8).min(RUN)
    }
}

/// The quadratic B-spline through three nodes, as a polynomial around the middle one.
#[inline(always)]
fn spline([a, b, c]: [Vec4; 3]) -> [Vec4; 3] {
    let bend = (a + c) * 0.5 - b;
    [b + bend * 0.25, (c - a) * 0.5, bend]
}

/// Reads one level, and keeps what it last needed.
struct Reader<'a> {
    eroder: &'a Eroder<'a>,
    level: usize,
    pitch: i64,
    /// By the parity of their keys, so that those which overlap are all at hand.
    windows: [Option<(I64Vec2, Arc<Window>)>; 4],
    node: I64Vec2,
    /// The spline around `node`, by the powers of Z and then of X.
    patch: [[Vec4; 3]; 3],
}

impl Reader<'_> {
    #[inline(always)]
    fn read(&mut self, frame: Frame, grounds: &[Eroded], run: &mut Run) {
        let (mut nodes, mut offsets) = ([[0; RUN]; 2], [[0.0; RUN]; 2]);
        for at in run.lanes() {
            let cells = frame.to_cells(DVec2::new(run.xs[at], run.zs[at]));
            (nodes[0][at], offsets[0][at]) = nearest_whole(cells.x);
            (nodes[1][at], offsets[1][at]) = nearest_whole(cells.y);
        }
        let (erosion, per_metre) = (*self.eroder.erosion, 1.0 / frame.cell as f32);
        for (at, ground) in (0..RUN).zip(grounds) {
            let node = I64Vec2::new(nodes[0][at], nodes[1][at]);
            let (values, rises) = self.at(node, [offsets[0][at], offsets[1][at]]);
            run.heights[at] = erosion.with_detail(values, ground.height);
            (run.flows[at], run.sediments[at]) = (values.z, values.w);
            (run.rises[0][at], run.rises[1][at]) = (rises[0] * per_metre, rises[1] * per_metre);
        }
    }

    /// The level's values at an offset from a node, and the height's rise in a cell.
    #[inline(always)]
    fn at(&mut self, node: I64Vec2, [u, v]: [f32; 2]) -> (Vec4, [f32; 2]) {
        if node != self.node {
            self.move_to(node);
        }
        let value = |[a, b, c]: [Vec4; 3], t: f32| a + (b + c * t) * t;
        let [first, second, third] = self.patch;
        let rows = [value(first, u), value(second, u), value(third, u)];
        let rise = |[_, b, c]: [Vec4; 3], t: f32| b.x + 2.0 * c.x * t;
        (
            value(rows, v),
            [
                rise(first, u) + (rise(second, u) + rise(third, u) * v) * v,
                rise(rows, v),
            ],
        )
    }

    #[inline(always)]
    fn move_to(&mut self, node: I64Vec2) {
        let shift = self.pitch.trailing_zeros();
        let (min, max) = ((node - FADE - 1) >> shift, (node + FADE + 1) >> shift);
        let mut nodes = self.around(min, node);
        if min != max {
            for key in (Span { min, max }).iter().skip(1) {
                let more = self.around(key, node);
                (nodes.as_flattened_mut().iter_mut().zip(more.as_flattened()))
                    .for_each(|(sum, it)| *sum += *it);
            }
        }
        let rows = [spline(nodes[0]), spline(nodes[1]), spline(nodes[2])];
        let column = |power: usize| spline([rows[0][power], rows[1][power], rows[2][power]]);
        let [a, b, c] = [column(0), column(1), column(2)];
        (self.node, self.patch) = (
            node,
            [[a[0], b[0], c[0]], [a[1], b[1], c[1]], [a[2], b[2], c[2]]],
        );
    }

    #[inline(always)]
    fn around(&mut self, key: I64Vec2, node: I64Vec2) -> [[Vec4; 3]; 3] {
        let slot = &mut self.windows[((key.x & 1) + 2 * (key.y & 1)) as usize];
        if slot.as_ref().is_some_and(|it| it.0 != key) {
            *slot = None;
        }
        let (_, window) = slot.get_or_insert_with(|| (key, self.eroder.window(self.level, key)));
        let corner = (node - key * self.pitch + (KEPT - 1)).as_usizevec2();
        let row = (self.pitch + 2 * KEPT) as usize;
        let line = |line: usize| {
            let nodes = &window[(corner.y + line) * row + corner.x..][..3];
            [nodes[0], nodes[1], nodes[2]]
        };
        [line(0), line(1), line(2)]
    }
}

impl Eroder<'_> {
    /// Erodes `grounds`, which come with the input's heights. Detail that is finer than `spacing`
    /// metres is left out.
    pub fn erode(&self, xs: &[f64], zs: &[f64], spacing: f64, grounds: &mut [Eroded]) {
        let erosion = self.erosion;
        let shows = |&level: &usize| erosion.cell(level) >= spacing;
        let Some(level) = (0..self.tiles.windows.len()).rfind(shows) else {
            return;
        };
        let (frame, gullies) = (
            Frame::of_level(erosion.cell(level)),
            Gullies::new(erosion, erosion.cell(self.tiles.windows.len() - 1), spacing),
        );
        let mut reader = Reader {
            eroder: self,
            level,
            pitch: pitch(level),
            windows: Default::default(),
            node: I64Vec2::MAX,
            patch: Default::default(),
        };
        let mut run = Run::default();
        // Wider vectors give the same bits, as nothing is fused or reordered.
        dispatch!(Level::new(), _simd => {
            for ((xs, zs), grounds) in zip(zip(xs.chunks(RUN), zs.chunks(RUN)), grounds.chunks_mut(RUN)) {
                for (at, (&x, &z)) in zip(0..RUN, zip(xs, zs)) {
                    (run.xs[at], run.zs[at]) = (x, z);
                }
                run.count = xs.len();
                reader.read(frame, grounds, &mut run);
                gullies.cut(&mut run);
                for (at, ground) in zip(0..RUN, grounds) {
                    ground.height = run.heights[at];
                    (ground.flow, ground.sediment) = (run.flows[at], run.sediments[at]);
                }
            }
        });
        if let Some(sea) = erosion.sea_level {
            for ground in grounds
                .iter_mut()
                .filter(|it| (it.height - sea).abs() < BEACH)
            {
                let shore = 1.0 - ease((ground.height - sea).abs() / BEACH);
                ground.height -= (ground.height - sea) * shore * 0.7 * (1.0 - ground.sediment);
                ground.sediment = ground.sediment.max(shore);
            }
        }
    }
}

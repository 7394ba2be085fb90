//! The eroded ground at any point: a level's grid, the input's own detail, gullies and beaches.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, Vec2, Vec4};

use super::Eroder;
use super::frame::Frame;
use super::gullies::Gullies;
use super::levels::{FADE, KEPT, Window, pitch};
use crate::math::{Span, ease, split};

/// Metres above and below the sea over which waves have flattened the shore.
const BEACH: f32 = 7.0;
/// Points that pass through each step together.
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

/// The weights of a quadratic B-spline's three nodes, and their derivatives.
#[inline]
fn spline(t: f32) -> ([f32; 3], [f32; 3]) {
    let (low, high) = (0.5 * (1.0 - t) * (1.0 - t), 0.5 * t * t);
    ([low, 1.0 - low - high, high], [t - 1.0, 1.0 - 2.0 * t, t])
}

/// Reads one level, and keeps the windows that it last needed.
struct Reader<'a> {
    eroder: &'a Eroder<'a>,
    level: usize,
    pitch: i64,
    /// By the parity of their keys, so that those which overlap are all at hand.
    windows: [Option<(I64Vec2, Arc<Window>)>; 4],
}

impl Reader<'_> {
    /// The level's values, and the height's rise in a cell.
    #[inline]
    fn at(&mut self, cells: DVec2) -> (Vec4, Vec2) {
        let ((column, u), (row, v)) = (split(cells.x + 0.5), split(cells.y + 0.5));
        let node = I64Vec2::new(column, row);
        let [min, max] = [node - FADE - 1, node + FADE + 1].map(|it| it >> self.pitch.ilog2());
        let mut nodes = self.around(min, node);
        if min != max {
            for key in (Span { min, max }).iter().skip(1) {
                let more = self.around(key, node);
                (nodes.as_flattened_mut().iter_mut().zip(more.as_flattened()))
                    .for_each(|(sum, it)| *sum += *it);
            }
        }
        let ((along, along_rise), (down, down_rise)) = (spline(u as f32), spline(v as f32));
        let sum = |[a, b, c]: [Vec4; 3], w: [f32; 3]| a * w[0] + b * w[1] + c * w[2];
        let middles = [
            sum(nodes[0], along),
            sum(nodes[1], along),
            sum(nodes[2], along),
        ];
        let rises = [
            sum(nodes[0], along_rise),
            sum(nodes[1], along_rise),
            sum(nodes[2], along_rise),
        ];
        (
            sum(middles, down),
            Vec2::new(sum(rises, down).x, sum(middles, down_rise).x),
        )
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
        let shows = |&level: &usize| erosion.cell(level) * 1.1 > spacing;
        let Some(level) = (0..self.tiles.windows.len()).rfind(shows) else {
            return;
        };
        let (frame, gullies) = (
            Frame::of_level(erosion.cell(level)),
            Gullies::new(erosion, spacing),
        );
        let mut reader = Reader {
            eroder: self,
            level,
            pitch: pitch(level),
            windows: Default::default(),
        };
        let (mut cells, mut gradients) = ([DVec2::ZERO; RUN], [Vec2::ZERO; RUN]);
        for ((xs, zs), grounds) in xs
            .chunks(RUN)
            .zip(zs.chunks(RUN))
            .zip(grounds.chunks_mut(RUN))
        {
            for ((cells, &x), &z) in cells.iter_mut().zip(xs).zip(zs) {
                *cells = frame.to_cells(DVec2::new(x, z));
            }
            for ((ground, &cells), gradient) in grounds.iter_mut().zip(&cells).zip(&mut gradients) {
                let (value, rise) = reader.at(cells);
                *gradient = rise * (1.0 / frame.cell) as f32;
                *ground = Eroded {
                    height: erosion.with_detail(value, ground.height),
                    flow: value.z,
                    sediment: value.w,
                };
            }
            gullies.cut(xs, zs, &mut gradients, grounds);
        }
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

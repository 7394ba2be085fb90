//! A square of heights around the viewer, and how much sky each of them sees.

use std::iter::zip;
use std::sync::Arc;

use glam::{DVec2, Vec2};

use super::{Outlook, Place, SIDE, holes};
use crate::field::{Grid, picked};
use crate::math::{Area, Bounds, Span, bilinear};

const HALF: i64 = SIDE as i64 / 2;
/// The texels at which the horizon is looked for. Coarser cascades see to what lies farther.
const SKY_STEPS: [usize; 3] = [1, 3, 7];

#[derive(Clone)]
pub(super) struct Cascade {
    pub stride: i64,
    pub place: Place,
    /// In texels from the field's origin.
    span: Span,
    /// Of the ground with its holes closed.
    samples: Arc<[f32]>,
    pub heights: Arc<[f32]>,
    /// The heights that cast shadows.
    pub crests: Vec<f32>,
    pub bounds: Bounds,
    pub hidden_sky: Vec<f32>,
}

impl Cascade {
    /// It samples only what `last` lacks. The flag says whether the ground differs from what that had.
    pub fn follow(
        last: Option<&Arc<Self>>,
        outlook: &Outlook,
        stride: i64,
        dirty: &[Area],
    ) -> (Arc<Self>, bool) {
        let spacing = stride as f64 * outlook.field.cell_size;
        let last = last.filter(|it| it.place.spacing == spacing);
        let span = match last.filter(|it| it.place.suits(outlook.viewer)) {
            Some(last) => last.span,
            None => {
                let min = (outlook.viewer / spacing).round().as_i64vec2() - HALF;
                Span {
                    min,
                    max: min + (SIDE as i64 - 1),
                }
            }
        };
        let whole = Area::holding([span.min, span.max].map(|it| it.as_dvec2() * spacing));
        let dirty = dirty.iter().filter(|it| it.overlaps(whole)).map(|it| {
            let (min, max) = (it.min.max(whole.min), it.max.min(whole.max));
            Area { min, max }.vertices(spacing).within(span)
        });
        let dirty = Vec::from_iter(dirty.filter(|it| it.count() > 0));
        if let Some(last) = last.filter(|it| it.span == span && dirty.is_empty()) {
            return (last.clone(), false);
        }

        let mut samples = vec![f32::NAN; SIDE * SIDE];
        if let Some(last) = last {
            for texel in span.within(last.span).iter() {
                samples[span.index_of(texel)] = last.samples[last.span.index_of(texel)];
            }
        }
        let mut is_due = Vec::from_iter(samples.iter().map(|it| it.is_nan()));
        (dirty.into_iter().flat_map(Span::iter)).for_each(|it| is_due[span.index_of(it)] = true);
        let due = Vec::from_iter((0..is_due.len()).filter(|&it| is_due[it]));
        let grid = Grid::square(span.min * stride, stride, SIDE);
        let (xs, zs) = grid.positions(outlook.field.cell_size);
        let [xs, zs] = [xs, zs].map(|it| picked(&it, &due));
        let mut sampled = vec![0.0; due.len()];
        outlook
            .field
            .for_stride(stride)
            .sample(&xs, &zs, &mut sampled);
        zip(due, sampled).for_each(|(at, height)| samples[at] = height);
        let samples = Arc::<[f32]>::from(samples);
        let heights = match outlook.field.holes(grid) {
            Some(holes) => holes::cut_out(&samples, &holes).into(),
            None => samples.clone(),
        };
        let is_reshaped = last.is_none_or(|last| {
            span.within(last.span).iter().any(|texel| {
                let (own, old) = (span.index_of(texel), last.span.index_of(texel));
                heights[own] != last.heights[old] || samples[own] != last.samples[old]
            })
        });
        if let Some(last) = last.filter(|it| it.span == span && !is_reshaped) {
            return (last.clone(), false);
        }
        let cascade = Self {
            stride,
            place: Place {
                middle: (span.min + HALF).as_dvec2() * spacing,
                spacing,
                height: heights[span.index_of(span.min + HALF)],
            },
            span,
            bounds: Bounds::of(heights.iter().copied()),
            crests: crests(&heights),
            samples,
            heights,
            hidden_sky: Vec::new(),
        };
        (Arc::new(cascade), is_reshaped)
    }

    /// From a position to its place in texels.
    pub fn texel(&self, position: DVec2) -> Vec2 {
        ((position - self.place.middle) / self.place.spacing).as_vec2() + HALF as f32
    }

    pub fn position(&self, texel: Vec2) -> DVec2 {
        self.place.middle + (texel - HALF as f32).as_dvec2() * self.place.spacing
    }

    /// A plane hides nothing, however steep, since the engine already lights it by its normal.
    pub fn find_sky(&mut self, coarser: Option<&Self>) {
        const MARGIN: usize = SKY_STEPS[2];
        const ROW: usize = SIDE + 2 * MARGIN;
        let inside = |at: usize| at.saturating_sub(MARGIN).min(SIDE - 1);
        let padded =
            (0..ROW * ROW).map(|at| self.heights[inside(at / ROW) * SIDE + inside(at % ROW)]);
        let (padded, spacing) = (Vec::from_iter(padded), self.place.spacing as f32);
        let diagonal = spacing * std::f32::consts::SQRT_2;
        let mut hidden = vec![0.0; SIDE * SIDE];
        for (z, hidden) in hidden.chunks_mut(SIDE).enumerate() {
            let first = (z + MARGIN) * ROW + MARGIN;
            let own = &padded[first..][..SIDE];
            for (way, metres) in [
                (1, spacing),
                (ROW, spacing),
                (ROW - 1, diagonal),
                (ROW + 1, diagonal),
            ] {
                let sines = [-1, 1].map(|sign: isize| {
                    let mut rises = [f32::MIN; SIDE];
                    for steps in SKY_STEPS {
                        let others =
                            &padded[first.wrapping_add_signed(sign * (steps * way) as isize)..];
                        for (rise, (other, own)) in zip(&mut rises, zip(others, own)) {
                            *rise = rise.max((other - own) / (metres * steps as f32));
                        }
                    }
                    rises.map(|it| it / (1.0 + it * it).sqrt())
                });
                for (hidden, (one, other)) in zip(&mut *hidden, zip(sines[0], sines[1])) {
                    *hidden += (one + other).max(0.0) / 8.0;
                }
            }
        }
        if let Some(coarser) = coarser {
            let first = coarser.texel(self.position(Vec2::ZERO));
            for (at, own) in hidden.iter_mut().enumerate() {
                let texel = first + Vec2::new((at % SIDE) as f32, (at / SIDE) as f32) / 2.0;
                let wide = between(&coarser.hidden_sky, texel).unwrap_or_default();
                *own = (own.max(wide) + 0.3 * own.min(wide)).min(0.8);
            }
        }
        self.hidden_sky = hidden;
    }
}

/// Samples mostly miss the top of a ridge, so each rises by some of what it stands above its neighbours.
fn crests(heights: &[f32]) -> Vec<f32> {
    let mut crests = heights.to_vec();
    for (z, row) in crests.chunks_mut(SIDE).enumerate().take(SIDE - 1).skip(1) {
        for (at, crest) in (z * SIDE + 1..).zip(&mut row[1..SIDE - 1]) {
            let above = |step: usize| heights[at] - heights[at - step].midpoint(heights[at + step]);
            *crest += 0.8 * above(1).max(above(SIDE)).max(0.0);
        }
    }
    crests
}

/// Mixed from the four texels around a place. `None` outside them all.
#[inline]
pub(super) fn between(values: &[f32], texel: Vec2) -> Option<f32> {
    if !(texel.min_element() >= 0.0 && texel.max_element() < (SIDE - 1) as f32) {
        return None;
    }
    let corner = texel.as_uvec2();
    let (at, way) = (
        corner.y as usize * SIDE + corner.x as usize,
        texel - corner.as_vec2(),
    );
    let corners = [0, 1, SIDE, SIDE + 1].map(|it| values[at + it]);
    Some(bilinear(corners, way.into()))
}

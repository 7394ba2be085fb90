//! Which layers' rules can hold at each slope and height, so that a pixel tries only those.

use glam::{Vec2, Vec2Swizzles, Vec4Swizzles};

use super::Rule;

/// Bands of slope, and of height.
pub const RULE_BANDS: usize = 32;

/// How far the shader's noise can move a border, in widths of its blend, with room for rounding.
const NOISE_REACH: f32 = 1.05;

/// A border this far up or down stands for none, and the bands are not stretched to it.
const FARTHEST_BORDER: f32 = 50_000.0;

#[derive(Clone, Debug, PartialEq)]
pub struct RuleIndex {
    /// For each band, a bit for each layer that can show at those slopes, and at those heights.
    pub bands: [[u32; 2]; RULE_BANDS],
    /// A slope in degrees and a height, times `scale` plus `bias`, are the numbers of their bands.
    /// The first and the last band have no end.
    pub scale: Vec2,
    pub bias: Vec2,
}

impl RuleIndex {
    pub fn of(rules: &[Rule]) -> Self {
        let ends = |rule: &Rule| ((-NOISE_REACH - rule.bias.zw()) / rule.scale.zw()).to_array();
        let ends = (rules.iter().flat_map(ends)).filter(|it| it.abs() < FARTHEST_BORDER);
        let low = ends.clone().reduce(f32::min).unwrap_or_default();
        let high = ends.fold(low + 1.0, f32::max);
        // The lowest and the highest band lie beyond all borders.
        let height = (high - low) / (RULE_BANDS - 3) as f32;
        let width = Vec2::new(90.0 / RULE_BANDS as f32, height);
        let start = Vec2::new(0.0, low - 1.5 * height);
        let edge = |band: usize| match band {
            0 => Vec2::splat(-1e20),
            RULE_BANDS => Vec2::splat(1e20),
            _ => start + width * band as f32,
        };
        let layers_in = |band: usize| {
            // A little wider, as a GPU may round a place into the next band.
            let ends = [edge(band) - 0.01 * width, edge(band + 1) + 0.01 * width];
            rules.iter().rev().fold([0, 0], |sets: [u32; 2], rule| {
                let [a, b] = ends.map(|end| end.xxyy() * rule.scale + rule.bias);
                let most = a.max(b);
                let holds = [most.xy(), most.zw()].map(|it| it.min_element() > -NOISE_REACH);
                [0, 1].map(|axis| sets[axis] << 1 | u32::from(holds[axis]))
            })
        };
        Self {
            bands: std::array::from_fn(layers_in),
            scale: width.recip(),
            bias: -start / width,
        }
    }
}

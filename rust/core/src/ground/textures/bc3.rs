//! A BC3 (DXT5) encoder, since exported games lack the engine's. Each block of 4 by 4 pixels becomes
//! 16 bytes: eight alphas and four colours, each evenly spaced between two ends.

use std::array::from_fn;

use glam::{Mat3A, Vec3A, Vec4};

/// What a picture holds, which decides whose errors count most.
#[derive(Clone, Copy, Debug)]
pub enum Content {
    /// [`super::Packed::albedo`].
    Albedo,
    /// [`super::Packed::surface`].
    Surface,
}

impl Content {
    /// The weights of the squared errors in red, green and blue.
    fn weights(self) -> Vec3A {
        match self {
            Self::Albedo => Vec3A::new(0.6, 1.0, 0.3),
            // A low sun shows the least step in a normal.
            Self::Surface => Vec3A::new(0.002, 1.0, 0.002),
        }
    }
}

/// The highest code of each channel of an end.
const CODES: Vec3A = Vec3A::new(31.0, 63.0, 31.0);
/// An error in a block's mean shows its outline, so it counts as that of twice its pixels.
const MEAN_WEIGHT: f32 = 32.0;

/// One channel of a block.
type Rows = [Vec4; 4];

/// The blocks of a square whose side is a power of two, and of the mipmaps that follow it in `pixels`.
pub fn compress(mut side: usize, mut pixels: &[[u8; 4]], content: Content) -> Vec<u8> {
    let mut blocks = Vec::with_capacity(pixels.len() / 16 + 2);
    while side > 0
        && let Some((level, rest)) = pixels.split_at_checked(side * side)
    {
        for top in (0..side).step_by(4) {
            for left in (0..side).step_by(4) {
                let rows = from_fn(|y| match side < 4 {
                    true => from_fn(|x| level[y % side * side + x % side]),
                    false => level[(top + y) * side + left..][..4].as_chunks().0[0],
                });
                blocks.push(block(&rows, content.weights()));
            }
        }
        (side, pixels) = (side / 2, rest);
    }
    blocks.into_flattened()
}

fn block(rows: &[[[u8; 4]; 4]; 4], weights: Vec3A) -> [u8; 16] {
    let words = rows.map(|row| row.map(u32::from_le_bytes));
    let channel = |shift: u32| -> Rows {
        from_fn(|y| Vec4::from_array(from_fn(|x| (words[y][x] >> shift & 255) as f32)))
    };
    let colors = Colors::new([channel(0), channel(8), channel(16)], weights);
    (u128::from(alpha_bits(channel(24))) | u128::from(colors.fit().bits()) << 64).to_le_bytes()
}

/// To a whole number, for small values. Processors without SSE 4 have no instruction for it.
fn round(values: Vec4) -> Vec4 {
    const NO_FRACTION: f32 = 1.5 * (1 << 23) as f32;
    values + NO_FRACTION - NO_FRACTION
}

fn round3(values: Vec3A) -> Vec3A {
    Vec3A::from_vec4(round(values.extend(0.0)))
}

fn sum(rows: Rows) -> f32 {
    (rows[0] + rows[1] + rows[2] + rows[3]).element_sum()
}

fn dot(one: &Rows, other: &Rows) -> f32 {
    sum(from_fn(|y| one[y] * other[y]))
}

fn range([a, b, c, d]: Rows) -> (f32, f32) {
    let (least, most) = (a.min(b).min(c.min(d)), a.max(b).max(c.max(d)));
    (least.min_element(), most.max_element())
}

/// The nearest to each value of the steps from 0 at `from` to `last` at `to`.
fn nearest_steps(values: Rows, (from, to): (f32, f32), last: f32) -> Rows {
    let scale = if from == to { 0.0 } else { last / (to - from) };
    let step = |row: Vec4| round((row - from) * scale).clamp(Vec4::ZERO, Vec4::splat(last));
    from_fn(|y| step(values[y]))
}

/// Whole numbers of `width` bits, the first lowest.
fn packed(rows: Rows, width: u32) -> u64 {
    let places = Vec4::from_array(from_fn(|x| (1 << (width * x as u32)) as f32));
    let row = |bits: u64, row: &Vec4| bits << (4 * width) | u64::from(row.dot(places) as u16);
    rows.iter().rev().fold(0, row)
}

fn alpha_bits(alphas: Rows) -> u64 {
    let (least, most) = range(alphas);
    let steps = nearest_steps(alphas, (most, least), 7.0);
    // The two ends are numbered first.
    let index = |step: Vec4| {
        let is_last = step.cmpeq(Vec4::splat(7.0));
        Vec4::select(is_last, Vec4::ONE, step + step.min(Vec4::ONE))
    };
    u64::from(most as u8) | u64::from(least as u8) << 8 | packed(steps.map(index), 3) << 16
}

/// The colours of a block.
struct Colors {
    mean: Vec3A,
    /// Red, green and blue, less their means.
    offsets: [Rows; 3],
    weights: Vec3A,
}

struct Fit {
    /// In [`CODES`].
    ends: [Vec3A; 2],
    /// Each pixel's, from 0 at the first end to 3 at the second.
    steps: Rows,
    /// Less a part that all fits of a block share.
    error: f32,
}

/// What an end's codes stand for, from 0 to 255.
fn decoded(codes: Vec3A) -> Vec3A {
    round3(codes * (255.0 / CODES))
}

fn nearest_codes(color: Vec3A) -> Vec3A {
    round3(color * (CODES / 255.0)).clamp(Vec3A::ZERO, CODES)
}

impl Colors {
    fn new(channels: [Rows; 3], weights: Vec3A) -> Self {
        let mean = Vec3A::from_array(from_fn(|it| sum(channels[it]) / 16.0));
        Self {
            mean,
            offsets: from_fn(|it| from_fn(|y| channels[it][y] - mean[it])),
            weights,
        }
    }

    fn fit(&self) -> Fit {
        let places = self.along(self.principal_axis());
        let first = self.fit_ends(nearest_steps(places, range(places), 3.0));
        let [from, to] = first.ends.map(|it| decoded(it) - self.mean);
        let axis = (to - from) * self.weights;
        let ends = (from.dot(axis), to.dot(axis));
        let second = self.fit_ends(nearest_steps(self.along(axis), ends, 3.0));
        // A step between the ends gives an even block a finer colour than an end can have.
        let even = self.fit_ends([Vec4::ONE; 4]);
        let better = |one: Fit, other: Fit| if other.error < one.error { other } else { one };
        better(better(first, second), even)
    }

    /// What to measure the colours along so that they differ most, by power iteration.
    fn principal_axis(&self) -> Vec3A {
        let [r, g, b] = &self.offsets;
        let variance = Vec3A::new(dot(r, r), dot(g, g), dot(b, b));
        let (rg, rb, gb) = (dot(r, g), dot(r, b), dot(g, b));
        let spread = Mat3A::from_cols(
            Vec3A::new(variance.x, rg, rb) * self.weights,
            Vec3A::new(rg, variance.y, gb) * self.weights,
            Vec3A::new(rb, gb, variance.z) * self.weights,
        );
        let widest = (variance * self.weights).max_position();
        spread * (spread * spread.col(widest))
    }

    fn along(&self, axis: Vec3A) -> Rows {
        let [r, g, b] = &self.offsets;
        from_fn(|y| r[y] * axis.x + g[y] * axis.y + b[y] * axis.z)
    }

    /// The ends with the least squared error for these steps. Each channel is fitted by itself.
    #[inline(always)]
    fn fit_ends(&self, steps: Rows) -> Fit {
        let total = sum(steps);
        // Of the way from the first end to the second.
        let middle = total / 48.0;
        let variance = (dot(&steps, &steps) - total * total / 16.0) / 9.0;
        let covariance = Vec3A::from_array(from_fn(|it| dot(&steps, &self.offsets[it]))) / 3.0;
        // No steeper than leaves the second end a colour, or the mean would drift.
        let room = |limit: f32| (limit - self.mean) / (1.0 - middle).max(1e-3);
        let slope = (covariance / variance.max(1e-3))
            .max(room(0.0))
            .min(room(255.0));
        let ideal = self.mean - slope * middle;
        let stiffness = (MEAN_WEIGHT * middle * middle + variance).max(1e-3);
        // The codes on either side of the ideal first end, each with the second that suits it.
        let with_first = |nudge: f32| {
            let first = nearest_codes(ideal + nudge * (255.0 / CODES));
            let from = decoded(first);
            let pull = (self.mean - from) * (MEAN_WEIGHT * middle) + covariance;
            let second = nearest_codes(from + pull / stiffness);
            let span = decoded(second) - from;
            let drift = from + span * middle - self.mean;
            let error = drift * drift * MEAN_WEIGHT + span * (span * variance - 2.0 * covariance);
            ([first, second], error)
        };
        let ((low, low_error), (high, high_error)) = (with_first(-0.5), with_first(0.5));
        let is_low = low_error.cmple(high_error);
        Fit {
            ends: from_fn(|it| Vec3A::select(is_low, low[it], high[it])),
            steps,
            error: low_error.min(high_error).dot(self.weights),
        }
    }
}

impl Fit {
    fn bits(&self) -> u64 {
        let word = |codes: Vec3A| u64::from(codes.dot(Vec3A::new(2048.0, 32.0, 1.0)) as u16);
        let ([first, second], steps) = (self.ends.map(word), packed(self.steps, 2));
        // Some decoders take a first end that is not the greater to mean black, as BC1 does.
        let steps = match first.cmp(&second) {
            std::cmp::Ordering::Greater => steps,
            std::cmp::Ordering::Less => steps ^ 0xffff_ffff,
            std::cmp::Ordering::Equal => 0,
        };
        // Steps 0, 1, 2 and 3 are numbered 0, 2, 3 and 1.
        let (high, low) = (steps >> 1 & 0x5555_5555, steps & 0x5555_5555);
        first.max(second) | first.min(second) << 16 | ((high ^ low) << 1 | high) << 32
    }
}

//! Curves and random numbers that give the same bits on every machine.

/// An S-curve from 0 to 1, level outside those.
#[inline]
pub fn ease(t: f32) -> f32 {
    let t = t.clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// [`ease`] as `value` goes from `from` to `to`, which may be the lower.
#[inline]
pub fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    ease((value - from) / (to - from))
}

/// The weights of four evenly spaced samples, `t` of the way from the second to the third.
#[inline]
pub fn catmull_rom(t: f32) -> [f32; 4] {
    let rest = 1.0 - t;
    [
        -0.5 * t * rest * rest,
        1.0 + t * t * (1.5 * t - 2.5),
        1.0 + rest * rest * (1.5 * rest - 2.5),
        -0.5 * rest * t * t,
    ]
}

/// Scrambles a number, as the SplitMix64 generator does.
#[inline]
pub fn mix_bits(bits: u64) -> u64 {
    let bits = bits.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ (bits >> 31)
}

/// One of five independent numbers between 0 and 1 in `bits`.
#[inline]
pub fn unit(bits: u64, which: u32) -> f32 {
    (((bits >> (12 * which)) & 0xfff) as f32 + 0.5) / 4096.0
}

/// What a world's seed does to each seed in it: nothing, for world 0.
pub fn seed_shift(world: u64) -> u64 {
    mix_bits(world) ^ mix_bits(0)
}

/// `a`, unless `b` is less. It is one instruction and the same on every processor, whereas `f32::min`
/// takes several, and may give either of -0 and 0.
#[inline]
pub fn lesser(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

/// `a`, unless `b` is greater. See [`lesser`].
#[inline]
pub fn greater(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// Between four values in two rows, `u` of the way along a row and `v` of the way to the second.
#[inline]
pub fn bilinear([a, b, c, d]: [f32; 4], [u, v]: [f32; 2]) -> f32 {
    let (near, far) = (a + (b - a) * u, c + (d - c) * u);
    near + (far - near) * v
}

/// The height of a square's two triangles, `right` and `down` of its `steps` from the first corner.
/// They are split as the field's cells are.
#[inline]
pub fn on_triangles([a, b, c, d]: [f32; 4], [right, down]: [usize; 2], steps: usize) -> f32 {
    let (u, v) = (right as f32 / steps as f32, down as f32 / steps as f32);
    match right + down <= steps {
        true => a + (b - a) * u + (c - a) * v,
        false => d + (c - d) * (1.0 - u) + (b - d) * (1.0 - v),
    }
}

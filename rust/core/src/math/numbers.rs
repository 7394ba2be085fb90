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

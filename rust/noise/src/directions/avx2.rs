//! Gradients through AVX2's byte shuffle, which picks from 16 entries for four corners at once.

use std::arch::x86_64::*;

use fearless_simd::{Avx2, i32x8, prelude::*, u8x16, u8x32};

use super::{Direction, GRADIENT_STEPS, zeros};
use crate::lattice::{Floats, Ints};

/// The compass step with which each run of eight gradients begins.
const RUN_STARTS: [u8; 16] = {
    let mut starts = [0; 16];
    let mut run = 0;
    while run < 16 {
        starts[run] = GRADIENT_STEPS[run * 8];
        run += 1;
    }
    starts
};

#[inline(always)]
pub fn gradients<S: Simd, const N: usize>(
    simd: Avx2,
    planes: &[[u8; 16]; 8],
    indices: [Ints<S>; N],
) -> [Direction<S>; N] {
    let to = indices[0].simd;
    let (mut low, mut high) = (
        [i32x8::splat(simd, 0).into(); 4],
        [i32x8::splat(simd, 0).into(); 4],
    );
    for (i, &index) in indices.iter().enumerate() {
        let halves = Ints::simd_from(simd, (index & 127).to_array()).split();
        (low[i], high[i]) = (halves.0.into(), halves.1.into());
    }
    let (low, high) = (
        eight_lanes(simd, planes, low),
        eight_lanes(simd, planes, high),
    );
    let mut directions = zeros(to);
    for (i, direction) in directions.iter_mut().enumerate() {
        direction.0 = floats(simd, to, low.0[i], high.0[i]);
        direction.1 = floats(simd, to, low.1[i], high.1[i]);
    }
    directions
}

#[inline(always)]
fn floats<S: Simd>(simd: Avx2, to: S, low: __m256i, high: __m256i) -> Floats<S> {
    let lanes = i32x8::simd_from(simd, low).combine(i32x8::simd_from(simd, high));
    Ints::simd_from(to, lanes.to_array()).bitcast()
}

#[inline(always)]
fn pick_of_16(simd: Avx2, table: [u8; 16], index: __m256i) -> __m256i {
    let table = u8x32::block_splat(u8x16::simd_from(simd, table)).into();
    // SAFETY: the token proves that the CPU has AVX2.
    unsafe { _mm256_shuffle_epi8(table, index) }
}

#[inline(always)]
fn eight_lanes(
    simd: Avx2,
    planes: &[[u8; 16]; 8],
    [a, b, c, d]: [__m256i; 4],
) -> ([__m256i; 4], [__m256i; 4]) {
    // SAFETY: the token proves that the CPU has AVX2.
    unsafe {
        let index = _mm256_packus_epi16(_mm256_packus_epi32(a, b), _mm256_packus_epi32(c, d));
        let run = _mm256_and_si256(_mm256_srli_epi16::<3>(index), _mm256_set1_epi8(15));
        let in_run = _mm256_and_si256(index, _mm256_set1_epi8(7));
        // The last run takes every third step.
        let skipped = _mm256_and_si256(in_run, _mm256_cmpgt_epi8(index, _mm256_set1_epi8(119)));
        let in_run = _mm256_add_epi8(in_run, _mm256_add_epi8(skipped, skipped));
        let step = _mm256_add_epi8(pick_of_16(simd, RUN_STARTS, run), in_run);

        // The second half turn is the negative of the first.
        let past_half = _mm256_sub_epi8(step, _mm256_set1_epi8(12));
        let sign = _mm256_andnot_si256(past_half, _mm256_set1_epi8(i8::MIN));
        let step = _mm256_min_epu8(step, past_half);
        (
            pick_floats(simd, &planes[..4], step, sign),
            pick_floats(simd, &planes[4..], step, sign),
        )
    }
}

#[inline(always)]
fn pick_floats(simd: Avx2, planes: &[[u8; 16]], index: __m256i, sign: __m256i) -> [__m256i; 4] {
    // SAFETY: the token proves that the CPU has AVX2.
    unsafe {
        let a = pick_of_16(simd, planes[0], index);
        let b = pick_of_16(simd, planes[1], index);
        let c = pick_of_16(simd, planes[2], index);
        let d = _mm256_xor_si256(pick_of_16(simd, planes[3], index), sign);
        let first = (_mm256_unpacklo_epi8(a, b), _mm256_unpacklo_epi8(c, d));
        let second = (_mm256_unpackhi_epi8(a, b), _mm256_unpackhi_epi8(c, d));
        [
            _mm256_unpacklo_epi16(first.0, first.1),
            _mm256_unpackhi_epi16(first.0, first.1),
            _mm256_unpacklo_epi16(second.0, second.1),
            _mm256_unpackhi_epi16(second.0, second.1),
        ]
    }
}

//! Look-ups in registers: one AVX-512 instruction picks from 32 floats or 128 bytes.

use std::arch::x86_64::*;

use fearless_simd::{Avx512, prelude::*, u8x64};

use super::{Direction, GRADIENT_STEPS, RANDOM_DIRECTIONS, byte_planes, zeros};
use crate::lattice::{CacheLine, Floats, Ints};

static RANDOM_PLANES: CacheLine<[[u8; 256]; 8]> = CacheLine(byte_planes(&RANDOM_DIRECTIONS));

#[inline(always)]
fn register<S: Simd>(simd: Avx512, lanes: Ints<S>) -> __m512i {
    Ints::simd_from(simd, lanes.to_array()).into()
}

#[inline(always)]
fn floats<S: Simd>(simd: Avx512, to: S, register: __m512i) -> Floats<S> {
    Ints::simd_from(to, Ints::simd_from(simd, register).to_array()).bitcast()
}

/// Picks from the start of `table` by the low 7 bits of each byte of `index`.
#[inline(always)]
fn pick_of_128_bytes(simd: Avx512, table: &[u8], index: __m512i) -> __m512i {
    let low = u8x64::from_slice(simd, &table[..64]).into();
    let high = u8x64::from_slice(simd, &table[64..128]).into();
    // SAFETY: the token proves that the CPU has AVX-512, with VBMI.
    unsafe { _mm512_permutex2var_epi8(low, index, high) }
}

/// Picks from the start of `table` by the low 5 bits of each lane of `index`.
#[inline(always)]
fn pick_of_32_floats(simd: Avx512, table: &[f32], index: __m512i) -> __m512i {
    let low = Floats::from_slice(simd, &table[..16]).into();
    let high = Floats::from_slice(simd, &table[16..32]).into();
    // SAFETY: the token proves that the CPU has AVX-512.
    unsafe { _mm512_castps_si512(_mm512_permutex2var_ps(low, index, high)) }
}

#[inline(always)]
pub fn gradients<S: Simd, const N: usize>(
    simd: Avx512,
    compass: &[[f32; 32]; 2],
    indices: [Ints<S>; N],
) -> [Direction<S>; N] {
    let to = indices[0].simd;
    let mut directions = zeros(to);
    for (direction, &index) in directions.iter_mut().zip(&indices) {
        let step = pick_of_128_bytes(simd, &GRADIENT_STEPS, register(simd, index));
        direction.0 = floats(simd, to, pick_of_32_floats(simd, &compass[0], step));
        direction.1 = floats(simd, to, pick_of_32_floats(simd, &compass[1], step));
    }
    directions
}

/// Packs all indices into one vector of bytes, looks up each byte of the answer, and unpacks.
#[inline(always)]
pub fn random_directions<S: Simd, const N: usize>(
    simd: Avx512,
    indices: [Ints<S>; N],
) -> [Direction<S>; N] {
    let to = indices[0].simd;
    let mut lanes = [register(simd, Ints::splat(to, 0)); 4];
    for (lanes, &index) in lanes.iter_mut().zip(&indices) {
        *lanes = register(simd, index & 255);
    }
    // SAFETY: the token proves that the CPU has AVX-512, with BW.
    let (xs, zs) = unsafe {
        let [a, b, c, d] = lanes;
        let index = _mm512_packus_epi16(_mm512_packus_epi32(a, b), _mm512_packus_epi32(c, d));
        (
            pick_of_256_floats(simd, &RANDOM_PLANES.0[..4], index),
            pick_of_256_floats(simd, &RANDOM_PLANES.0[4..], index),
        )
    };
    let mut directions = zeros(to);
    for (i, direction) in directions.iter_mut().enumerate() {
        *direction = (floats(simd, to, xs[i]), floats(simd, to, zs[i]));
    }
    directions
}

#[inline(always)]
fn pick_of_256_floats(simd: Avx512, planes: &[[u8; 256]], index: __m512i) -> [__m512i; 4] {
    // SAFETY: the token proves that the CPU has AVX-512, with BW.
    unsafe {
        let upper_half = _mm512_movepi8_mask(index);
        let mut bytes = [index; 4];
        for (bytes, plane) in bytes.iter_mut().zip(planes) {
            let low = pick_of_128_bytes(simd, plane, index);
            let high = pick_of_128_bytes(simd, &plane[128..], index);
            *bytes = _mm512_mask_blend_epi8(upper_half, low, high);
        }
        let [a, b, c, d] = bytes;
        let first = (_mm512_unpacklo_epi8(a, b), _mm512_unpacklo_epi8(c, d));
        let second = (_mm512_unpackhi_epi8(a, b), _mm512_unpackhi_epi8(c, d));
        [
            _mm512_unpacklo_epi16(first.0, first.1),
            _mm512_unpackhi_epi16(first.0, first.1),
            _mm512_unpacklo_epi16(second.0, second.1),
            _mm512_unpackhi_epi16(second.0, second.1),
        ]
    }
}

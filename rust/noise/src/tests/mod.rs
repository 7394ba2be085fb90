#![allow(clippy::disallowed_methods, reason = "tests may use system maths")]

mod reference;
mod strategies;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngSeed, TestRunner};

use super::*;
use reference::like_godot;
use strategies::*;

fn levels() -> Vec<Level> {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    let lower = [
        best.as_sse4_2().map(Level::Sse4_2),
        best.as_avx2().map(Level::Avx2),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let lower: [Option<Level>; 0] = [];
    lower
        .into_iter()
        .flatten()
        .chain([Level::baseline(), best])
        .collect()
}

fn values_with(level: Level, noise: &Noise, points: &[(f64, f64)]) -> Vec<f32> {
    let (xs, zs): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
    let mut out = vec![f32::NAN; points.len()];
    noise.sample_with(level, &xs, &zs, &mut out);
    out
}

fn values(noise: &Noise, points: &[(f64, f64)]) -> Vec<f32> {
    values_with(Level::new(), noise, points)
}

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn values_near_the_origin_are_godots(
        settings in usual_settings(),
        scale in prop_oneof![Just(1.0), 0.2f32..3.0],
        points in prop::collection::vec((-1500f32..1500.0, -1500f32..1500.0), 1..40),
        whole in any::<bool>(),
    ) {
        let snap = |value: f32| f64::from(if whole { value.round() } else { value });
        let points: Vec<_> = points.iter().map(|&(x, z)| (snap(x), snap(z))).collect();
        let expected = like_godot(&settings, scale);
        let noise = Noise::new(settings, f64::from(scale));
        for (&(x, z), value) in points.iter().zip(values(&noise, &points)) {
            let expected = expected(x as f32, z as f32);
            prop_assert!((value - expected).abs() <= 1e-4, "{value} for {expected} at {x}, {z}");
        }
    }

    #[test]
    fn a_value_is_the_same_for_every_instruction_set_and_batch(
        settings in prop_oneof![3 => usual_settings(), 1 => wild_settings()],
        points in anywhere(),
        batch in 1usize..20,
    ) {
        let noise = Noise::new(settings, 0.7);
        let expected: Vec<u32> = values(&noise, &points).into_iter().map(f32::to_bits).collect();
        for level in levels() {
            let batches = points.chunks(batch).flat_map(|points| values_with(level, &noise, points));
            prop_assert_eq!(&batches.map(f32::to_bits).collect::<Vec<_>>(), &expected, "{:?}", level);
        }
    }

    #[test]
    fn no_slope_is_steeper_than_the_steepest(
        mut settings in usual_settings(),
        scale in 0.2..3.0,
        start in (-5000.0..5000.0, -5000.0..5000.0),
        angle in 0.0..7.0_f64,
    ) {
        (settings.domain_warp_enabled, settings.fractal_weighted_strength) = (false, 0.0);
        let noise = Noise::new(settings, scale);
        if let Some(steepest) = noise.steepest() {
            // Over each step the value may change by 0.1, which is far more than rounding.
            let step = 0.1 / steepest;
            let along = |run: f64| (start.0 + run * angle.cos(), start.1 + run * angle.sin());
            let points: Vec<_> = (0..500).map(|at| along(f64::from(at) * step)).collect();
            for pair in values(&noise, &points).windows(2) {
                prop_assert!(f64::from(pair[0] - pair[1]).abs() <= steepest * (step + 0.001));
            }
        }
    }

    #[test]
    fn any_input_gives_a_value_within_the_bound(
        settings in prop_oneof![usual_settings(), wild_settings()],
        scale in prop_oneof![-2.0..2.0, prop::num::f64::ANY],
        points in anywhere(),
    ) {
        let noise = Noise::new(settings, scale);
        prop_assert!(noise.bound().is_finite());
        prop_assert_eq!(&noise, &noise.clone());
        for value in values(&noise, &points) {
            prop_assert!(value.abs() <= noise.bound(), "{value} is past {}", noise.bound());
        }
    }
}

/// Every type with a warp that is gentle enough for ground, and without.
fn ground_settings() -> impl Iterator<Item = NoiseSettings> {
    let plain = TYPES.map(|noise_type| NoiseSettings {
        noise_type,
        ..NoiseSettings::default()
    });
    let warped = WARPS.map(|domain_warp_type| NoiseSettings {
        domain_warp_enabled: true,
        domain_warp_type,
        domain_warp_frequency: 0.004,
        domain_warp_fractal_octaves: 2,
        domain_warp_fractal_lacunarity: 2.0,
        ..NoiseSettings::default()
    });
    let uneven = NoiseSettings {
        fractal_lacunarity: 1.9,
        ..NoiseSettings::default()
    };
    plain.into_iter().chain(warped).chain([uneven])
}

#[test]
fn the_pattern_continues_past_the_range_of_godots_rounding() {
    let mut runner = TestRunner::new(seeded(1));
    let around = prop::collection::vec((2000f32..2100.0, -2100f32..2100.0), 2000);
    let points = around.new_tree(&mut runner).unwrap().current();
    let points: Vec<_> = points
        .iter()
        .map(|&(x, z)| (f64::from(-x), f64::from(z)))
        .collect();
    for settings in ground_settings() {
        let settings = NoiseSettings {
            frequency: 0.004,
            offset: [3.0, -7.0],
            ..settings
        };
        let expected = like_godot(&settings, 1.0);
        for (&(x, z), value) in points
            .iter()
            .zip(values(&Noise::new(settings.clone(), 1.0), &points))
        {
            let error = (value - expected(x as f32, z as f32)).abs();
            assert!(error < 1e-4, "{error} off at {x}, {z} with {settings:?}");
        }
    }
}

#[test]
fn ground_far_away_is_as_smooth_as_at_the_origin() {
    let walk = |from: f64| -> Vec<_> {
        let step = |i: i32| {
            (
                from + f64::from(i % 1000) * 0.25,
                from + f64::from(i / 1000) * 40.0,
            )
        };
        (0..20_000).map(step).collect()
    };
    let roughness = |heights: Vec<f32>| -> f32 {
        let rows = heights.chunks(1000).flat_map(|row| row.windows(3));
        rows.map(|h| (h[0] - 2.0 * h[1] + h[2]).abs()).sum()
    };
    for settings in ground_settings() {
        let noise = Noise::new(settings.clone(), 1.0);
        let at_origin = roughness(values(&noise, &walk(0.0)));
        for distance in [1e6, -1e6, 1e8, 1e11] {
            let ratio = roughness(values(&noise, &walk(distance))) / at_origin;
            assert!(
                (0.8..1.25).contains(&ratio),
                "{ratio} at {distance} m with {settings:?}"
            );
        }
        let single = like_godot(&settings, 1.0);
        let rounded = walk(3e6)
            .iter()
            .map(|&(x, z)| single(x as f32, z as f32))
            .collect();
        assert!(
            roughness(rounded) > 2.0 * at_origin,
            "the measure misses steps"
        );
    }
}

#[test]
fn the_bound_of_usual_noise_is_tight() {
    for settings in ground_settings() {
        assert!(Noise::new(settings, 1.0).bound() < 1.001);
    }
}

#[test]
fn the_bound_holds_at_the_peaks_of_one_octave() {
    let points: Vec<_> = (0..250_000)
        .map(|i| (f64::from(i % 500), f64::from(i / 500)))
        .collect();
    for noise_type in TYPES {
        let settings = NoiseSettings {
            noise_type,
            fractal_type: FractalType::None,
            ..NoiseSettings::default()
        };
        let noise = Noise::new(settings, 61.8);
        let peak = values(&noise, &points)
            .into_iter()
            .map(f32::abs)
            .fold(0.0, f32::max);
        assert!(
            peak > 0.7 && peak <= noise.bound(),
            "{noise_type:?} reaches {peak}"
        );
    }
}

/// A new checksum means that every saved world changes shape.
#[test]
fn values_never_change() {
    let points: Vec<_> = (0..60)
        .map(|i| (f64::from(i * i * i) * 7.3, f64::from(i) * -31.7))
        .collect();
    for level in levels() {
        let mut checksum = 0u64;
        for case in 0..6 * 4 * 4 * 7 {
            let settings = NoiseSettings {
                noise_type: TYPES[case % 6],
                seed: case as i32,
                fractal_type: FRACTALS[case / 6 % 4],
                fractal_lacunarity: if case % 7 < 4 { 2.0 } else { 2.1 },
                fractal_weighted_strength: (case % 5) as f32 * 0.25,
                cellular_distance_function: DISTANCES[case / 24 % 4],
                cellular_return_type: RETURNS[case / 96],
                domain_warp_enabled: case % 11 < 5,
                domain_warp_type: WARPS[case % 13 % 3],
                domain_warp_fractal_type: WARP_FRACTALS[case % 17 % 3],
                ..NoiseSettings::default()
            };
            for value in values_with(level, &Noise::new(settings, 0.9), &points) {
                checksum = (checksum ^ u64::from(value.to_bits())).wrapping_mul(0x100_0000_01b3);
            }
        }
        assert_eq!(checksum, 8_023_219_299_621_357_383, "{level:?}");
    }
}

#[test]
fn repair_names_each_bad_property_and_leaves_the_rest() {
    let mut problems = Vec::new();
    let mut settings = NoiseSettings {
        frequency: f32::NAN,
        offset: [1.0, f32::INFINITY],
        fractal_gain: -0.7,
        fractal_octaves: 1_000_000,
        domain_warp_fractal_octaves: 0,
        ..NoiseSettings::default()
    };
    settings.repair(&mut problems);
    let expected = NoiseSettings {
        offset: [1.0, 0.0],
        fractal_gain: -0.7,
        fractal_octaves: MAX_OCTAVES,
        domain_warp_fractal_octaves: 1,
        ..NoiseSettings::default()
    };
    assert_eq!(settings, expected);
    let names = [
        "frequency",
        "offset",
        "fractal_octaves",
        "domain_warp_fractal_octaves",
    ];
    assert_eq!(problems.len(), names.len());
    for (problem, name) in problems.iter().zip(names) {
        assert!(problem.starts_with(&format!("{name} is")), "{problem}");
    }
}

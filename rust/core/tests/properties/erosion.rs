use glam::{DVec2, I64Vec2};
use rayon::prelude::*;
use terrain_core::clipmap::TileKey;
use terrain_core::erosion::{Erosion, Frame, Tiles};
use terrain_core::field::{Band, Field, Grid, Layer, Mask, Measure, Source, Stack};
use terrain_core::math::{Area, mix_bits, unit};

use crate::landforms::*;

/// Seeded places on the grid within `reach` of `middle`.
pub fn places(middle: DVec2, reach: f64, count: u64) -> Vec<DVec2> {
    let place = |bits| DVec2::new(unit(bits, 0).into(), unit(bits, 1).into()) * 2.0 - 1.0;
    Vec::from_iter((0..count).map(|it| (middle + place(mix_bits(it)) * reach).round()))
}

#[test]
fn it_drains_and_branches_like_real_land_and_keeps_the_large_shapes() {
    let cases = Vec::from_iter((1..=5).flat_map(|seed| [(seed, DVec2::ZERO), (seed, FAR)]));
    cases.into_par_iter().for_each(|(seed, corner)| {
        let below = if seed % 2 == 0 { hills(seed) } else { mountains(seed) };
        let before = Survey::of(&Field::new(1.0, vec![below.clone()]), corner, 30.0, 512);
        let after = Survey::of(&eroded(below, None), corner, 30.0, 512);
        let filled = after.filled();
        let (undrained, hack) = (after.undrained(&filled), after.hack_exponent(&filled));
        let (likeness, relief) = (correlation(&before.heights, &after.heights), after.relief() / before.relief());
        let wet = after.wet_share();
        let facts = format!("seed {seed} at {corner}: undrained {undrained:.4}, Hack {hack:.3}, wet {wet:.3}, likeness {likeness:.2}, relief {relief:.2}");
        assert!(undrained <= 0.02 && (0.45..=0.6).contains(&hack), "{facts}");
        assert!((0.002..=0.2).contains(&wet), "{facts}");
        assert!(likeness > 0.8 && (0.8..1.25).contains(&relief), "{facts}");
    });
}

#[test]
fn the_measures_tell_plain_noise_from_land() {
    let survey = Survey::of(&Field::new(1.0, vec![hills(1)]), DVec2::ZERO, 30.0, 256);
    assert!(survey.undrained(&survey.filled()) > 0.1);
}

#[test]
fn it_gives_the_same_bits_however_it_is_split_ordered_threaded_or_cached() {
    let layers = vec![mountains(3), erosion(), noise(1, 0.02, 1.0, 3.0)];
    for first in [I64Vec2::new(-2100, -1900), FAR.as_i64vec2()] {
        let grid = Grid::square(first, 61, 64);
        let whole = Field::new(1.0, layers.clone());
        let expected = whole.sample_grid(grid);
        let place =
            |at: usize| (first + I64Vec2::new(at as i64 % 64, at as i64 / 64) * 61).as_dvec2();

        let backward = Field::new(1.0, layers.clone());
        for at in (0..expected.len()).rev() {
            assert_eq!(backward.height(place(at)).to_bits(), expected[at].to_bits());
            assert_eq!(backward.water(place(at)), whole.water(place(at)));
        }
        for (threads, room) in [(1, 1024), (5, 4096), (3, 1024)] {
            let field = Field::new(1.0, Stack::with_cache(layers.clone(), room));
            // A coarse look first must leave no trace.
            field.for_stride(64).sample_grid(Grid::square(first, 64, 8));
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            let heights = || {
                (0..expected.len())
                    .into_par_iter()
                    .map(|at| field.height(place(at)))
            };
            assert_eq!(pool.install(|| heights().collect::<Vec<f32>>()), expected);
        }
        let forgetful = Field::new(1.0, Stack::with_cache(layers.clone(), 300));
        for at in [0, 4095, 1, 2000] {
            assert_eq!(forgetful.height(place(at)), expected[at]);
        }
    }
}

/// Windows that disagreed would leave steps and kinks where they are cross-faded.
#[test]
fn no_border_of_a_window_shows() {
    for below in [hills(2), mountains(2), noise(2, 0.00015, 2500.0, 0.0)] {
        let (field, settings) = (eroded(below, None), Erosion::default());
        let (side, step) = (700, 16.0);
        let heights = Survey::of(&field, DVec2::splat(-5600.0), step, side).heights;
        for level in 0..settings.levels() {
            let (frame, pitch) = (
                Frame::of_level(settings.cell(level)),
                terrain_core::erosion::pitch(level) as f64,
            );
            let span = 1 << (settings.levels() - 1 - level);
            // The slope and the bend across a line, summed on borders and elsewhere.
            let mut sums = [glam::DVec3::ZERO; 2];
            for (x, z) in (span..side - span).flat_map(|x| (span..side - span).map(move |z| (x, z)))
            {
                let cells = frame.to_cells(DVec2::new(x as f64, z as f64) * step - 5600.0);
                for (along, stride) in [(cells.x, span), (cells.y, span * side)] {
                    let at = z * side + x;
                    let [a, b, c] = [at - stride, at, at + stride].map(|it| f64::from(heights[it]));
                    let is_border = (along + 4.5).rem_euclid(pitch) < 8.0;
                    sums[usize::from(is_border)] +=
                        glam::DVec3::new((c - a).abs(), (a + c - 2.0 * b).abs(), 1.0);
                }
            }
            let ratio = (sums[1] / sums[1].z) / (sums[0] / sums[0].z);
            assert!(
                (0.8..1.15).contains(&ratio.x) && (0.8..1.15).contains(&ratio.y),
                "level {level}: {ratio}"
            );
        }
    }
}

#[test]
fn slopes_face_every_way_alike() {
    let side = 600;
    let heights = Survey::of(&eroded(hills(4), None), FAR, 20.0, side).heights;
    // Folded by the grid's symmetries, from along an axis to along a diagonal.
    let mut counts = [0.0_f32; 5];
    for at in side..side * (side - 1) {
        let [x, z] = [1, side].map(|step| (heights[at + step] - heights[at - step]).abs());
        counts[((x.min(z).atan2(x.max(z)).to_degrees() / 9.0) as usize).min(4)] += 1.0;
    }
    let mean = counts.iter().sum::<f32>() / 5.0;
    assert!(
        counts.iter().all(|it| (it / mean - 1.0).abs() < 0.08),
        "{counts:?}"
    );
}

#[test]
fn slopes_have_gullies_a_few_metres_apart() {
    let field = eroded(noise(1, 0.00002, 9000.0, 0.0), None);
    let row = |field: &Field| field.sample_grid(Grid::square(I64Vec2::ZERO, 1, 200));
    let (fine, coarse) = (row(&field), row(&field.for_stride(4)));
    let detail = Vec::from_iter(fine.iter().zip(coarse).map(|(fine, coarse)| fine - coarse));
    let hollows = detail
        .windows(3)
        .filter(|it| it[1] < it[0].min(it[2]) && it[1] < -0.02);
    let spacing = detail.len() / hollows.count().max(1);
    assert!((4..25).contains(&spacing), "{spacing} m");
}

#[test]
fn layers_above_add_to_it_and_lift_its_water() {
    let plain = eroded(mountains(1), None);
    let (bumps, stack) = (noise(9, 0.02, 2.0, 50.0), |it| {
        Stack::new(it, None, Some(&plain.layers))
    });
    let field = Field::new(1.0, stack(vec![mountains(1), erosion(), bumps.clone()]));
    let bumps = Field::new(1.0, vec![bumps]);
    let (mut wet, mut dry) = (0, 0);
    for at in places(DVec2::ZERO, 4000.0, 20_000) {
        if let (Some(old), Some(new)) = (plain.water(at), field.water(at)) {
            assert!((new.level - old.level - 50.0).abs() < 1e-3 && new.flow == old.flow);
            wet += 1;
        } else if plain.reaches(Area::around(at, 0.0)).is_empty() {
            assert!((field.height(at) - plain.height(at) - bumps.height(at)).abs() < 1e-3);
            dry += 1;
        }
    }
    assert!(wet > 30 && dry > 5000, "{wet} {dry}");
    assert_eq!(
        field.layers.cached_tiles(),
        plain.layers.cached_tiles(),
        "they share the work"
    );
    assert_eq!(field.changes_since(&plain), [Area::EVERYWHERE]);
}

#[test]
fn a_mask_fades_it_and_rivers_keep_out() {
    let mask = Some(Mask::of_layer(ramp([0.0, 1.0], 1000.0)));
    let field = Field::new(1.0, vec![mountains(1), Layer { mask, ..erosion() }]);
    let bare = Field::new(1.0, vec![mountains(1)]);
    for at in places(DVec2::new(-3500.0, 0.0), 3000.0, 3000) {
        assert_eq!((field.height(at), field.water(at)), (bare.height(at), None));
    }
    let eroded = places(DVec2::new(3500.0, 0.0), 3000.0, 3000);
    assert!(
        eroded
            .iter()
            .filter(|&&at| (field.height(at) - bare.height(at)).abs() > 2.0)
            .count()
            > 2500
    );
    assert!(eroded.iter().any(|&at| field.water(at).is_some()));
}

#[test]
fn a_flat_field_stays_flat_and_a_tilted_one_does_not_drown() {
    let flat = Survey::of(&eroded(ramp([7.0, 7.0], 1.0), None), DVec2::ZERO, 30.0, 128);
    assert!(flat.heights.iter().all(|it| (it - 7.0).abs() < 1e-3) && flat.wet_share() == 0.0);
    for slope in [0.001, 0.1, 2.0] {
        let tilted = Survey::of(
            &eroded(ramp([-1e5 * slope, 1e5 * slope], 2e5), None),
            DVec2::ZERO,
            30.0,
            200,
        );
        assert!(tilted.wet_share() < 0.05, "{slope}: {}", tilted.wet_share());
        assert!(tilted.undrained(&tilted.filled()) < 0.02, "{slope}");
    }
}

#[test]
fn the_widest_settings_stay_within_the_bounds() {
    for (index, (scale, strength)) in [(100.0, 3.0), (16_000.0, 3.0), (700.0, 0.01)]
        .into_iter()
        .enumerate()
    {
        for below in [hills(1), noise(1, 0.01, 1e6, 0.0)] {
            let settings = Erosion {
                scale,
                strength,
                talus_angle: [10.0, 80.0, 38.0][index],
                river_density: [3.0, 3.0, 0.01][index],
                ..Erosion::default()
            };
            let layers = vec![below, Layer::new(Source::Erosion(settings))];
            let field = Field::new(
                [0.01, 1.0, 1000.0][index],
                Stack::new(layers, Some(-30.0), None),
            );
            let bounds = field.bounds();
            for at in places(DVec2::splat(1e10 - 2000.0), 500.0, 500) {
                assert!(
                    (bounds.low..=bounds.high).contains(&field.height(at)),
                    "{settings:?}"
                );
                assert!(
                    field
                        .water(at)
                        .is_none_or(|it| it.level.is_finite() && it.flow.is_finite())
                );
            }
        }
    }
}

#[test]
fn what_it_keeps_is_bounded_however_far_one_goes() {
    let field = Field::new(1.0, Stack::with_cache(vec![hills(1), erosion()], 2048));
    let counts = Vec::from_iter((0..300).map(|kilometre| {
        field.height(DVec2::new(1000.0, 500.0) * f64::from(kilometre));
        field.layers.cached_tiles()
    }));
    let most = |counts: &[usize]| *counts.iter().max().unwrap();
    assert!(most(&counts) < 12 * Tiles::USUAL / 2, "{}", most(&counts));
    assert!(most(&counts[200..]) < most(&counts[..200]) * 11 / 10);
}

#[test]
fn after_preparing_nothing_is_left_to_make() {
    let field = eroded(hills(1), None);
    let radius = field.preparable_radius();
    field.prepare(Area::around(FAR, radius));
    let count = field.layers.cached_tiles();
    for at in places(FAR, radius, 3000) {
        field.water(at);
        field.height(at);
    }
    assert!(count > 0 && field.layers.cached_tiles() == count);
}

#[test]
fn each_level_of_the_clipmap_morphs_exactly_to_the_next() {
    let field = eroded(mountains(1), None);
    let tile = |level| {
        crate::clipmap::height_tile(
            &field,
            TileKey {
                level,
                index: I64Vec2::ZERO,
            },
            16,
        )
        .texels
    };
    assert_eq!(tile(0)[17][0], field.height(DVec2::ONE));
    for level in 0..10 {
        let (own, next) = (tile(level), tile(level + 1));
        for (x, z) in (0..8).flat_map(|x| (0..8).map(move |z| (x, z))) {
            assert_eq!(
                own[2 * z * 16 + 2 * x][1],
                next[z * 16 + x][0],
                "level {level}"
            );
        }
    }
}

#[test]
fn flow_and_sediment_lie_in_hollows_and_distance_is_zero_in_water() {
    let field = eroded(mountains(5), Some(-200.0));
    let at = places(DVec2::ZERO, 4000.0, 30_000);
    let (xs, zs): (Vec<f64>, Vec<f64>) = at.iter().map(|it| (it.x, it.y)).unzip();
    let within = |measure: Measure, min: f32, max: f32| {
        let band = Band::between(min, max, 0.0);
        let mut weights = vec![0.0; at.len()];
        Mask::new(measure, band).sample(&field, &xs, &zs, &mut weights);
        Vec::from_iter(
            at.iter()
                .zip(weights)
                .filter(|it| it.1 > 0.5)
                .map(|it| *it.0),
        )
    };
    let ring = |at: DVec2, radius: f64| {
        (0..16).map(move |it| {
            at + DVec2::from_angle(f64::from(it) * std::f64::consts::FRAC_PI_8) * radius
        })
    };
    let is_hollow = |at: DVec2| {
        ring(at, 30.0).map(|it| field.height(it)).sum::<f32>() / 16.0 > field.height(at)
    };
    let share = |places: &[DVec2], holds: &dyn Fn(DVec2) -> bool| {
        assert!((100..15_000).contains(&places.len()), "{}", places.len());
        places.iter().filter(|&&it| holds(it)).count() as f64 / places.len() as f64
    };
    assert!(share(&within(Measure::Flow, 0.6, 1.0), &is_hollow) > 0.9);
    assert!(share(&within(Measure::Sediment, 0.3, 0.7), &is_hollow) > 0.7);
    assert!(
        share(&within(Measure::Sediment, 0.9, 1.0), &|at| field
            .height_and_normal(at)
            .1
            .y
            > 0.95)
            > 0.7
    );
    let is_near_water =
        |at: DVec2| (0..=25).any(|it| ring(at, it.into()).any(|it| field.water(it).is_some()));
    assert!(
        share(
            &within(Measure::WaterDistance { counts_sea: true }, 1.0, 12.0),
            &is_near_water
        ) > 0.95
    );
    assert!(
        within(Measure::WaterDistance { counts_sea: true }, 1.0, 100.0)
            .iter()
            .all(|&at| field.water(at).is_none_or(|it| it.depth < 0.3))
    );
}

#![allow(clippy::disallowed_methods, reason = "tests may use system maths")]

use glam::{DVec2, Vec2, Vec3Swizzles};
use proptest::prelude::*;

use super::*;
use crate::math::mix_bits;

fn rules(seed: u64, density: f64) -> Rules {
    Rules {
        seed,
        density,
        ..Rules::default()
    }
}

fn sorted(mut plants: Vec<Plant>) -> Vec<Plant> {
    let key = |plant: &Plant| (plant.position.x.to_bits(), plant.position.z.to_bits());
    plants.sort_by_key(key);
    plants
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_area_is_the_union_of_its_parts(
        seed: u64,
        density in 0.05..4.0,
        center in prop::array::uniform2(-1e6..1e6),
        cut in prop::array::uniform2(-20.0..20.0),
    ) {
        let (field, center) = (Field::hills(), DVec2::from(center));
        let scatter = AvoidedScatter { rules: Arc::new(rules(1, 0.02)), radii: vec![2.0], margin: 0.5 };
        let rules = Rules { clumping: 0.5, avoided: vec![scatter], ..rules(seed, density) };
        let (whole, cut) = (Area::around(center, 20.0), center + DVec2::from(cut));
        let mut parts = Vec::new();
        for (left, right) in [(whole.min.x, cut.x), (cut.x, whole.max.x)] {
            for (top, bottom) in [(whole.min.y, cut.y), (cut.y, whole.max.y)] {
                let (min, max) = (DVec2::new(left, top), DVec2::new(right, bottom));
                parts.extend(rules.place(&field, Area { min, max }, RANKS));
            }
        }
        prop_assert!(!parts.is_empty());
        for plant in &parts {
            prop_assert_eq!(plant.position.y as f32, field.height(plant.position.xz()));
        }
        prop_assert_eq!(sorted(parts), sorted(rules.place(&field, whole, RANKS)));
    }

    #[test]
    fn exclusions_change_plants_only_near_those_that_differ(
        seed: u64,
        stumps in prop::collection::vec(prop::array::uniform2(-20.0..20.0), 0..30),
        felled in 0..20_usize,
    ) {
        let (field, area) = (Field::hills(), Area::around(DVec2::ZERO, 20.0));
        let exclusions = stumps.iter().map(|&at| Footprint::disc(at.into(), 0.5)).collect();
        let forest = Rules { exclusions, ..rules(seed, 0.05) };
        let trees = forest.place(&field, area, RANKS);
        let stump = Footprint::disc(trees[felled].position.xz(), 0.2);
        let mut thinned = forest.clone();
        thinned.exclusions.insert(stump);
        prop_assert_eq!(thinned.place(&field, area, RANKS).len(), trees.len() - 1);
        prop_assert_eq!(thinned.changes_since(&forest, &[], 1.0), [stump.area()]);

        let [before, after] = [forest, thinned].map(|trees| Rules {
            avoided: vec![AvoidedScatter { rules: Arc::new(trees), radii: vec![1.5], margin: 0.5 }],
            ..rules(1, 2.0)
        });
        let changed = stump.area().grown(2.0);
        prop_assert_eq!(after.changes_since(&before, &[], 1.0), [changed]);
        let elsewhere = |grass: &Rules| {
            let mut plants = grass.place(&field, area, RANKS);
            plants.retain(|it| !changed.overlaps(Area::around(it.position.xz(), 0.0)));
            plants
        };
        prop_assert_eq!(elsewhere(&before), elsewhere(&after));
    }

    #[test]
    fn the_count_follows_the_density(seed: u64, density in 0.001..100.0_f64, x in -1e5..1e5) {
        let area = Area::around(DVec2::new(x, -x), (1000.0 / density).sqrt() / 2.0);
        let count = pattern::points(seed, density, area, RANKS).len();
        prop_assert!((970..1030).contains(&count), "{count}");
    }

    #[test]
    fn the_drawn_squares_hold_every_plant_that_shows(
        viewer in prop::array::uniform2(-500.0..500.0),
        canopy_distance in prop_oneof![Just(f64::INFINITY), 3.0..30.0],
    ) {
        let (field, rules, viewer) = (Field::hills(), rules(3, 0.5), DVec2::from(viewer));
        let fade = Fade { radius: 40.0, full_range: 0.2, far_density: 0.1, canopy_distance };
        let chunks = Chunks::new(fade, rules.density);
        let shows = |at: DVec2, far: f32| growth(at.distance(viewer) as f32, far) > 1e-4;
        let (mut drawn, mut covered) = (0, 0.0);
        for key in chunks.around(&[viewer], 1.0) {
            if chunks.splits(key, &[viewer], 1.0) {
                continue;
            }
            covered += (chunks.area(key).max - chunks.area(key).min).element_product();
            for batch in chunks.fill(key, &rules, &field, &[Form::whole(0, Format::Plain)]) {
                let nearest = batch.nearest((viewer - batch.anchor.xz()).as_vec2().extend(batch.low.y).xzy());
                let plants = batch.buffer.chunks(12).zip(&batch.vanishing).take(batch.showing(nearest));
                let at = |rows: &[f32]| batch.anchor.xz() + Vec2::new(rows[3], rows[11]).as_dvec2();
                drawn += plants.filter(|(rows, far)| shows(at(rows), **far)).count();
            }
        }
        let all = rules.place(&field, Area::around(viewer, 50.0), RANKS);
        let far = |plant: &Plant| fade.vanishing(plant.rank.into()) * 40.0;
        prop_assert_eq!(drawn, all.iter().filter(|it| shows(it.position.xz(), far(it))).count());
        prop_assert!(covered <= Fade::COVERED * 40.0 * 40.0);
    }
}

#[test]
fn points_keep_apart_and_line_up_in_no_rows_also_when_thinned() {
    for ranks in [RANKS, RANKS / 8] {
        let spacing = (RANKS as f64 / ranks as f64).sqrt();
        let points = pattern::points(9, 1.0, Area::around(DVec2::ZERO, 20.0 * spacing), ranks);
        let mut ways = [0; 8];
        for (index, point) in points.iter().enumerate() {
            let others = points
                .iter()
                .enumerate()
                .filter(|(other, _)| *other != index);
            let nearest = others
                .map(|(_, other)| other.position - point.position)
                .min_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))
                .unwrap();
            assert!(nearest.length() > 0.4 * spacing, "{nearest}");
            let eighths = nearest.to_angle() / std::f64::consts::PI * 8.0;
            ways[eighths.round().rem_euclid(8.0) as usize] += 1;
        }
        assert!(
            ways.iter().all(|&count| count < points.len() / 5),
            "{ways:?}"
        );
    }
}

/// Saved games and servers rely on plants staying where they are.
#[test]
fn placement_never_changes() {
    let rules = Rules {
        clumping: 0.7,
        align: 0.5,
        scale: [0.5, 2.0],
        ..rules(42, 2.0)
    };
    let plants = rules.place(
        &Field::hills(),
        Area::around(DVec2::splat(-300.0), 30.0),
        RANKS,
    );
    let digest = plants.iter().fold(0, |digest, plant| {
        let basis = plant.basis.to_cols_array().map(f64::from);
        let numbers = plant.position.to_array().into_iter().chain(basis);
        numbers.fold(digest, |digest, number| mix_bits(digest ^ number.to_bits()))
    });
    assert_eq!((plants.len(), digest), (4456, 13841390056380352599));
}

#[test]
fn a_turned_box_covers_its_own_ground_and_no_more() {
    let footprint = Footprint {
        center: DVec2::new(5.0, 5.0),
        axes: [DVec2::new(3.0, 3.0), DVec2::ZERO, DVec2::new(-1.0, 1.0)],
        radius: 0.0,
    };
    assert!(footprint.contains(DVec2::new(7.9, 7.9)));
    assert!(!footprint.contains(DVec2::new(8.1, 8.1)));
    assert!(!footprint.contains(DVec2::new(6.1, 3.9)));
}

//! Biomes and seeds.

use glam::DVec2;
use proptest::prelude::*;
use terrain_core::field::{Biome, Field, Mask};
use terrain_core::ground::{Cover, Rule};

use crate::scenery::{bits, field, layer, point, rounding, seeded};

pub fn biomes() -> impl Strategy<Value = Vec<Biome>> {
    let mask = prop::option::weighted(0.9, layer().prop_map(Mask::of_layer));
    let biome = (mask, prop::collection::vec(layer(), 0..3));
    prop::collection::vec(
        biome.prop_map(|(mask, layers)| Biome { mask, layers }),
        1..6,
    )
}

fn points() -> impl Strategy<Value = (Vec<f64>, Vec<f64>)> {
    prop::collection::vec(point(60.0).prop_map(<(f64, f64)>::from), 1..300)
        .prop_map(|it| it.into_iter().unzip())
}

fn in_world(field: &Field, seed: u64, biomes: &[Biome]) -> Field {
    field.on_layers(field.layers.in_world(seed, biomes.to_vec(), None))
}

fn heights(field: &Field, xs: &[f64], zs: &[f64]) -> Vec<f32> {
    let mut heights = vec![0.0; xs.len()];
    field.sample(xs, zs, &mut heights);
    heights
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn heights_are_the_biomes_own_by_their_shares(field in field(), biomes in biomes(), (xs, zs) in points()) {
        let world = in_world(&field, 0, &biomes);
        let (below, found) = (heights(&field, &xs, &zs), heights(&world, &xs, &zs));
        let (mut expected, shares) = (below.clone(), world.biome_shares(&xs, &zs));
        for (biome, shares) in biomes.iter().zip(&shares) {
            let alone = Field::new(field.cell_size, [&field.layers[..], &biome.layers].concat());
            for (at, own) in heights(&alone, &xs, &zs).into_iter().enumerate() {
                expected[at] += (own - below[at]) * shares[at];
            }
        }
        let (bounds, slack) = (world.bounds(), rounding(&world));
        for at in 0..xs.len() {
            let total: f32 = shares.iter().map(|it| it[at]).sum();
            prop_assert!(total <= 1.0001 && (total > 0.0 || found[at] == below[at]));
            prop_assert!((found[at] - expected[at]).abs() <= slack);
            prop_assert!((bounds.low - slack..=bounds.high + slack).contains(&found[at]));
        }
    }

    #[test]
    fn no_height_depends_on_the_points_beside_it(field in field(), biomes in biomes(), seed in 0..3_u64, (xs, zs) in points()) {
        let world = in_world(&field, seed, &biomes);
        let alone = (0..xs.len()).flat_map(|at| heights(&world, &xs[at..=at], &zs[at..=at]));
        prop_assert_eq!(bits(&Vec::from_iter(alone)), bits(&heights(&world, &xs, &zs)));
    }

    #[test]
    fn the_layers_of_a_biome_take_its_share_and_no_more(field in field(), biomes in biomes(), at in point(60.0)) {
        let (world, anywhere) = (in_world(&field, 0, &biomes), Rule::new([0.0, 90.0], 1.0, [-2e6, 2e6], 1.0));
        let mut cover = Cover { rules: vec![anywhere], masks: vec![None], ..Cover::default() };
        for biome in 0..biomes.len() {
            cover.add_to_biome(biome, anywhere, None);
            cover.add_to_biome(biome, Rule::new([20.0, 90.0], 40.0, [-2e6, 2e6], 1.0), None);
        }
        let weights = cover.weights_at(&world, at).unwrap();
        for (biome, share) in world.biome_shares_at(at).into_iter().enumerate() {
            prop_assert!((weights[cover.layers_of(biome)].iter().sum::<f32>() - share).abs() < 1e-5);
        }
    }
}

#[test]
fn each_seed_has_its_own_hills_and_zero_the_usual() {
    let height = |seed| in_world(&Field::hills(), seed, &[]).height(DVec2::new(300.0, 700.0));
    assert_eq!(height(0), Field::hills().height(DVec2::new(300.0, 700.0)));
    let mut all = bits(&Vec::from_iter((0..50).chain([u64::MAX]).map(height)));
    all.sort_unstable();
    all.dedup();
    assert_eq!(all.len(), 51);
}

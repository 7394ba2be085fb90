//! Heights, rivers and plants are the same to the bit on every system, as saves and peers need.
//! `cargo xtask test-systems` also runs this for Windows and for arm64. The sums are x86-64 Linux's.

use std::sync::Arc;

use bytemuck::{NoUninit, cast_slice};
use glam::DVec2;
use terrain_core::erosion::Erosion;
use terrain_core::field::{Edge, Field, Interpolation, Layer, PlacedMap, Source};
use terrain_core::math::Area;
use terrain_core::noise::{FractalType, Noise, NoiseSettings, NoiseType, WarpType};
use terrain_core::raster::Raster;
use terrain_core::scatter::{RANKS, Rules};

const CENTERS: [DVec2; 2] = [DVec2::ZERO, DVec2::new(-3.1e6, 7.7e5)];

fn checksum<T: NoUninit>(values: &[T]) -> u32 {
    assert!(values.len() > 50, "too few values to tell");
    crc32fast::hash(cast_slice(values))
}

/// On and between the vertices, near the origin and far from it.
fn places() -> impl Iterator<Item = DVec2> {
    let offset = |index: i32| DVec2::new((index % 48).into(), (index / 48).into()) * 20.75;
    let around = move |center| (0..48 * 48).map(move |index| center + offset(index));
    CENTERS.into_iter().flat_map(around)
}

fn heights(field: &Field) -> Vec<f32> {
    places().map(|at| field.height(at)).collect()
}

fn noise(settings: NoiseSettings, amplitude: f32) -> Layer {
    Layer::new(Source::Noise {
        noise: Noise::new(settings, 1.0),
        amplitude,
        offset: 0.0,
    })
}

fn eroded() -> Field {
    let settings = NoiseSettings {
        frequency: 0.0004,
        ..NoiseSettings::default()
    };
    let erosion = Layer::new(Source::Erosion(Erosion::default()));
    Field::new(1.0, vec![noise(settings, 600.0), erosion])
}

#[test]
fn every_noise_gives_the_same_heights() {
    use {FractalType as F, NoiseType::*, WarpType as W};
    let mut all = Vec::new();
    for noise_type in [Simplex, SimplexSmooth, Cellular, Perlin, ValueCubic, Value] {
        for (fractal_type, warp) in [
            (F::None, Some(W::Simplex)),
            (F::Fbm, None),
            (F::Ridged, Some(W::SimplexReduced)),
            (F::PingPong, Some(W::BasicGrid)),
        ] {
            let settings = NoiseSettings {
                noise_type,
                fractal_type,
                fractal_weighted_strength: 0.3,
                domain_warp_enabled: warp.is_some(),
                domain_warp_type: warp.unwrap_or(W::Simplex),
                ..NoiseSettings::default()
            };
            all.extend(heights(&Field::new(1.0, vec![noise(settings, 50.0)])));
        }
    }
    assert_eq!(checksum(&all), 0x1226faca);
}

#[test]
fn a_map_gives_the_same_heights() {
    let values = (0..256_u16).map(|it| f32::from(it * 37 % 101) / 101.0);
    let raster = Arc::new(Raster::from_f32(16, 16, values.collect()).unwrap());
    let sums = [Interpolation::Linear, Interpolation::Cubic].map(|interpolation| {
        let map = Source::Map(PlacedMap {
            raster: raster.clone(),
            scale: 80.0,
            offset: 1.5,
            pixel_size: DVec2::new(7.3, 11.9),
            position: DVec2::new(3.3, -4.1),
            place: None,
            voids: Default::default(),
            edge: Edge::Mirror,
            interpolation,
        });
        checksum(&heights(&Field::new(0.3, vec![Layer::new(map)])))
    });
    assert_eq!(sums, [0x014819e6, 0x77c8bff8]);
}

#[test]
fn erosion_gives_the_same_valleys_and_rivers() {
    let field = eroded();
    let spread = (0..400 * 400).map(|it| DVec2::new((it % 400).into(), (it / 400).into()) * 9.5);
    let water = spread.filter_map(|at| field.water(at));
    let water: Vec<f32> = water
        .flat_map(|it| [it.level, it.flow.x, it.flow.y])
        .collect();
    assert_eq!(
        [checksum(&heights(&field)), checksum(&water)],
        [0x7de5333d, 0x507bc57a]
    );
}

#[test]
fn plants_have_the_same_ids_and_transforms() {
    let field = eroded();
    let rules = Rules {
        seed: 7,
        density: 0.05,
        slopes: [2.0, 35.0],
        scale: [0.7, 1.4],
        align: 0.5,
        clumping: 0.6,
        ..Rules::default()
    };
    let plants = CENTERS.map(|at| rules.place(&field, Area::around(at, 150.0), RANKS));
    let plants = || plants.iter().flatten();
    let sums = [
        checksum(&Vec::from_iter(plants().map(|it| it.id))),
        checksum(&Vec::from_iter(plants().map(|it| it.position.to_array()))),
        checksum(&Vec::from_iter(plants().map(|it| it.basis.to_cols_array()))),
    ];
    assert_eq!(sums, [0xe789b6b7, 0x6780ee07, 0xd10d4921]);
}

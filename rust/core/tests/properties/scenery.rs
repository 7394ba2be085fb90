//! Random fields, and the settings that make every run try the same cases.

use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use terrain_core::field::{Blend, Edge, Field, Interpolation, Layer, Mask, PlacedMap, Source};
use terrain_core::noise::{Noise, NoiseSettings};
use terrain_core::raster::Raster;

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

pub fn point(reach: f64) -> impl Strategy<Value = DVec2> {
    (-reach..reach, -reach..reach).prop_map(DVec2::from)
}

pub fn index(reach: i64) -> impl Strategy<Value = I64Vec2> {
    (-reach..=reach, -reach..=reach).prop_map(I64Vec2::from)
}

fn noise() -> impl Strategy<Value = Source> {
    let shape = (any::<i32>(), 0.002..0.2_f32, 1..4);
    (shape, -30.0..30.0_f32, -5.0..5.0_f32).prop_map(|(shape, amplitude, offset)| {
        let settings = NoiseSettings {
            seed: shape.0,
            frequency: shape.1,
            fractal_octaves: shape.2,
            ..NoiseSettings::default()
        };
        Source::Noise {
            noise: Noise::new(settings, 1.0),
            amplitude,
            offset,
        }
    })
}

fn map() -> impl Strategy<Value = Source> {
    let raster = (1..7_usize, 1..7_usize).prop_flat_map(|(width, height)| {
        prop::collection::vec(-1.0..1.0_f32, width * height)
            .prop_map(move |values| Arc::new(Raster::from_f32(width, height, values).unwrap()))
    });
    let fading = [0.0, 9.0].map(|fade_width| Edge::None { fade_width });
    let edge = select([&[Edge::Repeat, Edge::Mirror, Edge::Clamp], &fading[..]].concat());
    let interpolation = select(vec![Interpolation::Linear, Interpolation::Cubic]);
    let place = (point(20.0), 0.5..12.0);
    (raster, -20.0..20.0_f32, place, edge, interpolation).prop_map(
        |(raster, scale, (position, pixel), edge, interpolation)| {
            Source::Map(PlacedMap {
                raster,
                scale,
                offset: 1.5,
                pixel_size: DVec2::new(pixel, 1.5 * pixel),
                position,
                place: None,
                voids: Default::default(),
                edge,
                interpolation,
            })
        },
    )
}

pub fn layer() -> impl Strategy<Value = Layer> {
    use Blend::*;
    let source = || prop_oneof![noise(), map()];
    let blend = select(vec![Add, Add, Add, Multiply, Min, Max, Replace]);
    let mask = prop::option::weighted(0.3, source());
    (source(), blend, mask).prop_map(|(source, blend, mask)| Layer {
        blend,
        mask: mask.map(|mask| Mask::of_layer(Layer::new(mask))),
        ..Layer::new(source)
    })
}

pub fn field() -> impl Strategy<Value = Field> {
    let cell_size = select(vec![0.25, 0.3, 1.0, 4.0]);
    (cell_size, prop::collection::vec(layer(), 1..4))
        .prop_map(|(cell_size, layers)| Field::new(cell_size, layers))
}

/// The height of one vertex, sampled by itself.
pub fn vertex_height(field: &Field, vertex: I64Vec2) -> f32 {
    let (at, mut height) = (field.position(vertex), [0.0]);
    field.sample(&[at.x], &[at.y], &mut height);
    height[0]
}

/// What rounding may do to a height of this field.
pub fn rounding(field: &Field) -> f32 {
    let bounds = field.bounds();
    1e-5 * bounds.low.abs().max(bounds.high.abs()).max(1.0)
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
    pool.build().unwrap().install(work)
}

pub fn bits(heights: &[f32]) -> Vec<u32> {
    heights.iter().map(|height| height.to_bits()).collect()
}

/// A square map from the origin, a metre to a pixel.
pub fn map_of(side: usize, height: impl Fn(f32, f32) -> f32) -> PlacedMap {
    let values = (0..side * side).map(|at| height((at % side) as f32, (at / side) as f32));
    PlacedMap {
        raster: Arc::new(Raster::from_f32(side, side, values.collect()).unwrap()),
        scale: 1.0,
        offset: 0.0,
        pixel_size: DVec2::ONE,
        position: DVec2::ZERO,
        place: None,
        voids: Default::default(),
        edge: Edge::Clamp,
        interpolation: Interpolation::Linear,
    }
}

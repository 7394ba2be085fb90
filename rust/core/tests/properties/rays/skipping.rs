//! Rays that leap and read tiles find exactly what a walk over every cell finds.

use std::sync::Arc;

use glam::{DVec2, DVec3, I64Vec2};
use proptest::prelude::*;
use proptest::sample::select;
use rayon::prelude::*;
use terrain_core::erosion::Erosion;
use terrain_core::field::*;
use terrain_core::math::{Area, Bounds, Span};
use terrain_core::raster::{Place, Raster, Samples};

use crate::scenery::*;
use crate::{biomes, edits, stages};

/// Smooth, with single spikes that no bound may miss.
fn spiky(side: usize, seed: f32) -> PlacedMap {
    map_of(side, |x, z| {
        let spike = if (x * 7.0 + z * 13.0 + seed.floor()) % 389.0 == 0.0 {
            25.0
        } else {
            0.0
        };
        15.0 * (x * 0.05 + seed).sin() * (z * 0.07).cos() + spike
    })
}

/// A map of many blocks, or three tiles of a survey, of which one is coarser.
fn survey() -> impl Strategy<Value = Vec<Layer>> {
    let edge = select(vec![
        Edge::Repeat,
        Edge::Mirror,
        Edge::Clamp,
        Edge::None { fade_width: 9.0 },
    ]);
    let interpolation = select(vec![Interpolation::Linear, Interpolation::Cubic]);
    let look = (
        edge,
        interpolation,
        select(vec![0.1, 0.7, 1.0, 6.0]),
        select(vec![1.0, -2.0]),
    );
    (look, point(40.0), 0.0..99.0_f32, select(vec![1, 3])).prop_map(
        |((edge, interpolation, pixel, scale), position, seed, tiles)| {
            let parts = [
                ([0.0, 0.0], 71, 1.0),
                ([70.0, 0.0], 36, 2.0),
                ([0.0, -70.0], 71, 1.0),
            ];
            let tile = |&([x, y], side, step): &([f64; 2], usize, f64)| {
                Layer::new(Source::Map(PlacedMap {
                    place: Place::new([5e5 + x, 4e6 + y], [step; 2]),
                    pixel_size: DVec2::splat(pixel * step),
                    position: position - 50.0 * pixel,
                    offset: -20.0,
                    scale,
                    edge,
                    interpolation,
                    ..spiky(side, seed + x as f32)
                }))
            };
            let layers = join_tiles(parts[..tiles].iter().map(tile).collect());
            assert_eq!(layers.len(), 1);
            layers
        },
    )
}

/// With room for few tiles, so that they are soon made and often pushed out.
fn ground() -> impl Strategy<Value = Field> {
    let layers = prop_oneof![
        1 => Just(Field::hills().layers.to_vec()),
        2 => prop::collection::vec(layer(), 1..4),
        3 => (survey(), prop::option::of(layer())).prop_map(|(mut maps, top)| {
            maps.extend(top);
            maps
        }),
        1 => (layer(), stages::masked()).prop_map(|(below, top)| vec![below, top]),
    ];
    let (cell_size, room) = (select(vec![0.3, 1.0, 4.0]), select(vec![64, 256]));
    let biomes = prop::option::weighted(0.08, biomes::biomes());
    (layers, biomes, cell_size, room).prop_map(|(layers, biomes, cell_size, room)| {
        let world = Stack::from(layers).in_world(0, biomes.unwrap_or_default(), None);
        Field::new(cell_size, Stack::with_cache(world.to_vec(), room))
    })
}

#[derive(Clone, Debug)]
enum Change {
    Edit(edits::Step),
    Style(Blend, Option<Mask>),
    Flags([bool; 3]),
    CellSize,
}

fn change() -> impl Strategy<Value = Change> {
    let style = (
        select(Blend::ALL.to_vec()),
        prop::option::of(stages::mask()),
    );
    prop_oneof![
        12 => edits::step().prop_map(Change::Edit),
        2 => style.prop_map(|(blend, mask)| Change::Style(blend, mask)),
        1 => any::<[bool; 3]>().prop_map(Change::Flags),
        1 => Just(Change::CellSize),
    ]
}

fn make(change: Change, field: &mut Field, placed: &mut Vec<Arc<Feature>>) {
    let edits = &mut field.edits;
    match change {
        Change::Edit(step)
            if edits
                .sculpts
                .iter()
                .all(|it| it.sculpt.suits(field.cell_size)) =>
        {
            edits::take(step, field, placed)
        }
        Change::Edit(_) => edits.sculpts.clear(),
        Change::Style(blend, mask) => {
            if let Some(layer) = edits.sculpts.first_mut() {
                (layer.blend, layer.mask) = (blend, mask);
            }
        }
        Change::Flags(flags) => {
            [
                edits.holes_closed,
                edits.rises_ignored,
                edits.rises_on_paths_ignored,
            ] = flags
        }
        Change::CellSize => field.cell_size *= 1.25,
    }
}

/// In cells, and in metres above the ground at either end.
type Aim = (DVec2, DVec2, [f64; 2]);

/// Long enough to leap. Many run along the borders of tiles or through their corners.
fn aim() -> impl Strategy<Value = Aim> {
    let way = prop_oneof![
        3 => (0.0..7.0).prop_map(DVec2::from_angle),
        1 => index(1).prop_map(|it| it.as_dvec2()),
    ];
    let target = prop_oneof![3 => point(50.0), 1 => index(2).prop_map(|it| it.as_dvec2() * 16.0)];
    let above = prop_oneof![-3.0..6.0, 0.0..120.0];
    (target, way, 64..150, above, -4.0..1.0).prop_map(|(target, way, cells, above, below)| {
        (target - way * f64::from(cells), target, [above, below])
    })
}

fn ray(field: &Field, (from, to, above): Aim) -> [DVec3; 2] {
    let over = |cells: DVec2, above: f64| {
        let at = cells * field.cell_size;
        DVec3::new(at.x, f64::from(field.closed_height(at)) + above, at.y)
    };
    let from = over(from, above[0]);
    [from, from.lerp(over(to, above[1]), 1.25)]
}

/// Casts each ray `turns` times.
fn check(field: &Field, aims: &[Aim], turns: usize) {
    for [from, to] in aims.iter().map(|&it| ray(field, it)) {
        let expected = field.walk_ray(from, to);
        for turn in 0..turns {
            assert_eq!(
                field.intersect_ray(from, to),
                expected,
                "{from} to {to}, turn {turn}"
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_ray_hits_the_same_with_any_tiles_and_after_any_change(
        mut field in ground(),
        changes in prop::collection::vec(change(), 0..10),
        aims in prop::collection::vec(aim(), 5),
    ) {
        let (mut placed, first) = (Vec::new(), field.clone());
        check(&field, &aims, 40);
        for change in changes {
            make(change, &mut field, &mut placed);
            check(&field, &aims, 8);
        }
        check(&first, &aims, 1);
    }
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn samples_keep_to_the_bounds_of_their_area(
        mut field in ground(),
        changes in prop::collection::vec(change(), 0..5),
        places in prop::collection::vec((index(90), 0..12_i64), 12),
    ) {
        let mut placed = Vec::new();
        changes.into_iter().for_each(|it| make(it, &mut field, &mut placed));
        for (middle, reach) in places {
            let span = Span::around(middle, reach);
            let found = Bounds::of(field.sample_grid(Grid::of(span)));
            let area = Area::holding([span.min, span.max].map(|it| field.position(it)));
            let (bounds, slack) = (field.bounds_in(area), rounding(&field).min(0.5));
            prop_assert!(
                bounds.low - slack <= found.low && found.high <= bounds.high + slack,
                "{found:?} leaves {bounds:?} in {area:?}"
            );
        }
    }

    #[test]
    fn a_maps_ranges_hold_its_pixels_and_no_far_ones(
        (width, height, kind) in (1..70_usize, 1..70_usize, 0..6),
        (seed, corner, reach) in (any::<u64>(), index(70), 0..20_i64),
    ) {
        let bits = (0..width * height).map(|at| terrain_core::math::mix_bits(seed ^ at as u64));
        let samples = match kind {
            0 => Samples::Unit8(bits.map(|it| it as u8).collect()),
            1 => Samples::Unit16(bits.map(|it| it as u16).collect()),
            2 => Samples::U16(bits.map(|it| it as u16).collect()),
            3 => Samples::I16(bits.map(|it| it as i16).collect()),
            4 => Samples::F16(bits.map(|it| it as u16 & 0xbfff).collect()),
            _ => Samples::F32(bits.map(|it| f32::from(it as i16)).collect()),
        };
        let raster = Raster::new(width, height, samples).unwrap();
        let size = I64Vec2::new(width as i64, height as i64);
        let whole = Span { min: I64Vec2::ZERO, max: size - 1 };
        let range = |span: Span| {
            let values = span.within(whole).iter().map(|it| raster.value(it.x as usize, it.y as usize));
            Bounds::of(values)
        };
        prop_assert_eq!(raster.range(), (range(whole).low, range(whole).high));
        let pixels = Span::around(corner.rem_euclid(size), reach).within(whole);
        let ((low, high), inner, outer) = (raster.range_in(pixels), range(pixels), range(pixels.grown(15)));
        prop_assert!([outer.low, low, inner.low, inner.high, high, outer.high].is_sorted());
    }
}

fn fan(around: DVec2) -> Vec<Aim> {
    let aim = |at: u8| {
        let way = DVec2::from_angle(at.into()) * 300.0;
        (around, around + way, [1.0 + f64::from(at) * 3.0, 0.0])
    };
    (0..16).map(aim).collect()
}

#[test]
fn threads_that_share_tiles_hit_the_same_on_eroded_ground_and_far_away() {
    let erosion = Erosion {
        scale: 500.0,
        ..Erosion::default()
    };
    let hills = Field::hills().layers.to_vec();
    let eroded = [hills.clone(), vec![Layer::new(Source::Erosion(erosion))]].concat();
    for (layers, around) in [(eroded, DVec2::ZERO), (hills, DVec2::new(-9e9, 7e9))] {
        let field = Field::new(1.0, layers);
        check(&field, &fan(around), 1);
        let before = field.layers.cached_tiles();
        on_threads(4, || {
            (0..4)
                .into_par_iter()
                .for_each(|_| check(&field, &fan(around), 40))
        });
        assert!(field.layers.cached_tiles() > before + 20);
    }
}

#[test]
fn a_ray_meets_each_kind_of_edit_that_is_made_where_it_has_tiles() {
    use edits::Step::{Brush, Path, Stamp};
    let level = Field::new(1.0, vec![Layer::new(Source::Map(map_of(1, |_, _| 5.0)))]);
    let (from, to) = (DVec3::new(-300.0, 5.9, 0.5), DVec3::new(300.0, 4.1, 0.5));
    for step in [
        Brush(DVec2::ZERO, 9.0, Tool::Raise { amount: 3.0 }),
        Brush(DVec2::ZERO, 9.0, Tool::Hole { open: true }),
        Stamp(DVec2::ZERO, DVec2::X * 20.0, Blend::Add),
        Path([-9.0, -3.0, 3.0, 9.0].map(|z| DVec2::new(0.0, z)), 4.0),
    ] {
        let mut edited = level.clone();
        edits::take(step, &mut edited, &mut Vec::new());
        assert_ne!(edited.walk_ray(from, to), level.walk_ray(from, to));
        for field in [&level, &edited, &level] {
            let expected = field.walk_ray(from, to);
            (0..400).for_each(|_| assert_eq!(field.intersect_ray(from, to), expected));
            assert!(field.layers.cached_tiles() >= 10);
        }
    }
}

#[test]
fn only_rays_that_come_back_make_tiles_and_no_more_than_there_is_room_for() {
    let field = Field::new(1.0, Stack::with_cache(Field::hills().layers.to_vec(), 64));
    for place in 0..200 {
        check(&field, &fan(DVec2::X * 700.0 * f64::from(place))[..2], 1);
    }
    assert_eq!(field.layers.cached_tiles(), 0);
    check(&field, &fan(DVec2::ZERO), 200);
    assert!((32..=64).contains(&field.layers.cached_tiles()));
}

#[test]
fn the_bounds_of_a_small_area_are_close_over_noise_maps_and_edits() {
    let map = Layer::new(Source::Map(map_of(300, |x, _| x - 250.0)));
    for mut field in [Field::hills(), Field::new(1.0, vec![map])] {
        let tower = edits::Step::Brush(DVec2::splat(200.0), 9.0, Tool::Raise { amount: 500.0 });
        edits::take(tower, &mut field, &mut Vec::new());
        let at = DVec2::splat(100.0);
        assert!(field.bounds_in(Area::around(at, 4.0)).high < field.height(at) + 20.0);
    }
}

use std::sync::Arc;

use glam::DVec2;
use proptest::prelude::*;
use proptest::sample::select;
use terrain_core::field::{Edge, Field, Interpolation, Layer, PlacedMap, Source, join_tiles};
use terrain_core::math::Area;
use terrain_core::raster::{Place, Raster, Voids};

use crate::scenery::*;

/// An arc second, which no float holds exactly.
const STEP: f64 = 1.0 / 3600.0;
const PIXEL: DVec2 = DVec2::new(2.0, 4.0);

fn ground(x: f64, y: f64) -> f32 {
    (500.0 + 40.0 * (x * 0.3).sin() * (y * 0.2).cos() + x) as f32
}

/// A part of one survey, with every `stride`th column.
fn part(corner: [usize; 2], size: [usize; 2], stride: usize) -> PlacedMap {
    let [left, top] = corner.map(|it| it as f64);
    let at = |it: usize| {
        ground(
            left + (it % size[0] * stride) as f64,
            top + (it / size[0]) as f64,
        )
    };
    let values = (0..size[0] * size[1]).map(at).collect();
    let origin = [-72.0 + left * STEP, 45.0 - top * STEP];
    PlacedMap {
        raster: Arc::new(Raster::from_f32(size[0], size[1], values).unwrap()),
        scale: 1.0,
        offset: 0.0,
        pixel_size: PIXEL * DVec2::new(stride as f64, 1.0),
        position: DVec2::ZERO,
        place: Place::new(origin, [STEP * stride as f64, STEP]),
        voids: Voids::default(),
        edge: Edge::None { fade_width: 0.0 },
        interpolation: Interpolation::Linear,
    }
}

fn field_of(maps: impl IntoIterator<Item = PlacedMap>) -> Field {
    let layers = maps.into_iter().map(|map| Layer::new(Source::Map(map)));
    Field::new(1.0, join_tiles(layers.collect()))
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn tiles_in_any_order_are_the_map_that_they_were_cut_from(
        order in Just((0..6_usize).collect::<Vec<_>>()).prop_shuffle(),
        overlap in select(vec![0, 1, 6]),
        edge in select(vec![Edge::Repeat, Edge::Mirror, Edge::Clamp, Edge::None { fade_width: 9.0 }]),
        interpolation in select(vec![Interpolation::Linear, Interpolation::Cubic]),
        points in prop::collection::vec(point(200.0), 300),
    ) {
        let corner = |index: usize| [index % 3 * 10, index / 3 * 12];
        let styled = |map| PlacedMap { edge, interpolation, ..map };
        let tiles = order.iter().map(|&it| part(corner(it), [10 + overlap, 12 + overlap], 1));
        let joined = field_of(tiles.map(styled));
        let whole = field_of([styled(PlacedMap {
            position: -DVec2::from(corner(order[0]).map(|it| it as f64)) * PIXEL,
            ..part([0, 0], [30 + overlap, 24 + overlap], 1)
        })]);
        prop_assert_eq!(joined.bounds(), whole.bounds());
        for at in points {
            prop_assert_eq!(joined.height(at), whole.height(at));
        }
    }
}

#[test]
fn a_tile_with_every_second_column_meets_a_fine_one() {
    let [coarse, fine] = [part([0, 0], [9, 9], 2), part([0, 8], [17, 9], 1)];
    for (field, top) in [
        (field_of([coarse.clone(), fine.clone()]), 0.0),
        (field_of([fine, coarse]), 8.0),
    ] {
        for (x, y) in [
            (4.0, 3.0),
            (16.0, 0.0),
            (16.0, 8.0),
            (7.0, 9.0),
            (16.0, 16.0),
        ] {
            assert_eq!(field.height(DVec2::new(x, y - top) * PIXEL), ground(x, y));
        }
    }
}

#[test]
fn a_missing_corner_ends_with_its_neighbours_or_continues_them_without_a_step() {
    let corners = [[0, 0], [10, 0], [0, 10]];
    let ending = field_of(corners.map(|it| part(it, [10, 10], 1)));
    assert_eq!(ending.height(DVec2::new(15.0, 15.0) * PIXEL), 0.0);
    assert!(ending.height(DVec2::new(9.5, 5.0) * PIXEL) > 400.0);

    let going_on = field_of(corners.map(|it| PlacedMap {
        edge: Edge::Clamp,
        ..part(it, [10, 10], 1)
    }));
    let height = |x: i32, y: i32| going_on.height(DVec2::new(x.into(), y.into()) * PIXEL);
    for (x, y) in (8..20).flat_map(|x| (8..20).map(move |y| (x, y))) {
        assert!((height(x, y) - height(x + 1, y)).abs() < 20.0);
        assert!((height(x, y) - height(x, y + 1)).abs() < 20.0);
    }
}

#[test]
fn a_real_height_counts_before_another_tiles_filled_void() {
    let (mut west, east) = (part([0, 0], [12, 10], 1), part([8, 0], [12, 10], 1));
    let is_void = |index: usize| index % 12 >= 9;
    let filled = |it: usize| {
        if is_void(it) {
            -1.0
        } else {
            west.raster.value(it % 12, it / 12)
        }
    };
    west.raster = Arc::new(Raster::from_f32(12, 10, (0..120).map(filled).collect()).unwrap());
    west.voids = Voids::of((0..120).map(is_void));
    let field = field_of([west, east]);
    for (x, y) in (0..20).map(|x| (f64::from(x), f64::from(x % 10))) {
        assert_eq!(field.height(DVec2::new(x, y) * PIXEL), ground(x, y));
    }
}

#[test]
fn only_neighbours_at_one_position_are_joined() {
    let (west, east) = (part([0, 0], [10, 10], 1), part([10, 0], [10, 10], 1));
    let moved = PlacedMap {
        position: DVec2::new(20.0, 0.0),
        ..east.clone()
    };
    for other in [moved, west.clone(), part([11, 0], [10, 10], 1)] {
        assert_eq!(field_of([west.clone(), other]).layers.len(), 2);
    }
    let inset = part([7, 2], [3, 3], 1);
    assert_eq!(
        field_of([west.clone(), east.clone(), inset]).layers.len(),
        2
    );
    assert_eq!(
        field_of([west.clone(), east.clone()]),
        field_of([west, east])
    );
}

#[test]
fn each_tile_keeps_its_own_scale_and_offset() {
    let raised = PlacedMap {
        scale: 2.0,
        offset: 7.0,
        ..part([10, 0], [10, 10], 1)
    };
    let field = field_of([part([0, 0], [10, 10], 1), raised]);
    let height = field.height(DVec2::new(12.0, 3.0) * PIXEL);
    assert_eq!(height, ground(12.0, 3.0) * 2.0 + 7.0);
    assert!(field.bounds().high >= height);
}

/// A tile that has filled a void of the survey with `level`, after a short way from its rim.
fn with_void(corner: [usize; 2], size: [usize; 2], void: (DVec2, f64), level: f32) -> PlacedMap {
    let place = |it: usize| DVec2::new((corner[0] + it % size[0]) as f64, (it / size[0]) as f64);
    let depths = (0..size[0] * size[1]).map(|it| (void.1 - place(it).distance(void.0)) as f32);
    let values = depths.clone().map(|it| level * (it / 10.0).clamp(0.0, 1.0));
    PlacedMap {
        raster: Arc::new(Raster::from_f32(size[0], size[1], values.collect()).unwrap()),
        voids: Voids::of(depths.map(|it| it > 0.0)),
        ..part(corner, size, 1)
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_void_across_a_seam_has_no_step(overlap in select(vec![0, 1, 6]), x in 30.0..50.0, radius in 12.0..28.0) {
        let void = (DVec2::new(x, 30.0), radius);
        let tiles = [(0, 50.0), (40, -50.0)].map(|(left, level)| with_void([left, 0], [40 + overlap, 60], void, level));
        let field = field_of(tiles.map(|it| PlacedMap { edge: Edge::Clamp, ..it }));
        for pixel in (0..79 * 59).map(|it| DVec2::new(f64::from(it % 79), f64::from(it / 79))) {
            let height = field.height(pixel * PIXEL);
            for next in [pixel + DVec2::X, pixel + DVec2::Y] {
                let step = (field.height(next * PIXEL) - height).abs();
                prop_assert!(step < 15.0, "{step} at {pixel}");
            }
            prop_assert!(height == 0.0 || pixel.distance(void.0) < radius);
            let bounds = field.bounds_in(Area::around(pixel * PIXEL, 0.1));
            prop_assert!((bounds.low - 1e-3..=bounds.high + 1e-3).contains(&height));
        }
    }
}

#[test]
fn a_void_that_stops_short_of_a_seam_keeps_its_fill() {
    let (mut west, east) = (part([0, 0], [20, 20], 1), part([20, 0], [20, 20], 1));
    let is_void = |it: usize| (12..19).contains(&(it % 20)) && (4..15).contains(&(it / 20));
    west.voids = Voids::of((0..400).map(is_void));
    let field = field_of([west, east]);
    for (x, y) in (0..800).map(|it| (f64::from(it % 40), f64::from(it / 40))) {
        assert_eq!(field.height(DVec2::new(x, y) * PIXEL), ground(x, y));
    }
}

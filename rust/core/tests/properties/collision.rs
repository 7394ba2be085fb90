use std::collections::HashSet;

use glam::{DAffine3, DQuat, DVec2, DVec3, I64Vec2, Vec3Swizzles};
use proptest::prelude::*;
use proptest::sample::select;
use terrain_core::collision::{
    Cast, Demand, Geometry, Hull, Rider, TileFormat, lifts, region_level,
};
use terrain_core::field::{Field, Layer, Source};
use terrain_core::math::{Area, Span};
use terrain_core::noise::{Noise, NoiseSettings};

use crate::scenery::*;

fn span(most: i64) -> impl Strategy<Value = Span> {
    let some = (index(8), 0..most, 0..most).prop_map(|(min, x, z)| Span {
        min,
        max: min + I64Vec2::new(x, z),
    });
    prop_oneof![1 => Just(Span::EMPTY), 4 => some]
}

fn format() -> impl Strategy<Value = TileFormat> {
    select(vec![TileFormat::Plain, TileFormat::Jolt])
}

/// The position of each sample of a tile's shape, row by row. A hole has NaN for its height.
fn samples(format: TileFormat, field: &Field, tile: I64Vec2) -> Vec<DVec3> {
    let shape = format.shape(&format.sample(field, tile), field.cell_size);
    let [center, scale] = format.place(tile, shape.base, field.cell_size, DVec3::ZERO);
    let Geometry::Heights(heights, _) = shape.geometry else {
        panic!("a field with no holes gives height maps");
    };
    let (side, middle) = (format.samples(), (format.samples() - 1) as f64 / 2.0);
    let position = |(index, height): (usize, f32)| {
        let [x, z] = [index % side, index / side].map(|it| it as f64 - middle);
        center + scale * DVec3::new(x, height.into(), z)
    };
    heights.into_iter().enumerate().map(position).collect()
}

fn raised(field: &Field, metres: f32) -> Field {
    let mut field = field.clone();
    let layer = Layer::new(Source::Noise {
        noise: Noise::new(NoiseSettings::default(), 1.0),
        amplitude: 0.0,
        offset: metres,
    });
    field.layers = [&field.layers[..], &[layer]].concat().into();
    field
}

/// A tilted hull whose lowest point is `gap` above the ground.
fn rider(field: &Field, hull: Hull, at: DVec2, gap: f64) -> Rider {
    let place =
        DAffine3::from_rotation_translation(DQuat::from_rotation_x(0.3), at.extend(0.0).xzy());
    let mut points = Vec::new();
    hull.points(place, field.cell_size / 2.0, &mut points);
    let over = |point: &DVec3| point.y - f64::from(field.height(point.xz()));
    let lowest = points.iter().map(over).fold(f64::INFINITY, f64::min);
    let mut rider = Rider::default();
    rider.add_hull(
        hull,
        DAffine3::from_translation(DVec3::Y * (gap - lowest)) * place,
        field.cell_size,
    );
    rider
}

fn hull() -> impl Strategy<Value = Hull> {
    (0..3, 0.2..1.0_f64, 1.0..2.0_f64).prop_map(|(kind, radius, half)| match kind {
        0 => Hull::Capsule { radius, half },
        1 => Hull::Cylinder { radius, half },
        _ => Hull::Box {
            center: DVec3::X,
            half: DVec3::new(radius, radius, half),
        },
    })
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn demand_is_the_set_of_claimed_tiles(
        moves in prop::collection::vec((0..4_usize, prop::collection::vec(span(5), 0..3), any::<bool>()), 1..30),
    ) {
        let mut demand = Demand::default();
        let mut claims: [Vec<Span>; 4] = Default::default();
        let mut made = HashSet::new();
        for (body, to, leaves) in moves {
            claims[body] = if leaves { Vec::new() } else { to };
            for owner in (0..4).filter(|&owner| owner != body || !leaves) {
                demand.claim(owner, &claims[owner]);
            }
            demand.end_round();
            for tile in demand.gained.drain(..) {
                prop_assert!(made.insert(tile), "gained twice");
            }
            for tile in demand.lost.drain() {
                prop_assert!(made.remove(&tile), "lost but never gained");
            }
            let claimed: HashSet<I64Vec2> = claims.iter().flatten().flat_map(|span| span.iter()).collect();
            prop_assert_eq!(&made, &claimed);
            for tile in Span::around(I64Vec2::ZERO, 12).iter() {
                prop_assert_eq!(demand.needs(tile), claimed.contains(&tile));
            }
        }
    }

    #[test]
    fn a_shapes_triangles_are_the_ground_of_its_tile(field in field(), tile in index(3), format in format()) {
        let (samples, side) = (samples(format, &field, tile), format.samples());
        let range = field.bounds().high - field.bounds().low;
        let tolerance = match format {
            TileFormat::Plain => rounding(&field),
            TileFormat::Jolt => rounding(&field) + (field.cell_size as f32 / 1400.0).max(range / 64000.0),
        };
        let mut cells = HashSet::new();
        for first in (0..side * (side - 1)).filter(|index| index % side < side - 1) {
            let corners = [0, 1, side, side + 1].map(|step| samples[first + step]);
            let solid = corners.iter().filter(|corner| !corner.y.is_nan()).count();
            prop_assert_ne!(solid, 3, "a stray triangle");
            for corner in corners.iter().filter(|_| solid == 4) {
                let vertex = (corner.xz() / field.cell_size).round().as_i64vec2();
                prop_assert!(field.position(vertex).distance(corner.xz()) < 1e-4);
                prop_assert!((corner.y as f32 - vertex_height(&field, vertex)).abs() <= tolerance);
                prop_assert!(format.tiles_with(Span::around(vertex, 0)).contains(tile));
            }
            cells.extend((solid == 4).then(|| (corners[0].xz() / field.cell_size).round().as_i64vec2()));
        }
        let min = tile * format.cells();
        prop_assert_eq!(cells, Span { min, max: min + (format.cells() - 1) }.iter().collect());
    }

    #[test]
    fn heights_updated_in_parts_are_the_new_ones(field in field(), tile in index(3), format in format(), cut in -80..80_i64) {
        let new = raised(&field, 2.0);
        let mut heights = format.sample(&field, tile);
        let all = Span::around(I64Vec2::ZERO, 200);
        prop_assert!(!heights.update(&field, all));
        let parts = [Span { max: all.max.with_x(cut), ..all }, Span { min: all.min.with_x(cut + 1), ..all }];
        prop_assert!(parts.map(|part| heights.update(&new, part)).contains(&true));
        prop_assert!(!heights.update(&new, all));
    }

    #[test]
    fn jolts_blocks_on_a_seam_hold_the_same_heights_on_both_sides(tile in index(50), step in 0..2_usize) {
        let (format, field) = (TileFormat::Jolt, Field::hills());
        let side = format.samples();
        // Each vertex of the ground, and the heights in the block that Jolt rounds it by.
        let blocks = |tile| {
            let samples = samples(format, &field, tile);
            let at = |x: usize, z: usize| samples[(side - 1 - z) * side + x];
            let ground = || 3..side - 3;
            let block = |x: usize, z: usize| {
                let all = (0..9).map(|it| at(x / 2 * 2 + it % 3, z / 2 * 2 + it / 3).y);
                all.filter(|height| !height.is_nan()).collect::<Vec<_>>()
            };
            let vertices = ground().flat_map(|x| ground().map(move |z| (x, z)));
            vertices.map(|(x, z)| (at(x, z), block(x, z))).collect::<Vec<_>>()
        };
        let (own, next) = (blocks(tile), blocks(tile + I64Vec2::AXES[step]));
        let seam: Vec<_> = own.iter().filter(|it| next.iter().any(|other| other.0 == it.0)).collect();
        prop_assert_eq!(seam.len() as i64, format.cells() + 1);
        prop_assert!(seam.into_iter().all(|vertex| next.contains(vertex)));
    }

    #[test]
    fn a_casts_areas_hold_its_first_contact(
        field in field(),
        ends in (point(60.0), point(60.0), 0.0..30.0_f64, -20.0..10.0_f64),
        radius in select(vec![0.0, 0.3, 2.0]),
    ) {
        let over = |at: DVec2, height: f64| at.extend(f64::from(field.height(at)) + height).xzy();
        let cast = Cast { from: over(ends.0, ends.2), to: over(ends.1, ends.3), radius };
        let mut ball = Vec::new();
        Hull::Capsule { radius, half: radius }.points(DAffine3::IDENTITY, 1.0, &mut ball);
        let places = (0..=1000).map(|step| cast.from.lerp(cast.to, f64::from(step) / 1000.0));
        let mut points = places.flat_map(|center| ball.iter().map(move |&point| center + point));
        if let Some(contact) = points.find(|point| point.y < f64::from(field.height(point.xz())) - 1e-2) {
            let touched = Area::around(contact.xz(), 0.2);
            prop_assert!(cast.contacts(&field).iter().any(|area| area.overlaps(touched)));
        }
    }

    #[test]
    fn bodies_on_the_ground_rise_with_it_and_others_only_as_far_as_they_must(
        at in point(500.0),
        hull in hull(),
        rise in 0.01..40.0_f32,
        gap in 0.2..20.0_f64,
    ) {
        let (old, new) = (Field::hills(), raised(&Field::hills(), rise));
        let riders = [(0.0, -0.02), (20.0, gap), (40.0, -10.0)]
            .map(|(x, gap)| rider(&old, hull, at + DVec2::X * x, gap));
        let expected = [rise.into(), (f64::from(rise) - gap).max(0.0), 0.0];
        for (lift, expected) in lifts(&riders, &old, &new).into_iter().zip(expected) {
            prop_assert!((lift - expected).abs() < 1e-3, "{lift} for {expected}");
        }
        prop_assert_eq!(lifts(&riders[..2], &old, &raised(&old, -rise)), [0.0; 2]);
    }

    #[test]
    fn regions_are_few(tiles in prop::collection::vec(index(3000), 0..300), current in 0..14_u32, most in 4..40_usize) {
        let count = |level: u32| tiles.iter().map(|&tile| tile >> level).collect::<HashSet<_>>().len();
        let level = region_level(tiles.iter().copied(), current, most);
        prop_assert!(count(level) <= most);
        prop_assert!(level == 0 || count(level - 1) > most / 2);
        prop_assert_eq!(region_level(tiles.iter().copied(), level, most), level);
    }
}

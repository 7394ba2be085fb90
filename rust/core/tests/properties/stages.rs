//! Fields whose layers read the ground below them.

use glam::{DVec2, I64Vec2};
use proptest::prelude::*;
use proptest::sample::select;
use rayon::prelude::*;
use terrain_core::field::*;
use terrain_core::math::{Area, Span};

use crate::scenery::*;

pub fn mask() -> impl Strategy<Value = Mask> {
    let radius = || select(vec![0.0, 0.0, 3.0, 9.0]);
    let measure = prop_oneof![
        1 => Just((Measure::Height, 10.0)),
        3 => radius().prop_map(|radius| (Measure::Slope { radius }, 50.0)),
        1 => radius().prop_map(|radius| (Measure::Curvature { radius }, 0.1)),
        1 => radius().prop_map(|radius| (Measure::Facing { radius }, 180.0_f32)),
    ];
    (measure, 0.0..1.0_f32, 0.0..1.0_f32, any::<bool>()).prop_map(
        |((measure, unit), min, softness, invert)| {
            let (min, softness) = (min * unit, softness * unit);
            Mask::new(
                measure,
                Band {
                    min,
                    max: min + unit,
                    softness,
                    invert,
                },
            )
        },
    )
}

fn remap() -> impl Strategy<Value = Layer> {
    let point = (-0.5..1.5_f32, [-3.0..3.0_f32, -3.0..3.0_f32]);
    (prop::collection::vec(point, 1..4), -20.0..0.0_f32, 1..5_u32).prop_map(
        |(points, low, repeats)| {
            let place = |(at, (y, tangents)): (u8, _)| CurvePoint {
                x: f32::from(at) / 2.0,
                y,
                tangents,
            };
            let remap = Remap::new(
                (0..).zip(points).map(place).collect(),
                [low, low + 25.0],
                repeats,
            );
            Layer {
                blend: Blend::Replace,
                ..Layer::new(Source::Remap(remap.unwrap()))
            }
        },
    )
}

pub fn masked() -> impl Strategy<Value = Layer> {
    let masks = prop::collection::vec(mask(), 1..3);
    (prop_oneof![3 => layer(), 1 => remap()], masks).prop_map(|(layer, masks)| Layer {
        mask: masks.into_iter().reduce(Mask::times),
        ..layer
    })
}

fn layers() -> impl Strategy<Value = Vec<Layer>> {
    let group =
        (layer(), masked(), prop::option::of(mask())).prop_map(|(first, second, mask)| Layer {
            mask,
            ..Layer::new(Source::Group(vec![first, second].into()))
        });
    let above = prop::collection::vec(prop_oneof![4 => masked(), 1 => remap(), 1 => group], 1..4);
    (layer(), above).prop_map(|(first, above)| [vec![first], above].concat())
}

fn cell_size() -> impl Strategy<Value = f64> {
    select(vec![0.3, 1.0, 4.0])
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn a_neighbourhood_gives_the_same_bits_however_it_is_split_ordered_threaded_or_cached(
        (layers, cell_size) in (layers(), cell_size()),
        first in prop_oneof![index(40), index(1 << 28)],
        (part, stride) in (index(12).prop_map(|it| it.abs() + 6), select(vec![1, 1, 2, 7])),
        order in Just((0..36_i64).collect::<Vec<_>>()).prop_shuffle(),
        (threads, tiles) in (1..5_usize, select(vec![0, 3, 4096])),
    ) {
        const SIDE: i64 = 36;
        let whole = Grid::square(first, stride, SIDE as usize);
        let expected = Field::new(cell_size, layers.clone()).sample_grid(whole);
        let field = Field::new(cell_size, Stack::with_cache(layers, tiles));
        // One by one, with no tile.
        for at in (0..SIDE * SIDE).step_by(53) {
            let vertex = first + I64Vec2::new(at % SIDE, at / SIDE) * stride;
            prop_assert_eq!(vertex_height(&field, vertex).to_bits(), expected[at as usize].to_bits());
        }
        prop_assert_eq!(field.layers.cached_tiles(), 0);
        // In parts, first with an empty cache and then with what that left.
        for _ in 0..2 {
            let corners = order.iter().map(|at| I64Vec2::new(at % 6, at / 6) * part);
            let corners: Vec<_> = corners.filter(|it| it.max_element() < SIDE).collect();
            let sample = |&corner: &I64Vec2| {
                let size = part.min(SIDE - corner).as_usizevec2();
                let grid = Grid { first: first + corner * stride, stride, columns: size.x, rows: size.y };
                (corner, size.x, field.sample_grid(grid))
            };
            let mut joined = vec![f32::NAN; expected.len()];
            let parts: Vec<_> = on_threads(threads, || corners.par_iter().map(sample).collect());
            for (corner, columns, heights) in parts {
                for (row, heights) in (corner.y..).zip(heights.chunks(columns)) {
                    joined[(row * SIDE + corner.x) as usize..][..columns].copy_from_slice(heights);
                }
            }
            prop_assert_eq!(bits(&joined), bits(&expected));
            prop_assert!(field.layers.cached_tiles() <= tiles + 2);
        }
        prop_assert_eq!(bits(&field.sample_grid(whole)), bits(&expected));
    }

    #[test]
    fn staged_ground_stays_within_its_bounds(layers in layers(), first in index(60)) {
        let field = Field::new(1.0, layers);
        let (bounds, slack) = (field.bounds(), rounding(&field));
        for height in field.sample_grid(Grid::square(first, 2, 32)) {
            prop_assert!((bounds.low - slack..=bounds.high + slack).contains(&height));
        }
    }

    #[test]
    fn a_change_spreads_no_farther_than_the_reach_of_the_layers_above(
        (layers, cell_size) in (layers(), select(vec![1.0, 4.0])),
        position in point(10.0),
    ) {
        let with_hill = |scale| {
            let hill = Layer::new(Source::Map(PlacedMap {
                scale,
                position,
                edge: Edge::None { fade_width: 0.0 },
                ..map_of(6, |_, _| 1.0)
            }));
            Field::new(cell_size, [&[hill], &layers[..]].concat())
        };
        let (old, new) = (with_hill(0.0), with_hill(9.0));
        let changes = new.changes_since(&old);
        prop_assert!(changes.iter().all(|it| (it.max - it.min).max_element() < 70.0));
        let vertices = Span::around(I64Vec2::ZERO, 36);
        let [before, after] = [&old, &new].map(|it| it.sample_grid(Grid::of(vertices)));
        for vertex in vertices.iter().filter(|&it| before[vertices.index_of(it)] != after[vertices.index_of(it)]) {
            let place = Area::around(old.position(vertex), 0.0);
            prop_assert!(changes.iter().any(|area| area.overlaps(place)));
        }
    }

    #[test]
    fn a_group_of_added_layers_is_their_sum(field in field(), at in point(50.0)) {
        let group = Layer::new(Source::Group(field.layers.clone()));
        prop_assert_eq!(Field::new(field.cell_size, vec![group]).height(at), field.height(at));
    }
}

#[test]
fn dense_samples_fill_the_cache_and_edits_keep_it() {
    let band = Band::between(5.0, 90.0, 4.0);
    let mut layers = Field::hills().layers.to_vec();
    layers[1].mask = Some(Mask::new(Measure::Slope { radius: 0.0 }, band));
    let field = Field::new(1.0, layers);
    field.height(DVec2::ZERO);
    assert_eq!(field.layers.cached_tiles(), 0);
    field.sample_grid(Grid::square(I64Vec2::ZERO, 1, 64));
    // Four by four, and a rim without its corners.
    assert_eq!(field.clone().layers.cached_tiles(), 32);
}

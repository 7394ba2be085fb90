use std::collections::HashSet;

use glam::I64Vec2;
use proptest::prelude::*;
use terrain_core::collision::{Demand, SHAPE_CELLS, SolidKey};
use terrain_core::space::Span;

use crate::scenery::*;

fn span(most: i64) -> impl Strategy<Value = Span> {
    let some = (index(8), 0..most, 0..most).prop_map(|(min, x, z)| Span {
        min,
        max: min + I64Vec2::new(x, z),
    });
    prop_oneof![1 => Just(Span::EMPTY), 4 => some]
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn demand_is_the_set_of_claimed_tiles(
        fixed in span(13),
        moves in prop::collection::vec((0..4_usize, span(5)), 1..30),
    ) {
        let mut demand = Demand::new(fixed);
        let mut claims = [Span::EMPTY; 4];
        let mut made: HashSet<SolidKey> = demand.gained.drain(..).collect();
        for (body, to) in moves {
            demand.shift(std::mem::replace(&mut claims[body], to), to);
            for key in demand.gained.drain(..) {
                prop_assert!(made.insert(key), "gained twice");
            }
            for key in demand.lost.drain(..) {
                prop_assert!(made.remove(&key), "lost but never gained");
            }
            let claimed = claims.iter().chain([&fixed]).flat_map(|span| span.iter());
            let claimed: HashSet<I64Vec2> = claimed.collect();
            let solid: Vec<I64Vec2> = made
                .iter()
                .flat_map(|key| Span { min: key.corner, max: key.corner + (key.side - 1) }.iter())
                .collect();
            prop_assert_eq!(solid.len(), claimed.len(), "tiles overlap or are missing");
            prop_assert_eq!(&HashSet::from_iter(solid), &claimed);
            for tile in Span::around(I64Vec2::ZERO, 12).iter() {
                prop_assert_eq!(demand.needs(demand.key(tile)), claimed.contains(&tile));
            }
        }
    }

    #[test]
    fn shapes_hold_the_samples_under_them(field in field(), corner in index(3), side in 1..3_i64) {
        let key = SolidKey { corner, side };
        let shapes = key.shapes(&field);
        prop_assert_eq!(shapes.len() as i64, 4 * side * side);
        prop_assert_eq!(key.shape_span().min * SHAPE_CELLS, key.first_vertex());
        for (index, shape) in key.shape_span().iter().zip(shapes) {
            let min = index * SHAPE_CELLS;
            let vertices = Span { min, max: min + SHAPE_CELLS }.iter();
            let expected: Vec<f32> = vertices.map(|at| vertex_height(&field, at)).collect();
            prop_assert_eq!(shape.0, expected);
        }
    }
}

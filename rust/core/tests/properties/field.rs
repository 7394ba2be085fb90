use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use proptest::prelude::*;
use proptest::sample::select;
use terrain_core::field::{Field, Grid, Recent};
use terrain_core::math::{Area, Span};

use crate::scenery::*;

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn samples_do_not_depend_on_how_a_batch_is_split(
        field in field(),
        points in prop::collection::vec(point(60.0), 1..600),
        run in 1..300_usize,
    ) {
        let (xs, zs): (Vec<f64>, Vec<f64>) = points.iter().map(|at| (at.x, at.y)).unzip();
        let (mut whole, mut parts) = (vec![0.0; xs.len()], vec![0.0; xs.len()]);
        field.sample(&xs, &zs, &mut whole);
        for ((xs, zs), out) in xs.chunks(run).zip(zs.chunks(run)).zip(parts.chunks_mut(run)) {
            field.sample(xs, zs, out);
        }
        prop_assert_eq!(bits(&whole), bits(&parts));

        field.heights(|at| points[at], &mut whole);
        let singly: Vec<f32> = points.iter().map(|&at| field.height(at)).collect();
        prop_assert_eq!(bits(&whole), bits(&singly));
    }

    #[test]
    fn remembered_heights_are_those_of_the_field_that_is_asked(
        fields in prop::collection::vec(field(), 1..4),
        points in prop::collection::vec(point(3.0), 1..200),
    ) {
        let mut recent = Recent::default();
        for field in fields.into_iter().map(Arc::new) {
            // The same entries again, for other vertices, and for the first ones once more.
            for shift in [0.0, 0.0, -64.0 * field.cell_size, f64::NAN, 0.0] {
                for at in points.iter().map(|&at| at + shift) {
                    prop_assert_eq!(recent.height(&field, at).to_bits(), field.height(at).to_bits());
                }
            }
        }
    }

    #[test]
    fn a_grid_holds_the_samples_of_its_vertices(
        field in field(),
        first in prop_oneof![index(40), index(1 << 30)],
        stride in 1..9_i64,
        (columns, rows) in (1..300_usize, 1..6_usize),
    ) {
        let singly: Vec<f32> = (0..columns * rows)
            .map(|at| I64Vec2::new((at % columns) as i64, (at / columns) as i64))
            .map(|at| vertex_height(&field, first + at * stride))
            .collect();
        let grid = Grid { first, stride, columns, rows };
        prop_assert_eq!(bits(&field.sample_grid(grid)), bits(&singly));
    }

    #[test]
    fn a_bake_is_the_surface_on_any_number_of_threads(
        field in field(),
        origin in prop_oneof![point(50.0), index(50).prop_map(|at| at.as_dvec2())],
        cells in select(vec![0.37, 1.0, 3.0]),
        (columns, rows) in (1..150_usize, 1..90_usize),
        threads in 2..6_usize,
    ) {
        let step = cells * field.cell_size;
        let [alone, together] = [1, threads].map(|threads| {
            let mut heights = vec![0.0; columns * rows];
            on_threads(threads, || field.bake(origin, step, columns, &mut heights));
            heights
        });
        prop_assert_eq!(bits(&alone), bits(&together));
        for (at, baked) in alone.iter().enumerate().step_by(7) {
            let pixel = DVec2::new((at % columns) as f64, (at / columns) as f64);
            prop_assert!((baked - field.height(origin + pixel * step)).abs() <= rounding(&field));
        }
    }

    #[test]
    fn the_ground_stays_within_its_bounds(field in field(), first in index(60)) {
        let (bounds, slack) = (field.bounds(), rounding(&field));
        for height in field.sample_grid(Grid::square(first, 1, 64)) {
            prop_assert!((bounds.low - slack..=bounds.high + slack).contains(&height));
        }
    }

    #[test]
    fn nothing_changes_outside_the_reported_areas(old in field(), layer in layer(), at in 0..4_usize) {
        let mut layers = old.layers.to_vec();
        layers.insert(at.min(old.layers.len()), layer);
        let new = Field::new(old.cell_size, layers);
        let changes = new.changes_since(&old);
        for vertex in Span::around(I64Vec2::ZERO, 12).iter().map(|at| at * 9) {
            let place = Area::around(old.position(vertex), 0.0);
            if !changes.iter().any(|area| area.overlaps(place)) {
                prop_assert_eq!(vertex_height(&old, vertex), vertex_height(&new, vertex));
            }
        }
    }
}

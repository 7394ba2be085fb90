mod skipping;

use glam::{DVec2, DVec3, I64Vec2, Vec3Swizzles};
use proptest::prelude::*;
use proptest::sample::select;
use terrain_core::field::{Field, MAX_RAY_CELLS, RayTooLong};
use terrain_core::math::Area;

use crate::scenery::*;

/// The time of the first entry from above, found by trying every triangle near the line.
fn brute_force(field: &Field, from: DVec3, to: DVec3) -> Option<f64> {
    let corner = |vertex: I64Vec2| {
        let at = field.position(vertex);
        DVec3::new(at.x, vertex_height(field, vertex).into(), at.y)
    };
    let entry = |[a, b, c]: [DVec3; 3]| {
        let up = (c - a).cross(b - a);
        let (before, after) = (up.dot(from - a), up.dot(to - a));
        let time = before / (before - after);
        let at = from.lerp(to, time).xz();
        let inside = [(a, b), (b, c), (c, a)]
            .iter()
            .all(|(start, end)| (*end - *start).xz().perp_dot(at - start.xz()) >= -1e-9);
        (before >= 0.0 && after < 0.0 && inside).then_some(time)
    };
    let under = Area::around(from.xz(), 0.0).union(Area::around(to.xz(), 0.0));
    let cells = under.grown(field.cell_size).squares(field.cell_size).iter();
    let way = (to - from).xz().normalize_or_zero();
    cells
        .filter(|&cell| {
            way.perp_dot(field.position(cell) - from.xz()).abs() < 2.0 * field.cell_size
        })
        .flat_map(|cell| {
            let [a, b, c, d] =
                [(0, 0), (1, 0), (0, 1), (1, 1)].map(|step| corner(cell + I64Vec2::from(step)));
            [[a, b, c], [b, d, c]]
        })
        .filter_map(entry)
        .min_by(f64::total_cmp)
}

/// In cells: anywhere, on a grid line of either axis, on a cell's diagonal, or on a vertex.
fn start() -> impl Strategy<Value = DVec2> {
    (index(30), 0.0..1.0, 0.0..1.0, 0..5_usize).prop_map(|(cell, u, v, kind)| {
        let inside = [(u, v), (0.0, v), (u, 0.0), (u, 1.0 - u), (0.0, 0.0)];
        cell.as_dvec2() + DVec2::from(inside[kind])
    })
}

/// In cells: any way, or along an axis or a diagonal, or nowhere, which is a vertical ray.
fn travel() -> impl Strategy<Value = DVec2> {
    let length = prop_oneof![0.0..150.0, select(vec![1.0, 62.0, 124.0])];
    let straight = (index(1), length).prop_map(|(way, length)| way.as_dvec2() * length);
    prop_oneof![1 => point(120.0), 3 => straight]
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_ray_hits_what_trying_every_triangle_hits(
        field in field(),
        start in start(),
        travel in travel(),
        (above_start, above_end) in (-4.0..25.0, -15.0..6.0),
    ) {
        check_ray(&field, start, travel, above_start, above_end)?;
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_ray_from_high_above_noise_leaps_over_no_hit(
        cell_size in select(vec![0.25, 1.0, 4.0]),
        start in start(),
        travel in travel(),
        (above_start, above_end) in (0.0..90.0, -15.0..30.0),
    ) {
        let field = Field::new(cell_size, Field::hills().layers);
        check_ray(&field, start, travel * 3.0, above_start, above_end)?;
    }
}

#[test]
fn a_ray_is_refused_past_the_limit_and_not_before() {
    let field = Field::hills();
    let from = DVec3::Y * f64::from(field.bounds().high);
    let cast = |cells: usize| field.intersect_ray(from, from + DVec3::X * cells as f64);
    assert_eq!(cast(MAX_RAY_CELLS - 100), Ok(None));
    assert_eq!(cast(MAX_RAY_CELLS + 100), Err(RayTooLong));
}

fn check_ray(
    field: &Field,
    start: DVec2,
    travel: DVec2,
    above_start: f64,
    above_end: f64,
) -> Result<(), TestCaseError> {
    let over = |cells: DVec2, above: f64| {
        let at = cells * field.cell_size;
        DVec3::new(at.x, f64::from(field.height(at)) + above, at.y)
    };
    let (from, to) = (over(start, above_start), over(start + travel, above_end));
    let hit = field.intersect_ray(from, to).unwrap();
    let expected = brute_force(field, from, to).map(|time| from.lerp(to, time));
    prop_assert_eq!(
        hit.is_some(),
        expected.is_some(),
        "{:?} and {:?}",
        hit,
        expected
    );
    if let Some((hit, expected)) = hit.zip(expected) {
        prop_assert!(
            hit.position.distance(expected) < 1e-5,
            "{hit:?} is not at {expected}"
        );
        prop_assert!(hit.normal.as_dvec3().dot((to - from).normalize()) < 1e-6);
    }
    Ok(())
}

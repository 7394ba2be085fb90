use std::collections::HashSet;

use glam::{DVec2, I64Vec2, USizeVec2, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use proptest::sample::select;
use terrain_core::clipmap::{CellPoint, Shape};
use terrain_core::field::Field;
use terrain_core::math::Span;
use terrain_core::meshes::{self, Patch, PatchMesh, Triangles};

use crate::scenery::*;

fn patch() -> impl Strategy<Value = Patch> {
    let side = || prop_oneof![2..70_usize, select(vec![2, 3, 33, 65])];
    let corner = index(160).prop_map(|at| at.as_dvec2() / 4.0);
    let errors = select(vec![0.0, 0.01, 0.3, 2.0, 1e9]);
    (corner, select(vec![0.5, 1.0, 3.0]), side(), side(), errors).prop_map(
        |(corner, step, x, z, max_error)| Patch {
            corner,
            offset: corner,
            step,
            count: USizeVec2::new(x, z),
            max_error,
        },
    )
}

/// Each triangle's corners as grid vertices, `step` apart from `corner`, with their heights.
fn on_grid(
    vertices: &[Vec3],
    indices: &[i32],
    corner: DVec2,
    step: f64,
) -> Vec<[(I64Vec2, f32); 3]> {
    let place = |index: i32| {
        let vertex = vertices[index as usize];
        let at = (vertex.xz().as_dvec2() - corner) / step;
        (at.round().as_i64vec2(), vertex.y)
    };
    let triangles = indices.chunks(3);
    triangles
        .map(|corners| [0, 1, 2].map(|at| place(corners[at])))
        .collect()
}

/// The grid vertices in and on a triangle, with its height at each.
fn heights_in(triangle: [(I64Vec2, f32); 3]) -> impl Iterator<Item = (I64Vec2, f32)> {
    let [a, b, c] = triangle.map(|(at, _)| at);
    let around = Span {
        min: a.min(b).min(c),
        max: a.max(b).max(c),
    };
    around.iter().filter_map(move |at| {
        let weights = [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(at - from));
        let parts = weights.iter().zip(triangle);
        let sum: f64 = parts
            .map(|(&weight, (_, height))| weight as f64 * f64::from(height))
            .sum();
        let height = sum / (b - a).perp_dot(c - a) as f64;
        weights
            .iter()
            .all(|&weight| weight >= 0)
            .then_some((at, height as f32))
    })
}

/// Position and normal of the vertices at `x`, from north to south.
fn column(mesh: &PatchMesh, x: f64) -> Vec<(Vec3, Vec3)> {
    let all = mesh
        .vertices
        .iter()
        .copied()
        .zip(mesh.normals.iter().copied());
    let mut found: Vec<_> = all.filter(|(at, _)| at.x == x as f32).collect();
    found.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
    found
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn repair_leaves_no_edge_with_three_triangles(
        places in prop::collection::vec(point(10.0), 7),
        soup in prop::collection::vec(prop::sample::subsequence(Vec::from_iter(0..7), 3), 1..20),
    ) {
        let mut mesh = Triangles {
            vertices: places.iter().map(|it| it.as_vec2().extend(0.0).xzy()).collect(),
            indices: soup.concat(),
        };
        mesh.drop_overlaps();
        prop_assert!(!mesh.indices.is_empty());
        for (a, b) in (0..7).flat_map(|a| (0..a).map(move |b| (a, b))) {
            let sharing = mesh.indices.chunks(3).filter(|it| it.contains(&a) && it.contains(&b));
            prop_assert!(sharing.count() <= 2);
        }
    }

    #[test]
    fn a_patch_is_one_section_within_its_error_of_every_vertex(field in field(), patch in patch()) {
        let mesh = patch.mesh(&field);
        let last = patch.count.as_i64vec2() - 1;
        let (mut edges, mut doubled_area) = (HashSet::new(), 0);
        for triangle in on_grid(&mesh.vertices, &mesh.indices, patch.corner, patch.step) {
            let [a, b, c] = triangle.map(|(at, _)| at);
            prop_assert!((b - a).perp_dot(c - a) > 0, "it faces down");
            doubled_area += (b - a).perp_dot(c - a);
            for edge in [(a, b), (b, c), (c, a)] {
                prop_assert!(edges.insert(edge));
            }
            for (at, height) in heights_in(triangle) {
                let ground = field.height(patch.corner + at.as_dvec2() * patch.step);
                prop_assert!((height - ground).abs() <= patch.max_error + rounding(&field));
            }
        }
        prop_assert_eq!(doubled_area, 2 * last.element_product());
        // Any crack or T-junction would add to the edges that only one triangle has.
        let unshared = edges.iter().filter(|&&(a, b)| !edges.contains(&(b, a)));
        prop_assert_eq!(unshared.count() as i64, 2 * last.element_sum());
    }

    #[test]
    fn neighbours_share_positions_and_normals(field in field(), west in patch(), other in patch()) {
        let corner = west.corner + DVec2::X * (west.count.x - 1) as f64 * west.step;
        let count = USizeVec2::new(other.count.x, west.count.y);
        let east = Patch { corner, offset: corner, count, step: west.step, ..other };
        let [west, east] = [west, east].map(|patch| column(&patch.mesh(&field), corner.x));
        prop_assert_eq!((west.len(), east.len()), (count.y, count.y));
        for (west, east) in west.iter().zip(east) {
            prop_assert!(west.0.distance(east.0) <= rounding(&field));
            prop_assert!(west.1.distance(east.1) <= 4.0 * rounding(&field));
        }
    }

    #[test]
    fn a_patch_is_the_same_on_any_number_of_threads(field in field(), patch in patch()) {
        let [alone, together] = [1, 3].map(|threads| on_threads(threads, || patch.mesh(&field)));
        prop_assert_eq!(alone, together);
    }

    #[test]
    fn an_occluder_never_rises_above_the_ground_of_any_finer_level(
        field in field(),
        min in index(4),
        (more, power) in (index(2).prop_map(I64Vec2::abs), 0..5_u32),
        spots in prop::collection::vec((0.0..1.0_f32, 0.0..1.0_f32), 8),
    ) {
        let (stride, squares) = (1 << power, Span { min, max: min + more });
        let occluder = near_occluder(&field, squares, stride);
        prop_assert_eq!(occluder.indices.len() as u64, 6 * squares.count());
        for triangle in on_grid(&occluder.vertices, &occluder.indices, DVec2::ZERO, field.cell_size) {
            for (at, height) in heights_in(triangle) {
                prop_assert!(height < vertex_height(&field, min * stride + at));
            }
            let corners = triangle.map(|(at, height)| {
                let place = field.position(min * stride + at);
                glam::DVec3::new(place.x, height.into(), place.y)
            });
            for level in 0..=power {
                let mut drawn = field.clone();
                drawn.cell_size *= f64::from(1 << level);
                for &(u, v) in &spots {
                    let spot = corners[0].lerp(corners[1], u.into()).lerp(corners[2], v.into());
                    prop_assert!(spot.y < f64::from(drawn.height(spot.xz())));
                }
            }
        }
    }
}

#[test]
fn gentle_ground_simplifies_well_and_its_occluder_lies_close() {
    let field = Field::hills();
    let patch = Patch {
        corner: DVec2::ZERO,
        offset: DVec2::ZERO,
        step: 1.0,
        count: USizeVec2::new(300, 200),
        max_error: 0.5,
    };
    assert!(patch.mesh(&field).indices.len() < 6 * 300 * 200 / 10);
    let occluder = near_occluder(&field, Span::around(I64Vec2::splat(8), 8), 16);
    for vertex in occluder.vertices {
        assert!(field.height(vertex.xz().as_dvec2()) - vertex.y < 3.0);
    }
}

/// As it is seen from its middle.
fn near_occluder(field: &Field, squares: Span, stride: i64) -> meshes::Triangles {
    let middle = ((squares.min + squares.max) * stride).as_dvec2() / 2.0;
    let shape = Shape::reaching(176, 600.0);
    meshes::Occluder::new(field, squares, stride, shape).triangles(CellPoint(middle))
}

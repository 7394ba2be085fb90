//! Junctions, banks and the meshes of road surfaces.

use glam::{DVec2, DVec3, Vec3Swizzles};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use terrain_core::field::{Blend, Feature, Field, Form, Network, Path, Profile};
use terrain_core::meshes::RoadMesh;
use terrain_core::scatter::drape_shader;

#[derive(Clone, Copy, Debug)]
struct Road {
    ends: [DVec3; 2],
    tilt: f64,
    width: f64,
    shoulder: f64,
    depth: f64,
}

impl Road {
    fn between(from: DVec3, to: DVec3) -> Self {
        Self {
            ends: [from, to],
            tilt: 0.0,
            width: 6.0,
            shoulder: 6.0,
            depth: 0.0,
        }
    }

    fn feature(self) -> Feature {
        let profile = Profile {
            width: self.width,
            shoulder: self.shoulder,
            depth: self.depth,
            blend: Some(Blend::Replace),
            ground_layer: None,
            clears_plants: true,
            has_water: false,
        };
        let [from, to] = self.ends;
        let mut path = Path::tilted(&[[from, from, to, to]], &[self.tilt; 2], profile).unwrap();
        path.has_surface = true;
        Feature {
            form: Form::Path(path),
            priority: 0,
            position: DVec3::ZERO,
            arrival: 0,
        }
    }

    /// On its own surface, `way` from 0 to 1 along it and `side` from -1 to 1 across.
    fn at(self, way: f64, side: f64) -> DVec3 {
        let [from, to] = self.ends;
        let across = side * self.width / 2.0;
        let right = (to - from).xz().normalize().perp() * across;
        from.lerp(to, way) + DVec3::new(right.x, -self.tilt.tan() * across, right.y)
    }
}

fn network(roads: &[Road]) -> Network<usize> {
    let mut network = Network::default();
    for (index, road) in roads.iter().enumerate() {
        network.set(index, Some(road.feature()));
    }
    network
}

fn field_of(network: &mut Network<usize>) -> Field {
    let mut field = Field::new(1.0, Vec::new());
    field.edits.paths = network.fitted();
    field
}

fn height(field: &Field, at: DVec3) -> f64 {
    let mut height = [0.0];
    field.sample(&[at.x], &[at.z], &mut height);
    height[0].into()
}

fn steps(count: u32) -> impl Iterator<Item = f64> {
    (0..=count).map(move |it| f64::from(it) / f64::from(count))
}

fn check_keeps_to_its_curve(field: &Field, road: Road) {
    for at in steps(200).flat_map(|way| [-0.999, -0.4, 0.0, 0.999].map(|it| road.at(way, it))) {
        let off = height(field, at) - at.y;
        assert!(off.abs() < 1e-3, "{off} m off at {at}");
    }
}

/// A main road along X, and a side road that ends on it or crosses it.
fn junction() -> impl Strategy<Value = [Road; 2]> {
    let grade = || -0.1..0.1_f64;
    let main = (grade(), -0.2..0.2_f64, 4.0..9.0_f64, 2.0..10.0_f64);
    let side = (
        grade(),
        0.4..2.7_f64,
        3.0..12.0_f64,
        -0.5..0.5_f64,
        any::<[bool; 2]>(),
    );
    (main, side).prop_map(|((grade, tilt, width, shoulder), side)| {
        let far = DVec3::new(200.0, 200.0 * grade, 0.0);
        let (side_grade, angle, side_width, miss, [crosses, is_reversed]) = side;
        let out = DVec3::new(angle.cos(), side_grade, angle.sin()) * 150.0;
        let mut ends = [out * -f64::from(u8::from(crosses)), out].map(|it| it + DVec3::Y * miss);
        ends.rotate_left(is_reversed.into());
        let main = Road {
            tilt,
            width,
            shoulder,
            ..Road::between(-far, far)
        };
        let side = Road {
            width: if crosses {
                side_width.min(width)
            } else {
                side_width
            },
            ..Road::between(ends[0], ends[1])
        };
        [main, side]
    })
}

fn any_road() -> impl Strategy<Value = Road> {
    let point = || (-50.0..50.0, -3.0..3.0, -50.0..50.0).prop_map(DVec3::from);
    (point(), point(), 2.0..8.0, 0.0..8.0, -0.5..0.2_f64).prop_map(
        |(a, b, width, shoulder, depth)| Road {
            width,
            shoulder,
            depth,
            ..Road::between(a, b)
        },
    )
}

fn meshes(field: &Field, network: &Network<usize>, road: usize, stride: i64) -> Vec<RoadMesh> {
    let path = network.get(road).unwrap().path().unwrap();
    let runs = RoadMesh::runs(path.ribbon().unwrap(), field.cell_size).into_iter();
    runs.map(|it| RoadMesh::new(field, path, it.0, stride))
        .collect()
}

fn triangles(meshes: &[RoadMesh]) -> Vec<[DVec2; 3]> {
    let of = |mesh: &RoadMesh| {
        let corner = |it: i32| mesh.origin + mesh.triangles.vertices[it as usize].xz().as_dvec2();
        Vec::from_iter(
            mesh.triangles
                .indices
                .as_chunks()
                .0
                .iter()
                .map(|it| it.map(corner)),
        )
    };
    meshes.iter().flat_map(of).collect()
}

fn layers_at(triangles: &[[DVec2; 3]], at: DVec2) -> usize {
    let has =
        |it: &&[DVec2; 3]| (0..3).all(|k| (it[(k + 1) % 3] - it[k]).perp_dot(at - it[k]) > 0.0);
    triangles.iter().filter(has).count()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        rng_seed: RngSeed::Fixed(17),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_main_road_keeps_to_its_curve_and_a_side_road_comes_to_it_smoothly([main, side] in junction()) {
        for order in [[main, side], [side, main]] {
            let field = field_of(&mut network(&order));
            check_keeps_to_its_curve(&field, main);
            let step = side.ends[0].xz().distance(side.ends[1].xz()) / 600.0;
            for lane in [-0.9, 0.0, 0.9] {
                let heights = Vec::from_iter(steps(600).map(|it| height(&field, side.at(it, lane))));
                for run in heights.windows(3) {
                    let [before, after] = [run[1] - run[0], run[2] - run[1]].map(|it| it / step);
                    prop_assert!(after.abs() < 0.3, "a grade of {after}");
                    prop_assert!((after - before).abs() < 0.08, "from {before} to {after}");
                }
            }
            let end = side.at(f64::from(u8::from(side.ends[1].z.abs() > 1.0)), 0.0);
            prop_assert!((height(&field, end) - end.y).abs() < 1e-3, "back on its curve");
        }
    }

    #[test]
    fn a_shoulder_leaves_the_next_road_and_the_next_bed_alone(
        gap in 0.1..5.0_f64, rise in -4.0..4.0, depths in [0.0..1.0, 0.0..1.0_f64],
    ) {
        let road = |y: f64, z: f64, depth: f64| Road {
            depth: (depth - 0.5).max(0.0),
            ..Road::between(DVec3::new(-50.0, y, z), DVec3::new(50.0, y + 3.0, z))
        };
        let roads = [road(1.0, 0.0, depths[0]), road(rise, 6.0 + gap, depths[1])];
        let both = field_of(&mut network(&roads));
        for road in roads {
            let alone = field_of(&mut network(&[road]));
            for at in steps(20).map(|it| road.at(0.5, 1.998 * it - 0.999)) {
                prop_assert_eq!(height(&both, at), height(&alone, at));
            }
        }
        let across = steps(20_000).map(|it| height(&both, DVec3::Z * (40.0 * it - 15.0)));
        let across = Vec::from_iter(across);
        prop_assert!(across.windows(2).all(|it| (it[1] - it[0]).abs() < 0.002 * 30.0 / gap.min(1.0)));
    }

    #[test]
    fn the_ground_depends_on_the_roads_and_not_on_how_they_came_to_be(
        changes in prop::collection::vec((0..6_usize, prop::option::weighted(0.85, any_road())), 1..14),
    ) {
        let (mut changed, mut last) = (Network::default(), [None; 6]);
        let mut field = field_of(&mut changed);
        let places = Vec::from_iter(steps(40).flat_map(|x| steps(40).map(move |z| DVec3::new(x, 0.0, z) * 120.0 - 60.0)));
        for (index, road) in changes {
            last[index] = road;
            changed.set(index, road.map(Road::feature));
            let old = std::mem::replace(&mut field, field_of(&mut changed));
            let dirty = field.changes_since(&old);
            for &at in places.iter().filter(|at| !dirty.iter().any(|it| it.has(at.xz()))) {
                prop_assert_eq!(height(&field, at), height(&old, at));
            }
        }
        let fresh = field_of(&mut network(&Vec::from_iter(last.into_iter().flatten())));
        let bounds = field.bounds();
        for at in places {
            let found = height(&field, at);
            prop_assert!((found - height(&fresh, at)).abs() < 1e-5);
            prop_assert!((bounds.low..=bounds.high).contains(&(found as f32)));
        }
    }

    #[test]
    fn surfaces_lie_in_the_ground_s_triangles_and_cover_a_junction_once(
        roads in junction(), level in 0..4_u32,
    ) {
        let mut network = network(&roads);
        let (field, side) = (field_of(&mut network), f64::from(1 << level));
        let [main, other] = [0, 1].map(|it| triangles(&meshes(&field, &network, it, 1 << level)));
        for corners in main.iter().chain(&other) {
            let lines = |at: DVec2| DVec3::new(at.x, at.y, at.x + at.y) / side;
            let cell = lines(corners.iter().sum::<DVec2>() / 3.0).floor();
            let is_inside = |&at: &DVec2| (lines(at) - cell - 0.5).abs().max_element() < 0.5001;
            prop_assert!(corners.iter().all(is_inside));
        }
        let is_near = |it: &[DVec2; 3]| it[0].length() < 50.0;
        let [main, other] = [main, other].map(|it| Vec::from_iter(it.into_iter().filter(is_near)));
        for at in steps(30).flat_map(|x| steps(30).map(move |z| DVec2::new(x, z) * 31.7 - 15.31)) {
            let [on_main, on_side] = roads.map(|Road { ends: [a, b], width, .. }| {
                let (run, offset) = ((b - a).xz(), at - a.xz());
                offset.dot(run) > 0.0 && (at - b.xz()).dot(run) < 0.0
                    && offset.perp_dot(run.normalize()).abs() < width / 2.0
            });
            prop_assert_eq!(layers_at(&main, at), usize::from(on_main));
            prop_assert_eq!(layers_at(&other, at), usize::from(on_side && !on_main));
        }
    }
}

#[test]
fn a_road_that_was_drawn_in_two_parts_is_one_main_road() {
    let far = DVec3::new(60.0, 6.0, 0.0);
    let parts = [-far, far].map(|it| Road::between(it, DVec3::ZERO));
    let side = Road::between(DVec3::ZERO, DVec3::new(0.0, -9.0, 300.0));
    let field = field_of(&mut network(&[side, parts[0], parts[1]]));
    check_keeps_to_its_curve(&field, Road::between(-far, far));
}

#[test]
fn two_surfaces_that_end_at_a_corner_leave_no_wedge() {
    let roads =
        [DVec3::X * -40.0, DVec3::new(20.0, 0.0, 20.0)].map(|it| Road::between(it, DVec3::ZERO));
    let mut network = network(&roads);
    let field = field_of(&mut network);
    let all = [0, 1]
        .map(|it| triangles(&meshes(&field, &network, it, 1)))
        .concat();
    for turn in steps(50) {
        assert_eq!(
            layers_at(&all, DVec2::from_angle(turn * 6.2 + 0.01) * 2.9),
            1,
            "{turn}"
        );
    }
}

#[test]
fn a_shader_is_draped_before_its_own_work_wherever_that_is_written() {
    let read = |path: &str| {
        let text = "#include \"own.gdshaderinc\"\nvoid vertex() { UV *= 2.0; }";
        (path == "res://a/own.gdshaderinc").then(|| text.to_owned())
    };
    let code = "shader_type spatial;\n// #include \"no\"\n#include \"own.gdshaderinc\"\n";
    let draped = drape_shader(code, "res://a/b.gdshader", &[], "res://x", &read).unwrap();
    assert_eq!(draped.matches("void vertex()").count(), 1);
    assert!(draped.contains("{\n_ROAD_VERTEX\n UV *= 2.0;"), "{draped}");
    assert_eq!(drape_shader("", "", &[], "res://x", &read), None);
}

//! Junctions and banks.

mod surfaces;

use glam::{DVec2, DVec3, Vec3Swizzles};
use proptest::prelude::*;
use terrain_core::field::{Blend, Feature, Field, Form, Network, Path, Profile};
use terrain_core::meshes::RoadMesh;

use crate::scenery::seeded;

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

proptest! {
    #![proptest_config(seeded(24))]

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
}

#[test]
fn a_road_that_was_drawn_in_two_parts_is_one_main_road() {
    let far = DVec3::new(60.0, 6.0, 0.0);
    let parts = [-far, far].map(|it| Road::between(it, DVec3::ZERO));
    let side = Road::between(DVec3::ZERO, DVec3::new(0.0, -9.0, 300.0));
    let field = field_of(&mut network(&[side, parts[0], parts[1]]));
    check_keeps_to_its_curve(&field, Road::between(-far, far));
}

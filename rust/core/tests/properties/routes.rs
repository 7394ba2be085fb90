//! Routes that are found over the land, and the measures of a road that can be driven.

mod snapping;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use terrain_core::field::{Blend, Feature, Field, Form, Network, Path, PathError, Profile, Stack};
use terrain_core::math::{mix_bits, unit};
use terrain_core::route::{
    ControlPoint, Curve, Land, MAX_EARTHWORK, Road, RouteError, graded, route,
};

use crate::landforms::*;
use crate::scenery::on_threads;

fn road(max_grade: f64) -> Road {
    Road {
        max_grade,
        width: 6.0,
        shoulder: 6.0,
        blend: Blend::Replace,
        stays_dry: true,
    }
}

fn profile(road: Road) -> Profile {
    Profile {
        width: road.width,
        shoulder: road.shoulder,
        depth: 0.0,
        blend: Some(road.blend),
        ground_layer: None,
        clears_plants: true,
        has_water: false,
    }
}

fn built(field: &Field, paths: &[(&Curve, Profile)]) -> Field {
    let mut network = Network::default();
    for (arrival, &(curve, profile)) in (0..).zip(paths) {
        let form = Form::Path(Path::new(&curve.spans(), profile).unwrap());
        network.set(
            arrival,
            Some(Feature {
                form,
                priority: 0,
                position: DVec3::ZERO,
                arrival,
            }),
        );
    }
    let mut field = field.clone();
    field.edits.paths = network.fitted();
    field
}

/// With the handles of a Catmull-Rom spline times `roundness`.
fn through(places: &[DVec2], roundness: f64, is_closed: bool) -> Curve {
    let count = places.len() as i64;
    let place = |at: i64| {
        let place = places[if is_closed {
            at.rem_euclid(count)
        } else {
            at.clamp(0, count - 1)
        } as usize];
        DVec3::new(place.x, 0.0, place.y)
    };
    let point = |at: i64| ControlPoint {
        position: place(at),
        handles: [-1.0, 1.0].map(|it| (place(at + 1) - place(at - 1)) * it * roundness / 6.0),
        tilt: 0.0,
    };
    Curve {
        points: (0..count).map(point).collect(),
        is_closed,
    }
}

/// Places that are a metre apart or a little more.
fn line(curve: &Curve) -> Vec<DVec2> {
    let mut line = vec![curve.points[0].position.xz()];
    for [a, b, c, d] in curve.spans().into_iter().map(|it| it.map(DVec3::xz)) {
        let count = (20.0 * (a.distance(b) + b.distance(c) + c.distance(d))).ceil();
        for t in (1..=count as usize).map(|at| at as f64 / count) {
            let middle = b.lerp(c, t);
            let place = a
                .lerp(b, t)
                .lerp(middle, t)
                .lerp(middle.lerp(c.lerp(d, t), t), t);
            if place.distance(line[line.len() - 1]) >= 1.0 {
                line.push(place);
            }
        }
    }
    line
}

fn heights(field: &Field, line: &[DVec2]) -> Vec<f64> {
    let mut heights = vec![0.0; line.len()];
    field.heights(|at| line[at], &mut heights);
    heights.into_iter().map(f64::from).collect()
}

fn grades(field: &Field, line: &[DVec2]) -> Vec<f64> {
    let heights = heights(field, line);
    Vec::from_iter(
        (1..line.len()).map(|at| (heights[at] - heights[at - 1]) / line[at].distance(line[at - 1])),
    )
}

/// NaN if any is.
fn most(values: impl IntoIterator<Item = f64>) -> f64 {
    values
        .into_iter()
        .map(f64::abs)
        .max_by(f64::total_cmp)
        .unwrap()
}

/// How far the road lies above the land.
fn earthwork(land: &Field, paved: &Field, line: &[DVec2]) -> Vec<f64> {
    Vec::from_iter(
        heights(paved, line)
            .iter()
            .zip(heights(land, line))
            .map(|(a, b)| a - b),
    )
}

/// Checks all that a route promises, on the ground that it makes.
fn check_route(field: &Field, road: Road, ends: [DVec2; 2], curve: &Curve) {
    let mut paved = field.clone();
    paved.edits.paths =
        (field.edits.paths).around(Path::new(&curve.spans(), profile(road)).unwrap());
    let line = line(curve);
    let last = curve.points[curve.points.len() - 1];
    assert_eq!([curve.points[0], last].map(|it| it.position.xz()), ends);
    let steepest = most(grades(&paved, &line));
    assert!(
        steepest <= road.max_grade,
        "{ends:?}: a grade of {steepest}"
    );
    let moved = earthwork(field, &paved, &line);
    assert!(
        moved[0].abs() < 0.2 && most(moved) <= MAX_EARTHWORK,
        "{ends:?}"
    );
    assert!(
        line.iter()
            .all(|&it| field.water(it).is_none() && paved.water(it).is_none()),
        "{ends:?}"
    );
    let sharpest = most(
        line.windows(3)
            .map(|it| (it[1] - it[0]).angle_to(it[2] - it[1]) / it[0].distance(it[2]) * 2.0),
    );
    assert!(
        sharpest < 1.0 / 9.0,
        "{ends:?}: a radius of {} m",
        1.0 / sharpest
    );
    for (at, place) in line.iter().enumerate().step_by(4) {
        let mut later = line.iter().skip(at + 60).step_by(4);
        assert!(
            later.all(|it| it.distance(*place) > 17.0),
            "{ends:?}: it overlaps at {place}"
        );
    }
    assert!(
        curve.points.len() <= 3 + line.len() / 40,
        "{} points in {} m",
        curve.points.len(),
        line.len()
    );
}

#[test]
fn most_pairs_in_eroded_mountains_get_a_dry_road_that_keeps_its_grade() {
    let worlds = [
        (eroded(mountains(1), None), DVec2::ZERO),
        (eroded(mountains(3), Some(-100.0)), FAR),
    ];
    for (field, middle) in worlds {
        let pair = |seed: u64| {
            let share = |which| f64::from(unit(mix_bits(seed), which));
            let from = middle + DVec2::new(share(0), share(1)) * 5000.0;
            [
                from,
                from + DVec2::from_angle(share(2) * 6.3) * (200.0 + 2500.0 * share(3)),
            ]
        };
        let is_dry = |ends: &[DVec2; 2]| ends.iter().all(|&it| field.water(it).is_none());
        let pairs = Vec::from_iter((0..).map(pair).filter(is_dry).take(8));
        let land = Land::new(field.clone());
        let is_found = |ends: &&[DVec2; 2]| {
            let found = route(&land, road(0.1), **ends);
            found
                .inspect(|it| check_route(&field, road(0.1), **ends, it))
                .is_ok()
        };
        let found = pairs.par_iter().filter(is_found).count();
        assert!(found >= 6, "{found} of 8");
    }
}

#[test]
fn a_route_is_straight_on_a_plain_and_winds_up_a_slope() {
    let ends = [DVec2::new(-150.0, 7.0), DVec2::new(150.0, 60.0)];
    let plain = Land::new(Field::new(1.0, vec![ramp([3.0, 3.0], 10.0)]));
    for to in [
        ends[1],
        ends[0] + 2.0,
        ends[0] + 40.0,
        DVec2::new(3000.0, -1234.0),
    ] {
        assert_eq!(
            route(&plain, road(0.1), [ends[0], to])
                .unwrap()
                .points
                .len(),
            2
        );
    }
    let slope = Field::new(1.0, vec![ramp([-2000.0, 2000.0], 10_000.0)]);
    let curve = route(&Land::new(slope.clone()), road(0.08), ends).unwrap();
    check_route(&slope, road(0.08), ends, &curve);
    // It climbs 120 m.
    assert!(line(&curve).len() < 2600, "{}", line(&curve).len());
}

#[test]
fn a_route_goes_around_a_drawn_river_unless_that_encloses_an_end() {
    let (field, ends) = (
        Field::new(1.0, vec![]),
        [DVec2::new(-30.0, 0.0), DVec2::new(200.0, 0.0)],
    );
    let water = Profile {
        width: 3.0,
        ..profile(road(0.1))
    }
    .with_water();
    let river = through(
        &[DVec2::new(-22.0, -400.0), DVec2::new(-22.0, 300.0)],
        0.0,
        false,
    );
    let divided = built(&field, &[(&river, water)]);
    let curve = route(&Land::new(divided.clone()), road(0.1), ends).unwrap();
    check_route(&divided, road(0.1), ends, &curve);
    assert!(
        (660..800).contains(&line(&curve).len()),
        "{}",
        line(&curve).len()
    );

    let moat = through(
        &[DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].map(|it| it * 100.0),
        1.0,
        true,
    );
    let island = Land::new(built(&field, &[(&moat, water)]));
    assert_eq!(route(&island, road(0.1), ends), Err(RouteError::CutOff));
    assert_eq!(
        route(&island, road(0.1), [ends[0], DVec2::X * 100.0]),
        Err(RouteError::EndNotOnLand)
    );
}

#[test]
fn routes_that_leave_and_cross_a_main_road_keep_their_grade() {
    let (field, road) = (Field::new(1.0, vec![noise(1, 0.002, 70.0, 0.0)]), road(0.1));
    let (start, way) = (DVec2::ZERO, DVec2::new(900.0, 0.0));
    let main = route(&Land::new(field.clone()), road, [start, way]).unwrap();
    let (paved, middle) = (built(&field, &[(&main, profile(road))]), line(&main)[500]);
    let aside = way.perp() / 2.0;
    for ends in [
        [start, way + aside],
        [middle, middle + aside],
        [middle - aside, middle + aside],
    ] {
        let curve = route(&Land::new(paved.clone()), road, ends).unwrap();
        let both = built(&field, &[(&main, profile(road)), (&curve, profile(road))]);
        let steepest = most(grades(&both, &line(&curve)));
        assert!(steepest <= road.max_grade, "{ends:?}: {steepest}");
    }
}

#[test]
fn a_route_does_not_depend_on_threads_or_on_what_is_cached() {
    let (field, ends) = (
        || eroded(mountains(1), None),
        [DVec2::ZERO, DVec2::new(700.0, 500.0)],
    );
    let land = Land::new(field());
    let first = route(&land, road(0.1), ends).unwrap();
    assert_eq!(
        on_threads(1, || route(&Land::new(field()), road(0.1), ends)).unwrap(),
        first
    );
    assert_eq!(route(&land, road(0.1), ends).unwrap(), first);
}

#[test]
fn a_cliff_is_no_way() {
    let cliff = Land::new(Field::new(1.0, vec![ramp([0.0, 80.0], 4.0)]));
    assert!(
        route(&cliff, road(0.1), [DVec2::X * -100.0, DVec2::X * 100.0])
            .is_err_and(|it| !it.is_misuse())
    );
}

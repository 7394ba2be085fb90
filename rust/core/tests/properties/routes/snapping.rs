//! Heights that are fitted to a curve that was drawn.

use super::*;

/// Snaps a plan and checks its grade on the ground.
fn snapped(field: &Field, road: Road, plan: &Curve) -> (Curve, Field, Vec<DVec2>) {
    let curve = graded(&Land::new(field.clone()), road, plan).unwrap();
    let (paved, line) = (built(field, &[(&curve, profile(road))]), line(&curve));
    let steepest = most(grades(&paved, &line));
    assert!(
        steepest <= road.max_grade,
        "{steepest} for {road:?} from {:?}",
        &plan.points[..2]
    );
    (curve, paved, line)
}

fn wander(seed: u64, count: u64, spacing: f64) -> Vec<DVec2> {
    let aside = |at: u64| f64::from(unit(mix_bits(seed * 1000 + at), 0));
    Vec::from_iter(
        (0..count).map(|at| DVec2::new(at as f64 + 0.3 * aside(at + 500), aside(at)) * spacing),
    )
}

#[test]
fn a_snapped_road_keeps_its_grade_its_course_and_round_crests() {
    for seed in 0..48_u64 {
        let field = Field::new(
            1.0,
            vec![noise(
                seed as i32,
                0.002,
                [20.0, 150.0][seed as usize % 2],
                0.0,
            )],
        );
        let road = road([0.03, 0.1, 0.15][seed as usize % 3]);
        let (spacing, roundness) = (
            [12.0, 40.0, 300.0][seed as usize / 2 % 3],
            (seed / 8 % 2) as f64,
        );
        let around =
            |at: u64| DVec2::from_angle(at as f64 * std::f64::consts::TAU / 7.0) * 2.0 * spacing;
        let plan = match seed < 32 {
            true => through(&wander(seed, 8, spacing), roundness, false),
            false => through(&Vec::from_iter((0..7).map(around)), roundness, true),
        };
        let (curve, paved, places) = snapped(&field, road, &plan);
        let grades = grades(&paved, &places);
        let sharpest = most(grades.windows(9).map(|it| it[8] - it[0])) / 8.0;
        assert!(
            sharpest < 1.0 / 70.0,
            "seed {seed}: a radius of {} m",
            1.0 / sharpest
        );
        let drawn = line(&plan);
        let off_course = |place: &DVec2| {
            drawn
                .iter()
                .map(|it| it.distance(*place))
                .fold(f64::MAX, f64::min)
        };
        assert!(
            most(places.iter().step_by(20).map(off_course)) < 1.1,
            "seed {seed}"
        );
        let is_kept = |old: &ControlPoint| {
            curve
                .points
                .iter()
                .any(|it| it.position.xz() == old.position.xz())
        };
        assert!(plan.points.iter().all(is_kept));
        assert!(spacing > 30.0 || curve.points.len() == plan.points.len());
    }
}

#[test]
fn cuts_balance_fills_and_gentle_land_is_followed() {
    let straight = through(
        &[DVec2::new(-200.0, 0.0), DVec2::new(200.0, 0.0)],
        0.0,
        false,
    );
    let slope = Field::new(1.0, vec![ramp([-225.0, 225.0], 1000.0)]);
    let (_, paved, line) = snapped(&slope, road(0.1), &straight);
    let moved = earthwork(&slope, &paved, &line);
    assert!((moved.iter().sum::<f64>() / moved.len() as f64).abs() < 0.3);
    // The least that there can be: 0.35 of the 200 m to each end.
    assert!(most(moved) < 70.0 * 1.02);

    let gentle = Field::new(1.0, vec![noise(3, 0.001, 15.0, 0.0)]);
    let straight = through(&[DVec2::ZERO, DVec2::new(1500.0, 300.0)], 0.0, false);
    let (curve, paved, line) = snapped(&gentle, road(0.15), &straight);
    let moved = earthwork(&gentle, &paved, &line);
    assert!(moved[0].abs() < 0.1 && most(moved) < 2.0);
    assert!(curve.points.len() < 25, "{}", curve.points.len());
}

#[test]
fn a_snapped_road_keeps_its_grade_in_each_mode_and_where_it_crosses_itself() {
    let field = Field::new(1.0, vec![noise(4, 0.002, 60.0, 0.0)]);
    for blend in [Blend::Min, Blend::Max] {
        snapped(
            &field,
            Road { blend, ..road(0.1) },
            &through(&wander(1, 8, 40.0), 1.0, false),
        );
    }
    let eight = [
        [0, 0],
        [200, 170],
        [300, 80],
        [200, 0],
        [0, 170],
        [-100, 80],
    ];
    snapped(
        &field,
        road(0.08),
        &through(
            &eight.map(|[x, z]| DVec2::new(x.into(), z.into())),
            1.0,
            true,
        ),
    );
}

#[test]
fn odd_curves_are_snapped_or_refused() {
    let (field, far) = (Field::hills(), DVec2::new(90.0, 0.0));
    let snap = |places: &[DVec2], grade, is_closed| {
        graded(
            &Land::new(field.clone()),
            road(grade),
            &through(places, 0.0, is_closed),
        )
    };
    for places in [
        &[far, far][..],
        &[DVec2::ZERO, far],
        &[DVec2::ZERO, DVec2::ZERO, far, far],
    ] {
        for (grade, is_closed) in [(1e-300, false), (1e-6, true), (0.1, false), (1.0, true)] {
            for it in snap(places, grade, is_closed).unwrap().points {
                let gap = it.position.y - f64::from(field.height(it.position.xz()));
                assert!(
                    gap.abs() < 15.0 && it.handles.iter().all(|it| it.is_finite()),
                    "{gap} at {grade}"
                );
            }
        }
    }
    assert_eq!(snap(&[far], 0.1, false), Err(PathError::TooShort));
    assert_eq!(snap(&[far, far * 1e4], 0.1, false), Err(PathError::TooLong));
    assert_eq!(
        snap(&[far, DVec2::NAN], 0.1, false),
        Err(PathError::OutOfReach)
    );
}

#[test]
fn a_snapped_road_stays_above_the_sea_and_meets_a_main_road() {
    let layers = vec![noise(2, 0.003, 25.0, 0.0)];
    let coast = Field::new(1.0, Stack::new(layers.clone(), Some(0.0), None));
    let plan = through(&wander(2, 20, 40.0), 1.0, false);
    let (_, paved, places) = snapped(&coast, road(0.06), &plan);
    assert!(places.iter().any(|&it| coast.water(it).is_some()));
    assert!(places.iter().all(|&it| paved.water(it).is_none()));

    let (field, road) = (Field::new(1.0, layers), road(0.08));
    let (main, paved, places) = snapped(
        &field,
        Road {
            max_grade: 0.04,
            ..road
        },
        &plan,
    );
    for start in [150, 400, 600].map(|at| places[at]) {
        let side = through(&[start, start + DVec2::new(0.0, 300.0)], 0.0, false);
        let side = graded(&Land::new(paved.clone()), road, &side).unwrap();
        let both = built(&field, &[(&main, profile(road)), (&side, profile(road))]);
        let steepest = most(grades(&both, &line(&side)));
        assert!(steepest <= road.max_grade, "{steepest}");
    }
}

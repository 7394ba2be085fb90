use std::sync::Arc;

use glam::{DVec2, DVec3, Vec3Swizzles};
use rayon::prelude::*;
use terrain_core::erosion::Erosion;
use terrain_core::field::{Feature, Field, Form, Layer, Path, Profile, Source};
use terrain_core::ground::HeightBands;
use terrain_core::math::Area;
use terrain_core::meshes::WaterMesh;
use terrain_core::scatter::{RANKS, Rules};
use terrain_core::water::{Kind, Reach};

use crate::landforms::*;

fn worlds() -> Vec<(Field, DVec2)> {
    vec![
        (eroded(mountains(1), None), DVec2::ZERO),
        (eroded(hills(2), None), FAR),
        (eroded(mountains(3), Some(-100.0)), FAR),
        (eroded(hills(4), Some(-45.0)), DVec2::ZERO),
        (eroded(noise(5, 0.002, 150.0, 0.0), None), DVec2::ZERO),
        (
            eroded(noise(1, 0.0001, 2500.0, 0.0), Some(-300.0)),
            DVec2::ZERO,
        ),
        (Field::new(2.0, vec![mountains(1), erosion()]), DVec2::ZERO),
    ]
}

fn reaches(field: &Field, area: Area, kind: Kind) -> Vec<Arc<Reach>> {
    let all = field.reaches(area).into_iter().map(|it| it.0);
    all.filter(|it| it.kind == kind).collect()
}

/// Where the flow from `at` comes to rest.
fn follow(field: &Field, mut at: DVec2) -> Result<DVec2, String> {
    let mut lowest = f32::INFINITY;
    for _ in 0..60_000 {
        let water = field.water(at).ok_or(format!("it runs dry at {at}"))?;
        if water.level > lowest + 0.001 {
            return Err(format!("it climbs {} m at {at}", water.level - lowest));
        } else if water.flow == glam::Vec2::ZERO {
            return Ok(at);
        }
        lowest = lowest.min(water.level);
        at += water.flow.normalize().as_dvec2();
    }
    Err(format!("it circles at {at}"))
}

#[test]
fn following_the_flow_never_climbs_and_ends_in_a_lake_or_the_sea() {
    let faults = worlds().into_par_iter().flat_map_iter(|(field, middle)| {
        let rivers = reaches(&field, Area::around(middle, 8000.0), Kind::River);
        let start = |index: usize| {
            let river = &rivers[index * rivers.len() / 200];
            river.position(&river.stations()[index * 7 % river.stations().len()])
        };
        let end = |index| {
            let end = follow(&field, start(index))?;
            let level = field.water(end).unwrap().level;
            let lakes = reaches(&field, Area::around(end, 0.0), Kind::Lake);
            let is_lake = lakes
                .iter()
                .any(|it| it.nearest(end, 0.0).is_some_and(|it| it.at.level == level));
            (is_lake || Some(level) == field.layers.sea_level())
                .then_some(())
                .ok_or(format!("it stops at {end}"))
        };
        Vec::from_iter((0..200).map(end).filter_map(Result::err))
    });
    let mut faults: Vec<String> = faults.collect();
    faults.sort();
    faults.dedup();
    assert!(
        faults.is_empty(),
        "{} {:#?}",
        faults.len(),
        Vec::from_iter(faults.iter().step_by(faults.len() / 30 + 1))
    );
}

/// Wherever water ends, the ground has come up to meet it.
#[test]
fn no_water_floats_above_its_banks() {
    let faults = worlds().into_par_iter().flat_map_iter(|(field, middle)| {
        let mut faults = Vec::new();
        for (reach, _) in field.reaches(Area::around(middle, 6000.0)) {
            let is_lake = reach.kind == Kind::Lake;
            let turns = if is_lake { 24 } else { 2 };
            for (station, turn) in reach
                .stations()
                .iter()
                .flat_map(|it| (0..turns).map(move |turn| (it, turn)))
            {
                let first = if is_lake {
                    DVec2::X
                } else {
                    station.direction.perp().as_dvec2()
                };
                let outward = first.rotate(DVec2::from_angle(
                    std::f64::consts::TAU * f64::from(turn) / f64::from(turns),
                ));
                let edge = reach.position(station)
                    + outward * f64::from(station.half_width + reach.overlap);
                let [inside, outside] = [-0.05, 0.05].map(|it| edge + outward * it);
                let beside = field
                    .water(outside)
                    .map_or(field.height(outside), |it| it.level);
                if let Some(water) = field.water(inside).filter(|it| it.level > beside + 0.1) {
                    faults.push(format!(
                        "{:?} at {edge}: {} m",
                        reach.kind,
                        water.level - beside
                    ));
                }
            }
        }
        faults
    });
    let faults: Vec<String> = faults.collect();
    assert!(
        faults.is_empty(),
        "{} {:#?}",
        faults.len(),
        &faults[..faults.len().min(40)]
    );
}

#[test]
fn rivers_join_widen_and_meander_on_flats() {
    let (field, area) = (
        eroded(mountains(1), None),
        Area::around(DVec2::ZERO, 12_000.0),
    );
    let rivers = reaches(&field, area, Kind::River);
    let ends = |it: &Reach| [it.stations()[0], it.stations()[it.stations().len() - 1]];
    let (mut confluences, mut windings) = (0, [DVec2::ZERO; 2]);
    for river in &rivers {
        let [first, last] = ends(river);
        let is_next =
            |it: &&Arc<Reach>| it.position(&ends(it)[0]).distance(river.position(&last)) < 0.01;
        if let Some(next) = rivers.iter().find(is_next).map(|it| ends(it)[0]) {
            assert!(next.half_width >= last.half_width && next.level == last.level);
            confluences += usize::from(last.joined > 0.0);
        }
        let length: f32 = river
            .stations()
            .windows(2)
            .map(|it| it[0].position.distance(it[1].position))
            .sum();
        let slope = (first.level - last.level) / length;
        if !(0.005..0.05).contains(&slope) {
            windings[usize::from(slope < 0.005)] +=
                DVec2::new(length.into(), first.position.distance(last.position).into());
        }
    }
    let widths = || rivers.iter().map(|it| ends(it)[1].half_width);
    let [steep, flat] = windings.map(|it| it.x / it.y);
    assert!(
        confluences > 30 && steep < 1.1 && flat > 1.15,
        "{confluences} {steep} {flat}"
    );
    assert!(widths().any(|it| it < 2.5) && widths().any(|it| it > 8.0));
}

#[test]
fn some_lakes_spill_and_some_are_terminal() {
    let (field, area) = (eroded(hills(1), None), Area::around(DVec2::ZERO, 12_000.0));
    let is_terminal = |it: &Arc<Reach>| it.stations()[0].position == it.stations()[1].position;
    assert!(reaches(&field, area, Kind::Lake).iter().any(is_terminal));
    assert!(
        reaches(&field, area, Kind::River)
            .iter()
            .any(|it| it.stations()[0].banks == 0.0)
    );
}

fn with_river(points: [DVec3; 2]) -> Field {
    let profile = Profile {
        width: 8.0,
        shoulder: 6.0,
        depth: 0.0,
        blend: None,
        ground_layer: None,
        clears_plants: false,
        has_water: false,
    };
    let span = [0.0, 1.0, 2.0, 3.0].map(|it| points[0].lerp(points[1], it / 3.0));
    let mut field = Field::new(1.0, vec![noise(1, 0.02, 3.0, 0.0)]);
    field.edits.paths.insert(&Arc::new(Feature {
        form: Form::Path(Path::new(&[span], profile.with_water()).unwrap()),
        priority: 0,
        position: DVec3::ZERO,
        arrival: 0,
    }));
    field
}

#[test]
fn a_drawn_river_runs_toward_its_lower_end_between_banks() {
    let [high, low] = [DVec3::new(0.0, 2.0, 0.0), DVec3::new(100.0, 0.0, 0.0)];
    for field in [with_river([high, low]), with_river([low, high])] {
        for x in (1..100).map(f64::from) {
            let water = field.water(DVec2::new(x, 0.0)).unwrap();
            assert!(water.flow.x > 0.5 && water.flow.y == 0.0 && water.depth > 0.5);
            assert!(field.height(DVec2::new(x, 4.7)) > water.level);
            assert_eq!(field.water(DVec2::new(x, 4.0)), None);
        }
    }
}

#[test]
fn plants_keep_out_of_water_unless_they_may_grow_there() {
    let field = with_river([DVec3::ZERO, DVec3::X * 100.0]);
    let wet = |avoids_water| {
        let plants = Rules {
            avoids_water,
            ..Rules::default()
        }
        .place(&field, Area::around(DVec2::X * 50.0, 20.0), RANKS);
        assert!(plants.len() > 1000);
        plants
            .iter()
            .filter(|it| field.water(it.position.xz()).is_some())
            .count()
    };
    assert!(wet(true) == 0 && wet(false) > 200);
}

#[test]
fn chunks_hold_each_river_once_and_cover_each_lake() {
    let (field, whole) = (eroded(hills(1), None), Area::around(DVec2::ZERO, 4096.0));
    let quarters = [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]
        .map(|it| Area::around(DVec2::from(it) * 2048.0, 2048.0));
    let count = |area| {
        WaterMesh::of_chunk(&field, area, false)
            .triangles
            .indices
            .len()
    };
    assert_eq!(quarters.map(count).iter().sum::<usize>(), count(whole));
    for is_far in [false, true] {
        let mesh = WaterMesh::of_chunk(&field, whole, is_far);
        let still = mesh
            .triangles
            .vertices
            .iter()
            .zip(&mesh.shapes)
            .filter(|it| it.1[2] == 0.0);
        let still = Vec::from_iter(still.map(|it| *it.0));
        let arms = reaches(&field, whole.grown(-500.0), Kind::Lake);
        assert!(!arms.is_empty());
        for (arm, middle) in arms
            .iter()
            .map(|it| (it, (it.origin - whole.min).as_vec2()))
        {
            let covers = |it: &glam::Vec3| {
                it.xz().distance(middle) < 64.0 && it.y == arm.stations()[0].level
            };
            assert!(still.iter().any(covers) || !whole.overlaps(Area::around(arm.origin, 0.0)));
        }
    }
}

#[test]
fn a_second_erosion_takes_the_rivers_over() {
    let fine = Erosion {
        scale: 300.0,
        ..Erosion::default()
    };
    let second = Layer::new(Source::Erosion(fine));
    let dry = Layer::new(Source::Erosion(Erosion {
        river_density: 0.0,
        ..Erosion::default()
    }));
    let [both, one] =
        [erosion(), dry].map(|it| Field::new(1.0, vec![hills(1), it, second.clone()]));
    let area = Area::around(DVec2::splat(4000.0), 1500.0);
    assert!(!one.reaches(area).is_empty() && both.reaches(area) == one.reaches(area));
}

#[test]
fn sand_keeps_off_valley_floors_and_the_sea_bed_does_not_bring_snow() {
    let bands = |sea_level| HeightBands::of(&eroded(mountains(1), sea_level));
    let uneroded = HeightBands::of(&Field::new(1.0, vec![mountains(1)]));
    assert!(uneroded.sand.is_some());
    assert_eq!(bands(None).sand, None);
    assert_eq!(bands(Some(-100.0)).sand, Some(-98.5));

    assert!(bands(Some(-100.0)).snow > Some(bands(None).snow.unwrap()));
    // Low islands, and no land at all.
    assert_eq!(bands(Some(400.0)).snow, None);
    assert_eq!(bands(Some(900.0)).snow, None);
}

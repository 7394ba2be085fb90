//! Far shadows and sky light.

use std::sync::Arc;

use glam::{DVec2, Vec2, Vec3, Vec3Swizzles};
use half::f16;
use proptest::prelude::*;
use terrain_core::field::{Brush, Field, SculptLayer, Tool};
use terrain_core::light::{MAX_CASCADES, Outlook, Picture, Relief, SIDE, USED, strides};

use crate::scenery::{point, seeded};

fn outlook(field: Field, viewer: DVec2, azimuth: f32, slope: f32) -> Outlook {
    let way = Vec2::from_angle(azimuth);
    Outlook {
        strides: strides(2000.0, field.cell_size),
        field: Arc::new(field),
        viewer,
        sun: Some(Vec3::new(way.x, slope, way.y).normalize()),
    }
}

fn value(picture: &Picture, texel: usize, channel: usize) -> f32 {
    f16::from_bits(picture.texels[4 * texel + channel]).to_f32()
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn shadows_lie_where_a_march_to_the_sun_meets_ground(viewer in point(1e5), azimuth in 0.0..6.3_f32, slope in 0.03..0.15_f32) {
        let outlook = outlook(Field::hills(), viewer, azimuth, slope);
        let (field, way) = (&outlook.field, outlook.sun.unwrap().xz().normalize().as_dvec2());
        let (pictures, mut wrong) = (Relief::default().update(&outlook), 0);
        let picture = &pictures[1];
        for texel in (0..SIDE * SIDE).step_by(331) {
            let steps = DVec2::new((texel % SIDE) as f64, (texel / SIDE) as f64) - (SIDE / 2) as f64;
            let at = picture.place.middle + steps * picture.place.spacing;
            let shadow = |step: i32| field.height(at + way * f64::from(10 * step)) - slope * 10.0 * step as f32;
            let (own, highest) = (field.height(at), (1..120).map(shadow).fold(f32::MIN, f32::max));
            let is_lost = value(picture, texel, 1) + picture.place.height < highest - 1.5;
            wrong += usize::from(is_lost || highest > own + 1.5 && value(picture, texel, 0) < 0.0);
            wrong += usize::from((value(picture, texel, 0) > 0.004) && value(picture, texel, 1) + picture.place.height < own);
        }
        prop_assert!(wrong <= 4, "{wrong} of 198");
    }

    #[test]
    fn catching_up_gives_the_pictures_of_a_fresh_start(step in point(900.0), center in point(300.0), azimuth in 0.0..6.3_f32) {
        let (mut relief, mut field) = (Relief::default(), Field::hills());
        let first = outlook(field.clone(), DVec2::ZERO, azimuth, 0.1);
        relief.update(&first);
        prop_assert!(relief.update(&first).is_empty());
        field.edits.sculpts.push(SculptLayer::default());
        let brush = Brush { center, radius: 40.0, tool: Tool::Raise { amount: 60.0 } };
        field.edits.sculpts[0].sculpt.apply(brush, &Field::hills()).unwrap();
        let later = outlook(field, step + 1100.0, azimuth, 0.1);
        let (kept, fresh) = (relief.update(&later), Relief::default().update(&later));
        prop_assert_eq!(kept.len(), fresh.len());
        prop_assert!(kept.iter().zip(&fresh).all(|(a, b)| a.place == b.place && a.texels == b.texels));
    }

    #[test]
    fn cascades_reach_as_far_as_the_view(reach in 1.0..1e7_f64, cell_size in 0.01..100.0_f64) {
        let strides = strides(reach, cell_size);
        prop_assert!(strides.len() <= MAX_CASCADES && strides[strides.len() - 1] as f64 * cell_size * USED >= reach);
    }
}

#[test]
fn level_ground_has_all_of_the_sun_and_the_sky() {
    for slope in [0.1, 1.0, 500.0] {
        for picture in Relief::default().update(&outlook(
            Field::new(1.0, Vec::new()),
            DVec2::ZERO,
            1.0,
            slope,
        )) {
            assert!(
                (0..SIDE * SIDE)
                    .all(|it| value(&picture, it, 0) < -0.09 && value(&picture, it, 3) == 0.0)
            );
        }
    }
}

/// The pictures of level ground with a hill on it, and a hole of this radius in the hill's middle.
fn pictures_of_a_hill(hole: f64, azimuth: f32) -> Vec<Picture> {
    let (plain, center) = (Field::new(1.0, Vec::new()), DVec2::new(11.0, -7.0));
    let (mut field, mut relief) = (plain.clone(), Relief::default());
    field.edits.sculpts.push(SculptLayer::default());
    let mut pictures = Vec::new();
    for (radius, tool) in [
        (60.0, Tool::Raise { amount: 50.0 }),
        (hole, Tool::Hole { open: true }),
    ] {
        let brush = Brush {
            center,
            radius,
            tool,
        };
        field.edits.sculpts[0].sculpt.apply(brush, &plain).unwrap();
        let changed = relief.update(&outlook(field.clone(), DVec2::ZERO, azimuth, 0.2));
        pictures.retain(|old: &Picture| changed.iter().all(|it| it.cascade != old.cascade));
        pictures.extend(changed);
    }
    pictures
}

#[test]
fn a_hill_that_a_hole_has_cut_away_casts_no_shadow_and_one_with_a_shaft_does() {
    let shaded = |it: &Picture| {
        (0..SIDE * SIDE)
            .filter(|&at| value(it, at, 0) > 0.0)
            .count()
    };
    for azimuth in [0.0, 0.9, 4.0] {
        for picture in pictures_of_a_hill(70.0, azimuth) {
            assert_eq!(shaded(&picture), 0);
            assert!((0..SIDE * SIDE).all(|at| value(&picture, at, 3) == 0.0));
        }
        let [whole, pierced] = [0.1, 5.0].map(|hole| {
            let pictures = pictures_of_a_hill(hole, azimuth);
            pictures.iter().map(shaded).sum::<usize>()
        });
        assert!(
            whole > 500 && pierced * 100 > whole * 97,
            "{pierced} of {whole}"
        );
    }
}

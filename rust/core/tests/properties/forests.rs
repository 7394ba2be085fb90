//! What forests are drawn from: near batches, canopy and impostors.

use glam::{Affine3A, DVec2, I64Vec2, Mat3, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use terrain_core::field::{Field, Grid};
use terrain_core::math::Area;
use terrain_core::scatter::impostor::{Atlas, FRAME, LIGHTS, SIDE, views};
use terrain_core::scatter::{Chunks, Fade, Form, Format, Near, RANKS, Rules, Subject};

use crate::copies::{edited, forest};
use crate::scenery::{point, seeded};

fn fade(radius: f64, canopy_distance: f64) -> Fade {
    Fade {
        radius,
        full_range: 0.5,
        far_density: 1.0,
        canopy_distance,
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn near_batches_hold_each_copy_once_that_can_show_before_they_are_replaced(
        places in prop::collection::vec(point(90.0), 1..4),
        moved in point(4.0),
        begin in prop_oneof![Just(0.0_f32), 5.0..40.0_f32],
    ) {
        let (field, rules) = (Field::hills(), forest(1, 0.05));
        let offset = Affine3A::from_scale_rotation_translation(Vec3::new(-1.0, 1.0, 1.0), Default::default(), Vec3::ONE);
        let form = Form { subject: Subject::Part { kind: 0, offset }, range: [begin, 60.0], is_near: true, ..Form::whole(0, Format::Custom) };
        let viewers = places.iter().map(|&it| it.extend(field.height(it).into()).xzy()).collect();
        let near = Near { viewers, margin: 4.0, ..Near::default() };
        let mut held = Vec::new();
        for batch in near.fill(&Chunks::new(fade(900.0, 400.0), 0.05), &rules, &field, std::slice::from_ref(&form)) {
            for rows in batch.buffer.chunks(16).take(batch.count) {
                let place = Affine3A::from_cols_array(&[0, 4, 8, 1, 5, 9, 2, 6, 10, 3, 7, 11].map(|at| rows[at]));
                prop_assert!(place.matrix3.determinant() > 0.0);
                held.push(batch.anchor + (place.transform_point3(form.origin()) * batch.mirror()).as_dvec3());
            }
        }
        let now = near.clamp(&Vec::from_iter(near.viewers.iter().map(|it| it + moved.extend(0.0).xzy())));
        for plant in rules.place(&field, Area::around(DVec2::ZERO, 170.0), RANKS) {
            let away = now.iter().map(|it| it.distance(plant.position)).fold(f64::MAX, f64::min) as f32;
            let count = held.iter().filter(|it| it.distance(plant.position) < 1e-3).count();
            prop_assert!(count == 1 || count == 0 && !form.shows_between(away, away));
        }
    }

    #[test]
    fn canopy_is_the_share_that_grows_and_tiles_agree_where_they_meet(seed: u64, level in 0..5_u32) {
        let (field, stride) = (Field::hills(), 1 << level);
        let rules = Rules { clumping: 0.9, clump_size: 150.0, slopes: [0.0, 90.0], ..forest(seed, 0.05) };
        let [west, east] = [0, 64].map(|x| rules.canopy(&field, Grid::square(I64Vec2::X * x * stride, stride, 65)));
        prop_assert!((0..65).all(|row| west[row * 65 + 64] == east[row * 65]));
        let area = Area::square(I64Vec2::ZERO, 64.0 * stride as f64);
        // Enough plants that chance hardly moves their share.
        let density = 10_000.0 / area.max.element_product();
        let share = Rules { density, ..rules.clone() }.place(&field, area, RANKS).len() as f64 / 10_000.0;
        prop_assert!((f64::from(west.iter().sum::<f32>()) / 65.0 / 65.0 - share).abs() < 0.07);
        let rules = Rules { clumping: 0.0, ..rules };
        let all = rules.place(&field, area.grown(40.0), RANKS).into_iter().take(20_000);
        let cleared = edited(all.filter_map(|it| rules.removal(&field, it.id)).filter(|_| level < 3));
        let left = rules.canopy(&cleared, Grid::square(I64Vec2::ZERO, stride, 65));
        prop_assert!(level >= 3 || left.iter().sum::<f32>() < 0.05 * 65.0 * 65.0);
    }
}

#[test]
fn ten_times_the_radius_draws_few_more_impostors() {
    let (field, rules) = (
        Field::new(1.0, Vec::new()),
        Rules {
            density: 0.025,
            ..Rules::default()
        },
    );
    let drawn = |radius: f64| {
        let (chunks, forms) = (
            Chunks::new(fade(radius, 200.0), 0.025),
            [Form::whole(0, Format::Custom)],
        );
        let keys = chunks.in_view(&[DVec2::ZERO], |_| true).into_iter();
        let batches = keys.flat_map(|key| chunks.fill(key, &rules, &field, &forms));
        batches
            .map(|it| it.showing(it.nearest((-it.anchor).as_vec3())))
            .sum::<usize>() as f64
    };
    let [near, far] = [2000.0, 20_000.0].map(drawn);
    assert!(
        far < 1.5 * near && far < 0.025 * Fade::COVERED * (Fade::CANOPY_RADII * 200.0).powi(2),
        "{near} {far}"
    );
}

#[test]
fn an_atlas_recovers_the_normals_and_the_translucency_of_a_ball() {
    let normal = |at: usize| {
        let [x, y] = [at % FRAME, at / SIDE % FRAME].map(|it| (it as f32 + 0.5) / 32.0 - 2.0);
        Vec3::new(x, -y, (1.0 - x * x - y * y).sqrt())
    };
    let pass = |shade: &dyn Fn(Vec3) -> f32| {
        let byte = |linear: f32| (255.0 * (1.055 * linear.powf(1.0 / 2.4) - 0.055) + 0.5) as u8;
        let pixel = |normal: Vec3| {
            if normal.is_nan() {
                [0; 4]
            } else {
                [0, byte(0.4 * shade(normal)), 0, 255]
            }
        };
        Vec::from_iter((0..SIDE * SIDE).map(normal).flat_map(pixel))
    };
    let lit = LIGHTS.map(|light| pass(&|normal| 0.25 + 0.75 * normal.dot(light).max(0.0)));
    let passes = [
        &pass(&|_| 1.0),
        &lit[0],
        &lit[1],
        &lit[2],
        &lit[3],
        &lit[4],
        &lit[5],
    ];
    let atlas = Atlas::new(&passes.map(|it| &it[..]));
    for look in atlas.appearance {
        assert!(
            (look.area - std::f32::consts::PI / 16.0).abs() < 0.005
                && (look.color.y - 0.4).abs() < 0.01
        );
        assert!(
            (look.normal.y - 2.0 / 3.0).abs() < 0.02 && (look.translucency - 0.25).abs() < 0.01
        );
    }
    let ([_, normals], views) = (atlas.pixels(), Vec::<Mat3>::from_iter(views()));
    let at = (2 * FRAME + 50) * SIDE + 3 * FRAME + 80;
    let halved = at / SIDE / 2 * (SIDE / 2) + at % SIDE / 2;
    let stored = Vec3::from([0, 1, 2].map(|it| f32::from(normals[4 * halved + it]) / 127.5 - 1.0));
    assert!(stored.distance(views[15] * normal(at)) < 0.03);
}

use glam::{DMat3, DVec3, Vec2};
use proptest::prelude::*;
use terrain_core::water::{Body, Float};

use crate::scenery::seeded;

/// The height and velocity of a box after 20 s in water that stands at 0 and flows along X.
fn drop_box(size: DVec3, density: f64, seconds: f64) -> (f64, DVec3) {
    let volume = size.element_product();
    let (mut height, mut velocity) = (2.0, DVec3::ZERO);
    for _ in 0..(20.0 / seconds) as usize {
        let body = Body {
            floats: vec![Float {
                center: DVec3::ZERO,
                half_edges: DMat3::from_diagonal(size / 2.0),
                volume,
            }],
            mass: density * volume,
            gravity: 9.8,
            velocity,
            spin: DVec3::ZERO,
        };
        let forces = body.forces(|_| Some((-height, Vec2::X)), seconds);
        velocity +=
            (forces.iter().map(|it| it.1).sum::<DVec3>() / body.mass - DVec3::Y * 9.8) * seconds;
        height += velocity.y * seconds;
    }
    (height, velocity)
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_light_box_comes_to_rest_as_deep_as_its_weight_says_and_drifts(
        size in prop::array::uniform3(0.02..6.0_f64),
        density in 0.1..900.0_f64,
        rate in 20.0..240.0_f64,
    ) {
        let (height, velocity) = drop_box(size.into(), density, 1.0 / rate);
        prop_assert!((height - size[1] * (0.5 - density.max(400.0) / 1000.0)).abs() < 0.06, "{height}");
        prop_assert!(velocity.distance(DVec3::X) < 0.01, "{velocity}");
    }

    #[test]
    fn a_heavy_box_sinks(density in 1100.0..20_000.0_f64) {
        prop_assert!(drop_box(DVec3::ONE, density, 1.0 / 60.0).0 < -2.0);
    }
}

#![allow(clippy::disallowed_methods, reason = "tests may use system maths")]

use glam::{DQuat, DVec2, EulerRot};
use proptest::prelude::*;

use super::*;

/// A view of `height` metres through `at`, from so far `back`.
pub fn view(at: DVec3, (yaw, pitch): (f64, f64), height: f64, back: f64) -> Orthographic {
    let turn = DQuat::from_euler(EulerRot::YXZ, yaw, -pitch.to_radians(), 0.0);
    Orthographic {
        start: at + turn * DVec3::Z * back,
        right: turn * DVec3::X * height * 0.8,
        up: turn * DVec3::Y * height * 0.5,
        forward: turn * DVec3::NEG_Z * 20_000.0,
        pixel: height / 1000.0,
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: proptest::test_runner::RngSeed::Fixed(2),
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_focus_is_on_the_ground_in_view_from_any_distance(
        place in prop::array::uniform2(-1e6..1e6),
        angles in (0.0..6.3, 45.0..=90.0),
        height in 10.0..200.0,
    ) {
        let (field, place) = (Field::hills(), DVec2::from(place));
        let at = place.extend(field.height(place).into()).xzy();
        let [near, far] = [400.0, 9000.0].map(|back| view(at, angles, height, back).focus(&field));
        prop_assert!(near.distance(far) < 0.1, "{near} and {far}");
        prop_assert!(near.distance(at) < 0.25 * height, "{near} for {at}");
    }
}

#[test]
fn a_view_of_the_sky_has_its_focus_at_the_near_plane() {
    let sky = view(DVec3::Y * 5000.0, (0.0, 0.0), 10.0, 30.0);
    assert_eq!(sky.focus(&Field::hills()), sky.start);
}

#[test]
fn a_view_whose_lower_edge_is_buried_starts_underground() {
    let flat = Field::new(1.0, Vec::new());
    let level = |height| view(DVec3::Y * 4.0, (0.0, 0.0), height, 30.0);
    assert!(!level(6.0).starts_underground(&flat));
    assert!(level(10.0).starts_underground(&flat));
}

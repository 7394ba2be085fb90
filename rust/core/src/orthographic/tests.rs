use glam::{DQuat, DVec2, EulerRot};
use proptest::prelude::*;

use super::*;
use crate::scatter::{Chunks, Fade, Format, Rules, growth};

/// A view of `height` metres through `at`, from so far `back`.
fn view(at: DVec3, (yaw, pitch): (f64, f64), height: f64, back: f64) -> Orthographic {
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

    #[test]
    fn the_drawn_squares_hold_every_plant_that_shows_and_keep_to_the_limit(
        place in prop::array::uniform2(-500.0..500.0),
        pitch in 0.0..=90.0,
        height in 5.0..300.0,
    ) {
        let (field, focus) = (Field::hills(), DVec2::from(place));
        let rules = Rules { density: 0.05, ..Rules::default() };
        let fade = Fade { radius: 40.0, full_range: 0.2, far_density: 0.1 };
        let spread = Spread::new(&view(DVec3::ZERO, (0.0, pitch), height, 0.0), 40.0, 1.0, 100.0);
        let mut chunks = Chunks::new(fade, rules.density);
        let count = |chunks: &Chunks, keys: Vec<_>| {
            let batches = keys.into_iter().flat_map(|key| chunks.fill(key, &rules, &field, &[Format::Plain]));
            let mut shown = 0;
            for batch in batches {
                let position = (focus.extend(0.0).xzy() - batch.anchor).as_vec3();
                let eye = Eye { position, spread: Some(spread) };
                let plants = batch.buffer.chunks(12).zip(&batch.vanishing);
                for (rows, &far) in plants.take(batch.showing(batch.nearest(eye))) {
                    let offset = Vec3::new(rows[3], rows[7], rows[11]) - position;
                    let shows = growth(eye.distance(offset), far) > 1e-4;
                    assert!(!shows || offset.xz().length() < 100.0);
                    shown += usize::from(shows);
                }
            }
            shown
        };
        let mut finest = chunks.around(focus, 20.0);
        finest.retain(|&key| key.depth == 2 && chunks.distance(key, focus) < 110.0);
        let all = count(&chunks, finest);
        chunks.spread = Some(spread);
        let mut drawn = chunks.around(focus, 1.0);
        drawn.retain(|&key| !chunks.splits(key, focus, 1.0));
        prop_assert!(all > 0);
        prop_assert_eq!(count(&chunks, drawn), all);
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

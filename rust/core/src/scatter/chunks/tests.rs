use glam::{DVec2, DVec3, Vec3, Vec3Swizzles};
use proptest::prelude::*;

use super::{Chunks, Fade, Form, Rules};
use crate::field::Field;
use crate::orthographic::tests::view;
use crate::orthographic::{Eye, Spread};
use crate::scatter::{Format, growth};

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32,
        rng_seed: proptest::test_runner::RngSeed::Fixed(2),
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_drawn_squares_hold_every_plant_that_shows_and_keep_to_the_limit(
        place in prop::array::uniform2(-500.0..500.0),
        pitch in 0.0..=90.0,
        height in 5.0..300.0,
    ) {
        let (field, focus) = (Field::hills(), DVec2::from(place));
        let rules = Rules { density: 0.05, ..Rules::default() };
        let fade = Fade { radius: 40.0, full_range: 0.2, far_density: 0.1, canopy_distance: f64::INFINITY };
        let spread = Spread::new(&view(DVec3::ZERO, (0.0, pitch), height, 0.0), 40.0, 1.0, 100.0);
        let mut chunks = Chunks::new(fade, rules.density);
        let count = |chunks: &Chunks, keys: Vec<_>| {
            let batches = keys.into_iter().flat_map(|key| chunks.fill(key, &rules, &field, &[Form::whole(0, Format::Plain)]));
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
        let mut finest = chunks.around(&[focus], 20.0);
        finest.retain(|&key| key.depth == 2 && chunks.distance(key, &[focus]) < 110.0);
        let all = count(&chunks, finest);
        chunks.spread = Some(spread);
        let mut drawn = chunks.around(&[focus], 1.0);
        drawn.retain(|&key| !chunks.splits(key, &[focus], 1.0));
        prop_assert!(all > 0);
        prop_assert_eq!(count(&chunks, drawn), all);
    }
}

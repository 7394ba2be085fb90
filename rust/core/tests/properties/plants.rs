//! Generated trees and rocks.

use glam::{DVec2, Vec3};
use proptest::prelude::*;
use terrain_core::plants::rock::RockShape;
use terrain_core::plants::tree::{Foliage, TreeShape};
use terrain_core::plants::wind::{Gusts, WindFade};
use terrain_core::plants::{LEVELS, Surface};

use crate::scenery::seeded;

fn check_sound(surface: &Surface) {
    assert!(surface.vertices.iter().all(|it| it.is_finite()));
    assert!(surface.normals.iter().all(|it| it.is_normalized()));
    assert!(
        surface
            .indices
            .iter()
            .all(|&it| (it as usize) < surface.vertices.len())
    );
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn any_tree_is_sound_and_each_level_is_cheaper(
        seed: u64,
        shares in prop::array::uniform8(prop_oneof![Just(0.0), Just(1.0), 0.0..1.0_f32]),
        (stems, branches, cards) in (1..5_u32, 0..120_u32, 0..600_u32),
    ) {
        let shape = TreeShape {
            height: 10.0,
            stems,
            trunk_width: 0.001 + 0.1 * shares[0],
            crown_start: 0.9 * shares[1],
            crown_width: 0.01 + shares[2],
            crown_roundness: shares[3],
            branches,
            branch_angle: 3.0 * shares[4],
            branch_curve: 0.3,
            crookedness: shares[5],
            cards,
            card_size: 0.2 * shares[6],
            droop: shares[7],
        };
        let levels: [Surface; LEVELS] = std::array::from_fn(|level| shape.grow(seed).surface(level));
        levels.iter().for_each(check_sound);
        prop_assert!(levels.is_sorted_by(|a, b| a.indices.len() > b.indices.len()));
        prop_assert!(levels[0] == shape.grow(seed).surface(0) && levels[0] != shape.grow(!seed).surface(0));
    }

    #[test]
    fn a_rock_faces_outward_and_reaches_from_below_the_ground_to_its_height(seed: u64, width in 0.5..6.0_f32, roundness in 0.0..=1.0_f32) {
        let surface = RockShape { height: 2.0, width, roundness }.surface(seed, 0);
        check_sound(&surface);
        let heights = || surface.vertices.iter().map(|it| it.y);
        prop_assert!(heights().any(|it| it < -0.5) && heights().any(|it| it > 1.99));
        for corners in surface.indices.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|at| surface.vertices[corners[at] as usize]);
            prop_assert!((c - a).cross(b - a).dot(a - Vec3::Y * 0.7) > 0.0);
        }
    }
}

#[test]
fn foliage_keeps_its_area_in_every_mipmap_that_is_read() {
    for foliage in [
        Foliage::Needles,
        Foliage::Tufts,
        Foliage::Lobed,
        Foliage::Oval,
    ] {
        let bytes = foliage.picture().cutout_mipmaps();
        let mut texels = bytes.chunks(4);
        let shares = [512, 256, 128, 64, 32, 16, 8].map(|side: usize| {
            texels
                .by_ref()
                .take(side * side)
                .filter(|it| it[3] > 127)
                .count() as f32
                / (side * side) as f32
        });
        assert!(
            shares[0] > 0.1 && shares.iter().all(|it| (it / shares[0] - 1.0).abs() < 0.2),
            "{shares:?}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn no_wind_gains_or_loses_its_share_at_once(changes in prop::collection::vec((0.0..6.3, 0.0..5.0_f32, 1..90), 1..12)) {
        let share = |fade: &WindFade, gusts| -> f32 {
            fade.shares().iter().filter(|it| it.0 == gusts).map(|it| it.1).sum()
        };
        let (mut fade, mut wanted) = (WindFade::steady(Gusts::default()), Gusts::default());
        for (angle, speed, frames) in changes {
            wanted = Gusts { way: DVec2::from_angle(angle), speed };
            for _ in 0..frames {
                let before = fade;
                fade.advance(wanted, 1.0 / 60.0);
                for (gusts, _) in [before, fade].iter().flat_map(WindFade::shares) {
                    prop_assert!((share(&fade, gusts) - share(&before, gusts)).abs() < 0.02);
                }
            }
        }
        (0..125).for_each(|_| fade.advance(wanted, 1.0 / 60.0));
        prop_assert_eq!(fade.shares()[0], (wanted, 1.0));
    }
}

//! The brushes that plant and erase copies.

use super::*;

const EVERYWHERE: Area = Area {
    min: DVec2::splat(-150.0),
    max: DVec2::splat(150.0),
};

fn plants(rules: &Rules, draft: &mut Draft) -> Vec<Plant> {
    rules.place(&draft.field(), EVERYWHERE, RANKS)
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn planting_keeps_its_spacing_and_erasing_undoes_it(seed: u64, density in prop_oneof![Just(0.0), Just(0.01)], spacing in 1.0..5.0_f64, centers in prop::array::uniform3(point(15.0))) {
        let (rules, mut draft, tip) = (forest(seed, density), draft_of(Field::hills()), Tip::default());
        let grown = plants(&rules, &mut draft);
        for center in centers {
            let changes = rules.planting(&draft.field(), planting(&tip, center, 15.0, None), spacing).unwrap();
            draft.edit_copies(&changes).unwrap();
            let again = rules.planting(&draft.field(), planting(&tip, center, 15.0, None), spacing).unwrap();
            prop_assert!(again.made.is_empty());
        }
        let all = plants(&rules, &mut draft);
        prop_assert_eq!(&all[..grown.len()], &grown[..]);
        let (added, field) = (&all[grown.len()..], draft.field());
        prop_assert!(added.len() as f64 > 30.0 / (spacing * spacing));
        for plant in added {
            let at = plant.position.xz();
            prop_assert!(all.iter().all(|it| it.id == plant.id && it.position == plant.position || it.id != plant.id && it.position.xz().distance(at) >= spacing));
            prop_assert!((0.699..=1.301).contains(&plant.scale));
            prop_assert_eq!(plant.position.y as f32, field.height(at));
        }
        let changes = rules.erasing(&field, planting(&tip, DVec2::ZERO, 40.0, None)).unwrap();
        draft.edit_copies(&changes).unwrap();
        let outside = Vec::from_iter(grown.iter().filter(|it| it.position.xz().length() > 40.0).copied());
        prop_assert_eq!(draft.field().copy_edits(EVERYWHERE).count(), grown.len() - outside.len());
        prop_assert_eq!(plants(&rules, &mut draft), outside);
    }
}

#[test]
fn planted_copies_take_every_variant_of_the_chosen_child_alone() {
    let kind = |index: u16, weight| {
        let mut kind = Kind {
            weight,
            ..Kind::default()
        };
        (kind.source.index, kind.source.count) = (index, 2);
        kind
    };
    let rules = Rules {
        kinds: vec![kind(0, 1.0), kind(1, 0.0), kind(1, 0.0)],
        ..forest(1, 0.0)
    };
    let (mut draft, tip) = (draft_of(Field::hills()), Tip::default());
    let changes = rules.planting(
        &draft.field(),
        planting(&tip, DVec2::ZERO, 20.0, Some(1)),
        3.0,
    );
    draft.edit_copies(&changes.unwrap()).unwrap();
    let kinds = plants(&rules, &mut draft).into_iter().map(|it| it.kind);
    assert_eq!(std::collections::BTreeSet::from_iter(kinds), [1, 2].into());
    let others = rules.erasing(&draft.field(), planting(&tip, DVec2::ZERO, 30.0, Some(0)));
    assert_eq!(others, Ok(Default::default()));
}

//! Copies by their ids: edits, riding on dug ground, rays and searches.

use glam::{Affine3A, DVec2, DVec3, Mat3, Vec3, Vec3Swizzles};
use proptest::prelude::*;
use terrain_core::field::{Brush, CopyEdit, Field, Packet, Sculpt, SculptLayer, Section, Tool};
use terrain_core::math::Area;
use terrain_core::raster::container::Container;
use terrain_core::scatter::{AddError, Kind, Model, NO_ID, Plant, RANKS, Rules, convex_hull};

use crate::scenery::{point, seeded};

pub fn forest(seed: u64, density: f64) -> Rules {
    Rules {
        seed,
        density,
        name: 7,
        slopes: [0.0, 25.0],
        clumping: 0.3,
        scale: [0.7, 1.3],
        ..Rules::default()
    }
}

pub fn edited(edits: impl IntoIterator<Item = CopyEdit>) -> Field {
    let (mut field, mut sculpt) = (Field::hills(), Sculpt::default());
    sculpt.copies.insert(edits);
    field.edits.sculpts.push(SculptLayer {
        sculpt,
        ..SculptLayer::default()
    });
    field
}

fn sections(field: &Field) -> Vec<Section> {
    field
        .edits
        .sculpts
        .iter()
        .map(|it| Section::of(it.sculpt.clone()))
        .collect()
}

fn post() -> Model {
    let corner = |bits: u8| {
        Vec3::new(
            f32::from(bits & 1) - 0.5,
            f32::from(bits & 2) * 4.0,
            f32::from(bits >> 2) - 0.5,
        )
    };
    let (mut model, triangles) = (
        Model::default(),
        convex_hull(&Vec::from_iter((0..8).map(corner))),
    );
    model.add(
        Affine3A::from_translation(Vec3::X * 2.0),
        triangles.into(),
        [corner(0), corner(7)],
    );
    model
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn each_id_is_unique_and_finds_its_copy(seed: u64, density in 0.001..100.0_f64, center in point(1e7)) {
        let (field, rules) = (Field::hills(), forest(seed, density));
        let plants = rules.place(&field, Area::around(center, 8.0 / density.sqrt()), RANKS);
        for plant in &plants {
            prop_assert_eq!(rules.plant_of(&field, plant.id), Some(*plant));
        }
    }

    #[test]
    fn only_its_own_standing_copies_widen_a_scatters_reach(scale in 2.0..900.0_f32) {
        let (plain, rules) = (Field::hills(), forest(1, 0.05));
        let added = rules.addition(&plain, 0, DVec3::ZERO, Mat3::IDENTITY * scale).unwrap();
        let mut field = edited([added]);
        prop_assert!((scale * 0.999..=1.126 * scale).contains(&rules.largest_scale(&field)));
        prop_assert_eq!(Rules { name: 8, ..rules.clone() }.largest_scale(&field), 1.3);
        field.edits.sculpts[0].sculpt.copies.insert([CopyEdit { is_removed: true, ..added }]);
        prop_assert_eq!(rules.largest_scale(&field), 1.3);
    }

    #[test]
    fn a_packet_carries_the_copies_of_its_area_and_no_others(seed: u64, center in point(1e5), part in point(30.0)) {
        let (plain, rules, area) = (Field::hills(), forest(seed, 0.05), Area::around(center, 50.0));
        let all = rules.place(&plain, area, RANKS);
        let felled = |step: usize| all.iter().step_by(step).filter_map(|it| rules.removal(&plain, it.id));
        let added = rules.addition(&plain, 0, (center + part).extend(40.0).xzy(), Mat3::IDENTITY * 2.0).unwrap();
        let (server, client) = (edited(felled(2).chain([added])), edited(felled(3)));
        let standing = |field: &Field| rules.place(field, area, RANKS);
        prop_assert!(standing(&server).iter().filter(|it| it.id != added.id).eq(all.iter().skip(1).step_by(2)));

        let sent = Area::around(center + part, 20.0);
        let bytes = Packet::of(&sections(&server), Some(sent)).to_bytes();
        let layers = Packet::from_bytes(&bytes).unwrap().apply(sections(&client), 0).unwrap();
        let merged = edited(layers[0].sculpt.copies.within(Area::EVERYWHERE).copied());
        let split = |field| standing(field).into_iter().partition::<Vec<Plant>, _>(|it| sent.has(it.position.xz()));
        prop_assert_eq!(split(&merged), (split(&server).0, split(&client).1));
        let changes = server.changes_since(&plain);
        prop_assert!(felled(2).all(|edit| changes.iter().any(|it| it.has(edit.position))));
        prop_assert!(server.shape_changes_since(&plain).is_empty());
    }

    #[test]
    fn damage_that_the_checksum_misses_gives_an_error_or_sound_copies(at in 60..200_usize, flip in 1..=255_u8) {
        let (plain, rules) = (Field::hills(), forest(1, 0.05));
        let add = |x: u8| rules.addition(&plain, 0, DVec3::X * f64::from(x), Mat3::IDENTITY).unwrap();
        let mut bytes = Packet::whole(sections(&edited((0..20).map(add)))).to_bytes();
        bytes[at] ^= flip;
        prop_assert!(Packet::from_bytes(&bytes).is_err());
        Container { magic: *b"WTSL", format: 4 }.seal(&mut bytes);
        for section in Packet::from_bytes(&bytes).into_iter().flat_map(|it| it.sections) {
            let field = edited(section.sculpt.copies.within(Area::EVERYWHERE).copied());
            let plants = rules.place(&field, Area::around(DVec2::ZERO, 30.0), RANKS);
            prop_assert!(plants.iter().all(|it| it.transform().is_finite()));
        }
    }

    #[test]
    fn brushes_move_riders_and_never_change_which_there_are(
        seed: u64,
        digs in prop::collection::vec((point(20.0), 1.0..12.0, -9.0..9.0), 1..6),
    ) {
        let kinds = [true, false].map(|rides| Kind { rides, ..Kind::default() }).into();
        let (rules, area) = (Rules { kinds, ..forest(seed, 0.5) }, Area::around(DVec2::ZERO, 30.0));
        let mut field = edited([]);
        let before = rules.place(&field, area, RANKS);
        for (center, radius, amount) in digs {
            let ground = field.clone();
            field.edits.sculpts[0].sculpt.apply(Brush { center, radius, tool: Tool::Raise { amount } }, &ground).unwrap();
        }
        let after = rules.place(&field, area, RANKS);
        let riders = |plants: &[Plant]| Vec::from_iter(plants.iter().filter(|it| it.kind == 0).map(|it| (it.id, it.basis)));
        prop_assert_eq!(riders(&after), riders(&before));
        for plant in after {
            let (height, normal) = field.height_and_normal(plant.position.xz());
            prop_assert_eq!(plant.position.y as f32, height);
            prop_assert!(plant.kind == 0 || normal.y > 0.9);
        }
    }

    #[test]
    fn a_ray_meets_the_first_copy_and_a_search_there_names_it(seed: u64, start in point(1e6), line in point(400.0)) {
        let (field, rules, models) = (Field::new(1.0, Vec::new()), forest(seed, 0.01), [post()]);
        let [from, to] = [start, start + line].map(|it| it.extend(3.0).xzy());
        let hit = rules.cast(&field, &models, from, to);
        // Every 2 cm of the line, in the space of each post near it.
        let steps = (line.length() * 50.0) as usize;
        let posts = rules.place(&field, Area::holding([start, start + line]).grown(4.0), RANKS);
        let posts = posts.iter().filter(|it| (it.position.xz() - start).perp_dot(line.normalize()).abs() < 4.0);
        let entry = |post: &Plant| {
            let inward = post.transform().inverse();
            let is_inside = |at: DVec3| (inward.transform_point3(at).xz() - DVec2::X * 2.0).abs().max_element() < 0.5;
            let (first, at) = (is_inside(from), |step: usize| from.lerp(to, step as f64 / steps as f64));
            (0..steps).find(|&step| is_inside(at(step)) != first).map(|step| (step, post.id))
        };
        prop_assert_eq!(hit.map(|it| it.plant.id), posts.filter_map(entry).min().map(|it| it.1));
        if let Some(hit) = hit {
            prop_assert_eq!(rules.nearest(&field, &models, hit.position, 0.01), Some(hit.plant));
        }
    }

    #[test]
    fn a_hull_is_closed_and_holds_its_points(points in prop::collection::vec(prop::array::uniform3(-3..=3_i8), 4..60)) {
        let points = Vec::from_iter(points.into_iter().map(|it| Vec3::from(it.map(f32::from))));
        let hull = convex_hull(&points);
        let normals = hull.iter().map(|&[a, b, c]| (a, (b - a).cross(c - a)));
        prop_assert!(normals.clone().map(|it| it.1).sum::<Vec3>().length() < 1e-3);
        prop_assert!(normals.clone().all(|(a, normal)| points.iter().all(|it| (it - a).dot(normal) < 1e-3)));
        prop_assert!(hull.len() >= 4);
    }
}

#[test]
fn limits_are_refused() {
    let rules = forest(0, 1.0);
    let add = |field: &Field| rules.addition(field, 0, DVec3::ONE, Mat3::IDENTITY);
    let first = add(&Field::hills()).unwrap();
    let square = first.id >> 13 << 13;
    let full = (0..4096).map(|place| CopyEdit {
        id: square + 2 * place + 1,
        ..first
    });
    assert_eq!(add(&edited(full.clone())), Err(AddError::Crowded));
    let with_a_stump = full.map(|it| CopyEdit {
        is_removed: it.id == first.id,
        ..it
    });
    assert_eq!(add(&edited(with_a_stump)), Ok(first));
    let far = rules.place(
        &Field::new(1.0, Vec::new()),
        Area::around(DVec2::splat(5e9), 3.0),
        RANKS,
    );
    assert!(!far.is_empty() && far.iter().all(|it| it.id == NO_ID));
}

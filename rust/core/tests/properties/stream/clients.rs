//! What collision and scatters ask of the streamer.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use glam::{DVec2, I64Vec2};
use proptest::collection::vec;
use proptest::prelude::*;
use terrain_core::collision::{GroundTiles, PropTiles, TileFormat};
use terrain_core::field::Field;
use terrain_core::math::{Area, Span};
use terrain_core::scatter::{Chunks, Fade};
use terrain_core::stream::Client;

use super::Rig;
use crate::scenery::*;

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn ground_is_under_a_body_at_once_and_around_it_later(
        path in vec((index(4), 0..12_usize, any::<bool>()), 1..12),
    ) {
        let rig = Rig::new(2);
        let field = Arc::new(Field::hills());
        let mut tiles = GroundTiles::new(&rig.streamer, field.clone(), TileFormat::Plain);
        let (mut body, last) = (HashSet::new(), path[path.len() - 1].0);
        for (at, turns, changes) in path.into_iter().chain([(last, 30, false); 20]) {
            tiles.follow(&field, changes.then_some(Area::EVERYWHERE).as_slice());
            tiles.claim((), &[Span::around(at, 2)]);
            tiles.hurry(Span::around(at, 0));
            tiles.end_round(Span::EMPTY);
            let mut batch = tiles.urgent_batch();
            tiles.end_tick(&mut batch);
            prop_assert!(batch.remove.iter().all(|tile| body.remove(tile)));
            body.extend(batch.set.iter().map(|it| it.0));
            prop_assert!(body.contains(&at));
            (0..turns).for_each(|turn| rig.run(turn));
        }
        prop_assert!(tiles.is_settled());
        prop_assert_eq!(body, Span::around(last, 2).iter().collect::<HashSet<_>>());
    }

    #[test]
    fn props_in_touch_are_current_at_once_and_the_rest_follow(
        path in vec((index(4), 0..40_usize, any::<bool>()), 1..20),
    ) {
        let rig = Rig::new(2);
        let mut props = PropTiles::new(&rig.streamer, 4.0);
        let (mut built, mut version, last) = (HashMap::new(), 0, path[path.len() - 1].0);
        for (at, turns, changes) in path.into_iter().chain([(last, 60, false); 4]) {
            if changes {
                version += 1;
                props.invalidate(Area::EVERYWHERE);
            }
            props.claim((), &[Span::around(at, 1)], &[Span::around(at, 3)]);
            for tile in props.update(|area| move || vec![(area.min, version)]) {
                built.remove(&tile);
                built.extend(props.tiles().get(&tile).map(|it| (tile, it[0])));
            }
            for tile in Span::around(at, 1).iter() {
                prop_assert_eq!(built[&tile], (tile.as_dvec2() * 4.0, version));
            }
            (0..turns).for_each(|turn| rig.run(turn));
        }
        prop_assert!(Span::around(last, 3).iter().all(|tile: I64Vec2| built[&tile].1 == version));
        props.update(|_| Vec::new);
        prop_assert!(props.tiles().is_empty());
    }

    #[test]
    fn chunks_that_are_needed_come_first_and_those_behind_go(start in point(1e4), step in point(90.0)) {
        let rig = Rig::new(1);
        let grid = Chunks::new(Fade { radius: 60.0, full_range: 0.3, far_density: 0.1, canopy_distance: f64::INFINITY }, 1.0);
        let (mut client, mut held) = (Client::new(&rig.streamer, 16), HashSet::new());
        for viewer in [start, start + step, start + DVec2::splat(1e3)] {
            prop_assert!(grid.plan(&[viewer], &mut client).iter().all(|key| held.remove(key)));
            let (made, needed) = (rig.settle(&mut client), grid.around(&[viewer], 1.0));
            prop_assert!(made.is_sorted_by_key(|key| !needed.contains(key)));
            prop_assert!(made.iter().all(|&key| held.insert(key)));
            prop_assert!(needed.iter().all(|key| held.contains(key)));
            prop_assert!(held.is_subset(&grid.around(&[viewer], 1.35).into_iter().collect()));
        }
    }
}

//! Which tiles are fetched as the viewer moves, and in what order.

use super::*;

/// Follows `viewer` until the pyramid is settled, and gives the tiles that came.
fn supply(rig: &Rig, pyramid: &mut Pyramid<TileKey>, viewer: DVec2) -> Vec<TileKey> {
    let mut came = Vec::new();
    for _ in 0..2 {
        let store = |key, made| {
            assert_eq!(key, made);
            came.push(key);
        };
        pyramid.follow(CellPoint(viewer), store, |key| move || key);
        rig.run_all();
    }
    assert!(pyramid.is_settled());
    came
}

/// Hands the pyramid all that it asks for, and checks that nothing `needed` is then missing.
fn check_supply(levels: usize, tile_cells: i64, path: [DVec2; 2], needed: impl Fn(usize) -> Span) {
    let rig = Rig::new(2);
    let mut pyramid = Pyramid::new(&rig.streamer, levels, tile_cells);
    let mut layers = HashMap::new();
    for viewer in path {
        let asked = supply(&rig, &mut pyramid, viewer);
        let fresh: HashMap<_, _> = asked.iter().map(|&key| (key.layer(), key)).collect();
        assert_eq!(fresh.len(), asked.len(), "two tiles share a layer");
        layers.extend(fresh);
        assert_eq!(supply(&rig, &mut pyramid, viewer), [], "asked for twice");
    }
    assert!(layers.keys().all(|&layer| layer < pyramid.layers()));
    for level in 0..pyramid.layers() / 16 {
        for key in needed(level).iter().map(|index| TileKey { level, index }) {
            assert_eq!(layers.get(&key.layer()), Some(&key));
        }
    }
    assert_eq!(pyramid.finest(CellPoint(path[1]), needed), Some(0));
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn the_tiles_that_are_drawn_are_fetched_and_share_no_layer(
        (layout, viewer) in view(32, MAX_LEVELS),
        came_from in point(700.0),
    ) {
        let (shape, path) = (layout.shape, [viewer + came_from, viewer]);
        check_supply(shape.levels, shape.half(), path, |level| layout.vertices(level).groups(shape.half()));
        let normals = Pyramid::<()>::new(&Rig::new(1).streamer, shape.normal_levels(), shape.resolution);
        let near = |level| normals.tiles_near(level, CellPoint(viewer), NORMAL_REACH);
        check_supply(shape.normal_levels(), shape.resolution, path, near);
    }

    #[test]
    fn after_a_teleport_only_the_new_places_tiles_are_made_coarsest_first(viewer in point(1e4)) {
        let rig = Rig::new(1);
        let mut pyramid = Pyramid::new(&rig.streamer, 4, 16);
        pyramid.follow(CellPoint(viewer + 1e5), |_, _| {}, |key| move || key);
        let came = supply(&rig, &mut pyramid, viewer);
        prop_assert_eq!(rig.jobs_run(), came.len());
        prop_assert!(came.is_sorted_by(|one, next| one.level >= next.level));
    }

    #[test]
    fn a_change_renews_the_tiles_that_sampled_it(viewer in point(1e4), away in point(80.0), size in 0.0..9.0) {
        let rig = Rig::new(2);
        let mut pyramid = Pyramid::new(&rig.streamer, 6, 16);
        let all = supply(&rig, &mut pyramid, viewer);
        let changed = Area::around(viewer + away, size);
        pyramid.invalidate(CellArea(changed), 2, false);
        let renewed = supply(&rig, &mut pyramid, viewer);
        for key in all {
            let read = Span { min: 2 * (key.index * 16 - 2), max: 2 * (key.index * 16 + 18) };
            let has_sampled = read.overlaps(changed.vertices(spacing(key.level) / 2.0));
            prop_assert_eq!(renewed.contains(&key), has_sampled);
        }
    }
}

#[test]
fn tiles_beyond_the_horizon_come_after_a_load_and_are_not_waited_for() {
    let (rig, shape, viewer) = (Rig::new(1), Shape::reaching(144, 8000.0), DVec2::ZERO);
    let mut pyramid = Pyramid::new(&rig.streamer, shape.levels, shape.half()).seen_in(shape);
    let top = |keys: &[TileKey]| {
        keys.iter()
            .filter(|it| it.level + 1 == shape.levels)
            .count()
    };
    assert_eq!(top(&supply(&rig, &mut pyramid, viewer)), 4);
    let layout = Layout {
        shape,
        snapped_at: CellPoint(viewer),
    };
    assert_eq!(
        pyramid.finest(CellPoint(viewer), |level| layout
            .vertices(level)
            .groups(shape.half())),
        Some(0)
    );
    let mut later = Vec::new();
    for _ in 0..30 {
        pyramid.follow(
            CellPoint(viewer),
            |key, _| later.push(key),
            |key| move || key,
        );
        assert!(pyramid.is_settled());
        rig.run_all();
        rig.next_frame();
    }
    assert_eq!(top(&later), 12);
}

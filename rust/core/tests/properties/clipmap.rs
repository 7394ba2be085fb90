//! The clipmap's levels, pieces and tiles.

mod fetching;
mod savings;

use std::collections::HashMap;

use glam::{DVec2, I64Vec2};
use proptest::prelude::*;
use terrain_core::clipmap::*;
use terrain_core::field::Field;
use terrain_core::math::{Area, Span};

use crate::scenery::*;
use crate::stream::Rig;

/// A layout, and a viewer within its slack: often at the very limit.
pub fn view(most_steps: i64, most_levels: usize) -> impl Strategy<Value = (Layout, DVec2)> {
    let halves = index(300).prop_map(|at| at.as_dvec2() / 2.0);
    let snap = prop_oneof![point(300.0), point(1e9), halves];
    let stray = prop_oneof![point(1.0), index(1).prop_map(|at| at.as_dvec2())];
    (2..=most_steps, 1..=most_levels, snap, stray).prop_map(|(steps, levels, snapped_at, stray)| {
        let shape = Shape {
            resolution: steps * RESOLUTION_STEP,
            levels,
        };
        (
            Layout {
                shape,
                snapped_at: CellPoint(snapped_at),
            },
            snapped_at + stray * shape.slack(),
        )
    })
}

fn pieces(shape: Shape) -> impl Iterator<Item = Piece> {
    Piece::ring(shape).chain([Piece::center(shape)])
}

pub fn height_tile(field: &Field, key: TileKey, cells: i64) -> HeightTile {
    HeightTile::new(&Samples::new(field.clone(), 2 * cells as usize), key)
}

pub fn cells(vertices: Span) -> Span {
    Span {
        max: vertices.max - 1,
        ..vertices
    }
}

/// How far the viewer is inside the nearest and the farthest side of a level's `vertices`.
fn side_distances(vertices: Span, level: usize, viewer: DVec2) -> (f64, f64) {
    let viewer = viewer / spacing(level);
    let (before, after) = (
        viewer - vertices.min.as_dvec2(),
        vertices.max.as_dvec2() - viewer,
    );
    (
        before.min(after).min_element(),
        before.max(after).max_element(),
    )
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn pieces_tile_each_level_around_the_one_inside((layout, _) in view(32, MAX_LEVELS)) {
        for level in 0..layout.shape.levels {
            let whole = cells(layout.vertices(level));
            let placed: Vec<Span> =
                pieces(layout.shape).map(|piece| cells(layout.place(level, piece))).collect();
            for (at, piece) in placed.iter().enumerate() {
                prop_assert!(whole.contains(piece.min) && whole.contains(piece.max));
                prop_assert!(!placed[..at].iter().any(|other| other.overlaps(*piece)));
            }
            prop_assert_eq!(placed.iter().map(|piece| piece.count()).sum::<u64>(), whole.count());
            if level > 0 {
                let hole = layout.place(level, Piece::center(layout.shape));
                prop_assert_eq!(Span { min: hole.min * 2, max: hole.max * 2 }, layout.vertices(level - 1));
            }
        }
    }

    #[test]
    fn a_level_is_fully_morphed_at_its_edge_and_not_at_its_hole((layout, viewer) in view(32, MAX_LEVELS)) {
        let shape = layout.shape;
        for level in 0..shape.levels {
            let (start, end) = shape.morph(level);
            prop_assert!(start < end);
            let (edge, _) = side_distances(layout.vertices(level), level, viewer);
            // The shader folds odd vertices within the last two cells.
            prop_assert!(edge - 2.0 >= end - 1e-6);
            let (_, hole) = side_distances(layout.place(level, Piece::center(shape)), level, viewer);
            prop_assert!(level == 0 || hole <= start + 1e-6);
            prop_assert!(level + 1 < shape.levels || edge * spacing(level) >= shape.reach() - 1e-6);
        }
    }

    #[test]
    fn a_widened_shape_reaches_at_least_as_far((layout, _) in view(32, MAX_LEVELS)) {
        prop_assert_eq!(layout.shape.widened_for(1.0), None);
        if let Some(wide) = layout.shape.widened_for(1e4) {
            prop_assert!(wide.reach() >= layout.shape.reach() && wide.resolution <= MAX_RESOLUTION);
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn a_piece_mesh_covers_each_cell_with_two_upward_triangles((layout, _) in view(5, 1)) {
        for piece in pieces(layout.shape) {
            let vertices = Vec::from_iter(piece.0.iter());
            let mut halves = std::collections::HashSet::new();
            for triangle in piece.indices().chunks(3) {
                let [a, b, c] = [0, 1, 2].map(|corner| vertices[triangle[corner] as usize]);
                prop_assert_eq!((b - a).perp_dot(c - a), 1);
                prop_assert!(halves.insert(a + b + c));
            }
            prop_assert_eq!(halves.len() as u64, 2 * cells(piece.0).count());
        }
    }

    #[test]
    fn block_bounds_hold_a_piece_at_any_stage_of_its_morph(field in field(), (layout, _) in view(4, 4)) {
        let (half, level) = (layout.shape.half(), layout.shape.levels - 1);
        let mut blocks = HeightBlocks::new(16 * (level + 1), half);
        let mut tiles = HashMap::new();
        for index in layout.vertices(level).groups(half).iter() {
            let key = TileKey { level, index };
            let tile = height_tile(&field, key, half);
            blocks.store(key, tile.blocks);
            tiles.insert(index, tile);
        }
        let side = I64Vec2::splat(half);
        for vertices in pieces(layout.shape).map(|piece| layout.place(level, piece)) {
            let bounds = blocks.over(level, vertices).heights;
            for vertex in vertices.iter() {
                let within = vertex.rem_euclid(side);
                for height in tiles[&vertex.div_euclid(side)].texels[(within.y * half + within.x) as usize] {
                    prop_assert!((bounds.low..=bounds.high).contains(&height));
                }
            }
        }
    }

    #[test]
    fn a_finest_tile_holds_the_surface_itself(field in field(), index in index(3)) {
        let tile = height_tile(&field, TileKey { level: 0, index }, 16);
        let vertices = Span { min: index * 16, max: index * 16 + 15 };
        for (vertex, [own, _]) in vertices.iter().zip(tile.texels) {
            prop_assert_eq!(own, vertex_height(&field, vertex));
        }
    }

    #[test]
    fn a_tile_morphs_to_exactly_the_next_levels_surface(field in field(), level in 0..5_usize, index in index(3)) {
        let tile = height_tile(&field, TileKey { level, index }, 16);
        let side = I64Vec2::splat(16);
        let mut tiles = HashMap::new();
        let mut next = |vertex: I64Vec2| {
            let key = TileKey { level: level + 1, index: vertex.div_euclid(side) };
            let within = vertex.rem_euclid(side);
            tiles.entry(key).or_insert_with(|| height_tile(&field, key, 16)).texels[(within.y * 16 + within.x) as usize][0]
        };
        let vertices = Span { min: index * 16, max: index * 16 + 15 };
        for (vertex, [_, coarse]) in vertices.iter().zip(tile.texels) {
            let (cell, odd) = (vertex >> 1_i64, vertex & 1_i64);
            prop_assert_eq!(coarse, (next(cell + odd.with_y(0)) + next(cell + odd.with_x(0))) / 2.0);
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn parts_cut_for_lamps_tile_their_pieces_and_have_few_enough_lamps(
        snapped_at in point(300.0),
        corner in point(100.0),
        gap in 12.0..30.0,
        level in 0..2_usize,
    ) {
        let layout = Layout { shape: Shape { resolution: 144, levels: 4 }, snapped_at: CellPoint(snapped_at) };
        let places = Span::around(I64Vec2::ZERO, 2).iter();
        let reaches = places.map(|at| Area::around(snapped_at + corner + at.as_dvec2() * gap, 5.0));
        let lamps = Lamps { kinds: [reaches.map(CellArea).collect(), Vec::new()], limit: 8 };
        let parts = lamps.cut(&layout, level, pieces(layout.shape));
        prop_assert!(parts.len() <= pieces(layout.shape).count() + MAX_CUTS);
        let placed: Vec<Span> = parts.iter().map(|&part| layout.place(level, part)).collect();
        for (at, &part) in placed.iter().enumerate() {
            prop_assert!(!placed[..at].iter().any(|&other| cells(other).overlaps(cells(part))));
            let [min, max] = [part.min, part.max].map(|it| it.as_dvec2() * spacing(level));
            let reaching = lamps.kinds[0].iter().filter(|it| it.0.overlaps(Area { min, max }));
            prop_assert!(reaching.count() <= 8);
        }
        let covered: u64 = placed.iter().map(|&part| cells(part).count()).sum();
        prop_assert_eq!(covered, cells(layout.vertices(level)).count());
    }
}

/// The frames, of 600 at 60 a second, in which a capture is redone. A change is drawn a frame later.
fn recaptures(changes: impl Fn(usize) -> bool, patience: f64) -> Vec<usize> {
    let mut timing = Recapture::default();
    let is_due = |&frame: &usize| {
        if changes(frame) {
            timing.change();
        }
        timing.is_due(1.0 / 60.0, !changes(frame), patience)
    };
    (0..600).filter(is_due).collect()
}

#[test]
fn a_lone_change_is_captured_at_once_and_a_stroke_when_it_has_ended() {
    let never = f64::INFINITY;
    assert_eq!(recaptures(|frame| frame % 300 == 0, never), [1, 301]);
    assert!(matches!(
        recaptures(|frame| frame < 300, never)[..],
        [355..=365]
    ));
    let dabs = |frame| frame < 300 && frame % 10 == 0;
    assert!(matches!(recaptures(dabs, never)[..], [1, 345..=355]));
    assert_eq!(recaptures(|_| true, 3.0).len(), 3);
}

#[test]
fn fitted_levels_lie_closer_to_the_ground_than_plain_samples() {
    let field = Field::hills();
    for level in 0..6 {
        let tile = height_tile(
            &field,
            TileKey {
                level,
                index: I64Vec2::ZERO,
            },
            64,
        );
        let mut plain = field.clone();
        plain.cell_size *= spacing(level + 1);
        let (mut fitted_error, mut plain_error) = (0.0, 0.0);
        let vertices = Span {
            min: I64Vec2::ZERO,
            max: I64Vec2::splat(63),
        };
        for (vertex, [_, coarse]) in vertices.iter().zip(tile.texels) {
            let position = field.position(vertex * (1 << level));
            fitted_error += (coarse - field.height(position)).powi(2);
            plain_error += (plain.height(position) - field.height(position)).powi(2);
        }
        assert!(
            fitted_error < 0.9 * plain_error,
            "level {level}: {fitted_error} against {plain_error}"
        );
    }
}

//! What the clipmap leaves out: triangles of even ground, detail in shadow maps, and shadow look-ups.

use std::collections::HashMap;

use glam::{DVec2, I64Vec2, Vec3};
use proptest::prelude::*;
use terrain_core::clipmap::*;
use terrain_core::field::Field;
use terrain_core::math::Span;

use super::{cells, view};
use crate::scenery::*;

const CELLS: i64 = 16;

/// The tiles of a field, read as the shader reads them.
struct Texture {
    samples: Samples,
    tiles: HashMap<TileKey, HeightTile>,
    blocks: HeightBlocks,
}

impl Texture {
    fn new(field: Field) -> Self {
        Self {
            samples: Samples::new(field, 2 * CELLS as usize),
            tiles: HashMap::new(),
            blocks: HeightBlocks::new(16 * MAX_LEVELS, CELLS),
        }
    }

    fn texel(&mut self, level: usize, vertex: I64Vec2, place: fn(I64Vec2) -> i64) -> [f32; 2] {
        let (index, within) = (
            vertex.div_euclid(I64Vec2::splat(CELLS)),
            vertex & (CELLS - 1),
        );
        let key = TileKey { level, index };
        let tile = self
            .tiles
            .entry(key)
            .or_insert_with(|| HeightTile::new(&self.samples, key));
        self.blocks.store(key, tile.blocks);
        tile.texels[place(within) as usize]
    }

    fn drawn(&mut self, level: usize, vertex: I64Vec2) -> [f32; 2] {
        self.texel(level, vertex, |at| at.y * CELLS + at.x)
    }

    fn caster(&mut self, level: usize, vertex: I64Vec2) -> f32 {
        let (source, span) = casters::source(level, Span::around(vertex, 0));
        let below = |at: I64Vec2| (CELLS + at.y / 4) * CELLS + at.y / 2 % 2 * CELLS / 2 + at.x / 2;
        self.texel(source, span.min, below)[usize::from(level > 1)]
    }
}

/// The height at `at` of the triangles between whole vertices.
fn surface(at: DVec2, mut height: impl FnMut(I64Vec2) -> f32) -> f64 {
    let far = i64::from(at.fract_gl().element_sum() > 1.0);
    let corner = at.floor().as_i64vec2() + far;
    let [a, x, z] = [I64Vec2::ZERO, I64Vec2::X, I64Vec2::Y]
        .map(|it| f64::from(height(corner + it * (1 - 2 * far))));
    a + (at - corner.as_dvec2()).abs().dot(DVec2::new(x - a, z - a))
}

fn triangles(piece: Piece, indices: &[i32]) -> Vec<[I64Vec2; 3]> {
    let vertices = Vec::from_iter(piece.0.iter());
    Vec::from_iter(
        indices
            .chunks(3)
            .map(|it| [0, 1, 2].map(|corner| vertices[it[corner] as usize])),
    )
}

fn piece(most: i64) -> impl Strategy<Value = Piece> {
    (index(100), 5..=most, 5..=most).prop_map(|(min, x, z)| {
        Piece(Span {
            min,
            max: min + I64Vec2::new(x, z),
        })
    })
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_thinned_piece_has_no_gap_and_the_border_of_the_whole_one(piece in piece(60)) {
        let border = |indices: &[i32]| {
            let mut open = std::collections::HashSet::new();
            for [a, b, c] in triangles(piece, indices) {
                assert!((b - a).perp_dot(c - a) > 0);
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    assert!(open.remove(&(to, from)) || open.insert((from, to)));
                }
            }
            open
        };
        let mut last = piece.indices();
        for indices in THINNED_STRIDES.into_iter().filter_map(|it| piece.thinned(it)) {
            prop_assert_eq!(border(&indices), border(&last));
            prop_assert!(indices.len() <= last.len());
            last = indices;
        }
        prop_assert!(last.len() < piece.indices().len());
    }

    #[test]
    fn a_thinned_piece_misses_its_ground_by_no_more_than_its_bend_says(
        field in prop_oneof![field(), Just(Field::hills())],
        piece in piece(24),
        level in 0..6_usize,
        morph in point(0.2),
    ) {
        let mut texture = Texture::new(field);
        let mut height = |at: I64Vec2| {
            let [own, next] = texture.drawn(level, at).map(f64::from);
            own + (next - own) * morph.dot((at - piece.0.min).as_dvec2()).abs().min(1.0)
        };
        let heights: HashMap<_, _> = piece.0.iter().map(|at| (at, height(at))).collect();
        let bend = f64::from(texture.blocks.over(level, piece.0).bend);
        for stride in THINNED_STRIDES {
            for [a, b, c] in triangles(piece, &piece.thinned(stride).unwrap_or_default()) {
                for at in (Span { min: a.min(b).min(c), max: a.max(b).max(c) }).iter() {
                    let shares = [(b, c), (c, a), (a, b)].map(|(from, to)| (to - from).perp_dot(at - from) as f64);
                    if shares.iter().all(|&it| it >= 0.0) {
                        let sum: f64 = [a, b, c].iter().zip(shares).map(|(it, share)| heights[it] * share).sum();
                        let miss = (sum / shares.iter().sum::<f64>() - heights[&at]).abs();
                        prop_assert!(miss <= bend * f64::from(stride * stride) + 1e-3, "{miss} {bend} {stride}");
                    }
                }
            }
        }
    }

    #[test]
    fn a_caster_lies_under_the_levels_that_are_drawn_there(
        field in prop_oneof![field(), Just(Field::hills())],
        level in 1..7_usize,
        corner in index(10),
    ) {
        let mut texture = Texture::new(field);
        let (source, vertices) = casters::source(level, Span::around(corner, 2));
        for vertex in vertices.iter() {
            let at = vertex.as_dvec2() / spacing(level - source);
            let cast = surface(at, |it| texture.caster(level, it));
            for drawn in texture.drawn(source, vertex) {
                prop_assert!(cast <= f64::from(drawn) + 1e-2, "{cast} over {drawn}");
            }
        }
    }

    #[test]
    fn casters_nest_and_morph_within_the_tiles_that_are_fetched((drawn, viewer) in view(32, 8), stray in point(1.0)) {
        let Some(shape) = casters::shape(drawn.shape) else {
            prop_assert!(drawn.shape.resolution < 128);
            return Ok(());
        };
        let layout = Layout { shape, snapped_at: CellPoint(viewer + stray * shape.slack()) };
        for level in 0..shape.levels {
            let (start, end) = shape.morph(level);
            prop_assert!(start + 1.0 < end);
            let pieces = Piece::pinwheel(shape).chain([Piece::center(shape)]);
            let placed = Vec::from_iter(pieces.map(|it| cells(layout.place(level, it))));
            for cell in cells(layout.vertices(level)).iter().step_by(7) {
                prop_assert_eq!(placed.iter().filter(|it| it.contains(cell)).count(), 1);
            }
            let (source, read) = casters::source(level, layout.vertices(level));
            let away = [read.min, read.max].map(|it| (it.as_dvec2() - viewer / spacing(source)).abs().max_element());
            prop_assert!(away[0].max(away[1]) < NORMAL_REACH * drawn.shape.half() as f64);
        }
    }

    #[test]
    fn a_box_is_in_the_shadow_range_if_a_point_in_view_is(
        corner in point(600.0),
        size in 0.0..300_f32,
        turn in 0.0..6.3_f32,
        corner_cosine in 0.2..1_f32,
    ) {
        let forward = Vec3::new(turn.cos(), -0.4, turn.sin()).normalize();
        let eye = Eye { position: Vec3::new(5.0, 80.0, -9.0), forward, corner_cosine };
        let range = ShadowRange { eyes: vec![eye], depth: 250.0 };
        let min = Vec3::new(corner.x as f32, -size / 2.0, corner.y as f32);
        let mut points = (0..125).map(|it| min + size / 4.0 * glam::ivec3(it % 5, it / 5 % 5, it / 25).as_vec3() - eye.position);
        let is_shadowed = |it: Vec3| (it.length() * corner_cosine..250.0).contains(&it.dot(forward));
        prop_assert!(range.reaches(min, min + size) || !points.any(is_shadowed));
        prop_assert!(!range.reaches(min + forward * 2e3, min + forward * 2e3 + size));
    }
}

#[test]
fn casters_sink_by_less_than_a_third_of_their_cell_on_hills() {
    let mut texture = Texture::new(Field::hills());
    for level in 1..7 {
        let depth = |at: I64Vec2| texture.drawn(level, at)[0] - texture.caster(level, at);
        let mean = Span::around(I64Vec2::ZERO, 7)
            .iter()
            .map(depth)
            .sum::<f32>()
            / 225.0;
        assert!(
            f64::from(mean) < spacing(level) / 3.0,
            "level {level}: {mean} m"
        );
    }
}

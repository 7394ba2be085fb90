//! One choice of ground layer for tiles, queries, bakes and plants.

use std::sync::Arc;

use glam::{DVec2, I64Vec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use proptest::prelude::*;
use terrain_core::clipmap::{ChannelChange, Channels, Samples, TileKey};
use terrain_core::field::{Band, Brush, Field, Layer, Mask, Measure, SculptLayer, Source, Tool};
use terrain_core::ground::textures::Picture;
use terrain_core::ground::{Colors, Cover, LazyPicture, RULE_BANDS, Rule, RuleIndex, Splat};
use terrain_core::math::Area;
use terrain_core::noise::{Noise, NoiseSettings};
use terrain_core::scatter::{AvoidedScatter, Kind, RANKS, Rules, SharedCover};

use crate::scenery::{index, point, seeded};

const CELLS: usize = 16;

fn anywhere() -> Rule {
    Rule::new([0.0, 90.0], 1.0, [-1e5, 1e5], 1.0)
}

fn noise_mask(seed: i32, amplitude: f32, offset: f32) -> Mask {
    let settings = NoiseSettings {
        seed,
        frequency: 0.05,
        ..NoiseSettings::default()
    };
    Mask::of_layer(Layer::new(Source::Noise {
        noise: Noise::new(settings, 1.0),
        amplitude,
        offset,
    }))
}

fn rule() -> impl Strategy<Value = Rule> {
    let limit = |open: f32| prop_oneof![Just(open), -150.0..150.0_f32];
    let slopes = (-20.0..30.0_f32, 5.0..120.0_f32, 0.1..20.0_f32);
    (slopes, limit(-1e5), limit(1e5), 0.01..60.0_f32).prop_map(|(slopes, low, high, blend)| {
        Rule::new([slopes.0, slopes.1], slopes.2, [low, high], blend)
    })
}

fn cover() -> impl Strategy<Value = Cover> {
    let mask = prop::option::of((0..12).prop_map(|seed| noise_mask(seed, 4.0, -0.3)));
    let layers = prop::collection::vec((prop_oneof![rule(), Just(anywhere())], mask), 2..=32);
    layers.prop_map(|layers| {
        let (rules, masks) = layers.into_iter().unzip();
        Cover {
            rules,
            masks,
            ..Cover::default()
        }
    })
}

fn edited(mut field: Field, center: DVec2, tool: Tool) -> Field {
    let (radius, before) = (5.0, field.clone());
    let brush = Brush {
        center,
        radius,
        tool,
    };
    field.edits.sculpts.resize(1, SculptLayer::default());
    field.edits.sculpts[0].sculpt.apply(brush, &before).unwrap();
    field
}

fn painted(field: Field, center: DVec2, layer: i64) -> Field {
    let strength = 0.8;
    edited(field, center, Tool::Paint { layer, strength })
}

fn strokes() -> impl Strategy<Value = Vec<(DVec2, i64)>> {
    prop::collection::vec((point(10.0), 0..32_i64), 0..6)
}

fn hills_with(strokes: &[(DVec2, i64)], center: DVec2) -> Field {
    (strokes.iter()).fold(Field::hills(), |field, it| {
        painted(field, center + it.0, it.1)
    })
}

/// The weights at a place in a tile of level 0, read from its texels as the shader reads them.
fn read_tile(
    tile: &[[u8; 4]],
    channels: &Channels,
    cover: &Cover,
    at: Vec2,
    height: f32,
) -> Vec<f32> {
    let (side, squares, way) = (CELLS + 1, channels.squares(), at.fract());
    let texel = |square: usize, x: usize, z: usize| {
        tile[(at.y as usize + z) * side * squares + square * side + at.x as usize + x]
    };
    let filtered = |square: usize| {
        let read = |x, z| Vec4::from(texel(square, x, z).map(f32::from));
        let row = |z| read(0, z).lerp(read(1, z), way.x);
        row(0).lerp(row(1), way.y)
    };
    let present = match squares > 2 {
        true => u32::from_le_bytes(texel(squares - 1, 0, 0)),
        false => u32::MAX,
    };
    let channel = |set: u32, layer: usize, kind: usize| {
        let channel = channels.table()[layer][kind];
        let read = || filtered(1 + channel as usize / 4)[channel as usize % 4] / 255.0;
        (set >> layer & 1 == 1).then(|| {
            if present >> layer & 1 == 1 {
                read()
            } else {
                0.0
            }
        })
    };
    let [x, z, ..] = (filtered(0) / 127.0 - 1.0).to_array();
    let slope = Vec3::new(x, 1.0 - x.abs() - z.abs(), z)
        .angle_between(Vec3::Y)
        .to_degrees();
    let paint = |layer| channel(channels.painted_set(), layer, 1).unwrap_or(0.0);
    let mut weights = Vec::from_iter((0..cover.rules.len()).map(paint));
    let mut left = 1.0 - weights.iter().sum::<f32>();
    for (layer, rule) in cover.rules.iter().enumerate().skip(1).rev() {
        let inside = Vec4::new(slope, slope, height, height) * rule.scale + rule.bias;
        let mask = channel(channels.masked_set(), layer, 0).unwrap_or(1.0);
        let share = (inside.min_element().clamp(0.0, 1.0) * mask).min(left);
        weights[layer] += share;
        left -= share;
    }
    weights[0] += left;
    weights
}

proptest! {
    #![proptest_config(seeded(32))]

    #[test]
    fn tiles_hold_what_queries_answer(
        mut cover in cover(),
        strokes in strokes(),
        index in index(10_000),
        places in prop::collection::vec(point(7.99), 20),
    ) {
        // A tile rounds slopes to half a degree, which moves a narrow border by more than its width.
        for rule in cover.rules.iter_mut().filter(|it| it.scale.x.max(-it.scale.y) > 0.1) {
            *rule = Rule::new([12.0, 90.0], 15.0, [-1e5, 1e5], 1.0);
        }
        let corner = (index * CELLS as i64).as_dvec2();
        let field = hills_with(&strokes, corner + 8.0);
        let channels = Channels::of(&field, &cover);
        let tile = channels.tile(&Samples::new(field.clone(), CELLS), TileKey { level: 0, index });
        for place in places {
            let (at, position) = ((place + 8.0).as_vec2(), corner + place + 8.0);
            let weights = cover.weights_at(&field, position).unwrap();
            prop_assert!((weights.iter().sum::<f32>() - 1.0).abs() < 1e-4);
            let drawn = read_tile(&tile, &channels, &cover, at, field.height(position));
            for (drawn, weight) in drawn.iter().zip(weights) {
                prop_assert!((drawn - weight).abs() < 0.15, "{drawn} {weight}");
            }
        }
    }

    #[test]
    fn with_masks_plants_stand_on_the_layer_that_queries_name(
        mut cover in cover(),
        strokes in strokes(),
        density in prop::sample::select(vec![0.05, 3.0]),
    ) {
        (cover.rules[1], cover.masks[1]) = (anywhere(), Some(noise_mask(1, 3.0, 0.0)));
        let (field, cover) = (hills_with(&strokes, DVec2::ZERO), Arc::new(cover));
        let rules = Rules { density, cover: SharedCover(cover.clone()), ..Rules::default() };
        let plants = rules.place(&field, Area::around(DVec2::ZERO, (15.0 / density).sqrt()), RANKS);
        prop_assert!(plants.len() > 40);
        for plant in plants {
            let weights = cover.weights_at(&field, plant.position.xz()).unwrap();
            prop_assert_eq!(usize::from(plant.layer), cover.strongest(&weights));
        }
    }

    #[test]
    fn plants_change_only_within_the_reach_of_masks(
        radius in 1.0..12.0,
        center in point(5.0),
        holder in 0..3,
    ) {
        let band = Band::between(3.0, 90.0, 2.0);
        let mask = Some(Mask::new(Measure::Slope { radius }, band));
        let masks = vec![None, mask.clone()];
        let cover = SharedCover(Arc::new(Cover { rules: vec![anywhere(); 2], masks, ..Cover::default() }));
        let kinds = vec![Kind { rides: false, ..Kind::default() }];
        let replanted = Rules { kinds, ..Rules::default() };
        let masked = Rules { mask, ..replanted.clone() };
        let avoided = AvoidedScatter { rules: Arc::new(masked.clone()), radii: vec![1.0], margin: 0.0 };
        let rules = match holder {
            0 => masked,
            1 => Rules { cover, ground_layer: Some(1), ..replanted },
            _ => Rules { avoided: vec![avoided], seed: 1, ..replanted },
        };
        let flat = Field::new(1.0, Vec::new());
        let raised = edited(flat.clone(), center, Tool::Raise { amount: 9.0 });
        let ground = Vec::from_iter(raised.changes_since(&flat).iter().map(|it| it.grown(1.0)));
        let changes = rules.changes_since(&rules, &ground, 1.0);
        let [before, after] = [flat, raised].map(|it| rules.place(&it, Area::around(center, 25.0), RANKS));
        prop_assert_ne!(&before, &after);
        for (these, those) in [(&before, &after), (&after, &before)] {
            for plant in these.iter().filter(|it| !those.contains(it)) {
                prop_assert!(changes.iter().any(|it| it.overlaps(Area::around(plant.position.xz(), 0.0))));
            }
        }
    }

    #[test]
    fn the_index_leaves_out_no_rule_that_noise_could_bring_in(
        rules in prop::collection::vec(rule(), 1..=32),
        places in prop::collection::vec((0.0..180.0_f32, -400.0..400.0_f32), 200),
    ) {
        let index = RuleIndex::of(&rules);
        for (slope, height) in places {
            let band = Vec2::new(slope, height) * index.scale + index.bias;
            let band = band.as_usizevec2().min(glam::USizeVec2::splat(RULE_BANDS - 1));
            let set = index.bands[band.x][0] & index.bands[band.y][1];
            for (layer, rule) in rules.iter().enumerate() {
                let inside = Vec4::new(slope, slope, height, height) * rule.scale + rule.bias;
                prop_assert!(inside.min_element() <= -1.0 || set >> layer & 1 == 1);
            }
        }
    }
}

#[test]
fn the_index_leaves_a_pixel_few_of_32_bands_of_height_to_try() {
    let band = |layer: i32| [100.0, 200.0].map(|it| it + 100.0 * layer as f32);
    let rules = Vec::from_iter((0..32).map(|it| Rule::new([0.0, 90.0], 1.0, band(it), 5.0)));
    let counts = RuleIndex::of(&rules).bands.map(|it| it[1].count_ones());
    assert_eq!((counts[0], counts.iter().max()), (0, Some(&3)));
}

#[test]
fn only_what_is_in_use_takes_a_channel_and_new_paint_keeps_the_tiles() {
    let mask = |seed| Some(noise_mask(seed, 1.0, 0.0));
    let mut cover = Cover {
        rules: vec![anywhere(); 32],
        masks: vec![None; 32],
        ..Cover::default()
    };
    let mut field = Field::hills();
    assert_eq!(Channels::of(&field, &cover).squares(), 1);
    cover.masks[20..].fill(mask(1));
    field = painted(field, DVec2::ZERO, 31);
    let first = Channels::of(&field, &cover);
    assert_eq!(first.squares(), 2);

    field = painted(painted(field, DVec2::X, 7), DVec2::Y, 2);
    let (second, change) = first.next(&field, &cover, &[]);
    assert_eq!(
        (change, second.table()[31]),
        (ChannelChange::None, first.table()[31])
    );
    cover.masks[20..].fill(mask(2));
    assert_eq!(second.next(&field, &cover, &[]).1, ChannelChange::Outdated);
    let (wider, change) = second.next(&painted(field.clone(), DVec2::X, 9), &cover, &[]);
    assert_eq!((wider.squares(), change), (4, ChannelChange::Unreadable));
    cover.masks[20] = None;
    assert_eq!(
        second.next(&field, &cover, &[]).1,
        ChannelChange::Unreadable
    );
}

#[test]
fn a_coarse_tile_has_the_masks_of_the_finest_at_its_own_vertices() {
    let cover = Cover {
        rules: vec![anywhere(); 2],
        masks: vec![None, Some(noise_mask(3, 2.0, 0.5))],
        ..Cover::default()
    };
    let (field, row) = (Field::hills(), 2 * (CELLS + 1));
    let channels = Channels::of(&field, &cover);
    let tile = |level, index| {
        channels.tile(
            &Samples::new(field.clone(), CELLS),
            TileKey { level, index },
        )
    };
    let (fine, coarse) = (tile(0, I64Vec2::splat(6400)), tile(2, I64Vec2::splat(1600)));
    let mask = |tile: &[[u8; 4]], at: usize| tile[at * row + CELLS + 1 + at][0];
    let fine = [0, 1, 2, 3, 4].map(|at| mask(&fine, 4 * at));
    assert_eq!(fine, [0, 1, 2, 3, 4].map(|at| mask(&coarse, at)));
    assert!(fine.iter().any(|&it| it != fine[0]));
}

#[test]
fn a_bake_mixes_the_colours_of_paint_and_splat_map_and_leaves_holes_clear() {
    let picture = Picture {
        width: 2,
        height: 1,
        pixels: vec![[0; 4], [255, 0, 0, 0]],
    };
    let cover = Cover {
        rules: vec![Rule::NOWHERE; 3],
        splat: Some(Splat {
            picture: Arc::new(LazyPicture::new(Box::new(|| Some(picture)))),
            area: Area::around(DVec2::new(30.0, 0.0), 20.0),
            layers: [Some(1), None, None, None],
        }),
        ..Cover::default()
    };
    let (layer, strength) = (2, 1.0);
    let field = edited(Field::hills(), DVec2::ZERO, Tool::Paint { layer, strength });
    let field = edited(field, DVec2::new(60.0, 0.0), Tool::Hole { open: true });
    let colors = Colors {
        layers: vec![Vec3::X, Vec3::Y, Vec3::Z],
        map: None,
    };
    let mut pixels = [[9; 4]; 5];
    colors.bake(
        &cover,
        &field,
        |it| DVec2::X * 15.0 * it as f64,
        &mut pixels,
    );
    let [blue, red, green] = [[0, 0, 255, 255], [255, 0, 0, 255], [0, 255, 0, 255]];
    assert_eq!(pixels, [blue, red, [188, 188, 0, 255], green, [0; 4]]);
    for nowhere in [DVec2::new(60.0, 0.0), DVec2::NAN, DVec2::splat(1e11)] {
        assert_eq!(cover.weights_at(&field, nowhere), None);
    }
}

#[test]
fn soft_paint_is_as_strong_from_afar() {
    for strength in [0.4, 0.6] {
        let mut field = Field::new(0.1, Vec::new());
        field = edited(field, DVec2::ZERO, Tool::Paint { layer: 3, strength });
        let at = |stride| {
            let grid = terrain_core::field::Grid::square(I64Vec2::ZERO, stride, 1);
            f64::from(field.paint_coverage(grid).unwrap()[0][3]) / 255.0
        };
        assert!((at(4) - at(1)).abs() < 0.1, "{} and {}", at(1), at(4));
    }
}

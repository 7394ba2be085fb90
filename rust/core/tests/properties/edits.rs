use std::sync::Arc;

use glam::{DAffine2, DVec2, DVec3, I64Vec2};
use proptest::prelude::*;
use proptest::sample::select;
use terrain_core::field::{
    Blend, Brush, Feature, Field, Form, Grid, Packet, Paint, Path, Profile, Sculpt, SculptLayer,
    Section, Stamp, Tool,
};
use terrain_core::math::{Area, Span};
use terrain_core::raster::Raster;

use crate::scenery::*;

const REACH: i64 = 70;

/// In cells.
#[derive(Clone, Debug)]
pub enum Step {
    Brush(DVec2, f64, Tool),
    Stamp(DVec2, DVec2, Blend),
    Path([DVec2; 4], f64),
    Remove,
}

pub fn step() -> impl Strategy<Value = Step> {
    use Blend::*;
    let tool = prop_oneof![
        (-9.0..9.0).prop_map(|amount| Tool::Raise { amount }),
        (-9.0..9.0, 0.0..1.0).prop_map(|(height, strength)| Tool::Flatten { height, strength }),
        (0.0..1.0).prop_map(|strength| Tool::Smooth { strength }),
        any::<bool>().prop_map(|open| Tool::Hole { open }),
        (-1..32_i64, 0.0..1.0).prop_map(|(layer, strength)| Tool::Paint { layer, strength }),
    ];
    let blend = select(vec![Add, Multiply, Min, Max, Replace]);
    prop_oneof![
        5 => (point(50.0), 0.1..20.0, tool).prop_map(|(at, size, tool)| Step::Brush(at, size, tool)),
        1 => (point(50.0), point(40.0), blend).prop_map(|(at, way, it)| Step::Stamp(at, way, it)),
        1 => (prop::array::uniform4(point(60.0)), 0.0..9.0).prop_map(|(at, it)| Step::Path(at, it)),
        1 => Just(Step::Remove),
    ]
}

pub fn take(step: Step, field: &mut Field, placed: &mut Vec<Arc<Feature>>) {
    let cell = field.cell_size;
    let form = match step {
        Step::Brush(at, radius, tool) => {
            let (center, radius, before) = (at * cell, radius * cell, field.clone());
            field.edits.sculpts.resize(1, SculptLayer::default());
            let brush = Brush {
                center,
                radius,
                tool,
            };
            return field.edits.sculpts[0].sculpt.apply(brush, &before).unwrap();
        }
        Step::Remove => {
            for feature in placed.drain(..placed.len().min(1)) {
                field.edits.stamps.remove(&feature);
                field.edits.paths.remove(&feature);
            }
            return;
        }
        Step::Stamp(at, way, blend) => {
            let raster = Arc::new(Raster::from_f32(2, 2, vec![0.0, 1.0, -0.5, 0.3]).unwrap());
            let place = DAffine2::from_cols(way * cell, way.perp() * cell / 2.0, at * cell);
            Form::Stamp(Stamp::new(raster, place, [3.0, 0.5], blend, 0.3).unwrap())
        }
        Step::Path(points, shoulder) => {
            let profile = Profile {
                width: 5.0 * cell,
                shoulder: shoulder * cell,
                depth: 1.0,
                blend: Some(Blend::Replace),
                ground_layer: Some(3),
                clears_plants: true,
                has_water: false,
            };
            let span = points.map(|at| DVec3::new(at.x * cell, at.y, at.y * cell));
            Form::Path(Path::new(&[span], profile).unwrap())
        }
    };
    let features = match form {
        Form::Stamp(_) => &mut field.edits.stamps,
        Form::Path(_) => &mut field.edits.paths,
    };
    let (priority, position) = (placed.len() as i64 % 2, DVec3::ZERO);
    placed.push(Arc::new(Feature {
        form,
        priority,
        position,
        arrival: 0,
    }));
    features.insert(placed.last().unwrap());
}

fn to_bytes(sculpt: &Sculpt, area: Option<Area>) -> Vec<u8> {
    Packet::of(&[Section::of(sculpt.clone())], area).to_bytes()
}

fn apply(bytes: &[u8], sculpt: &mut Sculpt) {
    let layers = vec![Section::of(sculpt.clone())];
    let mut layers = Packet::from_bytes(bytes).unwrap().apply(layers, 0).unwrap();
    assert_eq!(layers.len(), 1);
    *sculpt = layers.remove(0).sculpt;
}

fn grid() -> Grid {
    Grid::square(I64Vec2::splat(-REACH), 1, 2 * REACH as usize + 1)
}

/// The height's bits, NaN in a hole, and the paint of each vertex.
fn state(field: &Field) -> Vec<(u32, Paint)> {
    let paint = field.paint_grid(grid()).into_iter().flatten();
    let heights = field
        .sample_solid_grid(grid())
        .into_iter()
        .map(f32::to_bits);
    heights
        .zip(paint.chain(std::iter::repeat([0; 32])))
        .collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn every_change_is_named_bounded_and_leaves_older_snapshots_alone(
        mut field in field(),
        steps in prop::collection::vec(step(), 1..14),
    ) {
        let mut placed = Vec::new();
        for step in steps {
            let (older, before) = (field.clone(), state(&field));
            take(step, &mut field, &mut placed);
            prop_assert!(state(&older) == before);
            let (areas, bounds) = (field.changes_since(&older), field.bounds());
            let (holes, layers) = (field.holes(grid()), field.painted_layers());
            let vertices = Span::around(I64Vec2::ZERO, REACH).iter().zip(state(&field));
            for (index, (vertex, (bits, paint))) in vertices.enumerate() {
                let (at, height) = (Area::around(field.position(vertex), 0.0), f32::from_bits(bits));
                prop_assert!((bits, paint) == before[index] || areas.iter().any(|it| it.overlaps(at)));
                prop_assert_eq!(height.is_nan(), holes.as_ref().is_some_and(|it| it[index]));
                prop_assert!(paint.iter().map(|&it| u32::from(it)).sum::<u32>() <= 255);
                prop_assert!(paint[layers..].iter().all(|&it| it == 0));
                if !height.is_nan() && index % 7 == 0 {
                    prop_assert_eq!(vertex_height(&field, vertex), height);
                    prop_assert!((height - height.clamp(bounds.low, bounds.high)).abs() <= rounding(&field));
                }
            }
        }
    }

    #[test]
    fn bytes_carry_the_edits_whole_or_in_parts_and_any_flipped_bit_is_refused(
        steps in prop::collection::vec(step(), 1..14),
        cut in -40.0..40.0,
        flip in any::<prop::sample::Index>(),
    ) {
        let (mut field, mut placed) = (Field::hills(), Vec::new());
        field.edits.sculpts.push(SculptLayer::default());
        steps.into_iter().for_each(|step| take(step, &mut field, &mut placed));
        let sculpt = &field.edits.sculpts[0].sculpt;
        let halves = [-99.0, 99.0].map(|side| Some(Area::around(DVec2::new(cut + side, 0.0), 99.0)));
        for parts in [&[None][..], &halves] {
            let mut copy = field.clone();
            copy.edits.sculpts[0].sculpt = Sculpt::default();
            for &part in parts {
                apply(&to_bytes(sculpt, part), &mut copy.edits.sculpts[0].sculpt);
            }
            prop_assert!(state(&copy) == state(&field));
            prop_assert_eq!(copy.changes_since(&field), []);
        }
        let mut bytes = to_bytes(sculpt, None);
        *flip.get_mut(&mut bytes) ^= 4;
        prop_assert!(Packet::from_bytes(&bytes).is_err());
    }
}

#[test]
fn the_fixture_of_format_1_keeps_its_paint() {
    let mut layer = SculptLayer::default();
    let bytes = include_bytes!("../../../../tests/editing/format_1.edits");
    apply(bytes, &mut layer.sculpt);
    let (mut field, mut paint) = (Field::new(0.5, Vec::new()), [[0; 32]; 2]);
    field.edits.sculpts.push(layer);
    field.sample_paint(&[4.0, 100_000.0], &[4.0, 40.0], &mut paint);
    assert_eq!((paint[0][15], paint[1][2]), (255, 153));
}

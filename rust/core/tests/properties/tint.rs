//! Tint and wetness as edits.

use glam::{DVec2, I64Vec2, Vec4};
use proptest::prelude::*;
use terrain_core::field::{
    Brush, Field, Grid, Packet, Sculpt, SculptLayer, Section, Tint, TintSample, Tool,
};
use terrain_core::math::Area;

use crate::scenery::{point, seeded};

fn field_of(sculpt: &Sculpt) -> Field {
    let mut field = Field::new(1.0, Vec::new());
    field.edits.sculpts.push(SculptLayer {
        sculpt: sculpt.clone(),
        ..SculptLayer::default()
    });
    field
}

fn apply(sculpt: &mut Sculpt, center: DVec2, radius: f64, tint: Tint, strength: f64) {
    let tool = Tool::Tint { tint, strength };
    let brush = Brush {
        center,
        radius,
        tool,
    };
    sculpt.apply(brush, &Field::new(1.0, Vec::new())).unwrap();
}

fn sample(sculpt: &Sculpt, at: DVec2) -> TintSample {
    let samples = field_of(sculpt).sample_tint(&[at.x], &[at.y]);
    samples.map_or_else(TintSample::default, |it| it[0])
}

fn color() -> impl Strategy<Value = Vec4> {
    (0.0..1.0_f32, 0.0..1.0_f32, 0.0..1.0_f32).prop_map(|(r, g, b)| Vec4::new(r, g, b, 1.0))
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn weak_strokes_keep_their_hue_and_arrive_and_erasing_leaves_nothing(
        (first, second, wetness) in (color(), color(), 0.1..1.0_f32),
        strength in 0.01..0.2,
    ) {
        let (mut sculpt, at) = (Sculpt::default(), DVec2::splat(8.0));
        apply(&mut sculpt, at, 2.0, Tint::Color(first.into()), strength);
        let faint = sample(&sculpt, at).color;
        prop_assert!((faint / faint.w).abs_diff_eq(first, 0.003));
        prop_assert!((f64::from(faint.w) - strength).abs() < 0.006);
        let tints = [Tint::Color(second.into()), Tint::Wetness(wetness)];
        let mut strokes = |tints: [Tint; 2]| {
            for tint in tints.repeat(255) {
                apply(&mut sculpt, at, 1.0, tint, strength);
            }
            sculpt.clone()
        };
        let arrived = sample(&strokes(tints), at);
        prop_assert!(arrived.color.abs_diff_eq(second, 0.003));
        prop_assert!((arrived.wetness - wetness).abs() < 0.003);
        prop_assert_eq!(sample(&strokes(tints.map(Tint::erased)), at), TintSample::default());
        apply(&mut sculpt, at, 8.0, tints[0].erased(), 1.0);
        prop_assert!(sculpt.is_empty());
    }

    #[test]
    fn it_is_sent_in_format_5_cleared_and_no_change_of_shape(at in point(100.0), color in color()) {
        let mut sculpt = Sculpt::default();
        apply(&mut sculpt, at, 6.0, Tint::Color(color.into()), 1.0);
        apply(&mut sculpt, at + 50.0, 6.0, Tint::Wetness(1.0), 1.0);
        let (field, bare) = (field_of(&sculpt), field_of(&Sculpt::default()));
        prop_assert!(field.changes_since(&bare).iter().any(|it| it.has(at)));
        prop_assert!(field.shape_changes_since(&bare).is_empty());

        let send = |area| Packet::of(&[Section::of(sculpt.clone())], Some(area)).to_bytes();
        prop_assert_eq!(send(Area::around(at - 50.0, 6.0))[4], 2);
        let bytes = send(Area::around(at, 6.0));
        prop_assert_eq!(bytes[4], 5);
        let client = Packet::from_bytes(&bytes).unwrap().apply(Vec::new(), 0).unwrap();
        prop_assert_eq!(sample(&client[0].sculpt, at), sample(&sculpt, at));
        prop_assert!(!field_of(&client[0].sculpt).has_wetness());
        sculpt.clear(Area::around(at, 6.0));
        prop_assert!(!field_of(&sculpt).has_tint() && field_of(&sculpt).has_wetness());
    }

    #[test]
    fn coarse_grids_hold_as_much_of_it_as_the_finest(at in point(20.0)) {
        let mut sculpt = Sculpt::default();
        apply(&mut sculpt, at, 24.0, Tint::Wetness(1.0), 1.0);
        let total = |stride: i64| {
            let grid = Grid::square(I64Vec2::splat(-64), stride, 128 / stride as usize + 1);
            let mut sum = 0.0;
            field_of(&sculpt).tint_coverage(grid, |_, it| sum += it.wetness);
            sum * stride.pow(2) as f32
        };
        for stride in [2, 8, 32] {
            prop_assert!((total(stride) / total(1) - 1.0).abs() < 0.15, "{stride}");
        }
    }
}

//! The tools, their tips and drafts.

mod planting;

use std::sync::Arc;

use glam::{DVec2, Vec3Swizzles};
use proptest::prelude::*;
use terrain_core::field::{
    Brush, BrushError, Draft, Field, Grid, Layer, Sculpt, Shape, Source, Tint, Tip, Tool,
};
use terrain_core::math::{Area, Span};
use terrain_core::scatter::{Kind, Plant, PlantBrush, PlantingError, RANKS, Rules};

use crate::copies::forest;
use crate::scenery::{bits, map_of, point, seeded};

fn draft_of(field: Field) -> Draft {
    Draft::new(Arc::new(field), vec![Sculpt::default()], Some(0))
}

/// From 0 to 128 m on both axes.
fn land(height: impl Fn(f32, f32) -> f32) -> Draft {
    let map = map_of(129, height);
    draft_of(Field::new(1.0, vec![Layer::new(Source::Map(map))]))
}

fn dab(draft: &mut Draft, center: DVec2, radius: f64, tool: Tool, tip: &Tip) {
    let brush = Brush {
        center,
        radius,
        tool,
    };
    draft.apply(brush, tip).unwrap();
}

fn height(draft: &mut Draft, x: f64, z: f64) -> f32 {
    draft.field().height(DVec2::new(x, z))
}

fn tool() -> impl Strategy<Value = Tool> {
    let tint = Tint::Wetness(1.0);
    prop_oneof![
        (-9.0..9.0).prop_map(|amount| Tool::Raise { amount }),
        (0.0..1.0).prop_map(|strength| Tool::Flatten {
            height: 3.0,
            strength
        }),
        (0.0..1.0).prop_map(|strength| Tool::Smooth { strength }),
        (0.1..9.0).prop_map(|step| Tool::Terrace {
            step,
            strength: 1.0
        }),
        (0.1..20.0).prop_map(|size| Tool::Roughen { amount: 2.0, size }),
        (0.0..1.0).prop_map(|strength| Tool::Erode { strength }),
        Just(Tool::Hole { open: true }),
        Just(Tool::Paint {
            layer: 2,
            strength: 1.0
        }),
        Just(Tool::Tint {
            tint,
            strength: 1.0
        }),
    ]
}

fn tip() -> impl Strategy<Value = Tip> {
    (0.0..=1.0_f32, any::<bool>(), 0.0..360.0, 0.0..20.0_f32).prop_map(
        |(falloff, is_shaped, turn, flattest)| Tip {
            falloff: Some(falloff),
            shape: is_shaped.then(|| Shape::new(4, |x, z| (x + z) as f32 / 4.0)),
            facing: Tip::facing_of(turn),
            slopes: [flattest, 90.0],
        },
    )
}

fn planting(tip: &Tip, center: DVec2, radius: f64, kind: Option<usize>) -> PlantBrush<'_> {
    PlantBrush {
        center,
        radius,
        strength: 1.0,
        kind,
        tip,
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn no_tool_reaches_past_its_tip(tool in tool(), tip in tip(), center in point(9.0), radius in 1.0..20.0) {
        let mut draft = draft_of(Field::hills());
        dab(&mut draft, center, radius, tool, &tip);
        let (field, reach) = (draft.field(), Area::around(center, radius * tip.reach() + 2.0));
        for area in field.changes_since(&Field::hills()) {
            prop_assert_eq!(area.union(reach), reach);
        }
        let heights = field.sample_grid(Grid::of(reach.vertices(1.0)));
        prop_assert!(heights.iter().all(|it| it.is_finite()));
    }

    #[test]
    fn a_filter_that_no_ground_passes_stops_every_tool(tool in tool(), tip in tip(), center in point(9.0)) {
        let mut draft = draft_of(Field::hills());
        dab(&mut draft, center, 9.0, tool, &Tip { slopes: [80.0, 90.0], ..tip });
        prop_assert!(draft.into_sculpts()[0].is_empty());
    }

    #[test]
    fn dabs_in_one_draft_equal_those_that_are_stored_in_between(tools in prop::collection::vec((tool(), point(9.0)), 1..5), tip in tip()) {
        let (mut whole, mut stepwise) = (draft_of(Field::hills()), draft_of(Field::hills()));
        for (tool, center) in tools {
            dab(&mut whole, center, 8.0, tool, &tip);
            dab(&mut stepwise, center, 8.0, tool, &tip);
            let mut field = Field::clone(&stepwise.field());
            field.edits.sculpts.retain(|it| !it.sculpt.is_empty());
            stepwise = Draft::new(Arc::new(field), stepwise.into_sculpts(), Some(0));
        }
        let grid = Grid::of(Span::around(Default::default(), 24));
        let [whole, stepwise] = [whole, stepwise].map(|mut it| bits(&it.field().sample_grid(grid)));
        prop_assert_eq!(whole, stepwise);
    }

    #[test]
    fn a_ramp_is_even_between_its_ends(from in point(200.0), to in point(200.0), rise in -40.0..40.0_f64, radius in 4.0..12.0_f64) {
        prop_assume!(from.distance(to) > 20.0);
        let mut draft = draft_of(Field::hills());
        let tool = Tool::Ramp { to, heights: [5.0, 5.0 + rise], strength: 1.0 };
        dab(&mut draft, from, radius, tool, &Tip::default());
        let (field, across) = (draft.field(), (to - from).normalize().perp());
        for along in (2..=18).map(|it| f64::from(it) / 20.0) {
            let at = from.lerp(to, along);
            prop_assert!((f64::from(field.height(at)) - 5.0 - rise * along).abs() < 1e-3);
            let beside = at + across * (radius + 1.5);
            prop_assert_eq!(field.height(beside), Field::hills().height(beside));
        }
    }
}

#[test]
fn a_shape_turns_as_a_node_does() {
    let east_half = Some(Shape::new(8, |x, _| f32::from(x >= 4)));
    for (degrees, raised) in [(0.0, DVec2::X), (90.0, DVec2::NEG_Y), (-90.0, DVec2::Y)] {
        let tip = Tip {
            falloff: Some(0.0),
            shape: east_half.clone(),
            facing: Tip::facing_of(degrees),
            ..Tip::default()
        };
        let mut draft = draft_of(Field::new(1.0, Vec::new()));
        dab(
            &mut draft,
            DVec2::ZERO,
            10.0,
            Tool::Raise { amount: 2.0 },
            &tip,
        );
        let corner = raised * 9.0 + raised.perp() * 9.0;
        assert_eq!(
            [corner, -corner].map(|it| draft.field().height(it)),
            [2.0, 0.0]
        );
    }
}

#[test]
fn terraces_have_level_treads_and_risers_that_stay_climbable() {
    let mut draft = land(|x, z| 0.2 * x + 0.05 * z);
    let tool = Tool::Terrace {
        step: 4.0,
        strength: 1.0,
    };
    for _ in 0..40 {
        dab(&mut draft, DVec2::splat(64.0), 60.0, tool, &Tip::default());
    }
    let row = Vec::from_iter((44..84).map(|x| height(&mut draft, x.into(), 64.0)));
    let on_treads = row
        .iter()
        .filter(|&it| (it / 4.0 - (it / 4.0).round()).abs() < 0.005);
    assert!(on_treads.count() > 26, "{row:?}");
    assert!(
        row.windows(2)
            .all(|it| (-0.01..2.2).contains(&(it[1] - it[0]))),
        "{row:?}"
    );
}

#[test]
fn rain_cuts_a_slope_fills_its_foot_and_leaves_a_plain_alone() {
    let slope = |x: f32| (x - 64.0).max(0.0) * 0.6;
    let mut draft = land(|x, _| slope(x));
    let rain = Tool::Erode { strength: 1.0 };
    for _ in 0..6 {
        dab(&mut draft, DVec2::splat(64.0), 50.0, rain, &Tip::default());
    }
    let mut change = |x: f32| {
        let heights = (44..84).map(|z| height(&mut draft, x.into(), z.into()) - slope(x));
        heights.sum::<f32>() / 40.0
    };
    assert!(change(63.0) > 0.1 && change(92.0) < -0.1);
    let mut plain = draft_of(Field::new(1.0, Vec::new()));
    dab(&mut plain, DVec2::ZERO, 200.0, rain, &Tip::default());
    assert!(plain.into_sculpts()[0].is_empty());
}

#[test]
fn absurd_sizes_are_refused() {
    let (mut draft, tip) = (draft_of(Field::hills()), Tip::default());
    for to in [DVec2::X * 5000.0, DVec2::NAN] {
        let tool = Tool::Ramp {
            to,
            heights: [0.0; 2],
            strength: 1.0,
        };
        let brush = Brush {
            center: DVec2::ZERO,
            radius: 4.0,
            tool,
        };
        assert_eq!(
            draft.apply(brush, &tip),
            Err(BrushError::Length { limit: 4096.0 })
        );
    }
    let brush = planting(&tip, DVec2::ZERO, 500.0, None);
    let refused = forest(1, 0.0).planting(&draft.field(), brush, 0.5);
    assert!(matches!(refused, Err(PlantingError::TooMany(_))));
}

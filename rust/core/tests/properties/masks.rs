//! Masks and curves on ground whose measures are known.

use glam::DVec2;
use proptest::prelude::*;
use terrain_core::field::*;

use crate::scenery::*;

/// Around 16, 16.
fn ground(height: impl Fn(f32, f32) -> f32) -> Field {
    let map = map_of(33, |x, z| height(x - 16.0, z - 16.0));
    Field::new(1.0, vec![Layer::new(Source::Map(map))])
}

fn between(measure: Measure, min: f32, max: f32, softness: f32) -> Mask {
    Mask::new(measure, Band::between(min, max, softness))
}

/// The same as a mask on the finished ground, and as the mask of a layer above it.
fn weight(mask: &Mask, field: &Field) -> f32 {
    let mut weight = [0.0];
    mask.sample(field, &[16.0], &[16.0], &mut weight);
    let metre = Layer {
        mask: Some(mask.clone()),
        ..Layer::new(Source::Map(map_of(1, |_, _| 1.0)))
    };
    let raised = Field::new(1.0, [&field.layers[..], &[metre]].concat());
    let rise = raised.height(DVec2::splat(16.0)) - field.height(DVec2::splat(16.0));
    assert!((rise - weight[0]).abs() < 1e-4, "{rise} is not {weight:?}");
    weight[0]
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_plane_has_its_slope_and_bearing(slope in 5.0..80.0_f32, bearing in 0.0..360.0_f32, radius in 0.0..9.0) {
        let (east, north) = bearing.to_radians().sin_cos();
        let field = ground(|x, z| (z * north - x * east) * slope.to_radians().tan());
        for (measure, value) in [(Measure::Slope { radius }, slope), (Measure::Facing { radius }, bearing)] {
            let within = |from: f32, to: f32| weight(&between(measure.clone(), value + from, value + to, 0.0), &field);
            prop_assert_eq!([within(-0.1, 0.1), within(0.1, 9.0), within(-4.0, -0.1)], [1.0, 0.0, 0.0]);
        }
        let north = weight(&between(Measure::Facing { radius }, 315.0, 45.0, 0.0), &field);
        prop_assert_eq!(north, f32::from(!(45.0..315.0).contains(&bearing)));
    }

    #[test]
    fn a_dome_has_one_over_its_radius_and_a_bowl_the_opposite(size in 20.0..200.0_f32, radius in 1.0..9.0) {
        for curvature in [1.0 / size, -1.0 / size] {
            let field = ground(|x, z| -curvature * (x * x + z * z) / 2.0);
            let near = |it: f32| between(Measure::Curvature { radius }, it - 1e-4, it + 1e-4, 0.0);
            prop_assert_eq!([weight(&near(curvature), &field), weight(&near(-curvature), &field)], [1.0, 0.0]);
        }
    }

    #[test]
    fn a_border_lies_in_the_middle_of_its_fade(limit in -50.0..50.0_f32, softness in 1.0..20.0_f32) {
        let band = Band::between(limit, f32::INFINITY, softness);
        let above = Mask::new(Measure::Height, band);
        let below = Mask::new(Measure::Height, Band { invert: true, ..band });
        for (way, expected) in [(-0.6, 0.0), (0.0, 0.5), (0.25, 0.84375), (0.6, 1.0)] {
            let field = ground(|_, _| limit + way * softness);
            prop_assert!((weight(&above, &field) - expected).abs() < 1e-4);
            prop_assert!((weight(&below, &field) - (1.0 - expected)).abs() < 1e-4);
            let both = above.clone().times(below.clone());
            prop_assert!((weight(&both, &field) - expected * (1.0 - expected)).abs() < 1e-4);
        }
    }

    #[test]
    fn a_curve_repeats_between_its_heights_and_leaves_the_rest(height in -60.0..160.0_f32, repeats in 1..6_u32) {
        // y = x * x.
        let points = [0.0, 1.0].map(|x| CurvePoint { x, y: x, tangents: [2.0 * x; 2] });
        let remap = Remap::new(points.into(), [0.0, 100.0], repeats).unwrap();
        let curve = Layer { blend: Blend::Replace, ..Layer::new(Source::Remap(remap)) };
        let field = Field::new(1.0, [&ground(|_, _| height).layers[..], &[curve]].concat());
        let step = 100.0 / repeats as f32;
        let expected = match (0.0..100.0).contains(&height) {
            true => ((height / step).floor() + (height / step).fract().powi(2)) * step,
            false => height,
        };
        prop_assert!((field.height(DVec2::ZERO) - expected).abs() < 1e-3);
    }
}

#[test]
fn level_ground_is_gentle_and_faces_nowhere() {
    let field = ground(|_, _| 3.0);
    assert_eq!(
        weight(
            &between(Measure::Slope { radius: 0.0 }, 0.0, 20.0, 8.0),
            &field
        ),
        1.0
    );
    assert_eq!(
        weight(
            &between(Measure::Facing { radius: 0.0 }, -90.0, 200.0, 8.0),
            &field
        ),
        0.0
    );
}

#[test]
fn the_preview_of_a_mask_in_a_group_reads_the_ground_that_the_mask_reads() {
    let mask = between(Measure::Height, 4.0, 6.0, 0.0);
    let level = |height: f32| Layer::new(Source::Map(map_of(33, |_, _| height)));
    let group = |layers: Vec<Layer>| Layer::new(Source::Group(layers.into()));
    let masked = Layer {
        mask: Some(mask.clone()),
        ..level(100.0)
    };
    let inner = group(vec![level(5.0), masked, level(30.0)]);
    let field = Field::new(1.0, vec![level(50.0), group(vec![level(9.0), inner])]);
    assert_eq!(field.height(DVec2::splat(16.0)), 194.0);
    let mut weight = [0.0];
    (mask.as_used_in(&field)).sample(&field, &[16.0], &[16.0], &mut weight);
    assert_eq!(weight, [1.0]);
}

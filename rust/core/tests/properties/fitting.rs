use terrain_core::field::{Field, Grid};
use terrain_core::raster::{Fit, Raster};

/// A square of the default hills, with its values stretched over a range.
fn land(place: i64, side: usize, low: f32, high: f32) -> Raster {
    let grid = Grid::square(glam::I64Vec2::splat(place * 5000), 8, side);
    let heights = Field::hills().sample_grid(grid);
    let (least, most) = Raster::from_f32(side, side, heights.clone())
        .unwrap()
        .range();
    let stretched = |it: &f32| (low + (it - least) / (most - least) * (high - low)).min(high);
    Raster::from_f32(side, side, heights.iter().map(stretched).collect()).unwrap()
}

#[test]
fn a_map_of_any_units_becomes_neither_a_plain_nor_a_tower() {
    let ranges = [
        (0.0, 1.0),
        (0.4, 0.42),
        (-1.0, 1.0),
        (200.0, 1900.0),
        (0.0, 65535.0),
    ];
    for (place, side) in (0..).zip([17, 65, 129, 257]) {
        for (low, high) in ranges {
            let fit = Fit::of(&land(place, side, low, high), None);
            let width = side as f64 * fit.pixel_size.unwrap_or(1.0);
            let relief = f64::from(high - low) * fit.height_scale / width;
            assert!(
                (0.02..0.27).contains(&relief),
                "{side}, {low} to {high}: {fit:?}"
            );
        }
    }
}

#[test]
fn what_a_map_knows_of_its_size_is_kept() {
    let unscaled = Fit {
        height_scale: 1.0,
        pixel_size: None,
    };
    let metres = land(1, 65, 200.0, 1900.0);
    assert_eq!(Fit::of(&metres, Some(90.0)), unscaled);
    assert_eq!(Fit::of(&metres, None).height_scale, 1.0);
    let shares = land(1, 65, 0.0, 1.0);
    let (near, far) = (Fit::of(&shares, Some(1.0)), Fit::of(&shares, Some(10.0)));
    assert_eq!(
        (far.height_scale, far.pixel_size),
        (near.height_scale * 10.0, None)
    );
    for (width, height) in [(1, 1), (1, 300), (40, 2)] {
        let flat = Raster::from_f32(width, height, vec![0.5; width * height]).unwrap();
        assert_eq!(Fit::of(&flat, None), unscaled);
    }
}

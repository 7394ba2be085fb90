use proptest::prelude::*;
use terrain_formats::{Options, load as load_from};
use tiff::encoder::colortype::{Gray16, Gray32Float, GrayI16};

use crate::support::*;

const PROJECTED: [u16; 2] = [1024, 1];
const NO_DATA: u16 = 42113;

#[test]
fn geotiff_spacing_comes_in_true_metres() {
    let cases: [(_, &[[u16; 2]], _); 4] = [
        ([30.0, 20.0, 312e3, 49e5], &[PROJECTED], [30.0, 20.0]),
        (
            [10.0, 10.0, 312e3, 49e5],
            &[PROJECTED, [3076, 9002]],
            [3.048, 3.048],
        ),
        // A thousandth of a degree at 60 degrees south.
        ([0.001, 0.001, 10.0, -60.0], &[[1024, 2]], [55.8, 111.41]),
        // Web Mercator about doubles lengths at 60 degrees.
        (
            [10.0, 10.0, 0.0, 8_399_738.0],
            &[PROJECTED, [3072, 3857]],
            [5.0126, 5.0042],
        ),
    ];
    for (layout, keys, expected) in cases {
        let geo = Geo {
            layout: Some(layout),
            keys,
            texts: &[],
        };
        let map = load("a.tif", tiff::<Gray16>(2, &[10, 20, 30, 4000], &geo)).unwrap();
        assert_pixel_size(&map, expected);
        assert_eq!(values(&map.raster), [10.0, 20.0, 30.0, 4000.0]);
    }
}

#[test]
fn a_south_up_geotiff_is_turned_north_up() {
    let geo = Geo {
        layout: Some([30.0, -30.0, 312e3, 49e5]),
        keys: &[PROJECTED],
        texts: &[],
    };
    let map = load("a.tif", tiff::<GrayI16>(2, &[1, 2, 3, 4], &geo)).unwrap();
    assert_eq!(values(&map.raster), [3.0, 4.0, 1.0, 2.0]);
    assert_pixel_size(&map, [30.0, 30.0]);
}

#[test]
fn declared_scales_and_feet_become_metres() {
    let metadata = r#"<Item name="OFFSET" sample="0" role="offset">5</Item>
        <Item name="SCALE" sample="0" role="scale">0.5</Item>"#;
    let geo = Geo {
        texts: &[(42112, metadata), (NO_DATA, "0")],
        ..Geo::default()
    };
    let map = load("a.tif", tiff::<Gray16>(3, &[10, 0, 30], &geo)).unwrap();
    assert_eq!(values(&map.raster), [10.0, 15.0, 20.0]);

    let texts = &[(34737, "NAD83 / Arizona East (ft) + NAVD88 height (ft)|")];
    let geo = Geo {
        layout: Some([10.0, 10.0, 7e5, 9e5]),
        keys: &[PROJECTED],
        texts,
    };
    let map = load("a.tif", tiff::<Gray16>(1, &[10000], &geo)).unwrap();
    assert_eq!(values(&map.raster), [3048.0]);
    assert_pixel_size(&map, [3.048, 3.048]);
}

#[test]
fn every_spelling_of_no_data_is_filled() {
    for (text, mark) in [
        ("-9999", -9999.0),
        ("-999999", -999_999.0),
        ("nan", f32::NAN),
        ("-3.4e38", f32::MIN),
    ] {
        let geo = Geo {
            texts: &[(NO_DATA, text)],
            ..Geo::default()
        };
        let map = load("a.tif", tiff::<Gray32Float>(3, &[100.0, mark, 200.0], &geo)).unwrap();
        assert!((map.raster.value(1, 0) - 150.0).abs() < 0.01, "{text}");
    }
    assert_refused(
        load("a.asc", asc(2, &[-9999.0; 4])),
        "every sample is marked as missing",
    );
}

#[test]
fn an_srtm_name_gives_the_spacing() {
    let tile = vec![0; 1201 * 1201 * 2];
    assert_pixel_size(&load("N59E010.hgt", &tile).unwrap(), [47.2, 92.83]);
    assert_pixel_size(&load("s60w070.SRTMGL3.HGT", &tile).unwrap(), [47.2, 92.83]);
    assert!(load("alps.hgt", &tile).unwrap().warnings[0].contains("N44W072"));
}

#[test]
fn text_grids_in_degrees_or_feet_come_in_metres() {
    let grid = |step| format!("ncols 1\nnrows 1\nxllcorner 10\nyllcorner 60\ncellsize {step}\n5\n");
    assert_pixel_size(&load("a.asc", grid(0.001)).unwrap(), [55.8, 111.41]);
    let points = "10.000 60.001 1\n10.001 60.001 2\n10.000 60 3\n10.001 60 4\n";
    assert_pixel_size(&load("a.xyz", points).unwrap(), [55.8, 111.41]);
    for (projection, expected) in [
        (
            r#"GEOGCS["WGS 84",UNIT["Degree",0.017]]"#,
            [5571.0, 11141.0],
        ),
        (
            r#"PROJCS["Plane",GEOGCS["NAD83",UNIT["Degree",0.017]],UNIT["Foot",0.3048]]"#,
            [0.03048; 2],
        ),
    ] {
        let files = Memory(vec![
            ("a.asc".into(), grid(0.1).into()),
            ("a.prj".into(), projection.into()),
        ]);
        assert_pixel_size(
            &load_from(&files, "a.asc", &Options::default()).unwrap(),
            expected,
        );
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn a_filled_void_is_never_below_or_above_its_rim(left in 0..40usize, top in 0..40usize, side in 1..30usize) {
        let within = |index: usize, margin: usize| {
            let spans = |it: usize, start: usize| it + margin >= start && it < start + side + margin;
            spans(index % 48, left) && spans(index / 48, top)
        };
        let ground: Vec<i16> = hills(48, 48).iter().map(|it| (it * 3000.0) as i16).collect();
        let marked = (0..48 * 48).map(|it| if within(it, 0) { i16::MIN } else { ground[it] });
        let bytes: Vec<u8> = marked.flat_map(i16::to_be_bytes).collect();
        let filled = values(&load("N00E000.hgt", bytes).unwrap().raster);
        let rim = (0..48 * 48).filter(|&it| within(it, 1) && !within(it, 0)).map(|it| ground[it]);
        let allowed = rim.clone().min().unwrap()..=rim.max().unwrap();
        for (index, &value) in filled.iter().enumerate() {
            let value = value as i16;
            assert!(if within(index, 0) { allowed.contains(&value) } else { value == ground[index] });
        }
    }
}

//! Expected sizes are PROJ's, measured along geodesics.

use std::io::Cursor;

use terrain_formats::Loaded;
use tiff::encoder::{TiffEncoder, colortype::GrayI16};
use tiff::tags::Tag;

use crate::support::*;

const WGS84: &str = r#"GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]"#;
const FEET_UP: &str =
    r#"VERTCS["NAVD88",VDATUM["NAVD88"],PARAMETER["Direction",1.0],UNIT["Foot",0.3048]]"#;

pub fn projected(method: &str, unit: f64) -> String {
    format!(
        r#"PROJCS["Made up",{WGS84},PROJECTION["{method}"],PARAMETER["False_Easting",0.0],PARAMETER["Central_Meridian",0.0],UNIT["Unit",{unit}]]"#
    )
}

/// One sample of 1000, with cells of 10 units.
fn asc_with(projection: impl AsRef<[u8]>, north: f64) -> Loaded {
    let grid = format!("ncols 1\nnrows 1\nxllcorner 1000\nyllcorner {north}\ncellsize 10\n1000\n");
    load_first(&[("a.asc", grid.as_bytes()), ("a.prj", projection.as_ref())]).unwrap()
}

#[derive(Default)]
pub struct Keys<'a> {
    pub shorts: &'a [[u16; 2]],
    pub doubles: &'a [(u16, f64)],
    pub text: &'a str,
    pub north: f64,
    /// The Z of the pixel scale and of the tie point.
    pub vertical: [f64; 2],
}

/// One sample of 1000, with cells of 10 units.
pub fn geotiff(keys: &Keys) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    let mut encoder = TiffEncoder::new(&mut file).unwrap();
    let mut image = encoder.new_image::<GrayI16>(1, 1).unwrap();
    let mut directory = vec![1, 1, 1, (keys.shorts.len() + keys.doubles.len()) as u16];
    directory.extend(
        keys.shorts
            .iter()
            .flat_map(|&[key, value]| [key, 0, 1, value]),
    );
    let doubles = keys.doubles.iter().zip(0..);
    directory.extend(doubles.flat_map(|(&(key, _), index)| [key, 34736, 1, index]));
    let doubles: Vec<f64> = keys.doubles.iter().map(|it| it.1).chain([0.0]).collect();
    let tags = image.encoder();
    let tie = [0.0, 0.0, 0.0, 1000.0, keys.north, keys.vertical[1]];
    for (tag, numbers) in [
        (Tag::ModelPixelScaleTag, &[10.0, 10.0, keys.vertical[0]][..]),
        (Tag::ModelTiepointTag, &tie),
        (Tag::GeoDoubleParamsTag, &doubles),
    ] {
        tags.write_tag(tag, numbers).unwrap();
    }
    tags.write_tag(Tag::GeoKeyDirectoryTag, &directory[..])
        .unwrap();
    tags.write_tag(Tag::GeoAsciiParamsTag, keys.text).unwrap();
    image.write_data(&[1000]).unwrap();
    file.into_inner()
}

fn load_keys(keys: Keys) -> Loaded {
    load("a.tif", geotiff(&keys)).unwrap()
}

#[track_caller]
fn assert_true_size(map: Loaded, size: [f64; 2], height: f32) {
    assert_pixel_size(&map, size);
    assert!((map.raster.value(0, 0) - height).abs() < 1e-3, "{map:?}");
    assert_eq!(map.warnings, [""; 0]);
}

#[track_caller]
fn assert_doubted(map: Loaded, size: f64, cause: &str) {
    assert_pixel_size(&map, [size; 2]);
    let [warning] = &map.warnings[..] else {
        panic!("{:?}", map.warnings);
    };
    assert!(
        warning.contains(cause) && warning.contains("set pixel_size"),
        "{warning}"
    );
}

#[test]
fn a_prj_file_gives_the_size_on_the_ground() {
    for (method, north, size) in [
        ("Mercator_Auxiliary_Sphere", 8_399_738.0, [5.0126, 5.0042]),
        ("Mercator", 8_362_699.0, [5.0126; 2]),
        ("Plate_Carree", 6_679_169.0, [5.0126, 10.008]),
        ("Transverse_Mercator", 5e6, [10.0; 2]),
    ] {
        assert_true_size(asc_with(projected(method, 1.0), north), size, 1000.0);
    }
}

#[test]
fn a_grid_that_is_true_to_scale_keeps_its_round_size() {
    let keys = Keys {
        shorts: &[[1024, 1], [3072, 32632]],
        north: 5e6,
        ..Keys::default()
    };
    assert_eq!(load_keys(keys).pixel_size, Some([10.0; 2]));
}

#[test]
fn horizontal_and_vertical_units_are_told_apart() {
    let [metres, feet] = [1.0, 0.3048].map(|unit| projected("Transverse_Mercator", unit));
    let metres_up = FEET_UP.replace("0.3048", "1.0");
    let wkt2 = r#"COMPOUNDCRS["Both",ENGCRS["Site",CS[Cartesian,2],AXIS["E",east,LENGTHUNIT["metre",1]]],
        VERTCRS["Up",CS[vertical,1],AXIS["H",up,LENGTHUNIT["foot",0.3048]]]]"#;
    let keywords = "Projection STATEPLANE\r\nFipszone 3104\r\nZunits FEET\r\nUnits METERS\r\n";
    for (projection, size, height) in [
        (format!("{metres},{FEET_UP}"), 10.0, 304.8),
        (format!("\u{feff}{feet},{metres_up}\r\n"), 3.048, 1000.0),
        (format!("COMPD_CS[\"Both\",{feet},{FEET_UP}]"), 3.048, 304.8),
        (feet.clone(), 3.048, 1000.0),
        (wkt2.into(), 10.0, 304.8),
        (keywords.into(), 10.0, 304.8),
        (String::new(), 10.0, 1000.0),
    ] {
        assert_true_size(asc_with(projection, 2e5), [size; 2], height);
    }
}

#[test]
fn a_code_alone_gives_the_projection_and_the_units() {
    let cases: [(&[[u16; 2]], _, _, _); 6] = [
        (&[[3072, 3395]], 8_362_699.0, [5.0126; 2], 1000.0),
        (&[[3072, 4087]], 6_679_169.0, [5.0126, 10.008], 1000.0),
        (&[[1024, 1], [3072, 2263]], 2e5, [3.048; 2], 1000.0),
        (
            &[[1024, 32767], [3072, 2263], [4096, 6360]],
            2e5,
            [3.048; 2],
            304.8006,
        ),
        (
            &[[3072, 3395], [3076, 9002], [4099, 9001]],
            27_436_676.0,
            [1.5278; 2],
            1000.0,
        ),
        (
            &[[1024, 1], [3074, 16032], [3076, 9002]],
            2e5,
            [3.048; 2],
            1000.0,
        ),
    ];
    for (shorts, north, size, height) in cases {
        let keys = Keys {
            shorts,
            north,
            ..Keys::default()
        };
        assert_true_size(load_keys(keys), size, height);
    }
}

#[test]
fn a_geographic_code_alone_may_mean_grads() {
    let keys = Keys {
        shorts: &[[1024, 2], [2048, 4807]],
        north: 5.0,
        ..Keys::default()
    };
    assert_pixel_size(&load_keys(keys), [1_001_875.0, 995_168.0]);
}

#[test]
fn user_defined_projections_are_measured() {
    let mars = [(2057, 3_396_190.0), (2058, 3_396_190.0)];
    let cases: [(u16, &[(u16, f64)], _, _); 4] = [
        (7, &[(3078, 60.0)], 0.0, [19.95; 2]),
        (17, &[(3078, 60.0)], 0.0, [20.0, 9.9331]),
        (15, &[(3081, -60.0)], 0.0, [10.718; 2]),
        (17, &mars, 3_556_482.0, [5.0, 10.0]),
    ];
    for (method, doubles, north, size) in cases {
        let keys = Keys {
            shorts: &[[1024, 1], [3072, 32767], [3075, method]],
            doubles,
            north,
            ..Keys::default()
        };
        assert_true_size(load_keys(keys), size, 1000.0);
    }
}

#[test]
fn esris_text_counts_before_the_keys_that_approximate_it() {
    let wkt = projected("Mercator_Auxiliary_Sphere", 1.0);
    let keys = Keys {
        shorts: &[[1024, 32767], [3072, 32767], [3075, 1]],
        text: &format!("Web Mercator|ESRI PE String = {wkt}|"),
        north: 8_399_738.0,
        ..Keys::default()
    };
    assert_true_size(load_keys(keys), [5.0126, 5.0042], 1000.0);
}

#[test]
fn z_of_the_scale_and_the_tie_point_counts_with_a_vertical_system() {
    let load = |shorts, vertical| {
        load_keys(Keys {
            shorts,
            vertical,
            ..Keys::default()
        })
    };
    assert_true_size(load(&[[4096, 5773]], [0.1, 50.0]), [10.0; 2], 150.0);
    assert_true_size(load(&[[4096, 8228]], [0.1, 50.0]), [10.0; 2], 45.72);
    assert_true_size(load(&[[4096, 5773]], [0.0, 0.0]), [10.0; 2], 1000.0);
    assert_true_size(load(&[], [10.0, 0.0]), [10.0; 2], 1000.0);
    let doubted = load(&[], [0.1, 0.0]);
    assert_eq!(doubted.raster.value(0, 0), 1000.0);
    assert!(doubted.warnings[0].contains("set height_scale"));
}

#[test]
fn a_scale_that_cannot_be_known_gives_one_warning() {
    assert_doubted(
        asc_with("EPSG, I think", 2e5),
        10.0,
        "in a.prj is not understood",
    );
    assert_doubted(
        asc_with(projected("Butterfly", 0.3048), 2e5),
        3.048,
        "a.prj",
    );
    assert_doubted(asc_with("A[".repeat(100_000), 2e5), 10.0, "a.prj");
    assert_doubted(asc_with(WGS84, 2e5), 10.0, "outside its coordinate system");
    let keys = Keys {
        shorts: &[[1024, 1], [3072, 1234]],
        text: "NAD83 / Somewhere (ftUS)|",
        ..Keys::default()
    };
    assert_doubted(load_keys(keys), 3.048, "EPSG:1234");
    let grid = "ncols 1\nnrows 1\nxllcorner 10\nyllcorner 60\ncellsize 0.25\n5\n";
    assert_doubted(load("a.asc", grid).unwrap(), 0.25, "degrees or metres");
}

#[test]
fn neighbouring_tiles_know_their_places() {
    let tile = vec![0; 5 * 5 * 2];
    let [west, east, south] = ["N44W072.hgt", "n44w071.SRTMGL1.hgt", "N43W072.hgt"]
        .map(|name| load(name, &tile).unwrap().place.unwrap());
    assert_eq!(west.offset_of(&east), [4.0, 0.0].into());
    assert_eq!(west.offset_of(&south), [0.0, 4.0].into());
    assert_eq!(load("alps.hgt", &tile).unwrap().place, None);

    let origin = |map: Loaded| map.place.unwrap().origin();
    let by_middle = "ncols 1\nnrows 1\nxllcenter 1005\nyllcenter 5\ncellsize 10\n1\n";
    assert_eq!(
        origin(load("a.asc", by_middle).unwrap()),
        [1005.0, 5.0].into()
    );
    assert_eq!(origin(asc_with("", 0.0)), [1005.0, 5.0].into());
    assert_eq!(origin(load_keys(Keys::default())), [1005.0, -5.0].into());
    let by_point = Keys {
        shorts: &[[1025, 2]],
        ..Keys::default()
    };
    assert_eq!(origin(load_keys(by_point)), [1000.0, 0.0].into());
    assert_eq!(
        origin(load("a.xyz", xyz(2, &[1.0; 4])).unwrap()),
        [500.0, 900.0].into()
    );
}

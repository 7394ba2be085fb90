use png::{BitDepth, ColorType};
use terrain_formats::{Encoding, Options, load as load_from, sources};
use tiff::encoder::colortype::{Gray8, Gray16};

use crate::coordinates::projected;
use crate::support::*;

pub const WORLD: &str = "10\r\n0\r\n0\r\n-20\r\n1005\r\n8399738\r\n";
pub const ESRI: &str = "BYTEORDER I\nLAYOUT BIL\nNROWS 2\nNCOLS 3\nNBITS 16\nPIXELTYPE SIGNEDINT\n\
                        ULXMAP 500005\nULYMAP 5199995\nXDIM 10\nYDIM 20\nNODATA -9999\n";
pub const ENVI: &str = "ENVI\ndescription = {\nsamples = 7}\nsamples = 3\nlines   = 2\n\
                        data type = 2\nmap info = {UTM, 1, 1, 5e5, 52e5,\n 10, 20, 32, North}\n";
pub const PAM: &str = r#"<PAMDataset><GeoTransform> 5e5, 2, 0, 52e5, 0, -4</GeoTransform>
    <PAMRasterBand band="1"><NoDataValue>0.0E+00</NoDataValue><UnitType>cm</UnitType>
    <Offset>500</Offset><Scale>10</Scale></PAMRasterBand></PAMDataset>"#;

const HEIGHTS: [i16; 6] = [-20, 5, 300, 1200, 7, 8];

fn little() -> Vec<u8> {
    HEIGHTS.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn plain_tiff() -> Vec<u8> {
    tiff::<Gray16>(3, &[100, 0, 300], &Geo::default())
}

#[track_caller]
fn assert_heights(name: &str, bytes: &[u8], header: &str) {
    let map = load_first(&[(name, bytes), ("a.hdr", header.as_bytes())]).unwrap();
    assert_eq!(values(&map.raster), HEIGHTS.map(f32::from), "{header}");
    assert_eq!(
        (map.raster.width(), map.pixel_size),
        (3, Some([10.0, 20.0]))
    );
    assert_eq!(map.place.unwrap().origin().x, 500_005.0);
    assert_eq!(map.warnings, [""; 0]);
}

#[test]
fn a_world_file_makes_a_tiff_a_survey() {
    for name in ["a.tfw", "a.TFW", "a.tifw", "a.wld"] {
        let map = load_first(&[("a.tif", &plain_tiff()), (name, WORLD.as_bytes())]).unwrap();
        assert_eq!(values(&map.raster), [100.0, 0.0, 300.0]);
        assert_eq!(map.pixel_size, Some([10.0, 20.0]));
    }
    let mercator = projected("Mercator_Auxiliary_Sphere", 1.0);
    let files = [
        ("a.tif", &plain_tiff()[..]),
        ("a.tfw", WORLD.as_bytes()),
        ("a.prj", mercator.as_bytes()),
    ];
    assert_pixel_size(&load_first(&files).unwrap(), [5.0126, 10.008]);
    assert_eq!(
        sources(&memory(&files), "a.tif"),
        ["a.tif", "a.prj", "a.tfw"]
    );

    let doubted = load_first(&[("a.tif", &plain_tiff()), ("a.tfw", b"10\n0\n")]).unwrap();
    assert!(doubted.warnings[0].contains("a.tfw is not a world file"));
}

#[test]
fn a_tiffs_own_tags_count_before_a_world_file_and_a_prj() {
    let geo = Geo {
        layout: Some([30.0, 30.0, 5e5, 49e5]),
        keys: &[[1024, 1], [3072, 32632]],
        texts: &[],
    };
    let map = load_first(&[
        ("a.tif", &tiff::<Gray16>(1, &[100], &geo)),
        ("a.tfw", WORLD.as_bytes()),
        ("a.prj", b"Projection UTM\nUnits FEET\nZunits FEET\n"),
    ]);
    let map = map.unwrap();
    assert_eq!(
        (map.pixel_size, map.raster.value(0, 0)),
        (Some([30.0; 2]), 100.0)
    );
}

#[test]
fn gdals_xml_gives_spacing_scale_units_and_voids() {
    let levels = [100_u16, 0, 300].map(u16::to_be_bytes);
    let picture = png(
        3,
        ColorType::Grayscale,
        BitDepth::Sixteen,
        levels.as_flattened(),
    );
    for (name, bytes) in [("a.tif", plain_tiff()), ("a.png", picture.clone())] {
        let xml = format!("{name}.aux.xml");
        let map = load_first(&[(name, &bytes), (&xml, PAM.as_bytes())]).unwrap();
        assert_eq!(values(&map.raster), [15.0, 25.0, 35.0]);
        assert_eq!(map.pixel_size, Some([2.0, 4.0]));
        let damaged = load_first(&[(name, &bytes), (&xml, &PAM.as_bytes()[..70])]).unwrap();
        assert!(damaged.warnings[0].contains("aux.xml is damaged"));
    }
    // GDAL's PNGs are mostly stretched to fill their levels, so they stay shares.
    let map = load_first(&[("a.png", &picture), ("a.pgw", WORLD.as_bytes())]).unwrap();
    assert_eq!(map.raster.value(2, 0), 300.0 / 65535.0);
    assert_eq!(map.pixel_size, Some([10.0, 20.0]));
}

#[test]
fn a_mask_file_marks_voids_also_in_a_grid_that_is_turned() {
    let geo = Geo {
        layout: Some([30.0, -30.0, 5e5, 49e5]),
        ..Geo::default()
    };
    let grid = tiff::<Gray16>(1, &[0, 200, 300], &geo);
    let mask = |levels: &[u8]| tiff::<Gray8>(1, levels, &Geo::default());
    let map = load_first(&[("a.tif", &grid), ("a.tif.msk", &mask(&[0, 255, 255]))]);
    assert_eq!(values(&map.unwrap().raster), [300.0, 200.0, 200.0]);
    let unfit = load_first(&[("a.tif", &grid), ("a.tif.msk", &mask(&[0]))]);
    assert_refused(unfit, "another size");
}

#[test]
fn esri_headers_describe_every_layout() {
    assert_heights("a.bil", &little(), ESRI);
    assert_heights(
        "a.bil",
        &little(),
        &ESRI.to_lowercase().replace('\n', "\r\n"),
    );
    let unsaid = ESRI
        .replace("NBITS 16\nPIXELTYPE SIGNEDINT", "")
        .replace("BYTEORDER I", "");
    assert_heights(
        "a.bil",
        HEIGHTS.map(i16::to_be_bytes).as_flattened(),
        &unsaid,
    );

    let floats = HEIGHTS.map(|it| f32::from(it).to_le_bytes());
    let flt =
        "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 5e6\nxdim 10\nydim 20\nbyteorder LSBFIRST";
    assert_heights("a.flt", floats.as_flattened(), flt);

    let (bytes, other) = (little(), [9; 6]);
    let by_line = [
        &[0; 5],
        &bytes[..6],
        &other,
        &[0; 2],
        &bytes[6..],
        &other,
        &[0; 2],
    ]
    .concat();
    assert_heights(
        "a.bil",
        &by_line,
        &format!("{ESRI}NBANDS 2\nSKIPBYTES 5\nTOTALROWBYTES 14"),
    );
    let two_bands = ESRI.replace("LAYOUT BIL", "NBANDS 2");
    let by_pixel = HEIGHTS.map(|it| [it.to_le_bytes(), [9; 2]]);
    assert_heights("a.bip", by_pixel.as_flattened().as_flattened(), &two_bands);
    assert_heights("a.bsq", &[bytes, vec![9; 12]].concat(), &two_bands);
}

#[test]
fn an_envi_header_describes_a_raw_file() {
    assert_heights("a.raw", &little(), ENVI);
    let doubles = HEIGHTS.map(|it| f64::from(it).to_be_bytes());
    let header = ENVI.replace("type = 2", "type = 5\nbyte order = 1");
    assert_heights("a.raw", doubles.as_flattened(), &header);

    let levels = [100_u16, 7, 300, 100, 200, 300].map(u16::to_le_bytes);
    let header =
        ENVI.replace("type = 2", "type = 12") + "data gain values = {0.5}\ndata ignore value = 7";
    let files = [
        ("a.raw", levels.as_flattened()),
        ("a.raw.hdr", header.as_bytes()),
    ];
    assert_eq!(
        values(&load_first(&files).unwrap().raster)[..3],
        [50.0, 100.0, 150.0]
    );

    let options = Options {
        width: Some(2),
        ..Options::default()
    };
    let overruled = load_from(&memory(&files), "a.raw", &options).unwrap();
    assert_eq!((overruled.raster.width(), overruled.pixel_size), (2, None));
    let sky = load_first(&[
        ("a.r16", &[0; 8]),
        ("a.hdr", b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe"),
    ]);
    assert_eq!(sky.unwrap().raster.width(), 2);
}

#[test]
fn a_header_that_is_missing_or_wrong_is_named() {
    assert_refused(
        load("dem/a.bil", little()),
        "its header, a.hdr, is not beside it",
    );
    for (header, cause) in [
        (
            ESRI.replace("NROWS 2", "NROWS 3"),
            "18 bytes, but it has 12",
        ),
        (ESRI.replace("NROWS 2", "NROWS 1"), "6 bytes, but it has 12"),
        (ESRI.replace("NROWS 2", ""), "a.hdr has no \"nrows\""),
        (ESRI.replace("NROWS 2", "NROWS two"), "nrows is \"two\""),
        (ESRI.replace("NROWS 2", "NROWS 1e9"), "over the limit"),
        (ESRI.replace("NBITS 16", "NBITS 4"), "4-bit samples"),
        (ENVI.replace("type = 2", "type = 6"), "data type is \"6\""),
    ] {
        assert_refused(
            load_first(&[("a.bil", &little()), ("a.hdr", header.as_bytes())]),
            cause,
        );
    }
}

#[test]
fn transparent_pixels_of_a_png_are_voids() {
    let middle = |file: Vec<u8>| load("a.png", file).unwrap().raster.value(1, 0);
    let eight = |colour, data: &[u8]| middle(png(3, colour, BitDepth::Eight, data)) * 255.0;
    assert_eq!(
        eight(ColorType::GrayscaleAlpha, &[100, 255, 0, 0, 200, 9]),
        150.0
    );
    assert_eq!(
        eight(
            ColorType::Rgba,
            &[100, 0, 0, 255, 0, 0, 0, 0, 200, 0, 0, 255]
        ),
        150.0
    );
    assert_eq!(
        eight(ColorType::GrayscaleAlpha, &[100, 0, 7, 0, 200, 0]),
        7.0
    );

    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 3, 1);
    encoder.set_depth(BitDepth::Sixteen);
    encoder.set_trns(&[0, 1][..]);
    let levels = [1000_u16, 1, 3000].map(u16::to_be_bytes);
    encoder
        .write_header()
        .unwrap()
        .write_image_data(levels.as_flattened())
        .unwrap();
    assert_eq!(middle(file), 2000.0 / 65535.0);
}

#[test]
fn lossless_webp_holds_encoded_elevation() {
    let pixels = [[1, 157, 16, 255], [0; 4], [1, 157, 216, 255]];
    let options = Options {
        encoding: Encoding::TerrainRgb,
        ..Options::default()
    };
    let map = load_with("a.webp", webp(3, pixels.as_flattened()), options.clone());
    assert_eq!(values(&map.unwrap().raster), [574.4, 584.4, 594.4]);
    // The header of a lossy frame of one pixel.
    let lossy = b"RIFF\x16\0\0\0WEBPVP8 \x0a\0\0\0\x10\0\0\x9d\x01\x2a\x01\0\x01\0";
    assert_refused(load_with("a.webp", lossy, options), "lossy WebP");
}

use std::sync::LazyLock;

use exr::prelude::FlatSamples;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use terrain_core::raster::Raster;
use terrain_formats::{Encoding, Error, Options, Output};
use tiff::encoder::colortype::{Gray32Float, RGB8};

use crate::archives::{gzipped, zipped};
use crate::coordinates::{Keys, geotiff, projected};
use crate::sidecars::{ENVI, ESRI, PAM, WORLD};
use crate::support::*;

type File = (&'static str, Vec<u8>);

static FILES: LazyLock<Vec<File>> = LazyLock::new(|| {
    let ground = hills(18, 18);
    let map = Raster::from_f32(18, 18, ground.clone()).unwrap();
    let geo = Geo {
        layout: Some([0.1, 0.1, 5.0, 50.0]),
        keys: &[[1024, 2]],
        texts: &[(42113, "-9999")],
    };
    let colours: Vec<u8> = ground
        .iter()
        .flat_map(|it| [(it * 255.0) as u8; 3])
        .collect();
    vec![
        ("a.png", saved(Output::Png, &map)),
        (
            "a.png",
            rgb_png(18, ground.iter().map(|it| (it * 1e6) as u32)),
        ),
        ("a.exr", saved(Output::Exr, &map)),
        (
            "a.exr",
            exr(18, vec![("Z", FlatSamples::F32(ground.clone()))], true),
        ),
        ("a.tif", tiff::<Gray32Float>(18, &ground, &geo)),
        ("a.tif", tiff::<RGB8>(18, &colours, &Geo::default())),
        ("a.raw", saved(Output::R16, &map)),
        ("a.r32", saved(Output::R32, &map)),
        ("N10E010.hgt", saved(Output::R16, &map)),
        ("a.asc", asc(18, &ground).into()),
        ("a.xyz", xyz(18, &ground).into()),
        ("a.webp", webp(9, &colours)),
        ("N10E010.hgt.gz", gzipped(&saved(Output::R16, &map)[..])),
        (
            "a.zip",
            zipped(&[("a.hdr", ESRI.as_bytes()), ("a.bil", &[7; 12])]),
        ),
    ]
});

/// Files that say where a grid lies, each after the grid that it belongs to.
static DESCRIPTIONS: LazyLock<Vec<[File; 2]>> = LazyLock::new(|| {
    let grid = ("a.asc", asc(1, &[5.0]).into_bytes());
    let keys = |method| Keys {
        shorts: &[
            [1024, 1],
            [3072, 32767],
            [3075, 8],
            [3076, 9002],
            [4096, 6360],
        ],
        doubles: &[
            (3078, 40.0),
            (3079, 41.0),
            (3085, 39.0),
            (2057, 6.4e6),
            (2059, 298.0),
        ],
        text: method,
        north: 2e5,
        vertical: [0.1, 50.0],
    };
    let esri = format!("ESRI PE String = {}|", projected("Mercator", 1.0));
    vec![
        [("a.bil", vec![7; 12]), ("a.hdr", ESRI.into())],
        [("a.raw", vec![7; 12]), ("a.hdr", ENVI.into())],
        [FILES[0].clone(), ("a.pgw", WORLD.into())],
        [FILES[0].clone(), ("a.png.aux.xml", PAM.into())],
        [
            grid.clone(),
            ("a.prj", projected("Transverse_Mercator", 0.3048).into()),
        ],
        [
            grid,
            ("a.prj", "Projection UTM\nUnits FEET\nZunits FEET\n".into()),
        ],
        [("a.tif", vec![]), ("a.tif", geotiff(&keys("")))],
        [("a.tif", vec![]), ("a.tif", geotiff(&keys(&esri)))],
    ]
});

fn replace(bytes: &mut [u8], after: &[u8], new: &[u8]) {
    let start = bytes
        .windows(after.len())
        .position(|it| it == after)
        .unwrap()
        + after.len();
    bytes[start..][..new.len()].copy_from_slice(new);
}

/// Small files whose headers claim a square of this side.
fn boastful(side: u32) -> [(&'static str, Vec<u8>); 4] {
    let [mut png, mut exr, mut tiff] = [0, 2, 4].map(|index| FILES[index].1.clone());
    replace(&mut png, b"IHDR", [side.to_be_bytes(); 2].as_flattened());
    let checksum = crc32fast::hash(&png[12..29]);
    png[29..33].copy_from_slice(&checksum.to_be_bytes());
    let window = [0, 0, side - 1, side - 1].map(u32::to_le_bytes);
    replace(
        &mut exr,
        b"dataWindow\0box2i\0\x10\0\0\0",
        window.as_flattened(),
    );
    // The width, the height, and rows per strip to keep the number of strips.
    for (tag, value) in [(0, side), (1, side), (0x16, side.div_ceil(4))] {
        replace(&mut tiff, &[tag, 1, 4, 0, 1, 0, 0, 0], &value.to_le_bytes());
    }
    let asc = format!("ncols {side}\nnrows {side}\n1 2 3\n");
    [
        ("a.png", png),
        ("a.exr", exr),
        ("a.tif", tiff),
        ("a.asc", asc.into()),
    ]
}

#[test]
fn empty_and_cut_files_say_so() {
    for (name, bytes) in FILES.iter() {
        load(name, bytes).unwrap();
        assert_refused(load(name, []), "the file is empty");
        if *name != "a.xyz" {
            assert_refused(load(name, &bytes[..bytes.len() * 3 / 5]), "cut short");
        }
    }
}

#[test]
fn a_header_is_checked_against_the_limit_and_the_length() {
    for (name, bytes) in boastful(100_000) {
        assert_refused(load(name, bytes), "100000 x 100000 is over the limit");
    }
    for (name, bytes) in boastful(16_385) {
        assert_refused(load(name, bytes), "cut short");
    }
}

#[test]
fn the_wrong_kind_for_an_extension_is_named() {
    assert_refused(load("a.exr", &FILES[0].1), "named .exr but is a PNG");
    assert_refused(load("a.r16", &FILES[4].1), "named .r16 but is a TIFF");
    assert_refused(load("a.asc", &FILES[2].1), "named .asc but is an EXR");
    assert_refused(load("N10E010.hgt", b"PK\x03\x04...."), "ZIP archive");
    assert_refused(
        load("a.png", "<html>Not found</html>"),
        "does not begin as such a file does",
    );
    assert_refused(load("a.jpg", [1]), "\".jpg\" is not a kind of height file");
}

#[test]
fn options_that_do_not_fit_the_file_are_refused() {
    assert_refused(
        load("a.r16", [0; 24]),
        "24 bytes is not a square of 16-bit samples",
    );
    for width in [5, usize::MAX] {
        let options = Options {
            width: Some(width),
            ..Options::default()
        };
        assert_refused(
            load_with("a.r16", [0; 24], options),
            "not a whole number of rows",
        );
    }
    let options = Options {
        encoding: Encoding::Terrarium,
        ..Options::default()
    };
    assert_refused(
        load_with("a.png", &FILES[0].1, options),
        "8-bit red, green and blue",
    );
    let channel = |name| (name, FlatSamples::F32(vec![0.0]));
    let unclear = exr(1, vec![channel("flow"), channel("wear")], false);
    assert_refused(load("a.exr", unclear), "channels (flow, wear)");
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn mutated_files_never_panic(
        changes in prop::collection::vec((any::<Index>(), any::<u8>()), 1..4),
        cut in prop::option::weighted(0.15, any::<Index>()),
        in_header: bool,
    ) {
        for (name, bytes) in FILES.iter() {
            let mut bytes = bytes.clone();
            let length = bytes.len();
            for (place, byte) in &changes {
                let place = place.index(if in_header { length.min(350) } else { length });
                // These TIFFs keep their tags at the end.
                bytes[if *name == "a.tif" { length - 1 - place } else { place }] = *byte;
            }
            bytes.truncate(cut.map_or(length, |cut| cut.index(length)));
            prop_assert!(!matches!(load(name, bytes), Err(Error::DecoderPanicked)), "{name}");
        }
    }

    #[test]
    fn mutated_descriptions_never_panic(
        changes in prop::collection::vec(
            (any::<Index>(), prop_oneof![any::<u8>(), select(&b"0129e-.,[]{}\" \n"[..])]),
            1..4,
        ),
    ) {
        for [(grid, samples), (name, bytes)] in DESCRIPTIONS.iter() {
            let mut bytes = bytes.clone();
            for (place, byte) in &changes {
                *place.get_mut(&mut bytes) = *byte;
            }
            let files = memory(&[(name, &bytes), (grid, samples)]);
            let loaded = terrain_formats::load(&files, grid, &Options::default());
            prop_assert!(!matches!(loaded, Err(Error::DecoderPanicked)), "{name}");
        }
    }
}

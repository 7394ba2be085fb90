use exr::prelude::FlatSamples;
use half::f16;
use png::{BitDepth, ColorType};
use proptest::prelude::*;
use terrain_core::raster::Raster;
use terrain_formats::{Encoding, Options, Output, SampleType, Samples, stored};
use tiff::encoder::colortype::{Gray16, Gray32Float, Gray64Float, GrayI16, RGB16};

use crate::support::*;

/// A width, and that many columns of samples.
fn grid<T: std::fmt::Debug>(
    sample: impl Strategy<Value = T> + Clone,
) -> impl Strategy<Value = (usize, Vec<T>)> {
    (1..70usize, 1..24usize).prop_flat_map(move |(width, height)| {
        (
            Just(width),
            prop::collection::vec(sample.clone(), width * height),
        )
    })
}

fn metres() -> impl Strategy<Value = (usize, Vec<f32>)> {
    grid(-9000.0..9000.0f32)
}

fn raster(width: usize, samples: Samples) -> Raster {
    Raster::new(width, samples.count() / width, samples).unwrap()
}

fn raw(width: usize, sample_type: SampleType, big_endian: bool) -> Options {
    Options {
        width: Some(width),
        sample_type,
        big_endian,
        ..Options::default()
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn sixteen_bit_files_keep_every_level((width, levels) in grid(any::<u16>())) {
        let map = raster(width, Samples::Unit16(levels.clone()));
        let colours: Vec<u16> = levels.iter().flat_map(|&level| [level; 3]).collect();
        let bytes = |levels: &[u16]| levels.iter().flat_map(|it| it.to_be_bytes()).collect::<Vec<_>>();
        let colour_png = png(width, ColorType::Rgb, BitDepth::Sixteen, &bytes(&colours));
        for loaded in [
            load("a.png", saved(Output::Png, &map)),
            load("a.PNG", colour_png),
            load_with("a.r16", saved(Output::R16, &map), raw(width, SampleType::Auto, false)),
            load_with("a.raw", bytes(&levels), raw(width, SampleType::Auto, true)),
            load("a.tif", tiff::<Gray16>(width, &levels, &Geo::default())),
            load("a.tiff", tiff::<RGB16>(width, &colours, &Geo::default())),
        ] {
            assert_eq!(loaded.unwrap().raster, map);
        }
    }

    #[test]
    fn eight_bit_files_keep_every_level((width, levels) in grid(any::<u8>())) {
        let map = raster(width, Samples::Unit8(levels.clone()));
        let with_alpha: Vec<u8> = levels.iter().flat_map(|&level| [level, 255]).collect();
        for loaded in [
            load("a.png", png(width, ColorType::Grayscale, BitDepth::Eight, &levels)),
            load("a.png", png(width, ColorType::GrayscaleAlpha, BitDepth::Eight, &with_alpha)),
            load("a.png", rgb_png(width, levels.iter().map(|&it| u32::from(it) * 0x01_01_01))),
            load_with("a.raw", &levels, raw(width, SampleType::U8, false)),
        ] {
            assert_eq!(loaded.unwrap().raster, map);
        }
    }

    #[test]
    fn float_files_keep_every_value((width, heights) in metres(), tiled: bool) {
        let map = raster(width, Samples::F32(heights.clone()));
        let doubles: Vec<f64> = heights.iter().map(|&it| it.into()).collect();
        let big: Vec<u8> = heights.iter().flat_map(|it| it.to_be_bytes()).collect();
        for loaded in [
            load("a.exr", saved(Output::Exr, &map)),
            load("a.exr", exr(width, vec![("Ground", FlatSamples::F32(heights.clone()))], tiled)),
            load_with("a.r32", saved(Output::R32, &map), raw(width, SampleType::Auto, false)),
            load_with("a.raw", big, raw(width, SampleType::F32, true)),
            load("a.tif", tiff::<Gray32Float>(width, &heights, &Geo::default())),
            load("a.tif", tiff::<Gray64Float>(width, &doubles, &Geo::default())),
            load("a.asc", asc(width, &heights)),
            load("a.xyz", xyz(width, &heights)),
        ] {
            assert_eq!(loaded.unwrap().raster, map);
        }
    }

    #[test]
    fn half_floats_stay_two_bytes((width, heights) in metres(), tiled: bool) {
        let halves: Vec<f16> = heights.iter().map(|&it| f16::from_f32(it)).collect();
        let map = raster(width, Samples::F16(halves.iter().map(|it| it.to_bits()).collect()));
        let other = || FlatSamples::F16(vec![f16::ONE; halves.len()]);
        let colour = vec![("R", FlatSamples::F16(halves.clone())), ("G", other()), ("B", other()), ("A", other())];
        assert_eq!(load("a.exr", exr(width, colour, tiled)).unwrap().raster, map);
        let loaded = load_with("a.raw", map.samples().bytes(), raw(width, SampleType::F16, false));
        assert_eq!(loaded.unwrap().raster, map);
    }

    #[test]
    fn signed_metres_stay_two_bytes((width, heights) in grid(-12000..9000i16)) {
        let loaded = load("a.tif", tiff::<GrayI16>(width, &heights, &Geo::default()));
        assert_eq!(loaded.unwrap().raster, raster(width, Samples::I16(heights.clone())));
        let side = heights.len().isqrt();
        prop_assume!(side > 1);
        let square = &heights[..side * side];
        let bytes: Vec<u8> = square.iter().flat_map(|it| it.to_be_bytes()).collect();
        assert_eq!(load("S10E020.hgt", bytes).unwrap().raster, raster(side, Samples::I16(square.into())));
    }

    #[test]
    fn colour_codes_give_metres((width, heights) in metres()) {
        let mapbox = rgb_png(width, heights.iter().map(|it| ((it + 10000.0) * 10.0).round() as u32));
        let terrarium = rgb_png(width, heights.iter().map(|it| ((it + 32768.0) * 256.0).round() as u32));
        for (file, encoding, step) in [(mapbox, Encoding::TerrainRgb, 0.06), (terrarium, Encoding::Terrarium, 0.005)] {
            let map = load_with("a.png", file, Options { encoding, ..Options::default() }).unwrap();
            assert!(values(&map.raster).iter().zip(&heights).all(|(a, b)| (a - b).abs() < step));
        }
    }

    #[test]
    fn metres_are_stretched_to_fill_sixteen_bits((width, heights) in metres()) {
        let map = raster(width, Samples::F32(heights.clone()));
        let (low, high) = map.range();
        let shares = values(&load("a.png", saved(Output::Png, &map)).unwrap().raster);
        for (share, height) in shares.iter().zip(heights) {
            assert!((low + share * (high - low) - height).abs() <= (high - low) / 130_000.0 + 0.002);
        }
    }

    #[test]
    fn flip_y_puts_the_last_row_first((width, heights) in metres()) {
        let map = load_with("a.asc", asc(width, &heights), Options { flip_y: true, ..Options::default() });
        assert_eq!(values(&map.unwrap().raster), heights.rchunks(width).collect::<Vec<_>>().concat());
    }

    #[test]
    fn the_stored_form_keeps_every_kind_and_notices_damage(
        (width, levels) in grid(0..0x7000u16),
        place: prop::sample::Index,
        flip in 1..=255u8,
    ) {
        for samples in [
            Samples::Unit8(levels.iter().map(|&it| it as u8).collect()),
            Samples::Unit16(levels.clone()),
            Samples::U16(levels.clone()),
            Samples::I16(levels.iter().map(|&it| -(it as i16)).collect()),
            Samples::F16(levels.clone()),
            Samples::F32(levels.iter().map(|&it| it.into()).collect()),
        ] {
            let map = raster(width, samples);
            let mut bytes = vec![0; stored::length(&map)];
            stored::encode(&map, &mut bytes);
            assert_eq!(stored::decode(&bytes).unwrap(), map);
            let place = place.index(bytes.len());
            assert!(stored::decode(&bytes[..place]).is_err());
            bytes[place] ^= flip;
            assert!(stored::decode(&bytes).is_err());
        }
    }
}

#[test]
fn a_square_raw_file_tells_its_sample_type() {
    let ground = hills(64, 64);
    let floats = raster(64, Samples::F32(ground.clone()));
    let metres = raster(
        64,
        Samples::F32(ground.iter().map(|it| (it * 900.0).round()).collect()),
    );
    let words = raster(
        64,
        Samples::Unit16(ground.iter().map(|it| (it * 65535.0) as u16).collect()),
    );
    let bytes = raster(
        64,
        Samples::Unit8(ground.iter().map(|it| (it * 255.0) as u8).collect()),
    );
    for map in [floats, metres, words, bytes] {
        let loaded = load("a.raw", map.samples().bytes()).unwrap();
        assert_eq!((loaded.raster, loaded.warnings), (map, vec![]));
    }
}

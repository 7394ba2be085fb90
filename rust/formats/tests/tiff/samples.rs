use crate::ground::*;
use crate::support::{hills, load};
use crate::writer::{Field, Format, Layout, Method, Page, file};

/// Three bands, of which only the first is the ground.
fn banded(format: Format, bits: usize) -> (Page, Vec<f32>) {
    let drop = if format == Format::Unsigned {
        0.0
    } else {
        60.0
    };
    let heights: Vec<f32> = metres().iter().map(|it| it - drop).collect();
    let page = survey(format, bits, &heights)
        .with_band(|it| (it % 7) as f64)
        .with_band(|_| 99.0);
    (page.with_short(PHOTOMETRIC, 1), heights)
}

#[test]
fn every_type_loads_with_every_method_and_predictor() {
    for (format, bits) in TYPES {
        let last = if format == Format::Float { 3 } else { 2 };
        let predicted = STREAMS
            .iter()
            .flat_map(|&it| (1..=last).map(move |number| (it, number)));
        for (method, predictor) in predicted.chain([(Method::None, 1), (Method::PackBits, 1)]) {
            let mut page = survey(format, bits, &metres()).with_method(method);
            page.predictor = predictor;
            assert_eq!(
                read(page.file()),
                metres(),
                "{format:?} {bits} {method:?} {predictor}"
            );
        }
    }
}

#[test]
fn the_first_band_loads_from_every_layout() {
    for ((format, bits), layout) in TYPES
        .iter()
        .flat_map(|&it| layouts().map(move |to| (it, to)))
    {
        let (page, heights) = banded(format, bits);
        let mut page = page.with_layout(layout);
        for predictor in 1..=if format == Format::Float { 3 } else { 2 } {
            page.predictor = predictor;
            assert_eq!(
                read(page.file()),
                heights,
                "{format:?} {bits} {layout:?} {predictor}"
            );
        }
    }
}

#[test]
fn lerc_loads_alone_and_inside_deflate_or_zstd() {
    for &(format, bits) in &TYPES[..8] {
        // libtiff hands LERC swapped bytes, which as floats it cannot store exactly.
        let layouts = layouts().filter(|it| format != Format::Float || !it.big_endian);
        for (layout, after) in layouts.zip(AFTER_LERC.into_iter().cycle()) {
            let (page, heights) = banded(format, bits);
            let mut page = page.with_layout(layout).with_method(Method::Lerc);
            page.after_lerc = after;
            assert_eq!(
                read(page.file()),
                heights,
                "{format:?} {bits} {layout:?} {after:?}"
            );
        }
    }
}

#[test]
fn odd_depths_are_metres_in_a_survey_and_shares_in_a_picture() {
    for (bits, layout) in (1..=32).flat_map(|bits| layouts().step_by(3).map(move |it| (bits, it))) {
        let top = ((1u64 << bits) - 1) as f64;
        let ground = hills(WIDTH, HEIGHT).into_iter().skip(2).map(f64::from);
        let levels = [0.0, 1.0].into_iter().chain(ground);
        let levels: Vec<u64> = levels.map(|it| (it * top).round() as u64).collect();
        let page = Page::new(WIDTH, Format::Unsigned, bits, levels.clone());
        let page = page.with_band(|_| 1.0).with_layout(layout);

        let shares = read(page.file());
        assert_eq!(shares[..2], [0.0, 1.0]);
        for (share, level) in shares.into_iter().zip(&levels) {
            assert!(
                (f64::from(share) - *level as f64 / top).abs() < 8e-6,
                "{bits} {layout:?}"
            );
        }
        let heights: Vec<f32> = levels.iter().map(|&it| it as f32).collect();
        assert_eq!(read(page.placed().file()), heights, "{bits} {layout:?}");
    }
}

#[test]
fn floats_of_24_bits_keep_their_values() {
    let patterns = vec![
        0, 0x3f_0000, 0xc0_8000, 0x48_3481, 0x00_8000, 0x3f_0000, 0x7f_0001,
    ];
    let expected = [
        0.0,
        1.0,
        -3.0,
        617.0 + 1.0 / 128.0,
        2f32.powi(-63),
        1.0,
        1.0,
    ];
    for (layout, predictor) in layouts().flat_map(|it| [(it, 1), (it, 3)]) {
        let mut page = Page::new(7, Format::Float, 24, patterns.clone()).with_layout(layout);
        page.predictor = predictor;
        assert_eq!(read(page.file()), expected, "{layout:?} {predictor}");
    }
}

#[test]
fn min_is_white_and_orientation_change_nothing_as_in_gdal() {
    for (format, bits) in TYPES.into_iter().chain([(Format::Unsigned, 12)]) {
        for page in [survey, picture].map(|make| make(format, bits, &metres())) {
            let expected = read(page.file());
            let page = page.with_short(PHOTOMETRIC, 0);
            assert_eq!(read(page.file()), expected);
            assert_eq!(read(page.with_short(274, 3).file()), expected);
        }
    }
}

#[test]
fn a_predictor_tag_is_ignored_without_compression() {
    let page = survey(Format::Signed, 16, &metres()).with_method(Method::None);
    assert_eq!(read(page.with_short(317, 2).file()), metres());
}

#[test]
fn bytes_may_have_their_lowest_bit_first() {
    let page = Page::new(2, Format::Unsigned, 8, vec![0b1000_0000, 0b0110_0000]);
    let page = page.with_method(Method::None).with_short(266, 2).placed();
    assert_eq!(read(page.file()), [1.0, 6.0]);
}

#[test]
fn overviews_are_passed_over() {
    let overview = Page::new(4, Format::Float, 32, vec![0; 12]);
    let overview = overview.with(NEW_SUBFILE_TYPE, Field::Longs(vec![1]));
    let page = survey(Format::Float, 32, &metres());
    assert_eq!(read(file(&[&page, &overview])), metres());
}

#[test]
fn a_map_that_is_shared_between_threads_is_whole() {
    let heights = hills(1100, 900);
    let samples = heights.iter().map(|it| it.to_bits().into()).collect();
    let mut page = Page::new(1100, Format::Float, 32, samples);
    for tile_side in [None, Some(256)] {
        page.layout.tile_side = tile_side;
        assert!(read(page.file()) == heights);
    }
}

#[test]
fn a_flat_sea_loads_however_small_its_file() {
    let sea = Page::new(1024, Format::Float, 32, vec![0; 1024 * 1024]).with_layout(Layout {
        tile_side: Some(1024),
        ..Layout::default()
    });
    for method in [Method::Zstd, Method::Lzma, Method::Lerc] {
        let file = sea.clone().with_method(method).file();
        assert!(file.len() < 1200, "{method:?} takes {}", file.len());
        let raster = load("a.tif", file).unwrap().raster;
        assert_eq!((raster.height(), raster.range()), (1024, (0.0, 0.0)));
    }
}

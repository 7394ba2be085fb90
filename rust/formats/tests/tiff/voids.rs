use terrain_formats::Encoding;

use crate::ground::*;
use crate::support::load;
use crate::writer::{Field, Format, Layout, Method, Page, file};

/// In the first, a middle and the last strip or tile.
const VOIDS: [usize; 4] = [0, 9 * WIDTH + 17, 9 * WIDTH + 18, WIDTH * HEIGHT - 1];

/// The ground, with pits where it is void.
fn pitted() -> Vec<f32> {
    let mut heights = metres();
    VOIDS.iter().for_each(|&it| heights[it] = 0.0);
    heights
}

#[track_caller]
fn assert_filled(found: Vec<f32>, unit: f32, case: impl std::fmt::Debug) {
    for (index, (found, expected)) in found.into_iter().zip(metres()).enumerate() {
        let allowed = if VOIDS.contains(&index) { 3.0 } else { 0.04 };
        assert!(
            (found * unit - expected).abs() < allowed,
            "{case:?}: {found} at {index}"
        );
    }
}

#[test]
fn an_internal_mask_marks_voids_also_among_overviews() {
    let kind = |page: Page, kind| page.with(NEW_SUBFILE_TYPE, Field::Longs(vec![kind]));
    for (layout, bits) in layouts().flat_map(|it| [(it, 1), (it, 8)]) {
        let page = survey(Format::Signed, 16, &pitted()).with_layout(layout);
        let overview = kind(Page::new(4, Format::Signed, 16, vec![0; 12]), 1);
        let overview_mask = kind(mask(bits, &[]), 5);
        let mask = mask(bits, &VOIDS)
            .with_layout(layout)
            .with_method(Method::Deflate);
        assert_filled(read(file(&[&page, &mask, &overview])), 1.0, layout);
        assert_filled(
            read(file(&[&page, &overview, &overview_mask, &mask])),
            1.0,
            layout,
        );
    }
}

#[test]
fn a_mask_and_an_alpha_band_both_count() {
    let page = survey(Format::Float, 32, &pitted()).with_alpha(&VOIDS[..2], 1.0);
    assert_filled(read(file(&[&page, &mask(1, &VOIDS[2..])])), 1.0, ());
}

#[test]
fn a_lost_mask_is_warned_of() {
    let page = survey(Format::Float, 32, &pitted());
    let whole = file(&[&page, &mask(1, &VOIDS)]);
    let warnings = load("a.tif", &whole[..whole.len() - 20]).unwrap().warnings;
    assert!(
        warnings
            .iter()
            .any(|it| it.contains("mask of its voids may be lost"))
    );
}

#[test]
fn alpha_of_zero_marks_voids_in_every_type() {
    for (format, bits) in TYPES.into_iter().chain([(Format::Unsigned, 12)]) {
        for layout in layouts().step_by(3) {
            let page = survey(format, bits, &pitted()).with_layout(layout);
            let file = page.with_alpha(&VOIDS, 1.0).file();
            assert_filled(read(file), 1.0, (format, bits, layout));
        }
    }
}

#[test]
fn a_second_band_that_is_not_alpha_hides_nothing() {
    let page = survey(Format::Float, 32, &pitted()).with_alpha(&VOIDS, 1.0);
    assert_eq!(read(page.with_short(EXTRA_SAMPLES, 0).file()), pitted());
}

#[test]
fn transparent_colours_are_voids_with_and_without_an_encoding() {
    for (method, planar) in [
        (Method::Zstd, true),
        (Method::Lerc, false),
        (Method::WebP, false),
    ] {
        let grey = picture(Format::Unsigned, 8, &pitted());
        let red = grey.with_band(|_| 0.0).with_band(|_| 0.0);
        for (page, encoding, unit) in [
            (red, Encoding::Grey, 255.0),
            (terrarium(&pitted()), Encoding::Terrarium, 1.0),
        ] {
            let mut page = page.with_alpha(&VOIDS, 255.0).with_method(method);
            page.layout.planar = planar;
            assert_filled(read_as(page.file(), encoding), unit, method);
        }
    }
}

#[test]
fn a_picture_that_is_transparent_all_over_has_no_voids() {
    let all: Vec<usize> = (0..WIDTH * HEIGHT).collect();
    let page = picture(Format::Unsigned, 8, &metres());
    assert_eq!(
        read(page.clone().with_alpha(&all, 255.0).file()),
        read(page.file())
    );
}

#[test]
fn a_colour_is_void_if_all_of_it_is_no_data() {
    // Blue is zero everywhere.
    let mut page = terrarium(&pitted()).with_no_data("0");
    VOIDS.iter().for_each(|it| page.samples[it * 3] = 0);
    assert_filled(read_as(page.file(), Encoding::Terrarium), 1.0, ());

    let page = picture(Format::Unsigned, 8, &pitted()).with_palette(|it| [it; 3]);
    assert_filled(read(page.with_no_data("0").file()), 255.0, ());
}

#[test]
fn lercs_mask_marks_voids() {
    for (&(format, bits), layout) in TYPES[..8].iter().zip(layouts().step_by(2)) {
        let mut page = survey(format, bits, &pitted()).with_layout(layout);
        (page.method, page.invalid) = (Method::Lerc, VOIDS.into());
        assert_filled(read(page.file()), 1.0, (format, bits));
    }
}

#[test]
fn lercs_mask_may_stand_for_the_alpha_band() {
    let mut page = terrarium(&pitted())
        .with_short(277, 4)
        .with_short(258, 8)
        .with_short(EXTRA_SAMPLES, 2);
    (page.method, page.invalid) = (Method::Lerc, VOIDS.into());
    assert_filled(read_as(page.file(), Encoding::Terrarium), 1.0, ());
}

#[test]
fn no_data_works_in_every_type() {
    for (format, bits, mark) in [
        (Format::Unsigned, 7, "127"),
        (Format::Unsigned, 8, "255"),
        (Format::Unsigned, 12, "4095"),
        (Format::Unsigned, 16, "65535"),
        (Format::Unsigned, 32, "4294967295"),
        (Format::Unsigned, 64, "18446744073709551615"),
        (Format::Signed, 8, "-128"),
        (Format::Signed, 16, "-9999"),
        (Format::Signed, 32, "-2147483647"),
        (Format::Signed, 64, "-9223372036854775808"),
        (Format::Float, 16, "-9999"),
        (Format::Float, 32, "-32767.1"),
        (Format::Float, 64, "-32767.1"),
        (Format::Float, 64, "nan"),
        (Format::Float, 64, "-1.7976931348623157e+308"),
    ] {
        let mut page = picture(format, bits, &metres()).with_no_data(mark);
        let void = bits_of(mark.parse().unwrap(), format, bits);
        VOIDS.iter().for_each(|&it| page.samples[it] = void);
        if format == Format::Unsigned && bits < 64 {
            assert_filled(read(page.file()), mark.parse().unwrap(), (bits, mark));
        }
        assert_filled(read(page.placed().file()), 1.0, (format, bits, mark));
    }
}

#[test]
fn no_data_does_not_hide_heights_that_round_to_it() {
    let page = survey(Format::Float, 64, &pitted()).with_no_data("2.2250738585072014e-308");
    assert_eq!(read(page.file()), pitted());
    // White is 1 too, but not the level 1.
    for bits in [4, 12, 20] {
        let page = Page::new(3, Format::Unsigned, bits, vec![0, (1 << bits) - 1, 1]);
        assert_eq!(read(page.with_no_data("1").file()), [0.0, 1.0, 1.0]);
    }
}

#[test]
fn tiles_that_were_left_out_are_no_data_or_zero() {
    let is_left_out = |index: usize| index % WIDTH >= 32 && index / WIDTH < 16;
    for (format, bits) in TYPES {
        let mut page = survey(format, bits, &[50.0; WIDTH * HEIGHT]).with_layout(Layout {
            tile_side: Some(16),
            ..Layout::default()
        });
        page.left_out = vec![2];
        let zeros = (0..WIDTH * HEIGHT).map(|it| if is_left_out(it) { 0.0 } else { 50.0 });
        assert_eq!(read(page.file()), zeros.collect::<Vec<_>>());
        let transparent = page.clone().with_alpha(&[], 1.0);
        for page in [page.with_no_data("7"), transparent] {
            assert_eq!(read(page.file()), [50.0; WIDTH * HEIGHT]);
        }
    }
}

use terrain_formats::Encoding;

use crate::ground::*;
use crate::support::load;
use crate::writer::{Format, Method};

#[test]
fn encoded_colours_give_metres_with_every_method() {
    let heights: Vec<f32> = metres().iter().map(|it| it + 0.25).collect();
    for layout in layouts().step_by(3) {
        for method in [Method::Zstd, Method::Lerc, Method::WebP] {
            let mut page = terrarium(&heights).with_layout(layout).with_method(method);
            page.layout.planar &= method != Method::WebP;
            let as_bands = page.clone().with_short(PHOTOMETRIC, 1);
            for page in [page.clone(), page.with_alpha(&[], 255.0), as_bands] {
                let found = read_as(page.file(), Encoding::Terrarium);
                assert_eq!(found, heights, "{method:?} {layout:?}");
            }
        }
    }
}

#[test]
fn the_colours_of_voids_do_not_silence_the_warning_of_an_encoding() {
    let mut page = terrarium(&metres()).with_alpha(&[40], 255.0);
    page.samples[40 * 4] = 0;
    assert!(load("a.tif", page.file()).unwrap().warnings[0].contains("terrarium"));
}

#[test]
fn a_palette_is_ignored_in_a_survey_and_is_the_colour_of_a_picture() {
    for bits in [7, 8] {
        let page = picture(Format::Unsigned, bits, &metres());
        let reds: Vec<f32> = metres().iter().map(|it| (255.0 - it) / 255.0).collect();
        let ramp = page.clone().with_palette(|index| [255 - index, 9, 9]);
        assert_eq!(read(ramp.file()), reds);
        assert_eq!(read(ramp.placed().file()), metres());

        let encoded = page.with_palette(|index| [128, index, 128]).placed();
        let heights: Vec<f32> = metres().iter().map(|it| it + 0.5).collect();
        assert_eq!(read_as(encoded.file(), Encoding::Terrarium), heights);
    }
}

#[test]
fn a_mask_in_a_file_of_its_own_is_a_plain_picture() {
    for bits in [1, 8] {
        let shares = read(mask(bits, &[3, 40]).file());
        let hidden = (0..shares.len()).filter(|&it| shares[it] == 0.0);
        assert_eq!(hidden.collect::<Vec<_>>(), [3, 40]);
    }
}

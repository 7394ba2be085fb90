//! Compressed ground textures, as a decoder that is not ours reads them.

use std::array::from_fn;

use proptest::prelude::*;
use terrain_core::ground::textures::bc3::{Content, compress};
use terrain_core::ground::textures::{BUILT_IN_SIDE, BuiltIn, Compression, Packed};

use crate::scenery::seeded;

type Block = [[u8; 4]; 16];

fn decoded(bytes: &[u8]) -> Block {
    let mut block = [[0; 4]; 16];
    bcdec_rs::bc3(bytes, block.as_flattened_mut(), 16);
    block
}

fn round_trip(block: &Block, content: Content) -> Block {
    decoded(&compress(4, block, content))
}

fn worst_errors(one: &Block, other: &Block) -> [u8; 4] {
    let errors =
        |channel: usize| (0..16).map(move |it| one[it][channel].abs_diff(other[it][channel]));
    from_fn(|channel| errors(channel).max().unwrap())
}

fn span(block: &Block, channel: usize) -> u8 {
    let values = || block.iter().map(|it| it[channel]);
    values().max().unwrap() - values().min().unwrap()
}

fn content() -> impl Strategy<Value = Content> {
    prop_oneof![Just(Content::Albedo), Just(Content::Surface)]
}

/// The root mean square error of each channel of a built-in texture.
fn errors(pixels: &[[u8; 4]], content: Content) -> [f64; 4] {
    let (side, mut sums) = (BUILT_IN_SIDE, [0.0; 4]);
    for (index, bytes) in compress(side, pixels, content).chunks(16).enumerate() {
        let corner = 4 * (index / (side / 4) * side + index % (side / 4));
        for (at, shown) in decoded(bytes).into_iter().enumerate() {
            let given = pixels[corner + at / 4 * side + at % 4];
            sums = from_fn(|it| sums[it] + f64::from(shown[it].abs_diff(given[it])).powi(2));
        }
    }
    sums.map(|sum| (sum / pixels.len() as f64).sqrt())
}

#[test]
fn built_in_textures_keep_their_colours_and_normals() {
    // Snow is smooth, with glints of roughness that must not take its normals' precision.
    for (kind, color, normal) in [(BuiltIn::Snow, 2.0, 1.0), (BuiltIn::Rock, 4.0, 4.5)] {
        let Packed { albedo, surface } = kind.generate();
        let [r, g, b, _] = errors(&albedo.pixels, Content::Albedo);
        assert!(r.max(g).max(b) < color, "{kind:?}: {r} {g} {b}");
        let [_, y, _, x] = errors(&surface.pixels, Content::Surface);
        // Green has three steps where alpha has seven, and coarser ends.
        assert!(x < normal && y < 3.0 * x, "{kind:?}: {x} {y}");
    }
}

#[test]
fn auto_compresses_built_in_textures_on_a_gpu_and_spares_pixel_art_and_software() {
    let cases = [(BUILT_IN_SIDE, false), (128, false), (2048, true)];
    let choices = |mode: Compression| cases.map(|(side, software)| mode.applies(side, software));
    assert_eq!(choices(Compression::Auto), [true, false, false]);
    assert_eq!(choices(Compression::Always), [true; 3]);
    assert_eq!(choices(Compression::Never), [false; 3]);
}

proptest! {
    #![proptest_config(seeded(512))]

    #[test]
    fn each_mipmap_keeps_its_plain_colour(colors: [[u8; 4]; 5], content in content()) {
        let sides = [16, 8, 4, 2, 1_usize];
        let pixels = (0..5).flat_map(|it| vec![colors[it]; sides[it].pow(2)]);
        let bytes = compress(16, &Vec::from_iter(pixels), content);
        let expected = (0..5).flat_map(|it| vec![colors[it]; sides[it].div_ceil(4).pow(2)]);
        prop_assert_eq!(bytes.len(), 16 * expected.clone().count());
        for (bytes, color) in bytes.chunks(16).zip(expected) {
            let [r, g, b, a] = worst_errors(&decoded(bytes), &[color; 16]);
            prop_assert!(r <= 2 && g <= 1 && b <= 2 && a == 0, "{:?}", [r, g, b, a]);
        }
    }

    #[test]
    fn a_flat_normal_stays_flat_whatever_the_roughness_and_occlusion(others: [(u8, u8); 16]) {
        let [_, y, _, x] = Packed::plain(1).surface.pixels[0];
        let block = others.map(|(roughness, occlusion)| [roughness, y, occlusion, x]);
        let errors = worst_errors(&block, &round_trip(&block, Content::Surface));
        prop_assert_eq!((errors[1], errors[3]), (0, 0));
    }

    #[test]
    fn mixes_of_two_colours_stay_near_their_places(ends: [[u8; 4]; 2], mixes: [u8; 16]) {
        let [from, to] = ends.map(|end| end.map(f32::from));
        let mixed = |mix: u8| from_fn(|it| (from[it] + (to[it] - from[it]) * f32::from(mix) / 255.0) as u8);
        let block = mixes.map(mixed);
        let errors = worst_errors(&block, &round_trip(&block, Content::Albedo));
        for channel in 0..3 {
            // Least squares may move the ends inward, and they are rounded to five bits.
            prop_assert!(errors[channel] <= span(&block, channel) / 5 + 8, "{errors:?}");
        }
    }

    #[test]
    fn any_block_keeps_its_alpha_and_its_mean_colour(
        (noise, darkest, contrast) in (any::<Block>(), any::<[u8; 4]>(), 0..8_u32),
        content in content(),
    ) {
        let block = noise.map(|pixel| from_fn(|it| darkest[it].min(255 - (u8::MAX >> contrast)) + (pixel[it] >> contrast)));
        let shown = round_trip(&block, content);
        prop_assert!(worst_errors(&block, &shown)[3] <= span(&block, 3) / 14 + 1);
        for channel in 0..3 {
            let mean = |block: &Block| block.iter().map(|it| f32::from(it[channel])).sum::<f32>() / 16.0;
            // Half a step of five bits, or a whole one where black and white cut both ends off.
            let most = if contrast == 0 { 8.3 } else { 4.2 };
            prop_assert!((mean(&block) - mean(&shown)).abs() <= most, "{shown:?}");
        }
    }
}

use half::f16;
use terrain_formats::{Encoding, Options};

use crate::support::*;

#[test]
fn the_wrong_byte_order_is_noticed_and_the_right_one_is_not() {
    let ground = hills(65, 65);
    // An island in a wide sea, whose level floor is smooth in either order.
    let island: Vec<f32> = ground.iter().map(|it| (it - 0.75).max(0.0)).collect();
    for ground in [ground, island] {
        let words: Vec<u8> = ground
            .iter()
            .flat_map(|it| ((it * 65535.0) as u16).to_be_bytes())
            .collect();
        let floats: Vec<u8> = ground.iter().flat_map(|it| it.to_be_bytes()).collect();
        for (name, bytes) in [("a.r16", words), ("a.r32", floats)] {
            let warnings = load(name, &bytes).unwrap().warnings;
            assert!(
                warnings[0].contains("Set the big_endian option to true"),
                "{name}"
            );
            let right = load_with(
                name,
                &bytes,
                Options {
                    big_endian: true,
                    ..Options::default()
                },
            );
            assert!(right.unwrap().warnings.is_empty(), "{name}");
        }
    }
}

#[test]
fn whole_metres_in_the_wrong_byte_order_are_noticed() {
    let metres = hills(65, 65).into_iter().map(|it| (it * 900.0).round());
    let bytes: Vec<u8> = metres.flat_map(f32::to_be_bytes).collect();
    assert!(load("a.r32", bytes).unwrap().warnings[0].contains("big_endian"));
}

#[test]
fn half_floats_read_as_integers_are_noticed() {
    let ground = hills(65, 65)
        .into_iter()
        .map(|it| f16::from_f32((it * 1.2).min(1.0)));
    let bytes: Vec<u8> = ground.flat_map(f16::to_le_bytes).collect();
    assert!(load("a.raw", bytes).unwrap().warnings[0].contains("\"f16\""));
}

#[test]
fn encoded_elevation_is_noticed_and_plain_pictures_are_not() {
    let ground = hills(65, 65);
    let picture = |code: fn(f32) -> u32| rgb_png(65, ground.iter().map(|&it| code(it)));
    let terrarium = picture(|it| ((it * 1500.0 + 32768.0) * 256.0) as u32);
    assert!(load("a.png", &terrarium).unwrap().warnings[0].contains("\"terrarium\""));
    let mapbox = picture(|it| (it * 4000.0 + 10000.0) as u32 * 10);
    assert!(load("a.png", mapbox).unwrap().warnings[0].contains("\"terrain_rgb\""));

    let grey = Options {
        encoding: Encoding::Grey,
        ..Options::default()
    };
    assert!(
        load_with("a.png", terrarium, grey)
            .unwrap()
            .warnings
            .is_empty()
    );
    let mid_greys = picture(|it| (100.0 + it * 50.0) as u32 * 0x01_01_01);
    let tinted =
        picture(|it| ((100.0 + it * 50.0) as u32) << 16 | ((255.0 - it * 250.0) as u32) << 8);
    for plain in [mid_greys, tinted, picture(|_| 0)] {
        assert!(load("a.png", plain).unwrap().warnings.is_empty());
    }
}

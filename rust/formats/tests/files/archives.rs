use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

use crate::sidecars::ESRI;
use crate::support::*;

pub fn zipped(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        archive
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

pub fn gzipped(mut bytes: impl Read) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    io::copy(&mut bytes, &mut encoder).unwrap();
    encoder.finish().unwrap()
}

fn tile() -> Vec<u8> {
    let metres = hills(33, 33).into_iter().map(|it| (it * 2000.0) as i16);
    metres.flat_map(i16::to_be_bytes).collect()
}

#[test]
fn an_archive_gives_the_same_map_as_its_grid() {
    let tile = tile();
    let plain = load("N59E010.hgt", &tile).unwrap();
    let with_clutter = zipped(&[
        ("__MACOSX/srtm/._N59E010.hgt", b"fork"),
        ("srtm/preview.png", b"picture"),
        ("srtm/N59E010.hgt", &tile),
        ("srtm/N59E010.num", b"counts"),
    ]);
    let (first, rest) = tile.split_at(700);
    for (name, bytes) in [
        ("N59E010.SRTMGL1.hgt.zip", zipped(&[("N59E010.hgt", &tile)])),
        ("download.ZIP", with_clutter),
        ("N59E010.hgt.gz", gzipped(&tile[..])),
        ("N59E010.hgt.gz", [gzipped(first), gzipped(rest)].concat()),
    ] {
        let map = load(name, bytes).unwrap();
        assert_eq!(map.raster, plain.raster, "{name}");
        assert_eq!((map.pixel_size, map.place), (plain.pixel_size, plain.place));
    }
}

#[test]
fn sidecars_are_found_in_a_zip_and_beside_a_gzip() {
    let archive = zipped(&[("dem/A.HDR", ESRI.as_bytes()), ("dem/a.bil", &[1; 12])]);
    assert_eq!(
        load("a.zip", archive).unwrap().pixel_size,
        Some([10.0, 20.0])
    );
    let files = [
        ("a.bil.gz", &gzipped(&[1; 12][..])[..]),
        ("a.hdr", ESRI.as_bytes()),
    ];
    assert_eq!(load_first(&files).unwrap().pixel_size, Some([10.0, 20.0]));
    assert_eq!(
        terrain_formats::sources(&memory(&files), "a.bil.gz"),
        ["a.bil.gz", "a.hdr"]
    );
}

#[test]
fn a_sidecar_may_be_gzipped_too() {
    let [grid, header] = [&[1; 12], ESRI.as_bytes()].map(gzipped);
    let map = load_first(&[("a.bil.gz", &grid), ("a.hdr.gz", &header)]);
    assert_eq!(map.unwrap().pixel_size, Some([10.0, 20.0]));
}

#[test]
fn what_is_wrong_with_an_archive_is_named() {
    let tile = tile();
    let (zip, gzip) = (zipped(&[("N59E010.hgt", &tile)]), gzipped(&tile[..]));
    let spoilt = |mut bytes: Vec<u8>| {
        bytes[500] ^= 1;
        bytes
    };
    for (name, bytes, cause) in [
        (
            "a.zip",
            zipped(&[("notes.txt", b"1")]),
            "can be read, only notes.txt",
        ),
        ("a.zip", zipped(&[("a.zip", &zip)]), "no height file"),
        (
            "a.zip",
            zipped(&[("a.img", b""), ("b.png", b"")]),
            "only a.img, b.png",
        ),
        (
            "a.zip",
            zipped(&[("a.txt", b""), ("b.png", b"")]),
            "b.png in it",
        ),
        (
            "a.zip",
            zipped(&[("a.asc", b""), ("b.tif", b"")]),
            "2 height files (a.asc, b.tif)",
        ),
        (
            "a.zip",
            zipped(&[("a.asc", b"")]),
            "a.asc in it: the file is empty",
        ),
        ("a.zip", zip[..900].into(), "cut short"),
        ("a.zip", spoilt(zip.clone()), "damaged"),
        ("a.hgt.gz", gzip[..900].into(), "cut short"),
        ("a.hgt.gz", spoilt(gzip.clone()), "damaged"),
        ("a.tar.gz", gzip.clone(), "which kind of height file"),
    ] {
        assert_refused(load(name, bytes), cause);
    }
}

#[test]
fn archives_past_the_limit_are_refused() {
    let mebibyte = gzipped(io::repeat(0).take(1 << 20));
    assert_refused(load("a.hgt.gz", mebibyte.repeat(513)), "limit of 512 MiB");

    // The size is in each member's header, and again in the directory.
    let honest = zipped(&[("a.hgt", &[0; 0x1234])]);
    let declaring = |size: u32| {
        let mut bytes = honest.clone();
        while let Some(at) = bytes.windows(4).position(|it| it == [0x34, 0x12, 0, 0]) {
            bytes[at..][..4].copy_from_slice(&size.to_le_bytes());
        }
        bytes
    };
    assert_refused(load("a.zip", declaring(3 << 30)), "limit of 512 MiB");
    assert_refused(load("a.zip", declaring(8)), "damaged");
}

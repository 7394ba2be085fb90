use std::alloc::{GlobalAlloc, Layout as Block, System};
use std::cell::Cell;
use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;
use terrain_formats::{Error, Loaded, Result};

use crate::ground::*;
use crate::support::{assert_refused, hills, load, seeded};
use crate::writer::{Field, Format, Method, Page, file};

thread_local! {
    static LARGEST_REQUEST: Cell<usize> = const { Cell::new(0) };
}

struct Watching;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Watching {
    unsafe fn alloc(&self, block: Block) -> *mut u8 {
        LARGEST_REQUEST.set(LARGEST_REQUEST.get().max(block.size()));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(block) }
    }

    unsafe fn alloc_zeroed(&self, block: Block) -> *mut u8 {
        LARGEST_REQUEST.set(LARGEST_REQUEST.get().max(block.size()));
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc_zeroed(block) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, block: Block) {
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, block) }
    }
}

#[global_allocator]
static ALLOCATOR: Watching = Watching;

/// The outcome, and the largest block of memory that was asked for on the way.
fn watched_load(bytes: &[u8]) -> (Result<Loaded>, usize) {
    LARGEST_REQUEST.set(0);
    (load("a.tif", bytes), LARGEST_REQUEST.get())
}

#[track_caller]
fn assert_refused_cheaply(page: Page, cause: &str) {
    let (loaded, largest) = watched_load(&page.file());
    assert_refused(loaded, cause);
    assert!(largest < 1 << 20, "{largest} bytes were asked for");
}

fn one_tile(method: Method) -> Page {
    let mut page = terrarium(&metres()).with_method(method);
    page.layout.tile_side = Some(48);
    page
}

fn with_size(page: Page, tags: [u16; 2], side: u32) -> Page {
    let side = || Field::Longs(vec![side]);
    page.with(tags[0], side()).with(tags[1], side())
}

const PICTURE_SIZE: [u16; 2] = [256, 257];
const TILE_SIZE: [u16; 2] = [322, 323];

#[test]
fn other_compressions_are_refused_by_name_with_the_remedy() {
    for (code, name) in [
        (3, "CCITT Group 3 fax"),
        (4, "CCITT Group 4 fax"),
        (7, "has JPEG compression"),
        (34712, "JPEG 2000"),
        (50002, "JPEG XL"),
        (52546, "JPEG XL"),
        (60000, "a private kind (number 60000) of compression"),
    ] {
        let page = terrarium(&metres()).with_short(259, code);
        let file = page.with_short(PHOTOMETRIC, 6).file();
        assert_refused(load("a.tif", &file), name);
        assert_refused(load("a.tif", file), "gdal_translate -co COMPRESS=DEFLATE");
    }
}

#[test]
fn lossy_webp_is_refused_by_name() {
    let mut bytes = one_tile(Method::WebP).file();
    let start = bytes.windows(4).position(|it| it == b"VP8L").unwrap();
    bytes[start + 3] = b' ';
    let key_frame = [0x10, 0, 0, 0x9d, 0x01, 0x2a, 48, 0, 48, 0];
    bytes[start + 8..][..10].copy_from_slice(&key_frame);
    assert_refused(load("a.tif", bytes), "lossy WebP");
}

#[test]
fn samples_that_cannot_be_heights_are_refused_by_name() {
    let page = || survey(Format::Signed, 32, &metres());
    assert_refused_cheaply(page().with_short(339, 5), "32-bit complex samples");
    assert_refused_cheaply(page().with_short(258, 12), "12-bit signed samples");
    assert_refused_cheaply(page().with_short(PHOTOMETRIC, 5), "CMYK");
    assert_refused_cheaply(page().with_short(317, 3), "predictor 3 does not apply");
}

#[test]
fn a_tile_that_claims_to_be_huge_is_not_allocated() {
    for method in STREAMS.into_iter().chain([Method::Lerc, Method::WebP]) {
        for side in [16_384, u32::MAX] {
            let page = with_size(one_tile(method), TILE_SIZE, side);
            assert_refused_cheaply(page, "oversized strips or tiles");
        }
        let bands = one_tile(method).with_short(258, 64).with_short(277, 65535);
        assert_refused_cheaply(bands, "oversized strips or tiles");
    }
    for method in [Method::Lerc, Method::WebP] {
        let page = with_size(one_tile(method), TILE_SIZE, 4096);
        assert_refused_cheaply(page, "not of the size that it declares");
    }
}

#[test]
fn a_picture_that_its_bytes_cannot_hold_is_not_allocated() {
    for method in STREAMS.into_iter().chain([Method::None, Method::PackBits]) {
        let page = with_size(one_tile(method), TILE_SIZE, 20_000);
        assert_refused_cheaply(with_size(page, PICTURE_SIZE, 20_000), "cut short");
    }
}

#[test]
fn a_picture_with_no_data_at_all_is_not_allocated() {
    let mut page = with_size(one_tile(Method::Zstd), TILE_SIZE, 20_000).with_no_data("9");
    page.left_out = vec![0];
    assert_refused_cheaply(with_size(page, PICTURE_SIZE, 20_000), "holds no heights");
}

#[test]
fn a_wrong_deflate_checksum_is_noticed() {
    let mut bytes = one_tile(Method::Deflate).file();
    // The tile ends where the bits of each sample are listed.
    let end = bytes.windows(6).position(|it| it == [8, 0, 8, 0, 8, 0]);
    bytes[end.unwrap() - 1] ^= 1;
    assert_refused(load("a.tif", bytes), "its Deflate data does not decode");
}

#[test]
fn damage_is_found_on_whichever_thread_meets_it() {
    let samples = hills(1100, 900).into_iter().map(|it| it.to_bits().into());
    let whole = Page::new(1100, Format::Float, 32, samples.collect()).file();
    let frames = (0..whole.len()).filter(|&it| whole[it..].starts_with(b"\x28\xb5\x2f\xfd"));
    let frames: Vec<usize> = frames.collect();
    assert_eq!(frames.len(), 180);
    for start in frames.into_iter().step_by(25) {
        let mut bytes = whole.clone();
        bytes[start] = 0;
        assert_refused(load("a.tif", bytes), "its ZSTD data does not decode");
    }
}

#[test]
fn directories_that_form_a_ring_do_not_hang() {
    let overview = survey(Format::Float, 32, &metres());
    let mut bytes = file(&[&overview, &overview]);
    let (first, end) = (bytes[4..8].to_vec(), bytes.len() - 4);
    bytes[end..].copy_from_slice(&first);
    assert_eq!(read(bytes), metres());
}

static FILES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let rough: Vec<f32> = hills(WIDTH, HEIGHT).iter().map(|it| it * 100.0).collect();
    let floats = survey(Format::Float, 32, &rough);
    let mut pages = vec![
        survey(Format::Unsigned, 12, &rough).with_method(Method::PackBits),
        picture(Format::Unsigned, 24, &rough).with_no_data("0"),
        survey(Format::Unsigned, 24, &rough).with_short(339, Format::Float as u16),
        picture(Format::Unsigned, 7, &rough).with_palette(|it| [it; 3]),
        survey(Format::Float, 64, &rough).with_alpha(&[5], 1.0),
    ];
    for (method, predictor) in STREAMS.into_iter().zip([1, 2, 3, 3]) {
        pages.push(Page {
            method,
            predictor,
            ..floats.clone()
        });
    }
    let lerc_types = [
        floats.clone(),
        survey(Format::Signed, 16, &rough),
        terrarium(&rough),
    ];
    for (page, after_lerc) in lerc_types.into_iter().zip(AFTER_LERC) {
        let (method, invalid) = (Method::Lerc, vec![3, 90]);
        let page = Page {
            method,
            invalid,
            ..page
        };
        pages.extend([page.clone(), Page { after_lerc, ..page }]);
    }
    let pages = pages.into_iter().zip(layouts().step_by(2).cycle());
    let mut files: Vec<_> = pages
        .map(|(page, to)| page.with_layout(to).file())
        .collect();
    files.push(one_tile(Method::WebP).with_alpha(&[5], 255.0).file());
    files.push(one_tile(Method::Lerc).file());
    files.push(floats.clone().with_layout(layouts().last().unwrap()).file());
    files.push(file(&[&floats, &mask(1, &[5])]));
    files
});

/// LERC would refuse every change by its checksum, and its decoder would go untried.
fn mend_lerc_checksums(bytes: &mut [u8]) {
    for start in 0..bytes.len().saturating_sub(38) {
        if bytes[start..].starts_with(b"Lerc2 ") {
            let length = u32::from_le_bytes(*bytes[start + 34..].first_chunk().unwrap());
            if let Some(body) = bytes.get(start + 14..start + length as usize) {
                let checksum = lerc::checksum::fletcher32(body);
                bytes[start + 10..][..4].copy_from_slice(&checksum.to_le_bytes());
            }
        }
    }
}

#[test]
fn the_files_to_mutate_are_sound() {
    for bytes in FILES.iter() {
        load("a.tif", bytes).unwrap();
    }
    let mut bytes = one_tile(Method::Lerc).file();
    bytes[8 + 10] ^= 1;
    assert_refused(load("a.tif", &bytes), "its LERC data does not decode");
    mend_lerc_checksums(&mut bytes);
    load("a.tif", bytes).unwrap();
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn mutated_files_never_panic_or_ask_for_much(
        changes in prop::collection::vec((any::<Index>(), any::<u8>()), 1..4),
        cut in prop::option::weighted(0.05, any::<Index>()),
        part in 0..3,
        mend: bool,
    ) {
        for (number, bytes) in FILES.iter().enumerate() {
            let mut bytes = bytes.clone();
            let length = bytes.len();
            for (place, byte) in &changes {
                // The first chunk's header, the tags, or anywhere.
                let place = match part {
                    0 => place.index(length.min(120)),
                    1 => length - 1 - place.index(length.min(350)),
                    _ => place.index(length),
                };
                bytes[place] = *byte;
            }
            if mend {
                mend_lerc_checksums(&mut bytes);
            }
            bytes.truncate(cut.map_or(length, |cut| cut.index(length)));
            let (loaded, largest) = watched_load(&bytes);
            prop_assert!(!matches!(loaded, Err(Error::DecoderPanicked)), "file {number}");
            // The `tiff` crate reserves up to this for a tag of the first directory.
            prop_assert!(largest <= 256 << 20, "file {number} asked for {largest} bytes");
        }
    }
}

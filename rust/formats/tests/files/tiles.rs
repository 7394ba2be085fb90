use terrain_formats::{Options, load as load_from};

use crate::support::*;

/// Three columns and two rows of tiles of side 9, cut from one map that is returned too.
fn cut(overlap: usize, name: impl Fn(usize, usize) -> String) -> (Memory, Vec<f32>) {
    let step = 9 - overlap;
    let width = 3 * step + overlap;
    let ground = hills(width, 2 * step + overlap);
    let tile = |index: usize| {
        let (x, y) = (index % 3, index / 3);
        let sample = |it: usize| ground[(y * step + it / 9) * width + x * step + it % 9];
        (
            name(x, y),
            (0..81).map(sample).flat_map(f32::to_le_bytes).collect(),
        )
    };
    (Memory((0..6).map(tile).collect()), ground)
}

#[test]
fn a_set_joins_whether_or_not_edges_are_shared_and_whichever_way_y_runs() {
    for overlap in [0, 1] {
        for ((files, ground), first) in [
            (
                cut(overlap, |x, y| format!("land_x{x}_y{y}.r32")),
                "land_x0_y0.r32",
            ),
            (
                cut(overlap, |x, y| format!("land_x{x}_y{}.r32", 1 - y)),
                "land_x0_y0.r32",
            ),
            (
                cut(overlap, |x, y| format!("a_b_Y0{y}_X0{x}.R32")),
                "a_b_Y00_X00.R32",
            ),
        ] {
            let map = load_from(&files, first, &Options::default()).unwrap();
            assert_eq!(values(&map.raster), ground, "{first}, overlap {overlap}");
        }
    }
}

#[test]
fn georeferenced_tiles_of_unequal_size_join_by_their_coordinates() {
    let tile = |[west, south]: [i32; 2], columns: usize, no_data: i32, rows: &[&str]| {
        let (count, rows) = (rows.len(), rows.join("\n"));
        format!(
            "ncols {columns}\nnrows {count}\nxllcorner {west}\nyllcorner {south}\ncellsize 10\n\
             nodata_value {no_data}\n{rows}\n"
        )
    };
    let map = load_first(&[
        ("a_x0_y0.asc", tile([1000, 500], 2, -1, &["1 2"]).as_bytes()),
        ("a_x1_y0.asc", tile([1020, 500], 1, -1, &["3"]).as_bytes()),
        (
            "a_x0_y1.asc",
            tile([1000, 510], 2, -1, &["4 5", "4 5"]).as_bytes(),
        ),
        (
            "a_x1_y1.asc",
            tile([1020, 510], 1, -7, &["-7", "5"]).as_bytes(),
        ),
    ]);
    let map = map.unwrap();
    assert_eq!(
        values(&map.raster),
        [4.0, 5.0, 5.0, 4.0, 5.0, 5.0, 1.0, 2.0, 3.0]
    );
    assert_eq!(map.place.unwrap().origin(), [1005.0, 525.0].into());
}

#[test]
fn a_void_in_an_overlap_gives_way_to_the_other_tile() {
    let tile = |west, row| format!("ncols 3\nnrows 1\nxllcorner {west}\ncellsize 10\n{row}\n");
    let (west, east) = (tile(1000, "1 2 90"), tile(1020, "-9999 4 -9999"));
    let map = load_first(&[
        ("a_x0_y0.asc", west.as_bytes()),
        ("a_x1_y0.asc", east.as_bytes()),
    ])
    .unwrap();
    assert_eq!(values(&map.raster), [1.0, 2.0, 90.0, 4.0, 4.0]);
    assert_eq!(map.voids.runs(), [[4, 5]]);
}

#[test]
fn other_tiles_and_single_tile_load_alone() {
    let (files, _) = cut(0, |x, y| format!("land_x{x}_y{y}.r32"));
    for (name, single_tile) in [("land_x1_y0.r32", false), ("land_x0_y0.r32", true)] {
        let map = load_from(
            &files,
            name,
            &Options {
                single_tile,
                ..Options::default()
            },
        );
        assert_eq!(map.unwrap().raster.width(), 9);
    }
}

#[test]
fn a_faulty_tile_is_named() {
    let (mut files, _) = cut(0, |x, y| format!("land_x{x}_y{y}.r32"));
    let load = |files: &Memory| load_from(files, "land_x0_y0.r32", &Options::default());
    files.0[4].1.truncate(64);
    assert_refused(load(&files), "tile land_x1_y1.r32 differs");
    files.0[4].1.clear();
    assert_refused(load(&files), "tile land_x1_y1.r32: the file is empty");
    files.0.remove(4);
    assert_refused(load(&files), "tile _x1_y1 of its set of 3 x 2 is missing");
}

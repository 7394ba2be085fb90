use crate::support::*;

const HEIGHTS: [f32; 6] = [785.5, -12.25, 1003.0, 4.5, 0.0, 66.75];

type Change = (&'static str, fn(&str) -> String);

const HABITS: [Change; 15] = [
    ("CRLF", |text| text.replace('\n', "\r\n")),
    ("CR", |text| text.replace('\n', "\r")),
    ("tabs", |text| text.replace(' ', "\t")),
    ("aligned columns", |text| {
        text.replace(' ', "    ").replace('\n', " \n  ")
    }),
    ("upper case", str::to_uppercase),
    ("blank lines", |text| {
        format!("\n{}", text.replace('\n', "\n\n"))
    }),
    ("no last line end", |text| text.trim_end().into()),
    ("byte order mark", |text| format!("\u{feff}{text}")),
    ("title", |text| {
        format!("Höhen, survey of 2024\n# checked\n{text}")
    }),
    ("commas", |text| text.replace(' ', ",")),
    ("commas and spaces", |text| text.replace(' ', ", ")),
    ("padded rows", |text| {
        text.replace(' ', ",").replace('\n', ",,\n")
    }),
    ("quotes", |text| {
        format!(
            "\"{}\"",
            text.trim_end()
                .replace(' ', "\",\"")
                .replace('\n', "\"\n\"")
        )
    }),
    ("semicolons and decimal commas", |text| {
        text.replace(' ', ";").replace('.', ",")
    }),
    ("spaces and decimal commas", |text| text.replace('.', ",")),
];

#[track_caller]
fn assert_clean(name: &str, text: &str, habit: &str) {
    let map = load(name, text).unwrap_or_else(|error| panic!("{name}, {habit}: {error}"));
    assert_eq!(
        (map.raster.width(), values(&map.raster)),
        (3, HEIGHTS.into()),
        "{name}, {habit}"
    );
    assert_eq!(
        (map.pixel_size, map.warnings),
        (Some([2.5; 2]), vec![]),
        "{name}, {habit}"
    );
}

#[test]
fn files_as_people_save_them_give_the_same_map() {
    for (habit, change) in HABITS {
        assert_clean("a.asc", &change(&asc(3, &HEIGHTS)), habit);
        assert_clean("a.xyz", &change(&xyz(3, &HEIGHTS)), habit);
        assert_clean(
            "a.XYZ",
            &change(&format!("x y z\n{}", xyz(3, &HEIGHTS))),
            habit,
        );
    }
}

#[test]
fn a_spreadsheets_unicode_text_gives_the_same_map() {
    let text = format!("\u{feff}{}", xyz(3, &HEIGHTS));
    let wide: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(values(&load("a.xyz", wide).unwrap().raster), HEIGHTS);
}

#[test]
fn thousands_may_be_set_apart_by_spaces_or_apostrophes() {
    let text = "312 000;4 908 000;785,5\n312 002,5;4 908 000;-12,25\n312 005;4 908 000;1 003\n\
                312 000;4 907 997,5;4,5\n312 002,5;4 907 997,5;0\n312 005;4 907 997,5;66,75\n";
    let quoted = format!(
        "\"{}\"",
        text.trim().replace(';', "\",\"").replace('\n', "\"\n\"")
    );
    for text in [text.into(), text.replace(';', "\t"), quoted] {
        for mark in [" ", "\u{a0}", "\u{202f}", "'"] {
            assert_clean("a.xyz", &text.replace(' ', mark), &text);
        }
    }
}

#[test]
fn points_may_come_in_any_order_and_a_header_names_their_columns() {
    let text = xyz(3, &HEIGHTS);
    let lines: Vec<&str> = text.lines().collect();
    assert_clean(
        "a.xyz",
        &[4, 0, 5, 2, 1, 3, 0].map(|it| lines[it]).join("\n"),
        "shuffled",
    );
    let mut reordered = String::from("Name,Northing (m),Easting (m),Elevation (m)\n");
    for line in lines {
        let fields: Vec<&str> = line.split(' ').collect();
        reordered += &format!("peg,{},{},{}\n", fields[1], fields[0], fields[2]);
    }
    assert_clean("a.xyz", &reordered, "named columns");
}

#[test]
fn rounded_coordinates_and_missing_points_still_make_a_grid() {
    let point = |it: usize| {
        format!(
            "{:.6} {:.6} 7\n",
            -72.0 + (it % 900) as f64 / 3600.0,
            44.0 - (it / 900) as f64 / 3600.0
        )
    };
    let text: String = (0..2700)
        .filter(|it| it % 900 != 17 && *it != 1000)
        .map(point)
        .collect();
    let map = load("a.xyz", text).unwrap().raster;
    assert_eq!(
        (map.width(), map.height(), map.range()),
        (900, 3, (7.0, 7.0))
    );
}

#[test]
fn what_is_ambiguous_or_wrong_is_named() {
    let (grid, points) = (asc(3, &HEIGHTS), xyz(3, &HEIGHTS));
    assert_refused(
        load("a.xyz", b"312\xa0000;4\xa0908\xa0000;785,5\n"),
        "line 1: ",
    );
    for (name, text, cause) in [
        (
            "a.asc",
            grid.replace("1003", "1,003"),
            "line 6 has \"1,003\"",
        ),
        (
            "a.asc",
            asc(2, &[1003.0, 5.0]).replace("1003", "1,003"),
            "decimals or thousands",
        ),
        (
            "a.asc",
            grid.replace("4.5", "n/a"),
            "line 7: \"n/a\" is not a number",
        ),
        (
            "a.asc",
            grid.replace(" 0 ", " "),
            "5 heights where ncols by nrows is 6",
        ),
        (
            "a.asc",
            format!("{grid}8\n"),
            "line 8: it has more than the 6 heights",
        ),
        ("a.asc", grid.replace("nrows", "rows"), "no nrows line"),
        ("a.asc", points.clone(), "rename it to .xyz"),
        (
            "a.xyz",
            points.replace("785.5", "n/a"),
            "line 1: \"n/a\" is not a number",
        ),
        ("a.xyz", points.replace(" 4.5", ""), "line 4 has 2 values"),
        (
            "a.xyz",
            points.replace(' ', ";").replace("1003", "10 03"),
            "line 3: \"10 03\"",
        ),
        (
            "a.xyz",
            "312 000 4 908 000 785,5\n".into(),
            "line 1: \"000\"",
        ),
        (
            "a.xyz",
            "312 000,4 908 000,785.5\n".into(),
            "line 1: \"000,4\"",
        ),
        ("a.xyz", format!("{points}500 900 3\n"), "two heights"),
        (
            "a.xyz",
            format!("{points}501.3 891.1 3\n508.9 899 3\n"),
            "regular grid",
        ),
        (
            "a.xyz",
            points[..points.find("\n505 897").unwrap()].into(),
            "cut short",
        ),
        (
            "a.xyz",
            points.replace(' ', ",").replace("785", "about 785"),
            "line 1: ",
        ),
        ("a.xyz", "x y z\n".into(), "no lines of x, y and z"),
    ] {
        assert_refused(load(name, text), cause);
    }
}

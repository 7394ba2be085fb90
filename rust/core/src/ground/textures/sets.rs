//! Sorts the files of downloaded PBR sets by their usual names.

use std::collections::btree_map::{BTreeMap, Entry};

#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Map {
    Albedo,
    Normal,
    Roughness,
    Occlusion,
    Height,
}

/// The files that make one ground layer.
#[derive(Debug, Default, PartialEq)]
pub struct FileSet {
    pub name: String,
    pub maps: BTreeMap<Map, String>,
    pub directx_normals: bool,
}

/// Last words of names, joined, with the maps that such a file holds. Of two files for one map, that
/// of the earlier row is taken.
const ENDINGS: [(&str, &[Map]); 12] = [
    (
        "albedo alb albedoheight albht basecolor basecolour basemap color colour col diffuse diff d bc",
        &[Map::Albedo],
    ),
    (
        "normalgl normalopengl normalogl norgl nrmgl",
        &[Map::Normal],
    ),
    ("normal normals norm nor nrm nml n", &[Map::Normal]),
    ("nrmrgh normalroughness", &[Map::Normal]),
    (DIRECTX, &[Map::Normal]),
    ("roughness rough rgh r", &[Map::Roughness]),
    (
        "ambientocclusion occlusion mixedao ao occ",
        &[Map::Occlusion],
    ),
    (
        "orm arm occlusionroughnessmetallic",
        &[Map::Roughness, Map::Occlusion],
    ),
    ("displacement disp height h", &[Map::Height]),
    ("bump", &[Map::Height]),
    (
        "metallic metalness metal specular spec gloss glossiness smoothness refl reflection cavity fuzz \
         opacity alpha mask emission emissive translucency transmission sss idmap roughao",
        &[],
    ),
    ("preview thumb thumbnail sphere cube", &[]),
];
const DIRECTX: &str = "normaldx normaldirectx nordx nrmdx";

/// Words that only say how a file is stored.
fn is_format(word: &str) -> bool {
    let digits = word.trim_end_matches(char::is_alphabetic);
    let is_size = |it: u32| it >= 256 && it.is_power_of_two();
    matches!(&word[digits.len()..], "k" | "bit" | "px") && digits.parse::<u32>().is_ok()
        || word.split('x').all(|it| it.parse().is_ok_and(is_size))
        || ["jpg", "jpeg", "png", "exr", "tga", "tif"].contains(&word)
}

/// A file's set, and its row of [`ENDINGS`] if its name has one.
fn read(path: &str) -> (Vec<&str>, Option<usize>) {
    let file = path.rsplit('/').next().unwrap_or(path);
    let stem = file.rsplit_once('.').map_or(file, |it| it.0);
    let mut words = words_of(stem);
    // Words such as VAR1, METALNESS and map may follow the one that counts.
    let workflow = |word: &&str| ["METALNESS", "SPECULAR"].contains(word);
    let mut end = words.len() - usize::from(words.len() > 3 && words.last().is_some_and(workflow));
    let is_trailer = |word: &str| {
        let word = word.to_lowercase();
        word == "map"
            || word
                .trim_end_matches(char::is_numeric)
                .trim_start_matches("var")
                .is_empty()
    };
    let row_of = |words: &[&str]| {
        let ending = words.concat().to_lowercase();
        let ending = ending.trim_end_matches(char::is_numeric);
        (ENDINGS.iter()).position(|row| row.0.split_whitespace().any(|it| it == ending))
    };
    while end > 0 {
        let longest_first = end.saturating_sub(3)..end;
        if let Some((start, row)) =
            { longest_first }.find_map(|it| Some((it, row_of(&words[it..end])?)))
        {
            words.truncate(start);
            return (words, Some(row));
        } else if !is_trailer(words[end - 1]) {
            break;
        }
        end -= 1;
    }
    (words, None)
}

/// Split at punctuation and between the words of `CamelCase`, without those of [`is_format`].
fn words_of(stem: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in stem.split(|it: char| !it.is_alphanumeric()) {
        if part.is_empty() || is_format(&part.to_lowercase()) {
            continue;
        }
        let mut start = 0;
        for ((at, letter), before) in part.char_indices().skip(1).zip(part.chars()) {
            if letter.is_uppercase() && before.is_lowercase() {
                words.push(&part[std::mem::replace(&mut start, at)..at]);
            }
        }
        words.push(&part[start..]);
    }
    words
}

fn capitalised(word: &&str) -> String {
    let mut letters = word.chars();
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    first.chain(letters).collect()
}

/// The sets among `paths`, in the order of their names. A file whose name says nothing is a colour map.
pub fn sort_into_sets(paths: &[String]) -> Vec<FileSet> {
    let mut files = Vec::from_iter(paths.iter().map(|path| {
        let (mut words, row) = read(path);
        if words.is_empty() {
            words = path.rsplit('/').nth(1).map_or(words, words_of);
        }
        // Colours in an EXR are linear, and Godot cannot import every kind.
        let rank = (
            row.unwrap_or(ENDINGS.len()),
            path.to_lowercase().ends_with(".exr"),
        );
        (rank, path, words)
    }));
    files.sort();
    let mut sets = BTreeMap::<_, FileSet>::new();
    for ((row, _), path, words) in files {
        let (names, maps) = ENDINGS.get(row).copied().unwrap_or(("", &[Map::Albedo]));
        let folder = path.rsplit_once('/').map_or("", |it| it.0);
        for &map in maps {
            let set = sets
                .entry((words.concat().to_lowercase(), folder))
                .or_default();
            if set.maps.is_empty() {
                set.name = Vec::from_iter(words.iter().map(capitalised)).join(" ");
            }
            if let Entry::Vacant(entry) = set.maps.entry(map) {
                entry.insert(path.clone());
                set.directx_normals |= names == DIRECTX;
            }
        }
    }
    sets.into_values().collect()
}

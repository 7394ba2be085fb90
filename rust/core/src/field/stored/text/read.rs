//! Lines into edits.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::Arc;

use glam::I64Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::anchors::Plot;
use super::{Anchors, COPIES, END, FORMAT, LAYER, SMALL_TEXT, TILE, TextError, TileLine};
use super::{bytes_of, implied_label};
use crate::field::edits::summary::Summary;
use crate::field::sculpt::paint::{BANK, PAINT_LAYERS};
use crate::field::sculpt::palette::{Label, Palette};
use crate::field::sculpt::tile::Tile;
use crate::field::stored::copies;
use crate::field::stored::unpack::{take, unpack_cell_size, unpack_tile, unpack_words};
use crate::field::{CopyEdits, MAX_COPY_EDITS, MAX_SCULPT_TILES, Sculpt};

const MARKERS: [&str; 4] = ["<<<<<<<", "|||||||", "=======", ">>>>>>>"];

/// With its number.
type Line<'a> = (usize, &'a str);

/// The records of a text, by kind.
#[derive(Default)]
struct Records<'a> {
    layers: Vec<Line<'a>>,
    tiles: Vec<Line<'a>>,
    copies: Vec<Line<'a>>,
}

impl<'a> Records<'a> {
    fn of(text: &'a str) -> Result<(Anchors, Self), TextError> {
        let lines = || (1..).zip(text.lines().map(str::trim));
        let is_marker = |line: &Line| MARKERS.iter().any(|it| line.1.starts_with(it));
        if let Some((number, _)) = lines().find(is_marker) {
            return Err(TextError::Conflict(number));
        }
        let mut lines = lines().filter(|it| !it.1.is_empty() && !Anchors::is_anchor(it.1));
        let anchors = read_header(lines.next().unwrap_or((1, "")))?;
        let (mut records, mut last) = (Self::default(), (1, ""));
        for line in lines {
            match line.1.split_once(' ') {
                Some((LAYER, _)) => records.layers.push(line),
                Some((TILE, _)) => records.tiles.push(line),
                Some((COPIES, _)) => records.copies.push(line),
                None if line.1 == END => {}
                _ => return Err(TextError::Damaged(line.0)),
            }
            last = line;
        }
        match last.1 == END {
            true => Ok((anchors, records)),
            false => Err(TextError::Damaged(text.lines().count())),
        }
    }
}

fn read_header((number, line): Line) -> Result<Anchors, TextError> {
    let mut parts = line.split(", ");
    let mut value = |name: &str| parts.next()?.strip_prefix(name)?.parse::<u32>().ok();
    match (value("format "), value("anchors ")) {
        (Some(format), _) if format > FORMAT => Err(TextError::Newer(format)),
        (Some(FORMAT), Some(seed)) => Ok(Anchors(seed)),
        _ => Err(TextError::Damaged(number)),
    }
}

/// The places that have been read. A merge that kept both sides may have one twice.
struct Seen<'a, K>(FxHashMap<K, Line<'a>>);

impl<'a, K: Hash + Eq> Seen<'a, K> {
    fn is_new(&mut self, place: K, line: Line<'a>) -> Result<bool, TextError> {
        match self.0.insert(place, line) {
            Some(first) if first.1 != line.1 => Err(TextError::Twice(first.0, line.0)),
            first => Ok(first.is_none()),
        }
    }
}

/// A tile whose paint is still in slots of its own.
struct ReadTile<'a> {
    line: Line<'a>,
    cell_size: f64,
    /// Of the label of each slot.
    keys: Vec<u64>,
    key: I64Vec2,
    tile: Tile,
}

impl<'a> ReadTile<'a> {
    fn of(line: Line<'a>) -> Option<Self> {
        let bytes = bytes_of(line.1)?;
        let bytes = &mut bytes.as_slice();
        let (cell_size, [count]) = (unpack_cell_size(bytes)?, take(bytes)?);
        let keys = unpack_words(bytes, count.into()).filter(|it| it.len() <= PAINT_LAYERS)?;
        let (key, tile) = unpack_tile(bytes)?;
        let (tile, summary) = tile.summarised()?;
        let is_sound = u64::from(summary.painted) + 1 == 1 << count && keys.is_sorted_by(u64::lt);
        is_sound.then_some(Self {
            line,
            cell_size,
            keys,
            key,
            tile,
        })
    }

    /// It keeps its line, so that a save neither packs it again nor changes it.
    fn in_slots(self, slots: &BTreeMap<u64, usize>) -> (I64Vec2, Option<(Tile, Summary)>) {
        let painted = ((1_u64 << self.keys.len()) - 1) as u32;
        let place = |own: usize| Some(slots[&self.keys[own]] as u8);
        let tile = self
            .tile
            .with_paint_moved(painted, place)
            .unwrap_or(self.tile);
        tile.line.0.get_or_init(|| TileLine {
            keys: self.keys.iter().map(|key| (slots[key], *key)).collect(),
            text: self.line.1.into(),
        });
        (self.key, tile.summarised())
    }
}

/// Tiles that one sculpt can hold.
struct Group<'a> {
    cell_size: f64,
    keys: BTreeSet<u64>,
    tiles: Vec<ReadTile<'a>>,
}

fn grouped(tiles: Vec<ReadTile>) -> Result<Vec<Group>, TextError> {
    let (mut groups, mut seen) = (Vec::<Group>::new(), Seen(FxHashMap::default()));
    for tile in tiles {
        if !seen.is_new((tile.key, tile.cell_size.to_bits()), tile.line)? {
            continue;
        }
        let fits = |group: &Group| {
            let new = tile.keys.iter().filter(|it| !group.keys.contains(it));
            group.cell_size == tile.cell_size && group.keys.len() + new.count() <= PAINT_LAYERS
        };
        let at = groups.iter().position(fits).unwrap_or(groups.len());
        groups.extend((at == groups.len()).then(|| Group {
            cell_size: tile.cell_size,
            keys: BTreeSet::new(),
            tiles: Vec::new(),
        }));
        if at >= MAX_GROUPS {
            return Err(TextError::Damaged(tile.line.0));
        }
        groups[at].keys.extend(&tile.keys);
        groups[at].tiles.push(tile);
    }
    Ok(groups)
}

/// Far more than merges can make.
const MAX_GROUPS: usize = 64;

/// The slot of each of `keys`, and the palette. A layer gets the slot of its index if it can, as it
/// does when it is first painted.
fn seated(keys: &BTreeSet<u64>, listed: &[Label]) -> (BTreeMap<u64, usize>, Palette) {
    let label = |&key: &u64| {
        let found = listed.iter().find(|it| it.key == key);
        found.map_or_else(|| implied_label(key), |it| *it)
    };
    let room = if keys.len() > BANK {
        PAINT_LAYERS
    } else {
        BANK
    };
    let own_slot = |label: &Label| label.index.map(usize::from).filter(|&it| it < room);
    let mut labels = Vec::from_iter(keys.iter().map(label));
    labels.sort_by_key(|it| (own_slot(it).is_none(), it.index));
    let (mut slots, mut palette, mut used) = (BTreeMap::new(), Palette::default(), 0_u32);
    for label in labels {
        let free = own_slot(&label).filter(|slot| used >> slot & 1 == 0);
        let slot = free.unwrap_or(used.trailing_ones() as usize);
        (palette.0[slot], used) = (label, used | 1 << slot);
        slots.insert(label.key, slot);
    }
    let others = (listed.iter()).filter(|it| used != 0 && !keys.contains(&it.key));
    let open = (0..palette.room(used)).filter(|slot| used >> slot & 1 == 0);
    (open.zip(others)).for_each(|(slot, label)| palette.0[slot] = *label);
    (slots, palette)
}

fn read_labels(lines: &[Line]) -> Result<Vec<Label>, TextError> {
    let (mut labels, mut keys) = (Vec::new(), BTreeSet::new());
    for &(number, line) in lines {
        let words = bytes_of(line).and_then(|it| unpack_words(&mut it.as_slice(), Label::WORDS));
        let label = words.and_then(|it| Label::from_words(&it));
        let label = label.ok_or(TextError::Damaged(number))?;
        labels.extend(keys.insert(label.key).then_some(label));
    }
    Ok(labels)
}

fn read_copies(lines: &[Line]) -> Result<CopyEdits, TextError> {
    let (mut all, mut seen) = (Vec::new(), Seen(FxHashMap::default()));
    for &line in lines {
        let edits = bytes_of(line.1).and_then(|it| copies::inflate(&it));
        let edits = edits.filter(|it| !it.is_empty());
        let edits = edits.ok_or(TextError::Damaged(line.0))?;
        if seen.is_new(Plot::under(edits[0].position), line)? {
            all.extend(edits);
        }
        if all.len() > MAX_COPY_EDITS {
            return Err(TextError::Full);
        }
    }
    let mut copies = CopyEdits::default();
    copies.insert(all);
    Ok(copies)
}

fn map_each<T: Send, R: Send>(
    items: Vec<T>,
    is_small: bool,
    work: impl Fn(T) -> R + Send + Sync,
) -> Vec<R> {
    match is_small {
        true => items.into_iter().map(work).collect(),
        false => items.into_par_iter().map(work).collect(),
    }
}

impl Sculpt {
    /// Whether [`Self::from_text`] is sure to use no thread but the calling one.
    pub fn is_small_text(text: &str) -> bool {
        text.len() <= SMALL_TEXT
    }

    /// One sculpt, or more if a merge has brought together what one cannot hold: two cell sizes, or
    /// too many ground layers. It uses the current thread pool unless the text is small.
    pub fn from_text(text: &str) -> Result<(Anchors, Vec<Self>), TextError> {
        let ((anchors, records), is_small) = (Records::of(text)?, Self::is_small_text(text));
        if records.tiles.len() > MAX_SCULPT_TILES {
            return Err(TextError::Full);
        }
        let labels = read_labels(&records.layers)?;
        let read = |line| ReadTile::of(line).ok_or(TextError::Damaged(line.0));
        let tiles = map_each(records.tiles, is_small, read).into_iter();
        let sculpt = |group: Group| {
            let (slots, palette) = seated(&group.keys, &labels);
            let mut sculpt = Self {
                cell_size: group.cell_size,
                palette: Arc::new(palette),
                ..Self::default()
            };
            for (key, tile) in map_each(group.tiles, is_small, |it| it.in_slots(&slots)) {
                sculpt.tiles.set(key, tile);
            }
            sculpt
        };
        let groups = grouped(tiles.collect::<Result<_, _>>()?)?;
        let mut sculpts = Vec::from_iter(groups.into_iter().map(sculpt));
        sculpts.resize(sculpts.len().max(1), Self::default());
        sculpts[0].copies = read_copies(&records.copies)?;
        Ok((anchors, sculpts))
    }
}

//! Lines, fields and numbers of the text formats, as people and spreadsheets save them.

use std::io::{BufRead, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::Input;
use crate::error::{Result, refuse};

/// What sets thousands apart and can be nothing else within a number: spaces and apostrophes.
pub(crate) const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '\u{2019}'];

/// Bytes as UTF-8 text.
pub(crate) fn decode(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new()
        .encoding(Some(encoding_rs::UTF_8))
        .bom_override(true)
        .build(bytes)
}

/// Calls `take` with the number and text of each line that is neither blank nor a comment. Returns
/// whether the last line was ended.
pub(crate) fn for_each_line(
    input: &mut Input,
    mut take: impl FnMut(usize, &str) -> Result<()>,
) -> Result<bool> {
    let mut reader = BufReader::new(decode(&mut input.reader));
    let (mut text, mut number, mut ended) = (String::new(), 0, true);
    while reader.read_line(&mut text)? > 0 {
        ended = text.ends_with(['\n', '\r']);
        for line in text.trim_end_matches(['\n', '\r']).split('\r') {
            number += 1;
            // Spreadsheets pad short rows with separators.
            let padding = |it: char| it.is_whitespace() || ",;\u{1a}".contains(it);
            let line = line.trim_matches(padding);
            if !line.is_empty() && !line.starts_with('#') {
                take(number, line)?;
            }
        }
        text.clear();
    }
    Ok(ended)
}

/// The fields of a line. A space or a comma separates them unless something else does: then it is
/// part of a number.
pub(crate) fn fields(line: &str) -> impl Iterator<Item = &str> {
    let marked = line.bytes().any(|it| it == b';' || it == b'|');
    let grouped = !marked && has_grouped_cells(line);
    let separates = move |it: char| match it {
        ';' | '|' | '"' | '=' => true,
        '\t' => !marked,
        _ => !marked && !grouped && it.is_whitespace(),
    };
    let pieces = line
        .split(separates)
        .map(|piece| piece.trim_matches(',').trim());
    let pieces = pieces.filter(|piece| !piece.is_empty());
    let comma_separates = line.contains(',')
        && (pieces.clone().nth(1).is_none() || (line.contains(", ") && !line.contains('"')));
    pieces
        .flat_map(move |piece| piece.split(move |it| comma_separates && it == ','))
        .filter(|field| !field.is_empty())
}

/// Whether tabs or quotes make three cells or more, of which one of the first two is `312 000`.
fn has_grouped_cells(line: &str) -> bool {
    let cells = line
        .split(['\t', '"'])
        .map(|it| it.trim_matches([' ', ',']));
    let cells = cells.filter(|cell| !cell.is_empty());
    (line.contains('\t') || line.contains('"'))
        && cells.clone().nth(2).is_some()
        && cells.take(2).any(is_grouped)
}

/// Whether marks divide the whole part of a number into threes.
fn is_grouped(field: &str) -> bool {
    let whole = field.split([',', '.']).next().unwrap_or(field);
    let mut groups = whole
        .trim_start_matches(['-', '+', '\u{2212}'])
        .split(GROUP_MARKS);
    let is_digits = |group: &str| group.bytes().all(|it| it.is_ascii_digit());
    field.matches(GROUP_MARKS).count() == whole.matches(GROUP_MARKS).count()
        && whole.contains(GROUP_MARKS)
        && (groups.next()).is_some_and(|it| (1..=3).contains(&it.len()) && is_digits(it))
        && groups.all(|it| it.len() == 3 && is_digits(it))
}

/// A number written with a decimal point or a decimal comma, and perhaps with [`GROUP_MARKS`].
pub(crate) fn number(field: &str) -> Option<f64> {
    let respelt = || {
        let mut plain = field.replace(',', ".").replace('\u{2212}', "-");
        if plain.contains(GROUP_MARKS) && is_grouped(field) {
            plain.retain(|it| !GROUP_MARKS.contains(&it));
        }
        plain.parse().ok()
    };
    field.parse().ok().or_else(respelt)
}

/// Reads the numbers of a file, and notices commas and points that may group thousands.
#[derive(Default)]
pub(crate) struct Numbers {
    with_point: Option<(usize, String)>,
    with_comma: Option<(usize, String)>,
    comma_is_decimal: bool,
}

impl Numbers {
    pub fn read(&mut self, line: usize, field: &str) -> Result<f64> {
        let Some(value) = number(field) else {
            let field: String = field.chars().take(40).collect();
            refuse!(
                "line {line}: \"{field}\" is not a number. Write numbers like -1234.5, with no \
                 units or thousands separators"
            );
        };
        if let Some((whole, fraction)) = field.split_once(',') {
            let digits = whole.trim_start_matches(['-', '+']);
            self.comma_is_decimal |= fraction.len() != 3 || digits.len() > 3 || digits == "0";
            self.with_comma.get_or_insert_with(|| (line, field.into()));
        } else if self.with_point.is_none() && field.contains('.') {
            self.with_point = Some((line, field.into()));
        }
        Ok(value)
    }

    pub fn check_unambiguous(self) -> Result<()> {
        match (self.with_comma, self.with_point) {
            (Some((line, comma)), Some((other_line, point))) => refuse!(
                "line {line} has \"{comma}\" and line {other_line} has \"{point}\", so one may \
                 group thousands. Write all numbers like -1234.5"
            ),
            (Some((line, comma)), None) if !self.comma_is_decimal => refuse!(
                "line {line}: the comma in \"{comma}\" may mark decimals or thousands. Write \
                 numbers like -1234.5"
            ),
            _ => Ok(()),
        }
    }
}

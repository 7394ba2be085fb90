//! Lines, fields and numbers of the text formats, as people and spreadsheets save them.

use std::io::BufRead;

use crate::Input;
use crate::error::{Result, refuse};

/// Calls `take` with the number and text of each line that is neither blank nor a comment. Returns
/// whether the last line was ended.
pub(crate) fn for_each_line(
    input: &mut Input,
    mut take: impl FnMut(usize, &str) -> Result<()>,
) -> Result<bool> {
    let (mut bytes, mut number, mut ended) = (Vec::new(), 0, true);
    while input.reader.read_until(b'\n', &mut bytes)? > 0 {
        let text = String::from_utf8_lossy(&bytes);
        if text.contains('\0') {
            refuse!("it is not plain text. Save it as UTF-8 or ASCII");
        }
        ended = text.ends_with(['\n', '\r']);
        for line in text.trim_end_matches(['\n', '\r']).split('\r') {
            number += 1;
            // Spreadsheets pad short rows with separators.
            let padding = |it: char| it.is_whitespace() || ",;\u{feff}\u{1a}".contains(it);
            let line = line.trim_matches(padding);
            if !line.is_empty() && !line.starts_with('#') {
                take(number, line)?;
            }
        }
        bytes.clear();
    }
    Ok(ended)
}

/// The fields of a line. A space or a comma separates them unless something else does: then it is
/// part of a number.
pub(crate) fn fields(line: &str) -> impl Iterator<Item = &str> {
    let marked = line.bytes().any(|it| it == b';' || it == b'|');
    let separates =
        move |it: char| matches!(it, ';' | '|' | '"' | '=') || (!marked && it.is_whitespace());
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

/// A number written with a decimal point or a decimal comma.
pub(crate) fn number(field: &str) -> Option<f64> {
    let respelt = || {
        field
            .replace(',', ".")
            .replace('\u{2212}', "-")
            .parse()
            .ok()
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

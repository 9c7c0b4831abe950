//! What the text formats share: spelling values, and spelling many rows at once.

use std::mem;

use graphhost_graph::Budget;
use rayon::prelude::*;

use crate::cell::Cell;
use crate::{Error, Out};

/// Rows that one thread spells at a time. Their text stays in its cache until it is written.
const CHUNK_ROWS: usize = 8192;

pub(crate) const XML_DECLARATION: &str = r#"<?xml version="1.0" encoding="UTF-8"?>"#;

/// Appends pieces of text.
pub(crate) trait Put {
    fn put(&mut self, text: &str) -> &mut Self;

    fn put_integer(&mut self, value: impl itoa::Integer) -> &mut Self {
        self.put(itoa::Buffer::new().format(value))
    }

    /// The fewest digits that read back exactly.
    #[inline]
    fn put_float(&mut self, value: f64) -> &mut Self {
        match value {
            _ if value.is_finite() => self.put(zmij::Buffer::new().format_finite(value)),
            // The spellings that Python, Java and JavaScript all read.
            f64::INFINITY => self.put("Infinity"),
            f64::NEG_INFINITY => self.put("-Infinity"),
            _ => self.put("NaN"),
        }
    }

    /// Like a float, but a whole number has no fraction: many graph tools read only integers.
    fn put_weight(&mut self, weight: f64) -> &mut Self {
        if is_whole(weight) { self.put_integer(weight as i64) } else { self.put_float(weight) }
    }

    /// Any value, with text, and a list as JSON, going through `escape`.
    #[inline]
    fn put_cell(&mut self, cell: Cell, escape: impl FnOnce(&mut Self, &str)) -> &mut Self {
        match cell {
            Cell::Empty => self,
            Cell::IntegerId(value) | Cell::Integer(value) => self.put_integer(value),
            Cell::Float(value) => self.put_float(value),
            Cell::Boolean(value) => self.put(if value { "true" } else { "false" }),
            Cell::Text(text) => {
                escape(self, text);
                self
            }
            Cell::List(list) => {
                escape(self, &list.to_json());
                self
            }
        }
    }

    /// Any value, with text as it is.
    fn put_verbatim(&mut self, cell: Cell) -> &mut Self {
        self.put_cell(cell, |line, text| _ = line.put(text))
    }
}

/// Appends a value as the text formats spell it, with nothing escaped.
#[inline]
pub fn spell(cell: graphhost_graph::Cell, text: &mut Vec<u8>) {
    text.put_verbatim(cell.into());
}

impl Put for Vec<u8> {
    #[inline]
    fn put(&mut self, text: &str) -> &mut Self {
        self.extend_from_slice(text.as_bytes());
        self
    }
}

impl Put for String {
    fn put(&mut self, text: &str) -> &mut Self {
        self.push_str(text);
        self
    }
}

/// Whether a number is an integer that no reader of doubles will round.
pub(crate) fn is_whole(value: f64) -> bool {
    value.fract() == 0.0 && value.abs() < 1e15
}

/// Writes what `spell` appends for each of `rows` rows, spelling some while it writes others.
pub(crate) fn write_rows(
    rows: usize,
    out: Out,
    budget: &Budget,
    spell: impl Fn(usize, &mut Vec<u8>) + Sync,
) -> Result<(), Error> {
    let chunks = (4 * rayon::current_num_threads()).min(rows.div_ceil(CHUNK_ROWS)).max(1);
    let (mut spelled, mut next) = (vec![Vec::new(); chunks], vec![Vec::new(); chunks]);
    let mut write = |texts: &[Vec<u8>]| texts.iter().try_for_each(|text| out.write_all(text));
    for first in (0..rows).step_by(chunks * CHUNK_ROWS) {
        budget.check()?;
        let spell_chunk = |(chunk, slot): (usize, &mut Vec<u8>)| {
            // Neighbouring slots share a cache line, so the text grows outside its slot.
            let mut text = mem::take(slot);
            text.clear();
            let start = first + chunk * CHUNK_ROWS;
            (start..rows.min(start + CHUNK_ROWS)).for_each(|row| spell(row, &mut text));
            *slot = text;
        };
        rayon::join(|| write(&spelled), || next.par_iter_mut().enumerate().for_each(spell_chunk)).0?;
        mem::swap(&mut spelled, &mut next);
    }
    Ok(write(&spelled)?)
}

/// Whether XML 1.0 cannot hold a character, not even as a reference.
pub(crate) fn is_outside_xml(letter: char) -> bool {
    matches!(letter, '\0'..='\x08' | '\x0b' | '\x0c' | '\x0e'..='\x1f' | '\u{fffe}' | '\u{ffff}')
}

/// Tabs and line ends are escaped too, or a parser would turn those in an attribute into spaces.
pub(crate) fn escape_xml(line: &mut impl Put, text: &str) {
    let mut start = 0;
    for (at, byte) in text.bytes().enumerate() {
        let reference = match byte {
            b'&' => "&amp;",
            b'<' => "&lt;",
            b'>' => "&gt;",
            b'"' => "&quot;",
            b'\t' => "&#9;",
            b'\n' => "&#10;",
            b'\r' => "&#13;",
            _ => continue,
        };
        line.put(&text[start..at]).put(reference);
        start = at + 1;
    }
    line.put(&text[start..]);
}

/// User text, quoted and cut short for a message.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_and_weights_read_back_exactly() {
        let mut rng = fastrand::Rng::with_seed(1);
        let special = [0.0, 1.0, 1e15, 1e300, 5e-324, f64::MAX, f64::INFINITY, f64::NEG_INFINITY];
        for value in (0..50_000).map(|_| f64::from_bits(rng.u64(..))).filter(|value| !value.is_nan()).chain(special) {
            assert_eq!(String::new().put_float(value).parse(), Ok(value));
            assert_eq!(String::new().put_weight(value).parse(), Ok(value));
        }
        assert_eq!(String::new().put_float(f64::NAN), "NaN");
    }

    #[test]
    fn rows_come_out_once_and_in_order() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        for rows in [0, 1, CHUNK_ROWS, CHUNK_ROWS + 1, 12 * CHUNK_ROWS, 25 * CHUNK_ROWS + 7] {
            let mut out = Vec::new();
            let spell = |row, line: &mut Vec<u8>| _ = line.put_integer(row).put("\n");
            pool.install(|| write_rows(rows, &mut out, &Budget::unlimited(), spell)).unwrap();
            assert!(out == (0..rows).map(|row| format!("{row}\n")).collect::<String>().as_bytes(), "{rows} rows");
        }
    }
}

//! Choosing the rows that matter most.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use graphhost_graph::{Budget, Buffer, Column, Stop, Values};
use rayon::slice::ParallelSliceMut;

use crate::Sheet;
use crate::cell::Cell;
use crate::list::span;

/// Which end of a numeric column comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Best {
    /// As for a score.
    Largest,
    /// As for a distance.
    Smallest,
}

/// The best `count` of `rows` by a column, best first.
///
/// A column of vertices ranks the commonest value first, which is the largest component or community. Texts go by
/// their bytes, and the longest list is first. Rows with NaN or no value come last, and ties stay in order.
pub fn top_rows(
    column: Option<&Column>,
    rows: impl Iterator<Item = u32> + Clone,
    count: usize,
    best: Best,
    budget: &Budget,
) -> Result<Vec<u32>, Stop> {
    let count = rows.clone().take(count).count();
    let Some(column) = column else { return Ok(rows.take(count).collect()) };
    let _heap = budget.reserve(count.saturating_mul(size_of::<(Key<u64>, u32)>()))?;
    let facing = |rising: u64| Key::Value(if best == Best::Smallest { rising } else { !rising });
    let has_value = |row| column.has_value(row);
    Ok(match &column.values {
        Values::Integers(values) => least(has_value, rows, count, |row| facing(rising_integer(values[row]))),
        Values::Floats(values) => {
            least(has_value, rows, count, |row| rising_float(values[row]).map_or(Key::None, facing))
        }
        Values::Vertices(groups) => {
            let members = rows.clone().map(|row| row as usize).filter(|&row| column.has_value(row));
            let members = members.map(|row| groups[row] as usize);
            let mut sizes = Buffer::<u32>::zeroed(members.clone().max().map_or(0, |last| last + 1), budget)?;
            members.for_each(|group| sizes[group] += 1);
            let key = |group: u32| Key::Value(u64::from(!sizes[group as usize]) << 32 | u64::from(group));
            least(has_value, rows, count, |row| key(groups[row]))
        }
        Values::Texts(texts) => least(has_value, rows, count, |row| Key::Value(texts.bytes(row))),
        Values::Lists { ends, .. } => least(has_value, rows, count, |row| Key::Value(!span(ends, row).len())),
    })
}

impl<'a> Sheet<'a> {
    /// The first `count` of `rows` by the values under a heading, or `None` if there is no such heading.
    ///
    /// Ids go in id order, texts by their bytes and lists by their length. As for [`top_rows`], rows with NaN or no
    /// value come last, and ties stay in order.
    pub fn sorted_rows(
        &self,
        heading: &str,
        rows: impl Iterator<Item = u32> + Clone,
        count: usize,
        first: Best,
        budget: &Budget,
    ) -> Result<Option<Vec<u32>>, Stop> {
        let Some(field) = self.fields.iter().find(|field| field.name == heading) else { return Ok(None) };
        let count = rows.clone().take(count).count();
        let _heap = budget.reserve(count.saturating_mul(size_of::<(Key<(u64, &str)>, u32)>()))?;
        let rising = |row| match (self.typed_cell(field, row), field.ordinal(row)) {
            (Cell::Empty, _) => None,
            (_, Some(ordinal)) => Some((ordinal.into(), "")),
            (Cell::IntegerId(value) | Cell::Integer(value), _) => Some((rising_integer(value), "")),
            (Cell::Float(value), _) => rising_float(value).map(|value| (value, "")),
            (Cell::Boolean(value), _) => Some((value.into(), "")),
            (Cell::Text(text), _) => Some((0, text)),
            (Cell::List(list), _) => Some(((list.end - list.start) as u64, "")),
        };
        Ok(Some(match first {
            Best::Smallest => least(|_| true, rows, count, |row| rising(row).map_or(Key::None, Key::Value)),
            Best::Largest => least(|_| true, rows, count, |row| rising(row).map(Reverse).map_or(Key::None, Key::Value)),
        }))
    }
}

fn rising_integer(value: i64) -> u64 {
    value as u64 ^ 1 << 63
}

fn rising_float(value: f64) -> Option<u64> {
    match value + 0.0 {
        value if value.is_nan() => None,
        value if value < 0.0 => Some(!value.to_bits()),
        value => Some(value.to_bits() | 1 << 63),
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key<T> {
    Value(T),
    None,
}

fn least<T: Ord + Send>(
    has_value: impl Fn(usize) -> bool,
    rows: impl Iterator<Item = u32>,
    count: usize,
    key: impl Fn(usize) -> Key<T>,
) -> Vec<u32> {
    let mut entries = rows.map(|row| (if has_value(row as usize) { key(row as usize) } else { Key::None }, row));
    let mut kept: BinaryHeap<_> = entries.by_ref().take(count).collect();
    for entry in entries {
        if let Some(mut worst) = kept.peek_mut().filter(|worst| entry < **worst) {
            *worst = entry;
        }
    }
    let mut kept = kept.into_vec();
    kept.par_sort_unstable();
    kept.into_iter().map(|(_, row)| row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn top(values: Values, present: &[u8], count: usize, best: Best) -> Vec<u32> {
        let budget = Budget::unlimited();
        let (rows, present) = (0..present.len() as u32, Buffer::from_vec(present.to_vec(), &budget).ok());
        top_rows(Some(&Column { name: "x".into(), values, present }), rows, count, best, &budget).unwrap()
    }

    #[test]
    fn numbers_rank_from_either_end_with_the_missing_last() {
        let budget = Budget::unlimited();
        let reals = vec![0.0, f64::NAN, -2.0, f64::INFINITY, -0.0, 0.0, -1.5];
        let reals = || Values::Floats(Buffer::from_vec(reals.clone(), &budget).unwrap());
        assert_eq!(top(reals(), &[1, 1, 1, 1, 1, 0, 1], 99, Best::Largest), [3, 0, 4, 6, 2, 1, 5]);
        assert_eq!(top(reals(), &[1, 1, 1, 1, 1, 0, 1], 3, Best::Smallest), [2, 6, 0]);
        let integers = || Values::Integers(Buffer::from_vec(vec![0, i64::MIN, 7, -1], &budget).unwrap());
        assert_eq!(top(integers(), &[0, 1, 1, 1], 3, Best::Largest), [2, 3, 1]);
        assert_eq!(top(integers(), &[0, 1, 1, 1], 0, Best::Largest), [0; 0]);
    }

    #[test]
    fn the_largest_group_comes_first() {
        let groups = Values::Vertices(Buffer::from_vec(vec![0, 1, 2, 1, 2, 2], &Budget::unlimited()).unwrap());
        assert_eq!(top(groups, &[1; 6], 5, Best::Largest), [2, 4, 5, 1, 3]);
    }
}

//! Tables that come a row at a time, as a database's do.

mod edges;

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use graphhost_graph::{Cell, ColumnKind, Id};
use rayon::prelude::*;

pub(crate) use self::edges::read_edges;
use crate::batch::Batch;
use crate::table::choose_id_column;
use crate::wanted::{Checked, whole};
use crate::{InputError, Sink};

/// One column of a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Heading {
    /// Its name.
    pub name: String,
    /// The type of all its values, if the table promises one.
    pub kind: Option<ColumnKind>,
    /// Whether it holds numbers, as far as is known.
    pub is_numeric: bool,
    /// Whether it holds lists or the like, spelled as text.
    pub is_nested: bool,
}

impl Heading {
    /// A column whose values all have this type.
    pub fn typed(name: impl Into<String>, kind: ColumnKind) -> Self {
        Self { kind: Some(kind), ..Self::loose(name, matches!(kind, ColumnKind::Integer | ColumnKind::Float)) }
    }

    /// A column of lists or the like.
    pub fn nested(name: impl Into<String>) -> Self {
        Self { is_nested: true, ..Self::loose(name, false) }
    }

    /// A column in which each value has a type of its own.
    pub fn loose(name: impl Into<String>, is_numeric: bool) -> Self {
        Self { name: name.into(), kind: None, is_numeric, is_nested: false }
    }
}

/// One row of a table.
pub struct Row<'a> {
    /// A cell for each column that was asked for.
    pub cells: &'a [Cell<'a>],
    /// What a message calls it, such as "key `7`". That may be slow to find out.
    pub name: &'a dyn Fn() -> String,
}

/// Is given each row. Its error ends the reading.
pub type TakeRow<'a> = &'a mut dyn FnMut(Row) -> Result<(), InputError>;

/// A table in parts that can be read side by side.
pub trait Rows: Send + Sync {
    /// Its columns.
    fn headings(&self) -> &[Heading];

    /// The number of parts. Together they hold each row once.
    fn parts(&self) -> usize {
        1
    }

    /// Gives `take` these columns, whose positions ascend, of every row of a part. Each part is read once at most.
    fn read(&self, part: usize, columns: &[usize], take: TakeRow) -> Result<(), InputError>;
}

/// The cell for a value that a store holds as text. It is an integer if that would be spelled the same.
#[inline]
pub fn number_or_text(text: &str) -> Cell<'_> {
    let is_plain = |&number: &i64| itoa::Buffer::new().format(number) == text;
    text.parse().ok().filter(is_plain).map_or(Cell::Text(text), Cell::Integer)
}

/// An empty vector with the same memory, for cells that borrow from somewhere else.
#[inline]
pub fn recycled<'b>(mut cells: Vec<Cell<'_>>) -> Vec<Cell<'b>> {
    cells.clear();
    cells.into_iter().map(|_| Cell::Empty).collect()
}

pub(crate) fn read_vertices(table: &dyn Rows, sink: &Sink) -> Result<(), InputError> {
    let names = names(table);
    let (id, space) = choose_id_column(&names, sink)?;
    let kept = table.headings().iter().enumerate().filter(|&(index, _)| index != id);
    let kept: Vec<_> = kept.map(|(index, heading)| (index, sink.column(&heading.name, heading.kind))).collect();
    let checked = Checked::of(&names, |field| (field != id).then(|| names[field].as_str()), false, sink)?;
    let all = Vec::from_iter(0..names.len());
    each_part(table, sink, |part, batch| {
        batch.set_spaces([space; 2]);
        each_row(table, part, &all, sink, |cells| {
            let (id, texts) = (id_of(cells[id], "id")?, Vec::from_iter(cells.iter().copied().map(spelled)));
            checked.check(|field| &texts[field], sink)?;
            batch.vertex(id)?;
            kept.iter().try_for_each(|&(index, column)| batch.value(id, column, &texts[index]))
        })
    })
}

fn names(table: &dyn Rows) -> Vec<String> {
    table.headings().iter().map(|heading| heading.name.clone()).collect()
}

/// Does the work side by side. Of several errors, that of the first part is returned.
fn each_part(
    table: &dyn Rows,
    sink: &Sink,
    work: impl Fn(usize, &mut Batch) -> Result<(), InputError> + Sync,
) -> Result<(), InputError> {
    let (next, parts) = (AtomicUsize::new(0), table.parts());
    let run = |_| {
        let mut batch = sink.batch(true);
        loop {
            let part = next.fetch_add(1, Relaxed);
            if part >= parts {
                return batch.finish().err().map(|error| (parts, error));
            } else if let Err(error) = work(part, &mut batch) {
                next.store(parts, Relaxed);
                return Some((part, error));
            }
        }
    };
    let errors = (0..parts.min(rayon::current_num_threads())).into_par_iter().with_max_len(1).filter_map(run);
    errors.min_by_key(|(part, _)| *part).map_or(Ok(()), |(_, error)| Err(error))
}

/// A row that `add` refuses is a bad row. Only the first of a part is named, as no other could be reported.
#[inline]
fn each_row(
    table: &dyn Rows,
    part: usize,
    columns: &[usize],
    sink: &Sink,
    mut add: impl FnMut(&[Cell]) -> Result<(), InputError>,
) -> Result<(), InputError> {
    let (mut count, mut is_first_fault) = (0u16, true);
    table.read(part, columns, &mut |row| {
        count = count.wrapping_add(1);
        if count % 4096 == 0 {
            sink.budget().check()?;
        }
        add(row.cells).or_else(|fault| match std::mem::take(&mut is_first_fault) && fault.stop().is_none() {
            true => sink.bad_row(fault.within(&(row.name)())),
            false => sink.bad_row(fault),
        })
    })
}

#[inline]
fn id_of<'a>(cell: Cell<'a>, role: &str) -> Result<Id<'a>, InputError> {
    match cell {
        Cell::Integer(id) => Ok(Id::Integer(id)),
        Cell::Text(id) => Ok(Id::Text(id)),
        Cell::Float(id) if let Some(id) = whole(id) => Ok(Id::Integer(id)),
        Cell::Empty => Err(InputError::new(format!("the {role} has no value"))),
        other => Err(InputError::new(format!("the {role} is {}, which cannot be an id", spelled(other)))),
    }
}

fn spelled(cell: Cell<'_>) -> Cow<'_, str> {
    match cell {
        Cell::Empty => "".into(),
        Cell::Text(text) => text.into(),
        Cell::Integer(value) => value.to_string().into(),
        Cell::Float(value) => format!("{value:?}").into(),
        Cell::Boolean(value) => value.to_string().into(),
    }
}

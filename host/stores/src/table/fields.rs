//! The columns of rows that each have their own fields, as the first rows show them.

use graphhost_formats::{Heading, shown};
use graphhost_graph::Cell;

use crate::{Address, Error, Holds, Result};

/// Rows whose fields are named after ids would otherwise make a column of each.
const MOST_FIELDS: usize = 1000;
/// The field that changes a graph without being asked for, so that missing it would give a wrong result.
const WATCHED: &str = "weight";

#[derive(Default)]
pub(crate) struct Fields {
    pub headings: Vec<Heading>,
    /// Whether a later row with a [`WATCHED`] field is an error.
    watches: bool,
}

impl Fields {
    /// Notes a field of one of the first rows, and whether it is a number if it has a value.
    pub fn saw(&mut self, name: &str, is_number: Option<bool>) {
        let has_room = self.headings.len() < MOST_FIELDS;
        match self.headings.iter_mut().find(|heading| heading.name == name) {
            Some(heading) => heading.is_numeric &= is_number != Some(false),
            None if has_room => self.headings.push(Heading::loose(name, is_number != Some(false))),
            None => {}
        }
    }

    /// Takes the fields that the URL lists instead, if it does.
    pub fn settle(&mut self, address: &Address, holds: Holds) {
        let known = |name: &str| self.headings.iter().find(|heading| heading.name == name).cloned();
        let listed = address
            .param("fields")
            .map(|names| names.split(',').map(|name| known(name).unwrap_or(Heading::loose(name, false))));
        match listed.map(Iterator::collect) {
            Some(headings) => self.headings = headings,
            None => {
                let is_watched = |heading: &Heading| {
                    heading.name.split('.').next().is_some_and(|name| name.eq_ignore_ascii_case(WATCHED))
                };
                self.watches = holds == Holds::Edges && !self.headings.iter().any(is_watched);
            }
        }
    }

    /// The names of these columns, and after them any that is watched for.
    pub fn to_fetch(&self, columns: &[usize]) -> Vec<&str> {
        columns
            .iter()
            .map(|&column| self.headings[column].name.as_str())
            .chain(self.watches.then_some(WATCHED))
            .collect()
    }

    /// The cells of these columns, from those that were [fetched](Self::to_fetch).
    #[inline]
    pub fn checked<'a>(
        &self,
        cells: &'a [Cell<'a>],
        columns: &[usize],
        name: &dyn Fn() -> String,
    ) -> Result<&'a [Cell<'a>]> {
        match cells.split_at(columns.len()) {
            (cells, [] | [Cell::Empty]) => Ok(cells),
            _ => Err(Error::usage(format!(
                "{} has a field {}, which the first rows lack; list the fields to read, as in &fields=source,target,weight",
                name(),
                shown(WATCHED)
            ))),
        }
    }
}

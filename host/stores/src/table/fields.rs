//! The columns of rows that each have their own fields, as the first edges or all vertices show them.

use graphhost_formats::{Heading, shown};
use graphhost_graph::Cell;

use crate::{Address, Error, Holds, Result};

/// Rows whose fields are named after ids would otherwise make a column of each.
const MOST_FIELDS: usize = 1000;
/// The field that changes a graph without being asked for, so that missing it would give a wrong result.
const WATCHED: [&str; 2] = ["weight", "Weight"];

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

    /// Notes a field that holds a list.
    pub fn saw_list(&mut self, name: &str) {
        self.saw(name, Some(false));
        self.headings.iter_mut().filter(|heading| heading.name == name).for_each(|heading| heading.is_nested = true);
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
                    heading.name.split('.').next().is_some_and(|name| name.eq_ignore_ascii_case(WATCHED[0]))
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
            .chain(WATCHED.into_iter().filter(|_| self.watches))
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
            (cells, [] | [Cell::Empty, Cell::Empty]) => Ok(cells),
            _ => Err(Error::usage(format!(
                "{} has a field {}, which the first rows lack; list the fields to read, as in &fields=source,target,weight",
                name(),
                shown(WATCHED[0])
            ))),
        }
    }
}

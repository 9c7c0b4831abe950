//! Writing a selection of what a job computed.

use std::borrow::Cow;

use graphhost_engine::{Aggregate, Results, did_you_mean};
use graphhost_export::{EdgeList, IdType, Out, Sheet, top_rows, write_attributed, write_sheet};
use graphhost_graph::{Budget, Buffer, Cell, Column, Ids, Table, Values};

use crate::{Carry, Error, Part, Selection, Traits};

/// A result, fresh or stored.
#[derive(Clone, Copy)]
pub struct Outcome<'a> {
    /// Its tables.
    pub results: &'a Results,
    /// The aggregators' last values.
    pub aggregators: &'a [(String, Aggregate)],
    /// Those of its algorithm.
    pub traits: &'a Traits,
    /// How typed formats hold its ids.
    pub id_type: IdType,
}

/// Rows that are ready to be written.
pub struct Page<'a> {
    sheet: Sheet<'a>,
    selection: &'a Selection,
    /// `None` for all of them.
    pub(crate) rows: Option<Buffer<u32>>,
    /// How many rows there are on all pages together.
    pub total: usize,
}

impl<'a> Outcome<'a> {
    /// Finds the rows of a selection.
    pub fn page(self, selection: &'a Selection, budget: &Budget) -> Result<Page<'a>, Error> {
        selection.check(self.traits)?;
        let Results { vertices, table, existing, edges } = self.results;
        let ids = &vertices.ids;
        let chosen = find_vertices(&selection.ids, ids)?;
        let is_chosen = |ordinal: u32| chosen.is_empty() || chosen.binary_search(&ordinal).is_ok();
        let is_filtered = !chosen.is_empty();
        match (selection.part, edges) {
            (Part::Vertices, _) => {
                let sheet = self.vertex_sheet(&selection.carry, selection.format)?;
                let rows = (0..table.rows as u32).filter(|&row| self.exists(row) && is_chosen(row));
                self.choose(sheet, table.columns.first(), rows, is_filtered || existing.is_some(), selection, budget)
            }
            (Part::Edges, Some(edges)) => {
                let sheet = Sheet::of_edges(ids, edges).with_id_type(self.id_type);
                let count = u32::try_from(edges.rows).unwrap_or(u32::MAX);
                let rows = (0..count).filter(|&row| !is_filtered || ends(edges, row).any(is_chosen));
                self.choose(sheet, edges.columns.get(2), rows, is_filtered, selection, budget)
            }
            (Part::Edges, None) => Err(Error::Usage("the job was told to keep no result for each edge".into())),
            (Part::Aggregators, _) => {
                let values = self.aggregators.iter().map(|(name, value)| (&**name, cell(value)));
                Ok(Page { sheet: Sheet::of_values(ids, values), selection, rows: None, total: 1 })
            }
        }
    }

    pub(crate) fn exists(self, row: u32) -> bool {
        self.results.existing.as_ref().is_none_or(|existing| existing[row as usize] != 0)
    }

    pub(crate) fn vertex_sheet(self, carry: &Carry, format: graphhost_export::Format) -> Result<Sheet<'a>, Error> {
        let Results { vertices, table, .. } = self.results;
        let sheet = Sheet::of_vertices(&vertices.ids).with_id_type(self.id_type).with_results(&table.columns);
        Ok(sheet.carrying(carry.choose(&vertices.columns, format)?))
    }

    fn choose(
        self,
        sheet: Sheet<'a>,
        ranked_by: Option<&Column>,
        rows: impl Iterator<Item = u32> + Clone,
        is_filtered: bool,
        selection: &'a Selection,
        budget: &Budget,
    ) -> Result<Page<'a>, Error> {
        let Selection { top, offset, limit, .. } = *selection;
        let total = rows.clone().take(top.unwrap_or(usize::MAX)).count();
        let end = limit.map_or(total, |limit| total.min(offset.saturating_add(limit)));
        let ordered = match &selection.sort {
            Some((heading, first)) => {
                Some(sheet.sorted_rows(heading, rows.clone(), end, *first, budget)?.ok_or_else(|| {
                    let (known, hint) =
                        (sheet.headings().collect::<Vec<_>>().join(", "), did_you_mean(heading, sheet.headings()));
                    Error::Usage(format!("there is no column `{heading}` to sort by among {known}{hint}"))
                })?)
            }
            None => top.map(|_| top_rows(ranked_by, rows.clone(), end, self.traits.best(), budget)).transpose()?,
        };
        let rows = match ordered {
            Some(mut rows) => Some(rows.split_off(offset.min(end))),
            None => (is_filtered || selection.is_paged()).then(|| rows.take(end).skip(offset).collect()),
        };
        let rows = rows.map(|rows| Buffer::from_vec(rows, budget)).transpose()?;
        Ok(Page { sheet, selection, rows, total })
    }
}

impl Page<'_> {
    /// The rows, as a table.
    pub fn sheet(&self) -> Cow<'_, Sheet<'_>> {
        self.rows.as_ref().map_or(Cow::Borrowed(&self.sheet), |rows| Cow::Owned(self.sheet.clone().only(rows)))
    }

    /// Writes the rows. A format that [holds the graph](Selection::holds_graph) needs its `edges`.
    pub fn write(&self, edges: Option<&EdgeList>, out: Out, budget: &Budget) -> Result<(), Error> {
        let sheet = self.sheet();
        Ok(match edges.filter(|_| self.selection.holds_graph()) {
            Some(edges) => write_attributed(&sheet, edges, self.selection.format, out, budget),
            None => write_sheet(&sheet, self.selection.format, out, budget),
        }?)
    }
}

/// The ordinals, ascending. Each text is an id or else a comma-separated list.
pub(crate) fn find_vertices(texts: &[String], ids: &Ids) -> Result<Vec<u32>, Error> {
    let listed = texts.iter().flat_map(|text| match ids.find(text) {
        Some(_) => vec![text.as_str()],
        None => text.split(',').map(str::trim).collect(),
    });
    let find = |id| ids.find(id).ok_or_else(|| Error::Usage(format!("`{id}` is not a vertex of the graph")));
    let mut ordinals = listed.map(find).collect::<Result<Vec<_>, _>>()?;
    ordinals.sort_unstable();
    ordinals.dedup();
    Ok(ordinals)
}

fn ends(edges: &Table, row: u32) -> impl Iterator<Item = u32> {
    edges.columns.iter().take(2).filter_map(move |column| match &column.values {
        Values::Vertices(ordinals) => Some(ordinals[row as usize]),
        _ => None,
    })
}

/// An aggregator's value, for a table.
pub fn cell(aggregate: &Aggregate) -> Cell<'_> {
    match aggregate {
        Aggregate::Unset => Cell::Empty,
        Aggregate::Integer(value) => Cell::Integer(*value),
        Aggregate::Float(value) => Cell::Float(*value),
        Aggregate::Boolean(value) => Cell::Boolean(*value),
        Aggregate::Text(text) => Cell::Text(text),
    }
}

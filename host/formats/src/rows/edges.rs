//! A table with a row for each edge.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use graphhost_graph::{Cell, ColumnKind, Id};

use super::{Rows, each_part, each_row, id_of, names, spelled};
use crate::batch::Batch;
use crate::table::{Roles, choose_columns, directedness};
use crate::{InputError, Sink, shown};

pub(crate) fn read_edges(table: &dyn Rows, sink: &Sink) -> Result<(), InputError> {
    let numeric: Vec<_> = table.headings().iter().map(|heading| heading.is_numeric).collect();
    let mut roles = choose_columns(&names(table), &numeric, sink)?;
    if let Some(end) = [roles.source, roles.target].map(|at| &table.headings()[at]).iter().find(|end| end.is_nested) {
        return Err(InputError::new(format!("column {} holds lists, and no ids", shown(&end.name)))
            .fix("unnest it in a query or a view, or read the rows as vertex records with --schema"));
    }
    roles.weight = roles.weight.filter(|_| sink.uses_weights());
    let kind_name = roles.kind.map(|kind| &table.headings()[kind].name);
    let columns = narrow(&mut roles);
    let has_text_ids = AtomicBool::new(false);
    each_part(table, sink, |part, batch| {
        batch.set_spaces(roles.spaces);
        let mut edges = Edges { roles: &roles, sink, has_text_ids: false, has_other_kinds: false };
        each_row(table, part, &columns, sink, |cells| edges.add(cells, batch))?;
        has_text_ids.fetch_or(edges.has_text_ids, Relaxed);
        kind_name.iter().filter(|_| edges.has_other_kinds).for_each(|name| sink.other_column(name));
        Ok(())
    })?;
    if !has_text_ids.into_inner() {
        sink.typed_ids();
    }
    Ok(())
}

/// The columns that have a role. Each role's position becomes that among them.
fn narrow(Roles { source, target, weight, kind, inputs, .. }: &mut Roles) -> Vec<usize> {
    let mut roles: Vec<_> = [source, target].into_iter().chain(weight).chain(kind).collect();
    roles.extend(inputs.iter_mut().flatten());
    let mut columns: Vec<_> = roles.iter().map(|column| **column).collect();
    columns.sort_unstable();
    columns.dedup();
    roles.into_iter().for_each(|column| *column = columns.partition_point(|other| other < column));
    columns
}

/// What one part has shown so far.
struct Edges<'a> {
    roles: &'a Roles,
    sink: &'a Sink<'a>,
    has_text_ids: bool,
    /// Whether the column `type` holds anything but directions.
    has_other_kinds: bool,
}

impl Edges<'_> {
    #[inline]
    fn add(&mut self, cells: &[Cell], batch: &mut Batch) -> Result<(), InputError> {
        let Roles { source, target, weight, kind, inputs, .. } = self.roles;
        let (source, target) = (id_of(cells[*source], "source")?, id_of(cells[*target], "target")?);
        self.has_text_ids |= matches!(source, Id::Text(_)) || matches!(target, Id::Text(_));
        let weight = match weight.map(|weight| cells[weight]) {
            None => None,
            Some(Cell::Float(weight)) => Some(weight),
            Some(Cell::Integer(weight)) => Some(weight as f64),
            Some(other) => Some(self.sink.weight(&spelled(other))?),
        };
        if let Some(kind) = kind.map(|kind| spelled(cells[kind])) {
            let said = directedness(&kind);
            self.has_other_kinds |= said.is_none() && !kind.is_empty();
            batch.set_directed(said.unwrap_or(true));
        }
        if inputs.is_empty() {
            return batch.edge_with(source, target, weight, &[]);
        }
        let given =
            || batch.inputs().iter().zip(inputs).map(|(wanted, at)| (wanted, at.map_or(Cell::Empty, |at| cells[at])));
        let texts: Vec<_> =
            given().map(|(wanted, cell)| (wanted.kind == ColumnKind::Text).then(|| spelled(cell))).collect();
        let values =
            given().zip(&texts).map(|((wanted, cell), text)| wanted.convert(text.as_deref().map_or(cell, Cell::Text)));
        let values = values.collect::<Result<Vec<_>, _>>()?;
        batch.edge_with(source, target, weight, &values)
    }
}

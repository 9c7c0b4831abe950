//! A copy of a table, as a file that reads as the table does.

use graphhost_export::{AvroField, Out, write_avro};
use graphhost_formats::{Heading, Rows};
use graphhost_graph::ColumnKind::{Boolean, Float, Integer, Text};

use crate::{Error, Result};

/// Writes every row as Avro.
pub fn write_snapshot<'a>(table: &'a dyn Rows, out: Out) -> Result<()> {
    let field = |Heading { name, kind, is_numeric, .. }: &'a Heading| {
        // A reader takes a union's first type for the usual one.
        let any = if *is_numeric { [Integer, Float, Text, Boolean] } else { [Text, Integer, Float, Boolean] };
        AvroField { name, kinds: kind.map_or(any.into(), |kind| vec![kind]) }
    };
    let fields = Vec::from_iter(table.headings().iter().map(field));
    let columns = Vec::from_iter(0..fields.len());
    write_avro(&fields, out, |append| {
        let mut take = |row: graphhost_formats::Row| Ok(append(row.cells).map_err(Error::from)?);
        Ok((0..table.parts()).try_for_each(|part| table.read(part, &columns, &mut take))?)
    })
}

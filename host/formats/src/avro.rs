//! Avro container files whose records are the rows of a table.

use std::sync::Mutex;

use apache_avro::schema::RecordField;
use apache_avro::types::Value;
use apache_avro::{Reader, Schema};
use graphhost_graph::{Cell, ColumnKind, lock};

use crate::error::library_message;
use crate::input::Text;
use crate::{Heading, Input, InputError, Row, Rows, TakeRow};

pub(crate) struct AvroRows {
    headings: Vec<Heading>,
    reader: Mutex<Reader<'static, Text>>,
}

impl AvroRows {
    pub fn open(input: Input) -> Result<Self, InputError> {
        let reader = Reader::new(input.into_stream()).map_err(unreadable)?;
        let Schema::Record(record) = reader.writer_schema() else {
            return Err(InputError::new("holds single values, and no records"));
        };
        Ok(Self { headings: record.fields.iter().map(heading).collect(), reader: Mutex::new(reader) })
    }
}

fn heading(field: &RecordField) -> Heading {
    // Few characters may stand in a field's name, so graphhost writes a column's own beside it.
    let name = field.custom_attributes.get("heading").and_then(|name| name.as_str()).unwrap_or(&field.name);
    let types = match &field.schema {
        Schema::Union(union) => union.variants().iter().filter(|schema| !matches!(schema, Schema::Null)).collect(),
        only => vec![only],
    };
    match types[..] {
        [Schema::Int | Schema::Long] => Heading::typed(name, ColumnKind::Integer),
        [Schema::Float | Schema::Double] => Heading::typed(name, ColumnKind::Float),
        [Schema::Boolean] => Heading::typed(name, ColumnKind::Boolean),
        [Schema::String | Schema::Enum(_)] => Heading::typed(name, ColumnKind::Text),
        _ => {
            Heading::loose(name, matches!(types[..], [Schema::Int | Schema::Long | Schema::Float | Schema::Double, ..]))
        }
    }
}

impl Rows for AvroRows {
    fn headings(&self) -> &[Heading] {
        &self.headings
    }

    fn read(&self, _: usize, columns: &[usize], take: TakeRow) -> Result<(), InputError> {
        for (number, record) in (1u64..).zip(&mut *lock(&self.reader)) {
            let Value::Record(mut fields) = record.map_err(unreadable)? else { continue };
            for &column in columns {
                let value = &mut fields[column].1;
                *value = flattened(std::mem::replace(value, Value::Null)).map_err(unreadable)?;
            }
            let cells: Vec<_> = columns.iter().map(|&column| cell(&fields[column].1)).collect();
            take(Row { cells: &cells, name: &|| format!("record {number}") })?;
        }
        Ok(())
    }
}

/// A value that is a cell. What is none, such as a list, is spelled as JSON.
fn flattened(value: Value) -> Result<Value, apache_avro::Error> {
    Ok(match value {
        Value::Union(_, value) => flattened(*value)?,
        Value::Int(value) => Value::Long(value.into()),
        Value::Float(value) => Value::Double(value.into()),
        Value::Null | Value::Boolean(_) | Value::Long(_) | Value::Double(_) | Value::String(_) => value,
        other => match serde_json::Value::try_from(other)? {
            serde_json::Value::String(text) => Value::String(text),
            json => json.as_i64().map_or_else(|| Value::String(json.to_string()), Value::Long),
        },
    })
}

fn cell(value: &Value) -> Cell<'_> {
    match value {
        Value::Boolean(value) => Cell::Boolean(*value),
        Value::Long(value) => Cell::Integer(*value),
        Value::Double(value) => Cell::Float(*value),
        Value::String(text) => Cell::Text(text),
        _ => Cell::Empty,
    }
}

fn unreadable(error: apache_avro::Error) -> InputError {
    let mut causes = std::iter::successors(Some::<&dyn std::error::Error>(&error), |error| error.source());
    let carried =
        causes.find_map(|cause| cause.downcast_ref::<std::io::Error>()?.get_ref()?.downcast_ref::<InputError>());
    carried.cloned().unwrap_or_else(|| InputError::new(format!("cannot be read as Avro: {}", library_message(&error))))
}

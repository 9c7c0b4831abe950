//! Between BSON and the values of records and tables.

use graphhost_graph::Cell;
use mongodb::bson::spec::BinarySubtype;
use mongodb::bson::{Binary, Bson, DateTime, RawBsonRef, RawDocument, oid};

use crate::{Result, Type, Value};

/// What Gora writes for a dot in a map's key.
const DOT: &str = "\u{b7}";

/// The value at a path whose dots nest, unless a field has the dots in its own name.
pub fn at_path<'a>(document: &'a RawDocument, path: &str) -> Result<Option<RawBsonRef<'a>>> {
    Ok(match (document.get(path)?, path.split_once('.')) {
        (None, Some((first, rest))) if let Some(RawBsonRef::Document(inner)) = document.get(first)? => {
            at_path(inner, rest)?
        }
        (found, _) => found,
    })
}

/// `None` for a value that has to be spelled.
#[inline]
pub fn cell(value: RawBsonRef<'_>) -> Option<Cell<'_>> {
    Some(match value {
        RawBsonRef::Null | RawBsonRef::Undefined => Cell::Empty,
        RawBsonRef::Int32(value) => Cell::Integer(value.into()),
        RawBsonRef::Int64(value) => Cell::Integer(value),
        RawBsonRef::Double(value) => Cell::Float(value),
        RawBsonRef::Boolean(value) => Cell::Boolean(value),
        RawBsonRef::String(text) => Cell::Text(text),
        _ => return None,
    })
}

/// A date is milliseconds where the `kind` is a number, and else text.
pub fn value(bson: RawBsonRef, kind: Option<&Type>) -> Result<Value> {
    Ok(match bson {
        _ if let Some(cell) = cell(bson) => cell.into(),
        RawBsonRef::ObjectId(id) => Value::Text(id.to_hex()),
        RawBsonRef::Decimal128(number) => Value::Text(number.to_string()),
        RawBsonRef::Binary(binary) => Value::Bytes(binary.bytes.into()),
        RawBsonRef::DateTime(date) => match date.try_to_rfc3339_string() {
            Ok(text) if kind != Some(&Type::Long) => Value::Text(text),
            _ => Value::Integer(date.timestamp_millis()),
        },
        RawBsonRef::Array(items) => {
            Value::List(items.into_iter().map(|item| value(item?, None)).collect::<Result<_>>()?)
        }
        RawBsonRef::Document(fields) => {
            let entries = fields.into_iter().map(|field| {
                let (name, field) = field?;
                Ok((name.as_str().replace(DOT, "."), value(field, None)?))
            });
            Value::Map(entries.collect::<Result<_>>()?)
        }
        other => Value::Text(Bson::try_from(other)?.to_string()),
    })
}

/// `stored` is the mapping's type for it, if it has one.
pub fn bson(value: Value, stored: &str) -> Bson {
    match (value, stored) {
        (Value::Null, _) => Bson::Null,
        (Value::Integer(value), "int32") if let Ok(value) = i32::try_from(value) => value.into(),
        (Value::Integer(value), "date") => DateTime::from_millis(value).into(),
        (Value::Text(text), "date") if let Ok(date) = DateTime::parse_rfc3339_str(&text) => date.into(),
        (Value::Text(text), "objectid") if let Ok(id) = oid::ObjectId::parse_str(&text) => id.into(),
        (value @ (Value::Boolean(_) | Value::Integer(_) | Value::Float(_)), "string") => value.to_text().into(),
        (Value::Boolean(value), _) => value.into(),
        (Value::Integer(value), _) => value.into(),
        (Value::Float(value), _) => value.into(),
        (Value::Text(text), _) => text.into(),
        (Value::Bytes(bytes), _) => Binary { subtype: BinarySubtype::Generic, bytes }.into(),
        (Value::List(items), _) => items.into_iter().map(|item| bson(item, "")).collect(),
        (Value::Map(entries), _) => {
            Bson::Document(entries.into_iter().map(|(name, value)| (name.replace('.', DOT), bson(value, ""))).collect())
        }
    }
}

/// What asks for the fields that hold these paths. The server would refuse one path that lies inside another.
pub fn projection<'a>(paths: impl IntoIterator<Item = &'a str>) -> mongodb::bson::Document {
    paths.into_iter().map(|path| (path.split('.').next().unwrap_or(path).to_owned(), Bson::Int32(1))).collect()
}

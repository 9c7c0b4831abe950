//! What a record is: an Avro schema, and the kind of its keys.

use apache_avro::Schema as Avro;
use apache_avro::schema::{NamesRef, RecordField, ResolvedSchema};
use graphhost_formats::shown;
use graphhost_graph::ColumnKind;

use crate::{Error, Key, KeyKind, Record, Result, Value};

/// The end of a record that holds itself.
const DEEPEST_TYPE: usize = 8;

/// The fields of a store's records, and the kind of their keys.
#[derive(Clone, Debug)]
pub struct Schema {
    /// The record's name, with its namespace.
    pub name: String,
    /// The kind of the keys, which are not part of a record.
    pub key: KeyKind,
    /// The fields, in the order of a [`Record`]'s slots.
    pub fields: Vec<Field>,
    pub(crate) avro: Avro,
}

/// One field of a record.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    /// Its name.
    pub name: String,
    /// Its type.
    pub kind: Type,
    /// Whether its type is a union with null.
    pub is_nullable: bool,
    /// Whether the schema gives it a default.
    pub has_default: bool,
}

/// The type of a field, as Avro names it.
#[derive(Clone, Debug, PartialEq)]
#[expect(missing_docs)]
pub enum Type {
    Boolean,
    Int,
    Long,
    Float,
    Double,
    /// A string or an enum.
    Text,
    /// Bytes or a fixed.
    Bytes,
    List(Box<Type>),
    Map(Box<Type>),
    Record(Vec<Field>),
}

impl Schema {
    /// Reads the text of an `.avsc` file.
    pub fn parse(avsc: &str, key: KeyKind) -> Result<Self> {
        let invalid =
            |error: apache_avro::Error| Error::usage(format!("the schema is not valid: {}", Error::of_library(&error)));
        let avro = Avro::parse_str(avsc).map_err(invalid)?;
        let Avro::Record(record) = &avro else { return Err(Error::usage("the schema is not that of a record")) };
        let fields = fields(&record.fields, ResolvedSchema::try_from(&avro).map_err(invalid)?.get_names(), 0)?;
        Ok(Self { name: record.name.to_string(), key, fields, avro })
    }

    /// Where a field is among a record's slots.
    pub fn position(&self, field: &str) -> Result<usize> {
        let position = self.fields.iter().position(|other| other.name == field);
        position.ok_or_else(|| Error::usage(format!("{} has no field {}", self.name, shown(field))))
    }

    /// A record that sets these fields.
    pub fn record<'a>(&self, values: impl IntoIterator<Item = (&'a str, Value)>) -> Result<Record> {
        let mut record = vec![None; self.fields.len()];
        for (field, value) in values {
            record[self.position(field)?] = Some(value);
        }
        Ok(record)
    }

    /// The same record with each value of its field's type. A back end calls this on what it is given, and on what
    /// it has read.
    pub fn fit(&self, key: &Key, mut record: Record) -> Result<Record> {
        let bad = |cause: String| Error::usage(format!("{}: {cause}", key.label()));
        if matches!(key, Key::Text(_)) != (self.key == KeyKind::Text) || record.len() != self.fields.len() {
            return Err(bad(format!("the key or the record is not one of {}", self.name)));
        }
        for (slot, field) in record.iter_mut().zip(&self.fields) {
            let fitted = slot.take().map(|value| field.kind.fit(value)).transpose();
            *slot = fitted.map_err(|cause| bad(format!("field {}: {cause}", shown(&field.name))))?;
        }
        Ok(record)
    }

    /// The record that has these `values` in these `fields`, [fitted](Self::fit).
    pub fn found(&self, key: &Key, fields: &[usize], values: impl IntoIterator<Item = Value>) -> Result<Record> {
        let mut record = vec![None; self.fields.len()];
        fields.iter().zip(values).for_each(|(&field, value)| record[field] = Some(value));
        self.fit(key, record)
    }
}

fn fields(fields: &[RecordField], names: &NamesRef, depth: usize) -> Result<Vec<Field>> {
    let field = |RecordField { name, schema, default, .. }: &RecordField| {
        let is_nullable = matches!(schema, Avro::Union(union) if union.is_nullable());
        Ok(Field {
            name: name.clone(),
            kind: type_of(name, schema, names, depth)?,
            is_nullable,
            has_default: default.is_some(),
        })
    };
    fields.iter().map(field).collect()
}

fn type_of(field: &str, schema: &Avro, names: &NamesRef, depth: usize) -> Result<Type> {
    let refused = |what: &str| Err(Error::usage(format!("field {} {what}, which is not provided", shown(field))));
    let inner = |schema| type_of(field, schema, names, depth + 1);
    Ok(match schema {
        _ if depth > DEEPEST_TYPE => return refused(&format!("is nested more than {DEEPEST_TYPE} deep")),
        Avro::Boolean => Type::Boolean,
        Avro::Int | Avro::Date | Avro::TimeMillis => Type::Int,
        Avro::Long | Avro::TimeMicros | Avro::TimestampMillis | Avro::TimestampMicros => Type::Long,
        Avro::Float => Type::Float,
        Avro::Double => Type::Double,
        Avro::String | Avro::Enum(_) | Avro::Uuid(_) => Type::Text,
        Avro::Bytes | Avro::Fixed(_) => Type::Bytes,
        Avro::Array(array) => Type::List(inner(&array.items)?.into()),
        Avro::Map(map) => Type::Map(inner(&map.types)?.into()),
        Avro::Record(record) => Type::Record(fields(&record.fields, names, depth + 1)?),
        Avro::Ref { name } if let Some(schema) = names.get(name) => inner(schema)?,
        Avro::Union(union) => match union.variants() {
            [only] | [Avro::Null, only] | [only, Avro::Null] => type_of(field, only, names, depth)?,
            _ => return refused("is a union of several types"),
        },
        _ => return refused("has a logical type or none"),
    })
}

impl Type {
    /// The value of this type that another stands for, such as a number for its text. Null fits any type.
    pub fn fit(&self, value: Value) -> Result<Value, String> {
        use Value::*;
        Ok(match (self, value) {
            (_, Null) => Null,
            (Self::Boolean, value @ Boolean(_))
            | (Self::Long, value @ Integer(_))
            | (Self::Double, value @ Float(_))
            | (Self::Text, value @ Text(_))
            | (Self::Bytes, value @ Bytes(_)) => value,
            (Self::Boolean, Integer(value @ (0 | 1))) => Boolean(value == 1),
            (Self::Boolean, Text(text)) if ["true", "t", "1", "false", "f", "0"].contains(&&*text) => {
                Boolean(text.starts_with(['t', '1']))
            }
            (Self::Int, Integer(value)) if i32::try_from(value).is_ok() => Integer(value),
            (Self::Int | Self::Long, Float(value)) if value.fract() == 0.0 && value.abs() < 2f64.powi(53) => {
                self.fit(Integer(value as i64))?
            }
            (Self::Int | Self::Long, Text(text)) if let Ok(value) = text.parse() => self.fit(Integer(value))?,
            // An integer may be an id, which rounding would turn into another.
            (Self::Float, Integer(value)) if value as f32 as i128 == value.into() => Float(value as f64),
            (Self::Double, Integer(value)) if value as f64 as i128 == value.into() => Float(value as f64),
            (Self::Float, Float(value)) if (value as f32).is_finite() == value.is_finite() => {
                Float((value as f32).into())
            }
            (Self::Float | Self::Double, Text(text)) if let Ok(value) = text.parse() => self.fit(Integer(value))?,
            (Self::Float | Self::Double, Text(text)) if let Ok(value) = text.parse() => self.fit(Float(value))?,
            (Self::Text, value @ (Boolean(_) | Integer(_) | Float(_))) => Text(value.to_text()),
            (Self::Bytes, Text(text)) if let Some(Ok(bytes)) = text.strip_prefix("\\x").map(hex::decode) => {
                Bytes(bytes)
            }
            (Self::List(kind), List(items)) => {
                List(items.into_iter().map(|item| kind.fit(item)).collect::<Result<_, _>>()?)
            }
            (Self::Map(kind), Map(entries)) => Map(entries
                .into_iter()
                .map(|(name, value)| Ok((name, kind.fit(value)?)))
                .collect::<Result<_, String>>()?),
            (Self::Record(fields), Map(mut entries)) => {
                let entry = |Field { name, kind, .. }: &Field| {
                    Ok((name.clone(), kind.fit(entries.remove(name).unwrap_or(Null))?))
                };
                Map(fields.iter().map(entry).collect::<Result<_, String>>()?)
            }
            (Self::List(_) | Self::Map(_) | Self::Record(_), Text(text))
                if let Ok(json) = serde_json::from_str::<serde_json::Value>(&text)
                    && !json.is_string() =>
            {
                self.fit(json.into())?
            }
            (_, other) => return Err(format!("{} does not fit the type {}", other.shown(), self.name())),
        })
    }

    fn name(&self) -> &'static str {
        match self {
            Self::Boolean => "boolean",
            Self::Int => "int",
            Self::Long => "long",
            Self::Float => "float",
            Self::Double => "double",
            Self::Text => "string",
            Self::Bytes => "bytes",
            Self::List(_) => "array",
            Self::Map(_) => "map",
            Self::Record(_) => "record",
        }
    }

    /// What a new record of Gora's has in a field that cannot be null.
    pub(crate) fn zero(&self) -> Value {
        match self {
            Self::Boolean => Value::Boolean(false),
            Self::Int | Self::Long => Value::Integer(0),
            Self::Float | Self::Double => Value::Float(0.0),
            Self::Text => Value::Text(String::new()),
            Self::Bytes => Value::Bytes(Vec::new()),
            Self::List(_) => Value::List(Vec::new()),
            Self::Map(_) | Self::Record(_) => Value::Map(Default::default()),
        }
    }

    /// The kind of column that holds it, if it is a single value.
    pub(crate) fn column_kind(&self) -> Option<ColumnKind> {
        Some(match self {
            Self::Boolean => ColumnKind::Boolean,
            Self::Int | Self::Long => ColumnKind::Integer,
            Self::Float | Self::Double => ColumnKind::Float,
            Self::Text => ColumnKind::Text,
            Self::Bytes | Self::List(_) | Self::Map(_) | Self::Record(_) => return None,
        })
    }
}

//! Avro container files whose records are the rows of a table. Threads take its blocks in turn.

mod container;

use std::sync::Mutex;

use apache_avro::Schema;
use apache_avro::reader::datum::GenericDatumReader;
use apache_avro::schema::{RecordField, ResolvedSchema};
use graphhost_graph::{Cell, ColumnKind, lock};

use self::container::{Container, long};
use crate::error::library_message;
use crate::rows::recycled;
use crate::{Heading, Input, InputError, Row, Rows, TakeRow};

pub(crate) struct AvroRows {
    headings: Vec<Heading>,
    schema: Schema,
    container: Mutex<Container>,
}

impl AvroRows {
    pub fn open(input: Input) -> Result<Self, InputError> {
        let (container, schema) = Container::open(input.into_stream())?;
        match fields(&schema) {
            [] => Err(InputError::new("holds no records with fields")),
            all => Ok(Self { headings: all.iter().map(heading).collect(), schema, container: Mutex::new(container) }),
        }
    }
}

fn fields(schema: &Schema) -> &[RecordField] {
    if let Schema::Record(record) = schema { &record.fields } else { &[] }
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
        [Schema::Array(_) | Schema::Map(_) | Schema::Record(_)] => Heading::nested(name),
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

    fn parts(&self) -> usize {
        rayon::current_num_threads()
    }

    fn read(&self, _: usize, columns: &[usize], take: TakeRow) -> Result<(), InputError> {
        let shapes = fields(&self.schema).iter().map(|field| Shape::of(&field.schema, &self.schema));
        let shapes = shapes.collect::<Result<Vec<_>, _>>().map_err(|error| unreadable(&error))?;
        let next = || lock(&self.container).next_block();
        while let Some(block) = next()? {
            let (numbers, bytes) = block.unpacked()?;
            let (mut rest, mut spare) = (&bytes[..], Vec::new());
            for number in numbers {
                let mut spelled = Vec::new();
                let mut cells = recycled(spare);
                for (field, shape) in shapes.iter().enumerate() {
                    let value =
                        shape.read(&mut rest).ok_or_else(|| unreadable(&format!("record {number} is damaged")))?;
                    if columns.get(cells.len()) == Some(&field) {
                        cells.push(value.unwrap_or_else(|text| {
                            spelled.push((cells.len(), text));
                            Cell::Empty
                        }));
                    }
                }
                spelled.iter().for_each(|(at, text)| cells[*at] = Cell::Text(text));
                take(Row { cells: &cells, name: &|| format!("record {number}") })?;
                spare = recycled(cells);
            }
            if !rest.is_empty() {
                return Err(unreadable(&"a block is longer than its records"));
            }
        }
        Ok(())
    }
}

/// How to read a field. The library makes a tree of each value, which takes ten times as long for the plain ones.
enum Shape<'a> {
    Null,
    Boolean,
    Integer,
    Float,
    Double,
    Text,
    Union(Vec<Shape<'a>>),
    Other(GenericDatumReader<'a>),
}

impl<'a> Shape<'a> {
    fn of(schema: &'a Schema, whole: &'a Schema) -> Result<Self, apache_avro::Error> {
        Ok(match schema {
            Schema::Null => Self::Null,
            Schema::Boolean => Self::Boolean,
            Schema::Int | Schema::Long => Self::Integer,
            Schema::Float => Self::Float,
            Schema::Double => Self::Double,
            Schema::String => Self::Text,
            Schema::Union(union) => {
                Self::Union(union.variants().iter().map(|variant| Self::of(variant, whole)).collect::<Result<_, _>>()?)
            }
            other => {
                let names = ResolvedSchema::try_from(whole)?;
                Self::Other(GenericDatumReader::builder(other).resolved_writer_schemata(names).build()?)
            }
        })
    }

    /// A cell, or else a text that had to be made, such as a list's JSON. `None` if the bytes are damaged.
    #[inline]
    fn read<'b>(&self, bytes: &mut &'b [u8]) -> Option<Result<Cell<'b>, String>> {
        Some(Ok(match self {
            Self::Null => Cell::Empty,
            Self::Boolean => Cell::Boolean(*bytes.split_off_first()? != 0),
            Self::Integer => Cell::Integer(long(bytes)?),
            Self::Float => Cell::Float(f32::from_le_bytes(bytes.split_off(..4)?.try_into().ok()?).into()),
            Self::Double => Cell::Float(f64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?)),
            Self::Text => {
                let length = usize::try_from(long(bytes)?).ok()?;
                Cell::Text(str::from_utf8(bytes.split_off(..length)?).ok()?)
            }
            Self::Union(shapes) => return shapes.get(usize::try_from(long(bytes)?).ok()?)?.read(bytes),
            Self::Other(reader) => match serde_json::Value::try_from(reader.read_value(bytes).ok()?) {
                Ok(serde_json::Value::String(text)) => return Some(Err(text)),
                Ok(json) => return Some(json.as_i64().map(Cell::Integer).ok_or_else(|| json.to_string())),
                // JSON has no infinity.
                Err(_) => Cell::Empty,
            },
        }))
    }
}

fn unreadable(cause: &dyn std::fmt::Display) -> InputError {
    InputError::new(format!("cannot be read as Avro: {}", library_message(cause)))
}

//! Avro container files. The library's writer orders the header at random, so the same rows would give other bytes.

use std::io;

use apache_avro::Codec;
use graphhost_graph::{Budget, Cell, ColumnKind};
use serde_json::json;

use crate::{Error, Out, Sheet};

const BLOCK_BYTES: usize = 256 << 10;
/// What ends the header and each block.
const MARKER: &[u8; 16] = b"\x89graphhost\xa7\x1c\xe5\x3b\xd0\x62";

/// One column of an Avro file.
pub struct AvroField<'a> {
    /// Its heading, in any characters.
    pub name: &'a str,
    /// The types that its values may have, besides none.
    pub kinds: Vec<ColumnKind>,
}

/// Is given one row at a time.
type Append<'a> = &'a mut dyn FnMut(&[Cell]) -> Result<(), Error>;

/// Writes the rows that `fill` appends.
pub fn write_avro<E: From<Error>>(
    fields: &[AvroField],
    out: Out,
    fill: impl FnOnce(Append) -> Result<(), E>,
) -> Result<(), E> {
    let mut header = b"Obj\x01".to_vec();
    put_long(&mut header, 2);
    ["avro.schema", &schema(fields), "avro.codec", "snappy"]
        .iter()
        .for_each(|text| put_bytes(&mut header, text.as_bytes()));
    put_long(&mut header, 0);
    header.extend(MARKER);
    out.write_all(&header).map_err(Error::Io)?;
    let (mut block, mut rows) = (Vec::new(), 0);
    fill(&mut |cells| {
        fields.iter().zip(cells).try_for_each(|(field, &cell)| put_cell(&mut block, field, cell))?;
        rows += 1;
        if block.len() >= BLOCK_BYTES { write_block(&mut block, &mut rows, out) } else { Ok(()) }
    })?;
    Ok(if rows > 0 { write_block(&mut block, &mut rows, out) } else { Ok(()) }?)
}

fn write_block(block: &mut Vec<u8>, rows: &mut i64, out: Out) -> Result<(), Error> {
    let (mut block, mut framed) = (std::mem::take(block), Vec::new());
    Codec::Snappy.compress(&mut block).map_err(io::Error::other)?;
    put_long(&mut framed, std::mem::take(rows));
    put_bytes(&mut framed, &block);
    framed.extend(MARKER);
    Ok(out.write_all(&framed)?)
}

pub(crate) fn write_sheet(sheet: &Sheet, out: Out, budget: &Budget) -> Result<(), Error> {
    let fields: Vec<_> = sheet.columns().map(|(name, kind)| AvroField { name, kinds: vec![kind] }).collect();
    write_avro(&fields, out, |append| sheet.each_row(budget, append))
}

/// Names that Avro allows, all different.
fn field_names(fields: &[AvroField]) -> Vec<String> {
    let mut names = Vec::<String>::new();
    for field in fields {
        let mut name = field.name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        while !name.starts_with(|first: char| !first.is_ascii_digit()) || names.contains(&name) {
            name.insert(0, '_');
        }
        names.push(name);
    }
    names
}

fn schema(fields: &[AvroField]) -> String {
    let type_name = |kind: &ColumnKind| match kind {
        ColumnKind::Text => "string",
        ColumnKind::Integer => "long",
        ColumnKind::Float => "double",
        ColumnKind::Boolean => "boolean",
    };
    let fields = fields.iter().zip(field_names(fields)).map(|(field, name)| {
        let types: Vec<_> = ["null"].into_iter().chain(field.kinds.iter().map(type_name)).collect();
        let mut json = json!({ "name": name, "type": types });
        if field.name != name {
            json["heading"] = field.name.into();
        }
        json
    });
    json!({ "type": "record", "name": "Row", "fields": Vec::from_iter(fields) }).to_string()
}

/// The number of a branch of the field's union, and then the value.
fn put_cell(block: &mut Vec<u8>, field: &AvroField, cell: Cell) -> Result<(), Error> {
    let kind = match cell {
        Cell::Empty => None,
        Cell::Integer(_) => Some(ColumnKind::Integer),
        Cell::Float(_) => Some(ColumnKind::Float),
        Cell::Boolean(_) => Some(ColumnKind::Boolean),
        Cell::Text(_) => Some(ColumnKind::Text),
    };
    let branch = kind.map_or(Some(0), |kind| Some(1 + field.kinds.iter().position(|&allowed| allowed == kind)?));
    put_long(block, branch.ok_or_else(|| Error::Unfit(format!("column {:?} holds several types", field.name)))? as i64);
    match cell {
        Cell::Empty => {}
        Cell::Integer(value) => put_long(block, value),
        Cell::Float(value) => block.extend(value.to_le_bytes()),
        Cell::Boolean(value) => block.push(value.into()),
        Cell::Text(text) => put_bytes(block, text.as_bytes()),
    }
    Ok(())
}

/// In zigzag form, seven bits to a byte.
fn put_long(block: &mut Vec<u8>, value: i64) {
    let mut rest = ((value << 1) ^ (value >> 63)) as u64;
    while rest >= 0x80 {
        block.push(rest as u8 | 0x80);
        rest >>= 7;
    }
    block.push(rest as u8);
}

fn put_bytes(block: &mut Vec<u8>, bytes: &[u8]) {
    put_long(block, bytes.len() as i64);
    block.extend(bytes);
}

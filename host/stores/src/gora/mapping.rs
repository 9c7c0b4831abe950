//! `gora-X-mapping.xml`: where a store keeps each field.

use graphhost_formats::shown;
use roxmltree::{Document, Node, ParsingOptions};

use super::not_provided;
use crate::graph::shapes_graph;
use crate::{Error, KeyKind, Result, Schema};

/// What only the mappings of stores that are not provided have: an element's name, or an attribute's.
const FOREIGN: [(&str, &[&str]); 2] =
    [("Cassandra", &["keyspace", "cassandraKey"]), ("HBase", &["family", "qualifier"])];

/// The mapping of one schema.
#[derive(Clone, Debug)]
pub(crate) struct Mapping {
    pub key: KeyKind,
    /// A table, a collection or a prefix.
    pub table: String,
    /// The attribute that gave it, which tells the kind of store.
    pub table_attribute: &'static str,
    /// Redis's.
    pub database: Option<String>,
    /// SQL's.
    pub key_column: Option<String>,
    /// A place for each field of the schema.
    pub fields: Vec<Placed>,
}

#[derive(Clone, Debug)]
pub(crate) struct Placed {
    /// A column, or a document's field.
    pub column: String,
    /// The store's type for it, in lower case.
    pub kind: String,
}

impl Mapping {
    /// Fields that are not stored are taken out of the schema.
    pub fn parse(xml: &str, schema: &mut Schema) -> Result<Self> {
        let document =
            Document::parse_with_options(xml, ParsingOptions { allow_dtd: true, ..ParsingOptions::default() });
        let document = document.map_err(|error| Error::usage(format!("the mapping is not valid XML: {error}")))?;
        let has =
            |word: &&str| document.descendants().any(|node| node.has_tag_name(*word) || node.has_attribute(*word));
        if let Some((store, _)) = FOREIGN.iter().find(|(_, words)| words.iter().any(has)) {
            return Err(not_provided(store));
        }
        let class = class(document.root_element(), &schema.name)?;
        let children = |name: &'static str| class.children().filter(move |node| node.has_tag_name(name));
        let named = ["document", "prefix", "table"].into_iter().find_map(|name| Some((name, class.attribute(name)?)));
        let (table_attribute, table) = named.unwrap_or(("", simple_name(&schema.name)));
        let mut key_column = children("primarykey").find_map(|key| key.attribute("column"));
        let mut fields = vec![None; schema.fields.len()];
        for field in children("field") {
            let name = field.attribute("name").unwrap_or_default();
            let column = field.attribute("docfield").or(field.attribute("column")).unwrap_or(name);
            let kind = field.attribute("type").unwrap_or_default().to_ascii_lowercase();
            key_column = key_column.or((field.attribute("primarykey") == Some("true")).then_some(column));
            fields[schema.position(name)?] = Some(Placed { column: column.into(), kind });
        }
        if let Some((field, _)) =
            schema.fields.iter().zip(&fields).find(|(field, placed)| placed.is_none() && shapes_graph(field))
        {
            return Err(Error::usage(format!("the mapping does not say where field {} is", shown(&field.name))));
        }
        let mut placed = fields.iter();
        schema.fields.retain(|_| placed.next().is_some_and(Option::is_some));
        Ok(Self {
            key: key_kind(class.attribute("keyClass").unwrap_or("String"))?,
            table: table.into(),
            table_attribute,
            database: class.attribute("database").map(Into::into),
            key_column: key_column.map(Into::into),
            fields: fields.into_iter().flatten().collect(),
        })
    }
}

fn simple_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// Generated classes are often in another package than their schema's namespace.
fn class<'a>(root: Node<'a, 'a>, record: &str) -> Result<Node<'a, 'a>> {
    let classes = Vec::from_iter(root.children().filter(|node| node.has_tag_name("class")));
    let name = |class: &Node<'a, 'a>| class.attribute("name").unwrap_or_default();
    let alike = Vec::from_iter(classes.iter().filter(|class| simple_name(name(class)) == simple_name(record)));
    match (classes.iter().find(|class| name(class) == record), &alike[..]) {
        (Some(&class), _) | (None, &[&class]) => Ok(class),
        _ => {
            let names = Vec::from_iter(classes.iter().map(|class| shown(name(class))));
            Err(Error::usage(format!("the mapping has no class {} among [{}]", shown(record), names.join(", "))))
        }
    }
}

fn key_kind(class: &str) -> Result<KeyKind> {
    match simple_name(class) {
        "String" | "CharSequence" | "Utf8" => Ok(KeyKind::Text),
        "Long" | "Integer" | "Short" => Ok(KeyKind::Integer),
        _ => Err(Error::usage(format!(
            "the keyClass {} is not provided; keys are String, Long or Integer",
            shown(class)
        ))),
    }
}

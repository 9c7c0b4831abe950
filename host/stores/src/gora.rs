//! Opening a store from Gora's three files.

mod mapping;
mod properties;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use self::mapping::{Mapping, Placed};
use self::properties::{Location, Properties};
use crate::{Address, AvroStore, DataStore, Error, KeyKind, Kind, Result, Schema, Type};

/// Where the description of a store is.
#[derive(Clone, Default)]
pub struct Gora {
    /// The `.avsc` file.
    pub schema: PathBuf,
    /// The `gora-X-mapping.xml` file. An Avro file needs none.
    pub mapping: Option<PathBuf>,
    /// The `gora.properties` file.
    pub properties: Option<PathBuf>,
    /// A database's URL or an Avro file, in place of what the properties say.
    pub location: Option<PathBuf>,
    /// Whether it is for results, which the properties may send to another Avro file.
    pub is_output: bool,
}

impl Gora {
    /// Reads the files and connects.
    pub fn open(&self) -> Result<Arc<dyn DataStore>> {
        let mut schema = parsed(&self.schema, |text| Schema::parse(text, KeyKind::Text))?;
        // Solr's mappings have the words of SQL's, so only their usual name tells them apart.
        if self.mapping.as_deref().is_some_and(|path| path.ends_with("gora-solr-mapping.xml")) {
            return Err(not_provided("Solr"));
        }
        let mut stored = schema.clone();
        let mapping =
            self.mapping.as_deref().map(|path| parsed(path, |text| Mapping::parse(text, &mut stored))).transpose()?;
        let key_type = schema.fields.get(AvroStore::key_field(&schema)).map(|field| &field.kind);
        let of_field = if matches!(key_type, Some(Type::Int | Type::Long)) { KeyKind::Integer } else { KeyKind::Text };
        schema.key = mapping.as_ref().map_or(of_field, |mapping| mapping.key);

        let properties =
            self.properties.as_deref().map(|path| Properties::read(path).map_err(|error| error.at(path.display())));
        let properties = properties.transpose()?.unwrap_or_default();
        let address = match self.location(&properties, mapping.as_ref())? {
            Location::Avro { path, is_container: true } => return Ok(Arc::new(AvroStore::new(path, schema))),
            Location::Avro { path, is_container: false } => return Ok(Arc::new(AvroStore::bare(path, schema))),
            Location::Database(address) => address,
        };
        let schema = Schema { key: schema.key, ..stored };
        let (name, kind) = (address.to_string(), address.kind());
        if !self.is_output && address.file().is_some_and(|file| !file.exists()) {
            return Err(Error::usage("there is no such file").at(name));
        }
        let mapping = mapping.ok_or_else(|| Error::usage("records in a database need a mapping file").at(&name))?;
        let store: Result<Arc<dyn DataStore>> = match kind {
            #[cfg(feature = "postgres")]
            Kind::Postgres => crate::sql::records::<crate::postgres::Link>(address, schema, mapping),
            #[cfg(feature = "sqlite")]
            Kind::Sqlite => crate::sql::records::<crate::sqlite::Link>(address, schema, mapping),
            #[cfg(feature = "redis")]
            Kind::Redis => crate::redis::records(address, schema, mapping, &properties.redis()?),
            #[cfg(feature = "mongodb")]
            Kind::MongoDb => crate::mongodb::records(address, schema, mapping),
            _ if kind.holds_files() => Err(Error::usage("records are read from a database or a local Avro file")),
            _ => Err(Error::not_built(kind.name())),
        };
        let check = |store: Arc<dyn DataStore>| match self.is_output && kind != Kind::Redis && !properties.may_create()
        {
            true if !store.schema_exists()? => Err(Error::usage("it does not exist, and autocreateschema is false")),
            _ => Ok(store),
        };
        store.and_then(check).map_err(|error| error.at(name))
    }

    fn location(&self, properties: &Properties, mapping: Option<&Mapping>) -> Result<Location> {
        match (&self.location, &self.properties) {
            (Some(path), _) => match Address::of(path)? {
                Some(address) => Ok(Location::Database(address)),
                None if self.is_output && path.extension().is_none_or(|extension| extension != "avro") => {
                    Err(Error::usage("records go to a database, or to a file that ends in .avro").at(path.display()))
                }
                None => Ok(Location::Avro { path: path.clone(), is_container: true }),
            },
            (None, Some(path)) => {
                properties.location(mapping, self.is_output).map_err(|error| error.at(path.display()))
            }
            (None, None) => Err(Error::usage("nothing says where the records are; give gora.properties or a URL")),
        }
    }
}

#[cfg(feature = "redis")]
pub(crate) use self::properties::RedisSettings;

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).map_err(|error| Error::usage(format!("cannot be opened: {error}")))
}

fn parsed<T>(path: &Path, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
    let text = read(path).map(|bytes| encoding_rs::UTF_8.decode(&bytes).0.into_owned());
    text.and_then(|text| parse(&text)).map_err(|error| error.at(path.display()))
}

fn not_provided(store: &str) -> Error {
    Error::usage(format!("{store} is not provided; the stores are PostgreSQL, SQLite, Redis, MongoDB and Avro files"))
}

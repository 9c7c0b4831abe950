//! `gora.properties`: which store, and how to reach it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use graphhost_formats::shown;

use super::{Mapping, not_provided};
use crate::{Address, Error, Result};

/// Parts of the names of Gora's classes, and what their stores are called.
const FOREIGN: [(&str, &str); 3] = [("hbase", "HBase"), ("cassandra", "Cassandra"), ("solr", "Solr")];

#[derive(Default)]
pub(crate) struct Properties(HashMap<String, String>);

pub(super) enum Location {
    Database(Address),
    Avro { path: PathBuf, is_container: bool },
}

/// How Gora was told to use Redis.
pub(crate) struct RedisSettings {
    /// Whether each field has a key of its own.
    pub is_multikey: bool,
    /// What the sentinels call the master, if the addresses are theirs.
    pub master: Option<String>,
}

impl Properties {
    pub fn read(path: &Path) -> Result<Self> {
        let text = encoding_rs::UTF_8.decode(&super::read(path)?).0.into_owned();
        let mut all = HashMap::new();
        let read = java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8)
            .read_into(|name, value| _ = all.insert(name, value));
        // The library's message may quote a password.
        read.map_err(|error| Error::usage(format!("line {} is not valid", error.line_number().unwrap_or(1))))?;
        Ok(Self(all))
    }

    /// Looks under a store's own names, and then under `gora.datastore`.
    fn get(&self, stores: &[&str], key: &str) -> Option<&str> {
        let mut values =
            stores.iter().chain(&["datastore"]).filter_map(|store| self.0.get(&format!("gora.{store}.{key}")));
        values.next().map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    fn require(&self, stores: &[&str], key: &str) -> Result<&str> {
        self.get(stores, key).ok_or_else(|| Error::usage(format!("gora.{}.{key} is not set", stores[0])))
    }

    /// A mapping's words say which store it is for, and win over the default store: a job's output may be in
    /// another store than its input.
    pub(super) fn location(&self, mapping: Option<&Mapping>, is_output: bool) -> Result<Location> {
        let default = self.get(&[], "default").unwrap_or_default();
        let class = default.rsplit('.').next().unwrap_or_default().to_ascii_lowercase();
        let foreign = FOREIGN.iter().find(|(part, _)| class.contains(part));
        let address = match (mapping.map_or("", |mapping| mapping.table_attribute), class.as_str()) {
            ("document", _) | ("", "mongostore") => self.mongodb()?,
            ("prefix", _) | ("", "redisstore") => self.redis_address()?,
            ("table", _) if !class.contains("solr") && self.get(&["sqlstore"], "jdbc.url").is_some() => self.sql()?,
            _ if let Some((_, store)) = foreign => return Err(not_provided(store)),
            ("table", _) | (_, "sqlstore") => self.sql()?,
            (_, "avrostore" | "datafileavrostore") => return self.avro(&class, is_output),
            (_, "memstore") => return Err(Error::usage("MemStore keeps nothing from one command to the next")),
            (_, "") => return Err(Error::usage("gora.datastore.default is not set")),
            _ => return Err(not_provided(&shown(default))),
        };
        Ok(Location::Database(address))
    }

    pub fn may_create(&self) -> bool {
        !self.get(&[], "autocreateschema").is_some_and(|allowed| allowed.eq_ignore_ascii_case("false"))
    }

    fn avro(&self, class: &str, is_output: bool) -> Result<Location> {
        let (stores, is_container) = ([class, "avrostore"], class == "datafileavrostore");
        if !is_container && self.get(&stores, "codec.type").is_some_and(|codec| !codec.eq_ignore_ascii_case("binary")) {
            return Err(Error::usage("of the codecs of AvroStore only BINARY is provided"));
        }
        let path = self.require(&stores, if is_output { "output.path" } else { "input.path" })?;
        let path = path.strip_prefix("file://").or(path.strip_prefix("file:")).unwrap_or(path);
        match Address::of(Path::new(path))? {
            Some(address) => Ok(Location::Database(address)),
            None => Ok(Location::Avro { path: path.into(), is_container }),
        }
    }

    fn sql(&self) -> Result<Address> {
        let url = self.require(&["sqlstore"], "jdbc.url")?;
        let address = Address::parse(url.strip_prefix("jdbc:").unwrap_or(url))?;
        Ok(self.with_login(address, &["sqlstore"], ["jdbc.user", "jdbc.password"]))
    }

    fn mongodb(&self) -> Result<Address> {
        let stores = ["mongodb", "mongostore"];
        let servers = self.require(&stores, "servers")?.replace(' ', "");
        let mut address = Address::parse(&format!("mongodb://{servers}"))?;
        address.path = self.require(&stores, "db")?.into();
        let write_concern = self.get(&stores, "writeconcern").map(|concern| match &*concern.to_ascii_uppercase() {
            "MAJORITY" => ("w", "majority"),
            "JOURNALED" | "JOURNAL_SAFE" | "FSYNCED" | "FSYNC_SAFE" => ("journal", "true"),
            "W2" | "REPLICA_ACKNOWLEDGED" | "REPLICAS_SAFE" => ("w", "2"),
            "W3" => ("w", "3"),
            // A write that is not acknowledged could be lost unnoticed.
            _ => ("w", "1"),
        });
        let settings = [("authentication.type", "authMechanism"), ("readpreference", "readPreference")];
        let settings = settings.into_iter().filter_map(|(key, name)| Some((name, self.get(&stores, key)?)));
        let address = settings.chain(write_concern).fold(address, |address, (name, value)| address.with(name, value));
        Ok(self.with_login(address, &stores, ["login", "secret"]))
    }

    fn redis_address(&self) -> Result<Address> {
        let stores = ["datastore.redis", "redisstore"];
        let listed = self.require(&stores, "address")?.replace(' ', "");
        let scheme = if listed.starts_with("rediss://") { "rediss://" } else { "redis://" };
        let address = Address::parse(&format!("{scheme}{}", listed.replace(scheme, "")))?;
        Ok(self.with_login(address, &stores, ["user", "password"]))
    }

    pub fn redis(&self) -> Result<RedisSettings> {
        let stores = ["datastore.redis", "redisstore"];
        let word = |key, usual: &str| self.get(&stores, key).unwrap_or(usual).to_ascii_uppercase();
        let master = match word("mode", "SINGLE").as_str() {
            "SINGLE" | "REPLICATED" => None,
            "SENTINEL" => Some(self.require(&stores, "masterName")?.into()),
            other => return Err(Error::usage(format!("Redis's mode {} is not provided", shown(other)))),
        };
        match word("storage", "SINGLEKEY").as_str() {
            storage @ ("SINGLEKEY" | "MULTIKEY") => Ok(RedisSettings { is_multikey: storage == "MULTIKEY", master }),
            other => Err(Error::usage(format!("Redis's storage is SINGLEKEY or MULTIKEY, not {}", shown(other)))),
        }
    }

    fn with_login(&self, mut address: Address, stores: &[&str], [user, password]: [&str; 2]) -> Address {
        address.user = self.get(stores, user).map(Into::into).or(address.user);
        address.password = self.get(stores, password).map(Into::into).or(address.password);
        address
    }
}

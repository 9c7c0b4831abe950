//! Redis, in Gora's layout: a hash at `PREFIX.{KEY}` for each row, and the keys in the sorted set `PREFIX.index`.

mod index;
mod read;
mod records;
mod write;

use redis::{Client, ClientTlsConfig, Connection, ErrorKind, RedisError, TlsCertificates, cmd};

pub(crate) use self::read::rows;
pub(crate) use self::records::records;
pub(crate) use self::write::{exists, stage};
use crate::network::{CONNECT_PATIENCE, PATIENCE, choose_cryptography};
use crate::{Address, Error, Result};

/// As `redis-cli` names them.
const TLS_FILES: [&str; 3] = ["cacert", "cert", "key-file"];
/// The rows that are asked for, or sent, at once.
const BATCH_ROWS: usize = 2048;

fn connect(address: &Address) -> Result<Connection> {
    choose_cryptography();
    let mut address = address.clone();
    address.password = address.password.or(std::env::var("REDISCLI_AUTH").ok());
    let read = |file| std::fs::read(file).map_err(|error| Error::usage(format!("cannot use {file}: {error}")));
    let [roots, certificate, key] = TLS_FILES.map(|name| address.param(name).map(read).transpose());
    let client_tls =
        certificate?.zip(key?).map(|(client_cert, client_key)| ClientTlsConfig { client_cert, client_key });
    let (url, files) = (address.for_driver(|_| false), TlsCertificates { client_tls, root_cert: roots? });
    let client = match address.scheme == "rediss" {
        true => Client::build_with_tls(url, files)?,
        false if address.settings().next().is_some() => return Err(Error::usage("certificates are for rediss://")),
        false => Client::open(url)?,
    };
    let connection = client.get_connection_with_timeout(CONNECT_PATIENCE)?;
    connection.set_read_timeout(Some(PATIENCE))?;
    connection.set_write_timeout(Some(PATIENCE))?;
    Ok(connection)
}

/// The address of the master, given those of several replicas or, with its `name`, of sentinels.
fn master(address: &Address, name: Option<&str>) -> Result<Address> {
    let at = |hosts: &str| {
        let mut one = address.clone();
        one.hosts = hosts.into();
        one
    };
    let ask = |host: &str| match name {
        Some(name) => {
            let mut sentinel = at(host);
            (sentinel.path, sentinel.password) = (String::new(), None);
            let found: Option<(String, u16)> =
                cmd("SENTINEL").arg("get-master-addr-by-name").arg(name).query(&mut connect(&sentinel)?)?;
            let (host, port) = found.ok_or_else(|| Error::usage("the sentinels know no master of that name"))?;
            Ok(at(&if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") }))
        }
        None if host == address.hosts => Ok(at(host)),
        None => match cmd("INFO").arg("replication").query::<String>(&mut connect(&at(host))?)?.contains("role:master")
        {
            true => Ok(at(host)),
            false => Err(Error::failed("none of the servers is the master")),
        },
    };
    let mut hosts = address.hosts.split(',');
    let mut found = ask(hosts.next().unwrap_or_default());
    while found.is_err()
        && let Some(host) = hosts.next()
    {
        found = ask(host);
    }
    found
}

impl From<RedisError> for Error {
    fn from(error: RedisError) -> Self {
        let is_usage = matches!(error.kind(), ErrorKind::AuthenticationFailed | ErrorKind::InvalidClientConfig)
            || matches!(error.code(), Some("NOAUTH" | "NOPERM" | "WRONGPASS" | "WRONGTYPE"));
        match error.code() {
            Some("MOVED" | "ASK" | "CROSSSLOT") => Self::usage("Redis Cluster is not provided"),
            _ if is_usage => Self::usage(error.to_string()),
            _ => Self::failed(error.to_string()),
        }
    }
}

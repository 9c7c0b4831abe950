//! PostgreSQL.

mod read;
mod snapshot;
mod tls;
mod write;

use std::env;
use std::pin::pin;

use futures_util::TryStreamExt;
use tokio::runtime::{Builder, Runtime};
use tokio_postgres::{Client, Config, SimpleQueryMessage};

pub(crate) use self::read::rows;
pub(crate) use self::write::{exists, stage};
use crate::network::{CONNECT_PATIENCE, PATIENCE};
use crate::sql::{self, Column, quoted};
use crate::{Address, Error, Result, Type, Value};

/// Floats are to read back exactly, and a scan is to start at the start, so that a row's number tells which it is.
const SETTINGS: &str = "SET extra_float_digits = 3; SET bytea_output = hex; SET synchronize_seqscans = off";

/// A connection, which the thread that uses it drives.
pub(crate) struct Link {
    client: Client,
    runtime: Driver,
}

/// A runtime that may be dropped anywhere. A plain one panics if that happens in an asynchronous task.
struct Driver(Option<Runtime>);

impl std::ops::Deref for Driver {
    type Target = Runtime;

    fn deref(&self) -> &Runtime {
        self.0.as_ref().expect("it is there until it is dropped")
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl Link {
    fn run(&self, statements: &str) -> Result<()> {
        Ok(self.runtime.block_on(self.client.batch_execute(statements))?)
    }
}

/// The URL's settings, and for what it leaves out libpq's variables.
fn config(address: &Address) -> Result<Config> {
    let url = address.for_driver(|name| !tls::SETTINGS.contains(&name));
    let mut config: Config = url.parse().map_err(|error| Error::usage(Error::of_library(&error).to_string()))?;
    let variable = |name| env::var(name).ok().filter(|value| !value.is_empty());
    if config.get_hosts().is_empty() && config.get_hostaddrs().is_empty() {
        config.host(variable("PGHOST").unwrap_or("localhost".into()));
        variable("PGPORT").and_then(|port| port.parse().ok()).map(|port| config.port(port));
    }
    variable("PGUSER").filter(|_| config.get_user().is_none()).map(|user| config.user(user));
    variable("PGPASSWORD").filter(|_| config.get_password().is_none()).map(|password| config.password(password));
    variable("PGDATABASE").filter(|_| config.get_dbname().is_none()).map(|database| config.dbname(database));
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(CONNECT_PATIENCE);
    }
    if config.get_application_name().is_none() {
        config.application_name("graphhost");
    }
    config.keepalives_idle(PATIENCE).keepalives_interval(CONNECT_PATIENCE);
    Ok(config)
}

fn literal(text: &str) -> Result<String> {
    match text.contains('\0') {
        true => Err(Error::usage("PostgreSQL cannot hold text with a zero byte")),
        false => Ok(format!("E'{}'", text.replace('\\', "\\\\").replace('\'', "''"))),
    }
}

impl sql::Link for Link {
    type Pin = Option<snapshot::Exported>;

    const BEGIN: &str = "BEGIN";
    const ORDERS_TEXT_BY_BYTES: bool = false;
    const FOLDS_CASE: bool = false;

    fn connect(address: &Address) -> Result<Self> {
        let (mut config, runtime) = (config(address)?, Builder::new_current_thread().enable_all().build()?);
        let tls = tls::connector(address, &mut config)?;
        // The driver's own limit ends once a socket is open.
        let connected = runtime.block_on(async { tokio::time::timeout(PATIENCE, config.connect(tls)).await });
        let (client, connection) = connected.map_err(|_| Error::failed("the server does not answer"))??;
        runtime.spawn(connection);
        let link = Self { client, runtime: Driver(Some(runtime)) };
        link.run(SETTINGS).map(|()| link)
    }

    fn pinned(address: &Address) -> Result<(Self, Self::Pin)> {
        let mut link = Self::connect(address)?;
        link.begin_reading(address).map(|exported| (link, exported))
    }

    fn join(address: &Address, pin: &Self::Pin) -> Option<Self> {
        let (exported, link) = (pin.as_ref()?, Self::connect(address).ok()?);
        link.share(exported).ok().map(|()| link)
    }

    fn table_name(address: &Address, table: &str) -> String {
        match address.param("schema").map(|schema| (schema, table)).or(table.split_once('.')) {
            Some((schema, table)) => format!("{}.{}", quoted(schema), quoted(table)),
            None => quoted(table),
        }
    }

    fn columns(&mut self, table: &str) -> Result<Vec<Column>> {
        let sql = format!(
            "SELECT attname, typcategory = 'N' FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid \
             WHERE attrelid = to_regclass({}) AND attnum > 0 AND NOT attisdropped",
            literal(table)?
        );
        let mut columns = Vec::new();
        self.query(&sql, &[], &mut |row| {
            columns.push(Column { name: row[0].to_text(), is_numeric: row[1].to_text() == "t" });
            Ok(true)
        })?;
        Ok(columns)
    }

    fn column_type(kind: &Type) -> &'static str {
        match kind {
            Type::Boolean => "boolean",
            Type::Int => "integer",
            Type::Long => "bigint",
            Type::Float => "real",
            Type::Double => "double precision",
            Type::Text => "text",
            Type::Bytes => "bytea",
            Type::List(_) | Type::Map(_) | Type::Record(_) => "json",
        }
    }

    fn as_bytes(column: &str) -> String {
        format!("{column}::text COLLATE \"C\"")
    }

    /// A quoted literal has no type, and so takes that of its column, whichever that is.
    fn bind(value: Value, _: &mut Vec<Value>) -> Result<String> {
        if value == Value::Null { Ok("NULL".into()) } else { literal(&value.to_text()) }
    }

    fn execute(&mut self, sql: &str, _: &[Value]) -> Result<u64> {
        let answers = self.runtime.block_on(self.client.simple_query(sql))?;
        Ok(answers
            .iter()
            .map(|answer| if let SimpleQueryMessage::CommandComplete(rows) = answer { *rows } else { 0 })
            .sum())
    }

    fn query(&mut self, sql: &str, _: &[Value], take: &mut dyn FnMut(Vec<Value>) -> Result<bool>) -> Result<()> {
        let mut answers = pin!(self.runtime.block_on(self.client.simple_query_raw(sql))?);
        while let Some(answer) = self.runtime.block_on(answers.try_next())? {
            let SimpleQueryMessage::Row(row) = answer else { continue };
            let value = |at| Ok(row.try_get(at)?.map_or(Value::Null, |text| Value::Text(text.into())));
            if !take((0..row.len()).map(value).collect::<Result<_>>()?)? {
                break;
            }
        }
        Ok(())
    }
}

impl From<tokio_postgres::Error> for Error {
    fn from(error: tokio_postgres::Error) -> Self {
        let Some(refusal) = error.as_db_error() else { return Self::of_library(&error) };
        let text = Vec::from_iter([Some(refusal.message()), refusal.detail()].into_iter().flatten()).join(": ");
        // The classes of SQLSTATE for bad data, a bad statement, a wrong name and a refused login.
        let is_usage = ["0A", "22", "23", "25", "28", "2B", "3D", "3F", "42"]
            .iter()
            .any(|class| refusal.code().code().starts_with(class));
        if is_usage { Self::usage(text) } else { Self::failed(text) }
    }
}

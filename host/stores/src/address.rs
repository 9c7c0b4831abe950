//! The URL of a table or of a file in a store. It is shown without its password.

mod overlap;

use std::fmt;
use std::path::Path;

use graphhost_formats::shown;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::{Error, Result};

/// The parameters that say where in a database the rows are. They are safe to show.
const PLACES: [&str; 4] = ["schema", "table", "collection", "match"];
/// All parameters that are graphhost's own, and that no driver gets.
const OWN: [&str; 8] = ["schema", "table", "collection", "match", "query", "key", "fields", "snapshot"];

/// A kind of store.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Kind {
    Postgres,
    Sqlite,
    Redis,
    MongoDb,
    S3,
    Hdfs,
}

impl Kind {
    fn of(scheme: &str) -> Option<Self> {
        Some(match scheme {
            "postgres" | "postgresql" => Self::Postgres,
            "sqlite" => Self::Sqlite,
            "redis" | "rediss" => Self::Redis,
            "mongodb" | "mongodb+srv" => Self::MongoDb,
            "s3" | "s3a" => Self::S3,
            "hdfs" | "viewfs" => Self::Hdfs,
            _ => return None,
        })
    }

    /// Its usual scheme.
    pub fn name(self) -> &'static str {
        ["postgres", "sqlite", "redis", "mongodb", "s3", "hdfs"][self as usize]
    }

    /// Whether it holds files, and not tables.
    pub fn holds_files(self) -> bool {
        matches!(self, Self::S3 | Self::Hdfs)
    }
}

/// A store's URL.
#[derive(Clone, PartialEq, Eq)]
pub struct Address {
    kind: Kind,
    pub(crate) scheme: String,
    pub(crate) user: Option<String>,
    pub(crate) password: Option<String>,
    /// With their ports, as they were written.
    pub(crate) hosts: String,
    /// A database, a key or a file.
    pub(crate) path: String,
    params: Vec<(String, String)>,
}

impl Address {
    /// `None` for the path of a local file.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        let is_scheme =
            |text: &str| text.len() > 1 && text.chars().all(|c| c.is_ascii_alphanumeric() || "+:".contains(c));
        let is_url = |text: &&str| {
            text.starts_with("sqlite:") || text.split_once("://").is_some_and(|(scheme, _)| is_scheme(scheme))
        };
        path.to_str().filter(is_url).map(Self::parse).transpose()
    }

    /// Reads a URL. An error quotes no part of it that could be of a password.
    pub fn parse(url: &str) -> Result<Self> {
        let (scheme, rest) = url.split_once(':').unwrap_or_default();
        let scheme = scheme.to_ascii_lowercase();
        let kind = Kind::of(&scheme).ok_or_else(|| {
            let known = "postgres://, sqlite:, redis://, mongodb://, s3:// and hdfs://";
            Error::usage(format!("{} is not the scheme of a store; those are {known}", shown(&scheme)))
        })?;
        let unclear = || {
            let fix = "in a user's name or a password, write / as %2F, ? as %3F and % as %25";
            Error::usage(format!("the {scheme} URL is not valid; {fix}"))
        };
        let (rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (authority, path) = match rest.strip_prefix("//") {
            _ if kind == Kind::Sqlite => ("", rest.strip_prefix("//").unwrap_or(rest)),
            Some(rest) => rest.split_once('/').unwrap_or((rest, "")),
            None => return Err(unclear()),
        };
        let (login, hosts) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));
        let has_port = |host: &str| {
            host.rsplit_once(':').is_none_or(|(_, port)| port.ends_with(']') || port.parse::<u16>().is_ok())
        };
        let is_server = kind != Kind::Sqlite && !kind.holds_files();
        if !hosts.split(',').all(has_port) || (is_server && path.contains('@')) {
            return Err(unclear());
        }
        let part =
            |text: &str| decoded(text).map(|text| Some(text).filter(|text| !text.is_empty())).ok_or_else(unclear);
        Ok(Self {
            user: part(user)?,
            password: part(password)?,
            hosts: hosts.into(),
            // The tools of S3 and HDFS take a key as it is written.
            path: if kind.holds_files() { path.into() } else { part(path)?.unwrap_or_default() },
            params: params(query).ok_or_else(unclear)?,
            kind,
            scheme,
        })
    }

    /// The kind of store.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The file of an SQLite database.
    pub fn file(&self) -> Option<&Path> {
        (self.kind == Kind::Sqlite).then(|| Path::new(&self.path))
    }

    /// The key of a file in S3 or HDFS, whose extension may give its format.
    pub fn path(&self) -> &str {
        &self.path
    }

    /// Whether it says which rows of its database are meant.
    pub fn names_rows(&self) -> bool {
        ["table", "collection", "match", "query"].iter().any(|name| self.param(name).is_some())
    }

    /// The same, with a parameter set.
    pub fn with(mut self, name: &str, value: &str) -> Self {
        self.params.retain(|(other, _)| other != name);
        self.params.push((name.into(), value.into()));
        self
    }

    pub(crate) fn param(&self, name: &str) -> Option<&str> {
        self.params.iter().rev().find(|(other, _)| other == name).map(|(_, value)| value.as_str())
    }

    /// The parameters that are not graphhost's own.
    pub(crate) fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.params.iter().map(|(name, value)| (&**name, &**value)).filter(|(name, _)| !OWN.contains(name))
    }

    /// The name of its table or collection.
    pub(crate) fn table(&self) -> Result<&str> {
        let word = if self.kind == Kind::MongoDb { "collection" } else { "table" };
        let table = self.param("collection").or(self.param("table")).filter(|table| !table.is_empty());
        table.ok_or_else(|| Error::usage(format!("the URL names no {word}; end it with ?{word}=NAME")))
    }

    /// Fails if one of graphhost's own parameters is not among `own`, or any other is not among `others`.
    /// With no `others`, they are left to the driver.
    pub(crate) fn allow(&self, own: &[&str], others: Option<&[&str]>) -> Result<()> {
        let is_allowed = |name: &&str| match OWN.contains(name) {
            true => own.contains(name),
            false => others.is_none_or(|others| others.contains(name)),
        };
        let Some(name) = self.params.iter().map(|(name, _)| name.as_str()).find(|name| !is_allowed(name)) else {
            return Ok(());
        };
        let known = [own, others.unwrap_or_default()].concat().join(", ");
        Err(Error::usage(format!("the parameter {} has no meaning here; these have: {known}", shown(name))))
    }

    /// Whether both lead to one database in the same way.
    pub(crate) fn has_database_of(&self, other: &Self) -> bool {
        (self.kind, &self.user, &self.hosts, &self.path) == (other.kind, &other.user, &other.hosts, &other.path)
            && self.settings().eq(other.settings())
    }

    /// The URL for a driver, with the password and with the settings that `keep` picks.
    pub(crate) fn for_driver(&self, keep: impl Fn(&str) -> bool) -> String {
        let encoded = |text: &str| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
        let login = match (self.user.as_deref().map(encoded), self.password.as_deref().map(encoded)) {
            (user, Some(password)) => format!("{}:{password}@", user.unwrap_or_default()),
            (user, None) => user.map(|user| user + "@").unwrap_or_default(),
        };
        let kept = self.settings().filter(|(name, _)| keep(name));
        let query = Vec::from_iter(kept.map(|(name, value)| format!("{name}={}", encoded(value)))).join("&");
        let mark = if query.is_empty() { "" } else { "?" };
        format!("{}://{login}{}/{}{mark}{query}", self.scheme, self.hosts, encoded(&self.path))
    }
}

fn decoded(text: &str) -> Option<String> {
    percent_decode_str(text).decode_utf8().ok().map(Into::into)
}

/// A value with a blank in it is taken as it stands, so that SQL can be typed into a URL. An `&` belongs to the
/// value before it unless `name=` follows.
fn params(query: &str) -> Option<Vec<(String, String)>> {
    let mut params = Vec::<(String, String)>::new();
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c));
    for piece in query.split_terminator('&') {
        match piece.split_once('=').filter(|(name, _)| is_name(name)) {
            Some((name, value)) => params.push((name.into(), value.into())),
            None => params.last_mut()?.1.extend(["&", piece]),
        }
    }
    for (name, value) in params.iter_mut().filter(|(_, value)| !value.contains(char::is_whitespace)) {
        // An encoder of forms writes + for a blank, and one that writes %20 may leave a plus as it is.
        let has_pluses_for_blanks = name == "query" && !value.contains("%20");
        *value = decoded(&if has_pluses_for_blanks { value.replace('+', " ") } else { value.clone() })?;
    }
    Some(params)
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { scheme, hosts, path, .. } = self;
        match self.kind {
            Kind::Sqlite => write!(formatter, "sqlite:{path}"),
            _ => write!(formatter, "{scheme}://{hosts}/{path}"),
        }?;
        let places = PLACES.iter().filter_map(|name| Some(format!("{name}={}", self.param(name)?)));
        let places = Vec::from_iter(places.chain(self.param("query").map(|_| "query=…".into())));
        if places.is_empty() { Ok(()) } else { write!(formatter, "?{}", places.join("&")) }
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

/// An argument for a message, without what may be a password.
pub fn redacted(argument: &str) -> String {
    let (scheme, rest) = argument.find("://").map_or(("", argument), |at| argument.split_at(at + "://".len()));
    // With no scheme, only a path after it tells a login from a name such as `wasi:io/poll@0.2.0`.
    let is_login = |(login, rest): &(&str, &str)| login.contains(':') && (!scheme.is_empty() || rest.contains('/'));
    let rest = rest.rsplit_once('@').filter(is_login).map_or(rest, |(_, rest)| rest);
    let end = rest.to_ascii_lowercase().find("password=").map_or(rest.len(), |at| at + "password=".len());
    [scheme, &rest[..end]].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sql_may_be_typed_or_encoded() {
        for (written, meant) in [
            (
                "select a+1 from t where n like '%20%' and f & 1 = 1",
                "select a+1 from t where n like '%20%' and f & 1 = 1",
            ),
            ("select+a%2B1+from+t", "select a+1 from t"),
            ("select%20a+1%20from%20t", "select a+1 from t"),
        ] {
            let address = Address::parse(&format!("postgres://h/d?query={written}&sslmode=disable")).unwrap();
            assert_eq!((address.param("query"), address.param("sslmode")), (Some(meant), Some("disable")));
        }
    }

    #[test]
    fn a_password_reaches_only_the_driver() {
        let address = Address::parse("postgres://ana:s3@cr%2Ft@h:1/d?table=t&password=other").unwrap();
        assert_eq!(format!("{address} {address:?}"), "postgres://h:1/d?table=t postgres://h:1/d?table=t");
        assert_eq!(address.for_driver(|_| false), "postgres://ana:s3%40cr%2Ft@h:1/d");
        for url in [
            "redis://u:s3/cret@h",
            "redis://u:12/cret@h",
            "mongodb://u:s3?cret@h/d",
            "redis://u:1?cret@h",
            "mysql://u:cret@h",
        ] {
            assert!(!Address::parse(url).unwrap_err().to_string().contains("cret"), "{url}");
            assert!(!redacted(url).contains("cret"), "{url}");
        }
    }

    #[test]
    fn a_path_is_no_address() {
        for path in ["edges.csv", "C://edges.csv", "data/a://b", "12:30.csv", "-"] {
            assert_eq!(Address::of(Path::new(path)).unwrap(), None, "{path}");
        }
        for (url, file) in [("sqlite:a.db?table=t", "a.db"), ("sqlite:///tmp/a%3F.db", "/tmp/a?.db")] {
            assert_eq!(Address::of(Path::new(url)).unwrap().unwrap().file(), Some(Path::new(file)));
        }
    }
}

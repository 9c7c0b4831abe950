//! Who is calling. Only the hash of a named token is kept.

use std::collections::HashSet;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::sync::Arc;

use graphhost_api::Quota;
use rusqlite::{Connection, OptionalExtension};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;

use super::{DATABASE, Store, connect, now, private_file, random_hex, stored_by, timestamp};
use crate::error::{Error, Result};

/// The name of the server's own token, which has no quota.
const OPERATOR: &str = "operator";
const OPERATOR_FILE: &str = "token";

/// The holder of a token.
#[derive(Clone, Debug)]
pub struct Caller {
    pub name: Arc<str>,
    pub quota: Quota,
}

impl Caller {
    pub fn is_operator(&self) -> bool {
        &*self.name == OPERATOR
    }
}

fn new_secret() -> Result<String> {
    Ok(format!("graphhost_{}", random_hex::<24>()?))
}

impl Store {
    /// The token that was made for the operator at the first start.
    pub fn generated_token(&self) -> Result<String> {
        let path = self.folder.join(OPERATOR_FILE);
        match fs::read_to_string(&path) {
            Ok(text) if !text.trim().is_empty() => return Ok(text.trim().into()),
            Err(error) if error.kind() != ErrorKind::NotFound => return Err(error.into()),
            _ => {}
        }
        let (secret, mut file) = (new_secret()?, private_file(&path)?);
        file.write_all(format!("{secret}\n").as_bytes()).and_then(|()| file.sync_all())?;
        Ok(secret)
    }

    /// The names that have a token, the operator's included.
    pub async fn token_names(&self) -> Result<HashSet<String>> {
        let names = |connection: &Connection| {
            let mut statement = connection.prepare_cached("SELECT name FROM tokens UNION SELECT ?")?;
            Ok(statement.query_map([OPERATOR], |row| row.get(0))?.collect::<Result<_, _>>()?)
        };
        self.database.read(names).await
    }

    /// Whose token this is. Hashes are compared in constant time, and the table is read anew so that a revoked one is out at once.
    pub async fn identify(&self, secret: &[u8], operators: &str) -> Result<Option<Caller>> {
        let digest = Sha256::digest(secret);
        if digest.ct_eq(&Sha256::digest(operators)).into() {
            return Ok(Some(Caller { name: OPERATOR.into(), quota: Quota::default() }));
        }
        let find = move |connection: &Connection| {
            let mut statement = connection.prepare_cached("SELECT digest, name, quota FROM tokens")?;
            let (mut rows, mut found) = (statement.query([])?, None);
            while let Some(row) = rows.next()? {
                if row.get::<_, [u8; 32]>(0)?.ct_eq(&digest).into() {
                    found = Some(Caller { name: row.get(1)?, quota: serde_json::from_str(&row.get::<_, String>(2)?)? });
                }
            }
            Ok(found)
        };
        self.database.read(find).await
    }
}

/// The holder of a name. One whose token was revoked has no quota, and is about to have no jobs.
pub(super) fn caller(connection: &Connection, name: &str) -> Result<Caller> {
    let quota = connection.query_one("SELECT quota FROM tokens WHERE name = ?", [name], |row| row.get::<_, String>(0));
    Ok(Caller {
        name: name.into(),
        quota: quota.optional()?.map_or(Ok(Quota::default()), |json| serde_json::from_str(&json))?,
    })
}

/// A named token, without its secret.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Token {
    /// The name, which owns all that was stored with the token.
    pub name: String,
    /// What it may use.
    pub quota: Quota,
    /// The bytes that it has stored.
    pub stored: u64,
    /// When it was made, as in RFC 3339.
    pub created_at: String,
}

/// The named tokens of a data folder. A server may be running on it, and sees each change at once.
pub struct Tokens(Connection);

impl Tokens {
    /// Opens a data folder, or starts one.
    pub fn open_or_start(data: &Path) -> Result<Self> {
        connect(data).map(Self)
    }

    /// Opens a data folder that exists.
    pub fn open(data: &Path) -> Result<Self> {
        if !data.join(DATABASE).exists() {
            return Err(Error::bad(format!("{} holds no server's data; name the folder with --data", data.display())));
        }
        Self::open_or_start(data)
    }

    /// Makes a token, and gives its secret. If the name was used before, its data comes with it only if it is `inherited`.
    pub fn create(&self, name: &str, quota: Quota, inherited: bool) -> Result<String> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._@-".contains(&byte));
        if !is_plain || !(1..=64).contains(&name.len()) || name == OPERATOR {
            return Err(Error::bad(format!(
                "a token's name is 1 to 64 letters, digits and ._@- and is not `{OPERATOR}`"
            )));
        }
        let transaction = rusqlite::Transaction::new_unchecked(&self.0, rusqlite::TransactionBehavior::Immediate)?;
        let is_used = transaction.prepare("SELECT 1 FROM tokens WHERE name = ?")?.exists([name])?
            || stored_by(&transaction, name)? > 0;
        if is_used && !inherited {
            return Err(Error::conflict(format!(
                "`{name}` has a token or stored data; choose another name, or pass --replace to give the new token that data"
            )));
        }
        let secret = new_secret()?;
        let row = (name, &Sha256::digest(&secret)[..], serde_json::to_string(&quota)?, now());
        transaction.execute("INSERT OR REPLACE INTO tokens VALUES (?, ?, ?, ?)", row)?;
        transaction.commit()?;
        Ok(secret)
    }

    /// All of them, by name.
    pub fn list(&self) -> Result<Vec<Token>> {
        let mut statement = self.0.prepare("SELECT name, created FROM tokens ORDER BY name")?;
        let token = |row: &rusqlite::Row| {
            let name: String = row.get(0)?;
            let (quota, stored) = (caller(&self.0, &name)?.quota, stored_by(&self.0, &name)?);
            Ok(Token { name, quota, stored, created_at: timestamp(row.get(1)?) })
        };
        statement.query_and_then([], token)?.collect()
    }

    /// Ends a token. What it stored stays.
    pub fn revoke(&self, name: &str) -> Result<()> {
        match self.0.execute("DELETE FROM tokens WHERE name = ?", [name])? {
            0 => Err(Error::missing("token", name)),
            _ => Ok(()),
        }
    }
}

//! A back end that uses only graphhost's public API: a folder with a JSON file for each record.

#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fs;
use std::ops::RangeBounds;
use std::path::{Path, PathBuf};

use graphhost_stores::{DataStore, Error, Key, KeyRange, Record, Result, Schema, Value, Visit};

/// Each field that has a value, as text.
type Texts = BTreeMap<String, String>;

/// Records in a folder.
pub struct FolderStore {
    /// Where they are.
    pub folder: PathBuf,
    /// What they are.
    pub schema: Schema,
}

impl FolderStore {
    /// A key may hold any character, so its file's name is in hexadecimal.
    fn file(&self, key: &Key) -> PathBuf {
        self.folder.join(hex::encode(key.to_string()) + ".json")
    }

    fn key(&self, file: &Path) -> Result<Key> {
        let bytes = file.file_stem().and_then(|stem| hex::decode(stem.as_encoded_bytes()).ok());
        let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok());
        self.schema.key.key(Value::Text(text.ok_or_else(|| Error::usage("is no record").at(file.display()))?))
    }
}

fn read(file: &Path) -> Result<Texts> {
    serde_json::from_slice(&fs::read(file)?).map_err(|error| Error::usage(error.to_string()).at(file.display()))
}

impl DataStore for FolderStore {
    fn schema(&self) -> &Schema {
        &self.schema
    }

    fn name(&self) -> String {
        self.folder.display().to_string()
    }

    fn schema_exists(&self) -> Result<bool> {
        Ok(self.folder.try_exists()?)
    }

    fn create_schema(&self) -> Result<()> {
        Ok(fs::create_dir_all(&self.folder)?)
    }

    fn delete_schema(&self) -> Result<()> {
        if self.schema_exists()? { Ok(fs::remove_dir_all(&self.folder)?) } else { Ok(()) }
    }

    fn put(&self, key: Key, record: Record) -> Result<()> {
        let file = self.file(&key);
        let mut texts = if file.try_exists()? { read(&file)? } else { Texts::new() };
        for (field, value) in self.schema.fields.iter().zip(self.schema.fit(&key, record)?) {
            match value {
                Some(Value::Null) => _ = texts.remove(&field.name),
                Some(value) => _ = texts.insert(field.name.clone(), value.to_text()),
                None => {}
            }
        }
        Ok(fs::write(file, serde_json::json!(texts).to_string())?)
    }

    fn delete(&self, key: &Key) -> Result<bool> {
        let exists = self.file(key).try_exists()?;
        if exists {
            fs::remove_file(self.file(key))?;
        }
        Ok(exists)
    }

    fn scan(&self, range: &KeyRange, fields: &[usize], visit: Visit) -> Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let file = entry?.path();
            let key = self.key(&file)?;
            if range.contains(&key) {
                let mut texts = read(&file)?;
                let value =
                    |&field: &usize| texts.remove(&self.schema.fields[field].name).map_or(Value::Null, Value::Text);
                let record = self.schema.found(&key, fields, fields.iter().map(value))?;
                if !visit(key, record)? {
                    break;
                }
            }
        }
        Ok(())
    }

    fn flush(&self) -> Result<()> {
        // A real store would wait for the disk here.
        Ok(())
    }
}

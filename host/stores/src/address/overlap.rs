//! Whether two URLs may lead to the same rows. In doubt they do, since the answer keeps an output off an input.

use std::path::PathBuf;

use super::{Address, Kind};

impl Address {
    /// Whether writing to `output` may change what this reads or writes.
    pub fn overlaps(&self, output: &Self) -> bool {
        if self.kind != output.kind || self.database() != output.database() {
            return false;
        }
        let Some((schema, table)) = output.place() else { return self.kind.holds_files() };
        if let Some(sql) = self.param("query") {
            let (sql, table) = (sql.to_lowercase(), table.to_lowercase());
            let is_in_word = |text: Option<char>| text.is_some_and(|c| c.is_alphanumeric() || c == '_');
            let stands_alone =
                |(at, _)| !is_in_word(sql[..at].chars().last()) && !is_in_word(sql[at + table.len()..].chars().next());
            return sql.match_indices(&table).any(stands_alone);
        } else if let Some(pattern) = self.param("match") {
            let (fixed, rows) = (pattern.split(['*', '?', '[', '\\']).next().unwrap_or_default(), table + ".{");
            return fixed.starts_with(&rows) || rows.starts_with(fixed);
        }
        self.place().is_some_and(|(own_schema, own)| own == table && own_schema.zip(schema).is_none_or(|(a, b)| a == b))
    }

    /// The hosts and the path, in one spelling.
    fn database(&self) -> (String, PathBuf) {
        let usual_port = [":5432", "", ":6379", ":27017", "", ":8020"][self.kind as usize];
        let hosts = self.hosts.to_lowercase().replace("localhost", "127.0.0.1");
        let path = match (self.file(), self.path.trim_matches('/')) {
            (Some(file), _) => file.canonicalize().or_else(|_| std::path::absolute(file)).unwrap_or_default(),
            (None, "") if self.kind == Kind::Redis => "0".into(),
            (None, path) => path.into(),
        };
        (hosts.strip_suffix(usual_port).unwrap_or(&hosts).into(), path)
    }

    /// The schema, if it is named, and the table.
    fn place(&self) -> Option<(Option<&str>, String)> {
        Some(match (self.kind, self.param("schema"), self.table().ok()?) {
            (Kind::Sqlite, _, table) => (None, table.to_ascii_lowercase()),
            (Kind::Postgres, None, table) if let Some((schema, table)) = table.split_once('.') => {
                (Some(schema), table.into())
            }
            (_, schema, table) => (schema, table.into()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spelling_does_not_hide_an_input() {
        for (input, output, expected) in [
            ("postgres://localhost/d?table=public.e", "postgresql://u@127.0.0.1:5432/d?table=e", true),
            ("postgres://h/d?table=a.e", "postgres://h/d?table=e&schema=b", false),
            ("postgres://h/d?query=select * from \"E\"", "postgres://h/d?table=E", true),
            ("postgres://h/d?query=select * from edges", "postgres://h/d?table=e", false),
            ("postgres://h/d?table=e", "postgres://h/other?table=e", false),
            ("sqlite:a.db?table=e", "sqlite:./a.db?table=E", true),
            ("redis://h?table=e", "redis://h/0?table=e", true),
            ("redis://h?match=e.*", "redis://h?table=e", true),
            ("redis://h?match=edge:*", "redis://h?table=e", false),
            ("mongodb://h/d?collection=e", "mongodb://h/d?collection=E", false),
            ("s3://b/e.csv", "s3://b//e.csv", true),
            ("s3://b/e.csv", "s3://b/f.csv", false),
        ] {
            let [one, other] = [input, output].map(|url| Address::parse(url).unwrap());
            assert_eq!(one.overlaps(&other), expected, "{input} and {output}");
        }
    }
}

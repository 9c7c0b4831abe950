//! The formats that can be written, by name and by extension.

use std::fmt;
use std::str::FromStr;

use crate::{Error, grouped};

/// A worksheet's rows, less one for the headings.
const MAX_XLSX_ROWS: usize = (1 << 20) - 1;

graphhost_graph::formats! {
    /// A format that results or graphs can be written in.
    enum Format;

    /// Comma-separated, with a header.
    Csv = "csv", ["csv"];
    /// Tab-separated, with a header.
    Tsv = "tsv", ["tsv", "tab"];
    /// One array of objects.
    Json = "json", ["json"];
    /// An object a line.
    Jsonl = "jsonl", ["jsonl", "ndjson"];
    /// Apache Parquet.
    Parquet = "parquet", ["parquet", "pq"];
    /// The Arrow IPC file format.
    Arrow = "arrow", ["arrow", "feather", "ipc"];
    /// An Apache Avro container file.
    Avro = "avro", ["avro"];
    /// An Excel workbook.
    Xlsx = "xlsx", ["xlsx"];
    /// Giraph's `id<TAB>value`.
    Giraph = "giraph", [];
    /// Aligned columns, for people.
    Table = "table", [];
    /// GraphML.
    GraphMl = "graphml", ["graphml", "xml"];
    /// GEXF 1.2.
    Gexf = "gexf", ["gexf"];
    /// Graph Modelling Language.
    Gml = "gml", ["gml"];
    /// Pajek.
    Pajek = "pajek", ["net", "paj"];
    /// Blank-separated edges, with no header.
    EdgeList = "edgelist", ["edgelist", "edges", "el", "e"];
    /// A vertex and its neighbours on each line.
    Adjacency = "adjacency", ["adj", "adjlist"];
    /// Matrix Market coordinates.
    Mtx = "mtx", ["mtx"];
    /// DIMACS shortest-path arcs.
    Dimacs = "dimacs", ["gr", "dimacs"];
    /// METIS.
    Metis = "metis", ["graph", "metis"];
    /// KONECT.
    Konect = "konect", ["konect"];
    /// Giraph's `[id,value,[[target,weight],...]]`.
    GiraphJson = "giraph-json", [];
    /// Giraph's `id value target weight ...`.
    GiraphAdjacency = "giraph-adjacency", [];
    /// graphhost's own memory-mapped graph file.
    Ghg = "ghg", ["ghg"];
}

impl Format {
    /// The format that an extension stands for, in any case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        let stands_for = |format: &Self| format.extensions().iter().any(|known| known.eq_ignore_ascii_case(extension));
        Self::ALL.iter().copied().find(stands_for)
    }

    /// Whether it is rows and columns, for [`write_sheet`](crate::write_sheet).
    pub fn is_table(self) -> bool {
        use Format::*;
        matches!(self, Csv | Tsv | Json | Jsonl | Parquet | Arrow | Avro | Xlsx | Giraph | Table)
    }

    /// Whether it can hold an algorithm's result.
    pub fn holds_results(self) -> bool {
        self.is_table() || matches!(self, Self::GraphMl | Self::Gexf)
    }

    /// Whether it can hold a graph's edges.
    pub fn holds_graphs(self) -> bool {
        !matches!(self, Self::Giraph | Self::Table | Self::Json)
    }

    /// The usual extension of its files.
    pub fn extension(self) -> &'static str {
        self.extensions().first().unwrap_or(&"txt")
    }

    /// Whether it is unfit for a terminal.
    pub fn is_binary(self) -> bool {
        matches!(self, Self::Parquet | Self::Arrow | Self::Avro | Self::Xlsx | Self::Ghg)
    }

    /// Fails if a table of this format cannot have so many rows.
    pub fn check_rows(self, rows: usize) -> Result<(), Error> {
        if self == Self::Xlsx && rows > MAX_XLSX_ROWS {
            let (rows, most) = (grouped(rows as u64), grouped(MAX_XLSX_ROWS as u64));
            return Err(Error::Unfit(format!("a worksheet holds {most} rows, not {rows}; write csv or parquet")));
        }
        Ok(())
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let named = Self::ALL.iter().copied().find(|format| format.name().eq_ignore_ascii_case(name));
        named.ok_or_else(|| format!("there is no output format {name:?}"))
    }
}

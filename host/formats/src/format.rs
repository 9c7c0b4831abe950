//! The input formats, and how a file's is recognised.

use std::fmt;
use std::str::FromStr;

graphhost_graph::formats! {
    /// A way to write down a graph.
    enum Format;

    /// A table with a row per edge.
    Csv = "csv", ["csv", "tsv"];
    /// The same as CSV: both have their separator and header worked out.
    EdgeList = "edgelist", [];
    /// A line per vertex: its id, then its neighbours.
    Adjacency = "adjacency", ["adj", "adjlist"];
    /// Matrix Market.
    Mtx = "mtx", ["mtx"];
    /// The DIMACS challenge formats.
    Dimacs = "dimacs", ["gr", "dimacs"];
    /// METIS.
    Metis = "metis", ["graph", "metis"];
    /// KONECT.
    Konect = "konect", ["konect"];
    /// GraphML.
    GraphMl = "graphml", ["graphml"];
    /// GML.
    Gml = "gml", ["gml"];
    /// GEXF.
    Gexf = "gexf", ["gexf"];
    /// Pajek.
    Pajek = "pajek", ["net", "paj"];
    /// Giraph's `[id, value, [[target, weight], ...]]` lines.
    GiraphJson = "giraph-json", [];
    /// Giraph's `id value target weight ...` lines.
    GiraphAdjacency = "giraph-adjacency", [];
    /// A JSON object per edge and line.
    Jsonl = "jsonl", ["jsonl", "ndjson"];
    /// Apache Parquet.
    Parquet = "parquet", ["parquet", "pq"];
    /// Apache Arrow IPC.
    Arrow = "arrow", ["arrow", "arrows", "feather", "ipc"];
    /// An Apache Avro container file.
    Avro = "avro", ["avro"];
    /// graphhost's own graph file.
    Ghg = "ghg", ["ghg"];
}

impl Format {
    /// The only part of a file's name that bears on how it is read.
    pub fn extension_of(name: &str) -> String {
        let name = name.to_ascii_lowercase();
        let name =
            [".gz", ".gzip", ".zst", ".zstd"].iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
        name.rsplit_once('.').map_or("", |(_, extension)| extension).to_owned()
    }

    /// The format of a file, from its name and its first bytes after decompression.
    pub(crate) fn detect(name: &str, head: &[u8]) -> Self {
        let extension = &*Self::extension_of(name);
        match Self::ALL.iter().copied().find(|format| format.extensions().contains(&extension)) {
            // Anything at all gets saved as `.csv`, so there a marker still counts.
            table @ (None | Some(Self::Csv)) => Self::by_marker(head).or(table).unwrap_or(Self::EdgeList),
            Some(format) => format,
        }
    }

    fn by_marker(head: &[u8]) -> Option<Self> {
        match head {
            [b'P', b'A', b'R', b'1', 0x15, ..] => return Some(Self::Parquet),
            [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] | [0xff, 0xff, 0xff, 0xff, ..] => return Some(Self::Arrow),
            [b'O', b'b', b'j', 1, ..] => return Some(Self::Avro),
            [0x89, b'G', b'H', b'G', ..] => return Some(Self::Ghg),
            _ => {}
        }
        let text = encoding_rs::UTF_8.decode(head).0.to_ascii_lowercase();
        let text = text.trim_start();
        let lines = || text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty());
        // The first few words after some lines that may come before them.
        let words_after = |starts: &[&str]| -> Vec<&str> {
            let skipped = |line: &&str| starts.iter().any(|start| line.starts_with(start) || *line == start.trim_end());
            lines().skip_while(skipped).flat_map(str::split_whitespace).take(2).collect()
        };
        let first = lines().next()?;
        let squeezed = first.replace(' ', "");
        let konect_kind = first.strip_prefix('%').and_then(|rest| rest.split_whitespace().next());
        let marked = [
            (squeezed.starts_with("%%matrixmarket") || squeezed.starts_with("%matrixmarket"), Self::Mtx),
            (matches!(konect_kind, Some("sym" | "asym" | "bip")), Self::Konect),
            (text.starts_with('<') && (text.contains("<graphml") || text.contains(":graphml ")), Self::GraphMl),
            (text.starts_with('<') && text.contains("<gexf"), Self::Gexf),
            (matches!(words_after(&["%"])[..], ["*vertices" | "*network", ..]), Self::Pajek),
            (matches!(words_after(&["c "])[..], ["p", "sp" | "edge" | "col" | "max"]), Self::Dimacs),
            (words_after(&["#", "creator ", "version "]).concat().starts_with("graph["), Self::Gml),
            (words_after(&[]).concat().starts_with("{\""), Self::Jsonl),
            // An array of objects is not read, but must not pass for a table.
            (words_after(&[]).concat().starts_with("[{"), Self::Jsonl),
            (first.starts_with('[') && (squeezed.contains(",[[") || squeezed.ends_with(",[]]")), Self::GiraphJson),
        ];
        marked.into_iter().find_map(|(found, format)| found.then_some(format))
    }
}

impl FromStr for Format {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let names: Vec<_> = Self::ALL.iter().map(|&format| (format.name(), format)).collect();
        if text == "tsv" { Ok(Self::Csv) } else { crate::options::by_name(text, &names) }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_extension_decides_and_then_a_marker() {
        for (name, head, format) in [
            ("a.ADJ.gz", "% sym", Format::Adjacency),
            ("a.csv", "a,b", Format::Csv),
            ("a.txt", "% symbols\n1 2", Format::EdgeList),
            ("out.web", "% asym unweighted\n1 2", Format::Konect),
            ("a.xml", "\u{feff}<?xml version='1.0'?>\n<graphml>", Format::GraphMl),
            ("a.nt", "<a> <b>", Format::EdgeList),
            ("-", "c roads\np sp 3 2\n", Format::Dimacs),
            ("-", "p q 3 2\n", Format::EdgeList),
            ("-", "Creator \"x\"\ngraph\n[\n", Format::Gml),
            ("-", "graph theory\n", Format::EdgeList),
            ("a.json", "[1, 0, [[2, 1]]]\n", Format::GiraphJson),
            ("a.json", "[1,0,[]]\n", Format::GiraphJson),
            ("a.txt", "[a] [b]\n", Format::EdgeList),
            ("a.json", "{ \"source\": 1}", Format::Jsonl),
            ("a.txt", "PAR1 PAR2\n", Format::EdgeList),
        ] {
            assert_eq!(Format::detect(name, head.as_bytes()), format, "{head}");
        }
    }
}

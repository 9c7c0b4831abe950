//! What is drawn, and how.

mod camera;
mod gpu;
mod overlay;
mod paint;
mod sketch;

use std::collections::HashMap;

use playground_protocol::{Row, Scene};
use serde_json::Value;

pub use self::camera::Camera;
pub use self::gpu::Gpu;
pub use self::overlay::Overlay;
pub use self::paint::{Legend, NO_VALUE, Paint, css};
pub use self::sketch::Sketch;

/// Stands for the number of drawn edges among the columns.
pub const EDGES: &str = "(edges)";

/// The vertices, best first, and the edges between them.
pub struct Drawing {
    pub directed: bool,
    pub truncated: bool,
    pub ids: Vec<String>,
    pub places: HashMap<String, usize>,
    /// Two for each edge.
    pub ends: Vec<u32>,
    pub columns: Vec<(String, Vec<Value>)>,
}

impl Drawing {
    pub fn new(Scene { directed, truncated, vertices }: Scene<Vec<Row<Value>>>, ends: Vec<u32>) -> Self {
        let mut columns: Vec<_> =
            vertices.iter().take(1).flat_map(|row| &row.0).map(|(name, _)| (name.clone(), Vec::new())).collect();
        for Row(cells) in vertices {
            columns.iter_mut().zip(cells).for_each(|((_, values), (_, value))| values.push(value));
        }
        let ids: Vec<_> = columns.drain(..columns.len().min(1)).flat_map(|(_, ids)| ids).map(|id| shown(&id)).collect();
        let mut degrees = vec![0u32; ids.len()];
        ends.iter().for_each(|&end| degrees[end as usize] += 1);
        columns.push((EDGES.into(), degrees.into_iter().map(Value::from).collect()));
        Self { directed, truncated, places: ids.iter().cloned().zip(0..).collect(), ids, ends, columns }
    }

    pub fn without_result(&self) -> Self {
        let columns = self.columns.iter().filter(|(name, _)| [EDGES, "name"].contains(&&**name)).cloned().collect();
        Self { ids: self.ids.clone(), places: self.places.clone(), ends: self.ends.clone(), columns, ..*self }
    }

    pub fn column(&self, name: &str) -> Option<&[Value]> {
        self.columns.iter().find(|(own, _)| own == name).map(|(_, values)| &values[..])
    }

    /// Its name if it has one, and else its id.
    pub fn label(&self, vertex: usize) -> &str {
        self.column("name").and_then(|names| names[vertex].as_str()).unwrap_or(&self.ids[vertex])
    }

    pub fn edges(&self) -> impl Iterator<Item = [usize; 2]> {
        self.ends.as_chunks().0.iter().map(|ends: &[u32; 2]| ends.map(|end| end as usize))
    }
}

/// A value for people to read.
pub fn shown(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => crate::browser::number(number.as_f64().unwrap_or_default()),
        other => other.to_string(),
    }
}

/// The start of a text that may be long.
pub fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.into(), |(end, _)| format!("{}…", &text[..end]))
}

/// A state or a message, with its long fractions cut to four digits.
pub fn rounded(text: &str) -> String {
    let is_numeric = |byte: &u8| byte.is_ascii_alphanumeric() || b".-".contains(byte) || !byte.is_ascii();
    let pieces = text.as_bytes().chunk_by(|a, b| is_numeric(a) == is_numeric(b)).map(String::from_utf8_lossy);
    let round = |piece: &str| {
        piece.parse().ok().filter(|_| piece.contains('.') && piece.len() > 10).map(crate::browser::number)
    };
    pieces.map(|piece| round(&piece).unwrap_or(piece.into())).collect()
}

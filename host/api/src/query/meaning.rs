//! What the queries ask of a result.

use graphhost_answer::{Carry, Error, Excerpt, Part, Pick, Selection};
use graphhost_export::{Best, Format};

use super::{Order, ResultQuery, SubgraphQuery};

const MOST_VERTICES: usize = 50_000;
const MOST_EDGES: usize = 500_000;

impl ResultQuery {
    /// What it asks for.
    pub fn selection(self) -> Result<Selection, Error> {
        let ResultQuery { format, part, id, top, sort, order, offset, limit, carry } = self;
        if order.is_some() && sort.is_none() {
            return Err(Error::Usage("order: name a column with `sort`".into()));
        }
        Ok(Selection {
            part: match part {
                None | Some(crate::Part::Vertices) => Part::Vertices,
                Some(crate::Part::Edges) => Part::Edges,
                Some(crate::Part::Aggregators) => Part::Aggregators,
            },
            format: format.map_or(Ok(Format::Csv), |name| name.parse()).map_err(Error::Usage)?,
            carry: Carry::from_words(carry.iter().flat_map(|names| names.split(',')).map(String::from).collect()),
            ids: id,
            sort: sort.map(|column| (column, if order == Some(Order::Desc) { Best::Largest } else { Best::Smallest })),
            top,
            offset: offset.unwrap_or(0),
            limit,
        })
    }
}

impl SubgraphQuery {
    /// What it asks for.
    pub fn excerpt(self) -> Result<Excerpt, Error> {
        let SubgraphQuery { around, hops, pick, seed, limit, edge_limit } = self;
        let vertices = limit.unwrap_or(500);
        let edges = edge_limit.unwrap_or(vertices.saturating_mul(10));
        if vertices > MOST_VERTICES || edges > MOST_EDGES {
            return Err(Error::Usage(format!(
                "a subgraph has {MOST_VERTICES} vertices and {MOST_EDGES} edges at most"
            )));
        }
        let pick = match (around.is_empty(), pick, hops, seed) {
            (false, None, _, None) => Pick::Around { ids: around, hops: hops.unwrap_or(1) },
            (true, None | Some(crate::Pick::Top), None, None) => Pick::Top,
            (true, Some(crate::Pick::Sample), None, _) => Pick::Sample { seed: seed.unwrap_or(0) },
            _ => {
                return Err(Error::Usage(
                    "give `around` and perhaps `hops`, or `pick=top`, or `pick=sample` and perhaps `seed`".into(),
                ));
            }
        };
        Ok(Excerpt { pick, vertices, edges })
    }
}

//! Placing a drawing's vertices, by the forces of d3.

use std::borrow::Cow;
use std::collections::HashMap;

use fjadra::{Link, ManyBody, Node, PositionX, PositionY, Simulation, SimulationBuilder};
use graphhost_answer::Error;
use playground_protocol::Scene;
use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{json, seconds};

/// Before anything is shown, so that a small graph appears in shape.
const FIRST_SECONDS: f64 = 0.12;

#[derive(Default)]
pub struct Layout {
    ids: Vec<String>,
    /// Of the drawing's edges, to tell whether another drawing is of the same graph.
    edge_count: usize,
    simulation: Option<Simulation>,
    is_fresh: bool,
}

#[derive(Deserialize)]
struct Subgraph<'a> {
    directed: bool,
    truncated: bool,
    #[serde(borrow)]
    vertices: &'a RawValue,
    edges: Vec<Edge<'a>>,
}

#[derive(Deserialize)]
struct Vertex {
    id: String,
}

#[derive(Deserialize)]
struct Edge<'a> {
    #[serde(borrow)]
    source: Cow<'a, str>,
    #[serde(borrow)]
    target: Cow<'a, str>,
}

impl Layout {
    /// Takes a new drawing. If it is the last one in another order, its vertices stay where they are.
    pub fn stage(
        &mut self,
        subgraph: &[u8],
        pinned: Vec<(String, [f32; 2])>,
        out: &mut Vec<u8>,
    ) -> Result<String, Error> {
        let invalid = |error: serde_json::Error| Error::Failed(format!("the graph cannot be drawn: {error}"));
        let Subgraph { directed, truncated, vertices, edges } = serde_json::from_slice(subgraph).map_err(invalid)?;
        let ids: Vec<_> = serde_json::from_str::<Vec<Vertex>>(vertices.get())
            .map_err(invalid)?
            .into_iter()
            .map(|vertex| vertex.id)
            .collect();
        let places: HashMap<&str, u32> = ids.iter().map(String::as_str).zip(0..).collect();
        let ends: Vec<_> =
            edges.iter().filter_map(|edge| Some([*places.get(&*edge.source)?, *places.get(&*edge.target)?])).collect();
        out.extend_from_slice(bytemuck::cast_slice(&ends));

        let is_same = (self.ids.len(), self.edge_count) == (ids.len(), ends.len())
            && self.ids.iter().all(|id| places.contains_key(&**id));
        let earlier = self.simulation.take().filter(|_| is_same);
        let known: HashMap<_, _> = self.ids.drain(..).zip(earlier.iter().flat_map(Simulation::positions)).collect();
        let pinned: HashMap<_, _> = pinned.into_iter().collect();
        let node = |id: &String| match (pinned.get(id), known.get(id)) {
            (Some(&[x, y]), _) => Node::default().fixed_position(x.into(), y.into()),
            (_, Some(&[x, y])) => Node::default().position(x, y),
            _ => Node::default(),
        };
        let heat = earlier.as_ref().map_or(1.0, |earlier| if earlier.is_finished() { 0.0 } else { 0.3 });
        let links = ends.iter().filter(|[from, to]| from != to).map(|&[from, to]| (from as usize, to as usize));
        let simulation = SimulationBuilder::default().with_alpha(heat).build(ids.iter().map(node));
        let simulation =
            simulation.add_force("links", Link::new(links)).add_force("charge", ManyBody::new().strength(-60.0));
        self.simulation = Some(
            simulation.add_force("x", PositionX::new().strength(0.02)).add_force("y", PositionY::new().strength(0.06)),
        );
        (self.ids, self.edge_count, self.is_fresh) = (ids, ends.len(), true);
        Ok(json(&Scene { directed, truncated, vertices }))
    }

    pub fn advance(&mut self, out: &mut Vec<u8>) -> bool {
        let Some(simulation) = &mut self.simulation else { return true };
        // A large drawing is shown less often, which leaves the time to the layout.
        let usual = 0.01 + self.edge_count as f64 * 4e-6;
        let (started, allowed) = (seconds(), if std::mem::take(&mut self.is_fresh) { FIRST_SECONDS } else { usual });
        while !simulation.is_finished() && seconds() - started < allowed {
            simulation.tick(1);
        }
        out.extend(simulation.positions().flatten().flat_map(|value| (value as f32).to_le_bytes()));
        simulation.is_finished()
    }
}

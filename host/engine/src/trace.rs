//! One vertex's superstep, put into words.
//!
//! Neither the reply nor the manifest's layout hints are trusted: what does not fit is shown as hexadecimal.

mod call;
mod layout;
mod show;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::Arc;

use graphhost_contract::{Block, Manifest, tag, vote};
use graphhost_graph::{Vertices, View};

use self::call::Call;
use self::layout::Layout;
use self::show::{Show, listed};
use crate::Reply;
use crate::records::numbers;

/// What one vertex saw and did in one superstep. The text may quote ids and a guest, so escape it for display.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Visit {
    /// The superstep.
    pub superstep: u64,
    /// Its phase, if the algorithm has several.
    pub phase: Option<String>,
    /// Each label, such as `received`, and a line about it. What did not happen is left out.
    pub lines: Vec<(&'static str, String)>,
}

impl fmt::Display for Visit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "superstep {}", self.superstep)?;
        self.phase.iter().try_for_each(|phase| write!(formatter, ", phase {phase}"))?;
        self.lines.iter().try_for_each(|(label, line)| write!(formatter, "\n  {label:<10} {line}"))
    }
}

/// Reads what a [`Tracer`](crate::Tracer) is given.
pub struct Decoder {
    manifest: Arc<Manifest>,
    vertices: Arc<Vertices>,
    state: Layout,
    /// By phase.
    messages: Vec<Layout>,
    edge: Layout,
}

impl Decoder {
    /// For this algorithm on a graph with these vertices.
    pub fn new(manifest: Arc<Manifest>, vertices: Arc<Vertices>) -> Self {
        let hints = manifest.hints.get("layouts").cloned().unwrap_or_default();
        let messages = (0..=manifest.phases.len()).map(|phase| Layout::parse(&hints["messages"][phase])).collect();
        Self {
            state: Layout::parse(&hints["state"]),
            messages,
            edge: Layout::parse(&hints["edge"]),
            manifest,
            vertices,
        }
    }

    fn call<'a>(&'a self, block: &'a Block, reply: &'a Reply, id_of: &'a dyn Fn(u32) -> String) -> (Call<'a>, u32) {
        let mut phases = numbers(block.column(tag::PHASES).unwrap_or_default());
        let (phase, last_phase) = (phases.next().unwrap_or(0), phases.next().unwrap_or(0));
        let show = Show { id_of, vertex_count: block.vertices, ids: &self.vertices.ids };
        (Call { decoder: self, block, reply, show, phase }, last_phase)
    }

    /// The id of the vertex that a `compute` call ran, and up to `most` of the messages that it sent, before any
    /// combining: each one's target and text.
    pub fn letters(
        &self,
        block: &Block,
        reply: &Reply,
        view: &View,
        id_of: &dyn Fn(u32) -> String,
        most: usize,
    ) -> (String, Vec<(String, String)>) {
        let vertex = numbers(block.column(tag::IDS).unwrap_or_default()).next().expect("a traced block has one row");
        (id_of(vertex), self.call(block, reply, id_of).0.letters(vertex, view).take(most).collect())
    }

    /// Describes a `compute` call on one vertex.
    pub fn visit(&self, block: &Block, reply: &Reply, id_of: &dyn Fn(u32) -> String) -> Visit {
        let (call, last_phase) = self.call(block, reply, id_of);
        let phase = call.phase;
        let lines = [
            ("before", call.state(block.column(tag::STATES).unwrap_or_default())),
            ("received", call.received(last_phase)),
            ("after", call.state(reply.column(tag::STATES))),
            ("edges", call.new_list().or_else(|| call.new_edge_values())),
            ("broadcast", listed(call.messages(reply.column(tag::BROADCASTS), phase), |text| text())),
            ("backcast", listed(call.messages(reply.column(tag::BACKCASTS), phase), |text| text())),
            ("sent", call.sent()),
            ("requested", listed(call.requests(), |text| text)),
            ("alarm", listed(reply.column(tag::ALARMS).as_chunks().0.iter(), |&at| f64::from_le_bytes(at).to_string())),
            ("vote", reply.column(tag::VOTES).first().map(|&vote| name_of_vote(vote).to_owned())),
        ];
        let name = |later: u32| self.manifest.phases.get(later as usize).map(|phase| phase.name.clone());
        Visit {
            superstep: block.superstep,
            phase: (!self.manifest.phases.is_empty())
                .then(|| phase.checked_sub(1).and_then(name).unwrap_or_else(|| phase.to_string())),
            lines: lines.into_iter().filter_map(|(label, line)| Some((label, line?))).collect(),
        }
    }
}

fn name_of_vote(vote: u8) -> &'static str {
    match vote {
        vote::STAY_AWAKE => "stay awake",
        vote::HALT => "halt",
        vote::FINISH => "finish",
        _ => "invalid",
    }
}

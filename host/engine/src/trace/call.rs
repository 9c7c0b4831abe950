//! The columns of one `compute` call on one vertex, a line for each.

use std::sync::Arc;

use graphhost_contract::manifest::AlongEdge;
use graphhost_contract::{Block, NAMED, frame, request, tag};
use graphhost_graph::{Adjacency, View};

use super::Decoder;
use super::layout::Layout;
use super::show::{self, Show, listed};
use crate::Reply;
use crate::records::numbers;

pub(super) struct Call<'a> {
    pub decoder: &'a Decoder,
    pub block: &'a Block<'a>,
    pub reply: &'a Reply,
    pub show: Show<'a>,
    pub phase: u32,
}

impl Call<'_> {
    pub fn state(&self, column: &[u8]) -> Option<String> {
        let (state, _) = split(column, self.decoder.manifest.state_bytes)?;
        Some(self.show.value(&self.decoder.state, state))
    }

    /// A way to spell each message, which is not used for those that are only counted.
    pub fn messages(&self, column: &[u8], phase: u32) -> impl Iterator<Item = impl Fn() -> String> {
        let layout = self.decoder.messages.get(phase as usize).unwrap_or(&Layout::Bytes);
        let size = self.decoder.manifest.messages_of(phase).and_then(|messages| messages.bytes);
        values(column, size).map(move |message| move || self.show.value(layout, message))
    }

    pub fn received(&self, phase: u32) -> Option<String> {
        let column = self.block.column(tag::MESSAGES).filter(|_| self.block.column(tag::RECEIVED) != Some(&[0]))?;
        let combined = self.decoder.manifest.messages_of(phase).is_some_and(|messages| messages.combine.is_some());
        let note = match self.block.column(tag::MORE_MESSAGES) {
            Some(_) => ", and more than a block holds",
            None if combined => " (combined)",
            None => "",
        };
        Some(listed(self.messages(column, phase), |text| text())? + note)
    }

    pub fn sent(&self) -> Option<String> {
        let messages = self.messages(self.reply.column(tag::SENDS), self.phase);
        let sends = numbers(self.reply.column(tag::SEND_TARGETS)).zip(messages);
        listed(sends, |(target, text)| format!("{} to {}", text(), self.address(target)))
    }

    pub fn letters(&self, vertex: u32, view: &View) -> impl Iterator<Item = (String, String)> {
        let along_edge = self.decoder.manifest.messages_of(self.phase).and_then(|messages| messages.along_edge);
        let cast = move |(column, lists): (u32, Arc<Adjacency>)| {
            // Only a vertex of the view can cast: an algorithm that adds vertices sends single messages.
            let arcs = if (vertex as usize) < lists.vertex_count() { lists.arcs(vertex) } else { 0..0 };
            self.messages(self.reply.column(column), self.phase).flat_map(move |text| {
                let (text, lists) = (text(), lists.clone());
                arcs.clone().map(move |arc| {
                    let weight = lists.weights().map_or(1.0, |weights| weights[arc]);
                    let text = match along_edge {
                        Some(AlongEdge::PlusWeight) => format!("{text} + {weight}"),
                        Some(AlongEdge::TimesWeight) if lists.weights().is_some() => format!("{text} × {weight}"),
                        _ => text.clone(),
                    };
                    ((self.show.id_of)(lists.targets()[arc]), text)
                })
            })
        };
        let target = |address: u32| match address.checked_sub(NAMED) {
            Some(index) => values(self.reply.column(tag::NAMES), None)
                .nth(index as usize)
                .map(|name| String::from_utf8_lossy(name).into()),
            None => (address < self.block.vertices).then(|| (self.show.id_of)(address)),
        };
        let sends =
            numbers(self.reply.column(tag::SEND_TARGETS)).zip(self.messages(self.reply.column(tag::SENDS), self.phase));
        let casts = [(tag::BROADCASTS, view.forward.clone()), (tag::BACKCASTS, view.backward.clone())];
        casts
            .into_iter()
            .flat_map(cast)
            .chain(sends.filter_map(move |(address, text)| Some((target(address)?, text()))))
    }

    fn address(&self, address: u32) -> String {
        let mut names = values(self.reply.column(tag::NAMES), None);
        let name = address.checked_sub(NAMED).and_then(|index| names.nth(index as usize));
        name.map_or_else(|| self.show.vertex(address), show::id)
    }

    fn edge_bytes(&self) -> usize {
        12 + self.decoder.manifest.edge_record_bytes()
    }

    /// An address, a weight and a record.
    fn edge(&self, edge: &[u8]) -> String {
        let mut text = self.address(bytemuck::pod_read_unaligned(&edge[..4]));
        if self.decoder.manifest.reads.weights {
            text += &format!(" weighing {}", bytemuck::pod_read_unaligned::<f64>(&edge[4..12]));
        }
        text + &self.edge_value(edge)
    }

    fn edge_value(&self, record: &[u8]) -> String {
        match self.decoder.manifest.edge_bytes {
            0 => String::new(),
            bytes => format!(" holding {}", self.show.value(&self.decoder.edge, &record[record.len() - bytes..])),
        }
    }

    pub fn new_list(&self) -> Option<String> {
        let edges = self.reply.column(tag::LISTS).get(8..)?.chunks_exact(self.edge_bytes());
        Some(listed(edges, |edge| self.edge(edge)).map_or("now none".into(), |edges| format!("now to {edges}")))
    }

    pub fn new_edge_values(&self) -> Option<String> {
        let size = Some(self.decoder.manifest.edge_record_bytes()).filter(|&size| size > 0)?;
        let records = |column| <[u8]>::chunks_exact(column, size);
        let records = records(self.block.column(tag::EDGE_RECORDS)?).zip(records(self.reply.column(tag::EDGE_RECORDS)));
        let changed = numbers(self.block.column(tag::NEIGHBOURS)?).zip(records).filter(|(_, (old, new))| old != new);
        listed(changed, |(target, (_, new))| format!("to {}{}", self.show.vertex(target), self.edge_value(new)))
    }

    pub fn requests(&self) -> impl Iterator<Item = String> {
        let (mut rest, mut count) = (self.reply.column(tag::REQUESTS), 0);
        std::iter::from_fn(move || {
            let (head, body) = rest.split_first_chunk::<12>()?;
            let [_, kind, address]: [u32; 3] = bytemuck::pod_read_unaligned(head);
            let size = match kind {
                request::REMOVE_EDGES => Some(4),
                request::REMOVE_VERTEX => Some(0),
                request::ADD_VERTEX => self.decoder.manifest.state_bytes,
                request::ADD_EDGE => Some(self.edge_bytes()),
                _ => return None,
            };
            let argument;
            (argument, rest) = split(body, size)?;
            count += 1;
            Some(if count > show::MOST_ITEMS { String::new() } else { self.request(kind, address, argument) })
        })
    }

    fn request(&self, kind: u32, address: u32, argument: &[u8]) -> String {
        let vertex = self.address(address);
        match kind {
            request::REMOVE_EDGES => {
                format!("remove edges from {vertex} to {}", self.address(bytemuck::pod_read_unaligned(argument)))
            }
            request::REMOVE_VERTEX => format!("remove vertex {vertex}"),
            request::ADD_VERTEX => {
                format!("add vertex {vertex} holding {}", self.show.value(&self.decoder.state, argument))
            }
            _ => format!("add an edge from {vertex} to {}", self.edge(argument)),
        }
    }
}

/// The first value, which is framed unless it has a `size`, and what follows it.
fn split(column: &[u8], size: Option<usize>) -> Option<(&[u8], &[u8])> {
    size.map_or_else(|| frame::split(column), |size| column.split_at_checked(size))
}

/// All whole values. `size` is not zero.
fn values(mut column: &[u8], size: Option<usize>) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let value;
        (value, column) = split(column, size)?;
        Some(value)
    })
}

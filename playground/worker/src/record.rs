//! Running a job so that every superstep can be looked at afterwards.

use std::sync::{Arc, Mutex};

use graphhost_answer::{Error, Part, Selection, Traits};
use graphhost_contract::Block;
use graphhost_engine::{Decoder, Engine, Reply, Setup, Solo, Trace, Tracer};
use graphhost_export::{Format, IdType};
use graphhost_graph::{Budget, View, lock};
use playground_protocol::{Frame, Letter, MOST_STEPPED_VERTICES, Recording, Visit};

use crate::guest::Sandboxed;
use crate::session::Computed;

const MOST_SUPERSTEPS: usize = 500;
/// Visits and messages, of one superstep and of all.
const MOST_IN_A_FRAME: usize = 50_000;
const MOST_RECORDS: usize = 600_000;

struct Recorder {
    decoder: Decoder,
    frame: Mutex<Frame>,
}

fn size(frame: &Frame) -> usize {
    frame.visits.len() + frame.sent.len()
}

impl Tracer for Recorder {
    fn visit(&self, block: &Block, reply: &Reply, view: &View, id_of: &dyn Fn(u32) -> String) {
        let frame = &mut *lock(&self.frame);
        let (vertex, letters) =
            self.decoder.letters(block, reply, view, id_of, MOST_IN_A_FRAME.saturating_sub(size(frame)));
        frame.sent.extend(letters.into_iter().map(|(to, text)| Letter { from: vertex.clone(), to, text }));
        let lines = self
            .decoder
            .visit(block, reply, id_of)
            .lines
            .into_iter()
            .map(|(label, line)| (label.into(), line))
            .collect();
        frame.visits.push(Visit { vertex, lines });
    }
}

/// A failure of the algorithm ends the recording, which then shows how it came to that.
pub fn record(
    mut setup: Setup,
    guest: Sandboxed,
    frames: &mut Vec<Frame>,
    budget: &Budget,
) -> Result<Recording, Error> {
    if setup.view.vertex_count() > MOST_STEPPED_VERTICES {
        return Err(Error::Usage(format!("stepping is for graphs of up to {MOST_STEPPED_VERTICES} vertices")));
    }
    // Without priorities every message arrives in the next superstep, as it does in Pregel.
    let manifest = Arc::make_mut(&mut setup.manifest);
    manifest.messages.priority = false;
    let traits = Traits::of(manifest);
    let recorder = Arc::new(Recorder {
        decoder: Decoder::new(setup.manifest.clone(), setup.vertices.clone()),
        frame: Mutex::default(),
    });
    setup.options.trace = Some(Trace { id: None, tracer: recorder.clone() });
    let (mut engine, mut steps, mut records) = (Engine::new(setup, Box::new(Solo(guest)), budget)?, Vec::new(), 0);
    let cut_short = loop {
        match engine.step() {
            Ok(None) => {}
            Ok(Some(_)) => break None,
            Err(error) => break Some(error.to_string()),
        }
        let frame = std::mem::take(&mut *lock(&recorder.frame));
        records += size(&frame);
        if size(&frame) >= MOST_IN_A_FRAME || records > MOST_RECORDS || steps.len() == MOST_SUPERSTEPS {
            break Some("there is too much to record".into());
        }
        steps.push((&engine.progress()).into());
        // Not every algorithm has a result before its end.
        frames.push(Frame { rows: rows_so_far(&mut engine, &traits, budget).unwrap_or_default(), ..frame });
    };
    Ok(Recording { steps, cut_short })
}

fn rows_so_far(engine: &mut Engine, traits: &Traits, budget: &Budget) -> Result<String, Error> {
    let computed = Computed {
        results: engine.results(false)?,
        aggregators: Vec::new(),
        traits: traits.clone(),
        id_type: IdType::Text,
    };
    let (selection, mut json) = (Selection::whole(Part::Vertices, Format::Json), Vec::new());
    computed.outcome().page(&selection, budget)?.write(None, &mut json, budget)?;
    Ok(String::from_utf8_lossy(&json).into())
}

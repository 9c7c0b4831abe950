//! From inputs of any format to one graph.

use graphhost_graph::{Assembly, Budget, Graph};

use crate::attributed::{gexf, gml, graphml};
use crate::blocks::Blocks;
use crate::fixed::with_flags_checked;
use crate::numbered::{dimacs, konect, metis, mtx, pajek};
use crate::repeats::settle_repeats;
use crate::table::Tables;
use crate::wanted::with_vertex_properties;
use crate::{Format, Input, InputError, InputOptions, Needs, Sink, Summary, ghg, giraph, json, rows, table};

/// Reads one graph from the files of its edges and those of its vertices. Each is opened when its turn comes.
pub fn read(
    edges: impl IntoIterator<Item = Result<Input, InputError>>,
    vertices: impl IntoIterator<Item = Result<Input, InputError>>,
    options: &InputOptions,
    needs: impl Into<Needs>,
    budget: &Budget,
) -> Result<(Graph, Summary), InputError> {
    let sink = Sink::new(options, &needs.into(), budget)?;
    let mut tables = Tables::default();
    let mut edges = edges.into_iter().peekable();
    let mut vertices = vertices.into_iter().peekable();
    let (mut names, mut stored) = (Vec::new(), None);
    while let Some(input) = edges.next() {
        let is_part = !names.is_empty() || edges.peek().is_some();
        names.push(with_input(input?, &sink, |mut input| {
            if let Some((table, store)) = input.table.take() {
                sink.summary(|summary| summary.store = Some(store));
                return rows::read_edges(&*table, &sink);
            }
            // Jobs that write part files leave empty ones.
            if is_part && input.is_empty()? {
                return Ok(());
            }
            let format = options.format.map_or_else(|| input.detect_format(), Ok)?;
            sink.summary(|summary| summary.format = format);
            let is_alone = !is_part && vertices.peek().is_none();
            let done = with_flags_checked(format, &sink, || read_edges(format, input, is_alone, &mut tables, &sink));
            stored = done.map_err(|error| {
                match is_part && error.line().is_none() && error.stop().is_none() && !error.is_outage() {
                    true => error.or_fix("name only the files of edges, and any of vertices with --vertices"),
                    false => error,
                }
            })?;
            Ok(())
        })?);
    }
    let mut vertex_names = Vec::new();
    for input in vertices {
        let work = |mut input: Input| match input.table.take() {
            Some((table, _)) => rows::read_vertices(&*table, &sink),
            None => read_vertices(input.detect_format()?, input, &mut tables, &sink),
        };
        vertex_names.push(with_input(input?, &sink, work)?);
    }
    sink.summary(|summary| summary.files = names.len());
    let names = [&names, if vertex_names.is_empty() { &names } else { &vertex_names }].map(|names| match &names[..] {
        [only] => only.clone(),
        _ => format!("{} and the other parts", names.first().map_or("", String::as_str)),
    });
    tables.finish(&sink).map_err(|error| error.in_file(&names[0]))?;
    assemble(sink, stored, names)
}

/// Unpacks an input for `work`, and names it in any error. Returns the name.
fn with_input(
    input: Input,
    sink: &Sink,
    work: impl FnOnce(Input) -> Result<(), InputError>,
) -> Result<String, InputError> {
    let name = input.name().to_owned();
    sink.begin_file(&name);
    input.unpacked(sink.budget()).and_then(work).map_err(|error| error.in_file(&name))?;
    Ok(name)
}

/// Gives a graph only if the input is a stored one that `is_alone` and can be used as it is.
fn read_edges(
    format: Format,
    input: Input,
    is_alone: bool,
    tables: &mut Tables,
    sink: &Sink,
) -> Result<Option<Graph>, InputError> {
    let lines = |input: Input| input.text(sink).map(|text| Blocks::new(text, None));
    match format {
        Format::Csv | Format::EdgeList => tables.read_edges(input, sink),
        Format::Adjacency => table::read_adjacency(input.text(sink)?, sink),
        Format::Mtx => mtx::read(lines(input)?, sink),
        Format::Dimacs => dimacs::read(lines(input)?, sink),
        Format::Metis => metis::read(lines(input)?, sink),
        Format::Konect => konect::read(lines(input)?, sink),
        Format::Pajek => pajek::read(lines(input)?, sink),
        Format::GraphMl => graphml::read(input, sink),
        Format::Gexf => gexf::read(input, sink),
        Format::Gml => gml::read(lines(input)?, sink),
        Format::GiraphJson => giraph::read_json(lines(input)?, sink),
        Format::GiraphAdjacency => giraph::read_adjacency(lines(input)?, sink),
        Format::Jsonl => json::read_edges(input.text(sink)?, sink),
        #[cfg(feature = "columnar")]
        Format::Parquet | Format::Arrow => crate::columnar::read_edges(format, input, sink),
        #[cfg(not(feature = "columnar"))]
        Format::Parquet | Format::Arrow => Err(InputError::new(format!("this build cannot read {format}"))),
        #[cfg(feature = "avro")]
        Format::Avro => rows::read_edges(&crate::avro::AvroRows::open(input)?, sink),
        #[cfg(not(feature = "avro"))]
        Format::Avro => Err(InputError::new("this build cannot read avro")),
        Format::Ghg => return ghg::read(input, is_alone, sink),
    }
    .map(|()| None)
}

fn read_vertices(format: Format, input: Input, tables: &mut Tables, sink: &Sink) -> Result<(), InputError> {
    match format {
        Format::Csv | Format::EdgeList => tables.read_vertices(input.text(sink)?, sink),
        Format::Jsonl => json::read_vertices(input.text(sink)?, sink),
        #[cfg(feature = "columnar")]
        Format::Parquet | Format::Arrow => crate::columnar::read_vertices(format, input, sink),
        #[cfg(feature = "avro")]
        Format::Avro => rows::read_vertices(&crate::avro::AvroRows::open(input)?, sink),
        other => Err(InputError::new(format!("--vertices takes a list of ids or a table, not {other}"))),
    }
}

/// `names` are what messages call the edges and the vertices.
fn assemble(mut sink: Sink, stored: Option<Graph>, names: [String; 2]) -> Result<(Graph, Summary), InputError> {
    let (options, budget) = (sink.options(), sink.budget());
    let of_edges = |error: InputError| error.in_file(&names[0]);
    let assembly = Assembly { undirected: options.undirected, reverse: options.reverse, fold_mirrored: true };
    let built = stored.map_or_else(|| sink.take_builder().finish(assembly), |graph| Ok((graph, Default::default())));
    let (graph, findings) = built.map_err(|error| of_edges(error.into()))?;
    let Summary { format, skipped_rows, notes, columns, other_columns, .. } = sink.to_summary();
    if graph.edge_count() == 0 && skipped_rows > 0 {
        let skipped = notes.last().map_or("", String::as_str);
        return Err(of_edges(InputError::new(format!("no edge is left: {skipped}"))));
    }
    let known = if columns.is_empty() { other_columns } else { columns };
    for wanted in sink.edge_inputs().iter().filter(|wanted| !wanted.is_found() && graph.edge_count() > 0) {
        wanted.report_absent(&known, &sink).map_err(of_edges)?;
    }
    let graph = giraph::without_blank_values(graph, format, &sink);
    let graph = with_vertex_properties(graph, format, &sink).map_err(|error| error.in_file(&names[1]))?;
    let mut summary = sink.to_summary();
    summary.note_findings(findings, graph.ids());
    let graph = settle_repeats(graph, options, sink.uses_weights(), &mut summary, budget).map_err(of_edges)?;
    Ok((graph, summary))
}

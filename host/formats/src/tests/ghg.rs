use std::error::Error;

use graphhost_graph::{Budget, Direction, Graph, Order, SharedBytes, ViewSpec};

use super::{Case, file, spelled};
use crate::{Input, InputOptions, USUAL_VIEW, WeightUse, pour_ghg, read, write_ghg};

/// Written by the first release. It must never be written again.
const VERSION_1: &[u8] = include_bytes!("../../fixtures/version-1.ghg");
const EDGES: &str = "source,target,weight\nb,a,2.5\nb,a,1\na,ż,0\nż,ż,4\n";
const VERTICES: &str = "id,age,note\na,7,\nlone,,x\n";
const GRAPH: &str = "a[age=7] b lone[note=x] ż | a>ż:0 b>a:1 b>a:2.5 ż>ż:4";

fn stored(graph: &Graph, views: &[ViewSpec]) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_ghg::<Box<dyn Error>>(graph, views, &mut bytes, &Budget::unlimited()).unwrap();
    bytes
}

fn every_spec() -> Vec<ViewSpec> {
    let spec = |direction, bits: u8| {
        let [simple, weights, directions, hubs] = [1, 2, 4, 8].map(|bit| bits & bit != 0);
        ViewSpec { direction, simple, weights, directions, order: if hubs { Order::HubsFirst } else { Order::ById } }
    };
    [Direction::Out, Direction::In, Direction::Both]
        .iter()
        .flat_map(|&way| (0..16).map(move |bits| spec(way, bits)))
        .collect()
}

#[track_caller]
fn assert_same(opened: &Graph, original: &Graph) {
    assert_eq!((opened.vertices(), spelled(opened)), (original.vertices(), spelled(original)));
    assert_eq!((opened.edge_count(), opened.is_directed()), (original.edge_count(), original.is_directed()));
    for spec in every_spec() {
        let [a, b] = [opened, original].map(|graph| graph.view(spec, &Budget::unlimited()).unwrap());
        assert_eq!((a.is_symmetric(), a.directed), (b.is_symmetric(), b.directed), "{spec:?}");
        assert_eq!((a.forward, a.backward, a.numbering), (b.forward, b.backward, b.numbering), "{spec:?}");
    }
}

#[test]
fn version_1_opens_whole() {
    file("old", VERSION_1).gives(GRAPH);
    let original = Case { vertices: Some(("v.csv", VERTICES)), ..file("a.csv", EDGES) };
    assert_same(&file("old", VERSION_1).read().unwrap().0, &original.read().unwrap().0);
}

#[test]
fn a_stored_graph_is_its_text_under_any_options() {
    let mut rng = fastrand::Rng::with_seed(3);
    for _ in 0..150 {
        let (prefix, weighted) = (["", "v", "9999999999999999999"][rng.usize(..3)], rng.bool());
        let (kind, mirrored) = (if rng.bool() { "Directed" } else { "Undirected" }, rng.u8(..4) == 0);
        let mut text = format!("source,target,type{}\n", if weighted { ",weight" } else { "" });
        for _ in 0..rng.usize(..12) {
            let ends = [rng.u8(..9), rng.u8(..9)];
            for [a, b] in [ends, [ends[1], ends[0]]].into_iter().take(1 + usize::from(mirrored)) {
                let weight = if weighted { format!(",{}", rng.u8(1..3)) } else { String::new() };
                text += &format!("{prefix}{a},{prefix}{b},{kind}{weight}\n");
            }
        }
        let views: Vec<_> = every_spec().into_iter().filter(|_| rng.u8(..8) == 0).collect();
        let bytes = stored(&file("a.csv", text.clone()).read().unwrap().0, &views);
        let (undirected, reverse, simple) = (rng.u8(..4) == 0, rng.u8(..4) == 0, rng.u8(..4) == 0);
        let options = InputOptions { undirected, reverse, simple, ..InputOptions::default() };
        let weight_use = if rng.bool() { WeightUse::Unused } else { WeightUse::Strengths };
        let [opened, original] = [file("a.ghg", bytes), file("a.csv", text)]
            .map(|case| Case { options: options.clone(), weight_use, ..case }.read().unwrap().0);
        assert_same(&opened, &original);
    }
}

#[test]
fn a_poured_graph_is_the_graph() {
    let mut rng = fastrand::Rng::with_seed(4);
    for (edges, undirected, weighted) in
        [(0, true, false), (9, false, true), (40, true, true), (70_000, true, false), (70_000, false, true)]
    {
        let row = |_| format!("{},{},{}\n", rng.usize(..=edges / 9), rng.usize(..=edges / 99), rng.u8(..9));
        let text = "source,target,weight\n".to_owned() + &(0..edges).map(row).collect::<String>();
        let case = file("a.csv", text).with(|options| options.undirected = undirected);
        let case = if weighted { case } else { case.weight_column("none") };
        let mut bytes = Vec::new();
        pour_ghg::<Box<dyn Error>>(case.read().unwrap().0, &mut bytes, &Budget::unlimited()).unwrap();
        assert_same(&file("a.ghg", bytes).read().unwrap().0, &case.read().unwrap().0);
    }
}

#[test]
fn vertices_can_be_added_and_negative_weights_are_refused() {
    let more = Case { vertices: Some(("v.csv", "id,age\nb,8\nz,9\n")), ..file("a.ghg", VERSION_1) };
    more.gives(&GRAPH.replace("b lone[note=x]", "b[age=8] lone[note=x] z[age=9]"));
    let negative = stored(&Graph::from_edges(2, &[(0, 1)], Some(&[-1.0]), true), &[USUAL_VIEW]);
    file("a.ghg", negative.clone()).fails(&["negative", "--weight-column none"]);
    file("a.ghg", negative.clone()).weight_column("none").gives("0 1 | 0>1");
    file("a.ghg", negative).using(WeightUse::Signed).gives("0 1 | 0>1:-1");
}

#[test]
fn a_stored_view_is_not_charged_to_the_budget() {
    let edges: Vec<_> = (0..1_000_000).map(|index| (index % 1000, index / 1000)).collect();
    let bytes = stored(&Graph::from_edges(1000, &edges, None, true), &[USUAL_VIEW]);
    let (input, budget) = (Input::from_bytes("a.ghg", SharedBytes::new(bytes)), Budget::new(100_000));
    let (graph, _) = read([Ok(input)], [], &InputOptions::default(), WeightUse::Unused, &budget).unwrap();
    assert_eq!(graph.view(USUAL_VIEW, &budget).unwrap().forward.arc_count(), edges.len());
    assert!(graph.view(ViewSpec::default(), &budget).is_err());
}

#[test]
fn bytes_at_an_odd_address_are_read_too() {
    let bytes = SharedBytes::new([&[0], VERSION_1].concat()).slice(1..VERSION_1.len() + 1);
    let (input, options) = (Input::from_bytes("a.ghg", bytes), InputOptions::default());
    let (graph, _) = read([Ok(input)], [], &options, WeightUse::Signed, &Budget::unlimited()).unwrap();
    assert_eq!(spelled(&graph), GRAPH);
}

/// The fixture with a change to its table, under a checksum that fits.
fn with_table(change: impl FnOnce(&mut serde_json::Value)) -> Vec<u8> {
    let end = VERSION_1.len() - 16;
    let start = end - u32::from_le_bytes(*VERSION_1[end..].first_chunk().unwrap()) as usize;
    let mut table = serde_json::from_slice(&VERSION_1[start..end]).unwrap();
    change(&mut table);
    let table = table.to_string().into_bytes();
    let trailer = [table.len() as u32, crc32fast::hash(&table)].map(u32::to_le_bytes).concat();
    [&VERSION_1[..start], &table, &trailer, &VERSION_1[end + 8..]].concat()
}

/// Uses every section.
fn use_whole(bytes: &[u8]) -> Result<Graph, String> {
    let ((graph, _), budget) = (file("a.ghg", bytes).read()?, Budget::unlimited());
    let used = graph.edges(&budget).and(graph.view(USUAL_VIEW, &budget));
    used.map(|_| graph).map_err(|stop| stop.to_string())
}

#[test]
fn what_a_later_release_adds_is_passed_over() {
    let later = with_table(|table| {
        table["comment"] = "new".into();
        table["views"] = serde_json::json!([{"layout": 2, "forward": "compressed"}]);
    });
    assert_same(&use_whole(&later).unwrap(), &use_whole(VERSION_1).unwrap());
    file("a.ghg", [&VERSION_1[..8], &[2], &VERSION_1[9..]].concat()).fails(&["version 2", "later graphhost"]);
}

#[test]
fn any_cut_or_changed_byte_is_found_unless_it_is_padding() {
    let original = use_whole(VERSION_1).unwrap();
    for at in 0..VERSION_1.len() {
        assert!(use_whole(&VERSION_1[..at]).unwrap_err().contains("a.ghg"));
        let mut bytes = VERSION_1.to_vec();
        bytes[at] ^= 1 << (at % 8);
        match use_whole(&bytes) {
            Ok(graph) => assert_eq!((VERSION_1[at], spelled(&graph)), (0, spelled(&original)), "byte {at}"),
            Err(message) => assert!(message.contains("a.ghg"), "{message}"),
        }
    }
}

#[test]
fn sections_that_pass_their_checksums_are_still_checked() {
    type Change = fn(&mut serde_json::Value);
    let changes: [Change; 6] = [
        |table| table["vertices"] = 3.into(),
        |table| table["edges"]["targets"]["start"] = u64::MAX.into(),
        |table| table["edges"]["targets"] = table["edges"]["weights"].clone(),
        |table| table["edges"]["offsets"] = table["ids"]["texts"]["offsets"].clone(),
        |table| table["views"][0]["ordinals"] = table["edges"]["targets"].clone(),
        |table| table["columns"][1]["kind"] = "integer".into(),
    ];
    for change in changes {
        assert!(use_whole(&with_table(change)).unwrap_err().contains("damaged"));
    }
}

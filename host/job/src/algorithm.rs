//! Finding an algorithm, bundled or in a file, and checking its parameters.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use graphhost_contract::manifest::Manifest;
use graphhost_engine::{Error, Inputs, Params, did_you_mean, view_with_inputs};
use graphhost_graph::{Budget, Graph, Vertices, View, ViewSpec};
use graphhost_sandbox::{LARGEST_COMPONENT, Program};
use xxhash_rust::xxh3::xxh3_128;

const BUNDLED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

/// A compiled algorithm. Cloning shares it.
#[derive(Clone)]
pub struct Algorithm {
    pub(crate) program: Program,
    /// Of the component's bytes.
    pub(crate) fingerprint: u128,
}

/// All that one algorithm needs of a graph. Cloning shares it.
#[derive(Clone)]
pub struct Prepared {
    pub(crate) view: View,
    pub(crate) vertices: Arc<Vertices>,
    pub(crate) inputs: Inputs,
}

impl Algorithm {
    /// The names of the algorithms that come with graphhost.
    pub fn bundled_names() -> impl Iterator<Item = &'static str> {
        BUNDLED.iter().map(|&(name, _)| name)
    }

    /// The component of an algorithm that comes with graphhost.
    pub fn bundled_component(name: &str) -> Option<&'static [u8]> {
        BUNDLED.iter().find(|&&(bundled, _)| bundled == name).map(|&(_, component)| component)
    }

    /// The component of a bundled algorithm, or the one at a path.
    pub fn component(name_or_path: &str) -> Result<Cow<'static, [u8]>, Error> {
        Self::bundled_component(name_or_path)
            .map_or_else(|| read_component(name_or_path).map(Cow::Owned), |it| Ok(it.into()))
    }

    /// Compiles a bundled algorithm, or the component at a path. `cache` is a folder for machine
    /// code that nobody else can write to.
    pub fn open(name_or_path: &str, cache: Option<&Path>, budget: &Budget) -> Result<Self, Error> {
        Self::compile(name_or_path, &Self::component(name_or_path)?, cache, budget)
    }

    /// Compiles a component that is in memory. `name` is what messages call it.
    pub fn compile(name: &str, component: &[u8], cache: Option<&Path>, budget: &Budget) -> Result<Self, Error> {
        Ok(Self { program: Program::compile(name, component, cache, budget)?, fingerprint: xxh3_128(component) })
    }

    /// What the algorithm declares.
    pub fn manifest(&self) -> &Manifest {
        self.program.manifest()
    }

    /// The view of a graph that it runs on.
    pub fn view_spec(&self) -> ViewSpec {
        graphhost_engine::view_spec(self.manifest())
    }

    /// Builds its view and its inputs, and frees the graph's edges on the way.
    pub fn prepare(&self, graph: Graph, budget: &Budget) -> Result<Prepared, Error> {
        let vertices = graph.vertices().clone();
        let (view, inputs) = view_with_inputs(graph, self.manifest(), budget)?;
        Ok(Prepared { view, vertices, inputs })
    }

    /// Checks `key=value` parameters as far as that needs no graph, and reads the files of `@FILE` lists.
    pub fn parse_params(&self, given: &[(String, String)]) -> Result<Params, Error> {
        Params::parse(self.manifest(), given, read_list)
    }
}

fn read_component(path: &str) -> Result<Vec<u8>, Error> {
    let mut component = Vec::new();
    // One byte past the limit is enough for the sandbox to refuse it.
    let read =
        fs::File::open(path).and_then(|file| file.take(LARGEST_COMPONENT as u64 + 1).read_to_end(&mut component));
    read.map(|_| component).map_err(|error| {
        if error.kind() != ErrorKind::NotFound || path.contains(['/', '\\', '.']) {
            return Error::Usage(format!("cannot read {path}: {error}"));
        }
        let bundled = Algorithm::bundled_names().collect::<Vec<_>>();
        let (list, hint) = (bundled.join(", "), did_you_mean(path, bundled));
        Error::Usage(format!("`{path}` is neither a .wasm file nor a bundled algorithm ({list}){hint}"))
    })
}

/// The text of the file that a parameter names with `@`.
pub fn read_list(path: &str) -> Result<String, String> {
    let decoded =
        |file| io::read_to_string(encoding_rs_io::DecodeReaderBytesBuilder::new().strip_bom(true).build(file));
    fs::File::open(path).and_then(decoded).map_err(|error| error.to_string())
}

//! One instance of a component, as the engine's [`Guest`].

use graphhost_contract::{Block, Column, Entry};
use graphhost_engine::{Error, Guest, MoreMessages, Reply, guest_text};
use wasmtime::component::{self, ComponentExportIndex, ComponentType, InstancePre, Lower, TypedFunc};
use wasmtime::{Store, Trap, UpdateDeadline};

use crate::imports::Host;
use crate::limits::LARGEST_MANIFEST;
use graphhost_component::interface;

/// The WIT's `block`.
#[derive(ComponentType, Lower)]
#[component(record)]
struct WitBlock<'a> {
    superstep: u64,
    vertices: u32,
    rows: u32,
    columns: &'a [Column<'a>],
}

type BlockFunction<'a> = TypedFunc<(WitBlock<'a>,), ()>;

/// An instance, made when it is first called, as a small job uses only one of its crew.
pub(crate) struct Instance {
    linked: InstancePre<Host>,
    store: Store<Host>,
    /// By [`Entry`].
    functions: Vec<BlockFunction<'static>>,
}

impl Instance {
    pub fn new(linked: &InstancePre<Host>, host: Host) -> Self {
        let mut store = Store::new(linked.engine(), host);
        store.limiter(|host| &mut host.memory);
        store.epoch_deadline_callback(|mut store| {
            store.data().budget.check().map_err(Error::from)?;
            store.data_mut().deadline.tick()?;
            Ok(UpdateDeadline::Continue(1))
        });
        Self { linked: linked.clone(), store, functions: Vec::new() }
    }

    /// Calls `manifest`, and checks the signatures of the other functions.
    pub fn manifest(mut self) -> Result<String, Error> {
        let mut call = || {
            let instance = self.instantiate()?;
            self.store.set_hostcall_fuel(LARGEST_MANIFEST);
            let manifest = self.export("manifest")?;
            instance.get_typed_func::<(), (String,)>(&mut self.store, manifest)?.call(&mut self.store, ())
        };
        call().map(|(manifest,)| manifest).map_err(explain)
    }

    #[cold]
    fn instantiate(&mut self) -> wasmtime::Result<component::Instance> {
        // Lists from the guest are read in place, and `Memory` bounds what is kept of them.
        self.store.set_hostcall_fuel(usize::MAX);
        let instance = self.linked.instantiate(&mut self.store)?;
        let function = |entry: Entry| {
            let export = self.export(entry.name())?;
            instance
                .get_typed_func(&mut self.store, export)
                .map_err(|error| error.context(format!("in `{}`", entry.name())))
        };
        self.functions = Entry::ALL.into_iter().map(function).collect::<Result<_, _>>()?;
        Ok(instance)
    }

    fn export(&self, name: &str) -> wasmtime::Result<ComponentExportIndex> {
        let component = self.linked.component();
        let algorithm = component.get_export_index(None, interface("algorithm"));
        component.get_export_index(algorithm.as_ref(), name).ok_or_else(|| wasmtime::format_err!("`{name}` is missing"))
    }
}

impl Guest for Instance {
    fn call(
        &mut self,
        entry: Entry,
        block: &Block,
        more: Option<MoreMessages>,
        reply: &mut Reply,
    ) -> Result<(), Error> {
        if self.functions.is_empty() {
            self.instantiate().map_err(explain)?;
        }
        let Block { superstep, vertices, rows, columns } = *block;
        let host = self.store.data_mut();
        host.deadline.start_call(rows, columns.iter().map(|(_, data)| data.len()).sum());
        exchange(host, more, reply);
        let function: BlockFunction = self.functions[entry as usize];
        let result = function.call(&mut self.store, (WitBlock { superstep, vertices, rows, columns },));
        exchange(self.store.data_mut(), None, reply);
        result.map_err(explain)
    }
}

/// Lends the engine's reply to the store, or takes it back.
#[inline]
fn exchange(host: &mut Host, more: Option<MoreMessages>, reply: &mut Reply) {
    host.more = more;
    std::mem::swap(host.reply.as_mut().expect("`emit` puts the reply back"), reply);
}

#[cold]
fn explain(error: wasmtime::Error) -> Error {
    if let Some(ours) = error.downcast_ref::<Error>() {
        return ours.clone();
    }
    Error::Guest(match error.downcast_ref::<Trap>() {
        Some(trap) => format!("crashed: {trap}"),
        None => format!("could not be run: {}", guest_text(format!("{error:#}").as_bytes())),
    })
}

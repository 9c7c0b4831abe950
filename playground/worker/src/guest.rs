//! A component as the engine's [`Guest`], on the browser's own WebAssembly.
//!
//! The guest's module is given the WIT's four functions and nothing else, so it can reach neither the page nor the network.
//! This file is the canonical ABI for that one WIT.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use graphhost_api::Event;
use graphhost_component::{core_module, inspect, interface};
use graphhost_contract::{Block, Entry, Manifest};
use graphhost_engine::{Error, Guest, MoreMessages, Reply, guest_text, log_line};
use graphhost_graph::Budget;
use js_sys::WebAssembly::{Instance, Memory, Module};
use js_sys::{Function, Object, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;

use crate::Line;

const MEMORY_LIMIT: u64 = 1 << 30;
const LARGEST_MANIFEST: u32 = 1 << 20;
/// More of a text than this is never shown.
const LONGEST_TEXT: u32 = 4096;

pub struct Program {
    module: Module,
    pub manifest: Arc<Manifest>,
}

impl Program {
    pub fn compile(name: &str, component: &[u8]) -> Result<Self, Error> {
        let refuse =
            |why: String| Error::Usage(format!("{name} is not a graphhost algorithm: {}", guest_text(why.as_bytes())));
        inspect(component).map_err(refuse)?;
        let module = core_module(component, MEMORY_LIMIT)
            .map_err(|why| Error::Usage(format!("{name} cannot run here: {why}")))?;
        let module = Module::new(&Uint8Array::from(&module[..])).map_err(|error| refuse(message(&error)))?;
        let json =
            Sandboxed::new(&module, None, &Budget::new(LARGEST_MANIFEST as usize)).and_then(|guest| guest.manifest());
        let json = json.map_err(|error| refuse(format!("asked for its manifest, {error}")))?;
        let manifest = Manifest::parse(&json).map_err(|why| refuse(format!("its manifest cannot be used: {why}")))?;
        Ok(Self { module, manifest: Arc::new(manifest) })
    }

    pub fn instance(&self, line: Line, budget: &Budget) -> Result<Sandboxed, Error> {
        Sandboxed::new(&self.module, Some(line), budget)
    }
}

/// What the four functions work on.
struct Host {
    heap: Option<Heap>,
    reply: Reply,
    more: Option<MoreMessages>,
    line: Option<Line>,
    logged_lines: usize,
    /// Why the host ended the call. It stands even if the guest catches the exception.
    fault: Option<Error>,
    scratch: Vec<u8>,
}

#[derive(Clone)]
struct Heap {
    memory: Memory,
    realloc: Function,
}

type HostFunction = fn(&RefCell<Host>, &Heap, [u32; 3]) -> Result<(), Error>;
type Import = Closure<dyn Fn(u32, u32, u32) -> Result<(), JsValue>>;

pub struct Sandboxed {
    host: Rc<RefCell<Host>>,
    heap: Heap,
    exports: Object,
    /// By [`Entry`].
    functions: Vec<Function>,
    _imports: [Import; 4],
}

impl Sandboxed {
    fn new(module: &Module, line: Option<Line>, budget: &Budget) -> Result<Self, Error> {
        let (heap, more, fault, scratch) = Default::default();
        let host = Rc::new(RefCell::new(Host {
            heap,
            reply: Reply::new(budget),
            more,
            line,
            logged_lines: 0,
            fault,
            scratch,
        }));
        // With no prototype, a guest cannot import `constructor` or the like.
        let [functions, imports] = [(); 2].map(|()| Object::create(JsValue::NULL.unchecked_ref::<Object>()));
        let table: [(_, HostFunction); 4] =
            [("emit", emit), ("more-messages", more_messages), ("log", log), ("fail", fail)];
        let _imports = table.map(|(name, function)| {
            let host = host.clone();
            let import = Import::new(move |first, second, third| {
                let heap = host.borrow().heap.clone().ok_or("the guest called the host before it was started")?;
                function(&host, &heap, [first, second, third]).map_err(|error| {
                    host.borrow_mut().fault.get_or_insert(error);
                    JsValue::NULL
                })
            });
            _ = Reflect::set(&functions, &name.into(), import.as_ref());
            import
        });
        _ = Reflect::set(&imports, &interface("host").into(), &functions);
        let exports = Instance::new(module, &imports).map_err(crashed)?.exports();
        let heap = Heap { memory: export(&exports, "memory")?, realloc: export(&exports, "cabi_realloc")? };
        host.borrow_mut().heap = Some(heap.clone());
        if let Ok(initialize) = export::<Function>(&exports, "_initialize") {
            initialize.call0(&JsValue::NULL).map_err(crashed)?;
        }
        let functions = Entry::ALL.iter().map(|entry| function(&exports, entry.name())).collect::<Result<_, _>>()?;
        Ok(Self { host, heap, exports, functions, _imports })
    }

    fn manifest(&self) -> Result<String, Error> {
        let place = function(&self.exports, "manifest")?.call0(&JsValue::NULL).map_err(crashed)?;
        let [start, length]: [u32; 2] = bytemuck::pod_read_unaligned(&self.heap.range(address(&place), 8)?.to_vec());
        if length > LARGEST_MANIFEST {
            return Err(Error::Guest("gave one of more than 1 MiB".into()));
        }
        String::from_utf8(self.heap.range(start, length)?.to_vec())
            .map_err(|_| Error::Guest("gave one that is not UTF-8".into()))
    }

    fn enter(&self, entry: Entry, block: &Block) -> Result<(), Error> {
        let column = |&(tag, data): &(u32, &[u8])| Ok([tag, self.heap.give(data, 1)?, data.len() as u32]);
        let columns = block.columns.iter().map(column).collect::<Result<Vec<_>, Error>>()?;
        let list = self.heap.give(bytemuck::cast_slice(&columns), 4)?;
        let [vertices, rows, list, count] =
            &[block.vertices, block.rows, list, columns.len() as u32].map(JsValue::from);
        let function = &self.functions[entry as usize];
        function.call5(&JsValue::NULL, &block.superstep.into(), vertices, rows, list, count).map(drop).map_err(crashed)
    }
}

impl Guest for Sandboxed {
    fn call(
        &mut self,
        entry: Entry,
        block: &Block,
        more: Option<MoreMessages>,
        reply: &mut Reply,
    ) -> Result<(), Error> {
        let mut lend = |more| {
            let host = &mut *self.host.borrow_mut();
            host.more = more;
            std::mem::swap(&mut host.reply, reply);
            host.fault.clone()
        };
        lend(more);
        let outcome = self.enter(entry, block);
        lend(None).map_or(outcome, Err)
    }
}

impl Heap {
    fn range(&self, start: u32, length: u32) -> Result<Uint8Array, Error> {
        let all = self.memory.buffer().unchecked_into::<js_sys::ArrayBuffer>();
        if start.checked_add(length).is_none_or(|end| end > all.byte_length()) {
            return Err(Error::Guest("crashed: it named bytes outside its memory".into()));
        }
        Ok(Uint8Array::new_with_byte_offset_and_length(&all, start, length))
    }

    /// Copies bytes into memory that the guest allocates, and will free.
    fn give(&self, bytes: &[u8], alignment: u32) -> Result<u32, Error> {
        let [zero, alignment, length] = &[0, alignment, bytes.len() as u32].map(JsValue::from);
        let start = address(&self.realloc.call4(&JsValue::NULL, zero, zero, alignment, length).map_err(crashed)?);
        self.range(start, bytes.len() as u32)?.copy_from(bytes);
        Ok(start)
    }

    fn text(&self, start: u32, length: u32) -> Result<String, Error> {
        Ok(guest_text(&self.range(start, length.min(LONGEST_TEXT))?.to_vec()))
    }
}

fn emit(host: &RefCell<Host>, heap: &Heap, [tag, start, length]: [u32; 3]) -> Result<(), Error> {
    let (Host { reply, scratch, .. }, data) = (&mut *host.borrow_mut(), heap.range(start, length)?);
    scratch.resize(scratch.len().max(length as usize), 0);
    data.copy_to(&mut scratch[..length as usize]);
    reply.emit(tag, &scratch[..length as usize])
}

fn more_messages(host: &RefCell<Host>, heap: &Heap, [part, answer, _]: [u32; 3]) -> Result<(), Error> {
    let mut messages = Vec::new();
    host.borrow_mut().more.as_mut().map(|more| more.read(part, &mut messages)).transpose()?;
    let list = [heap.give(&messages, 1)?, messages.len() as u32];
    heap.range(answer, 8).map(|answer| answer.copy_from(bytemuck::bytes_of(&list)))
}

fn log(host: &RefCell<Host>, heap: &Heap, [start, length, _]: [u32; 3]) -> Result<(), Error> {
    let Host { reply, line, logged_lines, .. } = &mut *host.borrow_mut();
    if let Some(line) = line.filter(|_| !reply.is_rehearsal()) {
        let text = heap.text(start, length)?;
        log_line(*logged_lines, || text).into_iter().for_each(|text| line.tell(Event::Log { text }));
        *logged_lines += 1;
    }
    Ok(())
}

fn fail(_: &RefCell<Host>, heap: &Heap, [start, length, _]: [u32; 3]) -> Result<(), Error> {
    Err(Error::Guest(format!("failed: {}", heap.text(start, length)?)))
}

fn export<T: JsCast>(exports: &Object, name: &str) -> Result<T, Error> {
    let found = Reflect::get(exports, &name.into()).and_then(JsCast::dyn_into);
    found.map_err(|_| Error::Guest(format!("could not be run: `{name}` is missing")))
}

fn function(exports: &Object, name: &str) -> Result<Function, Error> {
    export(exports, &format!("{}#{name}", interface("algorithm")))
}

fn address(value: &JsValue) -> u32 {
    value.as_f64().map_or(u32::MAX, |signed| (signed as i32).cast_unsigned())
}

fn message(error: &JsValue) -> String {
    error.dyn_ref::<js_sys::Error>().map(|error| error.message().into()).or(error.as_string()).unwrap_or_default()
}

fn crashed(error: JsValue) -> Error {
    Error::Guest(format!("crashed: {}", guest_text(message(&error).as_bytes())))
}

//! A component that has been checked and compiled.

use std::path::Path;
use std::sync::Arc;

use graphhost_contract::Manifest;
use graphhost_engine::{Error, Guest, Reply, guest_text};
use graphhost_graph::Budget;
use wasmtime::component::{Component, InstancePre, Linker};
use wasmtime::{Cache, CacheConfig, Config, Engine};

use crate::imports::{self, Host, Log};
use crate::instance::Instance;
use crate::limits::{Deadline, GuestLimits, Memory, TICK};
use graphhost_component::inspect;

/// A compiled algorithm, from which any number of jobs can make instances.
#[derive(Clone)]
pub struct Program {
    linked: InstancePre<Host>,
    manifest: Arc<Manifest>,
}

impl Program {
    /// Checks and compiles a component, and reads its manifest. `name` is what messages call it.
    ///
    /// Machine code is kept below `cache` if that can be written. Whoever else can write there can
    /// make this process run anything.
    pub fn compile(name: &str, component: &[u8], cache: Option<&Path>, budget: &Budget) -> Result<Self, Error> {
        let refuse =
            |why: String| Error::Usage(format!("{name} is not a graphhost algorithm: {}", guest_text(why.as_bytes())));
        inspect(component).map_err(refuse)?;
        let linked = link(component, cache).map_err(|error| refuse(format!("{error:#}")))?;
        let host = host(None, 0, budget, Arc::new(|_| {}));
        let json = Instance::new(&linked, host).manifest().map_err(|error| match error {
            Error::Stopped(_) => error,
            _ => refuse(format!("asked for its manifest, {error}")),
        })?;
        let manifest = Manifest::parse(&json).map_err(|why| refuse(format!("its manifest cannot be used: {why}")))?;
        Ok(Self { linked, manifest: Arc::new(manifest) })
    }

    /// What the algorithm declares.
    pub fn manifest(&self) -> &Arc<Manifest> {
        &self.manifest
    }

    /// `count` instances for one job on a graph of so many vertices. Each is made when it is first called.
    pub fn instances(
        &self,
        count: usize,
        limits: GuestLimits,
        vertices: usize,
        budget: &Budget,
        log: &Log,
    ) -> Vec<impl Guest + Send + use<>> {
        let logged_lines = Arc::default();
        let host =
            || Host { logged_lines: Arc::clone(&logged_lines), ..host(Some(limits), vertices, budget, log.clone()) };
        (0..count).map(|_| Instance::new(&self.linked, host())).collect()
    }
}

fn host(limits: Option<GuestLimits>, vertices: usize, budget: &Budget, log: Log) -> Host {
    Host {
        reply: Some(Reply::new(budget)),
        more: None,
        memory: Memory::new(limits, vertices, budget),
        deadline: Deadline::new(limits),
        budget: budget.clone(),
        log,
        logged_lines: Arc::default(),
    }
}

fn link(component: &[u8], cache: Option<&Path>) -> wasmtime::Result<InstancePre<Host>> {
    let mut config = Config::new();
    // Relaxed SIMD gives different answers on different processors.
    config.wasm_relaxed_simd(false).wasm_memory64(false).epoch_interruption(true).cache(cache.and_then(open_cache));
    if address_space_is_limited() {
        // Bounds checks are slower, but take the place of 4 GiB of guard pages for each instance.
        config.memory_reservation(0).memory_guard_size(1 << 16).memory_reservation_for_growth(32 << 20);
    }
    let engine = Engine::new(&config)?;
    let mut linker = Linker::new(&engine);
    imports::link(&mut linker)?;
    let linked = linker.instantiate_pre(&Component::from_binary(&engine, component)?)?;

    let engine = engine.weak();
    std::thread::Builder::new().name("guest clock".to_owned()).spawn(move || {
        while engine.upgrade().map(|engine| engine.increment_epoch()).is_some() {
            std::thread::sleep(TICK);
        }
    })?;
    Ok(linked)
}

/// Whether `ulimit -v` is in force, as many batch schedulers have it. Only Linux tells.
fn address_space_is_limited() -> bool {
    let limits = std::fs::read_to_string("/proc/self/limits").unwrap_or_default();
    let limit = limits.lines().find_map(|line| line.strip_prefix("Max address space"));
    limit.is_some_and(|limit| !limit.trim_start().starts_with("unlimited"))
}

fn open_cache(folder: &Path) -> Option<Cache> {
    let mut config = CacheConfig::new();
    // A folder of its own, because wasmtime's clean-up deletes whatever it does not recognise.
    config.with_directory(std::path::absolute(folder).ok()?.join("compiled-components"));
    Cache::new(config).ok()
}

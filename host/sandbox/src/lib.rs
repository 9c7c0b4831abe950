//! Runs a component for the engine on wasmtime.
//!
//! A guest is given the WIT's `host` interface and nothing else. Everything that bounds it is in
//! [`GuestLimits`] and its module.

mod imports;
mod instance;
mod limits;
mod program;

pub use graphhost_component::LARGEST_COMPONENT;
pub use imports::Log;
pub use limits::GuestLimits;
pub use program::Program;

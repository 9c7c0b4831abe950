//! Looks into a component without running it, for the sandbox and for the browser.

mod inspect;
mod module;

pub use inspect::{LARGEST_COMPONENT, inspect, interface};
pub use module::core_module;

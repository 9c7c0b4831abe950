//! What an algorithm needs of an input, and what can be asked of its result.
//!
//! The command line, the server and the browser all answer with this code. It does no I/O.

mod carry;
mod error;
mod excerpt;
mod needs;
mod outcome;
mod selection;

pub use carry::Carry;
pub use error::Error;
pub use excerpt::{Excerpt, Pick};
pub use needs::{id_type, kept_weight_use, needs, property, weight_use};
pub use outcome::{Outcome, Page, cell};
pub use selection::{Part, Selection, Traits, check_format};

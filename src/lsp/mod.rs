//! The language server.

mod formatting;

pub use formatting::formatted;

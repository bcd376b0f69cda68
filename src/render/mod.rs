//! Reports and diagnostics as text, JSON, CSV, Markdown and HTML.
//!
//! [`describe`] words a report once, as a [`document::Document`]; each format then only draws.

mod describe;
pub mod diagnostic;
pub mod document;
pub mod html;
pub mod number;
pub mod style;
pub mod text;
pub mod verdict;

pub use describe::describe;
pub use style::Style;

//! A small language for questions about game combat: any game's rules, exact answers.
//!
//! A [`Session`] runs scripts, and gives back their [`Report`]s and [`Check`]s.
//!
#![doc = include_str!("../docs/library.md")]

mod api;

pub use api::{Check, Error, Run, Session};
pub use diagnostic::Diagnostic;
pub use report::{Report, Value};
pub use source::Place;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

mod diagnostic;

mod disk;

mod fault;

mod limits;

mod num;

mod process;

mod render;

mod report;

mod session;

mod source;

mod suggest;

mod syntax;

mod load;

mod markdown;

mod pokemon;

#[cfg(feature = "cli")]
mod help;

#[cfg(feature = "cli")]
mod lsp;

#[cfg(feature = "cli")]
mod repl;

#[cfg(feature = "cli")]
mod spec;

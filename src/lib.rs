//! A small language for questions about game combat.

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

mod diagnostic;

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
mod lsp;

#[cfg(feature = "cli")]
mod repl;

#[cfg(feature = "cli")]
mod spec;

//! Tokens, the syntax tree, the parser and the formatter. Nothing here knows what a script means.

pub mod ast;

use crate::fault::Fault;
use crate::source::FileId;

/// Parses the statements in `text[part]`. Spans count from the start of `text`.
///
/// There is always a tree: broken statements are left out of it, and each gives a fault.
pub fn parse(file: FileId, text: &str, part: std::ops::Range<usize>) -> (ast::Script, Vec<Fault>) {
    todo!("{file:?} {text} {part:?}")
}

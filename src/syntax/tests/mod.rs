mod grammar;
mod mistakes;
mod published;

use super::parse;
use crate::fault::Fault;
use crate::source::FileId;

pub fn faults(text: &str) -> Vec<Fault> {
    parse(FileId(0), text, 0..text.len()).1
}

/// The tree of a valid script, without its places.
#[track_caller]
pub fn tree(text: &str) -> String {
    let (script, faults) = parse(FileId(0), text, 0..text.len());
    assert!(faults.is_empty(), "{faults:?} in:\n{text}");
    let shown = format!("{:?}", script.statements);
    shown.split("Span {").map(|piece| piece.split_once(", end: ").map_or(piece, after_span)).collect()
}

fn after_span<'a>((_, rest): (&str, &'a str)) -> &'a str {
    rest.trim_start_matches(|digit: char| digit.is_ascii_digit())
}

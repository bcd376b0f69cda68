//! The formatter. It walks the tree to choose a layout, but copies every token and comment from
//! the text in order, so all that it can change is space, commas and semicolons.

mod align;
mod expression;
mod printer;
mod statement;
#[cfg(test)]
mod tests;

use std::ops::Range;

use pretty::Arena;

use super::lexer::lex;
use super::token::Kind;
use crate::fault::Fault;
use crate::source::{FileId, Span};
use printer::Printer;

const WIDTH: usize = 100;
const INDENT: isize = 2;

/// `text[part]` in the one style, or its syntax errors. A byte-order mark is kept, and every line
/// ends as the first one does.
pub fn format(file: FileId, text: &str, part: Range<usize>) -> Result<String, Vec<Fault>> {
    let (script, faults) = super::parse(file, text, part.clone());
    if !faults.is_empty() {
        return Err(faults);
    }
    let arena = Arena::new();
    let laid_out = Printer::new(&arena, text, part.clone()).script(&script.statements).pretty(WIDTH).to_string();

    let text = &text[part.clone()];
    let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let line_end = if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" };
    let formatted = align::lines(&laid_out).fold(mark.to_owned(), |formatted, line| formatted + &line + line_end);
    // The result replaces the user's file, so a fault in the parser or the layout must not cost them any of it.
    if !words(&formatted).eq(words(text)) {
        let start = Span { file, start: part.start as u32, end: part.start as u32 };
        return Err(vec![
            Fault::new("formatting would change more than the layout here, so it is left as it is").at(start),
        ]);
    }
    Ok(formatted)
}

/// The tokens and comments that no layout may change.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let tokens = lex(FileId::default(), text, 0..text.len());
    let kept = tokens.filter(|token| !matches!(token.kind, Kind::Newline | Kind::Comma | Kind::Semicolon));
    kept.map(|token| text[token.span.range()].trim_end())
}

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

use crate::fault::Fault;
use crate::source::FileId;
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

    let text = &text[part];
    let mark = if text.starts_with('\u{feff}') { "\u{feff}" } else { "" };
    let line_end = if text.split_once('\n').is_some_and(|(first, _)| first.ends_with('\r')) { "\r\n" } else { "\n" };
    Ok(align::lines(&laid_out).fold(mark.to_owned(), |formatted, line| formatted + &line + line_end))
}

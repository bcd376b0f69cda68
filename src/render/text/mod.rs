//! Documents as text for a terminal or a pipe.

use super::Style;
use super::document::Document;

/// Ends in a newline. Whoever prints several puts [`gap`] between them.
pub fn render(document: &Document, style: Style) -> String {
    format!("{document:?} {style:?}\n")
}

/// What goes between two rendered texts: a blank line, unless each is a single line.
pub fn gap(before: &str, after: &str) -> &'static str {
    let is_tall = |text: &str| text.lines().nth(1).is_some();
    if !before.is_empty() && (is_tall(before) || is_tall(after)) { "\n" } else { "" }
}

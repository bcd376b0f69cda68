//! Tables: figures line up on the decimal point, words wrap, and what is still too wide is split.

use unicode_width::UnicodeWidthStr;

use super::{ROOM, abridge, omission};
use crate::render::document::{Cell, Mark, Table};
use crate::render::style::{Ink, Style, harmless, padding, wrap};

const GUTTER: &str = "  ";
/// Words are not wrapped narrower than this.
const NARROWEST: usize = 18;
/// On a terminal, the parts of a split table that are shown.
const MOST_PARTS: usize = 3;

/// One column's texts, ready to be padded.
struct Strip {
    heading: String,
    cells: Vec<String>,
    numeric: bool,
    width: usize,
    /// How narrow wrapping may make it.
    least: usize,
}

pub fn draw(table: &Table, style: Style) -> Vec<String> {
    draw_beside(table, style, ROOM, &|_| String::new())
}

/// Fits the table in `room` columns, and ends each row with what `beside` gives for its index.
pub fn draw_beside(table: &Table, style: Style, room: usize, beside: &dyn Fn(usize) -> String) -> Vec<String> {
    if table.rows.is_empty() {
        return Vec::new();
    }
    let (shown, cut) = abridge(table.rows.len(), style);
    let mut strips: Vec<Strip> = (0..table.columns.len()).map(|column| Strip::new(table, column, &shown)).collect();
    narrow(&mut strips, table.keys, room);
    let parts = split(&strips, table.keys, room);
    let most_parts = if style.abridged.is_some() { MOST_PARTS } else { usize::MAX };

    let mut lines = Vec::new();
    for part in parts.iter().take(most_parts) {
        let columns = || part.iter().map(|&column| &strips[column]);
        let rule = style.paint(Ink::Faint, &"─".repeat(total_width(columns())));
        if !lines.is_empty() {
            lines.push(String::new());
        }
        if columns().any(|strip| !strip.heading.is_empty()) {
            lines.extend(row(columns().map(|strip| (strip, strip.heading.as_str(), Some(Ink::Faint))), style));
            lines.push(rule.clone());
        }
        for (at, &index) in shown.iter().enumerate() {
            if let Some((_, left_out)) = cut.filter(|&(cut_at, _)| cut_at == at) {
                lines.push(omission(left_out, "row", style));
            }
            let cells = &table.rows[index];
            if cells.iter().any(|cell| cell.mark == Mark::Total) {
                lines.push(rule.clone());
            }
            let cell =
                |&column: &usize| (&strips[column], strips[column].cells[at].as_str(), cells.get(column).and_then(ink));
            let mut drawn = row(part.iter().map(cell), style);
            drawn[0] += &format!("{GUTTER}{}", beside(index));
            lines.extend(drawn);
        }
    }
    let hidden: usize = parts.iter().skip(most_parts).map(|part| part.len() - table.keys).sum();
    lines.extend((hidden > 0).then(|| omission(hidden, "column", style)));
    lines
}

/// The columns that the table takes when nothing is wrapped.
pub fn natural_width(table: &Table, style: Style) -> usize {
    let (shown, _) = abridge(table.rows.len(), style);
    let strips: Vec<Strip> = (0..table.columns.len()).map(|column| Strip::new(table, column, &shown)).collect();
    total_width(strips.iter())
}

impl Strip {
    fn new(table: &Table, column: usize, shown: &[usize]) -> Self {
        let numeric = table.columns[column].numeric;
        let heading = harmless(&table.columns[column].heading).into_owned();
        let cell = |&index: &usize| table.rows[index].get(column);
        let text = |cell: Option<&Cell>| cell.map(|cell| harmless(&cell.text).into_owned()).unwrap_or_default();
        let mut cells: Vec<String> = shown.iter().map(cell).map(text).collect();
        let is_best = |index| cell(index).is_some_and(|cell| cell.mark == Mark::Best);
        if numeric {
            align(&mut cells);
        }
        if shown.iter().any(is_best) {
            for (text, index) in cells.iter_mut().zip(shown) {
                text.insert_str(text.trim_end().len(), if is_best(index) { " *" } else { "  " });
            }
        }
        let widest = cells.iter().map(|text| text.width()).max().unwrap_or(0);
        let width = widest.max(heading.width());
        let least = if numeric { widest.clamp(NARROWEST, 2 * NARROWEST) } else { NARROWEST };
        Self { heading, cells, numeric, width, least: least.min(width) }
    }
}

/// Pads figures so that their units digits, or the dashes of ranges, stand in one column.
fn align(cells: &mut [String]) {
    let has_ranges = cells.iter().any(|text| text.contains('–'));
    let pivot = |text: &str| {
        let digit = text.find(|character: char| character.is_ascii_digit() || character == '∞')?;
        let after_units = text[digit..].find(|character: char| !character.is_ascii_digit() && character != '∞');
        Some(if has_ranges { text.find('–') } else { after_units.map(|length| digit + length) }.unwrap_or(text.len()))
    };
    let halves = || cells.iter().filter_map(|text| Some(text.split_at(pivot(text)?)));
    let left = halves().map(|(left, _)| left.width()).max().unwrap_or(0);
    let right = halves().map(|(_, right)| right.width()).max().unwrap_or(0);
    for text in cells {
        if let Some((before, after)) = pivot(text).map(|at| text.split_at(at)) {
            *text = format!("{}{text}{}", padding(before, left), padding(after, right));
        }
    }
}

fn total_width<'a>(strips: impl Iterator<Item = &'a Strip>) -> usize {
    strips.map(|strip| strip.width + GUTTER.len()).sum::<usize>().saturating_sub(GUTTER.len())
}

/// Wraps the widest columns until the table fits, or else until it is fit to be split.
fn narrow(strips: &mut [Strip], keys: usize, room: usize) {
    let capped = |strip: &Strip, cap: usize| strip.width.min(cap).max(strip.least);
    let gutters = GUTTER.len() * strips.len().saturating_sub(1);
    let fits = |cap: &usize| strips.iter().map(|strip| capped(strip, *cap)).sum::<usize>() + gutters <= room;
    let cap = (NARROWEST..=room).rev().find(fits).unwrap_or(if keys > 1 { NARROWEST } else { room / 3 });
    for strip in strips {
        strip.width = capped(strip, cap);
    }
}

/// Groups of columns that each fit, and each begin with the keys.
fn split(strips: &[Strip], keys: usize, room: usize) -> Vec<Vec<usize>> {
    let mut parts: Vec<Vec<usize>> = Vec::new();
    let mut part: Vec<usize> = (0..keys).collect();
    for column in keys..strips.len() {
        if part.len() > keys && total_width(part.iter().chain([&column]).map(|&column| &strips[column])) > room {
            parts.push(std::mem::replace(&mut part, (0..keys).collect()));
        }
        part.push(column);
    }
    parts.push(part);
    parts
}

fn ink(cell: &Cell) -> Option<Ink> {
    match cell.mark {
        Mark::None => None,
        Mark::Best => Some(Ink::Good),
        Mark::Total => Some(Ink::Strong),
    }
}

/// One row: a line, or several where a cell wraps.
fn row<'a>(cells: impl Iterator<Item = (&'a Strip, &'a str, Option<Ink>)>, style: Style) -> Vec<String> {
    let cells: Vec<_> = cells.map(|(strip, text, ink)| (strip, wrap_indented(text, strip.width), ink)).collect();
    let height = cells.iter().map(|(_, lines, _)| lines.len()).max().unwrap_or(1);
    let line = |index: usize| {
        let cell = |(strip, lines, ink): &(&Strip, Vec<String>, Option<Ink>)| {
            let text = lines.get(index).map_or("", String::as_str);
            let (fill, text) = (padding(text, strip.width), ink.map_or(text.into(), |ink| style.paint(ink, text)));
            if strip.numeric { fill + &text } else { text + &fill }
        };
        cells.iter().map(cell).collect::<Vec<_>>().join(GUTTER)
    };
    (0..height).map(line).collect()
}

/// Later lines hang under the first, so that an outline keeps its shape.
fn wrap_indented(text: &str, width: usize) -> Vec<String> {
    if text.width() <= width {
        return vec![text.into()];
    }
    let indent = (text.len() - text.trim_start().len()).min(width / 2);
    let lines = wrap(text.trim(), width.saturating_sub(indent + 1)).into_iter().enumerate();
    lines.map(|(index, line)| padding("", indent + usize::from(index > 0)) + line).collect()
}

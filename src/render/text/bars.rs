//! Chances as horizontal bars, each beside its figure.

use super::{ROOM, table};
use crate::render::document::{Bar, ByRound, Cell, Histogram, Table};
use crate::render::style::{Ink, Style};

const LONGEST: usize = 40;
const SHORTEST: usize = 16;
/// Of the series of odds by round, in order.
const FILLS: [(&str, Ink); 3] = [("█", Ink::Good), ("░", Ink::Bad), ("▒", Ink::Caution)];

pub fn histogram(histogram: &Histogram, style: Style) -> Vec<String> {
    let chances: Vec<&Cell> = histogram.bins.iter().map(|bin| &bin.chance).collect();
    beside(&histogram.table(), &chances, style)
}

pub fn bars(bars: &[Bar], style: Style) -> Vec<String> {
    let rows = bars.iter().map(|bar| vec![Cell::words(&bar.label), bar.chance.clone()]).collect();
    let chances: Vec<&Cell> = bars.iter().map(|bar| &bar.chance).collect();
    beside(&Table::new(["", ""], 1, rows), &chances, style)
}

/// The series are stacked, and a full bar is a fight that is over.
pub fn by_round(odds: &ByRound, style: Style) -> Vec<String> {
    let mut table = odds.table();
    let is_stacked = odds.series.len() > 1;
    if is_stacked {
        for (column, (fill, _)) in table.columns.iter_mut().skip(1).zip(FILLS) {
            column.heading = format!("{} {fill}", column.heading);
        }
    }
    let length = length_beside(&table, style);
    let stack = |index: usize| {
        let (mut sum, mut drawn) = (0.0, 0);
        let segment = |(cell, (fill, ink)): (&Cell, (&str, Ink))| {
            sum += cell.number().unwrap_or(0.0);
            let end = ((sum * length as f64).round() as usize).clamp(drawn, length);
            style.paint(ink, &fill.repeat(end - std::mem::replace(&mut drawn, end)))
        };
        match &odds.rows[index].1[..] {
            [only] => style.paint(Ink::Chart, &bar(only.number().unwrap_or(0.0), length)),
            cells => cells.iter().zip(FILLS).map(segment).collect(),
        }
    };
    table::draw_beside(&table, style, ROOM - length - 2, &stack)
}

/// `share` of `length` characters, to an eighth of one.
pub fn bar(share: f64, length: usize) -> String {
    const PARTS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
    let eighths = (share.clamp(0.0, 1.0) * length as f64 * 8.0).round() as usize;
    "█".repeat(eighths / 8) + PARTS[eighths % 8]
}

/// The greatest chance gets the longest bar.
fn beside(table: &Table, chances: &[&Cell], style: Style) -> Vec<String> {
    let greatest = chances.iter().filter_map(|chance| chance.number()).fold(f64::MIN_POSITIVE, f64::max);
    let length = length_beside(table, style);
    let draw = |index: usize| style.paint(Ink::Chart, &bar(chances[index].number().unwrap_or(0.0) / greatest, length));
    table::draw_beside(table, style, ROOM - length - 2, &draw)
}

fn length_beside(table: &Table, style: Style) -> usize {
    ROOM.saturating_sub(table::natural_width(table, style) + 2).clamp(SHORTEST, LONGEST)
}

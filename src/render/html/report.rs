//! One report, as a card.

use maud::{Markup, html};

use super::{charts, code};
use crate::render::document::{Block, Document, Mark, Outline, Table};
use crate::render::number::{bindings, counted};
use crate::render::style::one_line;
use crate::report::Report;

/// A longer table starts folded away.
const MOST_ROWS: usize = 30;

pub fn render(document: &Document, report: &Report) -> Markup {
    // On a page, a bare value is too far from its statement to go without it.
    let title = document.title.clone().unwrap_or_else(|| match report.loops.as_slice() {
        [] => one_line(report.place.text()),
        loops => format!("{}  # {}", one_line(report.place.text()), bindings(loops)),
    });
    html! {
        section.report.value[document.title.is_none()] {
            p.asked { (code::highlighted(&title)) }
            @for part in &document.blocks { (block(part)) }
        }
    }
}

fn block(block: &Block) -> Markup {
    html! {
        @match block {
            Block::Value(cell) => p.answer { strong { (cell.text) } },
            Block::Verdict { headline, rest } => p.answer { strong { (headline) } (rest) },
            Block::Verbatim(line) => pre.printed { (line) },
            Block::Facts(facts) => dl.facts { @for (name, cell) in facts { div { dt { (name) } dd { (cell.text) } } } },
            Block::Heading(heading) => p.part { (heading) },
            Block::Table(long) if long.rows.len() > MOST_ROWS => (folded(long)),
            Block::Table(short) => (table(short)),
            Block::Histogram(histogram) => { (charts::histogram(histogram)) (folded(&histogram.table())) },
            Block::Bars(bars) => (charts::bars(bars)),
            Block::ByRound(odds) if odds.rows.len() < 2 => (table(&odds.table())),
            Block::ByRound(odds) => { (charts::by_round(odds)) (folded(&odds.table())) },
            Block::LineChart(chart) => (charts::lines(chart)),
            Block::HeatMap(map) => { (charts::heat_map(map)) (folded(&map.table())) },
            Block::Outline(steps) => (outline(steps)),
            Block::Note(note) => p.note { (note) },
        }
    }
}

fn folded(numbers: &Table) -> Markup {
    html! { details { summary { "Table of " (counted(numbers.rows.len() as u64, "row")) } (table(numbers)) } }
}

fn table(table: &Table) -> Markup {
    html! {
        div.wide { table {
            thead { tr { @for column in &table.columns { th.figure[column.numeric] { (column.heading) } } } }
            tbody {
                @for row in &table.rows {
                    tr.total[row.iter().any(|cell| cell.mark == Mark::Total)] {
                        @for (cell, column) in row.iter().zip(&table.columns) {
                            td.figure[column.numeric].best[cell.mark == Mark::Best] { (cell.text) }
                        }
                    }
                }
            }
        } }
    }
}

fn outline(outline: &Outline) -> Markup {
    html! {
        div.wide { table.outline {
            @for step in &outline.steps {
                tr {
                    td style={ "padding-left:" (step.depth as f64 * 1.25) "em" } { (step.what) }
                    td.figure { @if let Some(chance) = &step.chance { (chance.text) } }
                    td { (step.value) }
                }
            }
        } }
    }
}

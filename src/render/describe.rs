//! Words each kind of report.

use super::document::{Block, Cell, Document};
use crate::report::Report;

pub fn describe(report: &Report) -> Document {
    Document { title: None, blocks: vec![Block::Value(Cell::from(&report.value))] }
}

//! `explain` and `trace`: how an answer came about, step by step.

use indexmap::IndexMap;

use super::attack;
use super::wording::{Wording, verdict};
use crate::render::document::{Block, Cell, Outline, Step, Table};
use crate::render::number;
use crate::report::{Blow, Build, Explanation, Value, Working};

pub fn explain(explanation: &Explanation, words: Wording) -> Vec<Block> {
    let step = |working: &Working| Step {
        depth: working.depth,
        what: working.what.clone(),
        chance: working.chance.map(|chance| words.tabular().chance(chance)),
        value: working.value.clone(),
    };
    let mut blocks = vec![attack::headline(&explanation.attack, words)];
    blocks.extend(explanation.attack.lines.iter().cloned().map(Block::Verbatim));
    blocks.extend(explanation.builds.iter().filter(|build| !build.changes.is_empty()).map(build));
    blocks.push(Block::Outline(Outline { steps: explanation.steps.iter().map(step).collect() }));
    blocks.push(attack::outcomes(&explanation.attack, words));
    blocks
}

/// Each stat's history stays together, so that its last line is the value that the attack reads.
fn build(build: &Build) -> Block {
    let mut by_stat: IndexMap<&str, Vec<Vec<Cell>>> = IndexMap::new();
    for (cause, stat, value) in &build.changes {
        let rows = by_stat.entry(stat).or_default();
        let (name, arrow) = if rows.is_empty() { (stat.as_str(), "") } else { ("", "→ ") };
        let value = Cell::words(format!("{arrow}{}", number::as_written(value)));
        rows.push(vec![Cell::words(name), value, Cell::words(cause)]);
    }
    Block::Table(Table::new([&build.name, "value", "from"], 1, by_stat.into_values().flatten().collect()))
}

pub fn trace(seed: u64, blows: &[Blow], ending: &str) -> Vec<Block> {
    let row = |(index, blow): (usize, &Blow)| {
        let opens_round = index == 0 || blows[index - 1].round != blow.round;
        let round = if opens_round { Cell::from(&Value::Number(blow.round.into())) } else { Cell::empty() };
        vec![round, Cell::words(&blow.actor), Cell::words(&blow.what), Cell::words(&blow.change)]
    };
    let table = Table::new(["round", "who", "does", "result"], 2, blows.iter().enumerate().map(row).collect());
    vec![verdict(ending, ""), Block::Note(format!("one sampled fight, seed {seed}")), Block::Table(table)]
}

//! The exact driver's source of tables, each of which it works out once.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::battle::{Act, Layout};
use super::memo::Memo;
use super::plan::Fight;
use super::scene::{Probe, Scene};
use crate::fault::Result;
use crate::meter::{Held, Meter};
use crate::process::{Cell, Table};

pub(super) struct Tables {
    pub fight: Arc<Fight>,
    /// A copy, which is quicker to reach.
    layout: Layout,
    memo: Memo,
    kept: Vec<Arc<Table>>,
    bytes: u64,
    held: Held,
    /// The cells that any step has read, and those that any has changed.
    pub read: FxHashSet<usize>,
    pub changed: FxHashSet<usize>,
}

impl Tables {
    /// Past this, tables are hardly being shared, and keeping more would only take memory.
    const MOST_BYTES: u64 = 96 << 20;

    pub fn new(fight: Arc<Fight>) -> Self {
        let (read, changed) = Default::default();
        Self {
            layout: fight.layout().clone(),
            fight,
            memo: Memo::default(),
            kept: Vec::new(),
            bytes: 0,
            held: Held::default(),
            read,
            changed,
        }
    }

    pub fn get(&mut self, act: Act, cells: &[Cell], meter: &Meter) -> Result<Arc<Table>> {
        match self.number(act, cells, meter)? {
            Some(number) => Ok(self.kept[number].clone()),
            None => {
                let fight = &self.fight;
                fight
                    .battle
                    .tabulate(act, &mut Scene::new(act, fight.layout(), &fight.codec, cells), meter)
                    .map(Arc::new)
            }
        }
    }

    /// Which kept table serves this state, unless tables are not being kept.
    #[inline(always)]
    pub fn number(&mut self, act: Act, cells: &[Cell], meter: &Meter) -> Result<Option<usize>> {
        match self.memo.find(act, cells, &self.layout, &self.fight.codec) {
            None if self.keeps_tables(meter) => self.learn(act, cells, meter).map(Some),
            found => Ok(found),
        }
    }

    pub fn numbered(&self, number: usize) -> &Table {
        &self.kept[number]
    }

    /// While this holds, `read` and `changed` are complete.
    pub fn keeps_tables(&self, meter: &Meter) -> bool {
        let room = Self::MOST_BYTES.min(meter.budget.max_memory / 4);
        meter.shortcuts() && self.fight.layout().owners.is_some() && self.bytes < room
    }

    #[cold]
    fn learn(&mut self, act: Act, cells: &[Cell], meter: &Meter) -> Result<usize> {
        let layout = self.fight.layout();
        let mut scene = Scene::new(act, layout, &self.fight.codec, cells).recording();
        let table = self.fight.battle.tabulate(act, &mut scene, meter)?;
        for (probe, _) in scene.asked() {
            self.bytes += Memo::BYTES_PER_PROBE;
            match probe {
                // Whoever takes a turn was standing as it began, so this tells nothing of others' doing.
                Probe::Standing(who) if act == Act::Turn(who) => {}
                Probe::Cell(cell) | Probe::Against(cell, _) | Probe::Standing(cell) => self.read.extend([cell]),
                Probe::Front(side) | Probe::Weakest(side) => self.read.extend(layout.side(side)),
            }
        }
        self.changed.extend(table.changed_cells());
        self.bytes += table.bytes();
        self.held.resize(self.bytes, meter)?;
        self.memo.insert(act, &scene, self.kept.len());
        self.kept.push(Arc::new(table));
        Ok(self.kept.len() - 1)
    }
}

//! The sampler's tables. A step is tabulated once it has come up so often that drawing it will save more than that costs.
//!
//! Tables change only between batches, and in the order of the trials, so threads cannot change a result.

use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::fault::{Cause, Result};
use crate::fight::layout::Layout;
use crate::fight::model::Act;
use crate::fight::probe_tree::{Gap, ProbeTree};
use crate::fight::schedule::Fight;
use crate::fight::state_view::{StateView, counted};
use crate::markov::{Cell, Draw, Edit, Transitions};
use crate::meter::Budget;

#[derive(Default)]
pub(super) struct Draws {
    pub tree: ProbeTree,
    /// By the tree's leaf. `None` marks a step that is better played than tabulated.
    pub leaves: Vec<Option<Leaf>>,
}

pub(super) struct Leaf {
    /// It watches each `hp` and each `wait`.
    pub draw: Draw,
    /// By side.
    pub harms: [Harm; 2],
    pub rewards: Box<[(u32, f64)]>,
    /// It does nothing at all.
    pub is_idle: bool,
    /// Some step that has this table reads a `wait`, or the table sets one outright.
    pub minds_waits: bool,
    /// The cell of a `wait`, if it changes no other.
    pub only_wait: Option<usize>,
    /// Its changes, if they are always the same and nothing is counted.
    pub sure: Option<Box<[Edit]>>,
}

/// What a step can do to the `hp` of a side.
#[derive(Clone, Copy)]
pub(super) enum Harm {
    None,
    /// It only lowers that of one member, given as the answer that would name it the weakest.
    One(Cell),
    Any,
}

/// The steps that some trials had to play, for want of a table.
#[derive(Default)]
pub(super) struct Misses {
    /// With the work that each took.
    acts: Vec<(Act, u64)>,
    /// Their states, end to end.
    cells: Vec<Cell>,
    /// How many there were, with those that there was no room to keep.
    count: u64,
}

pub(super) struct Learning {
    pub draws: Draws,
    /// States that differ often have equal tables, or ones that differ only in what all their rows do. Sharing them
    /// keeps more in the processor's cache.
    varied: IndexMap<Transitions, Draw, FxBuildHasher>,
    /// By a position in `varied`, and the other edits.
    by_rows: FxHashMap<(usize, Vec<Edit>), usize>,
    /// For each gap in the tree, how often it has been met.
    met: FxHashMap<Gap, f64>,
    /// By act, the work of making its tables, and how many those were.
    costs: FxHashMap<Act, (u64, u64)>,
    bytes_left: u64,
}

impl Misses {
    pub fn note(&mut self, act: Act, cells: &[Cell]) -> Option<&mut u64> {
        const MOST_CELLS: usize = 1 << 18;
        self.count += 1;
        if self.cells.len() >= MOST_CELLS {
            return None;
        }
        self.cells.extend_from_slice(cells);
        self.acts.push((act, 0));
        self.acts.last_mut().map(|(_, work)| work)
    }
}

impl Learning {
    pub fn new(fight: &Fight, budget: &Budget) -> Self {
        let (draws, varied, by_rows, met, costs) = Default::default();
        let learns = budget.shortcuts && fight.layout().owners.is_some();
        Self { draws, varied, by_rows, met, costs, bytes_left: if learns { 64 << 20 } else { 0 } }
    }

    pub fn has_room(&self) -> bool {
        self.bytes_left > 0
    }

    /// `to_come` is the number of trials still to be played for each that has been.
    pub fn learn(&mut self, fight: &Fight, misses: &Misses, to_come: f64, budget: &Budget) -> Result<()> {
        const LEAST_COST: u64 = 2_000;
        let layout = fight.layout();
        let stands_for = misses.count as f64 / misses.acts.len() as f64;
        for (&(act, work), cells) in misses.acts.iter().zip(misses.cells.chunks(layout.width())) {
            let Some(gap) = self.draws.tree.gap(act, cells, layout, &fight.codec).filter(|_| self.has_room()) else {
                continue;
            };
            let met = self.met.entry(gap).or_default();
            self.bytes_left = self.bytes_left.saturating_sub(if *met == 0.0 { 32 } else { 0 });
            // One meeting may be luck, and says nothing of how often the next will come.
            let saving = *met * to_come * work as f64;
            *met += stands_for;
            let cost = self.costs.get(&act).map_or(0, |(work, tables)| work / tables) + LEAST_COST;
            if saving > 2.0 * cost as f64 {
                self.met.remove(&gap);
                let is_first = !self.costs.contains_key(&act);
                let to_be_played = misses.acts.iter().filter(|miss| miss.0 == act).map(|miss| miss.1 as f64 * to_come);
                let steps = if is_first { to_be_played.sum::<f64>() as u64 } else { 4 * cost };
                self.tabulate(fight, act, cells, steps, budget)?;
            }
        }
        Ok(())
    }

    /// `steps` is what the table seems to be worth.
    fn tabulate(&mut self, fight: &Fight, act: Act, cells: &[Cell], steps: u64, budget: &Budget) -> Result<()> {
        let meter = budget.repeatable_meter(steps.clamp(1 << 25, 1 << 28));
        let mut view = StateView::new(act, fight.layout(), &fight.codec, cells).recording();
        // An error here may lie on a branch that no trial takes, so it is left for a trial to meet.
        let table = match fight.model.tabulate(act, &mut view, &meter) {
            Err(fault) if fault.cause == Cause::Interrupted => return Err(fault),
            table => table.ok(),
        };
        let cost = self.costs.entry(act).or_default();
        *cost = (cost.0 + meter.unrecalled(), cost.1 + 1);
        let leaf = self.leaf_for(table.as_ref(), fight.layout());
        if let Some(leaf) = &mut self.draws.leaves[leaf] {
            let mut read = view.asked().flat_map(|(probe, _)| probe.cells(fight.layout()));
            leaf.minds_waits |= read.any(|cell| fight.layout().is_wait(cell));
        }
        self.bytes_left = self.bytes_left.saturating_sub(self.draws.tree.insert(act, &view, leaf));
        Ok(())
    }

    fn leaf_for(&mut self, table: Option<&Transitions>, layout: &Layout) -> usize {
        let Some(table) = table.filter(|table| Draw::bytes_for(table) <= self.bytes_left) else {
            self.draws.leaves.push(None);
            return self.draws.leaves.len() - 1;
        };
        let (steers, (common, rest)) = (|cell| cell < layout.combatants || layout.is_wait(cell), table.split());
        let entry = self.varied.entry(rest);
        let (position, draw) = (entry.index(), entry.or_insert_with_key(|rest| Draw::new(rest, steers)));
        let mut new = || {
            self.bytes_left = self.bytes_left.saturating_sub(table.bytes() + Draw::bytes_for(table));
            self.draws.leaves.push(Some(Leaf::new(table, draw.with_common(&common, steers), layout)));
            self.draws.leaves.len() - 1
        };
        if table.rewards.is_empty() {
            *self.by_rows.entry((position, common.clone())).or_insert_with(new)
        } else {
            new()
        }
    }
}

impl Leaf {
    fn new(table: &Transitions, draw: Draw, layout: &Layout) -> Self {
        let edits = || table.rows().flat_map(|row| row.edits).map(|edit| (edit.cell as usize, edit.adds));
        let slides = table.rows().flat_map(|row| row.slides).map(|slide| (slide.cell as usize, slide.adds));
        let only_row = table.rows().next().filter(|row| table.rows().len() == 1 && row.slides.is_empty());
        let only_wait = table.only_cell().filter(|&cell| layout.is_wait(cell));
        Self {
            draw,
            harms: [0, 1].map(|side| Harm::new(table, layout.side(side))),
            rewards: table.rewards[..].into(),
            is_idle: table.is_idle(),
            minds_waits: edits().chain(slides).any(|(it, adds)| !adds && layout.is_wait(it)),
            only_wait,
            sure: only_row.filter(|_| table.rewards.is_empty()).map(|row| row.edits.into()),
        }
    }
}

impl Harm {
    fn new(table: &Transitions, members: Range<usize>) -> Self {
        let mut changed = table.changed_cells().filter(|cell| members.contains(cell));
        let Some(who) = changed.next() else { return Harm::None };
        let lowers = |edit: &Edit| edit.adds && !edit.amount.is_positive();
        let only_lowers = table
            .rows()
            .all(|row| row.slides.is_empty() && row.edits.iter().all(|edit| edit.cell as usize != who || lowers(edit)));
        if only_lowers && changed.all(|cell| cell == who) { Harm::One(counted(Some(who))) } else { Harm::Any }
    }

    /// Whether the side's weakest is still that, if it stands.
    #[inline(always)]
    pub fn keeps(self, weakest: Cell) -> bool {
        match self {
            Harm::None => true,
            Harm::One(harmed) => harmed == weakest,
            Harm::Any => false,
        }
    }
}

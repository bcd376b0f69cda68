//! A shortcut for a large `minimize` or `maximize`. A part of the `where` is asked once for each setting of the
//! variables that it reads, and a cell that could not beat the best so far is not tested at all.

use std::cmp::Ordering;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::asker::{Asker, Exactness};
use super::best::{Candidate, Quest, Standings};
use super::space::{Run, Space};
use crate::fault::Result;
use crate::num::Num;
use crate::value::{Closure, Value};
use crate::vm::{Machine, NoQueries};

/// A smaller search tests every cell.
pub const LEAST_CELLS: u64 = 50_000;
const LONGEST_RUN: u64 = 1 << 10;
const LARGEST_BATCH: usize = 1 << 16;
/// The cells of a first look, which finds a value for the rest to beat.
const GLIMPSED: u64 = 1 << 14;
const MOST_REMEMBERED: usize = 1 << 20;
/// For a cell's value. One that takes more, or asks a query, is left until the cell has passed.
const STEPS: u64 = 2_000;

/// A run of a batch, and a place in that run.
type Cell = (u32, u32);

struct Sieve<'a> {
    quest: &'a Quest<'a>,
    space: &'a Space,
    asker: &'a Asker<'a>,
    /// As the search began.
    given: Exactness,
    /// By a part and the values that it reads, where its outcomes start: one, or one for each cell of a run.
    places: FxHashMap<(usize, Vec<Value>), usize>,
    outcomes: Vec<Option<bool>>,
}

/// Gives the number of cells.
pub fn search(quest: &Quest, space: &Space, cells: u64, asker: &Asker, standings: &mut Standings) -> Result<usize> {
    let (mut glimpse, given) = (standings.clone(), asker.exactness());
    // An odd stride does not fall in step with ranges whose lengths are powers of two.
    Sieve::new(quest, space, asker, given).pass((cells / GLIMPSED) | 1, None, &mut glimpse, |_| {})?;
    let task = asker.context.budget.task(cells);
    Sieve::new(quest, space, asker, given).pass(1, glimpse.bar(), standings, |done| task.advance(done))
}

impl<'a> Sieve<'a> {
    fn new(quest: &'a Quest, space: &'a Space, asker: &'a Asker<'a>, given: Exactness) -> Self {
        Self { quest, space, asker, given, places: FxHashMap::default(), outcomes: Vec::new() }
    }

    /// Over every so many runs. A cell that is worse than `known` is of no use, but one that ties with it may come first.
    fn pass(
        &mut self,
        stride: u64,
        known: Option<Num>,
        standings: &mut Standings,
        advance: impl Fn(u64),
    ) -> Result<usize> {
        let (space, asker) = (self.space, self.asker);
        let (mut batch, mut waiting, mut size, mut seen, mut cells) = (Vec::new(), 0, 64, 0, 0);
        space.runs(asker, LONGEST_RUN, &mut |run| {
            (seen, cells) = (seen + 1, cells + run.len());
            if seen % stride == 0 {
                waiting += run.len();
                batch.push(run);
            }
            if waiting >= size {
                self.sift(&std::mem::take(&mut batch), known, standings)?;
                advance(waiting as u64);
                (waiting, size) = (0, (2 * size).min(LARGEST_BATCH));
            }
            Ok(())
        })?;
        self.sift(&batch, known, standings).map(|()| cells)
    }

    fn sift(&mut self, runs: &[Run], known: Option<Num>, standings: &mut Standings) -> Result<()> {
        let (quest, space, asker) = (self.quest, self.space, self.asker);
        if self.places.len() > MOST_REMEMBERED || self.outcomes.len() > 16 * MOST_REMEMBERED {
            (self.places, self.outcomes) = Default::default();
        }
        let starts: Vec<Vec<_>> =
            (0..quest.parts.len()).map(|part| runs.iter().map(|run| self.place(part, run)).collect()).collect();
        let reads_last = Vec::from_iter(quest.parts.iter().map(|part| part.reads.last() == Some(&true)));
        let place = |part: usize, (run, at): Cell| {
            Some(starts[part][run as usize]? + if reads_last[part] { at as usize } else { 0 })
        };
        let fails =
            |outcomes: &[Option<bool>], part, cell| place(part, cell).is_some_and(|at| outcomes[at] == Some(false));

        let all = (0..).zip(runs).flat_map(|(index, run)| (0..run.len() as u32).map(move |at| (index, at)));
        let is_open = |&cell: &Cell| !(0..quest.parts.len()).any(|part| fails(&self.outcomes, part, cell));
        let mut cells: Vec<Cell> = all.filter(is_open).collect();
        let (better, bar) = (standings.better, standings.bar());
        if bar.or(known).is_some() {
            cells = contenders(quest.body, runs, &cells, asker, |value| {
                bar.is_none_or(|bar| value.compare(bar) == better)
                    && known.is_none_or(|known| value.compare(known) != Ordering::reverse(better))
            });
        }

        let variables =
            |cells: &[Cell]| Vec::from_iter(cells.iter().map(|&(run, at)| runs[run as usize].cell(at.into())));
        let given = self.given;
        // In the order written, so that a part is asked only where those before it hold.
        let remembered = quest.parts.iter().rposition(|part| part.reads.contains(&false)).map_or(0, |last| last + 1);
        for (index, part) in quest.parts[..remembered].iter().enumerate() {
            let (mut asked, mut failed) = (FxHashSet::default(), FxHashSet::default());
            let is_new =
                |cell: &Cell| place(index, *cell).is_none_or(|at| self.outcomes[at].is_none() && asked.insert(at));
            let new: Vec<Cell> = cells.iter().copied().filter(is_new).collect();
            let misses = space.each_of(&variables(&new), asker, |variables, asker| part.miss(variables, asker))?;
            for (cell, miss) in new.into_iter().zip(misses) {
                match place(index, cell) {
                    Some(at) => self.outcomes[at] = Some(miss.is_none()),
                    None => failed.extend(miss.is_some().then_some(cell)),
                }
                miss.into_iter().for_each(|miss| standings.enter(Candidate::Missed(miss)));
            }
            cells.retain(|&cell| !fails(&self.outcomes, index, cell) && !failed.contains(&cell));
        }
        let judge =
            |variables: &[Value], asker: &Asker| quest.candidate((remembered, f64::NAN), variables, given, asker);
        space.each_of(&variables(&cells), asker, judge)?.into_iter().for_each(|candidate| standings.enter(candidate));
        Ok(())
    }

    /// `None` for a part that reads every variable.
    fn place(&mut self, part: usize, run: &Run) -> Option<usize> {
        let reads = &self.quest.parts[part].reads;
        if !reads.contains(&false) {
            return None;
        }
        let read = run.earlier.iter().zip(reads).filter(|(_, is_read)| **is_read).map(|(value, _)| value.clone());
        let reads_last = reads.last() == Some(&true);
        let last = reads_last.then(|| [run.last.clone(), Value::int(run.positions.start as i64)]);
        let key = (part, read.chain(last.into_iter().flatten()).collect());
        Some(*self.places.entry(key).or_insert_with(|| {
            let start = self.outcomes.len();
            self.outcomes.resize(start + if reads_last { run.len() } else { 1 }, None);
            start
        }))
    }
}

/// The cells whose value is wanted, or cannot be had quickly and exactly.
fn contenders(
    body: &Arc<Closure>,
    runs: &[Run],
    cells: &[Cell],
    asker: &Asker,
    is_wanted: impl Fn(Num) -> bool + Sync,
) -> Vec<Cell> {
    let budget = &asker.context.budget;
    let of_one_run = |cells: &[Cell]| {
        let (meter, run) = (budget.meter_up_to(STEPS * cells.len() as u64), &runs[cells[0].0 as usize]);
        let (mut machine, mut variables) = (Machine::deferring(&meter, &NoQueries), run.cell(0));
        let mut kept = Vec::new();
        for (index, &cell) in cells.iter().enumerate() {
            variables[run.earlier.len()] = run.item(cell.1.into());
            match machine.evaluate(body, &variables).and_then(|value| value.number()) {
                Ok((value, _)) if machine.grid_error.is_none() => kept.extend(is_wanted(value).then_some(cell)),
                _ => return [&kept, &cells[index..]].concat(),
            }
        }
        kept
    };
    cells.par_chunk_by(|a, b| a.0 == b.0).flat_map_iter(of_one_run).collect()
}

//! Works a step out once for each set of answers to the probes that it asks.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::battle::{Act, Layout};
use super::plan::Fight;
use super::scene::{Probe, Scene};
use crate::fault::Result;
use crate::meter::{Held, Meter};
use crate::process::{Cell, Codec, Table};

/// A decision tree for each act. What a step asks next depends only on the answers so far.
pub(super) struct Memo<T> {
    roots: Vec<Link>,
    forks: Vec<Fork>,
    pub leaves: Vec<T>,
}

#[derive(Clone, Copy, Default)]
enum Link {
    #[default]
    Unknown,
    Fork(u32),
    Leaf(u32),
}

struct Fork {
    probe: Probe,
    /// By answer, for small whole ones.
    near: Vec<Link>,
    far: FxHashMap<Cell, Link>,
}

const NEAR: usize = 1 << 12;

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self { roots: Vec::new(), forks: Vec::new(), leaves: Vec::new() }
    }
}

impl<T> Memo<T> {
    #[inline(always)]
    pub fn find(&self, act: Act, cells: &[Cell], layout: &Layout, codec: &Codec) -> Option<usize> {
        self.find_from(root(act, cells, layout), cells, layout, codec)
    }

    #[inline(always)]
    pub fn find_from(&self, root: usize, cells: &[Cell], layout: &Layout, codec: &Codec) -> Option<usize> {
        let mut link = *self.roots.get(root)?;
        loop {
            let fork = match link {
                Link::Leaf(leaf) => return Some(leaf as usize),
                Link::Fork(fork) => &self.forks[fork as usize],
                Link::Unknown => return None,
            };
            let answer = fork.probe.answer(cells, layout, codec);
            link = match answer.as_int().and_then(|answer| fork.near.get(answer as usize)) {
                Some(&link @ (Link::Fork(_) | Link::Leaf(_))) => link,
                _ => *fork.far.get(&answer)?,
            };
        }
    }

    /// Files `leaf` under what the scene was asked.
    pub fn insert(&mut self, act: Act, scene: &Scene, leaf: T) -> usize {
        let root = root(act, scene.cells, scene.layout);
        self.roots.resize(self.roots.len().max(root + 1), Link::Unknown);
        let mut parent: Option<(usize, Cell)> = None;
        for (probe, answer) in scene.asked() {
            let fresh = self.forks.len();
            let link = self.link(root, parent);
            let fork = if let Link::Fork(fork) = *link { fork as usize } else { fresh };
            *link = Link::Fork(fork as u32);
            if fork == fresh {
                self.forks.push(Fork { probe, near: Vec::new(), far: FxHashMap::default() });
            }
            parent = Some((fork, answer));
        }
        *self.link(root, parent) = Link::Leaf(self.leaves.len() as u32);
        self.leaves.push(leaf);
        self.leaves.len() - 1
    }

    fn link(&mut self, root: usize, parent: Option<(usize, Cell)>) -> &mut Link {
        let Some((fork, answer)) = parent else { return &mut self.roots[root] };
        let Fork { near, far, .. } = &mut self.forks[fork];
        // The list grows only as far as the answers seen can pay for.
        let reach = NEAR.min(64 * (far.len() + 1)).max(near.len());
        match answer.as_int().and_then(|answer| usize::try_from(answer).ok()) {
            Some(answer_index) if answer_index < reach && !far.contains_key(&answer) => {
                near.resize(near.len().max(answer_index + 1), Link::Unknown);
                &mut near[answer_index]
            }
            _ => far.entry(answer).or_default(),
        }
    }
}

/// Which tree holds the act's next step.
#[inline(always)]
pub(super) fn root(act: Act, cells: &[Cell], layout: &Layout) -> usize {
    2 * act.index() + usize::from(cells[layout.resume_at()].is_positive())
}

/// The exact driver's source of tables.
pub(super) struct Tables {
    pub fight: Arc<Fight>,
    /// A copy, which is quicker to reach.
    layout: Layout,
    memo: Memo<Arc<Table>>,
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
            bytes: 0,
            held: Held::default(),
            read,
            changed,
        }
    }

    pub fn get(&mut self, act: Act, cells: &[Cell], meter: &Meter) -> Result<Arc<Table>> {
        match self.number(act, cells, meter)? {
            Some(number) => Ok(self.memo.leaves[number].clone()),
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
        &self.memo.leaves[number]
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
            self.bytes += size_of::<Fork>() as u64;
            match probe {
                // Whoever takes a turn was standing as it began, so this tells nothing of others' doing.
                Probe::Standing(who) if act == Act::Turn(who) => {}
                Probe::Cell(cell) | Probe::Against(cell, _) | Probe::Standing(cell) => self.read.extend([cell]),
                Probe::Front(side) | Probe::Weakest(side) => self.read.extend(layout.side(side)),
            }
        }
        for row in table.rows() {
            let cells = row.edits.iter().map(|edit| edit.cell).chain(row.slides.iter().map(|slide| slide.cell));
            self.changed.extend(cells.map(|cell| cell as usize));
        }
        self.bytes += table.bytes();
        self.held.resize(self.bytes, meter)?;
        Ok(self.memo.insert(act, &scene, Arc::new(table)))
    }
}

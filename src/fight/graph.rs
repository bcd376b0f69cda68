//! A fight's states and transitions, found as they are needed. Equal states are one node.

use std::hash::BuildHasher;
use std::ops::Range;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::battle::Act;
use super::plan::{Ending, Fight, Next, too_many_rounds};
use super::scene::forgot;
use super::tables::Tables;
use crate::dist::{Dist, TINY};
use crate::fault::Result;
use crate::limits;
use crate::meter::{Held, Meter, STATE};
use crate::process::{Cell, Chain, Flows, Table};

pub(super) struct Graph {
    width: usize,
    cells: Vec<Cell>,
    pub next: Vec<Next>,
    index: HashTable<u32>,
    chain: Chain,
    /// For each node, its latest edge in, so that a second edge from the same node can join it.
    last_edge: Vec<u32>,
    /// For each node, a range of nodes that holds all that it leads to.
    reach: Vec<Range<u32>>,
    held: Held,
}

/// Where the chance lies at one moment.
#[derive(Clone, Default)]
pub(super) struct Mass {
    chances: Vec<f64>,
    /// The nodes whose chance is above 0.
    occupied: Vec<u32>,
}

/// The chance of each node, in a part of a [`Mass`].
pub(super) type Part = Dist<u32>;

pub(super) struct Solution {
    pub flows: Flows,
    /// Nodes from this one on were not explored; under 1e-15 of the chance reaches them.
    pub frontier: usize,
}

impl Graph {
    pub fn new(fight: &Fight) -> Self {
        let (cells, next, index, chain, last_edge, reach, held) = Default::default();
        Self { width: fight.layout().width(), cells, next, index, chain, last_edge, reach, held }
    }

    /// A graph that holds the start of the fight, with all the chance there.
    pub fn starting(fight: &Fight) -> (Self, Mass) {
        let (mut graph, mut mass, mut cells) = (Self::new(fight), Mass::default(), Vec::new());
        fight.reset(&mut cells);
        let next = fight.begin(&mut cells);
        mass.add(graph.node(fight, &mut cells, next), 1.0);
        (graph, mass)
    }

    pub fn cells(&self, node: u32) -> &[Cell] {
        &self.cells[node as usize * self.width..][..self.width]
    }

    /// The node for a state, once what cannot matter has been dropped from it.
    #[inline]
    pub fn node(&mut self, fight: &Fight, cells: &mut [Cell], next: Next) -> u32 {
        let layout = fight.layout();
        let over = matches!(next, Next::Over(_));
        if over || !fight.brief.keep.overkill && next != Next::Ready {
            for who in 0..layout.combatants {
                if !layout.is_standing(who, cells) {
                    cells[who] = Cell::FORGOTTEN;
                }
            }
        }
        if over {
            cells[layout.round_at()] = Cell::FORGOTTEN;
        }
        let hash = |cells: &[Cell], next: Next| {
            let stage = if let Next::Act { stage, .. } = next { stage } else { usize::MAX };
            cells.iter().fold(FxBuildHasher.hash_one(stage), |hash, cell| {
                hash.rotate_left(23) ^ FxBuildHasher.hash_one((hash, cell))
            })
        };
        let Self { width, cells: all, next: nexts, index, .. } = self;
        let stored = |node: u32| (&all[node as usize * *width..][..*width], nexts[node as usize]);
        let code = hash(cells, next);
        if let Some(&node) = index.find(code, |&node| stored(node) == (&*cells, next)) {
            return node;
        }
        let node = nexts.len() as u32;
        index.insert_unique(code, node, |&node| hash(stored(node).0, stored(node).1));
        self.cells.extend_from_slice(cells);
        self.next.push(next);
        self.chain.edges.push(0..0);
        self.last_edge.push(u32::MAX);
        self.reach.push(node..node);
        node
    }

    /// Finds a node's transitions, unless that is done or the fight ends there.
    #[inline]
    fn expand(&mut self, node: u32, tables: &mut Tables, meter: &Meter) -> Result<()> {
        match self.next[node as usize] {
            Next::Act { stage, act, .. } if self.chain.edges[node as usize].is_empty() => {
                let cells = self.cells(node).to_vec();
                let table = tables.get(act, &cells, meter)?;
                let first = self.chain.targets.len() as u32;
                self.add_edges(&tables.fight, &table, &cells, (stage, act), meter)?;
                self.chain.edges[node as usize] = first..self.chain.targets.len() as u32;
                let targets = || self.chain.targets[first as usize..].iter().copied();
                self.reach[node as usize] = targets().min().unwrap_or(0)..targets().max().map_or(0, |last| last + 1);
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn add_edges(
        &mut self,
        fight: &Fight,
        table: &Table,
        cells: &[Cell],
        (stage, act): (usize, Act),
        meter: &Meter,
    ) -> Result<()> {
        let layout = fight.layout();
        let first = self.chain.targets.len() as u32;
        let fallen = (0..layout.combatants).filter(|&who| cells[who] == Cell::FORGOTTEN);
        for who in fallen {
            let added_to = |cell: u32, adds: bool| adds && cell as usize == who;
            let changes = |row: crate::process::Row| {
                row.edits.iter().any(|e| added_to(e.cell, e.adds) && e.amount.is_positive())
                    || row.slides.iter().any(|s| added_to(s.cell, s.adds) && s.from.max(s.to).is_positive())
            };
            if table.rows().any(changes) {
                return Err(forgot(who, layout));
            }
        }
        let mut scratch = cells.to_vec();
        fight.codec.scatter(table, cells, meter, &mut |cells, chance| {
            meter.spend(STATE + self.width as u64)?;
            scratch.copy_from_slice(cells);
            let next = fight.after(layout, stage, act, &mut scratch);
            let to = self.node(fight, &mut scratch, next);
            let edge = &mut self.last_edge[to as usize];
            if (first..self.chain.targets.len() as u32).contains(edge) {
                self.chain.chances[*edge as usize] += chance;
                return Ok(());
            }
            *edge = self.chain.targets.len() as u32;
            self.chain.targets.push(to);
            self.chain.chances.push(chance);
            // Solving takes a few more words for each node.
            let per_node = size_of::<Next>() + 64;
            let bytes = self.chain.bytes() + (size_of_val(&*self.cells) + self.next.len() * per_node) as u64;
            self.held.resize(if self.chain.targets.len() < u32::MAX as usize { bytes } else { u64::MAX }, meter)
        })
    }

    /// Follows the chance to its end. A finite graph is solved whole. One that keeps growing is
    /// explored until next to nothing reaches the part that is not.
    pub fn solve(&mut self, from: &Mass, tables: &mut Tables, meter: &Meter) -> Result<Solution> {
        const NEGLIGIBLE: f64 = 1e-15;
        let (mut frontier, mut allowance) = (0, 1 << 14);
        // Nodes are numbered breadth first, so the rounds that it takes to reach them only grow.
        let mut rounds = vec![0; self.next.len()];
        loop {
            let mut past_limit = false;
            while frontier < self.next.len().min(allowance) && !past_limit {
                self.expand(frontier as u32, tables, meter)?;
                let round = rounds[frontier] + u32::from(self.opens_round(frontier as u32));
                rounds.resize(self.next.len(), round);
                past_limit = round > limits::ROUNDS && tables.fight.brief.keep.round;
                frontier += 1;
            }
            let mut inflow = from.chances.clone();
            inflow.resize(self.next.len(), 0.0);
            let flows = self.chain.solve(inflow, meter)?;
            let unexplored = (frontier..self.next.len()).filter(|&node| self.is_unexplored(node));
            if unexplored.map(|node| flows.visits[node]).sum::<f64>() < NEGLIGIBLE {
                return Ok(Solution { flows, frontier });
            }
            if past_limit || rounds[frontier] > 10 * limits::ROUNDS {
                return Err(too_many_rounds());
            }
            allowance *= 3;
        }
    }

    pub fn is_unexplored(&self, node: usize) -> bool {
        matches!(self.next[node], Next::Act { .. }) && self.chain.edges[node].is_empty()
    }

    pub fn opens_round(&self, node: u32) -> bool {
        matches!(self.next[node as usize], Next::Act { opens: true, .. })
    }

    pub fn ending(&self, node: u32) -> Option<Ending> {
        if let Next::Over(ending) = self.next[node as usize] { Some(ending) } else { None }
    }

    pub fn successors(&self, node: u32) -> impl Iterator<Item = u32> {
        self.chain.leaving(node as usize).map(|(to, _)| to as u32)
    }

    /// Plays a round's turns, and takes out the chance of the fights that they end.
    pub fn play_turns(&mut self, mass: &mut Mass, tables: &mut Tables, meter: &Meter) -> Result<Part> {
        let opening = mass.take(|node| self.opens_round(node));
        self.step(&opening, mass, tables, meter)?;
        self.play(mass, |act| matches!(act, Act::Turn(_)), tables, meter)
    }

    /// Plays on to the start of the next round, and takes out the chance of the fights that end.
    pub fn play_on(&mut self, mass: &mut Mass, tables: &mut Tables, meter: &Meter) -> Result<Part> {
        self.play(mass, |_| true, tables, meter)
    }

    fn play(&mut self, mass: &mut Mass, acts: fn(Act) -> bool, tables: &mut Tables, meter: &Meter) -> Result<Part> {
        loop {
            let due =
                mass.take(|node| matches!(self.next[node as usize], Next::Act { act, opens: false, .. } if acts(act)));
            if due.is_empty() {
                return Ok(mass.take(|node| self.ending(node).is_some()));
            }
            self.step(&due, mass, tables, meter)?;
        }
    }

    fn step(&mut self, from: &Part, mass: &mut Mass, tables: &mut Tables, meter: &Meter) -> Result<()> {
        let (mut first, mut end, mut edges) = (u32::MAX, 0, 0);
        for &(node, _) in from {
            self.expand(node, tables, meter)?;
            let reach = &self.reach[node as usize];
            (first, end) = (first.min(reach.start), end.max(reach.end));
            edges += self.chain.edges[node as usize].len();
        }
        meter.spend((edges + 12 * from.len()) as u64)?;
        mass.chances.resize(self.next.len(), 0.0);
        let (chances, occupied) = (&mut mass.chances[..], &mut mass.occupied);
        // Where the chance lies close together, one look afterwards finds the nodes that it has reached.
        if (first..end).len() <= edges {
            for &(node, chance) in from {
                self.chain.leaving(node as usize).for_each(|(to, onward)| chances[to] += chance * onward + TINY);
            }
            occupied.retain(|node| !(first..end).contains(node));
            occupied.extend((first..end).filter(|&node| chances[node as usize] > 0.0));
            return Ok(());
        }
        for &(node, chance) in from {
            for (to, onward) in self.chain.leaving(node as usize) {
                occupied.extend((chances[to] == 0.0).then_some(to as u32));
                chances[to] += chance * onward + TINY;
            }
        }
        Ok(())
    }
}

impl Mass {
    pub fn add(&mut self, node: u32, chance: f64) {
        self.chances.resize(self.chances.len().max(node as usize + 1), 0.0);
        if self.chances[node as usize] == 0.0 {
            self.occupied.push(node);
        }
        self.chances[node as usize] += chance.max(TINY);
    }

    pub fn take(&mut self, mut wanted: impl FnMut(u32) -> bool) -> Part {
        let mut taken = Vec::with_capacity(self.occupied.len());
        self.occupied.retain(|&node| {
            let wanted = wanted(node);
            if wanted {
                taken.push((node, std::mem::take(&mut self.chances[node as usize])));
            }
            !wanted
        });
        taken
    }

    /// Drops the nodes whose chance is under `least`.
    pub fn prune(&mut self, least: f64) {
        self.occupied.retain(|&node| {
            let chance = &mut self.chances[node as usize];
            *chance = if *chance < least { 0.0 } else { *chance };
            *chance > 0.0
        });
    }

    pub fn part(&self) -> Part {
        self.occupied.iter().map(|&node| (node, self.chances[node as usize])).collect()
    }

    pub fn total(&self) -> f64 {
        self.occupied.iter().map(|&node| self.chances[node as usize]).sum()
    }
}

pub(super) fn total(part: &Part) -> f64 {
    part.iter().map(|(_, chance)| chance).sum()
}

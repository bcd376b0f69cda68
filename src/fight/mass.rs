//! Moves chance through a fight's graph, round by round.

use super::battle::Act;
use super::graph::Graph;
use super::plan::Next;
use super::tables::Tables;
use crate::dist::{Dist, TINY, convolve};
use crate::fault::Result;
use crate::meter::Meter;

/// Where the chance lies at one moment.
#[derive(Clone, Default)]
pub(super) struct Mass {
    pub chances: Vec<f64>,
    /// The nodes whose chance is above 0.
    occupied: Vec<u32>,
}

/// The chance of each node, in a part of a [`Mass`].
pub(super) type Part = Dist<u32>;

impl Graph {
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
        let mut ended = Part::new();
        loop {
            let mut due = mass.take(|node| match self.next[node as usize] {
                Next::Act { act, opens, .. } => !opens && acts(act),
                next => next != Next::Ready,
            });
            ended.extend(due.extract_if(.., |(node, _)| self.ending(*node).is_some()));
            if due.is_empty() {
                return Ok(ended);
            }
            self.step(&due, mass, tables, meter)?;
        }
    }

    fn step(&mut self, from: &Part, mass: &mut Mass, tables: &mut Tables, meter: &Meter) -> Result<()> {
        const LEAST_RUN: usize = 16;
        from.iter().try_for_each(|&(node, _)| self.expand(node, tables, meter))?;
        mass.chances.resize(self.next.len(), 0.0);
        let (edges, mut steps) = (&self.chain.edges, 12 * from.len());
        // Nodes side by side that share their edges move as one convolution.
        for run in from.chunk_by(|a, b| a.0 + 1 == b.0 && edges[a.0 as usize] == edges[b.0 as usize]) {
            let leaving = || self.chain.leaving(run[0].0 as usize);
            steps += run.len() * leaving().len();
            if run.len() >= LEAST_RUN && meter.shortcuts() && mass.add_run(run, leaving().collect()).is_some() {
                continue;
            }
            for &(node, chance) in run {
                for (to, onward) in self.chain.leaving(node as usize) {
                    mass.occupied.extend((mass.chances[to] == 0.0).then_some(to as u32));
                    mass.chances[to] += chance * onward + TINY;
                }
            }
        }
        mass.occupied.sort();
        meter.spend(steps as u64)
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

    /// `taps` are the edges of the run's first node. Does nothing if they lie far apart, or if a product might round to 0.
    fn add_run(&mut self, run: &[(u32, f64)], taps: Dist<usize>) -> Option<()> {
        let ends = || taps.iter().map(|tap| tap.0);
        let reach = ends().min()?..ends().max()? + run.len();
        let chances: Vec<f64> = run.iter().map(|&(_, chance)| chance).collect();
        let (least_tap, least) = (taps.iter().fold(1.0, |least, tap| tap.1.min(least)), TINY * 1e-15);
        if reach.len() > run.len() * taps.len() || chances.iter().any(|chance| chance * least_tap < least) {
            return None;
        }
        let known = self.occupied.len();
        self.occupied.extend(reach.filter(|&node| self.chances[node] == 0.0).map(|node| node as u32));
        convolve(&mut self.chances, &chances, &taps);
        self.occupied.extract_if(known.., |node| self.chances[*node as usize] == 0.0).for_each(drop);
        Some(())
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

//! Finds the table for a state from the answers to the probes that its step asks.

use rustc_hash::FxHashMap;

use super::battle::{Act, Layout};
use super::scene::{Probe, Scene};
use crate::num::{Num, Rounding};
use crate::process::{Cell, Codec};

/// A decision tree for each act. What a step asks next depends only on the answers so far.
/// Leaves are the caller's numbers.
#[derive(Default)]
pub(super) struct Memo {
    roots: Vec<Link>,
    forks: Vec<Fork>,
    /// By fork and answer.
    links: FxHashMap<(u32, Cell), Link>,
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
    /// The cell whose value alone gives the answer, if there is one.
    cell: Option<u32>,
    /// A copy of the links, by that value or else by the answer, for whole numbers from `least` on.
    /// Its ends also stand for everything beyond them.
    near: Vec<Link>,
    least: i64,
}

const MOST_NEAR: i64 = 1 << 12;

impl Memo {
    pub const BYTES_PER_PROBE: u64 = 2 * size_of::<Fork>() as u64;

    #[inline(always)]
    pub fn find(&self, act: Act, cells: &[Cell], layout: &Layout, codec: &Codec) -> Option<usize> {
        self.find_from(root(act, cells[layout.resume_at()].is_positive()), cells, layout, codec)
    }

    #[inline(always)]
    pub fn find_from(&self, root: usize, cells: &[Cell], layout: &Layout, codec: &Codec) -> Option<usize> {
        let mut link = *self.roots.get(root)?;
        while let Link::Fork(number) = link {
            let Fork { probe, cell, near, least } = &self.forks[number as usize];
            let value = match cell {
                Some(cell) => cells[*cell as usize],
                None => probe.answer(cells, layout, codec),
            };
            let at = value.as_int().map(|value| ((value - least).max(0) as usize).min(near.len() - 1));
            link = match at.map(|at| near[at]) {
                None | Some(Link::Unknown) => self.follow_slowly(number, cells, layout, codec),
                Some(link) => link,
            };
        }
        if let Link::Leaf(leaf) = link { Some(leaf as usize) } else { None }
    }

    /// The leaf of a step that asks nothing.
    pub fn only_leaf(&self, root: usize) -> Option<usize> {
        if let Link::Leaf(leaf) = self.roots.get(root)? { Some(*leaf as usize) } else { None }
    }

    #[cold]
    fn follow_slowly(&self, fork: u32, cells: &[Cell], layout: &Layout, codec: &Codec) -> Link {
        let answer = self.forks[fork as usize].probe.answer(cells, layout, codec);
        self.links.get(&(fork, answer)).copied().unwrap_or_default()
    }

    /// Files `leaf` under what the scene was asked.
    pub fn insert(&mut self, act: Act, scene: &Scene, leaf: usize) {
        let root = root(act, scene.cells[scene.layout.resume_at()].is_positive());
        self.roots.resize(self.roots.len().max(root + 1), Link::Unknown);
        let mut parent: Option<(u32, Cell)> = None;
        for (probe, answer) in scene.asked() {
            let fork = match parent.map_or(self.roots.get(root), |parent| self.links.get(&parent)) {
                Some(&Link::Fork(fork)) => fork,
                _ => {
                    self.forks.push(Fork::new(probe, answer, scene));
                    let fork = self.forks.len() as u32 - 1;
                    self.link(root, parent, Link::Fork(fork), scene.codec);
                    fork
                }
            };
            parent = Some((fork, answer));
        }
        self.link(root, parent, Link::Leaf(leaf as u32), scene.codec);
    }

    fn link(&mut self, root: usize, parent: Option<(u32, Cell)>, link: Link, codec: &Codec) {
        let Some((fork, answer)) = parent else { return self.roots[root] = link };
        self.links.insert((fork, answer), link);
        self.forks[fork as usize].copy_link(answer, link, codec);
    }
}

impl Fork {
    fn new(probe: Probe, first_answer: Cell, scene: &Scene) -> Self {
        let around = |cell: usize, middle: i64| (Some(cell as u32), middle - 1);
        let small = |number: Option<i64>| number.filter(|number| i32::try_from(2 * i128::from(*number)).is_ok());
        let floor = |bound: Cell| small(scene.codec.decode(bound).low.round(Rounding::Floor).as_int());
        let (cell, least) = match probe {
            Probe::Against(cell, bound) if let Some(floor) = floor(bound) => around(cell, floor),
            Probe::Standing(who) if !scene.layout.simultaneous && !scene.layout.is_immortal(who) => around(who, 0),
            Probe::Cell(cell) => around(cell, small(first_answer.as_int()).unwrap_or(0)),
            _ => (None, -1),
        };
        Self { probe, cell, near: vec![Link::Unknown; 3], least }
    }

    fn copy_link(&mut self, answer: Cell, link: Link, codec: &Codec) {
        if let (Some(_), Probe::Against(..) | Probe::Standing(_)) = (self.cell, self.probe) {
            for (value, near) in (self.least..).zip(&mut self.near) {
                if self.probe.answer_for(codec.encode(Num::int(value)), codec) == answer {
                    *near = link;
                }
            }
            return;
        }
        // Here each value has its own link, so both ends stay unknown.
        let Some(value) = answer.as_int() else { return };
        let end = self.least + self.near.len() as i64;
        let (below, above) = ((self.least + 1 - value).max(0), (value + 2 - end).max(0));
        if below + above > 64 || below + above > 0 && self.near.len() as i64 > MOST_NEAR {
            return;
        }
        self.near.splice(..0, std::iter::repeat_n(Link::Unknown, below as usize));
        self.near.extend(std::iter::repeat_n(Link::Unknown, above as usize));
        self.least -= below;
        self.near[(value - self.least) as usize] = link;
    }
}

/// Which tree holds an act's first step. The next holds its later ones.
#[inline(always)]
pub(super) fn root(act: Act, is_paused: bool) -> usize {
    2 * act.index() + usize::from(is_paused)
}

//! Finds the table for a state from the answers to the probes that its step asks.

use rustc_hash::FxHashMap;

use crate::fight::layout::Layout;
use crate::fight::model::Act;
use crate::fight::state_view::{Probe, StateView};
use crate::markov::{Cell, Codec};
use crate::num::Rounding;

/// A decision tree for each act. What a step asks next depends only on the answers so far.
/// Leaves are the caller's numbers.
#[derive(Default)]
pub(super) struct ProbeTree {
    roots: Vec<Link>,
    /// By fork.
    probes: Vec<Probe>,
    gates: Vec<Gate>,
    /// By fork and answer.
    links: FxHashMap<(usize, Cell), Link>,
}

/// A fork's own number, so that following it costs no arithmetic; or, far past those, a leaf's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Link(u32);

/// A quick way through a fork, in one line of the processor's cache.
#[repr(align(64))]
struct Gate {
    key: Key,
    least: i32,
    /// A copy of the links for whole keys from `least` on. Its ends also stand for everything beyond them.
    near: [Link; NEAR],
}

#[derive(Clone, Copy)]
enum Key {
    /// The value of a cell, which alone gives the answer.
    Cell(u32),
    /// The answer, which for the commonest probe is had without looking the probe up.
    Weakest(u32),
    Answer,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Gap {
    Root(usize),
    Link(usize, Cell),
}

/// By side, the answer to [`Probe::Weakest`], for a caller to keep until a step may have changed it.
pub(super) type Weakest = [Option<Cell>; 2];

const NEAR: usize = 13;

impl Link {
    const UNKNOWN: Link = Link(1 << 31);
    const FIRST_LEAF: u32 = Self::UNKNOWN.0 + 1;

    fn to_leaf(leaf: usize) -> Self {
        Link(Self::FIRST_LEAF + leaf as u32)
    }

    fn to_fork(fork: usize) -> Self {
        Link(fork as u32)
    }

    #[inline]
    pub fn leaf(self) -> Option<usize> {
        self.0.checked_sub(Self::FIRST_LEAF).map(|leaf| leaf as usize)
    }

    fn fork(self) -> Option<usize> {
        (self.0 < Self::UNKNOWN.0).then_some(self.0 as usize)
    }
}

impl ProbeTree {
    #[inline(always)]
    pub fn find(&self, act: Act, cells: &[Cell], layout: &Layout, codec: &Codec) -> Option<usize> {
        self.find_along(act, cells, layout, codec, |_| {})
    }

    /// The same, telling `asked` of each probe on the way.
    #[inline(always)]
    pub fn find_along(
        &self,
        act: Act,
        cells: &[Cell],
        layout: &Layout,
        codec: &Codec,
        mut asked: impl FnMut(Probe),
    ) -> Option<usize> {
        let root = root(act, cells[layout.resume_at()].is_positive());
        self.walk(self.top(root), cells, layout, codec, &mut Weakest::default(), |fork| asked(self.probes[fork]))
    }

    #[inline(always)]
    pub fn top(&self, root: usize) -> Link {
        self.roots.get(root).copied().unwrap_or(Link::UNKNOWN)
    }

    /// As far down as every state gets in which the same combatants stand.
    pub fn past_standing(&self, root: usize, cells: &[Cell], layout: &Layout, codec: &Codec) -> Link {
        let mut link = self.top(root);
        while let Some(fork) = link.fork().filter(|&it| matches!(self.probes[it], Probe::Standing(_) | Probe::Front(_)))
        {
            link = self.follow_slowly(fork, cells, layout, codec);
        }
        link
    }

    #[inline(always)]
    pub fn find_from(
        &self,
        link: Link,
        cells: &[Cell],
        layout: &Layout,
        codec: &Codec,
        weakest: &mut Weakest,
    ) -> Option<usize> {
        self.walk(link, cells, layout, codec, weakest, |_| {})
    }

    #[inline(always)]
    fn walk(
        &self,
        mut link: Link,
        cells: &[Cell],
        layout: &Layout,
        codec: &Codec,
        weakest: &mut Weakest,
        mut passed: impl FnMut(usize),
    ) -> Option<usize> {
        while let Some(Gate { key, least, near }) = self.gates.get(link.0 as usize) {
            let fork = link.0 as usize;
            passed(fork);
            let key = match *key {
                Key::Cell(cell) => cells[cell as usize],
                Key::Weakest(side) => {
                    let side = side as usize;
                    *weakest[side].get_or_insert_with(|| Probe::Weakest(side).answer(cells, layout, codec))
                }
                Key::Answer => self.answer(fork, cells, layout, codec),
            };
            link = match key.as_int().map(|key| near[(key - i64::from(*least)).clamp(0, NEAR as i64 - 1) as usize]) {
                None | Some(Link::UNKNOWN) => self.follow_slowly(fork, cells, layout, codec),
                Some(link) => link,
            };
        }
        link.leaf()
    }

    /// Where the tree has no way on for this state. `None` if it has a leaf, or if the answer there is a
    /// float, which will hardly come up again.
    pub fn gap(&self, act: Act, cells: &[Cell], layout: &Layout, codec: &Codec) -> Option<Gap> {
        let (root, mut last) = (root(act, cells[layout.resume_at()].is_positive()), None);
        match (self.walk(self.top(root), cells, layout, codec, &mut Weakest::default(), |fork| last = Some(fork)), last)
        {
            (Some(_), _) => None,
            (None, None) => Some(Gap::Root(root)),
            (None, Some(fork)) => {
                Some(self.answer(fork, cells, layout, codec)).filter(|it| !it.is_float()).map(|it| Gap::Link(fork, it))
            }
        }
    }

    #[inline(never)]
    fn answer(&self, fork: usize, cells: &[Cell], layout: &Layout, codec: &Codec) -> Cell {
        self.probes[fork].answer(cells, layout, codec)
    }

    #[cold]
    fn follow_slowly(&self, fork: usize, cells: &[Cell], layout: &Layout, codec: &Codec) -> Link {
        self.links.get(&(fork, self.answer(fork, cells, layout, codec))).copied().unwrap_or(Link::UNKNOWN)
    }

    /// Files `leaf` under what the view was asked. Gives the bytes that this took.
    pub fn insert(&mut self, act: Act, view: &StateView, leaf: usize) -> u64 {
        let forks = self.gates.len();
        let root = root(act, view.cells[view.layout.resume_at()].is_positive());
        self.roots.resize(self.roots.len().max(root + 1), Link::UNKNOWN);
        let mut parent = None;
        for (probe, answer) in view.asked() {
            let known = parent.map_or(self.roots.get(root), |parent| self.links.get(&parent));
            let fork = known.and_then(|link| link.fork()).unwrap_or_else(|| {
                self.probes.push(probe);
                self.gates.push(Gate::new(probe, answer, view));
                self.link(root, parent, Link::to_fork(self.gates.len() - 1), view.codec);
                self.gates.len() - 1
            });
            parent = Some((fork, answer));
        }
        self.link(root, parent, Link::to_leaf(leaf), view.codec);
        ((self.gates.len() - forks) * 3 * size_of::<Gate>() + 64) as u64
    }

    fn link(&mut self, root: usize, parent: Option<(usize, Cell)>, link: Link, codec: &Codec) {
        let Some((fork, answer)) = parent else { return self.roots[root] = link };
        self.links.insert((fork, answer), link);
        let (probe, Gate { key, least, near }) = (self.probes[fork], &mut self.gates[fork]);
        let is_threshold = matches!((*key, probe), (Key::Cell(_), Probe::Against(..) | Probe::Standing(_)));
        for (place, near) in near.iter_mut().enumerate() {
            let key = Cell::int(*least + place as i32);
            // Beyond its ends, only a threshold goes on answering as it does at them.
            let serves = match is_threshold {
                true => probe.answer_for(key, codec) == answer,
                false => key == answer && (1..NEAR - 1).contains(&place),
            };
            if serves {
                *near = link;
            }
        }
    }
}

impl Gate {
    fn new(probe: Probe, first_answer: Cell, view: &StateView) -> Self {
        let around = |cell: usize, middle: i32| (Key::Cell(cell as u32), middle - NEAR as i32 / 2);
        let small = |number: Option<i64>| number.filter(|number| number.unsigned_abs() < 1 << 30).map(|it| it as i32);
        let floor = |bound: Cell| small(view.codec.decode(bound).low.round(Rounding::Floor).as_int());
        let (key, least) = match probe {
            Probe::Against(cell, bound) if let Some(floor) = floor(bound) => around(cell, floor),
            Probe::Standing(who) if !view.layout.simultaneous && !view.layout.is_immortal(who) => around(who, 0),
            Probe::Cell(cell) => around(cell, small(first_answer.as_int()).unwrap_or(0)),
            Probe::Weakest(side) => (Key::Weakest(side as u32), -1),
            _ => (Key::Answer, -1),
        };
        Self { key, least, near: [Link::UNKNOWN; NEAR] }
    }
}

/// Which tree holds an act's first step. The next holds its later ones.
#[inline(always)]
pub(super) fn root(act: Act, is_paused: bool) -> usize {
    2 * act.index() + usize::from(is_paused)
}

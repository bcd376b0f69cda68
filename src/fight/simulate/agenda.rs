//! A shortcut for the sampler. While nobody falls or rises, the fight loop gives the same acts in every round, and under
//! a clock, some of the same at every moment. So it is asked once for each set of those who stand, for a list: a *lap*.

use rustc_hash::FxHashMap;

use super::learning::{Draws, Leaf};
use super::ticker::{self, Cues};
use crate::fight::layout::Order;
use crate::fight::model::Act;
use crate::fight::probe_tree::{Link, root};
use crate::fight::schedule::{Fight, Next};
use crate::fight::{clock, roster};
use crate::markov::{Cell, Edit, Shift};

pub(super) struct Agenda<'a> {
    fight: &'a Fight,
    draws: &'a Draws,
    /// By who stands, a bit for each.
    laps: FxHashMap<u64, Lap<'a>>,
    /// The order of acting that the laps are for.
    order: Vec<Cell>,
}

/// The acts of one round, or of a moment at which everything is due. Empty unless another follows it.
#[derive(Default)]
pub(super) struct Lap<'a> {
    pub acts: Vec<Due>,
    /// Without a clock: what follows them for each whose gains can end.
    pub expiries: Vec<Due>,
    /// What the acts do, if that is the same in every state, and no timer needs counting.
    pub shifts: Option<Vec<&'a Shift>>,
    /// Under a clock.
    pub cues: Option<Box<Cues>>,
}

pub(super) struct Due {
    pub stage: usize,
    pub act: Act,
    /// Where the search for the table of its first step begins.
    pub link: Link,
    /// For a delay that is always the same, and has no turns counted after it: its ticks. Otherwise 0.
    pub delay: u64,
}

impl<'a> Agenda<'a> {
    pub fn new(fight: &'a Fight, draws: &'a Draws) -> Option<Self> {
        let most = if fight.layout().clock.is_some() { ticker::MOST_COMBATANTS } else { 64 };
        let suits = fight.repeats_laps() && fight.layout().combatants <= most && !draws.leaves.is_empty();
        suits.then(|| Self { fight, draws, laps: FxHashMap::default(), order: Vec::new() })
    }

    /// `None` if the fight loop has more to go by than who stands.
    #[inline(always)]
    pub fn lap(&mut self, cells: &[Cell]) -> Option<&Lap<'a>> {
        let (fight, draws, layout) = (self.fight, self.draws, self.fight.layout());
        // An act that was broken off may have felled someone, which the fight loop must judge when it ends.
        if cells[layout.resume_at()].is_positive() || layout.has_fall && !roster::is_mustered(layout, cells) {
            return None;
        }
        if let Order::Once(at) = layout.order
            && self.order != cells[at..at + layout.combatants]
        {
            cells[at..at + layout.combatants].clone_into(&mut self.order);
            self.laps.clear();
        }
        let standing = cells[..layout.combatants].iter().fold(0, |bits, hp| bits << 1 | u64::from(hp.is_positive()));
        Some(self.laps.entry(standing).or_insert_with(|| Lap::rehearse(fight, draws, cells).unwrap_or_default()))
    }
}

impl<'a> Lap<'a> {
    /// Asks the fight loop for a lap in which no act does more than it must.
    #[cold]
    fn rehearse(fight: &Fight, draws: &'a Draws, cells: &[Cell]) -> Option<Self> {
        let (layout, mut cells, mut acts) = (fight.layout(), cells.to_vec(), Vec::new());
        fight.timetable.stop_timers(&mut cells);
        fight.timetable.make_all_due(layout, &mut cells);
        let leaf = |link: Link| draws.leaves[link.leaf()?].as_ref();
        let mut next = fight.begin_rounds(&mut cells);
        loop {
            let Next::Act { stage, act, opens } = next else { return None };
            if !fight.is_in_rounds(stage) {
                return None;
            } else if opens && !acts.is_empty() {
                break;
            }
            let link = draws.tree.past_standing(root(act, false), &cells, layout, &fight.codec);
            acts.push(Due { stage, act, link, delay: sure_delay(fight, act, leaf(link)).unwrap_or(0) });
            clock::rehearse(layout, act, &mut cells);
            next = fight.after(layout, stage, act, &mut cells);
        }
        if layout.clock.is_some() {
            return Some(Self {
                cues: Some(Box::new(Cues::new(acts.iter().map(|due| due.act)))),
                acts,
                ..Self::default()
            });
        }
        let expiries = acts.extract_if(.., |due| matches!(due.act, Act::Expire(_))).collect();
        let shift = |due: &Due| leaf(due.link).filter(|leaf| leaf.rewards.is_empty())?.draw.as_shift();
        let shifts = acts.iter().map(shift).collect::<Option<_>>().filter(|_| !fight.timetable.counts_rounds());
        Some(Self { acts, expiries, shifts, cues: None })
    }
}

fn sure_delay(fight: &Fight, act: Act, leaf: Option<&Leaf>) -> Option<u64> {
    let (Act::Delay(who), &[Edit { cell, adds: true, amount }]) = (act, leaf?.sure.as_deref()?) else { return None };
    let slot = &fight.layout().slots[who];
    amount.usual_ticks().filter(|_| slot.wait == Some(cell as usize) && slot.timers[1].is_empty())
}

//! Takes the acts of a [`Lap`] again and again, until one does something that the fight loop must see.

use super::agenda::{Due, Lap};
use super::learning::{Draws, Leaf};
use super::ticker::{Cues, Ticker};
use crate::fight::layout::Layout;
use crate::fight::model::Act;
use crate::fight::probe_tree::{Link, Weakest, root};
use crate::fight::schedule::{Fight, Next};
use crate::markov::{Cell, Codec, Rng, Shift, Totals};

/// One trial, as far as it has got.
pub(super) struct Trial<'t> {
    pub fight: &'t Fight,
    pub layout: &'t Layout,
    pub draws: &'t Draws,
    pub cells: &'t mut [Cell],
    pub rng: &'t mut Rng,
    pub totals: &'t mut Totals,
    /// Under timed rules: the time, and the last at which a moment may open.
    pub moment: &'t mut Cell,
    pub deadline: Option<Cell>,
}

pub(super) struct Coasted {
    pub next: Next,
    /// The laps that it opened, and the steps that it took.
    pub laps: u8,
    pub steps: u64,
}

/// How an act went.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Taken {
    AsRehearsed,
    /// Somebody fell or rose, or a turn came or went, so the rest of the lap may differ.
    Upsetting,
    /// Its next step has no table.
    Unfinished,
}

/// A run of acts so far.
struct Run<'r> {
    draws: &'r Draws,
    layout: &'r Layout,
    codec: &'r Codec,
    totals: &'r mut Totals,
    /// A copy, which can stay in the processor's registers.
    rng: Rng,
    weakest: Weakest,
    steps: u64,
}

impl Trial<'_> {
    /// Begins with this act, and opens so many more `laps` at most. `None` if it could take no step.
    #[inline(always)]
    pub fn coast(mut self, lap: &Lap, first: (usize, Act), laps: u8) -> Option<Coasted> {
        let (acts, first) = (&lap.acts[..], lap.acts.iter().position(|due| (due.stage, due.act) == first)?);
        match (&lap.cues, &lap.shifts) {
            (Some(cues), _) => self.follow_clock(acts, cues, first, laps),
            (_, Some(shifts)) if let Some(coasted) = self.shift_round(acts, shifts, first, laps) => Some(coasted),
            _ => self.go_round(acts, &lap.expiries, first, laps),
        }
    }

    /// For rounds in which no act needs to look at the state.
    #[inline(always)]
    fn shift_round(&mut self, acts: &[Due], shifts: &[&Shift], first: usize, most_laps: u8) -> Option<Coasted> {
        let (last, left) = Shift::take_in_turn(shifts, (first, most_laps), self.cells, self.rng)?;
        let (laps, round) = (most_laps - left, &mut self.cells[self.layout.round_at()]);
        *round = Cell::index(round.as_index() + usize::from(laps));
        let next = self.fight.after(self.layout, acts[last].stage, acts[last].act, self.cells);
        Some(Coasted { next, laps, steps: (usize::from(laps) * shifts.len() + last + 1 - first) as u64 })
    }

    /// Without a clock, each round is like the last.
    #[inline(never)]
    fn go_round(self, acts: &[Due], expiries: &[Due], first: usize, most_laps: u8) -> Option<Coasted> {
        let Self { fight, layout, draws, cells, rng, totals, .. } = self;
        let (mut run, mut left, mut laps) = (Run::new(fight, layout, draws, rng, totals), &acts[first..], 0);
        let last = 'rounds: loop {
            for due in left {
                match run.take::<false>(due, cells) {
                    Taken::AsRehearsed => {}
                    taken => break 'rounds (due, taken),
                }
            }
            if laps == most_laps {
                break (&acts[acts.len() - 1], Taken::AsRehearsed);
            }
            let ended = fight.timetable.count_round(cells);
            let has_ended = |due: &&Due| matches!(due.act, Act::Expire(who) if ended >> who & 1 == 1);
            for due in if ended == 0 { &[] } else { expiries }.iter().filter(has_ended) {
                match run.take::<false>(due, cells) {
                    Taken::AsRehearsed => {}
                    taken => break 'rounds (due, taken),
                }
            }
            (left, laps) = (acts, laps + 1);
            cells[layout.round_at()] = Cell::index(cells[layout.round_at()].as_index() + 1);
        };
        run.finish(fight, last, laps, cells, rng)
    }

    /// Under a clock, each moment has those of the acts that are due.
    #[inline(never)]
    fn follow_clock(self, acts: &[Due], cues: &Cues, first: usize, most_laps: u8) -> Option<Coasted> {
        let Self { fight, layout, draws, cells, rng, totals, moment, deadline } = self;
        let mut ticker = Ticker::new(fight, cues, *moment, deadline, cells)?;
        let mut left = ticker.start(first, acts[first].act, cells)?;
        let (mut run, mut laps) = (Run::new(fight, layout, draws, rng, totals), 0);
        let last = loop {
            let due = &acts[left.trailing_zeros() as usize];
            let taken = match due.act {
                Act::Delay(who) => run.delay(who, due, &mut ticker, cells),
                _ => run.take::<true>(due, cells),
            };
            left &= left - 1;
            if taken != Taken::AsRehearsed {
                break (due, taken);
            } else if left == 0 {
                let Some(later) = (laps < most_laps).then(|| ticker.advance(cells)).flatten() else {
                    break (due, taken);
                };
                (left, laps) = (later, laps + 1);
            }
        };
        *moment = ticker.give_back(&fight.codec, cells);
        run.finish(fight, last, laps, cells, rng)
    }
}

impl<'r> Run<'r> {
    #[inline(always)]
    fn new(fight: &'r Fight, layout: &'r Layout, draws: &'r Draws, rng: &Rng, totals: &'r mut Totals) -> Self {
        Self { draws, layout, codec: &fight.codec, totals, rng: rng.clone(), weakest: Weakest::default(), steps: 0 }
    }

    #[inline(always)]
    fn take<const TIMED: bool>(&mut self, due: &Due, cells: &mut [Cell]) -> Taken {
        let mut link = due.link;
        loop {
            let Some(leaf) = self.leaf::<TIMED>(link, cells) else { return Taken::Unfinished };
            if leaf.is_idle {
                return Taken::AsRehearsed;
            }
            for (weakest, harm) in self.weakest.iter_mut().zip(&leaf.harms) {
                weakest.take_if(|who| !harm.keeps(*who));
            }
            if self.draw(leaf, cells) {
                return Taken::Upsetting;
            }
            if !cells[self.layout.resume_at()].is_positive() {
                return Taken::AsRehearsed;
            }
            link = self.draws.tree.top(root(due.act, true));
        }
    }

    /// The table of a step, which it counts. Under a clock, the cells lack the waits.
    #[inline(always)]
    fn leaf<const TIMED: bool>(&mut self, link: Link, cells: &[Cell]) -> Option<&'r Leaf> {
        let leaf = self.draws.tree.find_from(link, cells, self.layout, self.codec, &mut self.weakest)?;
        self.draws.leaves[leaf].as_ref().filter(|leaf| !(TIMED && leaf.minds_waits)).inspect(|_| self.steps += 1)
    }

    #[inline(always)]
    fn draw(&mut self, leaf: &Leaf, cells: &mut [Cell]) -> bool {
        if !leaf.rewards.is_empty() {
            self.totals.add(&leaf.rewards, 1.0);
        }
        leaf.draw.take(cells, self.codec, &mut self.rng)
    }

    #[inline(always)]
    fn delay(&mut self, who: usize, due: &Due, ticker: &mut Ticker, cells: &mut [Cell]) -> Taken {
        if due.delay > 0 {
            // A draw would have used these.
            self.rng.bits();
            self.steps += 1;
            ticker.delay(who, due.delay);
            return Taken::AsRehearsed;
        }
        let Some(leaf) = self.leaf::<true>(due.link, cells) else { return Taken::Unfinished };
        self.draw(leaf, cells);
        let is_counted = leaf.only_wait.is_some_and(|wait| ticker.collect(who, wait, cells));
        // The fight loop counts turns.
        let has_timers = cells[self.layout.slots[who].timers[1].clone()].iter().any(|timer| timer.is_positive());
        if is_counted && !has_timers { Taken::AsRehearsed } else { Taken::Upsetting }
    }

    /// Hands the trial back to the fight loop.
    #[inline(always)]
    fn finish(
        self,
        fight: &Fight,
        last: (&Due, Taken),
        laps: u8,
        cells: &mut [Cell],
        rng: &mut Rng,
    ) -> Option<Coasted> {
        let next = match last {
            (&Due { stage, act, .. }, Taken::Unfinished) => Next::Act { stage, act, opens: false },
            (&Due { stage, act, .. }, _) => fight.after(self.layout, stage, act, cells),
        };
        *rng = self.rng;
        (self.steps > 0).then_some(Coasted { next, laps, steps: self.steps })
    }
}

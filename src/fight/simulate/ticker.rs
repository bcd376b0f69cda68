//! The clock in whole ticks, for as long as the sampler coasts. It must keep time as [`Timetable::advance`] does.
//!
//! It takes the running waits out of the state and leaves 0 in their cells, so whatever a step adds to one is seen.

use std::hint::select_unpredictable;

use crate::fight::clock::Timetable;
use crate::fight::layout::{Clock, Layout, RUN_OUT};
use crate::fight::model::Act;
use crate::fight::schedule::Fight;
use crate::markov::{Cell, Codec, TICKS};

/// Each has four acts at most in one moment.
pub(super) const MOST_COMBATANTS: usize = Acts::BITS as usize / 4;
/// Turns are looked through so many at a time, as loops of a known length are far quicker.
const GROUP: usize = 8;
const ROUND: u64 = TICKS as u64;
const NEVER: u64 = u64::MAX;

/// Some of the acts of a lap, a bit for each.
pub(super) type Acts = u64;

/// The acts that each thing brings about when it is due.
#[derive(Default)]
pub(super) struct Cues {
    /// By combatant.
    turns: [Acts; MOST_COMBATANTS],
    expiries: [Acts; MOST_COMBATANTS],
    upkeeps: Acts,
}

pub(super) struct Ticker<'a> {
    layout: &'a Layout,
    timetable: &'a Timetable,
    cues: &'a Cues,
    clock: Clock,
    /// By combatant, the time of its next turn.
    turns: [u64; MOST_COMBATANTS],
    /// Over all the fights of a run.
    now: u64,
    phase: u64,
    /// It leaves any later moment to the fight loop.
    latest: u64,
}

impl Cues {
    pub fn new(lap: impl Iterator<Item = Act>) -> Self {
        let mut cues = Self::default();
        for (at, act) in lap.enumerate() {
            *match act {
                Act::Turn(who) | Act::Delay(who) => &mut cues.turns[who],
                Act::Expire(who) => &mut cues.expiries[who],
                _ => &mut cues.upkeeps,
            } |= 1 << at;
        }
        cues
    }
}

impl<'a> Ticker<'a> {
    /// `None` unless each time is a usual number of ticks. The waits stay in their cells until it [starts](Ticker::start).
    #[inline(always)]
    pub fn new(fight: &'a Fight, cues: &'a Cues, now: Cell, deadline: Option<Cell>, cells: &[Cell]) -> Option<Self> {
        let (layout, timetable, now) = (fight.layout(), &fight.timetable, now.usual_ticks()?);
        let (clock, mut turns) = (layout.clock?, [NEVER; MOST_COMBATANTS]);
        // The fallen count too, as the loop must forgive their debts.
        for &(who, wait) in &timetable.waits {
            turns[who] = select_unpredictable(cues.turns[who] != 0, now + cells[wait].usual_ticks()?, NEVER);
        }
        let latest = match deadline.map(|deadline| (deadline.usual_ticks(), deadline.as_int())) {
            Some((Some(ticks), _)) => ticks,
            Some((None, None)) => 0,
            _ => Cell::MOST_USUAL_TICKS,
        };
        Some(Self { layout, timetable, cues, clock, turns, now, phase: cells[clock.phase_at].usual_ticks()?, latest })
    }

    /// Gives what is left of this moment, from the act at `first` in the lap. `None`, with nothing changed, if that
    /// act is not due, or if one that comes before it has become due again.
    #[inline(always)]
    pub fn start(&self, first: usize, act: Act, cells: &mut [Cell]) -> Option<Acts> {
        let ended = self.timetable.timers.iter().filter(|(_, timer)| cells[*timer] == RUN_OUT);
        let due = self.due(ended.fold(0, |acts, &(who, _)| acts | self.cues.expiries[who]));
        let done = self.cues.upkeeps | if let Act::Delay(who) = act { self.cues.turns[who] } else { 0 };
        let left = due & Acts::MAX << first;
        if left.trailing_zeros() as usize != first || (due ^ left) & !done != 0 {
            return None;
        }
        for &(who, wait) in &self.timetable.waits {
            cells[wait] = select_unpredictable(self.turns[who] == NEVER, cells[wait], Cell::ZERO);
        }
        cells[self.clock.elapsed_at] = Cell::ZERO;
        Some(left)
    }

    /// Puts the waits back. Gives the time.
    #[inline(always)]
    pub fn give_back(&self, codec: &Codec, cells: &mut [Cell]) -> Cell {
        for &(who, wait) in self.timetable.waits.iter().filter(|(who, _)| self.turns[*who] != NEVER) {
            let left = Cell::from_usual_ticks(self.turns[who] - self.now);
            cells[wait] = if cells[wait] == Cell::ZERO { left } else { codec.sum(left, cells[wait]) };
        }
        Cell::from_usual_ticks(self.now)
    }

    /// Puts off a turn that was now.
    #[inline(always)]
    pub fn delay(&mut self, who: usize, ticks: u64) {
        self.turns[who] += ticks;
    }

    /// The same, by what a delay has left in the cell of its `wait`. Says whether it could.
    #[inline(always)]
    pub fn collect(&mut self, who: usize, wait: usize, cells: &mut [Cell]) -> bool {
        let is_own = self.layout.slots[who].wait == Some(wait);
        let Some(ticks @ 1..) = cells[wait].usual_ticks().filter(|_| is_own) else { return false };
        self.delay(who, ticks);
        cells[wait] = Cell::ZERO;
        true
    }

    /// Moves on to the next moment, unless that is for the fight loop to do.
    #[inline(always)]
    pub fn advance(&mut self, cells: &mut [Cell]) -> Option<Acts> {
        let (layout, timers) = (self.layout, &*self.timetable.round_timers);
        let mut later =
            self.groups().fold(NEVER, |least, group| group.iter().fold(least, |least, turn| least.min(*turn)));
        if layout.has_upkeep {
            later = later.min(self.now + ROUND - select_unpredictable(self.phase == ROUND, 0, self.phase));
        }
        // The timers that are running, a bit for each.
        let mut running = 0_u64;
        for (at, &(_, timer)) in timers.iter().enumerate().filter(|(_, (_, timer))| cells[*timer] != Cell::ZERO) {
            later = later.min(self.now + cells[timer].usual_ticks()?);
            running |= 1_u64.checked_shl(at as u32)?;
        }
        let step = (later <= self.latest).then(|| later - self.now)?;
        let mut ends = 0;
        while running != 0 {
            let (who, timer) = timers[running.trailing_zeros() as usize];
            let left = cells[timer].less_ticks(step);
            cells[timer] = select_unpredictable(left == Cell::ZERO, RUN_OUT, left);
            ends |= select_unpredictable(left == Cell::ZERO, self.cues.expiries[who], 0);
            running &= running - 1;
        }
        self.now = later;
        if self.clock.runs {
            let rounds = (self.phase + step - 1) / ROUND;
            self.phase = self.phase + step - rounds * ROUND;
            cells[self.clock.phase_at] = Cell::from_usual_ticks(self.phase);
            let round = &mut cells[layout.round_at()];
            *round = Cell::index(layout.round.later(round.as_index() as u32, rounds) as usize);
        }
        Some(self.due(ends))
    }

    #[inline(always)]
    fn due(&self, expiries: Acts) -> Acts {
        let due = |acts: Acts, (turns, cues): (&[u64; GROUP], &[Acts; GROUP])| {
            (0..GROUP).fold(acts, |acts, at| acts | select_unpredictable(turns[at] == self.now, cues[at], 0))
        };
        let upkeeps = select_unpredictable(self.phase == ROUND, self.cues.upkeeps, 0);
        self.groups().zip(self.cues.turns.as_chunks().0).fold(expiries | upkeeps, due)
    }

    #[inline(always)]
    fn groups(&self) -> std::slice::Iter<'_, [u64; GROUP]> {
        self.turns.as_chunks().0[..self.layout.combatants.div_ceil(GROUP)].iter()
    }
}

//! The fight loop's care of time: waits, the timers of gains, and the clock.

use super::layout::{Layout, Order, RUN_OUT, Slot};
use super::model::Act;
use crate::markov::{Cell, Codec};
use crate::num::{Num, Rounding};

/// Says whether any ran out.
#[inline]
fn count_down(timers: &mut [Cell]) -> bool {
    let mut has_run_out = false;
    for timer in timers.iter_mut().filter(|timer| timer.is_positive()) {
        *timer = if *timer == Cell::ONE { RUN_OUT } else { Cell::index(timer.as_index() - 1) };
        has_run_out |= *timer == RUN_OUT;
    }
    has_run_out
}

#[inline]
pub fn count_turn(slot: &Slot, cells: &mut [Cell]) -> bool {
    count_down(&mut cells[slot.timers[1].clone()])
}

/// The cells that time runs down, gathered from the slots since the loop goes over them at every step.
#[derive(Clone, Default)]
pub struct Timetable {
    /// Each with whose it is.
    pub waits: Box<[(usize, usize)]>,
    /// Those that count rounds, and then all of them.
    pub round_timers: Box<[(usize, usize)]>,
    pub timers: Box<[(usize, usize)]>,
    has_down: bool,
}

impl Timetable {
    /// Only the waits of a side that `acts` run down.
    pub fn new(layout: &Layout, acts: [bool; 2]) -> Self {
        let slots = || layout.slots.iter().enumerate();
        let waits =
            slots().filter(|(who, _)| acts[layout.side_of(*who)]).filter_map(|(who, slot)| Some((who, slot.wait?)));
        let timers =
            slots().flat_map(|(who, slot)| (slot.timers[0].start..slot.timers[1].end).map(move |timer| (who, timer)));
        Self {
            waits: waits.collect(),
            round_timers: slots().flat_map(|(who, slot)| slot.timers[0].clone().map(move |it| (who, it))).collect(),
            timers: timers.collect(),
            has_down: slots().any(|(_, slot)| slot.down.is_some()),
        }
    }

    pub fn counts_rounds(&self) -> bool {
        !self.round_timers.is_empty()
    }

    pub fn counts_turns(&self) -> bool {
        self.timers.len() > self.round_timers.len()
    }

    /// Gives a bit for each of the first 64 combatants, set if a timer of its has run out.
    #[inline(always)]
    pub fn count_round(&self, cells: &mut [Cell]) -> u64 {
        let mut ended = 0;
        for &(who, timer) in &self.round_timers {
            if cells[timer].is_positive() && count_down(&mut cells[timer..=timer]) {
                ended |= 1_u64.checked_shl(who as u32).unwrap_or(0);
            }
        }
        ended
    }

    /// As if nobody held a gain that ends.
    pub fn stop_timers(&self, cells: &mut [Cell]) {
        self.timers.iter().for_each(|&(_, timer)| cells[timer] = Cell::ZERO);
    }

    /// As if everyone had a gain that ends in this round; or as if that, every turn and the upkeeps were due at this moment.
    pub fn make_all_due(&self, layout: &Layout, cells: &mut [Cell]) {
        let Some(clock) = layout.clock else {
            return self.round_timers.iter().for_each(|&(_, timer)| cells[timer] = Cell::ONE);
        };
        self.waits.iter().for_each(|&(_, wait)| cells[wait] = Cell::ZERO);
        self.round_timers.iter().for_each(|&(_, timer)| cells[timer] = RUN_OUT);
        cells[clock.phase_at] = Cell::ONE;
    }

    #[inline]
    pub fn next_expired(&self, cells: &[Cell]) -> Option<usize> {
        self.timers.iter().find(|&&(_, timer)| cells[timer] == RUN_OUT).map(|&(who, _)| who)
    }

    #[inline]
    pub fn forgive_debts(&self, cells: &mut [Cell]) {
        for &(_, wait) in &self.waits {
            cells[wait] = if cells[wait].is_positive() { cells[wait] } else { Cell::ZERO };
        }
    }

    /// Whether a combatant's `wait` runs down.
    #[inline(always)]
    fn is_waiting(&self, layout: &Layout, who: usize, cells: &[Cell]) -> bool {
        cells[who].is_positive() || layout.is_immortal(who) || self.has_down && layout.slots[who].has_down(cells)
    }

    /// The first in the order of acting who has no `wait`.
    #[inline]
    pub fn next_due(&self, layout: &Layout, cells: &[Cell]) -> Option<usize> {
        let is_due =
            |&&(who, wait): &&(usize, usize)| !cells[wait].is_positive() && self.is_waiting(layout, who, cells);
        let mut due = self.waits.iter().filter(is_due).map(|&(who, _)| who);
        let first = due.next()?;
        let place = |&who: &usize| match (layout.slots[who].rank, layout.order) {
            (Some(rank), _) => layout.combatants + cells[rank].as_index(),
            (None, Order::Listed) => who,
            (None, order) => (0..layout.combatants).position(|place| order.at(place, cells) == who).unwrap_or(who),
        };
        Some(due.fold(first, |first, who| std::cmp::min_by_key(first, who, place)))
    }

    /// Moves on to the next moment at which something is due. Says whether there is one.
    pub fn advance(&self, layout: &Layout, codec: &Codec, cells: &mut [Cell]) -> bool {
        let Some(clock) = layout.clock else { return false };
        let phase = cells[clock.phase_at];
        let to_whole = if phase == Cell::ONE { Cell::ONE } else { codec.difference(Cell::ONE, phase) };
        let mut least = layout.has_upkeep.then_some(to_whole);
        let mut consider = |left: Cell| {
            if left.is_positive() && least.is_none_or(|least| codec.precedes(left, least)) {
                least = Some(left);
            }
        };
        for &(who, wait) in &self.waits {
            consider(if self.is_waiting(layout, who, cells) { cells[wait] } else { Cell::ZERO });
        }
        for &(_, timer) in &self.round_timers {
            consider(cells[timer]);
        }
        let Some(step) = least else { return false };
        for &(who, wait) in &self.waits {
            if self.is_waiting(layout, who, cells) {
                cells[wait] = codec.difference(cells[wait], step);
            }
        }
        for &(_, timer) in &self.round_timers {
            if cells[timer].is_positive() {
                cells[timer] =
                    Some(codec.difference(cells[timer], step)).filter(|left| left.is_positive()).unwrap_or(RUN_OUT);
            }
        }
        cells[clock.elapsed_at] = codec.sum(cells[clock.elapsed_at], step);
        if clock.runs {
            let (rounds, phase) = match step.is_exact() && phase.is_exact() && !codec.precedes(to_whole, step) {
                true if phase == Cell::ONE => (1, step),
                true => (0, codec.sum(phase, step)),
                false => rounds_and_phase(codec.decode(phase).low + codec.decode(step).low, codec),
            };
            cells[clock.phase_at] = phase;
            if rounds > 0 {
                let round = &mut cells[layout.round_at()];
                *round = Cell::index(layout.round.later(round.as_index() as u32, rounds) as usize);
            }
        }
        true
    }
}

/// Does the least that an act is sure to do to the clock's cells.
pub fn rehearse(layout: &Layout, act: Act, cells: &mut [Cell]) {
    match act {
        Act::Delay(who) => layout.slots[who].wait.into_iter().for_each(|wait| cells[wait] = Cell::ONE),
        Act::Expire(who) => layout.slots[who].timers.iter().for_each(|timers| cells[timers.clone()].fill(Cell::ZERO)),
        _ => {}
    }
}

/// Splits a time into whole rounds, and a phase that is above 0 and at most 1.
fn rounds_and_phase(time: Num, codec: &Codec) -> (u64, Cell) {
    let time = if time.is_nearly_whole() { time.round(Rounding::Nearest) } else { time };
    let rounds = (time.round(Rounding::Ceil) - Num::ONE).max(Num::ZERO);
    let phase = time - rounds;
    (rounds.to_f64().min(1e18) as u64, if phase.compare(Num::ONE).is_eq() { Cell::ONE } else { codec.encode(phase) })
}

pub fn is_whole(layout: &Layout, cells: &[Cell]) -> bool {
    layout.clock.is_some_and(|clock| cells[clock.phase_at] == Cell::ONE)
}

/// As it is before a fight.
pub fn reset(layout: &Layout, cells: &mut [Cell]) {
    cells[layout.round_at()] = Cell::ONE;
    if let Some(clock) = layout.clock {
        (cells[clock.phase_at], cells[clock.elapsed_at]) = (Cell::ZERO, Cell::ZERO);
        layout.slots.iter().filter_map(|slot| slot.wait).for_each(|wait| cells[wait] = Cell::ZERO);
    }
}

//! Where a fight keeps each part of its state.

use std::ops::Range;

use super::keep::{Lapse, RoundCounter};
use crate::fault::Fault;
use crate::markov::Cell;
use crate::signal::Needs;

/// Where a model keeps its state, and which acts it has. The loop's own cells follow the model's.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    /// The model's cells before the set-up. The first `combatants` of them are their `hp`.
    pub cells: Vec<Cell>,
    pub combatants: usize,
    pub first_side: usize,
    /// Those with no `hp`, who cannot fall.
    pub immortal: Vec<usize>,
    /// Those whose `hp` is dice.
    pub rolls_hp: Vec<usize>,
    pub has_start: bool,
    pub has_upkeep: bool,
    pub has_round_end: bool,
    pub simultaneous: bool,
    pub order: Order,
    pub damage_at: usize,
    pub kind_at: usize,
    pub healed_at: usize,
    /// Whose each cell is. It is given only by a model that reads its state through probes
    /// alone, so that a table serves every state that gives the same answers.
    pub owners: Option<Vec<Option<usize>>>,
    /// For each cell that holds a stat, its position among the stats.
    pub stats: Vec<usize>,
    pub lapses: Vec<Lapse>,
    pub round: RoundCounter,
    /// Blows tend to go to whoever has the least `hp`.
    pub targets_weakest: bool,
    /// Some side is rolled or there is a run, so each fight begins with [`Act::Enter`].
    pub enters: bool,
    pub has_fall: bool,
    pub has_rest: bool,
    /// How many of each side's places, the last ones, are for summons.
    pub summons: [usize; 2],
    /// By combatant. Empty where nobody has any of these cells.
    pub slots: Vec<Slot>,
    pub clock: Option<Clock>,
    /// In a run: the number of fights, and the cell that counts those won.
    pub run: Option<(usize, usize)>,
    /// Counts the second side's fallen summons that have given up their places.
    pub vanished_at: Option<usize>,
    pub choice_at: Option<usize>,
    /// The rounds so far in all fights, where there is a deadline to play for.
    pub spent_at: Option<usize>,
}

/// The cells of one place in the fight that the loop reads or keeps.
#[derive(Clone, Debug, Default)]
pub struct Slot {
    /// All that are its own. Every summon's lie in the same order.
    pub cells: Vec<usize>,
    /// 0 while the place is empty.
    pub held: Option<usize>,
    pub wait: Option<usize>,
    /// Above 0 if it takes a turn when fallen.
    pub down: Option<usize>,
    /// 1 if it stood at the last check, and 2 once it has fallen at this one.
    pub stood: Option<usize>,
    /// 1 until it has had the turn, upkeep or rest that is going round.
    pub ready: Option<usize>,
    /// Where a summon comes among all summons, from 1.
    pub rank: Option<usize>,
    /// What is left of each gain that lasts some rounds, and some turns. One that is not in use holds 0.
    pub timers: [Range<usize>; 2],
}

/// What a timer holds once it has run out.
pub const RUN_OUT: Cell = Cell::int(-1);

/// The time is the round less 1, plus the phase.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    /// Above 0 and at most 1, but for the first moment.
    pub phase_at: usize,
    /// The time that passes just before the next act.
    pub elapsed_at: usize,
    /// Unless something needs the time, it stays at 0, so that more states merge.
    pub runs: bool,
}

/// With the first of the cells, one for each combatant, that list them in acting order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    #[default]
    Listed,
    Once(usize),
    EachRound(usize),
}

impl Order {
    /// Whoever has this place in it.
    #[inline(always)]
    pub(super) fn at(self, place: usize, cells: &[Cell]) -> usize {
        match self {
            Order::Listed => place,
            Order::Once(at) | Order::EachRound(at) => cells[at + place].as_index(),
        }
    }
}

impl Slot {
    #[inline]
    pub(super) fn has_down(&self, cells: &[Cell]) -> bool {
        self.down.is_some_and(|down| cells[down].is_positive())
    }
}

impl Layout {
    /// The members of side 0 or 1.
    #[inline]
    pub fn side(&self, side: usize) -> Range<usize> {
        if side == 0 { 0..self.first_side } else { self.first_side..self.combatants }
    }

    /// The places of those who began the fight.
    pub fn members(&self, side: usize) -> Range<usize> {
        self.side(side).start..self.side(side).end - self.summons[side]
    }

    pub fn summoned(&self, side: usize) -> Range<usize> {
        self.members(side).end..self.side(side).end
    }

    pub fn is_summon(&self, who: usize) -> bool {
        who >= self.members(self.side_of(who)).end
    }

    #[inline]
    pub fn is_present(&self, who: usize, cells: &[Cell]) -> bool {
        self.slots.get(who).and_then(|slot| slot.held).is_none_or(|held| cells[held].is_positive())
    }

    pub fn is_wait(&self, cell: usize) -> bool {
        // A probe may rest on the `hp` of a whole side, which must not cost a search each.
        self.clock.is_some() && cell >= self.combatants && self.slots.iter().any(|slot| slot.wait == Some(cell))
    }

    /// The fights of a run that were won before the present one.
    pub fn cleared(&self, cells: &[Cell]) -> usize {
        self.run.map_or(0, |(_, cleared)| cells[cleared].as_index())
    }

    #[inline]
    pub fn side_of(&self, who: usize) -> usize {
        usize::from(who >= self.first_side)
    }

    #[inline]
    pub fn is_immortal(&self, who: usize) -> bool {
        !self.immortal.is_empty() && self.immortal.binary_search(&who).is_ok()
    }

    #[inline]
    pub fn resume_at(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn round_at(&self) -> usize {
        self.cells.len() + 1
    }

    /// The second side's `hp` as the first round begins.
    pub fn baseline_at(&self) -> usize {
        self.cells.len() + 2
    }

    /// Under `simultaneous`, 1 while a combatant who began the round standing cannot yet fall.
    #[inline]
    pub fn spared_at(&self, who: usize) -> usize {
        self.cells.len() + 3 + who
    }

    /// What stops a step that needs this cell, which has been forgotten.
    pub fn lacks(&self, cell: usize) -> Fault {
        Fault::needing(if cell < self.combatants { Needs::Overkill } else { Needs::Stat(self.stats[cell]) })
    }

    /// The number of cells, the loop's included.
    pub fn width(&self) -> usize {
        self.spared_at(if self.simultaneous { self.combatants } else { 0 })
    }

    #[inline]
    pub fn is_standing(&self, who: usize, cells: &[Cell]) -> bool {
        cells[who].is_positive()
            || self.is_immortal(who)
            || (self.simultaneous && cells[self.spared_at(who)].is_positive())
    }
}

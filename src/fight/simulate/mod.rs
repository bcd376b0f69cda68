//! The sampling driver: plays fights by chance, drawing from tables where it has learnt them.

mod agenda;
mod census;
mod coast;
mod good_play;
mod learning;
mod opening;
mod ticker;

pub use census::{Census, census};
pub use good_play::GoodPlay;

use self::agenda::Agenda;
use self::coast::Trial;
use self::learning::{Draws, Learning, Misses};
use self::opening::Opening;
use super::event::Event;
use super::exact::{Blow, Strategy};
use super::model::{Act, Scope};
use super::schedule::{Ending, Fight, Next, no_time_passes, too_many_rounds};
use super::state_view::StateView;
use crate::fault::{Fault, Result};
use crate::limits;
use crate::markov::{Cell, Merge, Rng, Totals, Trials};
use crate::meter::{Budget, Meter};
use crate::num::Num;

#[cfg(test)]
thread_local! {
    /// The laps that this thread has coasted through. While it is `None`, the same tables serve the plain fight loop.
    pub static COASTED: std::cell::Cell<Option<u64>> = const { std::cell::Cell::new(Some(0)) };
}

/// Plays trials of one fight.
pub struct Runner<'a> {
    fight: &'a Fight,
    draws: &'a Draws,
    rng: &'a mut Rng,
    meter: Meter<'a>,
    /// The state that the last trial left.
    pub cells: Vec<Cell>,
    /// To be learnt from before the next batch.
    misses: Option<Misses>,
    log: Option<Vec<Logged>>,
    opening: Opening,
    agenda: Option<Agenda<'a>>,
    guide: Option<&'a Guide>,
    /// Where a trace stops.
    most_rounds: Option<u32>,
    /// What all its trials have counted.
    pub totals: Totals,
}

/// Answers the choices that the rules leave open.
pub enum Guide {
    Best(Box<Strategy>),
    Good(GoodPlay),
}

/// A fight, and who answers its choices.
#[derive(Clone, Copy)]
pub struct Guided<'a> {
    pub fight: &'a Fight,
    pub guide: Option<&'a Guide>,
}

/// Is shown the state before each step, with the time so far. It may answer a choice.
type Watcher<'w> = &'w mut dyn FnMut(&[Cell], Next, Num) -> Result<Option<usize>>;

/// One step of a traced fight.
pub struct Logged {
    /// The round or the moment, over all the fights of a run.
    pub time: Num,
    pub act: Act,
    pub events: Vec<Event>,
    pub before: Vec<Cell>,
    pub after: Vec<Cell>,
}

/// Runs `trial` for each of the trials, and merges what they saw.
pub fn sample<T: Merge>(
    Guided { fight, guide }: Guided,
    trials: Trials,
    budget: &Budget,
    trial: impl Fn(&mut Runner, &mut T) -> Result<()> + Sync,
) -> Result<T> {
    let (mut learning, mut seen, mut played) = (Learning::new(fight, budget), T::default(), 0);
    let chunk = |learning: &Learning, rng: &mut Rng, count: u64| {
        let mut runner = Runner::new(Guided { fight, guide }, &learning.draws, rng, budget);
        runner.misses = learning.has_room().then(Misses::default);
        let mut seen = T::default();
        (0..count).try_for_each(|_| trial(&mut runner, &mut seen))?;
        Ok((seen, count, runner.misses))
    };
    trials.run(budget, &mut learning, chunk, |learning, (later, count, misses)| {
        seen.merge(later);
        played += count;
        let to_come = (trials.times - played) as f64 / played as f64;
        misses.map_or(Ok(()), |misses| learning.learn(fight, &misses, to_come, budget))
    })?;
    Ok(seen)
}

/// Plays one fight, and tells every step of it.
pub fn trace(fight: Guided, seed: u64, rounds: u32, budget: &Budget) -> Result<(Vec<Logged>, Option<Ending>)> {
    let (tables, mut rng) = (Draws::default(), Rng::new(seed, 0));
    let mut runner = Runner::new(fight, &tables, &mut rng, budget);
    (runner.log, runner.most_rounds) = (Some(Vec::new()), Some(rounds));
    let (ending, _) = runner.play(None)?;
    Ok((runner.log.unwrap_or_default(), ending))
}

impl<'a> Runner<'a> {
    fn new(Guided { fight, guide }: Guided<'a>, draws: &'a Draws, rng: &'a mut Rng, budget: &'a Budget) -> Self {
        let (agenda, (cells, misses, log, totals, most_rounds)) = (Agenda::new(fight, draws), Default::default());
        let (meter, opening) = (budget.meter(), Opening::new(fight, draws));
        #[cfg(test)]
        let (agenda, opening) = match COASTED.get() {
            Some(_) => (agenda, opening),
            None => (None, Opening::new(fight, &Draws::default())),
        };
        Self { fight, draws, rng, meter, cells, misses, log, opening, agenda, guide, totals, most_rounds }
    }

    /// Plays one fight, or only its set-up if that is all that the fight's scope holds. Gives how
    /// it ended, if it did, and the rounds played.
    pub fn play(&mut self, within: Option<Num>) -> Result<(Option<Ending>, Num)> {
        self.play_with(within, None)
    }

    fn play_with(&mut self, within: Option<Num>, watcher: Option<Watcher>) -> Result<(Option<Ending>, Num)> {
        let mut cells = std::mem::take(&mut self.cells);
        self.meter.restart();
        let next = self.opening.begin(&mut cells, self.rng);
        let played = self.play_on(&mut cells, next, within, watcher);
        self.cells = cells;
        played
    }

    fn play_on(
        &mut self,
        cells: &mut [Cell],
        mut next: Next,
        within: Option<Num>,
        mut watcher: Option<Watcher>,
    ) -> Result<(Option<Ending>, Num)> {
        const STEPS_PER_ACT: u64 = 16;
        let (fight, layout) = (self.fight, self.fight.layout());
        let is_timed = layout.clock.is_some();
        let cut = within.and_then(Num::as_int).filter(|_| !is_timed).map(|rounds| rounds as u32).or(self.most_rounds);
        let last_round = cut.unwrap_or(limits::ROUNDS);
        // Under timed rules, `round` counts the moments.
        let (mut round, mut moment, mut steps_at_once) = (0, Cell::ZERO, 0);
        let (codec, deadline) = (&*fight.codec, within.filter(|_| is_timed).map(|within| fight.codec.encode(within)));
        let read = |time: Cell| codec.decode(time).low;
        loop {
            let time = if is_timed { moment } else { Cell::index(round as usize) };
            let (stage, act) = match next {
                Next::Over(ending) => return Ok((Some(ending), read(time))),
                Next::Ready => return Ok((None, read(time))),
                Next::Choose { stage, act } => {
                    let answered = watcher.as_mut().map_or(Ok(None), |watcher| watcher(cells, next, read(time)))?;
                    let option = answered.map_or_else(|| self.choose(cells, (next, act), read(time)), Ok)?;
                    next = fight.answer((stage, act), option, cells);
                    continue;
                }
                Next::Act { opens: true, .. } if round == last_round => {
                    return if cut.is_some() { Ok((None, read(time))) } else { Err(too_many_rounds()) };
                }
                Next::Act { stage, act, opens } => {
                    round += u32::from(opens);
                    if let Some(clock) = layout.clock {
                        (moment, steps_at_once) = if opens {
                            (codec.sum(moment, cells[clock.elapsed_at]), 0)
                        } else {
                            (moment, steps_at_once + 1)
                        };
                        if opens && deadline.is_some_and(|end| codec.against(moment, end).is_some_and(|it| it.is_gt()))
                        {
                            return Ok((None, read(time)));
                        } else if steps_at_once > limits::ROUNDS {
                            return Err(no_time_passes());
                        }
                    }
                    (stage, act)
                }
            };
            let time = if is_timed { moment } else { Cell::index(round as usize) };
            if let Some(watcher) = &mut watcher {
                watcher(cells, next, read(time))?;
            }
            let agenda = self.agenda.as_mut().filter(|_| fight.is_in_rounds(stage) && watcher.is_none());
            let lap = agenda.and_then(|agenda| agenda.lap(cells));
            let (draws, rng, totals) = (self.draws, &mut *self.rng, &mut self.totals);
            let trial = Trial { fight, layout, draws, cells, rng, totals, moment: &mut moment, deadline };
            // So few pass between two looks at the meter.
            let laps = u8::try_from(last_round - round).unwrap_or(u8::MAX);
            next = match lap.and_then(|lap| trial.coast(lap, (stage, act), laps)) {
                Some(coasted) => {
                    #[cfg(test)]
                    COASTED.set(COASTED.get().map(|laps| laps + u64::from(coasted.laps)));
                    round += u32::from(coasted.laps);
                    steps_at_once = if coasted.laps > 0 { 0 } else { steps_at_once };
                    self.meter.spend(STEPS_PER_ACT * coasted.steps)?;
                    coasted.next
                }
                None => {
                    self.step(act, cells, time)?;
                    self.meter.spend(STEPS_PER_ACT)?;
                    fight.after(layout, stage, act, cells)
                }
            };
        }
    }

    fn choose(&mut self, cells: &[Cell], (next, act): (Next, Act), time: Num) -> Result<usize> {
        let (option, scores) = match self.guide {
            Some(Guide::Best(strategy)) => strategy.consult(cells, next, self.fight, self.log.is_some())?,
            Some(Guide::Good(play)) => play.consult(cells, next, self.fight)?,
            None => return Err(Fault::new("nobody is there to answer this choice")),
        };
        if let Some(log) = &mut self.log {
            let (who, names) = self.fight.model.options(cells);
            let events =
                vec![Event::Choice { who, taken: option, options: names.iter().copied().zip(scores).collect() }];
            log.push(Logged { time, act, events, before: cells.to_vec(), after: cells.to_vec() });
        }
        Ok(option)
    }

    /// The attack of the first member of `side`, from the state that the set-up left.
    pub fn attack(&mut self, side: usize) -> Result<Blow> {
        let layout = self.fight.layout();
        // An attack in which somebody chooses has been played already.
        if layout.choice_at.is_some() && self.fight.spec.scope != Scope::Exchange {
            return Ok(Blow::left_in(&self.cells, 1, self.fight));
        }
        let (act, mut cells) = (Act::Attack(layout.side(side).start), self.cells.clone());
        loop {
            self.step(act, &mut cells, Cell::ZERO)?;
            if !cells[layout.resume_at()].is_positive() {
                return Ok(Blow::left_in(&cells, 1 - side, self.fight));
            }
        }
    }

    #[inline]
    fn step(&mut self, act: Act, cells: &mut [Cell], time: Cell) -> Result<()> {
        let (Draws { tree, leaves }, codec) = (self.draws, &*self.fight.codec);
        match tree.find(act, cells, self.fight.layout(), codec).map(|leaf| &leaves[leaf]) {
            Some(Some(leaf)) => {
                leaf.draw.take(cells, codec, self.rng);
                self.totals.add(&leaf.rewards, 1.0);
            }
            found => self.play_step(act, cells, time, found.is_none())?,
        }
        Ok(())
    }

    #[inline(never)]
    fn play_step(&mut self, act: Act, cells: &mut [Cell], time: Cell, unknown: bool) -> Result<()> {
        let (Fight { model, codec, .. }, before) = (self.fight, self.meter.nominal());
        let work = self.misses.as_mut().filter(|_| unknown).and_then(|misses| misses.note(act, cells));
        let mut logged = self.log.is_some().then(|| (Vec::new(), cells.to_vec()));
        let mut view = StateView::new(act, model.layout(), codec, cells);
        let table = model.sample(act, &mut view, self.rng, logged.as_mut().map(|(events, _)| events), &self.meter)?;
        work.into_iter().for_each(|work| *work = self.meter.nominal() - before);
        table.rows().for_each(|row| row.take(cells, codec, self.rng));
        self.totals.add(&table.rewards, 1.0);
        if let (Some(log), Some((events, before))) = (&mut self.log, logged) {
            log.push(Logged { time: codec.decode(time).low, act, events, before, after: cells.to_vec() });
        }
        Ok(())
    }
}

//! The sampling driver: plays fights by chance, drawing from tables where it has learnt them.

use super::attack::Blow;
use super::battle::Act;
use super::memo::Memo;
use super::plan::{Ending, Fight, Next, too_many_rounds};
use super::scene::Scene;
use crate::fault::{Cause, Result};
use crate::limits;
use crate::meter::{Budget, Meter};
use crate::process::{Cell, Merge, Rng, Step, Table, Trials};

/// Plays trials of one fight.
pub struct Runner<'a> {
    fight: &'a Fight,
    /// `None` marks a step that is better played than tabulated.
    tables: &'a Memo<Option<Table>>,
    rng: &'a mut Rng,
    meter: Meter<'a>,
    /// The state that the last trial left.
    pub cells: Vec<Cell>,
    /// States for which there was no table, to be learnt before the next batch.
    unknown: Vec<(Act, Vec<Cell>)>,
    wants_tables: bool,
    log: Option<Vec<Logged>>,
}

/// One step of a traced fight.
pub struct Logged {
    pub round: u32,
    pub act: Act,
    pub steps: Vec<Step>,
    pub before: Vec<Cell>,
    pub after: Vec<Cell>,
}

/// The tables learnt so far. They change only between batches, and in the order of the trials, so
/// threads cannot change a result.
struct Learning {
    tables: Memo<Option<Table>>,
    steps_left: u64,
    bytes_left: u64,
}

/// Runs `trial` for each of the trials, and merges what they saw.
pub fn sample<T: Merge>(
    fight: &Fight,
    trials: Trials,
    budget: &Budget,
    trial: impl Fn(&mut Runner, &mut T) -> Result<()> + Sync,
) -> Result<T> {
    let learns = budget.shortcuts && fight.layout().owners.is_some();
    // Learning may cost about as much as a tenth of playing the trials with no tables.
    let steps_left = if learns { trials.times.saturating_mul(1_000).clamp(1 << 18, 1 << 30) } else { 0 };
    let mut learning = Learning { tables: Memo::default(), steps_left, bytes_left: 48 << 20 };
    let mut seen = T::default();
    let chunk = |learning: &Learning, rng: &mut Rng, count: u64| {
        let mut runner = Runner::new(fight, &learning.tables, rng, budget);
        runner.wants_tables = learning.steps_left > 0;
        let mut seen = T::default();
        (0..count).try_for_each(|_| trial(&mut runner, &mut seen))?;
        Ok((seen, runner.unknown))
    };
    trials.run(budget, &mut learning, chunk, |learning, (later, unknown)| {
        seen.merge(later);
        unknown.iter().try_for_each(|(act, cells)| learning.learn(fight, *act, cells, budget))
    })?;
    Ok(seen)
}

/// Plays one fight, and tells every step of it.
pub fn trace(fight: &Fight, seed: u64, rounds: u32, budget: &Budget) -> Result<(Vec<Logged>, Option<Ending>)> {
    let (tables, mut rng) = (Memo::default(), Rng::new(seed, 0));
    let mut runner = Runner::new(fight, &tables, &mut rng, budget);
    runner.log = Some(Vec::new());
    let (ending, _) = runner.play(Some(rounds))?;
    Ok((runner.log.unwrap_or_default(), ending))
}

impl Learning {
    fn learn(&mut self, fight: &Fight, act: Act, cells: &[Cell], budget: &Budget) -> Result<()> {
        const STEPS_FOR_ONE_TABLE: u64 = 1 << 23;
        if self.steps_left == 0 || self.tables.find(act, cells, fight.layout(), &fight.codec).is_some() {
            return Ok(());
        }
        let meter = budget.repeatable_meter(STEPS_FOR_ONE_TABLE.min(self.steps_left));
        let mut scene = Scene::new(act, fight.layout(), &fight.codec, cells).recording();
        // An error here may lie on a branch that no trial takes, so it is left for a trial to meet.
        let table = match fight.battle.tabulate(act, &mut scene, &meter) {
            Err(fault) if fault.cause == Cause::Interrupted => return Err(fault),
            table => table.ok().map(|table| table.padded()),
        };
        self.bytes_left = self.bytes_left.saturating_sub(256 + table.as_ref().map_or(0, Table::bytes));
        self.steps_left =
            if self.bytes_left == 0 { 0 } else { self.steps_left.saturating_sub(meter.nominal() + 1_000) };
        // A float will hardly come up again.
        if !scene.asked().any(|(_, answer)| answer.is_float()) {
            self.tables.insert(act, &scene, table);
        }
        Ok(())
    }
}

impl<'a> Runner<'a> {
    fn new(fight: &'a Fight, tables: &'a Memo<Option<Table>>, rng: &'a mut Rng, budget: &'a Budget) -> Self {
        let (cells, unknown) = Default::default();
        Self { fight, tables, rng, meter: budget.meter(), cells, unknown, wants_tables: false, log: None }
    }

    /// Plays one fight, or only its set-up if that is all that the fight's scope holds. Gives how
    /// it ended, if it did, and the rounds played.
    pub fn play(&mut self, within: Option<u32>) -> Result<(Option<Ending>, u32)> {
        let (fight, last_round) = (self.fight, within.unwrap_or(limits::ROUNDS));
        let (layout, codec) = (fight.layout(), &*fight.codec);
        let mut cells = std::mem::take(&mut self.cells);
        self.meter.restart();
        fight.reset(&mut cells);
        let (mut next, mut round, mut steps) = (fight.begin(&mut cells), 0, 0);
        let ending = loop {
            let (stage, act) = match next {
                Next::Over(ending) => break Some(ending),
                Next::Act { opens: true, .. } if round == last_round && within.is_none() => {
                    return Err(too_many_rounds());
                }
                Next::Act { opens: true, .. } if round == last_round => break None,
                Next::Ready => break None,
                Next::Act { stage, act, opens } => {
                    round += u32::from(opens);
                    (stage, act)
                }
            };
            match self.tables.find(act, &cells, layout, codec).map(|leaf| &self.tables.leaves[leaf]) {
                Some(Some(table)) => table.draw(&mut cells, codec, self.rng),
                found => self.play_step(act, &mut cells, round, found.is_none())?,
            }
            next = fight.after(layout, stage, act, &mut cells);
            steps += 1;
            if steps == 1 << 16 {
                self.meter.spend(16 * std::mem::take(&mut steps))?;
            }
        };
        self.cells = cells;
        self.meter.spend(16 * steps)?;
        Ok((ending, round))
    }

    /// The attack of the first member of `side`, from the state that the set-up left.
    pub fn attack(&mut self, side: usize) -> Result<Blow> {
        let (layout, codec) = (self.fight.layout(), &*self.fight.codec);
        let (act, mut cells) = (Act::Attack(layout.side(side).start), self.cells.clone());
        loop {
            match self.tables.find(act, &cells, layout, codec).map(|leaf| &self.tables.leaves[leaf]) {
                Some(Some(table)) => table.draw(&mut cells, codec, self.rng),
                found => self.play_step(act, &mut cells, 0, found.is_none())?,
            }
            if !cells[layout.resume_at()].is_positive() {
                break;
            }
        }
        let stands = layout.is_standing(layout.side(1 - side).start, &cells);
        Ok(Blow {
            kind: self.fight.battle.outcome(cells[layout.kind_at]),
            damage: codec.decode(cells[layout.damage_at]),
            fells: (f64::from(!stands), f64::from(stands)),
        })
    }

    #[inline(never)]
    fn play_step(&mut self, act: Act, cells: &mut [Cell], round: u32, unknown: bool) -> Result<()> {
        const MOST_UNKNOWN: usize = 256;
        let Fight { battle, codec, .. } = self.fight;
        if unknown && self.wants_tables && self.unknown.len() < MOST_UNKNOWN {
            self.unknown.push((act, cells.to_vec()));
        }
        let mut logged = self.log.is_some().then(|| (Vec::new(), cells.to_vec()));
        let mut scene = Scene::new(act, battle.layout(), codec, cells);
        let table = battle.sample(act, &mut scene, self.rng, logged.as_mut().map(|(steps, _)| steps), &self.meter)?;
        table.draw(cells, codec, self.rng);
        if let (Some(log), Some((steps, before))) = (&mut self.log, logged) {
            log.push(Logged { round, act, steps, before, after: cells.to_vec() });
        }
        Ok(())
    }
}

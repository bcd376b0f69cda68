//! The one fight loop, as a list of stages that both drivers step through.

use std::sync::Arc;

use smallvec::SmallVec;

use crate::dist::Piece;
use crate::fault::Fault;
use crate::fight::clock::Timetable;
use crate::fight::keep::{Lapse, When};
use crate::fight::layout::{Layout, Order};
use crate::fight::model::{Act, Choice, Model, QuerySpec, Scope};
use crate::fight::{clock, roster};
use crate::limits;
use crate::markov::{Cell, Codec, Precision};
use crate::num::Num;
use crate::report::number;

/// A model, and the order in which its acts come.
pub struct Fight {
    pub model: Arc<dyn Model>,
    pub codec: Arc<Codec>,
    pub spec: QuerySpec,
    stages: SmallVec<[Stage; 8]>,
    first_round: usize,
    /// Where the stages between two fights begin.
    intermission: usize,
    /// Whether each side takes its turns, and whether it has its upkeep.
    turns: [bool; 2],
    upkeeps: [bool; 2],
    pub(super) timetable: Timetable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stage {
    Do(Act),
    /// The same, if the act's combatant is there.
    SetUp(Act),
    /// Runs the falls, and ends the fight if a side has nobody standing.
    Judge,
    /// Notes who stands as the fight begins.
    Muster,
    /// Notes the second side's `hp`, from which damage is counted.
    Mark,
    Spare,
    Unspare,
    /// The turn of whoever has this place in the order.
    Turn(usize),
    Upkeep(usize),
    /// Notes the summons that are there, for the next of these two stages.
    Summon,
    SummonTurns,
    SummonUpkeeps,
    /// The turns of all who have no `wait`.
    DueTurns,
    /// Leaves out so many stages unless the time is whole.
    WholeTime(usize),
    CountRound,
    Expiries,
    NextRound,
    NextMoment,
    Regroup,
    Rests,
    /// Runs the falls, and ends a run whose first side has nobody standing.
    Survive,
    NextFight,
    Stop,
}

/// How far a stage has got.
#[derive(Clone, Copy)]
enum Progress {
    Begun,
    TurnTaken(usize),
    TurnOver(usize),
    Checking,
    Done,
}

/// From the first side's point of view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    Win,
    Lose,
    Draw,
}

/// How a fight was left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Finish {
    Over(Ending),
    /// By `within`, or since only one attack was asked about.
    CutShort,
    Endless,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Next {
    /// `opens` marks the first act of a round or, under timed rules, of a later moment.
    Act {
        stage: usize,
        act: Act,
        opens: bool,
    },
    /// The act goes on once a [`Choice`] is answered.
    Choose {
        stage: usize,
        act: Act,
    },
    Over(Ending),
    /// Nothing more is to be played, though both sides may stand.
    Ready,
}

impl Fight {
    pub fn new(model: Arc<dyn Model>, spec: QuerySpec, precision: Precision) -> Self {
        let layout = model.layout();
        let mut stages = set_up(layout, spec.scope);
        let (mut first_round, mut intermission) = (usize::MAX, usize::MAX);
        if spec.scope.has_rounds() {
            stages.extend((spec.scope == Scope::Damage).then_some(Stage::Mark));
            stages.push(Stage::Judge);
            stages.extend(matches!(layout.order, Order::Once(_)).then_some(Stage::Do(Act::Order)));
            first_round = stages.len();
            stages.extend(if layout.clock.is_some() { moment(layout) } else { round(layout) });
            intermission = stages.len();
            if layout.run.is_some() {
                stages.extend([Stage::Regroup, Stage::Expiries]);
                stages.extend(spec.keep.counts.then_some(Stage::Do(Act::Leave)));
                stages.extend(layout.has_rest.then_some(Stage::Rests));
                stages.extend([Stage::Survive, Stage::NextFight]);
            }
        } else {
            // An attack in which somebody chooses is solved as a fight is.
            let is_solved = layout.choice_at.is_some() && spec.scope != Scope::Exchange;
            stages.extend(is_solved.then_some(Stage::Do(Act::Attack(0))).into_iter().chain([Stage::Stop]));
        }
        let (turns, upkeeps) = ([true, spec.scope == Scope::Whole], [true; 2]);
        let codec = Arc::new(Codec::new(precision).linking(spec.keep.links).ticking(layout.clock.is_some()));
        let timetable = Timetable::new(layout, [true; 2]);
        Self { model, codec, spec, stages, first_round, intermission, turns, upkeeps, timetable }
    }

    /// The half of the fight that can fell `side`: the other side's turns, and its own upkeep.
    pub(super) fn against(&self, side: usize) -> Fight {
        Fight {
            model: self.model.clone(),
            codec: self.codec.clone(),
            stages: self.stages.clone(),
            turns: [side == 1, side == 0],
            upkeeps: [side == 0, side == 1],
            timetable: Timetable::new(self.layout(), [side == 1, side == 0]),
            ..*self
        }
    }

    #[inline]
    pub fn layout(&self) -> &Layout {
        self.model.layout()
    }

    /// Whether the acts of a round or a moment follow from one order, from who stands, and from what is due.
    pub(super) fn repeats_laps(&self) -> bool {
        let layout = self.layout();
        self.spec.scope.has_rounds()
            && !layout.simultaneous
            && !matches!(layout.order, Order::EachRound(_))
            && layout.choice_at.is_none()
            && layout.spent_at.is_none()
            && layout.summons == [0; 2]
            && layout.slots.iter().all(|it| it.down.is_none())
            // Without a clock, a turn that is passed over is no act, and yet is counted.
            && (layout.clock.is_some() || !self.timetable.counts_turns())
    }

    /// Whether it is one fight between the same combatants, in which nothing follows a fall, and nothing is counted.
    pub(super) fn is_plain(&self) -> bool {
        let layout = self.layout();
        let has_more = layout.enters || layout.has_fall || layout.choice_at.is_some();
        !has_more
            && !self.spec.keep.counts
            && layout.summons == [0; 2]
            && layout.slots.iter().all(|it| it.down.is_none())
    }

    /// The state before the set-up.
    pub(super) fn reset(&self, cells: &mut Vec<Cell>) {
        let layout = self.layout();
        cells.clear();
        cells.reserve(layout.width() + 1);
        cells.extend_from_slice(&layout.cells);
        cells.resize(layout.width(), Cell::ZERO);
        cells[layout.round_at()] = Cell::ONE;
    }

    pub(super) fn begin(&self, cells: &mut [Cell]) -> Next {
        self.seek(self.layout(), 0, Progress::Begun, cells)
    }

    pub(super) fn begin_rounds(&self, cells: &mut [Cell]) -> Next {
        match self.seek(self.layout(), self.first_round, Progress::Begun, cells) {
            // Under timed rules, the state already holds the time that has passed.
            Next::Act { stage, act, .. } => Next::Act { stage, act, opens: true },
            next => next,
        }
    }

    /// Whether what is played here can fell the side. In half of a duel, only one can fall.
    pub(super) fn can_fall(&self, side: usize) -> bool {
        self.upkeeps[side]
    }

    #[inline]
    pub(super) fn is_setting_up(&self, next: Next) -> bool {
        matches!(next, Next::Act { stage, .. } | Next::Choose { stage, .. } if stage < self.first_round)
    }

    /// Whether the stage is neither of the set-up, nor between two fights.
    #[inline]
    pub(super) fn is_in_rounds(&self, stage: usize) -> bool {
        (self.first_round..self.intermission).contains(&stage)
    }

    /// Drops from a state what is not kept.
    #[inline]
    pub(super) fn forget(&self, layout: &Layout, cells: &mut [Cell], next: Next) {
        let is_over = matches!(next, Next::Over(_));
        if is_over || !self.spec.keep.overkill {
            for who in 0..layout.combatants {
                if !layout.is_standing(who, cells) {
                    cells[who] = Cell::FORGOTTEN;
                }
            }
        }
        for &Lapse { cell, when } in &layout.lapses {
            let has_lapsed = match when {
                When::Always => true,
                // Nobody stands before their `hp` is rolled.
                When::Fallen(who) => !layout.is_standing(who, cells) && !self.is_setting_up(next),
                When::Spent(guard) => !cells[guard].is_positive(),
            };
            if has_lapsed {
                cells[cell] = Cell::FORGOTTEN;
            }
        }
        if is_over {
            clock::reset(layout, cells);
            layout.spent_at.into_iter().for_each(|spent| cells[spent] = Cell::ZERO);
        }
    }

    /// For a state at which a single fight was judged.
    pub(super) fn ending(&self, cells: &[Cell]) -> Option<Ending> {
        judge(self.layout(), cells)
    }

    /// The time that passes before an act that `opens`.
    #[inline]
    pub(super) fn duration(&self, cells: &[Cell]) -> Num {
        self.layout().clock.map_or(Num::ONE, |clock| self.codec.decode(cells[clock.elapsed_at]).low)
    }

    /// What a state asks, if it is [`Next::Choose`].
    pub(super) fn choice(&self, cells: &[Cell]) -> Option<Choice> {
        Choice::of(cells[self.layout().choice_at?])
    }

    /// Takes an option, counted from 0.
    pub(super) fn answer(&self, (stage, act): (usize, Act), option: usize, cells: &mut [Cell]) -> Next {
        self.layout().choice_at.into_iter().for_each(|choice| cells[choice] = Cell::index(option + 1));
        Next::Act { stage, act, opens: false }
    }

    /// What follows a step of `act`, which belongs to `stage`.
    #[inline(always)]
    pub(super) fn after(&self, layout: &Layout, stage: usize, act: Act, cells: &mut [Cell]) -> Next {
        if let Some(clock) = layout.clock {
            cells[clock.elapsed_at] = Cell::ZERO;
        }
        if cells[layout.resume_at()].is_positive() {
            return match layout.choice_at.and_then(|choice| Choice::of(cells[choice])) {
                Some(_) => Next::Choose { stage, act },
                None => Next::Act { stage, act, opens: false },
            };
        }
        let progress = match (act, self.stages[stage]) {
            (Act::Turn(who) | Act::Down(who), _) => Progress::TurnTaken(who),
            (Act::Delay(who), Stage::DueTurns) => Progress::TurnOver(who),
            (Act::Expire(_), Stage::Expiries) => Progress::Done,
            (Act::Expire(_) | Act::Fall(_), _) => Progress::Checking,
            _ => Progress::Done,
        };
        if layout.clock.is_some() && !matches!(progress, Progress::TurnTaken(_)) {
            self.timetable.forgive_debts(cells);
        }
        self.seek(layout, stage, progress, cells)
    }

    #[inline(always)]
    fn seek(&self, layout: &Layout, mut stage: usize, mut progress: Progress, cells: &mut [Cell]) -> Next {
        let mut opens = false;
        let act = loop {
            let here = self.stages[stage];
            progress = match progress {
                Progress::Begun => {
                    if stage == self.first_round && layout.clock.is_none() {
                        // Nobody acted in a whole round, so a side fell where nothing judges, as in `initiative`.
                        if std::mem::replace(&mut opens, true) {
                            return Next::Over(judge(layout, cells).unwrap_or(Ending::Draw));
                        }
                        if layout.spent_at.is_some() && !self.has_time_for(Num::ONE, cells) {
                            return Next::Ready;
                        }
                    }
                    match self.begin_stage(layout, here, cells) {
                        Begin::Act(act) => break act,
                        Begin::Go(progress) => progress,
                        Begin::Skip(stages) => {
                            stage += stages + 1;
                            Progress::Begun
                        }
                        Begin::Jump(to) => {
                            if here == Stage::NextMoment {
                                opens = true;
                                if layout.spent_at.is_some() && !self.has_time_for(self.duration(cells), cells) {
                                    return Next::Ready;
                                }
                            }
                            stage = to;
                            Progress::Begun
                        }
                        Begin::Stop => return Next::Ready,
                    }
                }
                Progress::TurnTaken(who) if layout.clock.is_some() => break Act::Delay(who),
                Progress::TurnTaken(who) | Progress::TurnOver(who) => {
                    if self.timetable.counts_turns() && clock::count_turn(&layout.slots[who], cells) {
                        break Act::Expire(who);
                    }
                    Progress::Checking
                }
                Progress::Checking if layout.simultaneous && matches!(here, Stage::Turn(_) | Stage::SummonTurns) => {
                    Progress::Done
                }
                Progress::Checking => {
                    if (layout.has_fall || layout.summons != [0; 2])
                        && let Some(who) = roster::next_to_fall(layout, self.spec.keep.room.fallen_summons, cells)
                    {
                        break Act::Fall(who);
                    }
                    match (judge(layout, cells), here) {
                        (Some(Ending::Draw), Stage::Survive) => return Next::Over(Ending::Lose),
                        (None, _) | (_, Stage::Survive) => Progress::Done,
                        (Some(Ending::Win), _) if layout.run.is_some_and(|run| layout.cleared(cells) + 1 < run.0) => {
                            (stage, opens) = (self.intermission, false);
                            Progress::Begun
                        }
                        (Some(ending), _) => return Next::Over(ending),
                    }
                }
                Progress::Done => {
                    stage += usize::from(!here.repeats());
                    Progress::Begun
                }
            };
        };
        Next::Act { stage, act, opens }
    }

    #[inline(always)]
    fn begin_stage(&self, layout: &Layout, stage: Stage, cells: &mut [Cell]) -> Begin {
        let act = |act: Option<Act>| act.map_or(Begin::Skip(0), Begin::Act);
        match stage {
            Stage::Turn(place) => self.turn(layout, layout.order.at(place, cells), cells),
            Stage::Upkeep(place) => {
                let who = layout.order.at(place, cells);
                act((self.upkeeps[layout.side_of(who)] && layout.is_standing(who, cells)).then_some(Act::Upkeep(who)))
            }
            Stage::Do(act) => Begin::Act(act),
            Stage::Judge | Stage::Survive => Begin::Go(Progress::Checking),
            Stage::NextRound => {
                let round = &mut cells[layout.round_at()];
                *round = Cell::index(layout.round.after(round.as_index() as u32) as usize);
                Begin::Jump(self.first_round)
            }
            rare => self.begin_rare_stage(layout, rare, cells),
        }
    }

    fn begin_rare_stage(&self, layout: &Layout, stage: Stage, cells: &mut [Cell]) -> Begin {
        let act = |act: Option<Act>| act.map_or(Begin::Skip(0), Begin::Act);
        match stage {
            Stage::SetUp(Act::RollHp(who)) if layout.side_of(who) == 0 && layout.cleared(cells) > 0 => {}
            Stage::SetUp(own) => return act(own.actor().filter(|&who| layout.is_present(who, cells)).map(|_| own)),
            Stage::SummonTurns => {
                return roster::next_summon(layout, cells).map_or(Begin::Skip(0), |who| {
                    match self.turn(layout, who, cells) {
                        Begin::Skip(_) => Begin::Go(Progress::Done),
                        begun => begun,
                    }
                });
            }
            Stage::SummonUpkeeps => {
                return roster::next_summon(layout, cells).map_or(Begin::Skip(0), |who| {
                    match layout.is_standing(who, cells) {
                        true => Begin::Act(Act::Upkeep(who)),
                        false => Begin::Go(Progress::Done),
                    }
                });
            }
            Stage::DueTurns => {
                return self
                    .timetable
                    .next_due(layout, cells)
                    .map_or(Begin::Skip(0), |who| self.turn(layout, who, cells));
            }
            Stage::WholeTime(stages) if !clock::is_whole(layout, cells) => return Begin::Skip(stages),
            Stage::Expiries => return act(self.timetable.next_expired(cells).map(Act::Expire)),
            Stage::Rests => return act(roster::next_to_rest(layout, cells).map(Act::Rest)),
            Stage::NextMoment => {
                return if self.timetable.advance(layout, &self.codec, cells) {
                    Begin::Jump(self.first_round)
                } else {
                    Begin::Stop
                };
            }
            Stage::NextFight => return Begin::Jump(0),
            Stage::Stop => return Begin::Stop,
            Stage::Muster => roster::muster(layout, cells),
            Stage::Summon => roster::ready_summons(layout, cells),
            Stage::CountRound => _ = self.timetable.count_round(cells),
            Stage::Regroup => roster::regroup(layout, cells),
            Stage::Mark => {
                cells[layout.baseline_at()] = self.codec.encode(self.hp_of(1, cells).middle());
                cells[layout.healed_at] = Cell::ZERO;
            }
            Stage::Spare | Stage::Unspare => (0..layout.combatants).for_each(|who| {
                cells[layout.spared_at(who)] = Cell::int((stage == Stage::Spare && cells[who].is_positive()).into());
            }),
            _ => {}
        }
        Begin::Skip(0)
    }

    /// A turn that is passed over still ends.
    #[inline(always)]
    fn turn(&self, layout: &Layout, who: usize, cells: &[Cell]) -> Begin {
        match (self.turns[layout.side_of(who)], layout.slots.get(who)) {
            (true, _) if layout.is_standing(who, cells) => Begin::Act(Act::Turn(who)),
            (true, Some(slot)) if slot.has_down(cells) => Begin::Act(Act::Down(who)),
            (_, Some(slot)) if slot.wait.is_some() || !slot.timers[1].is_empty() => Begin::Go(Progress::TurnTaken(who)),
            _ => Begin::Skip(0),
        }
    }

    /// Spends the time, unless that would pass the deadline.
    fn has_time_for(&self, time: Num, cells: &mut [Cell]) -> bool {
        let (Some(at), Some(deadline)) = (self.layout().spent_at, self.spec.deadline) else { return true };
        let spent = self.codec.decode(cells[at]).low + time;
        cells[at] = self.codec.encode(spent.min(deadline));
        spent.compare(deadline).is_le()
    }

    /// One combatant's `hp`, where the fallen have 0. For one with no `hp`, the damage taken, negated.
    pub fn hp(&self, who: usize, cells: &[Cell]) -> Piece {
        let counts = cells[who].is_positive() || self.layout().is_immortal(who);
        self.codec.decode(if counts { cells[who] } else { Cell::ZERO })
    }

    /// A side's `hp`, summed.
    pub fn hp_of(&self, side: usize, cells: &[Cell]) -> Piece {
        let add = |sum: Piece, hp: Piece| Piece { low: sum.low + hp.low, high: sum.high + hp.high };
        self.layout().side(side).map(|who| self.hp(who, cells)).fold(Piece::point(Num::ZERO), add)
    }

    /// Under [`Scope::Damage`]: all the `hp` that the second side lost, and that less its healing.
    pub fn damage_and_net(&self, cells: &[Cell]) -> (Piece, Piece) {
        let layout = self.layout();
        let (baseline, left) = (self.codec.decode(cells[layout.baseline_at()]).low, self.hp_of(1, cells));
        let net = Piece { low: baseline - left.high, high: baseline - left.low };
        let healed = self.codec.decode(cells[layout.healed_at]);
        (Piece { low: net.low + healed.low, high: net.high + healed.high }, net)
    }

    pub fn fallen_of(&self, side: usize, cells: &[Cell]) -> usize {
        let layout = self.layout();
        let vanished = layout.vanished_at.filter(|_| side == 1).map_or(0, |count| cells[count].as_index());
        vanished
            + layout.side(side).filter(|&who| layout.is_present(who, cells) && !layout.is_standing(who, cells)).count()
    }
}

/// What a stage does as it begins.
enum Begin {
    Act(Act),
    Go(Progress),
    /// It is over, and so are so many more.
    Skip(usize),
    Jump(usize),
    Stop,
}

impl Stage {
    /// Whether it goes on until it finds nobody to act.
    #[inline(always)]
    fn repeats(self) -> bool {
        matches!(self, Stage::SummonTurns | Stage::SummonUpkeeps | Stage::DueTurns | Stage::Expiries | Stage::Rests)
    }
}

fn set_up(layout: &Layout, scope: Scope) -> SmallVec<[Stage; 8]> {
    let members = || layout.members(0).chain(layout.members(1));
    let stage = |act: Act| if layout.enters { Stage::SetUp(act) } else { Stage::Do(act) };
    let mut stages = SmallVec::from_iter(layout.enters.then_some(Stage::Do(Act::Enter)));
    stages.extend(layout.rolls_hp.iter().map(|&who| stage(Act::RollHp(who))));
    stages.extend(layout.has_fall.then_some(Stage::Muster));
    if layout.clock.is_some() && (scope.has_rounds() || layout.has_start) {
        stages.extend(members().map(|who| stage(Act::Delay(who))));
    }
    stages.extend(members().filter(|_| layout.has_start).map(|who| stage(Act::Start(who))));
    stages
}

/// The places in the order of acting. Summons have none, as they come after all of these.
fn places(layout: &Layout) -> Vec<usize> {
    let members = layout.members(0).chain(layout.members(1));
    if layout.order == Order::Listed { members.collect() } else { (0..members.count()).collect() }
}

fn upkeeps(layout: &Layout) -> Vec<Stage> {
    let has_summons = layout.summons != [0; 2];
    let own = places(layout).into_iter().map(Stage::Upkeep).chain(has_summons.then_some(Stage::SummonUpkeeps));
    has_summons.then_some(Stage::Summon).into_iter().chain(own).filter(|_| layout.has_upkeep).collect()
}

fn round(layout: &Layout) -> Vec<Stage> {
    let has_summons = layout.summons != [0; 2];
    let mut stages = Vec::from_iter(has_summons.then_some(Stage::Summon));
    stages.extend(layout.simultaneous.then_some(Stage::Spare));
    stages.extend(matches!(layout.order, Order::EachRound(_)).then_some(Stage::Do(Act::Order)));
    stages.extend(places(layout).into_iter().map(Stage::Turn).chain(has_summons.then_some(Stage::SummonTurns)));
    stages.extend([Stage::Unspare, Stage::Judge].into_iter().filter(|_| layout.simultaneous));
    stages.extend(upkeeps(layout));
    stages.extend(layout.has_round_end.then_some(Stage::Do(Act::RoundEnd)));
    stages.extend((layout.has_upkeep || layout.has_round_end).then_some(Stage::Judge));
    if layout.slots.iter().any(|slot| !slot.timers[0].is_empty()) {
        stages.extend([Stage::CountRound, Stage::Expiries]);
    }
    stages.push(Stage::NextRound);
    stages
}

fn moment(layout: &Layout) -> Vec<Stage> {
    let (mut stages, upkeeps) = (vec![Stage::Expiries, Stage::DueTurns], upkeeps(layout));
    if layout.has_upkeep {
        stages.push(Stage::WholeTime(upkeeps.len() + 2));
        stages.extend(upkeeps.into_iter().chain([Stage::Judge, Stage::DueTurns]));
    }
    stages.push(Stage::NextMoment);
    stages
}

#[inline(always)]
fn judge(layout: &Layout, cells: &[Cell]) -> Option<Ending> {
    let stands = |side| layout.side(side).any(|who| layout.is_standing(who, cells));
    match (stands(0), stands(1)) {
        (true, true) => None,
        (true, false) => Some(Ending::Win),
        (false, true) => Some(Ending::Lose),
        (false, false) => Some(Ending::Draw),
    }
}

pub(super) fn too_many_rounds() -> Fault {
    Fault::new(format!(
        "this fight can last more than {} rounds, which is the limit",
        number::count(limits::ROUNDS.into())
    ))
    .hint("ask about a fixed number of rounds with `within`, as in `win? a vs b within 20` or `ko? a vs b within 20`")
}

pub(super) fn no_time_passes() -> Fault {
    Fault::new(format!(
        "this fight can take more than {} steps with no time passing",
        number::count(limits::ROUNDS.into())
    ))
    .hint("a turn that keeps setting `wait` to 0 or less gives another turn at once; limit it, or give it a chance")
}

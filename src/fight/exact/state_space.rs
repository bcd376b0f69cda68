//! A fight's states and transitions, found as they are needed.
//!
//! A *lane* holds the states of one line that wait for the same act; a state with no line is a lane by itself.
//! A *segment* is a stretch of a lane whose states all move alike, so its transitions are found and stored once.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use hashbrown::HashTable;
use num_integer::Integer;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::axis::{Axes, EVERYWHERE, Line, Stride};
use super::factored::{Factored, factor};
use super::transition_cache::{Found, TransitionCache};
use crate::dist::Dist;
use crate::fault::{Cause, Fault, Result};
use crate::fight::layout::Layout;
use crate::fight::model::{Act, Choice};
use crate::fight::schedule::{Ending, Fight, Finish, Next};
use crate::markov::{Cell, Kernel, Stretch, Totals, Transitions};
use crate::meter::{Held, Meter, STATE};
use crate::num::Num;
use crate::signal::Needs;

pub(super) struct StateSpace {
    pub fight: Arc<Fight>,
    pub cache: TransitionCache,
    /// A copy, which is quicker to reach.
    layout: Layout,
    axes: Option<Axes>,
    /// Lines are no longer given up for being sparse.
    pub is_settled: bool,
    /// By axis, the positions that states have been laid on.
    located: Vec<Option<Range<i64>>>,
    /// An axis along which a step has gone further than a window could span.
    leaping: Option<usize>,
    width: usize,
    /// Lane by lane, with the axis at its base.
    cells: Vec<Cell>,
    lanes: Vec<Lane>,
    /// Lanes with their hashes, which spare a look at the cells of any but the right one.
    index: HashTable<(u32, u32)>,
    jumps: Vec<Jump>,
    spreads: Vec<Spread>,
    kernels: Vec<Kernel>,
    /// The tables that count something.
    rewarding: Vec<Arc<Transitions>>,
    factored: FxHashMap<TableOnLine, Option<Arc<Factored<u32>>>>,
    other_bytes: usize,
    held: Held,
}

struct Lane {
    next: Next,
    axis: Option<u32>,
    /// In order of position.
    segments: SmallVec<[Segment; 1]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct State {
    pub lane: u32,
    pub position: i64,
}

#[derive(Clone)]
pub(super) struct Segment {
    pub span: Range<i64>,
    jumps: Range<u32>,
    spreads: Range<u32>,
    /// The table, if these transitions would serve any position that has it.
    shared: Option<u32>,
    /// Its place in `rewarding`, counted from 1; or 0.
    rewards: u32,
}

/// A transition that moves every position by the same shift.
#[derive(Clone, Copy)]
pub(super) struct Jump {
    pub lane: u32,
    pub shift: i32,
    pub chance: f64,
}

/// Transitions to one lane, by each shift of a kernel.
#[derive(Clone, Copy)]
pub(super) struct Spread {
    pub lane: u32,
    kernel: u32,
    /// Where all that lands below the line's floor goes.
    pub fallen: Option<State>,
}

type Cells = SmallVec<[Cell; 32]>;
/// A table's number, and a line's axis and base.
type TableOnLine = (u32, usize, Cell);
/// A step of the schedule.
type Step = (usize, Act);

impl StateSpace {
    pub fn new(fight: Arc<Fight>, strides: [Stride; 2], meter: &Meter) -> Self {
        let (layout, cache) = (fight.layout().clone(), TransitionCache::new(fight.clone()));
        let (cells, lanes, index, jumps, spreads, kernels, factored, other_bytes, held) = Default::default();
        Self {
            axes: cache.keeps_tables(meter).then(|| Axes::new(&fight, strides)),
            is_settled: false,
            located: vec![None; layout.combatants],
            leaping: None,
            width: layout.width(),
            fight,
            cache,
            layout,
            cells,
            lanes,
            index,
            jumps,
            spreads,
            kernels,
            rewarding: Vec::new(),
            factored,
            other_bytes,
            held,
        }
    }

    pub fn why_no_lines(&self, meter: &Meter) -> Option<&'static str> {
        match &self.axes {
            _ if !meter.shortcuts() => None,
            None => Some("these rules are followed state by state"),
            Some(axes) => axes.strides.contains(&Stride::Sparse).then_some("the values of `hp` lie far apart"),
        }
    }

    pub fn lanes(&self) -> usize {
        self.lanes.len()
    }

    #[inline]
    pub fn next(&self, lane: u32) -> Next {
        self.lanes[lane as usize].next
    }

    #[inline]
    pub fn opens_round(&self, lane: u32) -> bool {
        matches!(self.next(lane), Next::Act { opens: true, .. })
    }

    pub fn ending(&self, lane: u32) -> Option<Ending> {
        if let Next::Over(ending) = self.next(lane) { Some(ending) } else { None }
    }

    /// Whether nothing more is played there, though the fight may not be over.
    #[inline]
    pub fn is_final(&self, lane: u32) -> bool {
        matches!(self.next(lane), Next::Over(_) | Next::Ready)
    }

    pub fn finish(&self, lane: u32) -> Option<Finish> {
        self.is_final(lane).then(|| self.ending(lane).map_or(Finish::CutShort, Finish::Over))
    }

    /// Where a fight begins: this one, or one whose cells mean the same.
    pub fn start(&mut self, fight: &Fight) -> State {
        let mut cells = Vec::new();
        fight.reset(&mut cells);
        let next = fight.begin(&mut cells);
        self.state(&mut cells, next)
    }

    /// The time that passes as its states are entered.
    #[inline]
    pub fn duration(&self, lane: u32) -> Num {
        if self.opens_round(lane) { self.fight.duration(self.base_cells(lane)) } else { Num::ZERO }
    }

    /// Adds what is counted in so many visits to the states of a lane.
    #[inline]
    pub fn count(&self, lane: u32, visits: Stretch, totals: &mut Totals) {
        for segment in self.segments_in(lane, visits.span()).take_while(|_| !self.rewarding.is_empty()) {
            if let Some(table) = segment.rewards.checked_sub(1).map(|place| &self.rewarding[place as usize]) {
                totals.add(&table.rewards, visits.within(segment.span.clone()).total());
            }
        }
    }

    pub fn choice(&self, lane: u32) -> Option<Choice> {
        matches!(self.next(lane), Next::Choose { .. }).then(|| self.fight.choice(self.base_cells(lane)))?
    }

    /// Leaves a lane of choices with only its first so many options.
    pub fn keep_options(&mut self, lane: u32, count: usize) {
        for Segment { jumps, .. } in &mut self.lanes[lane as usize].segments {
            jumps.end = jumps.start + count as u32;
        }
    }

    /// Leaves each stretch of a lane of choices with only the transition of one option.
    pub fn decide(&mut self, lane: u32, decisions: impl Iterator<Item = (Range<i64>, usize)>) {
        let segments = &mut self.lanes[lane as usize].segments;
        let Some(all) = segments.first().cloned() else { return };
        let only = |option: usize| all.jumps.start + option as u32..all.jumps.start + option as u32 + 1;
        *segments = decisions.map(|(span, option)| Segment { span, jumps: only(option), ..all.clone() }).collect();
    }

    #[inline]
    pub fn line(&self, lane: u32) -> Option<Line> {
        let axis = self.lanes[lane as usize].axis? as usize;
        Some(self.axes.as_ref()?.line(axis, self.base_cells(lane)[axis], &self.layout))
    }

    #[inline]
    pub fn floor(&self, lane: u32) -> i64 {
        if self.layout.immortal.is_empty() { 0 } else { self.line(lane).map_or(0, |line| line.floor) }
    }

    /// Those of position 0.
    #[inline]
    pub fn base_cells(&self, lane: u32) -> &[Cell] {
        &self.cells[lane as usize * self.width..][..self.width]
    }

    #[inline]
    pub fn cells(&self, State { lane, position }: State) -> Cells {
        let mut cells = Cells::from_slice(self.base_cells(lane));
        if let Some(line) = self.line(lane) {
            cells[line.axis] = line.at(position, &self.fight.codec);
        }
        cells
    }

    #[inline]
    pub fn segments(&self, lane: u32) -> &[Segment] {
        &self.lanes[lane as usize].segments
    }

    /// Those that hold any of these positions.
    #[inline]
    pub fn segments_in(&self, lane: u32, span: Range<i64>) -> impl Iterator<Item = &Segment> {
        let segments = self.segments(lane);
        let first = segments.partition_point(|segment| segment.span.end <= span.start);
        segments[first..].iter().take_while(move |segment| segment.span.start < span.end)
    }

    #[inline]
    pub fn jumps(&self, segment: &Segment) -> &[Jump] {
        &self.jumps[segment.jumps.start as usize..segment.jumps.end as usize]
    }

    #[inline]
    pub fn spreads(&self, segment: &Segment) -> impl Iterator<Item = (&Spread, &Kernel)> {
        let spreads = &self.spreads[segment.spreads.start as usize..segment.spreads.end as usize];
        spreads.iter().map(|spread| (spread, &self.kernels[spread.kernel as usize]))
    }

    /// How many transitions leave each state of the segment.
    pub fn degree(&self, segment: &Segment) -> u64 {
        (segment.jumps.len() + self.spreads(segment).map(|(_, kernel)| kernel.taps.len()).sum::<usize>()) as u64
    }

    /// The lanes that this one leads to, with repeats.
    pub fn targets(&self, lane: u32) -> impl Iterator<Item = u32> {
        self.segments(lane).iter().flat_map(|segment| {
            let spread = |(it, _): (&Spread, _)| [Some(it.lane), it.fallen.map(|fallen| fallen.lane)];
            self.jumps(segment).iter().map(|jump| jump.lane).chain(self.spreads(segment).flat_map(spread).flatten())
        })
    }

    /// One state's transitions, if they have been found.
    pub fn successors(&self, State { lane, position }: State) -> impl Iterator<Item = (State, f64)> {
        self.segments_in(lane, position..position + 1).flat_map(move |segment| {
            let to = move |lane: u32, shift: i64| State { lane, position: position + shift };
            let jumps = self.jumps(segment).iter().map(move |jump| (to(jump.lane, jump.shift.into()), jump.chance));
            jumps.chain(self.spreads(segment).flat_map(move |(spread, kernel)| {
                kernel.taps.iter().map(move |&(shift, chance)| {
                    (spread.fallen.filter(|_| position + shift < 0).unwrap_or(to(spread.lane, shift)), chance)
                })
            }))
        })
    }

    /// The state that these cells are, once what cannot matter has been dropped from them.
    pub fn state(&mut self, cells: &mut [Cell], next: Next) -> State {
        self.fight.forget(&self.layout, cells, next);
        self.locate(cells, next)
    }

    /// The same, if it has been come upon.
    pub fn find(&self, cells: &mut [Cell], next: Next) -> Option<State> {
        self.fight.forget(&self.layout, cells, next);
        let position = self.lay_on_line(cells, next).map_or(0, |place| place.1);
        Some(State { lane: self.lane_of(lane_hash(cells, next), cells, next)?, position })
    }

    #[inline]
    fn lay_on_line(&self, cells: &mut [Cell], next: Next) -> Option<(Line, i64)> {
        let place = self.axes.as_ref()?.place(cells, next, &self.fight, &self.layout)?;
        cells[place.0.axis] = place.0.base;
        Some(place)
    }

    #[inline]
    fn lane_of(&self, hash: u32, cells: &[Cell], next: Next) -> Option<u32> {
        let is_it =
            |&(lane, its): &(u32, u32)| its == hash && (self.base_cells(lane), self.next(lane)) == (cells, next);
        self.index.find(widened(hash), is_it).map(|(lane, _)| *lane)
    }

    #[inline]
    fn locate(&mut self, cells: &mut [Cell], next: Next) -> State {
        const LONGEST_LEAP: i64 = 1 << 24;
        let place = self.lay_on_line(cells, next);
        if let Some((Line { axis, .. }, position)) = place {
            let known = self.located[axis].get_or_insert(position..position);
            if !(known.start - LONGEST_LEAP..known.end + LONGEST_LEAP).contains(&position) {
                self.leaping = Some(axis);
            }
            *known = known.start.min(position)..known.end.max(position);
        }
        let (code, position) = (lane_hash(cells, next), place.map_or(0, |place| place.1));
        if let Some(lane) = self.lane_of(code, cells, next) {
            return State { lane, position };
        }
        let lane = self.lanes.len() as u32;
        self.index.insert_unique(widened(code), (lane, code), |&(_, code)| widened(code));
        self.cells.extend_from_slice(cells);
        self.lanes.push(Lane { next, axis: place.map(|(line, _)| line.axis as u32), segments: SmallVec::new() });
        State { lane, position }
    }

    /// Finds the transitions of a state that can be reached, unless that is done. Gives the end of its segment.
    #[inline]
    pub fn expand(&mut self, state: State, meter: &Meter) -> Result<i64> {
        let Lane { next, segments, .. } = &self.lanes[state.lane as usize];
        let at = segments.partition_point(|segment| segment.span.end <= state.position);
        match (segments.get(at), *next) {
            (Some(segment), _) if segment.span.start <= state.position => Ok(segment.span.end),
            (_, Next::Act { stage, act, .. }) => self.add_segment(state, at, (stage, act), meter),
            (_, Next::Choose { stage, act }) => self.add_options(state.lane, (stage, act), meter),
            _ => Ok(i64::MAX),
        }
    }

    /// Until it is decided, a lane of choices leads to each option for certain.
    fn add_options(&mut self, lane: u32, step: Step, meter: &Meter) -> Result<i64> {
        let (mut cells, first_jump) = (self.cells(State { lane, position: 0 }), self.jumps.len());
        for option in 0..self.fight.choice(&cells).map_or(0, |choice| choice.options) {
            meter.spend(STATE + self.width as u64)?;
            let next = self.fight.answer(step, option, &mut cells);
            let State { lane, position } = self.locate(&mut cells.clone(), next);
            self.jumps.push(Jump { lane, shift: position as i32, chance: 1.0 });
        }
        let segment = self.segment_from(EVERYWHERE, first_jump, self.spreads.len());
        self.lanes[lane as usize].segments.push(segment);
        self.check_size(meter).map(|()| EVERYWHERE.end)
    }

    fn add_segment(&mut self, state: State, at: usize, step: Step, meter: &Meter) -> Result<i64> {
        let (cells, line, position) = (self.cells(state), self.line(state.lane), state.position);
        let lanes = self.lanes();
        let found = self.cache.get(step.1, &cells, line.as_ref().map(|line| (line, position)), meter)?;
        let shared = match line {
            Some(line) => self.shared_segment(state, at, &line, &found, step, meter)?,
            None => None,
        };
        let mut segment = match shared {
            Some(segment) => segment,
            None => self.lone_segment(&cells, position, &found.table, step, meter)?,
        };
        if !found.table.rewards.is_empty() {
            if self.rewarding.last().is_none_or(|last| !Arc::ptr_eq(last, &found.table)) {
                self.rewarding.push(found.table.clone());
            }
            segment.rewards = self.rewarding.len() as u32;
        }

        let segments = &mut self.lanes[state.lane as usize].segments;
        let (below, above) = (at.checked_sub(1).map(|below| &segments[below]), segments.get(at));
        let Segment { span, shared, .. } = &mut segment;
        *span = span.start.max(below.map_or(i64::MIN, |it| it.span.end))
            ..span.end.min(above.map_or(i64::MAX, |it| it.span.start));
        let is_alike = |other: &&Segment| shared.is_some() && other.shared == *shared;
        let start = below.filter(is_alike).map(|it| it.span.clone()).filter(|it| it.end == span.start);
        let end = above.filter(is_alike).map(|it| it.span.clone()).filter(|it| it.start == span.end);
        let first = at - usize::from(start.is_some());
        segments.drain(first..at + usize::from(end.is_some()));
        *span = start.map_or(span.start, |it| it.start)..end.map_or(span.end, |it| it.end);
        let end = span.end;
        segments.insert(first, segment);
        self.other_bytes += if segments.len() > 1 { 2 * size_of::<Segment>() } else { 0 };
        // Most of what a new lane costs is the fresh memory that it fills.
        meter.spend(STATE + (self.lanes() - lanes) as u64 * (4 * STATE + 8 * self.width as u64))?;
        self.check_size(meter).map(|()| end)
    }

    /// Transitions for all the positions that share the state's table, if it moves them alike.
    fn shared_segment(
        &mut self,
        state: State,
        at: usize,
        line: &Line,
        found: &Found,
        step: Step,
        meter: &Meter,
    ) -> Result<Option<Segment>> {
        let Some(number) = found.number else { return Ok(None) };
        let Some(factored) = self.factored(number, &found.table, line, meter)? else { return Ok(None) };
        let mut span = found.span.clone();
        // Unless all who fall are alike, positions from which one can fall need transitions of their own.
        let falls_alike = !self.fight.spec.keep.overkill && !self.layout.simultaneous;
        if !falls_alike {
            let kernels = factored.parts.iter().flat_map(|part| &part.kernels);
            let lowest = kernels.map(|&(_, kernel)| self.kernels[kernel as usize].lowest()).min();
            span.start = span.start.max(line.floor - lowest.unwrap_or(0));
        }
        if !span.contains(&state.position) {
            return Ok(None);
        }
        let neighbours = self.segments(state.lane).iter().skip(at.saturating_sub(1));
        if let Some(alike) = neighbours.take(2).find(|segment| segment.shared == Some(number)) {
            return Ok(Some(Segment { span, ..alike.clone() }));
        }

        let (fight, cells) = (self.fight.clone(), self.cells(state));
        let (first_jump, first_spread, mut keeps_axis) = (self.jumps.len(), self.spreads.len(), true);
        let mut land = |space: &mut Self, cells: &[Cell], base: Cell, position: i64| -> Result<u32> {
            let (mut cells, line) = (Cells::from_slice(cells), Line { base, ..*line });
            cells[line.axis] = line.at(position.max(line.floor), &fight.codec);
            // A state that nothing reaches must not be looked into.
            let landed =
                space.land(&mut cells, step, (position >= line.floor).then_some(Some((&line, position))), meter)?;
            keeps_axis &= space.line(landed.lane) == Some(line);
            Ok(landed.lane)
        };
        fight.codec.scatter(&factored.level, &cells, meter, &mut |cells, chance| {
            let lane = land(self, cells, line.base, state.position)?;
            self.jumps.push(Jump { lane, shift: 0, chance });
            Ok(())
        })?;
        let mut is_certain = true;
        for part in &factored.parts {
            let mut ways = SmallVec::<[(Cells, f64); 1]>::new();
            fight.codec.scatter(&part.others, &cells, meter, &mut |cells, chance| {
                ways.push((Cells::from_slice(cells), chance));
                Ok(())
            })?;
            is_certain &= ways.len() == 1;
            let Some((cells, _)) = ways.first_mut().filter(|_| is_certain) else { break };
            let mut fallen = None;
            for &(base, kernel) in &part.kernels {
                let (lowest, highest) =
                    (self.kernels[kernel as usize].lowest(), self.kernels[kernel as usize].highest());
                let lane = land(self, cells, base, state.position + highest)?;
                if fallen.is_none() && falls_alike && line.floor == 0 && lowest < 0 {
                    let mut cells = cells.clone();
                    cells[line.axis] = Cell::ZERO;
                    fallen = Some(self.land(&mut cells, step, None, meter)?);
                }
                self.spreads.push(Spread { lane, kernel, fallen });
            }
        }
        if !keeps_axis || !is_certain {
            self.jumps.truncate(first_jump);
            self.spreads.truncate(first_spread);
            return Ok(None);
        }
        Ok(Some(Segment { shared: Some(number), ..self.segment_from(span, first_jump, first_spread) }))
    }

    /// The transitions of one state.
    fn lone_segment(
        &mut self,
        cells: &[Cell],
        position: i64,
        table: &Transitions,
        step: Step,
        meter: &Meter,
    ) -> Result<Segment> {
        let (fight, first_jump, first_spread) = (self.fight.clone(), self.jumps.len(), self.spreads.len());
        let mut scratch = Cells::from_slice(cells);
        fight.codec.scatter(table, cells, meter, &mut |cells, chance| {
            scratch.copy_from_slice(cells);
            let State { lane, position: to } = self.land(&mut scratch, step, Some(None), meter)?;
            match (i32::try_from(to - position), self.jumps[first_jump..].last_mut()) {
                (Ok(shift), Some(last)) if (last.lane, last.shift) == (lane, shift) => last.chance += chance,
                (Ok(shift), _) => self.jumps.push(Jump { lane, shift, chance }),
                (Err(_), _) => {
                    let kernel = self.keep_kernel(vec![(to - position, chance)]);
                    self.spreads.push(Spread { lane, kernel, fallen: None });
                }
            }
            self.check_size(meter)
        })?;
        Ok(self.segment_from(position..position + 1, first_jump, first_spread))
    }

    fn segment_from(&self, span: Range<i64>, jump: usize, spread: usize) -> Segment {
        let (jumps, spreads) = (jump as u32..self.jumps.len() as u32, spread as u32..self.spreads.len() as u32);
        Segment { span, jumps, spreads, shared: None, rewards: 0 }
    }

    /// The state that follows a step which left these cells. With `reached`, which gives its line if
    /// the whole of one is meant, upkeeps that do nothing there, and other formalities, are passed over.
    #[inline]
    fn land(
        &mut self,
        cells: &mut [Cell],
        (mut stage, mut act): Step,
        reached: Option<Option<(&Line, i64)>>,
        meter: &Meter,
    ) -> Result<State> {
        meter.spend(STATE / 2 + self.width as u64)?;
        loop {
            let next = self.fight.after(&self.layout, stage, act, cells);
            self.fight.forget(&self.layout, cells, next);
            let (Next::Act { stage: later, act: chore, opens: false }, Some(line)) = (next, reached) else {
                return Ok(self.locate(cells, next));
            };
            let may_be_slight = matches!(chore, Act::Upkeep(_) | Act::Delay(_) | Act::Expire(_));
            let table = if may_be_slight { self.cache.formality(chore, cells, line, meter)? } else { None };
            let Some(table) = table else { return Ok(self.locate(cells, next)) };
            table.row(0).edits.iter().for_each(|edit| edit.apply(cells, &self.fight.codec));
            (stage, act) = (later, chore);
        }
    }

    fn factored(
        &mut self,
        number: u32,
        table: &Transitions,
        line: &Line,
        meter: &Meter,
    ) -> Result<Option<Arc<Factored<u32>>>> {
        if let Some(known) = self.factored.get(&(number, line.axis, line.base)) {
            return Ok(known.clone());
        }
        let codec = self.fight.codec.clone();
        let factored = factor(table, line, &codec, meter, |taps| {
            self.review_stride(&taps, line)?;
            Ok(self.keep_kernel(taps))
        })?;
        self.other_bytes += table.bytes() as usize;
        Ok(self.factored.entry((number, line.axis, line.base)).or_insert(factored.map(Arc::new)).clone())
    }

    /// The first roll to move an `hp` shows by what strides it moves.
    fn review_stride(&mut self, taps: &Dist<i64>, line: &Line) -> Result<()> {
        let side = self.layout.side_of(line.axis);
        let Some(axes) = self.axes.as_mut().filter(|_| !self.is_settled) else { return Ok(()) };
        if axes.strides[side] == Stride::Unknown && !line.base.is_smear() {
            let stride = taps.iter().fold(0, |stride, tap| tap.0.gcd(&stride));
            if stride > 1 {
                return Err(Fault::needing(Needs::Stride { side, stride: Some(stride) }));
            }
            axes.strides[side] = Stride::Of(1);
        }
        let (low, high) = taps.iter().fold((0, 0), |(low, high), tap| (tap.0.min(low), tap.0.max(high)));
        self.check_density(line.axis, (high - low) as u64 / 16, taps.len() as u64)
    }

    /// Gives up the lines along a side, and so starts again, if they hold few `states` for their `length`.
    pub fn check_density(&self, axis: usize, length: u64, states: u64) -> Result<()> {
        match self.is_settled || length <= 32 * states + (1 << 14) {
            true => Ok(()),
            false => Err(Fault::needing(Needs::Stride { side: self.layout.side_of(axis), stride: None })),
        }
    }

    fn keep_kernel(&mut self, taps: Dist<i64>) -> u32 {
        self.other_bytes += size_of::<Kernel>() + 48 * taps.len();
        self.kernels.push(Kernel::new(taps));
        self.kernels.len() as u32 - 1
    }

    #[inline]
    fn check_size(&mut self, meter: &Meter) -> Result<()> {
        if let Some(axis) = self.leaping {
            self.check_density(axis, u64::MAX, 0)?;
            return meter.room_for(u64::MAX);
        }
        // Exploring and solving take a few more words for each lane.
        let lanes = size_of_val(&*self.cells) + self.lanes.len() * (size_of::<Lane>() + 96);
        let bytes = lanes + size_of_val(&*self.jumps) + size_of_val(&*self.spreads) + self.other_bytes;
        let has_numbers = self.jumps.len().max(self.spreads.len()).max(self.lanes.len()) < i32::MAX as usize;
        self.held.resize(if has_numbers { bytes as u64 } else { u64::MAX }, meter)
    }

    /// Healing with no cap is the usual way for a small fight to grow too big.
    pub fn blame_healing(&self, fault: Fault, most_hp: impl FnOnce() -> f64) -> Fault {
        let at_first = self.layout.cells[..self.layout.combatants].iter();
        let at_first = at_first.map(|&hp| self.fight.codec.decode(hp).high.to_f64()).fold(1.0, f64::max);
        if fault.cause != Cause::TooBig || !self.cache.heals || most_hp() < 4.0 * at_first {
            return fault;
        }
        Fault::too_big(
            "this fight is too big to solve: `hp` keeps growing",
            "capping healing with `min(self.max_hp, ...)`, or asking about some rounds with `within`, would make it exact",
        )
    }
}

#[inline]
fn lane_hash(cells: &[Cell], next: Next) -> u32 {
    FxBuildHasher.hash_one((cells, if let Next::Act { stage, .. } = next { stage } else { usize::MAX })) as u32
}

/// The index reads both ends of a hash.
fn widened(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

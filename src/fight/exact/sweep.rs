//! One Gauss-Seidel sweep over a *block*: lanes that lead to each other with nobody healed.
//!
//! It goes down the positions. At each, the loop that leaves the position unchanged is solved outright.
//! Whatever a step sends back up, or to an earlier block, waits for the next sweep.

use std::ops::Range;

use super::band::{Band, Near, Rows, WIDEST};
use super::distribution::Distribution;
use super::reach::Reach;
use super::state_space::StateSpace;
use crate::dist::{TINY, widely};
use crate::fault::Result;
use crate::markov::{Factors, Stretch, Taps, Window, is_near, lift};
use crate::meter::Meter;

/// A loop is drained once no state has more than this share of its visits still waiting. The relative
/// error of every chance is then at most this, times the mean number of sweeps that it stays for.
const SETTLED: f64 = 1e-12;
/// A larger block would take too long to factor.
const MOST_LANES: usize = 512;

/// Each lane's place in the order of solving.
pub(super) struct Places(Vec<u32>);

/// The chance on its way through one component.
pub(super) struct Flow {
    /// What has arrived in each state, and not yet moved on.
    pub waiting: Distribution,
    /// What has, by the lane's place in the component.
    pub visits: Vec<Window>,
    /// What the chance is multiplied by as each round opens.
    pub growth: f64,
    pub rows: Rows,
}

pub(super) struct Block<'a> {
    lanes: &'a [u32],
    places: Range<usize>,
    component: Range<usize>,
    /// The positions that its lanes reach.
    span: Range<i64>,
    /// From the top down.
    bands: Vec<Band>,
    /// How far below the span a near move can land.
    margin: i64,
    /// No other move within the block goes down by less than this, so that many positions can make theirs together.
    batch: i64,
    pub has_loops: bool,
}

impl Places {
    pub fn new(order: &[u32]) -> Self {
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&lane, place)| places[lane as usize] = place);
        Self(places)
    }

    #[inline]
    pub fn of(&self, lane: u32) -> usize {
        self.0[lane as usize] as usize
    }
}

impl Flow {
    pub fn growth_in(&self, lane: u32, space: &StateSpace) -> f64 {
        if space.opens_round(lane) { self.growth } else { 1.0 }
    }
}

impl<'a> Block<'a> {
    /// `None` if the block is too large, or if chance may never leave some position of it.
    pub fn new(
        lanes: &'a [u32],
        component: Range<usize>,
        places: &Places,
        space: &StateSpace,
        reach: &Reach,
        growth: f64,
        meter: &Meter,
    ) -> Result<Option<Self>> {
        let spans = lanes.iter().filter_map(|&lane| Some(reach.seen(lane)?.span()));
        let span = spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0);
        let (count, first) = (lanes.len(), places.of(lanes[0]));
        let states: usize = lanes.iter().filter_map(|&lane| reach.seen(lane)).map(|seen| 64 * seen.size()).sum();
        if count > MOST_LANES || count as i64 * (span.end - span.start) > 16 * states as i64 {
            return Ok(None);
        }
        let segments = lanes.iter().flat_map(|&lane| space.segments_in(lane, span.clone()));
        let mut cuts: Vec<i64> =
            segments.flat_map(|it| [it.span.start, it.span.end]).filter(|cut| span.contains(cut)).collect();
        cuts.extend([span.start, span.end]);
        cuts.sort_unstable();
        cuts.dedup();

        let (bands, own) = (Vec::new(), first..first + count);
        let mut block =
            Self { lanes, places: own, component, span, bands, margin: 0, batch: i64::MAX / 4, has_loops: false };
        let (mut chances, mut exits) = (vec![0.0; count * count], vec![0.0; count]);
        for cut in cuts.windows(2).rev() {
            meter.spend((count * count + 64 * count) as u64)?;
            chances.fill(0.0);
            let rows = chances.chunks_mut(count).zip(&mut exits).enumerate();
            let near = rows.flat_map(|(from, row)| block.read_row(from, cut[0], row, places, space, growth)).collect();
            let Some(level) = Factors::new(&mut chances, &mut exits) else { return Ok(None) };
            block.has_loops |= level.has_loops;
            block.bands.push(Band::new(cut[0]..cut[1], level, near));
        }
        Ok(Some(block))
    }

    /// Sorts the moves of one lane at one position: into the row of those that stay there, and the near ones that it gives.
    fn read_row(
        &mut self,
        from: usize,
        position: i64,
        (row, exit): (&mut [f64], &mut f64),
        places: &Places,
        space: &StateSpace,
        growth: f64,
    ) -> Vec<Near> {
        let (lane, mut near) = (self.lanes[from], Vec::<Near>::new());
        let growth = if space.opens_round(lane) { growth } else { 1.0 };
        let Some(segment) = space.segments_in(lane, position..position + 1).next() else {
            *exit = 1.0;
            return near;
        };
        *exit = 0.0;
        let mut file = |to: usize, shift: i64, chance: f64, exit: &mut f64| {
            if shift == 0 && is_near(shift, chance) {
                row[to] += growth * chance;
                *exit -= (growth - 1.0) * chance;
                return;
            }
            *exit += chance;
            if is_near(shift, chance) {
                let tap = ((-shift) as usize, growth * chance);
                match near.last_mut().filter(|near| near.to == to) {
                    Some(near) => near.taps.push(tap),
                    None => near.push(Near { from, to, taps: vec![tap] }),
                }
                self.margin = self.margin.max(-shift);
            } else if shift < 0 && !is_near(shift, 1.0) {
                self.batch = self.batch.min(-shift);
            }
        };
        let own = self.places.clone();
        let place =
            |lane: u32| Some(places.of(lane)).filter(|place| own.contains(place)).map(|place| place - own.start);
        for jump in space.jumps(segment) {
            match place(jump.lane) {
                Some(to) => file(to, jump.shift.into(), jump.chance, exit),
                None => *exit += jump.chance,
            }
        }
        for (spread, kernel) in space.spreads(segment) {
            match place(spread.lane) {
                Some(to) => kernel.taps.iter().for_each(|&(shift, chance)| file(to, shift, chance, exit)),
                None => *exit += kernel.total(),
            }
        }
        near
    }

    /// Past the highest position at which enough is waiting to matter.
    pub fn unsettled(&self, flow: &Flow) -> Option<i64> {
        let visits = &flow.visits[self.places.start - self.component.start..];
        let top = |(&lane, visits): (&u32, &Window)| unsettled(flow.waiting.of_lane(lane).above(0.0), visits.all());
        self.lanes.iter().zip(visits).filter_map(top).max()
    }

    pub fn sweep(&self, flow: &mut Flow, places: &Places, space: &StateSpace, meter: &Meter) -> Result<()> {
        let Some(top) = self.unsettled(flow) else { return Ok(()) };
        // A band may go a little further than its moves do, either way.
        let (origin, mut end) =
            (self.span.start - self.margin - WIDEST as i64, top.clamp(self.span.start, self.span.end));
        let columns = |span: Range<i64>| (span.start - origin) as usize..(span.end - origin) as usize;
        let Flow { waiting, visits, rows, growth } = flow;
        rows.length = (end - origin) as usize + WIDEST;
        rows.chances.clear();
        rows.chances.resize(rows.length * self.lanes.len(), 0.0);
        while end > self.span.start {
            let batch = (end - self.batch).max(self.span.start)..end;
            for (row, &lane) in rows.chances.chunks_mut(rows.length).zip(self.lanes) {
                waiting.change(lane, |window| {
                    let (first, waiting) = window.within_mut(batch.clone());
                    let row = row.get_mut((first - origin) as usize..).unwrap_or_default();
                    widely(
                        #[inline(always)]
                        || row.iter_mut().zip(waiting).for_each(|(sum, waiting)| *sum += std::mem::take(waiting)),
                    );
                });
            }
            for band in &self.bands {
                let span = band.span.start.max(batch.start)..band.span.end.min(batch.end);
                if !span.is_empty() {
                    meter.spend(band.cost * (span.end - span.start) as u64)?;
                    band.descend(rows, columns(span));
                }
            }
            let own = &mut visits[self.places.start - self.component.start..];
            for ((row, &lane), visits) in rows.chances.chunks_mut(rows.length).zip(self.lanes).zip(own) {
                let found = &mut row[columns(batch.clone())];
                if *growth != 1.0 && space.opens_round(lane) {
                    found.iter_mut().for_each(|visits| *visits *= *growth);
                }
                lift(found);
                let found = Stretch { first: batch.start, chances: found }.above(0.0);
                visits.add(found, 0, 1.0);
                let taps = |to: u32| match places.of(to) {
                    place if self.places.contains(&place) => Some(Taps::Far),
                    place => self.component.contains(&place).then_some(Taps::All),
                };
                meter.spend(waiting.add_step(space, lane, found, taps) + 24)?;
            }
            end = batch.start;
        }
        Ok(())
    }
}

/// The same for one lane. Neither end of `waiting` is 0.
fn unsettled(waiting: Stretch, visits: Stretch) -> Option<i64> {
    let (known, visits) = (waiting.within(visits.span()), visits.within(waiting.span()));
    if known.span() != waiting.span() {
        return Some(waiting.span().end).filter(|_| !waiting.chances.is_empty());
    }
    let matters =
        |(&chance, &visits): (&f64, &f64)| (chance > SETTLED * visits) & ((visits == 0.0) | (chance > 1e20 * TINY));
    // So many are looked at together, and so the answer may be a little too high.
    const TOGETHER: usize = 8;
    let (chances, visits) = (known.chances.as_rchunks::<TOGETHER>(), visits.chances.as_rchunks::<TOGETHER>());
    let any_matters =
        |chances: &[f64], visits: &[f64]| chances.iter().zip(visits).fold(false, |any, it| any | matters(it));
    let group = widely(
        #[inline(always)]
        || chances.1.iter().zip(visits.1).rposition(|(chances, visits)| any_matters(chances, visits)),
    );
    let length = group.map(|group| chances.0.len() + (group + 1) * TOGETHER);
    length.or_else(|| any_matters(chances.0, visits.0).then_some(chances.0.len())).map(|it| known.first + it as i64)
}

//! The inner loop of a sweep: positions at which each lane of a block stays in one segment.

use std::array::from_fn;
use std::ops::Range;

use smallvec::SmallVec;

use crate::dist::{Dist, widely};
use crate::markov::{Factors, lift, lifted};

pub(super) struct Band {
    pub span: Range<i64>,
    /// The loop of the moves that stay at a position.
    level: Factors,
    /// By the lane that they go to.
    runs: Vec<Vec<Run>>,
    /// The least and the greatest distance of any near move.
    distances: Range<usize>,
    pub cost: u64,
}

/// Moves from one lane of a block to another, down by each of some distances.
pub(super) struct Near {
    pub from: usize,
    pub to: usize,
    pub taps: Dist<usize>,
}

/// Some of a [`Near`]'s moves, with a chance for every distance from the least on.
#[derive(Clone)]
struct Run {
    from: usize,
    least: usize,
    /// Filled up with zeros.
    chances: Vec<[f64; SUMS]>,
}

/// So many sums are kept apart, so that they need not wait for each other.
const SUMS: usize = 4;
/// The most positions that go side by side.
pub(super) const WIDEST: usize = 8;
/// The visits that the sums read for those.
const WINDOW: usize = SUMS + WIDEST - 1;

/// A row of chances for each lane of a block, with room below for any near move, and [`WIDEST`] more at each end.
#[derive(Default)]
pub(super) struct Rows {
    pub chances: Vec<f64>,
    pub length: usize,
    /// The visits found in one band, with nothing on either side of them.
    visits: Vec<f64>,
    column: Vec<f64>,
}

impl Band {
    pub fn new(span: Range<i64>, level: Factors, near: Vec<Near>) -> Self {
        let distances = || near.iter().flat_map(|near| &near.taps).map(|tap| tap.0);
        let cost = (level.cost() + distances().count()) as u64 / 2 + 2;
        let distances = distances().min().unwrap_or(usize::MAX)..distances().max().unwrap_or(0);
        let mut runs = vec![Vec::new(); level.states()];
        near.into_iter().for_each(|near| runs[near.to].extend(near.runs()));
        Self { span, distances, level, runs, cost }
    }

    /// Turns the arrivals in these columns into visits, from the top down.
    pub fn descend(&self, rows: &mut Rows, columns: Range<usize>) {
        match self.distances.start {
            _ if columns.len() < 6 => self.one_by_one(rows, columns),
            WIDEST.. => self.side_by_side::<WIDEST>(rows, columns),
            4.. => self.side_by_side::<4>(rows, columns),
            2.. => self.side_by_side::<2>(rows, columns),
            _ => self.one_by_one(rows, columns),
        }
    }

    /// Each position sends on its own chance.
    fn one_by_one(&self, Rows { chances, length, column: here, .. }: &mut Rows, columns: Range<usize>) {
        here.resize(self.level.states(), 0.0);
        for column in columns.rev() {
            let mut is_reached = false;
            for (lane, here) in here.iter_mut().enumerate() {
                *here = chances[lane * *length + column];
                is_reached |= *here > 0.0;
            }
            if !is_reached {
                continue;
            }
            lift(here);
            self.level.solve(here.as_chunks_mut::<1>().0);
            here.iter().enumerate().for_each(|(lane, visits)| chances[lane * *length + column] = *visits);
            for (to, runs) in self.runs.iter().enumerate() {
                for Run { from, least, chances: onward } in runs {
                    let (visits, below) = (here[*from], chances[..=to * *length + column - least].iter_mut().rev());
                    below.zip(onward.as_flattened()).for_each(|(sum, chance)| *sum += visits * chance);
                }
            }
        }
    }

    /// No near move is shorter than `N`, so that many positions gather their chance at once, from those above them.
    fn side_by_side<const N: usize>(&self, rows: &mut Rows, columns: Range<usize>) {
        // The columns that fill up the top step are another band's, so their chances are set aside.
        let spare = columns.end..columns.start + columns.len().next_multiple_of(N);
        let (columns, mut aside) = (columns.start..spare.end, SmallVec::<[f64; 16]>::new());
        for row in rows.chances.chunks_mut(rows.length) {
            aside.extend(row[spare.clone()].iter_mut().map(std::mem::take));
        }
        let mut here = std::mem::take(&mut rows.column);
        here.resize(self.level.states() * N, 0.0);
        widely(
            #[inline(always)]
            || match here.as_chunks_mut::<N>().0 {
                // Each step waits for the last. A duel's block has two lanes, which can stay in the processor's registers.
                [_, _] => {
                    let mut inverse = [[1.0, 0.0], [0.0, 1.0]];
                    self.level.solve(&mut inverse);
                    self.gather_down(
                        &mut [[0.0; N]; 2],
                        rows,
                        columns,
                        #[inline(always)]
                        |here| {
                            let (one, other) = (here[0], here[1]);
                            here[0] = from_fn(|at| one[at] * inverse[0][0] + other[at] * inverse[0][1]);
                            here[1] = from_fn(|at| one[at] * inverse[1][0] + other[at] * inverse[1][1]);
                        },
                    )
                }
                here => self.gather_down(
                    here,
                    rows,
                    columns,
                    #[inline(always)]
                    |here| self.level.solve(here),
                ),
            },
        );
        rows.column = here;
        let places = rows.chances.chunks_mut(rows.length).flat_map(|row| &mut row[spare.clone()]);
        places.zip(aside).for_each(|(place, chance)| *place = chance);
    }

    #[inline(always)]
    fn gather_down<const N: usize>(
        &self,
        here: &mut [[f64; N]],
        rows: &mut Rows,
        columns: Range<usize>,
        solve: impl Fn(&mut [[f64; N]]),
    ) {
        let (lanes, length, below) = (here.len(), rows.length, self.distances.end.next_multiple_of(N));
        let (first, padded) = (columns.start - below, columns.len() + 2 * below + SUMS + WINDOW);
        rows.visits.clear();
        rows.visits.resize(lanes * padded, 0.0);
        let (chances, visits) = (&mut rows.chances[first..], &mut rows.visits[..]);
        for at in (0..(columns.end - first) / N).rev().map(|step| step * N) {
            for (lane, here) in here.iter_mut().enumerate() {
                let mut arrived = [0.0; N];
                arrived.copy_from_slice(&chances[lane * length + at..][..N]);
                for run in &self.runs[lane] {
                    arrived = run.gather(arrived, &visits[run.from * padded + at + run.least..]);
                }
                *here = from_fn(|at| lifted(arrived[at]));
            }
            // Below the band the chance only arrives.
            if at >= below {
                solve(here);
                for (lane, here) in here.iter().enumerate() {
                    visits[lane * padded + at..][..N].copy_from_slice(here);
                }
            }
            for (lane, here) in here.iter().enumerate() {
                chances[lane * length + at..][..N].copy_from_slice(here);
            }
        }
    }
}

impl Near {
    fn runs(mut self) -> Vec<Run> {
        // A few chances of 0 cost less than another run.
        const WIDEST_GAP: usize = 8;
        self.taps.sort_by_key(|tap| tap.0);
        let run = |taps: &[(usize, f64)]| {
            let (least, most) = (taps[0].0, taps[taps.len() - 1].0);
            let mut chances = vec![[0.0; SUMS]; (most - least) / SUMS + 1];
            taps.iter().for_each(|&(distance, chance)| chances.as_flattened_mut()[distance - least] += chance);
            Run { from: self.from, least, chances }
        };
        self.taps.chunk_by(|a, b| b.0 - a.0 <= WIDEST_GAP).map(run).collect()
    }
}

impl Run {
    /// Adds what comes to `N` positions from the visits `above`, which start at the least distance from the first.
    #[inline(always)]
    fn gather<const N: usize>(&self, arrived: [f64; N], above: &[f64]) -> [f64; N] {
        let mut sums = [[0.0; N]; SUMS];
        let mut above = &above[..SUMS * self.chances.len() + WINDOW - SUMS];
        // The nearest visits were found last, so they are read last.
        for chances in self.chances.iter().rev() {
            let Some(visits) = above.last_chunk::<WINDOW>() else { break };
            sums = from_fn(|sum| from_fn(|at| sums[sum][at] + visits[sum + at] * chances[sum]));
            above = &above[..above.len() - SUMS];
        }
        from_fn(|at| arrived[at] + (sums[0][at] + sums[1][at]) + (sums[2][at] + sums[3][at]))
    }
}

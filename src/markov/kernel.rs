//! A convolution kernel: the chance of each shift along a line.

use std::borrow::Cow;
use std::ops::Range;

use super::positions::Positions;
use super::window::{SLIGHT, Stretch, Window};
use crate::dist::{Dist, both, convolve};

/// A shift down by less than this may land among the positions that are being solved together.
const NEAR: i64 = 64;
const WIDEST_STRIDE: usize = 12;

pub struct Kernel {
    /// In order of shift.
    pub taps: Dist<i64>,
    /// For each tap, the chance of it or of a lower one.
    at_most: Vec<f64>,
    /// Each tap is in just one of these three. The loose ones count from the lowest shift, and the near come last.
    loose: Dist<usize>,
    combs: Vec<Comb>,
    slight: Dist<i64>,
    far: usize,
    /// All the shifts, whatever their chances.
    support: Vec<Comb>,
}

/// Evenly spaced taps of one chance, as a range of damage gives.
#[derive(Clone, Copy)]
struct Comb {
    first: i64,
    stride: usize,
    count: usize,
    chance: f64,
}

/// Which of a kernel's taps to apply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Taps {
    All,
    /// Those that are not [`is_near`].
    Far,
}

/// Whether a loop's solver follows this move position by position, rather than for many positions at once.
pub fn is_near(shift: i64, chance: f64) -> bool {
    (1 - NEAR..=0).contains(&shift) && chance >= SLIGHT
}

impl Kernel {
    /// `taps` must not be empty.
    pub fn new(mut taps: Dist<i64>) -> Self {
        const LEAST_COMB: usize = 16;
        taps.sort_by_key(|tap| tap.0);
        let (near, far): (Dist<i64>, Dist<i64>) = taps.iter().partition(|&&(shift, chance)| is_near(shift, chance));
        let (slight, far): (Dist<i64>, Dist<i64>) = far.into_iter().partition(|tap| tap.1 < SLIGHT);
        let (combs, short): (Vec<_>, Vec<_>) = combs(&far).into_iter().partition(|comb| comb.count >= LEAST_COMB);
        let mut loose: Dist<i64> = short.into_iter().flat_map(Comb::taps).collect();
        loose.sort_by_key(|tap| tap.0);
        let sums = taps.iter().scan(0.0, |sum, tap| {
            *sum += tap.1;
            Some(*sum)
        });
        Self {
            at_most: sums.collect(),
            far: loose.len(),
            loose: loose.iter().chain(&near).map(|&(shift, chance)| ((shift - taps[0].0) as usize, chance)).collect(),
            combs,
            slight,
            support: self::combs(&Vec::from_iter(taps.iter().map(|tap| (tap.0, 1.0)))),
            taps,
        }
    }

    #[inline]
    pub fn lowest(&self) -> i64 {
        self.taps[0].0
    }

    #[inline]
    pub fn highest(&self) -> i64 {
        self.taps[self.taps.len() - 1].0
    }

    /// The chance of all the taps.
    #[inline]
    pub fn total(&self) -> f64 {
        self.at_most[self.taps.len() - 1]
    }

    /// The steps that it takes to apply to so many positions.
    #[inline]
    pub fn cost(&self, positions: usize) -> u64 {
        let combed = 2 * self.combs.len() * (positions + (self.highest() - self.lowest()) as usize);
        ((positions + 4) * (self.loose.len() + 4 * self.slight.len()) / 3 + combed + 8) as u64
    }

    /// Adds the convolution of `source` to `target`, less what lands below `floor`.
    pub fn spread(&self, source: Stretch, target: &mut Window, floor: i64, which: Taps) {
        const SHORT: usize = 24;
        let loose = &self.loose[..if which == Taps::All { self.loose.len() } else { self.far }];
        let source = source.within(floor - self.highest()..i64::MAX / 2);
        if source.chances.is_empty() || loose.is_empty() && self.combs.is_empty() && self.slight.is_empty() {
            return;
        }
        // A comb fills up its last stride with zeros.
        let spare = if self.combs.is_empty() { 0 } else { WIDEST_STRIDE as i64 };
        let reach = source.first + self.lowest()..source.span().end + self.highest() + spare;
        let sums = target.cover(reach.clone());
        if source.chances.len() < SHORT {
            for &(offset, chance) in loose {
                sums[offset..].iter_mut().zip(source.chances).for_each(|(sum, from)| *sum += from * chance);
            }
        } else {
            convolve(sums, source.chances, loose);
        }
        for comb in &self.combs {
            comb.spread(source.chances, &mut sums[(comb.first - self.lowest()) as usize..]);
        }
        self.slight.iter().for_each(|&(shift, chance)| target.add(source, shift, chance));
        target.within_mut(reach.start..floor).1.fill(0.0);
    }

    /// The chance that lands below `floor`.
    #[inline]
    pub fn below(&self, source: Stretch, floor: i64) -> f64 {
        let (mut taps, mut sum) = (self.taps.len(), 0.0);
        for (position, chance) in source.within(floor..floor - self.lowest()).iter() {
            while position + self.taps[taps - 1].0 >= floor {
                taps -= 1;
            }
            sum += both(chance, self.at_most[taps - 1]);
        }
        sum
    }

    /// The positions that can be reached from those of `source` that lie in `span`.
    pub fn dilate(&self, source: &Positions, span: Range<i64>) -> Positions {
        const EVERYWHERE: Range<i64> = i64::MIN / 4..i64::MAX / 4;
        let mut reached = Positions::default();
        for comb in &self.support {
            if comb.count < 8 {
                comb.taps().for_each(|(shift, _)| reached.add(source, span.clone(), shift, |_, _| {}));
                continue;
            }
            // Each pass doubles the taps that are covered.
            let (mut covered, mut taps) = (Positions::default(), 1);
            covered.add(source, span.clone(), comb.first, |_, _| {});
            while taps < comb.count {
                let more = taps.min(comb.count - taps);
                covered.add(&covered.clone(), EVERYWHERE, (more * comb.stride) as i64, |_, _| {});
                taps += more;
            }
            reached.add(&covered, EVERYWHERE, 0, |_, _| {});
        }
        reached
    }

    /// How many shifts [`Kernel::dilate`] makes, roughly.
    pub fn runs(&self) -> usize {
        6 * self.support.len()
    }
}

/// As few combs as hold all the taps, which are in order, for the best of a few strides.
fn combs(taps: &[(i64, f64)]) -> Vec<Comb> {
    let with_stride = |stride: usize| {
        let mut taps = taps.to_vec();
        taps.sort_by_key(|tap| tap.0.rem_euclid(stride as i64));
        let runs = taps.chunk_by(|a, b| b.0 - a.0 == stride as i64 && (a.1 - b.1).abs() <= 4.0 * f64::EPSILON * a.1);
        runs.map(|run| Comb { first: run[0].0, stride, count: run.len(), chance: run[0].1 }).collect::<Vec<_>>()
    };
    let widest = if taps.len() < 64 { 1 } else { WIDEST_STRIDE };
    (1..=widest).map(with_stride).min_by_key(Vec::len).unwrap_or_default()
}

impl Comb {
    fn taps(self) -> impl Iterator<Item = (i64, f64)> {
        (0..self.count).map(move |tap| (self.first + (tap * self.stride) as i64, self.chance))
    }

    /// A sliding sum that never subtracts, after van Herk, Gil and Werman: cut into blocks as wide as
    /// the comb, each sum is the tail of one block and the head of the next.
    fn spread(self, source: &[f64], sums: &mut [f64]) {
        let width = self.stride * self.count;
        for (block, start) in source.chunks(width).zip((0..).step_by(width)) {
            let mut block = Cow::from(block);
            if block.len() % self.stride != 0 {
                let whole = block.len().next_multiple_of(self.stride);
                block.to_mut().resize(whole, 0.0);
            }
            let (heads, tails) = sums[start..].split_at_mut(width - self.stride);
            // The sums of a stride of known length can stay in the processor's registers.
            match self.stride {
                1 => self.slide(1, &block, heads, tails),
                2 => self.slide(2, &block, heads, tails),
                3 => self.slide(3, &block, heads, tails),
                4 => self.slide(4, &block, heads, tails),
                stride => self.slide(stride, &block, heads, tails),
            }
        }
    }

    #[inline(always)]
    fn slide(self, stride: usize, block: &[f64], heads: &mut [f64], tails: &mut [f64]) {
        let (mut head, mut tail) = ([0.0; WIDEST_STRIDE], [0.0; WIDEST_STRIDE]);
        let (earlier, last) = block.split_at(block.len() - stride);
        let ((heads, later_heads), (first_tail, tails)) =
            (heads.split_at_mut(earlier.len()), tails.split_at_mut(stride));
        // The two sums run from opposite ends in one loop, so that neither waits for the other.
        let forward = earlier.chunks_exact(stride).zip(heads.chunks_exact_mut(stride));
        let backward = block[stride..].rchunks_exact(stride).zip(tails[..earlier.len()].rchunks_exact_mut(stride));
        for ((terms, sums), (later_terms, later_sums)) in forward.zip(backward) {
            self.add(&mut head[..stride], terms, sums);
            self.add(&mut tail[..stride], later_terms, later_sums);
        }
        self.add(&mut head[..stride], last, first_tail);
        later_heads.chunks_exact_mut(stride).for_each(|sums| (0..stride).for_each(|lag| sums[lag] += head[lag]));
    }

    #[inline(always)]
    fn add(self, running: &mut [f64], terms: &[f64], sums: &mut [f64]) {
        for lag in 0..running.len() {
            running[lag] += terms[lag] * self.chance;
            sums[lag] += running[lag];
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn combs_add_what_their_taps_would_one_by_one() {
        let wide = (100..160).map(|shift| (-shift, 0.01)).chain((0..70).map(|step| (-300 - 3 * step, 0.005)));
        let kernel = Kernel::new(wide.chain([(0, 0.04), (-3, 0.01), (2, 1e-40)]).collect());
        let plain = Kernel::new((100..160).map(|shift| (-shift, 0.01)).collect());
        let doubled = Kernel::new((50..120).map(|shift| (-2 * shift, 0.01)).collect());
        let sparse = Kernel::new((10..80).map(|shift| (-7 * shift, 0.01)).collect());
        assert_eq!([&kernel, &plain, &doubled, &sparse].map(|kernel| kernel.combs[0].stride), [3, 1, 2, 7]);
        [kernel, plain, doubled, sparse].iter().for_each(agrees_with_its_taps);
    }

    fn agrees_with_its_taps(kernel: &Kernel) {
        for length in [1, 7, 60, 211, 700] {
            let chances = Vec::from_iter((0..length).map(|at| f64::from(at % 5)));
            let source = Stretch { first: 40, chances: &chances };
            let (mut quick, mut plain, mut fallen) = (Window::default(), Window::default(), 0.0);
            let mut from = Positions::default();
            kernel.spread(source, &mut quick, 0, Taps::All);
            for (position, chance) in source.iter() {
                from.insert(position);
                for &(shift, onward) in &kernel.taps {
                    match position + shift {
                        to @ 0.. => plain.add_at(to, chance * onward),
                        _ => fallen += chance * onward,
                    }
                }
            }
            let (quick, plain) = (Vec::from_iter(quick.all().iter()), Vec::from_iter(plain.all().iter()));
            let reached = Vec::from_iter(kernel.dilate(&from, 0..1000).iter().filter(|position| *position >= 0));
            assert_eq!(reached, Vec::from_iter(plain.iter().map(|it| it.0)));
            assert_eq!(reached, Vec::from_iter(quick.iter().map(|it| it.0)));
            assert!(quick.iter().zip(&plain).all(|(a, b)| (a.1 / b.1 - 1.0).abs() < 1e-12), "{length}");
            assert!((kernel.below(source, 0) - fallen).abs() <= 1e-12 * fallen);
        }
    }
}

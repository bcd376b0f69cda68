//! Chances of neighbouring positions on a line, side by side in memory.

use std::ops::Range;

use smallvec::SmallVec;

use crate::dist::{TINY, add_row, both, widely};

/// With factors no smaller than this, a product of a chance does not underflow.
pub const SLIGHT: f64 = 1e-17;

/// Positions outside it have no chance.
#[derive(Clone, Debug, Default)]
pub struct Window {
    first: i64,
    chances: SmallVec<[f64; 1]>,
}

/// A borrowed part of a [`Window`].
#[derive(Clone, Copy)]
pub struct Stretch<'a> {
    pub first: i64,
    pub chances: &'a [f64],
}

impl Window {
    pub fn point(position: i64, chance: f64) -> Self {
        Self { first: position, chances: SmallVec::from_buf([chance]) }
    }

    #[inline]
    pub fn all(&self) -> Stretch<'_> {
        Stretch { first: self.first, chances: &self.chances }
    }

    /// The positions that it has room for.
    #[inline]
    pub fn size(&self) -> usize {
        self.chances.len()
    }

    /// Makes room for these positions, and lends them.
    #[inline]
    pub fn cover(&mut self, span: Range<i64>) -> &mut [f64] {
        if span.start < self.first || span.end > self.first + self.chances.len() as i64 {
            self.grow(span.clone());
        }
        &mut self.chances[(span.start - self.first) as usize..(span.end - self.first) as usize]
    }

    #[cold]
    fn grow(&mut self, span: Range<i64>) {
        let old = self.all().span();
        if old.is_empty() {
            *self = Self { first: span.start, chances: SmallVec::from_elem(0.0, (span.end - span.start) as usize) };
            return;
        }
        // Room to spare keeps a window that grows step by step from being copied each time.
        let spare = (old.end - old.start) / 4 + 4;
        let start = if span.start < old.start { span.start - spare } else { old.start };
        let end = if span.end > old.end { span.end + spare } else { old.end };
        let mut chances = SmallVec::from_elem(0.0, (end - start) as usize);
        chances[(old.start - start) as usize..(old.end - start) as usize].copy_from_slice(&self.chances);
        *self = Self { first: start, chances };
    }

    /// Those of the positions that it has room for, and the first of them.
    #[inline]
    pub fn within_mut(&mut self, span: Range<i64>) -> (i64, &mut [f64]) {
        let Stretch { first, chances } = self.all().within(span);
        let (start, length) = ((first - self.first) as usize, chances.len());
        (first, &mut self.chances[start..start + length])
    }

    #[inline]
    pub fn add_at(&mut self, position: i64, chance: f64) {
        self.cover(position..position + 1)[0] += chance;
    }

    /// Adds `source`, moved by `shift` and scaled by `chance`.
    #[inline]
    pub fn add(&mut self, source: Stretch, shift: i64, chance: f64) {
        if source.chances.is_empty() {
            return;
        }
        let span = source.span();
        let sums = self.cover(span.start + shift..span.end + shift);
        if chance >= SLIGHT && sums.len() >= 8 {
            return add_row(sums, source.chances, chance);
        }
        let pairs = sums.iter_mut().zip(source.chances);
        if chance >= SLIGHT {
            pairs.for_each(|(sum, from)| *sum += from * chance);
        } else {
            pairs.filter(|(_, from)| **from > 0.0).for_each(|(sum, from)| *sum += both(*from, chance));
        }
    }

    /// Raises what is too small to multiply again, so that whatever can happen keeps a chance above 0.
    #[inline]
    pub fn lift(&mut self) {
        lift(&mut self.chances);
    }
}

#[inline]
pub fn lift(chances: &mut [f64]) {
    match chances.len() {
        ..16 => chances.iter_mut().for_each(|chance| *chance = lifted(*chance)),
        _ => widely(
            #[inline(always)]
            || chances.iter_mut().for_each(|chance| *chance = lifted(*chance)),
        ),
    }
}

#[inline(always)]
pub fn lifted(chance: f64) -> f64 {
    if (chance > 0.0) & (chance < TINY) { TINY } else { chance }
}

impl From<Stretch<'_>> for Window {
    fn from(Stretch { first, chances }: Stretch) -> Self {
        Self { first, chances: SmallVec::from_slice(chances) }
    }
}

impl<'a> Stretch<'a> {
    #[inline]
    pub fn span(self) -> Range<i64> {
        self.first..self.first + self.chances.len() as i64
    }

    #[inline]
    pub fn within(self, span: Range<i64>) -> Self {
        let offset = |position: i64| (position - self.first).clamp(0, self.chances.len() as i64) as usize;
        let (start, end) = (offset(span.start), offset(span.end.max(span.start)));
        Self { first: self.first + start as i64, chances: &self.chances[start..end] }
    }

    /// Without the positions at either end whose chance is at most `least`.
    #[inline]
    pub fn above(self, least: f64) -> Self {
        let end = self.chances.iter().rposition(|&chance| chance > least).map_or(0, |last| last + 1);
        let start = self.chances[..end].iter().position(|&chance| chance > least).unwrap_or(end);
        Self { first: self.first + start as i64, chances: &self.chances[start..end] }
    }

    #[inline]
    pub fn at(self, position: i64) -> f64 {
        usize::try_from(position - self.first).ok().and_then(|at| self.chances.get(at)).copied().unwrap_or(0.0)
    }

    /// The positions whose chance is above 0.
    pub fn iter(self) -> impl Iterator<Item = (i64, f64)> {
        (self.first..).zip(self.chances.iter().copied()).filter(|(_, chance)| *chance > 0.0)
    }

    pub fn total(self) -> f64 {
        // Four sums need not wait for each other.
        let (fours, rest) = self.chances.as_chunks::<4>();
        let sums = fours.iter().fold([0.0; 4], |sums, four| std::array::from_fn(|at| sums[at] + four[at]));
        sums.iter().chain(rest).sum::<f64>() + 0.0
    }
}

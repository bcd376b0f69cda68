//! One number of a process's state, packed into a word.

use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::dist::Piece;
use crate::num::Num;

/// Equal cells hold equal values. The low three bits say how to read the rest, and in every form
/// the word, less those bits, has the sign of the value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Cell(i64);

const TAG_BITS: u32 = 3;
const TAG: i64 = (1 << TAG_BITS) - 1;
const WHOLE: i64 = 0;
const FRACTION: i64 = 1;
const FLOAT: i64 = 2;
/// Anywhere in one step of the grid.
const SMEAR: i64 = 3;
/// An index into the codec's list.
const LISTED: i64 = 4;
const FORGOTTEN: i64 = 5;
/// A fraction, as a number of [`TICKS`]ths, so that it adds and compares as quickly as a whole number.
const TICKED: i64 = 6;
/// A multiple of the denominators that the times of games tend to have.
pub const TICKS: i64 = 64 * 27 * 125 * 7 * 11 * 13 * 17 * 19 * 23;
/// A whole number of so many bits, in ticks, is still below the largest whole number.
const USUAL_TIME_BITS: u32 = (LARGEST_WHOLE / TICKS).ilog2();
const DENOMINATOR_BITS: u32 = 21;
/// Leaves room to add two whole numbers without overflow.
const LARGEST_WHOLE: i64 = 1 << 58;
/// The bound on the word of a [small](Cell::is_small) cell.
const SMALL: i64 = 1 << 44;

impl Cell {
    pub const ZERO: Cell = Cell(0);
    pub const ONE: Cell = Cell::int(1);
    /// Stands for a value that was dropped so that more states merge. It is not positive.
    pub const FORGOTTEN: Cell = Cell(FORGOTTEN);
    pub const MOST_USUAL_TICKS: u64 = (TICKS as u64) << USUAL_TIME_BITS;
    pub const SMALL_SUMMANDS: usize = (LARGEST_WHOLE / (SMALL >> TAG_BITS) / 2) as usize;

    #[inline]
    pub const fn int(value: i32) -> Cell {
        Cell((value as i64) << TAG_BITS)
    }

    #[inline]
    pub fn index(value: usize) -> Cell {
        Cell((value as i64) << TAG_BITS)
    }

    #[inline]
    pub fn as_int(self) -> Option<i64> {
        (self.0 & TAG == WHOLE).then_some(self.0 >> TAG_BITS)
    }

    /// The value of a cell that was made by [`Cell::int`] or [`Cell::index`].
    #[inline]
    pub fn as_index(self) -> usize {
        (self.0 >> TAG_BITS) as usize
    }

    #[inline]
    pub fn is_positive(self) -> bool {
        self.0 > TAG
    }

    /// Whether they are not both below, both at, or both above 0.
    #[inline(always)]
    pub fn differs_in_sign(self, other: Cell) -> bool {
        (self.0 ^ other.0) | (self.0.wrapping_sub(TAG + 1) ^ other.0.wrapping_sub(TAG + 1)) < 0
    }

    /// A whole number or a fraction.
    pub fn is_exact(self) -> bool {
        matches!(self.0 & TAG, WHOLE | FRACTION | TICKED)
    }

    /// The value in ticks, if it is a whole number of them. Two of these can be added without overflow.
    #[inline(always)]
    fn ticks(self) -> Option<i64> {
        const LARGEST: i64 = LARGEST_WHOLE / TICKS;
        match (self.0 & TAG, self.0 >> TAG_BITS) {
            (TICKED, ticks) => Some(ticks),
            (WHOLE, whole) if whole.abs() < LARGEST => Some(whole * TICKS),
            _ => None,
        }
    }

    #[inline(always)]
    fn from_ticks(ticks: i64) -> Cell {
        if ticks % TICKS == 0 { Cell((ticks / TICKS) << TAG_BITS) } else { Cell(ticks << TAG_BITS | TICKED) }
    }

    /// Like [`Cell::ticks`] for one that is not negative, with no branch on its form.
    #[inline(always)]
    pub fn usual_ticks(self) -> Option<u64> {
        let is_whole = self.0 & TAG == WHOLE;
        let unusual =
            select_unpredictable(is_whole, self.0 >> (USUAL_TIME_BITS + TAG_BITS), self.0 & (i64::MIN | TAG) ^ TICKED);
        (unusual == 0).then_some(self.unchecked_ticks())
    }

    #[inline(always)]
    fn unchecked_ticks(self) -> u64 {
        (self.0 >> TAG_BITS).wrapping_mul(select_unpredictable(self.0 & TAG == WHOLE, TICKS, 1)) as u64
    }

    /// For a cell that has at least so many [`Cell::usual_ticks`].
    #[inline(always)]
    pub fn less_ticks(self, ticks: u64) -> Cell {
        Cell::from_usual_ticks(self.unchecked_ticks() - ticks)
    }

    /// Multiplying by the inverse of a divisor gives the quotient if there is no remainder, and otherwise something huge.
    #[inline(always)]
    pub fn from_usual_ticks(ticks: u64) -> Cell {
        const TWOS: u32 = TICKS.trailing_zeros();
        // Modulo 2^64, an odd number to the power 2^62 is 1.
        const INVERSE: u64 = {
            let (mut inverse, mut power, mut bit) = (1_u64, TICKS as u64 >> TWOS, 0);
            while bit < 62 {
                (inverse, power, bit) = (inverse.wrapping_mul(power), power.wrapping_mul(power), bit + 1);
            }
            inverse
        };
        let quotient = ticks.wrapping_mul(INVERSE).rotate_right(TWOS);
        let is_whole = quotient <= u64::MAX / TICKS as u64;
        Cell(select_unpredictable(is_whole, quotient << TAG_BITS, ticks << TAG_BITS | TICKED as u64) as i64)
    }

    pub fn is_float(self) -> bool {
        self.0 & TAG == FLOAT
    }

    /// The step of the grid from `index` to `index + 1`.
    pub(super) fn smear(index: i64) -> Cell {
        Cell((2 * index + 1) << TAG_BITS | SMEAR)
    }

    pub fn is_smear(self) -> bool {
        self.0 & TAG == SMEAR
    }

    /// As the least positive value from which whole strides lead to it, and the number of them. On
    /// the grid, a stride is one step. `None` for a value that adding would not keep exact.
    #[inline]
    pub fn on_lattice(self, stride: i64) -> Option<(Cell, i64)> {
        let (unit, rest) = (self.lattice_unit(stride)?, self.0 >> TAG_BITS);
        let strides = match self.0 & TAG {
            WHOLE if stride == 1 => rest - 1,
            _ => (rest - 1).div_euclid(unit),
        };
        Some((Cell(self.0 - ((strides * unit) << TAG_BITS)), strides))
    }

    /// What one stride adds to the word, less its tag.
    #[inline]
    fn lattice_unit(self, stride: i64) -> Option<i64> {
        match self.0 & TAG {
            WHOLE => Some(stride),
            FRACTION => {
                let bottom = self.0 >> TAG_BITS & ((1 << DENOMINATOR_BITS) - 1);
                stride.checked_mul(bottom).filter(|top| *top < 1 << 32).map(|top| top << DENOMINATOR_BITS)
            }
            TICKED => stride.checked_mul(TICKS).filter(|ticks| *ticks < LARGEST_WHOLE / 2),
            SMEAR => Some(2),
            _ => None,
        }
    }

    /// The position of the first of the least positive cells, or any position if none is positive.
    /// `None` unless all are whole.
    #[inline]
    pub fn least_positive(cells: &[Cell]) -> Option<usize> {
        let (mut tags, mut least, mut position) = (0, u64::MAX, 0);
        for (at, cell) in cells.iter().enumerate() {
            // Without its sign, a cell that is not positive is larger than any that is.
            let size = cell.0.wrapping_sub(1) as u64;
            position = select_unpredictable(size < least, at, position);
            (tags, least) = (tags | cell.0, least.min(size));
        }
        (tags & TAG == WHOLE).then_some(position)
    }

    /// Whole, and so far from the largest that [`Cell::SMALL_SUMMANDS`] of them can be summed by [`Cell::plus_small`].
    #[inline]
    pub fn is_small(self) -> bool {
        self.0.wrapping_add(SMALL) & !(2 * SMALL - 1 - TAG) == 0
    }

    #[inline]
    pub(super) fn plus_small(self, other: Cell) -> Cell {
        Cell(self.0 + other.0)
    }

    /// The sum, if both are whole and it stays in range.
    #[inline]
    pub fn plus_whole(self, other: Cell) -> Option<Cell> {
        let sum = self.0.wrapping_add(other.0);
        ((self.0 | other.0) & TAG == WHOLE && sum.unsigned_abs() < (LARGEST_WHOLE << TAG_BITS) as u64)
            .then_some(Cell(sum))
    }
}

/// Sets a cell or adds to it, in a form that needs no branch on which.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub amount: Cell,
    /// All the bits of the old word, or none.
    kept: i64,
    /// If the old word has any of these, adding the two words does not give the sum.
    awkward: i64,
}

impl Change {
    pub fn new(adds: bool, amount: Cell) -> Self {
        let awkward = match amount {
            _ if !adds || amount == Cell::ZERO => 0,
            _ if amount.is_small() => !(SMALL - 1 - TAG),
            _ => !0,
        };
        Self { amount, kept: if adds { !0 } else { 0 }, awkward }
    }

    #[inline(always)]
    pub fn apply(&self, old: Cell, codec: &Codec) -> Cell {
        #[cold]
        fn sum(a: Cell, b: Cell, codec: &Codec) -> Cell {
            codec.sum(a, b)
        }
        if old.0 & self.awkward == 0 { Cell((old.0 & self.kept) + self.amount.0) } else { sum(old, self.amount, codec) }
    }
}

/// How a process treats continuous rolls once they can no longer be kept exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Precision {
    /// A grid of about this many steps across one roll.
    Grid(u32),
    /// Only the ends of each range are kept, which shows what can happen but not how often.
    Ends,
    /// They are drawn, so nothing may be approximated.
    Sampled,
}

/// Turns numbers into cells and back, for one run of a process.
#[derive(Debug)]
pub struct Codec {
    pub precision: Precision,
    /// Some cell is a copy of another, so all cells on the grid lie at the same point of their steps.
    pub links_cells: bool,
    uses_ticks: bool,
    /// Values that fit no other form.
    listed: Mutex<IndexSet<Piece, FxBuildHasher>>,
    /// The grid's step, a power of two, which the first continuous roll sets.
    pub(super) step: OnceLock<f64>,
    approximate: AtomicBool,
    /// Some roll was too narrow for the grid to see.
    pub(super) too_coarse: AtomicBool,
}

impl Codec {
    pub fn new(precision: Precision) -> Self {
        Self {
            precision,
            links_cells: false,
            uses_ticks: false,
            listed: Mutex::default(),
            step: OnceLock::new(),
            approximate: AtomicBool::new(false),
            too_coarse: AtomicBool::new(false),
        }
    }

    pub fn linking(self, links_cells: bool) -> Self {
        Self { links_cells, ..self }
    }

    /// Fractions are then quicker to add, and slower to read.
    pub fn ticking(self, uses_ticks: bool) -> Self {
        Self { uses_ticks, ..self }
    }

    /// A number for where in its range a continuous cell lies. Cells with equal numbers move together.
    pub fn roll_of(&self, cell: usize, content: Cell) -> u32 {
        match self.precision {
            _ if !self.links_cells => cell as u32,
            // Ranges that differ may lie anyhow to each other.
            Precision::Ends => (content.0 >> TAG_BITS).unsigned_abs() as u32,
            _ => 0,
        }
    }

    pub fn note_approximation(&self) {
        self.approximate.store(true, Relaxed);
    }

    pub fn is_approximate(&self) -> bool {
        self.approximate.load(Relaxed)
    }

    pub fn is_too_coarse(&self) -> bool {
        self.too_coarse.load(Relaxed)
    }

    #[inline]
    pub fn encode(&self, value: Num) -> Cell {
        const LARGEST_NUMERATOR: u64 = 1 << (62 - TAG_BITS - DENOMINATOR_BITS);
        match value.as_fraction() {
            Some((top, 1)) if top.unsigned_abs() < LARGEST_WHOLE as u64 => Cell(top << TAG_BITS),
            Some((top, bottom))
                if self.uses_ticks
                    && TICKS % bottom == 0
                    && let Some(ticks) =
                        top.checked_mul(TICKS / bottom).filter(|it| it.unsigned_abs() < LARGEST_WHOLE as u64) =>
            {
                Cell::from_ticks(ticks)
            }
            Some((top, bottom)) if top.unsigned_abs() < LARGEST_NUMERATOR && bottom < 1 << DENOMINATOR_BITS => {
                Cell((top << DENOMINATOR_BITS | bottom) << TAG_BITS | FRACTION)
            }
            // A sampler's list would grow with every trial.
            Some(_) if self.precision != Precision::Sampled => self.list(Piece::point(value)),
            _ if value.is_zero() => Cell::ZERO,
            _ => Cell((value.to_f64().to_bits() as i64).saturating_add(TAG / 2) & !TAG | FLOAT),
        }
    }

    /// Undoes [`Cell::on_lattice`].
    #[inline]
    pub fn along(&self, base: Cell, strides: i64, stride: i64) -> Cell {
        match base.lattice_unit(stride).and_then(|unit| unit.checked_mul(strides)) {
            Some(added) if added.unsigned_abs() < LARGEST_WHOLE as u64 / 2 => Cell(base.0 + (added << TAG_BITS)),
            _ => self.encode(self.decode(base).low + Num::int(strides) * Num::int(stride)),
        }
    }

    /// A piece must not have values on both sides of 0.
    pub(super) fn list(&self, piece: Piece) -> Cell {
        let index = self.listed().insert_full(piece).0 as i64 + 1;
        Cell(if piece.high.is_positive() { index } else { -index } << TAG_BITS | LISTED)
    }

    fn listed(&self) -> MutexGuard<'_, IndexSet<Piece, FxBuildHasher>> {
        self.listed.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A forgotten cell reads as 0.
    #[inline]
    pub fn decode(&self, cell: Cell) -> Piece {
        let rest = cell.0 >> TAG_BITS;
        match cell.0 & TAG {
            FRACTION => {
                Piece::point(Num::in_lowest_terms(rest >> DENOMINATOR_BITS, rest & ((1 << DENOMINATOR_BITS) - 1)))
            }
            TICKED => Piece::point(Num::ratio(rest.into(), TICKS.into())),
            FLOAT => Piece::point(Num::float(f64::from_bits((cell.0 & !TAG) as u64))),
            SMEAR => {
                let end = |index: i64| Num::float(index as f64 * self.step.get().unwrap_or(&1.0));
                Piece { low: end(rest >> 1), high: end((rest >> 1) + 1) }
            }
            LISTED => self.listed()[rest.unsigned_abs() as usize - 1],
            _ => Piece::point(Num::int(rest)),
        }
    }

    /// The sum of two single values. Floats that cancel to within their error give 0, and what is forgotten stays so.
    #[inline]
    pub fn sum(&self, a: Cell, b: Cell) -> Cell {
        a.plus_whole(b).or_else(|| Self::in_ticks(a.ticks()? + b.ticks()?)).unwrap_or_else(|| self.sum_slowly(a, b))
    }

    #[inline(always)]
    fn in_ticks(ticks: i64) -> Option<Cell> {
        (ticks.unsigned_abs() < LARGEST_WHOLE as u64).then(|| Cell::from_ticks(ticks))
    }

    #[cold]
    fn sum_slowly(&self, a: Cell, b: Cell) -> Cell {
        if a == Cell::FORGOTTEN { a } else { self.encode(self.decode(a).low.plus_cancelling(self.decode(b).low)) }
    }

    /// Of two single values.
    #[inline(always)]
    pub fn difference(&self, a: Cell, b: Cell) -> Cell {
        let quick = a.ticks().zip(b.ticks()).and_then(|(a, b)| Self::in_ticks(a - b));
        quick.unwrap_or_else(|| self.difference_slowly(a, b))
    }

    #[cold]
    fn difference_slowly(&self, a: Cell, b: Cell) -> Cell {
        self.encode(self.decode(a).low.plus_cancelling(-self.decode(b).low))
    }

    /// Whether one single value is below another.
    #[inline(always)]
    pub fn precedes(&self, a: Cell, b: Cell) -> bool {
        a.ticks().zip(b.ticks()).map_or_else(|| self.precedes_slowly(a, b), |(a, b)| a < b)
    }

    #[cold]
    fn precedes_slowly(&self, a: Cell, b: Cell) -> bool {
        self.decode(a).low.order(self.decode(b).low).is_lt()
    }

    /// How a cell compares with a single value, unless it lies on both sides of it or is forgotten.
    #[inline]
    pub fn against(&self, cell: Cell, bound: Cell) -> Option<Ordering> {
        if (cell.0 | bound.0) & TAG == WHOLE { Some(cell.cmp(&bound)) } else { self.against_slowly(cell, bound) }
    }

    fn against_slowly(&self, cell: Cell, bound: Cell) -> Option<Ordering> {
        if let Some((cell, bound)) = cell.ticks().zip(bound.ticks()) {
            return Some(cell.cmp(&bound));
        }
        let (piece, bound) = (self.decode(cell), self.decode(bound).low);
        match () {
            () if cell == Cell::FORGOTTEN => None,
            () if piece.is_point() => Some(piece.low.compare(bound)),
            () if piece.high.order(bound).is_le() => Some(Ordering::Less),
            () => piece.low.order(bound).is_ge().then_some(Ordering::Greater),
        }
    }

    /// Orders cells by their values' middles.
    #[inline]
    pub fn is_less(&self, a: Cell, b: Cell) -> bool {
        if (a.0 | b.0) & TAG == WHOLE {
            return a.0 < b.0;
        }
        self.decode(a).middle().compare(self.decode(b).middle()).is_lt()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_add_and_compare_as_fractions_do() {
        let codec = Codec::new(Precision::Grid(8)).ticking(true);
        let values = [(0, 1), (3, 1), (-3, 2), (20, 23), (7, 10), (1, 29), (358_861, 2), (400_001, 2), (1 << 40, 1)];
        let values = values.map(|(top, bottom)| Num::ratio(top, bottom));
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            let (left, right) = (codec.encode(a), codec.encode(b));
            assert_eq!((codec.decode(left).low, left.is_positive()), (a, a.is_positive()));
            assert_eq!(
                (codec.sum(left, right), codec.difference(left, right)),
                (codec.encode(a + b), codec.encode(a - b))
            );
            assert_eq!(codec.against(left, right), Some(a.order(b)), "{a} {b}");
            assert_eq!(codec.precedes(left, right), a.order(b).is_lt());
        }
    }

    #[test]
    fn numbers_come_back_unchanged_and_keep_their_sign() {
        let codec = Codec::new(Precision::Grid(8));
        let exact = [(0, 1), (-7, 1), (45, 2), (-1, 3), (i64::MAX.into(), 1), (1, 1 << 40), (-1, 1 << 40)];
        for value in exact.map(|(top, bottom)| Num::ratio(top, bottom)).into_iter().chain([0.375, -2.5].map(Num::float))
        {
            let cell = codec.encode(value);
            assert_eq!(codec.decode(cell), Piece::point(value));
            assert_eq!(cell.is_positive(), value.is_positive(), "{value}");
        }
        assert!(Cell::smear(0).is_positive() && !Cell::smear(-1).is_positive() && !Cell::FORGOTTEN.is_positive());
    }
}

//! Distributions: sums, pools, summaries and alias tables. Nothing here knows the language.
//!
//! Chances are floats, but the support is exact: whatever can happen has a chance above 0, however
//! small, and nothing else is listed.

mod alias;
mod convolve;
mod order;
mod pool;
mod spread;
mod sum;

use std::hash::Hash;

pub use alias::Alias;
pub use convolve::{add_row, convolve, widely};
use indexmap::IndexMap;
pub use order::{greater, orderings};
pub use pool::{keep, pools};
use rustc_hash::FxBuildHasher;
pub use spread::{Piece, Seen, Spread, mean_of};
pub use sum::{add, binomial, total};

use crate::fault::{Cause, Fault, Result};
use crate::limits;
use crate::meter::Meter;
use crate::report::number;

/// Values with their chances.
pub type Dist<T> = Vec<(T, f64)>;

/// The chance given to what can happen but is too unlikely for a float.
pub const TINY: f64 = 1e-290;

/// The chance of both of two independent things, which never rounds to 0.
#[inline]
pub fn both(a: f64, b: f64) -> f64 {
    (a * b).max(TINY)
}

/// The share of `yes`, which is 0 or 1 only when one side cannot happen.
pub fn share(yes: f64, no: f64) -> f64 {
    match (yes > 0.0, no > 0.0) {
        (false, _) => 0.0,
        (true, false) => 1.0,
        (true, true) => (yes / (yes + no)).clamp(TINY, 1.0 - f64::EPSILON / 2.0),
    }
}

/// A sum whose rounding does not grow with the number of terms (Neumaier's).
pub fn sum(terms: impl Iterator<Item = f64>) -> f64 {
    let (total, lost) = terms.fold((0.0, 0.0), |(total, lost): (f64, f64), term| {
        let (large, small) = if total.abs() >= term.abs() { (total, term) } else { (term, total) };
        (total + term, lost + ((large - (total + term)) + small))
    });
    if total.is_finite() { total + lost } else { total }
}

/// Refuses a distribution of `values` entries, of `bytes` each, that would pass a limit.
#[inline]
pub fn make_room(values: u64, bytes: usize, meter: &Meter) -> Result<()> {
    if values > limits::VALUES {
        let limit = number::count(limits::VALUES);
        return Err(Fault::new(format!("this roll has more than {limit} possible values, which is the limit"))
            .because(Cause::TooBig)
            .hint("put `simulate` before the query to sample it instead"));
    }
    meter.room_for(values.saturating_mul(bytes as u64))
}

/// Adds up the chances of equal values, in the order that they first came.
pub struct Tally<T>(IndexMap<T, f64, FxBuildHasher>);

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Self(IndexMap::default())
    }
}

impl<T: Hash + Eq> Tally<T> {
    #[inline]
    pub fn add(&mut self, value: T, chance: f64) {
        *self.0.entry(value).or_insert(0.0) += chance;
    }

    /// Refuses to grow past the limits. Call it as the tally fills.
    pub fn check_size(&self, meter: &Meter) -> Result<()> {
        self.check_size_with(0, meter)
    }

    /// The same, for values that each point to `bytes` more.
    #[inline]
    pub fn check_size_with(&self, bytes: usize, meter: &Meter) -> Result<()> {
        // A map takes up to twice the room of its entries, and each entry has a hash and a slot.
        make_room(self.0.len() as u64, 2 * (size_of::<T>() + 24) + bytes, meter)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.keys()
    }

    pub fn finish(self) -> Dist<T> {
        self.0.into_iter().collect()
    }
}

/// The distribution that results from adding up the chances of equal values.
pub fn merged<T: Hash + Eq>(faces: impl IntoIterator<Item = (T, f64)>) -> Dist<T> {
    let mut tally = Tally::default();
    faces.into_iter().for_each(|(value, chance)| tally.add(value, chance));
    tally.finish()
}

//! Ranges, which serve as intervals, lists and fair rolls.

use super::{Style, Value};
use crate::fault::{Fault, Result};
use crate::num::{Num, Rounding};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: Num,
    pub high: Num,
    /// Above 0.
    pub step: Option<Num>,
    pub style: Style,
}

impl Range {
    fn stride(&self) -> Num {
        self.step.unwrap_or(if self.style.is_percent() { Num::PERCENT } else { Num::ONE })
    }

    /// The number of items that it has as a list.
    pub fn count(&self) -> Result<u64> {
        let strides = |length: Num| length.over(self.stride()).unwrap_or(Num::ZERO);
        if self.step.is_none() && [self.low, self.high].iter().any(|&end| strides(end).whole().is_none()) {
            let [low, high] = [self.low, self.high].map(|end| Value::Number(end, self.style));
            return Err(Fault::new(format!("the range {low}..{high} has a fractional end, so its steps are unclear"))
                .hint(format!("give it a `step`, or write `uniform({low}, {high})` for a continuous roll")));
        }
        match strides(self.high - self.low).round(Rounding::Floor) {
            steps if steps.is_negative() => Ok(0),
            steps => Ok(steps.as_int().map_or(u64::MAX, |steps| steps as u64 + 1)),
        }
    }

    pub fn number_at(&self, index: u64) -> Num {
        // An end that is a float only by its history should still give whole numbers.
        let low = if self.low.is_float() { self.low.whole().map_or(self.low, Num::int) } else { self.low };
        low + self.stride() * Num::ratio(index.into(), 1)
    }

    pub fn at(&self, index: u64) -> Value {
        Value::Number(self.number_at(index), self.style)
    }
}

//! Whether an answer has really moved, and how far.

use crate::render::number::{self, significant};
use crate::report::{Accuracy, Figure, Value};

/// Two exact answers this close, relative to their size, differ only by the order of a sum.
const ROUNDING: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Movement {
    Still,
    /// The answers differ, but their 95% intervals or their grids' errors overlap.
    Noise,
    /// The answers differ, and one was worked out from samples, so that its own error is not known.
    Unknown,
    Moved,
}

pub fn movement(old: &Figure, new: &Figure) -> Movement {
    if is_same(&old.value, &new.value) {
        return Movement::Still;
    }
    if [old, new].iter().any(|figure| figure.accuracy == Accuracy::FromSamples) {
        return Movement::Unknown;
    }
    match (interval(old), interval(new)) {
        (Some((old_low, old_high)), Some((new_low, new_high))) if old_low <= new_high && new_low <= old_high => {
            Movement::Noise
        }
        _ => Movement::Moved,
    }
}

/// The new answer less the old, where both are finite numbers.
pub fn change(old: &Value, new: &Value) -> Option<f64> {
    Some(new.as_f64()? - old.as_f64()?).filter(|change| change.is_finite())
}

/// What changes are ranked by: a chance's own change, and a number's as a share of the old one.
/// Any other change ranks as a doubling does.
pub fn size(old: &Value, new: &Value) -> f64 {
    match (old, change(old, new)) {
        (Value::Percent(_), Some(change)) => change.abs(),
        (Value::Number(old), Some(change)) if *old != 0.0 => (change / old).abs(),
        _ => 1.0,
    }
}

/// Such as `+1.5 (+12%)` or `-3.2 points`; empty where there is nothing to subtract.
pub fn describe(old: &Value, new: &Value) -> String {
    let Some(change) = change(old, new) else { return String::new() };
    let sign = if change < 0.0 { '-' } else { '+' };
    match old {
        Value::Percent(_) => format!("{sign}{} points", significant(change.abs() * 100.0, 3)),
        Value::Number(0.0) => format!("{sign}{}", number::number(change.abs())),
        _ => format!("{sign}{} ({sign}{}%)", number::number(change.abs()), significant(size(old, new) * 100.0, 2)),
    }
}

/// Both answers as a report shows them or, if they would then look alike, in full.
pub fn sides(old: &Figure, new: &Figure) -> [String; 2] {
    let [before, after] = [old, new].map(number::figure);
    if before == after { [old, new].map(|figure| number::in_full(&figure.value)) } else { [before, after] }
}

fn is_same(old: &Value, new: &Value) -> bool {
    match (old, new) {
        // To stop being certain is a change, however small.
        (Value::Percent(old), Value::Percent(new)) if (*old == 1.0) != (*new == 1.0) => false,
        (Value::Number(old) | Value::Percent(old), Value::Number(new) | Value::Percent(new)) => {
            old == new || (old - new).abs() <= ROUNDING * old.abs().min(new.abs())
        }
        (Value::List(old), Value::List(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new))
        }
        (Value::Record(old), Value::Record(new)) => {
            old.len() == new.len() && old.iter().all(|(key, old)| new.get(key).is_some_and(|new| is_same(old, new)))
        }
        _ => old == new,
    }
}

/// Where the true answer lies.
fn interval(figure: &Figure) -> Option<(f64, f64)> {
    let middle = figure.value.as_f64()?;
    Some(match figure.accuracy {
        Accuracy::Exact => (middle, middle),
        Accuracy::Grid { error } => (middle - error, middle + error),
        Accuracy::Sampled { low, high, .. } => (low, high),
        Accuracy::FromSamples => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn exact(value: Value) -> Figure {
        Figure { value, accuracy: Accuracy::Exact }
    }

    fn sampled(middle: f64) -> Figure {
        let accuracy = Accuracy::Sampled { error: 0.5, low: middle - 1.0, high: middle + 1.0, times: 100, seed: 0 };
        Figure { value: Value::Number(middle), accuracy }
    }

    #[test]
    fn samples_move_only_when_their_intervals_part() {
        assert_eq!(movement(&sampled(10.0), &sampled(11.9)), Movement::Noise);
        assert_eq!(movement(&sampled(10.0), &sampled(12.1)), Movement::Moved);
    }

    #[test]
    fn rounding_is_no_change_but_lost_certainty_is() {
        let between = |old, new| movement(&exact(Value::Percent(old)), &exact(Value::Percent(new)));
        assert_eq!(between(0.1 + 0.2, 0.3), Movement::Still);
        assert_eq!(between(1.0, 1.0 - 1e-15), Movement::Moved);
        assert_eq!(between(0.0, 1e-30), Movement::Moved);
        assert_eq!(movement(&exact(Value::Number(3.0)), &exact(Value::Number(f64::INFINITY))), Movement::Moved);
    }

    #[test]
    fn chances_move_by_points_and_numbers_by_shares() {
        assert_eq!(describe(&Value::Percent(0.5), &Value::Percent(0.375)), "-12.5 points");
        assert_eq!(describe(&Value::Number(8.0), &Value::Number(10.0)), "+2 (+25%)");
    }
}

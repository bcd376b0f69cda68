//! Words a report's figures so that none claims more than its method can show.

use crate::render::document::{Block, Cell};
use crate::render::number;
use crate::report::{Accuracy, Spread, Value};

#[derive(Clone, Copy)]
pub struct Wording {
    accuracy: Accuracy,
    /// Whether each inexact figure has its own `≈`.
    marks: bool,
}

impl Wording {
    pub fn new(accuracy: Accuracy) -> Self {
        Self { accuracy, marks: true }
    }

    pub fn is_sampled(self) -> bool {
        matches!(self.accuracy, Accuracy::Sampled { .. })
    }

    pub fn value(self, value: &Value) -> Cell {
        self.qualify(value, number::value(value))
    }

    /// With the digits that an answer to be typed back into a script needs.
    pub fn closely(self, value: &Value) -> Cell {
        match self.accuracy {
            Accuracy::Exact => Cell::new(number::to_digits(value, 6), value.clone()),
            _ => self.value(value),
        }
    }

    pub fn in_full(self, value: &Value) -> Cell {
        match self.accuracy {
            Accuracy::Exact => Cell::new(number::in_full(value), value.clone()),
            _ => self.value(value),
        }
    }

    pub fn number(self, number: f64) -> Cell {
        self.value(&Value::Number(number))
    }

    pub fn chance(self, chance: f64) -> Cell {
        self.value(&Value::Percent(chance))
    }

    /// A figure in the unit of `spread`.
    pub fn amount(self, spread: &Spread, amount: f64) -> Cell {
        let value = in_unit(spread, amount);
        if self.is_sampled() { Cell::from(&value) } else { self.value(&value) }
    }

    /// For the body of a table, where the report's one `≈` note serves for every cell.
    pub fn tabular(self) -> Self {
        Self { marks: false, ..self }
    }

    /// The name of a least or greatest value, which a sample cannot vouch for.
    pub fn extreme(self, name: &str) -> String {
        if self.is_sampled() || self.accuracy == Accuracy::FromSamples { format!("{name} seen") } else { name.into() }
    }

    pub fn spread(self, spread: &Spread) -> Vec<(String, Cell)> {
        vec![
            (self.extreme("min"), Cell::from(&in_unit(spread, spread.min))),
            ("median".into(), self.amount(spread, spread.median)),
            (self.extreme("max"), Cell::from(&in_unit(spread, spread.max))),
            ("sd".into(), self.amount(spread, spread.sd)),
        ]
    }

    fn qualify(self, value: &Value, text: String) -> Cell {
        let text = match (self.accuracy, value) {
            (Accuracy::Sampled { .. }, Value::Percent(0.0)) => "none seen".into(),
            (Accuracy::Sampled { .. }, Value::Percent(1.0)) => "all seen".into(),
            (Accuracy::FromSamples, Value::Percent(0.0)) if !self.marks => "none seen".into(),
            (Accuracy::FromSamples, Value::Percent(1.0)) if !self.marks => "all seen".into(),
            (accuracy, _) if self.marks => number::roughly(value, text, accuracy),
            (accuracy, _) => number::roughly(value, text, accuracy).trim_start_matches('≈').into(),
        };
        Cell::new(text, value.clone())
    }
}

pub fn in_unit(spread: &Spread, amount: f64) -> Value {
    if spread.percent { Value::Percent(amount) } else { Value::Number(amount) }
}

pub fn verdict(headline: impl Into<String>, rest: impl Into<String>) -> Block {
    Block::Verdict { headline: headline.into(), rest: rest.into() }
}

/// A field's name as words: `hit_rate` is "hit rate".
pub fn label(name: &str) -> String {
    name.replace('_', " ")
}

/// `3–7`, or one number where the ends meet.
pub fn range(min: f64, max: f64) -> Cell {
    if min == max {
        return Cell::from(&Value::Number(min));
    }
    Cell::from(&Value::Named(number::span(&number::number(min), &number::number(max))))
}

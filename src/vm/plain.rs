//! A shortcut for the commonest instructions, whose operands hold no dice and no continuous roll.
//! Each gives `None` wherever the general path has anything more to do, such as an error to report.

use std::sync::Arc;

use super::fight::Aspect;
use super::world::World;
use super::{Luck, Machine};
use crate::num::Num;
use crate::symbol::Symbol;
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::code::{Function, Op, Operand, Random};
use crate::value::{MAX_HP, Outcome, Sheet, Style, Value};

/// A value that owns nothing, and so can stay in the processor's registers.
#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Number(Num, Style),
    Bool(bool),
}

impl Scalar {
    #[inline(always)]
    pub fn store(self, register: &mut Value) {
        match self {
            Scalar::Number(number, style) => register.assign(Value::Number(number, style)),
            Scalar::Bool(truth) => register.assign(Value::Bool(truth)),
        }
    }
}

impl From<Scalar> for Value {
    #[inline]
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Number(number, style) => Value::Number(number, style),
            Scalar::Bool(truth) => Value::Bool(truth),
        }
    }
}

/// For the operations that need no machine.
#[inline(always)]
pub(super) fn plain_scalar<'v>(op: &Op, args: &[Operand], read: impl Fn(Operand) -> &'v Value) -> Option<Scalar> {
    let value = match *args {
        [a, b] => return plain_binary(op, read(a), read(b)),
        [only] => read(only),
        _ => return None,
    };
    match (op, value) {
        (Op::Field(name), Value::Sheet(sheet)) => number_of(sheet, *name),
        (_, &Value::Number(number, style)) => on_scalar(op, Scalar::Number(number, style)),
        (_, &Value::Bool(truth)) => on_scalar(op, Scalar::Bool(truth)),
        _ => None,
    }
}

#[inline(always)]
pub(super) fn number_of(sheet: &Sheet, stat: Symbol) -> Option<Scalar> {
    let position = sheet.table().position(stat).filter(|at| *at > MAX_HP && sheet.rules.native.is_none())?;
    sheet.stored_number(position).map(|(number, style)| Scalar::Number(number, style))
}

#[inline(always)]
pub(super) fn on_scalar(op: &Op, scalar: Scalar) -> Option<Scalar> {
    match (op, scalar) {
        (Op::Move | Op::Bind { .. }, _) => Some(scalar),
        (Op::Not, Scalar::Bool(truth)) => Some(Scalar::Bool(!truth)),
        (Op::Function(Function::Round(rounding)), Scalar::Number(number, Style::Plain | Style::Percent)) => {
            Some(Scalar::Number(number.round(*rounding), Style::Plain))
        }
        _ => None,
    }
}

impl Machine<'_, '_> {
    /// For what [`plain_scalar`] leaves.
    #[inline(always)]
    pub(super) fn plain_unary(&mut self, op: &Op, value: &Value, world: &World) -> Option<Value> {
        match (op, value) {
            (Op::Field(name), Value::Live(who, stats)) => {
                let (stage, who) = (self.stage.as_mut()?, *who as usize);
                let sheet = stats.as_ref().unwrap_or(&stage.cast.sheets[who]);
                let is_fixed = stats.is_some() || stage.cast.aspect_cell(who, Aspect::STATS).is_none();
                let position = sheet.table().position(*name)?;
                let value = match stage.cast.cells_of[who][position] {
                    None if position != MAX_HP && is_fixed => sheet.stored(position),
                    None if position == MAX_HP && !stage.cast.layout.is_immortal(who) => stage.cast.max_hp(who).ok()?,
                    // The exact driver may do without reading it.
                    Some(cell) if self.mode.luck == Luck::Sampled && !stage.cast.layout.is_immortal(who) => {
                        self.touches += 1;
                        match world.change(cell) {
                            Some(change) => Some(change.value.clone()).filter(|_| !change.adds)?,
                            None => stage.cast.decode(cell, stage.view.read(cell).ok()?, stage.view.codec),
                        }
                    }
                    _ => return None,
                };
                (!matches!(value, Value::Nothing)).then_some(value)
            }
            (Op::Field(name), Value::Sheet(sheet)) if sheet.rules.native.is_none() => {
                let position = sheet.table().position(*name)?;
                sheet.get(position).ok().filter(|value| !matches!(value, Value::Nothing))
            }
            (Op::Move | Op::Bind { .. }, Value::Live(..) | Value::Sheet(_)) => Some(value.clone()),
            (&Op::Outcome { name: Some(name), landed: true }, &Value::Number(damage, Style::Plain))
                if damage.is_positive() && !damage.is_float() =>
            {
                Some(Value::Outcome(Arc::new(Outcome { name, landed: true, damage: value.clone() })))
            }
            (Op::Random(Random::Chance), Value::Number(chance, _)) if self.mode.luck != Luck::Withheld => {
                match (chance.is_positive(), chance.order(Num::ONE).is_lt()) {
                    (true, true) => self.rng().map(|rng| Value::Bool(rng.unit() < chance.to_f64())),
                    (is_certain, _) => Some(Value::Bool(is_certain)),
                }
            }
            _ => None,
        }
    }
}

#[inline(always)]
pub(super) fn plain_binary(op: &Op, a: &Value, b: &Value) -> Option<Scalar> {
    match (op, a, b) {
        (_, &Value::Number(x, x_style), &Value::Number(y, y_style)) => on_numbers(op, (x, x_style), (y, y_style)),
        (Op::Compare(op @ (Comparison::Equal | Comparison::NotEqual)), Value::Text(a), Value::Text(b))
            if a.len() < 64 =>
        {
            Some(Scalar::Bool((a == b) == (*op == Comparison::Equal)))
        }
        _ => None,
    }
}

#[inline(always)]
pub(super) fn on_numbers(op: &Op, (x, x_style): (Num, Style), (y, y_style): (Num, Style)) -> Option<Scalar> {
    if x_style == Style::Chance || y_style == Style::Chance {
        return None;
    }
    let (result, style) = match op {
        Op::Arithmetic(Arithmetic::Add) => (x + y, x_style.and(y_style)),
        Op::Arithmetic(Arithmetic::Subtract) => (x - y, x_style.and(y_style)),
        Op::Arithmetic(Arithmetic::Multiply) => (x * y, Style::Plain),
        Op::Arithmetic(Arithmetic::Divide) => (x.over(y)?, Style::Plain),
        Op::Function(Function::Min) => (if y.compare(x).is_lt() { y } else { x }, x_style.and(y_style)),
        Op::Function(Function::Max) => (if y.compare(x).is_gt() { y } else { x }, x_style.and(y_style)),
        Op::Compare(comparison) => return comparison.holds_for(x.compare(y)).map(Scalar::Bool),
        _ => return None,
    };
    // A float may have overflowed, or be the noise that is left when two cancel.
    let is_sound = |size: f64| size.is_finite() && size >= 1e-12 * x.to_f64().abs();
    (!result.is_float() || is_sound(result.to_f64().abs())).then_some(Scalar::Number(result, style))
}

impl Comparison {
    /// `None` for `in`, which is about no order.
    #[inline]
    pub(in crate::vm) fn holds_for(self, order: std::cmp::Ordering) -> Option<bool> {
        Some(match self {
            Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::AtMost => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::AtLeast => order.is_ge(),
            Comparison::In => return None,
        })
    }
}

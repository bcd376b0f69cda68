//! A shortcut for short code that only computes and tosses coins, as a search's formula or a simple `attack` does.
//!
//! Each path is followed to its end, depth first, and none are merged. At anything else (dice, a loop, a fight's
//! state, an error) it gives up, having changed nothing, and the general evaluator starts afresh.

use smallvec::SmallVec;

use super::plain::{Scalar, number_of, on_numbers, on_scalar};
use super::world::World;
use super::{Luck, Machine};
use crate::dist::both;
use crate::meter::INSTRUCTION;
use crate::num::Num;
use crate::value::code::{Instruction, Op, Operand, Random};
use crate::value::{Closure, Style, Value, with_stack};

/// Past so many lines over all paths, merging them would pay.
const MOST_LINES: u64 = 600;

/// What each path returned, and its chance.
pub type Returns<T = Value> = SmallVec<[(T, f64); 4]>;

/// What a register holds. It owns nothing, so registers are copied and left behind for free.
#[derive(Clone, Copy)]
enum Held<'v> {
    Number(Num, Style),
    Bool(bool),
    Lent(&'v Value),
    /// A position in the walk's `made`.
    Made(usize),
}

#[derive(Default)]
struct Walk<'v> {
    /// Those of each call and path that is under way, end to end.
    registers: Vec<Held<'v>>,
    made: SmallVec<[Value; 4]>,
    returns: Returns<Held<'v>>,
    lines: u64,
}

/// A call in progress.
#[derive(Clone, Copy)]
struct Frame<'v> {
    closure: &'v Closure,
    /// Where its registers begin.
    base: usize,
}

impl<'v> From<&'v Value> for Held<'v> {
    #[inline(always)]
    fn from(value: &'v Value) -> Self {
        match *value {
            Value::Number(number, style) => Held::Number(number, style),
            Value::Bool(truth) => Held::Bool(truth),
            _ => Held::Lent(value),
        }
    }
}

impl From<Scalar> for Held<'_> {
    #[inline(always)]
    fn from(scalar: Scalar) -> Self {
        match scalar {
            Scalar::Number(number, style) => Held::Number(number, style),
            Scalar::Bool(truth) => Held::Bool(truth),
        }
    }
}

impl<'v> Walk<'v> {
    #[inline(always)]
    fn read(&self, Frame { closure, base }: Frame<'v>, operand: Operand) -> Held<'v> {
        match operand {
            Operand::Register(register) | Operand::Last(register) => self.registers[base + register as usize],
            Operand::Constant(index) => Held::from(&closure.code.constants[index as usize]),
            Operand::Captured(index) => Held::from(&closure.captured[index as usize]),
        }
    }

    fn value(&self, held: Held) -> Value {
        match held {
            Held::Number(number, style) => Value::Number(number, style),
            Held::Bool(truth) => Value::Bool(truth),
            Held::Lent(value) => value.clone(),
            Held::Made(position) => self.made[position].clone(),
        }
    }

    fn keep(&mut self, value: Value) -> Held<'v> {
        match value {
            Value::Number(number, style) => Held::Number(number, style),
            Value::Bool(truth) => Held::Bool(truth),
            _ => {
                self.made.push(value);
                Held::Made(self.made.len() - 1)
            }
        }
    }

    /// For a call whose arguments are the registers from `base` on.
    fn enter(&mut self, closure: &'v Closure, base: usize) -> Frame<'v> {
        self.registers.resize(base + closure.code.registers as usize, Held::Lent(&Value::Nothing));
        Frame { closure, base }
    }

    #[inline(always)]
    fn scalar(&self, frame: Frame<'v>, op: &Op, args: &[Operand]) -> Option<Scalar> {
        match *args {
            [a, b] => match (self.read(frame, a), self.read(frame, b)) {
                (Held::Number(x, x_style), Held::Number(y, y_style)) => on_numbers(op, (x, x_style), (y, y_style)),
                _ => None,
            },
            [only] => match (op, self.read(frame, only)) {
                (Op::Field(name), Held::Lent(Value::Sheet(sheet))) => number_of(sheet, *name),
                (_, Held::Number(number, style)) => on_scalar(op, Scalar::Number(number, style)),
                (_, Held::Bool(truth)) => on_scalar(op, Scalar::Bool(truth)),
                _ => None,
            },
            _ => None,
        }
    }
}

impl Machine<'_, '_> {
    /// `None` if it gives up.
    pub fn run_directly(&mut self, closure: &Closure, args: &[Value]) -> Option<Returns> {
        let mut walk = Walk { registers: Vec::with_capacity(4 * closure.code.registers as usize), ..Walk::default() };
        walk.registers.extend(args.iter().map(Held::from));
        let done = self.walk(walk.enter(closure, 0), 0, 1.0, &mut walk);
        self.meter.spend(walk.lines * INSTRUCTION).ok().and(done)?;
        Some(walk.returns.iter().map(|&(held, chance)| (walk.value(held), chance)).collect())
    }

    fn walk<'v>(&mut self, frame: Frame<'v>, mut at: usize, chance: f64, walk: &mut Walk<'v>) -> Option<()> {
        let lines = &frame.closure.code.lines[..];
        while walk.lines < MOST_LINES {
            walk.lines += 1;
            at = match &lines[at].instruction {
                Instruction::Do { to, op, args } => {
                    let to = *to as usize;
                    walk.registers[frame.base + to] = match walk.scalar(frame, op, args) {
                        Some(scalar) => scalar.into(),
                        None => {
                            let first = walk.returns.len();
                            self.branch_out(frame, op, args, walk)?;
                            if walk.returns.len() > first + 1 {
                                return self.walk_each(frame, (at + 1, to), first, chance, walk);
                            }
                            walk.returns.pop()?.0
                        }
                    };
                    at + 1
                }
                Instruction::Branch { test, when, target } => match walk.read(frame, *test) {
                    Held::Bool(truth) if truth == *when => target.line as usize,
                    Held::Bool(_) => at + 1,
                    _ => return None,
                },
                Instruction::Jump(target) => target.line as usize,
                Instruction::Pause | Instruction::Await(_) => at + 1,
                Instruction::Return(operand) => {
                    walk.returns.push((walk.read(frame, *operand), chance));
                    return Some(());
                }
                Instruction::Next { .. } | Instruction::Count { .. } => return None,
            };
        }
        None
    }

    /// Goes on from a line with each of the returns from `first` on, in a register.
    #[inline(never)]
    fn walk_each<'v>(
        &mut self,
        frame: Frame<'v>,
        (line, register): (usize, usize),
        first: usize,
        chance: f64,
        walk: &mut Walk<'v>,
    ) -> Option<()> {
        let (ways, base) = (Returns::from_slice(&walk.returns[first..]), walk.registers.len());
        walk.returns.truncate(first);
        for (held, onward) in ways {
            walk.registers.extend_from_within(frame.base..frame.base + frame.closure.code.registers as usize);
            walk.registers[base + register] = held;
            with_stack(|| self.walk(Frame { base, ..frame }, line, both(chance, onward), walk))?;
            walk.registers.truncate(base);
        }
        Some(())
    }

    /// Adds the results of one operation to the walk's returns.
    #[inline(never)]
    fn branch_out<'v>(&mut self, frame: Frame<'v>, op: &Op, args: &[Operand], walk: &mut Walk<'v>) -> Option<()> {
        let is_exact = self.mode.luck == Luck::Exact;
        let held = match (op, args.first().map(|&first| walk.read(frame, first))) {
            (Op::Call { .. }, Some(Held::Lent(Value::Closure(callee)))) => {
                let base = walk.registers.len();
                args[1..].iter().for_each(|&operand| walk.registers.push(walk.read(frame, operand)));
                with_stack(|| self.walk(walk.enter(callee, base), 0, 1.0, walk))?;
                walk.registers.truncate(base);
                return Some(());
            }
            (Op::Move | Op::Bind { .. }, Some(sheet @ Held::Lent(Value::Sheet(_)))) => sheet,
            (Op::Random(Random::Chance), Some(Held::Number(chance, _))) if is_exact => {
                let (may, may_not) = (chance.is_positive(), chance.order(Num::ONE).is_lt());
                if may && may_not {
                    walk.returns.push((Held::Bool(true), chance.to_f64()));
                    walk.returns.push((Held::Bool(false), (Num::ONE - chance).to_f64()));
                    return Some(());
                }
                Held::Bool(may)
            }
            (Op::Random(Random::Uniform), Some(Held::Number(low, a))) if is_exact => {
                match walk.read(frame, *args.get(1)?) {
                    Held::Number(high, b) if low == high => Held::Number(low, a.and(b)),
                    _ => return None,
                }
            }
            (
                Op::Move
                | Op::Bind { .. }
                | Op::Test
                | Op::Arithmetic(_)
                | Op::Power
                | Op::Negate
                | Op::Compare(_)
                | Op::Function(_)
                | Op::Index
                | Op::Field(_)
                | Op::Outcome { .. },
                _,
            ) => {
                let value = |operand| walk.value(walk.read(frame, operand));
                let value = match *args {
                    [only] => self.compute_directly(op, &mut [value(only)]),
                    _ => self.compute_directly(op, &mut SmallVec::<[_; 3]>::from_iter(args.iter().copied().map(value))),
                };
                walk.keep(value?)
            }
            _ => return None,
        };
        walk.returns.push((held, 1.0));
        Some(())
    }

    fn compute_directly(&mut self, op: &Op, values: &mut [Value]) -> Option<Value> {
        let mut world = World::default();
        if let [only] = values
            && let Some(value) = self.plain_unary(op, only, &world)
        {
            return Some(value);
        }
        values.iter().all(is_inert).then(|| self.reckoner(&mut world).compute(op, values).ok()).flatten()
    }
}

/// Holds nothing to roll, and means the same in a fight as outside one.
fn is_inert(value: &Value) -> bool {
    match value {
        Value::Number(..) | Value::Bool(_) | Value::Text(_) => true,
        Value::Record(_) | Value::Outcome(_) => {
            let contents = value.contents();
            !(contents.dice || contents.ranges || contents.ramps)
        }
        _ => false,
    }
}

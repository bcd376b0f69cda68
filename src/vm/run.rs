//! Runs code. Paths that split wait for each other wherever they may have become equal.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::blur::blur;
use super::path::Path;
use super::plain::plain_scalar;
use super::world::{Gather, Outcomes, World};
use super::{Luck, Machine, Mode, Usage, needs_roll};
use crate::dist::{Tally, both};
use crate::fault::{Fault, Result};
use crate::meter::{INSTRUCTION, STATE};
use crate::num::Num;
use crate::value::code::{Instruction, Line, Meeting, Op, Operand, Register};
use crate::value::{Answer, Closure, Frame, Shared, Value, with_stack};

/// All the paths through one call.
struct Paths<'c> {
    closure: &'c Arc<Closure>,
    /// By line. Taking the earliest first keeps the paths through a loop in step.
    waiting: BTreeMap<u32, Tally<Path>>,
    /// No other path is under way, so this one need wait for none.
    alone: bool,
    results: Gather,
    /// The reports that the paths now under way have asked for, by line and by what they say.
    reports: FxHashMap<(u32, Shared<()>), Shared<Answer>>,
}

impl Paths<'_> {
    /// Gives paths that ask the same question side by side one report, so that they can merge again.
    fn share(&mut self, line: u32, answer: &mut Shared<Answer>) {
        if let Some(identity) = answer.body.identity() {
            *answer = self.reports.entry((line, identity)).or_insert_with(|| answer.clone()).clone();
        }
    }
}

/// Where a path is, and how likely.
#[derive(Clone, Copy)]
struct At {
    line: u32,
    chance: f64,
    /// It has just split from others, so it waits for them after this line.
    split: bool,
}

impl Machine<'_, '_> {
    pub(super) fn start(&mut self, closure: &Arc<Closure>, args: &[Value], world: &mut World) -> Result<Outcomes> {
        let mut registers = Vec::with_capacity(closure.code.registers as usize);
        registers.extend_from_slice(args);
        registers.resize_with(closure.code.registers as usize, Value::default);
        self.run(closure, 0, registers, world)
    }

    /// Goes on with a call that paused, starting with any call of its own that had.
    pub(super) fn resume(&mut self, frame: &Frame, world: &mut World) -> Result<Outcomes> {
        let (closure, line, mut registers) = match frame {
            Frame::Call { closure, line, registers } => (closure, *line, registers.clone()),
            Frame::Hook { inner, acting, then, args } => {
                return self.hooked(*acting, (then, args), world, |it, world| with_stack(|| it.resume(inner, world)));
            }
            Frame::Choice { chooser, items, names, .. } => return self.take_answer(*chooser, items, names, world),
        };
        let Instruction::Await(result) = closure.code.lines[line as usize].instruction else {
            return self.run(closure, line, registers, world);
        };
        let Value::Paused(inner) = std::mem::take(&mut registers[result as usize]) else { return Err(needs_roll()) };
        let outcomes = with_stack(|| self.resume(&inner, world))?;
        // A roll stays whole until something looks at it, as it would had the call not stopped.
        let outcomes = match outcomes {
            Outcomes::Odds(faces) if self.meter.shortcuts() => Outcomes::One(Value::Pending(faces)),
            outcomes => outcomes,
        };
        self.then(outcomes, world, &mut |machine, value, world| {
            let mut registers = registers.clone();
            registers[result as usize] = value;
            machine.run(closure, line, registers, world)
        })
    }

    fn run(&mut self, closure: &Arc<Closure>, line: u32, registers: Vec<Value>, world: &mut World) -> Result<Outcomes> {
        // Calls cannot loop, but dice kept in a `state` can be made to roll themselves.
        const DEEPEST: u32 = 4096;
        if self.depth == DEEPEST {
            return Err(Fault::new(format!("these dice roll other dice more than {DEEPEST} deep")));
        }
        self.depth += 1;
        let mut path = Path { registers, world: std::mem::take(world) };
        let outcomes = with_stack(|| match self.run_straight(closure, &mut path, line)? {
            ControlFlow::Break(value) => {
                *world = path.world;
                Ok(Outcomes::One(value))
            }
            ControlFlow::Continue(line) => self.run_all_paths(closure, path, line, world),
        });
        self.depth -= 1;
        outcomes
    }

    /// A shortcut for code outside any fight that may roll nothing, and so has one path. Gives what it returns, or
    /// the first line that is left to the general case.
    #[inline(always)]
    fn run_straight(&mut self, closure: &Closure, path: &mut Path, mut at: u32) -> Result<ControlFlow<Value, u32>> {
        let has_one_path = self.mode.luck == Luck::Withheld && self.stage.is_none() && path.world.rolls.is_empty();
        if !(has_one_path && self.mode.usage == Usage::Used && self.shortcuts()) {
            return Ok(ControlFlow::Continue(at));
        }
        loop {
            if !closure.code.lines[at as usize].builds_or_asks() {
                (at, _) = self.run_plainly(closure, path, at, true)?;
            }
            let line = &closure.code.lines[at as usize];
            let (to, op, args) = match &line.instruction {
                Instruction::Do { to, op, args } if !matches!(op, Op::Myself) => (to, op, args),
                Instruction::Return(operand) => return Ok(ControlFlow::Break(path.fetch(*operand, closure))),
                _ => return Ok(ControlFlow::Continue(at)),
            };
            self.meter.spend(INSTRUCTION).map_err(|fault| fault.at(line.span))?;
            let mut fetch = |operand| path.fetch(operand, closure);
            let outcomes = match **args {
                [a] => self.operate(op, &mut [fetch(a)], &mut path.world),
                [a, b] => self.operate(op, &mut [fetch(a), fetch(b)], &mut path.world),
                _ => self.operate(op, &mut Vec::from_iter(args.iter().copied().map(fetch)), &mut path.world),
            };
            match outcomes {
                Ok(Outcomes::One(value)) => path.registers[*to as usize] = value,
                Ok(_) => return Err(needs_roll()),
                Err(fault) => return Err(placed(fault, line)),
            }
            path.clear(&line.expiring);
            at += 1;
        }
    }

    #[inline(never)]
    fn run_all_paths(&mut self, closure: &Arc<Closure>, path: Path, line: u32, world: &mut World) -> Result<Outcomes> {
        let (results, (waiting, reports)) = (Gather::new(&path.world), Default::default());
        let mut paths = Paths { closure, waiting, alone: true, results, reports };
        self.advance(&mut paths, path, At { line, chance: 1.0, split: false })?;
        while let Some((line, mut group)) = paths.waiting.pop_first() {
            if group.len() > 1 && closure.code.lines[line as usize].meeting == Meeting::PathsJoin {
                group = self.look_at_all(group)?;
            }
            paths.reports.clear();
            paths.alone = group.len() == 1 && paths.waiting.is_empty();
            for (path, chance) in group.finish() {
                self.advance(&mut paths, path, At { line, chance, split: false })?;
            }
        }
        Ok(paths.results.finish(world))
    }

    /// Paths that hold different pending rolls would never merge, so where they join, all are looked at.
    fn look_at_all(&mut self, mut group: Tally<Path>) -> Result<Tally<Path>> {
        let first_pending =
            |group: &Tally<Path>| group.values().find_map(|path| path.registers.iter().position(is_pending));
        while let Some(register) = first_pending(&group) {
            for (mut path, chance) in std::mem::take(&mut group).finish() {
                let Value::Pending(faces) = path.registers[register].clone() else {
                    group.add(path, chance);
                    continue;
                };
                for (face, onward) in faces.iter() {
                    path.registers[register] = face.clone();
                    self.file(&mut group, path.clone(), both(chance, *onward))?;
                }
            }
        }
        Ok(group)
    }

    fn file(&self, group: &mut Tally<Path>, path: Path, chance: f64) -> Result<()> {
        let items: usize = path.registers.iter().map(|value| value.contents().size.min(64) as usize).sum();
        let bytes = (path.registers.len() + items) * size_of::<Value>() + path.world.bytes();
        self.meter.spend(2 * STATE + bytes as u64 / 4)?;
        group.add(path, chance);
        group.check_size_with(bytes, self.meter)
    }

    fn wait(&self, paths: &mut Paths, mut path: Path, line: u32, chance: f64) -> Result<()> {
        path.world.forget_rolls(paths.results.kept(), &path.registers);
        self.file(paths.waiting.entry(line).or_default(), path, chance)
    }

    /// Runs one path until it returns, splits, or must wait for others.
    fn advance(&mut self, paths: &mut Paths, mut path: Path, mut at: At) -> Result<()> {
        let lines = &paths.closure.code.lines;
        let takes_shortcuts = self.shortcuts();
        loop {
            if takes_shortcuts && !at.split {
                let (line, must_wait) = self.run_plainly(paths.closure, &mut path, at.line, paths.alone)?;
                if must_wait {
                    return self.wait(paths, path, line, at.chance);
                }
                at.line = line;
            }
            let line = &lines[at.line as usize];
            self.meter.spend(INSTRUCTION).map_err(|fault| fault.at(line.span))?;
            if let Some(register) = self.must_look_at(line, &path) {
                let Value::Pending(faces) = std::mem::take(&mut path.registers[register]) else { continue };
                paths.alone = false;
                return faces.iter().try_for_each(|(face, onward)| {
                    let mut path = path.clone();
                    path.registers[register] = face.clone();
                    self.advance(paths, path, At { chance: both(at.chance, *onward), split: true, ..at })
                });
            }
            let Some(next) = self.execute(paths, &mut path, line, at).map_err(|fault| placed(fault, line))? else {
                return Ok(());
            };
            if at.split || !paths.alone && lines[next as usize].meeting != Meeting::None {
                return self.wait(paths, path, next, at.chance);
            }
            at.line = next;
        }
    }

    /// Runs lines for as long as their operands are plain. Gives the next one, and whether the path must wait there.
    #[inline]
    fn run_plainly(&mut self, closure: &Closure, path: &mut Path, mut at: u32, is_alone: bool) -> Result<(u32, bool)> {
        let (lines, mut count) = (&closure.code.lines, 0);
        // Each loop has a line that is left to the general path, and so passes the meter.
        loop {
            let Line { instruction, expiring, .. } = &lines[at as usize];
            let operand = |operand: Operand| path.peek(operand, closure);
            let jump = match instruction {
                Instruction::Do { to, op, args } => {
                    if let Some(scalar) = plain_scalar(op, args, operand) {
                        args.iter().for_each(|&operand| path.spend(operand));
                        scalar.store(&mut path.registers[*to as usize]);
                    } else if let [only] = **args
                        && let Some(result) = self.plain_unary(op, operand(only), &path.world)
                    {
                        path.spend(only);
                        path.registers[*to as usize].assign(result);
                    } else {
                        break;
                    }
                    None
                }
                Instruction::Branch { test, when, target } => {
                    let Value::Bool(truth) = *operand(*test) else { break };
                    path.spend(*test);
                    (truth == *when).then_some(target)
                }
                Instruction::Jump(target) if target.line > at => Some(target),
                Instruction::Pause if !self.mode.may_pause => None,
                Instruction::Await(result)
                    if !matches!(path.registers[*result as usize], Value::Paused(_) | Value::Pending(_)) =>
                {
                    None
                }
                _ => break,
            };
            count += 1;
            at = jump.map(|target| path.jump(target)).unwrap_or_else(|| {
                path.clear(expiring);
                at + 1
            });
            if !is_alone && lines[at as usize].meeting != Meeting::None {
                return self.meter.spend(count * INSTRUCTION).map(|()| (at, true));
            }
        }
        self.meter.spend(count * INSTRUCTION).map(|()| (at, false))
    }

    /// A register with a pending roll that this line reads but does not use up.
    #[inline]
    fn must_look_at(&self, line: &Line, path: &Path) -> Option<usize> {
        let pending = |register: Register| is_pending(&path.registers[register as usize]).then_some(register as usize);
        let kept =
            |operand: &Operand| if let Operand::Register(register) = *operand { pending(register) } else { None };
        match &line.instruction {
            Instruction::Do { args, .. } => args.iter().find_map(kept),
            Instruction::Branch { test, .. } => kept(test),
            Instruction::Next { items: register, .. } | Instruction::Count { left: register, .. } => pending(*register),
            Instruction::Pause if self.should_pause(&path.world) => path.registers.iter().position(is_pending),
            Instruction::Await(result) if matches!(path.registers[*result as usize], Value::Paused(_)) => {
                path.registers.iter().position(is_pending)
            }
            _ => None,
        }
    }

    /// Gives the next line, or `None` once the path has returned or been handed on.
    #[inline]
    fn execute(&mut self, paths: &mut Paths, path: &mut Path, line: &Line, at: At) -> Result<Option<u32>> {
        let closure = paths.closure;
        let onward = |path: &mut Path| {
            path.clear(&line.expiring);
            at.line + 1
        };
        match &line.instruction {
            Instruction::Do { to, op: Op::Myself, .. } => {
                path.registers[*to as usize] = Value::Closure(closure.clone());
                Ok(Some(onward(path)))
            }
            Instruction::Do { to, op, args } => {
                let mut values = SmallVec::<[Value; 4]>::new();
                args.iter().for_each(|&operand| values.push(path.fetch(operand, closure)));
                let lines = &closure.code.lines[at.line as usize..];
                let unread = match self.puts_off_reads() {
                    true => self.without_reading(op, &values, lines, &mut path.world)?,
                    false => None,
                };
                let mut outcomes = match unread {
                    Some(value) => Outcomes::One(value),
                    None if self.mode.usage == Usage::Printed && !is_returned(&closure.code.lines, at.line) => {
                        let mode = Mode { usage: Usage::Used, ..self.mode };
                        self.in_mode(mode, |machine| machine.operate(op, &mut values, &mut path.world))?
                    }
                    None => self.operate_watched(op, &mut values, &mut path.world, closure, at.line, at.chance)?,
                };
                if let (Outcomes::One(Value::Answer(answer)), Op::Ask(_), false) = (&mut outcomes, op, paths.alone) {
                    paths.share(at.line, answer);
                }
                self.land(paths, path, outcomes, at, true, |path, value| {
                    path.registers[*to as usize].assign(value);
                    onward(path)
                })
            }
            Instruction::Branch { test, when, target } => {
                let outcomes = match path.fetch(*test, closure) {
                    Value::Bool(truth) if !self.is_watched() => Outcomes::One(Value::Bool(truth)),
                    test => {
                        self.operate_watched(&Op::Test, &mut [test], &mut path.world, closure, at.line, at.chance)?
                    }
                };
                self.land(paths, path, outcomes, at, false, |path, truth| {
                    if matches!(truth, Value::Bool(truth) if truth == *when) { path.jump(target) } else { onward(path) }
                })
            }
            Instruction::Jump(target) => Ok(Some(path.jump(target))),
            Instruction::Next { item, items, index, done } => {
                let position = path.registers[*index as usize].number()?.0.as_int().unwrap_or(0);
                let next = match &path.registers[*items as usize] {
                    Value::List(list) => list.get(position as usize).cloned(),
                    Value::Range(range) => ((position as u64) < range.count()?).then(|| range.at(position as u64)),
                    _ => return Err(needs_roll()),
                };
                let Some(next) = next else { return Ok(Some(path.jump(done))) };
                path.registers[*index as usize] = Value::int(position + 1);
                path.registers[*item as usize] = next;
                Ok(Some(onward(path)))
            }
            Instruction::Count { left, done } => match &mut path.registers[*left as usize] {
                Value::Number(left, _) if left.is_positive() => {
                    *left = *left - Num::ONE;
                    Ok(Some(onward(path)))
                }
                Value::Number(..) => Ok(Some(path.jump(done))),
                _ => Err(needs_roll()),
            },
            // A continuous roll that this call or a caller holds could not be kept from one step to the next.
            Instruction::Pause
                if self.should_pause(&path.world)
                    && paths.results.kept().is_empty()
                    && !holds_ramps(&path.registers) =>
            {
                self.pause(paths, path, at)
            }
            Instruction::Await(result) if matches!(path.registers[*result as usize], Value::Paused(_)) => {
                refuse_ramps(&path.registers)?;
                let asks = |held: &Value| matches!(held, Value::Paused(frame) if matches!(frame.innermost(), Frame::Choice { .. }));
                if self.meter.shortcuts() && asks(&path.registers[*result as usize]) {
                    blur(closure, at.line, &mut path.registers);
                }
                self.pause(paths, path, at)
            }
            Instruction::Pause | Instruction::Await(_) => Ok(Some(onward(path))),
            Instruction::Return(operand) => {
                let given = path.fetch(*operand, closure);
                if let Some(watch) = self.watch() {
                    watch.note_return(closure, at.line, &given, &path.world, at.chance);
                }
                let outcomes = match given {
                    Value::Pending(faces) => Outcomes::Odds(faces),
                    value => Outcomes::One(value),
                };
                paths.results.add(outcomes, std::mem::take(&mut path.world), at.chance, self.meter).map(|()| None)
            }
        }
    }

    /// Hands each of the outcomes to `place`, which stores it and gives the next line.
    #[inline]
    fn land(
        &mut self,
        paths: &mut Paths,
        path: &mut Path,
        outcomes: Outcomes,
        at: At,
        may_pend: bool,
        place: impl Fn(&mut Path, Value) -> u32,
    ) -> Result<Option<u32>> {
        match outcomes {
            Outcomes::One(value) => Ok(Some(place(path, value))),
            Outcomes::Odds(faces) if may_pend && self.meter.shortcuts() => Ok(Some(place(path, Value::Pending(faces)))),
            outcomes => {
                paths.alone = false;
                let split = outcomes.each(std::mem::take(&mut path.world), |value, world, onward| {
                    let mut path = Path { registers: path.registers.clone(), world };
                    let next = place(&mut path, value);
                    self.wait(paths, path, next, both(at.chance, onward))
                });
                split.map(|()| None)
            }
        }
    }

    fn pause(&mut self, paths: &mut Paths, path: &mut Path, at: At) -> Result<Option<u32>> {
        let frame = Frame::Call {
            closure: paths.closure.clone(),
            line: at.line,
            registers: std::mem::take(&mut path.registers),
        };
        let paused = Outcomes::One(Value::Paused(Arc::new(frame)));
        paths.results.add(paused, std::mem::take(&mut path.world), at.chance, self.meter).map(|()| None)
    }
}

#[inline]
fn is_pending(value: &Value) -> bool {
    matches!(value, Value::Pending(_))
}

fn holds_ramps(values: &[Value]) -> bool {
    values.iter().any(|value| value.contents().ramps)
}

/// Only a choice stops work that holds a continuous roll.
pub(super) fn refuse_ramps(held: &[Value]) -> Result<()> {
    match holds_ramps(held) {
        true => {
            Err(Fault::too_big("a chooser here has seen a continuous roll", "rounding the roll would make it exact"))
        }
        false => Ok(()),
    }
}

/// Whether the line asks or calls, and its result becomes the code's own untouched, alone or as a column of a record.
fn is_returned(lines: &[Line], mut at: u32) -> bool {
    let Instruction::Do { to: mut held, op: Op::Ask(_) | Op::Call { .. } | Op::Defer, .. } =
        lines[at as usize].instruction
    else {
        return false;
    };
    loop {
        at += 1;
        let is_held = |operand: &Operand| matches!(*operand, Operand::Register(it) | Operand::Last(it) if it == held);
        match lines.get(at as usize).map(|line| &line.instruction) {
            Some(Instruction::Return(operand)) => return is_held(operand),
            Some(Instruction::Jump(target)) if target.line > at => at = target.line - 1,
            Some(Instruction::Do { to, op: Op::Move | Op::Record(_), args }) if args.contains(&Operand::Last(held)) => {
                held = *to
            }
            Some(Instruction::Do { to, args, .. }) if *to != held && !args.iter().any(is_held) => {}
            _ => return false,
        }
    }
}

#[cold]
fn placed(fault: Fault, line: &Line) -> Fault {
    match &line.instruction {
        Instruction::Do { op: Op::Ask(_) | Op::Mean | Op::Probability | Op::Percentile, .. } => {
            fault.via(line.span, "reached from this query")
        }
        Instruction::Do { op: Op::Call { .. } | Op::Defer, .. } if fault.related.len() < 3 => {
            fault.via(line.span, "called here")
        }
        Instruction::Do { op: Op::Gain { .. } | Op::Summon, .. } if fault.related.len() < 3 => {
            fault.via(line.span, "reached from here")
        }
        Instruction::Do { op: Op::With | Op::Matchup, .. } => fault.via(line.span, "applied here"),
        _ => fault.at(line.span),
    }
}

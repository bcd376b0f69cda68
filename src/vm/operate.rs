//! One operation: rolls what it must of its arguments, and then performs it on each way they fall.

use std::cmp::Ordering;
use std::sync::Arc;

use smallvec::SmallVec;

use super::continuous::{Reckoner, Stop};
use super::world::{Gather, Outcomes, World};
use super::{Asking, Luck, Machine, Mode, needs_roll};
use crate::dist::{self, Dist, Piece, Tally, both};
use crate::fault::{Cause, Fault, Result};
use crate::meter::{INSTRUCTION, STATE};
use crate::num::Num;
use crate::signal::Signal;
use crate::syntax::ast::{Arithmetic, Comparison};
use crate::value::code::{Asks, Fold, Function, Op, Request};
use crate::value::{Closure, Dice, Shared, Style, Value};
use crate::warning::Warning;

pub(super) type Args = SmallVec<[Value; 3]>;

impl Machine<'_, '_> {
    pub fn operate(&mut self, op: &Op, args: &mut [Value], world: &mut World) -> Result<Outcomes> {
        let mut position = 0;
        while position < args.len() {
            let Some(rolling) = super::rolling::needed(op, position, args) else {
                position += 1;
                continue;
            };
            if self.mode.deferring {
                return self.put_off(op, args);
            }
            self.meter.spend(1)?;
            match self.roll(&std::mem::take(&mut args[position]), rolling, world)? {
                Outcomes::One(value) => args[position] = value,
                Outcomes::Odds(faces) => args[position] = Value::Pending(faces),
                many => return self.for_each_at(many, op, args, position, world),
            }
        }
        match args.iter().position(|arg| matches!(arg, Value::Pending(_))) {
            Some(position) => self.lift(op, args, position, world),
            None => self.splitting(world, &mut |machine, world| machine.perform(op, args, world)),
        }
    }

    /// The operation as dice, to be done at each roll.
    pub(super) fn put_off(&self, op: &Op, args: &[Value]) -> Result<Outcomes> {
        // Past this, the whole expression becomes one roll instead, which runs as a loop.
        const DEEPEST: u16 = 64;
        let steers = matches!(
            op,
            Op::Test
                | Op::Items
                | Op::Times
                | Op::Ask(_)
                | Op::Matchup
                | Op::With
                | Op::Declare { .. }
                | Op::Bind { .. }
                | Op::BindList
        );
        if steers || self.depth > 0 && args.iter().any(|arg| arg.contents().depth >= DEEPEST) {
            return Err(needs_roll());
        }
        Ok(Outcomes::One(Dice::value(op.clone(), args)))
    }

    /// Goes on from each of the outcomes, and merges what follows.
    pub fn then(
        &mut self,
        outcomes: Outcomes,
        world: &mut World,
        next: &mut dyn FnMut(&mut Self, Value, &mut World) -> Result<Outcomes>,
    ) -> Result<Outcomes> {
        if let Outcomes::One(value) = outcomes {
            return next(self, value, world);
        }
        let mut gather = Gather::new(world);
        outcomes.each(world.clone(), |value, mut world, chance| {
            let scale = self.watch().map(|watch| std::mem::replace(&mut watch.scale, 0.0));
            let rescale = |machine: &mut Self, by: f64| {
                if let (Some(watch), Some(scale)) = (machine.watch(), scale) {
                    watch.scale = scale * by;
                }
            };
            rescale(self, chance);
            let outcomes = next(self, value, &mut world)?;
            rescale(self, 1.0);
            gather.add(outcomes, world, chance, self.meter)
        })?;
        Ok(gather.finish(world))
    }

    /// Performs `op` with earlier outcomes as its argument at `position`.
    pub(super) fn feed(
        &mut self,
        outcomes: Outcomes,
        op: &Op,
        args: &mut [Value],
        position: usize,
        world: &mut World,
    ) -> Result<Outcomes> {
        args[position] = match outcomes {
            Outcomes::One(value) => value,
            Outcomes::Odds(faces) => Value::Pending(faces),
            many => return self.for_each_at(many, op, args, position, world),
        };
        self.operate(op, args, world)
    }

    fn for_each_at(
        &mut self,
        outcomes: Outcomes,
        op: &Op,
        args: &[Value],
        position: usize,
        world: &mut World,
    ) -> Result<Outcomes> {
        crate::value::with_stack(|| {
            self.then(outcomes, world, &mut |machine, value, world| {
                let mut args = Args::from(args);
                args[position] = value;
                machine.operate(op, &mut args, world)
            })
        })
    }

    /// Performs `op` over a pending roll.
    fn lift(&mut self, op: &Op, args: &mut [Value], position: usize, world: &mut World) -> Result<Outcomes> {
        let Value::Pending(faces) = args[position].clone() else { return Err(needs_roll()) };
        let passes_through = match op {
            Op::Move => true,
            Op::Bind { .. } => {
                faces.iter().all(|(face, _)| super::rolling::needed(op, 0, std::slice::from_ref(face)).is_none())
            }
            _ => false,
        };
        if passes_through {
            return Ok(Outcomes::Odds(faces));
        }
        if self.meter.shortcuts()
            && let Some(faces) = self.lift_over_numbers(op, args, world)?
        {
            return Ok(Outcomes::of(faces));
        }
        self.for_each_at(Outcomes::Odds(faces), op, args, position, world)
    }

    /// The commonest case, with no worlds to copy: an operator on plain numbers, rolled or not.
    fn lift_over_numbers(&mut self, op: &Op, args: &[Value], world: &mut World) -> Result<Option<Dist<Value>>> {
        let op = if *op == Op::Fold(Fold::Sum) { &Op::Arithmetic(Arithmetic::Add) } else { op };
        if let Some(which) = extreme(op) {
            return self.extreme_of_rolls(which, args);
        }
        if let (Op::Function(Function::Clamp), [value, low, high]) = (op, args) {
            return self.clamp_of_rolls(value, [low, high]);
        }
        let ([a, b], Op::Arithmetic(_) | Op::Compare(_)) = (args, op) else { return Ok(None) };
        let (Some((a, a_style)), Some((b, b_style))) = (numbers(a), numbers(b)) else { return Ok(None) };
        if let Op::Arithmetic(op @ (Arithmetic::Add | Arithmetic::Subtract)) = op
            && a.iter().chain(&b).all(|(number, _)| !number.is_float())
        {
            let b: Dist<Num> =
                b.into_iter().map(|(number, p)| (if *op == Arithmetic::Add { number } else { -number }, p)).collect();
            return Ok(Some(styled(dist::add(&a, &b, self.meter)?, a_style.and(b_style))));
        }
        if let Op::Compare(comparison) = op
            && *comparison != Comparison::In
            && a.iter().chain(&b).all(|(number, _)| !number.is_float())
        {
            self.meter.spend((a.len() + b.len()) as u64 * STATE)?;
            let mut results = Tally::default();
            let orderings =
                [Ordering::Less, Ordering::Equal, Ordering::Greater].into_iter().zip(dist::orderings(&a, &b));
            for (order, chance) in orderings.filter(|(_, chance)| *chance > 0.0) {
                results.add(Value::Bool(comparison.holds_for(order) == Some(true)), chance);
            }
            return Ok(Some(results.finish()));
        }
        self.meter.foresee((a.len() as u64 * b.len() as u64).saturating_mul(STATE))?;
        let (mut results, mut reckoner) = (Tally::default(), self.reckoner(world));
        for &(x, p) in &a {
            reckoner.meter.spend(b.len() as u64 * STATE)?;
            for &(y, q) in &b {
                match reckoner.compute(op, &mut [Value::Number(x, a_style), Value::Number(y, b_style)]) {
                    Ok(value) => results.add(value, both(p, q)),
                    Err(stop) => return Err(stop.into_fault()),
                }
            }
            results.check_size(reckoner.meter)?;
        }
        Ok(Some(results.finish()))
    }

    /// The least or the greatest of several rolls of plain numbers.
    fn extreme_of_rolls(&mut self, which: Fold, args: &[Value]) -> Result<Option<Dist<Value>>> {
        let is_plain =
            |(faces, style): &(Dist<Num>, Style)| *style == Style::Plain && faces.iter().all(|it| !it.0.is_float());
        let Some(rolls) = args.iter().map(|arg| numbers(arg).filter(is_plain)).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        self.meter.spend(rolls.iter().map(|(faces, _)| 2 * STATE * faces.len() as u64).sum())?;
        let signed =
            |faces: Dist<Num>| faces.into_iter().map(|(x, p)| (if which == Fold::Max { x } else { -x }, p)).collect();
        let rolls = rolls.into_iter().map(|(faces, _)| signed(faces));
        Ok(rolls.reduce(|a: Dist<Num>, b| dist::greater(&a, &b)).map(|faces| styled(signed(faces), Style::Plain)))
    }

    /// `None` unless the ends are sure to be in order.
    fn clamp_of_rolls(&mut self, value: &Value, ends: [&Value; 2]) -> Result<Option<Dist<Value>>> {
        let faces = |end| numbers(end).into_iter().flat_map(|(faces, _)| faces).map(|(number, _)| number);
        let (low, high) = (faces(ends[0]).reduce(Num::max), faces(ends[1]).reduce(Num::min));
        if low.zip(high).is_none_or(|(low, high)| low.order(high).is_gt()) {
            return Ok(None);
        }
        match self.extreme_of_rolls(Fold::Max, &[value.clone(), ends[0].clone()])? {
            Some(raised) => self.extreme_of_rolls(Fold::Min, &[Value::Pending(Shared::new(raised)), ends[1].clone()]),
            None => Ok(None),
        }
    }

    /// Runs `work`. Whenever it finds that it needs a continuous roll narrowed, runs it again on each part.
    pub(super) fn splitting(
        &mut self,
        world: &mut World,
        work: &mut dyn FnMut(&mut Self, &mut World) -> Result<Outcomes, Stop>,
    ) -> Result<Outcomes> {
        let (roll, cuts) = match work(self, world) {
            Ok(outcomes) => return Ok(outcomes),
            Err(Stop::Split { roll, cuts }) if !self.mode.deferring => (roll, cuts),
            Err(stop) => return Err(stop.into_fault()),
        };
        let span = world.span(roll);
        world.narrow(roll, span);
        let ends: Vec<Num> = [span.low].into_iter().chain(cuts).chain([span.high]).collect();
        let mut gather = Gather::new(world);
        for part in ends.windows(2).map(|ends| Piece { low: ends[0], high: ends[1] }) {
            let mut world = world.clone();
            world.narrow(roll, part);
            let outcomes = crate::value::with_stack(|| self.splitting(&mut world, work))?;
            gather.add(outcomes, world, part.width() / span.width(), self.meter)?;
        }
        Ok(gather.finish(world))
    }

    /// The arguments are rolled. They are left as they were whenever a split is asked for.
    fn perform(&mut self, op: &Op, args: &mut [Value], world: &mut World) -> Result<Outcomes, Stop> {
        let rolls = matches!(op, Op::Roll(_) | Op::Random(_) | Op::Draw(_));
        Ok(Outcomes::One(match op {
            _ if rolls && self.mode.deferring => return Ok(self.put_off(op, args)?),
            _ if rolls && self.mode.luck == Luck::Withheld => return Err(needs_roll().into()),
            Op::Roll(dice) => return Ok(self.roll_dice(*dice, world)?),
            Op::Random(random) => return self.random(*random, args, world),
            Op::Draw(known) => return Ok(self.draw_known(known, world)?),
            Op::Call { may_pause } => return Ok(self.call_value(args, *may_pause, world)?),
            Op::Close(code) => Value::Closure(Closure::new(code.clone(), self.reckoner(world).pinned_all(args)?)),
            Op::Unrolled => Dice::value(Op::Call { may_pause: false }, &*args),
            Op::Defer => {
                self.reckoner(world).narrow_changes()?;
                let args = self.reckoner(world).pinned_all(args)?;
                self.defer(closure(&args[0])?, &args[1..], world)?
            }
            Op::Mean | Op::Probability => {
                self.reckoner(world).narrow_changes()?;
                let subject = self.reckoner(world).pinned(&args[0])?;
                if *op == Op::Mean { self.mean(&subject, world)? } else { self.probability(&subject, world)? }
            }
            Op::Percentile => {
                self.reckoner(world).narrow_changes()?;
                let args = self.reckoner(world).pinned_all(args)?;
                self.percentile(&args[0], &args[1], world)?
            }
            Op::Terms => {
                self.reckoner(world).narrow_changes()?;
                self.terms(&args[0], world)?
            }
            Op::Error => return Err(stated(args)?.into()),
            Op::Warn => {
                self.meter.budget.warnings.add(Warning::tolerating(stated(args)?));
                Value::Nothing
            }
            Op::Modifier(template) => {
                let parts = self.reckoner(world).pinned_all(args)?.into();
                Value::Modifier(Arc::new(crate::value::Modifier { template: template.clone(), parts, declared: None }))
            }
            Op::Native(function)
                if let Value::Rules(rules) = &args[0]
                    && let Some(native) = rules.native =>
            {
                native.call(*function, &args[1], &|warning| self.host.warn(warning))?
            }
            Op::Declare { role, name, params } => self.declare(*role, *name, params.as_deref(), args, world)?,
            Op::Then { is_list } => super::matchup::run(*is_list, args)?,
            Op::With => self.with_again(&args[0], &args[1], world)?,
            Op::Matchup => Value::Matchup(Shared::new(self.matchup(&args[0], &args[1], args.get(2))?)),
            Op::Ask(request) if !args.iter().any(|arg| arg.contents().ramps) => self.ask(request, args)?,
            Op::Ask(request) => {
                let args = self.reckoner(world).pinned_all(args)?;
                self.ask(request, &args)?
            }
            Op::Amend(op) => {
                let mut args = self.reckoner(world).pinned_all(args)?;
                self.apply(&Op::Arithmetic(*op), &mut args)?
            }
            Op::Store { stat, .. } if let Some(bind) = self.roll_before_storing(*stat, args) => {
                let rolled = self.operate(&bind, &mut [args[1].clone()], world)?;
                return Ok(self.feed(rolled, op, args, 1, world)?);
            }
            Op::Target => return self.target(world),
            Op::Strike => return self.strike(args, world),
            Op::Layers(hook) => return self.inherited(*hook, args, world),
            Op::Attack => return Ok(self.attack_proper(args, world)?),
            Op::Sequel(sequel) => return self.sequel(*sequel, args, world),
            Op::Gain { stacks } => return self.gain(*stacks, args, world),
            Op::Holding(holding, name) => self.holding(*holding, *name, args, world)?,
            Op::Heal => self.heal(&args[0], &args[1], world).map(|()| Value::Nothing)?,
            Op::Summon => return self.summon(&args[0], world),
            Op::IsHeard(record) => Value::Bool(self.is_heard(*record)?),
            Op::Note(record) => self.note(*record, args, world).map(|()| Value::Nothing)?,
            Op::Options(names) => {
                let open = names.iter().zip(&*args).filter(|(_, test)| **test == Value::Bool(true));
                Value::list(open.map(|(name, _)| Value::Text(name.clone())))
            }
            Op::Choose => return self.choose(&args[0], &args[1], world),
            _ => self.compute(op, args, world)?,
        }))
    }

    fn ask(&mut self, request: &Request, args: &[Value]) -> Result<Value> {
        let samples = matches!(request.asks, Asks::Query { sampled: true, .. } | Asks::Search { .. } | Asks::Trace);
        let luck = self.rng.as_deref_mut().filter(|_| samples).map(|rng| rng.bits());
        // What differs from trial to trial must not be remembered.
        self.touches += u64::from(luck.is_some());
        self.host.ask(request, args, Asking { usage: self.mode.usage, luck })
    }

    fn call_value(&mut self, args: &[Value], may_pause: bool, world: &mut World) -> Result<Outcomes> {
        let callee = closure(&args[0])?;
        if self.mode.luck == Luck::Withheld
            && self.shortcuts()
            && !callee.code.builds_or_asks
            && let Some((value, _)) = self.run_directly(callee, &args[1..]).and_then(|mut returns| returns.pop())
        {
            return Ok(Outcomes::One(value));
        }
        if !self.mode.deferring {
            return self.call(callee, &args[1..], may_pause, world);
        }
        // A function rolls its dice. If it turns out to have any, the call itself is dice.
        match self
            .in_mode(self.mode.aside(Luck::Withheld), |machine| machine.start(callee, &args[1..], &mut world.clone()))
        {
            Err(fault) if fault.signal() == Some(Signal::NeedsRoll) => {
                self.put_off(&Op::Call { may_pause: false }, args)
            }
            result => result,
        }
    }

    pub fn call(
        &mut self,
        callee: &Arc<Closure>,
        args: &[Value],
        may_pause: bool,
        world: &mut World,
    ) -> Result<Outcomes> {
        const MOST_REMEMBERED: usize = 1 << 12;
        let remembers = self.mode.luck == Luck::Exact && self.shortcuts() && world.drawn.is_empty();
        let key = remembers
            .then(|| (callee.clone(), args.to_vec(), World { rolls: world.rolls.clone(), ..World::default() }));
        if let Some((outcomes, after, steps)) = key.as_ref().and_then(|key| self.calls.0.get(key)) {
            self.meter.recall(*steps)?;
            self.meter.spend(4 * INSTRUCTION)?;
            world.rolls.clone_from(&after.rolls);
            let mut outcomes = outcomes.clone();
            if let Outcomes::Many(branches) = &mut outcomes {
                branches.iter_mut().for_each(|branch| branch.world.changes.clone_from(&world.changes));
            }
            return Ok(outcomes);
        }

        let (touches, steps, before) =
            (self.touches, self.meter.nominal(), (self.mode.luck == Luck::Exact).then(|| world.clone()));
        let mode = Mode { may_pause: self.mode.may_pause && may_pause, ..self.mode };
        let outcomes = self.in_mode(mode, |machine| machine.start(callee, args, world))?;
        if let (Outcomes::Many(_), Some(before)) = (&outcomes, before) {
            *world = before;
        }
        if let Some(key) = key.filter(|_| self.touches == touches && self.calls.0.len() < MOST_REMEMBERED) {
            self.calls.0.insert(key, (outcomes.clone(), world.clone(), self.meter.nominal() - steps));
        }
        Ok(outcomes)
    }

    pub(super) fn reckoner<'r>(&'r mut self, world: &'r mut World) -> Reckoner<'r> {
        Reckoner {
            world,
            precision: self.mode.precision,
            approximated: &mut self.approximated,
            touches: &mut self.touches,
            meter: self.meter,
        }
    }
}

fn extreme(op: &Op) -> Option<Fold> {
    match op {
        Op::Function(Function::Max) | Op::Fold(Fold::Max) => Some(Fold::Max),
        Op::Function(Function::Min) | Op::Fold(Fold::Min) => Some(Fold::Min),
        _ => None,
    }
}

/// What a script says with `error` or `warn`.
fn stated(args: &[Value]) -> Result<Fault> {
    let hint = args.get(1).map(|hint| hint.as_text().map(|hint| hint.to_string())).transpose()?;
    Ok(Fault::new(&**args[0].as_text()?).because(Cause::Stated).maybe_hint(hint))
}

fn closure(value: &Value) -> Result<&Arc<Closure>> {
    if let Value::Closure(closure) = value {
        Ok(closure)
    } else {
        Err(Fault::new(format!("{} cannot be called", value.described())))
    }
}

/// A number, or a roll of numbers of one style.
pub(super) fn numbers(value: &Value) -> Option<(Dist<Num>, Style)> {
    match value {
        Value::Number(number, style) => Some((vec![(*number, 1.0)], *style)),
        Value::Pending(faces) => {
            let Value::Number(_, style) = faces.first()?.0 else { return None };
            let number = |(face, chance): &(Value, f64)| match *face {
                Value::Number(number, face_style) if face_style == style => Some((number, *chance)),
                _ => None,
            };
            Some((faces.iter().map(number).collect::<Option<_>>()?, style))
        }
        _ => None,
    }
}

pub(super) fn styled(faces: Dist<Num>, style: Style) -> Dist<Value> {
    faces.into_iter().map(|(number, chance)| (Value::Number(number, style), chance)).collect()
}

//! Assignment to a variable or to a combatant's state, whole or in part.

use ustr::Ustr;

use super::Compiler;
use super::assembler::Term;
use super::kind::Kind;
use super::unit::{Local, Setting};
use crate::fault::Fault;
use crate::source::Span;
use crate::syntax::ast::{Arithmetic, Expr, ExprKind, Name, Suffix, SuffixKind, Type};
use crate::value::Value;
use crate::value::code::Op;

impl Compiler<'_> {
    pub(super) fn assign(&mut self, target: &Expr, op: Option<Arithmetic>, value: &Expr, span: Span) {
        let (base, suffixes) = parts_of(target);
        let variable = match base.kind {
            ExprKind::Name(name) => self.local(name),
            _ => None,
        };
        let base_kind = match &variable {
            Some((unit, Local::Variable(variable))) => self.units[*unit].variables[*variable].kind.clone(),
            _ => Kind::Unknown,
        };
        match (self.state_among(suffixes, &base_kind), &base.kind, variable) {
            (Some((at, stat)), ..) => {
                let who = self.postfix(base, &suffixes[..at], super::expression::Usage::Value);
                self.store(who, stat, &suffixes[at + 1..], op, value, span);
            }
            (None, _, Some((unit, Local::Variable(variable))))
                if unit + 1 == self.units.len() && self.units[unit].variables[variable].assignable =>
            {
                self.assign_variable(variable, suffixes, op, value, span);
            }
            (None, ExprKind::Name(name), local) => {
                let fault = match (local, self.known.scope.values.get(*name)) {
                    (None, None) => self.unknown_name(*name),
                    (None, Some(_)) => {
                        Fault::new(format!("`{name}` is declared outside, so it cannot be assigned to here"))
                            .hint("give the new value back, or keep it in a `state` of the rules")
                    }
                    (Some(_), _) => Fault::new(format!("`{name}` cannot be assigned to here"))
                        .hint(format!("`let {name} = ...` makes a new variable of that name")),
                };
                self.refuse(base.span, fault);
            }
            _ => self.refuse(target.span, not_assignable()),
        }
    }

    /// Which of a target's suffixes names a combatant's stat, if any does.
    fn state_among(&self, suffixes: &[Suffix], base: &Kind) -> Option<(usize, Name)> {
        let stat_at = |at: usize| match suffixes[at].kind {
            SuffixKind::Field(name) if at > 0 || !matches!(base, Kind::Record) => Some((at, name)),
            _ => None,
        };
        let is_state = |name: Ustr| {
            name == "hp"
                || self.known.schemas.iter().any(|schema| schema.combatant.get(name).is_some_and(|stat| stat.is_state))
        };
        let known = (0..suffixes.len()).rev().filter_map(stat_at).find(|(_, name)| is_state(name.text));
        known.or_else(|| match base {
            Kind::Record | Kind::List => None,
            Kind::Live(_) => (0..suffixes.len()).find_map(stat_at),
            _ => stat_at(suffixes.len().checked_sub(1)?),
        })
    }

    fn assign_variable(&mut self, variable: usize, path: &[Suffix], op: Option<Arithmetic>, value: &Expr, span: Span) {
        let held = &self.unit().variables[variable];
        let (register, unrolled, kind) = (held.register, held.unrolled, held.kind.clone());
        let mut new = if unrolled { self.unrolled(value) } else { self.value(value) };
        if op.is_some() && !unrolled && !matches!(new.kind, Kind::Number) {
            let kind = new.kind.clone();
            new = self.emit(Op::Bind { keeps_ranges: true }, [new], kind, value.span);
        }
        let old_kind = if self.unit().loops > 0 { Kind::Unknown } else { kind.clone() };
        let old = self.code().read(register, old_kind);
        let new_kind = match op {
            Some(op) if path.is_empty() && unrolled && self.rolls() => {
                self.emit_into(register, Op::Amend(op), [old, new], span);
                Kind::Unknown
            }
            Some(op) if path.is_empty() => {
                let new_kind = self.or_refuse(span, Kind::arithmetic(op, &old.kind, &new.kind));
                self.emit_into(register, Op::Arithmetic(op), [old, new], span);
                new_kind
            }
            _ => {
                let whole = self.replaced(old, path, op, new, span);
                let new_kind = whole.kind.clone();
                self.bind(variable, whole, span);
                new_kind
            }
        };
        self.show_last_line();
        self.code().note_assignment(register);
        self.unit().variables[variable].kind = kind.or(&new_kind);
    }

    /// `whole` with the part at `path` set to `new`, or changed by it.
    pub(super) fn replaced(
        &mut self,
        whole: Term,
        path: &[Suffix],
        op: Option<Arithmetic>,
        new: Term,
        span: Span,
    ) -> Term {
        let (mut holders, mut part) = (Vec::new(), whole);
        for (position, suffix) in path.iter().enumerate() {
            let key = match &suffix.kind {
                SuffixKind::Field(name) => Term::constant(Value::text(name.text.as_str()), Kind::Text),
                SuffixKind::Index(index) => {
                    let key = self.value(index);
                    self.emit(Op::Bind { keeps_ranges: false }, [key], Kind::Unknown, index.span)
                }
                SuffixKind::Call(_) => return self.refused(suffix.span, not_assignable()),
            };
            holders.push((part.clone(), key.clone()));
            if op.is_some() || position + 1 < path.len() {
                part = self.emit(Op::Index, [part, key], Kind::Unknown, span);
            }
        }
        let new = match op {
            Some(op) => self.emit(Op::Arithmetic(op), [part, new], Kind::Unknown, span),
            None => new,
        };
        holders.into_iter().rev().fold(new, |new, (holder, key)| {
            let kind = holder.kind.clone();
            self.emit(Op::Replace, [holder, key, new], kind, span)
        })
    }

    fn store(&mut self, mut who: Term, name: Name, path: &[Suffix], op: Option<Arithmetic>, value: &Expr, span: Span) {
        let refusal = match (&who.kind, self.context.setting) {
            (Kind::Field(_), _) => Some(
                Fault::new("the field cannot change during a fight")
                    .hint("work the value out from `field.round`, or keep it in a combatant's `state`"),
            ),
            (Kind::Combatant(_), _) | (_, Setting::Script | Setting::Figure) => Some(
                Fault::new("only a combatant in a fight can be assigned to")
                    .hint(format!("`x with {{ {}: ... }}` makes a changed copy", name.text)),
            ),
            (kind, _) => kind.field(name.text).err(),
        };
        if let Some(fault) = refusal {
            return self.refuse(name.span, fault);
        }
        let stat = who.kind.schema().and_then(|schema| schema.combatant.get(name.text)).cloned();
        match (&stat, super::entries::bare_number(value)) {
            (Some(stat), _) if !stat.is_state => return self.refuse(name.span, stat.not_state()),
            (Some(stat), Some((number, span))) => self.or_refuse(span, stat.refuse_bare(op, number)),
            _ => {}
        }
        // The machine rolls the value unless the state holds dice, which only the rules can say.
        let may_hold_dice = name.text != "hp" && stat.is_none_or(|stat| stat.ty == Some(Type::Dice));
        let mut new = if may_hold_dice && path.is_empty() { self.unrolled(value) } else { self.value(value) };
        if !path.is_empty() {
            who = self.emit(Op::Bind { keeps_ranges: false }, [who], Kind::Unknown, span);
            let whole = self.emit(Op::Field(name.text), [who.clone()], Kind::Unknown, span);
            new = self.replaced(whole, path, op, new, span);
        }
        self.context.effects.changes_state = true;
        self.emit(Op::Store { stat: name.text, op: op.filter(|_| path.is_empty()) }, [who, new], Kind::Unknown, span);
        self.show_last_line();
    }
}

pub fn parts_of(target: &Expr) -> (&Expr, &[Suffix]) {
    match &target.kind {
        ExprKind::Postfix { base, suffixes } => (base, suffixes),
        _ => (target, &[]),
    }
}

pub fn not_assignable() -> Fault {
    Fault::new("this cannot be assigned to")
        .hint("assign to a name made with `let` or, in a hook, to `hp` or a `state`")
}

//! A shortcut for searches, whose cells often make the same combatant one after another.

use std::sync::Arc;

use super::Machine;
use super::plain::{Scalar, plain_binary};
use super::world::World;
use crate::fault::Result;
use crate::syntax::ast::Type;
use crate::value::code::Op;
use crate::value::{Entry, MAX_HP, Modifier, Setting, Shared, Sheet, Style, Value};

/// What each `with` in the text last made, and from what.
#[derive(Default)]
pub struct Builds {
    singles: Vec<(Shared<Sheet>, Arc<Modifier>, Value)>,
    /// For the last `with` of a list: the combatant, and then each modifier with what it made.
    chain: Vec<(Value, Value)>,
}

const MOST_BUILDS: usize = 8;

impl Machine<'_, '_> {
    pub(super) fn with_again(&mut self, subject: &Value, modifier: &Value, world: &World) -> Result<Value> {
        if let (Value::Sheet(sheet), Value::List(list)) = (subject, modifier)
            && self.meter.shortcuts()
            && sheet.rules.native.is_none()
            && list.len() > 1
            && list.iter().all(|item| matches!(item, Value::Modifier(entries) if is_worked_out(entries)))
        {
            return self.with_each(subject, list, world);
        }
        let (Value::Sheet(sheet), Value::Modifier(entries)) = (subject, modifier) else {
            return self.with(subject, modifier, world);
        };
        if !self.meter.shortcuts() || !is_worked_out(entries) {
            return self.with(subject, modifier, world);
        }
        let place = self.builds.singles.iter().position(|(_, earlier, _)| earlier.template == entries.template);
        if let Some((from, earlier, built)) = place.map(|place| &self.builds.singles[place])
            && (from, earlier) == (sheet, entries)
        {
            return Ok(built.clone());
        }
        let built = self.with(subject, modifier, world)?;
        let build = (sheet.clone(), entries.clone(), built.clone());
        match place {
            Some(place) => self.builds.singles[place] = build,
            None if self.builds.singles.len() < MOST_BUILDS => self.builds.singles.push(build),
            None => {}
        }
        Ok(built)
    }

    /// Starts from the last list's result for as many modifiers as the two share.
    fn with_each(&mut self, subject: &Value, modifiers: &[Value], world: &World) -> Result<Value> {
        let chain = &mut self.builds.chain;
        if chain.first().is_none_or(|(base, _)| base != subject) {
            *chain = vec![(subject.clone(), subject.clone())];
        }
        let is_same = |((earlier, _), step): &(&(Value, Value), &Value)| matches!((earlier, step), (Value::Modifier(a), Value::Modifier(b)) if Arc::ptr_eq(a, b));
        let shared = chain[1..].iter().zip(modifiers).take_while(is_same).count();
        chain.truncate(shared + 1);
        let mut built = chain[shared].1.clone();
        for modifier in &modifiers[shared..] {
            built = self.with(&built, modifier, world)?;
            self.builds.chain.push((modifier.clone(), built.clone()));
        }
        Ok(built)
    }
}

/// Applies the commonest entry, such as `strength += 8` on a number that has been set. `None` for any other.
#[inline]
pub(super) fn amend(sheet: &mut Sheet, entry: &Entry, modifier: &Modifier) -> Option<()> {
    let Entry::Set(Setting { stat, keys, op: Some(op), part, bare: None, needs_matchup: false, .. }) = entry else {
        return None;
    };
    let is_plain = |at: usize| at > MAX_HP && !sheet.rules.derives(at) && sheet.rules.wait() != Some(at);
    let position =
        sheet.table().position(*stat).filter(|&at| is_plain(at) && keys.is_empty() && sheet.rules.native.is_none())?;
    let amount = &modifier.parts[*part];
    let style = match (&sheet.table().stats[position].ty, amount) {
        (Some(Type::Percent), _) => Style::Percent,
        (Some(Type::Number | Type::Dice), Value::Number(_, Style::Plain)) => Style::Plain,
        _ => return None,
    };
    let old = sheet.given_mut(position)?;
    let Scalar::Number(number, _) = plain_binary(&Op::Arithmetic(*op), old, amount)? else { return None };
    Scalar::Number(number, style).store(old);
    Some(())
}

/// An entry that is still to be worked out might ask a query.
fn is_worked_out(modifier: &Modifier) -> bool {
    !modifier.parts.iter().any(|part| matches!(part, Value::Closure(_)))
}

//! Combatants, fields and matchups.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use super::code::{Function, Op};
use super::{
    Closure, Dice, Limit, Modifier, Modifiers, Origin, Play, Record, Rules, Setting, Shared, StatTable, Style, Value,
    with_stack,
};
use crate::fault::{Cause, Fault, Result};
use crate::num::{Num, Rounding};
use crate::suggest::nearest;
use crate::symbol::Symbol;
use crate::syntax::ast::{Arithmetic, Hook};

pub const NAME: usize = 0;
pub const HP: usize = 1;
pub const MAX_HP: usize = 2;

/// The stats of a combatant or a field.
pub struct Sheet {
    pub rules: Shared<Rules>,
    pub is_field: bool,
    /// Its declared name with any arguments, such as `hero(5)`.
    pub label: Arc<str>,
    /// The stats that were set, by position, before any clamping. `hp` may be a percentage of `max_hp`.
    given: Vec<(usize, Value)>,
    /// Columns of a table that are no stat.
    pub extras: Option<Arc<Record>>,
    /// The names of all such columns of its table, the empty ones included.
    pub columns: Option<Arc<[Symbol]>>,
    pub origin: Option<Origin>,
    /// The hooks of its body and its modifiers, in order.
    pub hooks: Option<Arc<[Layer]>>,
    /// What is done to the derived stats after their formulas, in order.
    pub amendments: Vec<Amendment>,
    /// Native rules may keep their own form of the stats here.
    pub resolved: OnceLock<Box<dyn Any + Send + Sync>>,
}

/// An entry that names a derived stat, with its keys and its value.
pub type Amendment = (Setting, Vec<Value>, Value);
type Layer = (Hook, Arc<Closure>);

impl Sheet {
    /// With nothing set but a combatant's name.
    pub fn blank(rules: Shared<Rules>, is_field: bool, name: Arc<str>) -> Self {
        let given = if is_field { Vec::new() } else { vec![(NAME, Value::Text(name.clone()))] };
        Self {
            rules,
            is_field,
            label: name,
            given,
            extras: None,
            columns: None,
            hooks: None,
            amendments: Vec::new(),
            origin: None,
            resolved: OnceLock::new(),
        }
    }

    /// The same stats, with no history, ready to be changed.
    pub fn copy(&self) -> Self {
        let mut given = Vec::with_capacity(self.given.len() + 2);
        given.extend_from_slice(&self.given);
        Self {
            rules: self.rules.clone(),
            is_field: self.is_field,
            label: self.label.clone(),
            given,
            extras: self.extras.clone(),
            columns: self.columns.clone(),
            hooks: self.hooks.clone(),
            amendments: self.amendments.clone(),
            origin: None,
            resolved: OnceLock::new(),
        }
    }

    pub fn table(&self) -> &StatTable {
        self.rules.schema.table(self.is_field)
    }

    pub fn limit(&self, position: usize) -> Option<Limit> {
        self.rules.limits[usize::from(self.is_field)][position]
    }

    /// What the stat was set to, if it was, unclamped.
    #[inline]
    pub fn given(&self, position: usize) -> Option<&Value> {
        self.given.iter().find(|(at, _)| *at == position).map(|(_, value)| value)
    }

    /// The positions of the stats that were set, in the order first set.
    pub fn given_positions(&self) -> impl Iterator<Item = usize> {
        self.given.iter().map(|(position, _)| *position)
    }

    /// Those stats with what they were set to.
    pub fn entries(&self) -> impl Iterator<Item = (usize, &Value)> {
        self.given.iter().map(|(position, value)| (*position, value))
    }

    /// Sets a stat with no check.
    pub fn put(&mut self, position: usize, value: Value) {
        match self.given_mut(position) {
            Some(old) => *old = value,
            None => self.given.push((position, value)),
        }
    }

    /// For a change with no check to a stat that has been set.
    #[inline]
    pub fn given_mut(&mut self, position: usize) -> Option<&mut Value> {
        self.resolved.take();
        self.given.iter_mut().find(|(at, _)| *at == position).map(|(_, value)| value)
    }

    pub fn unset(&mut self, position: usize) {
        self.given.retain(|(at, _)| *at != position);
    }

    /// Its layers of one hook, without that of the rules.
    pub fn layers(&self, hook: Hook) -> impl DoubleEndedIterator<Item = &Arc<Closure>> {
        let hooks = self.hooks.as_deref().unwrap_or_default();
        hooks.iter().filter(move |(kind, _)| *kind == hook).map(|(_, closure)| closure)
    }

    pub fn has_hook(&self, hook: Hook) -> bool {
        self.rules.hook(hook).is_some() || self.layers(hook).next().is_some()
    }

    /// Its body, and then each modifier.
    pub fn steps(&self) -> impl Iterator<Item = &Arc<Modifier>> {
        self.origin.iter().flat_map(|origin| origin.steps())
    }

    pub fn needs_matchup(&self) -> bool {
        self.origin.as_ref().is_some_and(|origin| origin.needs_matchup)
    }

    pub fn has_column(&self, name: Symbol) -> bool {
        self.columns.as_ref().is_some_and(|columns| columns.contains(&name))
    }

    /// The same combatant under the same title, playing another way.
    pub fn playing(&self, play: Play) -> Sheet {
        let setting =
            Modifier::from_record(&Arc::new([("play".into(), Value::text(play.word()))].into_iter().collect()));
        let mut sheet = self.continued(Arc::new(setting));
        sheet.extras = Some(Arc::new(sheet.extras.take().unwrap_or_default().with("play", Value::text(play.word()))));
        sheet
    }

    /// A copy that counts one more step as a part of its declaration. The caller makes the step's changes.
    pub fn continued(&self, step: Arc<Modifier>) -> Sheet {
        let start = self.origin.as_ref().map_or_else(|| Shared::new(self.copy()), |origin| origin.start.clone());
        let steps: Modifiers = self.steps().cloned().chain([step]).collect();
        let (mut sheet, declared) = (self.copy(), steps.len());
        sheet.origin = Some(Origin::new(start, steps, declared));
        sheet
    }

    pub fn play(&self) -> Result<Play> {
        match self.extras.as_ref().and_then(|extras| extras.get("play")) {
            _ if self.table().position("play".into()).is_some() => Ok(Play::Best),
            Some(word) => Play::named(word.as_text()?),
            None => Ok(self.rules.play),
        }
    }

    /// What was set, or else the default, clamped to the stat's limit.
    #[inline]
    pub fn stored(&self, position: usize) -> Value {
        match (self.given(position), self.limit(position)) {
            (Some(value), Some(limit)) => clamped(value, limit),
            (Some(value), None) => value.clone(),
            (None, _) => self.rules.defaults[usize::from(self.is_field)][position].clone(),
        }
    }

    /// The same, if it is a number.
    #[inline(always)]
    pub fn stored_number(&self, position: usize) -> Option<(Num, Style)> {
        let (value, limit) = match self.given(position) {
            Some(value) => (value, self.limit(position)),
            None => (&self.rules.defaults[usize::from(self.is_field)][position], None),
        };
        let Value::Number(number, style) = *value else { return None };
        Some((limit.map_or(number, |limit| number.max(limit.low).min(limit.high)), style))
    }

    /// A stat as scripts read it; nothing if it has no value.
    #[inline]
    pub fn get(&self, position: usize) -> Result<Value> {
        if let Some(native) = self.rules.native {
            return Ok(native.read(self, self.table().stats[position].name)?.unwrap_or_else(|| self.stored(position)));
        }
        if self.is_field || !matches!(position, HP | MAX_HP) {
            return Ok(self.stored(position));
        }
        Ok(match (self.stored(HP), self.stored(MAX_HP), position) {
            (Value::Number(share, Style::Percent), most, HP) => share_of(share, most),
            (Value::Nothing, most, _) => most,
            (hp, Value::Nothing, _) | (hp, _, HP) => hp,
            (_, most, _) => most,
        })
    }

    /// A stat or an extra column, which must have a value.
    pub fn read(&self, name: Symbol) -> Result<Value> {
        let Some(position) = self.table().position(name) else {
            let extra = self.extras.as_ref().and_then(|extras| extras.get(name.as_str()));
            return match extra {
                None if name == "play" && !self.is_field && !self.has_column(name) => {
                    Ok(Value::text(self.rules.play.word()))
                }
                None if self.has_column(name) => {
                    Err(Fault::new(format!("`{}` has no `{name}`: its cell in the table is empty", self.label))
                        .because(Cause::MissingStat)
                        .hint(format!("`get(x, \"{name}\", default)` allows for that")))
                }
                extra => extra.cloned().ok_or_else(|| self.no_such_stat(&name)),
            };
        };
        match self.get(position)? {
            Value::Nothing => Err(self.lacks(name)),
            value => Ok(value),
        }
    }

    /// Whether this is a field, and `name` stands for something that the fight counts.
    pub fn is_counter(&self, name: Symbol) -> bool {
        self.is_field && matches!(name.as_str(), "round" | "time" | "fight") && self.table().position(name).is_none()
    }

    /// Whether [`Sheet::read`] would find a value. A name that is nearly a stat's or a column's is taken for a slip.
    pub fn has(&self, name: &str) -> Result<bool> {
        if let Some(position) = self.table().position(name.into()) {
            return Ok(self.get(position)? != Value::Nothing);
        }
        let columns = || self.columns.iter().flat_map(|columns| columns.iter()).map(|column| column.as_str());
        let names = columns().chain(self.table().stats.iter().map(|stat| stat.name.as_str()));
        match nearest(name, names) {
            Some(meant) if !columns().any(|column| column == name) => {
                Err(self.no_such_stat(name).hint(format!("did you mean `{meant}`?")))
            }
            _ => Ok(self.extras.as_ref().is_some_and(|extras| extras.contains_key(name))),
        }
    }

    pub fn no_such_stat(&self, name: &str) -> Fault {
        let extras = self.extras.iter().flat_map(|extras| extras.keys().map(|key| &**key));
        self.rules.schema.no_such_stat(name, self.is_field, extras)
    }

    pub fn lacks(&self, stat: Symbol) -> Fault {
        let (whose, place) = match self.is_field {
            true => ("the field".to_owned(), format!("`on {{ {stat}: ... }}` to the matchup")),
            false => (format!("`{}`", self.label), format!("`{stat}: ...` to its declaration")),
        };
        Fault::new(format!("{whose} has no `{stat}`, which is needed here"))
            .because(Cause::MissingStat)
            .hint(format!("add {place}"))
    }

    pub fn name(&self) -> Arc<str> {
        match self.given(NAME) {
            Some(Value::Text(name)) if !self.is_field => name.clone(),
            _ => self.label.clone(),
        }
    }

    pub(super) fn answers_to(&self, name: &str) -> bool {
        self.rules.native.is_some_and(|native| native.answers_to(self, name))
    }

    /// Its name and what was added with `with`, such as `hero(5) with blessed`.
    pub fn title(&self) -> String {
        let added = self.origin.iter().flat_map(|origin| origin.steps_from(origin.declared));
        added.fold(self.label.to_string(), |title, modifier| format!("{title} {}", modifier.phrase()))
    }
}

impl Drop for Sheet {
    fn drop(&mut self) {
        let inner = (std::mem::take(&mut self.given), self.origin.take(), self.extras.take(), self.hooks.take());
        with_stack(|| drop(inner));
    }
}

/// A share of `most`, rounded down.
pub fn share_of(share: Num, most: Value) -> Value {
    match most {
        Value::Nothing => Value::Nothing,
        Value::Number(most, _) => Value::plain((most * share).round(Rounding::Floor)),
        dice => {
            let scaled = Dice::value(Op::Arithmetic(Arithmetic::Multiply), [dice, Value::plain(share)]);
            Dice::value(Op::Function(Function::Round(Rounding::Floor)), [scaled])
        }
    }
}

fn clamped(value: &Value, limit: Limit) -> Value {
    match value {
        Value::Number(number, style) => Value::Number((*number).max(limit.low).min(limit.high), *style),
        Value::Record(record) => Value::record(record.iter().map(|(key, value)| (key.clone(), clamped(value, limit)))),
        Value::Dice(_) | Value::Range(_) => Dice::value(
            Op::Function(Function::Clamp),
            [value.clone(), Value::plain(limit.low), Value::plain(limit.high)],
        ),
        other => other.clone(),
    }
}

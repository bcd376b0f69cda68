//! `expect a vs b`: the damage of one attack.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use super::asker::Asker;
use super::blows::{self, Exchange, Summary};
use super::fields::{self, OF_PLAY, OF_SPREAD, optional};
use super::subject::Subject;
use super::{extras, findings, sampled};
use crate::dist::Spread;
use crate::fault::{Cause, Result};
use crate::fight::{OutcomeKind, Scope};
use crate::markov::Trials;
use crate::num::Num;
use crate::report::{self, Accuracy, Detail, Findings, RulesFigure};
use crate::value::{Answer, Body, Description, Shared, Style, Value};
use crate::vm::{Host, Machine, NoQueries, Refined, World};

const RATES: [&str; 3] = ["hit_rate", "miss_rate", "crit_rate"];

#[derive(Clone)]
pub struct Attack {
    found: Arc<Found>,
    /// How many of the rules' figures it has. Each figure sees only those before it.
    figures: usize,
}

struct Found {
    subject: Subject,
    summary: Summary,
    mean: Num,
    accuracy: Accuracy,
    trials: Option<Trials>,
    report: Shared<()>,
    figures: Vec<OnceLock<Value>>,
}

pub fn expect(subject: Subject, trials: Option<Trials>, asker: &Asker) -> Result<Value> {
    Ok(Attack::of(subject, "expect", trials, asker)?.answer())
}

/// A figure as a comparison's rows have it, and as reports do. A roll of numbers stands as its mean.
pub fn summarised(name: &str, value: Value, subject: &Subject) -> Result<(Value, RulesFigure)> {
    let meter = subject.context.budget.meter();
    let spread = || optional(Machine::deferring(&meter, &NoQueries).spread(&value, &World::default()));
    let (value, roll) = match matches!(value, Value::Dice(_)).then(spread).transpose()?.flatten() {
        Some(Refined { value: (spread, style), .. }) => {
            (Value::Number(spread.exact_mean(), style), Some(fields::drawn(&spread, style)))
        }
        None => (value, None),
    };
    let figure = RulesFigure { name: name.to_owned(), value: value.data(), roll };
    Ok((value, figure))
}

impl Attack {
    pub fn of(subject: Subject, word: &str, trials: Option<Trials>, asker: &Asker) -> Result<Self> {
        subject.need_pair(word)?;
        let warn = |warning| asker.warn(warning);
        let (mut exchange, accuracy) = match trials {
            Some(trials) => (Exchange::sampled(&subject, Scope::Attack, trials, &warn)?, Accuracy::FromSamples),
            None if let Some(summary) = Summary::of_lone_attack(&subject, &warn) => {
                return Ok(Self::new(subject, summary, Accuracy::Exact, None));
            }
            None => Exchange::exactly(&subject, Scope::Attack, &warn)?,
        };
        Ok(Self::new(subject, exchange.attacks.swap_remove(0), accuracy, trials))
    }

    /// `accuracy` is for an attack that was not sampled.
    pub fn new(subject: Subject, summary: Summary, accuracy: Accuracy, trials: Option<Trials>) -> Self {
        let accuracy = trials.map_or(accuracy, |trials| sampled::of_mean(&summary.damage, trials));
        // A figure reads the two combatants, which a side that is rolled does not settle.
        let count = if subject.matchup.lineup.is_some() { 0 } else { subject.matchup.rules().figures.len() };
        let found = Found {
            subject,
            mean: summary.mean(),
            summary,
            accuracy,
            trials,
            report: Shared::new(()),
            figures: vec![OnceLock::new(); count],
        };
        Self { found: Arc::new(found), figures: count }
    }

    pub fn mean(&self) -> Num {
        self.found.mean
    }

    pub fn accuracy(&self) -> Accuracy {
        self.found.accuracy
    }

    pub fn answer(self) -> Value {
        Answer::value("expect", Ok(Value::plain(self.mean())), self.accuracy(), self)
    }

    fn figure(&self, position: usize) -> Result<Value> {
        let Found { subject: Subject { matchup, context, .. }, figures, .. } = &*self.found;
        if let Some(value) = figures[position].get() {
            return Ok(value.clone());
        }
        let [attacker, defender] = matchup.sides.each_ref().map(|side| Value::Sheet(side[0].clone()));
        let result = Self { found: self.found.clone(), figures: position }.answer();
        let args = [attacker, defender, Value::Sheet(matchup.field_or_blank()), result];
        let value = Machine::deferring(&context.budget.meter(), &NoQueries)
            .evaluate(&matchup.rules().figures[position].1, &args)?;
        Ok(figures[position].get_or_init(|| value).clone())
    }

    fn figure_names(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.found.subject.matchup.rules().figures[..self.figures].iter().map(|(name, _)| name.as_str())
    }

    /// Those that have a value. A later one replaces an earlier one of its name.
    fn shown_figures(&self) -> Result<Vec<RulesFigure>> {
        let mut shown = IndexMap::new();
        for (position, name) in self.figure_names().enumerate() {
            match self.figure(position).and_then(|value| summarised(name, value, &self.found.subject)) {
                Err(fault) if matches!(fault.cause, Cause::MissingStat | Cause::DivisionByZero) => {
                    shown.shift_remove(name)
                }
                figure => shown.insert(name, figure?.1),
            };
        }
        Ok(shown.into_values().collect())
    }

    fn outcome_names(&self) -> Vec<&'static str> {
        let Found { subject, summary, .. } = &*self.found;
        let seen = summary.outcomes.iter().map(|(kind, ..)| kind.name);
        let named = seen.chain(subject.game().outcome_names(&subject.matchup)).map(|name| name.as_str());
        ["hit", "crit", "miss"].into_iter().chain(named).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    fn outcome(&self, name: &str) -> Value {
        let summary = &self.found.summary;
        let chance = summary.rate(|kind| kind.name == name);
        let mut alike = summary.outcomes.iter().filter(|(kind, ..)| kind.name == name);
        let damage = match (alike.next(), alike.next()) {
            (Some((.., damage)), None) => damage.clone(),
            // One name may be given both to a miss and to a blow that lands.
            (one, other) => {
                let weighted = |(_, weight, damage): &(OutcomeKind, f64, Spread)| {
                    damage.pieces.iter().map(|(piece, chance)| (*piece, weight * chance)).collect::<Vec<_>>()
                };
                Spread::new(one.into_iter().chain(other).flat_map(weighted).collect())
            }
        };
        Value::record([
            ("chance", Value::chance(chance)),
            ("mean", Value::plain(damage.exact_mean())),
            ("min", Value::plain(damage.min)),
            ("max", Value::plain(damage.max)),
            ("contribution", Value::float(chance * damage.mean)),
        ])
    }

    pub fn drawn(&self) -> Result<report::Attack> {
        let Found { subject, summary, .. } = &*self.found;
        let outcome = |(kind, _, damage): &(OutcomeKind, f64, Spread)| {
            let (chance, mean) = (summary.rate(|other| other == *kind), damage.mean);
            let (name, min, max) = (kind.name.to_string(), damage.min.to_f64(), damage.max.to_f64());
            report::Outcome { name, chance, min, max, mean, contribution: chance * mean }
        };
        Ok(report::Attack {
            damage: fields::drawn(&summary.damage, Style::Plain),
            hit_rate: summary.rate(|kind| kind.landed),
            crit_rate: summary.rate(|kind| kind.landed && kind.name == "crit"),
            outcomes: summary.outcomes.iter().map(outcome).collect(),
            figures: self.shown_figures()?,
            lines: extras::lines(subject, Scope::Attack)?,
        })
    }
}

impl Body for Attack {
    fn field(&self, name: &str) -> Result<Option<Value>> {
        let Found { subject, summary, report, .. } = &*self.found;
        Ok(Some(match name {
            "mean" => Value::plain(self.mean()),
            _ if let Some(value) = fields::of_spread(&summary.damage, Style::Plain, name) => value,
            "damage" => fields::dice(report, "damage", Shared::new(fields::faces(&summary.damage))),
            "hit_rate" => Value::chance(summary.rate(|kind| kind.landed)),
            "miss_rate" => Value::chance(summary.rate(|kind| !kind.landed)),
            "crit_rate" => Value::chance(summary.rate(|kind| kind.landed && kind.name == "crit")),
            _ if let Some(position) = self.figure_names().rposition(|figure| figure == name) => {
                self.figure(position)?
            }
            _ if subject.game().attack_fields().contains(&name) => {
                return subject.game().attack_field(&subject.matchup, name);
            }
            _ if self.outcome_names().contains(&name) => self.outcome(name),
            "score" => Value::plain(self.mean()),
            "taken" => blows::taken(subject, Scope::Attack, self.found.trials)?,
            _ => return Ok(None),
        }))
    }

    fn field_names(&self) -> Vec<String> {
        let own = OF_SPREAD.into_iter().chain(["damage"]).chain(RATES).chain(OF_PLAY).chain(self.outcome_names());
        fields::named(own.chain(self.found.subject.game().attack_fields().iter().copied()).chain(self.figure_names()))
    }

    fn describe(&self, detail: bool) -> Result<Description> {
        let subject = &self.found.subject;
        let names = OF_SPREAD.into_iter().chain(RATES).chain(self.outcome_names());
        let mut fields = fields::listed(self, names.chain(subject.game().attack_fields().iter().copied()))?;
        if subject.traits().chooses_in_an_attack {
            fields.extend(fields::listed(self, OF_PLAY)?);
        }
        fields.extend(self.shown_figures()?.into_iter().map(|figure| (figure.name, figure.value)));
        let detail = if detail { Detail::Attack(Box::new(self.drawn()?)) } else { Detail::Plain };
        Ok(Description { fields, detail, notes: subject.notes(Scope::Attack) })
    }

    fn findings(&self) -> Result<Findings> {
        let Found { subject, trials, .. } = &*self.found;
        let account =
            subject.traits().chooses_in_an_attack.then(|| optional(blows::account(subject, Scope::Attack, *trials)));
        let Some(account) = account.transpose()?.flatten() else { return Ok(Findings::default()) };
        findings::of_play(subject, &account, &Value::plain(self.mean()), |other| {
            let exchange = match *trials {
                Some(trials) => Exchange::sampled(&other, Scope::Attack, trials, &drop)?,
                None => Exchange::exactly(&other, Scope::Attack, &drop)?.0,
            };
            Ok(Value::plain(exchange.attacks[0].mean()))
        })
    }
}

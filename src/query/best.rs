//! `minimize` and `maximize`.

use std::cmp::Ordering;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::asker::{Asker, Exactness};
use super::fields::Finished;
use super::sieve;
use super::space::Space;
use crate::fault::{Fault, Result};
use crate::num::Num;
use crate::report::{self, Accuracy, Detail, Figure, SweepRow};
use crate::syntax::ast::Goal;
use crate::value::code::Op;
use crate::value::{Answer, Body, Closure, Description, List, Style, Value};

const MOST_RANKED: u64 = 10_000;

/// What is sought among the cells of a space.
pub struct Quest<'a> {
    pub goal: Goal,
    pub parts: Vec<Part>,
    pub body: &'a Arc<Closure>,
    pub top: &'a Value,
}

/// One part of the `and` after `where`, as `compile::filter` writes it.
pub struct Part {
    /// Gives `true`, or says how it failed.
    test: Arc<Closure>,
    /// For each variable.
    pub reads: Vec<bool>,
}

/// The best so far.
#[derive(Clone)]
pub struct Standings {
    pub better: Ordering,
    kept: usize,
    ranked: Vec<Passed>,
    nearest: Option<Missed>,
}

struct Best {
    found: Finished,
    /// The fields that have no value, since nothing was found.
    lacking: Vec<String>,
}

pub enum Candidate {
    Passed(Passed),
    Missed(Missed),
    /// It is plainly worse than those that are ranked.
    Beaten,
}

#[derive(Clone)]
pub struct Passed {
    variables: Vec<Value>,
    value: (Num, Style),
    accuracy: Accuracy,
}

#[derive(Clone)]
pub struct Missed {
    variables: Vec<Value>,
    told: Arc<List>,
    exactness: Exactness,
}

pub fn best(quest: &Quest, space: &Space, asker: &Asker) -> Result<Value> {
    let top =
        (*quest.top != Value::Nothing).then(|| quest.top.count("the number after `top`", MOST_RANKED)).transpose()?;
    if top == Some(0) {
        return Err(Fault::new("`top` must be at least 1"));
    }
    let better = if quest.goal == Goal::Minimize { Ordering::Less } else { Ordering::Greater };
    let mut standings = Standings { better, kept: top.unwrap_or(1) as usize, ranked: Vec::new(), nearest: None };
    let (cells, given, mut tried) = (space.count(asker)?, asker.exactness(), 0);
    if cells >= sieve::LEAST_CELLS && !quest.parts.is_empty() && asker.context.budget.shortcuts {
        tried = sieve::search(quest, space, cells, asker, &mut standings)?;
    } else {
        // The bits of a float. It changes only between two batches of cells.
        let bar = AtomicU64::new(f64::NAN.to_bits());
        let cell = |variables: &[Value], asker: &Asker| {
            quest.candidate((0, f64::from_bits(bar.load(Relaxed))), variables, given, asker)
        };
        space.search(asker, cell, |candidate| {
            tried += 1;
            candidate.into_iter().for_each(|candidate| standings.enter(candidate));
            standings.bar().into_iter().for_each(|value| bar.store(value.to_f64().to_bits(), Relaxed));
            Ok(())
        })?;
    }
    let Standings { ranked, nearest, .. } = standings;

    let names: Vec<&str> = std::iter::once("value").chain(space.variables.iter().map(|name| name.as_str())).collect();
    let named = |found: &Passed| {
        let values =
            std::iter::once(Value::Number(found.value.0, found.value.1)).chain(found.variables.iter().cloned());
        names.iter().map(|name| name.to_string()).zip(values).collect::<Vec<_>>()
    };
    let mut fields = ranked.first().map(named).unwrap_or_default();
    let headline = fields.first().map(|(_, value)| value.clone()).ok_or_else(nothing_found);
    let lacking = names[fields.len()..].iter().map(|name| name.to_string()).collect();
    fields.push(("found".to_owned(), Value::Bool(headline.is_ok())));
    let record = |found| Value::record(named(found).iter().map(|(name, value)| (name.as_str(), value.clone())));
    fields.extend(top.map(|_| ("ranked".to_owned(), Value::list(ranked.iter().map(record)))));

    let detail = Detail::Best(Box::new(report::Best {
        variables: ranked.first().map(|first| space.bindings(&first.variables)).unwrap_or_default(),
        tried,
        ranked: ranked.iter().filter(|_| top.is_some()).map(Passed::row).collect(),
        nearest: nearest.filter(|_| ranked.is_empty()).and_then(|miss| miss.reported(space)),
    }));
    let body = Best { found: Finished { fields, detail, notes: asker.notes() }, lacking };
    Ok(Answer::value(quest.goal.word(), headline, asker.exactness().accuracy(), body))
}

impl Standings {
    pub fn enter(&mut self, candidate: Candidate) {
        match candidate {
            Candidate::Passed(new) => {
                let place = self.ranked.partition_point(|earlier| new.value.0.compare(earlier.value.0) != self.better);
                if place < self.kept {
                    self.ranked.truncate(self.kept - 1);
                    self.ranked.insert(place, new);
                }
            }
            Candidate::Missed(new) => {
                if self.ranked.is_empty() && self.nearest.as_ref().is_none_or(|old| new.distance() < old.distance()) {
                    self.nearest = Some(new);
                }
            }
            Candidate::Beaten => {}
        }
    }

    /// What a candidate must beat to be ranked.
    pub fn bar(&self) -> Option<Num> {
        self.ranked.get(self.kept - 1).map(|last| last.value.0)
    }
}

impl Part {
    pub fn all(filter: &Value) -> Result<Vec<Self>> {
        let Value::List(parts) = filter else { return Ok(Vec::new()) };
        let part = |pair: &Value| match &pair.items()?[..] {
            [Value::Closure(test), Value::List(reads)] => {
                Ok(Self { test: test.clone(), reads: reads.iter().map(|read| *read == Value::Bool(true)).collect() })
            }
            _ => Err(Fault::new("this search is incomplete")),
        };
        parts.iter().map(part).collect()
    }

    pub fn miss(&self, variables: &[Value], asker: &Asker) -> Result<Option<Missed>> {
        match asker.evaluate(&self.test, variables)? {
            Value::Bool(true) => Ok(None),
            Value::List(told) => Ok(Some(Missed { variables: variables.to_vec(), told, exactness: asker.exactness() })),
            // It is dice, which a test refuses in its own words.
            other => asker.with_machine(u64::MAX, |machine| machine.apply(&Op::Test, &mut [other])).map(|_| None),
        }
    }
}

impl Quest<'_> {
    /// For a cell that is known to pass so many parts, and must beat a bar, if that is a number.
    pub fn candidate(
        &self,
        (passed, bar): (usize, f64),
        variables: &[Value],
        given: Exactness,
        asker: &Asker,
    ) -> Result<Candidate> {
        for part in &self.parts[passed..] {
            if let Some(miss) = part.miss(variables, asker)? {
                return Ok(Candidate::Missed(miss));
            }
        }
        let value = asker.evaluate(self.body, variables)?;
        let accuracy = given.bound(asker.exactness().accuracy_of(&value));
        let (value, sign) = (value.number()?, if self.goal == Goal::Minimize { -1.0 } else { 1.0 });
        if sign * (bar - value.0.to_f64()) > 1e-9 * bar.abs() {
            return Ok(Candidate::Beaten);
        }
        Ok(Candidate::Passed(Passed { variables: variables.to_vec(), value, accuracy }))
    }
}

impl Passed {
    fn row(&self) -> SweepRow {
        let figure = Figure { value: Value::Number(self.value.0, self.value.1).data(), accuracy: self.accuracy };
        SweepRow { variables: self.variables.iter().map(Value::data).collect(), cells: vec![figure] }
    }
}

impl Missed {
    /// The more parts of an `and` passed, the nearer; and then the closer the two sides, if they are numbers.
    fn distance(&self) -> (f64, f64) {
        let number = |value: &Value| value.number().ok().map(|(number, _)| number.to_f64());
        let gap = match &self.told[..] {
            [_, _, _, side, _, Value::Range(range)] => {
                number(side).map(|side| (range.low.to_f64() - side).max(side - range.high.to_f64()))
            }
            [_, _, _, side, _, other] => number(side).zip(number(other)).map(|(side, other)| (side - other).abs()),
            _ => None,
        };
        let passed = self.told.first().and_then(number).unwrap_or(0.0);
        (-passed, gap.filter(|gap| gap.is_finite()).unwrap_or(f64::INFINITY))
    }

    /// `None` if nothing sets it nearer than any other.
    fn reported(self, space: &Space) -> Option<report::Miss> {
        let text = |value: &Value| value.as_text().ok().filter(|text| !text.is_empty()).map(|text| text.to_string());
        let [_, test, sides @ ..] = &self.told[..] else { return None };
        let side = |[written, value]: &[Value; 2]| {
            let written =
                text(written).filter(|written| space.variables.iter().all(|name| name.as_str() != written))?;
            Some((written, self.exactness.figure(value)))
        };
        let sides = sides.as_chunks().0.iter().filter_map(side).collect();
        let miss = report::Miss { variables: space.bindings(&self.variables), test: text(test)?, sides };
        (self.distance() < (0.0, f64::INFINITY)).then_some(miss)
    }
}

fn nothing_found() -> Fault {
    Fault::new("this search found nothing, so it has no value").hint("test its `.found` first")
}

impl Body for Best {
    fn field(&self, name: &str) -> Result<Option<Value>> {
        if self.lacking.iter().any(|lacking| lacking == name) { Err(nothing_found()) } else { self.found.field(name) }
    }

    fn field_names(&self) -> Vec<String> {
        [self.found.field_names(), self.lacking.clone()].concat()
    }

    fn describe(&self, detail: bool) -> Result<Description> {
        self.found.describe(detail)
    }
}

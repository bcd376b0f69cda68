//! The cells of a search. They run side by side, and their results are taken in order.

use std::sync::Arc;

use rayon::prelude::*;

use super::asker::{Asker, Exactness};
use crate::fault::{Fault, Result};
use crate::limits;
use crate::report;
use crate::report::number;
use crate::symbol::Symbol;
use crate::value::code::Op;
use crate::value::{Closure, Value, with_stack};

pub struct Space {
    pub variables: Vec<Symbol>,
    /// For each variable a list or a range, or a closure that gives one from the earlier variables.
    items: Vec<Value>,
    filter: Option<Arc<Closure>>,
    most: usize,
}

/// The cells that share all their variables but the last.
pub struct Run {
    pub earlier: Vec<Value>,
    pub last: Value,
    pub positions: std::ops::Range<u64>,
}

impl Run {
    pub fn len(&self) -> usize {
        (self.positions.end - self.positions.start) as usize
    }

    /// The last variable, counting from the run's start.
    pub fn item(&self, at: u64) -> Value {
        item(&self.last, self.positions.start + at)
    }

    pub fn cell(&self, at: u64) -> Vec<Value> {
        self.earlier.iter().cloned().chain([self.item(at)]).collect()
    }
}

impl Space {
    pub fn new(variables: &[Symbol], items: &[Value], filter: &Value) -> Self {
        let filter = if let Value::Closure(filter) = filter { Some(filter.clone()) } else { None };
        Self { variables: variables.to_vec(), items: items.to_vec(), filter, most: limits::ITEMS }
    }

    /// For a search that does not keep its cells.
    pub fn of_candidates(variables: &[Symbol], items: &[Value]) -> Self {
        Self { most: limits::CANDIDATES, ..Self::new(variables, items, &Value::Nothing) }
    }

    pub fn bindings(&self, values: &[Value]) -> Vec<(String, report::Value)> {
        self.variables.iter().zip(values).map(|(name, value)| (name.to_string(), value.data())).collect()
    }

    /// Runs `cell` for each that passes the filter, and gives `take` every result, or `None`.
    pub fn search<T: Send>(
        &self,
        asker: &Asker,
        cell: impl Fn(&[Value], &Asker) -> Result<T> + Sync,
        mut take: impl FnMut(Option<T>) -> Result<()>,
    ) -> Result<()> {
        const LARGEST_BATCH: u64 = 1 << 14;
        let (context, exactness, seed) = (asker.context, asker.exactness(), asker.seed);
        let task = context.budget.task(self.count(asker)?);
        let run_cells = |asker: &mut Asker, run: &Run| {
            let (mut values, asker) = (run.earlier.clone(), &*asker);
            let mut results = Vec::with_capacity(run.len());
            for position in run.positions.clone() {
                values.truncate(run.earlier.len());
                values.push(item(&run.last, position));
                let result =
                    self.passes(&values, asker).and_then(|passes| passes.then(|| cell(&values, asker)).transpose());
                let failed = result.is_err();
                results.push((result.map_err(|fault| self.locate(fault, &values)), asker.finish_cell(exactness)));
                if failed {
                    break;
                }
            }
            task.advance(results.len() as u64);
            results
        };
        let mut finish = |batch: &mut Vec<Run>| {
            let results: Vec<_> =
                batch.par_iter().map_init(|| Asker::in_search(context, exactness, seed), run_cells).collect();
            for (run, results) in batch.drain(..).zip(results) {
                for (position, (result, heard)) in run.positions.clone().zip(results) {
                    if let Some(heard) = heard {
                        asker.absorb(*heard, || self.bindings(&run.cell(position - run.positions.start)));
                    }
                    take(result?)?;
                }
            }
            Ok(())
        };

        // Batches start small, so that an error in an early cell is met early.
        let (mut batch, mut waiting, mut size) = (Vec::new(), 0, 8);
        self.walk(asker, &mut Vec::new(), &mut |earlier, last| {
            let (mut start, end) = (0, length(last)?);
            while start < end {
                let positions = start..end.min(start + (size / 256).max(1));
                (start, waiting) = (positions.end, waiting + positions.end - positions.start);
                batch.push(Run { earlier: earlier.to_vec(), last: last.clone(), positions });
                if waiting >= size {
                    (waiting, size) = (0, (4 * size).min(LARGEST_BATCH));
                    finish(&mut batch)?;
                }
            }
            Ok(())
        })?;
        finish(&mut batch)
    }

    /// Shows `visit` the variables of every cell, whether or not it passes the filter.
    pub fn each(&self, asker: &Asker, mut visit: impl FnMut(&[Value])) -> Result<()> {
        self.walk(asker, &mut Vec::new(), &mut |earlier, last| {
            (0..length(last)?).for_each(|position| visit(&[earlier, &[item(last, position)]].concat()));
            Ok(())
        })
    }

    /// Shows `visit` every cell, in runs of at most `longest`.
    pub fn runs(&self, asker: &Asker, longest: u64, visit: &mut dyn FnMut(Run) -> Result<()>) -> Result<()> {
        self.walk(asker, &mut Vec::new(), &mut |earlier, last| {
            let end = length(last)?;
            (0..end).step_by(longest as usize).try_for_each(|start| {
                visit(Run { earlier: earlier.to_vec(), last: last.clone(), positions: start..end.min(start + longest) })
            })
        })
    }

    /// Runs `cell` for these cells alone.
    pub fn each_of<T: Send>(
        &self,
        cells: &[Vec<Value>],
        asker: &Asker,
        cell: impl Fn(&[Value], &Asker) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let (context, exactness, seed) = (asker.context, asker.exactness(), asker.seed);
        let run = |asker: &mut Asker, values: &Vec<Value>| (cell(values, asker), asker.finish_cell(exactness));
        let results: Vec<_> = cells.par_iter().map_init(|| Asker::in_search(context, exactness, seed), run).collect();
        let mut found = Vec::with_capacity(cells.len());
        for (values, (result, heard)) in cells.iter().zip(results) {
            heard.into_iter().for_each(|heard| asker.absorb(*heard, || self.bindings(values)));
            found.push(result.map_err(|fault| self.locate(fault, values))?);
        }
        Ok(found)
    }

    pub fn count(&self, asker: &Asker) -> Result<u64> {
        let within_limit = |count: u64| match count > self.most as u64 {
            true => Err(Fault::new(format!(
                "this search has more than {} items, which is the limit",
                number::count(self.most as u64)
            ))
            .hint("narrow its ranges, or give them a larger `step`")),
            false => Ok(count),
        };
        if !self.items.iter().any(|items| matches!(items, Value::Closure(_))) {
            return within_limit(
                self.items
                    .iter()
                    .try_fold(1_u64, |count, items| length(items).map(|length| count.saturating_mul(length)))?,
            );
        }
        let (quiet, mut count) = (Asker::new(asker.context, Exactness::Exact), 0_u64);
        self.walk(&quiet, &mut Vec::new(), &mut |_, last| {
            count = within_limit(count.saturating_add(length(last)?.max(1)))?;
            Ok(())
        })?;
        Ok(count)
    }

    fn walk(
        &self,
        asker: &Asker,
        earlier: &mut Vec<Value>,
        visit: &mut dyn FnMut(&[Value], &Value) -> Result<()>,
    ) -> Result<()> {
        asker.context.budget.poll()?;
        let items = match &self.items[earlier.len()] {
            Value::Closure(closure) => asker.evaluate(closure, earlier).map_err(|fault| self.locate(fault, earlier))?,
            items => items.clone(),
        };
        let count = length(&items)?;
        if earlier.len() + 1 == self.items.len() || count == 0 {
            return visit(earlier, &items);
        }
        for position in 0..count {
            earlier.push(item(&items, position));
            with_stack(|| self.walk(asker, earlier, visit))?;
            earlier.pop();
        }
        Ok(())
    }

    fn passes(&self, values: &[Value], asker: &Asker) -> Result<bool> {
        let Some(filter) = &self.filter else { return Ok(true) };
        let test = asker.evaluate(filter, values)?;
        Ok(asker.with_machine(u64::MAX, |machine| machine.apply(&Op::Test, &mut [test]))? == Value::Bool(true))
    }

    fn locate(&self, fault: Fault, values: &[Value]) -> Fault {
        let shown: Vec<String> =
            self.variables.iter().zip(values).map(|(name, value)| format!("{name} = {}", value.brief())).collect();
        in_cell(fault, &shown.join(", "))
    }
}

/// Says in which cell of a search a fault arose, unless an inner search has.
pub fn in_cell(fault: Fault, cell: &str) -> Fault {
    if fault.label.is_some() || cell.is_empty() { fault } else { fault.label(format!("where {cell}")) }
}

fn length(items: &Value) -> Result<u64> {
    match items {
        Value::Range(range) => range.count(),
        other => Ok(other.items()?.len() as u64),
    }
}

fn item(items: &Value, position: u64) -> Value {
    match items {
        Value::Range(range) => range.at(position),
        Value::List(list) => list[position as usize].clone(),
        _ => Value::Nothing,
    }
}

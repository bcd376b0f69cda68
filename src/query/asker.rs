//! What every query is given, and what it has to tell besides its answer.

use std::cell::RefCell;
use std::sync::Arc;

use super::memory::Memory;
use super::notes::Notes;
use super::subject::Subject;
use crate::fault::Result;
use crate::meter::Budget;
use crate::num::Num;
use crate::report::{self, Accuracy, Effort, Figure};
use crate::source::Span;
use crate::syntax::ast::Question;
use crate::value::{Closure, Value};
use crate::vm::{Builds, Host, Machine, Usage};
use crate::warning::Warning;

/// The same for all the queries of a run. Answers keep it, to work out their fields later.
pub struct Context {
    pub budget: Budget,
    pub seed: u64,
    pub only_checks: bool,
    pub wants_sightings: bool,
    pub quote: Box<dyn Fn(Span) -> String + Send + Sync>,
    pub load: Box<Loader>,
    /// A query that is too big is an error even where it is only printed.
    pub is_strict: bool,
    /// Sightings say what each answer took.
    pub wants_effort: bool,
    pub memory: Memory,
}

type Loader = dyn Fn(Span, &[Value], &dyn Host) -> Result<Value> + Send + Sync;

/// The machine's host for one expression, or for one cell of a search.
pub struct Asker<'a> {
    pub context: &'a Arc<Context>,
    heard: RefCell<Heard>,
    builds: RefCell<Builds>,
    /// Only a search reports the notes of the queries inside it.
    is_in_search: bool,
    /// For queries that give none.
    pub(super) seed: u64,
}

#[derive(Default)]
pub struct Heard {
    pub warnings: Vec<Warning>,
    pub sightings: Vec<Sighting>,
    pub exactness: Exactness,
    pub notes: Notes,
}

pub struct Sighting {
    pub span: Span,
    /// The variables of the searches around it, outermost first.
    pub variables: Vec<(String, report::Value)>,
    pub matchup: Option<String>,
    pub headline: Figure,
    pub effort: Option<Effort>,
}

/// The least exact of the answers that a value was worked out from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exactness {
    /// Sampled unasked, so it may be printed but not used.
    StandIn,
    Sampled,
    Grid,
    #[default]
    Exact,
}

impl<'a> Asker<'a> {
    pub fn new(context: &'a Arc<Context>, exactness: Exactness) -> Self {
        let heard = RefCell::new(Heard { exactness, ..Heard::default() });
        Self { context, heard, builds: RefCell::default(), is_in_search: false, seed: context.seed }
    }

    pub(super) fn in_search(context: &'a Arc<Context>, exactness: Exactness, seed: u64) -> Self {
        Self { is_in_search: true, seed, ..Self::new(context, exactness) }
    }

    /// Runs a search on an asker of its own, so that [`Asker::notes`] are those of its cells alone.
    pub(super) fn searching(&self, seed: u64, search: impl FnOnce(&Asker) -> Result<Value>) -> Result<Value> {
        let inner = Asker::in_search(self.context, self.exactness(), seed);
        let answer = search(&inner);
        self.absorb(inner.finish(), Vec::new);
        answer
    }

    pub(super) fn notes(&self) -> Vec<String> {
        self.heard.borrow().notes.sentences()
    }

    pub(super) fn take_notes(&self, subject: &Subject, question: Question, within: Option<Num>) {
        if self.is_in_search {
            self.heard.borrow_mut().notes.add(subject, question, within);
        }
    }

    pub(super) fn take_given_notes(&self, notes: Vec<String>) {
        notes.into_iter().filter(|_| self.is_in_search).for_each(|note| self.heard.borrow_mut().notes.say(note));
    }

    pub fn finish(self) -> Heard {
        self.heard.into_inner()
    }

    /// Finishes one cell of a search, and is then ready for the next. Most cells have nothing to tell.
    pub(super) fn finish_cell(&self, exactness: Exactness) -> Option<Box<Heard>> {
        let heard = &mut *self.heard.borrow_mut();
        let is_silent = heard.warnings.is_empty() && heard.sightings.is_empty() && heard.notes.is_empty();
        (!is_silent || heard.exactness != exactness)
            .then(|| Box::new(std::mem::replace(heard, Heard { exactness, ..Heard::default() })))
    }

    pub fn exactness(&self) -> Exactness {
        self.heard.borrow().exactness
    }

    /// Does `work` on a machine that leaves dice unrolled, within `steps`.
    pub fn with_machine<T>(&self, steps: u64, work: impl FnOnce(&mut Machine) -> Result<T>) -> Result<T> {
        let meter = self.context.budget.meter_up_to(steps);
        let mut machine = Machine::deferring(&meter, self);
        machine.builds = self.builds.take();
        let result = work(&mut machine);
        self.builds.replace(machine.builds);
        if machine.grid_error.is_some() {
            self.lower_exactness(Exactness::Grid);
        }
        result
    }

    pub fn evaluate(&self, closure: &Arc<Closure>, args: &[Value]) -> Result<Value> {
        self.evaluate_for(Usage::Used, closure, args)
    }

    pub fn evaluate_for(&self, usage: Usage, closure: &Arc<Closure>, args: &[Value]) -> Result<Value> {
        self.with_machine(u64::MAX, |machine| machine.evaluate_for(usage, closure, args))
    }

    pub(super) fn note_stand_in(&self, note: String) {
        self.lower_exactness(Exactness::StandIn);
        self.heard.borrow_mut().notes.say(note);
    }

    pub(super) fn note_warning(&self, warning: Warning) {
        let warnings = &mut self.heard.borrow_mut().warnings;
        if warnings.iter().all(|earlier| earlier.message != warning.message) {
            warnings.push(warning);
        }
    }

    pub(super) fn note_accuracy_of(&self, value: &Value) {
        if let Value::Answer(answer) = value {
            self.lower_exactness(Exactness::of(answer.accuracy));
        }
    }

    pub(super) fn lower_exactness(&self, to: Exactness) {
        let exactness = &mut self.heard.borrow_mut().exactness;
        *exactness = to.min(*exactness);
    }

    pub(super) fn sight(&self, span: Span, subject: Option<&Value>, answer: &Value, effort: Option<Effort>) {
        if self.context.wants_sightings {
            let matchup = subject.filter(|subject| matches!(subject, Value::Matchup(_))).map(Value::brief);
            let sighting =
                Sighting { span, variables: Vec::new(), matchup, headline: Exactness::Exact.figure(answer), effort };
            self.heard.borrow_mut().sightings.push(sighting);
        }
    }

    /// Takes over what one cell of a search has heard.
    pub(super) fn absorb(&self, heard: Heard, variables: impl Fn() -> Vec<(String, report::Value)>) {
        self.lower_exactness(heard.exactness);
        self.heard.borrow_mut().notes.extend(&heard.notes);
        heard.warnings.into_iter().for_each(|warning| self.note_warning(warning));
        for mut sighting in heard.sightings {
            sighting.variables.splice(0..0, variables());
            self.heard.borrow_mut().sightings.push(sighting);
        }
    }
}

impl Exactness {
    pub fn of(accuracy: Accuracy) -> Self {
        match accuracy {
            Accuracy::Exact => Exactness::Exact,
            Accuracy::Grid { .. } => Exactness::Grid,
            Accuracy::Sampled { .. } | Accuracy::FromSamples => Exactness::Sampled,
        }
    }

    pub fn accuracy(self) -> Accuracy {
        match self {
            Exactness::Exact => Accuracy::Exact,
            Exactness::Grid => Accuracy::Grid { error: 0.0 },
            Exactness::Sampled | Exactness::StandIn => Accuracy::FromSamples,
        }
    }

    /// A report knows its own accuracy. Any other value is only as exact as what it was worked out from.
    pub fn accuracy_of(self, value: &Value) -> Accuracy {
        if let Value::Answer(answer) = value { answer.accuracy } else { self.accuracy() }
    }

    pub fn figure(self, value: &Value) -> Figure {
        Figure { value: value.data(), accuracy: self.accuracy_of(value) }
    }
}

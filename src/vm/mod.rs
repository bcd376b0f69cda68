//! The one evaluator, for hooks and top-level expressions alike.
//!
//! Every operation gives [`Outcomes`]. The sampler draws, so it always has one; the exact driver
//! has all of them, and merges those that are equal. Only `random` and `pools` know which is running.

mod arithmetic;
mod blur;
mod builds;
mod collections;
mod compare;
mod continuous;
mod deck;
mod derive;
mod direct;
mod fight;
mod matchup;
mod measure;
mod mode;
mod modify;
mod operate;
mod path;
mod plain;
mod pools;
mod random;
mod refine;
mod rolling;
mod run;
mod terms;
mod watch;
mod world;

use std::sync::Arc;

pub use builds::Builds;
pub use fight::{Aspect, Cast, Form, Rows, Stage, Tables, numbered_name, staged_hooks};
pub use matchup::party;
pub use measure::{is_nearly_certain, with_certainty_of};
pub use mode::Usage;
use mode::{Luck, Mode};
pub use modify::{admit, with_leaf};
pub use refine::{Attempt, Observed, Refined, confirm, refine};
use rustc_hash::FxHashMap;
pub use watch::{Role, Spot, Watch};
pub use world::{Branch, Outcomes, World};

use crate::fault::{Cause, Fault, Result};
use crate::markov::{Precision, Rng};
use crate::meter::Meter;
use crate::signal::Signal;
use crate::value::code::{Op, Request};
use crate::value::{Closure, Dice, Value};
use crate::warning::Warning;

pub struct Machine<'a, 'b> {
    pub meter: &'a Meter<'a>,
    host: &'a dyn Host,
    mode: Mode,
    rng: Option<&'a mut Rng>,
    /// A continuous roll had to be approximated.
    pub approximated: bool,
    /// The largest estimated error of a `mean` or a `probability` that used a grid.
    pub grid_error: Option<f64>,
    pub stage: Option<Stage<'a, 'b>>,
    /// Counts reads and writes of a fight's state. What leaves it unchanged can be cached.
    touches: u64,
    pub calls: Calls,
    pub builds: Builds,
    depth: u32,
    /// What `explain` has been shown, if it is watching.
    pub watch: Option<Watch>,
}

/// What the machine cannot do itself.
pub trait Host {
    fn ask(&self, request: &Request, args: &[Value], asking: Asking) -> Result<Value>;
    fn warn(&self, warning: Warning);
}

/// The circumstances in which a query is asked.
#[derive(Clone, Copy, Default)]
pub struct Asking {
    pub usage: Usage,
    /// Inside a trial, some of that trial's luck, so that a sample taken here is its own.
    pub luck: Option<u64>,
}

/// The host inside a fight.
pub struct NoQueries;

impl Host for NoQueries {
    fn ask(&self, _: &Request, _: &[Value], _: Asking) -> Result<Value> {
        Err(Fault::new("a query cannot run inside a fight or a roll").hint("work it out first, with a `let` outside"))
    }

    fn warn(&self, _: Warning) {}
}

/// The outcomes, and the steps that they took, of calls that touched no state.
#[derive(Default)]
pub struct Calls(FxHashMap<Call, (Outcomes, World, u64)>);

type Call = (Arc<Closure>, Vec<Value>, World);

impl<'a> Machine<'a, '_> {
    fn new(meter: &'a Meter<'a>, host: &'a dyn Host, mode: Mode, rng: Option<&'a mut Rng>) -> Self {
        Self {
            meter,
            host,
            mode,
            rng,
            approximated: false,
            grid_error: None,
            stage: None,
            touches: 0,
            calls: Calls::default(),
            builds: Builds::default(),
            depth: 0,
            watch: None,
        }
    }

    pub fn exact(meter: &'a Meter<'a>, host: &'a dyn Host, precision: Precision) -> Self {
        Self::new(meter, host, Mode::new(Luck::Exact, precision), None)
    }

    pub fn sampling(meter: &'a Meter<'a>, host: &'a dyn Host, rng: &'a mut Rng) -> Self {
        Self::new(meter, host, Mode::new(Luck::Sampled, Precision::Sampled), Some(rng))
    }

    /// For code outside functions and hooks, where dice stay unrolled.
    pub fn deferring(meter: &'a Meter<'a>, host: &'a dyn Host) -> Self {
        Self::new(meter, host, Mode::new(Luck::Withheld, Precision::Sampled), None)
    }

    /// Runs a closure with dice left unrolled.
    pub fn evaluate(&mut self, closure: &Arc<Closure>, args: &[Value]) -> Result<Value> {
        self.evaluate_for(Usage::Used, closure, args)
    }

    pub fn evaluate_for(&mut self, usage: Usage, closure: &Arc<Closure>, args: &[Value]) -> Result<Value> {
        self.in_mode(Mode { usage, ..self.mode }, |machine| machine.defer(closure, args, &World::default()))
    }

    /// One operation with dice left unrolled.
    pub fn apply(&mut self, op: &Op, args: &mut [Value]) -> Result<Value> {
        if let ([a, b], true) = (&*args, self.meter.shortcuts())
            && let Some(result) = plain::plain_binary(op, a, b)
        {
            return Ok(result.into());
        }
        // Outside any call, dice are put off however deep they are: there is no code to run as one roll instead.
        let depth = std::mem::take(&mut self.depth);
        let result = self.unrolled(|machine| machine.operate(op, args, &mut World::default())?.single());
        self.depth = depth;
        result
    }

    /// If the result depends on a roll, it is dice that run the whole closure each time.
    fn defer(&mut self, closure: &Arc<Closure>, args: &[Value], world: &World) -> Result<Value> {
        match self.unrolled(|machine| machine.start(closure, args, &mut world.clone())?.single()) {
            Err(fault) if fault.signal() == Some(Signal::NeedsRoll) => {
                let call = std::iter::once(Value::Closure(closure.clone())).chain(args.iter().cloned());
                Ok(Dice::value(Op::Call { may_pause: false }, call.collect::<Box<[Value]>>()))
            }
            result => result,
        }
    }

    fn unrolled<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.in_mode(self.mode.unrolled(), work)
    }

    /// The source of luck, while rolls are being drawn.
    #[inline]
    fn rng(&mut self) -> Option<&mut Rng> {
        self.rng.as_deref_mut().filter(|_| self.mode.luck == Luck::Sampled)
    }

    #[inline]
    fn watch(&mut self) -> Option<&mut Watch> {
        self.watch.as_mut().filter(|_| !self.mode.unwatched)
    }

    #[inline]
    fn is_watched(&self) -> bool {
        self.watch.is_some() && !self.mode.unwatched
    }

    #[inline]
    fn shortcuts(&self) -> bool {
        self.meter.shortcuts() && !self.is_watched()
    }
}

fn needs_roll() -> Fault {
    Fault::new("this depends on a roll, but must be known outright")
        .because(Cause::Signal(Signal::NeedsRoll))
        .hint("`mean(...)` gives a roll's average, and `probability(...)` the chance of a test")
}

//! How a sheet was made, so that a matchup can make it again.

use std::sync::Arc;

use smallvec::SmallVec;

use super::{Modifier, Shared, Sheet};

pub type Modifiers = SmallVec<[Arc<Modifier>; 2]>;

pub struct Origin {
    pub start: Shared<Sheet>,
    /// The sheet that holds the steps before `latest`. Copying them would make a long chain of `with` quadratic.
    earlier: Option<Shared<Sheet>>,
    latest: Modifiers,
    pub step_count: usize,
    /// How many of the steps belong to its declaration; the rest came from `with`.
    pub declared: usize,
    /// Some step does.
    pub needs_matchup: bool,
}

impl Origin {
    pub fn new(start: Shared<Sheet>, steps: Modifiers, declared: usize) -> Self {
        let needs_matchup = steps.iter().any(|step| step.needs_matchup());
        Self { start, earlier: None, step_count: steps.len(), latest: steps, declared, needs_matchup }
    }

    /// That of `parent`, with more steps.
    pub fn after(parent: &Shared<Sheet>, added: Modifiers) -> Self {
        let Some(before) = &parent.origin else { return Self::new(parent.clone(), added, 0) };
        let alone = Self::new(before.start.clone(), added, before.declared);
        Self {
            earlier: Some(parent.clone()),
            step_count: before.step_count + alone.step_count,
            needs_matchup: before.needs_matchup || alone.needs_matchup,
            ..alone
        }
    }

    pub fn steps(&self) -> impl Iterator<Item = &Arc<Modifier>> {
        self.steps_from(0)
    }

    /// In order, leaving out so many at the start.
    pub fn steps_from(&self, first: usize) -> impl Iterator<Item = &Arc<Modifier>> {
        let origins = std::iter::successors(Some(self), |origin| origin.earlier.as_ref()?.origin.as_ref());
        let backwards = origins.flat_map(|origin| origin.latest.iter().rev()).take(self.step_count - first);
        backwards.collect::<SmallVec<[_; 4]>>().into_iter().rev()
    }
}

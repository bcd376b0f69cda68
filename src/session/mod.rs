//! Runs scripts: declarations, imports, tests and assertions. Files come through [`Files`].

mod event;
mod options;

use std::ops::Range;
use std::sync::Arc;

pub use event::{Event, Failure, Sighting, Verdict};
pub use options::{Files, Mode, Options};

use crate::diagnostic::Diagnostic;
use crate::source::Source;

/// The names that scripts have declared so far. A clone is an independent copy.
#[derive(Clone)]
pub struct Engine {
    pub options: Options,
}

impl Engine {
    pub fn new(files: Arc<dyn Files>, options: Options) -> Self {
        drop(files);
        Self { options }
    }

    /// Checks `parts` of `source` as one script, and then runs it, telling `listener` of each
    /// event as it happens. Every syntax and checking error comes back, or else the one error
    /// that stopped the run; after an error the engine is as it was before the call.
    pub fn run(
        &mut self,
        source: &Arc<Source>,
        parts: &[Range<usize>],
        listener: &mut dyn FnMut(Event),
    ) -> Result<(), Vec<Diagnostic>> {
        todo!("{source:?} {parts:?} {:p}", listener)
    }
}

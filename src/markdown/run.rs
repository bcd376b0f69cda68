//! Runs a file of either kind.

use std::sync::Arc;

use super::Script;
use crate::diagnostic::Diagnostic;
use crate::session::{Engine, Event};
use crate::source::Source;

/// Runs a `.combat` source, or the plain `combat` blocks of a Markdown one, as [`Engine::run`] does.
pub fn run(engine: &mut Engine, source: &Arc<Source>, listener: &mut dyn FnMut(Event)) -> Result<(), Vec<Diagnostic>> {
    Script::of(source).run(engine, listener)
}

impl Script {
    pub fn run(&self, engine: &mut Engine, listener: &mut dyn FnMut(Event)) -> Result<(), Vec<Diagnostic>> {
        if !self.errors.is_empty() {
            return Err(self.errors.clone());
        }
        self.warnings.iter().cloned().map(Event::Warning).for_each(&mut *listener);
        engine.run(&self.source, &self.parts, listener)
    }
}

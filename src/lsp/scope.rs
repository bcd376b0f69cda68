//! What a script has declared by some place in it, however broken the rest of it is.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use crossbeam_channel::never;

use super::budget::within;
use crate::markdown::Script;
use crate::session::decode;
use crate::session::{Engine, Files, Mode, Options};
use crate::source::{FileId, Source};
use crate::syntax;
use crate::syntax::ast::{Statement, StatementKind};

/// The editor is waiting, and other requests with it.
const BUDGET: Duration = Duration::from_secs(2);

/// The sound statements of a script.
pub fn statements(script: &Script) -> Vec<Statement> {
    let parse = |part: &Range<usize>| syntax::parse(FileId::default(), &script.source.text, part.clone()).0.statements;
    script.parts.iter().flat_map(parse).collect()
}

/// A place that a request asks about.
pub struct Cursor {
    pub script: Script,
    pub offset: usize,
    files: Arc<dyn Files>,
    options: Options,
}

impl Cursor {
    pub fn new(source: &Arc<Source>, offset: usize, files: Arc<dyn Files>, options: &Options) -> Self {
        Self { script: Script::of(source), offset, files, options: Options { mode: Mode::Check, ..options.clone() } }
    }

    /// The code that it is in, unless it is in the prose of a Markdown file.
    pub fn part(&self) -> Option<Range<usize>> {
        self.script.parts.iter().find(|part| (part.start..=part.end).contains(&self.offset)).cloned()
    }

    /// All the code up to `end`, without any prose.
    pub fn code_before(&self, end: usize) -> String {
        let parts = self.script.parts.iter().take_while(|part| part.start <= end);
        parts.map(|part| &self.script.source.text[part.start..part.end.min(end)]).collect()
    }

    pub fn read(&self, path: &Path) -> Option<Arc<Source>> {
        decode(&path.to_string_lossy(), self.files.read(path)).ok()
    }

    /// An engine with the declarations that start before `offset`, less any that have errors.
    pub fn engine_at(&self, offset: usize) -> Engine {
        let mut parts = Vec::new();
        declarations(&statements(&self.script), offset, &mut parts);
        let mut engine = Engine::new(self.files.clone(), self.options.clone());
        within(BUDGET, &never(), &mut engine, |engine| {
            let progress = engine.options.progress.clone();
            let mut declare = |parts: &[Range<usize>]| engine.run(&self.script.source, parts, &mut drop).is_ok();
            if !declare(&parts) {
                for part in parts.chunks(1).take_while(|_| !progress.stop.load(Ordering::Relaxed)) {
                    declare(part);
                }
            }
            Ok(())
        });
        engine
    }
}

fn declarations(statements: &[Statement], offset: usize, parts: &mut Vec<Range<usize>>) {
    use StatementKind::{Declaration, Function, Import, Let, Rules, Test, Use};
    for Statement { kind, span } in statements.iter().take_while(|statement| statement.span.range().start <= offset) {
        match kind {
            Let { .. } | Function { .. } | Declaration(_) | Rules { .. } | Use(_) | Import { .. } => {
                parts.push(span.range())
            }
            Test { body, .. } if offset <= span.range().end => declarations(&body.statements, offset, parts),
            _ => {}
        }
    }
}

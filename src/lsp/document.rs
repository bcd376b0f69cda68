//! An open file, and what is known so far about its present text.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossbeam_channel::Sender;
use gen_lsp_types::{self as lsp, TextDocumentContentChangeEvent as Change};

use super::analysis::Finding;
use super::diagnostics;
use super::files::{Overlay, identity};
use super::position::offset;
use crate::session::Engine;
use crate::source::Source;

/// A pause in typing, before an analysis starts.
const PAUSE: Duration = Duration::from_millis(100);
const MOST_DIAGNOSTICS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Unchecked,
    Checked,
    Finished,
}

pub struct Document {
    pub source: Arc<Source>,
    pub identity: PathBuf,
    pub version: i32,
    /// When to start an analysis, if one is needed.
    pub due: Option<Instant>,
    pub job: Option<Job>,
    pub stage: Stage,
    pub diagnostics: Vec<lsp::Diagnostic>,
    pub hints: Vec<lsp::InlayHint>,
    /// The editor has hints for this version of the text that are now, or may be, out of date.
    pub hints_served: bool,
    /// From the last text that had no errors, as completion mostly sees text that has some.
    pub declared: Option<Box<Engine>>,
    /// Whether `declared` is from the present text.
    pub sound: bool,
}

/// An analysis, running or finished. Dropping it stops it.
pub struct Job {
    pub id: u64,
    pub files: Arc<Overlay>,
    pub _wanted: Sender<()>,
}

impl Document {
    pub fn new(name: String, text: String, version: i32) -> Self {
        Self {
            identity: identity(Path::new(&name)),
            source: Source::new(name, text),
            version,
            due: Some(Instant::now()),
            job: None,
            stage: Stage::Unchecked,
            diagnostics: Vec::new(),
            hints: Vec::new(),
            hints_served: false,
            declared: None,
            sound: false,
        }
    }

    pub fn edit(&mut self, changes: Vec<Change>, version: i32) {
        for change in changes {
            let text = match change {
                Change::TextDocumentContentChangeWholeDocument(whole) => whole.text,
                Change::TextDocumentContentChangePartial(part) => {
                    let (start, end) = (offset(&self.source, part.range.start), offset(&self.source, part.range.end));
                    [&self.source.text[..start], &part.text, &self.source.text[end.max(start)..]].concat()
                }
            };
            self.source = Source::new(&self.source.name, text);
        }
        (self.version, self.hints_served) = (version, false);
        self.forget();
    }

    /// Stops any analysis, and asks for another.
    pub fn forget(&mut self) {
        (self.job, self.due) = (None, Some(Instant::now() + PAUSE));
        (self.stage, self.sound) = (Stage::Unchecked, false);
        self.hints.clear();
    }

    pub fn depends_on(&self, identity: &Path) -> bool {
        self.job.as_ref().is_some_and(|job| job.files.asked().contains(identity))
    }

    pub fn reads_files(&self) -> bool {
        self.job.as_ref().is_some_and(|job| !job.files.asked().is_empty())
    }

    /// Takes in a finding, and says whether the diagnostics are worth sending again.
    pub fn learn(&mut self, finding: Finding) -> bool {
        match finding {
            Finding::Checked { declared, diagnostics } => {
                (self.stage, self.sound) = (Stage::Checked, declared.is_some());
                self.declared = declared.or(self.declared.take());
                self.diagnostics = diagnostics.iter().map(|one| diagnostics::convert(one, &self.source)).collect();
                true
            }
            Finding::Ran { hints, diagnostics } => {
                self.hints.extend(hints);
                let known = self.diagnostics.len();
                for diagnostic in diagnostics.iter().map(|one| diagnostics::convert(one, &self.source)) {
                    // Checking gives some of the warnings that running does.
                    if self.diagnostics.len() < MOST_DIAGNOSTICS && !self.diagnostics.contains(&diagnostic) {
                        self.diagnostics.push(diagnostic);
                    }
                }
                self.diagnostics.len() > known
            }
            Finding::Finished => {
                self.stage = Stage::Finished;
                false
            }
        }
    }
}

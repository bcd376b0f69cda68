//! Notices a top-level `let` that one expression reads twice. Only running shows whether it holds dice.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use ustr::Ustr;

use super::program::{Reread, Slot};
use crate::source::Span;

/// Each name's first read, and whether that would roll a range.
pub type Reads = IndexMap<Slot, (Span, bool), FxBuildHasher>;

#[derive(Default)]
pub struct Rereads {
    /// In the expression so far.
    pub reads: Reads,
    pub found: Vec<Reread>,
}

impl Rereads {
    pub fn note(&mut self, slot: Slot, name: Ustr, span: Span, rolls_ranges: bool) {
        let Some((first, first_rolls)) = self.reads.get_mut(&slot) else {
            self.reads.insert(slot, (span, rolls_ranges));
            return;
        };
        self.found.push(Reread { slot, name, places: [*first, span], rolls_ranges: rolls_ranges && *first_rolls });
        *first_rolls |= rolls_ranges;
    }

    pub fn mark(&self) -> usize {
        self.reads.len()
    }

    /// Moves the reads since `mark` to `aside`, so that the next branch or statement does not count them.
    pub fn set_aside(&mut self, mark: usize, aside: &mut Reads) {
        aside.extend(self.reads.drain(mark..));
    }
}

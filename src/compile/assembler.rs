//! Writes lines of code over as many registers as it likes; `liveness` packs them afterwards.

use std::sync::Arc;

use super::kind::Kind;
use super::liveness;
use crate::source::Span;
use crate::value::Value;
use crate::value::code::{Code, Instruction, Line, Meeting, Operand, Register, Target};

/// A value that has been worked out, and where it is.
#[derive(Clone)]
pub struct Term {
    pub source: Source,
    pub kind: Kind,
}

#[derive(Clone)]
pub enum Source {
    /// With the number of lines that had been written when it was asked for.
    Register(Register, usize),
    Constant(Value),
    Captured(u32),
}

#[derive(Default)]
pub struct Assembler {
    pub lines: Vec<Line>,
    constants: Vec<Value>,
    /// For each register, whether it holds a script's variable.
    pub(super) named: Vec<bool>,
    /// For each register, the number of lines up to its latest assignment.
    assigned: Vec<usize>,
    pub(super) params: usize,
    /// The first and last line of each loop.
    pub(super) loops: Vec<(usize, usize)>,
    /// Some jump lands on the next line, where it meets other paths.
    joins: bool,
}

/// A jump whose target is still to be written.
#[must_use]
pub struct Pending(usize);

impl Term {
    pub const NOTHING: Term = Term::constant(Value::Nothing, Kind::Unknown);

    pub const fn constant(value: Value, kind: Kind) -> Term {
        Term { source: Source::Constant(value), kind }
    }

    pub fn as_constant(&self) -> Option<&Value> {
        if let Source::Constant(value) = &self.source { Some(value) } else { None }
    }
}

impl Assembler {
    pub fn temporary(&mut self) -> Register {
        self.named.push(false);
        self.assigned.push(0);
        self.named.len() as Register - 1
    }

    pub fn variable(&mut self) -> Register {
        let register = self.temporary();
        self.named[register as usize] = true;
        register
    }

    /// Parameters come before all other registers.
    pub fn parameter(&mut self) -> Register {
        self.params += 1;
        self.variable()
    }

    pub fn read(&self, register: Register, kind: Kind) -> Term {
        Term { source: Source::Register(register, self.lines.len()), kind }
    }

    pub fn note_assignment(&mut self, register: Register) {
        self.assigned[register as usize] = self.lines.len();
    }

    /// Whether the term's variable has been assigned to since the term was read.
    pub fn is_stale(&self, term: &Term) -> bool {
        matches!(term.source, Source::Register(register, read_at) if self.assigned[register as usize] > read_at)
    }

    pub fn operand(&mut self, term: Term) -> Operand {
        match term.source {
            Source::Register(register, _) => Operand::Register(register),
            Source::Captured(index) => Operand::Captured(index),
            Source::Constant(value) => {
                self.constants.push(value);
                Operand::Constant(self.constants.len() as u32 - 1)
            }
        }
    }

    /// Gives the line's number.
    pub fn push(&mut self, instruction: Instruction, span: Span) -> usize {
        let meeting = if std::mem::take(&mut self.joins) { Meeting::PathsJoin } else { Meeting::None };
        self.lines.push(Line { instruction, span, expiring: Box::default(), meeting, shown: None });
        self.lines.len() - 1
    }

    /// `instruction` is given the target to be filled in.
    pub fn jump(&mut self, instruction: impl FnOnce(Target) -> Instruction, span: Span) -> Pending {
        Pending(self.push(instruction(Target::default()), span))
    }

    /// Makes a jump land on the next line, which nothing else leads to.
    pub fn land(&mut self, Pending(line): Pending) {
        let here = self.lines.len() as u32;
        if let Some(target) = liveness::target_of(&mut self.lines[line].instruction) {
            target.line = here;
        }
    }

    /// Makes jumps land on the next line, where equal paths merge.
    pub fn join(&mut self, jumps: impl IntoIterator<Item = Pending>) {
        for jump in jumps {
            self.land(jump);
            self.joins = true;
        }
    }

    /// Ends the loop whose first line is `done`, the jump out of it.
    pub fn close_loop(&mut self, done: Pending, span: Span) {
        self.joins = true;
        let last = self.push(Instruction::Jump(Target { line: done.0 as u32, ..Target::default() }), span);
        self.loops.push((done.0, last));
        self.join([done]);
    }

    pub fn finish(mut self, name: Arc<str>) -> Code {
        let registers = liveness::pack(&mut self);
        let builds_or_asks = self.lines.iter().any(Line::builds_or_asks);
        Code { name, registers, constants: self.constants, lines: self.lines, builds_or_asks }
    }
}

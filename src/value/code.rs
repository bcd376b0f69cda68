//! Compiled code: instructions over numbered registers. `compile` writes it and `vm` runs it.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxBuildHasher;

use super::{Known, NativeFunction, Shared, Template, Value, with_stack};
use crate::fault::{Fault, Result};
use crate::num::Rounding;
use crate::source::Span;
use crate::symbol::Symbol;
use crate::syntax::ast::{self, Arithmetic, Comparison, Goal, Hook, Question, Role};

pub type Register = u32;

#[derive(Debug, Default)]
pub struct Code {
    /// A function's name, or the text of an expression, for showing dice.
    pub name: Arc<str>,
    /// The arguments arrive in the first registers.
    pub registers: u32,
    pub constants: Vec<Value>,
    pub lines: Vec<Line>,
    /// Some line [does](Line::builds_or_asks).
    pub builds_or_asks: bool,
}

impl Code {
    /// Its last line stands for the whole of it.
    pub fn span(&self) -> Span {
        self.lines.last().map(|line| line.span).unwrap_or_default()
    }

    /// The stats that it reads straight from its first parameter.
    pub fn reads_of_self(&self) -> impl Iterator<Item = Symbol> {
        let operations = self.lines.iter().filter_map(|line| match &line.instruction {
            Instruction::Do { to, op, args } => Some((*to, op, &**args)),
            _ => None,
        });
        let mut is_reused = false;
        let while_held = operations.take_while(move |(to, ..)| !std::mem::replace(&mut is_reused, *to == 0));
        while_held.filter_map(|(_, op, args)| match (op, args) {
            (Op::Field(name), [Operand::Register(0) | Operand::Last(0)]) => Some(*name),
            _ => None,
        })
    }
}

#[derive(Debug)]
pub struct Line {
    pub instruction: Instruction,
    pub span: Span,
    /// Registers that nothing reads after this line, or after its jump is not taken.
    pub expiring: Box<[Register]>,
    pub meeting: Meeting,
    /// How `explain` sets the line out, if it shows it.
    pub shown: Option<Shown>,
}

impl Line {
    /// Whether it makes a combatant or a matchup, or asks a query, which no shortcut of the evaluator does.
    #[inline]
    pub fn builds_or_asks(&self) -> bool {
        matches!(self.instruction, Instruction::Do { op: Op::With | Op::Matchup | Op::Ask(_), .. })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shown {
    /// The blocks around it.
    pub indent: u8,
    pub form: Form,
}

/// How a line was written, where its instruction does not tell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Form {
    #[default]
    Plain,
    Let,
    /// A later condition of the `if` whose first condition starts at this byte.
    ElseIf {
        first: u32,
    },
}

/// Why the exact driver looks for equal states just before a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Meeting {
    None,
    VariableDied,
    PathsJoin,
}

#[derive(Debug)]
pub enum Instruction {
    Do {
        to: Register,
        op: Op,
        args: Box<[Operand]>,
    },
    Jump(Target),
    /// Jumps if the test comes out as `when`.
    Branch {
        test: Operand,
        when: bool,
        target: Target,
    },
    /// Takes the next of `items`, or jumps if there is none.
    Next {
        item: Register,
        items: Register,
        index: Register,
        done: Target,
    },
    /// Counts down, or jumps at 0.
    Count {
        left: Register,
        done: Target,
    },
    /// A fight's step may end here, so that what follows is worked out once for all that lead to it.
    Pause,
    /// Follows a call that may have paused.
    Await(Register),
    Return(Operand),
}

#[derive(Debug, Default)]
pub struct Target {
    pub line: u32,
    /// Registers that nothing reads once the jump is taken.
    pub expiring: Box<[Register]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    Register(Register),
    /// The last read of a register's value, which can be moved out.
    Last(Register),
    Constant(u32),
    Captured(u32),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Move,
    /// Rolls what a `let` or a parameter is given. Ranges are kept if the name is used as a list.
    Bind {
        keeps_ranges: bool,
    },
    /// The same for a name that is used as a list: it may be a range, but those inside it are rolled.
    BindList,
    /// Rolls a condition and checks that it is one.
    Test,
    Arithmetic(Arithmetic),
    /// Arithmetic that leaves dice unrolled, for a variable that says `: dice`.
    Amend(Arithmetic),
    Power,
    Negate,
    Not,
    Compare(Comparison),
    Range {
        around: bool,
    },
    List,
    Push,
    Record(Arc<[Arc<str>]>),
    Index,
    /// Takes a list or a record, a key, and the new value there.
    Replace,
    /// `Index`, for `+=` and the like: a key that a record lacks counts as 0.
    Part,
    IsRecord,
    Field(Symbol),
    /// Checks that a value can be looped over.
    Items,
    /// Checks the count of a `repeat`.
    Times,
    /// One step of `sum`, `min` and the like over a list. It starts from nothing.
    Fold(Fold),
    Folded(Fold),
    Function(Function),
    Random(Random),
    Roll(ast::Dice),
    Draw(Shared<Known>),
    Close(Shared<Code>),
    /// Makes dice of a closure.
    Unrolled,
    /// Runs a closure, and any arguments, with dice left unrolled.
    Defer,
    Call {
        may_pause: bool,
    },
    Mean,
    Probability,
    Percentile,
    Terms,
    /// Each takes a message, and maybe a hint.
    Error,
    Warn,
    Modifier(Shared<Template>),
    /// Takes the rules, what is extended, the body, the declaration's own code and its arguments.
    Declare {
        role: Role,
        name: Symbol,
        /// For each parameter, whether it is marked `: dice`.
        params: Option<Arc<[bool]>>,
    },
    /// Takes the rules, and the argument.
    Native(NativeFunction),
    With,
    Matchup,
    /// Takes the name, unless it is fixed, and the damage, if it lands.
    Outcome {
        name: Option<Symbol>,
        landed: bool,
    },
    /// The field of the fight in progress.
    Surroundings,
    Group(Group),
    Front(Group),
    Weakest(Group),
    Target,
    /// Takes the striker or nothing, the one struck, and a modifier or nothing.
    Strike,
    Store {
        stat: Symbol,
        op: Option<Arithmetic>,
        /// The value is written as a number of 1 or more with no `%`.
        is_bare: bool,
    },
    Ask(Shared<Request>),
    /// The code that is running, so that a declaration's hooks can name it.
    Myself,
    /// Takes opponents, or with `is_list` one list of them, and joins them into a run.
    Then {
        is_list: bool,
    },
    /// Runs layers of a hook. Takes a list of them, the hook's parameters and, if it adds, the last layer's value.
    Layers(Hook),
    /// The innermost `inherited()` of `defend`. Takes the attacker and the defender.
    Attack,
    /// Goes on with the value of a hook, which it takes last.
    Sequel(Sequel),
    /// Takes the combatant, the modifier, and its duration or nothing.
    Gain {
        stacks: bool,
    },
    /// Takes the combatant, and a modifier unless its name is given here.
    Holding(Holding, Option<Symbol>),
    Heal,
    Summon,
    /// Whether anything hears of a `log`, or counts a `tally`.
    IsHeard(Record),
    Note(Record),
    /// Takes a test for each name, and lists the names that pass.
    Options(Arc<[Arc<str>]>),
    /// Takes the chooser or nothing, and the items.
    Choose,
}

/// What follows a hook that a built-in operation has run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sequel {
    /// Makes an outcome of what an `attack` or a `defend` gave.
    Outcome(Span),
    /// Takes the attacker and the defender, and takes the damage off.
    Land { reacts: bool, span: Span },
    /// Checks what a `target` gave.
    Target(Span),
    /// Gives its first argument.
    Give,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holding {
    Lose,
    Has,
    Stacks,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Record {
    Log,
    Tally,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Group {
    Allies,
    Enemies,
    Fallen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fold {
    Sum,
    Min,
    Max,
    Any,
    All,
    Len,
    /// Counts the items that are true.
    Successes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Min,
    Max,
    Clamp,
    Round(Rounding),
    Abs,
    Sqrt,
    Ln,
    Exp,
    Len,
    Sort,
    Reverse,
    Get,
    Keys,
    OneOfEach,
    Percent,
    Weakest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Random {
    Chance,
    Dice,
    Uniform,
    Pick,
    Sample,
    Total,
    Count,
    Highest,
    Lowest,
    Pool,
    Reroll,
    Explode,
    ExplodeOn,
}

/// The names that `maximizing` sees.
pub const SCORED: [&str; 5] = ["win", "hp_left", "first", "second", "cleared"];

/// What the machine hands to its host.
#[derive(Debug)]
pub struct Request {
    pub asks: Asks,
    pub span: Span,
}

#[derive(Debug)]
pub enum Asks {
    /// Takes the subject, `within`, the closure of `maximizing`, `times` and `seed`; those not written are nothing.
    Query {
        question: Question,
        sampled: bool,
    },
    /// Takes closures: each variable's items, the filter or nothing, and the body; and then
    /// `top` or nothing. For `solve`, the body is a list of the two sides.
    Search {
        goal: Goal,
        variables: Vec<Symbol>,
    },
    /// Takes `within` or nothing, and then a matchup, its sides and field, or a list or record of rolls.
    Compare,
    /// Takes `within` or nothing, and then each roll of a list that is written out.
    CompareRolls {
        names: Vec<Arc<str>>,
    },
    /// Takes the subject, and `within` or nothing.
    Explain,
    Trace,
    /// Takes the rules, the path, and the columns' names or nothing.
    Load,
}

impl Random {
    /// Which argument is passed unrolled.
    pub fn die(self) -> Option<usize> {
        match self {
            Random::Chance | Random::Dice | Random::Uniform | Random::Pick | Random::Sample => None,
            Random::Reroll | Random::Explode | Random::ExplodeOn => Some(0),
            Random::Total | Random::Count | Random::Pool => Some(1),
            Random::Highest | Random::Lowest => Some(2),
        }
    }
}

/// The functions that are one operation each, by name.
pub const FUNCTIONS: [(&str, Op); 38] = [
    ("min", Op::Function(Function::Min)),
    ("max", Op::Function(Function::Max)),
    ("clamp", Op::Function(Function::Clamp)),
    ("floor", Op::Function(Function::Round(Rounding::Floor))),
    ("ceil", Op::Function(Function::Round(Rounding::Ceil))),
    ("round", Op::Function(Function::Round(Rounding::Nearest))),
    ("trunc", Op::Function(Function::Round(Rounding::Trunc))),
    ("abs", Op::Function(Function::Abs)),
    ("sqrt", Op::Function(Function::Sqrt)),
    ("ln", Op::Function(Function::Ln)),
    ("exp", Op::Function(Function::Exp)),
    ("len", Op::Function(Function::Len)),
    ("sort", Op::Function(Function::Sort)),
    ("reverse", Op::Function(Function::Reverse)),
    ("get", Op::Function(Function::Get)),
    ("keys", Op::Function(Function::Keys)),
    ("one_of_each", Op::Function(Function::OneOfEach)),
    ("percent", Op::Function(Function::Percent)),
    ("weakest", Op::Function(Function::Weakest)),
    ("chance", Op::Random(Random::Chance)),
    ("dice", Op::Random(Random::Dice)),
    ("uniform", Op::Random(Random::Uniform)),
    ("pick", Op::Random(Random::Pick)),
    ("sample", Op::Random(Random::Sample)),
    ("total", Op::Random(Random::Total)),
    ("count", Op::Random(Random::Count)),
    ("highest", Op::Random(Random::Highest)),
    ("lowest", Op::Random(Random::Lowest)),
    ("pool", Op::Random(Random::Pool)),
    ("reroll", Op::Random(Random::Reroll)),
    ("explode", Op::Random(Random::Explode)),
    ("explode_on", Op::Random(Random::ExplodeOn)),
    ("mean", Op::Mean),
    ("percentile", Op::Percentile),
    ("probability", Op::Probability),
    ("terms", Op::Terms),
    ("error", Op::Error),
    ("warn", Op::Warn),
];

/// Code, with the values that it took from around it when it was made.
#[derive(Debug)]
pub struct Closure {
    pub code: Shared<Code>,
    pub captured: Box<[Value]>,
    hash: OnceLock<u64>,
}

impl Closure {
    pub fn new(code: Shared<Code>, captured: impl Into<Box<[Value]>>) -> Arc<Self> {
        Arc::new(Self { code, captured: captured.into(), hash: OnceLock::new() })
    }
}

impl PartialEq for Closure {
    fn eq(&self, other: &Self) -> bool {
        self.code == other.code && with_stack(|| self.captured == other.captured)
    }
}

impl Eq for Closure {}

impl Hash for Closure {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(*self.hash.get_or_init(|| with_stack(|| FxBuildHasher.hash_one((&self.code, &self.captured)))));
    }
}

impl Drop for Closure {
    fn drop(&mut self) {
        let captured = std::mem::take(&mut self.captured);
        with_stack(|| drop(captured));
    }
}

/// Work that has stopped part way, to go on in the fight's next step.
#[derive(Debug, PartialEq, Eq, Hash)]
pub enum Frame {
    Call {
        closure: Arc<Closure>,
        line: u32,
        registers: Vec<Value>,
    },
    /// A hook that an operation is running, and what is then done with its value.
    Hook {
        inner: Arc<Frame>,
        acting: Acting,
        then: Op,
        args: Box<[Value]>,
    },
    /// A choice that waits for its answer.
    Choice {
        chooser: u32,
        play: Play,
        items: Box<[Value]>,
        names: Arc<[Symbol]>,
    },
}

/// Whose hook is running, and what it may do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Acting {
    pub actor: u32,
    /// In `attack` or `defend`.
    pub is_attacking: bool,
    /// In `struck`, so that a strike sets off no other.
    pub is_reacting: bool,
    /// The step may end at any `Pause` in it.
    pub may_pause: bool,
}

/// How a combatant chooses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Play {
    #[default]
    Best,
    Worst,
    Random,
    First,
    Good,
}

impl Frame {
    /// The frame that the others wait for.
    pub fn innermost(&self) -> &Frame {
        let mut frame = self;
        loop {
            frame = match frame {
                Frame::Hook { inner, .. } => inner,
                Frame::Call { closure, line, registers }
                    if let Instruction::Await(result) = closure.code.lines[*line as usize].instruction
                        && let Value::Paused(inner) = &registers[result as usize] =>
                {
                    inner
                }
                _ => return frame,
            };
        }
    }
}

impl Play {
    const WORDS: [(&str, Play); 5] = [
        ("best", Play::Best),
        ("worst", Play::Worst),
        ("random", Play::Random),
        ("first", Play::First),
        ("good", Play::Good),
    ];

    pub fn named(word: &str) -> Result<Play> {
        Self::WORDS.iter().find(|(known, _)| *known == word).map(|(_, play)| *play).ok_or_else(|| {
            Fault::new(format!("{word:?} is not a way to play"))
                .hint("`play` is \"best\", \"worst\", \"random\", \"first\" or \"good\"")
        })
    }

    pub fn word(self) -> &'static str {
        Self::WORDS[self as usize].0
    }
}

//! What a process written in Rust asks of its driver.

/// Answers a process's chances. The sampler answers with a draw; the exact driver runs the step
/// again for every answer, so a step should ask for little and then yield.
pub trait Luck {
    /// One index of `weights`, in proportion to them. At least one weight is above 0.
    fn pick(&mut self, weights: &[u32]) -> usize;
}

/// Whether a process has more steps to take. Equal states merge between steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Again,
    Done,
}

/// Collects what `explain` and `trace` show. `()` collects nothing and compiles away.
pub trait Log {
    fn note(&mut self, step: impl FnOnce() -> Step);
}

/// One line of working: what happened, and the running value after it, if it has one.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub what: String,
    pub value: String,
}

impl Log for () {
    #[inline]
    fn note(&mut self, _: impl FnOnce() -> Step) {}
}

impl Log for Vec<Step> {
    fn note(&mut self, step: impl FnOnce() -> Step) {
        self.push(step());
    }
}

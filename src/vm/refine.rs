//! Tries finer and finer grids until an answer stops moving.

use smallvec::SmallVec;

use crate::fault::{Cause, Fault, Result};
use crate::process::Precision;

/// An answer worked out at one precision.
pub struct Attempt<T> {
    pub value: T,
    /// Empty if no grid was needed. Else the figures to watch, the headline first, each with how
    /// far it may move from the last attempt's and still count as settled.
    pub figures: SmallVec<[(f64, f64); 2]>,
    /// The coarsest grid that may be trusted.
    pub least_steps: u32,
}

pub struct Refined<T> {
    pub value: T,
    /// The headline's estimated error, if a grid was used.
    pub error: Option<f64>,
    pub precision: Precision,
}

pub fn refine<T>(mut attempt: impl FnMut(Precision) -> Result<Attempt<T>>) -> Result<Refined<T>> {
    const FINEST: u32 = 1 << 13;
    let mut earlier = SmallVec::<[(f64, f64); 2]>::new();
    for steps in (1..=FINEST.ilog2()).map(|power| 1 << power) {
        let precision = Precision::Grid(steps);
        let Attempt { value, figures, least_steps } = attempt(precision)?;
        if figures.is_empty() {
            return Ok(Refined { value, error: None, precision });
        }
        let moved =
            |(now, before): (&(f64, f64), &(f64, f64))| if now.0 == before.0 { 0.0 } else { (now.0 - before.0).abs() };
        let moves: Vec<f64> = figures.iter().zip(&earlier).map(moved).collect();
        if steps >= least_steps
            && moves.len() == figures.len()
            && moves.iter().zip(&figures).all(|(moved, figure)| *moved <= figure.1)
        {
            // Halving the step leaves at most as much error as it removed. Two grids can agree by luck, hence the floor.
            return Ok(Refined { value, error: Some(moves[0].max(figures[0].1 / 10.0)), precision });
        }
        earlier = figures;
    }
    Err(Fault::new("these continuous rolls cannot be put on a grid fine enough for a trustworthy answer")
        .because(Cause::TooBig)
        .hint("put `simulate` before the query to sample it instead"))
}

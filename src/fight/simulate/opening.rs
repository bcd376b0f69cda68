//! A shortcut for the sampler: the part of the set-up that is the same in every trial is played only once.

use super::learning::Draws;
use crate::fight::schedule::{Fight, Next};
use crate::markov::{Cell, Rng};

pub(super) struct Opening {
    cells: Vec<Cell>,
    next: Next,
    /// The draws that its steps would have made.
    draws: usize,
}

impl Opening {
    pub fn new(fight: &Fight, Draws { tree, leaves }: &Draws) -> Self {
        let (layout, mut cells, mut draws) = (fight.layout(), Vec::new(), 0);
        fight.reset(&mut cells);
        let mut next = fight.begin(&mut cells);
        while let Next::Act { stage, act, opens: false } = next
            && fight.is_setting_up(next)
            && let Some(leaf) = tree.find(act, &cells, layout, &fight.codec).and_then(|leaf| leaves[leaf].as_ref())
            && let Some(edits) = &leaf.sure
            && edits.iter().all(|edit| edit.cell as usize != layout.resume_at())
        {
            edits.iter().for_each(|edit| edit.apply(&mut cells, &fight.codec));
            draws += usize::from(!edits.is_empty());
            next = fight.after(layout, stage, act, &mut cells);
        }
        Self { cells, next, draws }
    }

    #[inline]
    pub fn begin(&self, cells: &mut Vec<Cell>, rng: &mut Rng) -> Next {
        self.cells.clone_into(cells);
        (0..self.draws).for_each(|_| _ = rng.bits());
        self.next
    }
}

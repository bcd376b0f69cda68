//! Every way that one step can go, as changes to the state.

use std::hash::{Hash, Hasher};
use std::ops::Range;

use super::cell::{Cell, Codec};
use crate::num::Num;

#[derive(Debug, Default, PartialEq)]
pub struct Transitions {
    rows: Vec<Extent>,
    edits: Vec<Edit>,
    slides: Vec<Slide>,
    /// The mean of what the step adds to each counter. Counters are no part of the state.
    pub rewards: Vec<(u32, f64)>,
}

#[derive(Debug, PartialEq)]
struct Extent {
    chance: f64,
    edits: Range<u32>,
    slides: Range<u32>,
}

/// One way that a step can go. No cell is changed twice.
#[derive(Clone, Copy)]
pub struct Transition<'a> {
    pub chance: f64,
    pub edits: &'a [Edit],
    pub slides: &'a [Slide],
}

/// Sets a cell or adds to it. Adding needs no knowledge of the cell, so one table can serve many states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edit {
    pub cell: u32,
    pub adds: bool,
    pub amount: Cell,
}

/// An edit whose amount runs evenly from `from` to `to` as a continuous roll runs over its range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slide {
    pub cell: u32,
    pub adds: bool,
    /// Slides of one row that share a roll move together. They are listed side by side.
    pub roll: u32,
    pub from: Num,
    pub to: Num,
    /// How far the amount would run over the whole roll; 0 when the roll is a step of the grid.
    pub reach: f64,
}

impl Hash for Transitions {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.edits.hash(state);
        self.rows.iter().for_each(|row| row.chance.to_bits().hash(state));
        self.slides.iter().for_each(|slide| (slide.from, slide.to).hash(state));
    }
}

/// Chances are never NaN.
impl Eq for Transitions {}

impl Edit {
    pub fn set(cell: usize, amount: Cell) -> Self {
        Self { cell: cell as u32, adds: false, amount }
    }

    /// For a cell that holds a single value.
    #[inline(always)]
    pub fn apply(self, cells: &mut [Cell], codec: &Codec) {
        let cell = &mut cells[self.cell as usize];
        *cell = if self.adds { codec.sum(*cell, self.amount) } else { self.amount };
    }
}

impl Transition<'_> {
    /// What a cell that is only ever set holds after this row.
    #[inline]
    pub fn cell_after(self, cell: usize, cells: &[Cell]) -> Cell {
        self.edits.iter().find(|edit| edit.cell as usize == cell).map_or(cells[cell], |edit| edit.amount)
    }
}

impl Transitions {
    pub fn with_capacity(rows: usize, edits: usize) -> Self {
        Self { rows: Vec::with_capacity(rows), edits: Vec::with_capacity(edits), ..Self::default() }
    }

    pub fn push(&mut self, chance: f64, edits: impl IntoIterator<Item = Edit>, slides: &[Slide]) {
        let start = (self.edits.len() as u32, self.slides.len() as u32);
        edits.into_iter().for_each(|edit| self.edits.push(edit));
        self.slides.extend_from_slice(slides);
        let (edits, slides) = (start.0..self.edits.len() as u32, start.1..self.slides.len() as u32);
        self.rows.push(Extent { chance, edits, slides });
    }

    #[inline]
    pub fn row(&self, index: usize) -> Transition<'_> {
        let Extent { chance, edits, slides } = &self.rows[index];
        Transition {
            chance: *chance,
            edits: &self.edits[edits.start as usize..edits.end as usize],
            slides: &self.slides[slides.start as usize..slides.end as usize],
        }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Transition<'_>> + Clone {
        (0..self.rows.len()).map(|index| self.row(index))
    }

    /// The edits that are in every row, and the table without those or its rewards. A lone cell's stay in the table.
    pub fn split(&self) -> (Vec<Edit>, Transitions) {
        let has_several = self.only_cell().is_none();
        let is_common = |edit: &&Edit| has_several && self.rows().all(|row| row.edits.contains(edit));
        let common: Vec<Edit> = self.rows().take(1).flat_map(|row| row.edits).filter(is_common).copied().collect();
        let mut rest = Transitions::default();
        for row in self.rows() {
            rest.push(row.chance, row.edits.iter().copied().filter(|edit| !common.contains(edit)), row.slides);
        }
        (common, rest)
    }

    /// Whether the step changes nothing.
    pub fn is_idle(&self) -> bool {
        self.edits.is_empty() && self.slides.is_empty() && self.rewards.is_empty()
    }

    /// The cell that it changes, if there is just one.
    pub fn only_cell(&self) -> Option<usize> {
        let mut changed = self.changed_cells();
        changed.next().filter(|&first| changed.all(|cell| cell == first))
    }

    /// With repeats.
    pub fn changed_cells(&self) -> impl Iterator<Item = usize> {
        let edited = self.edits.iter().map(|edit| edit.cell);
        edited.chain(self.slides.iter().map(|slide| slide.cell)).map(|cell| cell as usize)
    }

    pub fn bytes(&self) -> u64 {
        (size_of::<Self>() + 2 * (size_of_val(&*self.rows) + size_of_val(&*self.edits) + size_of_val(&*self.slides)))
            as u64
    }
}

/// The sum of the rewards so far, by counter.
#[derive(Clone, Debug, Default)]
pub struct Totals(pub Vec<f64>);

impl Totals {
    #[inline]
    pub fn add(&mut self, rewards: &[(u32, f64)], times: f64) {
        for &(counter, amount) in rewards.iter().filter(|(_, amount)| *amount != 0.0) {
            self.0.resize(self.0.len().max(counter as usize + 1), 0.0);
            self.0[counter as usize] += amount * times;
        }
    }

    pub fn merge(&mut self, other: &Totals) {
        self.0.resize(self.0.len().max(other.0.len()), 0.0);
        self.0.iter_mut().zip(&other.0).for_each(|(sum, more)| *sum += more);
    }
}

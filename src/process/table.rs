//! Every way that one step can go, as changes to the state.

use std::ops::Range;
use std::sync::OnceLock;

use super::cell::{Cell, Codec};
use super::trials::Rng;
use crate::dist::Alias;
use crate::num::Num;

#[derive(Debug, Default)]
pub struct Table {
    rows: Vec<Extent>,
    edits: Vec<Edit>,
    slides: Vec<Slide>,
    alias: OnceLock<Alias>,
}

#[derive(Debug)]
struct Extent {
    chance: f64,
    edits: Range<u32>,
    slides: Range<u32>,
}

/// One way that a step can go. No cell is changed twice.
#[derive(Clone, Copy)]
pub struct Row<'a> {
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
#[derive(Clone, Copy, Debug)]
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

impl Edit {
    pub fn set(cell: usize, amount: Cell) -> Self {
        Self { cell: cell as u32, adds: false, amount }
    }

    /// For a cell that holds a single value.
    #[inline]
    pub fn apply(self, cells: &mut [Cell], codec: &Codec) {
        let cell = &mut cells[self.cell as usize];
        *cell = if self.adds { codec.sum(*cell, self.amount) } else { self.amount };
    }
}

impl Row<'_> {
    /// What a cell that is only ever set holds after this row.
    #[inline]
    pub fn cell_after(self, cell: usize, cells: &[Cell]) -> Cell {
        self.edits.iter().find(|edit| edit.cell as usize == cell).map_or(cells[cell], |edit| edit.amount)
    }
}

impl Table {
    pub fn with_capacity(rows: usize, edits: usize) -> Self {
        Self { rows: Vec::with_capacity(rows), edits: Vec::with_capacity(edits), ..Self::default() }
    }

    pub fn push(&mut self, chance: f64, edits: impl IntoIterator<Item = Edit>, slides: &[Slide]) {
        let start = (self.edits.len() as u32, self.slides.len() as u32);
        self.edits.extend(edits);
        self.slides.extend_from_slice(slides);
        let (edits, slides) = (start.0..self.edits.len() as u32, start.1..self.slides.len() as u32);
        self.rows.push(Extent { chance, edits, slides });
    }

    #[inline]
    pub fn row(&self, index: usize) -> Row<'_> {
        let Extent { chance, edits, slides } = &self.rows[index];
        Row {
            chance: *chance,
            edits: &self.edits[edits.start as usize..edits.end as usize],
            slides: &self.slides[slides.start as usize..slides.end as usize],
        }
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = Row<'_>> + Clone {
        (0..self.rows.len()).map(|index| self.row(index))
    }

    pub fn bytes(&self) -> u64 {
        (size_of::<Self>() + 2 * (size_of_val(&*self.rows) + size_of_val(&*self.edits) + size_of_val(&*self.slides)))
            as u64
    }

    /// The same table, laid out for drawing: if its rows only add to some cell, every row adds to
    /// it, if only 0. Rows of one length spare the processor a guess at each draw.
    pub fn padded(&self) -> Table {
        const MOST_PADDED_CELLS: usize = 4;
        let mut added: Vec<u32> = self.edits.iter().filter(|edit| edit.adds).map(|edit| edit.cell).collect();
        added.sort_unstable();
        added.dedup();
        added.truncate(MOST_PADDED_CELLS);
        let mut padded = Table::default();
        for row in self.rows() {
            let changes = |cell| row.edits.iter().any(|e| e.cell == cell) || row.slides.iter().any(|s| s.cell == cell);
            let padding = added.iter().filter(|&&cell| !changes(cell));
            let padding = padding.map(|&cell| Edit { cell, adds: true, amount: Cell::ZERO });
            padded.push(row.chance, row.edits.iter().copied().chain(padding), row.slides);
        }
        padded
    }

    /// Takes the step once, by chance.
    #[inline]
    pub fn draw(&self, cells: &mut [Cell], codec: &Codec, rng: &mut Rng) {
        let index = match self.rows.len() {
            1 => 0,
            _ => {
                let chances = || self.rows.iter().map(|row| row.chance).collect::<Vec<f64>>();
                self.alias.get_or_init(|| Alias::new(&chances())).pick(rng.bits())
            }
        };
        let Extent { edits, slides, .. } = &self.rows[index];
        for edit in &self.edits[edits.start as usize..edits.end as usize] {
            edit.apply(cells, codec);
        }
        if !slides.is_empty() {
            draw_slides(self.row(index).slides, cells, codec, rng);
        }
    }
}

fn draw_slides(slides: &[Slide], cells: &mut [Cell], codec: &Codec, rng: &mut Rng) {
    for together in slides.chunk_by(|a, b| a.roll == b.roll) {
        let along = rng.unit();
        for &Slide { cell, adds, from, to, .. } in together {
            let amount = codec.encode(Num::float(from.to_f64() + along * (to.to_f64() - from.to_f64())));
            Edit { cell, adds, amount }.apply(cells, codec);
        }
    }
}

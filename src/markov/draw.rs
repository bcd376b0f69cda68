//! A table, laid out for the sampler to draw from many times.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::cell::{Cell, Change, Codec};
use super::transitions::{Edit, Slide, Transition, Transitions};
use super::trials::Rng;
use crate::dist::Alias;
use crate::num::Num;

/// Copies share their rows.
#[derive(Clone)]
pub struct Draw {
    /// Changes that are made whichever row comes up.
    common: Box<[(Column, Change)]>,
    /// The rows again, if they are as simple as that.
    shift: Option<Shift>,
    rows: Alias<Row>,
    /// The cells that any row changes. Every row has a change for each, so that the processor need
    /// not wait for the draw to know where to write.
    columns: Arc<[Column]>,
    /// The rows, end to end.
    changes: Arc<[Change]>,
    /// By row; empty if no row has any.
    slides: Arc<[Box<[Slide]>]>,
    is_idle: bool,
}

#[derive(Clone, Copy)]
struct Row {
    /// Its changes, or as many of them as need making.
    changes: (u32, u32),
    number: u32,
}

#[derive(Clone, Copy)]
struct Column {
    cell: u32,
    is_watched: bool,
}

/// A step that only adds a modest whole number to one cell, as most attacks do.
#[derive(Clone)]
pub struct Shift {
    cell: usize,
    amounts: Alias<Cell>,
}

impl Draw {
    /// A draw will say whether a cell that `is_watched` has changed its sign.
    pub fn new(table: &Transitions, is_watched: impl Fn(usize) -> bool) -> Self {
        let columns = columns(table);
        let mut changes = vec![Change::new(true, Cell::ZERO); table.rows().len() * columns.len()];
        for (number, row) in table.rows().enumerate() {
            for &Edit { cell, adds, amount } in row.edits {
                changes[number * columns.len() + columns.partition_point(|&column| column < cell)] =
                    Change::new(adds, amount);
            }
        }
        let chances: Vec<f64> = table.rows().map(|row| row.chance).collect();
        let has_slides = table.rows().any(|row| !row.slides.is_empty());
        let only_adds = table.rows().flat_map(|row| row.edits).all(|edit| edit.adds && edit.amount.is_small());
        let shift = match *columns {
            [cell] if only_adds && !has_slides => {
                Some(Shift { cell: cell as usize, amounts: Alias::new(&chances, |row| changes[row].amount) })
            }
            _ => None,
        };
        // Where few rows change more than one cell, the processor's wrong guesses cost less than the changes left out.
        let is_wide = |row: Transition| row.edits.iter().any(|edit| edit.cell != columns[0]);
        let is_seldom_wide = table.rows().filter(|row| is_wide(*row)).map(|row| row.chance).sum::<f64>() < 0.25;
        let row = |number: usize| {
            let width =
                if is_seldom_wide && !is_wide(table.row(number)) { columns.len().min(1) } else { columns.len() };
            let start = number * columns.len();
            Row { changes: (start as u32, (start + width) as u32), number: number as u32 }
        };
        Self {
            common: Box::default(),
            shift,
            rows: Alias::new(&chances, row),
            is_idle: columns.is_empty() && !has_slides,
            columns: columns.iter().map(|&cell| Column { cell, is_watched: is_watched(cell as usize) }).collect(),
            changes: changes.into(),
            slides: table.rows().filter(|_| has_slides).map(|row| row.slides.into()).collect(),
        }
    }

    /// The same with more changes, to other cells, in every row.
    pub fn with_common(&self, edits: &[Edit], is_watched: impl Fn(usize) -> bool) -> Self {
        let common = |&Edit { cell, adds, amount }: &Edit| {
            (Column { cell, is_watched: is_watched(cell as usize) }, Change::new(adds, amount))
        };
        Self { common: edits.iter().map(common).collect(), is_idle: self.is_idle && edits.is_empty(), ..self.clone() }
    }

    pub fn as_shift(&self) -> Option<&Shift> {
        self.shift.as_ref().filter(|_| self.common.is_empty())
    }

    pub fn bytes_for(table: &Transitions) -> u64 {
        (table.rows().len() * (columns(table).len() + 3) * size_of::<Change>()) as u64
    }

    /// Takes the step once, by chance. Says whether a watched cell may have changed its sign.
    #[inline(always)]
    pub fn take(&self, cells: &mut [Cell], codec: &Codec, rng: &mut Rng) -> bool {
        if self.is_idle {
            return false;
        }
        let mut crossed = false;
        for (column, change) in &self.common {
            crossed |= column.apply(change, cells, codec);
        }
        if let Some(Shift { cell, amounts }) = &self.shift
            && let old = cells[*cell]
            && old.is_small()
        {
            cells[*cell] = old.plus_small(amounts.pick(rng.bits()));
            return crossed || old.differs_in_sign(cells[*cell]) && self.columns[0].is_watched;
        }
        let Row { changes: (start, end), number } = self.rows.pick(rng.bits());
        for (column, change) in self.columns.iter().zip(&self.changes[start as usize..end as usize]) {
            crossed |= column.apply(change, cells, codec);
        }
        let Some(slides) = self.slides.get(number as usize) else { return crossed };
        // Lending the generator itself would keep it out of registers.
        let mut lent = rng.clone();
        let slid = draw_slides(slides, cells, codec, &mut lent);
        *rng = lent;
        crossed | slid
    }
}

impl Column {
    #[inline(always)]
    fn apply(self, change: &Change, cells: &mut [Cell], codec: &Codec) -> bool {
        let cell = &mut cells[self.cell as usize];
        let old = std::mem::replace(cell, change.apply(*cell, codec));
        self.is_watched & old.differs_in_sign(*cell)
    }
}

impl Shift {
    /// Takes these steps round and round from the one at `first`, until a cell crosses 0 or they have been begun again
    /// so many `times`. Gives the position of the last, and the times left. `None` unless all the cells are small.
    #[inline(never)]
    pub fn take_in_turn(
        shifts: &[&Shift],
        (first, times): (usize, u8),
        cells: &mut [Cell],
        lent: &mut Rng,
    ) -> Option<(usize, u8)> {
        if shifts.len() > Cell::SMALL_SUMMANDS >> u8::BITS || !shifts.iter().all(|it| cells[it.cell].is_small()) {
            return None;
        }
        // A copy can stay in the processor's registers, and so can the two tables of a duel.
        let mut rng = lent.clone();
        let last = match *shifts {
            _ if let Some(later) = Self::take_each(&shifts[first..], cells, &mut rng) => (first + later, times),
            [one, other] => Self::take_again(&[one, other], times, cells, &mut rng),
            _ => Self::take_again(shifts, times, cells, &mut rng),
        };
        *lent = rng;
        Some(last)
    }

    #[inline(always)]
    fn take_again(shifts: &[&Shift], times: u8, cells: &mut [Cell], rng: &mut Rng) -> (usize, u8) {
        for left in (0..times).rev() {
            if let Some(last) = Self::take_each(shifts, cells, rng) {
                return (last, left);
            }
        }
        (shifts.len() - 1, 0)
    }

    /// Stops at one whose cell crosses 0, and gives its position.
    #[inline(always)]
    fn take_each(shifts: &[&Shift], cells: &mut [Cell], rng: &mut Rng) -> Option<usize> {
        for (position, Shift { cell, amounts }) in shifts.iter().enumerate() {
            let cell = &mut cells[*cell];
            let old = std::mem::replace(cell, cell.plus_small(amounts.pick(rng.bits())));
            if old.is_positive() != cell.is_positive() {
                return Some(position);
            }
        }
        None
    }
}

fn columns(table: &Transitions) -> Box<[u32]> {
    let cells: BTreeSet<u32> = table.rows().flat_map(|row| row.edits).map(|edit| edit.cell).collect();
    cells.into_iter().collect()
}

impl Transition<'_> {
    /// Makes the row's changes, drawing any that are continuous.
    pub fn take(self, cells: &mut [Cell], codec: &Codec, rng: &mut Rng) {
        for edit in self.edits {
            edit.apply(cells, codec);
        }
        draw_slides(self.slides, cells, codec, rng);
    }
}

/// Says whether any cell changed its sign.
#[inline(never)]
fn draw_slides(slides: &[Slide], cells: &mut [Cell], codec: &Codec, rng: &mut Rng) -> bool {
    let mut crossed = false;
    for together in slides.chunk_by(|a, b| a.roll == b.roll) {
        let along = rng.unit();
        for &Slide { cell, adds, from, to, .. } in together {
            let amount = codec.encode(Num::float(from.to_f64() + along * (to.to_f64() - from.to_f64())));
            let old = cells[cell as usize];
            Edit { cell, adds, amount }.apply(cells, codec);
            crossed |= old.differs_in_sign(cells[cell as usize]);
        }
    }
    crossed
}

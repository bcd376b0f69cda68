//! A table, laid out for the sampler to draw from many times.

use super::cell::{Cell, Codec};
use super::table::{Edit, Row, Slide, Table};
use super::trials::Rng;
use crate::dist::Alias;
use crate::num::Num;

pub struct Draw {
    /// `None` for a single row.
    alias: Option<Alias>,
    /// The rows, end to end. All are as long as the longest, which spares the processor a guess at each draw.
    edits: Box<[Edit]>,
    width: usize,
    /// By row; empty if no row has any.
    slides: Box<[Box<[Slide]>]>,
}

impl Draw {
    /// Cell 0 must hold a number.
    pub fn new(table: &Table) -> Self {
        let width = table.rows().map(|row| row.edits.len()).max().unwrap_or(0);
        let usual = table.rows().flat_map(|row| row.edits).find(|edit| edit.adds).map_or(0, |edit| edit.cell);
        let padding = std::iter::repeat(Edit { cell: usual, adds: true, amount: Cell::ZERO });
        let chances: Vec<f64> = table.rows().map(|row| row.chance).collect();
        let has_slides = table.rows().any(|row| !row.slides.is_empty());
        Self {
            alias: (chances.len() > 1).then(|| Alias::new(&chances)),
            edits: table.rows().flat_map(|row| row.edits.iter().copied().chain(padding.clone()).take(width)).collect(),
            width,
            slides: table.rows().filter(|_| has_slides).map(|row| row.slides.into()).collect(),
        }
    }

    /// Takes the step once, by chance. Says whether any of the first `watched` cells crossed 0.
    #[inline(always)]
    pub fn take(&self, cells: &mut [Cell], watched: usize, codec: &Codec, rng: &mut Rng) -> bool {
        let row = self.alias.as_ref().map_or(0, |alias| alias.pick(rng.bits()));
        let mut crossed = false;
        for edit in &self.edits[row * self.width..][..self.width] {
            crossed |= edit.apply(cells, codec) & ((edit.cell as usize) < watched);
        }
        match self.slides.get(row) {
            Some(slides) => crossed | draw_slides(slides, cells, watched, codec, rng),
            None => crossed,
        }
    }
}

impl Row<'_> {
    /// Makes the row's changes, drawing any that are continuous.
    pub fn take(self, cells: &mut [Cell], codec: &Codec, rng: &mut Rng) {
        for edit in self.edits {
            edit.apply(cells, codec);
        }
        draw_slides(self.slides, cells, 0, codec, rng);
    }
}

#[inline(never)]
fn draw_slides(slides: &[Slide], cells: &mut [Cell], watched: usize, codec: &Codec, rng: &mut Rng) -> bool {
    let mut crossed = false;
    for together in slides.chunk_by(|a, b| a.roll == b.roll) {
        let along = rng.unit();
        for &Slide { cell, adds, from, to, .. } in together {
            let amount = codec.encode(Num::float(from.to_f64() + along * (to.to_f64() - from.to_f64())));
            crossed |= Edit { cell, adds, amount }.apply(cells, codec) && (cell as usize) < watched;
        }
    }
    crossed
}

//! Reads every cell of a grid, column by column, into a table.

use rustc_hash::{FxHashMap, FxHashSet};

use super::cell::{DATE_HINT, Reader, is_date};
use super::columns::{self, Plan, Schema, dotted};
use super::number::Marks;
use super::raw::{Grid, Raw, quote};
use super::table::{Cell, Row, RowPlace, Table};
use super::warnings::{Topic, Warnings};
use crate::fault::{Fault, Result};
use crate::num::Num;
use crate::syntax::ast::Type;
use crate::word::Word;

/// What a column holds, which bears on how each of its cells is read.
#[derive(Clone, Copy, Default)]
struct Survey {
    marks: Marks,
    has_numbers: bool,
    has_percent_signs: bool,
    /// A bare number between 0 and 1.
    has_fraction: bool,
    /// A bare number of 1 or more.
    has_units: bool,
}

struct Rows<'a> {
    file: &'a str,
    plans: Vec<Plan<'a>>,
    surveys: Vec<Survey>,
    /// The decimal marks of the format and of all the stats' columns.
    marks: Marks,
    /// The keys of records that have columns of their own, such as the `fire` of `resist.fire`.
    keys: FxHashSet<&'static str>,
    warnings: Warnings,
}

pub fn read(file: &str, grid: Grid, schema: &Schema, mut warnings: Warnings) -> Result<Table> {
    let plans = columns::plan(file, &grid.headers, schema, &mut warnings)?;
    let clash = overlap(&plans, 0..plans.len());
    if let Some(fault) = clash.as_ref().filter(|_| grid.headers.iter().any(|header| header.position.is_some())) {
        return Err(Fault::new(format!("`{file}`: {}", fault.message)).maybe_hint(fault.hint.clone()));
    }
    // Entries may each spell a key in their own way, as long as none gives it twice.
    let mut last_row = vec![usize::MAX; plans.len()];
    for (row, (place, cells)) in grid.rows.iter().enumerate() {
        let repeats = cells.iter().any(|(column, _)| std::mem::replace(&mut last_row[*column], row) == row);
        if (repeats || clash.is_some())
            && let Some(fault) = overlap(&plans, cells.iter().map(|cell| cell.0))
        {
            return Err(place.locate(file, None, fault));
        }
    }
    let surveys = survey(&grid);
    let amounts = plans
        .iter()
        .zip(&surveys)
        .filter(|(plan, _)| matches!(plan.ty, Some(Type::Number | Type::Percent | Type::Dice)));
    let marks = amounts.fold(grid.marks, |marks, (_, survey)| marks | survey.marks);
    let keys = plans.iter().filter(|plan| plan.column.is_stat).flat_map(|plan| &plan.column.path[1..]);
    let keys = keys.map(Word::as_str).collect();

    let mut reader = Rows { file, plans, surveys, marks, keys, warnings };
    let rows = grid.rows.into_iter().map(|(place, cells)| reader.row(place, cells)).collect::<Result<Vec<_>>>()?;
    reader.doubt_percentages();
    if rows.is_empty() {
        reader.warnings.add(Topic::NoName, || Fault::new(format!("`{file}` has no rows")));
    }
    let columns = reader.plans.into_iter().map(|plan| plan.column).collect();
    Ok(Table { file: file.into(), columns, rows, warnings: reader.warnings.finish(file) })
}

/// The error for two of these columns that fill one place, or of which one lies inside the other.
fn overlap(plans: &[Plan], columns: impl Iterator<Item = usize>) -> Option<Fault> {
    // Each path, and each start of one, with its column and whether that column ends there.
    let mut taken: FxHashMap<&[Word], (usize, bool)> = FxHashMap::default();
    for index in columns {
        let column = &plans[index].column;
        for length in 1..=column.path.len() {
            let (path, ends) = (&column.path[..length], length == column.path.len());
            if let Some((other, _)) = taken.insert(path, (index, ends)).filter(|&(_, other_ends)| ends || other_ends) {
                let message =
                    format!("{} and {} both give `{}`", plans[other].column.place, column.place, dotted(path));
                return Some(Fault::new(message).hint("remove or rename one of them"));
            }
        }
    }
    None
}

fn survey(grid: &Grid) -> Vec<Survey> {
    let mut surveys = vec![Survey::default(); grid.headers.len()];
    for (column, raw) in grid.rows.iter().flat_map(|(_, cells)| cells) {
        let survey = &mut surveys[*column];
        survey.marks = survey.marks | raw.as_text().map_or(Marks::UNKNOWN, Marks::shown_by);
        survey.has_numbers |= matches!(raw, Raw::Number(_)) || raw.as_text().is_some_and(super::number::is_digits);
    }
    surveys
}

impl Rows<'_> {
    fn row(&mut self, place: RowPlace, raws: Vec<(usize, Raw)>) -> Result<Row> {
        let mut name = None;
        let mut cells = Vec::with_capacity(raws.len());
        for (column, raw) in raws.into_iter().filter(|(_, raw)| *raw != Raw::Empty) {
            match self.cell(&place, column, raw)? {
                Some(Cell::Text(text)) if self.plans[column].column.path[..] == ["name"] => name = Some(text),
                Some(cell) => cells.push((column, cell)),
                None => {}
            }
        }
        let name = name.unwrap_or_else(|| self.default_name(&place));
        Ok(Row { name, cells, place })
    }

    fn default_name(&mut self, place: &RowPlace) -> String {
        if let RowPlace::Key(key) = place {
            return key.clone();
        }
        self.warnings.add(Topic::NoName, || {
            let has_names = self.plans.iter().any(|plan| plan.column.path[..] == ["name"]);
            let hint = "if a column holds the names, pass its header to `load`, as in `{ name: \"Monster\" }`";
            let fault = Fault::new(format!("there is no name, so it is called \"{place}\""));
            place.locate(self.file, None, fault.maybe_hint((!has_names).then(|| hint.into())))
        });
        place.to_string()
    }

    /// A bad cell under a stat is an error. In any other column it only warns, as no query may ever read it.
    fn cell(&mut self, place: &RowPlace, column: usize, raw: Raw) -> Result<Option<Cell>> {
        let (plan, survey) = (&self.plans[column], &mut self.surveys[column]);
        let reader = Reader { name: &plan.column.path[0], marks: self.marks | survey.marks, points: plan.points };
        let locate = |fault| place.locate(self.file, Some(&plan.column), fault);
        let cell = match reader.read(&raw, plan.ty) {
            Ok(cell) => cell,
            Err(fault) if plan.column.is_stat => return Err(locate(fault)),
            Err(fault) => {
                let left_out = || Fault::new(format!("{}, so it is left out", fault.message));
                self.warnings.add(Topic::Cells(column), || locate(left_out().maybe_hint(fault.hint.clone())));
                return Ok(None);
            }
        };
        match (&cell, plan.ty) {
            (Cell::Percent(_), _) if matches!(reader.name, "hp" | "max_hp") => {
                return Err(locate(Fault::new(format!("`{}` needs a number, not a percentage", reader.name))));
            }
            (Cell::Percent(share), Some(Type::Percent)) => survey.note_percent(&raw, *share, plan.points),
            (Cell::Text(text), None) if survey.has_numbers && is_date(&raw) => {
                let fault = || Fault::new(format!("{} is a date among numbers", quote(text))).hint(DATE_HINT);
                self.warnings.add(Topic::Cells(column), || locate(fault()));
            }
            (Cell::Text(text), Some(_)) if reader.name != "name" && !self.keys.contains(text.as_str()) => {
                if let Some(key) = self.keys.get(text.to_lowercase().as_str()) {
                    let fault = || Fault::new(format!("{} does not match the key {}", quote(text), quote(key)));
                    self.warnings.add(Topic::Cells(column), || locate(fault().hint("letter case counts in text")));
                }
            }
            _ => {}
        }
        Ok(Some(cell))
    }

    /// Warns of columns whose bare numbers, though the rule for them is clear, look as if meant the other way.
    fn doubt_percentages(&mut self) {
        for (index, (plan, survey)) in self.plans.iter().zip(&self.surveys).enumerate() {
            let doubt = match (plan.points, survey.has_fraction, survey.has_units) {
                (true, true, false) => "its header has a `%`, so 0.5 is read as 0.5%, not 50%",
                (false, false, true) if survey.has_percent_signs => "a bare 1 is read as 100%, not 1%",
                _ => continue,
            };
            self.warnings.add(Topic::Header(index), || {
                Fault::new(format!("`{}`, {}: {doubt}", self.file, plan.column.place))
                    .hint("write a `%` in each cell to settle it")
            });
        }
    }
}

impl Survey {
    fn note_percent(&mut self, raw: &Raw, share: Num, points: bool) {
        if matches!(raw, Raw::Percent(_)) || raw.as_text().is_some_and(|text| text.contains(['%', '％'])) {
            self.has_percent_signs = true;
        } else if share.abs().compare(if points { Num::PERCENT } else { Num::ONE }).is_ge() {
            self.has_units = true;
        } else {
            self.has_fraction |= !share.is_zero();
        }
    }
}

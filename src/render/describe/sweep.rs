//! `sweep`: a table, with a line chart for one variable and a shaded grid for two.

use indexmap::IndexMap;

use crate::render::document::{Axis, Block, Cell, HeatMap, LineChart, Series, Table};
use crate::render::number;
use crate::report::{Accuracy, Figure, Sweep, SweepRow, Value};

const MOST_SERIES: usize = 6;

pub fn sweep(sweep: &Sweep) -> Vec<Block> {
    if sweep.rows.is_empty() {
        return vec![Block::Note("There is nothing to sweep: no values pass the `for` clause.".into())];
    }
    let mut blocks = match sweep.variables.len() {
        1 => std::iter::once(table(sweep)).chain(line_charts(sweep)).collect(),
        2 => heat_maps(sweep).unwrap_or_else(|| vec![table(sweep)]),
        _ => vec![table(sweep)],
    };
    blocks.extend(legend(sweep.rows.iter().flat_map(|row| &row.cells)));
    blocks
}

/// What the marks on inexact cells mean.
pub fn legend<'a>(figures: impl Iterator<Item = &'a Figure>) -> Vec<Block> {
    let (mut on_grid, mut from_samples) = (false, false);
    let mut samples: Option<(Option<u64>, Option<u64>)> = None;
    for figure in figures {
        match figure.accuracy {
            Accuracy::Exact => {}
            Accuracy::Grid { .. } => on_grid = true,
            Accuracy::FromSamples => from_samples = true,
            Accuracy::Sampled { times, seed, .. } => {
                let (all_times, all_seeds) = samples.unwrap_or((Some(times), Some(seed)));
                samples = Some((all_times.filter(|&all| all == times), all_seeds.filter(|&all| all == seed)));
            }
        }
    }
    let sampled = samples.map(|(times, seed)| {
        let times = times.map(|times| format!(", {} each", number::counted(times, "trial"))).unwrap_or_default();
        let seed = seed.map(|seed| format!(", seed {seed}")).unwrap_or_default();
        format!("sampled: ± is the 95% interval{times}{seed}")
    });
    let on_grid = on_grid.then(|| "≈ worked out on a grid".into());
    let from_samples = from_samples.then(|| "≈ worked out from sampled answers".into());
    [on_grid, from_samples, sampled].into_iter().flatten().map(Block::Note).collect()
}

fn variable(value: &Value) -> Cell {
    Cell::new(number::in_full(value), value.clone())
}

fn table(sweep: &Sweep) -> Block {
    let row = |row: &SweepRow| row.variables.iter().map(variable).chain(row.cells.iter().map(Cell::from)).collect();
    let headings = sweep.variables.iter().chain(&sweep.columns);
    Block::Table(Table::new(headings, sweep.variables.len(), sweep.rows.iter().map(row).collect()))
}

fn finite(value: &Value) -> Option<f64> {
    match *value {
        Value::Number(number) | Value::Percent(number) => Some(number).filter(|number| number.is_finite()),
        _ => None,
    }
}

/// Columns share a chart while they have one unit and are of a size.
fn line_charts(sweep: &Sweep) -> Vec<Block> {
    let is_percent = |value: &Value| matches!(value, Value::Percent(_));
    let x =
        Axis { name: sweep.variables[0].clone(), percent: sweep.rows.iter().any(|row| is_percent(&row.variables[0])) };
    let size = |series: &Series| series.points.iter().map(|point| point.1.abs()).fold(0.0, f64::max);
    let mut charts: Vec<LineChart> = Vec::new();
    for (index, name) in sweep.columns.iter().enumerate() {
        let point = |row: &SweepRow| Some((finite(&row.variables[0])?, finite(&row.cells.get(index)?.value)?));
        let mut series = Series { name: name.clone(), points: sweep.rows.iter().filter_map(point).collect() };
        series.points.sort_by(|a, b| a.0.total_cmp(&b.0));
        if series.points.len() < 3 {
            continue;
        }
        let percent = sweep.rows.iter().filter_map(|row| row.cells.get(index)).any(|cell| is_percent(&cell.value));
        let suits = |chart: &&mut LineChart| {
            let alike = percent || (0.2..5.0).contains(&(size(&series) / size(&chart.series[0])));
            chart.y.percent == percent && alike && chart.series.len() < MOST_SERIES
        };
        match charts.iter_mut().find(suits) {
            Some(chart) => {
                chart.y.name = format!("{}, {name}", chart.y.name);
                chart.series.push(series);
            }
            None => {
                charts.push(LineChart { x: x.clone(), y: Axis { name: name.clone(), percent }, series: vec![series] })
            }
        }
    }
    charts.into_iter().map(Block::LineChart).collect()
}

/// `None` unless the rows fill a good part of a grid, one to a cell.
fn heat_maps(sweep: &Sweep) -> Option<Vec<Block>> {
    let (rows, columns) = (levels(sweep, 0), levels(sweep, 1));
    if rows.len() < 2 || columns.len() < 2 || rows.len() * columns.len() > 8 * sweep.rows.len() {
        return None;
    }
    let map = |(index, quantity): (usize, &String)| {
        let mut cells = vec![vec![None; columns.len()]; rows.len()];
        for row in &sweep.rows {
            let down = rows.get_index_of(&number::in_full(&row.variables[0]))?;
            let across = columns.get_index_of(&number::in_full(&row.variables[1]))?;
            if cells[down][across].replace(Cell::from(row.cells.get(index)?)).is_some() {
                return None;
            }
        }
        let numbers = || {
            cells
                .iter()
                .flatten()
                .flatten()
                .filter_map(|cell| Some((cell.number().filter(|number| number.is_finite())?, cell)))
        };
        let low = numbers().min_by(|a, b| a.0.total_cmp(&b.0))?.1.clone().into();
        let high = numbers().max_by(|a, b| a.0.total_cmp(&b.0))?.1.clone().into();
        Some(Block::HeatMap(HeatMap {
            quantity: quantity.clone(),
            row_variable: sweep.variables[0].clone(),
            column_variable: sweep.variables[1].clone(),
            rows: rows.keys().cloned().collect(),
            columns: columns.keys().cloned().collect(),
            cells,
            low,
            high,
        }))
    };
    sweep.columns.iter().enumerate().map(map).collect()
}

/// The values that one variable takes. A `where` can bring numbers in out of order, so they are sorted.
fn levels(sweep: &Sweep, variable: usize) -> IndexMap<String, Option<f64>> {
    let values = sweep.rows.iter().map(|row| &row.variables[variable]);
    let mut levels: IndexMap<_, _> = values.map(|value| (number::in_full(value), finite(value))).collect();
    if levels.values().all(Option::is_some) {
        levels.sort_by(|_, a, _, b| a.unwrap_or_default().total_cmp(&b.unwrap_or_default()));
    }
    levels
}

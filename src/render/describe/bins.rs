//! Cuts a distribution into the few bins of a histogram.

use super::wording::{Wording, in_unit};
use crate::render::document::{Bin, Block, Histogram};
use crate::render::{number, scale};
use crate::report::Spread;

/// Up to this many values each get a row.
const MOST_SINGLES: usize = 24;
const MOST_BINS: f64 = 18.0;
/// A tail with less chance than this shares one row.
const TAIL: f64 = 0.0005;

/// A stretch of values that can come up.
#[derive(Clone, Copy, Debug)]
struct Stretch {
    low: f64,
    high: f64,
    chance: f64,
}

/// `None` for a roll with one result.
pub fn histogram(quantity: &str, spread: &Spread, words: Wording) -> Option<Block> {
    let stretches = cut(spread);
    if stretches.len() < 2 {
        return None;
    }
    let label = labeller(spread, &stretches);
    // Each of several bins is possible and none is certain, whatever rounding says.
    let uncertain = |chance: f64| words.tabular().chance(chance.clamp(f64::MIN_POSITIVE, 1.0_f64.next_down()));
    let mut above = 0.0;
    let bin = |(index, stretch): (usize, &Stretch)| {
        above += stretch.chance;
        let Stretch { low, high, chance } = *stretch;
        let at_least = if index == 0 { words.tabular().chance(1.0) } else { uncertain(above) };
        let label = if low == high { label(low) } else { number::span(&label(low), &label(high)) };
        Bin { label, low, high, chance: uncertain(chance), at_least }
    };
    let mut bins: Vec<Bin> = stretches.iter().enumerate().rev().map(bin).collect();
    bins.reverse();
    Some(Block::Histogram(Histogram { quantity: quantity.into(), bins }))
}

/// Words the ends of bins with just enough digits to tell them apart.
fn labeller(spread: &Spread, stretches: &[Stretch]) -> impl Fn(f64) -> String {
    let word = move |end: f64, digits: usize| number::to_digits(&in_unit(spread, end), digits);
    let ends: Vec<f64> = stretches.iter().flat_map(|stretch| [stretch.low, stretch.high]).collect();
    let tells_apart = |&digits: &usize| {
        ends.windows(2).all(|pair| pair[0] == pair[1] || word(pair[0], digits) != word(pair[1], digits))
    };
    let digits = (4..12).find(tells_apart).unwrap_or(12);
    move |end| word(end, digits)
}

fn cut(spread: &Spread) -> Vec<Stretch> {
    let single = |&(value, chance): &(f64, f64)| Stretch { low: value, high: value, chance };
    let (mut atoms, pieces) = (&spread.atoms[..], &spread.pieces[..]);
    if pieces.is_empty() && atoms.len() <= MOST_SINGLES {
        return atoms.iter().map(single).collect();
    }
    // A spike at either end, such as the misses or a capped blow, would distort the bin that held it.
    let is_spike = |atom: &(f64, f64), next: Option<&(f64, f64)>| {
        !pieces.is_empty() || (atom.1 > 10.0 * TAIL && next.is_none_or(|next| atom.1 > 3.0 * next.1))
    };
    let first = atoms.first().filter(|atom| atom.0 <= spread.min && is_spike(atom, atoms.get(1))).map(single);
    atoms = &atoms[usize::from(first.is_some())..];
    let last = atoms.last().filter(|atom| atom.0 >= spread.max && is_spike(atom, atoms.iter().nth_back(1))).map(single);
    atoms = &atoms[..atoms.len() - usize::from(last.is_some())];

    let edges = if pieces.is_empty() { edges_between(atoms) } else { round_edges(atoms, pieces) };
    first.into_iter().chain(fill(&edges, atoms, pieces)).chain(last).collect()
}

/// Edges that lie between values, so that each bin spans as many possible values as the next.
fn edges_between(atoms: &[(f64, f64)]) -> Vec<f64> {
    fn in_tail<'a>(atoms: impl Iterator<Item = &'a (f64, f64)>, limit: f64) -> usize {
        let mut sum = 0.0;
        atoms.take_while(|atom| (sum += atom.1, sum < limit).1).count()
    }
    let limit = TAIL * atoms.iter().map(|atom| atom.1).sum::<f64>();
    let (below, above) = (in_tail(atoms.iter(), limit), in_tail(atoms.iter().rev(), limit));
    let core = &atoms[below..atoms.len() - above];
    if core.len() <= MOST_SINGLES {
        return atoms[below..].iter().take(core.len() + 1).map(|atom| atom.0).collect();
    }
    let (low, high) = (core[0].0, core[core.len() - 1].0);
    let unit = core.windows(2).map(|pair| pair[1].0 - pair[0].0).fold(f64::INFINITY, f64::min).max((high - low) * 1e-9);
    let width = unit * scale::round_step(((high - low) / unit + 1.0) / (MOST_BINS + 2.0)).max(1.0);
    let start = if below > 0 { low - ((low / unit).round() * unit).rem_euclid(width) } else { low };
    steps(start - unit / 2.0, width, high)
}

fn round_edges(atoms: &[(f64, f64)], pieces: &[(f64, f64, f64)]) -> Vec<f64> {
    const PROBES: f64 = 256.0;
    let ends = || atoms.iter().map(|atom| atom.0).chain(pieces.iter().flat_map(|piece| [piece.0, piece.1]));
    let (low, high) = (ends().fold(f64::INFINITY, f64::min), ends().fold(f64::NEG_INFINITY, f64::max));
    let fine = fill(&steps(low, (high - low) / PROBES, high), atoms, pieces);
    let limit = TAIL * fine.iter().map(|stretch| stretch.chance).sum::<f64>();
    let past_tail = |stretches: &mut dyn Iterator<Item = &Stretch>| {
        let mut sum = 0.0;
        stretches.copied().find(|stretch| (sum += stretch.chance, sum >= limit).1)
    };
    let low = past_tail(&mut fine.iter()).map_or(low, |stretch| stretch.low);
    let high = past_tail(&mut fine.iter().rev()).map_or(high, |stretch| stretch.high);
    let width = scale::round_step((high - low) / MOST_BINS);
    steps((low / width).floor() * width, width, high)
}

/// From `start` until `end` is passed.
fn steps(start: f64, width: f64, end: f64) -> Vec<f64> {
    let count = ((end - start) / width).ceil();
    if !(0.0..=1_000.0).contains(&count) {
        return Vec::new();
    }
    (0..=count as usize).map(|index| start + index as f64 * width).collect()
}

/// What lies below the first edge, between each two, and above the last. Empty stretches are left
/// out, and the rest shrink to what can come up in them.
fn fill(edges: &[f64], atoms: &[(f64, f64)], pieces: &[(f64, f64, f64)]) -> Vec<Stretch> {
    /// The share of a piece below which an overlap is only a float's error.
    const SLIVER: f64 = 1e-9;
    let mut stretches = vec![Stretch { low: f64::INFINITY, high: f64::NEG_INFINITY, chance: 0.0 }; edges.len() + 1];
    let index = |value: f64| edges.partition_point(|&edge| edge <= value);
    let mut add = |index: usize, low: f64, high: f64, chance: f64| {
        let stretch = &mut stretches[index];
        *stretch = Stretch { low: stretch.low.min(low), high: stretch.high.max(high), chance: stretch.chance + chance };
    };
    for &(value, chance) in atoms {
        add(index(value), value, value, chance);
    }
    for &(low, high, chance) in pieces {
        for at in index(low)..=index(high) {
            let from = at.checked_sub(1).map_or(low, |before| edges[before].max(low));
            let to = edges.get(at).map_or(high, |edge| edge.min(high));
            let share = if high > low { (to - from) / (high - low) } else { 1.0 };
            if share > SLIVER {
                add(at, from, to, chance * share);
            }
        }
    }
    stretches.retain(|stretch| stretch.low <= stretch.high);
    stretches
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cut_up(atoms: Vec<(f64, f64)>, pieces: Vec<(f64, f64, f64)>, min: f64, max: f64) -> Vec<Stretch> {
        cut(&Spread { mean: 0.0, sd: 0.0, median: 0.0, min, max, percent: false, atoms, pieces })
    }

    #[test]
    fn a_fair_die_gives_equal_bins_whatever_its_step() {
        for step in [1.0, 3.0, 0.1, 1.5] {
            let bins =
                cut_up((1..=100).map(|face| (f64::from(face) * step, 0.01)).collect(), vec![], step, 100.0 * step);
            assert_eq!(bins.len(), 20);
            assert!(bins.iter().all(|bin| (bin.chance - 0.05).abs() < 1e-12), "{bins:?}");
        }
    }

    #[test]
    fn misses_keep_a_row_and_pieces_are_shared_out_by_length() {
        let bins = cut_up(vec![(0.0, 0.2)], vec![(10.5, 20.5, 0.8)], 0.0, 20.5);
        let rows: Vec<_> = bins.iter().map(|bin| (bin.low, bin.high, (bin.chance * 100.0).round())).collect();
        assert_eq!(rows[..3], [(0.0, 0.0, 20.0), (10.5, 11.0, 4.0), (11.0, 12.0, 8.0)]);
        assert!((bins.iter().map(|bin| bin.chance).sum::<f64>() - 1.0).abs() < 1e-12);
    }

    #[test]
    fn a_long_thin_tail_shares_one_row() {
        let bins =
            cut_up((1..=60).map(|tosses| (f64::from(tosses), 0.5_f64.powi(tosses))).collect(), vec![], 1.0, 60.0);
        let last = bins[bins.len() - 1];
        assert_eq!((bins.len(), last.low, last.high), (12, 12.0, 60.0));
    }
}

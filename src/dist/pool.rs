//! Pools of dice, worked out face by face rather than roll by roll.

use super::sum::{Lattice, binomial};
use super::{Dist, both, make_room, merged};
use crate::fault::Result;
use crate::meter::{Meter, STATE};
use crate::num::Num;

/// The sum of the highest `kept` of `count` rolls. For the lowest, negate the die and the result.
pub fn keep(kept: usize, count: usize, die: &[(Num, f64)], meter: &Meter) -> Result<Dist<Num>> {
    let Some([die]) = Lattice::shared([die]).filter(|_| kept > 0 && meter.shortcuts()) else {
        let sum = |pool: Vec<Num>| pool.into_iter().fold(Num::ZERO, |sum, face| sum + face);
        return Ok(merged(pools(kept, count, die, meter)?.into_iter().map(|(pool, chance)| (sum(pool), chance))));
    };
    let top = die.chances.len() - 1;
    let (rows, width) = (kept as u64, (kept as u64).saturating_mul(top as u64) + 1);
    make_room(width, size_of::<f64>() * (kept / 2 + 4), meter)?;
    meter.foresee(
        (rows * rows / 12).saturating_mul(width).saturating_add(rows * count as u64).saturating_mul(top as u64),
    )?;

    // `placed[n][s]`: exactly `n` dice beat the face in hand, and they fall `s` short of all top faces.
    let mut placed: Vec<Vec<f64>> = vec![Vec::new(); kept];
    placed[0].push(1.0);
    let mut finished = vec![0.0; width as usize];
    let below = chances_below(die.chances.iter().copied());
    for (face, &chance) in die.chances.iter().enumerate().rev().filter(|(_, chance)| **chance > 0.0) {
        let shortfall = top - face;
        for above in (0..kept).rev() {
            let row = std::mem::take(&mut placed[above]);
            if row.is_empty() {
                continue;
            }
            let needed = kept - above;
            meter.spend((row.len() * (needed + 1) + 4 * count) as u64)?;
            let showing = binomial(count - above, chance, below[face]);
            add_shifted(&mut finished, &row, needed * shortfall, showing[needed..].iter().sum());
            for (dice, &chance) in showing[..needed].iter().enumerate() {
                add_shifted(&mut placed[above + dice], &row, dice * shortfall, chance);
            }
        }
    }
    finished.reverse();
    Ok(Lattice { origin: die.origin * Num::int(kept as i64), step: die.step, chances: finished }.into_dist())
}

/// The highest `kept` of `count` rolls, highest first.
pub fn pools(kept: usize, count: usize, die: &[(Num, f64)], meter: &Meter) -> Result<Dist<Vec<Num>>> {
    let mut faces = die.to_vec();
    faces.sort_by(|a, b| a.0.order(b.0));
    let combinations = (1..faces.len()).fold(1.0, |ways, face| ways * (kept + face) as f64 / face as f64);
    make_room(combinations as u64, 2 * (kept + 4) * size_of::<Num>(), meter)?;

    let below = chances_below(faces.iter().map(|face| face.1));
    let (mut open, mut finished) = (vec![(Vec::new(), 1.0)], Vec::new());
    for (&(face, chance), &below) in faces.iter().zip(&below).rev() {
        for (pool, so_far) in std::mem::take(&mut open) {
            let needed = kept - pool.len();
            meter.spend(((needed + 1) * (kept + STATE as usize) + 4 * count) as u64)?;
            let showing = binomial(count - pool.len(), chance, below);
            let with = |dice| pool.iter().copied().chain(std::iter::repeat_n(face, dice)).collect::<Vec<Num>>();
            finished.push((with(needed), both(so_far, showing[needed..].iter().sum())));
            let fewer = showing[..needed].iter().enumerate().filter(|(_, chance)| **chance > 0.0);
            open.extend(fewer.map(|(dice, &chance)| (with(dice), both(so_far, chance))));
        }
    }
    Ok(finished)
}

/// For each face, in rising order, the chance of all those before it.
fn chances_below(chances: impl Iterator<Item = f64>) -> Vec<f64> {
    chances.scan(0.0, |sum, chance| Some(std::mem::replace(sum, *sum + chance))).collect()
}

fn add_shifted(sums: &mut Vec<f64>, row: &[f64], shift: usize, weight: f64) {
    if weight == 0.0 {
        return;
    }
    sums.resize(sums.len().max(shift + row.len()), 0.0);
    for (sum, &chance) in sums[shift..].iter_mut().zip(row) {
        *sum += if chance > 0.0 { both(chance, weight) } else { 0.0 };
    }
}

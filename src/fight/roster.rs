//! The fight loop's care of who is there: falls, summons, and the break between two fights.

use super::clock;
use super::layout::{Layout, Order, RUN_OUT};
use crate::markov::Cell;

const STOOD: Cell = Cell::ONE;
const HAS_FALLEN: Cell = Cell::int(2);

fn noted(layout: &Layout, who: usize, cells: &[Cell]) -> Cell {
    if layout.is_standing(who, cells) { STOOD } else { Cell::ZERO }
}

pub fn muster(layout: &Layout, cells: &mut [Cell]) {
    for (who, stood) in layout.slots.iter().enumerate().filter_map(|(who, slot)| Some((who, slot.stood?))) {
        cells[stood] = noted(layout, who, cells);
    }
}

/// Whether nobody has fallen or risen since the last check was done.
pub fn is_mustered(layout: &Layout, cells: &[Cell]) -> bool {
    layout
        .slots
        .iter()
        .enumerate()
        .all(|(who, slot)| slot.stood.is_none_or(|stood| cells[stood] == noted(layout, who, cells)))
}

/// The next whose `fall` is to run at this check. When there is none, the check is done.
#[inline]
pub fn next_to_fall(layout: &Layout, keeps_summons: bool, cells: &mut [Cell]) -> Option<usize> {
    if layout.has_fall {
        let stood =
            |who: usize| layout.slots[who].stood.filter(|&it| cells[it] == STOOD && !layout.is_standing(who, cells));
        if let Some((who, stood)) = (0..layout.combatants).find_map(|who| Some((who, stood(who)?))) {
            cells[stood] = HAS_FALLEN;
            return Some(who);
        }
        muster(layout, cells);
    }
    if layout.summons != [0; 2] && !keeps_summons {
        (0..2).for_each(|side| dismiss_fallen(layout, side, cells));
    }
    None
}

/// Fallen summons give up their places, and the rest close ranks, so that they leave no trace in the state.
fn dismiss_fallen(layout: &Layout, side: usize, cells: &mut [Cell]) {
    let summoned = layout.summoned(side);
    for who in summoned.clone().rev() {
        let slot = &layout.slots[who];
        if !layout.is_present(who, cells) || layout.is_standing(who, cells) || slot.has_down(cells) {
            continue;
        }
        let left = slot.rank.map_or(Cell::ZERO, |rank| cells[rank]);
        for rank in layout.slots.iter().filter_map(|slot| slot.rank) {
            cells[rank] = if cells[rank] > left { Cell::index(cells[rank].as_index() - 1) } else { cells[rank] };
        }
        for to in who..summoned.end - 1 {
            layout.slots[to]
                .cells
                .iter()
                .zip(&layout.slots[to + 1].cells)
                .for_each(|(&to, &from)| cells[to] = cells[from]);
        }
        vacate(layout, summoned.end - 1, cells);
        if let Some(count) = layout.vanished_at.filter(|_| side == 1) {
            cells[count] = Cell::index(cells[count].as_index() + 1);
        }
    }
}

fn vacate(layout: &Layout, who: usize, cells: &mut [Cell]) {
    layout.slots[who].cells.iter().for_each(|&cell| cells[cell] = layout.cells[cell]);
}

pub fn ready_summons(layout: &Layout, cells: &mut [Cell]) {
    for slot in &layout.slots {
        if let (Some(ready), Some(rank)) = (slot.ready, slot.rank) {
            cells[ready] = Cell::int(cells[rank].is_positive().into());
        }
    }
}

/// The earliest to have come, of those who are ready.
pub fn next_summon(layout: &Layout, cells: &mut [Cell]) -> Option<usize> {
    let ready = layout.slots.iter().enumerate().filter_map(|(who, slot)| Some((slot.rank?, slot.ready?, who)));
    let (_, ready, who) = ready.filter(|it| cells[it.1].is_positive()).min_by_key(|it| cells[it.0])?;
    cells[ready] = Cell::ZERO;
    Some(who)
}

/// The first side has won a fight that is not the last.
pub fn regroup(layout: &Layout, cells: &mut [Cell]) {
    layout.run.into_iter().for_each(|(_, cleared)| cells[cleared] = Cell::index(cells[cleared].as_index() + 1));
    layout.summoned(0).chain(layout.summoned(1)).for_each(|who| vacate(layout, who, cells));
    for (who, slot) in layout.slots.iter().enumerate() {
        let is_first = layout.side_of(who) == 0;
        let timers = cells[slot.timers[0].start..slot.timers[1].end].iter_mut().filter(|timer| **timer != Cell::ZERO);
        timers.for_each(|timer| *timer = if is_first { RUN_OUT } else { Cell::ZERO });
        let rests = layout.has_rest && is_first && layout.is_standing(who, cells);
        slot.ready.into_iter().for_each(|ready| cells[ready] = Cell::int(rests.into()));
    }
    if let Order::Once(at) = layout.order {
        cells[at..at + layout.combatants].copy_from_slice(&layout.cells[at..at + layout.combatants]);
    }
    clock::reset(layout, cells);
}

pub fn next_to_rest(layout: &Layout, cells: &mut [Cell]) -> Option<usize> {
    layout.members(0).find(|&who| {
        let is_ready = layout.slots[who].ready.is_some_and(|ready| std::mem::take(&mut cells[ready]).is_positive());
        is_ready && layout.is_standing(who, cells)
    })
}

//! Who moves first.

use smallvec::SmallVec;

use super::play::Play;
use crate::pokemon::damage::{priority, speed};
use crate::process::{Log, Luck};

impl<L: Log> Play<'_, '_, L> {
    /// By priority, then Speed, with ties settled by fair draws. Those who will not move come last.
    pub fn order(&mut self, luck: &mut impl Luck) {
        let movers = |who: &usize| self.battle.acts(*who) && self.stands(*who);
        let mut order: SmallVec<[usize; 3]> = self.battle.everyone().filter(movers).collect();
        if order.len() > 1 {
            let mut ranked: SmallVec<[_; 3]> = order.iter().map(|&who| (self.urgency(who), who)).collect();
            ranked.sort_by_key(|&(urgency, _)| std::cmp::Reverse(urgency));
            for at in 0..ranked.len() {
                let tied = ranked[at..].iter().take_while(|(urgency, _)| *urgency == ranked[at].0).count();
                if tied > 1 {
                    ranked.swap(at, at + luck.pick(&[1; 3][..tied]));
                }
                order[at] = ranked[at].1;
            }
        }
        order.extend(self.battle.everyone().filter(|who| !movers(who)));
        let first = self.battle.layout().order();
        for (at, who) in order.into_iter().enumerate() {
            self.cells[first + at] = who as i32;
        }
    }

    fn urgency(&self, who: usize) -> (i8, i64) {
        let mon = self.mon(who);
        (mon.set.attack.as_ref().map_or(0, |attack| priority(self.scene(), &mon, attack)), self.haste(who))
    }

    /// Higher is sooner, within a priority.
    pub fn haste(&self, who: usize) -> i64 {
        let speed = speed(self.scene(), &self.mon(who));
        if self.battle.field.trick_room { -speed } else { speed }
    }
}

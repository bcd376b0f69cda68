//! What a reader must know before trusting an answer: what it leaves out, and what it takes as given.

use super::coverage::{Class, Convention, Occasion};
use super::dex::{Ability, Category, Item, Move, Script, Stat, Trait, Type};
use super::scene::{Battle, Question};
use super::set::{Set, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The answer may be wrong.
    Warning,
    Note,
}

impl Battle {
    /// Those of one kind, each once. `acts` says who uses a move.
    pub fn caveats(&self, wanted: Caveat, acts: impl Fn(usize) -> bool) -> Vec<String> {
        self.review(wanted, acts).found
    }

    /// The names of the moves, abilities and items that get a warning.
    pub fn left_out(&self) -> Vec<String> {
        self.review(Caveat::Warning, |who| self.acts(who)).left_out
    }

    fn review(&self, wanted: Caveat, acts: impl Fn(usize) -> bool) -> Review<'_> {
        let mut review = Review { battle: self, wanted, found: Vec::new(), left_out: Vec::new() };
        for (who, set) in self.sets.iter().enumerate() {
            let matters = |name, from| {
                let asked = self.question >= from;
                let mut met = self.foes_of(who).filter(|&foe| acts(foe)).filter_map(|foe| self.sets[foe].attack);
                // What one hit sets off can change the next, within a single use.
                let in_time = |attack: &Move| asked || (from == Question::Turns && attack.is_multi_hit());
                match Occasion::of(name) {
                    None => asked,
                    Some(Occasion::Hit) => met.any(|attack| in_time(&attack)),
                    Some(Occasion::Contact) => met.any(|attack| attack.can_touch() && in_time(&attack)),
                    Some(Occasion::Attacking) => asked && acts(who),
                    Some(Occasion::Status) => asked && set.status != Status::Healthy,
                    Some(Occasion::NoStatus) => asked && set.status == Status::Healthy,
                }
            };
            if let Some(ability) = set.ability {
                review.classed(set, ability.name, ability.classes(), ability.effect != Ability::Other, matters);
            }
            if let Some(item) = set.item {
                if set.species.is_some_and(|species| species.name == "Ogerpon") && item.name.ends_with(" Mask") {
                    review.add(Caveat::Note, || format!("{} {}", item.name, Convention::FormeIsFixed.wording()));
                }
                review.classed(set, item.name, item.classes(), false, matters);
            }
            if let Some(attack) = set.attack.as_ref().filter(|_| acts(who)) {
                review.the_move(set, attack);
                review.attacker(set, attack);
                if self.sets.len() > 2 {
                    review.partners(who, attack);
                }
            }
        }
        if self.sets.len() > 2 && !self.field.doubles {
            review
                .add(Caveat::Note, || "two Pokémon attack, but `doubles` is off: spread moves are not weakened".into());
        }
        review
    }
}

struct Review<'a> {
    battle: &'a Battle,
    wanted: Caveat,
    found: Vec<String>,
    left_out: Vec<String>,
}

impl Review<'_> {
    fn add(&mut self, kind: Caveat, words: impl FnOnce() -> String) {
        if kind == self.wanted {
            let words = words();
            if !self.found.contains(&words) {
                self.found.push(words);
            }
        }
    }

    /// `partly` says that some of it is modelled.
    fn classed(
        &mut self,
        set: &Set,
        name: &'static str,
        classes: &[Class],
        partly: bool,
        matters: impl Fn(&'static str, Question) -> bool,
    ) {
        let has_its_forme = || set.species.is_none_or(|species| species.name != species.base);
        for &class in classes {
            match class {
                Class::Assumed(_, Convention::FormeIsFixed) if has_its_forme() => {}
                Class::Assumed(from, convention) if self.battle.question >= from => {
                    self.add(Caveat::Note, || format!("{name} {}", convention.wording()));
                }
                Class::NotModelled(from) if matters(name, from) => {
                    if self.left_out.iter().all(|other| other != name) {
                        self.left_out.push(name.to_owned());
                    }
                    self.add(Caveat::Warning, || match partly {
                        true => format!("`{name}` is not modelled in full, so this answer may be off"),
                        false => format!("`{name}` is not modelled, so this answer leaves it out"),
                    });
                }
                _ => {}
            }
        }
    }

    fn the_move(&mut self, set: &Set, attack: &Move) {
        if attack.category == Category::Status {
            self.add(Caveat::Warning, || {
                format!("`{}` is a status move: it deals no damage, and its effect is not modelled", attack.title())
            });
        } else {
            let question = self.battle.question;
            self.classed(set, attack.name, attack.classes(), attack.power > 0, |_, from| question >= from);
        }
    }

    fn attacker(&mut self, set: &Set, attack: &Move) {
        let (ability, item) = (set.ability.map(|entry| entry.effect), set.item.map(|entry| entry.effect));
        let (name, question) = (set.name, self.battle.question);
        if matches!(set.status, Status::Paralysis | Status::Sleep | Status::Freeze) {
            self.add(Caveat::Warning, || {
                format!("the turns that `{}` costs are not modelled: `{name}` always gets to move", set.status.name())
            });
        }
        if question >= Question::Turns
            && item.and_then(flavour).is_some_and(|stat| set.training.nature_percent(stat) < 100)
        {
            let berry = set.item.map_or("", |entry| entry.name);
            self.add(Caveat::Warning, || format!("`{berry}` would confuse `{name}`, and confusion is not modelled"));
        }
        if question == Question::Fight
            && (ability == Some(Ability::Analytic) || item == Some(Item::ZoomLens) || attack.script == Script::Payback)
        {
            self.add(Caveat::Note, || {
                format!("{name} counts as moving last when its Speed is lower, whoever really moves first")
            });
        }
    }

    fn partners(&mut self, who: usize, attack: &Move) {
        let (battle, defender) = (self.battle, self.battle.defender());
        if who != defender && attack.is(Trait::HitsAlly) {
            self.add(Caveat::Note, || format!("{} is taken to spare its user's partner", attack.name));
        }
        let onlookers = battle.everyone().filter(|&other| other != who && other != defender);
        for ability in onlookers.filter_map(|other| battle.sets[other].ability) {
            let reaches_partner = match ability.effect {
                Ability::StormDrain => attack.kind == Type::Water,
                Ability::LightningRod => attack.kind == Type::Electric,
                Ability::Dazzling | Ability::QueenlyMajesty | Ability::ArmorTail => {
                    who == defender && attack.priority > 0
                }
                _ => false,
            };
            if reaches_partner {
                self.add(Caveat::Warning, || format!("`{}` is not modelled for moves aimed at others", ability.name));
            }
        }
    }
}

/// The stat whose lowering nature dislikes a berry.
fn flavour(item: Item) -> Option<Stat> {
    match item {
        Item::FigyBerry => Some(Stat::Atk),
        Item::IapapaBerry => Some(Stat::Def),
        Item::WikiBerry => Some(Stat::Spa),
        Item::AguavBerry => Some(Stat::Spd),
        Item::MagoBerry => Some(Stat::Spe),
        _ => None,
    }
}

//! What a reader must know before trusting an answer: what it leaves out, and what it takes as given.

use super::coverage::{Class, Convention};
use super::dex::{Ability, Category, Item, Move, Script, Stat, Trait, Type};
use super::scene::{Battle, Question};
use super::set::{Set, Status};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Caveat {
    /// The answer may be wrong.
    Warning,
    Note,
}

/// Of the abilities and items that are not modelled, those that act only in some case, and so need no warning
/// outside it.
const WHEN_HIT: &str = "Absorb Bulb, Aftermath, Anger Point, Anger Shell, Berserk, Cell Battery, Cursed Body, \
    Cute Charm, Effect Spore, Enigma Berry, Flame Body, Focus Band, Ice Face, Jaboca Berry, Luminous Moss, Pickpocket, \
    Poison Point, Rowap Berry, Snowball, Static";
const WHEN_ATTACKING: &str = "Binding Band, Blunder Policy, Grip Claw, Gulp Missile, Lansat Berry, Magician, \
    Micle Berry, Poison Touch, Shell Bell, Toxic Chain, Truant";
const WITH_A_STATUS: &str =
    "Aspear Berry, Cheri Berry, Chesto Berry, Hydration, Lum Berry, Pecha Berry, Rawst Berry, Shed Skin";
const WITHOUT_A_STATUS: &str = "Flame Orb, Toxic Orb";

impl Battle {
    /// Those of one kind, each once. `acts` says who uses a move.
    pub fn caveats(&self, wanted: Caveat, acts: impl Fn(usize) -> bool) -> Vec<String> {
        let mut review = Review { battle: self, wanted, found: Vec::new() };
        for (who, set) in self.sets.iter().enumerate() {
            let matters = |name| {
                let healthy = set.status == Status::Healthy;
                [
                    (WHEN_HIT, self.foes_of(who).any(&acts)),
                    (WHEN_ATTACKING, acts(who)),
                    (WITH_A_STATUS, !healthy),
                    (WITHOUT_A_STATUS, healthy),
                ]
                .into_iter()
                .all(|(names, holds)| holds || names.split(", ").all(|listed| listed != name))
            };
            if let Some(ability) = set.ability {
                review.classed(set, ability.name, ability.classes(), ability.effect != Ability::Other, matters);
            }
            if let Some(item) = set.item {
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
        review.found
    }
}

struct Review<'a> {
    battle: &'a Battle,
    wanted: Caveat,
    found: Vec<String>,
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

    /// `partly` says that its damage, at least, is modelled.
    fn classed(
        &mut self,
        set: &Set,
        name: &'static str,
        classes: impl Iterator<Item = Class>,
        partly: bool,
        matters: impl Fn(&'static str) -> bool,
    ) {
        let has_its_forme = || set.species.is_none_or(|species| species.name != species.base);
        for class in classes {
            match class {
                Class::Assumed(_, Convention::FormeIsFixed) if has_its_forme() => {}
                Class::Assumed(from, convention) if self.battle.question >= from => {
                    self.add(Caveat::Note, || format!("{name} {}", convention.wording()));
                }
                Class::NotModelled(from) if self.battle.question >= from && matters(name) => {
                    self.add(Caveat::Warning, || match partly {
                        true => format!("`{name}` is not modelled beyond its damage, so this answer may be off"),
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
        } else if !attack.name.is_empty() {
            self.classed(set, attack.name, attack.classes(), attack.power > 0, |_| true);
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

//! What a reader must know before trusting an answer: what it leaves out, and what it takes as given.

use indexmap::IndexSet;

use super::coverage::{Class, Convention};
use super::dex::{Ability, Category, Item, Move, Script, Stat, Trait, Type};
use super::scene::{Battle, Question};
use super::set::{Set, Status};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Caveat {
    /// The answer may be wrong.
    Warning(String),
    Note(String),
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
    /// Each is given once. `acts` says who uses a move.
    pub fn caveats(&self, acts: impl Fn(usize) -> bool) -> Vec<Caveat> {
        let mut caveats = Vec::new();
        for (who, set) in self.sets.iter().enumerate() {
            let (attack, is_hit) = (set.attack.as_ref().filter(|_| acts(who)), self.foes_of(who).any(&acts));
            let idle = |name| {
                let healthy = set.status == Status::Healthy;
                [
                    (WHEN_HIT, is_hit),
                    (WHEN_ATTACKING, acts(who)),
                    (WITH_A_STATUS, !healthy),
                    (WITHOUT_A_STATUS, healthy),
                ]
                .into_iter()
                .any(|(names, holds)| !holds && names.split(", ").any(|listed| listed == name))
            };
            if let Some(ability) = set.ability.filter(|ability| !idle(ability.name)) {
                let partly = ability.effect != Ability::Other;
                caveats.extend(ability.classes().filter_map(|class| self.about(set, ability.name, class, partly)));
            }
            if let Some(item) = set.item.filter(|item| !idle(item.name)) {
                caveats.extend(item.classes().filter_map(|class| self.about(set, item.name, class, false)));
            }
            if let Some(attack) = attack {
                self.about_move(set, attack, &mut caveats);
                self.about_attacker(who, attack, &mut caveats);
            }
        }
        if self.sets.len() > 2 && !self.field.doubles {
            caveats
                .push(Caveat::Note("two Pokémon attack, but `doubles` is off: spread moves are not weakened".into()));
        }
        caveats.into_iter().collect::<IndexSet<_>>().into_iter().collect()
    }

    fn about(&self, set: &Set, name: &str, class: Class, partly: bool) -> Option<Caveat> {
        let has_its_forme = set.species.is_none_or(|species| species.name != species.base);
        match class {
            Class::Assumed(_, Convention::FormeIsFixed) if has_its_forme => None,
            Class::Assumed(from, convention) if self.question >= from => {
                Some(Caveat::Note(format!("{name} {}", convention.wording())))
            }
            Class::NotModelled(from) if self.question >= from => Some(Caveat::Warning(if partly {
                format!("`{name}` is not modelled beyond its damage, so this answer may be off")
            } else {
                format!("`{name}` is not modelled, so this answer leaves it out")
            })),
            _ => None,
        }
    }

    fn about_move(&self, set: &Set, attack: &Move, caveats: &mut Vec<Caveat>) {
        if attack.category == Category::Status {
            let name = attack.title();
            caveats.push(Caveat::Warning(format!(
                "`{name}` is a status move: it deals no damage, and its effect is not modelled"
            )));
        } else if !attack.name.is_empty() {
            caveats.extend(attack.classes().filter_map(|class| self.about(set, attack.name, class, attack.power > 0)));
        }
    }

    fn about_attacker(&self, who: usize, attack: &Move, caveats: &mut Vec<Caveat>) {
        let set = &self.sets[who];
        let (ability, item) = (set.ability.map(|entry| entry.effect), set.item.map(|entry| entry.effect));
        let (name, fight) = (set.name, self.question == Question::Fight);
        if matches!(set.status, Status::Paralysis | Status::Sleep | Status::Freeze) {
            let status = set.status.name();
            caveats.push(Caveat::Warning(format!(
                "the turns that `{status}` costs are not modelled: `{name}` always gets to move"
            )));
        }
        if self.question >= Question::Turns
            && item.and_then(flavour).is_some_and(|stat| set.training.nature_percent(stat) < 100)
        {
            let berry = set.item.map_or("", |entry| entry.name);
            caveats.push(Caveat::Warning(format!("`{berry}` would confuse `{name}`, and confusion is not modelled")));
        }
        if fight
            && (ability == Some(Ability::Analytic) || item == Some(Item::ZoomLens) || attack.script == Script::Payback)
        {
            caveats.push(Caveat::Note(format!(
                "{name} counts as moving last when its Speed is lower, whoever really moves first"
            )));
        }
        if self.sets.len() > 2 {
            self.about_partners(who, attack, caveats);
        }
    }

    fn about_partners(&self, who: usize, attack: &Move, caveats: &mut Vec<Caveat>) {
        if who != self.defender() && attack.is(Trait::HitsAlly) {
            caveats.push(Caveat::Note(format!("{} is taken to spare its user's partner", attack.name)));
        }
        let onlookers = self.everyone().filter(|&other| other != who && other != self.defender());
        for ability in onlookers.filter_map(|other| self.sets[other].ability) {
            let reaches_partner = match ability.effect {
                Ability::StormDrain => attack.kind == Type::Water,
                Ability::LightningRod => attack.kind == Type::Electric,
                Ability::Dazzling | Ability::QueenlyMajesty | Ability::ArmorTail => {
                    who == self.defender() && attack.priority > 0
                }
                _ => false,
            };
            if reaches_partner {
                caveats.push(Caveat::Warning(format!("`{}` is not modelled for moves aimed at others", ability.name)));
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

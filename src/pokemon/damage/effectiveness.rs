//! Type effectiveness, and everything else that stops a move outright.

use super::speed::priority;
use super::strike::{Cause, Strike};
use crate::pokemon::dex::{Ability, Category, DEX, Effectiveness, Item, Script, Trait, Type};
use crate::pokemon::field::Terrain;
use crate::pokemon::set::Status;

/// Why a move does nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The target's ability takes it in, and may gain by it.
    Absorbed,
    Blocked(Cause),
    Immune,
    Fails(&'static str),
}

impl Strike<'_> {
    /// `None` where the target's types make it immune.
    pub fn effectiveness(&self) -> Option<Effectiveness> {
        let (kind, target) = (self.form.kind, &self.target);
        let by_type = if kind == Type::Stellar && target.set.tera.is_some() {
            Effectiveness::DOUBLE
        } else if kind == Type::Ground
            && target.item == Item::IronBall
            && target.is(Type::Flying)
            && !self.field.gravity
        {
            self.credit(Cause::TargetItem);
            Effectiveness::NEUTRAL
        } else {
            let mut types = target.set.current_types().iter();
            types.try_fold(Effectiveness::NEUTRAL, |all, defence| Some(all.times(self.against(defence)?)))?
        };
        if self.settled.tera_shell {
            self.credit(Cause::TargetAbility);
            return Some(Effectiveness::HALF);
        }
        Some(by_type)
    }

    fn against(&self, defence: Type) -> Option<Effectiveness> {
        let listed = DEX.chart.against(self.form.kind, defence).or_else(|| {
            self.credit(self.lifts_immunity(defence)?);
            Some(Effectiveness::NEUTRAL)
        })?;
        match self.attack.script {
            Script::FreezeDry if defence == Type::Water => Some(Effectiveness::DOUBLE),
            Script::FlyingPress => Some(listed.times(DEX.chart.against(Type::Flying, defence)?)),
            _ => Some(listed),
        }
    }

    fn lifts_immunity(&self, defence: Type) -> Option<Cause> {
        match defence {
            Type::Ghost if matches!(self.user.ability, Ability::Scrappy | Ability::MindsEye) => {
                Some(Cause::UserAbility)
            }
            Type::Flying if self.field.gravity => Some(Cause::Gravity),
            _ => (self.target.item == Item::RingTarget).then_some(Cause::TargetItem),
        }
    }

    /// What stops the move before its first hit, if anything does.
    pub fn stop(&self) -> Option<Stop> {
        let stop = (self.failure().map(Stop::Fails))
            .or_else(|| self.shelter().map(Stop::Blocked))
            .or_else(|| self.is_absorbed().then_some(Stop::Absorbed))
            .or_else(|| self.effectiveness().is_none().then_some(Stop::Immune))?;
        match stop {
            Stop::Absorbed => self.credit(Cause::TargetAbility),
            Stop::Blocked(cause) => self.credit(cause),
            Stop::Immune | Stop::Fails(_) => {}
        }
        Some(stop)
    }

    pub fn describe(&self, stop: Stop) -> String {
        match stop {
            Stop::Absorbed => format!("{} absorbs it", self.target.ability_name()),
            Stop::Blocked(cause) => format!("{} stops it", self.name_of(cause)),
            Stop::Immune => format!("{} does not affect {}", self.form.kind.name(), self.target.set.current_types()),
            Stop::Fails(why) => why.to_owned(),
        }
    }

    fn failure(&self) -> Option<&'static str> {
        let (user, target) = (&self.user, &self.target);
        let asleep = target.set.status == Status::Sleep || target.ability == Ability::Comatose;
        let flingable =
            || user.item_works && user.has_loose_item() && user.held.is_some_and(|item| item.fling_power > 0);
        match self.attack.script {
            _ if self.attack.category == Category::Status => Some("a status move deals no damage"),
            Script::DreamEater if !asleep => Some("the target is awake"),
            Script::SteelRoller if self.scene.terrain() == Terrain::Bare => Some("there is no terrain"),
            Script::Poltergeist if target.held.is_none() => Some("the target has no item"),
            Script::Fling if !flingable() => Some("there is nothing to fling"),
            Script::Endeavor if target.hp <= user.hp => Some("the target has no more HP than the user"),
            Script::SheerCold if self.attack.fells_at_once() && target.is(Type::Ice) => {
                Some("the target is an Ice type")
            }
            _ if self.attack.fells_at_once() && self.levels_ahead() < 0 => Some("the target is of a higher level"),
            _ if self.is_damped() => Some("Damp prevents it"),
            _ if self.attack.power == 0 && self.attack.script == Script::Other => Some("its damage is not modelled"),
            _ => None,
        }
    }

    pub fn is_damped(&self) -> bool {
        let damp = |who| self.scene.mon(who).as_met_by(&self.user, self.attack).ability == Ability::Damp;
        self.attack.is(Trait::Explodes) && self.scene.battle.everyone().any(|who| self.scene.stands(who) && damp(who))
    }

    fn shelter(&self) -> Option<Cause> {
        let (target, attack) = (&self.target, self.attack);
        let rises = self.form.kind == Type::Ground && !self.scene.is_held_down(target);
        let hasty = || priority(self.scene, &self.user, attack) > 0;
        let by_ability = match target.ability {
            Ability::Levitate => rises,
            Ability::Sturdy => attack.fells_at_once(),
            Ability::Bulletproof => attack.is(Trait::Bullet),
            Ability::Soundproof => attack.is(Trait::Sound),
            Ability::Dazzling | Ability::QueenlyMajesty | Ability::ArmorTail => hasty(),
            _ => false,
        };
        if by_ability {
            Some(Cause::TargetAbility)
        } else if rises && target.item == Item::AirBalloon {
            Some(Cause::TargetItem)
        } else {
            (self.scene.terrain_under(target) == Terrain::Psychic && hasty()).then_some(Cause::Terrain)
        }
    }

    fn is_absorbed(&self) -> bool {
        let kind = self.form.kind;
        match self.target.ability {
            Ability::SapSipper => kind == Type::Grass,
            Ability::FlashFire | Ability::WellBakedBody => kind == Type::Fire,
            Ability::WaterAbsorb | Ability::StormDrain | Ability::DrySkin => kind == Type::Water,
            Ability::VoltAbsorb | Ability::LightningRod | Ability::MotorDrive => kind == Type::Electric,
            Ability::EarthEater => kind == Type::Ground,
            Ability::WindRider => self.attack.is(Trait::Wind),
            _ => false,
        }
    }
}

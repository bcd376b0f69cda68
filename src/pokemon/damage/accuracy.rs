//! The chances around a hit: whether it lands, whether it is critical, and how many there are.

use super::modifier::{Modifier, ONE, X0_8, X1_1, X1_2, X1_3};
use super::strike::Strike;
use crate::pokemon::dex::{Ability, Item, Script, Stages, Stat, Trait, Type};
use crate::pokemon::field::Weather;

const GRAVITY: Modifier = Modifier(6840);
const BRIGHT_POWDER: Modifier = Modifier(3686);

impl Strike<'_> {
    /// How many times in 100 it lands, whether or not luck is rolled.
    pub fn accuracy(&self) -> u32 {
        let (user, target) = (&self.user, &self.target);
        let weather = self.scene.weather_on(target);
        let listed = match (self.attack.script, weather) {
            _ if user.ability == Ability::NoGuard || target.ability == Ability::NoGuard => None,
            (Script::Thunder | Script::Hurricane, Weather::Sun) => Some(50),
            (Script::Thunder | Script::Hurricane, Weather::Rain) | (Script::Blizzard, Weather::Snow) => None,
            (Script::BleakwindStorm | Script::WildboltStorm | Script::SandsearStorm, Weather::Rain) => None,
            _ => self.attack.accuracy,
        };
        let Some(listed) = listed else { return 100 };
        if self.attack.fells_at_once() {
            let unsuited = self.attack.script == Script::SheerCold && !user.is(Type::Ice);
            return (i32::from(listed) - 10 * i32::from(unsuited) + self.levels_ahead()).clamp(0, 100) as u32;
        }

        let aim = match user.ability {
            Ability::CompoundEyes => X1_3,
            Ability::Hustle => X0_8.when(self.form.physical),
            _ => ONE,
        };
        let hidden = matches!(
            (target.ability, weather),
            (Ability::SandVeil, Weather::Sand) | (Ability::SnowCloak, Weather::Snow)
        );
        let lens = match user.item {
            Item::WideLens => X1_1,
            Item::ZoomLens => X1_2.when(self.settled.moves_last),
            _ => ONE,
        };
        let powder = BRIGHT_POWDER.when(target.item == Item::BrightPowder);
        let chain =
            [aim, X0_8.when(hidden), lens, powder].into_iter().fold(GRAVITY.when(self.field.gravity), Modifier::chain);
        let stage = i64::from(self.accuracy_stage());
        (chain.apply(listed.into()) * (3 + stage.max(0)) / (3 - stage.min(0))).min(100) as u32
    }

    pub(super) fn levels_ahead(&self) -> i32 {
        self.user.set.training.level - self.target.set.training.level
    }

    fn accuracy_stage(&self) -> i32 {
        let sees_through = self.attack.is(Trait::IgnoresStages)
            || matches!(
                self.user.ability,
                Ability::KeenEye | Ability::Illuminate | Ability::MindsEye | Ability::Unaware
            );
        let evasion = if sees_through { 0 } else { self.target.stages.get(Stat::Evasion) };
        let accuracy = if self.target.ability == Ability::Unaware { 0 } else { self.user.stages.get(Stat::Accuracy) };
        (accuracy - evasion).clamp(-Stages::LIMIT, Stages::LIMIT)
    }

    /// Whether each hit after the first can miss too.
    pub fn aims_each_hit(&self) -> bool {
        self.attack.is(Trait::AccuracyPerHit)
            && self.user.set.hits.is_none()
            && self.user.ability != Ability::SkillLink
            && self.user.item != Item::LoadedDice
    }

    /// Whether the hit is critical, where that does not depend on luck.
    pub fn certain_crit(&self) -> Option<bool> {
        if matches!(self.target.ability, Ability::BattleArmor | Ability::ShellArmor) {
            return Some(false);
        }
        let merciless = self.user.ability == Ability::Merciless && self.target.set.status.is_poison();
        (self.user.set.crit || self.attack.is(Trait::AlwaysCrits) || merciless).then_some(true)
    }

    /// One hit in so many is critical.
    pub fn crit_odds(&self) -> u32 {
        let stage = self.attack.crit_stage
            + u8::from(matches!(self.user.item, Item::ScopeLens | Item::RazorClaw))
            + u8::from(self.user.ability == Ability::SuperLuck)
            + 2 * u8::from(self.user.set.focus_energy);
        [24, 8, 2, 1][usize::from(stage.min(3))]
    }

    /// The fewest hits, and a weight for each count from there up.
    pub fn hit_counts(&self) -> (u8, &'static [u32]) {
        let (fewest, most) = self.attack.hits;
        let loaded = self.user.item == Item::LoadedDice;
        match (fewest, most, self.user.set.hits) {
            (_, 2.., Some(fixed)) => (fixed, &[1]),
            (2, 5, _) if self.user.ability == Ability::SkillLink => (5, &[1]),
            (2, 5, _) if loaded => (4, &[1, 1]),
            (2, 5, _) => (2, &[35, 35, 15, 15]),
            (10, 10, _) if loaded => (4, &[1; 7]),
            _ => (most, &[1]),
        }
    }
}

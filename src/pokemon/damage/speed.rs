//! What decides who moves first.

use super::modifier::{DOUBLE, HALF, ONE, X1_5};
use crate::pokemon::dex::{Ability, Item, Move, Script, Stat, Type};
use crate::pokemon::field::{Terrain, Weather};
use crate::pokemon::scene::{Mon, Scene};
use crate::pokemon::set::Status;

/// Final Speed.
pub fn speed(scene: Scene, mon: &Mon) -> i64 {
    let weather = scene.weather_on(mon);
    let ability = match mon.ability {
        Ability::Chlorophyll => DOUBLE.when(weather == Weather::Sun),
        Ability::SwiftSwim => DOUBLE.when(weather == Weather::Rain),
        Ability::SandRush => DOUBLE.when(weather == Weather::Sand),
        Ability::SlushRush => DOUBLE.when(weather == Weather::Snow),
        Ability::SurgeSurfer => DOUBLE.when(scene.terrain() == Terrain::Electric),
        Ability::Unburden => DOUBLE.when(mon.is_unburdened()),
        Ability::QuickFeet => X1_5.when(mon.has_status()),
        Ability::SlowStart => HALF.when(mon.set.ability_on),
        _ => X1_5.when(scene.paradox_boosts(mon, Stat::Spe)),
    };
    let item = match mon.item {
        Item::ChoiceScarf => X1_5,
        Item::IronBall | Item::TrainingWeight => HALF,
        _ => ONE,
    };
    let speed = DOUBLE.when(mon.set.side.tailwind).chain(ability).chain(item).apply(mon.staged(Stat::Spe));
    if mon.set.status == Status::Paralysis && mon.ability != Ability::QuickFeet { speed / 2 } else { speed }
}

pub fn priority(scene: Scene, user: &Mon, attack: &Move) -> i8 {
    let glides = attack.script == Script::GrassyGlide && scene.terrain_under(user) == Terrain::Grassy;
    let ability = match user.ability {
        Ability::GaleWings if attack.kind == Type::Flying && user.is_unhurt() => 1,
        Ability::Triage if attack.drain.is_some() => 3,
        _ => 0,
    };
    attack.priority + i8::from(glides) + ability
}

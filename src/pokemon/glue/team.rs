//! A team paste as combatants.

use super::GAME;
use super::schema::Key;
use super::stats::stats_record;
use crate::fault::{Fault, Result};
use crate::pokemon::paste::{self, Pasted};
use crate::value::{NativeStats, Rules, Shared, Sheet, Value};

pub fn load_team(file: &str, text: &str, rules: &Shared<Rules>, warn: &dyn Fn(Fault)) -> Result<Vec<Sheet>> {
    let placed = |line: usize, fault: Fault| {
        Fault::new(format!("`{file}`, line {line}: {}", fault.message)).maybe_hint(fault.into_details().hint)
    };
    let sets = paste::read(text).map_err(|error| placed(error.line, error.fault))?;
    if sets.is_empty() {
        warn(Fault::new(format!("`{file}` has no sets")));
    }
    let reviewed = |set: &Pasted| {
        let sheet = sheet(set, rules);
        let warnings = GAME.review(&sheet).map_err(|fault| placed(set.line, fault))?;
        warnings.into_iter().for_each(|warning| warn(placed(set.line, warning)));
        Ok(sheet)
    };
    sets.iter().map(reviewed).collect()
}

fn sheet(set: &Pasted, rules: &Shared<Rules>) -> Sheet {
    let name = set.nickname.as_deref().unwrap_or(set.species.name);
    let mut sheet = Sheet::blank(rules.clone(), false, name.into());
    let stats = [
        (Key::Species, Some(Value::text(set.species.name))),
        (Key::Level, set.level.map(|level| Value::int(level.into()))),
        (Key::Nature, set.nature.map(|nature| Value::text(nature.name))),
        (Key::Evs, set.evs.map(stats_record)),
        (Key::Ivs, set.ivs.map(stats_record)),
        (Key::Ability, set.ability.map(|ability| Value::text(ability.name))),
        (Key::Item, set.item.map(|item| Value::text(item.name))),
        (Key::TeraType, set.tera_type.map(|kind| Value::text(kind.name()))),
        (Key::Gender, set.gender.map(|gender| Value::text(gender.name()))),
        (Key::Moves, Some(Value::list(set.moves.iter().map(|entry| Value::text(entry.name))))),
    ];
    for (key, value) in stats {
        if let Some(value) = value {
            sheet.put(key.position(), value);
        }
    }
    sheet
}

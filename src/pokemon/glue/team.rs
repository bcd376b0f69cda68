//! A team paste as combatants.

use super::schema::Key;
use super::stats::stats_record;
use crate::pokemon::paste::{self, PasteError, Pasted};
use crate::value::{Rules, Shared, Sheet, Value};

/// Each set, with the line that it starts on.
pub fn read_team(text: &str, rules: &Shared<Rules>) -> Result<Vec<(usize, Sheet)>, PasteError> {
    Ok(paste::read(text)?.iter().map(|set| (set.line, sheet(set, rules))).collect())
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

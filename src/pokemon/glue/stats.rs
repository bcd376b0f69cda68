//! Checking stats as scripts set them, and working them out as scripts read them.

use super::schema::{FieldKey, Key, Shape};
use super::{Pokemon, resolve, values};
use crate::fault::{Cause, Fault, Result};
use crate::pokemon::dex::{DEX, Stat, Stats, Type, Types, choose, same_name};
use crate::pokemon::field::{Terrain, Weather};
use crate::pokemon::set::{Gender, MAX_EV_TOTAL, Status};
use crate::value::{NativeStats, Sheet, Value};
use crate::word::Word;

impl NativeStats for Pokemon {
    fn admit(&self, stat: Word, value: Value) -> Result<Value> {
        if let Some(key) = Key::named(&stat) {
            return admit(key, value);
        }
        match (FieldKey::named(&stat), stat.as_str()) {
            (Some(FieldKey::Weather), _) => spelt(&value, "weather", &Weather::ALL),
            (Some(FieldKey::Terrain), _) => spelt(&value, "terrain", &Terrain::ALL),
            (_, "max_hp") => {
                Err(Fault::new("a Pokémon's `max_hp` comes from its stats").hint("override it with `stats.hp`"))
            }
            (_, "hp") if !matches!(value, Value::Number(..)) => {
                Err(Fault::new(format!("a Pokémon's `hp` is a number or a percentage, not {}", value.described())))
            }
            _ => Ok(value),
        }
    }

    fn read(&self, sheet: &Sheet, stat: Word) -> Result<Option<Value>> {
        let set = || resolve::set(sheet);
        let given = |key| resolve::given(sheet, key);
        Ok(match (Key::named(&stat), stat.as_str()) {
            (_, "hp") => Some(Value::int(set()?.hp.into())),
            (_, "max_hp") => Some(Value::int(set()?.max_hp().into())),
            (Some(Key::Stats), _) => Some(stats_record(set()?.stats)),
            (Some(Key::BaseStats), _) => resolve::base_stats(sheet, set()?)?.map(stats_record),
            (Some(key), _) if given(key).is_some() => None,
            (Some(Key::Types), _) => Some(types_list(set()?.types)),
            (Some(Key::TeraType), _) => Some(Value::text(set()?.types.first.name())),
            (Some(Key::Ability), _) if given(Key::Species).is_some() => {
                set()?.ability.map(|entry| Value::text(entry.name))
            }
            (Some(Key::Move), _) => given(Key::Moves).and_then(|moves| moves.items().ok()?.first().cloned()),
            _ => None,
        })
    }

    fn review(&self, sheet: &Sheet) -> Result<Vec<Fault>> {
        if sheet.is_field {
            return Ok(Vec::new());
        }
        let total = match resolve::set(sheet) {
            Ok(set) => set.training.evs.total(),
            // It may be there only to be extended.
            Err(fault) if fault.cause == Cause::MissingStat => 0,
            Err(fault) => return Err(fault),
        };
        let warning =
            || Fault::new(format!("`{}` has more than the {MAX_EV_TOTAL} EVs that the game allows", sheet.label));
        Ok((total > MAX_EV_TOTAL).then(warning).into_iter().collect())
    }

    fn answers_to(&self, sheet: &Sheet, name: &str) -> bool {
        let species = resolve::set(sheet).ok().and_then(|set| set.species);
        species.zip(DEX.species.get(name)).is_some_and(|(own, wanted)| own.name == wanted.name)
            || same_name(&sheet.name(), name)
    }
}

/// Names come back as Showdown spells them.
fn admit(key: Key, value: Value) -> Result<Value> {
    Ok(match key {
        Key::Species => respelt(DEX.species.find(value.as_text()?)?.name, value),
        Key::Nature => {
            respelt(values::optional(&DEX.natures, &value, "neutral")?.map_or("neutral", |entry| entry.name), value)
        }
        Key::Ability => {
            respelt(values::optional(&DEX.abilities, &value, "")?.map_or("none", |entry| entry.name), value)
        }
        Key::Item => respelt(values::optional(&DEX.items, &value, "")?.map_or("none", |entry| entry.name), value),
        Key::Tera | Key::TeraType => respelt(values::tera(&value)?.map_or("none", Type::name), value),
        Key::Status => spelt(&value, "status", &Status::ALL)?,
        Key::Gender => spelt(&value, "gender", &Gender::ALL)?,
        Key::Types => types_list(values::types(&value)?),
        Key::Move => admit_move(value)?,
        Key::Moves => Value::list(value.items()?.iter().cloned().map(admit_move).collect::<Result<Vec<_>>>()?),
        _ => match key.shape() {
            Shape::Number(..) => values::number(key, &value).map(|_| value)?,
            Shape::Numbers(..) => values::numbers(key, &value, |_, _| {}).map(|()| completed(key, value))?,
            _ => value,
        },
    })
}

fn admit_move(value: Value) -> Result<Value> {
    Ok(match &value {
        Value::Text(name) => respelt(DEX.moves.find(name)?.name, value),
        _ => values::attack(&value).map(|_| value)?,
    })
}

/// With the keys that were left out at their defaults, so that `ivs.spe -= 1` starts from 31.
fn completed(key: Key, value: Value) -> Value {
    match (&value, key.shape()) {
        (Value::Record(record), Shape::Numbers(keys, Some(default), ..)) if record.len() < keys.len() => {
            let or_default = |stat: &Stat| record.get(stat.key()).cloned().unwrap_or(Value::int(default.into()));
            Value::record(keys.iter().map(|stat| (stat.key(), or_default(stat))))
        }
        _ => value,
    }
}

fn respelt(name: &str, value: Value) -> Value {
    if matches!(&value, Value::Text(text) if &**text == name) { value } else { Value::text(name) }
}

fn spelt<T>(value: &Value, kind: &str, options: &[(T, &'static str)]) -> Result<Value> {
    let names: Vec<_> = options.iter().map(|&(_, name)| (name, name)).collect();
    choose(kind, value.as_text()?, &names).map(Value::text)
}

pub fn stats_record(stats: Stats) -> Value {
    Value::record(Stat::SIX.map(|stat| (stat.key(), Value::int(stats[stat].into()))))
}

fn types_list(types: Types) -> Value {
    Value::list(types.iter().map(|kind| Value::text(kind.name())))
}

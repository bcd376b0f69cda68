//! Reading a script's values as Pokémon things, with errors that help.

use super::schema::{Key, MAX_STAT};
use crate::fault::{Fault, Result};
use crate::pokemon::dex::{Catalog, Category, DEX, Move, Stat, Type, Types, choose, same_name};
use crate::suggest::nearest_or_all;
use crate::value::{Record, Style, Value};

/// An entry of a catalog; `None` for the text "none", or `nothing`.
pub fn optional<T>(catalog: &'static Catalog<T>, value: &Value, nothing: &str) -> Result<Option<&'static T>> {
    let name = value.as_text()?;
    if &**name == "none" {
        return Ok(None);
    }
    match catalog.get(name) {
        None if ["none", nothing].iter().any(|nothing| same_name(name, nothing)) => Ok(None),
        None => catalog.find(name).map(Some),
        found => Ok(found),
    }
}

pub fn tera(value: &Value) -> Result<Option<Type>> {
    let name = value.as_text()?;
    if same_name(name, "none") { Ok(None) } else { choose("Tera type", name, Type::TERA).map(Some) }
}

pub fn types(value: &Value) -> Result<Types> {
    let kind = |name| choose("type", name, Type::OF_SPECIES);
    let (items, mut names) = (value.items()?, Vec::new());
    for item in items.iter() {
        // A table's cell has them as `Fire/Flying`.
        names.extend(item.as_text()?.split('/'));
    }
    match names[..] {
        [only] => Ok(Types::only(kind(only)?)),
        [first, last] => Ok(Types { first: kind(first)?, last: kind(last)? }),
        _ => Err(Fault::new(format!("a Pokémon has one type or two, not {}", names.len()))),
    }
}

/// A whole number, clamped as the limits of stats are.
pub fn number(key: Key, value: &Value) -> Result<i32> {
    let (low, high) = key.shape().bounds().unwrap_or((i32::MIN, i32::MAX));
    Ok(whole(key.key(), value)?.clamp(low.into(), high.into()) as i32)
}

pub fn whole(what: &str, value: &Value) -> Result<i64> {
    value.number()?.0.whole().ok_or_else(|| {
        Fault::new(format!("`{what}` takes whole numbers, but is given {value}")).hint("round it with `floor`")
    })
}

/// Gives each entry of a record such as `evs` to `each`.
pub fn numbers(key: Key, value: &Value, mut each: impl FnMut(Stat, i32)) -> Result<()> {
    let Value::Record(record) = value else { return Err(value.is_not("a record")) };
    let allowed: &[Stat] = if key == Key::Boosts { &Stat::STAGED } else { &Stat::SIX };
    for (name, value) in record.iter() {
        let stat = Stat::keyed(name).filter(|stat| allowed.contains(stat)).ok_or_else(|| {
            // Its keys are all much alike, so the nearest would be a poor guess.
            let keys: Vec<&str> = allowed.iter().map(|stat| stat.key()).collect();
            Fault::new(format!("`{}` has no key `{name}`", key.key())).hint(format!("its keys are {}", keys.join(", ")))
        })?;
        each(stat, number(key, value)?);
    }
    Ok(())
}

pub fn attack(value: &Value) -> Result<Move> {
    match value {
        Value::Text(name) => DEX.moves.find(name).copied(),
        Value::Record(record) => custom_move(record),
        other => Err(other.is_not("a move's name or a record")),
    }
}

fn custom_move(record: &Record) -> Result<Move> {
    const KEYS: [&str; 6] = ["name", "power", "type", "category", "accuracy", "priority"];
    if let Some(key) = record.keys().find(|key| !KEYS.contains(&&***key)) {
        return Err(Fault::new(format!("a move has no key `{key}`")).maybe_hint(nearest_or_all(
            key,
            KEYS,
            "its keys are",
        )));
    }
    let mut attack = match record.get("name") {
        Some(name) => *DEX.moves.find(name.as_text()?)?,
        None => match KEYS[1..4].iter().find(|key| !record.contains_key(**key)) {
            Some(key) => {
                return Err(Fault::new(format!("a move with no `name` needs a `{key}`"))
                    .hint(r#"write it as `{ power: 95, type: "Fairy", category: "special" }`"#));
            }
            None => Move::plain(Type::Normal, Category::Physical, 0),
        },
    };
    for (key, value) in record.iter() {
        match &**key {
            "power" => attack.power = within(key, whole(key, value)?, 1, MAX_STAT)?,
            "type" => attack.kind = Type::find(value.as_text()?)?,
            "category" => attack.category = choose("category", value.as_text()?, &Category::ALL)?,
            "priority" => attack.priority = within(key, whole(key, value)?, -7, 7)? as i8,
            "accuracy" => attack.accuracy = Some(accuracy(value)?),
            _ => {}
        }
    }
    Ok(attack)
}

/// The game lists an accuracy as 90, and a script would write 90%.
fn accuracy(value: &Value) -> Result<u8> {
    let (number, style) = value.number()?;
    let points = if style == Style::Plain { number } else { number * crate::num::Num::int(100) };
    let points = points.whole().filter(|&points| (1..=100).contains(&points) && (points > 1 || style != Style::Plain));
    points
        .map(|points| points as u8)
        .ok_or_else(|| Fault::new(format!("a move's `accuracy` is a whole percentage from 1% to 100%, but is {value}")))
}

fn within(key: &str, number: i64, low: i32, high: i32) -> Result<i32> {
    let fits = i32::try_from(number).ok().filter(|number| (low..=high).contains(number));
    fits.ok_or_else(|| Fault::new(format!("a move's `{key}` must be from {low} to {high}, but is {number}")))
}

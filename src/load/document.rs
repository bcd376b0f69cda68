//! JSON and TOML text as one raw value, in the file's order.

use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::de::{DeTable, DeValue};

use super::raw::{Raw, clean};
use crate::fault::{Fault, Result};
use crate::num::Num;

pub fn json(file: &str, text: &str) -> Result<Raw> {
    if text.trim().is_empty() {
        return Ok(Raw::Empty);
    }
    serde_json::from_str(text).map_err(|error| {
        let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
        let hint = line.trim_start().starts_with(['/', '#', '`']).then(|| "JSON has no comments or code fences".into());
        Fault::new(format!("`{file}` is not valid JSON: {error}")).maybe_hint(hint)
    })
}

pub fn toml(file: &str, text: &str) -> Result<Raw> {
    let table = DeTable::parse(text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        let line = before.split('\n').count();
        Fault::new(format!("`{file}`, line {line}: this is not valid TOML: {}", error.message()))
            .maybe_hint(is_unquoted_amount(text, line).then(|| "dice, ranges and percentages need quotes".into()))
    })?;
    Ok(from_toml(DeValue::Table(table.into_inner())))
}

fn is_unquoted_amount(text: &str, line: usize) -> bool {
    let value = text.lines().nth(line - 1).and_then(|line| line.split_once('='));
    value.is_some_and(|(_, value)| !value.contains('"') && value.contains(['d', 'D', '%', '-', '/']))
}

fn from_toml(value: DeValue) -> Raw {
    match value {
        DeValue::String(text) => Raw::text(&text),
        DeValue::Integer(whole) => match i64::from_str_radix(whole.as_str(), whole.radix()) {
            Ok(whole) => Raw::Number(Num::int(whole)),
            Err(_) => Raw::number(&whole.to_string()),
        },
        DeValue::Float(float) => Raw::number(float.as_str()),
        DeValue::Boolean(truth) => Raw::Bool(truth),
        DeValue::Datetime(date) => Raw::Date(date.to_string()),
        DeValue::Array(items) => Raw::List(items.into_iter().map(|item| from_toml(item.into_inner())).collect()),
        DeValue::Table(table) => Raw::Record(
            table.into_iter().map(|(key, value)| (clean(key.get_ref()), from_toml(value.into_inner()))).collect(),
        ),
    }
}

/// Not through `serde_json::Value`, which keeps only the last of two equal keys.
impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Raw, D::Error> {
        deserializer.deserialize_any(AnyValue)
    }
}

struct AnyValue;

impl<'de> Visitor<'de> for AnyValue {
    type Value = Raw;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<Raw, E> {
        Ok(Raw::Empty)
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Raw, E> {
        Ok(Raw::Bool(truth))
    }

    fn visit_i64<E>(self, whole: i64) -> Result<Raw, E> {
        Ok(Raw::Number(Num::int(whole)))
    }

    fn visit_u64<E>(self, whole: u64) -> Result<Raw, E> {
        Ok(Raw::Number(Num::ratio(whole.into(), 1)))
    }

    fn visit_f64<E>(self, float: f64) -> Result<Raw, E> {
        Ok(Raw::number(&format!("{float:e}")))
    }

    fn visit_str<E>(self, text: &str) -> Result<Raw, E> {
        Ok(Raw::text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Raw, A::Error> {
        let entries = std::iter::from_fn(|| entries.next_entry::<String, Raw>().transpose());
        entries.map(|entry| entry.map(|(key, value)| (clean(&key), value))).collect::<Result<_, _>>().map(Raw::Record)
    }
}

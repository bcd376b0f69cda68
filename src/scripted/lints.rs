//! What a matchup does by the letter of the language, though its author may expect otherwise.

use crate::suggest::squeezed;
use crate::symbol::Symbol;
use crate::value::code::{Instruction, Op};
use crate::value::{Entry, MAX_HP, Matchup, Modifier, NAME, Setting, Shared, Sheet, Value};
use crate::warning::Warning;

pub fn warnings(matchup: &Matchup) -> Vec<Warning> {
    // A search asks this of every cell, whose stats are mostly just numbers.
    let is_plain = |(at, value): (usize, &Value)| at == NAME || matches!(value, Value::Number(..));
    if matchup.everyone().all(|member| member.entries().all(is_plain)) {
        return Vec::new();
    }
    let rerolls = matchup.everyone().any(|member| member.rolls_hp());
    let rerolls = matchup.everyone().find(|member| rerolls && reads_hp(member, &["hp", "max_hp"])).map(|member| {
        Warning::new(format!("where an entry of `{}` reads an `hp` that is dice, it rolls them afresh", member.title()))
            .hint("for the `hp` that was rolled for the fight, read it in a hook, or in `strike(target, modifier)`")
    });
    let clashes = [0, 1].into_iter().filter_map(|side| {
        matchup.sides[side].chunk_by(|a, b| a == b).find_map(|alike| case_clash(&alike[0], &matchup.sides[1 - side]))
    });
    rerolls.into_iter().chain(clashes).collect()
}

/// For a fight of rounds.
pub fn note(matchup: &Matchup) -> Option<String> {
    let reads = matchup.everyone().any(|member| reads_hp(member, &["hp"]));
    reads.then(|| "Modifiers read `hp` once, before the fight; only hooks see it fall.".to_owned())
}

/// Whether some entry, other than one that sets `hp` itself, is worked out from one of these stats.
fn reads_hp(sheet: &Sheet, stats: &[&str]) -> bool {
    let in_modifier = |modifier: &Modifier| {
        let sets_hp = |at: usize| {
            let is_it = |entry: &Entry| matches!(entry, Entry::Set(Setting { stat, part, .. }) if *part == at && (*stat == "hp" || *stat == "max_hp"));
            modifier.template.entries.iter().any(is_it)
        };
        modifier.formulas().any(|(at, closure)| {
            let mut instructions = closure.code.lines.iter().map(|line| &line.instruction);
            instructions
                .any(|it| matches!(it, Instruction::Do { op: Op::Field(name), .. } if stats.contains(&name.as_str())))
                && !sets_hp(at)
        })
    };
    sheet.steps().any(|step| in_modifier(step))
}

/// `damage_type: "Fire"` never finds `resist.fire`, nor a tag `"vehicle"` a weapon's `anti.Vehicle`.
fn case_clash(sheet: &Sheet, others: &[Shared<Sheet>]) -> Option<Warning> {
    fn given(sheet: &Sheet) -> impl Iterator<Item = (Symbol, &Value)> {
        sheet.entries().filter(|(at, _)| *at > MAX_HP).map(|(at, value)| (sheet.table().stats[at].name, value))
    }
    fn clash(text: &str, (stat, value): (Symbol, &Value)) -> Option<String> {
        match value {
            Value::Record(record) if !record.contains_key(text) => {
                record.keys().find(|key| squeezed(key) == squeezed(text)).map(|key| format!("{key:?} in `{stat}`"))
            }
            Value::List(items) => items.iter().find_map(|item| {
                let Value::Sheet(carried) = item else { return None };
                given(carried).filter(|(_, value)| matches!(value, Value::Record(_))).find_map(|it| clash(text, it))
            }),
            _ => None,
        }
    }
    given(sheet).find_map(|(stat, value)| {
        let (verb, texts) = match value {
            Value::List(tags) if stat == "tags" => ("has", &tags[..]),
            value => ("is", std::slice::from_ref(value)),
        };
        texts.iter().find_map(|text| {
            let Value::Text(text) = text else { return None };
            let key = others.iter().flat_map(|other| given(other)).find_map(|stat| clash(text, stat))?;
            let warning = Warning::new(format!("`{stat}` {verb} {text:?}, which does not match the key {key}"));
            Some(warning.hint("letter case, width and punctuation count, so write both the same way"))
        })
    })
}

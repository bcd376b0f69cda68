//! `trace`: one sampled fight, blow by blow.

use super::asker::Asker;
use super::fields::Finished;
use super::subject::Subject;
use crate::fault::{Cause, Result};
use crate::fight::{self, Act, Ending, Fight, Logged, Scope};
use crate::game::Bout;
use crate::process::Cell;
use crate::report::{Accuracy, Blow, Detail};
use crate::value::{Answer, Value};
use crate::vm::{Host, numbered_name};

/// Nobody reads further.
const MOST_ROUNDS: u32 = 1_000;

pub fn trace(subject: &Subject, seed: u64, asker: &Asker) -> Result<Value> {
    subject.need_hp(1)?;
    let play = |scope| {
        let (fight, bout) = subject.for_sampling(scope, &|warning| asker.warn(warning))?;
        let (log, ending) = fight::trace(&fight, seed, MOST_ROUNDS, &subject.context.budget)?;
        Ok((blows(subject, &fight, &*bout, &log)?, ending, log.last().map_or(0, |step| step.round)))
    };
    let sides = subject.sides();
    let ((blows, ending, rounds), notes) = match subject.need_hp(0).and_then(|()| play(Scope::Whole)) {
        Err(fault) if fault.cause == Cause::MissingStat => {
            let why = fault.message.trim_end_matches(", which is needed here");
            (play(Scope::OneSided)?, vec![format!("{} takes no turns, as {why}.", sides.second)])
        }
        whole => (whole?, subject.notes(Scope::Whole)),
    };

    let (result, words) = match ending {
        Some(Ending::Win) => ("win", format!("{} wins in round {rounds}", sides.first)),
        Some(Ending::Lose) => ("lose", format!("{} wins in round {rounds}", sides.second)),
        Some(Ending::Draw) => ("draw", format!("Both sides fall in round {rounds}")),
        None => ("unfinished", format!("Both sides still stand after {rounds} rounds")),
    };
    let record = |blow: &Blow| {
        let texts = [("who", &blow.actor), ("does", &blow.what), ("change", &blow.change)];
        Value::record(
            [("round", Value::int(blow.round.into()))]
                .into_iter()
                .chain(texts.map(|(key, text)| (key, Value::text(&**text)))),
        )
    };
    let fields = [
        ("result", Value::text(result)),
        ("rounds", Value::int(rounds.into())),
        ("seed", Value::int(seed as i64)),
        ("blows", Value::list(blows.iter().map(record))),
    ];
    let fields = fields.map(|(name, value)| (name.to_owned(), value)).into();
    let body = Finished { fields, detail: Detail::Trace { seed, blows, ending: words }, notes };
    Ok(Answer::value("trace", Ok(Value::text(result)), Accuracy::FromSamples, body))
}

fn blows(subject: &Subject, fight: &Fight, bout: &dyn Bout, log: &[Logged]) -> Result<Vec<Blow>> {
    let sheets = Vec::from_iter(subject.matchup.everyone().cloned());
    let names: Vec<String> = (0..sheets.len()).map(|who| numbered_name(&sheets, who)).collect();
    let mut blows = Vec::new();
    for Logged { round, act, steps, before, after } in log {
        let (actor, usual) = match *act {
            Act::RollHp(who) => (names[who].as_str(), "rolls hp"),
            Act::Start(who) => (names[who].as_str(), "starts"),
            Act::Turn(who) | Act::Attack(who) => (names[who].as_str(), "takes its turn"),
            Act::Upkeep(who) => (names[who].as_str(), "upkeep"),
            Act::Order | Act::RoundEnd => ("", "the round ends"),
        };
        let mut lines: Vec<String> = steps
            .iter()
            .map(|step| {
                let what = step.what.trim().strip_prefix(&format!("{actor} ")).unwrap_or(step.what.trim());
                if step.value.is_empty() { what.to_owned() } else { format!("{what}: {}", step.value) }
            })
            .collect();
        let change = changes(fight, bout, &names, before, after)?.join(", ");
        if lines.is_empty() && (!change.is_empty() || matches!(act, Act::Turn(_))) {
            lines.push(usual.to_owned());
        }
        let last = lines.len().saturating_sub(1);
        blows.extend(lines.into_iter().enumerate().map(|(line, what)| Blow {
            round: *round,
            actor: actor.to_owned(),
            what,
            change: if line == last { change.clone() } else { String::new() },
        }));
    }
    Ok(blows)
}

fn changes(fight: &Fight, bout: &dyn Bout, names: &[String], before: &[Cell], after: &[Cell]) -> Result<Vec<String>> {
    let mut changes = Vec::new();
    for (who, name) in names.iter().enumerate() {
        let state = |cells: &[Cell]| -> Result<Vec<_>> {
            let hp = ("hp".into(), Value::plain(fight.hp(who, cells).low));
            Ok(std::iter::once(hp).chain(bout.state_of(who, cells, &fight.codec)?).collect())
        };
        let (old, new) = (state(before)?, state(after)?);
        for (stat, value) in new.iter().filter(|entry| !old.contains(entry) && entry.0 != "max_hp") {
            let old = old.iter().find(|(name, _)| name == stat).map_or(Value::Nothing, |(_, old)| old.clone());
            match (&old, value) {
                (Value::Record(old), Value::Record(new)) => {
                    for (key, value) in new.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
                        changes.push(format!(
                            "{name} {stat}.{key} {} → {}",
                            old.get(key).unwrap_or(&Value::ZERO).rounded(),
                            value.rounded()
                        ));
                    }
                }
                _ => changes.push(format!("{name} {stat} {} → {}", old.rounded(), value.rounded())),
            }
        }
    }
    Ok(changes)
}

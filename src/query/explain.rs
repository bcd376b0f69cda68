//! `explain`: each stat after each modifier, and then each step of the attack.

use super::asker::Asker;
use super::attack::Attack;
use super::subject::Subject;
use crate::fault::Result;
use crate::report::{self, Build, Detail, Explanation, Working};
use crate::value::{Answer, Body, Description, Value};

struct Explained {
    attack: Attack,
    builds: Vec<Build>,
    steps: Vec<Working>,
}

pub fn explain(subject: Subject, asker: &Asker) -> Result<Value> {
    let attack = Attack::of(subject.clone(), "explain", None, asker)?;
    let Subject { matchup, context } = &subject;
    let [attacker, defender] = matchup.sides.each_ref().map(|side| &side[0]);
    let mut builds = Vec::new();
    for (sheet, opponent) in [(attacker, defender), (defender, attacker)]
        .into_iter()
        .chain(matchup.field.iter().map(|field| (field, defender)))
    {
        let changes = asker.with_machine(u64::MAX, |machine| machine.changes(sheet, opponent, matchup))?;
        let changes = changes.into_iter().map(|change| (change.by, change.stat, change.value.data())).collect();
        builds.push(Build { name: sheet.label.to_string(), changes });
    }
    let steps = subject.game().working(matchup, &context.quote, &context.budget.meter())?;
    let headline = Value::plain(attack.damage().exact_mean());
    Ok(Answer::value("explain", Ok(headline), attack.accuracy(), Explained { attack, builds, steps }))
}

impl Body for Explained {
    fn field(&self, name: &str) -> Result<Option<Value>> {
        self.attack.field(name)
    }

    fn field_names(&self) -> Vec<String> {
        self.attack.field_names()
    }

    fn describe(&self, detail: bool) -> Result<Description> {
        let mut description = self.attack.describe(false)?;
        let step = |step: &Working| {
            let chance = step.chance.map_or(Value::Nothing, Value::chance);
            let entries =
                [("depth", Value::int(step.depth as i64)), ("what", Value::text(&*step.what)), ("chance", chance)];
            Value::record(entries.into_iter().chain([("value", Value::text(&*step.value))])).data()
        };
        description.fields.insert("steps".to_owned(), report::Value::List(self.steps.iter().map(step).collect()));
        if detail {
            let (builds, steps) = (self.builds.clone(), self.steps.clone());
            description.detail = Detail::Explain(Box::new(Explanation { builds, steps, attack: self.attack.drawn()? }));
        }
        Ok(description)
    }
}

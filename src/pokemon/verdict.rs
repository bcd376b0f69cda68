//! The end of the shared line: how soon a KO can come, and how likely it is then.

use super::battle::Toll;
use super::dex::Trait;
use super::scene::{Battle, Question};
use crate::fault::Result;

/// How many turns it looks ahead.
const TURNS: u32 = 9;

impl Battle {
    /// `56.3% chance to 2HKO after Leftovers recovery`. `knockouts` gives the chance of a KO by the end of each of so
    /// many turns, which is 0 or 1 only when it truly is.
    pub fn verdict(&self, knockouts: &dyn Fn(u32) -> Result<Vec<f64>>) -> Result<String> {
        let mut soonest = None;
        // Most KOs come early, and later turns have far more states.
        for turns in [2, 4, TURNS] {
            soonest = (1..).zip(knockouts(turns)?).find(|&(_, chance)| chance > 0.0);
            if soonest.is_some() {
                break;
            }
        }
        let mut verdict = match soonest {
            Some((turns, chance)) => self.odds(turns, chance),
            None => format!("no KO in {TURNS} turns"),
        };
        if self.field.luck {
            verdict += ", with accuracy and crits";
        }
        // It looks further than the question did, and so past the question's warnings.
        let left_out = Self { question: Question::Turns, ..self.clone() }.left_out();
        if !left_out.is_empty() && soonest != Some((1, 1.0)) {
            verdict += &format!(", with {} not modelled in full", listed(&left_out));
        }
        Ok(verdict)
    }

    fn odds(&self, turns: usize, chance: f64) -> String {
        let recharges = self.sets[0].attack.is_some_and(|attack| attack.is(Trait::Recharge));
        let ko = match turns {
            1 => "OHKO".to_owned(),
            _ if recharges => format!("KO in {turns} turns"),
            _ => format!("{turns}HKO"),
        };
        let odds = match (chance * 1000.0).round() / 10.0 {
            _ if chance == 1.0 => format!("guaranteed {ko}"),
            100.0 => format!("over 99.9% chance to {ko}"),
            0.0 => format!("under 0.1% chance to {ko}"),
            percent => format!("{percent}% chance to {ko}"),
        };
        let tolls: Vec<String> = self.tolls(turns).into_iter().filter_map(describe).collect();
        if tolls.is_empty() { odds } else { format!("{odds} after {}", listed(&tolls)) }
    }
}

fn describe(toll: Toll) -> Option<String> {
    match toll {
        Toll::Hit => None,
        Toll::Hurt(cause) if cause.starts_with(char::is_lowercase) => Some(format!("{cause} damage")),
        Toll::Hurt(name) | Toll::Spared(name) => Some(name.to_owned()),
        Toll::Healed(name) => Some(format!("{name} recovery")),
    }
}

/// `a, b and c`
fn listed(items: &[String]) -> String {
    match items {
        [others @ .., last] if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

//! The steps of one attack, for `explain`: each line of the hook, with what it came to.

use indexmap::IndexMap;

use super::bout::ScriptedBout;
use crate::dist::{Dist, Piece, Spread, merged};
use crate::fault::Result;
use crate::fight::{Act, Fight, Opening, Scene};
use crate::meter::Meter;
use crate::num::Num;
use crate::report::Working;
use crate::source::Span;
use crate::value::{Style, Value};
use crate::vm::{Machine, NoQueries, Stage, World};

pub fn of(bout: &ScriptedBout, fight: &Fight, quote: &dyn Fn(Span) -> String, meter: &Meter) -> Result<Vec<Working>> {
    let mut lines = IndexMap::<(Span, usize), Dist<Value>>::new();
    for (cells, chance) in &Opening::new(fight, meter)?.states {
        let mut scene = Scene::new(Act::Attack(0), fight.layout(), &fight.codec, cells);
        let mut machine = Machine::exact(meter, &NoQueries, fight.codec.precision);
        machine.stage = Some(Stage { cast: &bout.cast, scene: &mut scene, actor: 0, attacking: false, log: None });
        machine.start_watching();
        bout.attack(0, &mut machine, &mut World::default())?;
        for sight in machine.watch.into_iter().flat_map(|watch| watch.seen) {
            lines.entry((sight.span, sight.depth)).or_default().push((sight.value, chance * sight.chance));
        }
    }
    let margin = lines.keys().map(|(_, depth)| *depth).min().unwrap_or(0);
    let working = |((span, depth), values): ((Span, usize), Dist<Value>)| {
        // A line in a loop is reached several times in one attack.
        let reached: f64 = values.iter().map(|(_, chance)| chance).sum();
        let chance = if (reached - 1.0).abs() < 1e-9 { Some(1.0) } else { (reached < 1.0).then_some(reached) };
        Working { depth: depth - margin, what: quote(span), chance, value: in_words(merged(values)) }
    };
    Ok(lines.into_iter().map(working).collect())
}

fn in_words(values: Dist<Value>) -> String {
    const MOST_NAMED: usize = 3;
    let total: f64 = values.iter().map(|(_, chance)| chance).sum();
    let percent = |chance: f64| Value::Number(Num::float(chance / total), Style::Percent).rounded();
    if let Some(words) = numbers_in_words(&values) {
        return words;
    }
    match &values[..] {
        [(Value::Nothing, _)] => String::new(),
        [(Value::Bool(truth), _)] => if *truth { "always" } else { "never" }.to_owned(),
        [(Value::Bool(true), chance), (Value::Bool(false), _)]
        | [(Value::Bool(false), _), (Value::Bool(true), chance)] => {
            format!("true {} of the time", percent(*chance))
        }
        [(only, _)] => only.rounded(),
        few if few.len() <= MOST_NAMED => few
            .iter()
            .map(|(value, chance)| format!("{} ({})", value.rounded(), percent(*chance)))
            .collect::<Vec<_>>()
            .join(", "),
        many => format!("one of {} values", many.len()),
    }
}

/// For numbers, and for outcomes that land.
fn numbers_in_words(values: &Dist<Value>) -> Option<String> {
    fn piece(value: &Value) -> Option<(Piece, Style)> {
        match value {
            Value::Number(number, style) => Some((Piece::point(*number), *style)),
            Value::Range(range) => Some((Piece { low: range.low, high: range.high }, range.style)),
            Value::Outcome(outcome) if outcome.landed => piece(&outcome.damage),
            _ => None,
        }
    }
    let style = piece(&values.first()?.0)?.1;
    let spread =
        Spread::new(values.iter().map(|(value, chance)| Some((piece(value)?.0, *chance))).collect::<Option<_>>()?);
    let [min, max, mean] =
        [spread.min, spread.max, spread.exact_mean()].map(|number| Value::Number(number, style).rounded());
    Some(if spread.min == spread.max { min } else { format!("{min} to {max}, mean {mean}") })
}

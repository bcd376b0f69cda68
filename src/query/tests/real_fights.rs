//! Generated games with layers, gains, summons, clocks, runs, decks and choices.

use proptest::prelude::*;
use proptest::sample::select;

use super::{assert_sample_fits, config, is_close, reports};
use crate::report::{Accuracy, Report, Value};

pub const RULES: &str = "stat damage: dice = d2; stat strength: number = 0; stat bonus: number = self.strength
    stat armor: number = 0; stat swing: number = 1; state deck: bag = []
    attack { if chance(75%) { hit(max(attacker.damage + attacker.bonus - defender.armor, 1)) } else { miss } }";

pub const CAST: &str = r#"modifier poisoned(dose) { upkeep { self.hp -= dose } }
modifier stunned { turn {} }
modifier braced { armor += 1 }
modifier mighty { strength += 1 }
modifier warded { defend { defender.lose(warded); miss("warded") } }
modifier spent {}
fighter imp { hp: 1, damage: 1 }
fighter bomb { hp: d2, damage: 1, fall { for foe in enemies { foe.hp -= 1 } } }"#;

pub const LAYERS: &[&str] = &[
    "",
    "attack { let blow = inherited(); if blow.landed and chance(40%) { defender.gain(poisoned(1), { rounds: 2 }) }; blow }",
    "attack { if chance(25%) { defender.gain(stunned, { turns: 1 }) }; inherited() }",
    "attack { if attacker.stacks(mighty) < 2 and chance(50%) { attacker.stack(mighty, { rounds: 2 }) }; inherited() }",
    "struck { if blow.landed and chance(50%) { self.gain(braced, { turns: 1 }) } }",
    "struck { if not blow.landed { strike(attacker) } }",
    "start { if chance(50%) { self.gain(warded) } }",
    "start { self.gain(mighty, { rounds: 2 }) }",
    "turn { if len(allies) < 2 and chance(30%) { summon(imp) } else { inherited() } }",
    "start { if chance(50%) { summon(bomb) } }",
    "fall { if not self.has(spent) and chance(50%) { self.gain(spent); self.heal(2) } }",
    "fall { summon(imp) }",
    "down { if not self.has(spent) and chance(30%) { self.gain(spent); self.hp = 1 } }",
    "rest { self.heal(d2) }",
    r#"turn { tally("turns"); if len(self.deck) == 0 { self.deck = [0, 1, 2] }; let card = sample(1, self.deck); self.deck -= card; strike(target, { damage: card[0] }) }"#,
    r#"turn { choose { "strike" { inherited() }; "brace" if not self.has(spent) { self.gain(spent); self.gain(braced, { rounds: 2 }) }; "lunge" { strike(target, { damage += 1 }); self.hp -= d2 - 1 } } }"#,
    "turn { strike(choose(enemies)) }",
    "upkeep { if field.round == 2 { self.heal(1) } }",
];

const CLOCKS: &[&str] = &[
    "",
    "",
    "simultaneous",
    "initiative { d2 }",
    "delay { self.swing }",
    "delay { self.swing }; initiative { d2 }",
    "delay { self.swing * pick([1, 1.5]) }",
    "delay { self.swing }; struck { if blow.landed and self.wait < 1 { self.wait += 0.5 } }",
];

const MATCHUPS: &[&str] = &[
    "a vs b",
    "a vs b",
    "a vs b",
    "[a, imp] vs b",
    "a vs pick([b, [imp, imp]])",
    "a vs imp then b",
    "a with { hp: 7 } vs b then pick([imp, bomb])",
];

#[derive(Debug)]
struct Game {
    declarations: String,
    queries: Vec<String>,
}

fn games() -> impl Strategy<Value = Game> {
    let fighter = |name: &'static str| {
        let parts =
            (select(&["3", "4", "d2 + 2"][..]), select(&["1", "0.5", "1.5"][..]), select(LAYERS), select(LAYERS), 0..3);
        parts.prop_map(move |(hp, swing, layer, body, has_body)| {
            let body = if has_body == 0 { body } else { "" };
            format!("fighter bare {{ hp: {hp}, swing: {swing}\n{body} }}\nmodifier {name}_gear {{ {layer} }}\nlet {name} = bare with {name}_gear\n")
        })
    };
    (select(CLOCKS), fighter("a"), fighter("b"), select(MATCHUPS)).prop_map(|(clock, a, b, matchup)| {
        let queries =
            ["win? M", "win? M within 2", "ttk M", "expect M within 2"].map(|query| query.replace('M', matchup));
        let declarations = format!("rules game {{\n{RULES}\n{clock}\n}}\n{CAST}\n{a}{b}");
        Game { declarations, queries: queries[..if matchup.contains("then") { 2 } else { 4 }].to_vec() }
    })
}

fn all_agree(game: &Game) {
    const TRIALS: f64 = 1_000.0;
    let script = |before: &str, after: &str| {
        game.queries.iter().fold(game.declarations.clone(), |script, query| format!("{script}{before}{query}{after}\n"))
    };
    let (text, sampled) = (script("", ""), reports(&script("simulate ", &format!(" times {TRIALS}")), true));
    let [quick, plain] = [true, false].map(|shortcuts| reports(&text, shortcuts));
    assert_eq!([quick.len(), plain.len(), sampled.len()], [game.queries.len(); 3]);
    for ((quick, plain), sampled) in quick.iter().zip(&plain).zip(&sampled) {
        let all = |report: &Report| Value::Record(report.fields.clone());
        assert!(
            quick.accuracy == Accuracy::Exact && is_close(&all(quick), &all(plain), 1e-9),
            "{text}\n{quick:?}\n{plain:?}"
        );
        assert_sample_fits(quick, sampled, &text);
    }
}

proptest! {
    #![proptest_config(config(24, 12))]

    #[test]
    fn the_plain_path_the_shortcuts_and_the_sampler_agree(game in games()) {
        all_agree(&game);
    }
}

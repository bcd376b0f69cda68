//! The sampler's agenda uses luck as the fight loop does, so one seed must give the very same report either way.

use proptest::prelude::*;
use proptest::sample::select;

use super::real_fights::{CAST, LAYERS, RULES};
use super::{config, reports};
use crate::fight::COASTED;

const TRIALS: u64 = 1_500;

const CLOCKS: &[&str] = &[
    "",
    "initiative { d3 }",
    "delay { self.swing }",
    "delay { self.swing }",
    "delay { self.swing }; initiative { d3 }",
    "delay { self.swing * pick([1, 1.5]) }",
    "delay { self.swing * pick([1, 1, 1, 28 / 29]) }",
    "delay { self.swing + uniform(0, 1) }",
];

/// What only a clock allows.
const TIMED_LAYERS: &[&str] = &[
    "",
    "struck { if blow.landed and chance(30%) { self.wait += 0.5 } }",
    "struck { if chance(30%) { self.wait -= 0.75 } }",
    "struck { if self.wait > 0.5 { self.wait = 0.25 } }",
    "turn { inherited(); if chance(20%) { for ally in allies { ally.wait = 0 } } }",
    "turn { inherited(); self.wait += pick([-2, 0, 0, 0, 0.25]) }",
    "upkeep { if chance(25%) { self.wait -= 1 } }",
    "start { self.wait = 0 }",
    "turn { inherited(); if field.time >= 2.5 { strike(target) } }",
    "attack { if chance(30%) { defender.stack(poisoned(1), { rounds: 1.25 }) }; inherited() }",
    "delay { if chance(10%) { self.hp -= 1 }; inherited() }",
    "delay { inherited() / (if self.has(mighty) { 2 } else { 1 }) }, struck { self.gain(mighty, { rounds: 0.7 }) }",
    "target { weakest(enemies) }",
];

const QUERIES: &[&str] = &[
    "win? [a, c] vs [b, c, a]",
    "win? [a, c] vs [b, c, a] within 3",
    "win? 5 * a vs [b, b, c, c]",
    "win? [a, c] vs b then pick([c, [imp, bomb]])",
    "ttk [a, c] vs [b, c]",
    "expect [a, b] vs c with { hp: 90 } within 4",
];

/// The laps that were coasted through.
fn laps_coasted(script: &str) -> u64 {
    let thread = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    thread.install(|| {
        let [(quick, laps), (plain, _)] = [Some(0), None].map(|start| {
            COASTED.set(start);
            (reports(script, true).remove(0), COASTED.get())
        });
        assert_eq!((&quick.value, &quick.fields), (&plain.value, &plain.fields), "{script}");
        laps.unwrap()
    })
}

fn scripts() -> impl Strategy<Value = String> {
    // Choices take long to solve for a party, and are never coasted through.
    let layers = Vec::from_iter(LAYERS.iter().copied().filter(|layer| !layer.contains("choose")));
    let fighter = || (select(&["1", "0.5", "1.2", "2 / 3"][..]), select(layers.clone()), select(TIMED_LAYERS));
    (select(CLOCKS), [fighter(), fighter()], select(QUERIES)).prop_map(|(clock, fighters, query)| {
        let mut script = format!("rules game {{\n{RULES}\n{clock}\n}}\n{CAST}\nfighter c {{ hp: 6, swing: 0.8 }}\n");
        for (name, (swing, layer, timed)) in ["a", "b"].into_iter().zip(fighters) {
            let timed = if clock.contains("delay") { timed } else { "" };
            script += &format!("let {name} = c with {{ swing: {swing}\n{layer} }} with {{ hp: 7\n{timed} }}\n");
        }
        format!("{script}simulate {query} times {TRIALS}")
    })
}

proptest! {
    #![proptest_config(config(48, 13))]

    #[test]
    fn coasting_changes_no_trial(script in scripts()) {
        laps_coasted(&script);
    }
}

#[test]
fn most_laps_of_a_party_with_conditions_are_coasted_through() {
    // A side of 60 hp loses 6 a round at most, so each fight has 10 laps or more.
    for clock in ["", "delay { self.swing }", "delay { self.swing * pick([1, 1.5]) }"] {
        for gear in ["", LAYERS[1], "fall { for foe in enemies { foe.hp -= 1 } }"] {
            let cast = format!("rules game {{\n{RULES}\n{clock}\n}}\n{CAST}\nfighter a {{ hp: 30\n{gear} }}");
            let party = "[a, a with { swing: 1.2 }]";
            let laps = laps_coasted(&format!("{cast}\nsimulate win? {party} vs {party} times {TRIALS}"));
            assert!(laps > 8 * TRIALS, "{clock} {gear}: {laps}");
        }
    }
}

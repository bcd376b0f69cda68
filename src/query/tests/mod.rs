//! Generated games, answered three ways: exactly, exactly with no shortcut, and by sampling.

mod choices;
mod coasting;
mod cutoffs;
mod games;
mod methods;
mod real_fights;
mod searches;

use std::sync::Arc;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::disk::Disk;
use crate::report::{Accuracy, Report, Value};
use crate::session::{Engine, Event, Options};
use crate::source::Source;
use games::Game;

/// `PROPTEST_CASES` asks for a longer hunt, and `PROPTEST_RNG_SEED` for other games.
fn config(cases: u32, seed: u64) -> Config {
    let (asked, is_set) = (Config::default(), |name| std::env::var_os(name).is_some());
    Config {
        cases: if is_set("PROPTEST_CASES") { asked.cases } else { cases },
        rng_seed: if is_set("PROPTEST_RNG_SEED") { asked.rng_seed } else { RngSeed::Fixed(seed) },
        failure_persistence: None,
        max_shrink_iters: 40,
        ..asked
    }
}

fn events(script: &str, options: Options) -> Vec<Event> {
    let (mut engine, mut events) = (Engine::new(Arc::new(Disk::default()), options), Vec::new());
    let ran = engine.run_file(&Source::new("game.combat", script), &mut |event| events.push(event));
    assert!(ran.is_ok(), "{script}\n{:?}", ran.map_err(|errors| errors[0].message.clone()));
    events
}

fn reports_with(script: &str, options: Options) -> Vec<Report> {
    let report = |event| if let Event::Report(report) = event { Some(*report) } else { None };
    events(script, Options { detail: false, ..options }).into_iter().filter_map(report).collect()
}

fn reports(script: &str, shortcuts: bool) -> Vec<Report> {
    reports_with(script, Options { shortcuts, ..Options::default() })
}

/// Two runs' reports, side by side.
fn paired(first: Vec<Report>, second: Vec<Report>, at_least: usize) -> impl Iterator<Item = (Report, Report)> {
    assert!(first.len() == second.len() && first.len() >= at_least, "{first:?}\n{second:?}");
    first.into_iter().zip(second)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value:?} is not a number"))
}

fn is_close(a: &Value, b: &Value, tolerance: f64) -> bool {
    match (a, b) {
        (Value::Record(a), Value::Record(b)) => {
            a.len() == b.len() && a.iter().all(|(name, a)| b.get(name).is_some_and(|b| is_close(a, b, tolerance)))
        }
        (Value::List(a), Value::List(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_close(a, b, tolerance))
        }
        // What is impossible or certain by one path must be so by the other.
        (&Value::Percent(a), &Value::Percent(b)) if (a == 0.0) != (b == 0.0) || (a == 1.0) != (b == 1.0) => false,
        (Value::Number(a) | Value::Percent(a), Value::Number(b) | Value::Percent(b)) => {
            a == b || (a - b).abs() <= tolerance * a.abs().max(1.0)
        }
        _ => a == b,
    }
}

fn shortcuts_change_nothing(game: &Game) {
    let script = game.script(str::to_owned) + games::LATER_FIELDS;
    for (quick, plain) in paired(reports(&script, true), reports(&script, false), game.query_count() + 2) {
        let tolerance = match quick.accuracy == Accuracy::Exact && plain.accuracy == Accuracy::Exact {
            true => 1e-9,
            // A grid is refined until the headline settles, and what is read from it later may be coarser.
            false if quick.kind == "value" => 2e-2,
            false => 4e-3,
        };
        let all = |report: &Report| {
            let fields = report
                .fields
                .iter()
                .filter(|(name, _)| *name != "error")
                .map(|(name, value)| (name.clone(), value.clone()));
            Value::Record(fields.chain([("headline".to_owned(), report.value.clone())]).collect())
        };
        let (quick, query, plain) = (all(&quick), plain.place.text(), all(&plain));
        assert!(is_close(&quick, &plain, tolerance), "{script}\n{query}\n{quick:?}\n{plain:?}");
    }
}

fn the_sampler_agrees(game: &Game, shortcuts: bool) {
    // Without tables, a trial takes far longer.
    let trials: u32 = if shortcuts { 2_000 } else { 300 };
    let script = game.script(|query| format!("simulate {query} times {trials}"));
    let (exact, sampled) = (reports(&game.script(str::to_owned), true), reports(&script, shortcuts));
    for (exact, sampled) in paired(exact, sampled, game.query_count()) {
        assert_sample_fits(&exact, &sampled, &script);
    }
}

fn assert_sample_fits(exact: &Report, sampled: &Report, script: &str) {
    let Accuracy::Sampled { error, times, .. } = sampled.accuracy else { panic!("{sampled:?}") };
    let (trials, is_infinite) = (times as f64, number(&exact.value).is_infinite());
    // A sample may miss the fights that make a mean infinite, but must agree on how many they are.
    let [truth, seen] =
        [exact, sampled].map(|it| number(if is_infinite { &it.fields["unfinished"] } else { &it.value }));
    let error = if is_infinite { (truth * (1.0 - truth) / trials).sqrt() } else { error };
    // A rare event that the sample missed leaves no trace in its error.
    let allowed = 5.0 * error + 10.0 * truth.abs().max(1.0) / trials;
    let query = exact.place.text();
    assert!((truth - seen).abs() <= allowed, "{script}\n{query}: exactly {truth}, but {seen} ± {error}");
}

#[test]
fn a_search_makes_a_combatant_again_whenever_anything_in_it_differs() {
    let script = "fighter a(n) { damage: n }
        let made = sweep (base with { damage += x }).damage * 100 + (base with { armor: y }).armor
            for base in [a(0), a(20)], x in 0..19, y in 0..99
        made.values == [n for n in 0..3999]";
    for shortcuts in [true, false] {
        assert_eq!(reports(script, shortcuts)[0].value, Value::Bool(true));
    }
}

#[test]
fn two_coarse_grids_that_agree_by_luck_are_not_trusted() {
    // A hit deals 2.75 to 5.25, so a fall takes two, three or four. The sums' tails are corners of a square and a cube.
    let (two, four) = ((0.5_f64 / 2.5).powi(2) / 2.0, (1.75_f64 / 2.5).powi(3) / 6.0);
    let tie: f64 = [two, 1.0 - two - four, four].iter().map(|chance| chance * chance).sum();
    let script = "fighter a { hp: 10, damage: 5, variance: 25%, armor: 1 }\nwin? a vs a";
    for shortcuts in [true, false] {
        let report = &reports(script, shortcuts)[0];
        let Accuracy::Grid { error } = report.accuracy else { panic!("{report:?}") };
        assert!((number(&report.value) - (1.0 + tie) / 2.0).abs() <= error, "{report:?}");
    }
}

macro_rules! on_games {
    ($($name:ident: $cases:literal of $games:ident, seed $seed:literal => $check:expr;)*) => {$(
        proptest! {
            #![proptest_config(config($cases, $seed))]
            #[test]
            fn $name(game in games::$games()) {
                $check(&game);
            }
        }
    )*};
}

/// A mean that is used may be worked out alone, and one that is printed never is.
fn the_mean_alone_agrees(game: &Game) {
    let query = "expect a vs b with { hp: 400 } within 20";
    let found = reports(&format!("{}{query}\n({query}).mean", game.declarations), true);
    assert!(is_close(&found[0].value, &found[1].value, 1e-9), "{game:?}\n{found:?}");
}

fn all_agree(game: &Game) {
    shortcuts_change_nothing(game);
    the_sampler_agrees(game, true);
}

on_games! {
    every_shortcut_agrees_with_the_plain_path: 32 of whole_numbers, seed 1 => shortcuts_change_nothing;
    sampling_from_tables_agrees_with_the_exact_engine: 24 of whole_numbers, seed 2 => |game| the_sampler_agrees(game, true);
    sampling_step_by_step_agrees_with_the_exact_engine: 4 of whole_numbers, seed 3 => |game| the_sampler_agrees(game, false);
    a_mean_alone_agrees_with_the_whole_distribution: 12 of whole_numbers, seed 7 => the_mean_alone_agrees;
    long_duels_agree_with_the_plain_path_and_the_sampler: 6 of long_duels, seed 4 => all_agree;
    parties_agree_with_the_plain_path_and_the_sampler: 8 of parties, seed 5 => all_agree;
    a_grid_agrees_with_the_plain_path_and_the_sampler: 4 of continuous, seed 6 => all_agree;
}

#[test]
fn an_attack_that_needs_no_fight_is_answered_as_in_one() {
    let script = "fn scaled(a) = a.damage * (if chance(1 / 3) { 2 } else { 1 })
        rules r extends roguelike { attack { if defender.hp < 9 { scaled(attacker) - 6 } else { inherited() } } }
        fighter a { hp: 9, damage: 5, crit_chance: 10%, accuracy: 80%, damage_type: \"fire\" }
        for hp in [8, 9, 50%, 8..9] {
          for m in [{ damage += 1.5 }, { crit_chance *= 30 }, { poison_chance: 50% }, { variance: 10% }] {
            expect a with m vs a with { hp: hp, armor += 1, resist.fire: 25% }
          }
        }";
    let [quick, plain] = [true, false].map(|shortcuts| reports(script, shortcuts));
    assert_eq!((quick.len(), plain.len()), (16, 16));
    for (quick, plain) in quick.iter().zip(plain) {
        let fields = |report: &Report| Value::Record(report.fields.clone());
        assert!(is_close(&fields(quick), &fields(&plain), 1e-12), "{quick:?}\n{plain:?}");
    }
}

#[test]
fn a_knockout_that_needs_no_fight_is_answered_as_in_one() {
    let script = r#"use pokemon
        let chomp = set("252+ Atk Life Orb Garchomp")
        for attack in ["Earthquake", "Stone Edge", "Scale Shot", "Swords Dance"], lucky in [false, true] {
          for foe in ["Intimidate Incineroar", "Focus Sash Pikachu", "Sturdy Skarmory", "Mimikyu", "252 HP Volcarona"] {
            sweep ohko? chomp using attack vs set(foe) with { hp: h } on { luck: lucky } for h in [40%, 100%]
          }
        }"#;
    for (quick, plain) in paired(reports(script, true), reports(script, false), 40) {
        assert!(is_close(&quick.value, &plain.value, 1e-12) && quick.notes == plain.notes, "{quick:?}\n{plain:?}");
    }
}

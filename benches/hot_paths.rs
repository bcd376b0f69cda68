//! The hot paths, each reached by a short script. `cargo bench` runs them.

mod by_hand;

use combat_lang::Session;
use divan::Bencher;

const GAME: &str = "
rules skirmish {
  stat to_hit: number = 5
  stat damage: dice
  stat fury: number = 0
  state potions: number = 0

  attack {
    let roll = d20
    if roll + attacker.to_hit < 15 { return miss }
    let extra = if attacker.fury > 0 and attacker.hp * 2 <= attacker.max_hp { attacker.fury } else { 0 }
    if roll == 20 { crit(attacker.damage + attacker.damage + extra) } else { hit(attacker.damage + extra) }
  }

  turn {
    if self.potions > 0 and self.hp < 10 {
      self.potions -= 1
      self.hp += 2d4
    } else {
      strike(target)
    }
  }
}
fighter guard(life) { hp: life, damage: d8 + 3 }
fighter zealot(life) { hp: life, damage: 2d6, fury: 3 }
";

/// Pairs of fights that are the same but for how they are written.
const TWINS: &str = "
rules plain {
  stat damage: dice = d8 + 3
  stat swing: number = 1
  attack { if d20 >= 8 { hit(attacker.damage) } else { miss } }
}
modifier poisoned { upkeep { self.hp -= 2 } }
modifier venomous {
  attack {
    let blow = inherited()
    if blow.landed and chance(30%) { defender.gain(poisoned, { rounds: 3 }) }
    blow
  }
}
fighter untimed(life) { hp: life }
fn gaining(life) = untimed(life) with venomous

rules counted extends plain {
  state poison: number = 0
  attack {
    let blow = inherited()
    if blow.landed and chance(30%) { defender.poison = 3 }
    blow
  }
  upkeep { if self.poison > 0 { self.hp -= 2; self.poison -= 1 } }
}
fighter counting(life) { hp: life }

rules clocked extends plain { delay { self.swing } }
fighter timed(life) { hp: life }
fn raid(swings) = [timed(40) with { swing: swing } with venomous for swing in swings]
";

fn main() {
    divan::main();
}

fn time(bencher: Bencher, declarations: &str, question: &str) {
    let mut session = Session::new();
    session.run(declarations).unwrap();
    bencher.with_inputs(|| session.clone()).bench_local_refs(|session| session.ask(question).unwrap());
}

#[divan::bench(args = ["probability(100d100 >= 5000)", "mean(100d20kh30)", "mean(total(20, explode(d10)))"])]
fn dice(bencher: Bencher, question: &str) {
    time(bencher, "", question);
}

#[divan::bench(args = [100, 1000], sample_count = 20)]
fn time_to_kill(bencher: Bencher, hp: u32) {
    time(bencher, GAME, &format!("ttk guard(1) vs guard({hp})"));
}

#[divan::bench(args = [100, 1000], sample_count = 20)]
fn independent_duel(bencher: Bencher, hp: u32) {
    time(bencher, GAME, &format!("win? guard({hp}) vs guard({hp})"));
}

#[divan::bench(args = [100, 1000], sample_count = 10)]
fn coupled_duel(bencher: Bencher, hp: u32) {
    time(bencher, GAME, &format!("win? zealot({hp}) vs zealot({hp})"));
}

#[divan::bench(sample_count = 10)]
fn duel_with_healing(bencher: Bencher) {
    time(bencher, GAME, "win? zealot(60) with { potions: 2 } vs guard(80)");
}

#[divan::bench(sample_count = 10)]
fn continuous_rolls(bencher: Bencher) {
    time(bencher, "fighter a { hp: 100, damage: 15, variance: 25%, crit_chance: 10% }", "ttk a vs a");
}

#[divan::bench(args = ["guard(200) vs zealot(200)", "4 * zealot(40) with { potions: 1 } vs 6 * guard(25)"], sample_count = 10)]
fn sampling(bencher: Bencher, matchup: &str) {
    time(bencher, GAME, &format!("simulate win? {matchup} times 100_000"));
}

#[divan::bench(args = ["counting", "gaining", "untimed", "timed"], sample_count = 10)]
fn twin_duels(bencher: Bencher, fighter: &str) {
    time(bencher, TWINS, &format!("win? {fighter}(1000) vs {fighter}(1000)"));
}

#[divan::bench(args = ["4 * counting(40)", "4 * gaining(40)", "raid([1, 1.2, 1.5, 0.8])"], sample_count = 10)]
fn twin_samples(bencher: Bencher, party: &str) {
    time(bencher, TWINS, &format!("simulate win? {party} vs {party} times 100_000"));
}

#[divan::bench(sample_count = 10)]
fn twin_samples_raid_by_hand() -> f64 {
    by_hand::win_rate(divan::black_box(100_000))
}

#[divan::bench(sample_count = 10, args = [
    "win? zealot(900) vs waves([guard(40 + n) for n in 1..20])",
    "sum([(win? zealot(900) with { hp: 940 - 40 * n, max_hp: 900 } vs guard(40 + n)).win for n in 1..20])",
])]
fn a_run_and_its_fights(bencher: Bencher, question: &str) {
    time(bencher, GAME, question);
}

#[divan::bench(sample_count = 10, args = [
    r#"advise player vs guard(160) == "drink""#,
    "len((sweep advise player with { hp: 3 * h } vs guard(4 * e) for h in 1..30, e in 1..40).values)",
])]
fn a_policy_map_and_its_largest_cell(bencher: Bencher, question: &str) {
    let player = r#"fighter player {
      hp: 90, max_hp: 90, damage: 2d6 + 4, potions: 5
      turn { choose { "attack" { strike(target) }; "drink" if self.potions > 0 { self.potions -= 1; self.heal(4d4 + 8) } } }
    }"#;
    time(bencher, &format!("{GAME}{player}"), question);
}

#[divan::bench(sample_count = 10)]
fn pokemon_sweep(bencher: Bencher) {
    let sets = r#"use pokemon
        attacker chomp { species: "Garchomp", move: "Earthquake" }
        defender wall { species: "Toxapex" }"#;
    let grid =
        "sweep ohko? chomp with { evs.atk: a } vs wall with { evs.def: d } for a in 0..252 step 4, d in 0..252 step 4";
    time(bencher, sets, &format!("sum(({grid}).values)"));
}

#[divan::bench(args = [1_000, 10_000], sample_count = 10)]
fn long_script(bencher: Bencher, lines: usize) {
    let script: String =
        (0..lines).map(|line| format!("fighter f{line} {{ hp: {line} + 1, damage: 2d6 }}\n")).collect();
    bencher.bench_local(|| Session::new().run(&script).unwrap());
}

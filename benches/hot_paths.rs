//! The hot paths, each reached by a short script. `cargo bench` runs them.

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

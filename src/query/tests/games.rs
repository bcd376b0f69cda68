//! Small games, put together from the things that real rules do.

use proptest::prelude::*;
use proptest::sample::select;

#[derive(Debug)]
pub struct Game {
    declarations: String,
    queries: Vec<String>,
}

const ATTACKS: &[&str] = &[
    "if d20 + attacker.skill >= 11 { hit(attacker.damage) } else { miss }",
    "let roll = d6; if roll == 6 { crit(attacker.damage + attacker.damage) } else if roll > 2 { roll } else { miss }",
    "let extra = if attacker.hp * 2 <= attacker.max_hp { 2 } else { 0 }; if chance(70%) { attacker.damage + extra } else { miss }",
    "if chance(30%) { defender.poison = 2 }; if d4 == 1 { miss(\"parried\") } else { attacker.damage }",
    "if chance(25%) { defender.stunned = true }; attacker.damage / 2",
    "let hits = count(3, d6 >= 3); outcome(\"volley\", total(hits, d2))",
    "attacker.poison = 0; max(attacker.damage - d2, 0) + (if defender.hp < 4 { 1 } else { 0 })",
    "if field.round <= 2 and chance(50%) { miss } else { 2d4kh1 }",
];

const TURNS: &[&str] = &[
    "strike(target)",
    "repeat d2 { strike(target) }",
    "if self.stunned { self.stunned = false } else { strike(target) }",
    "if self.hp < 4 and self.potions > 0 { self.potions -= 1; self.hp = min(self.max_hp, self.hp + d4) } else { strike(target) }",
    "let foe = target; if not strike(foe).landed { foe.strike(self) }",
    "for foe in enemies { strike(foe, { skill -= 3 }) }",
    "let blow = strike(target); if self.potions > 0 and blow.damage > 2 { self.potions -= 1; self.hp += 1 }",
    "if len(fallen) > 0 and self.potions > 0 { self.potions -= 1; fallen[0].hp += d4 }; strike(target)",
    "strike(target); if chance(20%) { self.hp -= 1 }",
];

const OTHERS: [&[&str]; 5] = [
    &[
        "",
        "upkeep { if self.poison > 0 { self.hp -= d2; self.poison -= 1 } }",
        "upkeep { if chance(20%) { self.hp = min(self.max_hp, self.hp + 1) } }",
    ],
    &["", "", "initiative { d4 + self.skill }", "initiative { self.skill }"],
    &[
        "",
        "",
        "start { self.potions = d2 - 1 }",
        "start { if self.side == 2 and len(enemies) > 0 and chance(50%) { strike(enemies[0]) } }",
    ],
    &["", "target { weakest(enemies) }", "target { pick(enemies) }"],
    &["", "", "simultaneous"],
];

const OF_ONE_ATTACK: [&str; 3] = ["expect a vs b", "ohko? a vs b", "encounter a vs b"];
const OF_ROUNDS: [&str; 5] = ["expect M within 2", "ko? M within 2", "ttk M", "win? M", "win? M within 2"];

/// Reads what the last query works out only when it is asked.
pub const LATER_FIELDS: &str = "let last = _
    if last.unfinished < 100% { mean(last.rounds) }
    mean(sum([m.hp for m in last.second]))
    mean(last.first[0].max_hp)";

pub fn whole_numbers() -> impl Strategy<Value = Game> {
    let matchups = &["a vs b", "a vs b", "a vs b", "2 * (a with { hp: 3 }) vs b", "a vs [b, a] with { hp: 3 }"];
    games(&["5", "8", "d3 + 4"], matchups, ATTACKS, TURNS, OTHERS)
}

/// With so much `hp` that chance moves along rows of like states.
pub fn long_duels() -> impl Strategy<Value = Game> {
    let others = [&OTHERS[0][..2], OTHERS[1], &[""], &[""], OTHERS[4]];
    games(&["31", "d3 + 26"], &["a vs b"], &ATTACKS[..3], &TURNS[..2], others)
}

type Choices = &'static [&'static str];

fn games(
    hp: Choices,
    matchups: Choices,
    attacks: Choices,
    turns: Choices,
    others: [Choices; 5],
) -> impl Strategy<Value = Game> {
    let fighter = || (select(hp), select(&["d4", "2", "d2 + 1", "2..3"][..]), 0..3, 0..2);
    (select(attacks), select(turns), others.map(select), [fighter(), fighter()], select(matchups)).prop_map(
        |(attack, turn, others, fighters, matchup)| {
            let declared = |name: &str, (hp, damage, skill, potions): (&str, &str, i32, i32)| {
                format!("fighter {name} {{ hp: {hp}, damage: {damage}, skill: {skill}, potions: {potions} }}\n")
            };
            let rules = format!(
                "rules game {{
                  stat damage: dice; stat skill: number
                  state potions: number = 0; state poison: number = 0; state stunned: bool = false
                  attack {{ {attack} }}
                  turn {{ {turn} }}
                  {}
                }}\n",
                others.join("\n")
            );
            Game::new(rules + &declared("a", fighters[0]) + &declared("b", fighters[1]), matchup)
        },
    )
}

/// Under the built-in rules, with damage that varies continuously.
pub fn continuous() -> impl Strategy<Value = Game> {
    let extras =
        &["armor: 1", "evasion: 25%", "stun_chance: 20%", "crit_chance: 20%", "poison_chance: 30%, poison_turns: 1"];
    let fighter = || (6..12, 4..7, select(&[25, 50][..]), select(&extras[..]));
    [fighter(), fighter()].prop_map(|fighters| {
        let declared = |(name, (hp, damage, variance, extra))| {
            format!("fighter {name} {{ hp: {hp}, damage: {damage}, variance: {variance}%, {extra} }}\n")
        };
        Game::new(["a", "b"].into_iter().zip(fighters).map(declared).collect(), "a vs b")
    })
}

impl Game {
    fn new(declarations: String, matchup: &str) -> Self {
        let of_rounds = OF_ROUNDS.map(|query| query.replace('M', matchup));
        Self { declarations, queries: OF_ONE_ATTACK.map(str::to_owned).into_iter().chain(of_rounds).collect() }
    }

    pub fn script(&self, ask: impl Fn(&str) -> String) -> String {
        self.queries.iter().fold(self.declarations.clone(), |script, query| script + &ask(query) + "\n")
    }
}

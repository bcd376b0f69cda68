//! JSON and TOML.

use super::{reads, refuses, run, says, warns};

const RAT: &str = "len(t) == 1 and t[\"Rat\"].hp == 4 and t[0].resist.fire == 10% and t[0].tags == [\"small\"]";

#[test]
fn every_shape_gives_the_same_roster() {
    for file in [
        r#"[{ "name": "Rat", "hp": 4, "armor": null, "resist": { "fire": 0.1 }, "tags": ["small"] }]"#,
        r#"{ "Rat": { "HP": "4", "resist.fire": "10%", "tags": "small" } }"#,
        r#"{ "monsters": [{ "name": "Rat", "hp": 4.0, "resist": "fire: 10%", "tags": ["small"] }] }"#,
        r#"{ "name": "Rat", "hp": 4, "resist": { "fire": 1e-1 }, "tags": ["small"] }"#,
    ] {
        reads("t.json", file, RAT);
    }
    for top in ["[Rat]", "[monsters.Rat]", "[[monster]]\nname = 'Rat'", "[rat_1]\nname = 'Rat'"] {
        reads("t.toml", format!("{top}\nhp = 0x4\nresist.fire = 0.1\ntags = ['small']\n"), RAT);
    }
}

#[test]
fn rows_keep_the_order_of_the_file() {
    let names = "[m.name for m in t] == [\"Zombie\", \"Armor\"]";
    reads("t.toml", "[Zombie]\nhp = 1\n[Armor]\nhp = 2\n", names);
    reads("t.json", r#"{ "Zombie": { "hp": 1 }, "Armor": { "HP": 2 } }"#, names);
}

#[test]
fn a_repeated_key_loses_nothing() {
    refuses("t.json", r#"[{ "name": "Rat", "hp": 4, "hp": 5 }]"#, &["entry 1", "both give `hp`"]);
    refuses("t.json", r#"{ "Rat": { "hp": 4, "HP": 5 } }"#, &["entry `Rat`", "both give `hp`"]);
    reads("t.json", r#"{ "Rat": { "hp": 4 }, "Rat": { "hp": 5 } }"#, "[m.hp for m in t] == [4, 5]");
}

#[test]
fn one_of_several_tables_must_be_chosen() {
    let file = "[[minions]]\nname = 'Rat'\n[[bosses]]\nname = 'Lich'\n";
    refuses("t.toml", file, &["more than one table", "t.toml#minions"]);
    says(run("t.toml", file, "\"t.toml#bosses\"", "assert t[0].name == \"Lich\""), 0, &[]);
    says(run("t.toml", file, "\"t.toml#boses\"", ""), 2, &["`bosses`"]);
}

#[test]
fn keys_beside_the_table() {
    warns("t.toml", "version = 2\n[Rat]\nhp = 4\n", "len(t) == 1", &["`version`", "left out"]);
    refuses("t.toml", "armor = 2\n[Rat]\nhp = 4\n", &["`armor` beside `Rat`"]);
}

#[test]
fn nested_stats_are_named_by_their_path() {
    let file = r#"{ "Rat": { "stats": { "armor": 2, "luck": 1 } } }"#;
    let script = "assert t[\"Rat\"].armor == 2 and t[0].stats.luck == 1";
    says(run("t.json", file, "\"t.json\", { armor: \"stats.armor\" }", script), 0, &[]);
    warns("t.json", r#"[{ "name": "Rat", "stats": { "armor": 2 } }]"#, "t[0].armor == 0", &["stats.armor"]);
}

#[test]
fn bad_documents_name_the_place() {
    refuses("t.json", "[\n{ \"hp\": 4 },\n]", &["line 3", "trailing comma"]);
    refuses("t.json", "[{ \"hp\": 4 }, 7]", &["entry 2"]);
    refuses("t.json", "[".repeat(100_000), &["not valid JSON"]);
    refuses("t.toml", "[Rat]\ndamage = 2d6\n", &["line 2", "need quotes"]);
    refuses("t.toml", "[Rat]\nhp = nan\n", &["entry `Rat`", "key `hp`", "not a finite number"]);
}

use rand::RngExt;

use super::WIDTH;
use crate::source::FileId;
use crate::syntax::arbitrary::for_scripts;
use crate::syntax::tests::{faults, tree};
use crate::syntax::{Class, tokens};

fn try_format(text: &str) -> Option<String> {
    super::format(FileId(0), text, 0..text.len()).ok()
}

fn format(text: &str) -> String {
    try_format(text).unwrap_or_else(|| panic!("{:?} in:\n{text}", faults(text)))
}

#[track_caller]
fn check(before: &str, after: &str) {
    assert_eq!(format(before), after);
    assert_eq!(format(after), after);
}

#[track_caller]
fn unchanged(text: &str) {
    check(text, text);
}

#[test]
fn meaning_never_changes() {
    for_scripts(|script, _| assert_eq!(tree(&format(script)), tree(script), "{script}"));
}

#[test]
fn every_comment_is_kept_between_the_same_tokens() {
    fn words(text: &str) -> Vec<&str> {
        let kept = tokens(text).into_iter().filter(|token| token.class != Class::Newline);
        kept.map(|token| &text[token.range]).filter(|word| ![",", ";"].contains(word)).collect()
    }
    for_scripts(|script, _| assert_eq!(words(&format(script)), words(script)));
}

#[test]
fn formatting_twice_changes_nothing() {
    for_scripts(|script, _| {
        let once = format(script);
        let twice = format(&once);
        assert!(once == twice, "{script}\nbecame\n{once}\nand then\n{twice}");
    });
}

#[test]
fn broken_text_is_refused() {
    for_scripts(|script, rng| {
        let code: Vec<_> = tokens(script).into_iter().filter(|token| token.class != Class::Newline).collect();
        let at = code[rng.random_range(0..code.len())].range.start;
        let mistake = [" @ ", " ) ", " { ", " * * "][rng.random_range(0..4)];
        assert_eq!(try_format(&format!("{}{mistake}{}", &script[..at], &script[at..])), None);
    });
}

#[test]
fn spaces_are_regular() {
    check("let  x:dice=-d6+2*( 3^2 )//f( a,b, ) [0] . y", "let x: dice = -d6 + 2 * (3 ^ 2) // f(a, b)[0].y\n");
    check("a;b ;\n\n\n\nassert x in 1 .. 5 step 2,\"m\"", "a\nb\n\nassert x in 1..5 step 2, \"m\"\n");
    check("\n\n", "");
}

#[test]
fn a_declaration_stays_spread_or_on_one_line() {
    check("attacker a {damage:5\n  hp:9}", "attacker a { damage: 5, hp: 9 }\n");
    check(
        "attacker a {\n\ndamage:5, hp:9,\n\n\n armor+=1\n\n}",
        "attacker a {\n  damage: 5\n  hp: 9\n\n  armor += 1\n}\n",
    );
}

#[test]
fn a_line_may_fill_100_columns_and_no_more() {
    let name = "é".repeat(100 - "defender  { hp: 9 }".len());
    unchanged(&format!("defender {name} {{ hp: 9 }}  # a remark takes no room\n"));
    check(&format!("defender {name} {{ hp: 10 }}"), &format!("defender {name} {{\n  hp: 10\n}}\n"));
}

#[test]
fn long_queries_break_before_their_words() {
    check(
        "sweep expect longsword with { damage: base, crit_chance: 10% } vs goblin_chieftain with { evasion: dodge } \
         for base in [10, 20, 30], dodge in 0%..50% step 25% where base > 10",
        "sweep expect longsword with { damage: base, crit_chance: 10% }\n  \
         vs goblin_chieftain with { evasion: dodge }\n  \
         for base in [10, 20, 30], dodge in 0%..50% step 25% where base > 10\n",
    );
}

#[test]
fn an_if_is_one_line_a_branch_to_a_line_or_all_spread() {
    unchanged("if a { 1 } else { 2 }\n");
    unchanged("if a { 1 }\nelse if b { 2 }\nelse { 3 }\n");
    check("if a {\n1 }\nelse { 2 }", "if a {\n  1\n} else {\n  2\n}\n");
    let long = "x".repeat(WIDTH - "if a {  }".len() + 1);
    check(&format!("if a {{ {long} }}\nelse {{ 2 }}"), &format!("if a {{\n  {long}\n}} else {{\n  2\n}}\n"));
}

#[test]
fn a_spread_list_of_plain_values_keeps_its_rows() {
    unchanged("a vs [\n  b,\n  c,\n]\n");
    check("[\n1,2,\n3,4]", "[\n  1, 2,\n  3, 4,\n]\n");
}

#[test]
fn neighbours_line_up() {
    check(
        "attacker 剣 { damage: 15 } # sharp\ndefender goblin { hp: 9 }# green\n\nlet x = 1 # alone",
        "attacker 剣     { damage: 15 }  # sharp\ndefender goblin { hp: 9 }       # green\n\nlet x = 1  # alone\n",
    );
}

#[test]
fn line_ends_and_a_byte_order_mark_are_kept() {
    check("\u{feff}fn f() { # c\r\n1\n}", "\u{feff}fn f() {  # c\r\n  1\r\n}\r\n");
}

#[test]
fn the_deepest_nesting_fits_a_small_stack() {
    for (open, close) in [("f(1 or 2 == expect a vs 1 + ", ")"), ("test \"t\" {", "}"), ("{ if a ", "}")] {
        let innermost = if open.starts_with('{') { "{}" } else { "1" };
        let text = format!("{}{innermost}{}", open.repeat(255), close.repeat(255));
        assert_eq!(
            tokens(&format(&text)).iter().filter(|token| token.class == Class::Bracket).count() / 2,
            255 + innermost.len() / 2
        );
    }
}

use std::fmt::Write;

use super::faults;
use crate::fault::Cause;
use crate::source::FileId;
use crate::syntax::{MOST_FAULTS, parse};

/// The script, then each fault with its line and the text that it points at.
fn transcript(script: &str) -> String {
    let mut shown: String = script.lines().flat_map(|line| ["> ", line, "\n"]).collect();
    for fault in faults(script) {
        let place = fault.span.unwrap().range();
        let line = 1 + script[..place.start].matches('\n').count();
        writeln!(shown, "{line} [{}] {}", &script[place], fault.message).unwrap();
        for (span, note) in &fault.related {
            writeln!(shown, "  [{}] {note}", &script[span.range()]).unwrap();
        }
        if let Some(hint) = &fault.hint {
            writeln!(shown, "  hint: {hint}").unwrap();
        }
    }
    shown
}

#[test]
fn mistakes_are_explained() {
    let scripts = include_str!("mistakes.txt").split("\n\n");
    insta::assert_snapshot!(scripts.map(transcript).collect::<Vec<_>>().join("\n"));
}

#[test]
fn sound_statements_survive_broken_neighbours() {
    let text = "let a = 1\nlet b = * 2\nattacker c { hp: 1\nlet d = (4 +\nlet e = 5 +\nlet f = 6";
    let (script, faults) = parse(FileId(0), text, 0..text.len());
    let kept: Vec<_> = script.statements.iter().map(|statement| &text[statement.span.range()]).collect();
    assert_eq!(kept, ["let a = 1", "attacker c { hp: 1", "let f = 6"]);
    assert_eq!(faults.len(), 4);
}

#[test]
fn a_missing_quote_is_reported_once_wherever_the_parser_stops() {
    for text in [r#"f(["a, "b"])"#, r#"test "t" { f(a b") }"#, r#"f([g("a)])"#] {
        let messages: Vec<_> = faults(text).iter().map(|fault| fault.message.clone()).collect();
        assert_eq!(messages, ["this text has no closing `\"`"], "{text}");
    }
}

#[test]
fn text_is_unfinished_only_if_another_line_could_finish_it() {
    let unfinished = |text| faults(text).iter().map(|fault| fault.cause == Cause::Unfinished).collect::<Vec<_>>();
    for text in ["1 +", "a vs\n", "let x = # c", "f(1,", "rules r {\nstat a: number\n", "sweep x", "let x:", "for x in"]
    {
        assert_eq!(unfinished(text), [true], "{text}");
    }
    assert_eq!(unfinished("fn f() {\n  if a {\n"), [true, true]);
    for text in ["let x", "expect", "\"open", "1 )", "if a", "ko? a vs b", "r.on.", "-", "1 + * 2 +"] {
        assert_eq!(unfinished(text), [false], "{text}");
    }
    assert_eq!(unfinished("attacker a { damage = 5"), [false, false]);
    assert!(!unfinished("f(1 2").contains(&true));
}

#[test]
fn the_number_of_faults_is_capped() {
    for line in ["a b\n", ")\n", "{ a b }\n"] {
        assert_eq!(faults(&line.repeat(MOST_FAULTS)).len(), MOST_FAULTS);
        let many = faults(&line.repeat(1_000));
        assert_eq!(many.len(), MOST_FAULTS + 1);
        assert!(many[MOST_FAULTS].message.contains("the rest are not shown"));
    }
}

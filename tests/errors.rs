//! Scripts that must be refused or warned of, from `errors.txt`.

use combat_lang::{Diagnostic, Session};
use rayon::prelude::*;

const CASES: &str = include_str!("errors.txt");

/// A script, and what must be said of it.
struct Case {
    script: String,
    /// Where the diagnostic starts.
    line: usize,
    column: usize,
    is_warning: bool,
    words: Vec<&'static str>,
}

fn cases() -> Vec<Case> {
    let (mut cases, mut frame, mut script) = (Vec::new(), "…", String::new());
    for line in CASES.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(new) = line.strip_prefix("== ") {
            frame = new;
        } else if let Some((verdict @ ("  error" | "  warning"), words)) = line.split_once(": ") {
            let marked = frame.replace('…', std::mem::take(&mut script).trim_end());
            let (before, _) = marked.split_once('»').unwrap_or_else(|| panic!("no place is marked in {marked}"));
            cases.push(Case {
                line: before.split('\n').count(),
                column: before.rsplit('\n').next().unwrap().chars().count() + 1,
                script: marked.replace('»', ""),
                is_warning: verdict == "  warning",
                words: words.split(" | ").collect(),
            });
        } else {
            script += &format!("{line}\n");
        }
    }
    cases
}

fn is_met(case: &Case, diagnostic: &Diagnostic) -> bool {
    let said = format!("{}\n{}", diagnostic.message(), diagnostic.hint().unwrap_or_default());
    diagnostic.place().is_some_and(|place| (place.line(), place.column()) == (case.line, case.column))
        && case.words.iter().all(|words| said.contains(words))
}

fn finding(case: &Case) -> Option<String> {
    let ran = Session::new().run(&case.script);
    let said = match &ran {
        Ok(run) => run.warnings(),
        Err(error) => error.diagnostics(),
    };
    if ran.is_ok() == case.is_warning && matches!(said, [only] if is_met(case, only)) {
        return None;
    }
    let (Case { script, line, column, words, .. }, said) = (case, said.iter().map(|said| format!("{said}\n")));
    Some(format!("{script}\nneeds {words:?} at {line}:{column}, but got:\n{}\n", said.collect::<String>()))
}

#[test]
fn each_mistake_gets_one_diagnostic_with_its_place_and_its_cure() {
    let cases = cases();
    assert!(cases.len() > 100);
    let findings: String = cases.par_iter().filter_map(finding).collect();
    assert!(findings.is_empty(), "\n{findings}");
}

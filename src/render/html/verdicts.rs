//! The state of each test and assertion, in place and at the top of the page.

use std::path::Path;

use indexmap::IndexMap;
use maud::{Markup, html};

use super::code;
use crate::render::number::{bindings, count, counted};
use crate::render::style::one_line;
use crate::render::verdict::finding;
use crate::session::Verdict;

/// The findings of one test or assertion that show without being asked for.
const MOST_SHOWN: usize = 5;

/// How many checks hold, with a link to each that does not.
pub fn summary(file: &str, verdicts: &[&Verdict]) -> Markup {
    let failed: Vec<&Verdict> = verdicts.iter().copied().filter(|verdict| !verdict.passed()).collect();
    let all = counted(verdicts.len() as u64, "check");
    html! {
        p.status {
            span.file { (file) }
            @if !failed.is_empty() {
                strong.failed { "✗ " (count(failed.len() as u64)) " of " (all) " failed" }
            } @else if !verdicts.is_empty() {
                strong.passed { "✓ " (all) " passed" }
            }
        }
        @if !failed.is_empty() {
            ul.broken {
                @for runs in by_statement(failed.into_iter()) {
                    @let message = runs[0].failures.first().and_then(|failure| failure.message.as_ref());
                    li { a href={ "#" (anchor(runs[0])) } {
                        @if let (None, Some(message)) = (&runs[0].test, message) { (message) } @else { (name(runs[0])) }
                    } }
                }
            }
        }
    }
}

/// One line for each statement, however often a loop ran it, and under it what failed.
pub fn list<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> Markup {
    html! {
        ul.checks {
            @for runs in by_statement(verdicts) {
                @let failed = runs.iter().filter(|verdict| !verdict.passed()).count();
                @let findings: Vec<Markup> = runs.iter().flat_map(|verdict| findings(verdict)).collect();
                @let (shown, rest) = findings.split_at(findings.len().min(MOST_SHOWN));
                li.passed[failed == 0].failed[failed > 0] id=[(failed > 0).then(|| anchor(runs[0]))] {
                    strong { @if failed == 0 { "✓ passed" } @else { "✗ failed" } }
                    div {
                        (name(runs[0]))
                        @if runs.len() > 1 {
                            small { " " @if failed > 0 { (failed) " of " } (counted(runs.len() as u64, "case")) }
                        }
                        @for finding in shown { (finding) }
                        @if !rest.is_empty() {
                            details { summary { (rest.len()) " more" } @for finding in rest { (finding) } }
                        }
                    }
                }
            }
        }
    }
}

fn by_statement<'a>(verdicts: impl Iterator<Item = &'a Verdict>) -> impl Iterator<Item = Vec<&'a Verdict>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for verdict in verdicts {
        groups.entry(verdict.place.range.start).or_default().push(verdict);
    }
    groups.into_values()
}

fn findings(verdict: &Verdict) -> impl Iterator<Item = Markup> {
    let failures = verdict.failures.iter().map(|failure| html! { pre { (finding(failure).join("\n")) } });
    failures.chain(verdict.error.iter().map(|error| {
        html! {
            pre {
                @if !verdict.loops.is_empty() { "for " (bindings(&verdict.loops)) "\n" }
                "Error"
                @if let Some(place) = &error.place {
                    " at " (Path::new(place.file()).file_name().unwrap_or_default().display()) ":" (place.line())
                }
                ": " (error.message)
                @if let Some(hint) = &error.hint { "\n" (hint) }
            }
        }
    }))
}

fn name(verdict: &Verdict) -> Markup {
    verdict.test.as_ref().map_or_else(|| code::highlighted(&one_line(verdict.place.text())), |name| html! { (name) })
}

/// No heading's id holds a full stop.
fn anchor(verdict: &Verdict) -> String {
    format!("check.{}.{}", verdict.place.line(), verdict.place.column())
}

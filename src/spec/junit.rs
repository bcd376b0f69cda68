//! Results as JUnit XML. It holds no times, so the same results give the same file.

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{Check, Suite};
use crate::diagnostic::Diagnostic;
use crate::render::{self, Style};

/// A `testsuite` for each file that has anything to report.
pub fn junit(suites: &[Suite]) -> Result<String, Diagnostic> {
    let mut report = Report::new("combat");
    for suite in suites.iter().filter(|suite| !suite.checks.is_empty() || !suite.errors.is_empty()) {
        let file = &suite.source.name;
        let mut cases = TestSuite::new(file);
        for mut case in suite.checks.iter().map(case).chain(stopped(&suite.errors)) {
            case.set_classname(file).extra.insert("file".into(), file.into());
            cases.add_test_case(case);
        }
        report.add_test_suite(cases);
    }
    report.to_string().map_err(|error| Diagnostic::error(format!("cannot make the JUnit report: {error}")))
}

fn case(check: &Check) -> TestCase {
    let mut status = TestCaseStatus::success();
    if !check.passed() {
        status = TestCaseStatus::non_success(NonSuccessKind::Failure);
        status.set_message(summary(check)).set_description(check.finding(Style::PLAIN));
    }
    let mut case = TestCase::new(check.name(), status);
    case.extra.insert("line".into(), check.place().line().to_string().into());
    case
}

fn summary(check: &Check) -> String {
    match check {
        Check::Verdict(verdict) => match (verdict.failures.first(), &verdict.error) {
            (None, Some(error)) => error.message.clone(),
            (failure, _) => {
                let lines = failure.map(render::verdict::finding).unwrap_or_default();
                lines.iter().map(|line| render::style::one_line(line)).collect::<Vec<_>>().join("; ")
            }
        },
        Check::Output { .. } => "the output is stale".into(),
        Check::Refusal { .. } => "the block does not fail".into(),
    }
}

fn stopped(errors: &[Diagnostic]) -> Option<TestCase> {
    let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
    status.set_message(&errors.first()?.message).set_description(render::diagnostic::render_all(errors, Style::PLAIN));
    Some(TestCase::new("the file runs", status))
}

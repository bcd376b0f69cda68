//! The README, the docs and the examples are specs: `combat test --update` mends what they print.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Parser, Tag};

use crate::support::combat;

const PAGES: [&str; 3] = ["README.md", "docs", "examples"];

/// With no warning either, since one could be of an `output` block that is not checked.
#[track_caller]
fn assert_holds(path: &str) {
    let ran = combat(&["test", path]);
    assert!(ran.status == 0 && ran.stderr.is_empty(), "`combat test {path}`:\n{}{}", ran.stdout, ran.stderr);
}

#[test]
fn the_readme_holds() {
    assert_holds("README.md");
}

#[test]
fn the_docs_hold() {
    assert_holds("docs");
}

#[test]
fn the_examples_hold() {
    assert_holds("examples");
}

#[test]
fn every_link_leads_to_a_file() {
    let pages: Vec<_> =
        PAGES.iter().flat_map(|path| pages_under(Path::new(env!("CARGO_MANIFEST_DIR")).join(path))).collect();
    assert!(pages.len() > PAGES.len());
    for page in pages {
        for event in Parser::new(&fs::read_to_string(&page).unwrap()) {
            let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event else { continue };
            let file = dest_url.split('#').next().unwrap();
            assert!(file.contains(':') || page.with_file_name(file).exists(), "{} links to {file}", page.display());
        }
    }
}

fn pages_under(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| pages_under(entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().is_some_and(|end| end == "md").then_some(path)),
    }
}

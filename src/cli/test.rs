//! `combat test`: runs tests and assertions.

use std::path::PathBuf;

use super::{Context, Status};
use crate::diagnostic::Diagnostic;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files or folders [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose names hold this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Rewrite stale `output` blocks in Markdown files
    #[arg(long)]
    update: bool,
}

const EXAMPLES: &str = "\
Examples:
  combat test                      run every test under this folder
  combat test --filter ogre        only the tests with `ogre` in their names
  combat test --update design.md   bring a page's `output` blocks up to date";

pub fn run(args: &Args, context: &Context) -> Result<Status, Diagnostic> {
    todo!("{args:?} {:?}", context.format)
}

//! `combat diff`: how each query's answer has moved since a git revision.

use std::path::PathBuf;

use super::{Context, Status};
use crate::diagnostic::Diagnostic;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A git revision, such as `HEAD` or `main`
    #[arg(value_name = "REV")]
    revision: String,
    /// Files or folders [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
}

const EXAMPLES: &str = "\
Examples:
  combat diff HEAD                 what the uncommitted edits change
  combat diff main balance/        what this branch changes in one folder";

pub fn run(args: &Args, context: &Context) -> Result<Status, Diagnostic> {
    todo!("{args:?} {:?}", context.format)
}

//! `combat fmt`: formats scripts, and the `combat` blocks of Markdown files.

use std::path::PathBuf;

use super::{Context, Status};
use crate::diagnostic::Diagnostic;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Files or folders [default: the current folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Change nothing, and exit with 1 if a file is not formatted
    #[arg(long)]
    check: bool,
}

const EXAMPLES: &str = "\
Examples:
  combat fmt                       format everything under this folder
  combat fmt --check balance/      only say which files would change";

pub fn run(args: &Args, context: &Context) -> Result<Status, Diagnostic> {
    todo!("{args:?} {:?}", context.format)
}

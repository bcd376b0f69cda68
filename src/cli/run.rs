//! `combat run`: runs a script and prints its reports.

use std::path::PathBuf;

use super::{Context, Status};
use crate::diagnostic::Diagnostic;

#[derive(clap::Args)]
pub struct Args {
    /// A `.combat` or `.md` file; `-` is standard input
    file: Option<PathBuf>,
}

pub fn run(args: &Args, context: &Context) -> Result<Status, Diagnostic> {
    todo!("{:?} {:?}", args.file, context.format)
}

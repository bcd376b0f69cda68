//! `combat report`: one self-contained web page with charts.

use std::path::PathBuf;

use super::{Context, Status};
use crate::diagnostic::Diagnostic;

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A `.combat` or `.md` file
    file: PathBuf,
    /// The page to write
    #[arg(short, long, value_name = "OUT.html")]
    output: PathBuf,
}

const EXAMPLES: &str = "\
Examples:
  combat report design.md -o design.html";

pub fn run(args: &Args, context: &Context) -> Result<Status, Diagnostic> {
    todo!("{args:?} {:?}", context.format)
}

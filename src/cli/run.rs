//! `combat run`: runs a script and prints its reports.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{Context, Printer, Status, disk};
use crate::diagnostic::Diagnostic;
use crate::session::Mode;
use crate::source::Source;

#[derive(clap::Args)]
pub struct Args {
    /// A `.combat` or `.md` file; `-` is standard input
    pub file: Option<PathBuf>,
    /// Run this text as the script; repeat it for more lines
    #[arg(short, long, value_name = "TEXT", allow_hyphen_values = true, conflicts_with = "file")]
    eval: Vec<String>,
}

pub const EXAMPLES: &str = "\
Examples:
  combat run duel.combat                  print each query's report
  combat run duel.combat --set level=5    the same, with one `let` replaced
  combat run sweep.combat --format csv    figures for a spreadsheet
  combat run design.md                    run a page's `combat` blocks
  echo '3d6 >= 15' | combat run           run piped input";

impl Args {
    pub fn is_empty(&self) -> bool {
        self.file.is_none() && self.eval.is_empty()
    }

    pub fn reads_input(&self) -> bool {
        self.is_empty() || self.file.as_deref() == Some(Path::new("-"))
    }

    fn source(&self, context: &Context) -> Result<Arc<Source>, Diagnostic> {
        match &self.file {
            None if self.is_empty() && io::stdin().is_terminal() => Err(Diagnostic {
                hint: Some("name a file, give a line with `-e`, or pipe a script in".into()),
                ..Diagnostic::error("there is no script to run")
            }),
            _ if self.reads_input() => disk::standard_input(),
            Some(folder) if folder.is_dir() => Err(Diagnostic {
                hint: Some("name one file; `combat test` and `combat check` take folders".into()),
                ..Diagnostic::error(format!("`{}` is a folder", folder.display()))
            }),
            Some(file) => context.disk.source(file),
            None => Ok(Source::new("<-e>", self.eval.join("\n"))),
        }
    }
}

pub fn run(args: &Args, context: &Context) -> Status {
    let mut printer = Printer::new(context);
    let mut engine = context.engine(Mode::Run);
    let progress = engine.options.progress.clone();
    let ran = args.source(context).map_err(|error| vec![error]).and_then(|source| {
        context.working(|| {
            engine.run_file(&source, &mut |event| {
                printer.event(event);
                progress.stop.store(context.console.is_closed(), Ordering::Relaxed);
            })
        })
    });
    // With nobody left to read the reports, the run was stopped, and that is no error.
    printer.finish(if context.console.is_closed() { Ok(()) } else { ran })
}
